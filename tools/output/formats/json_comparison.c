// SPDX-License-Identifier: MIT
/* --format json for diff and for averaged runs. A key stays once it has been released. */
#include "json.h"

static json_t *estimate_to_json(const struct estimate *estimate)
{
	const struct gputally_result *result = estimate->result;

	return result ? value_to_json(result->type, result->status, result->value) : json_null();
}

static json_t *within_noise_to_json(struct movement movement)
{
	return isnan(movement.noise) ? json_null() : json_boolean(is_within_noise(movement));
}

static void set(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(must(object), key, must(value));
}

static json_t *with_group(json_t *object, const struct comparison *comparison, const char *group)
{
	if (comparison->by_marker)
		set(object, "marker", group ? json_string(group) : json_null());
	if (comparison->by_process)
		set(object, "process", text_to_json(group ?: ""));
	if (comparison->by_kernel)
		set(object, "kernel", text_to_json(group ?: ""));
	return must(object);
}

static json_t *changes_to_json(const struct comparison *comparison)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < comparison->count; i++) {
		const struct change *change = &comparison->changes[i];
		json_t *row = with_group(json_object(), comparison, change->group);

		set(row, "metric", json_string(change->metric));
		set(row, "a", estimate_to_json(&change->a));
		set(row, "b", estimate_to_json(&change->b));
		set(row, "unit", change->unit ? json_string(change->unit) : json_null());
		set(row, "change_percent", real_to_json(percent_of(change->movement)));
		if (has_repeats(comparison)) {
			set(row, "a_stddev", real_to_json(change->a.stddev));
			set(row, "b_stddev", real_to_json(change->b.stddev));
			set(row, "noise_percent", real_to_json(noise_percent_of(change->movement)));
			set(row, "within_noise", within_noise_to_json(change->movement));
		}
		json_array_append_new(rows, row);
	}
	return rows;
}

static json_t *movement_to_json(struct movement movement)
{
	return must(json_pack("{s:o, s:o, s:o}", "a", real_to_json(movement.a),
			      "b", real_to_json(movement.b),
			      "within_noise", within_noise_to_json(movement)));
}

static json_t *part_to_json(const struct time_part *part)
{
	json_t *object = movement_to_json(part->movement);

	json_object_set_new(object, "change_ns", real_to_json(part->change_ns));
	return object;
}

static json_t *causes_to_json(const struct causes *causes)
{
	static const char *const keys[TIME_PARTS] = {
		[PART_IDLE] = "idle_time",
		[PART_CLOCK] = "clock_frequency",
		[PART_CYCLES] = "busy_cycles",
		[PART_WORK] = "work",
		[PART_COST] = "cycles_per_work",
	};
	struct time_part whole = { causes->time_ns.b - causes->time_ns.a, causes->time_ns };
	json_t *object = must(json_pack("{s:o}", "time", part_to_json(&whole)));
	json_t *counters = json_array();

	for (size_t i = 0; i < TIME_PARTS; i++)
		json_object_set_new(object, keys[i], part_to_json(&causes->parts[i]));
	for (size_t i = 0; i < causes->counter_count; i++) {
		json_t *counter = movement_to_json(causes->counters[i].per_work);

		json_object_set_new(counter, "metric", json_string(causes->counters[i].metric));
		json_array_append_new(counters, counter);
	}
	json_object_update_new(object, must(json_pack("{s:s?, s:o}", "unit_of_work", causes->work,
						      "counters_per_work", counters)));
	return object;
}

static json_t *neighbour_to_json(const struct neighbour *neighbour)
{
	return must(json_pack("{s:o, s:o, s:o}", "process", text_to_json(neighbour->name),
			      "a_ns", real_to_json(neighbour->busy_ns.a),
			      "b_ns", real_to_json(neighbour->busy_ns.b)));
}

static const char *outcome_name(enum outcome outcome)
{
	return outcome == OUTCOME_PASS ? "pass" : outcome == OUTCOME_FAIL ? "fail" : "unknown";
}

static json_t *verdict_to_json(const struct verdict *verdict)
{
	return json_pack("{s:o, s:s, s:b, s:o, s:o, s:o, s:s, s:o}",
			 "metric", text_to_json(verdict->metric),
			 "fails", verdict->is_drop ? "below" : "above",
			 "relative", verdict->is_relative,
			 "limit", real_to_json(verdict->limit),
			 "value", real_to_json(verdict->value),
			 "unit", text_to_json(verdict->unit ?: ""),
			 "verdict", outcome_name(verdict->outcome),
			 "reason", text_to_json(verdict->reason ?: ""));
}

void print_comparison_as_json(const struct comparison *comparison)
{
	json_t *causes = json_array(), *neighbours = json_array();
	json_t *problems = json_array(), *limits = json_array();

	for (size_t i = 0; i < comparison->cause_count; i++)
		json_array_append_new(causes, with_group(causes_to_json(&comparison->causes[i]),
							 comparison, comparison->causes[i].marker));
	for (size_t i = 0; i < comparison->neighbour_count; i++)
		json_array_append_new(neighbours, neighbour_to_json(&comparison->neighbours[i]));
	for (size_t i = 0; i < comparison->problem_count; i++)
		json_array_append_new(problems, text_to_json(comparison->problems[i]));
	for (size_t i = 0; i < comparison->verdict_count; i++) {
		const struct verdict *verdict = &comparison->verdicts[i];

		json_array_append_new(limits, with_group(verdict_to_json(verdict), comparison,
							 verdict->group));
	}

	print_document(json_pack("{s:o, s:{s:I, s:I}, s:o, s:o, s:o, s:o, s:s?}",
				 "metrics", changes_to_json(comparison),
				 "repeats", "a", (json_int_t)comparison->repeats[0],
				 "b", (json_int_t)comparison->repeats[1],
				 "causes", causes, "other_processes", neighbours,
				 "problems", problems, "limits", limits,
				 "verdict", comparison->verdict_count ?
					outcome_name(comparison->outcome) : NULL));
}

static json_t *averaged_row_to_json(const struct averaged_row *row)
{
	json_t *object = must(named_result_to_json(row->metric, row->unit, row->estimate.result));

	/* A program that reads only the metric must not take a part for the whole. */
	if (row->completeness == GPUTALLY_PARTIAL &&
	    row->estimate.result->status == GPUTALLY_STATUS_VALID)
		set(object, "status", json_string(completeness_name(row->completeness)));
	set(object, "pass", json_integer((json_int_t)row->pass + 1));
	set(object, "stddev", real_to_json(row->estimate.stddev));
	set(object, "runs", json_integer((json_int_t)row->estimate.runs));
	return object;
}

/* As for a single run, each marker has an array of metrics. */
static json_t *markers_to_json(const struct averaged_runs *runs)
{
	json_t *markers = json_array(), *metrics = NULL;

	for (const struct averaged_row *row = runs->rows; row < runs->rows + runs->count; row++) {
		if (row == runs->rows || row->marker != row[-1].marker) {
			json_t *marker = json_pack("{s:s?, s:I, s:s, s:[]}", "marker", row->marker,
						   "unmeasured_ns", (json_int_t)row->unmeasured_ns,
						   "status", completeness_name(row->completeness),
						   "metrics");

			metrics = json_object_get(must(marker), "metrics");
			json_array_append_new(markers, marker);
		}
		json_array_append_new(metrics, averaged_row_to_json(row));
	}
	return markers;
}

void print_averaged_runs_as_json(const struct averaged_runs *runs)
{
	json_t *rows = runs->by_marker ? markers_to_json(runs) : json_array();

	for (size_t i = 0; !runs->by_marker && i < runs->count; i++)
		json_array_append_new(rows, averaged_row_to_json(&runs->rows[i]));
	print_document(json_pack("{s:{s:s}, s:o, s:{s:b, s:I, s:I, s:I, s:I, s:I}}",
				 "source", "chip", runs->chip,
				 runs->by_marker ? "markers" : "metrics", rows,
				 "totals", "complete", runs->is_complete,
				 "repeats", (json_int_t)runs->repeats,
				 "passes", (json_int_t)runs->passes,
				 "measured_ns", (json_int_t)runs->measured_ns,
				 "unmeasured_ns", (json_int_t)runs->unmeasured_ns,
				 "lost_samples", (json_int_t)runs->lost_samples));
}
