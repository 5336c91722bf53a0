// SPDX-License-Identifier: MIT
/* A recording of an Intel GPU that works at about 1.1 GHz, except in its idle intervals. */
#include <err.h>
#include <math.h>

#include "bench.h"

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

static void work(struct recorder *gpu, uint64_t ticks)
{
	const struct chip *chip = gpu->chip;
	uint64_t clocks = (1000000000 + up_to(gpu, 150000000)) * ticks / chip->timestamp_hz;
	uint64_t eu_clocks = clocks * chip->slices * chip->subslices * chip->eus;

	gpu->counters[BANK_CLOCK][0] += clocks;
	if (gpu->xe) {
		for (int i = 0; i < BANK_SIZE; i++)
			gpu->counters[BANK_PEC][i] += up_to(gpu, eu_clocks);
		return;
	}
	for (int i = 0; i < 45; i++)
		if (!counts_tessellation(chip, i))
			gpu->counters[BANK_A][i] += up_to(gpu, eu_clocks);
	for (int i = 0; i < 8; i++) {
		gpu->counters[BANK_B][i] += up_to(gpu, clocks);
		/* Haswell's sets count clocks in C2. */
		gpu->counters[BANK_C][i] += i == 2 ? clocks : up_to(gpu, clocks);
	}
}

bool is_xe(const char *chip)
{
	return chip_named(chip)->version >= 200;
}

bool use_igt_for(const char *chip)
{
	return is_xe(chip) ? igt_for_xe_is_installed() : igt_is_installed();
}

size_t write_workload(const struct workload *workload, FILE *file)
{
	struct recorder gpu;
	uint64_t ticks;
	size_t reports;

	recorder_init(&gpu, workload->chip, file);
	ticks = 1ULL << lround(log2((double)gpu.timestamp_hz * workload->period_ms / 1000));
	reports = workload->bytes / gpu.layout->size;
	gpu.set = workload->set;
	gpu.busy = true;
	recorder_begin(&gpu);
	for (size_t i = 0; i < reports; i++) {
		if (i % REPORTS_PER_CORRELATION == 0)
			recorder_correlate(&gpu, 100);
		gpu.counters[BANK_TIME][0] += ticks;
		if (!is_idle(workload, i))
			work(&gpu, ticks);
		recorder_sample(&gpu, REASON_TIMER);
	}
	recorder_correlate(&gpu, 100);
	if (fflush(file))
		err(1, "writing a recording");
	return reports;
}
