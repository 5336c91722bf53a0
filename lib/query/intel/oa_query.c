// SPDX-License-Identifier: MIT
/*
 * Queries of a metric set, from Gen8 to Gen12.
 *
 * Up to Gen11, MI_REPORT_PERF_COUNT reads the one OA unit, which counts for the whole GPU.
 * On Gen12 it reads OAR, which counts only for the current context but lacks the B and C
 * counters. Those are read from the registers of the global unit, OAG. A global counter
 * includes the work of other contexts, which history.c takes out again.
 */
#include "gpu/target.h"
#include "slot.h"

#define RPSTAT		0xa01c
#define PERFCNT		0x91b8	/* two 64-bit counters; their upper bits choose the event */
#define PERFCNT_MASK	((1ULL << 44) - 1)
#define OAG_B0		0xda94	/* the C counters follow */

/* i915 sets this bit in the id of a stream's own context. Other ids change from run to run. */
#define PINNED_CONTEXT	0x8000

struct oa_report {
	uint32_t id, timestamp, context, clocks;
	uint32_t a[44];
	uint32_t noa[16];
};

struct snapshot {
	struct oa_report report __attribute__((aligned(SLOT_ALIGNMENT)));
	uint32_t noa[16];
	uint64_t perfcnt[2];
	uint32_t frequency;
};

struct oa_slot {
	struct intel_slot common;
	struct snapshot edges[2];
};

static bool has_oar(const struct intel_chip *chip)
{
	return chip->generation->has_oag;
}

/* Cherryview tells its frequency only through a firmware mailbox, which a batch cannot use. */
static bool has_rpstat(const struct intel_chip *chip)
{
	return strcmp(chip->name, "chv") != 0;
}

static int init(struct gputally_pool *pool, const struct gputally_target *target,
		struct gputally_error *error)
{
	pool->slot_size = sizeof(struct oa_slot);
	return tally_intel_slot_init(pool, target, error) ?:
	       tally_history_init(pool->stream, error) ?:
	       gputally_stream_start(pool->stream, error);
}

static void emit_registers(const struct gputally_pool *pool, struct commands *commands,
			   const struct query *query, enum edge edge)
{
	uint64_t at = SLOT_AT(query, struct oa_slot, edges[edge]);
	const struct intel_chip *chip = pool->intel.chip;

	if (has_oar(chip))
		tally_mi_store_registers(commands, chip, at + offsetof(struct snapshot, noa),
					 OAG_B0, 16);
	else
		tally_mi_store_registers(commands, chip, at + offsetof(struct snapshot, perfcnt),
					 PERFCNT, 4);
	if (has_rpstat(chip))
		tally_mi_store_registers(commands, chip, at + offsetof(struct snapshot, frequency),
					 RPSTAT, 1);
	tally_intel_emit_registers(pool, commands, query, edge);
}

/*
 * The registers are read before the begin's report, and after the end's. Then no stream report
 * between the two edges can hold a count that is lower than the begin's or higher than the end's.
 */
static void emit_edge(const struct gputally_pool *pool, struct commands *commands,
		      const struct query *query, enum edge edge)
{
	uint64_t report = SLOT_AT(query, struct oa_slot, edges[edge].report);
	const struct intel_chip *chip = pool->intel.chip;

	tally_mi_stall(commands, chip);
	/* The report's own timestamp wraps within four minutes. */
	tally_mi_pipe_control(commands, chip, PIPE_CONTROL_CS_STALL | PIPE_CONTROL_WRITE_TIMESTAMP,
			      SLOT_AT(query, struct slot, times[edge]));
	if (edge == BEGIN)
		emit_registers(pool, commands, query, edge);
	tally_mi(commands, MI_REPORT_PERF_COUNT, LOW(report), HIGH(report), query->ticket);
	if (edge == BEGIN)
		return;
	emit_registers(pool, commands, query, edge);
	tally_mi_stall(commands, chip);	/* for the report to land */
}

static struct moment moment_of(const struct gputally_pool *pool, const struct oa_slot *slot,
			       enum edge edge)
{
	struct oa_report report = slot->edges[edge].report;
	struct moment moment = {
		tally_history_extend(pool->stream->history, slot->common.header.times[edge]),
	};

	moment.time += (int32_t)(report.timestamp - moment.time);
	if (has_oar(pool->intel.chip))
		memcpy(report.noa, slot->edges[edge].noa, sizeof(report.noa));
	memcpy(moment.report, &report, sizeof(report));
	return moment;
}

static uint64_t core_hz(const struct intel_chip *chip, uint32_t rpstat)
{
	if (chip->generation->rpstat_is_in_50mhz)
		return (rpstat >> 7 & 0x7f) * 50000000ULL;
	return (rpstat >> 23) * 50000000ULL / 3;
}

/*
 * Whether the query ran in the context that the stream was opened for. In any other, OAR does
 * not count, and before Gen12 the context has no fixed id by which to find it in the stream.
 */
static bool is_streams_context(const struct intel_chip *chip, const struct oa_slot *slot)
{
	const struct oa_report *begin = &slot->edges[BEGIN].report, *end = &slot->edges[END].report;

	if (tally_context_id(&chip->generation->id, begin->context ^ end->context))
		return false;
	if (has_oar(chip))
		return begin->clocks != end->clocks || begin->timestamp == end->timestamp;
	return begin->context & PINNED_CONTEXT;
}

/*
 * Takes the clocks and the A counters from OAR's two reports. There are none in between, so
 * this returns false if the query ran for so long that a counter could have wrapped unseen.
 */
static bool take_oar(struct query_report *counts, const struct moment edges[2], uint64_t hz)
{
	const struct report_format *format = tally_format(GPUTALLY_FORMAT_A32U40_A4U32_B8_C8);
	struct query_report own = {};

	tally_oa_add_interval(&own, format, edges[BEGIN].report, edges[END].report);
	counts->clocks = own.clocks;
	memcpy(counts->a, own.a, sizeof(own.a));
	return tally_scale(counts->ticks, NSEC_PER_SEC, hz) <= format->safe_gap_ns;
}

static void take_registers(struct gputally_pool *pool, const struct snapshot edges[2])
{
	struct oa_result *result = &pool->intel.result;
	const struct intel_chip *chip = pool->intel.chip;
	struct query_report *report = pool->report;

	result->core_hz = core_hz(chip, edges[END].frequency);
	result->frequency_changed = result->core_hz != core_hz(chip, edges[BEGIN].frequency);
	*report = result->counts;
	/* PERFCNT is global but in no report, so another context's share cannot be taken out. */
	for (size_t i = 0; i < ARRAY_SIZE(report->perfcnt); i++) {
		if (!has_oar(chip) && !result->split)
			result->counts.perfcnt[i] =
				(edges[END].perfcnt[i] - edges[BEGIN].perfcnt[i]) & PERFCNT_MASK;
		report->perfcnt[i] = has_oar(chip) || result->split ? NOT_KNOWN :
								      result->counts.perfcnt[i];
	}
}

static void describe(struct gputally_span *span, const struct oa_result *result, uint64_t hz)
{
	span->reports = result->reports;
	span->flags |= (result->split ? GPUTALLY_SPAN_SPLIT : 0) |
		       (result->frequency_changed ? GPUTALLY_SPAN_FREQUENCY_CHANGED : 0);
	if (result->counts.ticks)
		span->frequency_hz = tally_scale(result->counts.clocks, hz, result->counts.ticks);
}

static int decode(struct gputally_pool *pool, const struct query *query, const void *memory,
		  struct gputally_error *error)
{
	const struct oa_slot *slot = memory;
	struct oa_result *result = tally_intel_begin_result(pool, &slot->common);
	int ret = tally_history_update(pool->stream, error);
	struct moment edges[2];
	int64_t hz = 1;

	if (ret)
		return ret;
	/* A unit that is off writes no report. */
	if (slot->edges[BEGIN].report.id != query->ticket ||
	    slot->edges[END].report.id != query->ticket) {
		pool->span.flags = GPUTALLY_SPAN_LOST;
		return 0;
	}
	if (!is_streams_context(pool->intel.chip, slot))
		return tally_fail(error, EXDEV,
				  "the query ran in another context than the one that its stream was opened for");

	tally_target_number(pool->stream->target, "$GpuTimestampFrequency", &hz);
	edges[BEGIN] = moment_of(pool, slot, BEGIN);
	edges[END] = moment_of(pool, slot, END);
	pool->span.start_ns = tally_scale(edges[BEGIN].time, NSEC_PER_SEC, hz);
	pool->span.end_ns = tally_scale(edges[END].time, NSEC_PER_SEC, hz);
	result->context = tally_context_id(&pool->intel.chip->generation->id,
					   slot->edges[BEGIN].report.context);
	if (!tally_history_measure(pool->stream->history, &edges[BEGIN], &edges[END], result) ||
	    (has_oar(pool->intel.chip) && !take_oar(&result->counts, edges, hz))) {
		pool->span.flags = GPUTALLY_SPAN_LOST;
		return 0;
	}
	result->begin_ns = pool->span.start_ns;
	result->total_ns = tally_scale(result->counts.ticks, NSEC_PER_SEC, hz);
	take_registers(pool, slot->edges);
	describe(&pool->span, result, hz);
	return 0;
}

const struct query_kind tally_oa_queries = {
	init, NULL, tally_intel_emit_store, emit_edge, decode,
};
