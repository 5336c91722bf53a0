// SPDX-License-Identifier: MIT
/* Two recordings side by side, and an exit status that "git bisect run" understands. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "import/dispatches/dispatches.h"
#include "measure/replay.h"
#include "output/output.h"
#include "select/select.h"

#define EXIT_CANNOT_TELL	125	/* git bisect skips such a commit */

struct side {
	struct replay replay;
	struct gputally_calc *calc;
	bool is_whole;
};

struct diff {
	const struct options *options;
	struct side a, b;
	struct comparison comparison;
	bool *limit_was_met;	/* for each: some row had its metric */
	bool exceeded, cannot_tell;
};

static void read_side(struct side *side, const char *path, const struct options *options)
{
	struct gputally_catalog *catalog = load_catalogs(options);
	const struct gputally_totals *totals;
	struct gputally_error error;

	replay_open(&side->replay, path);
	side->calc = calc_of_recording(catalog, &side->replay, options, NULL);
	side->is_whole = !replay_all(&side->replay, feed_calc, side->calc, &error);
	totals = gputally_calc_totals(side->calc);
	if (!side->is_whole)
		warnx("%s: %s; its values cover what comes before", path, error.message);
	else if (totals->end_reason != GPUTALLY_END_CLOSED)
		warnx("%s: the capture ended early, because %s", path,
		      gputally_end_reason_text(totals->end_reason));
	else if (totals->unmeasured_ns)
		warnx("%s: its values leave out a time in which samples were lost", path);
	side->is_whole &= totals->end_reason == GPUTALLY_END_CLOSED && !totals->unmeasured_ns;
}

/* Of the whole run if there are no markers, and otherwise of @marker, or NULL for the rest. */
static const struct gputally_result *find_result(const struct side *side, const char *marker,
						 const char *metric)
{
	const struct gputally_context *group;
	const struct gputally_result *result;
	size_t at = 0;

	while ((group = gputally_calc_context(side->calc, at)) &&
	       strcmp(group->name ?: "", marker ?: "") != 0)
		at++;
	for (size_t i = 0; (group || !at) && (result = gputally_calc_result(side->calc, i)); i++)
		if (!strcmp(gputally_metric_get(result->metric, "name"), metric))
			return group ? gputally_calc_context_result(side->calc, at, i) : result;
	return NULL;
}

static double number_of(const struct gputally_result *result)
{
	return result ? value_to_double(result->type, result->status, result->value) : NAN;
}

/* In percent of @a; infinite if that is 0. */
static double change_of(double a, double b)
{
	return a == b ? 0 : 100 * (b - a) / fabs(a);
}

static void judge(struct diff *diff, const char *marker, const char *metric,
		  double change)
{
	for (size_t i = 0; i < diff->options->limit_count; i++) {
		const struct limit *limit = &diff->options->limits[i];

		if (strcasecmp(limit->metric, metric) != 0)
			continue;
		diff->limit_was_met[i] = true;
		if (isnan(change)) {
			warnx("%s%s%s cannot be compared: one side has no value", metric,
			      marker ? " of " : "", marker ?: "");
			diff->cannot_tell = true;
		} else if (limit->is_drop ? -change > limit->percent : change > limit->percent) {
			warnx("%s%s%s %s by %.3g%%, and the limit is %g%%", metric,
			      marker ? " of " : "", marker ?: "", limit->is_drop ? "fell" : "rose",
			      fabs(change), limit->percent);
			diff->exceeded = true;
		}
	}
}

static void compare(struct diff *diff, const char *marker, const struct gputally_metric *metric)
{
	struct comparison *comparison = &diff->comparison;
	struct change change = { marker, gputally_metric_get(metric, "name"),
				 gputally_metric_get(metric, "unit") };

	change.a = find_result(&diff->a, marker, change.metric);
	change.b = find_result(&diff->b, marker, change.metric);
	change.percent = change_of(number_of(change.a), number_of(change.b));
	if (!(comparison->count & (comparison->count - 1)))
		comparison->changes = must(reallocarray(comparison->changes,
							2 * comparison->count + 1, sizeof(change)));
	comparison->changes[comparison->count++] = change;
	judge(diff, marker, change.metric, change.percent);
}

static const char *first_metric(const struct side *side)
{
	return gputally_metric_get(gputally_calc_result(side->calc, 0)->metric, "name");
}

static void compare_metrics(struct diff *diff, const char *marker)
{
	const struct gputally_result *result;

	for (size_t i = 0; (result = gputally_calc_result(diff->a.calc, i)); i++)
		compare(diff, marker, result->metric);
}

/* The time outside any marker is left out: it is what the script did not mean to measure. */
static void compare_markers(struct diff *diff)
{
	const struct gputally_context *group;

	for (size_t i = 0; (group = gputally_calc_context(diff->a.calc, i))->name; i++)
		compare_metrics(diff, group->name);
	for (size_t i = 0; (group = gputally_calc_context(diff->b.calc, i))->name; i++)
		if (!find_result(&diff->a, group->name, first_metric(&diff->a)))
			compare_metrics(diff, group->name);
	if (!diff->comparison.count)
		warnx("neither recording has a marker: use \"gputally mark\" while recording");
}

static void warn_if_unlike(const struct diff *diff)
{
	const struct gputally_target *a = gputally_recording_target(diff->a.replay.recording);
	const struct gputally_target *b = gputally_recording_target(diff->b.replay.recording);

	if (strcmp(gputally_target_get(a, "chip"), gputally_target_get(b, "chip")) != 0)
		warnx("the recordings are of different chips, %s and %s",
		      gputally_target_get(a, "chip"), gputally_target_get(b, "chip"));
}

static int verdict(const struct diff *diff)
{
	const struct options *options = diff->options;
	bool cannot_tell = diff->cannot_tell;

	if (!options->limit_count)
		return EXIT_SUCCESS;
	for (size_t i = 0; i < options->limit_count; i++) {
		if (!diff->limit_was_met[i])
			warnx("there is no %s to compare", options->limits[i].metric);
		cannot_tell |= !diff->limit_was_met[i];
	}
	/* Part of a run can exceed a limit, or keep to it, for that reason alone. */
	if (!diff->a.is_whole || !diff->b.is_whole)
		return EXIT_CANNOT_TELL;
	return diff->exceeded ? EXIT_FAILURE : cannot_tell ? EXIT_CANNOT_TELL : EXIT_SUCCESS;
}

static bool is_profile(char *path, const struct options *options)
{
	return is_profile_for(&diff_command, (char *[]){ path, NULL }, options);
}

static void diff_profiles(struct diff *diff)
{
	struct comparison *comparison = &diff->comparison;

	/* No limit can be judged between different chips. */
	diff->a.is_whole = compare_profiles(diff->options, comparison);
	diff->b.is_whole = true;
	for (size_t i = 0; i < comparison->count; i++)
		judge(diff, comparison->changes[i].marker, comparison->changes[i].metric,
		      comparison->changes[i].percent);
}

static void diff_recordings(struct diff *diff)
{
	const struct options *options = diff->options;

	if (options->device)
		bad_usage(&diff_command, "-d is for rocprofiler's results");
	read_side(&diff->a, options->operands[0], options);
	read_side(&diff->b, options->operands[1], options);
	warn_if_unlike(diff);
	if (diff->comparison.by_marker)
		compare_markers(diff);
	else
		compare_metrics(diff, NULL);
}

static int run_diff(const struct options *options)
{
	bool by_marker = options->calc_flags & GPUTALLY_CALC_BY_MARKER;
	static struct diff diff;

	if (!options->operands[1])
		bad_usage(&diff_command, "the second recording is missing");
	if (options->calc_flags & GPUTALLY_CALC_BY_CONTEXT)
		bad_usage(&diff_command, "contexts have other ids in each run: use --by marker");
	diff = (struct diff){
		.options = options,
		.comparison.by_marker = by_marker,
		.limit_was_met = must(calloc(options->limit_count + 1, sizeof(bool))),
	};
	if (is_profile(options->operands[0], options) || is_profile(options->operands[1], options))
		diff_profiles(&diff);
	else
		diff_recordings(&diff);

	options->printer->comparison(&diff.comparison);
	return verdict(&diff);
}

const struct command diff_command = {
	.name = "diff",
	.synopsis = "A B [-m A,B] [--by marker|kernel] [--fail-above METRIC=5%]",
	.purpose =
		"Compare the totals of two recordings, and fail if a metric has changed too much",
	.examples = "diff old.rec new.rec --by marker --fail-above GpuCoreClocks=5%",
	.options = OPTIONS(OPT_SET, OPT_METRICS, OPT_BY, OPT_CATALOG, OPT_FORMAT, OPT_PER_INSTANCE,
			   OPT_FAIL_ABOVE, OPT_FAIL_BELOW, OPT_SYSINFO, OPT_KERNEL, OPT_DEVICE),
	.prints = DOCUMENT_COMPARISON,
	.operand = "the first recording",
	.max_operands = 2,
	.run = run_diff,
};
