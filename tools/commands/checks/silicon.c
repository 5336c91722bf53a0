// SPDX-License-Identifier: MIT
/* Checks, with no workload, of the assumptions in Documentation/reference/support.rst. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "amd_checks.h"
#include "output/output.h"

#define CLOCK_TOLERANCE		0.02
#define ANSWER_TOLERANCE	0.01
#define HIGHEST_HZ		4e9
#define AMD_PERIOD_NS		(NSEC_PER_SEC / 10)

static const struct gputally_target *target_of(const struct specimen *specimen)
{
	return gputally_device_target(specimen->device);
}

static enum verdict holds(bool condition)
{
	return condition ? PASSED : FAILED;
}

/* False after a finding. */
static bool try(const struct specimen *specimen, struct trial *trial,
		const struct gputally_device *device, const struct gputally_set *set,
		const char *metrics, const char *check)
{
	struct gputally_stream_options options = {
		sizeof(options),
		is_amd(target_of(specimen)) ? AMD_PERIOD_NS : 0,
		.mode = device == specimen->device ? specimen->options->mode : 0,
		.metrics = metrics,
	};

	if (trial_run(trial, device, set, &options, specimen->folder, check))
		return find(specimen->findings, FAILED, check, "%s", trial->error.message);
	if (!gputally_calc_totals(trial->calc)->measured_ns)
		return find(specimen->findings, FAILED, check, "no two samples arrived");
	return true;
}

static void check_samples(struct findings *findings, const struct trial *trial)
{
	const struct gputally_totals *totals = gputally_calc_totals(trial->calc);

	find(findings, holds(!totals->losses), "capture",
	     "%" PRIu64 " intervals and %" PRIu64 " losses; the registers read back as written",
	     totals->intervals, totals->losses);
}

/* The readings' own uncertainty is allowed for, so a busy machine cannot fail this. */
static void check_timestamp(struct findings *findings, const struct trial *trial)
{
	double hz = timestamp_hz(gputally_stream_target(trial->stream));
	double gpu = (double)(trial->last.gpu_time - trial->first.gpu_time) / hz * NSEC_PER_SEC;
	double least = (double)(trial->last.cpu_before_ns - trial->first.cpu_after_ns);
	double most = (double)(trial->last.cpu_after_ns - trial->first.cpu_before_ns);

	find(findings,
	     holds(gpu > least * (1 - CLOCK_TOLERANCE) && gpu < most * (1 + CLOCK_TOLERANCE)),
	     "timestamp", "%.1f ms passed at %.6g MHz, and %.1f ms on the CPU's clock", gpu / 1e6,
	     hz / 1e6, (least + most) / 2e6);
}

static void check_ranges(struct findings *findings, const struct trial *trial)
{
	const char *limit = gputally_target_get(gputally_stream_target(trial->stream),
						"$GpuMaxFrequency");
	double hz = trial_value(trial, "AvgGpuCoreFrequency");
	double most = limit ? strtod(limit, NULL) * (1 + CLOCK_TOLERANCE) : HIGHEST_HZ;
	const struct gputally_result *result;

	find(findings, holds(hz > 0 && hz <= most), "core-clock",
	     "%.0f MHz on average, where up to %.0f is possible", hz / 1e6, most / 1e6);
	for (size_t i = 0; (result = gputally_calc_result(trial->calc, i)); i++) {
		double value = value_to_double(result->type, result->status, result->value);

		if (!strcmp(gputally_metric_get(result->metric, "unit") ?: "", "percent") &&
		    (value < 0 || value > 100 * (1 + ANSWER_TOLERANCE))) {
			find(findings, FAILED, "percentages", "%s is %.1f",
			     gputally_metric_get(result->metric, "name"), value);
			return;
		}
	}
	find(findings, PASSED, "percentages", "none is outside 0 to 100");
}

/* Intel's test set divides the clock by the boolean logic, and needs the mux for that. */
static void check_test_set(const struct specimen *specimen, const struct gputally_device *device,
			   const struct gputally_set *set, const char *check)
{
	static const double sixths[] = { 0, 6, 6, 3, 2, 2, 1, 4 };
	double worst = 0;
	struct trial trial;
	char name[NAME_SIZE];

	if (try(specimen, &trial, device, set, NULL, check)) {
		for (size_t i = 0; i < ARRAY_SIZE(sixths) && !isnan(worst); i++) {
			double off;

			snprintf(name, sizeof(name), "Counter%zu", i);
			off = fabs(trial_value(&trial, name) /
					   trial_value(&trial, "GpuCoreClocks") -
				   sixths[i] / 6);
			worst = off <= worst ? worst : off;
		}
		find(specimen->findings, holds(worst <= ANSWER_TOLERANCE), check,
		     "TestOa's counters are within %.2f%% of the clock of their known shares",
		     100 * worst);
	}
	trial_free(&trial);
}

/* Returns false, with no finding, for a GPU that has no events that count clocks. */
static bool check_clock_events(const struct specimen *specimen,
			       const struct gputally_device *device, const char *check)
{
	struct gputally_catalog *catalog = must(gputally_catalog_new());
	const struct gputally_set *set = clock_events_set(catalog, target_of(specimen));
	struct trial trial = {};

	if (set && try(specimen, &trial, device, set, NULL, check))
		clock_events_judge(specimen->findings, &trial, check);
	trial_free(&trial);
	gputally_catalog_free(catalog);
	return set;
}

/* Returns whether the check could run. */
static bool check_answers(const struct specimen *specimen, const struct gputally_device *device,
			  const char *check)
{
	const struct gputally_target *target = target_of(specimen);
	const struct gputally_set *test = gputally_catalog_find(specimen->catalog, target,
								"TestOa");
	const char *family = gputally_target_get(target, "family");

	if (check_clock_events(specimen, device, check))
		return true;
	if (!strcmp(family, "gen7.5") || !strcmp(family, "gen12.5")) {
		find(specimen->findings, SKIPPED, check, "none are known for this family");
		return false;
	}
	if (test)
		check_test_set(specimen, device, test, check);
	else
		find(specimen->findings, SKIPPED, check, "add --catalog oa-%s.xml, for TestOa",
		     gputally_target_get(target, "base_chip") ?:
		     gputally_target_get(target, "chip"));
	return test;
}

static bool same_constant(const struct trial *a, const struct trial *b, const char *name)
{
	const char *of_a = gputally_target_get(gputally_stream_target(a->stream), name);
	const char *of_b = gputally_target_get(gputally_stream_target(b->stream), name);

	return !of_a || !of_b || !strcmp(of_a, of_b);
}

static void compare_with_driver(const struct specimen *specimen, const struct trial *ours,
				const struct gputally_device *driver,
				const struct gputally_set *set)
{
	static const char *const constants[] = {
		"$GpuTimestampFrequency", "$EuCoresTotalCount", "$SubsliceMask", "$SliceMask",
		"$L3BankTotalCount", "$ComputeEngineTotalCount",
	};
	struct trial theirs;
	size_t same = 0;

	if (try(specimen, &theirs, driver, set, NULL, "driver")) {
		while (same < ARRAY_SIZE(constants) &&
		       same_constant(ours, &theirs, constants[same]))
			same++;
		find(specimen->findings, holds(same == ARRAY_SIZE(constants)), "fuses",
		     "%s the driver's", same == ARRAY_SIZE(constants) ? "clock and units are" :
								       "clock or units are not");
		/* Two runs of an unknown load need not agree: the reader must judge. */
		find(specimen->findings, NOTED, "driver",
		     "under the driver's programming the core ran at %.0f MHz, and under ours %.0f",
		     trial_value(&theirs, "AvgGpuCoreFrequency") / 1e6,
		     trial_value(ours, "AvgGpuCoreFrequency") / 1e6);
	}
	trial_free(&theirs);
}

static void check_intel(const struct specimen *specimen, const struct trial *basic,
			const struct gputally_set *set)
{
	const struct gputally_target *target = target_of(specimen);
	int index = device_at(&drm_source, gputally_target_get(target, "pci_address"));
	bool has_answers = check_answers(specimen, specimen->device, "answers");
	struct gputally_device *driver = NULL;

	if (index < 0 || drm_source.open(index, &driver, NULL)) {
		find(specimen->findings, SKIPPED, "driver", "the GPU is not bound to i915 or xe");
		return;
	}
	tell_xe_hazard(driver);
	compare_with_driver(specimen, basic, driver, set);
	if (has_answers)
		check_answers(specimen, driver, "drm-answers");
	gputally_device_close(driver);
}

void check_silicon(const struct specimen *specimen)
{
	const struct gputally_set *set = set_by_name(specimen->catalog, target_of(specimen),
						     DEFAULT_SET);
	bool amd = is_amd(target_of(specimen)), has_captured;
	struct trial basic;

	has_captured = try(specimen, &basic, specimen->device, set, NULL, "capture");
	if (has_captured) {
		check_samples(specimen->findings, &basic);
		check_ranges(specimen->findings, &basic);
	}
	if (amd) {
		check_amd(specimen, set, has_captured);
	} else if (has_captured) {
		check_timestamp(specimen->findings, &basic);
		check_intel(specimen, &basic, set);
	}
	trial_free(&basic);
}
