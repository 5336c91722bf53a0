// SPDX-License-Identifier: MIT
/*
 * A profile's metrics over all its dispatches, and over those of each kernel.
 *
 * rocprofiler can rotate its counters from one dispatch to the next, so a metric's total covers
 * only the dispatches that have all of its counters. Metrics that the same layouts reach form a
 * class, and the calc is fed once for each class.
 */
#include <stdlib.h>
#include <string.h>

#include "dispatches.h"

#define MAX_KERNEL_RESULTS	(1 << 22)
#define MAX_NAMES_TOLD		3

struct classes {
	/* For each class, a letter for each layout: y if it is reached. Class 0 is all of them. */
	struct name_table patterns;
	size_t *of_metric;
};

static enum reach reach_of(const struct profile *profile, size_t layout, size_t metric)
{
	return profile->reach[layout * profile->metric_count + metric];
}

static struct classes find_classes(const struct profile *profile)
{
	struct classes classes = {};
	size_t layouts = profile->layouts.count;
	char *pattern = must(calloc(layouts + 1, 1));

	classes.of_metric = must(calloc(profile->metric_count, sizeof(*classes.of_metric)));
	add_name(&classes.patterns, memset(pattern, 'y', layouts));
	for (size_t metric = 0; metric < profile->metric_count; metric++) {
		for (size_t i = 0; i < layouts; i++)
			pattern[i] = reach_of(profile, i, metric) == REACH_NONE ? 'n' : 'y';
		classes.of_metric[metric] = add_name(&classes.patterns, pattern);
	}
	free(pattern);
	return classes;
}

static void free_classes(struct classes *classes)
{
	free_names(&classes->patterns);
	free(classes->of_metric);
}

static const char *why_out_of_reach(const struct profile *profile, size_t metric)
{
	return profile->needs_time[metric] && !profile->has_times ?
		       "the dispatches have no times" : "no dispatch has all of its counters";
}

/* The calc has just been fed the dispatches that reach @metric. */
static void take_result(const struct profile *profile, size_t metric, struct kernel_totals *totals)
{
	struct dispatch_total *total = &totals->metrics[metric];
	uint64_t fed = gputally_calc_totals(profile->calc)->intervals;
	struct gputally_result *result = &total->result;

	*result = *gputally_calc_result(profile->calc, metric);
	total->coverage_percent = 100.0 * (double)fed / (double)totals->calls;
	if (!fed) {
		result->reason = why_out_of_reach(profile, metric);
	} else if (fed == 1 && result->valid_intervals) {
		/* Even a ratio that rocprofiler calculated is its own total over one dispatch. */
		result->value = result->min;
		result->status = GPUTALLY_STATUS_VALID;
		result->reason = NULL;
	}
}

static void mark_mixed(const struct profile *profile, size_t layout, struct kernel_totals *totals)
{
	for (size_t i = 0; profile->is_mixed[layout] && i < profile->metric_count; i++)
		totals->metrics[i].is_mixed |= reach_of(profile, layout, i) == REACH_MIXED_PASSES;
}

/* @members are the numbers of totals->calls dispatches, or NULL for the first so many. */
static void add_up(struct profile *profile, const struct classes *classes, const uint32_t *members,
		   struct kernel_totals *totals)
{
	totals->metrics = must(calloc(profile->metric_count, sizeof(*totals->metrics)));
	totals->metric_count = profile->metric_count;
	totals->has_time = true;
	for (size_t class = classes->patterns.count; class--;) {
		if (gputally_calc_forget_rows(profile->calc, NULL))
			must(NULL);
		for (size_t i = 0; i < totals->calls; i++) {
			size_t index = members ? members[i] : i;
			size_t layout = profile->facts[index].layout;

			if (classes->patterns.names[class][layout] != 'y')
				continue;
			profile_feed(profile, index, NULL, NULL);
			totals->has_time &= !!profile->store->dispatch.end_ns;
			mark_mixed(profile, layout, totals);
		}
		for (size_t metric = 0; metric < profile->metric_count; metric++)
			if (classes->of_metric[metric] == class)
				take_result(profile, metric, totals);
	}
	totals->time_ns = gputally_calc_totals(profile->calc)->measured_ns;
}

struct kernel_totals profile_totals(struct profile *profile)
{
	struct kernel_totals totals = { .calls = profile->store->dispatch_count };
	struct classes classes = find_classes(profile);

	add_up(profile, &classes, NULL, &totals);
	free_classes(&classes);
	return totals;
}

static int compare_kernels(const void *left, const void *right)
{
	const struct kernel_totals *a = left, *b = right;

	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns ? 1 : -1;
	if (a->calls != b->calls)
		return a->calls < b->calls ? 1 : -1;
	return strcmp(a->name, b->name);
}

void sort_kernels(struct kernel_totals *kernels, size_t count)
{
	qsort(kernels, count, sizeof(*kernels), compare_kernels);
}

size_t profile_kernels(struct profile *profile, struct kernel_totals **kernels)
{
	const struct store *store = profile->store;
	size_t count = store->kernels.count;
	struct classes classes = find_classes(profile);
	uint32_t **members;

	if (count * profile->metric_count > MAX_KERNEL_RESULTS)
		errx(1,
		     "%zu kernels are too many for %zu metrics: choose fewer with --kernel or -m",
		     count, profile->metric_count);
	*kernels = must(calloc(count, sizeof(**kernels)));
	members = must(calloc(count, sizeof(*members)));
	for (size_t i = 0; i < store->dispatch_count; i++) {
		size_t kernel = profile->facts[i].kernel, *calls = &(*kernels)[kernel].calls;

		members[kernel] = with_room(members[kernel], *calls, sizeof(**members));
		members[kernel][(*calls)++] = i;
	}
	for (size_t i = 0; i < count; i++) {
		(*kernels)[i].name = store->kernels.names[i];
		add_up(profile, &classes, members[i], &(*kernels)[i]);
		free(members[i]);
	}
	free(members);
	free_classes(&classes);
	sort_kernels(*kernels, count);
	return count;
}

void free_kernels(struct kernel_totals *kernels, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(kernels[i].metrics);
	free(kernels);
}

/* The metrics that one warning is about. */
struct mention {
	size_t count;
	char names[MAX_NAMES_TOLD * (2 * NAME_SIZE + 2) + CELL_SIZE];
};

static void mention(struct mention *list, const char *name)
{
	if (list->count++ < MAX_NAMES_TOLD)
		sprintf(list->names + strlen(list->names), "%s%.*s", *list->names ? ", " : "",
			2 * NAME_SIZE, name);
}

static void warn_about(struct mention *list, const char *what)
{
	if (list->count > MAX_NAMES_TOLD)
		sprintf(list->names + strlen(list->names), " and %zu more",
			list->count - MAX_NAMES_TOLD);
	if (list->count)
		warnx("%s: %s", list->names, what);
}

static bool has_reach(const struct profile *profile, size_t metric, enum reach reach)
{
	for (size_t layout = 0; layout < profile->layouts.count; layout++)
		if (reach_of(profile, layout, metric) == reach)
			return true;
	return false;
}

void warn_of_profile(struct profile *profile, const struct kernel_totals *totals)
{
	struct mention mixed = {}, partial = {}, no_total = {};

	fflush(stdout);
	for (size_t i = 0; i < profile->metric_count; i++) {
		const struct gputally_result *result = totals ? &totals->metrics[i].result :
			gputally_calc_result(profile->calc, i);
		bool is_mixed = has_reach(profile, i, REACH_MIXED_PASSES);
		bool is_reached = is_mixed || has_reach(profile, i, REACH_ONE_PASS);
		const char *name = profile_metric_name(profile, i);

		/* Whoever asked rocprofiler for no times does not need to hear of it. */
		if (profile->needs_time[i] && !profile->has_times && profile->is_default_choice)
			continue;
		if (!result->valid_intervals && result->status != GPUTALLY_STATUS_VALID)
			warnx("%s is n/a: %s", name,
			      is_reached ? result->reason : why_out_of_reach(profile, i));
		else if (totals && result->status != GPUTALLY_STATUS_VALID)
			mention(&no_total, name);
		if (is_mixed)
			mention(&mixed, name);
		if (is_reached && has_reach(profile, i, REACH_NONE))
			mention(&partial, name);
	}
	warn_about(&no_total,
		   "no total, because the files have rocprofiler's result and not the counters behind it");
	warn_about(&partial,
		   "some dispatches lack counters or times for this, and totals cover only the others");
	warn_about(&mixed,
		   "calculated across passes, which are separate runs of the program, so only as exact as those runs are alike");
}
