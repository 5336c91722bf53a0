// SPDX-License-Identifier: MIT
/* What a side knows besides its numbers: its GPU, and why it may be unfit to be compared. */
#include <stdlib.h>
#include <string.h>

#include "compare.h"

static void add_problem(char ***problems, size_t *count, char *problem)
{
	*problems = make_room(*problems, *count, sizeof(**problems));
	(*problems)[(*count)++] = problem;
}

void side_add_problem(struct side *side, char *problem)
{
	add_problem(&side->problems, &side->problem_count, problem);
}

/* Returns a sentence, or NULL if @side ran on that same kind of GPU. */
static char *gpu_difference(const struct side *side, const char *chip, const char *units)
{
	if (strcmp(side->runs.chip, chip) != 0)
		return sentence("the runs are of different chips, %s and %s", side->runs.chip,
				chip);
	if (side->units && units && strtod(side->units, NULL) != strtod(units, NULL))
		return sentence("the runs are of different chips, with %s and %s execution units",
				side->units, units);
	return NULL;
}

void side_add_gpu(struct side *side, const struct gputally_target *target)
{
	const char *chip = gputally_target_get(target, "chip");
	const char *units = gputally_target_get(target, "$EuCoresTotalCount") ?:
			    gputally_target_get(target, "$CU_NUM");
	char *difference;

	if (!side->runs.chip) {
		side->runs.chip = must(strdup(chip));
		side->units = units ? must(strdup(units)) : NULL;
	}
	difference = gpu_difference(side, chip, units);
	if (difference)
		side_add_problem(side, difference);
}

void side_add_totals(struct side *side, const struct gputally_totals *totals)
{
	side->runs.measured_ns += totals->measured_ns;
	side->runs.unmeasured_ns += totals->unmeasured_ns;
	side->runs.lost_samples += totals->lost_samples;
}

const struct averages *averages_with(const struct side *side, const char *metric)
{
	bool is_shown = find_averaged_metric(&side->shown, metric);

	return is_shown || !find_averaged_metric(&side->limited, metric) ? &side->shown :
									  &side->limited;
}

void gather_problems(struct comparison *comparison, const struct side sides[2])
{
	char *difference = gpu_difference(&sides[0], sides[1].runs.chip, sides[1].units);

	for (const struct side *side = sides; side < sides + 2; side++)
		for (size_t i = 0; i < side->problem_count; i++)
			add_problem(&comparison->problems, &comparison->problem_count,
				    side->problems[i]);
	if (difference)
		add_problem(&comparison->problems, &comparison->problem_count, difference);
}
