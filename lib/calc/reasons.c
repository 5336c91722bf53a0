// SPDX-License-Identifier: MIT
/* The status of a metric's total, and the reason if it has no value. */
#include "calc.h"

#define WINDOW_CLOSED \
	"its block counted no work: either none ran, or the work's queue keeps its counting window closed, as ROCm's can (see \"gputally doctor\")"
#define WINDOW_UNSEEN \
	"its block counted no work in the time that was measured, and the counts of the rest are lost"
#define WINDOW_UNKNOWN \
	"an event counted 0, and no other counter of its block shows that the counting window was open"
#define NO_WAVE_CYCLES \
	"no cycles of waves were counted: either none ran with the counting window open, or the GPU's power level stopped that counter"
#define SATURATED \
	"a counter stopped at its limit of 32 bits, or was reset: a shorter period may help"
#define DIVIDES_BY_ZERO	"it divides by zero"
#define OVERFLOWS	"it overflows"

/* Why an event that needs AMD's counting window counted nothing that can be believed. */
static const char *why_no_window(const struct output *output, const struct sums *sums,
				 const struct gputally_calc *calc)
{
	uint32_t end_reason = calc->totals.run.end_reason;

	if (!output->has_witnesses && !output->needs_wave_cycles)
		return WINDOW_UNKNOWN;
	/* The counts since the last sample are gone after any end but the reader's own. */
	if (sums->has_loss || (end_reason && end_reason != GPUTALLY_END_CLOSED))
		return WINDOW_UNSEEN;
	return output->needs_wave_cycles ? NO_WAVE_CYCLES : WINDOW_CLOSED;
}

static const char *why_no_count(const struct node *counter, const struct plan *plan)
{
	if (plan->takes_rows)
		return counter->value.as_int == DURATION_COLUMN ? "a row lacks its times" :
								  "a row lacks a value";
	if (tally_format_place(&plan->format, (int)counter->value.as_int).bits == SATURATING)
		return SATURATED;
	return "a counter went backwards, as it does when the GPU is reset";
}

static union gputally_value total_of(const struct step *step, const struct sums *sums,
				     const struct plan *plan)
{
	return sums->totals[step - plan->steps];
}

/* The operand from which the total of @step has its n/a, or NULL if that arose in @step. */
static const struct step *source_of_na(const struct step *step, const struct sums *sums,
				       const struct plan *plan)
{
	if (step->node->op == OP_ROWS_OR_TOTAL)
		return step->operands[1];
	for (size_t i = 0; i < ARRAY_SIZE(step->operands) && step->operands[i]; i++)
		if (tally_is_na(step->operands[i]->node->type,
				total_of(step->operands[i], sums, plan)))
			return step->operands[i];
	return NULL;
}

/* Follows the n/a in the total of @step back to where it arose. */
static const char *why_no_value(const struct step *step, const struct sums *sums,
				const struct plan *plan)
{
	for (const struct step *source; (source = source_of_na(step, sums, plan));)
		step = source;

	switch (step->node->op) {
	case OP_NA:
		return step->node->reason;
	case OP_COUNTER:
		return why_no_count(step->node, plan);
	case OP_SHL:
	case OP_SHR:
		return "it shifts by too many bits, or by a negative number";
	case OP_DIV:
	case OP_FDIV:
		/* No step gives -0, so a float that is zero has the bits of the integer 0. */
		return total_of(step->operands[1], sums, plan).as_int ? OVERFLOWS : DIVIDES_BY_ZERO;
	case OP_MUL_DIV:
		return total_of(step->operands[2], sums, plan).as_int ? OVERFLOWS : DIVIDES_BY_ZERO;
	default:
		return OVERFLOWS;
	}
}

/* A context that never ran counted 0, if anything was measured. A marker was just too short. */
static bool is_measured(const struct sums *sums, const struct gputally_calc *calc)
{
	if (calc->plan.takes_rows)
		return calc->totals.run.intervals;
	return calc->by_marker || sums->has_loss ? sums->ticks : calc->totals.whole.ticks;
}

/* Sets the status and the reason of @result, whose value is that of @output in @sums. */
void tally_judge(struct gputally_result *result, const struct output *output,
		 const struct sums *sums, const struct gputally_calc *calc)
{
	const struct node *node = output->step->node;
	const struct plan *plan = &calc->plan;
	bool measured = is_measured(sums, calc);

	if (node->op == OP_ROWS_OR_TOTAL)
		node = &plan->program.nodes[node->operands[1]];
	result->status = GPUTALLY_STATUS_NA;
	if (node->op == OP_NA) {
		result->reason = node->reason;
	} else if (!measured && !calc->totals.whole.ticks && calc->totals.run.losses) {
		result->status = GPUTALLY_STATUS_LOST;
		result->reason = "every interval was lost";
	} else if (!measured && sums->has_loss) {
		result->status = GPUTALLY_STATUS_LOST;
		result->reason = "the samples of that time were lost";
	} else if (!measured) {
		result->reason = "no interval was measured";
	} else if (!total_of(output->window, sums, plan).as_int) {
		result->reason = why_no_window(output, sums, calc);
	} else if (tally_is_na(result->type, result->value)) {
		result->reason = why_no_value(output->step, sums, plan);
	} else {
		result->status = GPUTALLY_STATUS_VALID;
		result->reason = NULL;
	}
}
