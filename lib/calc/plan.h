/* SPDX-License-Identifier: MIT */
/*
 * The plan of a calc: the chosen metrics, compiled into steps, and the memory that the steps
 * run in. A step is one operation, done on a column of values with a row for each interval.
 * A plan turns a batch of reports into columns. It knows nothing of records, losses or totals.
 */
#ifndef TALLY_PLAN_H
#define TALLY_PLAN_H

#include "calc/simd/simd.h"
#include "catalog/expr/program.h"
#include "gpu/format.h"
#include "gpu/report_id.h"

#define BATCH_ROWS	256
#define LEAST_BATCH_ROWS	64
#define BATCH_BYTES	(384 << 10)	/* so that the columns are still in the cache when read */
#define LEAST_VECTOR_ROWS	4	/* with fewer, the scalar code is faster */

/* The padding keeps the same row of all columns from competing for one place in the cache. */
struct column {
	union gputally_value rows[BATCH_ROWS];
	uint8_t status[BATCH_ROWS];
	char padding[CACHE_LINE];
};

enum spare_column {
	COLUMN_WASTE,	/* takes what nobody reads, such as a strip's unused lanes */
	COLUMN_DIVISOR,	/* see divide_by_masked() in ranged.c */
	SPARE_COLUMNS
};

/* A node of the program that some chosen metric needs, and the column of its results. */
struct step {
	const struct node *node;
	struct step *operands[3];
	union gputally_value *column;
	int degree;	/* how the result grows with the interval: see degree_of() in steps.c */
	uint8_t *status;	/* of each row, if vector code has left the column with any n/a */
	bool is_kept;	/* the column is read after the batch, so no later step may reuse it */
	struct fold *fold;	/* does in one loop this step and some before it; or NULL */

	/* What is known of the column after a batch that ran as vector code */
	struct view view;	/* how to read the results, which may be another column, scaled */
	struct range range;
	bool is_small;		/* the vector loops can take the values, and the range is exact */
	bool is_deferred;	/* only the view is valid: the column has not been written */

	/* For a step whose op is OP_COUNTER */
	bool has_sum;		/* a strip decoded the last batch, and so @sum is valid */
	int64_t sum;		/* of the column */
};

/* A metric that the caller gets. */
struct output {
	const struct gputally_metric *metric;
	enum gputally_type type;
	int node, window_node;		/* in the program, of @step and of @window */
	const struct step *step;
	const struct step *window;	/* 0 where AMD's counting window may have been closed */
	bool has_witnesses;		/* see tally_node_window_open() */
	bool needs_wave_cycles;

	/* In the last batch */
	size_t valid_rows;
	bool has_range;		/* @range is known: exactly that of the valid rows */
	struct range range;
	bool is_all_valid;	/* all of @status says so, even beyond the batch's rows */
	uint8_t status[BATCH_ROWS];
};

/* One way to cover the counters with strips. */
struct decoder {
	struct strip *strips;
	size_t strip_count;
	struct seat *seats;	/* for each of the plan's counters: see strips.c */
};

struct plan {
	struct program program;
	bool takes_rows;	/* the input is rocprofiler's rows of counts, and not reports */
	bool per_instance;	/* GPUTALLY_CALC_PER_INSTANCE */
	bool maxima;		/* GPUTALLY_CALC_MAXIMA */

	/* The GPU's reports and clock, unless @takes_rows */
	struct report_format format;		/* a copy, as AMD's size depends on the events */
	const struct id_layout *id_layout;	/* NULL if the reports' ids are not known */
	int64_t timestamp_hz;
	uint64_t beat_ticks, beat_ns;	/* the shortest time that is whole in both units */
	uint64_t safe_gap_ticks;	/* in a longer interval, a counter could wrap unseen */

	struct step *steps;	/* each comes after its operands */
	size_t step_count;
	struct step **counters;	/* the steps whose op is OP_COUNTER */
	size_t counter_count;
	struct column *storage;	/* begins with the columns of enum spare_column */
	struct output *outputs;
	size_t output_count;
	struct own_metric *own_metrics;	/* a list of the outputs' metrics that are in no set */
	int clocks_node;
	const struct step *clocks;	/* the core's clock cycles, for the frequency of spans */

	const struct simd_path *path;	/* NULL for scalar code */
	size_t batch_rows;	/* the most: fewer than BATCH_ROWS if the reports are large */
	struct decoder decoders[2];	/* by @grows_fast */
	bool grows_fast;	/* in the last batch, a wide counter grew by nearly 2^32 */
	struct step **folded;	/* the operations that are left if the folds can be used */
	size_t folded_count;
	size_t ranged_rows;	/* rows of the last batch if it ran as vector code, and else 0 */
	size_t loops;		/* vector loops that the last such batch ran, to pace prefetching */
};

static inline uint64_t tally_ticks_to_ns(const struct plan *plan, uint64_t ticks)
{
	uint64_t hz = plan->timestamp_hz;

	return ticks / hz * NSEC_PER_SEC + ticks % hz * NSEC_PER_SEC / hz;
}

/* Whether @step may leave its work to the steps that read it: see defer() in ranged.c. */
static inline bool tally_may_defer(const struct step *step)
{
	enum op op = step->node->op;

	return op == OP_MUL || op == OP_DIV || op == OP_MUL_DIV || op == OP_TO_FLOAT;
}

/* outputs.c */
int tally_outputs_choose(struct plan *plan, const char *names);
int tally_outputs_add_clocks(struct plan *plan, bool wanted);
void tally_outputs_fini(struct plan *plan);

/* steps.c */
int tally_steps_init(struct plan *plan);
void tally_steps_fini(struct plan *plan);

/* storage.c */
int tally_storage_init(struct plan *plan);
void tally_fill_column(struct step *step, union gputally_value value);

/* strips.c */
int tally_strips_init(struct plan *plan);
void tally_strips_fini(struct plan *plan);
double tally_strips_decode(struct plan *plan, const struct reports *reports);

/* folds.c */
#define MAX_TERMS	1024

int tally_folds_init(struct plan *plan);
void tally_folds_fini(struct plan *plan);

/* ranged.c */
int tally_ranged_init(struct plan *plan);
void tally_ranged_survey(struct step *step, size_t rows);
void tally_ranged_evaluate(struct plan *plan, const struct reports *reports);

/* evaluate.c */
void tally_evaluate_step(struct step *step, size_t rows);
void tally_evaluate_status(struct output *output, size_t rows);
void tally_evaluate_operations(struct plan *plan, size_t rows);
void tally_evaluate_batch(struct plan *plan, const uint8_t *previous, const uint8_t *reports,
			  size_t rows);
void tally_evaluate_lost_row(struct plan *plan);

#endif
