// SPDX-License-Identifier: MIT
/* Making a calc: compile the chosen metrics, and keep only the nodes that they need. */
#include <stdlib.h>
#include <string.h>

#include "calc.h"
#include "target.h"

static int add_output(struct gputally_calc *calc, const struct gputally_metric *metric,
		      bool even_if_absent)
{
	const struct attribute *when = &metric->attributes[METRIC_WHEN];
	struct program *program = &calc->program;
	int condition = tally_compile_condition(program, when);
	int node = condition < 0 ? condition : tally_compile_metric(program, metric);
	enum gputally_type type;
	struct output *output;

	if (node < 0)
		return node;
	type = program->nodes[node].type;
	if (tally_node_is_false(program, condition)) {
		if (!even_if_absent)
			return 0;
		node = tally_node_na(program, type, "absent from this GPU, as it needs %s",
				     when->text);
	} else if (program->nodes[condition].op == OP_NA) {
		node = tally_node_convert(program, type, condition);
	}
	if (node < 0)
		return node;

	for (size_t i = 0; even_if_absent && i < calc->output_count; i++)
		if (calc->outputs[i].metric == metric)
			return 0;
	output = tally_append(&calc->outputs, &calc->output_count, sizeof(*output));
	if (!output)
		return tally_no_memory(program->error);
	output->metric = metric;
	output->type = type;
	output->node = node;
	return 0;
}

static int choose_metrics(struct gputally_calc *calc, const char *names)
{
	const struct gputally_set *set = calc->program.set;
	int ret = 0;

	for (size_t i = 0; !names && !ret && i < set->metric_count; i++)
		ret = add_output(calc, &set->metrics[i], false);

	while (names && !ret && *(names += strspn(names, SEPARATORS))) {
		size_t length = strcspn(names, SEPARATORS);
		const struct gputally_metric *metric = tally_set_lookup(set, names, length);

		if (!metric)
			return tally_fail(calc->program.error, ENOENT, "set %s has no metric %.*s",
					  set->attributes[SET_NAME].text, (int)length, names);
		ret = add_output(calc, metric, true);
		names += length;
	}
	if (!ret && !calc->output_count)
		return tally_fail(calc->program.error, ENOENT, "there is no metric to calculate");
	return ret;
}

static void init_step(struct step *step, const struct node *node, struct step **step_of)
{
	union gputally_value fixed = node->value;

	step->node = node;
	if (node->op == OP_COUNTER)
		return;
	for (size_t i = 0; node->op > OP_COUNTER && i < ARRAY_SIZE(step->operands); i++)
		step->operands[i] = step_of[node->operands[i]];

	if (node->op == OP_NA && node->type == GPUTALLY_TYPE_INT)
		fixed.as_int = INT_NA;
	else if (node->op == OP_NA)
		fixed.as_float = NAN;
	for (size_t row = 0; row < BATCH_ROWS; row++)
		step->column[row] = fixed;
}

/* @needed and @step_of have a zeroed element for each node. */
static int plan_steps(struct gputally_calc *calc, bool *needed, struct step **step_of)
{
	const struct program *program = &calc->program;
	size_t count = 0;

	for (size_t i = 0; i < calc->output_count; i++)
		needed[calc->outputs[i].node] = true;
	for (size_t i = program->node_count; i--;) {
		const struct node *node = &program->nodes[i];

		count += needed[i];
		for (size_t n = 0; needed[i] && node->op > OP_COUNTER && n < 3; n++)
			needed[node->operands[n]] = true;
	}

	calc->steps = reallocarray(NULL, count, sizeof(*calc->steps));
	if (!calc->steps)
		return -ENOMEM;
	for (size_t i = 0; i < program->node_count; i++) {
		if (!needed[i])
			continue;
		step_of[i] = memset(&calc->steps[calc->step_count++], 0, sizeof(*calc->steps));
		init_step(step_of[i], &program->nodes[i], step_of);
	}
	for (size_t i = 0; i < calc->output_count; i++) {
		calc->outputs[i].step = step_of[calc->outputs[i].node];
		calc->batch_values[i] = calc->outputs[i].step->column;
		calc->batch_status[i] = calc->outputs[i].status;
	}
	return 0;
}

static int allocate(struct gputally_calc *calc)
{
	struct step **step_of = calloc(calc->program.node_count, sizeof(struct step *));
	bool *needed = calloc(calc->program.node_count, sizeof(*needed));
	int ret = -ENOMEM;

	calc->previous = malloc(calc->format->report_size);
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
	calc->format = tally_format_of(target);
	if (!calc->format && gputally_target_get(target, "format"))
		return tally_fail(error, ENOTSUP, "report format %s needs a newer libgputally",
				  gputally_target_get(target, "format"));
	if (!calc->format ||
	    !tally_target_number(target, "$GpuTimestampFrequency", &calc->timestamp_hz) ||
	    calc->timestamp_hz <= 0 || calc->timestamp_hz > UINT32_MAX)
		return tally_fail(error, ENODATA,
				  "the GPU's description lacks its report format or clock: use a stream's");
	calc->safe_gap_ticks = calc->format->safe_gap_ns * calc->timestamp_hz / NSEC_PER_SEC ?:
			       UINT64_MAX;
	return 0;
}

static int apply_flags(struct gputally_calc *calc, const struct gputally_target *target,
		       uint64_t flags)
{
	if (flags & ~(uint64_t)(GPUTALLY_CALC_DETAILS | GPUTALLY_CALC_BY_CONTEXT))
		return tally_fail(calc->program.error, E2BIG,
				  "an option needs a newer libgputally");
	return flags ? tally_details_init(calc, target, flags & GPUTALLY_CALC_BY_CONTEXT) : 0;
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
	      read_target(new, target, error) ?:
	      tally_set_check_fit(set, target, error) ?:
	      tally_program_init(&new->program, set, target, error) ?:
	      choose_metrics(new, known.metrics) ?:
	      allocate(new) ?:
	      apply_flags(new, target, known.flags);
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
	tally_details_fini(calc);
	tally_sums_fini(&calc->whole);
	free(calc->batch_status);
	free(calc->batch_values);
	free(calc->previous);
	free(calc->outputs);
	free(calc->steps);
	tally_program_fini(&calc->program);
	free(calc);
}
