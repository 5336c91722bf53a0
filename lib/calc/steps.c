// SPDX-License-Identifier: MIT
/* Making the steps of a plan: one for each node of the program that an output needs. */
#include <stdlib.h>

#include "plan.h"

#define ANY_DEGREE	1000	/* of 0, and of n/a */
#define NO_DEGREE	1001	/* of a sum of unlike terms, for instance */
#define MAX_DEGREE	100

static int degree_of_product(int a, int b, int divisor)
{
	if (a == ANY_DEGREE || b == ANY_DEGREE || divisor == ANY_DEGREE)
		return ANY_DEGREE;
	if (abs(a) > MAX_DEGREE || abs(b) > MAX_DEGREE || abs(divisor) > MAX_DEGREE)
		return NO_DEGREE;
	return a + b - divisor;
}

/*
 * If every counter grows k times as much, the result of a step of degree n is k^n times as large.
 * So a count has degree 1, and a ratio of two counts has degree 0.
 */
static int degree_of(const struct step *step)
{
	const struct node *node = step->node;
	int a, b;

	if (node->op == OP_CONSTANT)
		return node->value.as_int ? 0 : ANY_DEGREE;
	if (node->op <= OP_COUNTER)
		return node->op == OP_COUNTER ? 1 : ANY_DEGREE;
	a = step->operands[0]->degree;
	b = step->operands[1]->degree;
	switch (node->op) {
	case OP_ADD: case OP_SUB: case OP_MIN: case OP_MAX:
	case OP_FADD: case OP_FSUB: case OP_FMIN: case OP_FMAX:
		return a == ANY_DEGREE ? b : b == ANY_DEGREE || a == b ? a : NO_DEGREE;
	case OP_MUL: case OP_FMUL:
		return degree_of_product(a, b, 0);
	case OP_DIV: case OP_FDIV:
		return degree_of_product(a, 0, b);
	case OP_MUL_DIV:
		return degree_of_product(a, b, step->operands[2]->degree);
	case OP_SHL: case OP_SHR:
		return !b || b == ANY_DEGREE ? a : NO_DEGREE;
	case OP_TO_FLOAT: case OP_TO_INT: case OP_ROWS_OR_TOTAL:
		return a;
	default:	/* comparisons, and operations on bits */
		return 0;
	}
}

static void add_step(struct plan *plan, size_t index, struct step **step_of)
{
	const struct node *node = &plan->program.nodes[index];
	struct step *step = &plan->steps[plan->step_count++];

	step_of[index] = step;
	step->node = node;
	for (size_t i = 0; node->op > OP_COUNTER && i < ARRAY_SIZE(step->operands); i++)
		step->operands[i] = step_of[node->operands[i]];
	step->degree = degree_of(step);
	if (node->op == OP_COUNTER)
		plan->counters[plan->counter_count++] = step;
}

static struct step *keep(struct step *step)
{
	step->is_kept = true;
	return step;
}

/* @needed and @step_of have a zeroed element for each node. */
static int add_steps(struct plan *plan, bool *needed, struct step **step_of)
{
	const struct program *program = &plan->program;
	size_t count = 0;

	for (size_t i = 0; i < plan->output_count; i++) {
		needed[plan->outputs[i].node] = true;
		needed[plan->outputs[i].window_node] = true;
	}
	needed[plan->clocks_node] = true;
	tally_mark_operands(program, needed);
	for (size_t i = 0; i < program->node_count; i++)
		count += needed[i];

	plan->steps = calloc(count, sizeof(*plan->steps));
	plan->counters = calloc(count, sizeof(struct step *));
	if (!plan->steps || !plan->counters)
		return -ENOMEM;
	for (size_t i = 0; i < program->node_count; i++)
		if (needed[i])
			add_step(plan, i, step_of);
	for (size_t i = 0; i < plan->output_count; i++) {
		plan->outputs[i].step = keep(step_of[plan->outputs[i].node]);
		plan->outputs[i].window = keep(step_of[plan->outputs[i].window_node]);
	}
	plan->clocks = keep(step_of[plan->clocks_node]);
	return 0;
}

/* The outputs have been chosen. Call tally_steps_fini() even after a failure. */
int tally_steps_init(struct plan *plan)
{
	struct step **step_of = calloc(plan->program.node_count, sizeof(struct step *));
	bool *needed = calloc(plan->program.node_count, sizeof(*needed));
	int ret = step_of && needed ? add_steps(plan, needed, step_of) : -ENOMEM;

	plan->batch_rows = BATCH_ROWS;
	while (plan->batch_rows > LEAST_BATCH_ROWS &&
	       plan->batch_rows * plan->format.report_size > BATCH_BYTES)
		plan->batch_rows /= 2;
	free(needed);
	free(step_of);
	if (ret || tally_storage_init(plan) || (plan->path && tally_ranged_init(plan)))
		return tally_no_memory(plan->program.error);
	return 0;
}

void tally_steps_fini(struct plan *plan)
{
	tally_strips_fini(plan);
	tally_folds_fini(plan);
	free(plan->counters);
	free(plan->storage);
	free(plan->steps);
}
