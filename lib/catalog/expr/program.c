// SPDX-License-Identifier: MIT
/* Building the graph: sharing, folding, and the spread of n/a. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "program.h"

/* Call tally_program_fini() even after a failure. */
int tally_program_init(struct program *program, const struct gputally_set *set,
		       const struct gputally_target *target, struct gputally_error *error)
{
	*program = (struct program){ .set = set, .target = target, .error = error };
	if (!set)
		return tally_fail_null(error, "set");
	program->metric_nodes = calloc(set->metric_count, sizeof(*program->metric_nodes));
	program->metric_work = calloc(set->metric_count, sizeof(*program->metric_work));
	if (!program->metric_nodes || !program->metric_work)
		return tally_no_memory(error);
	return tally_amd_read_target(target, &program->amd, error);
}

void tally_program_fini(struct program *program)
{
	for (size_t i = 0; i < program->reason_count; i++)
		free(program->reasons[i]);
	free(program->reasons);
	free(program->instance_lists);
	free(program->elements);
	free(program->metric_work);
	free(program->metric_nodes);
	free(program->nodes);
}

static bool same_node(const struct node *a, const struct node *b)
{
	return a->op == b->op && a->type == b->type && a->value.as_int == b->value.as_int &&
	       a->reason == b->reason && a->uncounted == b->uncounted &&
	       !memcmp(a->operands, b->operands, sizeof(a->operands));
}

static int intern(struct program *program, struct node node)
{
	uint64_t hash = node.value.as_int + (uintptr_t)node.reason + node.op;
	struct node *slot;
	int *bucket;

	if (++program->work + program->repeated_work > MAX_WORK)
		return tally_fail(program->error, EINVAL,
				  "written out in full, a set has at most %d operations", MAX_WORK);
	for (size_t i = 0; i < ARRAY_SIZE(node.operands); i++)
		hash = (hash + node.operands[i]) * 0x9e3779b97f4a7c15;
	bucket = &program->buckets[(hash >> 32) % ARRAY_SIZE(program->buckets)];
	for (int i = *bucket; i; i = program->nodes[i - 1].next_in_bucket)
		if (same_node(&program->nodes[i - 1], &node))
			return i - 1;

	if (program->node_count == MAX_NODES)
		return tally_fail(program->error, EINVAL,
				  "a set has at most %d distinct operations", MAX_NODES);
	slot = tally_append(&program->nodes, &program->node_count, sizeof(node));
	if (!slot)
		return tally_no_memory(program->error);
	*slot = node;
	slot->next_in_bucket = *bucket;
	*bucket = (int)program->node_count;
	return *bucket - 1;
}

int tally_node_na(struct program *program, enum gputally_type type, const char *format, ...)
{
	struct node node = { .op = OP_NA, .type = type, .reason = "there is no target" };
	char **reason;
	va_list args;
	int length = -1;

	/* Checking a catalog has no target: it makes many n/a nodes, and shows no reason. */
	if (!program->target)
		return intern(program, node);

	reason = tally_append(&program->reasons, &program->reason_count, sizeof(*reason));
	va_start(args, format);
	if (reason)
		length = vasprintf(reason, format, args);
	va_end(args);
	if (length < 0) {
		program->reason_count -= !!reason;
		return tally_no_memory(program->error);
	}
	node.reason = *reason;
	return intern(program, node);
}

/* With a target, tally_node_na() never shares a node, so this marks no other n/a. */
static int mark_uncounted(struct program *program, int node)
{
	if (node >= 0 && program->target)
		program->nodes[node].uncounted = true;
	return node;
}

int tally_node_uncounted(struct program *program, const char *block, uint32_t event)
{
	return mark_uncounted(program, tally_node_na(program, GPUTALLY_TYPE_INT,
						     "event %s:%u was not counted", block, event));
}

int tally_node_no_column(struct program *program, const char *name, bool has_some)
{
	return mark_uncounted(program,
			      tally_node_na(program, GPUTALLY_TYPE_INT, "the file has %s %s",
					    has_some ? "only some instances of" : "no column for",
					    name));
}

int tally_node_leaf(struct program *program, enum op op, enum gputally_type type, int64_t index)
{
	return intern(program, (struct node){ .op = op, .type = type, .value.as_int = index });
}

static int constant(struct program *program, enum gputally_type type, union gputally_value value)
{
	if (tally_is_na(type, value))
		return tally_node_na(program, type,
				     "it always divides by zero or overflows on this GPU");
	return intern(program, (struct node){ .op = OP_CONSTANT, .type = type, .value = value });
}

int tally_node_int(struct program *program, int64_t value)
{
	return constant(program, GPUTALLY_TYPE_INT, (union gputally_value){ .as_int = value });
}

int tally_node_float(struct program *program, double value)
{
	return constant(program, GPUTALLY_TYPE_FLOAT, (union gputally_value){ .as_float = value });
}

int tally_node_counter(struct program *program, int counter)
{
	return tally_node_leaf(program, OP_COUNTER, GPUTALLY_TYPE_INT, counter);
}

static int operation(struct program *program, enum op op, int a, int b, int c)
{
	struct node node = { .op = op, .type = tally_result_type(op), .operands = { a, b, c } };
	struct node na = { .op = OP_NA, .type = node.type };
	const struct node *nodes = program->nodes;
	union gputally_value folded;
	bool all_constant = true;

	for (size_t i = 0; i < ARRAY_SIZE(node.operands); i++) {
		const struct node *operand = &nodes[node.operands[i]];

		na.reason = na.reason ?: operand->reason;
		na.uncounted |= operand->uncounted;
		all_constant &= operand->op == OP_CONSTANT;
	}
	if (na.reason)
		return intern(program, na);
	if (!all_constant)
		return intern(program, node);

	folded = tally_apply(op, nodes[a].value, nodes[b].value, nodes[c].value);
	/* A product that overflows may yet be divided. */
	if (op == OP_MUL && folded.as_int == INT_NA)
		return intern(program, node);
	return constant(program, node.type, folded);
}

int tally_node_convert(struct program *program, enum gputally_type type, int operand)
{
	if (operand < 0 || program->nodes[operand].type == type)
		return operand;
	if (program->nodes[operand].op == OP_INSTANCES)
		return tally_instances_convert(program, type, operand);
	return operation(program, type == GPUTALLY_TYPE_INT ? OP_TO_INT : OP_TO_FLOAT, operand,
			 operand, operand);
}

/* Converts the operands to the type that @op takes. */
int tally_node_binary(struct program *program, enum op op, int left, int right)
{
	enum gputally_type type = op < OP_TO_FLOAT ? GPUTALLY_TYPE_INT : GPUTALLY_TYPE_FLOAT;
	const struct node *product;

	left = tally_node_convert(program, type, left);
	right = left < 0 ? left : tally_node_convert(program, type, right);
	if (right < 0)
		return right;
	if (program->nodes[left].op == OP_INSTANCES || program->nodes[right].op == OP_INSTANCES)
		return tally_instances_binary(program, op, left, right);

	/* ticks * 1000000000 // hz would overflow after eight minutes. */
	product = &program->nodes[left];
	if (op == OP_DIV && product->op == OP_MUL)
		return operation(program, OP_MUL_DIV, product->operands[0], product->operands[1],
				 right);
	return operation(program, op, left, right, left);
}

/*
 * @int_op is used if both operands are integers, and otherwise @float_op.
 * Where one of them is OP_NA, the operands are converted to suit the other.
 */
int tally_node_combine(struct program *program, enum op int_op, enum op float_op, int left,
		       int right)
{
	bool both_int;

	if (left < 0 || right < 0)
		return left < 0 ? left : right;
	both_int = program->nodes[left].type == GPUTALLY_TYPE_INT &&
		   program->nodes[right].type == GPUTALLY_TYPE_INT;
	return tally_node_binary(program, float_op == OP_NA || (both_int && int_op != OP_NA) ?
				 int_op : float_op, left, right);
}

int tally_node_rows_or_total(struct program *program, int in_rows, int in_total)
{
	if (in_rows < 0 || in_total < 0)
		return in_rows < 0 ? in_rows : in_total;
	return intern(program, (struct node){ OP_ROWS_OR_TOTAL, program->nodes[in_rows].type,
					      { in_rows, in_total, in_rows } });
}

/* @needed has a flag for each node. Also flags every node that a flagged one is made from. */
void tally_mark_operands(const struct program *program, bool *needed)
{
	for (size_t i = program->node_count; i--;)
		for (size_t n = 0; needed[i] && program->nodes[i].op > OP_COUNTER && n < 3; n++)
			needed[program->nodes[i].operands[n]] = true;
}

bool tally_node_is_false(const struct program *program, int node)
{
	return node >= 0 && program->nodes[node].op == OP_CONSTANT &&
	       !program->nodes[node].value.as_int;
}
