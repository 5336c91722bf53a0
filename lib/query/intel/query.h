/* SPDX-License-Identifier: MIT */
/* What the files of Intel's queries share. */
#ifndef TALLY_INTEL_QUERY_H
#define TALLY_INTEL_QUERY_H

#include "gpu/intel.h"
#include "gpu/query_report.h"
#include "gpu/report_id.h"

#define MAX_REPORT_SIZE		576
#define FIRST_GENERATION	1	/* the number of a capture's first configuration */
#define STATISTICS		11

struct history;

/* A result with every field that an MDAPI layout can ask for. Those fields have 64 bits. */
struct oa_result {
	struct query_report counts;
	uint64_t total_ns, begin_ns;
	uint64_t slice_hz, unslice_hz;	/* the mean of the two edges */
	uint64_t core_hz;		/* at the end */
	uint64_t split, frequency_changed;
	uint64_t context, reports;
	uint64_t registers[GPUTALLY_POOL_MAX_REGISTERS];	/* how much each grew */

	/* No layout has these. */
	uint32_t beside;	/* ENGINE_BIT() of each other engine that worked at the same time */
	bool may_have_wrapped;	/* two of the stream's reports were too far apart */
	bool has_unknown_counters;
};

/* The engines whose switches the global unit reports. Before Gen12.5 that is only the first. */
#define ENGINES			(SOURCE_COPY - SOURCE_RENDER + 1)
#define ENGINE_BIT(source)	(1U << ((source) - SOURCE_RENDER))

struct intel_queries {
	const struct intel_chip *chip;
	enum gputally_format format;	/* whose counters a result has */
	const struct oa_counters *counters;
	uint32_t registers[GPUTALLY_POOL_MAX_REGISTERS][2];
	struct oa_result result;	/* of the query that was read last */
};

/* A report with its full time. It comes from the stream, or from MI_REPORT_PERF_COUNT. */
struct moment {
	uint64_t time;
	bool after_gap;			/* reports may be missing before it */
	uint32_t running[ENGINES];	/* the context that each engine runs from here on */
	uint8_t report[MAX_REPORT_SIZE];
};

/* The part of a stream that one query covers. */
struct stretch {
	const struct moment *begin, *end;
	uint64_t first, last;	/* the numbers of the stream's last reports up to those two */
	enum report_source engine;
	uint32_t context;
};

/* oa_result.c */
uint64_t tally_oa_timestamp(const struct report_format *format, const uint8_t *report);
void tally_oa_add_interval(struct query_report *counts, const struct report_format *format,
			   const uint8_t *from, const uint8_t *to);
void tally_oa_mean_clocks(struct oa_result *result, const struct id_layout *layout,
			  const uint8_t *first, const uint8_t *last);

/* history.c */
int tally_history_init(struct gputally_stream *stream, struct gputally_error *error);
int tally_history_reach(struct gputally_stream *stream, uint64_t time,
			struct gputally_error *error);
int tally_history_extend(struct gputally_stream *stream, const uint64_t timestamps[2],
			 uint64_t times[2], struct gputally_error *error);
bool tally_history_place(const struct history *history, struct stretch *stretch);
int tally_history_find_triggers(const struct history *history, const uint64_t times[2],
				const uint32_t markers[2], struct stretch *stretch);
bool tally_history_measure(const struct history *history, const struct stretch *stretch,
			   struct oa_result *result);

#endif
