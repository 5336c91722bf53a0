// SPDX-License-Identifier: MIT
/*
 * Counts from rocprofiler's columns instead of reports. It has a counter X as X[0], X[1]...,
 * as X_sum or as plain X, and each of those is already summed over the shader engines.
 */
#include <stdlib.h>
#include <string.h>

#include "gpu/target.h"
#include "program.h"

#define LOW_RES_ACCUMULATOR	1	/* the event SQ_ACCUM_PREV */

/* As program.columns, this stands for a file that has the sum of every event. */
static const char *const every_event[] = { NULL };

static bool has_flag(const struct program *program, size_t column, uint8_t flag)
{
	return program->column_flags && (program->column_flags[column] & flag);
}

static int node_of(struct program *program, size_t column, enum gputally_type type)
{
	if (has_flag(program, column, GPUTALLY_COLUMN_FRACTIONS))
		type = GPUTALLY_TYPE_FLOAT;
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
		struct element element = { { AXIS_NONE, others, others } };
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
	return count && count == highest + 1 && count >= least_instances(program, block);
}

/*
 * Each die of a GPU has its own global blocks, and a column holds the sum of their counts.
 * All dies work on a dispatch from its start to its end, so each is given an equal share.
 */
static int share_among_dies(struct program *program, int whole)
{
	int64_t dies = constant(program, "$XCC_NUM");
	struct element each = { NO_PLACE };

	if (dies == 1)
		return whole;
	each.node = tally_node_combine(program, OP_DIV, OP_FDIV, whole,
				       tally_node_int(program, dies));
	return tally_element_add(program, each) ?:
	       tally_node_instances(program, program->element_count - 1,
				    (struct instances){ whole, .additive = true });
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
	if (total < 0)
		return whole;
	if (block->scope == GPUTALLY_AMD_PER_GPU)
		return share_among_dies(program, whole);
	return tally_node_summed(program, whole, true);
}

/*
 * An event's column is named after a metric whose value is just that event, or as in "SQ:4".
 * The column of an accumulator is named after the level that it follows, @after, plus a suffix.
 */
int tally_columns_event(struct program *program, const char *block_name, uint32_t number,
			uint32_t after)
{
	/* rocprofiler counts blocks that the module does not know. They may have instances. */
	static const struct amd_block unknown = { .scope = GPUTALLY_AMD_PER_ENGINE };
	const struct amd_block *block =
		tally_amd_block_named(program->amd.generation, block_name) ?: &unknown;
	const char *suffix = after == NO_EVENT ? "" :
			     number == LOW_RES_ACCUMULATOR ? "_ACCUM_LOW_RES" : "_ACCUM";
	char raw[MAX_NAME_LENGTH + 16], name[sizeof(raw) + 16];
	int node = -1;

	if (program->columns == every_event)
		return tally_node_summed(program, tally_node_counter(program, 0), true);

	snprintf(raw, sizeof(raw), "%s:%u", block_name, after == NO_EVENT ? number : after);
	for (size_t i = 0; i < program->set->metric_count; i++) {
		const struct attribute *attributes = program->set->metrics[i].attributes;

		if (strcasecmp(attributes[METRIC_VALUE].text, raw) != 0)
			continue;
		snprintf(name, sizeof(name), "%s%s", attributes[METRIC_NAME].text, suffix);
		node = counter_named(program, block, name);
		if (node < 0 || program->nodes[node].op != OP_NA)
			return node;
	}
	if (node >= 0 && find(program, raw, suffix) < 0)
		return node;
	snprintf(name, sizeof(name), "%s%s", raw, suffix);
	return counter_named(program, block, name);
}

/* Whether @node is a sum of counters times constants. @is_sum says that of each earlier node. */
static bool is_weighted_sum(const struct program *program, const struct node *node,
			    const bool *is_sum)
{
	bool left = is_sum[node->operands[0]], right = is_sum[node->operands[1]];
	bool by_constant = program->nodes[node->operands[1]].op == OP_CONSTANT;

	switch (node->op) {
	case OP_COUNTER:
		return true;
	case OP_TO_FLOAT:
		return left;
	case OP_ADD:
	case OP_SUB:
	case OP_FADD:
	case OP_FSUB:
		return left && right;
	case OP_MUL:
	case OP_FMUL:
		return (left && by_constant) ||
		       (right && program->nodes[node->operands[0]].op == OP_CONSTANT);
	case OP_FDIV:
		return left && by_constant;
	default:
		return false;
	}
}

/* Returns 1 if the values of @metric in several rows add up to its total, and otherwise 0. */
static int adds_up(struct program *program, const struct gputally_metric *metric)
{
	struct program trial;
	bool *is_sum = NULL;
	int ret = tally_program_init(&trial, program->set, program->target, program->error);

	trial.columns = every_event;
	trial.work = program->work;
	ret = ret ?: tally_node_whole(&trial, tally_compile_metric(&trial, metric));
	program->work = trial.work;
	if (ret >= 0) {
		is_sum = calloc(trial.node_count, sizeof(*is_sum));
		for (size_t i = 0; is_sum && i < trial.node_count; i++)
			is_sum[i] = is_weighted_sum(&trial, &trial.nodes[i], is_sum);
		ret = is_sum ? is_sum[ret] : tally_no_memory(program->error);
	}
	free(is_sum);
	tally_program_fini(&trial);
	return ret;
}

/*
 * The column of a derived metric, or else @formula. Totals come from the formula all the same,
 * unless the file lacks the formula's counters and the column adds up.
 */
int tally_columns_prefer(struct program *program, const struct gputally_metric *metric, int formula)
{
	const char *value = metric->attributes[METRIC_VALUE].text;
	long column = find(program, metric->attributes[METRIC_NAME].text, "");
	bool is_event = strchr(value, ':') && !value[strspn(value, NAME_CHARACTERS ":")];
	const struct instances *list = tally_instances_of(program, formula);
	int in_rows, total = tally_node_whole(program, formula), summable = 0, whole;

	if (formula < 0 || column < 0 || is_event)
		return formula;
	if (program->nodes[total].op == OP_NA)
		summable = adds_up(program, metric);
	in_rows = summable < 0 ? summable : node_of(program, column, program->nodes[formula].type);
	if (in_rows < 0)
		return in_rows;
	whole = summable ? in_rows :
		tally_node_rows_or_total(program, in_rows,
					 tally_node_convert(program, program->nodes[in_rows].type,
							    total));
	return list ? tally_instances_with_whole(program, *list, whole) : whole;
}

/* A column that no metric describes, or -ENOENT. The length of a row counts as one, GpuTime. */
int tally_columns_bare(struct program *program, const char *name)
{
	long column = find(program, name, "");

	if (column < 0)
		return strcasecmp(name, "GpuTime") ? -ENOENT :
						     tally_node_counter(program, DURATION_COLUMN);
	if (has_flag(program, column, GPUTALLY_COLUMN_ADDS_UP))
		return node_of(program, column, GPUTALLY_TYPE_INT);
	return tally_node_rows_or_total(program, node_of(program, column, GPUTALLY_TYPE_FLOAT),
					tally_node_na(program, GPUTALLY_TYPE_FLOAT,
						      "no catalog says if this column adds up"));
}
