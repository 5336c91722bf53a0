// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling without the OA buffer: the CPU reads the counters' registers, and builds the
 * report that the hardware would have written. One pass over the registers is a "sweep".
 * The counters keep running during a sweep, so the report gets the time of the sweep's
 * middle.
 */
#include <linux/delay.h>
#include <linux/string.h>

#include "intel.h"

/*
 * This is several times what a sweep should take. A sweep that takes longer was
 * interrupted, so its values are too far apart in time, and it is repeated.
 */
#define SWEEP_LIMIT_US	500
#define SWEEP_TRIES	3

/* Many ticks of the timestamp, and of the slowest GPU clock. */
#define CLOCK_CHECK_US	100

#define NO_CONTEXT	U32_MAX

/*
 * Reads a 40-bit counter. If the low half carried into the high half between the two reads,
 * the result would be wrong by 2^32, so the low half is then read again.
 */
static void read_wide(const struct intel_gpu *gpu, u32 offset, u32 *low, u8 *high)
{
	u8 before = intel_read(gpu, offset + sizeof(u32));

	*low = intel_read(gpu, offset);
	*high = intel_read(gpu, offset + sizeof(u32));
	if (*high != before)
		*low = intel_read(gpu, offset);
}

static void sweep(const struct intel_gpu *gpu, void *report)
{
	const struct intel_counter_run *run;
	unsigned int i;

	for (run = gpu->oa->counters; run->offset; run++) {
		u32 *low = report + run->low_at;
		u8 *high = report + run->high_at;

		for (i = 0; i < run->count; i++) {
			if (run->high_at)
				read_wide(gpu, run->offset + i * run->stride, low + i, high + i);
			else
				low[i] = intel_read(gpu, run->offset + i * run->stride);
		}
	}
}

/* Builds a report in gpu->stage, with @reason in its id. Returns the report's GPU time. */
static u64 sample(struct intel_gpu *gpu, u32 reason)
{
	u64 limit = div_u64(gpu->claim->facts.topology.timestamp_hz * SWEEP_LIMIT_US,
			    USEC_PER_SEC);
	unsigned int tries = SWEEP_TRIES;
	u32 *report = gpu->stage;
	u64 before, span;

	do {
		before = intel_read_time(gpu);
		sweep(gpu, report);
		span = intel_read_time(gpu) - before;
	} while (span > limit && --tries);

	/*
	 * The current frequency goes into the low bits of the id, where the hardware puts
	 * the clock ratio of the "unslice", the part of the GT outside the slices.
	 */
	report[0] = reason | intel_read_field(gpu, &gpu->platform->clocks->actual);
	report[1] = before + span / 2;
	report[2] = NO_CONTEXT;
	return before + span / 2;
}

/*
 * No driver reads the counters' registers, so nothing but this check says that they work. Under
 * forcewake the GPU's clock runs even if there is no work, so if time passes, clocks must too.
 */
static bool clock_advances(struct intel_gpu *gpu)
{
	u32 clocks = intel_read(gpu, OAG_GPU_TICKS);
	u64 time = intel_read_time(gpu);

	usleep_range(CLOCK_CHECK_US, 2 * CLOCK_CHECK_US);
	return intel_read_time(gpu) == time || intel_read(gpu, OAG_GPU_TICKS) != clocks;
}

static bool polled_start(struct intel_gpu *gpu)
{
	memset(gpu->stage, 0, gpu->report_size);
	intel_oa_enable(gpu);
	return clock_advances(gpu);
}

static int polled_poll(struct intel_gpu *gpu, bool flush)
{
	u64 time = sample(gpu, flush ? OAREPORT_REASON_TRIGGER1 : OAREPORT_REASON_TIMER);
	struct tally_batch batch = { gpu->stage, 1, time, time };
	/* Verify after the sweep, so that nothing is sent from a GPU that broke during it. */
	int ret = intel_oa_verify(gpu);

	if (ret)
		return ret;
	/*
	 * The unit should write no report at all. In owner mode it has no buffer to write
	 * to, so if its tail has moved, end the capture.
	 */
	if (gpu->claim->mode == GPUTALLY_MODE_OWNER &&
	    (intel_read(gpu, gpu->oa->regs->tail) & OA_POINTER) != gpu->buffer_address)
		return GPUTALLY_END_FAULT;

	tally_capture_samples(gpu->claim->capture, &batch);
	return 0;
}

const struct intel_sampler intel_polled_sampler = {
	.start = polled_start,
	.poll = polled_poll,
};
