// SPDX-License-Identifier: MIT
/*
 * Finding folds. A sum, minimum or maximum of many counters, such as the instances of an AMD
 * event, is compiled into a chain of steps with two operands each. A fold does the whole chain in
 * one loop, and writes no partial result. While the counters are small and have no n/a, nothing
 * in the chain rounds or overflows, so neither the order of its steps nor their types matter.
 */
#include <stdlib.h>

#include "plan.h"

/* What a step is, with the steps that only it reads. */
struct chain {
	size_t terms;	/* 0 if the step is made of anything but counters and @op */
	enum op op;	/* means nothing for a single term, which is a counter, perhaps converted */
	unsigned int readers;
	bool is_link;	/* of a later step's chain */
};

static bool converts(const struct step *step)
{
	return step->node->op == OP_TO_FLOAT || step->node->op == OP_TO_INT;
}

static enum op fold_op(enum op op)
{
	if (op == OP_ADD || op == OP_FADD)
		return OP_ADD;
	if (op == OP_MIN || op == OP_FMIN)
		return OP_MIN;
	return op == OP_MAX || op == OP_FMAX ? OP_MAX : OP_NA;
}

/* An operand that a step does not have repeats the first. */
static void count_readers(const struct plan *plan, struct chain *chains)
{
	for (size_t i = 0; i < plan->step_count; i++) {
		const struct step *step = &plan->steps[i];

		chains[i].readers += step->is_kept;
		for (size_t n = 0; n < ARRAY_SIZE(step->operands) && step->operands[n]; n++)
			if (!n || step->operands[n] != step->operands[0])
				chains[step->operands[n] - plan->steps].readers++;
	}
}

static bool may_join(const struct chain *operand, enum op op)
{
	if (operand->terms < 2)
		return operand->terms;
	return operand->op == op && operand->readers == 1;
}

static void extend_chain(const struct plan *plan, struct chain *chains, size_t index)
{
	const struct step *step = &plan->steps[index];
	struct chain *a = &chains[step->operands[0] - plan->steps];
	struct chain *b = &chains[step->operands[1] - plan->steps];
	enum op op = converts(step) ? a->op : fold_op(step->node->op);
	size_t terms = a->terms + (converts(step) ? 0 : b->terms);

	if ((op == OP_NA && terms > 1) || terms > MAX_TERMS || !may_join(a, op) || !may_join(b, op))
		return;
	chains[index].terms = terms;
	chains[index].op = op;
	a->is_link = a->terms > 1;
	b->is_link = b->terms > 1;
}

/* Each step that waits in @stack stands for at least one term. */
static struct fold *new_fold(const struct step *head, const struct chain *chain)
{
	struct fold *fold = malloc(sizeof(*fold) + chain->terms * sizeof(union gputally_value *));
	const struct step *stack[MAX_TERMS];
	size_t depth = 0;

	if (!fold)
		return NULL;
	*fold = (struct fold){ chain->op, head->node->type, head->column };
	for (stack[depth++] = head; depth;) {
		const struct step *step = stack[--depth];

		if (step->node->op == OP_COUNTER) {
			fold->terms[fold->count++] = step->column;
			continue;
		}
		if (!converts(step))
			stack[depth++] = step->operands[1];
		stack[depth++] = step->operands[0];
	}
	return fold;
}

static int list_folded(struct plan *plan, struct chain *chains)
{
	count_readers(plan, chains);
	for (size_t i = 0; i < plan->step_count; i++)
		if (plan->steps[i].node->op == OP_COUNTER)
			chains[i].terms = 1;
		else if (plan->steps[i].node->op > OP_COUNTER)
			extend_chain(plan, chains, i);

	for (size_t i = 0; i < plan->step_count; i++) {
		struct step *step = &plan->steps[i];

		if (step->node->op <= OP_COUNTER || chains[i].is_link)
			continue;
		plan->folded[plan->folded_count++] = step;
		if (chains[i].terms < 2)
			continue;
		step->fold = new_fold(step, &chains[i]);
		if (!step->fold)
			return -ENOMEM;
	}
	return 0;
}

/* Call tally_folds_fini() even after a failure. */
int tally_folds_init(struct plan *plan)
{
	struct chain *chains = calloc(plan->step_count, sizeof(*chains));
	int ret;

	plan->folded = calloc(plan->step_count, sizeof(struct step *));
	ret = chains && plan->folded ? list_folded(plan, chains) : -ENOMEM;
	free(chains);
	return ret;
}

void tally_folds_fini(struct plan *plan)
{
	for (size_t i = 0; i < plan->folded_count; i++)
		free(plan->folded[i]->fold);
	free(plan->folded);
}
