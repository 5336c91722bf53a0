// SPDX-License-Identifier: MIT
/* The expression language, parsed straight into a program by precedence climbing. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "calc/format.h"
#include "program.h"
#include "target.h"

#define MAX_DEPTH	100
#define DIGITS		"0123456789"
#define IN_PROGRESS	(-1)

struct parser {
	struct program *program;
	const char *at;
	bool constants_only;
};

/*
 * @int_op is used if both operands are integers, and otherwise @float_op.
 * Where there is only one, the operands are converted to suit it.
 */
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

#define fail(parser, ...)	tally_fail((parser)->program->error, EINVAL, __VA_ARGS__)

static int parse_expression(struct parser *parser, int min_precedence);

static int fail_expected(struct parser *parser, const char *what)
{
	if (!*parser->at)
		return fail(parser, "expected %s at the end of the expression", what);
	return fail(parser, "expected %s at \"%.30s\"", what, parser->at);
}

static bool accept(struct parser *parser, char character)
{
	parser->at += strspn(parser->at, BLANKS);
	if (*parser->at != character)
		return false;
	parser->at++;
	return true;
}

static int expect(struct parser *parser, char character, int node)
{
	const char quoted[] = { '"', character, '"', '\0' };

	return node < 0 || accept(parser, character) ? node : fail_expected(parser, quoted);
}

static int combine(struct program *program, enum op int_op, enum op float_op, int left, int right)
{
	bool both_int;

	if (left < 0 || right < 0)
		return left < 0 ? left : right;
	both_int = program->nodes[left].type == GPUTALLY_TYPE_INT &&
		   program->nodes[right].type == GPUTALLY_TYPE_INT;
	return tally_node_binary(program, float_op == OP_NA || (both_int && int_op != OP_NA) ?
				 int_op : float_op, left, right);
}

static int truth(struct program *program, int node)
{
	return combine(program, OP_NE, OP_FNE, node, tally_node_int(program, 0));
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
	return combine(program, op->int_op, op->float_op, op->form == SWAPPED ? right : left,
		       op->form == SWAPPED ? left : right);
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

static int parse_call(struct parser *parser, const char *name)
{
	bool is_min = !strcasecmp(name, "min"), is_int = !strcasecmp(name, "int");
	int node;

	if (is_int || !strcasecmp(name, "float"))
		return tally_node_convert(parser->program,
					  is_int ? GPUTALLY_TYPE_INT : GPUTALLY_TYPE_FLOAT,
					  expect(parser, ')', parse_expression(parser, 0)));
	if (!is_min && strcasecmp(name, "max") != 0)
		return fail(parser, "unknown function %s(): there are min, max, int and float",
			    name);

	node = expect(parser, ',', parse_expression(parser, 0));
	while (node >= 0) {
		node = combine(parser->program, is_min ? OP_MIN : OP_MAX,
			       is_min ? OP_FMIN : OP_FMAX, node, parse_expression(parser, 0));
		if (!accept(parser, ','))
			break;
	}
	return expect(parser, ')', node);
}

static int parse_counter(struct parser *parser, const char *bank)
{
	const struct report_format *format = tally_format_of(parser->program->target);
	unsigned long index;
	char *end;
	int counter;

	parser->at += strspn(parser->at, BLANKS);
	if (!strspn(parser->at, DIGITS))
		return fail_expected(parser, "a counter's number");
	index = strtoul(parser->at, &end, 10);
	parser->at = end;
	if (!accept(parser, ']'))
		return fail_expected(parser, "\"]\"");

	counter = tally_format_find(format, bank, index);
	if (counter < 0)
		return tally_node_na(parser->program, GPUTALLY_TYPE_INT,
				     "this GPU's reports have no counter %s[%lu]", bank, index);
	return tally_node_counter(parser->program, counter);
}

static int parse_name(struct parser *parser)
{
	size_t sigil = *parser->at == '$';
	size_t length = sigil + strspn(parser->at + sigil, NAME_CHARACTERS);
	struct program *program = parser->program;
	const struct gputally_metric *metric;
	char name[MAX_NAME_LENGTH + 1];
	int64_t value;

	if (length == sigil || length > MAX_NAME_LENGTH)
		return fail_expected(parser, "a number, a name or \"(\"");
	snprintf(name, sizeof(name), "%.*s", (int)length, parser->at);
	parser->at += length;

	if (name[0] == '$' && tally_target_number(program->target, name, &value))
		return tally_node_int(program, value);
	if (name[0] == '$')
		return tally_node_na(program, GPUTALLY_TYPE_INT, "%s is not known for this GPU",
				     name);
	if (accept(parser, '('))
		return parse_call(parser, name);
	if (parser->constants_only)
		return fail(parser, "\"when\" can use $constants, but not %s", name);
	if (accept(parser, '['))
		return parse_counter(parser, name);

	metric = gputally_set_find(program->set, name);
	if (!metric)
		return fail(parser,
			    "the set has no metric %s (a constant is $NAME, a counter A[0])", name);
	return tally_compile_metric(program, metric);
}

static int parse_operand(struct parser *parser)
{
	struct program *program = parser->program;
	int node;

	if (++program->depth > MAX_DEPTH) {
		node = fail(parser, "brackets and metrics nest more than %d deep", MAX_DEPTH);
	} else if (accept(parser, '(')) {
		node = expect(parser, ')', parse_expression(parser, 0));
	} else if (accept(parser, '-')) {
		node = parse_operand(parser);
		node = combine(program, OP_SUB, OP_FSUB, tally_node_int(program, 0), node);
	} else if (accept(parser, '!')) {
		node = parse_operand(parser);
		node = combine(program, OP_EQ, OP_FEQ, tally_node_int(program, 0), node);
	} else if (strspn(parser->at + (*parser->at == '.'), DIGITS)) {
		node = parse_number(parser);
	} else {
		node = parse_name(parser);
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

static int parse_expression(struct parser *parser, int min_precedence)
{
	int left = parse_operand(parser), right;
	const struct operator *op;

	while (left >= 0 && (op = peek_operator(parser)) && op->precedence > min_precedence) {
		parser->at += strlen(op->text);
		right = parse_expression(parser, op->precedence);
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
	int node = parse_expression(&parser, 0);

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

/* Gives the constant 0 or 1, or n/a. No condition is a true one. */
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
	int node;

	if (*slot > 0)
		return *slot - 1;
	if (*slot == IN_PROGRESS || !metric->attributes[METRIC_VALUE].text)
		return blame(program, name,
			     tally_fail(program->error, EINVAL, "metric %s %s", name->text,
					*slot ? "depends on itself" : "has no value"));

	*slot = IN_PROGRESS;
	node = tally_compile(program, &metric->attributes[METRIC_VALUE]);
	node = convert_to_declared(program, &metric->attributes[METRIC_TYPE], node);
	*slot = node < 0 ? 0 : node + 1;
	return node;
}
