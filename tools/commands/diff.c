// SPDX-License-Identifier: MIT
/* Two recordings side by side, and an exit status that "git bisect run" understands. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "output/output.h"

#define EXIT_CANNOT_TELL	125	/* git bisect skips such a commit */

struct side {
	struct replay replay;
	struct gputally_calc *calc;
	bool is_whole;
};

struct comparison {
	const struct options *options;
	struct side a, b;
	struct table table;
	json_t *rows;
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

static void judge(struct comparison *comparison, const char *marker, const char *metric,
		  double change)
{
	for (size_t i = 0; i < comparison->options->limit_count; i++) {
		const struct limit *limit = &comparison->options->limits[i];

		if (strcasecmp(limit->metric, metric) != 0)
			continue;
		comparison->limit_was_met[i] = true;
		if (isnan(change)) {
			warnx("%s%s%s cannot be compared: one side has no value", metric,
			      marker ? " of " : "", marker ?: "");
			comparison->cannot_tell = true;
		} else if (limit->is_drop ? -change > limit->percent : change > limit->percent) {
			warnx("%s%s%s %s by %.3g%%, and the limit is %g%%", metric,
			      marker ? " of " : "", marker ?: "", limit->is_drop ? "fell" : "rose",
			      fabs(change), limit->percent);
			comparison->exceeded = true;
		}
	}
}

static const char *cell_of(char text[CELL_SIZE], enum format format,
			   const struct gputally_result *result)
{
	return format_value(text, format, result ? result->type : GPUTALLY_TYPE_INT,
			    result ? result->status : GPUTALLY_STATUS_NA,
			    result ? result->value : (union gputally_value){});
}

static json_t *json_of(const struct gputally_result *result)
{
	return result ? value_to_json(result->type, result->status, result->value) : json_null();
}

static void compare(struct comparison *comparison, const char *marker,
		    const struct gputally_metric *metric)
{
	const char *name = gputally_metric_get(metric, "name");
	const char *unit = gputally_metric_get(metric, "unit");
	const struct gputally_result *a = find_result(&comparison->a, marker, name);
	const struct gputally_result *b = find_result(&comparison->b, marker, name);
	union gputally_value change = { .as_float = change_of(number_of(a), number_of(b)) };
	enum gputally_status status = isfinite(change.as_float) ? GPUTALLY_STATUS_VALID :
								  GPUTALLY_STATUS_NA;
	enum format format = comparison->options->format;
	char cells[3][CELL_SIZE];

	cell_of(cells[0], format, a);
	cell_of(cells[1], format, b);
	format_value(cells[2], format, GPUTALLY_TYPE_FLOAT, status, change);
	if (marker)
		table_add(&comparison->table, marker, name, cells[0], cells[1], unit, cells[2]);
	else
		table_add(&comparison->table, name, cells[0], cells[1], unit, cells[2]);
	json_array_append_new(comparison->rows,
			      must(json_pack("{s:s*, s:s, s:o, s:o, s:s?, s:o}", "marker", marker,
					     "metric", name, "a", json_of(a), "b", json_of(b),
					     "unit", unit, "change_percent",
					     value_to_json(GPUTALLY_TYPE_FLOAT, status, change))));
	judge(comparison, marker, name, change.as_float);
}

static const char *first_metric(const struct side *side)
{
	return gputally_metric_get(gputally_calc_result(side->calc, 0)->metric, "name");
}

static void compare_metrics(struct comparison *comparison, const char *marker)
{
	const struct gputally_result *result;

	for (size_t i = 0; (result = gputally_calc_result(comparison->a.calc, i)); i++)
		compare(comparison, marker, result->metric);
}

/* The time outside any marker is left out: it is what the script did not mean to measure. */
static void compare_markers(struct comparison *comparison)
{
	const struct gputally_context *group;

	for (size_t i = 0; (group = gputally_calc_context(comparison->a.calc, i))->name; i++)
		compare_metrics(comparison, group->name);
	for (size_t i = 0; (group = gputally_calc_context(comparison->b.calc, i))->name; i++)
		if (!find_result(&comparison->a, group->name, first_metric(&comparison->a)))
			compare_metrics(comparison, group->name);
	if (!comparison->table.rows)
		warnx("neither recording has a marker: use \"gputally mark\" while recording");
}

static void warn_if_unlike(const struct comparison *comparison)
{
	const struct gputally_target *a = gputally_recording_target(comparison->a.replay.recording);
	const struct gputally_target *b = gputally_recording_target(comparison->b.replay.recording);

	if (strcmp(gputally_target_get(a, "chip"), gputally_target_get(b, "chip")) != 0)
		warnx("the recordings are of different chips, %s and %s",
		      gputally_target_get(a, "chip"), gputally_target_get(b, "chip"));
}

static int verdict(const struct comparison *comparison)
{
	const struct options *options = comparison->options;
	bool cannot_tell = comparison->cannot_tell;

	if (!options->limit_count)
		return EXIT_SUCCESS;
	for (size_t i = 0; i < options->limit_count; i++) {
		if (!comparison->limit_was_met[i])
			warnx("there is no %s to compare", options->limits[i].metric);
		cannot_tell |= !comparison->limit_was_met[i];
	}
	/* Part of a run can exceed a limit, or keep to it, for that reason alone. */
	if (!comparison->a.is_whole || !comparison->b.is_whole)
		return EXIT_CANNOT_TELL;
	return comparison->exceeded ? EXIT_FAILURE : cannot_tell ? EXIT_CANNOT_TELL : EXIT_SUCCESS;
}

static int run_diff(const struct options *options)
{
	static const char *const columns[] = {
		"marker", "metric", "a", "b", "unit", "change_percent", NULL
	};
	bool by_marker = options->calc_flags & GPUTALLY_CALC_BY_MARKER;
	static struct comparison comparison;

	if (!options->operands[1])
		bad_usage(&diff_command, "the second recording is missing");
	if (options->calc_flags & GPUTALLY_CALC_BY_CONTEXT)
		bad_usage(&diff_command, "contexts have other ids in each run: use --by marker");
	comparison = (struct comparison){
		.options = options,
		.table = { columns + !by_marker, (1 << 2 | 1 << 3 | 1 << 5) >> !by_marker },
		.rows = json_array(),
		.limit_was_met = must(calloc(options->limit_count + 1, sizeof(bool))),
	};
	read_side(&comparison.a, options->operands[0], options);
	read_side(&comparison.b, options->operands[1], options);
	warn_if_unlike(&comparison);
	if (by_marker)
		compare_markers(&comparison);
	else
		compare_metrics(&comparison, NULL);

	if (options->format == FORMAT_JSON) {
		print_json(json_pack("{s:o}", "metrics", comparison.rows), JSON_INDENT(2));
		putchar('\n');
	} else if (options->format == FORMAT_CSV) {
		table_print_csv(&comparison.table);
	} else {
		table_print(&comparison.table);
	}
	return verdict(&comparison);
}

const struct command diff_command = {
	.name = "diff",
	.synopsis = "A B [-m A,B] [--by marker] [--fail-above METRIC=5%]",
	.purpose =
		"Compare the totals of two recordings, and fail if a metric has changed too much",
	.examples = "diff old.rec new.rec --by marker --fail-above GpuCoreClocks=5%",
	.options = "smBCFIHL",
	.operand = "the first recording",
	.max_operands = 2,
	.run = run_diff,
};
