// SPDX-License-Identifier: MIT
/* A metric's formula, with all that it is made of and, from a recording, their values. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "import/dispatches/dispatches.h"
#include "measure/replay.h"
#include "output/output.h"
#include "select/select.h"

#define MAX_PARTS	1024
#define IN_NAMES	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789$"

enum role { METRIC, CONSTANT, COUNTER, ROLES };

struct breakdown {
	const struct gputally_set *set;
	const struct gputally_target *target;
	struct gputally_calc *calc;	/* of every part but the constants, if there are samples */
	struct kernel_totals totals;	/* the same, from rocprofiler's results */
	struct formula_part {
		char name[NAME_SIZE];
		enum role role;
	} parts[MAX_PARTS];
	size_t count;
};

static void add_part(struct breakdown *breakdown, const char *name, enum role role)
{
	struct formula_part *part = breakdown->parts;

	for (; part < breakdown->parts + breakdown->count; part++)
		if (!strcmp(part->name, name))
			return;
	if (breakdown->count++ == MAX_PARTS)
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

/*
 * Adds the constants, counters and metrics that @formula names. The library has checked
 * the formula, so every other word in it is a number, a function or an axis.
 */
static void add_operands(struct breakdown *breakdown, const char *formula)
{
	int until_accumulator = 0;
	char name[NAME_SIZE];

	while (next_operand(&formula, name)) {
		const struct gputally_metric *metric = find_metric(breakdown->set, name);
		bool is_call = formula[strspn(formula, " \t")] == '(';

		/* Skip the event in accumulate(): its bare name is not the counter that is read. */
		if (until_accumulator && !--until_accumulator)
			continue;
		if (!strcasecmp(name, "accumulate") && is_call)
			until_accumulator = 2;
		else if (*name == '$')
			add_part(breakdown, name, CONSTANT);
		else if (is_raw_counter(name))
			add_part(breakdown, name, COUNTER);
		else if (metric && !is_call)
			add_part(breakdown, gputally_metric_get(metric, "name"), METRIC);
	}
}

static const char *formula_of(const struct breakdown *breakdown, const struct formula_part *part)
{
	if (part->role != METRIC)
		return NULL;
	return gputally_metric_get(gputally_set_find(breakdown->set, part->name), "value");
}

static void take_apart(struct breakdown *breakdown, const struct gputally_metric *metric)
{
	add_part(breakdown, gputally_metric_get(metric, "name"), METRIC);
	for (size_t i = 0; i < breakdown->count; i++)
		add_operands(breakdown, formula_of(breakdown, &breakdown->parts[i]) ?: "");
}

/* The names of the parts that have to be calculated, in a list to free(). */
static char *names_to_calculate(const struct breakdown *breakdown)
{
	char *names = must(calloc(breakdown->count + 1, NAME_SIZE)), *end = names;

	for (size_t i = 0; i < breakdown->count; i++)
		if (breakdown->parts[i].role != CONSTANT)
			end = stpcpy(stpcpy(end, breakdown->parts[i].name), ",");
	return names;
}

/* Returns the exit status. */
static int calculate(struct breakdown *breakdown, struct replay *replay, const char *path)
{
	char *names = names_to_calculate(breakdown);
	struct gputally_error error;
	int ret;

	breakdown->calc = make_calc(path, breakdown->set, breakdown->target, names, 0);
	free(names);

	ret = replay_all(replay, feed_calc, breakdown->calc, &error);
	if (ret)
		warnx("%s: %s; the values cover what comes before", path, error.message);
	return !ret || ret == -ENODATA ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const struct gputally_result *result_named(const struct breakdown *breakdown,
						  const char *name)
{
	struct gputally_calc *calc = breakdown->calc;
	const struct gputally_result *result;

	for (size_t i = 0; calc && (result = gputally_calc_result(calc, i)); i++)
		if (!strcmp(gputally_metric_get(result->metric, "name"), name))
			return breakdown->totals.metrics ? &breakdown->totals.metrics[i].result :
							   result;
	return NULL;
}

static struct explained_part explain_part(const struct breakdown *breakdown,
					  const struct formula_part *part)
{
	static const char *const roles[ROLES] = { "metric", "constant", "counter" };
	struct explained_part explained = {
		.role = roles[part->role],
		.name = part->name,
		.formula = formula_of(breakdown, part),
		.is_constant = part->role == CONSTANT,
	};

	if (explained.is_constant)
		explained.constant = gputally_target_get(breakdown->target, part->name);
	else
		explained.result = result_named(breakdown, part->name);
	return explained;
}

static void print_explanation(const struct breakdown *breakdown,
			      const struct gputally_metric *metric, const struct printer *printer)
{
	struct explanation explanation = {
		.metric = { sizeof(explanation.metric) },
		.set = gputally_set_get(breakdown->set, "name"),
		.chip = gputally_target_get(breakdown->target, "chip"),
		.parts = must(calloc(breakdown->count, sizeof(*explanation.parts))),
	};

	if (gputally_metric_describe(metric, &explanation.metric, NULL))
		must(NULL);
	for (enum role role = METRIC; role < ROLES; role++)
		for (size_t i = 0; i < breakdown->count; i++)
			if (breakdown->parts[i].role == role)
				explanation.parts[explanation.count++] =
					explain_part(breakdown, &breakdown->parts[i]);
	printer->explanation(&explanation);
	free(explanation.parts);
}

static const struct gputally_metric *metric_to_explain(const struct gputally_set *set,
						       const char *name)
{
	check_metrics(set, name);
	if (!gputally_set_find(set, name))
		bad_usage(&explain_command, "give the name of one metric, not \"%s\"", name);
	return gputally_set_find(set, name);
}

static int explain_profile(const struct options *options)
{
	struct profile *profile = profile_open(options->operands + 1, options);
	const struct gputally_metric *metric;
	struct breakdown breakdown = { profile->set, profile->target };
	char *names;

	metric = metric_to_explain(profile->set, options->operands[0]);
	take_apart(&breakdown, metric);
	names = names_to_calculate(&breakdown);
	profile_choose_metrics(profile, names, 0, 0);
	breakdown.calc = profile->calc;
	breakdown.totals = profile_totals(profile);
	print_explanation(&breakdown, metric, options->printer);
	warn_of_profile(profile, &breakdown.totals);

	free(breakdown.totals.metrics);
	free(names);
	profile_close(profile);
	return EXIT_SUCCESS;
}

static int explain_recording_or_gpu(const struct options *options)
{
	struct breakdown breakdown = {};
	const char *name = options->operands[0], *path = options->operands[1];
	struct gputally_catalog *catalog = load_catalogs(options);
	struct replay replay = {};
	const struct gputally_metric *metric;
	struct subject subject = {};
	int status = EXIT_SUCCESS;

	if (path) {
		replay_open(&replay, path);
		replay_choose_run(&replay, options);
		breakdown.target = gputally_recording_target(replay.recording);
		breakdown.set = set_of_recording(catalog, replay.recording, options);
	} else {
		subject_open(&subject, options);
		breakdown.target = subject.target;
		complete_extensions(with_known_sets(catalog), subject.target, NULL);
		breakdown.set = set_with(catalog, subject.target, options->set, name);
	}
	metric = metric_to_explain(breakdown.set, name);
	take_apart(&breakdown, metric);
	if (path)
		status = calculate(&breakdown, &replay, path);
	print_explanation(&breakdown, metric, options->printer);
	if (path)
		warn_of_gaps(&(struct results){ .calc = breakdown.calc });

	gputally_calc_free(breakdown.calc);
	replay_close(&replay);
	subject_close(&subject);
	gputally_catalog_free(catalog);
	return status;
}

static int run_explain(const struct options *options)
{
	char *const *paths = options->operands + 1;

	if (*paths && is_profile_for(&explain_command, paths, options))
		return explain_profile(options);
	return explain_recording_or_gpu(options);
}

const struct command explain_command = {
	.name = "explain",
	.synopsis = "METRIC [FILE... | -d DEV | --chip gfx90a] [-s SET]",
	.purpose = "Show a metric's formula and constants, and a recording's raw counts for it",
	.examples = "explain EuActive run.rec",
	.options = OPTIONS(OPT_DEVICE, OPT_SET, OPT_CATALOG, OPT_FORMAT, OPT_SOURCE, OPT_CHIP,
			   OPT_SYSINFO, OPT_KERNEL, OPT_RUN, OPT_FROM, OPT_UNTIL),
	.prints = DOCUMENT_EXPLANATION,
	.operand = "the metric",
	.max_operands = INT_MAX,
	.run = run_explain,
};
