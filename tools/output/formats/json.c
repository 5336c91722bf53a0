// SPDX-License-Identifier: MIT
/* --format json. Programs read it, so a key stays once it has been released. */
#include <math.h>
#include <stdlib.h>

#include "json.h"
#include "output/digits.h"
#include "select/select.h"

json_t *value_to_json(enum gputally_type type, enum gputally_status status,
		      union gputally_value value)
{
	if (status != GPUTALLY_STATUS_VALID)
		return json_null();
	return type == GPUTALLY_TYPE_INT ? json_integer(value.as_int) : json_real(value.as_float);
}

static json_t *context_to_json(uint32_t context)
{
	return context == GPUTALLY_NO_CONTEXT ? json_null() : json_integer(context);
}

/* Frees @json. main() notices a failed write. */
static void print_json(json_t *json, size_t flags)
{
	char *text;

	flags |= JSON_REAL_PRECISION(FLOAT_DIGITS);
	text = must(json_dumps(must(json), flags));
	/* Escapes keep the text exact for programs, and harmless to a terminal. */
	if (has_unicode_controls(text))
		json_dumpf(json, stdout, flags | JSON_ENSURE_ASCII);
	else
		fputs(text, stdout);
	free(text);
	json_decref(json);
}

json_t *real_to_json(double real)
{
	return isfinite(real) ? json_real(real) : json_null();
}

void print_document(json_t *json)
{
	print_json(json, JSON_INDENT(2));
	putchar('\n');
}

/* An array with an object for each row. An empty cell is null, and any other a string. */
static json_t *table_to_json(const struct table *table)
{
	json_t *rows = json_array();

	for (size_t row = 1; row <= table->rows; row++) {
		json_t *object = json_object();

		for (size_t column = 0; table->columns[column]; column++) {
			const char *text = table_cell(table, row, column);

			json_object_set_new(object, table->columns[column],
					    *text ? json_string(text) : json_null());
		}
		json_array_append_new(rows, object);
	}
	return rows;
}

static json_t *source_to_json(const struct results *results)
{
	return json_pack("{s:s, s:s?, s:s?, s:s, s:s*, s:s*, s:s*}",
			 "chip", gputally_target_get(results->target, "chip"),
			 "pci_id", gputally_target_get(results->target, "pci_id"),
			 "pci_address", gputally_target_get(results->target, "pci_address"),
			 "set", gputally_set_get(results->set, "name"),
			 "caveat", gputally_set_caveat(results->set, results->target),
			 "pinned_clocks", gputally_target_get(results->target, "pinned_clocks"),
			 "rocm_trouble", rocm_trouble());
}

static json_t *totals_to_json(const struct results *results)
{
	const struct gputally_totals *totals = gputally_calc_totals(results->calc);

	return json_pack("{s:b, s:i, s:I, s:I, s:I, s:I, s:I, s:I, s:o*, s:o*}",
			 "complete", is_complete(results),
			 "end_reason", (int)totals->end_reason,
			 "period_ns", (json_int_t)totals->period_ns,
			 "intervals", (json_int_t)totals->intervals,
			 "measured_ns", (json_int_t)totals->measured_ns,
			 "unmeasured_ns", (json_int_t)totals->unmeasured_ns,
			 "losses", (json_int_t)totals->losses,
			 "lost_samples", (json_int_t)totals->lost_samples,
			 "missed_markers", totals->missed_markers ?
				json_integer((json_int_t)totals->missed_markers) : NULL,
			 "skipped_ticks", skipped_ticks(results) ?
				json_integer((json_int_t)skipped_ticks(results)) : NULL);
}

json_t *named_result_to_json(const char *name, const char *unit,
			     const struct gputally_result *result)
{
	static const char *const statuses[] = {
		[GPUTALLY_STATUS_VALID] = "valid",
		[GPUTALLY_STATUS_NA] = "n/a",
		[GPUTALLY_STATUS_LOST] = "lost",
	};

	return json_pack("{s:s, s:o, s:s?, s:o, s:o, s:s, s:s*}",
			 "metric", name,
			 "value", value_to_json(result->type, result->status, result->value),
			 "unit", unit,
			 "min", value_to_json(result->type, range_status(result), result->min),
			 "max", value_to_json(result->type, range_status(result), result->max),
			 "status", statuses[result->status],
			 "reason", best_reason(result->reason));
}

static json_t *result_to_json(const struct gputally_result *result)
{
	return named_result_to_json(gputally_metric_get(result->metric, "name"),
				    gputally_metric_get(result->metric, "unit"), result);
}

static json_t *metrics_to_json(const struct results *results, size_t group)
{
	const struct gputally_context *context = gputally_calc_context(results->calc, group);
	const struct gputally_result *result;
	json_t *metrics = json_array();

	for (size_t i = 0; (result = result_of(results, group, i)); i++) {
		json_t *metric = must(result_to_json(result));

		/* A program that reads only the metric must not take a part for the whole. */
		if (context && context->completeness == GPUTALLY_PARTIAL &&
		    result->status == GPUTALLY_STATUS_VALID)
			json_object_set_new(metric, "status",
					    json_string(completeness_name(context->completeness)));
		json_array_append_new(metrics, metric);
	}
	return metrics;
}

json_t *counted_part_to_json(const struct results *results, const struct gputally_context *part,
			     size_t group)
{
	return must(json_pack("{s:I, s:I, s:I, s:s, s:o}", "intervals", (json_int_t)part->intervals,
			      "measured_ns", (json_int_t)part->measured_ns,
			      "unmeasured_ns", (json_int_t)part->unmeasured_ns,
			      "status", completeness_name(part->completeness),
			      "metrics", metrics_to_json(results, group)));
}

/* The totals of each context or marker. Returns NULL unless --by asks for one of those. */
static json_t *contexts_to_json(const struct results *results)
{
	const struct gputally_context *context;
	json_t *contexts;

	if (results->processes || !gputally_calc_context(results->calc, 0))
		return NULL;
	contexts = json_array();
	for (size_t i = 0; (context = gputally_calc_context(results->calc, i)); i++) {
		json_t *object = json_pack("{s:o}", results->by_marker ? "marker" : "context",
					   context->name ? json_string(context->name) :
							   context_to_json(context->id));

		json_object_update_new(object, counted_part_to_json(results, context, i));
		json_array_append_new(contexts, must(object));
	}
	return contexts;
}

json_t *text_to_json(const char *text)
{
	char *copy = printable(text);
	json_t *json = *copy ? json_string(copy) : json_null();

	free(copy);
	return json;
}

static json_t *dispatch_totals_to_json(const struct kernel_totals *totals)
{
	json_t *metrics = json_array();

	for (size_t i = 0; i < totals->metric_count; i++) {
		const struct dispatch_total *total = &totals->metrics[i];
		json_t *metric = must(result_to_json(&total->result));

		json_object_set_new(metric, "coverage", json_real(total->coverage_percent));
		json_object_set_new(metric, "mixed", json_boolean(total->is_mixed));
		json_array_append_new(metrics, metric);
	}
	return metrics;
}

/* Returns NULL without --by kernel. */
static json_t *kernels_to_json(const struct results *results)
{
	json_t *kernels = results->kernel_count || results->one_at_a_time ? json_array() : NULL;

	for (size_t i = 0; i < results->kernel_count; i++) {
		const struct kernel_totals *kernel = &results->kernels[i];
		json_t *time = kernel->has_time ? json_integer((json_int_t)kernel->time_ns) : NULL;
		json_t *object = json_pack("{s:o, s:I, s:o?, s:o, s:o}",
					   "kernel", text_to_json(kernel->name),
					   "calls", (json_int_t)kernel->calls, "time_ns", time,
					   "share_percent",
					   real_to_json(time_share_percent(results, kernel)),
					   "metrics", dispatch_totals_to_json(kernel));

		json_array_append_new(kernels, must(object));
	}
	return kernels;
}

/* Returns NULL for rocprofiler's results. */
static json_t *live_dispatches_to_json(const struct results *results)
{
	if (!results->one_at_a_time)
		return NULL;
	return json_pack("{s:b, s:I, s:I}", "one_at_a_time", true,
			 "counted", (json_int_t)results->whole->calls,
			 "left_out", (json_int_t)results->dispatches_left_out);
}

static json_t *run_totals_to_json(const struct results *results)
{
	json_t *document = json_pack("{s:o, s:o, s:o*, s:o}", "source", source_to_json(results),
				     "metrics", metrics_to_json(results, WHOLE_RUN),
				     results->by_marker ? "markers" : "contexts",
				     contexts_to_json(results), "totals", totals_to_json(results));

	return with_run_and_processes(must(document), results);
}

static void print_totals(const struct results *results)
{
	if (results->whole) {
		print_document(json_pack("{s:o, s:o, s:o*, s:o, s:o*}",
					 "source", source_to_json(results),
					 "metrics", dispatch_totals_to_json(results->whole),
					 "kernels", kernels_to_json(results),
					 "totals", totals_to_json(results),
					 "dispatches", live_dispatches_to_json(results)));
		return;
	}
	print_document(run_totals_to_json(results));
}

static void print_gpu_totals(const struct results *gpus, size_t count)
{
	json_t *array = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(array, run_totals_to_json(&gpus[i]));
	print_document(json_pack("{s:o}", "gpus", array));
}

/* A loss or an early end in any pass counts against the whole run. */
static json_t *sum_of_totals(const struct results *all, size_t count)
{
	static const char *const keys[] = {
		"losses", "lost_samples", "intervals", "measured_ns", "unmeasured_ns",
	};
	const size_t loss_keys = 2;	/* a concurrent pass adds no time */
	const struct results *last = &all[count - 1];
	json_t *sum;

	while (last->is_concurrent)
		last--;
	sum = totals_to_json(last);
	for (const struct results *pass = all; pass < all + count; pass++) {
		size_t key_count = pass->is_concurrent ? loss_keys : ARRAY_SIZE(keys);
		json_t *own = totals_to_json(pass);

		for (size_t i = 0; pass != last && i < key_count; i++) {
			json_t *total = json_object_get(sum, keys[i]);

			json_integer_set(total, json_integer_value(total) +
					 json_integer_value(json_object_get(own, keys[i])));
		}
		json_decref(own);
	}
	json_object_set_new(sum, "complete", json_boolean(all->is_run_complete));
	return sum;
}

static void print_pass_totals(const struct results *all, size_t count)
{
	json_t *metrics = json_array(), *passes = json_array(), *document;

	for (const struct results *pass = all; pass < all + count; pass++) {
		json_t *own = metrics_to_json(pass, WHOLE_RUN), *metric;
		size_t i;

		json_array_foreach(own, i, metric) {
			json_object_set_new(metric, "pass", json_integer(pass - all + 1));
			json_array_append(metrics, metric);
		}
		json_decref(own);
		own = json_pack("{s:s, s:s*, s:o*, s:o}",
				"set", gputally_set_get(pass->set, "name"),
				"caveat", gputally_set_caveat(pass->set, pass->target),
				"coverage",
				pass->in_turns ? json_real(coverage_percent(pass)) : NULL,
				"totals", totals_to_json(pass));
		if (pass->is_concurrent)
			json_object_set_new(must(own), "concurrent", json_true());
		json_array_append_new(passes, must(own));
	}
	document = json_pack("{s:o, s:o, s:o, s:o}", "source", source_to_json(all), "metrics",
			     metrics, "passes", passes, "totals", sum_of_totals(all, count));
	print_document(with_run_and_processes(must(document), all));
}

/* The object is left open, so that a recording of any length needs little memory. */
static void open_intervals(const struct results *results)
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

static json_t *hz_to_json(uint64_t hz)
{
	return hz ? json_integer((json_int_t)hz) : json_null();
}

static json_t *details_to_json(const struct gputally_batch *batch, size_t row)
{
	json_t *reasons = json_array();

	for (unsigned int bit = 0; report_reason_name(bit); bit++)
		if (batch->reasons[row] >> bit & 1)
			json_array_append_new(reasons, json_string(report_reason_name(bit)));
	return must(json_pack("{s:o, s:o, s:o, s:o}",
			      "context", context_to_json(batch->contexts[row]), "reasons", reasons,
			      "slice_hz", hz_to_json(batch->slice_hz[row]),
			      "unslice_hz", hz_to_json(batch->unslice_hz[row])));
}

static json_t *dispatch_to_json(const struct dispatch *dispatch)
{
	json_t *object = must(json_pack("{s:o, s:o, s:o}", "dispatch", text_to_json(dispatch->id),
					"gpu", text_to_json(dispatch->gpu),
					"kernel", text_to_json(dispatch->kernel)));

	if (!dispatch->end_ns)
		json_object_update_new(object, json_pack("{s:n, s:n}", "start_ns", "end_ns"));
	return object;
}

static void print_interval(const struct results *results, const struct gputally_batch *batch,
			   size_t row)
{
	json_t *values = json_object(), *flags = json_array(), *object;

	if (batch->flags[row] & GPUTALLY_INTERVAL_LOST)
		json_array_append_new(flags, json_string("lost"));
	if (batch->flags[row] & GPUTALLY_INTERVAL_UNMEASURED)
		json_array_append_new(flags, json_string("unmeasured"));
	if (results->dispatch && results->dispatch->is_mixed)
		json_array_append_new(flags, json_string("mixed"));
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

static void close_intervals(const struct results *results)
{
	fputs("\n], \"totals\": ", stdout);
	print_json(totals_to_json(results), 0);
	puts("}");
}

static void print_listing(const struct listing *listing)
{
	print_document(json_pack("{s:o, s:o}", "devices", table_to_json(&listing->devices),
				 "metrics", table_to_json(&listing->metrics)));
}

static json_t *names_to_json(const char *list)
{
	json_t *names = json_array();
	char name[NAME_SIZE];

	while (next_name(&list, name))
		json_array_append_new(names, must(json_string(name)));
	return names;
}

static void print_plan(const struct pass_plan *plan)
{
	json_t *passes = json_array();

	for (size_t i = 0; i < plan->count; i++) {
		const struct planned_pass *pass = &plan->passes[i];
		json_t *object = json_pack("{s:o, s:s, s:o}", "metrics",
					   names_to_json(pass->metrics), "set", pass->set, "events",
					   names_to_json(pass->events));

		json_array_append_new(passes, must(object));
	}
	print_document(json_pack("{s:s, s:o}", "chip", plan->chip, "passes", passes));
}

static void print_explanation(const struct explanation *explanation)
{
	static const struct cell_style style = { .value = format_exact };
	const struct gputally_metric_info *metric = &explanation->metric;
	struct table parts = explanation_rows(explanation, &style);

	print_document(json_pack("{s:s, s:s, s:s, s:s, s:o}", "metric", metric->name,
				 "set", explanation->set, "description", metric->description,
				 "unit", metric->unit, "parts", table_to_json(&parts)));
	table_free(&parts);
}

const struct printer json_printer = {
	.name = "json",
	.has_groups = true,
	.totals = print_totals,
	.pass_totals = print_pass_totals,
	.gpu_totals = print_gpu_totals,
	.averaged_runs = print_averaged_runs_as_json,
	.begin_intervals = open_intervals,
	.interval = print_interval,
	.end_intervals = close_intervals,
	.listing = print_listing,
	.plan = print_plan,
	.comparison = print_comparison_as_json,
	.explanation = print_explanation,
};
