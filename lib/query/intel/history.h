/* SPDX-License-Identifier: MIT */
/* A stream's recent reports: history.c collects them, and stretch.c cuts queries out of them. */
#ifndef TALLY_HISTORY_H
#define TALLY_HISTORY_H

#include "query.h"

#define HISTORY_LENGTH	32768

/* In place of a context: the engine has reported no switch since the start or the last gap. */
#define UNKNOWN_CONTEXT	(GPUTALLY_NO_CONTEXT - 1)

struct history {
	const struct report_format *format;
	const struct id_layout *layout;
	uint64_t safe_gap_ticks;
	uint64_t ticks_per_count;	/* of the engines' timestamp register */
	uint64_t lag_ticks;		/* a flush may leave out the reports of so long a time */

	uint64_t count;		/* reports so far; the last HISTORY_LENGTH are kept */
	uint64_t flushed;	/* that count at the last flush */
	uint64_t lost;
	bool gap;		/* reports may be missing after the newest one */
	bool is_in_doubt;	/* or anywhere since the last flush */
	uint64_t now;			/* the newest GPU time that the stream has told */
	uint64_t complete_until;	/* every report up to this GPU time has arrived */
	uint32_t running[ENGINES];
	struct moment moments[HISTORY_LENGTH];
};

static inline const struct moment *tally_history_at(const struct history *history, uint64_t number)
{
	return &history->moments[number % HISTORY_LENGTH];
}

static inline uint64_t tally_history_oldest(const struct history *history)
{
	return history->count > HISTORY_LENGTH ? history->count - HISTORY_LENGTH : 0;
}

static inline bool tally_moment_is_switch(const struct history *history,
					  const struct moment *moment)
{
	return tally_report_reasons(history->layout, moment->report) &
	       GPUTALLY_REASON_CONTEXT_SWITCH;
}

/* The index of the engine that caused @moment's report; ENGINES or more if none of them did. */
static inline size_t tally_moment_engine(const struct history *history, const struct moment *moment)
{
	if (!history->layout->switches_by_engine)
		return 0;
	return (size_t)tally_report_source(history->layout, moment->report) - SOURCE_RENDER;
}

/* The context that @moment's engine runs from there on. Only a switch can make that "none". */
static inline uint32_t tally_moment_context(const struct history *history,
					    const struct moment *moment, uint32_t before)
{
	uint32_t context = tally_report_context(history->layout, history->format, moment->report,
						before);

	return context != GPUTALLY_NO_CONTEXT || tally_moment_is_switch(history, moment) ? context :
											   before;
}

#endif
