// SPDX-License-Identifier: MIT
/* Intervals that come as rows of counts, not as records. */
#include "calc.h"

int gputally_calc_feed_row(struct gputally_calc *calc, uint64_t start_ns, uint64_t end_ns,
			   const double *values, gputally_batch_fn on_batch, void *context,
			   struct gputally_error *error)
{
	struct plan *plan = &calc->plan;
	union gputally_value duration = { .as_int = (int64_t)(end_ns - start_ns) };

	if (!plan->takes_rows)
		return tally_fail(error, EINVAL, "the calc was made for records, not for columns");
	if (end_ns < start_ns || duration.as_int < 0)
		return tally_fail(error, EINVAL, "a row ends before it starts");

	for (struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
		int64_t column = step->node->value.as_int;

		if (step->node->op != OP_COUNTER)
			continue;
		/* A row that takes no time has not been timed. */
		if (column == DURATION_COLUMN)
			step->column[0].as_int = duration.as_int ?: INT_NA;
		else
			step->column[0].as_float = isfinite(values[column]) ? values[column] : NAN;
	}
	tally_evaluate_operations(plan, 1);
	tally_sums_add(&calc->totals.whole, plan, &duration, 0, 1);

	calc->edges_ns[0] = start_ns;
	calc->edges_ns[1] = end_ns;
	calc->batch.rows = 1;
	calc->totals.run.intervals++;
	calc->totals.run.measured_ns = calc->totals.whole.ticks;
	return on_batch ? on_batch(&calc->batch, context) : 0;
}

int gputally_calc_forget_rows(struct gputally_calc *calc, struct gputally_error *error)
{
	struct sums empty = {};

	if (!calc->plan.takes_rows)
		return tally_fail(error, EINVAL, "the calc was made for records, not for columns");
	if (tally_sums_init(&empty, &calc->plan)) {
		tally_sums_fini(&empty);
		return tally_no_memory(error);
	}
	tally_sums_fini(&calc->totals.whole);
	calc->totals.whole = empty;
	calc->totals.run = (struct gputally_totals){};
	return 0;
}
