/* SPDX-License-Identifier: MIT */
/* What the files of Intel's queries share. */
#ifndef TALLY_INTEL_QUERY_H
#define TALLY_INTEL_QUERY_H

#include "gpu/intel.h"
#include "gpu/query_report.h"
#include "gpu/report_id.h"

#define OA_REPORT_SIZE		256	/* from Gen8 to Gen12 */
#define FIRST_GENERATION	1	/* the number of a capture's first configuration */
#define STATISTICS		11

struct history;

/* A result with every field that an MDAPI layout can ask for. All fields have 64 bits. */
struct oa_result {
	struct query_report counts;
	uint64_t total_ns, begin_ns;
	uint64_t slice_hz, unslice_hz;	/* the mean of the two edges */
	uint64_t core_hz;		/* at the end */
	uint64_t split, frequency_changed;
	uint64_t context, reports;
	uint64_t registers[GPUTALLY_POOL_MAX_REGISTERS];	/* how much each grew */
};

struct intel_queries {
	const struct intel_chip *chip;
	uint32_t registers[GPUTALLY_POOL_MAX_REGISTERS][2];
	struct oa_result result;	/* of the query that was read last */
};

/* A report with its full time. It comes from the stream, or from MI_REPORT_PERF_COUNT. */
struct moment {
	uint64_t time;
	bool after_gap;		/* reports may be missing before it */
	uint8_t report[OA_REPORT_SIZE];
};

/* oa_result.c */
uint64_t tally_oa_timestamp(const struct report_format *format, const uint8_t *report);
void tally_oa_add_interval(struct query_report *counts, const struct report_format *format,
			   const uint8_t *from, const uint8_t *to);
void tally_oa_mean_clocks(struct oa_result *result, const struct id_layout *layout,
			  const uint8_t *first, const uint8_t *last);

/* history.c */
int tally_history_init(struct gputally_stream *stream, struct gputally_error *error);
int tally_history_update(struct gputally_stream *stream, struct gputally_error *error);
uint64_t tally_history_extend(const struct history *history, uint64_t timestamp);
bool tally_history_measure(const struct history *history, const struct moment *begin,
			   const struct moment *end, struct oa_result *result);

#endif
