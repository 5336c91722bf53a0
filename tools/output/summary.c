// SPDX-License-Identifier: MIT
/* Each metric over a whole run, and what the run lacks. */
#include <inttypes.h>

#include "output.h"

json_t *source_to_json(const struct results *results)
{
	return json_pack("{s:s, s:s?, s:s?, s:s}",
			 "chip", gputally_target_get(results->target, "chip"),
			 "pci_id", gputally_target_get(results->target, "pci_id"),
			 "pci_address", gputally_target_get(results->target, "pci_address"),
			 "set", gputally_set_get(results->set, "name"));
}

bool is_complete(const struct results *results)
{
	return results->dispatch || results->is_complete ||
	       gputally_calc_totals(results->calc)->end_reason == GPUTALLY_END_CLOSED;
}

json_t *totals_to_json(const struct results *results)
{
	const struct gputally_totals *totals = gputally_calc_totals(results->calc);

	return json_pack("{s:b, s:i, s:I, s:I, s:I, s:I, s:I, s:I}",
			 "complete", is_complete(results),
			 "end_reason", (int)totals->end_reason,
			 "period_ns", (json_int_t)totals->period_ns,
			 "intervals", (json_int_t)totals->intervals,
			 "measured_ns", (json_int_t)totals->measured_ns,
			 "unmeasured_ns", (json_int_t)totals->unmeasured_ns,
			 "losses", (json_int_t)totals->losses,
			 "lost_samples", (json_int_t)totals->lost_samples);
}

static enum gputally_status range_status(const struct gputally_result *result)
{
	if (result->valid_intervals)
		return GPUTALLY_STATUS_VALID;
	return result->status == GPUTALLY_STATUS_LOST ? result->status : GPUTALLY_STATUS_NA;
}

static json_t *result_to_json(const struct gputally_result *result)
{
	static const char *const statuses[] = {
		[GPUTALLY_STATUS_VALID] = "valid",
		[GPUTALLY_STATUS_NA] = "n/a",
		[GPUTALLY_STATUS_LOST] = "lost",
	};

	return json_pack("{s:s, s:o, s:s?, s:o, s:o, s:s, s:s*}",
			 "metric", gputally_metric_get(result->metric, "name"),
			 "value", value_to_json(result->type, result->status, result->value),
			 "unit", gputally_metric_get(result->metric, "unit"),
			 "min", value_to_json(result->type, range_status(result), result->min),
			 "max", value_to_json(result->type, range_status(result), result->max),
			 "status", statuses[result->status],
			 "reason", result->reason);
}

static const struct gputally_result *result_of(const struct results *results, size_t context,
					       size_t index)
{
	return context == WHOLE_RUN ? gputally_calc_result(results->calc, index) :
				      gputally_calc_context_result(results->calc, context, index);
}

json_t *metrics_to_json(const struct results *results, size_t context)
{
	const struct gputally_result *result;
	json_t *metrics = json_array();

	for (size_t i = 0; (result = result_of(results, context, i)); i++)
		json_array_append_new(metrics, must(result_to_json(result)));
	return metrics;
}

/* NULL unless they were asked for. */
static json_t *contexts_to_json(const struct results *results)
{
	json_t *contexts = gputally_calc_context(results->calc, 0) ? json_array() : NULL;
	const struct gputally_context *context;

	for (size_t i = 0; (context = gputally_calc_context(results->calc, i)); i++) {
		json_t *object = json_pack("{s:o, s:I, s:I, s:o}",
					   results->by_marker ? "marker" : "context",
					   context->name ? json_string(context->name) :
							   context_to_json(context->id),
					   "intervals", (json_int_t)context->intervals,
					   "measured_ns", (json_int_t)context->measured_ns,
					   "metrics", metrics_to_json(results, i));

		json_array_append_new(contexts, must(object));
	}
	return contexts;
}

static void print_as_json(const struct results *results)
{
	print_json(json_pack("{s:o, s:o, s:o*, s:o}", "source", source_to_json(results),
			     "metrics", metrics_to_json(results, WHOLE_RUN),
			     results->by_marker ? "markers" : "contexts", contexts_to_json(results),
			     "totals", totals_to_json(results)),
		   JSON_INDENT(2));
	putchar('\n');
}

void print_heading(const struct results *results)
{
	const struct gputally_totals *totals = gputally_calc_totals(results->calc);
	char time[CELL_SIZE];

	if (results->dispatch) {
		printf("%s on %s: %" PRIu64 " dispatches\n",
		       gputally_set_get(results->set, "name"),
		       gputally_target_get(results->target, "chip"), totals->intervals);
		return;
	}
	printf("%s on %s: %s in %" PRIu64 " intervals", gputally_set_get(results->set, "name"),
	       gputally_target_get(results->target, "chip"),
	       format_duration(time, totals->measured_ns), totals->intervals);
	if (totals->period_ns)
		printf(" of %s, %" PRIu64 " samples lost\n",
		       format_duration(time, totals->period_ns), totals->lost_samples);
	else
		printf(", %" PRIu64 " losses\n", totals->losses);
}

/* Returns the unit. */
static const char *format_cells(enum format format, const struct gputally_result *result,
				char *value, char *min, char *max)
{
	const char *unit = gputally_metric_get(result->metric, "unit");
	struct scale scale = readable_scale(unit, value_to_double(result->type, result->status,
								  result->value));

	if (format == FORMAT_TABLE) {
		format_scaled(value, scale, result->type, result->status, result->value);
		format_scaled(min, scale, result->type, range_status(result), result->min);
		format_scaled(max, scale, result->type, range_status(result), result->max);
		return scale.unit;
	}
	format_value(value, format, result->type, result->status, result->value);
	format_value(min, format, result->type, range_status(result), result->min);
	format_value(max, format, result->type, range_status(result), result->max);
	return unit;
}

/* A table may have a column before the usual ones, or one after them. */
void add_summary_rows(struct table *table, const struct results *results, size_t context,
		      const char *first_cell, const char *last_cell)
{
	char value[CELL_SIZE], min[CELL_SIZE], max[CELL_SIZE];
	const struct gputally_result *result;

	for (size_t i = 0; (result = result_of(results, context, i)); i++) {
		const char *name = gputally_metric_get(result->metric, "name");
		const char *unit = format_cells(results->format, result, value, min, max);

		if (first_cell)
			table_add(table, first_cell, name, value, unit, min, max);
		else
			table_add(table, name, value, unit, min, max, last_cell);
	}
}

/* And frees it. */
void print_summary_table(struct table *table, enum format format)
{
	if (format == FORMAT_CSV) {
		table_print_csv(table);
	} else {
		putchar('\n');
		table_print(table);
	}
	table_free(table);
}

void print_summary(const struct results *results)
{
	const char *rest = results->by_marker ? "unmarked" : "unattributed";
	const char *const columns[] = {
		results->by_marker ? "marker" : "context", "metric", "value", "unit", "min", "max",
		NULL
	};
	const struct gputally_context *context = gputally_calc_context(results->calc, 0);
	struct table table = {
		.columns = columns + !context,
		.numeric = (1 << 2 | 1 << 4 | 1 << 5) >> !context,
	};
	char label[CELL_SIZE];

	if (results->format == FORMAT_JSON) {
		print_as_json(results);
		return;
	}
	if (!context)
		add_summary_rows(&table, results, WHOLE_RUN, NULL, NULL);
	for (size_t i = 0; (context = gputally_calc_context(results->calc, i)); i++) {
		snprintf(label, sizeof(label), "%u", context->id);
		if (context->intervals || context->name || !results->by_marker)
			add_summary_rows(&table, results, i, context->id == GPUTALLY_NO_CONTEXT ?
					 rest : context->name ?: label, NULL);
	}
	if (results->format == FORMAT_TABLE)
		print_heading(results);
	print_summary_table(&table, results->format);
}

/* A file's own column can have a value in every row, and no total. */
static bool needs_reason(const struct results *results, const struct gputally_result *result)
{
	if (results->dispatch)
		return !results->has_rows || !result->valid_intervals;
	return gputally_calc_totals(results->calc)->measured_ns;
}

/* On stderr, so that it is seen whatever the format. */
void warn_of_gaps(const struct results *results)
{
	const struct gputally_totals *totals = gputally_calc_totals(results->calc);
	const struct gputally_result *result;
	char time[CELL_SIZE];

	fflush(stdout);
	if (totals->lost_samples)
		warnx("%" PRIu64 " samples were lost: a longer period or a larger ring may help",
		      totals->lost_samples);
	else if (totals->losses && totals->period_ns)
		warnx("the hardware lost samples, but not periodic ones");
	else if (totals->losses)
		warnx("samples were lost in %" PRIu64 " places; the file does not say how many",
		      totals->losses);
	if (totals->long_intervals)
		warnx("%" PRIu64 " intervals are so long that counters can wrap unseen",
		      totals->long_intervals);
	if (totals->measured_ns && gputally_calc_context(results->calc, 0) &&
	    !gputally_calc_context(results->calc, 1))
		warnx(results->by_marker ?
			      "no marker was set: use \"gputally mark\" while measuring" :
			      "no sample names a context: the GPU was idle, or was polled");
	if (totals->unmeasured_ns)
		warnx("the totals leave out %s, across which the counters cannot be followed",
		      format_duration(time, totals->unmeasured_ns));

	for (size_t i = 0; (result = gputally_calc_result(results->calc, i)); i++)
		if (result->status == GPUTALLY_STATUS_NA && needs_reason(results, result))
			warnx("%s is n/a: %s", gputally_metric_get(result->metric, "name"),
			      result->reason);
}
