// SPDX-License-Identifier: MIT
/* Making the steps of a plan: one for each node of the program that an output needs. */
#include <stdlib.h>

#include "plan.h"

static void add_step(struct plan *plan, size_t index, struct step **step_of)
{
	const struct node *node = &plan->program.nodes[index];
	struct step *step = &plan->steps[plan->step_count++];

	step_of[index] = step;
	step->node = node;
	for (size_t i = 0; node->op > OP_COUNTER && i < ARRAY_SIZE(step->operands); i++)
		step->operands[i] = step_of[node->operands[i]];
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

	free(needed);
	free(step_of);
	if (ret || tally_storage_init(plan) || (plan->path && tally_ranged_init(plan)))
		return tally_no_memory(plan->program.error);
	return 0;
}

void tally_steps_fini(struct plan *plan)
{
	free(plan->strips);
	free(plan->counters);
	free(plan->storage);
	free(plan->steps);
}
