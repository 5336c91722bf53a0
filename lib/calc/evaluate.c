// SPDX-License-Identifier: MIT
/* Running the steps: column by column for intervals, and value by value for totals. */
#include "calc.h"

static inline __attribute__((always_inline)) void run_as(enum op op, struct step *step, size_t rows)
{
	const union gputally_value *a = step->operands[0]->column, *b = step->operands[1]->column;
	const union gputally_value *c = step->operands[2]->column;

	for (size_t row = 0; row < rows; row++)
		step->column[row] = tally_apply(op, a[row], b[row], c[row]);
}

/* The operations that make up nearly all of any set each get a loop of their own. */
static void run_operation(struct step *step, size_t rows)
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

static void add_to_total(struct step *step, size_t rows)
{
	union gputally_value sum = {};

	for (size_t row = 0; row < rows; row++)
		sum.as_int += step->column[row].as_int;
	step->total = tally_apply(OP_ADD, step->total, sum, sum);
}

static bool less(enum gputally_type type, union gputally_value a, union gputally_value b)
{
	return type == GPUTALLY_TYPE_INT ? a.as_int < b.as_int : a.as_float < b.as_float;
}

static void judge_rows(struct output *output, size_t rows)
{
	struct gputally_result *result = &output->result;

	for (size_t row = 0; row < rows; row++) {
		union gputally_value value = output->step->column[row];

		output->status[row] = GPUTALLY_STATUS_NA;
		if (tally_is_na(result->type, value))
			continue;
		output->status[row] = GPUTALLY_STATUS_VALID;
		if (!result->valid_intervals || less(result->type, value, result->min))
			result->min = value;
		if (!result->valid_intervals || less(result->type, result->max, value))
			result->max = value;
		result->valid_intervals++;
	}
}

/* The intervals that end at each of @reports. */
void tally_evaluate_batch(struct gputally_calc *calc, const uint8_t *previous,
			  const uint8_t *reports, size_t rows)
{
	for (struct step *step = calc->steps; step < calc->steps + calc->step_count; step++) {
		if (step->node->op == OP_COUNTER) {
			tally_format_deltas(calc->format, (int)step->node->value.as_int, previous,
					    reports, rows, step->column);
			add_to_total(step, rows);
		} else if (step->node->op > OP_COUNTER) {
			run_operation(step, rows);
		}
	}
	for (size_t i = 0; i < calc->output_count; i++)
		judge_rows(&calc->outputs[i], rows);
}

void tally_evaluate_lost_row(struct gputally_calc *calc)
{
	for (size_t i = 0; i < calc->output_count; i++)
		calc->outputs[i].status[0] = GPUTALLY_STATUS_LOST;
}

static void judge_total(struct output *output, const struct gputally_calc *calc)
{
	struct gputally_result *result = &output->result;

	result->value = output->step->total;
	result->status = GPUTALLY_STATUS_NA;
	if (output->step->node->op == OP_NA) {
		result->reason = output->step->node->reason;
	} else if (!calc->measured_ticks && calc->totals.losses) {
		result->status = GPUTALLY_STATUS_LOST;
		result->reason = "every interval was lost";
	} else if (!calc->measured_ticks) {
		result->reason = "no interval was measured";
	} else if (tally_is_na(result->type, result->value)) {
		result->reason = "it divides by zero or overflows";
	} else {
		result->status = GPUTALLY_STATUS_VALID;
		result->reason = NULL;
	}
}

/* A ratio over the run is the ratio of the sums, never an average of the intervals' ratios. */
const struct gputally_result *gputally_calc_result(struct gputally_calc *calc, size_t index)
{
	if (index >= calc->output_count)
		return NULL;
	if (calc->results_stale) {
		for (struct step *step = calc->steps; step < calc->steps + calc->step_count; step++)
			if (step->node->op > OP_COUNTER)
				step->total = tally_apply(step->node->op, step->operands[0]->total,
							  step->operands[1]->total,
							  step->operands[2]->total);
		for (size_t i = 0; i < calc->output_count; i++)
			judge_total(&calc->outputs[i], calc);
		calc->results_stale = false;
	}
	return &calc->outputs[index].result;
}
