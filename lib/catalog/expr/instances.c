// SPDX-License-Identifier: MIT
/*
 * Values that have instances. An AMD GPU has many copies of most blocks, and each copy, or
 * instance, counts for itself. Instances exist only while compiling: struct instances lists an
 * ordinary node for each, and an operation on the list becomes that operation on each node.
 */
#include <string.h>

#include "program.h"

#define MAX_ELEMENTS	(1 << 18)
#define ALREADY_SUMMED	"it needs each instance of a counter, and they are not all known"

const struct instances *tally_instances_of(const struct program *program, int node)
{
	if (node < 0 || program->nodes[node].op != OP_INSTANCES)
		return NULL;
	return &program->instance_lists[program->nodes[node].value.as_int];
}

int tally_node_whole(const struct program *program, int node)
{
	const struct instances *list = tally_instances_of(program, node);

	return list ? list->whole : node;
}

int tally_element_add(struct program *program, struct element element)
{
	struct element *slot;

	if (element.node < 0)
		return element.node;
	if (program->element_count == MAX_ELEMENTS)
		return tally_fail(program->error, EINVAL,
				  "the metrics have more than %d values of single instances",
				  MAX_ELEMENTS);
	slot = tally_append(&program->elements, &program->element_count, sizeof(*slot));
	if (!slot)
		return tally_no_memory(program->error);
	*slot = element;
	return 0;
}

/* Makes a node of the elements that were added from @first on. @like gives the other fields. */
int tally_node_instances(struct program *program, size_t first, struct instances like)
{
	struct instances *list;

	if (like.whole < 0)
		return like.whole;
	list = tally_append(&program->instance_lists, &program->instance_list_count, sizeof(*list));
	if (!list)
		return tally_no_memory(program->error);
	*list = like;
	list->first = first;
	list->count = program->element_count - first;
	return tally_node_leaf(program, OP_INSTANCES, program->nodes[like.whole].type,
			       (int64_t)program->instance_list_count - 1);
}

/* Makes a node that has the elements of @list, but the node @whole as its overall value. */
int tally_instances_with_whole(struct program *program, struct instances list, int whole)
{
	int node;

	list.whole = whole;
	node = tally_node_instances(program, list.first, list);
	if (node >= 0)
		program->instance_lists[program->instance_list_count - 1].count = list.count;
	return node;
}

/* The sum of the elements from @first on. */
int tally_elements_sum(struct program *program, size_t first)
{
	int sum = program->elements[first].node;

	while (++first < program->element_count)
		sum = tally_node_combine(program, OP_ADD, OP_FADD, sum,
					 program->elements[first].node);
	return sum;
}

/* Makes a node for a value that has instances, when only its overall value @whole is known. */
int tally_node_summed(struct program *program, int whole, bool additive)
{
	int16_t die = program->amd.other_die_count ? AXIS_SUMMED : AXIS_NONE;
	const struct element all = { { die, AXIS_SUMMED, AXIS_SUMMED, AXIS_SUMMED }, whole };

	return tally_element_add(program, all) ?:
	       tally_node_instances(program, program->element_count - 1,
				    (struct instances){ whole, additive });
}

int tally_instances_convert(struct program *program, enum gputally_type type, int operand)
{
	struct instances list = *tally_instances_of(program, operand);
	size_t first = program->element_count;

	for (size_t i = 0; i < list.count; i++) {
		struct element element = program->elements[list.first + i];
		int ret;

		element.node = tally_node_convert(program, type, element.node);
		ret = tally_element_add(program, element);
		if (ret)
			return ret;
	}
	list.whole = tally_node_convert(program, type, list.whole);
	list.additive &= type == GPUTALLY_TYPE_FLOAT;
	return tally_node_instances(program, first, list);
}

static bool same_instances(const struct program *program, const struct instances *a,
			   const struct instances *b)
{
	for (size_t i = 0; i < a->count && a->count == b->count; i++)
		if (memcmp(program->elements[a->first + i].at, program->elements[b->first + i].at,
			   sizeof(program->elements->at)) != 0)
			return false;
	return a->count == b->count;
}

static bool stays_additive(enum op op, const struct instances *left, const struct instances *right)
{
	if (op == OP_ADD || op == OP_SUB || op == OP_FADD || op == OP_FSUB)
		return left && right && left->additive && right->additive;
	if (op == OP_MUL || op == OP_FMUL)
		return !left != !right && (left ?: right)->additive;
	return op == OP_FDIV && left && !right && left->additive;
}

/* Applies @op to each instance. At least one of @left and @right has instances. */
int tally_instances_binary(struct program *program, enum op op, int left, int right)
{
	const struct instances *of_left = tally_instances_of(program, left);
	const struct instances *of_right = tally_instances_of(program, right);
	const struct instances *shape = of_left ?: of_right;
	bool additive = stays_additive(op, of_left, of_right);
	size_t first = program->element_count;
	/* No list is appended before the return, so the pointers above stay valid. */
	int whole = tally_node_binary(program, op, tally_node_whole(program, left),
				      tally_node_whole(program, right));

	if (whole < 0 || !shape || program->nodes[of_left ? right : left].op == OP_NA)
		return whole;
	if (of_left && of_right && !same_instances(program, of_left, of_right))
		return tally_node_summed(program, whole, additive);

	for (size_t i = 0; i < shape->count; i++) {
		struct element element = program->elements[shape->first + i];
		int a = of_left ? program->elements[of_left->first + i].node : left;
		int b = of_right ? program->elements[of_right->first + i].node : right;
		int ret;

		element.node = tally_node_binary(program, op, a, b);
		ret = tally_element_add(program, element);
		if (ret)
			return ret;
	}
	return tally_node_instances(program, first, (struct instances){
		whole, additive, shape->partial || (of_right && of_right->partial) });
}

static bool is_summed_along(const struct element *element, unsigned int axes)
{
	for (size_t axis = 0; axis < AXES; axis++)
		if ((axes & 1U << axis) && element->at[axis] == AXIS_SUMMED)
			return true;
	return false;
}

static bool has_other_axis(const struct element *element, unsigned int axes)
{
	for (size_t axis = 0; axis < AXES; axis++)
		if (!(axes & 1U << axis) && element->at[axis] >= 0)
			return true;
	return false;
}

/* An engine with one array has array 0, and a block with one instance there has number 0. */
static bool matches(const struct element *element, const int16_t wanted[AXES])
{
	for (size_t axis = 0; axis < AXES; axis++) {
		bool is_only = element->at[axis] == AXIS_NONE && axis > AXIS_ENGINE &&
			       element->at[AXIS_ENGINE] != AXIS_NONE;

		if (wanted[axis] != AXIS_NONE && wanted[axis] != (is_only ? 0 : element->at[axis]))
			return false;
	}
	return true;
}

/* rocprofiler calls the counter of a global block X[0] as well. */
static bool is_whole_counter(const struct program *program, int node, const int16_t wanted[AXES])
{
	if (program->nodes[node].op == OP_TO_INT)
		node = program->nodes[node].operands[0];
	return program->amd.generation && program->nodes[node].op == OP_COUNTER &&
	       tally_is_plain_number(wanted) && !wanted[AXIS_NUMBER];
}

/* The instances of @operand at @wanted, in which AXIS_NONE stands for any. */
int tally_instances_select(struct program *program, int operand, const int16_t wanted[AXES])
{
	const struct instances *list = tally_instances_of(program, operand);
	size_t first = program->element_count;
	enum gputally_type type;
	unsigned int axes = 0;
	int ret = 0, whole;

	if (operand < 0 || program->nodes[operand].op == OP_NA)
		return operand;
	if (is_whole_counter(program, operand, wanted))
		return operand;
	type = program->nodes[operand].type;
	for (size_t axis = 0; axis < AXES; axis++)
		axes |= (wanted[axis] != AXIS_NONE) << axis;
	if (list &&
	    (is_summed_along(&program->elements[list->first], axes) ||
	     (list->partial && has_other_axis(&program->elements[list->first], axes))))
		return tally_node_na(program, type, ALREADY_SUMMED);

	for (size_t i = 0; list && i < list->count && !ret; i++)
		if (matches(&program->elements[list->first + i], wanted))
			ret = tally_element_add(program, program->elements[list->first + i]);
	if (ret)
		return ret;
	if (!list || first == program->element_count)
		return tally_node_na(program, type, "this GPU has no such instance");
	if (first + 1 == program->element_count &&
	    !is_summed_along(&program->elements[first], ALL_AXES))
		return program->elements[first].node;
	if (list->additive || first + 1 == program->element_count)
		whole = tally_elements_sum(program, first);
	else
		whole = tally_node_na(program, type,
				      "it is no count, so its instances do not add up");
	return tally_node_instances(program, first, (struct instances){ whole, list->additive });
}

static bool in_same_group(const struct element *a, const struct element *b, unsigned int axes)
{
	for (size_t axis = 0; axis < AXES; axis++)
		if (!(axes & 1U << axis) && a->at[axis] != b->at[axis])
			return false;
	return true;
}

/* The result of a reduction, given the node @total that combines its @count values. */
static int finish(struct program *program, enum reduction how, int total, int64_t count)
{
	if (how == REDUCE_COUNT)
		return tally_node_int(program, count);
	if (how == REDUCE_AVG)
		return tally_node_binary(program, OP_FDIV, total, tally_node_int(program, count));
	return total;
}

/* Reduces one group: the elements whose place differs from @member's along @axes alone. */
static int reduce_group(struct program *program, const struct instances *list,
			const struct element *member, enum reduction how, unsigned int axes)
{
	enum op int_op = how == REDUCE_MIN ? OP_MIN : how == REDUCE_MAX ? OP_MAX : OP_ADD;
	enum op float_op = how == REDUCE_MIN ? OP_FMIN : how == REDUCE_MAX ? OP_FMAX : OP_FADD;
	int64_t count = 0;
	int total = 0;

	if (how == REDUCE_SUM && axes == ALL_AXES && list->additive)
		return list->whole;
	if ((is_summed_along(member, axes) && (how != REDUCE_SUM || !list->additive)) ||
	    (list->partial && has_other_axis(member, ~axes)))
		return finish(program, how == REDUCE_AVG ? how : REDUCE_SUM,
			      tally_node_na(program, program->nodes[member->node].type,
					    ALREADY_SUMMED), 1);

	for (size_t i = 0; i < list->count; i++) {
		const struct element *element = &program->elements[list->first + i];

		if (in_same_group(element, member, axes))
			total = count++ ? tally_node_combine(program, int_op, float_op, total,
							     element->node) : element->node;
	}
	return finish(program, how, total, count);
}

static bool has_group(const struct program *program, size_t first, const struct element *member,
		      unsigned int axes)
{
	for (; first < program->element_count; first++)
		if (in_same_group(&program->elements[first], member, axes))
			return true;
	return false;
}

int tally_instances_reduce(struct program *program, int operand, enum reduction how,
			   unsigned int axes)
{
	const struct instances *list = tally_instances_of(program, operand);
	size_t first = program->element_count;
	int whole;

	if (operand < 0)
		return operand;
	if (how == REDUCE_COUNT && program->nodes[operand].op == OP_NA)
		return tally_node_convert(program, GPUTALLY_TYPE_INT, operand);
	if (!list)
		return finish(program, how, operand, 1);

	for (size_t axis = 0; axis < AXES; axis++)
		if (program->elements[list->first].at[axis] == AXIS_NONE)
			axes |= 1U << axis;
	whole = reduce_group(program, list, &program->elements[list->first], how, ALL_AXES);
	if (axes == ALL_AXES)
		return whole;

	for (size_t i = 0; i < list->count; i++) {
		struct element group = program->elements[list->first + i];
		int ret;

		if (has_group(program, first, &group, axes))
			continue;
		group.node = reduce_group(program, list, &group, how, axes);
		for (size_t axis = 0; axis < AXES; axis++)
			if (axes & 1U << axis)
				group.at[axis] = AXIS_NONE;
		ret = tally_element_add(program, group);
		if (ret)
			return ret;
	}
	return tally_node_instances(program, first, (struct instances){
		whole, list->additive && how == REDUCE_SUM, list->partial });
}
