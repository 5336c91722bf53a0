// SPDX-License-Identifier: MIT
/*
 * Giving each step a column. A step whose results are needed only by later steps borrows one
 * until the last of those has run, so that a few columns serve many, and stay in the cache.
 */
#include <stdlib.h>

#include "plan.h"

#define OWN_COLUMN	SIZE_MAX

struct tenancy {
	size_t until;	/* the last step that reads this step's results */
	size_t column;
};

/* Sets each tenancy's @until. The readers of a deferred step read that step's operands. */
static void find_last_readers(const struct plan *plan, struct tenancy *tenancies)
{
	for (size_t i = plan->step_count; i--;) {
		const struct step *step = &plan->steps[i];
		size_t until = tally_may_defer(step) && !step->is_kept ? tenancies[i].until : i;

		for (size_t n = 0; n < ARRAY_SIZE(step->operands) && step->operands[n]; n++) {
			struct tenancy *operand = &tenancies[step->operands[n] - plan->steps];

			operand->until = operand->until > until ? operand->until : until;
		}
	}
}

/* Sets each tenancy's @column, and returns their number. @busy_until is scratch memory. */
static size_t share_out(const struct plan *plan, struct tenancy *tenancies,
			size_t *busy_until)
{
	size_t count = SPARE_COLUMNS;

	for (size_t i = 0; i < plan->step_count; i++) {
		const struct step *step = &plan->steps[i];
		size_t column = SPARE_COLUMNS;

		/* Counters and constants are there before the first step runs. */
		if (step->is_kept || step->node->op <= OP_COUNTER) {
			tenancies[i].column = OWN_COLUMN;
			continue;
		}
		while (column < count && busy_until[column] >= i)
			column++;
		count += column == count;
		busy_until[column] = tenancies[i].until;
		tenancies[i].column = column;
	}
	for (size_t i = 0; i < plan->step_count; i++)
		if (tenancies[i].column == OWN_COLUMN)
			tenancies[i].column = count++;
	return count;
}

void tally_fill_column(struct step *step, union gputally_value value)
{
	union gputally_value *column = step->column;

	for (size_t row = 0; row < BATCH_ROWS; row++)
		column[row].as_int = value.as_int;
}

static void fill_constant(struct step *step)
{
	const struct node *node = step->node;

	tally_fill_column(step, node->op == OP_NA ? tally_na(node->type) : node->value);
}

/* The steps that are read after a batch have been marked as kept. */
int tally_storage_init(struct plan *plan)
{
	struct tenancy *tenancies = calloc(plan->step_count, sizeof(*tenancies));
	size_t *busy_until = calloc(SPARE_COLUMNS + plan->step_count, sizeof(*busy_until));
	size_t count = 0;

	if (tenancies && busy_until) {
		find_last_readers(plan, tenancies);
		count = share_out(plan, tenancies, busy_until);
		plan->storage = aligned_alloc(CACHE_LINE, count * sizeof(*plan->storage));
	}
	for (size_t i = 0; count && plan->storage && i < plan->step_count; i++) {
		plan->steps[i].column = plan->storage[tenancies[i].column].rows;
		plan->steps[i].status = plan->storage[tenancies[i].column].status;
		if (plan->steps[i].node->op < OP_COUNTER)
			fill_constant(&plan->steps[i]);
	}
	free(busy_until);
	free(tenancies);
	return plan->storage ? 0 : -ENOMEM;
}
