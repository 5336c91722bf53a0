// SPDX-License-Identifier: MIT
/* Making a calc from a set, a target and the caller's options, and freeing it. */
#include <stdlib.h>
#include <string.h>

#include "calc.h"
#include "gpu/target.h"

/* Gives the position, the totals and the batch their memory, once the plan has its steps. */
static int allocate(struct gputally_calc *calc)
{
	const struct plan *plan = &calc->plan;

	calc->position.previous = malloc(plan->format.report_size + 1);
	calc->batch_values = calloc(plan->output_count, sizeof(union gputally_value *));
	calc->batch_status = calloc(plan->output_count, sizeof(*calc->batch_status));
	if (!calc->position.previous || !calc->batch_values || !calc->batch_status ||
	    tally_sums_init(&calc->totals.whole, plan))
		return tally_no_memory(plan->program.error);

	for (size_t i = 0; i < plan->output_count; i++) {
		calc->batch_values[i] = plan->outputs[i].step->column;
		calc->batch_status[i] = plan->outputs[i].status;
	}
	calc->batch = (struct gputally_batch){
		.start_ns = calc->edges_ns,
		.end_ns = calc->edges_ns + 1,
		.flags = calc->flags,
		.values = calc->batch_values,
		.status = calc->batch_status,
	};
	return 0;
}

static int read_target(struct plan *plan, const struct gputally_target *target,
		       struct gputally_error *error)
{
	const struct amd_gpu *amd = &plan->program.amd;
	const struct report_format *format = tally_set_format(plan->program.set, target);

	if (!format && gputally_target_get(target, "format"))
		return tally_fail(error, ENOTSUP, "report format %s needs a newer libgputally",
				  gputally_target_get(target, "format"));
	if (!format ||
	    !tally_target_number(target, "$GpuTimestampFrequency", &plan->timestamp_hz) ||
	    plan->timestamp_hz <= 0 || plan->timestamp_hz > UINT32_MAX)
		return tally_fail(error, ENODATA,
				  "the GPU's description lacks its report format or clock: use a stream's");
	plan->safe_gap_ticks = format->safe_gap_ns / NSEC_PER_MSEC * plan->timestamp_hz /
			       MSEC_PER_SEC ?: UINT64_MAX;
	tally_times_init(plan);

	plan->format = *format;
	if (amd->generation ? plan->format.id != GPUTALLY_FORMAT_AMD_PMU :
			      plan->format.id == GPUTALLY_FORMAT_AMD_PMU)
		return tally_fail(error, EINVAL, "a %s does not write %s reports", amd->chip,
				  plan->format.name);
	if (amd->generation)
		plan->format.report_size = tally_amd_report_size(amd);
	plan->id_layout = tally_id_layout(target);
	return tally_simd_choose(&plan->path, error);
}

static int apply_flags(struct gputally_calc *calc, uint64_t flags)
{
	struct plan *plan = &calc->plan;
	struct gputally_error *error = plan->program.error;

	if (flags >= GPUTALLY_CALC_IN_TURNS << 1)
		return tally_fail(error, E2BIG, "an option needs a newer libgputally");
	if (plan->takes_rows && (flags & ~(GPUTALLY_CALC_PER_INSTANCE | GPUTALLY_CALC_MAXIMA)))
		return tally_fail(error, ENOTSUP,
				  "columns of counts have no context, marker or span");
	if ((flags & GPUTALLY_CALC_BY_CONTEXT) && (flags & GPUTALLY_CALC_BY_MARKER))
		return tally_fail(error, EINVAL, "totals go by context or by marker, not by both");
	plan->per_instance = flags & GPUTALLY_CALC_PER_INSTANCE;
	plan->maxima = flags & GPUTALLY_CALC_MAXIMA;
	calc->by_marker = flags & GPUTALLY_CALC_BY_MARKER;
	calc->in_turns = flags & GPUTALLY_CALC_IN_TURNS;
	return 0;
}

static int apply_options(struct gputally_calc *calc, const struct gputally_target *target,
			 const struct gputally_calc_options *options)
{
	struct plan *plan = &calc->plan;
	struct gputally_error *error = plan->program.error;
	uint64_t flags = options->flags;
	int ret;

	plan->takes_rows = options->columns;
	plan->program.columns = options->columns;
	plan->program.column_flags = options->column_flags;
	ret = apply_flags(calc, flags) ?:
	      (plan->takes_rows ? 0 : read_target(plan, target, error)) ?:
	      tally_set_check_fit(plan->program.set, target, error) ?:
	      tally_outputs_choose(plan, options->metrics) ?:
	      tally_outputs_add_clocks(plan, flags & GPUTALLY_CALC_SPANS) ?:
	      tally_steps_init(plan) ?: allocate(calc);
	if (!ret && (flags & GPUTALLY_CALC_SPANS))
		ret = tally_spans_init(calc);
	if (!ret &&
	    (calc->by_marker || (flags & (GPUTALLY_CALC_DETAILS | GPUTALLY_CALC_BY_CONTEXT))))
		ret = tally_details_init(calc, flags & GPUTALLY_CALC_BY_CONTEXT);
	return ret;
}

int gputally_calc_new(const struct gputally_set *set, const struct gputally_target *target,
		      const struct gputally_calc_options *options, struct gputally_calc **calc,
		      struct gputally_error *error)
{
	struct gputally_calc *new = calloc(1, sizeof(*new));
	struct gputally_calc_options known;
	int ret;

	*calc = NULL;
	if (!new)
		return tally_no_memory(error);
	ret = tally_copy_options(&known, sizeof(known), options, error) ?:
	      tally_program_init(&new->plan.program, set, target, error) ?:
	      apply_options(new, target, &known);
	if (ret && error && new->plan.program.error_line) {
		struct gputally_error cause = *error;

		tally_explain(error, "line %u of the catalog: %s", new->plan.program.error_line,
			      cause.message);
	}
	if (ret)
		gputally_calc_free(new);
	else
		*calc = new;
	return ret;
}

void gputally_calc_free(struct gputally_calc *calc)
{
	if (!calc)
		return;
	free(calc->position.edges);
	tally_spans_fini(calc);
	tally_details_fini(calc);
	tally_sums_fini(&calc->totals.whole);
	free(calc->batch_status);
	free(calc->batch_values);
	free(calc->position.previous);
	tally_outputs_fini(&calc->plan);
	tally_steps_fini(&calc->plan);
	tally_program_fini(&calc->plan.program);
	free(calc);
}
