/* SPDX-License-Identifier: MIT */
/* What the printers share. */
#ifndef FORMATS_H
#define FORMATS_H

#include "output/comparison.h"

/* results.c. A group is the index of a marker or a context in the calc, or WHOLE_RUN. */
#define WHOLE_RUN	SIZE_MAX

const struct gputally_result *result_of(const struct results *results, size_t group, size_t index);
enum gputally_status range_status(const struct gputally_result *result);
const char *completeness_name(enum gputally_completeness completeness);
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

/* A result's cells, in the unit that the style chose. One of that is @factor of the metric's. */
struct total_cells {
	const char *name, *unit;
	double factor;
	char value[CELL_SIZE], min[CELL_SIZE], max[CELL_SIZE];
};

void format_count(char *cell, const struct cell_style *style, uint64_t count, bool is_known);
const char *format_real(char *cell, const struct cell_style *style, double real);
/* Leaves out the name. */
struct total_cells total_cells_of(const struct gputally_result *result, const char *unit,
				  const struct cell_style *style);

/* Names the time outside any marker or context: @plain, in brackets if a marker has that name. */
const char *name_rest(char name[NAME_SIZE], const char *plain,
		      bool (*is_taken)(const void *groups, const char *name), const void *groups);

enum detail { DETAIL_CONTEXT, DETAIL_REASONS, DETAIL_SLICE_HZ, DETAIL_UNSLICE_HZ, DETAILS };

extern const char *const detail_names[DETAILS];

void detail_cells(const struct gputally_batch *batch, size_t row, const struct cell_style *style,
		  char cells[DETAILS][NAME_SIZE]);

/* Each result is for table_free(). */
struct table totals_rows(const struct results *results, const struct cell_style *style);
struct table pass_totals_rows(const struct results *passes, size_t count,
			      const struct cell_style *style);
struct table gpu_totals_rows(const struct results *gpus, size_t count,
			     const struct cell_style *style);
struct table plan_rows(const struct pass_plan *plan);
struct table explanation_rows(const struct explanation *explanation,
			      const struct cell_style *style);

/* process_rows.c */
struct table process_rows(const struct results *results, const struct cell_style *style);

/* comparison_rows.c. Each table is for table_free(). */
struct folded_rows {
	size_t small, within_noise, without_value;
};

struct table averaged_rows(const struct averaged_runs *runs, const struct cell_style *style);
struct table comparison_rows(const struct comparison *comparison, const struct cell_style *style);
/* For people: the largest change first. Counts the rows that it leaves out in @folded. */
struct table largest_changes(const struct comparison *comparison, struct folded_rows *folded);

/* causes_text.c */
void print_causes(const struct comparison *comparison);

#endif
