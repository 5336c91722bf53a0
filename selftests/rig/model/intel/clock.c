// SPDX-License-Identifier: MIT
/* Time, which drives the OA timer, and the GPU's clock frequency. */
#include <time.h>

#include "model.h"

void clock_set_ratios(struct gpu *gpu, uint32_t slice, uint32_t unslice)
{
	gpu->slice_ratio = slice;
	gpu->unslice_ratio = unslice;

	/* The actual frequency. Cherryview has it behind a mailbox, which is not modelled. */
	if (has_quirk(gpu, FREQUENCY_IN_MIRROR))
		REG(gpu, 0xc60) = unslice;
	else if (generation(gpu) >= GEN12)
		REG(gpu, 0x1381b4) = unslice << 11;
	else if (generation(gpu) >= GEN9)
		REG(gpu, 0xa01c) = unslice << 23;
	else if (!has_quirk(gpu, HAS_NO_GT_DOMAIN))
		REG(gpu, 0xa01c) = unslice / 3 << 7;
}

/* Wraps with the timestamp register, which has 36 bits before Xe2. */
uint64_t clock_time(const struct gpu *gpu)
{
	if (generation(gpu) == XE2)
		return gpu->time;
	return gpu->time % (1ULL << (36 + gpu->variant->timestamp_shift));
}

/* What the engines' timestamp registers hold. */
uint64_t clock_timestamp(const struct gpu *gpu)
{
	return clock_time(gpu) >> gpu->variant->timestamp_shift;
}

uint64_t clock_share(uint64_t amount, uint64_t part, uint64_t whole)
{
	return amount ? (__uint128_t)amount * part / whole : 0;
}

/*
 * Lets @ticks pass, with each signal's @work spread evenly. There are 62.5 GPU
 * clocks to a tick, unless the workload gives its own count.
 */
void clock_run(struct gpu *gpu, uint64_t ticks, uint64_t *work)
{
	uint64_t period = 2ULL << (oa_timer(gpu) >> 2 & 31);
	uint64_t start = gpu->time, end = start + ticks, done[SIGNALS] = {}, step[SIGNALS];

	media_run(gpu, ticks, work);
	if (!work[SIGNAL_CLOCKS])
		work[SIGNAL_CLOCKS] = end * 125 / 2 - start * 125 / 2;
	while (oa_enabled(gpu) && gpu->time < end) {
		uint64_t tick = (gpu->time / period + 1) * period;
		bool fires = (oa_timer(gpu) & TIMER_ON) && tick <= end;

		gpu->time = fires ? tick : end;
		for (int i = 0; i < SIGNALS; i++) {
			step[i] = clock_share(work[i], gpu->time - start, ticks) - done[i];
			done[i] += step[i];
		}
		counters_add(gpu, step);
		if (fires)
			report_timer(gpu);
	}
	gpu->time = end;
}

static uint64_t host_ticks(const struct gpu *gpu)
{
	uint64_t hz = gpu->variant->tick_hz;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * hz + now.tv_nsec * hz / 1000000000;
}

void clock_set_free_running(struct gpu *gpu, bool on)
{
	gpu->free_running = on;
	gpu->host_time = host_ticks(gpu);
}

void clock_follow_host(struct gpu *gpu)
{
	if (gpu->free_running) {
		uint64_t now = host_ticks(gpu), idle[SIGNALS] = {};

		clock_run(gpu, now - gpu->host_time, idle);
		gpu->host_time = now;
	}
}
