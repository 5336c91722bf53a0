// SPDX-License-Identifier: MIT
/* The rows of a comparison, in the order of side A's groups and metrics. */
#include <string.h>

#include "compare.h"

/* The time outside any marker is left out: it is what the script did not mean to measure. */
bool next_group(const struct comparison *comparison, const struct side sides[2], size_t *at,
		const char **group)
{
	const struct name_table *a = &sides[0].shown.group_names, *b = &sides[1].shown.group_names;

	*group = NULL;
	if (!comparison->by_marker && !comparison->by_kernel && !comparison->by_process)
		return !(*at)++;
	while (!*group && *at < a->count + b->count) {
		size_t i = (*at)++;

		if (i < a->count)
			*group = a->names[i];
		else if (find_name(a, b->names[i - a->count]) == NOT_FOUND)
			*group = b->names[i - a->count];
	}
	return *group;
}

struct movement time_of_group(const struct side sides[2], const char *group)
{
	return movement_between(find_average(&sides[0].times, group, TIME_ALL),
				find_average(&sides[1].times, group, TIME_ALL));
}

double distance_of(struct movement movement)
{
	return fabs((isnan(movement.b) ? 0 : movement.b) - (isnan(movement.a) ? 0 : movement.a));
}

static void add_change(struct comparison *comparison, const struct side sides[2], const char *group,
		       const struct averaged_metric *metric, const struct options *options)
{
	const struct average *a = find_average(&sides[0].shown, group, metric->name);
	const struct average *b = find_average(&sides[1].shown, group, metric->name);
	struct change change = {
		group, metric->name, metric->unit, estimate_of(a), estimate_of(b),
		movement_between(a, b), distance_of(time_of_group(sides, group)),
	};

	for (size_t i = 0; i < options->limit_count; i++)
		change.has_limit |= !strcasecmp(options->limits[i].metric, metric->name);
	comparison->changes = make_room(comparison->changes, comparison->count, sizeof(change));
	comparison->changes[comparison->count++] = change;
}

void find_changes(struct comparison *comparison, const struct side sides[2],
		  const struct options *options)
{
	const struct averages *a = &sides[0].shown, *b = &sides[1].shown;
	const char *group;

	for (size_t at = 0; next_group(comparison, sides, &at, &group);) {
		for (size_t i = 0; i < a->metric_names.count; i++)
			add_change(comparison, sides, group, &a->metrics[i], options);
		/* No column of rocprofiler's files is dropped without a word. */
		for (size_t i = 0; sides[1].is_profile && i < b->metric_names.count; i++)
			if (find_name(&a->metric_names, b->metrics[i].name) == NOT_FOUND)
				add_change(comparison, sides, group, &b->metrics[i], options);
	}
}
