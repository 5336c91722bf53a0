// SPDX-License-Identifier: MIT
/*
 * Running the steps as vector code, which calculates in doubles. The ranges that a step's
 * operands have in this batch decide whether doubles give the exact result. If they do not,
 * that one step runs as scalar code, and the next step tries vector code again.
 */
#include <string.h>

#include "plan.h"

static double largest(const struct range *range)
{
	return range->max > -range->min ? range->max : -range->min;
}

static bool is_small(enum gputally_type type, const struct range *range)
{
	return largest(range) < (type == GPUTALLY_TYPE_INT ? SMALL_LIMIT : INFINITY);
}

static void view_own_column(struct step *step)
{
	const struct node *node = step->node;

	step->view = (struct view){ step->column, 1, node->type, node->op < OP_COUNTER };
	step->is_deferred = false;
}

/*
 * Makes a column that scalar code wrote fit for the vector loops, which leave their own columns
 * so: finds its range, and repeats its last row up to a whole vector.
 */
void tally_ranged_survey(struct step *step, size_t rows)
{
	enum gputally_type type = step->node->type;
	struct range range = { INFINITY, -INFINITY };

	for (size_t row = 0; row < rows; row++) {
		union gputally_value value = step->column[row];
		double number = type == GPUTALLY_TYPE_INT ? (double)value.as_int : value.as_float;

		if (tally_is_na(type, value)) {
			range.has_na = true;
		} else {
			range.min = number < range.min ? number : range.min;
			range.max = number > range.max ? number : range.max;
		}
	}
	for (size_t row = rows; row % MAX_WORDS; row++)
		step->column[row] = step->column[row - 1];
	step->range = range;
	step->is_small = is_small(type, &range);
}

int tally_ranged_init(struct plan *plan)
{
	for (struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
		view_own_column(step);
		if (step->node->op < OP_COUNTER)
			tally_ranged_survey(step, 1);
	}
	return tally_strips_init(plan);
}

/* One run over the steps, for one batch. */
struct pass {
	const struct simd_path *path;
	size_t rows;
	struct lookahead ahead;
	size_t loops;
};

static void run_loop(struct pass *pass, const struct operation *operation, struct step *step)
{
	pass->path->operate(operation, pass->rows, &step->range, &pass->ahead);
	pass->loops++;
}

static void fill_column(struct pass *pass, struct step *step)
{
	const struct view *view = &step->view;
	const struct operation copy = {
		OP_COPY, step->range.has_na, { view, view, view }, step->node->type, step->column
	};

	if (step->is_deferred)
		run_loop(pass, &copy, step);
	view_own_column(step);
}

/* The value of @step if it is a small constant, and otherwise 0, which no caller takes. */
static double as_factor(const struct step *step)
{
	return step->view.is_constant && step->is_small ? step->range.max : 0;
}

/*
 * Half of all steps only convert an integer or multiply it by a constant. Such a step can be
 * deferred: its view points to its operand's column, with a factor, and the steps that read the
 * view convert and multiply as they load. Returns whether @step was deferred.
 */
static bool defer(struct step *step)
{
	const struct step *a = step->operands[0], *b = step->operands[1];
	const struct step *varying = a->view.is_constant ? b : a, *fixed = varying == a ? b : a;
	double factor = step->node->op == OP_MUL ? as_factor(fixed) : 1;

	if (!varying->is_small || factor < 1)
		return false;

	step->range.min = varying->range.min * factor;
	step->range.max = varying->range.max * factor;
	step->range.has_na = varying->range.has_na;
	step->view = varying->view;
	step->view.factor *= factor;
	step->is_deferred = true;
	step->is_small = largest(&step->range) < SMALL_LIMIT && step->view.factor < SMALL_LIMIT;
	return step->is_small;
}

static bool may_be_zero(const struct step *step)
{
	return step->range.min <= 0 && step->range.max >= 0;
}

/*
 * Most divisors are fixed, and multiplying is faster. @scaled's factor is rounded up, to
 * the 51 bits that a view can apply. The result is then too large by less than 2^-49 of
 * itself, so it stays short of the next integer, which is at least 1 / divisor away.
 */
static bool divide_by_scaling(const struct step *step, struct view *scaled)
{
	const struct step *a = step->operands[0];
	bool multiplies = step->node->op == OP_MUL_DIV;
	double factor = multiplies ? as_factor(step->operands[1]) : 1;
	double divisor = as_factor(step->operands[1 + multiplies]);
	union gputally_value ratio = { .as_float = a->view.factor * factor / divisor };

	if (factor < 1 || divisor < 1 || largest(&a->range) * factor >= SMALL_LIMIT / 2)
		return false;
	ratio.as_int = (ratio.as_int | 3) + 1;
	*scaled = a->view;
	scaled->factor = ratio.as_float;
	return true;
}

static bool run_by_vector(struct pass *pass, struct step *step)
{
	const struct step *a = step->operands[0], *b = step->operands[1], *c = step->operands[2];
	struct operation operation = {
		step->node->op, a->range.has_na | b->range.has_na | c->range.has_na,
		{ &a->view, &b->view, &c->view }, step->node->type, step->column
	};
	struct view scaled;

	if (!a->is_small || !b->is_small || !c->is_small)
		return false;
	if ((operation.op == OP_DIV || operation.op == OP_MUL_DIV) &&
	    divide_by_scaling(step, &scaled)) {
		operation.op = OP_TO_INT;
		operation.operands[0] = &scaled;
	}
	switch (operation.op) {
	case OP_MUL_DIV:
		if (largest(&a->range) * largest(&b->range) >= PRODUCT_LIMIT)
			return false;
		operation.meets_na |= may_be_zero(c);
		break;
	case OP_DIV:
	case OP_FDIV:
		operation.meets_na |= may_be_zero(b);
		break;
	case OP_ADD ... OP_MUL:
	case OP_MIN ... OP_MAX:
	case OP_FADD ... OP_FMUL:
	case OP_FMIN ... OP_FMAX:
	case OP_TO_INT:
		break;
	default:
		return false;
	}
	run_loop(pass, &operation, step);
	step->is_small = is_small(operation.type, &step->range);
	return step->is_small;
}

static void run_step(struct pass *pass, struct step *step)
{
	if (tally_may_defer(step) && defer(step)) {
		if (step->is_kept)
			fill_column(pass, step);
		return;
	}
	view_own_column(step);
	if (run_by_vector(pass, step))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(step->operands); i++)
		fill_column(pass, step->operands[i]);
	tally_evaluate_step(step, pass->rows);
	tally_ranged_survey(step, pass->rows);
}

static void finish_output(struct pass *pass, struct output *output)
{
	const struct step *step = output->step;
	bool is_open = output->window->range.min > 0;

	output->has_range = is_open && step->is_small;
	if (is_open && !step->range.has_na) {
		output->valid_rows = pass->rows;
		memset(output->status, GPUTALLY_STATUS_VALID, pass->rows);
	} else if (step->range.min > step->range.max) {
		output->valid_rows = 0;
		memset(output->status, GPUTALLY_STATUS_NA, pass->rows);
	} else if (is_open) {
		output->valid_rows = pass->path->judge(step->column, output->type, pass->rows,
						       output->status);
	} else {
		tally_evaluate_status(output, pass->rows);
	}
}

/* The next batch most often lies behind this one. Spread its fetching evenly over the work. */
static struct lookahead lookahead_for(const struct plan *plan,
				      const struct reports *reports)
{
	size_t lanes = plan->path->words / 2;
	size_t stride = reports->size * lanes / (plan->strip_count * lanes + plan->loops + 1) + 1;

	return (struct lookahead){ reports->first + reports->rows * reports->size,
				   stride < CACHE_LINE ? stride : CACHE_LINE };
}

void tally_ranged_evaluate(struct plan *plan, const struct reports *reports)
{
	struct pass pass = { plan->path, reports->rows, lookahead_for(plan, reports) };

	tally_strips_decode(plan, reports, &pass.ahead);
	for (struct step *step = plan->steps; step < plan->steps + plan->step_count; step++)
		if (step->node->op > OP_COUNTER)
			run_step(&pass, step);
	for (size_t i = 0; i < plan->output_count; i++)
		finish_output(&pass, &plan->outputs[i]);
	plan->loops = pass.loops;
	plan->ranged_rows = reports->rows;
}
