// SPDX-License-Identifier: MIT
/* The rows of diff and of averaged runs. Programs get them all in order, and people the largest. */
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "formats.h"

/* An empty table. Every column that is not listed here holds numbers. */
static struct table table_of(const char *const *columns)
{
	static const char *const texts[] = {
		"marker", "process", "kernel", "metric", "unit", "status", ""
	};
	struct table table = { columns, .numeric = ~0U };

	for (size_t column = 0; columns[column]; column++)
		for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
			if (!strcmp(columns[column], texts[i]))
				table.numeric &= ~(1U << column);
	return table;
}

static const char *format_estimate(char cell[CELL_SIZE], const struct estimate *estimate)
{
	const struct gputally_result *result = estimate->result;

	return result ? format_exact(cell, result->type, result->status, result->value) : NULL;
}

struct table comparison_rows(const struct comparison *comparison, const struct cell_style *style)
{
#define CHANGE_COLUMNS	"metric", "a", "b", "unit", "change_percent"
#define NOISE_COLUMNS	"a_stddev", "b_stddev", "noise_percent"
	static const char *const columns[][2][11] = {
		{ { "marker", CHANGE_COLUMNS }, { "marker", CHANGE_COLUMNS, NOISE_COLUMNS } },
		{ { CHANGE_COLUMNS }, { CHANGE_COLUMNS, NOISE_COLUMNS } },
		/* A kernel's name can have any length, so it follows the values. */
		{ { CHANGE_COLUMNS, "kernel" }, { CHANGE_COLUMNS, "kernel", NOISE_COLUMNS } },
		{ { "process", CHANGE_COLUMNS }, { "process", CHANGE_COLUMNS, NOISE_COLUMNS } },
	};
	size_t layout = comparison->by_marker ? 0 : comparison->by_kernel ? 2 :
			comparison->by_process ? 3 : 1;
	struct table table = table_of(columns[layout][has_repeats(comparison)]);
	char cells[6][CELL_SIZE];

	for (size_t i = 0; i < comparison->count; i++) {
		const struct change *change = &comparison->changes[i];
		const char *a = format_estimate(cells[0], &change->a);
		const char *b = format_estimate(cells[1], &change->b);
		const char *percent = format_real(cells[2], style, percent_of(change->movement));
		const char *of_a = format_real(cells[3], style, change->a.stddev);
		const char *of_b = format_real(cells[4], style, change->b.stddev);
		const char *noise =
			format_real(cells[5], style, noise_percent_of(change->movement));

		if (comparison->by_marker || comparison->by_process)
			table_add(&table, change->group, change->metric, a, b, change->unit,
				  percent, of_a, of_b, noise);
		else if (comparison->by_kernel)
			table_add(&table, change->metric, a, b, change->unit, percent,
				  change->group, of_a, of_b, noise);
		else
			table_add(&table, change->metric, a, b, change->unit, percent, of_a, of_b,
				  noise);
	}
	return table;
}

/* By what factor the metric changed, so that doubling and halving rank alike. */
static double size_of(const struct change *change)
{
	struct movement movement = change->movement;

	if (movement.a == movement.b)
		return 0;
	/* A value on one side alone comes after every change that is known. */
	if (isnan(movement.a) || isnan(movement.b))
		return isnan(movement.a) && isnan(movement.b) ? -1 : DBL_MIN;
	return movement.a * movement.b > 0 ? fabs(log(movement.b / movement.a)) : INFINITY;
}

static int largest_first(const void *first, const void *second)
{
	const struct change *x = *(const struct change *const *)first;
	const struct change *y = *(const struct change *const *)second;

	if (x->group_change_ns != y->group_change_ns)
		return x->group_change_ns > y->group_change_ns ? -1 : 1;
	if (is_within_noise(x->movement) != is_within_noise(y->movement))
		return is_within_noise(x->movement) ? 1 : -1;
	if (size_of(x) != size_of(y))
		return size_of(x) > size_of(y) ? -1 : 1;
	return x < y ? -1 : x > y;
}

static const char *format_side(char cell[CELL_SIZE], struct scale scale,
			       const struct estimate *estimate)
{
	const struct gputally_result *result = estimate->result;

	if (!result)
		return "-";
	return format_scaled(cell, scale, result->type, result->status, result->value);
}

static const char *format_percent(char cell[CELL_SIZE], const char *sign, double percent)
{
	snprintf(cell, CELL_SIZE, "%s%.2f%%", sign, fabs(percent));
	return isfinite(percent) ? cell : NULL;
}

static const char *remark_on(const struct change *change)
{
	if (!change->a.result || !change->b.result)
		return change->a.result ? "gone" : change->b.result ? "new" : NULL;
	if (isinf(percent_of(change->movement)))
		return "from 0";
	if (change->movement.a != change->movement.b && is_within_noise(change->movement))
		return "within the noise";
	return NULL;
}

static void add_readable_row(struct table *table, const struct comparison *comparison,
			     const struct change *change)
{
	struct movement movement = change->movement;
	struct scale scale = readable_scale(change->unit, fmax(fabs(movement.a), fabs(movement.b)));
	const char *sign = movement.b > movement.a ? "+" : movement.b < movement.a ? "-" : "";
	char a[CELL_SIZE], b[CELL_SIZE], percent[CELL_SIZE], noise[CELL_SIZE];

	table_add(table, comparison->by_marker ? change->group : NULL,
		  comparison->by_process ? change->group : NULL, change->metric,
		  format_side(a, scale, &change->a), format_side(b, scale, &change->b), scale.unit,
		  format_percent(percent, sign, percent_of(movement)),
		  format_percent(noise, "", noise_percent_of(movement)), remark_on(change),
		  comparison->by_kernel ? change->group : NULL);
}

struct table largest_changes(const struct comparison *comparison, struct folded_rows *folded)
{
	static const char *const columns[] = {
		"marker", "process", "metric", "a", "b", "unit", "change", "noise", "",
		"kernel", NULL
	};
	struct table table = table_of(columns);
	const struct change **order = must(calloc(comparison->count + 1, sizeof(void *)));
	size_t count = 0;

	*folded = (struct folded_rows){};
	for (size_t i = 0; i < comparison->count; i++) {
		const struct change *change = &comparison->changes[i];
		struct movement movement = change->movement;

		/* What a marker or a kernel did not count is no news, even if the group is new. */
		if (change->group && (!change->a.result || !change->b.result) &&
		    fmax(movement.a, movement.b) == 0)
			movement = (struct movement){};
		if (comparison->shows_all || change->has_limit || is_notable(movement) ||
		    isnan(movement.a) != isnan(movement.b))
			order[count++] = change;
		else if (isnan(movement.a))
			folded->without_value++;
		else if (fabs(percent_of(movement)) >= NOTABLE_PERCENT)
			folded->within_noise++;
		else
			folded->small++;
	}
	qsort(order, count, sizeof(void *), largest_first);
	for (size_t i = 0; i < count; i++)
		add_readable_row(&table, comparison, order[i]);
	free(order);
	return table;
}

static bool has_marker(const void *averaged_runs, const char *name)
{
	const struct averaged_runs *runs = averaged_runs;

	for (size_t i = 0; i < runs->count; i++)
		if (runs->rows[i].marker && !strcmp(runs->rows[i].marker, name))
			return true;
	return false;
}

/* The columns are those of a single run, and then two more if the runs were repeated. */
struct table averaged_rows(const struct averaged_runs *runs, const struct cell_style *style)
{
#define RUN_COLUMNS	"metric", "value", "unit", "min", "max"
#define MARKER_COLUMNS	"marker", RUN_COLUMNS, "unmeasured_ns", "status"
	static const char *const columns[][2][11] = {
		{ { RUN_COLUMNS }, { RUN_COLUMNS, "stddev", "runs" } },
		{ { MARKER_COLUMNS }, { MARKER_COLUMNS, "stddev", "runs" } },
	};
	struct table table = table_of(columns[runs->by_marker][runs->repeats > 1]);
	char stddev[CELL_SIZE], count[CELL_SIZE], unmeasured[CELL_SIZE], rest[NAME_SIZE];

	name_rest(rest, "unmarked", has_marker, runs);
	for (const struct averaged_row *row = runs->rows; row < runs->rows + runs->count; row++) {
		struct total_cells cells = total_cells_of(row->estimate.result, row->unit, style);
		bool shows_loss = row->completeness != GPUTALLY_COMPLETE || !style->is_terse;

		format_real(stddev, style, row->estimate.stddev / cells.factor);
		format_count(count, style, row->estimate.runs, true);
		format_count(unmeasured, style, row->unmeasured_ns, true);
		if (runs->by_marker)
			table_add(&table, row->marker ?: rest, row->metric, cells.value, cells.unit,
				  cells.min, cells.max, shows_loss ? unmeasured : NULL,
				  shows_loss ? completeness_name(row->completeness) : NULL, stddev,
				  count);
		else
			table_add(&table, row->metric, cells.value, cells.unit, cells.min,
				  cells.max, stddev, count);
	}
	return table;
}
