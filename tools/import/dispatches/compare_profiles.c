// SPDX-License-Identifier: MIT
/* "gputally diff" on two profiles: their totals side by side, or those of each kernel. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "dispatches.h"

/* The comparison's row for the number of dispatches. Like a metric, it can have a limit. */
#define CALLS	"Calls"

struct profile_side {
	struct profile *profile;
	struct kernel_totals whole, *groups;	/* the kernels, or else the whole */
	struct gputally_result *calls;		/* for each group */
	size_t group_count;
	struct name_table group_names, metric_names;
};

static void read_side(struct profile_side *side, char *path, const struct options *options)
{
	struct profile *profile = profile_open((char *[]){ path, NULL }, options);

	profile_choose_metrics(profile, options->metrics, options->calc_flags,
			       options->printer == &table_printer ? FEW_COLUMNS : MANY_COLUMNS);
	side->profile = profile;
	side->groups = &side->whole;
	side->group_count = options->by_kernel ? profile_kernels(profile, &side->groups) : 1;
	side->whole = profile_totals(profile);
	warn_of_profile(profile, &side->whole);

	side->calls = must(calloc(side->group_count, sizeof(*side->calls)));
	for (size_t i = 0; i < side->group_count; i++) {
		add_name(&side->group_names, side->groups[i].name ?: "");
		side->calls[i].value.as_int = (int64_t)side->groups[i].calls;
	}
	for (size_t i = 0; i < profile->metric_count; i++)
		add_name(&side->metric_names, profile_metric_name(profile, i));
}

/* NULL if the side lacks the kernel or the metric. Without @metric, the number of calls. */
static const struct gputally_result *result_in(const struct profile_side *side, const char *kernel,
					       const char *metric)
{
	size_t group = find_name(&side->group_names, kernel ?: "");
	size_t index = metric ? find_name(&side->metric_names, metric) : 0;

	if (group == NOT_FOUND || index == NOT_FOUND)
		return NULL;
	return metric ? &side->groups[group].metrics[index].result : &side->calls[group];
}

static double number_in(const struct gputally_result *result)
{
	return result ? value_to_double(result->type, result->status, result->value) : NAN;
}

static void add_change(struct comparison *comparison, const struct profile_side sides[2],
		       const char *kernel, const struct gputally_metric *metric)
{
	const char *name = metric ? gputally_metric_get(metric, "name") : NULL;
	struct change change = {
		kernel, name ?: CALLS, metric ? gputally_metric_get(metric, "unit") : NULL,
		result_in(&sides[0], kernel, name), result_in(&sides[1], kernel, name),
	};
	double a = number_in(change.a), b = number_in(change.b);

	change.percent = a == b ? 0 : 100 * (b - a) / fabs(a);
	comparison->changes = with_room(comparison->changes, comparison->count, sizeof(change));
	comparison->changes[comparison->count++] = change;
}

/* The first side's metrics, and then those that only the second side has. */
static void compare_group(struct comparison *comparison, const struct profile_side sides[2],
			  const char *kernel)
{
	add_change(comparison, sides, kernel, NULL);
	for (const struct profile_side *side = sides; side < sides + 2; side++) {
		for (size_t i = 0; i < side->whole.metric_count; i++) {
			const struct gputally_metric *metric = side->whole.metrics[i].result.metric;
			const char *name = gputally_metric_get(metric, "name");

			if (side == sides || find_name(&sides->metric_names, name) == NOT_FOUND)
				add_change(comparison, sides, kernel, metric);
		}
	}
}

bool compare_profiles(const struct options *options, struct comparison *comparison)
{
	struct profile_side *sides = must(calloc(2, sizeof(*sides)));
	const char *chips[2];

	for (size_t i = 0; i < 2; i++) {
		read_side(&sides[i], options->operands[i], options);
		chips[i] = gputally_target_get(sides[i].profile->target, "chip");
	}
	comparison->by_kernel = options->by_kernel;
	for (size_t i = 0; i < sides[0].group_count; i++)
		compare_group(comparison, sides, sides[0].groups[i].name);
	for (size_t i = 0; i < sides[1].group_count; i++)
		if (!result_in(&sides[0], sides[1].groups[i].name, NULL))
			compare_group(comparison, sides, sides[1].groups[i].name);

	if (!strcmp(chips[0], chips[1]))
		return true;
	warnx("the results are of different chips, %s and %s", chips[0], chips[1]);
	return false;
}
