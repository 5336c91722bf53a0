// SPDX-License-Identifier: MIT
/*
 * Queries of a metric set. There are two kinds of counter, and three ways to read them at an edge.
 *
 * The global unit, OAG, counts for the whole GPU, so stretch.c must take other contexts' work out
 * again. That is impossible for work that another engine did at the same time. From Gen12 the
 * render engine also has a unit, OAR, that counts only for the current context. But OAR sees only
 * the shader cores and the pipeline, and nothing of the caches and the memory behind them.
 *
 * - MI_REPORT_PERF_COUNT reads OAR or, up to Gen11, the global unit.
 * - A write to OAG's trigger register makes OAG put a report into the stream. Only xe lets a batch
 *   do that, from Gen12.5.
 * - Without the trigger, the counters that OAR lacks are read from OAG's registers.
 *
 * A compute engine needs only the trigger: xe has the stream's queue run alone there.
 */
#include "gpu/target.h"
#include "slot.h"

#define RPSTAT		0xa01c
#define PERFCNT		0x91b8	/* two 64-bit counters; their upper bits choose the event */
#define PERFCNT_MASK	((1ULL << 44) - 1)
#define OAG_MMIOTRIGGER	0xdb1c

/* i915 sets this bit in the id of a stream's own context. Other ids change from run to run. */
#define PINNED_CONTEXT	0x8000

/* A triggered report may be written after its batch has ended, but not this much later. */
#define TRIGGER_PATIENCE_MS	1

/**
 * struct oa_counters - where the counters of one report format can be read
 * @global: the format of OAG's reports
 * @own: the format of MI_REPORT_PERF_COUNT's reports
 * @core_count: so many A or PEC counters, from 0, count only for the render and compute engines,
 *	and OAR has them all. The copy engines can add to the other counters
 * @registers: runs of OAG's registers for the counters that OAR lacks, each with the byte offset
 *	of its first counter in OAG's report
 */
static const struct oa_counters {
	enum gputally_format global, own;
	unsigned int core_count;
	struct counter_registers {
		uint16_t first, count, offset;
	} registers[4];
} oa_counters[] = {
	{
		GPUTALLY_FORMAT_A32U40_A4U32_B8_C8, GPUTALLY_FORMAT_A32U40_A4U32_B8_C8, 36,
		{ { 0xda94, 16, 192 } },	/* B0 to C7 */
	}, {
		GPUTALLY_FORMAT_A24U40_A14U32_B8_C8, GPUTALLY_FORMAT_A32U40_A4U32_B8_C8, 36,
		{ { 0xda94, 16, 192 }, { 0xdb20, 1, 160 }, { 0xdb28, 1, 184 } },  /* and A36, A37 */
	}, {
		GPUTALLY_FORMAT_PEC64U64, GPUTALLY_FORMAT_PEC64U64, 32,
	},
};

/* The GPU memory of one edge. The report of MI_REPORT_PERF_COUNT follows it. */
struct snapshot {
	uint32_t counters[18];	/* from the registers of struct oa_counters */
	uint32_t frequency;
	uint64_t perfcnt[2];
	uint8_t report[] __attribute__((aligned(SLOT_ALIGNMENT)));
};

/* A query's slot. The snapshots of its begin and its end follow. */
struct oa_slot {
	struct intel_slot common;
	uint8_t snapshots[] __attribute__((aligned(SLOT_ALIGNMENT)));
};

static bool has_oar(const struct gputally_pool *pool)
{
	return pool->intel.chip->generation->has_oag;
}

static bool uses_report_command(const struct gputally_pool *pool)
{
	return pool->queue == GPUTALLY_QUEUE_GRAPHICS;
}

static const struct report_format *own_format(const struct gputally_pool *pool)
{
	return tally_format(pool->intel.counters->own);
}

/* From the start of a slot. For an @edge past the end, this is the slot's size. */
static size_t snapshot_offset(const struct gputally_pool *pool, size_t edge)
{
	size_t report_size = uses_report_command(pool) ? own_format(pool)->report_size : 0;

	return sizeof(struct oa_slot) + edge * (sizeof(struct snapshot) + report_size);
}

/* No two queries of a context share an address. The time tells one query's uses apart. */
static uint32_t marker_of(const struct query *query, enum edge edge)
{
	return (uint32_t)(query->address / SLOT_ALIGNMENT) + edge;
}

/* Cherryview tells its frequency only through a firmware mailbox, which a batch cannot use. */
static bool has_rpstat(const struct intel_chip *chip)
{
	return strcmp(chip->name, "chv") != 0;
}

static int init(struct gputally_pool *pool, const struct gputally_target *target,
		struct gputally_error *error)
{
	struct intel_queries *intel = &pool->intel;
	int ret = tally_intel_slot_init(pool, target, error);

	if (ret)
		return ret;
	if (!uses_report_command(pool) && !pool->stream->has_triggers)
		return tally_fail(error, ENOTSUP,
				  "i915 lets no compute engine read the counters: bind the GPU to xe, or use spans");
	intel->format = intel->chip->generation->format;
	for (size_t i = 0; i < ARRAY_SIZE(oa_counters); i++)
		if (oa_counters[i].global == intel->format)
			intel->counters = &oa_counters[i];
	if (!intel->counters)
		return tally_fail(error, ENOTSUP, "a %s has no queries of metrics",
				  intel->chip->name);

	pool->slot_size = snapshot_offset(pool, END + 1);
	return tally_history_init(pool->stream, error) ?:
	       gputally_stream_start(pool->stream, error);
}

static void emit_global_counters(const struct gputally_pool *pool, struct commands *commands,
				 const struct query *query, enum edge edge)
{
	const struct counter_registers *run = pool->intel.counters->registers;
	uint64_t at = query->address + snapshot_offset(pool, edge);
	const struct intel_chip *chip = pool->intel.chip;

	if (pool->stream->has_triggers)
		tally_mi(commands, MI_LOAD_REGISTER_IMM, OAG_MMIOTRIGGER, marker_of(query, edge));
	else if (!has_oar(pool))
		tally_mi_store_registers(commands, chip, at + offsetof(struct snapshot, perfcnt),
					 PERFCNT, 4);
	else
		for (; run->count; at += run++->count * sizeof(uint32_t))
			tally_mi_store_registers(commands, chip, at, run->first, run->count);
}

static void emit_registers(const struct gputally_pool *pool, struct commands *commands,
			   const struct query *query, enum edge edge)
{
	uint64_t at = query->address + snapshot_offset(pool, edge);

	emit_global_counters(pool, commands, query, edge);
	if (has_rpstat(pool->intel.chip))
		tally_mi_store_registers(commands, pool->intel.chip,
					 at + offsetof(struct snapshot, frequency), RPSTAT, 1);
	tally_intel_emit_registers(pool, commands, query, edge);
}

/*
 * The registers are read before the begin's report, and after the end's. Then no stream report
 * between the two edges can hold a count that is lower than the begin's or higher than the end's.
 */
static void emit_edge(const struct gputally_pool *pool, struct commands *commands,
		      const struct query *query, enum edge edge)
{
	uint64_t report = query->address + snapshot_offset(pool, edge) + sizeof(struct snapshot);
	const struct intel_chip *chip = pool->intel.chip;

	tally_mi_stall(commands, chip, pool->queue);
	/* A report's own timestamp may have only 32 bits, which wrap within minutes. */
	tally_mi_pipe_control(commands, chip, PIPE_CONTROL_CS_STALL | PIPE_CONTROL_WRITE_TIMESTAMP,
			      SLOT_AT(query, struct slot, times[edge]));
	if (edge == BEGIN)
		emit_registers(pool, commands, query, edge);
	if (uses_report_command(pool))
		tally_mi(commands, MI_REPORT_PERF_COUNT, LOW(report), HIGH(report), query->ticket);
	if (edge == BEGIN)
		return;
	emit_registers(pool, commands, query, edge);
	tally_mi_stall(commands, chip, pool->queue);	/* for the report to land */
}

/* One finished query, while it is being decoded. */
struct reading {
	struct gputally_pool *pool;
	const struct query *query;
	const struct snapshot *edges[2];
	int64_t hz;
	uint64_t times[2];
	struct query_report own;	/* between the two reports of MI_REPORT_PERF_COUNT */
	struct moment moments[2];	/* the edges, unless they are among the stream's reports */
	struct stretch stretch;
};

static uint32_t context_at(const struct reading *reading, enum edge edge)
{
	size_t offset = own_format(reading->pool)->context_offset;

	return tally_context_id(&reading->pool->intel.chip->generation->id,
				tally_load32(reading->edges[edge]->report + offset));
}

/*
 * Whether the query ran in the context that the stream was opened for. In any other, OAR does
 * not count, and before Gen12 the context has no fixed id by which to find it in the stream.
 */
static bool is_streams_context(const struct reading *reading)
{
	if (context_at(reading, BEGIN) != context_at(reading, END))
		return false;
	if (has_oar(reading->pool))
		return reading->own.clocks || !reading->own.ticks;
	return context_at(reading, BEGIN) & PINNED_CONTEXT;
}

/* This step and the next two fail with -ENODATA if the query is lost, and with -EXDEV. */
static int read_reports(struct reading *reading)
{
	const uint8_t *begin = reading->edges[BEGIN]->report, *end = reading->edges[END]->report;

	if (!uses_report_command(reading->pool))
		return 0;
	/* A unit that is off writes no report. */
	if (tally_load32(begin) != reading->query->ticket ||
	    tally_load32(end) != reading->query->ticket)
		return -ENODATA;
	tally_oa_add_interval(&reading->own, own_format(reading->pool), begin, end);
	return is_streams_context(reading) ? 0 : -EXDEV;
}

/* Makes an edge look like a report of the global unit, as far as OAR does not count instead. */
static void make_moment(struct reading *reading, enum edge edge)
{
	const struct counter_registers *run = reading->pool->intel.counters->registers;
	const struct report_format *format = own_format(reading->pool);
	const struct snapshot *snapshot = reading->edges[edge];
	struct moment *moment = &reading->moments[edge];
	const uint32_t *counter = snapshot->counters;

	moment->time = reading->times[edge];
	moment->time += (int32_t)(tally_oa_timestamp(format, snapshot->report) - moment->time);
	memcpy(moment->report, snapshot->report, format->report_size);
	for (; has_oar(reading->pool) && run->count; counter += run++->count)
		memcpy(moment->report + run->offset, counter, run->count * sizeof(*counter));
}

static int place_by_time(struct reading *reading, struct gputally_error *error)
{
	struct gputally_stream *stream = reading->pool->stream;
	struct stretch *stretch = &reading->stretch;
	int ret;

	make_moment(reading, BEGIN);
	make_moment(reading, END);
	stretch->begin = &reading->moments[BEGIN];
	stretch->end = &reading->moments[END];
	stretch->context = context_at(reading, BEGIN);
	ret = tally_history_reach(stream, stretch->end->time, error);
	return ret ?: tally_history_place(stream->history, stretch) ? 0 : -ENODATA;
}

static int place_by_triggers(struct reading *reading, struct gputally_error *error)
{
	const uint32_t markers[] = { marker_of(reading->query, BEGIN),
				     marker_of(reading->query, END) };
	struct gputally_stream *stream = reading->pool->stream;
	uint64_t patience = TRIGGER_PATIENCE_MS * reading->hz / MSEC_PER_SEC;
	int ret = -ENODATA;

	for (uint64_t tries = 0; ret == -ENODATA && tries < 2; tries++)
		ret = tally_history_reach(stream, reading->times[END] + tries * patience, error) ?:
		      tally_history_find_triggers(stream->history, reading->times, markers,
						  &reading->stretch);
	return ret;
}

/* A global count of 0 holds no other engine's work, whatever that engine did. */
static uint64_t global_count(struct oa_result *result, uint64_t count, bool is_mixed)
{
	if (!result->may_have_wrapped && !(is_mixed && count))
		return count;
	result->has_unknown_counters = true;
	return NOT_KNOWN;
}

/*
 * Takes each counter from OAR if OAR has it, and otherwise from OAG. From Xe2, whether OAR has
 * one of the later counters depends on the event that was selected: if not, it reads 0.
 */
static void choose_counters(struct reading *reading, struct oa_result *result)
{
	const struct gputally_pool *pool = reading->pool;
	bool uses_oar = has_oar(pool) && uses_report_command(pool);
	bool cores_are_shared = result->beside & ~ENGINE_BIT(SOURCE_COPY);
	size_t cores = pool->intel.counters->core_count;
	struct query_report *counts = &result->counts;

	for (size_t i = 0; i < ARRAY_SIZE(counts->a); i++)
		if (uses_oar && (i < cores || reading->own.a[i]))
			counts->a[i] = reading->own.a[i];
		else
			counts->a[i] = global_count(result, counts->a[i],
						    i < cores ? cores_are_shared : result->beside);
	for (size_t i = 0; i < ARRAY_SIZE(counts->noa); i++)
		counts->noa[i] = global_count(result, counts->noa[i], result->beside);
	/* Triggers enclose OAR's two reports, so with OAG's clocks no share can exceed 100%. */
	if (uses_oar && (!pool->stream->has_triggers || result->may_have_wrapped))
		counts->clocks = reading->own.clocks;
}

/*
 * OAR writes no reports between a query's two, so its counters could wrap unseen in a query that
 * runs for long. Without OAR, everything depends on the stream's reports being close enough.
 */
static bool could_all_wrap(const struct reading *reading, const struct oa_result *result)
{
	uint64_t limit_ns = own_format(reading->pool)->safe_gap_ns;

	if (!has_oar(reading->pool) || !uses_report_command(reading->pool))
		return result->may_have_wrapped;
	return limit_ns && result->total_ns > limit_ns;
}

static uint64_t core_hz(const struct intel_chip *chip, uint32_t rpstat)
{
	if (chip->generation->rpstat_is_in_50mhz)
		return (rpstat >> 7 & 0x7f) * 50000000ULL;
	return (rpstat >> 23) * 50000000ULL / 3;
}

static void take_registers(struct gputally_pool *pool, const struct snapshot *const edges[2])
{
	struct oa_result *result = &pool->intel.result;
	const struct intel_chip *chip = pool->intel.chip;
	struct query_report *report = pool->report;
	/* PERFCNT is global but in no report, so another context's share cannot be taken out. */
	bool has_perfcnt = !has_oar(pool) && !result->split;

	result->core_hz = core_hz(chip, edges[END]->frequency);
	result->frequency_changed = result->core_hz != core_hz(chip, edges[BEGIN]->frequency);
	*report = result->counts;
	for (size_t i = 0; i < ARRAY_SIZE(report->perfcnt); i++) {
		if (has_perfcnt)
			result->counts.perfcnt[i] =
				(edges[END]->perfcnt[i] - edges[BEGIN]->perfcnt[i]) & PERFCNT_MASK;
		report->perfcnt[i] = has_perfcnt ? result->counts.perfcnt[i] : NOT_KNOWN;
	}
}

static void describe(struct gputally_span *span, const struct oa_result *result, uint64_t hz)
{
	span->reports = result->reports;
	span->flags |= (result->split ? GPUTALLY_SPAN_SPLIT : 0) |
		       (result->beside ? GPUTALLY_SPAN_OVERLAPPED : 0) |
		       (result->frequency_changed ? GPUTALLY_SPAN_FREQUENCY_CHANGED : 0);
	if (result->counts.ticks)
		span->frequency_hz = tally_scale(result->counts.clocks, hz, result->counts.ticks);
}

static void set_times(struct reading *reading, uint64_t begin, uint64_t end)
{
	reading->pool->span.start_ns = tally_scale(begin, NSEC_PER_SEC, reading->hz);
	reading->pool->span.end_ns = tally_scale(end, NSEC_PER_SEC, reading->hz);
}

static int measure(struct reading *reading, struct oa_result *result)
{
	const struct stretch *stretch = &reading->stretch;
	struct gputally_pool *pool = reading->pool;

	set_times(reading, stretch->begin->time, stretch->end->time);
	if (!tally_history_measure(pool->stream->history, stretch, result))
		return -ENODATA;
	result->context = stretch->context;
	result->begin_ns = pool->span.start_ns;
	result->total_ns = tally_scale(result->counts.ticks, NSEC_PER_SEC, reading->hz);
	if (could_all_wrap(reading, result))
		return -ENODATA;
	choose_counters(reading, result);
	take_registers(pool, reading->edges);
	describe(&pool->span, result, reading->hz);
	return 0;
}

static int decode(struct gputally_pool *pool, const struct query *query, const void *memory,
		  struct gputally_error *error)
{
	const struct oa_slot *slot = memory;
	struct oa_result *result = tally_intel_begin_result(pool, &slot->common);
	struct reading reading = {
		pool, query, .hz = 1,
		.stretch.engine = uses_report_command(pool) ? SOURCE_RENDER : SOURCE_COMPUTE,
	};
	int ret = tally_history_extend(pool->stream, slot->common.header.times, reading.times,
				       error);

	if (ret)
		return ret;
	tally_target_number(pool->stream->target, "$GpuTimestampFrequency", &reading.hz);
	for (size_t edge = BEGIN; edge <= END; edge++)
		reading.edges[edge] = memory + snapshot_offset(pool, edge);
	set_times(&reading, reading.times[BEGIN], reading.times[END]);

	ret = read_reports(&reading) ?:
	      (pool->stream->has_triggers ? place_by_triggers : place_by_time)(&reading, error) ?:
	      measure(&reading, result);
	if (ret == -EXDEV)
		return tally_fail(error, EXDEV,
				  "the query ran in another context than the one that its stream was opened for");
	if (ret != -ENODATA)
		return ret;
	pool->span.flags = GPUTALLY_SPAN_LOST;
	return 0;
}

const struct query_kind tally_oa_queries = {
	init, NULL, tally_intel_emit_store, emit_edge, decode,
};
