// SPDX-License-Identifier: MIT
/* Metrics over many intervals: the counters are added up, then run through the same steps. */
#include <stdlib.h>

#include "calc.h"

#define WINDOW_CLOSED \
	"no shader ran with the counting window open: the workload must put the packets of gputally_emit_window() on its queue"

/* Call tally_sums_fini() even after a failure. */
int tally_sums_init(struct sums *sums, const struct gputally_calc *calc)
{
	sums->totals = calloc(calc->step_count, sizeof(*sums->totals));
	sums->results = calloc(calc->output_count, sizeof(*sums->results));
	if (!sums->totals || !sums->results)
		return -ENOMEM;

	for (size_t i = 0; i < calc->step_count; i++)
		if (calc->steps[i].node->op < OP_COUNTER)
			sums->totals[i] = calc->steps[i].column[0];
	for (size_t i = 0; i < calc->output_count; i++) {
		sums->results[i].metric = calc->outputs[i].metric;
		sums->results[i].type = calc->outputs[i].type;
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

static void widen_range(struct gputally_result *result, const struct output *output,
			size_t first_row, size_t end_row)
{
	for (size_t row = first_row; row < end_row; row++) {
		union gputally_value value = output->step->column[row];

		if (output->status[row] != GPUTALLY_STATUS_VALID)
			continue;
		if (!result->valid_intervals || less(result->type, value, result->min))
			result->min = value;
		if (!result->valid_intervals || less(result->type, result->max, value))
			result->max = value;
		result->valid_intervals++;
	}
}

/* Adds rows of the batch that has just been evaluated. */
void tally_sums_add(struct sums *sums, const struct gputally_calc *calc,
		    const union gputally_value *ticks, size_t first_row, size_t end_row)
{
	for (size_t row = first_row; row < end_row; row++)
		sums->ticks += ticks[row].as_int;
	for (size_t i = 0; i < calc->step_count; i++)
		if (calc->steps[i].node->op == OP_COUNTER)
			sums->totals[i] = add_column(sums->totals[i], &calc->steps[i], first_row,
						     end_row);
	for (size_t i = 0; i < calc->output_count; i++)
		widen_range(&sums->results[i], &calc->outputs[i], first_row, end_row);
	sums->settled = false;
}

/* A context that never ran counted 0, if anything was measured. A marker was just too short. */
static void judge(struct gputally_result *result, const struct node *node, bool window_open,
		  const struct sums *sums, const struct gputally_calc *calc)
{
	bool measured = calc->takes_rows ? calc->totals.intervals :
			calc->by_marker ? sums->ticks : calc->whole.ticks;

	if (node->op == OP_ROWS_OR_TOTAL)
		node = &calc->program.nodes[node->operands[1]];
	result->status = GPUTALLY_STATUS_NA;
	if (node->op == OP_NA) {
		result->reason = node->reason;
	} else if (!measured && !calc->whole.ticks && calc->totals.losses) {
		result->status = GPUTALLY_STATUS_LOST;
		result->reason = "every interval was lost";
	} else if (!measured) {
		result->reason = "no interval was measured";
	} else if (!window_open) {
		result->reason = WINDOW_CLOSED;
	} else if (tally_is_na(result->type, result->value)) {
		result->reason = calc->takes_rows ? "it divides by zero, or a row lacks a value" :
						    "it divides by zero or overflows";
	} else {
		result->status = GPUTALLY_STATUS_VALID;
		result->reason = NULL;
	}
}

/* A ratio over the run is the ratio of the sums, never an average of the intervals' ratios. */
static void settle(struct sums *sums, const struct gputally_calc *calc)
{
	union gputally_value *totals = sums->totals;
	const struct step *steps = calc->steps;

	for (size_t i = 0; i < calc->step_count; i++)
		if (steps[i].node->op == OP_ROWS_OR_TOTAL)
			totals[i] = totals[steps[i].operands[1] - steps];
		else if (steps[i].node->op > OP_COUNTER)
			totals[i] = tally_apply(steps[i].node->op,
						totals[steps[i].operands[0] - steps],
						totals[steps[i].operands[1] - steps],
						totals[steps[i].operands[2] - steps]);
	for (size_t i = 0; i < calc->output_count; i++) {
		sums->results[i].value = totals[calc->outputs[i].step - steps];
		judge(&sums->results[i], calc->outputs[i].step->node,
		      totals[calc->outputs[i].window - steps].as_int, sums, calc);
	}
	sums->settled = true;
}

const struct gputally_result *tally_sums_result(struct sums *sums, const struct gputally_calc *calc,
						size_t index)
{
	if (index >= calc->output_count)
		return NULL;
	if (!sums->settled)
		settle(sums, calc);
	return &sums->results[index];
}

const struct gputally_result *gputally_calc_result(struct gputally_calc *calc, size_t index)
{
	return tally_sums_result(&calc->whole, calc, index);
}
