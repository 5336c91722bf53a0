// SPDX-License-Identifier: MIT
/*
 * Counts from rocprofiler's columns instead of reports. It has a counter X as X[0], X[1]...,
 * as X_sum or as plain X, and each of those is already summed over the shader engines.
 */
#include <stdlib.h>
#include <string.h>

#include "gpu/target.h"
#include "program.h"

static int node_of(struct program *program, size_t column, enum gputally_type type)
{
	return tally_node_convert(program, type, tally_node_leaf(program, OP_COUNTER,
								 GPUTALLY_TYPE_FLOAT,
								 (int64_t)column));
}

/* The index of the column that is @name and then @suffix, or -1. */
static long find(const struct program *program, const char *name, const char *suffix)
{
	size_t length = strlen(name);

	for (long i = 0; program->columns[i]; i++)
		if (!strncasecmp(program->columns[i], name, length) &&
		    !strcasecmp(program->columns[i] + length, suffix))
			return i;
	return -1;
}

static int64_t constant(const struct program *program, const char *name)
{
	int64_t value;

	return tally_target_number(program->target, name, &value) && value > 0 ? value : 1;
}

/* How many instances @block has at least. The sum of fewer columns is only part of a count. */
static int64_t least_instances(const struct program *program, const struct amd_block *block)
{
	if (block->scope == GPUTALLY_AMD_PER_L2_SLICE)
		return constant(program, "$L2_NUM");
	if (block->scope == GPUTALLY_AMD_PER_CU)
		return constant(program, "$CU_NUM") / constant(program, "$SE_NUM");
	if (block->scope == GPUTALLY_AMD_PER_L1_SLICE)
		return AMD_L1_SLICES;
	return block->scope == GPUTALLY_AMD_PER_L2_ARBITER ? 2 : 1;
}

/* Adds an element for each column "@name[N]". Returns 1 if no instance is missing, else 0. */
static int add_instances(struct program *program, const struct amd_block *block, const char *name)
{
	int16_t others = amd_has_engines(block) ? AXIS_SUMMED : AXIS_NONE;
	size_t length = strlen(name);
	int64_t count = 0, highest = -1;

	for (size_t i = 0; program->columns[i]; i++) {
		const char *column = program->columns[i];
		struct element element = { { others, others } };
		long number;
		char *end;
		int ret;

		if (strncasecmp(column, name, length) != 0 || column[length] != '[')
			continue;
		number = strtol(column + length + 1, &end, 10);
		if (number < 0 || number > INT16_MAX || strcmp(end, "]") != 0)
			continue;
		element.at[AXIS_NUMBER] = (int16_t)number;
		element.node = node_of(program, i, GPUTALLY_TYPE_INT);
		ret = tally_element_add(program, element);
		if (ret)
			return ret;
		highest = number > highest ? number : highest;
		count++;
	}
	return count == highest + 1 && count >= least_instances(program, block);
}

static int counter_named(struct program *program, const struct amd_block *block, const char *name)
{
	size_t first = program->element_count;
	int complete = add_instances(program, block, name), whole;
	long total = find(program, name, "");

	if (complete < 0)
		return complete;
	if (total < 0)
		total = find(program, name, "_sum");
	if (total >= 0)
		whole = node_of(program, total, GPUTALLY_TYPE_INT);
	else if (complete)
		whole = tally_elements_sum(program, first);
	else
		whole = tally_node_no_column(program, name, first < program->element_count);

	if (first < program->element_count)
		return tally_node_instances(program, first, (struct instances){
			whole, .additive = true, .partial = !complete });
	/* A GPU of several dies has even its global blocks several times. */
	if (total < 0 ||
	    (block->scope == GPUTALLY_AMD_PER_GPU && constant(program, "$XCC_NUM") == 1))
		return whole;
	return tally_node_summed(program, whole, true);
}

/* An event's column is named after a metric whose value is just that event, or as in "SQ:4". */
int tally_columns_event(struct program *program, const struct amd_block *block, uint32_t number)
{
	char raw[GPUTALLY_NAME_SIZE + 16];
	int node = -1;

	snprintf(raw, sizeof(raw), "%s:%u", block->name, number);
	for (size_t i = 0; i < program->set->metric_count; i++) {
		const struct attribute *attributes = program->set->metrics[i].attributes;

		if (strcasecmp(attributes[METRIC_VALUE].text, raw) != 0)
			continue;
		node = counter_named(program, block, attributes[METRIC_NAME].text);
		if (node < 0 || program->nodes[node].op != OP_NA)
			return node;
	}
	if (node >= 0 && find(program, raw, "") < 0)
		return node;
	return counter_named(program, block, raw);
}

/*
 * The column of a derived metric, or else @formula. Such a column may not add up,
 * so totals come from the formula all the same.
 */
int tally_columns_prefer(struct program *program, const struct gputally_metric *metric, int formula)
{
	const char *value = metric->attributes[METRIC_VALUE].text;
	long column = find(program, metric->attributes[METRIC_NAME].text, "");
	bool is_event = strchr(value, ':') && !value[strspn(value, NAME_CHARACTERS ":")];
	const struct instances *list = tally_instances_of(program, formula);
	int whole;

	if (formula < 0 || column < 0 || is_event)
		return formula;
	whole = tally_node_rows_or_total(program,
					 node_of(program, column, program->nodes[formula].type),
					 tally_node_whole(program, formula));
	return list ? tally_instances_with_whole(program, *list, whole) : whole;
}

/* A column that no metric describes, or -ENOENT. */
int tally_columns_bare(struct program *program, const char *name)
{
	long column = find(program, name, "");

	if (column < 0)
		return -ENOENT;
	return tally_node_rows_or_total(program, node_of(program, column, GPUTALLY_TYPE_FLOAT),
					tally_node_na(program, GPUTALLY_TYPE_FLOAT,
						      "no catalog says if this column adds up"));
}
