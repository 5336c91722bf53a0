// SPDX-License-Identifier: MIT
/* A row for each interval, printed as it comes. Names are identifiers, so CSV needs no quotes. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"

#define TIME_WIDTH	14
#define FLAGS_WIDTH	5
#define VALUE_WIDTH	12

struct column {
	const char *name;
	enum gputally_type type;
	int width;
};

static void end_line(const struct results *results)
{
	if (results->dispatch && results->format == FORMAT_TABLE)
		print_dispatch(results->dispatch);
	putchar('\n');
}

static void print_header(const struct results *results)
{
	bool csv = results->format == FORMAT_CSV;

	if (csv)
		fputs("start_ns,end_ns,flags", stdout);
	else
		printf("%*s %*s %*s", TIME_WIDTH, "start_ns", TIME_WIDTH, "end_ns", FLAGS_WIDTH,
		       "flags");
	if (results->details)
		print_detail_header(results->format);
	for (size_t i = 0; i < results->column_count; i++)
		printf("%c%*s", csv ? ',' : ' ', results->columns[i].width,
		       results->columns[i].name);
	end_line(results);
}

/* The object is left open, so that a recording of any length needs little memory. */
static void open_json(const struct results *results)
{
	const struct gputally_result *result;
	json_t *metrics = json_array();

	for (size_t i = 0; (result = gputally_calc_result(results->calc, i)); i++) {
		json_t *metric = json_pack("{s:s, s:s?}", "metric", results->columns[i].name,
					   "unit", gputally_metric_get(result->metric, "unit"));

		json_array_append_new(metrics, must(metric));
	}
	putchar('{');
	print_json(json_pack("{s:o, s:o}", "source", source_to_json(results), "metrics", metrics),
		   JSON_EMBED);
	fputs(", \"intervals\": [", stdout);
}

void begin_intervals(struct results *results)
{
	while (gputally_calc_result(results->calc, results->column_count))
		results->column_count++;
	results->columns = must(calloc(results->column_count + 1, sizeof(*results->columns)));

	for (size_t i = 0; i < results->column_count; i++) {
		const struct gputally_result *result = gputally_calc_result(results->calc, i);
		struct column *column = &results->columns[i];

		column->name = gputally_metric_get(result->metric, "name");
		column->type = result->type;
		if (results->format == FORMAT_TABLE)
			column->width = strlen(column->name) < VALUE_WIDTH ?
						VALUE_WIDTH :
						(int)strlen(column->name) + 1;
	}
	if (results->format == FORMAT_JSON)
		open_json(results);
	else
		print_header(results);
}

static void print_json_row(const struct results *results, const struct gputally_batch *batch,
			   size_t row)
{
	json_t *values = json_object(), *flags = json_array(), *object;

	if (batch->flags[row] & GPUTALLY_INTERVAL_LOST)
		json_array_append_new(flags, json_string("lost"));
	if (batch->flags[row] & GPUTALLY_INTERVAL_UNMEASURED)
		json_array_append_new(flags, json_string("unmeasured"));
	for (size_t i = 0; i < results->column_count; i++)
		json_object_set_new(values, results->columns[i].name,
				    value_to_json(results->columns[i].type, batch->status[i][row],
						  batch->values[i][row]));
	fputs(results->has_rows ? ",\n" : "\n", stdout);
	object = must(json_pack("{s:I, s:I, s:o}", "start_ns", (json_int_t)batch->start_ns[row],
				"end_ns", (json_int_t)batch->end_ns[row], "flags", flags));
	if (results->details)
		json_object_update_new(object, details_to_json(batch, row));
	if (results->dispatch)
		json_object_update_new(object, dispatch_to_json(results->dispatch));
	json_object_set_new(object, "values", values);
	print_json(object, 0);
}

/* As printf("%c%*s") does, in a fraction of its time. */
static void print_cell(char separator, int width, const char *text)
{
	putchar_unlocked(separator);
	for (int blanks = width ? width - (int)strlen(text) : 0; blanks > 0; blanks--)
		putchar_unlocked(' ');
	fputs_unlocked(text, stdout);
}

static void print_text_row(const struct results *results, const struct gputally_batch *batch,
			   size_t row)
{
	const char *flags = batch->flags[row] & GPUTALLY_INTERVAL_LOST ? "lost" : "";
	bool csv = results->format == FORMAT_CSV;
	char text[CELL_SIZE];

	/* A table says so in the cells. */
	if (csv && (batch->flags[row] & GPUTALLY_INTERVAL_UNMEASURED))
		flags = "lost unmeasured";
	if (results->dispatch && !results->dispatch->end_ns && csv)
		printf(",,%s", flags);
	else if (results->dispatch && !results->dispatch->end_ns)
		printf("%*s %*s %*s", TIME_WIDTH, "n/a", TIME_WIDTH, "n/a", FLAGS_WIDTH, flags);
	else if (csv)
		printf("%" PRIu64 ",%" PRIu64 ",%s", batch->start_ns[row], batch->end_ns[row],
		       flags);
	else
		printf("%*" PRIu64 " %*" PRIu64 " %*s", TIME_WIDTH, batch->start_ns[row],
		       TIME_WIDTH, batch->end_ns[row], FLAGS_WIDTH, flags);
	if (results->details)
		print_details(results->format, batch, row);
	for (size_t i = 0; i < results->column_count; i++)
		print_cell(csv ? ',' : ' ', results->columns[i].width,
			   format_value(text, results->format, results->columns[i].type,
					batch->status[i][row], batch->values[i][row]));
	end_line(results);
}

/* A gputally_batch_fn, whose context is the results. */
int print_intervals(const struct gputally_batch *batch, void *context)
{
	struct results *results = context;

	for (size_t row = 0; row < batch->rows; row++) {
		if (results->format == FORMAT_JSON)
			print_json_row(results, batch, row);
		else
			print_text_row(results, batch, row);
		results->has_rows = true;
	}
	return 0;
}

void end_intervals(struct results *results)
{
	if (results->format == FORMAT_JSON) {
		fputs("\n], \"totals\": ", stdout);
		print_json(totals_to_json(results), 0);
		puts("}");
	}
	free(results->columns);
}
