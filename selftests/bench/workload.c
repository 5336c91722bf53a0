// SPDX-License-Identifier: MIT
/* A recording of a busy GPU at about 1.1 GHz, with a report every 16,384 ticks. */
#include <err.h>

#include "bench.h"

#define PERIOD_TICKS		16384
#define REPORTS_PER_CORRELATION	1000

static uint64_t up_to(struct recorder *gpu, uint64_t limit)
{
	return next_random(&gpu->seed) % (limit + 1);
}

/* As in most frames, nothing is tessellated; so Haswell's sets divide by zero in every row. */
static bool counts_tessellation(const struct chip *chip, int a)
{
	return chip->version < 80 ? a >= 7 && a <= 15 : a == 2 || a == 3;
}

static void work(struct recorder *gpu)
{
	const struct chip *chip = gpu->chip;
	uint64_t clocks = (1000000000 + up_to(gpu, 150000000)) * PERIOD_TICKS / chip->timestamp_hz;
	uint64_t eu_clocks = clocks * chip->slices * chip->subslices * chip->eus;

	gpu->counters[BANK_CLOCK][0] += clocks;
	for (int i = 0; i < 45; i++)
		if (!counts_tessellation(chip, i))
			gpu->counters[BANK_A][i] += up_to(gpu, eu_clocks);
	for (int i = 0; i < 8; i++) {
		gpu->counters[BANK_B][i] += up_to(gpu, clocks);
		/* Haswell's sets count clocks in C2. */
		gpu->counters[BANK_C][i] += i == 2 ? clocks : up_to(gpu, clocks);
	}
}

void write_workload(const struct workload *workload, FILE *file)
{
	struct recorder gpu;

	recorder_init(&gpu, workload->chip, file);
	gpu.set = workload->set;
	gpu.busy = true;
	recorder_begin(&gpu);
	for (size_t i = 0; i < workload->reports; i++) {
		if (i % REPORTS_PER_CORRELATION == 0)
			recorder_correlate(&gpu, 100);
		gpu.counters[BANK_TIME][0] += PERIOD_TICKS;
		if (!workload->idle_every || i % workload->idle_every)
			work(&gpu);
		recorder_sample(&gpu, REASON_TIMER);
	}
	recorder_correlate(&gpu, 100);
	if (fflush(file))
		err(1, "writing a recording");
}
