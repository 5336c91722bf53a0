// SPDX-License-Identifier: MIT
/* --format csv. Programs read it, so a new column goes at the end of its row. */
#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats.h"
#include "output/digits.h"

static const struct cell_style style = { .value = format_exact };

static void print_cell(const char *text, bool is_number)
{
	/* A spreadsheet would run text that starts with one of these signs as a formula. */
	bool needs_guard = !is_number && *text && strchr("=+-@", *text);
	char *guarded;

	if (asprintf(&guarded, "%s%s", needs_guard ? "'" : "", text) < 0)
		must(NULL);
	make_printable(guarded);
	if (strpbrk(guarded, ",\"\t"))
		csv_fwrite(stdout, guarded, strlen(guarded));
	else
		fputs(guarded, stdout);
	free(guarded);
}

static void print_table(const struct table *table)
{
	for (size_t row = 0; row <= table->rows; row++) {
		for (size_t column = 0; table->columns[column]; column++) {
			print_cell(table_cell(table, row, column), table->numeric >> column & 1);
			putchar(table->columns[column + 1] ? ',' : '\n');
		}
	}
}

static void print_and_free(struct table table)
{
	print_table(&table);
	table_free(&table);
}

static void print_gpu_totals(const struct results *gpus, size_t count)
{
	print_and_free(gpu_totals_rows(gpus, count, &style));
}

static void print_pass_totals(const struct results *passes, size_t count)
{
	print_and_free(pass_totals_rows(passes, count, &style));
}

static void print_averaged_runs(const struct averaged_runs *runs)
{
	print_and_free(averaged_rows(runs, &style));
}

/* For numbers and identifiers, which need no quotes. */
static void print_plain_cell(const char *text)
{
	putchar_unlocked(',');
	fputs_unlocked(text, stdout);
}

static void print_result(const struct gputally_result *result)
{
	char text[CELL_SIZE];

	print_plain_cell(format_exact(text, result->type, result->status, result->value));
}

static void print_kernels(const struct results *results)
{
	const struct gputally_result *result;

	fputs("kernel,calls,time_ns,share_percent", stdout);
	for (size_t i = 0; (result = result_of(results, WHOLE_RUN, i)); i++)
		print_plain_cell(gputally_metric_get(result->metric, "name"));
	for (const struct kernel_totals *kernel = results->kernels;
	     kernel < results->kernels + results->kernel_count; kernel++) {
		putchar('\n');
		print_cell(kernel->name, false);
		printf(",%zu,", kernel->calls);
		if (kernel->has_time)
			printf("%" PRIu64, kernel->time_ns);
		putchar(',');
		if (results->whole->has_time)
			printf("%.15g", time_share_percent(results, kernel));
		for (size_t i = 0; i < kernel->metric_count; i++)
			print_result(&kernel->metrics[i].result);
	}
	putchar('\n');
}

static void print_totals(const struct results *results)
{
	if (results->kernel_count || results->one_at_a_time)
		print_kernels(results);
	else
		print_and_free(totals_rows(results, &style));
}

static void print_dispatch(const struct dispatch *dispatch)
{
	const char *const cells[] = { dispatch->kernel, dispatch->id, dispatch->gpu };

	for (size_t i = 0; i < ARRAY_SIZE(cells); i++) {
		putchar(',');
		print_cell(cells[i], false);
	}
}

static void print_interval_header(const struct results *results)
{
	fputs("start_ns,end_ns,flags", stdout);
	for (size_t i = 0; results->details && i < DETAILS; i++)
		print_plain_cell(detail_names[i]);
	for (size_t i = 0; i < results->column_count; i++)
		print_plain_cell(results->columns[i].name);
	puts(results->dispatch ? ",kernel,dispatch,gpu" : "");
}

/* Values are most of a long report, and stdio takes longer over a call than they take to write. */
static void print_values(const struct results *results, const struct gputally_batch *batch,
			 size_t row)
{
	const struct column *columns = results->columns;
	const size_t count = results->column_count;
	char line[BUFSIZ], *end = line;

	for (size_t i = 0; i < count; i++) {
		if (end + 1 + NUMBER_SIZE > line + sizeof(line)) {
			fwrite_unlocked(line, 1, end - line, stdout);
			end = line;
		}
		*end++ = ',';
		if (batch->status[i][row] != GPUTALLY_STATUS_VALID)
			continue;
		if (columns[i].type == GPUTALLY_TYPE_INT)
			end = write_int(end, batch->values[i][row].as_int);
		else
			end = write_float(end, batch->values[i][row].as_float);
	}
	fwrite_unlocked(line, 1, end - line, stdout);
}

static void print_times(uint64_t start_ns, uint64_t end_ns)
{
	char text[2 * NUMBER_SIZE], *end;

	if ((start_ns | end_ns) > INT64_MAX) {
		printf("%" PRIu64 ",%" PRIu64, start_ns, end_ns);
		return;
	}
	end = write_int(text, (int64_t)start_ns);
	*end++ = ',';
	end = write_int(end, (int64_t)end_ns);
	fwrite_unlocked(text, 1, end - text, stdout);
}

static void print_interval(const struct results *results, const struct gputally_batch *batch,
			   size_t row)
{
	char details[DETAILS][NAME_SIZE];

	if (results->dispatch && !results->dispatch->end_ns)
		putchar(',');
	else
		print_times(batch->start_ns[row], batch->end_ns[row]);
	print_plain_cell(batch->flags[row] & GPUTALLY_INTERVAL_UNMEASURED ? "lost unmeasured" :
			 batch->flags[row] & GPUTALLY_INTERVAL_LOST ? "lost" :
			 results->dispatch && results->dispatch->is_mixed ? "mixed" : "");
	if (results->details) {
		detail_cells(batch, row, &style, details);
		for (size_t i = 0; i < DETAILS; i++)
			print_plain_cell(details[i]);
	}
	print_values(results, batch, row);
	if (results->dispatch)
		print_dispatch(results->dispatch);
	putchar_unlocked('\n');
}

/* A CSV file holds one table, so the GPUs are left out. */
static void print_listing(const struct listing *listing)
{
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
	print_and_free(explanation_rows(explanation, &style));
}

const struct printer csv_printer = {
	.name = "csv",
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
