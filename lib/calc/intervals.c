// SPDX-License-Identifier: MIT
/* From records to intervals: which pairs of reports can be subtracted, and when they were. */
#include <inttypes.h>
#include <string.h>

#include "base/record.h"
#include "calc.h"

/* Days at any rate, and so damage; yet a sum of many cannot overflow. */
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
			  calc->totals.intervals);
}

/* Whether time can go on for @ticks, and still be told in nanoseconds. */
static int check_time(const struct gputally_calc *calc, uint64_t ticks,
		      const struct consumer *consumer)
{
	if (__builtin_add_overflow(calc->previous_time - calc->first_time, ticks, &ticks) ||
	    ticks / calc->timestamp_hz >= INT64_MAX / NSEC_PER_SEC)
		return fail_damaged(calc, "time jumps by centuries", consumer);
	return 0;
}

static int deliver(struct gputally_calc *calc, size_t rows, uint32_t first_flags,
		   const struct consumer *consumer)
{
	calc->flags[0] = first_flags;
	calc->loss_pending = false;
	calc->pending_lost = 0;
	calc->batch.rows = rows;
	calc->totals.intervals += rows;
	calc->totals.measured_ns = tally_ticks_to_ns(calc, calc->whole.ticks);
	calc->totals.unmeasured_ns = tally_ticks_to_ns(calc, calc->unmeasured_ticks);
	return consumer->on_batch ? consumer->on_batch(&calc->batch, consumer->context) : 0;
}

static int deliver_unmeasured(struct gputally_calc *calc, uint64_t ticks,
			      const struct consumer *consumer)
{
	int ret = check_time(calc, ticks, consumer);

	if (ret)
		return ret;
	tally_times_advance(calc, &(union gputally_value){ .as_int = (int64_t)ticks }, 1);
	calc->unmeasured_ticks += ticks;
	tally_evaluate_lost_row(calc);
	tally_details_lost_row(calc);
	tally_spans_gap(calc, true);
	return deliver(calc, 1, GPUTALLY_INTERVAL_LOST | GPUTALLY_INTERVAL_UNMEASURED, consumer);
}

static int deliver_measured(struct gputally_calc *calc, const uint8_t *reports, size_t rows,
			    const union gputally_value *ticks, const struct consumer *consumer)
{
	size_t size = calc->format->report_size;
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
	tally_evaluate_batch(calc, calc->previous, reports, rows);
	tally_sums_add(&calc->whole, calc, ticks, 0, rows);
	tally_shares_add(calc, ticks, rows);
	tally_spans_add(calc, reports, ticks, rows);
	memcpy(calc->previous, reports + (rows - 1) * size, size);
	return deliver(calc, rows, calc->loss_pending ? GPUTALLY_INTERVAL_LOST : 0, consumer);
}

/* No report has an id and a timestamp of 0, but a file that was cut by a crash may. */
static bool is_blank(const struct gputally_calc *calc, const uint8_t *report)
{
	return !tally_load32(report) &&
	       !tally_load32(report + calc->format->runs[TIMESTAMP_COUNTER].low_offset);
}

/* The module's reports follow within half the range; IGT's period may be all of that half. */
static bool runs_backwards(const struct gputally_calc *calc, int64_t ticks)
{
	if (calc->format->runs[TIMESTAMP_COUNTER].bits == 64)
		return ticks < 0 || ticks > MAX_WIDE_GAP;
	return ticks > (calc->totals.period_ns ? INT32_MAX : UINT32_MAX - UINT32_MAX / 16);
}

static void remember(struct gputally_calc *calc, const uint8_t *report)
{
	memcpy(calc->previous, report, calc->format->report_size);
	tally_details_begin_at(calc, report);
}

/*
 * Counters are absolute, so a loss alone spoils nothing; but across a long gap
 * they may have wrapped unseen. With a timer, any long gap is a loss.
 */
static bool hides_wrap(const struct gputally_calc *calc, uint64_t ticks, bool after_loss)
{
	return ticks > calc->safe_gap_ticks && (after_loss || calc->totals.period_ns);
}

/* Settles the edges that are no nearer to the next report, which comes after @ticks. */
static int settle_edges(struct gputally_calc *calc, uint64_t ticks, const struct consumer *consumer)
{
	if (!calc->edge_count || !calc->has_previous)
		return 0;
	return tally_edges_settle(calc, calc->previous_time + ticks / 2, consumer->error);
}

/* Takes up to @count reports that continue the last. Sets *@taken, unless it fails. */
static int measure(struct gputally_calc *calc, const uint8_t *reports, size_t count, size_t *taken,
		   const struct consumer *consumer)
{
	size_t size = calc->format->report_size, good;
	union gputally_value ticks[BATCH_ROWS];
	int ret;

	count = calc->edge_count ? 1 : count < BATCH_ROWS ? count : BATCH_ROWS;
	good = tally_times_scan(calc, reports, count, ticks);
	if (good < count)
		tally_format_deltas(calc->format, TIMESTAMP_COUNTER, calc->previous, reports, count,
				    ticks);
	if (calc->by_marker)
		calc->details->marker_in_loss = calc->loss_pending &&
			tally_marker_waits(calc, calc->previous_time + ticks[0].as_int);
	ret = settle_edges(calc, ticks[0].as_int, consumer);
	if (ret)
		return ret;
	while (good < count && !runs_backwards(calc, ticks[good].as_int) &&
	       !is_blank(calc, reports + good * size) &&
	       !hides_wrap(calc, ticks[good].as_int, false))
		if ((uint64_t)ticks[good++].as_int > calc->safe_gap_ticks)
			calc->totals.long_intervals++;
	*taken = good ?: 1;
	if (good)
		return deliver_measured(calc, reports, good, ticks, consumer);

	if (is_blank(calc, reports) || runs_backwards(calc, ticks[0].as_int))
		return fail_damaged(calc, "a report is blank or runs backwards", consumer);
	remember(calc, reports);
	return deliver_unmeasured(calc, ticks[0].as_int, consumer);
}

/* A loss at either end of the stream has no sample beyond it, so its count gives its length. */
static int deliver_outer_loss(struct gputally_calc *calc, const struct consumer *consumer)
{
	uint64_t period, ticks;

	if (!calc->loss_pending)
		return 0;
	if (__builtin_mul_overflow(calc->totals.period_ns, (uint64_t)calc->timestamp_hz, &period) ||
	    __builtin_mul_overflow((period + NSEC_PER_SEC / 2) / NSEC_PER_SEC, calc->pending_lost,
				   &ticks))
		return fail_damaged(calc, "a loss is impossibly long", consumer);
	return settle_edges(calc, ticks, consumer) ?: deliver_unmeasured(calc, ticks, consumer);
}

/* Makes @report, which cannot be subtracted from the last, the start of the next interval. */
static int begin_at(struct gputally_calc *calc, const uint8_t *report, uint64_t time,
		    const struct consumer *consumer)
{
	int ret;

	if (is_blank(calc, report))
		return fail_damaged(calc, "a report is blank", consumer);
	ret = settle_edges(calc, time - calc->previous_time, consumer);
	if (ret)
		return ret;

	if (!calc->has_previous) {
		ret = deliver_outer_loss(calc, consumer);
		calc->first_time = time - calc->previous_time;
	} else if (calc->loss_pending) {
		ret = deliver_unmeasured(calc, time - calc->previous_time, consumer);
	} else {
		ret = check_time(calc, time - calc->previous_time, consumer);
		tally_spans_gap(calc, false);
	}
	calc->previous_time = time;
	calc->has_previous = true;
	remember(calc, report);
	return ret;
}

static int check_samples(const struct gputally_calc *calc,
			 const struct gputally_record_samples *samples,
			 const struct consumer *consumer)
{
	if (samples->report_size != calc->format->report_size || !samples->count ||
	    samples->count > tally_reports_within(samples, samples->header.size))
		return fail_damaged(calc, "a record lacks the reports that it claims", consumer);
	if (!calc->has_previous)
		return 0;
	if (samples->generation != calc->generation)
		return tally_fail(consumer->error, ESTALE,
				  "the stream's configuration changed, which needs a new calc");
	if (samples->gpu_time < calc->previous_time)
		return fail_damaged(calc, "time runs backwards", consumer);
	if (samples->sequence != calc->next_sequence)
		return fail_damaged(calc, "records are missing or repeated", consumer);
	return 0;
}

/* With @restart, the first cannot be subtracted from the last, and is at @time. */
static int feed_reports(struct gputally_calc *calc, const uint8_t *reports, size_t count,
			bool restart, uint64_t time, const struct consumer *consumer)
{
	int ret = restart ? begin_at(calc, reports, time, consumer) : 0;

	for (size_t done = restart, taken = 0; !ret && done < count; done += taken)
		ret = measure(calc, reports + done * calc->format->report_size, count - done,
			      &taken, consumer);
	return ret ?: settle_edges(calc, 0, consumer);
}

static int feed_samples(struct gputally_calc *calc, const struct gputally_record_samples *samples,
			const struct consumer *consumer)
{
	/* Across a restart, the counters stood still. */
	bool restart = !calc->has_previous || (samples->header.flags & GPUTALLY_SAMPLES_RESTART);
	int ret = check_samples(calc, samples, consumer);

	if (ret)
		return ret;
	calc->generation = samples->generation;
	calc->next_sequence = samples->sequence + samples->count;
	if (!restart &&
	    hides_wrap(calc, samples->gpu_time - calc->previous_time, calc->loss_pending)) {
		calc->loss_pending = true;
		restart = true;
	}
	return feed_reports(calc, (const uint8_t *)samples + samples->reports_offset,
			    samples->count, restart, samples->gpu_time, consumer);
}

/* No report will follow the last. */
static int wind_up(struct gputally_calc *calc, const struct consumer *consumer)
{
	int ret = deliver_outer_loss(calc, consumer) ?:
		  tally_edges_settle(calc, UINT64_MAX, consumer->error);

	tally_spans_cut(calc);
	return ret;
}

static int feed_config(struct gputally_calc *calc, const struct gputally_record_config *config,
		       const struct consumer *consumer)
{
	int ret = 0;

	if (calc->has_previous && (calc->in_turns || config->generation != calc->generation)) {
		ret = wind_up(calc, consumer);
		calc->superseded = !calc->in_turns;
	}
	/* The next turn goes on where this one stopped. */
	if (calc->has_previous && calc->in_turns) {
		calc->previous_time -= calc->first_time;
		calc->first_time = 0;
		calc->has_previous = false;
	}
	if (!calc->superseded)
		calc->totals.period_ns = config->period_ns;
	return ret;
}

static void feed_loss(struct gputally_calc *calc, const struct gputally_record_lost *lost)
{
	calc->loss_pending = true;
	calc->pending_lost += lost->count;
	calc->intervals_at_loss = calc->totals.intervals;
	calc->whole.settled = false;
	calc->next_sequence += lost->count;
	calc->totals.losses++;
	calc->totals.lost_samples += lost->count;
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
		calc->totals.end_reason = ((const struct gputally_record_end *)record)->reason;
		return wind_up(calc, consumer);
	}
	return 0;
}

static int check_ready(const struct gputally_calc *calc, struct gputally_error *error)
{
	if (calc->takes_rows)
		return tally_fail(error, EINVAL, "the calc was made for columns, not for reports");
	/* Part of a record is missing, so whatever followed would be wrong. */
	if (calc->stopped)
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
	calc->stopped = ret;
	return ret;
}

int gputally_calc_feed_raw(struct gputally_calc *calc, const void *reports, size_t size,
			   bool continues, gputally_batch_fn on_batch, void *context,
			   struct gputally_error *error)
{
	const struct consumer consumer = { on_batch, context, error };
	int ret = check_ready(calc, error);

	if (ret || !size)
		return ret;
	if (size % calc->format->report_size)
		return tally_fail(error, EINVAL, "%zu bytes are not whole reports of %u", size,
				  calc->format->report_size);
	ret = feed_reports(calc, reports, size / calc->format->report_size,
			   !continues || !calc->has_previous, calc->previous_time, &consumer);
	calc->stopped = ret;
	return ret;
}

const struct gputally_totals *gputally_calc_totals(const struct gputally_calc *calc)
{
	return &calc->totals;
}
