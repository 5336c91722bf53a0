// SPDX-License-Identifier: MIT
/* Making a calc: compile the chosen metrics, and keep only the nodes that they need. */
#include <stdlib.h>
#include <string.h>

#include "calc.h"
#include "gpu/target.h"

static void add_step(struct gputally_calc *calc, size_t index, struct step **step_of)
{
	const struct node *node = &calc->program.nodes[index];
	struct step *step = &calc->steps[calc->step_count++];

	step_of[index] = step;
	step->node = node;
	for (size_t i = 0; node->op > OP_COUNTER && i < ARRAY_SIZE(step->operands); i++)
		step->operands[i] = step_of[node->operands[i]];
	if (node->op == OP_COUNTER)
		calc->counters[calc->counter_count++] = step;
}

static struct step *keep(struct step *step)
{
	step->is_kept = true;
	return step;
}

/* @needed and @step_of have a zeroed element for each node. */
static int plan_steps(struct gputally_calc *calc, bool *needed, struct step **step_of)
{
	const struct program *program = &calc->program;
	size_t count = 0;

	for (size_t i = 0; i < calc->output_count; i++) {
		needed[calc->outputs[i].node] = true;
		needed[calc->outputs[i].window_node] = true;
	}
	needed[calc->clocks_node] = true;
	tally_mark_operands(program, needed);
	for (size_t i = 0; i < program->node_count; i++)
		count += needed[i];

	calc->steps = calloc(count, sizeof(*calc->steps));
	calc->counters = calloc(count, sizeof(struct step *));
	if (!calc->steps || !calc->counters)
		return -ENOMEM;
	for (size_t i = 0; i < program->node_count; i++)
		if (needed[i])
			add_step(calc, i, step_of);
	for (size_t i = 0; i < calc->output_count; i++) {
		calc->outputs[i].step = keep(step_of[calc->outputs[i].node]);
		calc->outputs[i].window = keep(step_of[calc->outputs[i].window_node]);
	}
	calc->clocks = keep(step_of[calc->clocks_node]);
	if (tally_storage_init(calc))
		return -ENOMEM;

	for (size_t i = 0; i < calc->output_count; i++) {
		calc->batch_values[i] = calc->outputs[i].step->column;
		calc->batch_status[i] = calc->outputs[i].status;
	}
	return calc->path ? tally_ranged_init(calc) : 0;
}

static int allocate(struct gputally_calc *calc)
{
	struct step **step_of = calloc(calc->program.node_count, sizeof(struct step *));
	bool *needed = calloc(calc->program.node_count, sizeof(*needed));
	int ret = -ENOMEM;

	calc->previous = malloc(calc->layout.report_size + 1);
	calc->batch_values = calloc(calc->output_count, sizeof(union gputally_value *));
	calc->batch_status = calloc(calc->output_count, sizeof(*calc->batch_status));
	if (step_of && needed && calc->previous && calc->batch_values && calc->batch_status)
		ret = plan_steps(calc, needed, step_of) ?: tally_sums_init(&calc->whole, calc);
	free(needed);
	free(step_of);

	calc->batch = (struct gputally_batch){
		.start_ns = calc->edges_ns,
		.end_ns = calc->edges_ns + 1,
		.flags = calc->flags,
		.values = calc->batch_values,
		.status = calc->batch_status,
	};
	return ret ? tally_no_memory(calc->program.error) : 0;
}

static int read_target(struct gputally_calc *calc, const struct gputally_target *target,
		       struct gputally_error *error)
{
	const struct amd_gpu *amd = &calc->program.amd;

	calc->format = tally_format_of(target);
	if (!calc->format && gputally_target_get(target, "format"))
		return tally_fail(error, ENOTSUP, "report format %s needs a newer libgputally",
				  gputally_target_get(target, "format"));
	if (!calc->format ||
	    !tally_target_number(target, "$GpuTimestampFrequency", &calc->timestamp_hz) ||
	    calc->timestamp_hz <= 0 || calc->timestamp_hz > UINT32_MAX)
		return tally_fail(error, ENODATA,
				  "the GPU's description lacks its report format or clock: use a stream's");
	calc->safe_gap_ticks = calc->format->safe_gap_ns / NSEC_PER_MSEC * calc->timestamp_hz /
			       MSEC_PER_SEC ?: UINT64_MAX;
	tally_times_init(calc);

	calc->layout = *calc->format;
	calc->format = &calc->layout;
	if (amd->generation ? calc->layout.id != GPUTALLY_FORMAT_AMD_PMU :
			      calc->layout.id == GPUTALLY_FORMAT_AMD_PMU)
		return tally_fail(error, EINVAL, "a %s does not write %s reports", amd->chip,
				  calc->layout.name);
	if (amd->generation)
		calc->layout.report_size = tally_amd_report_size(amd);
	calc->id_layout = tally_id_layout(target);
	return tally_simd_choose(&calc->path, error);
}

static int apply_flags(struct gputally_calc *calc, uint64_t flags)
{
	struct gputally_error *error = calc->program.error;

	if (flags >= GPUTALLY_CALC_IN_TURNS << 1)
		return tally_fail(error, E2BIG, "an option needs a newer libgputally");
	if (calc->takes_rows && (flags & ~(GPUTALLY_CALC_PER_INSTANCE | GPUTALLY_CALC_MAXIMA)))
		return tally_fail(error, ENOTSUP,
				  "columns of counts have no context, marker or span");
	if ((flags & GPUTALLY_CALC_BY_CONTEXT) && (flags & GPUTALLY_CALC_BY_MARKER))
		return tally_fail(error, EINVAL, "totals go by context or by marker, not by both");
	calc->per_instance = flags & GPUTALLY_CALC_PER_INSTANCE;
	calc->maxima = flags & GPUTALLY_CALC_MAXIMA;
	calc->by_marker = flags & GPUTALLY_CALC_BY_MARKER;
	calc->in_turns = flags & GPUTALLY_CALC_IN_TURNS;
	return 0;
}

static int apply_options(struct gputally_calc *calc, const struct gputally_target *target,
			 const struct gputally_calc_options *options)
{
	struct gputally_error *error = calc->program.error;
	uint64_t flags = options->flags;
	int ret;

	calc->takes_rows = options->columns;
	calc->program.columns = options->columns;
	ret = apply_flags(calc, flags) ?:
	      (calc->takes_rows ? 0 : read_target(calc, target, error)) ?:
	      tally_set_check_fit(calc->program.set, target, error) ?:
	      tally_outputs_choose(calc, options->metrics) ?:
	      tally_outputs_add_clocks(calc, flags & GPUTALLY_CALC_SPANS) ?:
	      allocate(calc);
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
	      tally_program_init(&new->program, set, target, error) ?:
	      apply_options(new, target, &known);
	if (ret && error && new->program.error_line) {
		struct gputally_error cause = *error;

		tally_explain(error, "line %u of the catalog: %s", new->program.error_line,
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
	free(calc->edges);
	tally_spans_fini(calc);
	tally_details_fini(calc);
	tally_sums_fini(&calc->whole);
	free(calc->batch_status);
	free(calc->batch_values);
	free(calc->previous);
	tally_outputs_fini(calc);
	free(calc->strips);
	free(calc->counters);
	free(calc->storage);
	free(calc->steps);
	tally_program_fini(&calc->program);
	free(calc);
}
