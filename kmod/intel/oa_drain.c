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

#define EMPTY_HEADER	0			/* id and timestamp */
#define EMPTY_TRAILER	0xe7a1d0c55d3f9b21ULL	/* two counters; a match is a 2^-64 chance */

#define LANDING_STEP_US	500
#define LANDING_STEPS	40
#define HOLE_PATIENCE_US 5000

struct report_header {
	u32 id;
	u32 timestamp;
};

static u64 *slot_header(const struct intel_gpu *gpu, u32 offset)
{
	return gpu->buffer + offset % OA_BUFFER_SIZE;
}

static u64 *slot_trailer(const struct intel_gpu *gpu, u32 offset)
{
	return slot_header(gpu, offset + gpu->report_size - sizeof(u64));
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
	empty_slots(gpu, 0, OA_BUFFER_SIZE / gpu->report_size);
	gpu->drain.head = 0;
	gpu->drain.hole_since = 0;
	gpu->drain.unexplained_loss = false;
	intel_oa_enable(gpu);
}

void intel_drain_start(struct intel_gpu *gpu)
{
	struct intel_drain *drain = &gpu->drain;

	enable_with_empty_buffer(gpu);
	drain->report_time = intel_oa_clock(gpu);
	drain->timer_time = drain->report_time;
	drain->in_phase = false;
	drain->overflowed = false;
}

/* Copies up to @limit landed reports from the head to the stage. */
static u32 stage_reports(struct intel_gpu *gpu, u32 limit)
{
	u32 head = gpu->drain.head, count, offset;

	limit = min3(limit, (u32)OA_STAGE_REPORTS, (OA_BUFFER_SIZE - head) / gpu->report_size);
	for (count = 0, offset = head; count < limit; count++, offset += gpu->report_size)
		if (!has_landed(gpu, offset))
			break;

	dma_rmb();	/* the ends of a report before its middle */
	memcpy(gpu->drain.stage, gpu->buffer + head, count * gpu->report_size);
	rmb();		/* the copy before the caller looks for an overflow */
	return count;
}

static void return_slots(struct intel_gpu *gpu, u32 count)
{
	struct intel_drain *drain = &gpu->drain;

	empty_slots(gpu, drain->head, count);
	drain->hole_since = 0;
	drain->head = (drain->head + count * gpu->report_size) % OA_BUFFER_SIZE;
	intel_write(gpu, gpu->gen->oa.head, gpu->buffer_address + drain->head);
}

/*
 * How many of the @limit slots from the head to give up on: those that have
 * stayed empty although a later one is full. They would stall the stream.
 */
static u32 hole_length(struct intel_gpu *gpu, u32 limit)
{
	struct intel_drain *drain = &gpu->drain;
	u32 count = 0;

	while (count < limit && !has_landed(gpu, drain->head + count * gpu->report_size))
		count++;
	if (!count || count == limit)
		return 0;
	drain->hole_since = drain->hole_since ?: ktime_get();
	return ktime_us_delta(ktime_get(), drain->hole_since) >= HOLE_PATIENCE_US ? count : 0;
}

/* How many periodic reports are missing before the one at @time. */
static u64 timer_gap(struct intel_gpu *gpu, u64 time)
{
	struct intel_drain *drain = &gpu->drain;
	/* Half a period absorbs jitter, but only when counting from a real tick. */
	u64 slack = drain->in_phase ? intel_period_ticks(gpu->exponent) / 2 : 1;
	s64 ticks = time - drain->timer_time - slack;
	/* The first report after a start may take any time. */
	bool countable = drain->in_phase || drain->overflowed;

	drain->timer_time = time;
	drain->in_phase = true;
	return countable && ticks > 0 ? ticks >> (gpu->exponent + 1) : 0;
}

/* Sends the staged reports, with losses in their place. Returns whether it found one. */
static bool send_reports(struct intel_gpu *gpu, u32 count)
{
	struct tally_capture *capture = gpu->claim->capture;
	struct intel_drain *drain = &gpu->drain;
	struct tally_batch batch = {};
	bool found_gap = false;
	u32 i;

	for (i = 0; i < count; i++) {
		const struct report_header *report = drain->stage + i * gpu->report_size;
		bool periodic = report->id & OAREPORT_REASON_TIMER;
		u64 gap;

		drain->report_time += (s32)(report->timestamp - lower_32_bits(drain->report_time));
		gap = periodic ? timer_gap(gpu, drain->report_time) : 0;
		if (gap || (periodic && drain->unexplained_loss)) {
			if (batch.count)
				tally_capture_samples(capture, &batch);
			batch.count = 0;
			tally_capture_lost(capture, gap,
					   drain->overflowed ? GPUTALLY_LOST_OVERFLOW :
							       GPUTALLY_LOST_HARDWARE);
			drain->unexplained_loss = false;
			found_gap = true;
		}
		if (periodic)
			drain->overflowed = false;

		if (!batch.count++) {
			batch.reports = report;
			batch.first_time = drain->report_time;
		}
		batch.last_time = drain->report_time;
	}
	tally_capture_samples(capture, &batch);
	return found_gap;
}

/* Counts as lost every periodic report that was due by the last reading of the clock. */
static void give_up_until_now(struct intel_gpu *gpu, u16 cause)
{
	struct intel_drain *drain = &gpu->drain;
	s64 ticks = gpu->clock - drain->timer_time;
	u64 missing = ticks > 0 ? ticks >> (gpu->exponent + 1) : 0;

	drain->timer_time += missing * intel_period_ticks(gpu->exponent);
	drain->report_time = gpu->clock;
	tally_capture_lost(gpu->claim->capture, missing, cause);
}

/* Bytes from the head to the tail, or -EIO for a tail outside the buffer. */
static int unread_bytes(struct intel_gpu *gpu)
{
	u32 raw = intel_read(gpu, gpu->gen->oa.tail);
	u32 tail = (raw & OA_POINTER) - gpu->buffer_address;

	if (raw == U32_MAX || tail >= OA_BUFFER_SIZE)
		return -EIO;
	return (tail - gpu->drain.head) % OA_BUFFER_SIZE;
}

/* Reads the status afresh, so as not to write away an overflow that has come since. */
static void clear_lost_flag(struct intel_gpu *gpu)
{
	u32 status = intel_read(gpu, gpu->gen->oa.status);

	if (!(status & OASTATUS_BUFFER_OVERFLOW))
		intel_write(gpu, gpu->gen->oa.status,
			    status & ~(OASTATUS_REPORT_LOST | OASTATUS_COUNTER_OVERFLOW));
}

/*
 * Sends what has landed; with @flush, waits for every report that had been
 * begun. Fails with -EIO, -EOVERFLOW or -ETIMEDOUT.
 */
static int drain_buffer(struct intel_gpu *gpu, bool flush)
{
	int unread = unread_bytes(gpu);
	u32 left, limit, status, count;
	unsigned int waits = 0;
	bool found_gap = false;

	if (unread < 0)
		return unread;
	left = DIV_ROUND_UP(unread, gpu->report_size);
	do {
		limit = min(left, unread / gpu->report_size);
		count = stage_reports(gpu, limit);
		status = intel_read(gpu, gpu->gen->oa.status);
		if (status == U32_MAX)
			return -EIO;
		if (status & OASTATUS_BUFFER_OVERFLOW)
			return -EOVERFLOW;

		if (count) {
			found_gap |= send_reports(gpu, count);
		} else {
			count = hole_length(gpu, limit);
			gpu->drain.unexplained_loss |= count;
		}

		if (count) {
			return_slots(gpu, count);
			unread -= count * gpu->report_size;
			left -= count;
			cond_resched();
		} else if (left && flush && waits++ < LANDING_STEPS) {
			usleep_range(LANDING_STEP_US, 2 * LANDING_STEP_US);
			unread = unread_bytes(gpu);
		} else {
			break;
		}
	} while (left && unread >= 0);

	if (unread < 0)
		return unread;
	if (status & OASTATUS_REPORT_LOST) {
		gpu->drain.unexplained_loss |= !found_gap;
		clear_lost_flag(gpu);
	}
	return flush && left ? -ETIMEDOUT : 0;
}

/* Returns as &tally_backend.poll does. */
int intel_drain_poll(struct intel_gpu *gpu, bool flush)
{
	int ret = intel_oa_verify(gpu);

	if (ret)
		return ret;

	ret = drain_buffer(gpu, flush);
	if (ret == -EIO)
		return intel_oa_verify(gpu) ?: GPUTALLY_END_FAULT;
	if (ret != -EOVERFLOW)
		return ret;

	intel_oa_clock(gpu);
	give_up_until_now(gpu, GPUTALLY_LOST_OVERFLOW);
	gpu->drain.overflowed = true;
	if (intel_oa_disable(gpu))
		return GPUTALLY_END_FAULT;
	tally_capture_restarted(gpu->claim->capture);
	enable_with_empty_buffer(gpu);
	return 0;
}

/* After the unit has stopped: what does not arrive now never will. */
void intel_drain_finish(struct intel_gpu *gpu)
{
	int ret = drain_buffer(gpu, true);

	if (ret || gpu->drain.unexplained_loss)
		give_up_until_now(gpu, ret == -EOVERFLOW ? GPUTALLY_LOST_OVERFLOW :
							   GPUTALLY_LOST_HARDWARE);
}
