// SPDX-License-Identifier: MIT
/* Finding the runtime's calls in its tables, whose layout depends on its release. */
#include <string.h>

#include "runtime.h"

/* A table's major version changes with its layout. These are those of ROCm 6.1 and later. */
#define NEWEST_ROOT		3
#define NEWEST_CORE		2
#define NEWEST_AMD		2

/* ROCm 5.6 put two calls into the middle of AMD's table, and kept the table's version. */
#define FIRST_INSERTED		16
#define INSERTED		2
#define AMD_CALLS_UP_TO_5_5	51
#define AMD_CALLS_OF_5_6	55

struct runtime runtime;

static struct call {
	enum { CORE, AMD } table;
	unsigned int place;	/* in ROCm 6 */
	void *member;
	void **entry;
} calls[] = {
	{ CORE, 2, &runtime.system_get_info },
	{ CORE, 5, &runtime.iterate_agents },
	{ CORE, 6, &runtime.agent_get_info },
	{ CORE, 7, &runtime.queue_create },
	{ CORE, 9, &runtime.queue_destroy },
	{ CORE, 10, &runtime.queue_inactivate },
	{ CORE, 11, &runtime.queue_load_read_index_scacquire },
	{ CORE, 12, &runtime.queue_load_read_index_relaxed },
	{ CORE, 13, &runtime.queue_load_write_index_scacquire },
	{ CORE, 14, &runtime.queue_load_write_index_relaxed },
	{ CORE, 15, &runtime.queue_store_write_index_relaxed },
	{ CORE, 16, &runtime.queue_store_write_index_screlease },
	{ CORE, 17, &runtime.queue_cas_write_index_scacq_screl },
	{ CORE, 18, &runtime.queue_cas_write_index_scacquire },
	{ CORE, 19, &runtime.queue_cas_write_index_relaxed },
	{ CORE, 20, &runtime.queue_cas_write_index_screlease },
	{ CORE, 21, &runtime.queue_add_write_index_scacq_screl },
	{ CORE, 22, &runtime.queue_add_write_index_scacquire },
	{ CORE, 23, &runtime.queue_add_write_index_relaxed },
	{ CORE, 24, &runtime.queue_add_write_index_screlease },
	{ CORE, 37, &runtime.signal_create },
	{ CORE, 38, &runtime.signal_destroy },
	{ CORE, 42, &runtime.signal_store_screlease },
	{ CORE, 44, &runtime.signal_wait_scacquire },
	{ CORE, 67, &runtime.signal_subtract_screlease },
	{ CORE, 86, &runtime.executable_freeze },
	{ CORE, 93, &runtime.executable_symbol_get_info },
	{ CORE, 94, &runtime.executable_iterate_symbols },
	{ AMD, 2, &runtime.amd_profiling_set_profiler_enabled },
	{ AMD, 10, &runtime.amd_queue_cu_set_mask },
	{ AMD, 11, &runtime.amd_memory_pool_get_info },
	{ AMD, 12, &runtime.amd_agent_iterate_memory_pools },
	{ AMD, 13, &runtime.amd_memory_pool_allocate },
	{ AMD, 19, &runtime.amd_agents_allow_access },
	{ AMD, 37, &runtime.amd_queue_intercept_create },
	{ AMD, 38, &runtime.amd_queue_intercept_register },
	{ AMD, 41, &runtime.amd_runtime_queue_create_register },
	{}
};

static size_t count_calls(const struct call_table *table)
{
	return table->version.size < sizeof(*table) ? 0 :
	       (table->version.size - sizeof(*table)) / sizeof(*table->calls);
}

static bool is_known(const struct table_version *version, uint32_t newest)
{
	return version->major >= 1 && version->major <= newest;
}

/* Returns NULL if the runtime lacks the call. */
static void **find_entry(const struct runtime_tables *tables, const struct call *call)
{
	struct call_table *table = call->table == AMD ? tables->amd : tables->core;
	size_t count = count_calls(table), place = call->place;

	if (call->table == AMD && table->version.major == 1 && count < AMD_CALLS_OF_5_6) {
		if (count > AMD_CALLS_UP_TO_5_5)
			return NULL;
		place -= place > FIRST_INSERTED ? INSERTED : 0;
	}
	return place < count && table->calls[place] ? &table->calls[place] : NULL;
}

bool runtime_adopt(const struct runtime_tables *tables)
{
	if (!is_known(&tables->version, NEWEST_ROOT) ||
	    !is_known(&tables->core->version, NEWEST_CORE) ||
	    !is_known(&tables->amd->version, NEWEST_AMD))
		return false;
	for (struct call *call = calls; call->member; call++) {
		call->entry = find_entry(tables, call);
		if (!call->entry)
			return false;
		memcpy(call->member, call->entry, sizeof(*call->entry));
	}
	return true;
}

void runtime_replace(const void *member, void *function)
{
	for (struct call *call = calls; call->member; call++)
		if (call->member == member)
			*call->entry = function;
}
