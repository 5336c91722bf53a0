// SPDX-License-Identifier: MIT
/*
 * A stream's recent reports, which cut a query into parts. The reports of context switches
 * tell in which parts the query's context ran. The timer's reports keep every part so short
 * that no counter can wrap a whole turn in it.
 */
#include <stdlib.h>

#include "gpu/target.h"
#include "query.h"
#include "stream/stream.h"

#define HISTORY_LENGTH	32768

struct history {
	const struct report_format *format;
	const struct id_layout *layout;
	uint64_t safe_gap_ticks;

	uint64_t count;		/* reports so far; the last HISTORY_LENGTH are kept */
	uint64_t lost;
	bool gap;		/* reports may be missing after the newest one */
	uint64_t complete_until;	/* every report up to this GPU time has arrived */
	struct moment moments[HISTORY_LENGTH];
};

static const struct moment *moment_at(const struct history *history, uint64_t number)
{
	return &history->moments[number % HISTORY_LENGTH];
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
	history->safe_gap_ticks = history->format->safe_gap_ns * hz / NSEC_PER_SEC;
	stream->history = history;
	return 0;
}

static void take_samples(struct history *history, const struct gputally_record_samples *samples)
{
	const uint8_t *report = (const uint8_t *)samples + samples->reports_offset;
	uint64_t time = samples->gpu_time;

	history->gap |= (samples->header.flags & GPUTALLY_SAMPLES_RESTART) ||
			samples->generation != FIRST_GENERATION;
	if (samples->generation != FIRST_GENERATION)
		return;
	for (uint32_t i = 0; i < samples->count; i++, report += samples->report_size) {
		struct moment *moment = &history->moments[history->count++ % HISTORY_LENGTH];

		time += (uint32_t)(tally_oa_timestamp(history->format, report) - time);
		moment->time = time;
		moment->after_gap = history->gap;
		memcpy(moment->report, report, sizeof(moment->report));
		history->gap = false;
	}
	if (history->complete_until < time)
		history->complete_until = time;
}

static int take_records(struct gputally_stream *stream, struct gputally_error *error)
{
	struct history *history = stream->history;
	const struct gputally_record *record;
	int ret;

	while ((ret = gputally_stream_next(stream, &record, error)) > 0) {
		if (record->type == GPUTALLY_RECORD_SAMPLES)
			take_samples(history, (const void *)record);
		if (record->type == GPUTALLY_RECORD_LOST) {
			history->lost += ((const struct gputally_record_lost *)record)->count;
			history->gap = true;
		}
	}
	return ret;
}

/* Takes in all reports so far. An ended stream is no error: its earlier reports are valid. */
int tally_history_update(struct gputally_stream *stream, struct gputally_error *error)
{
	struct gputally_mark flush = { .size = sizeof(flush), .flags = GPUTALLY_MARK_FLUSH_ONLY };
	struct history *history = stream->history;
	int ret = take_records(stream, error) ?: stream->ops->mark(stream, &flush, error);

	if (ret && ret != -EPIPE)
		return ret;
	ret = take_records(stream, error);
	/*
	 * The history is complete up to the flush, unless the flush took no sample, as on a
	 * stopped stream, or a LOST record is still waiting for room in the ring.
	 */
	if (flush.out_sample_time && !history->gap &&
	    history->complete_until < flush.out_gpu_time &&
	    history->lost == gputally_stream_counts(stream)->lost)
		history->complete_until = flush.out_gpu_time;
	return ret;
}

/* Extends a 36-bit @timestamp to the full GPU time that is nearest to the present. */
uint64_t tally_history_extend(const struct history *history, uint64_t timestamp)
{
	uint64_t earliest = history->complete_until - INTEL_TIMESTAMP_MASK / 2;

	return earliest + ((timestamp - earliest) & INTEL_TIMESTAMP_MASK);
}

static uint64_t oldest(const struct history *history)
{
	return history->count > HISTORY_LENGTH ? history->count - HISTORY_LENGTH : 0;
}

static uint64_t first_after(const struct history *history, uint64_t time)
{
	uint64_t low = oldest(history), high = history->count;

	while (low < high) {
		uint64_t middle = (low + high) / 2;

		if (moment_at(history, middle)->time <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Whether no report is missing from number @first to number @last, nor from there to @end. */
static bool is_complete(const struct history *history, uint64_t first, uint64_t last, uint64_t end)
{
	for (uint64_t at = first + 1; at <= last; at++)
		if (moment_at(history, at)->after_gap)
			return false;
	if (moment_at(history, last)->time == end)
		return true;
	return last + 1 < history->count ? !moment_at(history, last + 1)->after_gap :
					   history->complete_until >= end;
}

static bool is_switch(const struct history *history, const struct moment *moment)
{
	return tally_report_reasons(history->layout, moment->report) &
	       GPUTALLY_REASON_CONTEXT_SWITCH;
}

/* The context that runs from @moment on. Only a switch report can make that "none". */
static uint32_t context_from(const struct history *history, const struct moment *moment,
			     uint32_t before)
{
	uint32_t context = tally_report_context(history->layout, history->format, moment->report,
						before);

	return context != GPUTALLY_NO_CONTEXT || is_switch(history, moment) ? context : before;
}

static bool add_part(const struct history *history, const struct moment *from,
		     const struct moment *to, bool own, struct oa_result *result)
{
	if (own) {
		tally_oa_add_interval(&result->counts, history->format, from->report, to->report);
		result->reports++;
	}
	result->split |= !own && from->time != to->time;
	return !own || to->time - from->time <= history->safe_gap_ticks;
}

/* Adds up the parts in which @result's context ran. Returns false if a report is missing. */
bool tally_history_measure(const struct history *history, const struct moment *begin,
			   const struct moment *end, struct oa_result *result)
{
	uint64_t first = first_after(history, begin->time), last = first_after(history, end->time);
	uint32_t running = result->context;
	const struct moment *from = begin;
	bool known = true;

	if (first-- == oldest(history) || end->time < begin->time ||
	    !is_complete(history, first, --last, end->time))
		return false;
	tally_oa_mean_clocks(result, history->layout, moment_at(history, first)->report,
			     moment_at(history, last)->report);

	for (uint64_t at = first; at <= last; at++) {
		const struct moment *moment = moment_at(history, at);

		/* A timer report with an edge's timestamp may be from before or after the edge. */
		if (moment->time < begin->time ||
		    ((moment->time == begin->time || moment->time == end->time) &&
		     !is_switch(history, moment)))
			continue;
		known &= add_part(history, from, moment, running == result->context, result);
		running = context_from(history, moment, running);
		from = moment;
	}

	/*
	 * The end of the query ran in its own context, so the last part should be that context's.
	 * It may look idle instead, because resubmitting a running context can report a switch.
	 */
	if (running != result->context && running != GPUTALLY_NO_CONTEXT && from->time != end->time)
		return false;
	return add_part(history, from, end, true, result) && known;
}
