// SPDX-License-Identifier: MIT
/* Giving each step a column. Results in between take turns at a few, which stay in the cache. */
#include <stdlib.h>

#include "calc.h"

#define OWN_COLUMN	SIZE_MAX

struct tenancy {
	size_t until;	/* the last step that reads it */
	size_t column;
};

/* Sets @until. Whoever reads a step that may be deferred may read its operands instead. */
static void find_last_readers(const struct gputally_calc *calc, struct tenancy *tenancies)
{
	for (size_t i = calc->step_count; i--;) {
		const struct step *step = &calc->steps[i];
		size_t until = tally_may_defer(step) && !step->is_kept ? tenancies[i].until : i;

		for (size_t n = 0; n < ARRAY_SIZE(step->operands) && step->operands[n]; n++) {
			struct tenancy *operand = &tenancies[step->operands[n] - calc->steps];

			operand->until = operand->until > until ? operand->until : until;
		}
	}
}

/* Returns how many columns it takes. @busy_until has room for one for each step. */
static size_t share_out(const struct gputally_calc *calc, struct tenancy *tenancies,
			size_t *busy_until)
{
	size_t count = 0;

	for (size_t i = 0; i < calc->step_count; i++) {
		const struct step *step = &calc->steps[i];
		size_t column = 0;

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
	for (size_t i = 0; i < calc->step_count; i++)
		if (tenancies[i].column == OWN_COLUMN)
			tenancies[i].column = count++;
	return count;
}

static void fill_constant(struct step *step)
{
	union gputally_value value = step->node->value;

	if (step->node->op == OP_NA && step->node->type == GPUTALLY_TYPE_INT)
		value.as_int = INT_NA;
	else if (step->node->op == OP_NA)
		value.as_float = NAN;
	for (size_t row = 0; row < BATCH_ROWS; row++)
		step->column[row] = value;
}

/* The steps that are read after a batch have been marked as kept. */
int tally_storage_init(struct gputally_calc *calc)
{
	struct tenancy *tenancies = calloc(calc->step_count, sizeof(*tenancies));
	size_t *busy_until = calloc(calc->step_count, sizeof(*busy_until)), count = 0;

	if (tenancies && busy_until) {
		find_last_readers(calc, tenancies);
		count = share_out(calc, tenancies, busy_until);
		calc->storage = aligned_alloc(CACHE_LINE, (count + 1) * sizeof(*calc->storage));
	}
	for (size_t i = 0; count && calc->storage && i < calc->step_count; i++) {
		calc->steps[i].column = calc->storage[tenancies[i].column + 1].rows;
		if (calc->steps[i].node->op < OP_COUNTER)
			fill_constant(&calc->steps[i]);
	}
	free(busy_until);
	free(tenancies);
	return calc->storage ? 0 : -ENOMEM;
}
