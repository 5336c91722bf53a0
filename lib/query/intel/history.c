// SPDX-License-Identifier: MIT
/* Keeping a stream's recent reports, and knowing up to what time none of them is missing. */
#include <stdlib.h>
#include <unistd.h>

#include "gpu/target.h"
#include "history.h"
#include "stream/stream.h"

#define WAIT_STEP_US	1000

/* A DRM driver holds its newest report back until the timer has written another. */
#define DRIVER_LAG_PERIODS	2

static void forget_contexts(struct history *history)
{
	for (size_t i = 0; i < ENGINES; i++)
		history->running[i] = UNKNOWN_CONTEXT;
}

int tally_history_init(struct gputally_stream *stream, struct gputally_error *error)
{
	struct history *history;
	int64_t hz = 0;

	if (stream->history)
		return 0;
	history = calloc(1, sizeof(*history));
	if (!history)
		return tally_no_memory(error);
	tally_target_number(stream->target, "$GpuTimestampFrequency", &hz);
	history->format = tally_format_of(stream->target);
	history->layout = tally_id_layout(stream->target);
	history->safe_gap_ticks = history->format->safe_gap_ns * hz / NSEC_PER_SEC ?: UINT64_MAX;
	history->ticks_per_count = hz / stream->query_clock_hz;
	if (!stream->ops->hand_over)
		history->lag_ticks = DRIVER_LAG_PERIODS * gputally_stream_period_ns(stream) * hz /
				     NSEC_PER_SEC;
	forget_contexts(history);
	stream->history = history;
	return 0;
}

static void follow_contexts(struct history *history, const struct moment *moment)
{
	size_t engine = tally_moment_engine(history, moment);

	if (engine < ENGINES)
		history->running[engine] =
			tally_moment_context(history, moment, history->running[engine]);
}

static void take_samples(struct history *history, const struct gputally_record_samples *samples)
{
	const uint8_t *report = (const uint8_t *)samples + samples->reports_offset;
	uint64_t time = samples->gpu_time;

	history->gap |= (samples->header.flags & GPUTALLY_SAMPLES_RESTART) ||
			samples->generation != FIRST_GENERATION;
	if (samples->generation != FIRST_GENERATION)
		return;
	if (history->gap)
		forget_contexts(history);
	for (uint32_t i = 0; i < samples->count; i++, report += samples->report_size) {
		struct moment *moment = &history->moments[history->count++ % HISTORY_LENGTH];

		time += (uint32_t)(tally_oa_timestamp(history->format, report) - time);
		moment->time = time;
		moment->after_gap = history->gap;
		memcpy(moment->report, report, history->format->report_size);
		follow_contexts(history, moment);
		memcpy(moment->running, history->running, sizeof(moment->running));
		history->gap = false;
	}
	history->now = time;
}

/*
 * When the hardware drops a report that is not the timer's, it only raises a flag. That report
 * could have been anywhere since the last flush, and so nothing since then can be trusted.
 */
static void take_loss(struct history *history, const struct gputally_record_lost *lost)
{
	history->lost += lost->count;
	history->gap = true;
	history->is_in_doubt |= lost->header.flags & GPUTALLY_LOST_HARDWARE;
}

static void take_clock(struct history *history, const struct gputally_record_clock *record)
{
	history->now = record->clock.gpu_time;
}

static int take_records(struct gputally_stream *stream, struct gputally_error *error)
{
	struct history *history = stream->history;
	const struct gputally_record *record;
	int ret;

	while ((ret = gputally_stream_next(stream, &record, error)) > 0) {
		if (record->type == GPUTALLY_RECORD_SAMPLES)
			take_samples(history, (const void *)record);
		else if (record->type == GPUTALLY_RECORD_LOST)
			take_loss(history, (const void *)record);
		else if (record->type == GPUTALLY_RECORD_CLOCK)
			take_clock(history, (const void *)record);
	}
	return ret;
}

static void settle_doubt(struct history *history)
{
	uint64_t oldest = tally_history_oldest(history);
	uint64_t at = history->flushed > oldest ? history->flushed : oldest;

	for (; history->is_in_doubt && at < history->count; at++)
		history->moments[at % HISTORY_LENGTH].after_gap = true;
	history->gap |= history->is_in_doubt;
	history->is_in_doubt = false;
	history->flushed = history->count;
}

/* Whether the ring has been full, and a LOST record is still waiting for room in it. */
static bool is_owed_a_loss(struct gputally_stream *stream)
{
	return stream->history->lost != gputally_stream_counts(stream)->lost;
}

/*
 * Takes in all reports so far, and stores the GPU's time in @now. That is 0 for a stream that is
 * stopped or has ended, which is no error: its earlier reports are valid.
 */
static int flush(struct gputally_stream *stream, uint64_t *now, struct gputally_error *error)
{
	struct gputally_mark mark = { .size = sizeof(mark), .flags = GPUTALLY_MARK_FLUSH_ONLY };
	struct history *history = stream->history;
	int ret = take_records(stream, error) ?: stream->ops->mark(stream, &mark, error);
	uint64_t until = 0;

	if (ret && ret != -EPIPE)
		return ret;
	*now = ret ? 0 : mark.out_gpu_time;
	ret = take_records(stream, error);
	settle_doubt(history);

	if (history->count)
		until = tally_history_at(history, history->count - 1)->time;
	if (mark.out_sample_time && !history->gap && !is_owed_a_loss(stream) &&
	    *now > until + history->lag_ticks)
		until = *now - history->lag_ticks;
	if (history->complete_until < until)
		history->complete_until = until;
	history->now = *now ?: history->now;
	return ret;
}

/*
 * Takes in the reports up to the GPU time @time, and waits for them if that time is still to come
 * or the driver is holding them back. The wait ends if the GPU's clock stands still.
 */
int tally_history_reach(struct gputally_stream *stream, uint64_t time, struct gputally_error *error)
{
	const struct history *history = stream->history;
	uint64_t before, now = 0;
	int ret;

	while (history->complete_until <= time) {
		before = now;
		ret = flush(stream, &now, error);
		if (ret || now == before || now >= time + history->lag_ticks)
			return ret;
		usleep(WAIT_STEP_US);
	}
	return 0;
}

/* Turns two readings of an engine's 36-bit timestamp into the nearest GPU times to the present. */
int tally_history_extend(struct gputally_stream *stream, const uint64_t timestamps[2],
			 uint64_t times[2], struct gputally_error *error)
{
	const struct history *history = stream->history;
	int ret = take_records(stream, error);
	uint64_t earliest, now;

	/* The newest record of a ring that has been full can be of any age. */
	if (!ret && is_owed_a_loss(stream))
		ret = flush(stream, &now, error);
	earliest = history->now / history->ticks_per_count - INTEL_TIMESTAMP_MASK / 2;
	for (size_t i = 0; i < 2; i++)
		times[i] = (earliest + ((timestamps[i] - earliest) & INTEL_TIMESTAMP_MASK)) *
			   history->ticks_per_count;
	return ret;
}
