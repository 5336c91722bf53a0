// SPDX-License-Identifier: MIT
/* A metric's formula, with all that it is made of and, from a recording, their values. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "output/output.h"

#define MAX_PARTS	1024
#define IN_NAMES	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789$"

enum role { METRIC, CONSTANT, COUNTER, ROLES };

struct explanation {
	const struct gputally_set *set;
	const struct gputally_target *target;
	struct gputally_calc *calc;	/* of every part but the constants, if there are samples */
	struct part {
		char name[NAME_SIZE];
		enum role role;
	} parts[MAX_PARTS];
	size_t count;
};

static void add_part(struct explanation *explanation, const char *name, enum role role)
{
	struct part *part = explanation->parts;

	for (; part < explanation->parts + explanation->count; part++)
		if (!strcmp(part->name, name))
			return;
	if (explanation->count++ == MAX_PARTS)
		errx(1, "the formula has more than %d parts", MAX_PARTS);
	snprintf(part->name, sizeof(part->name), "%s", name);
	part->role = role;
}

/* Copies the next operand, with its subscript and event but no blanks. False at the end. */
static bool next_operand(const char **formula, char name[NAME_SIZE])
{
	const char *at = *formula + strcspn(*formula, IN_NAMES), *end = at + strspn(at, IN_NAMES);
	size_t length = 0;

	if (end[strspn(end, " \t")] == '[')
		end = strchr(end, ']') + 1;
	if (end[strspn(end, " \t")] == ':') {
		end += strspn(end, " \t:");
		end += strspn(end, IN_NAMES);
	}
	*formula = end;
	for (; at < end && length + 1 < NAME_SIZE; at++)
		if (!strchr(" \t", *at))
			name[length++] = *at;
	name[length] = '\0';
	return length;
}

/* The library has checked the formula. What is none of these is a number, function or axis. */
static void add_operands(struct explanation *explanation, const char *formula)
{
	int until_accumulator = 0;
	char name[NAME_SIZE];

	while (next_operand(&formula, name)) {
		const struct gputally_metric *metric = find_metric(explanation->set, name);
		bool is_call = formula[strspn(formula, " \t")] == '(';

		/* An accumulator's event alone does not say which of them it is. */
		if (until_accumulator && !--until_accumulator)
			continue;
		if (!strcasecmp(name, "accumulate") && is_call)
			until_accumulator = 2;
		else if (*name == '$')
			add_part(explanation, name, CONSTANT);
		else if (is_raw_counter(name))
			add_part(explanation, name, COUNTER);
		else if (metric && !is_call)
			add_part(explanation, gputally_metric_get(metric, "name"), METRIC);
	}
}

static const char *formula_of(const struct explanation *explanation, const struct part *part)
{
	if (part->role != METRIC)
		return NULL;
	return gputally_metric_get(gputally_set_find(explanation->set, part->name), "value");
}

static void take_apart(struct explanation *explanation, const struct gputally_metric *metric)
{
	add_part(explanation, gputally_metric_get(metric, "name"), METRIC);
	for (size_t i = 0; i < explanation->count; i++)
		add_operands(explanation, formula_of(explanation, &explanation->parts[i]) ?: "");
}

static void calculate(struct explanation *explanation, struct replay *replay, const char *path)
{
	char *names = must(calloc(explanation->count, NAME_SIZE)), *end = names;
	struct gputally_error error;
	int ret;

	for (size_t i = 0; i < explanation->count; i++)
		if (explanation->parts[i].role != CONSTANT)
			end = stpcpy(stpcpy(end, explanation->parts[i].name), ",");
	explanation->calc = make_calc(path, explanation->set, explanation->target, names, 0);
	free(names);

	ret = replay_all(replay, feed_calc, explanation->calc, &error);
	if (ret == -ENODATA)
		warnx("%s: %s; the values cover what comes before", path, error.message);
	else if (ret)
		errx(1, "%s: %s", path, error.message);
}

static const char *value_of(const struct explanation *explanation, const struct part *part,
			    enum format format, char text[CELL_SIZE])
{
	const struct gputally_result *result;

	if (part->role == CONSTANT)
		return gputally_target_get(explanation->target, part->name) ?:
		       format == FORMAT_TABLE ? "not known" : NULL;
	for (size_t i = 0;
	     explanation->calc && (result = gputally_calc_result(explanation->calc, i)); i++)
		if (!strcmp(gputally_metric_get(result->metric, "name"), part->name))
			return format_value(text, format, result->type, result->status,
					    result->value);
	return NULL;
}

static void print_explanation(const struct explanation *explanation,
			      const struct gputally_metric *metric, enum format format)
{
	static const char *const columns[] = { "role", "name", "value", "formula", NULL };
	static const char *const roles[ROLES] = { "metric", "constant", "counter" };
	struct gputally_metric_info info = { sizeof(info) };
	struct table table = { columns, .numeric = 1 << 2 };
	const char *set = gputally_set_get(explanation->set, "name");
	char text[CELL_SIZE];

	for (enum role role = METRIC; role < ROLES; role++)
		for (const struct part *part = explanation->parts;
		     part < explanation->parts + explanation->count; part++)
			if (part->role == role)
				table_add(&table, roles[role], part->name,
					  value_of(explanation, part, format, text),
					  formula_of(explanation, part));

	if (gputally_metric_describe(metric, &info, NULL))
		must(NULL);
	if (format == FORMAT_JSON) {
		print_json(json_pack("{s:s, s:s, s:s, s:s, s:o}", "metric", info.name, "set", set,
				     "description", info.description, "unit", info.unit, "parts",
				     table_to_json(&table)), JSON_INDENT(2));
		putchar('\n');
	} else if (format == FORMAT_CSV) {
		table_print_csv(&table);
	} else {
		printf("%s, of set %s on %s%s%s\n%s\n\n", info.name, set,
		       gputally_target_get(explanation->target, "chip"), *info.unit ? ", in " : "",
		       info.unit, info.description);
		table_print(&table);
	}
	table_free(&table);
}

static int run_explain(const struct options *options)
{
	struct explanation explanation = {};
	const char *name = options->operands[0], *path = options->operands[1];
	struct gputally_catalog *catalog = load_catalogs(options);
	struct replay replay = {};
	const struct gputally_metric *metric;
	struct subject subject = {};

	if (path) {
		replay_open(&replay, path);
		explanation.target = gputally_recording_target(replay.recording);
		explanation.set = set_of_recording(catalog, replay.recording, options);
	} else {
		subject_open(&subject, options);
		explanation.target = subject.target;
		explanation.set = set_with(with_known_sets(catalog), subject.target, options->set,
					   name);
	}
	check_metrics(explanation.set, name);
	metric = gputally_set_find(explanation.set, name);
	if (!metric)
		bad_usage(&explain_command, "give the name of one metric, not \"%s\"", name);

	take_apart(&explanation, metric);
	if (path)
		calculate(&explanation, &replay, path);
	print_explanation(&explanation, metric, options->format);
	if (path)
		warn_of_gaps(&(struct results){ .calc = explanation.calc });

	gputally_calc_free(explanation.calc);
	replay_close(&replay);
	subject_close(&subject);
	gputally_catalog_free(catalog);
	return EXIT_SUCCESS;
}

const struct command explain_command = {
	.name = "explain",
	.synopsis = "METRIC [RECORDING | -d DEV | --chip gfx90a] [-s SET]",
	.purpose = "Show a metric's formula and constants, and a recording's raw counts for it",
	.examples = "explain EuActive run.rec",
	.options = "dsCFDK",
	.operand = "the metric",
	.max_operands = 2,
	.run = run_explain,
};
