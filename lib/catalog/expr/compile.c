// SPDX-License-Identifier: MIT
/* The expression language, parsed straight into a program by precedence climbing. */
#include <locale.h>
#include <stdlib.h>

#include "parser.h"

#define MAX_DEPTH	100
#define IN_PROGRESS	(-1)

struct operator {
	const char *text;
	int precedence;
	enum op int_op, float_op;
	enum { PLAIN, SWAPPED, LOGICAL, BITWISE } form;
};

/* C's precedence. An operator comes before any that is a prefix of it. */
static const struct operator operators[] = {
	{ "||", 1, OP_OR, OP_NA, LOGICAL },	{ "&&", 2, OP_AND, OP_NA, LOGICAL },
	{ "|", 3, OP_OR, OP_NA, BITWISE },	{ "&", 4, OP_AND, OP_NA, BITWISE },
	{ "==", 5, OP_EQ, OP_FEQ },		{ "!=", 5, OP_NE, OP_FNE },
	{ "<<", 7, OP_SHL, OP_NA, BITWISE },	{ ">>", 7, OP_SHR, OP_NA, BITWISE },
	{ "<=", 6, OP_LE, OP_FLE },		{ ">=", 6, OP_LE, OP_FLE, SWAPPED },
	{ "<", 6, OP_LT, OP_FLT },		{ ">", 6, OP_LT, OP_FLT, SWAPPED },
	{ "+", 8, OP_ADD, OP_FADD },		{ "-", 8, OP_SUB, OP_FSUB },
	{ "*", 9, OP_MUL, OP_FMUL },
	{ "//", 9, OP_DIV, OP_NA },		{ "/", 9, OP_NA, OP_FDIV },
};

static int truth(struct program *program, int node)
{
	return tally_node_combine(program, OP_NE, OP_FNE, node, tally_node_int(program, 0));
}

static int apply_operator(struct parser *parser, const struct operator *op, int left, int right)
{
	struct program *program = parser->program;

	if (op->form == BITWISE && (program->nodes[left].type == GPUTALLY_TYPE_FLOAT ||
				    program->nodes[right].type == GPUTALLY_TYPE_FLOAT))
		return fail(parser, "\"%s\" needs integers: use int()", op->text);
	if (op->form == LOGICAL) {
		left = truth(program, left);
		right = truth(program, right);
	}
	if (op->form == SWAPPED)
		return tally_node_combine(program, op->int_op, op->float_op, right, left);
	return tally_node_combine(program, op->int_op, op->float_op, left, right);
}

static int parse_float(struct parser *parser)
{
	locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL);
	double value;
	char *end;

	if (!c_locale)
		return tally_no_memory(parser->program->error);
	value = strtod_l(parser->at, &end, c_locale);
	freelocale(c_locale);
	if (!isfinite(value))
		return fail(parser, "the number at \"%.30s\" is too large", parser->at);
	parser->at = end;
	return tally_node_float(parser->program, value);
}

static int parse_number(struct parser *parser)
{
	char after_digits = parser->at[strspn(parser->at, DIGITS)];
	long long value;
	char *end;

	if (after_digits && strchr(".eE", after_digits))
		return parse_float(parser);
	errno = 0;
	value = strtoll(parser->at, &end, strncasecmp(parser->at, "0x", 2) != 0 ? 10 : 16);
	if (errno)
		return fail(parser, "the number at \"%.30s\" does not fit in 63 bits", parser->at);
	parser->at = end;
	return tally_node_int(parser->program, value);
}

static int parse_operand(struct parser *parser)
{
	struct program *program = parser->program;
	int node;

	if (++program->depth > MAX_DEPTH) {
		node = fail(parser, "brackets and metrics nest more than %d deep", MAX_DEPTH);
	} else if (accept(parser, '(')) {
		node = expect(parser, ')', tally_parse_expression(parser, 0));
	} else if (accept(parser, '-')) {
		node = parse_operand(parser);
		node = tally_node_combine(program, OP_SUB, OP_FSUB, tally_node_int(program, 0),
					  node);
	} else if (accept(parser, '!')) {
		node = parse_operand(parser);
		node = tally_node_combine(program, OP_EQ, OP_FEQ, tally_node_int(program, 0), node);
	} else if (strspn(parser->at + (*parser->at == '.'), DIGITS)) {
		node = parse_number(parser);
	} else {
		node = tally_parse_name(parser);
	}
	program->depth--;
	return node;
}

static const struct operator *peek_operator(struct parser *parser)
{
	parser->at += strspn(parser->at, BLANKS);
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (!strncmp(parser->at, operators[i].text, strlen(operators[i].text)))
			return &operators[i];
	return NULL;
}

int tally_parse_expression(struct parser *parser, int min_precedence)
{
	int left = parse_operand(parser), right;
	const struct operator *op;

	while (left >= 0 && (op = peek_operator(parser)) && op->precedence > min_precedence) {
		parser->at += strlen(op->text);
		right = tally_parse_expression(parser, op->precedence);
		left = right < 0 ? right : apply_operator(parser, op, left, right);
	}
	return left;
}

/* The innermost failure sets the line. */
static int blame(struct program *program, const struct attribute *attribute, int node)
{
	if (node < 0 && !program->error_line)
		program->error_line = attribute->line;
	return node;
}

static int compile(struct program *program, const struct attribute *expression, bool constants_only)
{
	struct parser parser = { program, expression->text, constants_only };
	int node = tally_parse_expression(&parser, 0);

	if (node >= 0 && *parser.at == ',')
		node = fail_expected(&parser, "an operator (a decimal point is \".\")");
	else if (node >= 0 && *parser.at)
		node = fail_expected(&parser, "an operator");
	return blame(program, expression, node);
}

int tally_compile(struct program *program, const struct attribute *expression)
{
	return compile(program, expression, false);
}

/* Gives the constant 0 or 1, or n/a. A missing "when" counts as true. */
int tally_compile_condition(struct program *program, const struct attribute *when)
{
	int node = when->text ? truth(program, compile(program, when, true)) :
				tally_node_int(program, 1);

	/* Only an overflow is left unfolded. */
	if (node >= 0 && program->nodes[node].op > OP_CONSTANT)
		return tally_node_int(program, INT_NA);
	return node;
}

static int convert_to_declared(struct program *program, const struct attribute *type, int node)
{
	static const char *const types[] = {
		[GPUTALLY_TYPE_INT] = "int", [GPUTALLY_TYPE_FLOAT] = "float",
	};
	int declared;

	if (node < 0 || !type->text)
		return node;
	declared = tally_find_key(types, ARRAY_SIZE(types), type->text);
	if (declared < 0)
		return blame(program, type,
			     tally_fail(program->error, EINVAL,
					"a type is int or float, not \"%.30s\"", type->text));
	return tally_node_convert(program, declared, node);
}

/* Ignores "when": a sum over units may name one that is fused off, and so counts 0. */
int tally_compile_metric(struct program *program, const struct gputally_metric *metric)
{
	const struct attribute *name = &metric->attributes[METRIC_NAME];
	int *slot = &program->metric_nodes[metric - program->set->metrics];
	size_t *cost = &program->metric_work[slot - program->metric_nodes];
	size_t before = program->work + program->repeated_work;
	int node;

	if (!program->target)
		program->repeated_work += *cost < program->work ? *cost : program->work;
	if (*slot > 0)
		return *slot - 1;
	if (*slot == IN_PROGRESS || !metric->attributes[METRIC_VALUE].text)
		return blame(program, name,
			     tally_fail(program->error, EINVAL, "metric %s %s", name->text,
					*slot ? "depends on itself" : "has no value"));

	*slot = IN_PROGRESS;
	node = tally_compile(program, &metric->attributes[METRIC_VALUE]);
	node = convert_to_declared(program, &metric->attributes[METRIC_TYPE], node);
	if (program->columns)
		node = tally_columns_prefer(program, metric, node);
	*slot = node < 0 ? 0 : node + 1;
	*cost = program->work + program->repeated_work - before;
	return node;
}
