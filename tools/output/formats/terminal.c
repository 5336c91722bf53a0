// SPDX-License-Identifier: MIT
/* --format table: aligned columns and scaled units, for people. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats.h"
#include "measure/run_facts.h"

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

static void print_facts(const struct run_facts *facts)
{
	print_line(stdout, "Recorded at %s on %s, with Linux %s", facts->date,
		   facts->host ?: "an unknown host", facts->kernel ?: "of an unknown release");
	if (facts->command && facts->ending == ENDING_COMMAND)
		print_line(stdout, "Command: %s (exit status %d)", facts->command,
			   facts->exit_status);
	else if (facts->command)
		print_line(stdout, "Command: %s (not run to its end)", facts->command);
}

static void print_heading(const struct results *results)
{
	const struct gputally_totals *totals = gputally_calc_totals(results->calc);
	char time[CELL_SIZE];

	printf("%s on ", gputally_set_get(results->set, "name"));
	print_text(gputally_target_get(results->target, "chip"));
	if (results->one_at_a_time) {
		printf(": %zu dispatch%s, run one at a time\n", results->whole->calls,
		       results->whole->calls == 1 ? "" : "es");
		return;
	}
	if (results->dispatch) {
		printf(": %" PRIu64 " dispatch%s\n", totals->intervals,
		       totals->intervals == 1 ? "" : "es");
		return;
	}
	printf(": %s in %" PRIu64 " intervals", format_duration(time, totals->measured_ns),
	       totals->intervals);
	if (is_off_period(results))
		printf(" of %s on average, with a period",
		       format_duration(time, mean_interval_ns(totals)));
	if (totals->period_ns)
		printf(" of %s, %" PRIu64 " samples lost\n",
		       format_duration(time, totals->period_ns), totals->lost_samples);
	else
		printf(", %" PRIu64 " losses\n", totals->losses);
}

/* A column of the table of kernels has one unit, which suits its largest value. */
static struct scale scale_of_column(const struct results *results, size_t metric)
{
	double largest = 0;

	for (size_t i = 0; i < results->kernel_count; i++) {
		const struct gputally_result *own = &results->kernels[i].metrics[metric].result;
		double value = value_to_double(own->type, own->status, own->value);

		largest = value > largest ? value : largest;
	}
	return readable_scale(gputally_metric_get(result_of(results, WHOLE_RUN, metric)->metric,
						  "unit"), largest);
}

static int kernel_column_width(const struct gputally_result *result)
{
	int length = (int)strlen(gputally_metric_get(result->metric, "name"));

	return length < VALUE_WIDTH ? VALUE_WIDTH : length;
}

static void print_kernel(const struct results *results, const struct kernel_totals *kernel,
			 struct scale time_scale, const struct scale *scales)
{
	char text[CELL_SIZE];

	printf("%7zu %10s", kernel->calls,
	       format_scaled(text, time_scale, GPUTALLY_TYPE_INT,
			     kernel->has_time ? GPUTALLY_STATUS_VALID : GPUTALLY_STATUS_NA,
			     (union gputally_value){ .as_int = (int64_t)kernel->time_ns }));
	if (results->whole->has_time)
		printf(" %7.2f", time_share_percent(results, kernel));
	else
		printf(" %7s", "n/a");
	for (size_t i = 0; i < kernel->metric_count; i++) {
		const struct gputally_result *own = &kernel->metrics[i].result;

		printf(" %*s", kernel_column_width(own),
		       format_scaled(text, scales[i], own->type, own->status, own->value));
	}
	print_line(stdout, "%s%s", *kernel->name ? "  " : "", kernel->name);
}

/* The header has a line of names and a line of units. A kernel's name can have any length. */
static void print_kernels(const struct results *results)
{
	const struct kernel_totals *whole = results->whole;
	struct scale time_scale = readable_scale("ns", (double)results->kernels->time_ns);
	struct scale *scales = must(calloc(whole->metric_count, sizeof(*scales)));

	printf("%7s %10s %7s", "calls", "time", "share");
	for (size_t i = 0; i < whole->metric_count; i++)
		printf(" %*s", kernel_column_width(&whole->metrics[i].result),
		       gputally_metric_get(whole->metrics[i].result.metric, "name"));
	printf("  kernel\n%7s %10s %7s", "", time_scale.unit, "percent");
	for (size_t i = 0; i < whole->metric_count; i++) {
		char *unit;

		scales[i] = scale_of_column(results, i);
		unit = printable(scales[i].unit ?: "-");
		printf(" %*s", kernel_column_width(&whole->metrics[i].result), unit);
		free(unit);
	}
	putchar('\n');
	for (size_t i = 0; i < results->kernel_count; i++)
		print_kernel(results, &results->kernels[i], time_scale, scales);
	free(scales);
}

static void print_totals(const struct results *results)
{
	print_heading(results);
	if (results->facts && results->facts->date)
		print_facts(results->facts);
	putchar('\n');
	if (results->kernel_count)
		print_kernels(results);
	else
		print_and_free(totals_rows(results, &style));
}

static void print_gpu_totals(const struct results *gpus, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		printf("%s%s  ", i ? "\n" : "", gputally_target_get(gpus[i].target, "pci_address"));
		print_totals(&gpus[i]);
	}
}

static void print_pass_totals(const struct results *passes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		print_heading(&passes[i]);
	putchar('\n');
	print_and_free(pass_totals_rows(passes, count, &style));
}

static void print_averaged_runs(const struct averaged_runs *runs)
{
	char time[CELL_SIZE];

	print_text(runs->chip);
	if (runs->repeats > 1)
		printf(", the mean of %zu repeats", runs->repeats);
	if (runs->passes > 1)
		printf(", in %zu passes", runs->passes);
	printf(": %s in all, %" PRIu64 " samples lost\n\n",
	       format_duration(time, runs->measured_ns), runs->lost_samples);
	print_and_free(averaged_rows(runs, &style));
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

static void end_row(const struct dispatch *dispatch)
{
	if (dispatch)
		print_dispatch(dispatch);
	putchar('\n');
}

static void print_interval_header(const struct results *results)
{
	static const struct dispatch heading = { "dispatch", "kernel", "gpu" };

	printf("%*s %*s %*s", TIME_WIDTH, "start_ns", TIME_WIDTH, "end_ns", FLAGS_WIDTH, "flags");
	for (size_t i = 0; results->details && i < DETAILS; i++)
		print_cell(detail_widths[i], detail_names[i]);
	for (size_t i = 0; i < results->column_count; i++)
		print_cell(metric_width(&results->columns[i]), results->columns[i].name);
	end_row(results->dispatch ? &heading : NULL);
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
	print_cell(FLAGS_WIDTH, batch->flags[row] & GPUTALLY_INTERVAL_LOST ? "lost" :
		   results->dispatch && results->dispatch->is_mixed ? "mixed" : "");
	if (results->details) {
		detail_cells(batch, row, &style, details);
		for (size_t i = 0; i < DETAILS; i++)
			print_cell(detail_widths[i], details[i]);
	}
	for (size_t i = 0; i < results->column_count; i++)
		print_cell(metric_width(&results->columns[i]),
			   format_readable(text, results->columns[i].type, batch->status[i][row],
					   batch->values[i][row]));
	end_row(results->dispatch);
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

static void print_folded(const struct folded_rows *folded, bool follows_rows)
{
	size_t count = folded->small + folded->within_noise + folded->without_value;

	if (!count)
		return;
	printf("%sNot shown without --all: %zu that changed by less than %d%%",
	       follows_rows ? "\n" : "", folded->small, NOTABLE_PERCENT);
	if (folded->within_noise)
		printf(", %zu that changed within the noise", folded->within_noise);
	if (folded->without_value)
		printf(", %zu with no value", folded->without_value);
	puts(".");
}

static void print_comparison(const struct comparison *comparison)
{
	struct folded_rows folded;
	struct table table = largest_changes(comparison, &folded);

	if (has_repeats(comparison))
		printf("Means of %zu and %zu runs.\n", comparison->repeats[0],
		       comparison->repeats[1]);
	print_causes(comparison);
	print_table(&table);
	print_folded(&folded, table.rows);
	table_free(&table);
	if (comparison->verdict_count)
		puts(comparison->outcome == OUTCOME_PASS ? "\nPassed: every limit is kept." :
		     comparison->outcome == OUTCOME_FAIL ? "\nFailed: a limit is exceeded." :
		     "\nNot passed: these runs cannot show that every limit is kept.");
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
	.gpu_totals = print_gpu_totals,
	.averaged_runs = print_averaged_runs,
	.begin_intervals = print_interval_header,
	.interval = print_interval,
	.listing = print_listing,
	.plan = print_plan,
	.comparison = print_comparison,
	.explanation = print_explanation,
};
