// SPDX-License-Identifier: MIT
/* The operands that begin with a name: constants, calls, counters, events and metrics. */
#include <stdlib.h>

#include "gpu/format.h"
#include "gpu/target.h"
#include "parser.h"

static const char *const axis_names[AXES] = { "die", "se", "sa", "instance" };

static bool read_name(struct parser *parser, char name[MAX_NAME_LENGTH + 1])
{
	const char *at = parser->at + strspn(parser->at, BLANKS);
	size_t sigil = *at == '$', length = sigil + strspn(at + sigil, NAME_CHARACTERS);

	if (length == sigil || length > MAX_NAME_LENGTH)
		return false;
	snprintf(name, MAX_NAME_LENGTH + 1, "%.*s", (int)length, at);
	parser->at = at + length;
	return true;
}

/* A larger one is @most, which no hardware has. Negative after a failure. */
static int read_number(struct parser *parser, const char *what, int most)
{
	unsigned long number;
	char *end;

	parser->at += strspn(parser->at, BLANKS);
	if (!strspn(parser->at, DIGITS))
		return fail_expected(parser, what);
	number = strtoul(parser->at, &end, 10);
	parser->at = end;
	return number < (unsigned long)most ? (int)number : most;
}

/* "over se sa", or nothing for all. Returns a bit for each. */
static int parse_axes(struct parser *parser)
{
	char name[MAX_NAME_LENGTH + 1];
	const char *start = parser->at;
	int axes = 0;

	if (!read_name(parser, name) || strcasecmp(name, "over") != 0) {
		parser->at = start;
		return ALL_AXES;
	}
	while (read_name(parser, name)) {
		int axis = tally_find_key(axis_names, AXES, name);

		if (axis < 0)
			return fail(parser, "the axes are die, se, sa and instance, not %s", name);
		axes |= 1 << axis;
	}
	return axes ?: fail_expected(parser, "die, se, sa or instance");
}

static int parse_reduction(struct parser *parser, enum reduction how)
{
	bool is_min = how == REDUCE_MIN;
	int node = tally_parse_expression(parser, 0), axes;

	if (node < 0)
		return node;
	if ((!is_min && how != REDUCE_MAX) || !accept(parser, ',')) {
		axes = parse_axes(parser);
		return axes < 0 ? axes : tally_instances_reduce(parser->program, node, how, axes);
	}
	do {
		node = tally_node_combine(parser->program, is_min ? OP_MIN : OP_MAX,
					  is_min ? OP_FMIN : OP_FMAX, node,
					  tally_parse_expression(parser, 0));
	} while (node >= 0 && accept(parser, ','));
	return node;
}

/* "BLOCK:event". Returns the event. */
static int read_event(struct parser *parser, char block[MAX_NAME_LENGTH + 1])
{
	if (!read_name(parser, block) || !accept(parser, ':'))
		return fail_expected(parser, "an event such as SQ:5");
	return read_number(parser, "an event's number", INT32_MAX);
}

static int parse_accumulation(struct parser *parser)
{
	char block[MAX_NAME_LENGTH + 1], other[MAX_NAME_LENGTH + 1];
	int level = expect(parser, ',', read_event(parser, block));
	int accumulator = level < 0 ? level : read_event(parser, other);

	if (accumulator < 0)
		return accumulator;
	if (strcasecmp(block, other) != 0 || parser->constants_only)
		return fail(parser, "accumulate() takes two events of one block, in a value");
	return tally_node_event(parser->program, block, accumulator, level);
}

static int parse_call(struct parser *parser, const char *name)
{
	static const char *const reductions[] = {
		[REDUCE_SUM] = "sum", [REDUCE_AVG] = "avg", [REDUCE_MIN] = "min",
		[REDUCE_MAX] = "max", [REDUCE_COUNT] = "count",
	};
	int how = tally_find_key(reductions, ARRAY_SIZE(reductions), name);
	bool is_int = !strcasecmp(name, "int");

	if (how >= 0)
		return parse_reduction(parser, how);
	if (!strcasecmp(name, "accumulate"))
		return parse_accumulation(parser);
	if (is_int || !strcasecmp(name, "float"))
		return tally_node_convert(parser->program,
					  is_int ? GPUTALLY_TYPE_INT : GPUTALLY_TYPE_FLOAT,
					  tally_parse_expression(parser, 0));
	return fail(parser,
		    "unknown function %s(): there are min, max, sum, avg, count, accumulate, int and float",
		    name);
}

/* What follows "[", as in "3]" or "die2.se1.sa0.3]". */
static int parse_selector(struct parser *parser, int16_t at[AXES])
{
	for (size_t axis = 0; axis < AXES; axis++)
		at[axis] = AXIS_NONE;
	do {
		int axis = 0, number;

		parser->at += strspn(parser->at, BLANKS);
		while (axis < AXIS_NUMBER &&
		       strncasecmp(parser->at, axis_names[axis], strlen(axis_names[axis])) != 0)
			axis++;
		parser->at += axis < AXIS_NUMBER ? strlen(axis_names[axis]) : 0;
		number = read_number(parser, "a counter's number", INT16_MAX);
		if (number < 0)
			return number;
		at[axis] = (int16_t)number;
	} while (accept(parser, '.'));
	return expect(parser, ']', 0);
}

static int node_of_counter(struct program *program, const char *bank, const int16_t at[AXES])
{
	bool is_plain = tally_is_plain_number(at);
	int counter = tally_format_find(tally_set_format(program->set, program->target), bank,
					at[AXIS_NUMBER]);

	if (program->columns && is_plain && !strcasecmp(bank, "GPU_TIME") && !at[AXIS_NUMBER])
		return tally_node_counter(program, DURATION_COLUMN);
	if (counter < 0 || !is_plain || program->columns)
		return tally_node_na(program, GPUTALLY_TYPE_INT,
				     "this GPU's reports have no counter %s[%d]", bank,
				     at[AXIS_NUMBER]);
	return tally_node_counter(program, counter);
}

static int parse_event(struct parser *parser, const char *block)
{
	int event = read_number(parser, "an event's number", INT32_MAX);

	return event < 0 ? event : tally_node_event(parser->program, block, event, NO_EVENT);
}

static int parse_subscripted(struct parser *parser, const char *name)
{
	struct program *program = parser->program;
	const struct gputally_metric *metric = gputally_set_find(program->set, name);
	int16_t at[AXES];
	int ret = parse_selector(parser, at);

	if (ret)
		return ret;
	if (accept(parser, ':'))
		return tally_instances_select(program, parse_event(parser, name), at);
	if (!metric || tally_is_bank(name))
		return node_of_counter(program, name, at);
	return tally_instances_select(program, tally_compile_metric(program, metric), at);
}

int tally_parse_name(struct parser *parser)
{
	struct program *program = parser->program;
	const struct gputally_metric *metric;
	char name[MAX_NAME_LENGTH + 1];
	int64_t value;

	if (!read_name(parser, name))
		return fail_expected(parser, "a number, a name or \"(\"");
	if (name[0] == '$' && tally_target_number(program->target, name, &value))
		return tally_node_int(program, value);
	if (name[0] == '$')
		return tally_node_na(program, GPUTALLY_TYPE_INT, "%s is not known for this GPU",
				     name);
	if (accept(parser, '('))
		return expect(parser, ')', parse_call(parser, name));
	if (parser->constants_only)
		return fail(parser, "\"when\" can use $constants, but not %s", name);
	if (accept(parser, '['))
		return parse_subscripted(parser, name);
	if (accept(parser, ':'))
		return parse_event(parser, name);

	metric = gputally_set_find(program->set, name);
	if (!metric)
		return fail(parser,
			    "the set has no metric %s (a constant is $NAME, a counter A[0])", name);
	return tally_compile_metric(program, metric);
}

/* Whether @name is a counter, or picks instances of one or of a metric. */
static bool is_raw_or_selection(const struct program *program, const char *name)
{
	char stem[MAX_NAME_LENGTH + 1];
	size_t length = strspn(name, NAME_CHARACTERS);

	if (name[strspn(name, NAME_CHARACTERS "[].:")])
		return false;
	snprintf(stem, sizeof(stem), "%.*s", (int)length, name);
	if (name[length] == '[' && tally_is_bank(stem))
		return true;
	return program->amd.generation &&
	       (strchr(name, ':') ||
		(name[length] == '[' && gputally_set_find(program->set, stem)));
}

/* One of the names that a user asks for. */
int tally_compile_name(struct program *program, const char *name)
{
	const struct gputally_metric *metric = gputally_set_find(program->set, name);
	const struct attribute expression = { name };
	int node;

	if (metric)
		return tally_compile_metric(program, metric);
	if (is_raw_or_selection(program, name))
		return tally_compile(program, &expression);
	node = program->columns ? tally_columns_bare(program, name) : -ENOENT;
	if (node != -ENOENT)
		return node;
	return tally_fail(program->error, ENOENT, "set %s has no metric %s",
			  program->set->attributes[SET_NAME].text, name);
}
