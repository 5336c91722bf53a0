/* SPDX-License-Identifier: MIT */
/*
 * A calc has three parts. The plan (plan.h) turns reports into columns of metrics. The position
 * says how far the calc has come in the stream of records, and decides which reports can be
 * subtracted. The totals add up the intervals: for the run, and for each context or marker.
 */
#ifndef TALLY_CALC_H
#define TALLY_CALC_H

#include "plan.h"

#define MARKER_BUCKETS	1024

enum gap_kind {
	GAP_MEASURED,
	GAP_UNMEASURED,
	GAP_FINAL,	/* unmeasured, and no report follows */
};

/* An interval in which samples were lost: see gaps.c. */
struct gap {
	uint64_t number;	/* from 1 */
	uint64_t start, ticks;
	uint64_t unmeasured_before, unmeasured_after;	/* the run's unmeasured ticks */
};

struct position {
	uint8_t *previous;	/* a copy of the last report, where the next interval starts */
	bool has_previous;
	uint64_t first_time;	/* the GPU time, in ticks, that results call 0 */
	uint64_t previous_time;	/* the GPU time of @previous */
	uint32_t generation;	/* of the configuration that wrote @previous */
	uint64_t next_sequence;	/* what the next SAMPLES record must have */

	bool loss_pending;	/* samples were lost after @previous */
	uint64_t pending_lost;	/* how many */
	uint64_t intervals_at_loss;	/* intervals that were delivered before the latest loss */
	struct gap gap;		/* the latest */

	/* The edges of spans and markers that wait for the next report: see edges.c. */
	struct gputally_record_edge *edges;
	size_t edge_count;
	size_t settled_edges;	/* so many at the start of @edges have already taken effect */

	bool stopped;		/* a record failed, and so no more are taken */
	bool superseded;	/* the stream has gone on to another configuration */
};

/* Some of the measured intervals, added up. */
struct sums {
	union gputally_value *totals;		/* for each step */
	struct gputally_result *results;	/* for each output */
	uint64_t ticks;
	uint64_t unmeasured_ticks;	/* time that belongs here, but whose counts are missing */
	bool has_loss;	/* there is such time, even if its length is not known */
	bool settled;	/* @results have been calculated from the present @totals */
};

/* One context's or marker's part of the run. */
struct share {
	struct gputally_context context;
	struct sums sums;
	uint64_t progress;	/* how far the run had come when @sums was last settled */
	bool is_in_doubt;	/* see GPUTALLY_UNCERTAIN */
	uint32_t next_in_bucket;	/* the id plus one of a marker whose name hashes alike */
};

struct totals {
	struct gputally_totals run;	/* what gputally_calc_totals() returns */
	struct sums whole;	/* every measured interval */
	struct share *shares;	/* by rising id; none unless the caller asked for them */
	size_t share_count;
	bool all_in_doubt;	/* every share is, and so is each new one */
};

/* The columns that GPUTALLY_CALC_DETAILS adds to a batch. */
struct details {
	uint32_t context;	/* the context, or marker, that has run since the last report */
	struct running_contexts running;	/* @context is none if these are several */
	bool marker_in_loss;	/* a marker was set within the pending loss */
	uint32_t marker_buckets[MARKER_BUCKETS];	/* by a name's hash: an id plus one, or 0 */
	uint32_t contexts[BATCH_ROWS], reasons[BATCH_ROWS];
	uint64_t slice_hz[BATCH_ROWS], unslice_hz[BATCH_ROWS];
};

struct gputally_calc {
	struct plan plan;
	struct position position;
	struct totals totals;

	bool by_marker;			/* GPUTALLY_CALC_BY_MARKER */
	bool in_turns;			/* GPUTALLY_CALC_IN_TURNS */
	struct details *details;	/* NULL unless the caller asked for details or shares */
	struct spans *spans;		/* NULL without GPUTALLY_CALC_SPANS */

	/* The batch that the caller gets, and the arrays that it points to */
	struct gputally_batch batch;
	const union gputally_value **batch_values;
	const uint8_t **batch_status;
	uint64_t edges_ns[BATCH_ROWS + 1];
	uint32_t flags[BATCH_ROWS];
};

/* times.c */
void tally_times_init(struct plan *plan);
size_t tally_times_scan(const struct gputally_calc *calc, const uint8_t *reports, size_t count,
			union gputally_value *ticks);
void tally_times_advance(struct gputally_calc *calc, const union gputally_value *ticks,
			 size_t rows);

/* sums.c */
int tally_sums_init(struct sums *sums, const struct plan *plan);
void tally_sums_fini(struct sums *sums);
void tally_sums_add(struct sums *sums, const struct plan *plan, const union gputally_value *ticks,
		    size_t first_row, size_t end_row);
const struct gputally_result *tally_sums_result(struct sums *sums, const struct gputally_calc *calc,
						size_t index);

/* reasons.c */
void tally_judge(struct gputally_result *result, const struct output *output,
		 const struct sums *sums, const struct gputally_calc *calc);

/* gaps.c */
int tally_gap_begin(struct gputally_calc *calc, uint64_t start, uint64_t ticks, enum gap_kind kind,
		    struct gputally_error *error);
uint64_t tally_gap_offset(const struct gap *gap, uint64_t time);

/* contexts.c */
int tally_details_init(struct gputally_calc *calc, bool by_context);
int tally_marker_find(struct gputally_calc *calc, const char *name, uint32_t *id,
		      struct gputally_error *error);
int tally_share_lose(struct gputally_calc *calc, uint32_t id, uint64_t ticks,
		     struct gputally_error *error);
void tally_share_doubt(struct gputally_calc *calc, uint32_t id);
void tally_shares_doubt(struct gputally_calc *calc);
void tally_details_fini(struct gputally_calc *calc);
void tally_details_begin_at(struct gputally_calc *calc, const uint8_t *report);
void tally_details_lost_row(struct gputally_calc *calc);
int tally_details_batch(struct gputally_calc *calc, const uint8_t *reports, size_t rows,
			struct gputally_error *error);
void tally_shares_add(struct gputally_calc *calc, const union gputally_value *ticks, size_t rows);

/* edges.c */
int tally_edges_add(struct gputally_calc *calc, const struct gputally_record_edge *record,
		    struct gputally_error *error);
int tally_edges_settle(struct gputally_calc *calc, uint64_t until, struct gputally_error *error);

/* spans.c */
int tally_spans_init(struct gputally_calc *calc);
void tally_spans_fini(struct gputally_calc *calc);
void tally_spans_add(struct gputally_calc *calc, const uint8_t *reports,
		     const union gputally_value *ticks, size_t rows);
void tally_spans_gap(struct gputally_calc *calc, bool lost);
int tally_span_begin(struct gputally_calc *calc, uint64_t id, uint64_t time,
		     struct gputally_error *error);
int tally_span_end(struct gputally_calc *calc, uint64_t id, uint64_t time,
		   struct gputally_error *error);
void tally_spans_cut(struct gputally_calc *calc);
const struct gputally_span *tally_spans_take(struct gputally_calc *calc);

#endif
