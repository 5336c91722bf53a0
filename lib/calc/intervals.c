// SPDX-License-Identifier: MIT
/* From records to intervals: which pairs of reports can be subtracted, and when they were. */
#include <inttypes.h>
#include <string.h>

#include "calc.h"
#include "record.h"

struct consumer {
	gputally_batch_fn on_batch;
	void *context;
	struct gputally_error *error;
};

static uint64_t ticks_to_ns(const struct gputally_calc *calc, uint64_t ticks)
{
	uint64_t hz = calc->timestamp_hz;

	return ticks / hz * NSEC_PER_SEC + ticks % hz * NSEC_PER_SEC / hz;
}

/* Moves time on to the end of @row. */
static void advance(struct gputally_calc *calc, size_t row, uint64_t ticks)
{
	if (!row)
		calc->edges_ns[0] = ticks_to_ns(calc, calc->previous_time - calc->first_time);
	calc->previous_time += ticks;
	calc->edges_ns[row + 1] = ticks_to_ns(calc, calc->previous_time - calc->first_time);
}

static int deliver(struct gputally_calc *calc, size_t rows, const struct consumer *consumer)
{
	calc->flags[0] = calc->loss_pending ? GPUTALLY_INTERVAL_LOST : 0;
	calc->loss_pending = false;
	calc->batch.rows = rows;
	calc->totals.intervals += rows;
	calc->totals.measured_ns = ticks_to_ns(calc, calc->measured_ticks);
	calc->totals.unmeasured_ns = ticks_to_ns(calc, calc->unmeasured_ticks);
	calc->results_stale = true;
	return consumer->on_batch ? consumer->on_batch(&calc->batch, consumer->context) : 0;
}

static int fail_time(const struct gputally_calc *calc, const struct consumer *consumer)
{
	return tally_fail(consumer->error, EBADMSG,
			  "the samples' timestamps jump or run backwards after interval %" PRIu64,
			  calc->totals.intervals);
}

static int measure(struct gputally_calc *calc, const uint8_t *reports, size_t rows,
		   const struct consumer *consumer)
{
	size_t size = calc->format->report_size;
	union gputally_value ticks[BATCH_ROWS];

	tally_format_deltas(calc->format, TIMESTAMP_COUNTER, calc->previous, reports, rows, ticks);
	for (size_t row = 0; row < rows; row++)
		if (ticks[row].as_int > INT32_MAX)
			return fail_time(calc, consumer);
	for (size_t row = 0; row < rows; row++) {
		advance(calc, row, ticks[row].as_int);
		calc->measured_ticks += ticks[row].as_int;
	}
	tally_evaluate_batch(calc, calc->previous, reports, rows);
	memcpy(calc->previous, reports + (rows - 1) * size, size);
	return deliver(calc, rows, consumer);
}

/*
 * Counters are absolute, so a loss alone spoils nothing. But across a restart
 * they stood still, and across a long gap they may have wrapped unseen.
 */
static bool continues(const struct gputally_calc *calc,
		      const struct gputally_record_samples *samples)
{
	uint64_t gap_ns = ticks_to_ns(calc, samples->gpu_time - calc->previous_time);

	return calc->has_previous && !(samples->header.flags & GPUTALLY_SAMPLES_RESTART) &&
	       (!calc->loss_pending || gap_ns <= calc->format->safe_gap_ns);
}

/* Makes @report the start of the next interval. A loss before it still gets its row. */
static int begin_at(struct gputally_calc *calc, const uint8_t *report, uint64_t time,
		    const struct consumer *consumer)
{
	bool has_row = calc->has_previous && calc->loss_pending;

	if (!calc->has_previous) {
		calc->first_time = time;
		calc->previous_time = time;
		calc->has_previous = true;
	}
	if (has_row)
		calc->unmeasured_ticks += time - calc->previous_time;
	advance(calc, 0, time - calc->previous_time);
	memcpy(calc->previous, report, calc->format->report_size);
	if (!has_row)
		return 0;
	tally_evaluate_lost_row(calc);
	return deliver(calc, 1, consumer);
}

static int feed_samples(struct gputally_calc *calc, const struct gputally_record_samples *samples,
			const struct consumer *consumer)
{
	size_t size = calc->format->report_size, done = 0, rows;
	const uint8_t *reports;
	int ret = 0;

	if (samples->report_size != size || !samples->count ||
	    samples->count > tally_reports_within(samples, samples->header.size))
		return tally_fail(consumer->error, EBADMSG,
				  "a SAMPLES record does not hold the %s reports that it claims",
				  calc->format->name);
	if (calc->has_previous && samples->generation != calc->generation)
		return tally_fail(consumer->error, ESTALE,
				  "the stream's configuration changed, which needs a new calc");
	if (calc->has_previous && samples->gpu_time < calc->previous_time)
		return fail_time(calc, consumer);
	if (calc->has_previous && samples->sequence != calc->next_sequence)
		return tally_fail(consumer->error, EBADMSG,
				  "records are missing or repeated after interval %" PRIu64,
				  calc->totals.intervals);
	calc->generation = samples->generation;
	calc->next_sequence = samples->sequence + samples->count;

	reports = (const uint8_t *)samples + samples->reports_offset;
	if (!continues(calc, samples)) {
		ret = begin_at(calc, reports, samples->gpu_time, consumer);
		done = 1;
	}
	for (; !ret && done < samples->count; done += rows) {
		rows = samples->count - done < BATCH_ROWS ? samples->count - done : BATCH_ROWS;
		ret = measure(calc, reports + done * size, rows, consumer);
	}
	return ret;
}

static void feed_loss(struct gputally_calc *calc, const struct gputally_record_lost *lost)
{
	calc->loss_pending = true;
	calc->results_stale = true;
	calc->next_sequence += lost->count;
	calc->totals.losses++;
	calc->totals.lost_samples += lost->count;
}

int gputally_calc_feed(struct gputally_calc *calc, const struct gputally_record *record,
		       gputally_batch_fn on_batch, void *context, struct gputally_error *error)
{
	static const size_t least_size[] = {
		[GPUTALLY_RECORD_SAMPLES] = sizeof(struct gputally_record_samples),
		[GPUTALLY_RECORD_LOST] = sizeof(struct gputally_record_lost),
		[GPUTALLY_RECORD_CONFIG] = sizeof(struct gputally_record_config),
		[GPUTALLY_RECORD_END] = sizeof(struct gputally_record_end),
	};
	const struct consumer consumer = { on_batch, context, error };

	if (record->type < ARRAY_SIZE(least_size) && record->size < least_size[record->type])
		return tally_fail(error, EBADMSG, "a record of type %u has only %u bytes",
				  record->type, record->size);

	switch (record->type) {
	case GPUTALLY_RECORD_SAMPLES:
		return feed_samples(calc, (const void *)record, &consumer);
	case GPUTALLY_RECORD_LOST:
		feed_loss(calc, (const void *)record);
		break;
	case GPUTALLY_RECORD_CONFIG:
		calc->totals.period_ns = ((const struct gputally_record_config *)record)->period_ns;
		break;
	case GPUTALLY_RECORD_END:
		calc->totals.end_reason = ((const struct gputally_record_end *)record)->reason;
		break;
	}
	return 0;
}

const struct gputally_totals *gputally_calc_totals(const struct gputally_calc *calc)
{
	return &calc->totals;
}
