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
 * so: finds its range and statuses, and repeats its last row up to a whole vector.
 */
void tally_ranged_survey(struct step *step, size_t rows)
{
	enum gputally_type type = step->node->type;
	struct range range = { INFINITY, -INFINITY };

	for (size_t row = 0; row < rows; row++) {
		union gputally_value value = step->column[row];
		double number = type == GPUTALLY_TYPE_INT ? (double)value.as_int : value.as_float;

		step->status[row] = GPUTALLY_STATUS_VALID;
		if (tally_is_na(type, value)) {
			step->status[row] = GPUTALLY_STATUS_NA;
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
	return tally_strips_init(plan) ?: tally_folds_init(plan);
}

/* One run over the steps, for one batch. */
struct pass {
	const struct simd_path *path;
	size_t rows;
	struct lookahead ahead;
	size_t loops;
	struct column *spares;
	const struct step *divisor;	/* what the spare column of that name holds */
	bool divisor_has_na;
};

static void run_loop(struct pass *pass, const struct operation *operation, struct range *range)
{
	pass->path->operate(operation, pass->rows, range, &pass->ahead);
	pass->loops++;
}

static bool is_shift(const struct step *step)
{
	int64_t factor = (int64_t)step->view.factor;

	return step->node->type == GPUTALLY_TYPE_INT && !step->range.has_na && !step->view.ratio &&
	       !step->view.is_constant && !(factor & (factor - 1));
}

static void fill_column(struct pass *pass, struct step *step)
{
	const struct view *view = &step->view;

	if (step->is_deferred) {
		const struct operation copy = {
			is_shift(step) ? OP_SHIFT_COPY : OP_COPY, step->range.has_na, false,
			{ view, view, view }, step->node->type, step->column, step->status
		};

		run_loop(pass, &copy, &step->range);
	}
	view_own_column(step);
}

/* The value of @step if it is a small constant, and otherwise 0, which no caller takes. */
static double as_factor(const struct step *step)
{
	return step->view.is_constant && step->is_small ? step->range.max : 0;
}

/* Returns whether the deferred @step, which multiplies @varying by @factor, is small. */
static bool multiply_view(struct step *step, const struct step *varying, double factor)
{
	step->range.min = varying->range.min * factor;
	step->range.max = varying->range.max * factor;
	step->range.has_na = varying->range.has_na;
	step->view = varying->view;
	step->view.factor *= factor;
	return largest(&step->range) < SMALL_LIMIT && step->view.factor < SMALL_LIMIT;
}

/*
 * Most divisors are fixed, and multiplying is faster. The view's ratio is rounded up, to
 * the 51 bits that a view can apply. The result is then too large by less than 2^-49 of
 * itself, so it stays short of the next integer, which is at least 1 / divisor away.
 */
static bool divide_view(struct step *step, double divisor)
{
	union gputally_value ratio = { .as_float = step->view.factor / divisor };
	struct range *range = &step->range;

	if (largest(range) >= SMALL_LIMIT / 2)
		return false;
	ratio.as_int = (ratio.as_int | 3) + 1;
	step->view.ratio = ratio.as_float;
	step->view.factor = 1;
	if (range->min <= range->max) {
		range->min = (double)(int64_t)(range->min / divisor);
		range->max = (double)(int64_t)(range->max / divisor);
	}
	return true;
}

/*
 * Most steps only convert an integer, or multiply or divide it by a constant. Such a step can be
 * deferred: its view points to its operand's column, and the steps that read the view do the
 * work as they load. Returns whether @step was deferred.
 */
static bool defer(struct pass *pass, struct step *step)
{
	enum op op = step->node->op;
	bool multiplies = op == OP_MUL || op == OP_MUL_DIV;
	bool divides = op == OP_DIV || op == OP_MUL_DIV;
	bool is_swapped = multiplies && step->operands[0]->view.is_constant;
	struct step *varying = step->operands[is_swapped];
	double factor = multiplies ? as_factor(step->operands[!is_swapped]) : 1;
	double divisor = divides ? as_factor(step->operands[1 + multiplies]) : 1;

	if (!varying->is_small || factor < 1 || divisor < 1)
		return false;
	if (divides && varying->view.ratio)
		fill_column(pass, varying);
	step->is_deferred = true;
	step->is_small = multiply_view(step, varying, factor) &&
			 (!divides || divide_view(step, divisor));
	return step->is_small;
}

static bool may_be_zero(const struct step *step)
{
	return step->range.min <= 0 && step->range.max >= 0;
}

/*
 * Many metrics are divided by the same clocks, which are 0 in idle intervals. So the divisor is
 * written out once, with NaN for 0. The plain loop then passes that on as the quotient's n/a,
 * and each quotient has the divisor's statuses.
 */
static void divide_by_masked(struct pass *pass, struct step *step)
{
	const struct view *dividend = &step->operands[0]->view, *b = &step->operands[1]->view;
	struct column *column = &pass->spares[COLUMN_DIVISOR];
	const struct view masked = { column->rows, 1, GPUTALLY_TYPE_FLOAT };
	const struct operation divide = {
		OP_FDIV, false, false, { dividend, &masked, dividend }, masked.type, step->column
	};

	if (pass->divisor != step->operands[1]) {
		const struct operation mask = {
			OP_MASK, step->operands[1]->range.has_na, true, { b, b, b }, masked.type,
			column->rows, column->status
		};

		run_loop(pass, &mask, &step->range);
		pass->divisor = step->operands[1];
		pass->divisor_has_na = step->range.has_na;
	}
	run_loop(pass, &divide, &step->range);
	step->range.has_na = pass->divisor_has_na;
	memcpy(step->status, column->status, sizeof(column->status));
}

static bool run_by_vector(struct pass *pass, struct step *step)
{
	static const union gputally_value ones[MAX_WORDS / 2] = {
		{ 1 }, { 1 }, { 1 }, { 1 }, { 1 }, { 1 }, { 1 }, { 1 }
	};
	static const struct view one = { ones, 1, GPUTALLY_TYPE_INT, true };
	struct step *a = step->operands[0], *b = step->operands[1], *c = step->operands[2];
	struct operation operation = {
		step->node->op, a->range.has_na | b->range.has_na | c->range.has_na, false,
		{ &a->view, &b->view, &c->view }, step->node->type, step->column, step->status
	};

	if (!a->is_small || !b->is_small || !c->is_small)
		return false;
	switch (operation.op) {
	case OP_MUL_DIV:
		if (largest(&a->range) * largest(&b->range) >= PRODUCT_LIMIT) {
			if (a->range.min < 0 || b->range.min < 0 || c->range.min < 0)
				return false;
			operation.op = OP_WIDE_MUL_DIV;
		}
		if (c->view.ratio)
			fill_column(pass, c);
		operation.makes_na = may_be_zero(c);
		break;
	case OP_DIV:
		operation.op = OP_MUL_DIV;
		operation.operands[1] = &one;
		operation.operands[2] = &b->view;
		operation.makes_na = may_be_zero(b);
		break;
	case OP_FDIV:
		operation.makes_na = may_be_zero(b);
		break;
	case OP_SHL:
	case OP_SHR:
	case OP_TO_FLOAT:
	case OP_ROWS_OR_TOTAL:
		return false;
	}
	if (b->view.ratio)
		fill_column(pass, b);
	if (operation.op == OP_FDIV && !a->range.has_na && operation.makes_na)
		divide_by_masked(pass, step);
	else
		run_loop(pass, &operation, &step->range);
	step->is_small = is_small(operation.type, &step->range);
	return step->is_small;
}

static bool is_never_valid(const struct step *step)
{
	return step->range.min > step->range.max;
}

/* As when a stage of the pipeline is not used, and its metrics divide by its threads. */
static bool has_no_result(const struct step *step)
{
	enum op op = step->node->op;
	const struct step *divisor = step->operands[op == OP_MUL_DIV ? 2 : 1];

	if (op != OP_DIV && op != OP_FDIV && op != OP_MUL_DIV)
		return is_never_valid(step->operands[0]);
	return is_never_valid(step->operands[0]) || (!divisor->range.min && !divisor->range.max);
}

static void fill_with_na(struct step *step)
{
	view_own_column(step);
	tally_fill_column(step, tally_na(step->node->type));
	memset(step->status, GPUTALLY_STATUS_NA, BATCH_ROWS);
	step->range = (struct range){ INFINITY, -INFINITY, true };
	step->is_small = true;
}

static void run_step(struct pass *pass, struct step *step)
{
	if (has_no_result(step))
		return fill_with_na(step);
	if (tally_may_defer(step) && defer(pass, step)) {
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

static void run_fold(struct pass *pass, struct step *step)
{
	view_own_column(step);
	pass->path->fold(step->fold, pass->rows, &step->range, &pass->ahead);
	pass->loops++;
	step->is_small = true;
}

/* Adds up eight statuses at a time. */
static size_t count_valid(const uint8_t *status, size_t rows)
{
	size_t invalid = 0, row = 0;

	for (; row + sizeof(uint64_t) <= rows; row += sizeof(uint64_t))
		invalid += tally_load64(status + row) * 0x0101010101010101 >> 56;
	while (row < rows)
		invalid += status[row++];
	return rows - invalid;
}

/* Gives @output its statuses and range, where its window is closed in some rows. */
static void mask_output(struct pass *pass, struct output *output)
{
	const struct step *step = output->step, *window = output->window;
	const struct operation mask = {
		OP_MASK, step->range.has_na || window->range.has_na, true,
		{ &step->view, &window->view, &step->view }, output->type,
		pass->spares[COLUMN_WASTE].rows, output->status
	};

	run_loop(pass, &mask, &output->range);
}

static void finish_output(struct pass *pass, struct output *output)
{
	const struct step *step = output->step;
	bool is_open = output->window->range.min > 0;

	output->has_range = step->is_small && (is_open || output->window->is_small);
	output->range = step->range;
	if (is_open && !step->range.has_na) {
		if (!output->is_all_valid)
			memset(output->status, GPUTALLY_STATUS_VALID, sizeof(output->status));
		output->is_all_valid = true;
		output->valid_rows = pass->rows;
		return;
	}
	if (is_never_valid(step))
		memset(output->status, GPUTALLY_STATUS_NA, sizeof(output->status));
	else if (is_open)
		memcpy(output->status, step->status, sizeof(output->status));
	else if (output->has_range)
		mask_output(pass, output);
	else
		tally_evaluate_status(output, pass->rows);
	output->is_all_valid = false;
	output->valid_rows = count_valid(output->status, pass->rows);
}

/* The next batch most often lies behind this one. Fetch what of it the loops have time for. */
static struct lookahead lookahead_for(const struct plan *plan,
				      const struct reports *reports)
{
	size_t lanes = plan->path->words / 2;
	size_t stride = reports->size * lanes / (plan->loops + 1) + 1;

	return (struct lookahead){ reports->first + reports->rows * reports->size,
				   stride < CACHE_LINE ? stride : CACHE_LINE };
}

void tally_ranged_evaluate(struct plan *plan, const struct reports *reports)
{
	struct pass pass = { plan->path, reports->rows, lookahead_for(plan, reports),
			     .spares = plan->storage };

	if (tally_strips_decode(plan, reports) * MAX_TERMS < SMALL_LIMIT) {
		for (size_t i = 0; i < plan->folded_count; i++)
			if (plan->folded[i]->fold)
				run_fold(&pass, plan->folded[i]);
			else
				run_step(&pass, plan->folded[i]);
	} else {
		for (size_t i = 0; i < plan->step_count; i++)
			if (plan->steps[i].node->op > OP_COUNTER)
				run_step(&pass, &plan->steps[i]);
	}
	for (size_t i = 0; i < plan->output_count; i++)
		finish_output(&pass, &plan->outputs[i]);
	plan->loops = pass.loops;
	plan->ranged_rows = reports->rows;
}
