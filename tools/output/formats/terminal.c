// SPDX-License-Identifier: MIT
/* --format table: aligned columns and scaled units, for people. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats.h"

#define MAX_COLUMNS	16
#define MAX_WIDTH	60	/* a longer cell pushes its own row out, not every row */

/* Rows of intervals are printed as they come, so their widths are fixed. */
#define TIME_WIDTH	14
#define FLAGS_WIDTH	5
#define VALUE_WIDTH	12

static const int detail_widths[DETAILS] = { 10, 14, 10, 10 };

static const struct cell_style style = {
	.value = format_readable,
	.scales_units = true,
	.is_terse = true,
	.unknown = "not known",
};

static void print_text(const char *text)
{
	char *copy = printable(text);

	fputs(copy, stdout);
	free(copy);
}

/* Returns 0 for a column that is empty all the way down. Such a column is not shown. */
static int column_width(const struct table *table, size_t column)
{
	size_t width = 0;

	for (size_t row = 1; row <= table->rows; row++)
		if (strlen(table_cell(table, row, column)) > width)
			width = strlen(table_cell(table, row, column));
	if (width && width < strlen(table->columns[column]))
		width = strlen(table->columns[column]);
	return width < MAX_WIDTH ? (int)width : MAX_WIDTH;
}

static void print_table(const struct table *table)
{
	int widths[MAX_COLUMNS] = {};

	for (size_t column = 0; table->columns[column]; column++)
		widths[column] = column_width(table, column);

	for (size_t row = 0; table->rows && row <= table->rows; row++) {
		int blanks = 0;	/* held back until text follows, so that no line ends in blanks */

		for (size_t column = 0; table->columns[column]; column++) {
			const char *text = table_cell(table, row, column);
			int spare = widths[column] - (int)strnlen(text, widths[column]);
			bool right = table->numeric >> column & 1;

			if (!widths[column])
				continue;
			blanks += right ? spare : 0;
			if (*text) {
				printf("%*s", blanks, "");
				print_text(text);
				blanks = 0;
			}
			blanks += 2 + (right ? 0 : spare);
		}
		putchar('\n');
	}
}

static void print_and_free(struct table table)
{
	print_table(&table);
	table_free(&table);
}

static void print_heading(const struct results *results)
{
	const struct gputally_totals *totals = gputally_calc_totals(results->calc);
	char time[CELL_SIZE];

	printf("%s on ", gputally_set_get(results->set, "name"));
	print_text(gputally_target_get(results->target, "chip"));
	if (results->dispatch) {
		printf(": %" PRIu64 " dispatches\n", totals->intervals);
		return;
	}
	printf(": %s in %" PRIu64 " intervals", format_duration(time, totals->measured_ns),
	       totals->intervals);
	if (totals->period_ns)
		printf(" of %s, %" PRIu64 " samples lost\n",
		       format_duration(time, totals->period_ns), totals->lost_samples);
	else
		printf(", %" PRIu64 " losses\n", totals->losses);
}

static void print_totals(const struct results *results)
{
	print_heading(results);
	putchar('\n');
	print_and_free(totals_rows(results, &style));
}

static void print_pass_totals(const struct results *passes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		print_heading(&passes[i]);
	putchar('\n');
	print_and_free(pass_totals_rows(passes, count, &style));
}

/* Does what printf(" %*s") does, in a fraction of the time. */
static void print_cell(int width, const char *text)
{
	putchar_unlocked(' ');
	for (int blanks = width - (int)strlen(text); blanks > 0; blanks--)
		putchar_unlocked(' ');
	fputs_unlocked(text, stdout);
}

static int metric_width(const struct column *column)
{
	int length = (int)strlen(column->name);

	return length < VALUE_WIDTH ? VALUE_WIDTH : length + 1;
}

/* These columns come last, because a kernel's name can have any length. */
static void print_dispatch(const struct dispatch *dispatch)
{
	char *id = printable(dispatch->id), *gpu = printable(dispatch->gpu);
	char *kernel = printable(dispatch->kernel);

	printf(" %8s %7s%s%s", id, gpu, *kernel ? "  " : "", kernel);
	free(id);
	free(gpu);
	free(kernel);
}

static void end_row(const struct results *results)
{
	if (results->dispatch)
		print_dispatch(results->dispatch);
	putchar('\n');
}

static void print_interval_header(const struct results *results)
{
	printf("%*s %*s %*s", TIME_WIDTH, "start_ns", TIME_WIDTH, "end_ns", FLAGS_WIDTH, "flags");
	for (size_t i = 0; results->details && i < DETAILS; i++)
		print_cell(detail_widths[i], detail_names[i]);
	for (size_t i = 0; i < results->column_count; i++)
		print_cell(metric_width(&results->columns[i]), results->columns[i].name);
	end_row(results);
}

static void print_interval(const struct results *results, const struct gputally_batch *batch,
			   size_t row)
{
	char text[CELL_SIZE], details[DETAILS][NAME_SIZE];

	if (results->dispatch && !results->dispatch->end_ns)
		printf("%*s %*s", TIME_WIDTH, "n/a", TIME_WIDTH, "n/a");
	else
		printf("%*" PRIu64 " %*" PRIu64, TIME_WIDTH, batch->start_ns[row], TIME_WIDTH,
		       batch->end_ns[row]);
	/* An unmeasured interval needs no flag of its own, as each of its cells says "lost". */
	print_cell(FLAGS_WIDTH, batch->flags[row] & GPUTALLY_INTERVAL_LOST ? "lost" : "");
	if (results->details) {
		detail_cells(batch, row, &style, details);
		for (size_t i = 0; i < DETAILS; i++)
			print_cell(detail_widths[i], details[i]);
	}
	for (size_t i = 0; i < results->column_count; i++)
		print_cell(metric_width(&results->columns[i]),
			   format_readable(text, results->columns[i].type, batch->status[i][row],
					   batch->values[i][row]));
	end_row(results);
}

static void print_listing(const struct listing *listing)
{
	if (listing->devices.rows && !listing->is_search) {
		print_table(&listing->devices);
		putchar('\n');
	}
	print_table(&listing->metrics);
}

static void print_plan(const struct pass_plan *plan)
{
	print_and_free(plan_rows(plan));
}

static void print_comparison(const struct comparison *comparison)
{
	print_and_free(comparison_rows(comparison, &style));
}

static void print_explanation(const struct explanation *explanation)
{
	const struct gputally_metric_info *metric = &explanation->metric;

	print_line(stdout, "%s, of set %s on %s%s%s", metric->name, explanation->set,
		   explanation->chip, *metric->unit ? ", in " : "", metric->unit);
	print_line(stdout, "%s", metric->description);
	putchar('\n');
	print_and_free(explanation_rows(explanation, &style));
}

const struct printer table_printer = {
	.name = "table",
	.has_groups = true,
	.totals = print_totals,
	.pass_totals = print_pass_totals,
	.begin_intervals = print_interval_header,
	.interval = print_interval,
	.listing = print_listing,
	.plan = print_plan,
	.comparison = print_comparison,
	.explanation = print_explanation,
};
