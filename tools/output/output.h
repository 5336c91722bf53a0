/* SPDX-License-Identifier: MIT */
/* Printing to standard output, as a table, CSV or JSON. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include <jansson.h>

#include "cli/cli.h"

#define CELL_SIZE 48

/* values.c; each format_*() returns @text. */
const char *format_value(char text[CELL_SIZE], enum format format, enum gputally_type type,
			 enum gputally_status status, union gputally_value value);
const char *format_duration(char text[CELL_SIZE], uint64_t ns);
double value_to_double(enum gputally_type type, enum gputally_status status,
		       union gputally_value value);
json_t *value_to_json(enum gputally_type type, enum gputally_status status,
		      union gputally_value value);
json_t *context_to_json(uint32_t context);
void print_json(json_t *json, size_t flags);

/* units.c: a unit that suits the size of a value, and how many of the metric's it is. */
struct scale {
	const char *unit;
	double factor;
};

struct scale readable_scale(const char *unit, double value);
const char *format_scaled(char text[CELL_SIZE], struct scale scale, enum gputally_type type,
			  enum gputally_status status, union gputally_value value);

/* table.c: rows of text, where NULL is an empty cell. */
struct table {
	const char *const *columns;	/* ends with NULL */
	unsigned int numeric;		/* a bit for each column of numbers */
	char **cells;
	size_t rows, capacity;
};

/* Takes a string for each column. */
void table_add(struct table *table, ...);
void table_print(const struct table *table);
void table_print_csv(const struct table *table);
json_t *table_to_json(const struct table *table);
void table_free(struct table *table);

/* A row of one of rocprofiler's files. Without usable times, both are 0. */
struct dispatch {
	const char *id, *kernel, *gpu;
	uint64_t start_ns, end_ns;
};

struct results {
	enum format format;
	const struct gputally_target *target;
	const struct gputally_set *set;
	struct gputally_calc *calc;
	bool details;	/* of each interval */
	const struct dispatch *dispatch;	/* being printed, if the rows are dispatches */
	bool by_marker;
	/* Of one among several passes: */
	bool in_turns, is_complete, is_run_complete;
	double elapsed_ns;

	/* intervals.c's own */
	struct column *columns;
	size_t column_count;
	bool has_rows;
};

/* summary.c; a context is an index, or this. */
#define WHOLE_RUN	SIZE_MAX

json_t *source_to_json(const struct results *results);
bool is_complete(const struct results *results);
json_t *totals_to_json(const struct results *results);
json_t *metrics_to_json(const struct results *results, size_t context);
void print_heading(const struct results *results);
void add_summary_rows(struct table *table, const struct results *results, size_t context,
		      const char *first_cell, const char *last_cell);
void print_summary_table(struct table *table, enum format format);
void print_summary(const struct results *results);
void warn_of_gaps(const struct results *results);

/* passes.c */
void print_pass_summary(const struct results *all, size_t count);

/* prometheus.c */
void print_prometheus(const struct results *all, size_t count);

/* details.c */
void print_detail_header(enum format format);
void print_details(enum format format, const struct gputally_batch *batch, size_t row);
json_t *details_to_json(const struct gputally_batch *batch, size_t row);

/* dispatch.c */
void print_dispatch(const struct dispatch *dispatch);
json_t *dispatch_to_json(const struct dispatch *dispatch);

/* intervals.c */
void begin_intervals(struct results *results);
int print_intervals(const struct gputally_batch *batch, void *context);
void end_intervals(struct results *results);

#endif
