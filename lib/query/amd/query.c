// SPDX-License-Identifier: MIT
/* Queries on AMD. Packets program, start and read the counters; the module only reserves them. */
#include <string.h>

#include "gpu/target.h"
#include "pm4.h"
#include "query/pool.h"

#define RESET_FILTER_CAM	0x4	/* in a packet's header: do not drop this write */

/* The control words of COPY_DATA and WRITE_DATA */
#define FROM_GPU_CLOCK		0x9
#define TO_MEMORY		0x500
#define COPY_64_BITS		0x10000
#define WRITE_CONFIRM		0x100000

#define SEND_32_BITS		0x20000000	/* an end-of-pipe event writes a dword */
#define WAIT_UNTIL_MEMORY_IS	0x13
#define POLL_INTERVAL		4

/* The body of PERF_COUNTER_WINDOW, which despite its name is not about the counting window. */
#define INDEXING_BEGINS		7
#define INDEXING_ENDS		0

#define OCCLUSION_DUMP_SIZE	256	/* ZPASS_DONE writes 16 bytes for each render backend */

#define LONGEST_QUERY_NS	(3600 * NSEC_PER_SEC)	/* a 48-bit counter cannot wrap in this */

struct amd_slot {
	struct slot header;
	uint32_t idle, pad;
	uint64_t values[];	/* as in struct gputally_amd_report; then any occlusion dump */
};

struct emitter {
	struct commands *commands;
	const struct amd_gpu *gpu;
	enum gputally_queue queue;
	const struct query *query;
	bool announces_index;	/* the firmware is told while the index is not at broadcast */
	uint32_t index;		/* what was last written to GRBM_GFX_INDEX */
	bool index_is_known;
};

static void emit_store(const struct gputally_pool *pool, struct commands *commands,
		       uint64_t address, uint32_t value)
{
	tally_pm4(commands, PACKET3_WRITE_DATA, TO_MEMORY | WRITE_CONFIRM, address,
		  address >> 32, value);
}

static void set_index(struct emitter *out, uint32_t index)
{
	bool was_narrow = out->index_is_known && out->index != INDEX_BROADCAST;

	if (out->index_is_known && out->index == index)
		return;
	if (out->announces_index && !was_narrow && index != INDEX_BROADCAST)
		tally_pm4(out->commands, PACKET3_PERF_COUNTER_WINDOW, INDEXING_BEGINS);
	tally_pm4(out->commands, PACKET3_SET_UCONFIG_REG,
		  GRBM_GFX_INDEX - PACKET3_SET_UCONFIG_REG_START, index);
	if (out->announces_index && was_narrow && index == INDEX_BROADCAST)
		tally_pm4(out->commands, PACKET3_PERF_COUNTER_WINDOW, INDEXING_ENDS);
	out->index = index;
	out->index_is_known = true;
}

/* Writes a register in all its instances. */
static void set_register(struct emitter *out, uint32_t offset, uint32_t value)
{
	bool filters = out->gpu->generation->packets.filters_writes &&
		       out->queue == GPUTALLY_QUEUE_GRAPHICS;

	set_index(out, INDEX_BROADCAST);
	tally_emit(out->commands,
		   PACKET3(PACKET3_SET_UCONFIG_REG, 2) | (filters ? RESET_FILTER_CAM : 0),
		   offset - PACKET3_SET_UCONFIG_REG_START, value);
}

static void flush_caches(struct emitter *out)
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
static void await_end_of_pipe(struct emitter *out)
{
	const struct amd_packets *packets = &out->gpu->generation->packets;
	uint64_t idle = SLOT_AT(out->query, struct amd_slot, idle);
	uint64_t dump = out->query->address + size_with_values(out->gpu);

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
static void finish_work(struct emitter *out)
{
	if (out->queue == GPUTALLY_QUEUE_GRAPHICS)
		await_end_of_pipe(out);
	tally_pm4(out->commands, PACKET3_EVENT_WRITE, EVENT_CS_PARTIAL_FLUSH);
	flush_caches(out);
}

static void copy_time(struct emitter *out, enum edge edge)
{
	uint64_t address = SLOT_AT(out->query, struct slot, times[edge]);

	tally_pm4(out->commands, PACKET3_COPY_DATA,
		  FROM_GPU_CLOCK | TO_MEMORY | COPY_64_BITS | WRITE_CONFIRM, 0, 0,
		  address, address >> 32);
}

/* Copies one register of a counter's result to memory. */
static void copy_word(struct emitter *out, uint32_t offset, uint64_t address)
{
	tally_pm4(out->commands, PACKET3_COPY_DATA,
		  TO_MEMORY | out->gpu->generation->packets.copy_counter, offset, 0, address,
		  address >> 32);
}

static void select_counter(struct emitter *out, const struct amd_block *block, unsigned int number,
			   uint32_t event)
{
	set_register(out, block->select[number],
		     amd_select_value(block, out->gpu->generation, event));
	if (!(block->flags & AMD_NEEDS_CLEARING))
		return;
	set_register(out, block->low[number], 0);
	if (block->value_bits > 32)
		set_register(out, amd_high_word(block, block->low[number]), 0);
}

/* At the begin, writes each event's select. At the end, copies each instance's result out. */
static void visit_counters(struct emitter *out, enum edge edge)
{
	uint64_t address = SLOT_AT(out->query, struct amd_slot, values);
	uint8_t used[AMD_BLOCK_IDS] = {};
	const struct amd_gpu *gpu = out->gpu;

	for (size_t i = 0; i < gpu->events.count; i++) {
		const struct gputally_amd_event *event = &gpu->events.list[i];
		const struct amd_block *block = tally_amd_block(gpu->generation, event->block);
		unsigned int slot = used[block->id]++, last = AMD_MAX_SLOTS, number;
		uint32_t instance;

		amd_for_each_instance(instance, block, &gpu->topology, event->instance) {
			number = amd_register_of(block, slot, instance);
			if (edge == BEGIN && number != last)
				select_counter(out, block, number, event->event);
			last = number;
			if (edge == BEGIN)
				continue;
			set_index(out, amd_index_of(block, gpu->generation, instance));
			copy_word(out, block->low[number], address);
			if (block->value_bits > 32)
				copy_word(out, amd_high_word(block, block->low[number]),
					  address + sizeof(uint32_t));
			address += sizeof(uint64_t);
		}
	}
}

static void set_clock(struct emitter *out, uint32_t state)
{
	if (out->gpu->generation->clock_control)
		set_register(out, out->gpu->generation->clock_control, state);
}

static void emit_begin(struct emitter *out)
{
	const struct amd_gpu *gpu = out->gpu;
	struct amd_control controls[AMD_MAX_CONTROLS];
	unsigned int count = amd_sq_controls(gpu->generation, gpu->events.list, gpu->events.count,
					     controls);

	set_clock(out, PERFMON_CLOCK_STATE);
	if (!out->query->accumulates) {
		set_register(out, CP_PERFMON_CNTL, PERFMON_STATE_RESET);
		for (unsigned int i = 0; i < count; i++)
			set_register(out, controls[i].offset, controls[i].value);
		visit_counters(out, BEGIN);
	}
	tally_pm4_window(out->commands, gpu->generation, out->queue, true);
	if (!out->query->accumulates)
		set_register(out, CP_PERFMON_CNTL, PERFMON_STATE_RESET);
	copy_time(out, BEGIN);
	set_register(out, CP_PERFMON_CNTL, PERFMON_STATE_COUNT);
}

static void emit_end(struct emitter *out)
{
	bool stops = !out->gpu->generation->hangs_when_stopped;

	/* This event travels down the pipeline, and each 3D block latches as it passes. */
	if (out->queue == GPUTALLY_QUEUE_GRAPHICS) {
		tally_pm4(out->commands, PACKET3_EVENT_WRITE, EVENT_PERFCOUNTER_SAMPLE);
		await_end_of_pipe(out);
	}
	tally_pm4_window(out->commands, out->gpu->generation, out->queue, false);
	set_register(out, CP_PERFMON_CNTL,
		     PERFMON_SAMPLE_ENABLE | (stops ? PERFMON_STATE_STOP : PERFMON_STATE_COUNT));
	copy_time(out, END);
	visit_counters(out, END);
	set_index(out, INDEX_BROADCAST);
	/* Counters that were left running would look taken to the next profiler. */
	if (!stops)
		set_register(out, CP_PERFMON_CNTL, PERFMON_STATE_RESET);
	set_clock(out, 0);
	flush_caches(out);	/* so that the values are in memory before the ticket is */
}

static void emit_edge(const struct gputally_pool *pool, struct commands *commands,
		      const struct query *query, enum edge edge)
{
	uint32_t announcing = pool->amd.generation->packets.announcing_firmware[pool->queue];
	struct emitter out = {
		commands, &pool->amd, pool->queue, query,
		announcing && pool->stream->query_firmware[pool->queue] >= announcing,
	};

	finish_work(&out);
	if (edge == BEGIN)
		emit_begin(&out);
	else
		emit_end(&out);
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
	size_t position = 0;

	memcpy(report->values, slot->values, pool->report_size - sizeof(*report));
	span->start_ns = tally_scale(slot->header.times[BEGIN], NSEC_PER_SEC, hz);
	span->end_ns = tally_scale(slot->header.times[END], NSEC_PER_SEC, hz);
	report->time = span->end_ns - span->start_ns;
	if (report->time > LONGEST_QUERY_NS)
		span->flags |= GPUTALLY_SPAN_LOST;

	for (size_t i = 0; i < pool->amd.events.count && report->time && !query->accumulates; i++) {
		const struct gputally_amd_event *event = &pool->amd.events.list[i];

		if (event->block == GPUTALLY_AMD_GRBM && event->event == GRBM_PERF_SEL_COUNT)
			span->frequency_hz = (uint64_t)((double)report->values[position] *
							NSEC_PER_SEC / (double)report->time);
		position += tally_amd_value_count(&pool->amd, event);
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
