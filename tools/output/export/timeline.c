// SPDX-License-Identifier: MIT
/* From the GPU's time to the CPU's, along straight lines between a recording's clock readings. */
#include <stdlib.h>

#include "export.h"

uint64_t clock_cpu_ns(const struct gputally_clock *clock)
{
	return clock->cpu_before_ns + (clock->cpu_after_ns - clock->cpu_before_ns) / 2;
}

void timeline_add(struct timeline *timeline, const struct gputally_clock *clock)
{
	struct reading reading = { (long double)clock->gpu_time * NSEC_PER_SEC / timeline->hz,
				   clock_cpu_ns(clock) };

	if (timeline->count) {
		struct reading last = timeline->readings[timeline->count - 1];

		if (reading.gpu_ns <= last.gpu_ns || reading.cpu_ns <= last.cpu_ns)
			return;
	}
	if (!(timeline->count & (timeline->count - 1)))
		timeline->readings = must(reallocarray(timeline->readings, 2 * timeline->count + 1,
						       sizeof(reading)));
	timeline->readings[timeline->count++] = reading;
}

/* Outside the readings, both clocks are taken to run at the same rate. */
uint64_t timeline_cpu_ns(const struct timeline *timeline, long double gpu_ns)
{
	long double rate = 1, cpu_ns = gpu_ns;

	if (timeline->count) {
		const struct reading *before = timeline->readings + timeline->count;

		while (--before > timeline->readings && before->gpu_ns > gpu_ns)
			;
		if (before + 1 < timeline->readings + timeline->count && before->gpu_ns <= gpu_ns)
			rate = (before[1].cpu_ns - before->cpu_ns) /
			       (before[1].gpu_ns - before->gpu_ns);
		cpu_ns = before->cpu_ns + (gpu_ns - before->gpu_ns) * rate;
	}
	return cpu_ns > 0 && cpu_ns < INT64_MAX ? (uint64_t)(cpu_ns + 0.5L) : 0;
}
