// SPDX-License-Identifier: MIT
/* "gputally report" on a profile: a row for each dispatch or kernel, or the totals. */
#include <stdlib.h>
#include <string.h>

#include "dispatches.h"

#define HEADLINES	5

/* What says most about a kernel, for a table that has room for few metrics. */
static const char *const headlines[] = {
	"FlopsPerSecond", "MemoryBandwidth", "ArithmeticIntensity", "VectorPeakShare",
	"MemoryPeakShare", "OccupancyPercent", "VALUBusy", "L2CacheHit", "ReadBandwidth",
	"Wavefronts",
};

static void print_dispatches(struct profile *profile, struct results *results)
{
	begin_intervals(results);
	for (size_t i = 0; i < profile->store->dispatch_count; i++) {
		if (ferror(stdout))
			err(1, "writing the output");
		profile_feed(profile, i, print_intervals, results);
	}
	end_intervals(results);
	warn_of_profile(profile, NULL);
}

static bool has_value(const struct dispatch_total *total)
{
	return total->result.valid_intervals || total->result.status == GPUTALLY_STATUS_VALID;
}

/* A kernel that uses the matrix units is judged by their peak too. */
static bool is_headline(const struct dispatch_total *total, const char *name, size_t rank)
{
	if (rank == 0)
		return !strcmp(name, "MatrixPeakShare") && total->result.max.as_float > 0;
	if (rank <= ARRAY_SIZE(headlines))
		return !strcmp(name, headlines[rank - 1]);
	return strcmp(name, "GpuTime") != 0 && strcmp(name, "MatrixPeakShare") != 0;
}

struct name_table choose_headlines(const struct kernel_totals *whole)
{
	struct name_table kept = {};
	size_t room = HEADLINES;

	for (size_t rank = 0; rank <= ARRAY_SIZE(headlines) + 1; rank++) {
		for (size_t i = 0; i < whole->metric_count && kept.count < room; i++) {
			const struct dispatch_total *total = &whole->metrics[i];
			const char *name = gputally_metric_get(total->result.metric, "name");

			if (has_value(total) && is_headline(total, name, rank))
				add_name(&kept, name);
		}
		room += rank ? 0 : kept.count;
	}
	return kept;
}

static void keep_headlines(struct profile *profile, uint64_t calc_flags)
{
	struct kernel_totals whole = profile_totals(profile);
	char list[(HEADLINES + 1) * (NAME_SIZE + 1)] = "", *end = list;
	struct name_table kept = choose_headlines(&whole);

	for (size_t i = 0; i < kept.count; i++)
		end = stpcpy(stpcpy(end, kept.names[i]), ",");
	/* The table has the time in a column of its own. */
	if (whole.metric_count > kept.count + 1)
		warnx(MORE_METRICS, kept.count, whole.metric_count);
	if (kept.count)
		profile_choose_metrics(profile, list, calc_flags, 0);
	free_names(&kept);
	free(whole.metrics);
}

static void print_profile_totals(struct profile *profile, struct results *results, bool by_kernel)
{
	struct kernel_totals *kernels = NULL, whole;

	results->kernel_count = by_kernel ? profile_kernels(profile, &kernels) : 0;
	results->kernels = kernels;
	whole = profile_totals(profile);
	results->whole = &whole;
	print_summary(results);
	warn_of_profile(profile, &whole);
	results->whole = NULL;
	free_kernels(kernels, results->kernel_count);
	free(whole.metrics);
}

void report_profile(const struct options *options)
{
	struct profile *profile = profile_open(options->operands, options);
	bool is_table = options->printer == &table_printer;
	struct results results = {
		.printer = options->printer,
		.target = profile->target,
		.set = profile->set,
		.dispatch = &profile->store->dispatch,
	};

	if (is_table && options->by_kernel && !options->metrics) {
		profile_choose_metrics(profile, NULL, 0, MANY_COLUMNS);
		keep_headlines(profile, options->calc_flags);
	} else {
		profile_choose_metrics(profile, options->metrics, options->calc_flags,
				       is_table ? FEW_COLUMNS : MANY_COLUMNS);
	}
	results.calc = profile->calc;
	if (options->summary)
		print_profile_totals(profile, &results, options->by_kernel);
	else
		print_dispatches(profile, &results);
	profile_close(profile);
}
