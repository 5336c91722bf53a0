/* SPDX-License-Identifier: MIT */
/*
 * The HSA runtime's interface for tools. The runtime hands a tool the tables through which all of
 * the program's calls go, and the tool may replace their entries. The runtime's own header for
 * these tables is C++, and describes only one release.
 */
#ifndef RUNTIME_H
#define RUNTIME_H

#include <hsa/hsa_ext_amd.h>
#include <stdbool.h>

struct table_version {
	uint32_t major, size, step, reserved;
};

struct call_table {
	struct table_version version;
	void *calls[];
};

struct runtime_tables {
	struct table_version version;
	struct call_table *core, *amd;
};

/* These calls are only in the tables. The queue of the first gives its packets to a function. */
typedef void intercept_fn(const void *packets, uint64_t count, uint64_t index, void *data,
			  void *writer);
typedef void queue_error_fn(hsa_status_t status, hsa_queue_t *queue, void *data);
typedef void new_queue_fn(const hsa_queue_t *queue, hsa_agent_t agent, void *data);

__typeof__(hsa_queue_create) hsa_amd_queue_intercept_create;
hsa_status_t hsa_amd_queue_intercept_register(hsa_queue_t *queue, intercept_fn *take, void *data);
hsa_status_t hsa_amd_runtime_queue_create_register(new_queue_fn *notify, void *data);

/* Each call that this library makes or replaces, as it was before this library was loaded. */
extern struct runtime {
	__typeof__(hsa_system_get_info) *system_get_info;
	__typeof__(hsa_iterate_agents) *iterate_agents;
	__typeof__(hsa_agent_get_info) *agent_get_info;
	__typeof__(hsa_queue_create) *queue_create;
	__typeof__(hsa_queue_destroy) *queue_destroy;
	__typeof__(hsa_queue_inactivate) *queue_inactivate;
	__typeof__(hsa_queue_load_read_index_scacquire) *queue_load_read_index_scacquire;
	__typeof__(hsa_queue_load_read_index_relaxed) *queue_load_read_index_relaxed;
	__typeof__(hsa_queue_load_write_index_scacquire) *queue_load_write_index_scacquire;
	__typeof__(hsa_queue_load_write_index_relaxed) *queue_load_write_index_relaxed;
	__typeof__(hsa_queue_store_write_index_relaxed) *queue_store_write_index_relaxed;
	__typeof__(hsa_queue_store_write_index_screlease) *queue_store_write_index_screlease;
	__typeof__(hsa_queue_cas_write_index_scacq_screl) *queue_cas_write_index_scacq_screl;
	__typeof__(hsa_queue_cas_write_index_scacquire) *queue_cas_write_index_scacquire;
	__typeof__(hsa_queue_cas_write_index_relaxed) *queue_cas_write_index_relaxed;
	__typeof__(hsa_queue_cas_write_index_screlease) *queue_cas_write_index_screlease;
	__typeof__(hsa_queue_add_write_index_scacq_screl) *queue_add_write_index_scacq_screl;
	__typeof__(hsa_queue_add_write_index_scacquire) *queue_add_write_index_scacquire;
	__typeof__(hsa_queue_add_write_index_relaxed) *queue_add_write_index_relaxed;
	__typeof__(hsa_queue_add_write_index_screlease) *queue_add_write_index_screlease;
	__typeof__(hsa_signal_create) *signal_create;
	__typeof__(hsa_signal_destroy) *signal_destroy;
	__typeof__(hsa_signal_store_screlease) *signal_store_screlease;
	__typeof__(hsa_signal_wait_scacquire) *signal_wait_scacquire;
	__typeof__(hsa_signal_subtract_screlease) *signal_subtract_screlease;
	__typeof__(hsa_executable_freeze) *executable_freeze;
	__typeof__(hsa_executable_symbol_get_info) *executable_symbol_get_info;
	__typeof__(hsa_executable_iterate_symbols) *executable_iterate_symbols;
	__typeof__(hsa_amd_profiling_set_profiler_enabled) *amd_profiling_set_profiler_enabled;
	__typeof__(hsa_amd_queue_cu_set_mask) *amd_queue_cu_set_mask;
	__typeof__(hsa_amd_memory_pool_get_info) *amd_memory_pool_get_info;
	__typeof__(hsa_amd_agent_iterate_memory_pools) *amd_agent_iterate_memory_pools;
	__typeof__(hsa_amd_memory_pool_allocate) *amd_memory_pool_allocate;
	__typeof__(hsa_amd_agents_allow_access) *amd_agents_allow_access;
	__typeof__(hsa_amd_queue_intercept_create) *amd_queue_intercept_create;
	__typeof__(hsa_amd_queue_intercept_register) *amd_queue_intercept_register;
	__typeof__(hsa_amd_runtime_queue_create_register) *amd_runtime_queue_create_register;
} runtime;

/* Has the program's calls of @name go to @function. The condition only compares their types. */
#define REPLACE(name, function)	runtime_replace(&runtime.name, true ? (function) : runtime.name)
void runtime_replace(const void *member, void *function);

/* Fills in "runtime". Returns false if the layout of @tables is not known. */
bool runtime_adopt(const struct runtime_tables *tables);

#endif
