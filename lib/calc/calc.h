/* SPDX-License-Identifier: MIT */
#ifndef TALLY_CALC_H
#define TALLY_CALC_H

#include "expr/program.h"
#include "format.h"

#define BATCH_ROWS	256

/* A node that some chosen metric needs. */
struct step {
	const struct node *node;
	struct step *operands[3];
	union gputally_value total;	/* the node's value over all measured intervals */
	union gputally_value column[BATCH_ROWS];
};

struct output {
	struct gputally_result result;
	int node;
	const struct step *step;
	uint8_t status[BATCH_ROWS];
};

struct gputally_calc {
	struct program program;
	const struct report_format *format;
	int64_t timestamp_hz;
	uint64_t safe_gap_ticks;

	struct step *steps;	/* operands first */
	size_t step_count;
	struct output *outputs;
	size_t output_count;
	bool results_stale;

	uint8_t *previous;	/* the last report */
	bool has_previous;
	bool stopped;
	bool loss_pending;	/* since that report */
	uint64_t pending_lost;
	uint32_t generation;
	uint64_t next_sequence;
	uint64_t first_time, previous_time;
	uint64_t measured_ticks, unmeasured_ticks;
	struct gputally_totals totals;

	struct gputally_batch batch;
	const union gputally_value **batch_values;
	const uint8_t **batch_status;
	uint64_t edges_ns[BATCH_ROWS + 1];
	uint32_t flags[BATCH_ROWS];
};

/* evaluate.c */
void tally_evaluate_batch(struct gputally_calc *calc, const uint8_t *previous,
			  const uint8_t *reports, size_t rows);
void tally_evaluate_lost_row(struct gputally_calc *calc);

#endif
