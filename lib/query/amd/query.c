// SPDX-License-Identifier: MIT
/* Queries on AMD. Packets program, start and read the counters; the module only reserves them. */
#include <string.h>

#include "gpu/pm4.h"
#include "gpu/target.h"
#include "query/pool.h"

#define SEND_32_BITS		0x20000000	/* an end-of-pipe event writes a dword */
#define WAIT_UNTIL_MEMORY_IS	0x13
#define POLL_INTERVAL		4

#define OCCLUSION_DUMP_SIZE	256	/* ZPASS_DONE writes 16 bytes for each render backend */

#define LONGEST_QUERY_NS	(3600 * NSEC_PER_SEC)	/* a 48-bit counter cannot wrap in this */

struct amd_slot {
	struct slot header;
	uint32_t idle, pad;
	uint64_t values[];	/* as in struct gputally_amd_report; then any occlusion dump */
};

static void emit_store(const struct gputally_pool *pool, struct commands *commands,
		       uint64_t address, uint32_t value)
{
	tally_pm4(commands, PACKET3_WRITE_DATA, TO_MEMORY | WRITE_CONFIRM, address,
		  address >> 32, value);
}

static void flush_caches(struct pm4_emitter *out)
{
	const struct amd_packets *packets = &out->gpu->generation->packets;

	tally_emit(out->commands, PACKET3(PACKET3_ACQUIRE_MEM, packets->flush_dwords));
	tally_emit_array(out->commands, packets->flush_caches, packets->flush_dwords);
}

/* Of a slot, up to the end of its values. */
static size_t size_with_values(const struct amd_gpu *gpu)
{
	return sizeof(struct amd_slot) + tally_amd_report_size(gpu) -
	       sizeof(struct gputally_amd_report);
}

/* A partial flush waits only for shaders. This waits for the render backends too. */
static void await_end_of_pipe(struct pm4_emitter *out, const struct query *query)
{
	const struct amd_packets *packets = &out->gpu->generation->packets;
	uint64_t idle = SLOT_AT(query, struct amd_slot, idle);
	uint64_t dump = query->address + size_with_values(out->gpu);

	emit_store(NULL, out->commands, idle, 0);
	if (packets->needs_occlusion_dump)
		tally_pm4(out->commands, PACKET3_EVENT_WRITE, EVENT_ZPASS_DONE, dump, dump >> 32);
	if (packets->has_release_mem)
		tally_pm4(out->commands, PACKET3_RELEASE_MEM, EVENT_BOTTOM_OF_PIPE_TS, SEND_32_BITS,
			  idle, idle >> 32, 1, 0, 0);
	else
		for (uint32_t is_last = 0; is_last <= 1; is_last++)
			tally_pm4(out->commands, PACKET3_EVENT_WRITE_EOP, EVENT_BOTTOM_OF_PIPE_TS,
				  idle, (uint16_t)(idle >> 32) | SEND_32_BITS, is_last, 0);
	tally_pm4(out->commands, PACKET3_WAIT_REG_MEM, WAIT_UNTIL_MEMORY_IS, idle, idle >> 32, 1,
		  UINT32_MAX, POLL_INTERVAL);
}

/* Waits for the queue's work, and flushes the caches: writing them back is part of its cost. */
static void finish_work(struct pm4_emitter *out, const struct query *query)
{
	if (out->queue == GPUTALLY_QUEUE_GRAPHICS)
		await_end_of_pipe(out, query);
	tally_pm4(out->commands, PACKET3_EVENT_WRITE, EVENT_CS_PARTIAL_FLUSH);
	flush_caches(out);
}

static void select_counter(const struct amd_counter *counter, void *out)
{
	if (!counter->has_new_select)
		return;
	tally_pm4_set_register(out, counter->block->select[counter->number], counter->select);
	tally_pm4_clear_counter(out, counter);
}

static void set_clock(struct pm4_emitter *out, uint32_t state)
{
	if (out->gpu->generation->clock_control)
		tally_pm4_set_register(out, out->gpu->generation->clock_control, state);
}

static void emit_begin(struct pm4_emitter *out, const struct query *query)
{
	const struct amd_gpu *gpu = out->gpu;
	struct amd_control controls[AMD_MAX_CONTROLS];
	unsigned int count = amd_sq_controls(gpu->generation, gpu->events.list, gpu->events.count,
					     false, controls);

	set_clock(out, PERFMON_CLOCK_STATE);
	if (!query->accumulates) {
		tally_pm4_set_register(out, CP_PERFMON_CNTL, PERFMON_STATE_RESET);
		for (unsigned int i = 0; i < count; i++)
			tally_pm4_set_register(out, controls[i].offset, controls[i].value);
		tally_amd_visit_counters(gpu, select_counter, out);
	}
	tally_pm4_window(out->commands, gpu->generation, out->queue, true);
	if (!query->accumulates)
		tally_pm4_set_register(out, CP_PERFMON_CNTL, PERFMON_STATE_RESET);
	tally_pm4_copy_clock(out, SLOT_AT(query, struct slot, times[BEGIN]));
	tally_pm4_set_register(out, CP_PERFMON_CNTL, PERFMON_STATE_COUNT);
}

static void emit_end(struct pm4_emitter *out, const struct query *query)
{
	bool stops = !out->gpu->generation->hangs_when_stopped;

	/* This event travels down the pipeline, and each 3D block latches as it passes. */
	if (out->queue == GPUTALLY_QUEUE_GRAPHICS) {
		tally_pm4(out->commands, PACKET3_EVENT_WRITE, EVENT_PERFCOUNTER_SAMPLE);
		await_end_of_pipe(out, query);
	}
	tally_pm4_window(out->commands, out->gpu->generation, out->queue, false);
	tally_pm4_set_register(out, CP_PERFMON_CNTL, PERFMON_SAMPLE_ENABLE |
			       (stops ? PERFMON_STATE_STOP : PERFMON_STATE_COUNT));
	tally_pm4_copy_clock(out, SLOT_AT(query, struct slot, times[END]));
	tally_pm4_copy_counters(out, SLOT_AT(query, struct amd_slot, values));
	tally_pm4_set_index(out, INDEX_BROADCAST);
	/* Counters that were left running would look taken to the next profiler. */
	if (!stops)
		tally_pm4_set_register(out, CP_PERFMON_CNTL, PERFMON_STATE_RESET);
	set_clock(out, 0);
	flush_caches(out);	/* so that the values are in memory before the ticket is */
}

static void emit_edge(const struct gputally_pool *pool, struct commands *commands,
		      const struct query *query, enum edge edge)
{
	struct pm4_emitter out = {
		commands, &pool->amd, pool->queue, pool->stream->query_firmware[pool->queue],
	};

	finish_work(&out, query);
	if (edge == BEGIN)
		emit_begin(&out, query);
	else
		emit_end(&out, query);
}

static int check_begin(const struct gputally_pool *pool, const struct query *query,
		       struct gputally_error *error)
{
	if (pool->open && pool->open->address != query->address)
		return tally_fail(error, EBUSY,
				  "the GPU has one set of counters: end query %td before another begins",
				  pool->open - pool->queries);
	if (query->accumulates && pool->amd.generation->hangs_when_stopped)
		return tally_fail(error, ENOTSUP,
				  "%s cannot hold its counters between queries: add up their results instead",
				  pool->amd.generation->family);
	if (query->accumulates && !pool->last_ticket)
		return tally_fail(error, EINVAL, "a pool's first query has none to accumulate on");
	return 0;
}

static int decode(struct gputally_pool *pool, const struct query *query, const void *memory,
		  struct gputally_error *error)
{
	struct gputally_amd_report *report = pool->report;
	uint64_t hz = pool->stream->query_clock_hz;
	struct gputally_span *span = &pool->span;
	const struct amd_slot *slot = memory;
	ssize_t clocks = tally_amd_clock_position(&pool->amd);

	memcpy(report->values, slot->values, pool->report_size - sizeof(*report));
	span->start_ns = tally_scale(slot->header.times[BEGIN], NSEC_PER_SEC, hz);
	span->end_ns = tally_scale(slot->header.times[END], NSEC_PER_SEC, hz);
	report->time = span->end_ns - span->start_ns;
	if (report->time > LONGEST_QUERY_NS)
		span->flags |= GPUTALLY_SPAN_LOST;

	if (clocks >= 0 && report->time && !query->accumulates) {
		double frequency = (double)report->values[clocks] * NSEC_PER_SEC /
				   (double)report->time;

		/* A failed read of the counter leaves all bits set. */
		span->frequency_hz = frequency < 0x1p64 ? (uint64_t)frequency : 0;
	}
	return 0;
}

static int init(struct gputally_pool *pool, const struct gputally_target *target,
		struct gputally_error *error)
{
	struct amd_gpu *gpu = &pool->amd;
	int ret = tally_amd_read_target(target, gpu, error) ?:
		  tally_amd_check_generation(gpu->chip, error);
	int64_t stages = 0, cu_mask = 0;

	if (ret)
		return ret;
	if (gpu->generation->has_dies)
		return tally_fail(error, ENOTSUP,
				  "a query would count only one die of a %s: use a stream instead",
				  gpu->chip);
	if (pool->register_count)
		return tally_fail(error, ENOTSUP, "only Intel's queries read registers of yours");
	if (pool->queue == GPUTALLY_QUEUE_GRAPHICS && !gpu->topology.rbs_per_array)
		return tally_fail(error, ENOTSUP, "a %s has no graphics queue", gpu->chip);

	/* The GPU has one of each mask, so the target gives them once. */
	tally_target_number(target, "stages", &stages);
	tally_target_number(target, "cu_mask", &cu_mask);
	gpu->events.list[0].stages = stages;
	gpu->events.list[0].cu_mask = cu_mask;

	pool->report_size = tally_amd_report_size(gpu);
	pool->slot_size = size_with_values(gpu);
	if (pool->queue == GPUTALLY_QUEUE_GRAPHICS && gpu->generation->packets.needs_occlusion_dump)
		pool->slot_size += OCCLUSION_DUMP_SIZE;
	return 0;
}

const struct query_kind tally_amd_queries = { init, check_begin, emit_store, emit_edge, decode };
