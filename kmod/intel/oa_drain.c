// SPDX-License-Identifier: GPL-2.0
/*
 * Moving reports out of the OA buffer, and counting the ones that are missing.
 *
 * The tail register can run ahead of memory, and can point into the middle of
 * a report. So both ends of each free slot hold a value that no report has, and
 * a report has landed once both are gone. That relies on a report's own bytes
 * landing in order, as i915 does, but holds no report back until the next.
 *
 * The hardware says that it lost reports, not how many. The timer is regular,
 * so the gap between two periodic reports gives the number.
 */
#include <linux/delay.h>

#include "intel.h"

#define EMPTY_HEADER	0			/* the id, with or without the timestamp */
#define EMPTY_TRAILER	0xe7a1d0c55d3f9b21ULL	/* counters; a match is a 2^-64 chance */

#define LANDING_STEP_US	500
#define LANDING_STEPS	40
#define HOLE_PATIENCE_US 5000

static u64 *slot_header(const struct intel_gpu *gpu, u32 offset)
{
	return gpu->buffer + offset % gpu->drain.size;
}

static u64 *slot_trailer(const struct intel_gpu *gpu, u32 offset)
{
	return slot_header(gpu, offset + gpu->report_size - gpu->oa->unwritten - sizeof(u64));
}

static bool has_landed(const struct intel_gpu *gpu, u32 offset)
{
	return READ_ONCE(*slot_header(gpu, offset)) != EMPTY_HEADER &&
	       READ_ONCE(*slot_trailer(gpu, offset)) != EMPTY_TRAILER;
}

static void empty_slots(struct intel_gpu *gpu, u32 offset, u32 count)
{
	for (; count; count--, offset += gpu->report_size) {
		WRITE_ONCE(*slot_header(gpu, offset), EMPTY_HEADER);
		WRITE_ONCE(*slot_trailer(gpu, offset), EMPTY_TRAILER);
	}
}

static void enable_with_empty_buffer(struct intel_gpu *gpu)
{
	empty_slots(gpu, 0, gpu->drain.size / gpu->report_size);
	gpu->drain.head = 0;
	gpu->drain.hole_since = 0;
	gpu->drain.flagged_at = 0;
	gpu->drain.unexplained = false;
	gpu->drain.loss_latched = false;
	intel_oa_enable(gpu);
}

static void drain_start(struct intel_gpu *gpu)
{
	struct intel_drain *drain = &gpu->drain;

	/* Where the size does not divide the buffer, the hardware wraps early. */
	drain->size = rounddown(OA_BUFFER_SIZE, gpu->report_size);
	enable_with_empty_buffer(gpu);
	drain->report_time = intel_read_time(gpu);
	drain->timer_time = drain->report_time;
	drain->in_phase = false;
	drain->restart_cause = 0;
}

/* Copies up to @limit landed reports from the head to the stage. */
static u32 stage_reports(struct intel_gpu *gpu, u32 limit)
{
	u32 head = gpu->drain.head, count, offset;

	limit = min3(limit, (u32)OA_STAGE_REPORTS, (gpu->drain.size - head) / gpu->report_size);
	for (count = 0, offset = head; count < limit; count++, offset += gpu->report_size)
		if (!has_landed(gpu, offset))
			break;

	dma_rmb();	/* the ends of a report before its middle */
	memcpy(gpu->stage, gpu->buffer + head, count * gpu->report_size);
	rmb();		/* the copy before the caller looks for an overflow */
	return count;
}

static void return_slots(struct intel_gpu *gpu, u32 count)
{
	struct intel_drain *drain = &gpu->drain;

	empty_slots(gpu, drain->head, count);
	drain->hole_since = 0;
	drain->head = (drain->head + count * gpu->report_size) % drain->size;
	intel_oa_set_head(gpu, drain->head);
}

/* Whether the slot at the head stays empty although one of the next @limit is full. */
static bool stuck_at_hole(struct intel_gpu *gpu, u32 limit)
{
	struct intel_drain *drain = &gpu->drain;
	u32 count = 0;

	while (count < limit && !has_landed(gpu, drain->head + count * gpu->report_size))
		count++;
	if (!count || count == limit)
		return false;
	drain->hole_since = drain->hole_since ?: ktime_get();
	return ktime_us_delta(ktime_get(), drain->hole_since) >= HOLE_PATIENCE_US;
}

/* How many periodic reports are missing before the one at @time. */
static u64 timer_gap(struct intel_gpu *gpu, u64 time)
{
	struct intel_drain *drain = &gpu->drain;
	/* Half a period absorbs jitter, but only when counting from a real tick. */
	u64 slack = drain->in_phase ? intel_period_ticks(gpu->exponent) / 2 : 1;
	s64 ticks = time - drain->timer_time - slack;
	/* The first report after a start may take any time, unless a loss is known. */
	bool countable = drain->in_phase || drain->restart_cause || drain->flagged_at;

	drain->timer_time = time;
	drain->in_phase = true;
	return countable && ticks > 0 ? ticks >> (gpu->exponent + 1) : 0;
}

/* How many periodic reports were due by @time and have not come. They never will. */
static u64 give_up_until(struct intel_gpu *gpu, u64 time)
{
	struct intel_drain *drain = &gpu->drain;
	s64 ticks = time - drain->timer_time;
	u64 missing = ticks > 0 ? ticks >> (gpu->exponent + 1) : 0;

	drain->timer_time += missing * intel_period_ticks(gpu->exponent);
	return missing;
}

static void send_loss(struct intel_gpu *gpu, u64 count)
{
	tally_capture_lost(gpu->claim->capture, count,
			   gpu->drain.restart_cause ?: GPUTALLY_LOST_HARDWARE);
	gpu->drain.unexplained = false;
}

/* Sends the staged reports, with losses in their place. */
static void send_reports(struct intel_gpu *gpu, u32 count)
{
	struct tally_capture *capture = gpu->claim->capture;
	struct intel_drain *drain = &gpu->drain;
	struct tally_batch batch = {};
	u32 i;

	for (i = 0; i < count; i++) {
		const u32 *report = gpu->stage + i * gpu->report_size;
		u32 timestamp = report[gpu->oa->timestamp_at / sizeof(u32)];
		bool periodic = (*report & gpu->oa->periodic) == gpu->oa->periodic;
		u64 time, gap;

		drain->report_time += (s32)(timestamp - lower_32_bits(drain->report_time));
		time = drain->report_time;
		gap = periodic ? timer_gap(gpu, time) : 0;
		/* With no gap up to the time of the flag, what was lost was not periodic. */
		if (gap || (periodic && drain->unexplained && time >= drain->flagged_at)) {
			if (batch.count)
				tally_capture_samples(capture, &batch);
			batch.count = 0;
			send_loss(gpu, gap);
		}
		if (periodic)
			drain->restart_cause = 0;

		if (!batch.count++) {
			batch.reports = report;
			batch.first_time = time;
		}
		batch.last_time = time;
	}
	tally_capture_samples(capture, &batch);
}

/* Bytes from the head to the tail, or -EIO for a tail outside the buffer. */
static int unread_bytes(struct intel_gpu *gpu)
{
	u32 raw = intel_read(gpu, gpu->oa->regs->tail);
	u32 tail = (raw & OA_POINTER) - gpu->buffer_address;

	if (raw == U32_MAX || tail >= OA_BUFFER_SIZE || tail > gpu->drain.size)
		return -EIO;
	return (tail + gpu->drain.size - gpu->drain.head) % gpu->drain.size;
}

/* Fails with -EIO or -EOVERFLOW. */
static int check_status(struct intel_gpu *gpu)
{
	const struct intel_oa_regs *regs = gpu->oa->regs;
	u32 status = intel_read(gpu, regs->status);

	if (status == U32_MAX)
		return -EIO;
	if (status & OASTATUS_BUFFER_OVERFLOW)
		return -EOVERFLOW;
	if (!(status & OASTATUS_REPORT_LOST) || gpu->drain.loss_latched)
		return 0;

	/* A write would race with the tail. Later losses still show as gaps. */
	gpu->drain.loss_latched = regs->status == regs->tail;
	status &= ~(OASTATUS_REPORT_LOST | OASTATUS_COUNTER_OVERFLOW);
	if (!gpu->drain.loss_latched)
		intel_write(gpu, regs->status, status | regs->status_ones);
	gpu->drain.flagged_at = intel_read_time(gpu);
	gpu->drain.unexplained = true;
	return 0;
}

/*
 * Sends what has landed; with @flush, waits for every report that had been
 * begun. Fails with -EIO, -EOVERFLOW, -ENODATA at a hole, or -ETIMEDOUT.
 */
static int drain_buffer(struct intel_gpu *gpu, bool flush)
{
	int unread = unread_bytes(gpu), ret;
	unsigned int waits = 0;
	u32 left, limit, count;

	if (unread < 0)
		return unread;
	left = DIV_ROUND_UP(unread, gpu->report_size);
	do {
		limit = min(left, unread / gpu->report_size);
		count = stage_reports(gpu, limit);
		ret = check_status(gpu);
		if (ret)
			return ret;

		if (count) {
			return_slots(gpu, count);
			send_reports(gpu, count);
			unread -= count * gpu->report_size;
			left -= count;
			cond_resched();
		} else if (stuck_at_hole(gpu, limit)) {
			return -ENODATA;
		} else if (left && flush && waits++ < LANDING_STEPS) {
			usleep_range(LANDING_STEP_US, 2 * LANDING_STEP_US);
			unread = unread_bytes(gpu);
			if (unread < 0)
				return unread;
		} else {
			break;
		}
	} while (left);
	return flush && left ? -ETIMEDOUT : 0;
}

/* After a flush that began at @time: a flagged loss may have no later report to show its gap. */
static void send_trailing_loss(struct intel_gpu *gpu, u64 time)
{
	struct intel_drain *drain = &gpu->drain;
	bool flagged = drain->flagged_at > drain->timer_time || drain->loss_latched;
	u64 missing = flagged ? give_up_until(gpu, time) : 0;

	if (missing || drain->unexplained)
		send_loss(gpu, missing);
}

/* @error is drain_buffer()'s reason for giving up on all that is in the buffer. */
static void abandon_buffer(struct intel_gpu *gpu, u64 time, int error)
{
	gpu->drain.report_time = time;
	gpu->drain.restart_cause = error == -EOVERFLOW ? GPUTALLY_LOST_OVERFLOW :
							 GPUTALLY_LOST_HARDWARE;
	send_loss(gpu, give_up_until(gpu, time));
}

static int drain_poll(struct intel_gpu *gpu, bool flush)
{
	u64 time = flush ? intel_read_time(gpu) : 0;
	int ret = intel_oa_verify(gpu);

	if (ret)
		return ret;

	ret = drain_buffer(gpu, flush);
	if (!ret && flush)
		send_trailing_loss(gpu, time);
	if (ret == -EIO)
		return intel_oa_verify(gpu) ?: GPUTALLY_END_FAULT;
	if (ret != -EOVERFLOW && ret != -ENODATA)
		return ret;

	/* Skipping a hole would not do: a late write would pass for a report of the next lap. */
	abandon_buffer(gpu, intel_read_time(gpu), ret);
	if (intel_oa_disable(gpu))
		return GPUTALLY_END_FAULT;
	tally_capture_restarted(gpu->claim->capture);
	enable_with_empty_buffer(gpu);
	return 0;
}

/* What does not arrive now never will. */
static void drain_finish(struct intel_gpu *gpu, u64 time)
{
	int ret = drain_buffer(gpu, true);

	if (ret)
		abandon_buffer(gpu, time, ret);
	else
		send_trailing_loss(gpu, time);
}

const struct intel_sampler intel_buffer_sampler = {
	.start = drain_start,
	.poll = drain_poll,
	.finish = drain_finish,
};
