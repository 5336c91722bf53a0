/* SPDX-License-Identifier: MIT */
/*
 * -I: a row for each stretch of time of a chosen length, and not for each interval. A row ends at
 * the first sample from each multiple of that length on, so every count is in exactly one row.
 */
#ifndef LONG_ROWS_H
#define LONG_ROWS_H

#include "output/output.h"
#include "reports.h"

struct long_rows {
	struct results *results;	/* whose calc has GPUTALLY_CALC_SPANS */
	struct report_layout layout;
	uint64_t length_ns;
	bool has_begun;
	uint64_t origin;		/* the GPU time of the first sample */
	uint64_t lengths_passed;	/* whole ones, when the present row began */

	const union gputally_value **values;
	const uint8_t **status;
};

/* Call begin_intervals() on @results first. */
void long_rows_init(struct long_rows *rows, struct results *results, uint64_t length_ns);
/* A record_fn for a struct long_rows. It feeds the calc, and prints the rows that are complete. */
int long_rows_feed(const struct gputally_record *record, void *rows, struct gputally_error *error);
/* Prints the last row of a recording that has no END. */
void long_rows_finish(struct long_rows *rows);

#endif
