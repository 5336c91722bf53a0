// SPDX-License-Identifier: MIT
/* Adding rocprofiler's results to a side, as one run whose groups are the kernels. */
#include <stdlib.h>

#include "compare.h"
#include "import/dispatches/dispatches.h"

static void add_kernel(struct side *side, const struct kernel_totals *kernel)
{
	struct averages *shown = &side->shown, *times = &side->times;
	struct averaged_group *group = averages_group(shown, kernel->name);

	averages_add(shown, group, averages_metric(shown, CALLS, NULL, 0),
		     &(struct gputally_result){ .value.as_int = (int64_t)kernel->calls });
	for (size_t i = 0; i < kernel->metric_count; i++) {
		const struct gputally_result *result = &kernel->metrics[i].result;
		size_t metric = averages_metric_of(shown, result, 0);

		averages_add(shown, group, metric, result);
		group->averages[metric].lacks_dispatches |=
			kernel->metrics[i].coverage_percent < 100;
	}
	if (kernel->has_time)
		averages_add_number(times, averages_group(times, kernel->name),
				    averages_metric(times, TIME_ALL, NULL, 0),
				    (double)kernel->time_ns);
}

void side_read_profile(struct side *side, char *path, const struct options *options)
{
	struct profile *profile = profile_open((char *[]){ path, NULL }, options);
	struct kernel_totals whole, *kernels = NULL;
	size_t count;

	profile_choose_metrics(profile, options->metrics, options->calc_flags,
			       options->printer == &table_printer ? FEW_COLUMNS : MANY_COLUMNS);
	count = options->by_kernel ? profile_kernels(profile, &kernels) : 0;
	whole = profile_totals(profile);
	warn_of_profile(profile, &whole);

	side->is_profile = true;
	side->runs.repeats++;
	side_add_gpu(side, profile->target);
	add_kernel(side, &whole);
	for (size_t i = 0; i < count; i++)
		add_kernel(side, &kernels[i]);

	free(whole.metrics);
	free_kernels(kernels, count);
	profile_close(profile);
}
