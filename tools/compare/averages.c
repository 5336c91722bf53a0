// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "averages.h"

static bool is_unit_of_rate(const char *unit)
{
	return unit &&
	       (!strcasecmp(unit, "percent") || strcasestr(unit, "hz") || strchr(unit, '/'));
}

/*
 * Many of the vendors' metrics have no unit or kind. But a count's total is above the count of
 * each interval, unless all other intervals are 0, and a rate lies between its extremes.
 */
static bool behaves_as_rate(const struct gputally_result *result)
{
	double value = value_to_double(result->type, result->status, result->value);
	double min = value_to_double(result->type, GPUTALLY_STATUS_VALID, result->min);
	double max = value_to_double(result->type, GPUTALLY_STATUS_VALID, result->max);
	const char *kind = result->metric ? gputally_metric_get(result->metric, "kind") : NULL;

	if (kind && !strcasecmp(kind, "ratio"))
		return true;
	return result->valid_intervals > 1 && (value < max || (value == max && min > 0));
}

size_t averages_metric(struct averages *averages, const char *name, const char *unit, size_t pass)
{
	size_t count = averages->metric_names.count;
	size_t metric = add_name(&averages->metric_names, name);

	if (metric < count)
		return metric;
	averages->metrics = make_room(averages->metrics, count, sizeof(*averages->metrics));
	averages->metrics[metric] = (struct averaged_metric){
		.name = averages->metric_names.names[metric],
		.unit = unit ? must(strdup(unit)) : NULL,
		.pass = pass,
		.is_rate = is_unit_of_rate(unit),
	};
	return metric;
}

size_t averages_metric_of(struct averages *averages, const struct gputally_result *result,
			  size_t pass)
{
	return averages_metric(averages, gputally_metric_get(result->metric, "name"),
			       gputally_metric_get(result->metric, "unit"), pass);
}

struct averaged_group *averages_group(struct averages *averages, const char *name)
{
	size_t count = averages->group_names.count, group;

	if (!name)
		return &averages->whole;
	group = add_name(&averages->group_names, name);
	if (group == count) {
		averages->groups = make_room(averages->groups, count, sizeof(*averages->groups));
		averages->groups[group] = (struct averaged_group){};
	}
	return &averages->groups[group];
}

static bool is_below(enum gputally_type type, union gputally_value a, union gputally_value b)
{
	return type == GPUTALLY_TYPE_INT ? a.as_int < b.as_int : a.as_float < b.as_float;
}

static void make_float(struct gputally_result *result)
{
	union gputally_value *values[] = { &result->value, &result->min, &result->max };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		values[i]->as_float =
			value_to_double(result->type, GPUTALLY_STATUS_VALID, *values[i]);
	result->type = GPUTALLY_TYPE_FLOAT;
}

/* An integer that is the same in every run stays one, and so keeps all its digits. */
static void merge(struct gputally_result *all, struct gputally_result one, double mean)
{
	if (all->type != one.type || all->value.as_int != one.value.as_int) {
		make_float(all);
		make_float(&one);
		all->value.as_float = mean;
	}
	if (!one.valid_intervals)
		return;
	if (!all->valid_intervals || is_below(all->type, one.min, all->min))
		all->min = one.min;
	if (!all->valid_intervals || is_below(all->type, all->max, one.max))
		all->max = one.max;
	all->valid_intervals += one.valid_intervals;
}

void averages_add(struct averages *averages, struct averaged_group *group, size_t metric,
		  const struct gputally_result *result)
{
	struct average *average;
	struct gputally_result *all;

	while (group->count <= metric) {
		group->averages = make_room(group->averages, group->count, sizeof(*average));
		group->averages[group->count++] = (struct average){};
	}
	average = &group->averages[metric];
	all = &average->result;
	series_add(&average->series, value_to_double(result->type, result->status, result->value));
	if (average->series.runs == 1)
		*all = (struct gputally_result){
			.type = result->type, .value = result->value,
			.valid_intervals = result->valid_intervals,
			.min = result->min, .max = result->max,
		};
	else
		merge(all, *result, average->series.mean);

	if (result->status != GPUTALLY_STATUS_VALID && all->status == GPUTALLY_STATUS_VALID) {
		all->status = result->status;
		all->reason = result->reason ? must(strdup(result->reason)) : NULL;
	}
	averages->metrics[metric].is_rate |= behaves_as_rate(result);
}

void averages_add_number(struct averages *averages, struct averaged_group *group, size_t metric,
			 double value)
{
	averages_add(averages, group, metric, &(struct gputally_result){
		.type = GPUTALLY_TYPE_FLOAT,
		.status = isfinite(value) ? GPUTALLY_STATUS_VALID : GPUTALLY_STATUS_NA,
		.value.as_float = value,
	});
}

static void add_share(struct averages *averages, struct gputally_calc *calc, size_t at,
		      const size_t *metrics)
{
	const struct gputally_context *share = gputally_calc_context(calc, at);
	struct averaged_group *group = share->name ? averages_group(averages, share->name) :
						     &averages->unmarked;
	const struct gputally_result *result;

	if (!share->name && !share->intervals && !share->unmeasured_ns)
		return;
	group->unmeasured_ns += share->unmeasured_ns;
	if (share->completeness > group->completeness)
		group->completeness = share->completeness;
	for (size_t i = 0; (result = gputally_calc_context_result(calc, at, i)); i++)
		if (metrics[i] != NOT_FOUND)
			averages_add(averages, group, metrics[i], result);
}

void averages_add_calc(struct averages *averages, struct gputally_calc *calc, size_t pass)
{
	const struct gputally_result *result;
	size_t *metrics = NULL;

	for (size_t i = 0; (result = gputally_calc_result(calc, i)); i++) {
		size_t metric = averages_metric_of(averages, result, pass);

		metrics = make_room(metrics, i, sizeof(*metrics));
		metrics[i] = averages->metrics[metric].pass == pass ? metric : NOT_FOUND;
		if (metrics[i] != NOT_FOUND)
			averages_add(averages, &averages->whole, metric, result);
	}
	for (size_t at = 0; metrics && gputally_calc_context(calc, at); at++)
		add_share(averages, calc, at, metrics);
	free(metrics);
}

const struct averaged_group *find_group(const struct averages *averages, const char *group)
{
	size_t number = group ? find_name(&averages->group_names, group) : NOT_FOUND;

	if (!group)
		return &averages->whole;
	return number == NOT_FOUND ? NULL : &averages->groups[number];
}

static const struct average *average_in(const struct averaged_group *group, size_t metric)
{
	if (!group || metric >= group->count || !group->averages[metric].series.runs)
		return NULL;
	return &group->averages[metric];
}

const struct average *find_average(const struct averages *averages, const char *group,
				   const char *metric)
{
	return average_in(find_group(averages, group), find_name(&averages->metric_names, metric));
}

const struct averaged_metric *find_averaged_metric(const struct averages *averages,
						   const char *name)
{
	for (size_t i = 0; i < averages->metric_names.count; i++)
		if (!strcasecmp(averages->metrics[i].name, name))
			return &averages->metrics[i];
	return NULL;
}

struct movement movement_between(const struct average *a, const struct average *b)
{
	return (struct movement){
		.a = a ? a->series.mean : NAN,
		.b = b ? b->series.mean : NAN,
		.noise = a && b ? noise_between(&a->series, &b->series) : NAN,
	};
}

struct estimate estimate_of(const struct average *average)
{
	if (!average)
		return (struct estimate){ .stddev = NAN };
	return (struct estimate){ &average->result, series_stddev(&average->series),
				  average->series.runs };
}

static void add_rows(struct averaged_runs *runs, const struct averages *averages,
		     const struct averaged_group *group, const char *marker)
{
	for (size_t i = 0; i < group->count; i++) {
		const struct averaged_metric *metric = &averages->metrics[i];

		if (!average_in(group, i))
			continue;
		runs->rows = make_room(runs->rows, runs->count, sizeof(*runs->rows));
		runs->rows[runs->count++] = (struct averaged_row){
			marker, metric->name, metric->unit, metric->pass,
			estimate_of(&group->averages[i]), group->unmeasured_ns, group->completeness,
		};
	}
}

void print_averages(const struct averages *averages, struct averaged_runs *runs,
		    const struct printer *printer)
{
	for (size_t i = 0; i < averages->group_names.count; i++)
		add_rows(runs, averages, &averages->groups[i], averages->group_names.names[i]);
	add_rows(runs, averages, runs->by_marker ? &averages->unmarked : &averages->whole, NULL);
	printer->averaged_runs(runs);
	free(runs->rows);
}
