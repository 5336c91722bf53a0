// SPDX-License-Identifier: MIT
/*
 * The known answer from Xe2 on. Intel has events for tests that count once in every clock, in
 * each Xe core or each slice. So they check both the event selectors and the fuses.
 */
#include <math.h>
#include <stdlib.h>

#include "checks.h"

/* As much as IGT allows. */
#define TOLERANCE	0.1

#define CORE(number, counter) \
	"metric Core" #number "\nwhen $GtXeCore" #number "\n" \
	"value PEC[" #counter "] / GPU_CLOCK[0]\n"

/* The counters are those that Intel's set TestOa uses for these events. */
static const char text[] =
	"gputally-catalog 1\nset ClockEvents\nchips xe2, xe3, xe3p\n"
	"registers boolean\n"
	"0x13010 = 0x3e00\n0x13014 = 0\n"
	"0x13018 = 0x13e00\n0x1301c = 0\n0x13020 = 0x113e00\n0x13024 = 0\n"
	"0x13028 = 0x213e00\n0x1302c = 0\n0x13030 = 0x313e00\n0x13034 = 0\n"
	"0x130a8 = 0x413e00\n0x130ac = 0\n0x130b0 = 0x513e00\n0x130b4 = 0\n"
	"0x130b8 = 0x613e00\n0x130bc = 0\n0x130c0 = 0x713e00\n0x130c4 = 0\n"
	"0x13318 = 0x7e00\n0x1331c = 0\n0x13518 = 0x7e00\n0x1351c = 0\n"
	"0x13718 = 0x7e00\n0x1371c = 0\n"
	"metric Slices\nvalue PEC[35] / GPU_CLOCK[0]\n"
	"metric AverageCore\nvalue PEC[2] / GPU_CLOCK[0] / $XeCoreTotalCount\n"
	CORE(0, 3) CORE(1, 4) CORE(2, 5) CORE(3, 6) CORE(4, 21) CORE(5, 22) CORE(6, 23) CORE(7, 24);

/* Adds the set to @catalog, and returns it. Returns NULL if @target has no such events. */
const struct gputally_set *clock_events_set(struct gputally_catalog *catalog,
					    const struct gputally_target *target)
{
	struct gputally_error error;

	if (gputally_catalog_add(catalog, "selfcheck", text, sizeof(text) - 1, &error))
		errx(1, "%s", error.message);
	return gputally_catalog_find(catalog, target, "ClockEvents");
}

/* Every metric after the first should be 1. */
void clock_events_judge(struct findings *findings, const struct trial *trial, const char *check)
{
	const char *slices = gputally_target_get(gputally_stream_target(trial->stream),
						 "$SliceTotalCount");
	const struct gputally_result *result;
	double worst = 0;

	for (size_t i = 1; (result = gputally_calc_result(trial->calc, i)); i++) {
		const char *name = gputally_metric_get(result->metric, "name");
		double value = trial_value(trial, name);

		if (isnan(value) || fabs(value - 1) > TOLERANCE) {
			find(findings, FAILED, check, "%s counts %.2f for each clock, and not 1",
			     name, value);
			return;
		}
		worst = fabs(value - 1) > worst ? fabs(value - 1) : worst;
	}
	find(findings, PASSED, check, "the Xe cores count every clock, to within %.2f%%",
	     100 * worst);
	/* No test of Intel's relies on this event, so the reader must judge. */
	find(findings, NOTED, "slices", "%.1f count their clocks; by the fuses there are %s",
	     trial_value(trial, "Slices"), slices ?: "an unknown number");
}
