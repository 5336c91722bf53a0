// SPDX-License-Identifier: MIT
/* What a calc puts out: the chosen metrics, and perhaps each of their instances. */
#include <stdlib.h>
#include <string.h>

#include "plan.h"

#define LABEL_SIZE	32
#define MAX_NAMES	8192
#define MAX_OUTPUTS	32768

/* A metric that is in no set: one instance of a metric, or a counter asked for by name. */
struct own_metric {
	struct gputally_metric metric;
	struct own_metric *next;
	char name[];
};

/* Its name is @name and then @suffix. Its other attributes are those of @model, if not NULL. */
static const struct gputally_metric *own_metric(struct plan *plan,
						const struct gputally_metric *model,
						const char *name, const char *suffix)
{
	size_t size = strlen(name) + strlen(suffix) + 1;
	struct own_metric *own = calloc(1, sizeof(*own) + size);

	if (!own)
		return NULL;
	snprintf(own->name, size, "%s%s", name, suffix);
	if (model)
		own->metric = *model;
	else if (strpbrk(name, ":["))
		own->metric.attributes[METRIC_UNIT].text = "events";
	own->metric.set = plan->program.set;
	own->metric.attributes[METRIC_NAME].text = own->name;
	own->metric.attributes[METRIC_VALUE].text = own->name;
	own->next = plan->own_metrics;
	plan->own_metrics = own;
	return &own->metric;
}

void tally_outputs_fini(struct plan *plan)
{
	for (struct own_metric *own = plan->own_metrics, *next; own; own = next) {
		next = own->next;
		free(own);
	}
	free(plan->outputs);
}

static int append(struct plan *plan, const struct gputally_metric *metric, int node,
		  int window)
{
	struct output *output = NULL;

	if (plan->output_count == MAX_OUTPUTS)
		return tally_fail(plan->program.error, E2BIG,
				  "the metrics have more than %d instances: ask for fewer",
				  MAX_OUTPUTS);
	if (metric)
		output = tally_append(&plan->outputs, &plan->output_count, sizeof(*output));
	if (!output)
		return tally_no_memory(plan->program.error);
	output->metric = metric;
	output->type = plan->program.nodes[node].type;
	output->node = node;
	output->window_node = window;
	output->has_witnesses = plan->program.has_witnesses;
	output->needs_wave_cycles = plan->program.needs_wave_cycles;
	return 0;
}

/* Writes an instance's place, such as "[se1.3]". Returns false if it has none on any axis. */
static bool label_of(const struct element *element, char label[LABEL_SIZE])
{
	static const char *const prefixes[AXES] = { "die", "se", "sa", "" };
	int length = 0;

	for (size_t axis = 0; axis < AXES; axis++)
		if (element->at[axis] >= 0)
			length += sprintf(label + length, "%c%s%d", length ? '.' : '[',
					  prefixes[axis], element->at[axis]);
	sprintf(label + length, "]");
	return length;
}

static int append_instances(struct plan *plan, const struct gputally_metric *metric,
			    const struct instances *list, int window)
{
	const char *name = metric->attributes[METRIC_NAME].text, *event = strchr(name, ':') ?: "";
	char stem[MAX_NAME_LENGTH + 1], suffix[LABEL_SIZE + MAX_NAME_LENGTH];
	int ret = 0;

	/* The label takes the place of any selector, so that the name can be asked for. */
	snprintf(stem, sizeof(stem), "%.*s", (int)strcspn(name, "[:"), name);
	for (size_t i = 0; i < list->count && !ret; i++) {
		const struct element *element = &plan->program.elements[list->first + i];

		if (!label_of(element, suffix))
			continue;
		snprintf(suffix + strlen(suffix), MAX_NAME_LENGTH, "%s", event);
		ret = append(plan, own_metric(plan, metric, stem, suffix), element->node, window);
	}
	return ret;
}

/* The node of @metric's upper bound. It has the type of the value @node, and is n/a with it. */
static int maximum_of(struct program *program, const struct gputally_metric *metric, int node)
{
	const struct attribute *max = &metric->attributes[METRIC_MAX];
	enum gputally_type type;

	if (node < 0 || program->nodes[node].op == OP_NA)
		return node;
	type = program->nodes[node].type;
	if (!max->text)
		return tally_node_na(program, type, "it has no upper bound");
	return tally_node_convert(program, type, tally_compile(program, max));
}

static int add_output(struct plan *plan, const struct gputally_metric *metric, int node)
{
	struct program *program = &plan->program;
	const struct instances *list;
	int whole, window, ret;

	if (plan->maxima && metric)
		node = maximum_of(program, metric, node);
	whole = tally_node_whole(program, node);
	list = tally_instances_of(program, node);
	/* Each instance has the same events, even where they do not add up. */
	window = node < 0 ? node : tally_node_window_open(program, list ?
		program->elements[list->first].node : node);
	ret = window < 0 ? window : append(plan, metric, whole, window);
	if (ret || !plan->per_instance || !list)
		return ret;
	return append_instances(plan, metric, list, window);
}

/* @node, unless the metric's "when" rules it out. */
static int if_present(struct program *program, const struct gputally_metric *metric, int node)
{
	const struct attribute *when = &metric->attributes[METRIC_WHEN];
	int condition = node < 0 ? node : tally_compile_condition(program, when);

	if (condition < 0)
		return condition;
	if (tally_node_is_false(program, condition))
		return tally_node_na(program, program->nodes[node].type,
				     "absent from this GPU, as it needs %s", when->text);
	if (program->nodes[condition].op == OP_NA)
		return tally_node_convert(program, program->nodes[node].type, condition);
	return node;
}

static int add_by_default(struct plan *plan, const struct gputally_metric *metric)
{
	struct program *program = &plan->program;
	int node = tally_compile_metric(program, metric);
	int condition = tally_compile_condition(program, &metric->attributes[METRIC_WHEN]);

	if (node >= 0 && (tally_node_is_false(program, condition) ||
			  program->nodes[tally_node_whole(program, node)].uncounted))
		return 0;
	return add_output(plan, metric, if_present(program, metric, node));
}

static int add_by_name(struct plan *plan, const char *name)
{
	struct program *program = &plan->program;
	size_t stem = strcspn(name, "[");
	const struct gputally_metric *metric = tally_set_lookup(program->set, name, stem);
	int node = tally_compile_name(program, name);

	if (metric)
		node = if_present(program, metric, node);
	if (node < 0)
		return node;
	if (!metric || name[stem])
		metric = own_metric(plan, metric, name, "");

	for (size_t i = 0; metric && i < plan->output_count; i++)
		if (!strcmp(plan->outputs[i].metric->attributes[METRIC_NAME].text,
			    metric->attributes[METRIC_NAME].text))
			return 0;
	return add_output(plan, metric, node);
}

/* Haswell's reports have no clocks, but its sets count them. */
static int clocks_of(struct program *program)
{
	static const struct attribute intel = { "GPU_CLOCK[0]" }, amd = { "GRBM:0" };
	const struct gputally_metric *metric = gputally_set_find(program->set, "GpuCoreClocks");
	int node = tally_compile(program, program->amd.generation ? &amd : &intel);

	if (node >= 0 && program->nodes[node].op == OP_NA && metric)
		node = tally_node_whole(program, tally_compile_metric(program, metric));
	return tally_node_convert(program, GPUTALLY_TYPE_INT, node);
}

/* Spans need the core's clocks for their frequency. Unless @wanted, any step stands in. */
int tally_outputs_add_clocks(struct plan *plan, bool wanted)
{
	plan->clocks_node = wanted ? clocks_of(&plan->program) : plan->outputs[0].node;
	return plan->clocks_node < 0 ? plan->clocks_node : 0;
}

int tally_outputs_choose(struct plan *plan, const char *names)
{
	const struct gputally_set *set = plan->program.set;
	char name[MAX_NAME_LENGTH + 1];
	int ret = 0;

	for (size_t i = 0; !names && !ret && i < set->metric_count; i++)
		ret = add_by_default(plan, &set->metrics[i]);
	for (size_t i = 0; names && !ret && tally_next_name(&names, name); i++)
		ret = i < MAX_NAMES ? add_by_name(plan, name) :
		      tally_fail(plan->program.error, E2BIG, "a list has at most %d metrics",
				 MAX_NAMES);
	if (!ret && !plan->output_count)
		return tally_fail(plan->program.error, ENOENT, "there is no metric to calculate");
	return ret;
}
