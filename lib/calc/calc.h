/* SPDX-License-Identifier: MIT */
#ifndef TALLY_CALC_H
#define TALLY_CALC_H

#include "calc/simd/simd.h"
#include "catalog/expr/program.h"
#include "gpu/format.h"
#include "gpu/report_id.h"

#define BATCH_ROWS	256
#define LEAST_VECTOR_ROWS	4	/* with fewer, the scalar code is faster */

/* The padding keeps the same row of all columns from competing for one place in the cache. */
struct column {
	union gputally_value rows[BATCH_ROWS];
	char padding[CACHE_LINE];
};

/* A node that some chosen metric needs. */
struct step {
	const struct node *node;
	struct step *operands[3];
	union gputally_value *column;
	bool is_kept;	/* else only a counter's column lasts until the end of the batch */

	/* Of a batch that ran by the vector */
	struct view view;
	struct range range;
	bool is_small;		/* enough for the vector loops; only then is the range exact */
	bool is_deferred;	/* so far there is only the view */
	bool has_sum, has_fifth_byte;
	unsigned int word;	/* in the strip that decodes a counter, if any does */
	const struct strip *strip;
	int64_t sum;
};

struct output {
	const struct gputally_metric *metric;
	enum gputally_type type;
	int node, window_node;
	const struct step *step;
	const struct step *window;	/* 0 where the counters may not have been counting */
	size_t valid_rows;
	bool has_range;		/* the step's is that of those rows */
	uint8_t status[BATCH_ROWS];
};

/* Some of the measured intervals, added up. */
struct sums {
	union gputally_value *totals;		/* for each step */
	struct gputally_result *results;	/* for each output */
	uint64_t ticks;
	bool settled;	/* the results are those of the totals */
};

struct share {
	struct gputally_context context;
	struct sums sums;
	uint64_t progress;	/* of the whole, when its results were last asked for */
};

struct details {
	uint32_t context;	/* running since the last report; or the marker */
	bool marker_in_loss;	/* one was set among the samples that the next interval lacks */
	uint32_t contexts[BATCH_ROWS], reasons[BATCH_ROWS];
	uint64_t slice_hz[BATCH_ROWS], unslice_hz[BATCH_ROWS];
};

struct gputally_calc {
	struct program program;
	struct report_format layout;	/* on AMD, its size depends on the events */
	const struct report_format *format;
	bool takes_rows;	/* instead of records, so there is no format */
	bool per_instance, maxima, by_marker, in_turns;
	const struct id_layout *id_layout;	/* may be NULL */
	int64_t timestamp_hz;
	uint64_t beat_ticks, beat_ns;	/* the same time */
	uint64_t safe_gap_ticks;

	struct step *steps;	/* operands first */
	size_t step_count;
	struct column *storage;	/* the first takes the words of a strip that nobody needs */
	struct step **counters;	/* those of the steps that are */
	size_t counter_count;
	const struct simd_path *path;	/* NULL for scalar code */
	struct strip *strips;
	size_t strip_count;
	size_t ranged_rows;	/* of the last batch, if it ran by the vector */
	size_t loops;		/* that it ran then */
	struct output *outputs;
	size_t output_count;
	struct own_metric *own_metrics;
	struct sums whole;
	struct share *shares;	/* by context id; none unless asked for */
	size_t share_count;
	struct details *details;	/* likewise */
	struct spans *spans;		/* likewise */
	int clocks_node;
	const struct step *clocks;	/* of the core, for spans */
	struct gputally_record_edge *edges;	/* that wait for a report */
	size_t edge_count, settled_edges;	/* the first so many wait no longer */

	uint8_t *previous;	/* the last report */
	bool has_previous;
	bool stopped;
	bool superseded;	/* by another configuration */
	bool loss_pending;	/* since that report */
	uint64_t pending_lost;
	uint64_t intervals_at_loss;	/* the latest */
	uint32_t generation;
	uint64_t next_sequence;
	uint64_t first_time, previous_time;
	uint64_t unmeasured_ticks;
	struct gputally_totals totals;

	struct gputally_batch batch;
	const union gputally_value **batch_values;
	const uint8_t **batch_status;
	uint64_t edges_ns[BATCH_ROWS + 1];
	uint32_t flags[BATCH_ROWS];
};

static inline uint64_t tally_ticks_to_ns(const struct gputally_calc *calc, uint64_t ticks)
{
	uint64_t hz = calc->timestamp_hz;

	return ticks / hz * NSEC_PER_SEC + ticks % hz * NSEC_PER_SEC / hz;
}

/* outputs.c */
int tally_outputs_choose(struct gputally_calc *calc, const char *names);
int tally_outputs_add_clocks(struct gputally_calc *calc, bool wanted);
void tally_outputs_fini(struct gputally_calc *calc);

static inline bool tally_may_defer(const struct step *step)
{
	return step->node->op == OP_MUL || step->node->op == OP_TO_FLOAT;
}

/* storage.c */
int tally_storage_init(struct gputally_calc *calc);

/* times.c */
void tally_times_init(struct gputally_calc *calc);
size_t tally_times_scan(const struct gputally_calc *calc, const uint8_t *reports, size_t count,
			union gputally_value *ticks);
void tally_times_advance(struct gputally_calc *calc, const union gputally_value *ticks,
			 size_t rows);

/* strips.c */
int tally_strips_init(struct gputally_calc *calc);
void tally_strips_decode(struct gputally_calc *calc, const struct reports *reports,
			 struct lookahead *ahead);

/* ranged.c */
int tally_ranged_init(struct gputally_calc *calc);
void tally_ranged_survey(struct step *step, size_t rows);
void tally_ranged_evaluate(struct gputally_calc *calc, const struct reports *reports);

/* evaluate.c */
void tally_evaluate_step(struct step *step, size_t rows);
void tally_evaluate_status(struct output *output, size_t rows);
void tally_evaluate_operations(struct gputally_calc *calc, size_t rows);
void tally_evaluate_batch(struct gputally_calc *calc, const uint8_t *previous,
			  const uint8_t *reports, size_t rows);
void tally_evaluate_lost_row(struct gputally_calc *calc);

/* sums.c */
int tally_sums_init(struct sums *sums, const struct gputally_calc *calc);
void tally_sums_fini(struct sums *sums);
void tally_sums_add(struct sums *sums, const struct gputally_calc *calc,
		    const union gputally_value *ticks, size_t first_row, size_t end_row);
const struct gputally_result *tally_sums_result(struct sums *sums, const struct gputally_calc *calc,
						size_t index);

/* contexts.c */
int tally_details_init(struct gputally_calc *calc, bool by_context);
int tally_marker_set(struct gputally_calc *calc, const char *name, struct gputally_error *error);
void tally_details_fini(struct gputally_calc *calc);
void tally_details_begin_at(struct gputally_calc *calc, const uint8_t *report);
void tally_details_lost_row(struct gputally_calc *calc);
int tally_details_batch(struct gputally_calc *calc, const uint8_t *reports, size_t rows,
			struct gputally_error *error);
void tally_shares_add(struct gputally_calc *calc, const union gputally_value *ticks, size_t rows);

/* edges.c */
int tally_edges_add(struct gputally_calc *calc, const struct gputally_record_edge *record,
		    struct gputally_error *error);
bool tally_marker_waits(const struct gputally_calc *calc, uint64_t before);
int tally_edges_settle(struct gputally_calc *calc, uint64_t until, struct gputally_error *error);

/* spans.c */
int tally_spans_init(struct gputally_calc *calc);
void tally_spans_fini(struct gputally_calc *calc);
void tally_spans_add(struct gputally_calc *calc, const uint8_t *reports,
		     const union gputally_value *ticks, size_t rows);
void tally_spans_gap(struct gputally_calc *calc, bool lost);
int tally_span_begin(struct gputally_calc *calc, uint64_t id, uint64_t uncertainty_ns,
		     struct gputally_error *error);
int tally_span_end(struct gputally_calc *calc, uint64_t id, uint64_t uncertainty_ns,
		   struct gputally_error *error);
void tally_spans_cut(struct gputally_calc *calc);
const struct gputally_span *tally_spans_take(struct gputally_calc *calc);

#endif
