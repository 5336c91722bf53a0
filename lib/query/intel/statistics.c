// SPDX-License-Identifier: MIT
/* Queries of pipeline statistics. Each context has its own counters for these. */
#include <stdlib.h>

#include "catalog/catalog.h"
#include "slot.h"

#define PS_INVOCATIONS	7
#define CS_INVOCATIONS	10
#define RENDER_BASE	0x2000

/* The counters, in the order of MDAPI's fields, which also give the metrics their names. */
static const uint32_t registers[STATISTICS] = {
	0x2310, 0x2318, 0x2320, 0x2328, 0x2330, 0x2338, 0x2340, 0x2348, 0x2300, 0x2308, 0x2290,
};

struct statistics_slot {
	struct intel_slot common;
	uint64_t counts[2][STATISTICS];
};

static int add_set(struct gputally_pool *pool, const struct gputally_mdapi_field *fields,
		   struct gputally_error *error)
{
	char text[1024], *end = text;

	end += sprintf(end, CATALOG_HEADER "\nset PipelineStatistics\n\tchips: %s\n",
		       pool->intel.chip->name);
	for (int i = 0; i < STATISTICS; i++)
		end += sprintf(end, "metric %s\n\tunit: events\n\tkind: event\n\tvalue: A[%d]\n",
			       fields[i].name, i);
	pool->catalog = gputally_catalog_new();
	if (!pool->catalog)
		return tally_no_memory(error);
	return gputally_catalog_add(pool->catalog, "pipeline statistics", text, end - text, error);
}

static int init(struct gputally_pool *pool, const struct gputally_target *target,
		struct gputally_error *error)
{
	struct gputally_mdapi_field *fields;
	int ret = tally_intel_slot_init(pool, target, error);

	if (ret)
		return ret;
	ret = gputally_mdapi_fields(target, true, &fields, error);
	if (ret < 0)
		return ret;
	pool->slot_size = sizeof(struct statistics_slot);
	pool->intel.format = GPUTALLY_FORMAT_A32U40_A4U32_B8_C8;	/* for its bank A */
	ret = add_set(pool, fields, error);
	free(fields);
	return ret;
}

/* A compute engine has no 3D stages, whose counts so stay at the 0 that binding the pool left. */
static void emit_edge(const struct gputally_pool *pool, struct commands *commands,
		      const struct query *query, enum edge edge)
{
	uint64_t counts = SLOT_AT(query, struct statistics_slot, counts[edge]);

	tally_mi_stall(commands, pool->intel.chip, pool->queue);
	if (pool->queue == GPUTALLY_QUEUE_COMPUTE)
		tally_mi_store_engine_register(commands, counts + CS_INVOCATIONS * sizeof(uint64_t),
					       registers[CS_INVOCATIONS] - RENDER_BASE);
	else
		for (size_t i = 0; i < STATISTICS; i++)
			tally_mi_store_registers(commands, pool->intel.chip,
						 counts + i * sizeof(uint64_t), registers[i], 2);
	tally_intel_emit_registers(pool, commands, query, edge);
}

static int decode(struct gputally_pool *pool, const struct query *query, const void *memory,
		  struct gputally_error *error)
{
	const struct statistics_slot *slot = memory;
	struct query_report *counts = &tally_intel_begin_result(pool, &slot->common)->counts;

	for (size_t i = 0; i < STATISTICS; i++)
		counts->a[i] = slot->counts[END][i] - slot->counts[BEGIN][i];
	/* WaDividePSInvocationCountBy4: the hardware counts each pixel four times. */
	if (pool->intel.chip->generation->counts_pixels_as_quads)
		counts->a[PS_INVOCATIONS] /= 4;
	memcpy(pool->report, counts, sizeof(*counts));
	return 0;
}

const struct query_kind tally_statistics_queries = {
	init, NULL, tally_intel_emit_store, emit_edge, decode,
};
