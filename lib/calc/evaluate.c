// SPDX-License-Identifier: MIT
/* Running the steps over a batch of intervals, column by column. */
#include "plan.h"

static inline __attribute__((always_inline)) void run_as(enum op op, struct step *step, size_t rows)
{
	const union gputally_value *a = step->operands[0]->column, *b = step->operands[1]->column;
	const union gputally_value *c = step->operands[2]->column;

	for (size_t row = 0; row < rows; row++)
		step->column[row] = tally_apply(op, a[row], b[row], c[row]);
}

/* The operations that make up nearly all of any set each get a loop of their own. */
void tally_evaluate_step(struct step *step, size_t rows)
{
	switch (step->node->op) {
	case OP_ADD:
		return run_as(OP_ADD, step, rows);
	case OP_MUL:
		return run_as(OP_MUL, step, rows);
	case OP_DIV:
		return run_as(OP_DIV, step, rows);
	case OP_MUL_DIV:
		return run_as(OP_MUL_DIV, step, rows);
	case OP_TO_FLOAT:
		return run_as(OP_TO_FLOAT, step, rows);
	case OP_FADD:
		return run_as(OP_FADD, step, rows);
	case OP_FDIV:
		return run_as(OP_FDIV, step, rows);
	case OP_TO_INT:
		return run_as(OP_TO_INT, step, rows);
	default:
		return run_as(step->node->op, step, rows);
	}
}

void tally_evaluate_status(struct output *output, size_t rows)
{
	const union gputally_value *values = output->step->column, *open = output->window->column;
	enum gputally_type type = output->type;
	size_t valid_rows = 0;

	for (size_t row = 0; row < rows; row++) {
		bool valid = !tally_is_na(type, values[row]) & (open[row].as_int != 0);

		output->status[row] = valid ? GPUTALLY_STATUS_VALID : GPUTALLY_STATUS_NA;
		valid_rows += valid;
	}
	output->valid_rows = valid_rows;
	output->is_all_valid = false;
}

/* Runs every step but the counters, whose columns the caller has filled in, as scalar code. */
void tally_evaluate_operations(struct plan *plan, size_t rows)
{
	for (struct step *step = plan->steps; step < plan->steps + plan->step_count; step++)
		if (step->node->op > OP_COUNTER)
			tally_evaluate_step(step, rows);
	for (size_t i = 0; i < plan->output_count; i++)
		tally_evaluate_status(&plan->outputs[i], rows);
	plan->ranged_rows = 0;
}

/* Calculates the intervals that end at each of @reports. The first starts at @previous. */
void tally_evaluate_batch(struct plan *plan, const uint8_t *previous,
			  const uint8_t *reports, size_t rows)
{
	const struct reports batch = { previous, reports, plan->format.report_size, rows };

	if (plan->path && rows >= LEAST_VECTOR_ROWS)
		return tally_ranged_evaluate(plan, &batch);
	for (struct step *step = plan->steps; step < plan->steps + plan->step_count; step++)
		if (step->node->op == OP_COUNTER)
			tally_format_deltas(&plan->format, (int)step->node->value.as_int, previous,
					    reports, rows, step->column);
	tally_evaluate_operations(plan, rows);
}

void tally_evaluate_lost_row(struct plan *plan)
{
	for (size_t i = 0; i < plan->output_count; i++) {
		plan->outputs[i].status[0] = GPUTALLY_STATUS_LOST;
		plan->outputs[i].is_all_valid = false;
	}
}
