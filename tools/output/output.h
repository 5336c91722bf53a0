/* SPDX-License-Identifier: MIT */
/* What the commands have to show, in a form that does not depend on the output format. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include "printer.h"

#define CELL_SIZE 48

/* values.c. Each format_*() function fills @text, and returns it. */

/* For programs: all significant digits, and an empty string for a value that is not valid. */
const char *format_exact(char text[CELL_SIZE], enum gputally_type type,
			 enum gputally_status status, union gputally_value value);
/* For people: three decimals, or the word "n/a" or "lost". */
const char *format_readable(char text[CELL_SIZE], enum gputally_type type,
			    enum gputally_status status, union gputally_value value);
const char *format_duration(char text[CELL_SIZE], uint64_t ns);
double value_to_double(enum gputally_type type, enum gputally_status status,
		       union gputally_value value);

/* units.c: a unit that suits the size of a value. One of @unit is @factor of the metric's unit. */
struct scale {
	const char *unit;
	double factor;
};

#define AMOUNT_SIZE	(2 * CELL_SIZE)

struct scale readable_scale(const char *unit, double value);
/* How many of the unit @to, which may be NULL, make one @from. NAN if they are not alike. */
double unit_factor(const char *from, const char *to);
/* For sentences: a number with its unit, as in "1.200 GHz" or "2.5 million threads". */
const char *format_amount(char text[AMOUNT_SIZE], double value, const char *unit);
const char *format_scaled(char text[CELL_SIZE], struct scale scale, enum gputally_type type,
			  enum gputally_status status, union gputally_value value);

/* table.c: rows of text, where NULL is an empty cell. */
struct table {
	const char *const *columns;	/* their names; ends with NULL */
	unsigned int numeric;		/* a bit for each column of numbers */
	char **cells;
	size_t rows, capacity;
};

/* Takes a string for each column, and ignores any further ones. */
void table_add(struct table *table, ...);
size_t table_width(const struct table *table);
/* Row 0 is the header, and the rows that were added count from 1. */
const char *table_cell(const struct table *table, size_t row, size_t column);
void table_free(struct table *table);

/* One run of a kernel, from a file of rocprofiler's. If it has no usable times, both are 0. */
struct dispatch {
	const char *id, *kernel, *gpu;
	uint64_t start_ns, end_ns;
	bool is_mixed;	/* a metric of its row has counters from different passes */
};

/* Totals over the dispatches of one kernel, or of all kernels. */
struct kernel_totals {
	const char *name;	/* NULL for all */
	size_t calls;
	uint64_t time_ns;
	bool has_time;		/* every call was timed */
	struct dispatch_total {
		struct gputally_result result;
		double coverage_percent;	/* the share of the calls that have its counters */
		bool is_mixed;			/* those counters are from different passes */
	} *metrics;
	size_t metric_count;
};

/* The metrics of one pass, for stat and report. */
struct results {
	const struct printer *printer;
	const struct gputally_target *target;
	const struct gputally_set *set;
	struct gputally_calc *calc;
	const struct processes *processes;	/* with --by process, whose groups those then are */
	const struct neighbours *neighbours;	/* of the measured command, if there was one */
	const struct run_facts *facts;		/* of a recording */
	const uint64_t *offset_ns;		/* to add to the times of rows; may be NULL */
	bool details;				/* show the columns of --details */
	const struct dispatch *dispatch;	/* the current row, if the rows are dispatches */
	bool by_marker;				/* the calc's groups are markers, not contexts */
	bool has_failed;			/* the measurement or its workload did */

	/* For totals of dispatches, these take the place of the calc's results: */
	const struct kernel_totals *whole, *kernels;
	size_t kernel_count;	/* 0 without --by kernel */
	bool one_at_a_time;	/* the dispatches were measured live, and so made to run alone */
	size_t dispatches_left_out;

	/* If the run has several passes: */
	bool in_turns;		/* the passes took turns within one run of the workload */
	bool is_complete;	/* this pass was stopped on purpose, though it got no END record */
	bool is_concurrent;	/* this pass ran on another unit, at the same time as the first */
	bool is_run_complete;	/* every pass ran to its end */
	double elapsed_ns;	/* from the start of the first turn to the end of the last */

	/* Kept by begin_intervals() and print_intervals() for the printer: */
	struct column {
		const char *name;
		enum gputally_type type;
	} *columns;
	size_t column_count;
	bool has_rows;
};

/* results.c */
void print_summary(const struct results *results);
void begin_intervals(struct results *results);
int print_intervals(const struct gputally_batch *batch, void *context);
void end_intervals(struct results *results);
void warn_of_gaps(const struct results *results);

/* caveats.c */
uint64_t mean_interval_ns(const struct gputally_totals *totals);
bool is_off_period(const struct results *results);
uint64_t skipped_ticks(const struct results *results);
void warn_of_timing(const struct results *results);
void warn_of_missing_values(struct gputally_calc *calc);
/* Says why work of a ROCm program went uncounted. From then on, rocm_trouble() is not NULL. */
void warn_of_rocm(const char *cause);
const char *rocm_trouble(void);
/* The library's @reason for an n/a, or the better one that rocm_trouble() has. */
const char *best_reason(const char *reason);

/* For list. */
struct listing {
	struct table devices, metrics;
	bool is_search;		/* the user gave a pattern, and so asks about metrics alone */
};

/* For plan. The names in a list are separated by commas. */
struct pass_plan {
	const char *chip;
	struct planned_pass {
		const char *set, *metrics;
		char *events;	/* such as "GRBM:0,SQ:4"; empty on Intel */
	} *passes;
	size_t count;
};

/* For explain: a metric, and everything that its formula names, directly or not. */
struct explanation {
	struct gputally_metric_info metric;
	const char *set, *chip;
	struct explained_part {
		const char *role, *name;
		const char *formula;			/* of a metric */
		const struct gputally_result *result;	/* if there is a recording */
		bool is_constant;
		const char *constant;			/* its value; NULL if that is not known */
	} *parts;
	size_t count;
};

#endif
