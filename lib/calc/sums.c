// SPDX-License-Identifier: MIT
/* Metrics over many intervals: the counters are added up, then run through the same steps. */
#include <stdlib.h>

#include "calc.h"

/* Call tally_sums_fini() even after a failure. */
int tally_sums_init(struct sums *sums, const struct plan *plan)
{
	sums->totals = calloc(plan->step_count, sizeof(*sums->totals));
	sums->results = calloc(plan->output_count, sizeof(*sums->results));
	if (!sums->totals || !sums->results)
		return -ENOMEM;

	for (size_t i = 0; i < plan->step_count; i++)
		if (plan->steps[i].node->op < OP_COUNTER)
			sums->totals[i] = plan->steps[i].column[0];
	for (size_t i = 0; i < plan->output_count; i++) {
		sums->results[i].metric = plan->outputs[i].metric;
		sums->results[i].type = plan->outputs[i].type;
		sums->results[i].is_count = plan->outputs[i].step->degree == 1;
	}
	return 0;
}

void tally_sums_fini(struct sums *sums)
{
	free(sums->totals);
	free(sums->results);
}

static union gputally_value add_column(union gputally_value sum, const struct step *step,
				       size_t first_row, size_t end_row)
{
	for (size_t row = first_row; row < end_row; row++)
		sum = step->node->type == GPUTALLY_TYPE_INT ?
		      tally_apply(OP_ADD, sum, step->column[row], sum) :
		      tally_apply(OP_FADD, sum, step->column[row], sum);
	return sum;
}

static bool less(enum gputally_type type, union gputally_value a, union gputally_value b)
{
	return type == GPUTALLY_TYPE_INT ? a.as_int < b.as_int : a.as_float < b.as_float;
}

static inline void widen(struct gputally_result *result, union gputally_value min,
			 union gputally_value max, size_t valid_rows)
{
	if (!result->valid_intervals || less(result->type, min, result->min))
		result->min = min;
	if (!result->valid_intervals || less(result->type, result->max, max))
		result->max = max;
	result->valid_intervals += valid_rows;
}

static void widen_by_rows(struct gputally_result *result, const struct output *output,
			  size_t first_row, size_t end_row)
{
	for (size_t row = first_row; row < end_row; row++)
		if (output->status[row] == GPUTALLY_STATUS_VALID)
			widen(result, output->step->column[row], output->step->column[row], 1);
}

static union gputally_value as_type(enum gputally_type type, double number)
{
	if (type == GPUTALLY_TYPE_INT)
		return (union gputally_value){ .as_int = (int64_t)number };
	return (union gputally_value){ .as_float = number };
}

static void widen_by_batch(struct gputally_result *result, const struct output *output)
{
	if (output->valid_rows)
		widen(result, as_type(result->type, output->range.min),
		      as_type(result->type, output->range.max), output->valid_rows);
}

/* Adds rows of the batch that has just been evaluated. */
void tally_sums_add(struct sums *sums, const struct plan *plan,
		    const union gputally_value *ticks, size_t first_row, size_t end_row)
{
	/* The vector loops leave the sums and ranges of all the rows. */
	bool all = !first_row && end_row && end_row == plan->ranged_rows;
	uint64_t sum_of_ticks = 0;

#pragma GCC unroll 8
	for (size_t row = first_row; row < end_row; row++)
		sum_of_ticks += ticks[row].as_int;
	sums->ticks += sum_of_ticks;
	for (size_t i = 0; i < plan->counter_count; i++) {
		const struct step *step = plan->counters[i];
		union gputally_value *total = &sums->totals[step - plan->steps];

		if (all && step->has_sum)
			total->as_int = apply_to_ints(OP_ADD, total->as_int, step->sum, 0);
		else
			*total = add_column(*total, step, first_row, end_row);
	}
	for (size_t i = 0; i < plan->output_count; i++)
		if (all && plan->outputs[i].has_range)
			widen_by_batch(&sums->results[i], &plan->outputs[i]);
		else
			widen_by_rows(&sums->results[i], &plan->outputs[i], first_row, end_row);
	sums->settled = false;
}

/* A ratio over the run is the ratio of the sums, never an average of the intervals' ratios. */
static void settle(struct sums *sums, const struct gputally_calc *calc)
{
	const struct plan *plan = &calc->plan;
	union gputally_value *totals = sums->totals;
	const struct step *steps = plan->steps;

	for (size_t i = 0; i < plan->step_count; i++)
		if (steps[i].node->op == OP_ROWS_OR_TOTAL)
			totals[i] = totals[steps[i].operands[1] - steps];
		else if (steps[i].node->op > OP_COUNTER)
			totals[i] = tally_apply(steps[i].node->op,
						totals[steps[i].operands[0] - steps],
						totals[steps[i].operands[1] - steps],
						totals[steps[i].operands[2] - steps]);
	for (size_t i = 0; i < plan->output_count; i++) {
		sums->results[i].value = totals[plan->outputs[i].step - steps];
		tally_judge(&sums->results[i], &plan->outputs[i], sums, calc);
	}
	sums->settled = true;
}

const struct gputally_result *tally_sums_result(struct sums *sums, const struct gputally_calc *calc,
						size_t index)
{
	if (index >= calc->plan.output_count)
		return NULL;
	if (!sums->settled)
		settle(sums, calc);
	return &sums->results[index];
}

const struct gputally_result *gputally_calc_result(struct gputally_calc *calc, size_t index)
{
	return tally_sums_result(&calc->totals.whole, calc, index);
}
