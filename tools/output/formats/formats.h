/* SPDX-License-Identifier: MIT */
/* What the printers share. */
#ifndef FORMATS_H
#define FORMATS_H

#include "output/output.h"

/* results.c. A group is the index of a marker or a context in the calc, or WHOLE_RUN. */
#define WHOLE_RUN	SIZE_MAX

const struct gputally_result *result_of(const struct results *results, size_t group, size_t index);
enum gputally_status range_status(const struct gputally_result *result);
const char *completeness_name(const struct gputally_context *group);
bool is_complete(const struct results *results);
double coverage_percent(const struct results *pass);
double time_share_percent(const struct results *results, const struct kernel_totals *kernel);
bool has_partial_totals(const struct kernel_totals *totals);
const char *report_reason_name(unsigned int bit);

/* rows.c: documents as tables of text, for the formats that consist of rows and columns. */
struct cell_style {
	const char *(*value)(char text[CELL_SIZE], enum gputally_type type,
			     enum gputally_status status, union gputally_value value);
	bool scales_units;	/* writes 1.200 GHz for 1200000000 hz */
	bool is_terse;		/* leaves out the status of a marker or context that is whole */
	const char *unknown;	/* stands for a constant whose value is not known */
};

enum detail { DETAIL_CONTEXT, DETAIL_REASONS, DETAIL_SLICE_HZ, DETAIL_UNSLICE_HZ, DETAILS };

extern const char *const detail_names[DETAILS];

void detail_cells(const struct gputally_batch *batch, size_t row, const struct cell_style *style,
		  char cells[DETAILS][NAME_SIZE]);

/* Each result is for table_free(). */
struct table totals_rows(const struct results *results, const struct cell_style *style);
struct table pass_totals_rows(const struct results *passes, size_t count,
			      const struct cell_style *style);
struct table plan_rows(const struct pass_plan *plan);
struct table comparison_rows(const struct comparison *comparison, const struct cell_style *style);
struct table explanation_rows(const struct explanation *explanation,
			      const struct cell_style *style);

#endif
