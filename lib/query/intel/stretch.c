// SPDX-License-Identifier: MIT
/*
 * What the global unit counted for one query. The stream's reports cut the query into parts. The
 * reports of context switches tell in which parts the query's context ran, and whether another
 * engine worked beside it. The timer's reports keep every part so short that no counter can wrap
 * a whole turn in it.
 */
#include "history.h"

static uint64_t first_after(const struct history *history, uint64_t time)
{
	uint64_t low = tally_history_oldest(history), high = history->count;

	while (low < high) {
		uint64_t middle = (low + high) / 2;

		if (tally_history_at(history, middle)->time <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* For edges that are not among the stream's reports. Returns false if they are too old. */
bool tally_history_place(const struct history *history, struct stretch *stretch)
{
	stretch->first = first_after(history, stretch->begin->time) - 1;
	stretch->last = first_after(history, stretch->end->time) - 1;
	return stretch->first + 1 != tally_history_oldest(history) &&
	       stretch->end->time >= stretch->begin->time;
}

/* The number of the first report from number @at on that @marker triggered, or else the count. */
static uint64_t find_trigger(const struct history *history, uint64_t at, uint32_t marker)
{
	for (; at < history->count; at++) {
		const uint8_t *report = tally_history_at(history, at)->report;
		uint32_t reasons = tally_report_reasons(history->layout, report);

		if ((reasons & GPUTALLY_REASON_MMIO_TRIGGER) &&
		    tally_load32(report + history->format->context_offset) == marker)
			break;
	}
	return at;
}

static bool is_context(uint32_t context)
{
	return context != GPUTALLY_NO_CONTEXT && context != UNKNOWN_CONTEXT;
}

/*
 * Fills in @stretch, but for its engine, from the reports that @markers triggered no earlier than
 * @times. Fails with -ENODATA if one is missing, and with -EXDEV if they are of two contexts.
 */
int tally_history_find_triggers(const struct history *history, const uint64_t times[2],
				const uint32_t markers[2], struct stretch *stretch)
{
	uint32_t at_begin, at_end;
	uint64_t from[2];

	for (size_t i = 0; i < 2; i++)
		from[i] = times[i] ? first_after(history, times[i] - 1) : 0;
	stretch->first = find_trigger(history, from[0], markers[0]);
	stretch->last = find_trigger(history, from[1] > stretch->first ? from[1] : stretch->first,
				     markers[1]);
	if (stretch->last == history->count)
		return -ENODATA;

	stretch->begin = tally_history_at(history, stretch->first);
	stretch->end = tally_history_at(history, stretch->last);
	at_begin = stretch->begin->running[stretch->engine - SOURCE_RENDER];
	at_end = stretch->end->running[stretch->engine - SOURCE_RENDER];
	stretch->context = is_context(at_begin) ? at_begin :
			   is_context(at_end) ? at_end : UNKNOWN_CONTEXT;
	return is_context(at_end) && at_end != stretch->context ? -EXDEV : 0;
}

/* Whether no report is missing from the stretch's first to its last, nor from there to its end. */
static bool is_complete(const struct history *history, const struct stretch *stretch)
{
	uint64_t last = stretch->last;

	for (uint64_t at = stretch->first + 1; at <= last; at++)
		if (tally_history_at(history, at)->after_gap)
			return false;
	if (tally_history_at(history, last)->time == stretch->end->time)
		return true;
	return last + 1 < history->count ? !tally_history_at(history, last + 1)->after_gap :
					   history->complete_until >= stretch->end->time;
}

/*
 * The engines that work from the stream's report @before up to the next, @after, which may be
 * NULL. An engine of which nothing was known has been working if its first news is that it stops.
 */
static uint32_t busy_engines(const struct moment *before, const struct moment *after)
{
	uint32_t busy = 0;

	for (size_t i = 0; i < ENGINES; i++)
		if (is_context(before->running[i]) ||
		    (before->running[i] == UNKNOWN_CONTEXT && after &&
		     after->running[i] == GPUTALLY_NO_CONTEXT))
			busy |= 1U << i;
	return busy;
}

/* Adds a part in which the query's context ran, while the engines @busy worked. */
static void add_part(const struct history *history, const struct moment *from,
		     const struct moment *to, uint32_t busy, struct oa_result *result)
{
	uint64_t ticks = result->counts.ticks + (to->time - from->time);

	tally_oa_add_interval(&result->counts, history->format, from->report, to->report);
	result->counts.ticks = ticks;
	result->reports++;
	result->may_have_wrapped |= to->time - from->time > history->safe_gap_ticks;
	if (from->time != to->time)
		result->beside |= busy;
}

/* Adds up the parts in which the stretch's context ran. Returns false if a report is missing. */
bool tally_history_measure(const struct history *history, const struct stretch *stretch,
			   struct oa_result *result)
{
	const struct moment *begin = stretch->begin, *end = stretch->end, *from = begin;
	const struct moment *previous = tally_history_at(history, stretch->first);
	const size_t engine = stretch->engine - SOURCE_RENDER;
	const uint32_t others = ~ENGINE_BIT(stretch->engine);
	uint32_t running = stretch->context;

	if (!is_complete(history, stretch))
		return false;
	tally_oa_mean_clocks(result, history->layout, previous->report,
			     tally_history_at(history, stretch->last)->report);

	for (uint64_t at = stretch->first; at <= stretch->last; at++) {
		const struct moment *moment = tally_history_at(history, at);
		bool is_switch = tally_moment_is_switch(history, moment);

		/* A timer report with an edge's timestamp may be from before or after the edge. */
		if (moment->time < begin->time ||
		    ((moment->time == begin->time || moment->time == end->time) && !is_switch))
			continue;
		if (running == stretch->context)
			add_part(history, from, moment, busy_engines(previous, moment) & others,
				 result);
		else
			result->split |= from->time != moment->time;
		if (tally_moment_engine(history, moment) == engine)
			running = tally_moment_context(history, moment, running);
		from = moment;
		previous = moment;
	}

	/*
	 * The end of the query ran in its own context, so the last part should be that context's.
	 * It may look idle instead, because resubmitting a running context can report a switch.
	 */
	if (running != stretch->context && running != GPUTALLY_NO_CONTEXT &&
	    from->time != end->time)
		return false;
	add_part(history, from, end, busy_engines(previous, NULL) & others, result);
	return true;
}
