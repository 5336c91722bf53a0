// SPDX-License-Identifier: MIT
/* From records to intervals: which pairs of reports can be subtracted, and when they were. */
#include <inttypes.h>
#include <string.h>

#include "base/record.h"
#include "calc.h"

/* A gap of this many ticks is days on any GPU, and so damage. A batch of them cannot overflow. */
#define MAX_WIDE_GAP	(1LL << 44)

struct consumer {
	gputally_batch_fn on_batch;
	void *context;
	struct gputally_error *error;
};

static int fail_damaged(const struct gputally_calc *calc, const char *what,
			const struct consumer *consumer)
{
	return tally_fail(consumer->error, EBADMSG, "%s after interval %" PRIu64, what,
			  calc->totals.run.intervals);
}

/* Whether time can go on for @ticks, and still be told in nanoseconds. */
static int check_time(const struct gputally_calc *calc, uint64_t ticks,
		      const struct consumer *consumer)
{
	const struct position *position = &calc->position;

	if (__builtin_add_overflow(position->previous_time - position->first_time, ticks, &ticks) ||
	    ticks / calc->plan.timestamp_hz >= INT64_MAX / NSEC_PER_SEC)
		return fail_damaged(calc, "time jumps by centuries", consumer);
	return 0;
}

static int deliver(struct gputally_calc *calc, size_t rows, uint32_t first_flags,
		   const struct consumer *consumer)
{
	struct totals *totals = &calc->totals;

	calc->flags[0] = first_flags;
	calc->position.loss_pending = false;
	calc->position.pending_lost = 0;
	calc->batch.rows = rows;
	totals->run.intervals += rows;
	totals->run.measured_ns = tally_ticks_to_ns(&calc->plan, totals->whole.ticks);
	totals->run.unmeasured_ns = tally_ticks_to_ns(&calc->plan, totals->whole.unmeasured_ticks);
	return consumer->on_batch ? consumer->on_batch(&calc->batch, consumer->context) : 0;
}

/* Call this before the gap's edges are settled, and before it is delivered. */
static int begin_gap(struct gputally_calc *calc, uint64_t start, uint64_t ticks, enum gap_kind kind,
		     const struct consumer *consumer)
{
	return check_time(calc, ticks, consumer) ?:
	       tally_gap_begin(calc, start, ticks, kind, consumer->error);
}

static int deliver_unmeasured(struct gputally_calc *calc, uint64_t ticks,
			      const struct consumer *consumer)
{
	tally_times_advance(calc, &(union gputally_value){ .as_int = (int64_t)ticks }, 1);
	calc->totals.whole.unmeasured_ticks += ticks;
	calc->totals.whole.has_loss = true;
	calc->totals.whole.settled = false;
	tally_evaluate_lost_row(&calc->plan);
	tally_details_lost_row(calc);
	tally_spans_gap(calc, true);
	return deliver(calc, 1, GPUTALLY_INTERVAL_LOST | GPUTALLY_INTERVAL_UNMEASURED, consumer);
}

static int deliver_measured(struct gputally_calc *calc, const uint8_t *reports, size_t rows,
			    const union gputally_value *ticks, const struct consumer *consumer)
{
	struct plan *plan = &calc->plan;
	size_t size = plan->format.report_size;
	uint64_t sum = 0;
	int ret;

#pragma GCC unroll 8
	for (size_t row = 0; row < rows; row++)
		sum += ticks[row].as_int;
	ret = check_time(calc, sum, consumer) ?:
	      tally_details_batch(calc, reports, rows, consumer->error);
	if (ret)
		return ret;
	tally_times_advance(calc, ticks, rows);
	tally_evaluate_batch(plan, calc->position.previous, reports, rows);
	tally_sums_add(&calc->totals.whole, plan, ticks, 0, rows);
	tally_shares_add(calc, ticks, rows);
	tally_spans_add(calc, reports, ticks, rows);
	memcpy(calc->position.previous, reports + (rows - 1) * size, size);
	return deliver(calc, rows, calc->position.loss_pending ? GPUTALLY_INTERVAL_LOST : 0,
		       consumer);
}

/* No report has an id and a timestamp of 0, but a file that was cut by a crash may. */
static bool is_blank(const struct gputally_calc *calc, const uint8_t *report)
{
	return !tally_load32(report) &&
	       !tally_load32(report + calc->plan.format.runs[TIMESTAMP_COUNTER].low_offset);
}

/*
 * Whether the difference @ticks of two timestamps is really a step back. The module's reports,
 * which come with a period, are less than half the 32-bit range apart. IGT's may be further.
 */
static bool runs_backwards(const struct gputally_calc *calc, int64_t ticks)
{
	if (calc->plan.format.runs[TIMESTAMP_COUNTER].bits == 64)
		return ticks < 0 || ticks > MAX_WIDE_GAP;
	return ticks > (calc->totals.run.period_ns ? INT32_MAX : UINT32_MAX - UINT32_MAX / 16);
}

static void remember(struct gputally_calc *calc, const uint8_t *report)
{
	memcpy(calc->position.previous, report, calc->plan.format.report_size);
	tally_details_begin_at(calc, report);
}

/*
 * Counters are absolute, so a loss alone spoils nothing; but across a long gap
 * they may have wrapped unseen. With a timer, any long gap is a loss.
 */
static bool hides_wrap(const struct gputally_calc *calc, uint64_t ticks, bool after_loss)
{
	return ticks > calc->plan.safe_gap_ticks && (after_loss || calc->totals.run.period_ns);
}

/* Settles the edges that are no nearer to the next report, which comes after @ticks. */
static int settle_edges(struct gputally_calc *calc, uint64_t ticks, const struct consumer *consumer)
{
	if (!calc->position.edge_count || !calc->position.has_previous)
		return 0;
	return tally_edges_settle(calc, calc->position.previous_time + ticks / 2, consumer->error);
}

/* Delivers one batch, from up to @count reports that continue the last. *@taken is how many. */
static int measure(struct gputally_calc *calc, const uint8_t *reports, size_t count, size_t *taken,
		   const struct consumer *consumer)
{
	struct position *position = &calc->position;
	const struct plan *plan = &calc->plan;
	size_t size = plan->format.report_size, good;
	union gputally_value ticks[BATCH_ROWS];
	bool is_too_long;
	int ret = 0;

	count = position->edge_count ? 1 : count < plan->batch_rows ? count : plan->batch_rows;
	good = tally_times_scan(calc, reports, count, ticks);
	if (good < count)
		tally_format_deltas(&plan->format, TIMESTAMP_COUNTER, position->previous, reports,
				    count, ticks);
	if (is_blank(calc, reports) || runs_backwards(calc, ticks[0].as_int))
		return fail_damaged(calc, "a report is blank or runs backwards", consumer);

	is_too_long = hides_wrap(calc, ticks[0].as_int, false);
	if (is_too_long || position->loss_pending)
		ret = begin_gap(calc, position->previous_time, ticks[0].as_int,
				is_too_long ? GAP_UNMEASURED : GAP_MEASURED, consumer);
	ret = ret ?: settle_edges(calc, ticks[0].as_int, consumer);
	if (ret)
		return ret;
	while (good < count && !runs_backwards(calc, ticks[good].as_int) &&
	       !is_blank(calc, reports + good * size) &&
	       !hides_wrap(calc, ticks[good].as_int, false))
		if ((uint64_t)ticks[good++].as_int > plan->safe_gap_ticks)
			calc->totals.run.long_intervals++;
	*taken = good ?: 1;
	if (good)
		return deliver_measured(calc, reports, good, ticks, consumer);

	remember(calc, reports);
	return deliver_unmeasured(calc, ticks[0].as_int, consumer);
}

/*
 * A loss at either end of the stream has no sample beyond it, so its count gives its length.
 * @time is that of the sample next to it: the first for GAP_UNMEASURED, the last for GAP_FINAL.
 */
static int deliver_outer_loss(struct gputally_calc *calc, uint64_t time, enum gap_kind kind,
			      const struct consumer *consumer)
{
	uint64_t period, ticks, hz = calc->plan.timestamp_hz, lost = calc->position.pending_lost;

	if (!calc->position.loss_pending)
		return 0;
	if (__builtin_mul_overflow(calc->totals.run.period_ns, hz, &period) ||
	    __builtin_mul_overflow((period + NSEC_PER_SEC / 2) / NSEC_PER_SEC, lost, &ticks))
		return fail_damaged(calc, "a loss is impossibly long", consumer);
	return begin_gap(calc, kind == GAP_FINAL ? time : time - ticks, ticks, kind, consumer) ?:
	       settle_edges(calc, ticks, consumer) ?: deliver_unmeasured(calc, ticks, consumer);
}

/* Makes @report, which cannot be subtracted from the last, the start of the next interval. */
static int begin_at(struct gputally_calc *calc, const uint8_t *report, uint64_t time,
		    const struct consumer *consumer)
{
	struct position *position = &calc->position;
	uint64_t ticks = time - position->previous_time;
	int ret;

	if (is_blank(calc, report))
		return fail_damaged(calc, "a report is blank", consumer);

	if (!position->has_previous) {
		ret = deliver_outer_loss(calc, time, GAP_UNMEASURED, consumer);
		position->first_time = time - position->previous_time;
	} else if (position->loss_pending) {
		ret = begin_gap(calc, position->previous_time, ticks, GAP_UNMEASURED, consumer) ?:
		      settle_edges(calc, ticks, consumer) ?:
		      deliver_unmeasured(calc, ticks, consumer);
	} else {
		ret = settle_edges(calc, ticks, consumer) ?: check_time(calc, ticks, consumer);
		tally_spans_gap(calc, false);
	}
	position->previous_time = time;
	position->has_previous = true;
	remember(calc, report);
	return ret;
}

static int check_samples(const struct gputally_calc *calc,
			 const struct gputally_record_samples *samples,
			 const struct consumer *consumer)
{
	const struct position *position = &calc->position;

	if (samples->report_size != calc->plan.format.report_size || !samples->count ||
	    samples->count > tally_reports_within(samples, samples->header.size))
		return fail_damaged(calc, "a record lacks the reports that it claims", consumer);
	if (!position->has_previous)
		return 0;
	if (samples->generation != position->generation)
		return tally_fail(consumer->error, ESTALE,
				  "the stream's configuration changed, which needs a new calc");
	if (samples->gpu_time < position->previous_time)
		return fail_damaged(calc, "time runs backwards", consumer);
	if (samples->sequence != position->next_sequence)
		return fail_damaged(calc, "records are missing or repeated", consumer);
	return 0;
}

/* With @restart, the first of @reports only starts an interval, at the GPU time @time. */
static int feed_reports(struct gputally_calc *calc, const uint8_t *reports, size_t count,
			bool restart, uint64_t time, const struct consumer *consumer)
{
	int ret = restart ? begin_at(calc, reports, time, consumer) : 0;

	for (size_t done = restart, taken = 0; !ret && done < count; done += taken)
		ret = measure(calc, reports + done * calc->plan.format.report_size, count - done,
			      &taken, consumer);
	return ret ?: settle_edges(calc, 0, consumer);
}

static int feed_samples(struct gputally_calc *calc, const struct gputally_record_samples *samples,
			const struct consumer *consumer)
{
	struct position *position = &calc->position;

	/* Across a restart, the counters stood still. */
	bool restart = !position->has_previous ||
		       (samples->header.flags & GPUTALLY_SAMPLES_RESTART);
	int ret = check_samples(calc, samples, consumer);

	if (ret)
		return ret;
	position->generation = samples->generation;
	position->next_sequence = samples->sequence + samples->count;
	if (!restart &&
	    hides_wrap(calc, samples->gpu_time - position->previous_time, position->loss_pending)) {
		position->loss_pending = true;
		restart = true;
	}
	return feed_reports(calc, (const uint8_t *)samples + samples->reports_offset,
			    samples->count, restart, samples->gpu_time, consumer);
}

/* Finishes the open loss, edges and spans, once no more reports will follow. */
static int wind_up(struct gputally_calc *calc, const struct consumer *consumer)
{
	int ret = deliver_outer_loss(calc, calc->position.previous_time, GAP_FINAL, consumer) ?:
		  tally_edges_settle(calc, UINT64_MAX, consumer->error);

	tally_spans_cut(calc);
	return ret;
}

static int feed_config(struct gputally_calc *calc, const struct gputally_record_config *config,
		       const struct consumer *consumer)
{
	struct position *position = &calc->position;
	int ret = 0;

	if (position->has_previous &&
	    (calc->in_turns || config->generation != position->generation)) {
		ret = wind_up(calc, consumer);
		position->superseded = !calc->in_turns;
	}
	/* The next turn goes on where this one stopped. */
	if (position->has_previous && calc->in_turns) {
		position->previous_time -= position->first_time;
		position->first_time = 0;
		position->has_previous = false;
	}
	if (!position->superseded)
		calc->totals.run.period_ns = config->period_ns;
	return ret;
}

static void feed_loss(struct gputally_calc *calc, const struct gputally_record_lost *lost)
{
	struct position *position = &calc->position;

	position->loss_pending = true;
	position->pending_lost += lost->count;
	position->intervals_at_loss = calc->totals.run.intervals;
	calc->totals.whole.settled = false;
	position->next_sequence += lost->count;
	calc->totals.run.losses++;
	calc->totals.run.lost_samples += lost->count;
}

static int feed(struct gputally_calc *calc, const struct gputally_record *record,
		const struct consumer *consumer)
{
	static const size_t least_size[] = {
		[GPUTALLY_RECORD_SAMPLES] = sizeof(struct gputally_record_samples),
		[GPUTALLY_RECORD_LOST] = sizeof(struct gputally_record_lost),
		[GPUTALLY_RECORD_CONFIG] = sizeof(struct gputally_record_config),
		[GPUTALLY_RECORD_END] = sizeof(struct gputally_record_end),
	};

	if (record->type < ARRAY_SIZE(least_size) && record->size < least_size[record->type])
		return fail_damaged(calc, "a record is too short", consumer);

	switch (record->type) {
	case GPUTALLY_RECORD_SAMPLES:
		return feed_samples(calc, (const void *)record, consumer);
	case GPUTALLY_RECORD_LOST:
		feed_loss(calc, (const void *)record);
		break;
	case GPUTALLY_RECORD_CONFIG:
		return feed_config(calc, (const void *)record, consumer);
	case GPUTALLY_RECORD_EDGE:
		return tally_edges_add(calc, (const void *)record, consumer->error) ?:
		       settle_edges(calc, 0, consumer);
	case GPUTALLY_RECORD_END:
		calc->totals.run.end_reason = ((const struct gputally_record_end *)record)->reason;
		calc->totals.whole.settled = false;
		return wind_up(calc, consumer);
	}
	return 0;
}

static int check_ready(const struct gputally_calc *calc, struct gputally_error *error)
{
	if (calc->plan.takes_rows)
		return tally_fail(error, EINVAL, "the calc was made for columns, not for reports");
	/* Part of a record is missing, so whatever followed would be wrong. */
	if (calc->position.stopped)
		return tally_fail(error, ECANCELED, "the calc was stopped by an earlier record");
	return 0;
}

int gputally_calc_feed(struct gputally_calc *calc, const struct gputally_record *record,
		       gputally_batch_fn on_batch, void *context, struct gputally_error *error)
{
	const struct consumer consumer = { on_batch, context, error };
	int ret = check_ready(calc, error);

	if (ret)
		return ret;
	ret = feed(calc, record, &consumer);
	calc->position.stopped = ret;
	return ret;
}

int gputally_calc_feed_raw(struct gputally_calc *calc, const void *reports, size_t size,
			   bool continues, gputally_batch_fn on_batch, void *context,
			   struct gputally_error *error)
{
	struct position *position = &calc->position;
	const struct consumer consumer = { on_batch, context, error };
	int ret = check_ready(calc, error);

	if (ret || !size)
		return ret;
	if (size % calc->plan.format.report_size)
		return tally_fail(error, EINVAL, "%zu bytes are not whole reports of %u", size,
				  calc->plan.format.report_size);
	ret = feed_reports(calc, reports, size / calc->plan.format.report_size,
			   !continues || !position->has_previous, position->previous_time,
			   &consumer);
	position->stopped = ret;
	return ret;
}

const struct gputally_totals *gputally_calc_totals(const struct gputally_calc *calc)
{
	return &calc->totals.run;
}
