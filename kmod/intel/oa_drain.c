// SPDX-License-Identifier: GPL-2.0
/*
 * Moving reports out of the OA buffer, and counting the ones that are missing.
 *
 * The buffer is a ring of slots, each of which holds one report. The tail register cannot
 * be trusted to say which slots are complete: it can advance before the report has reached
 * memory, and can point into the middle of a report. So the first and the last eight bytes
 * of each free slot are set to values that no report has. A report has "landed" once both
 * are overwritten. This relies on the bytes of one report reaching memory in order, as i915
 * does too. Unlike i915's method, it need not hold the newest report back until the next
 * one comes.
 *
 * The hardware flags that it has lost reports, but not how many. The timer is regular, so
 * the gap between the timestamps of two periodic reports gives the number.
 */
#include <linux/delay.h>

#include "intel.h"

/* A report begins with its id, which is never 0. */
#define EMPTY_HEADER	0
/* A report ends with counters, which match this arbitrary value with a chance of 2^-64. */
#define EMPTY_TRAILER	0xe7a1d0c55d3f9b21ULL

/* A flush waits this often, and this long each time, for a report to land. */
#define LANDING_STEP_US	500
#define LANDING_STEPS	40

/* A hole is an empty slot before a full one. After this long, its report is given up. */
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

static bool drain_start(struct intel_gpu *gpu)
{
	struct intel_drain *drain = &gpu->drain;

	/*
	 * If reports do not fill the buffer exactly, the hardware wraps after the last
	 * whole one.
	 */
	drain->size = rounddown(OA_BUFFER_SIZE, gpu->report_size);
	enable_with_empty_buffer(gpu);
	drain->report_time = intel_read_time(gpu);
	drain->timer_time = drain->report_time;
	drain->in_phase = false;
	drain->restart_cause = 0;
	return true;
}

/* Copies up to @limit landed reports from the head to gpu->stage, and returns their number. */
static u32 stage_reports(struct intel_gpu *gpu, u32 limit)
{
	u32 head = gpu->drain.head, count, offset;

	limit = min3(limit, (u32)OA_STAGE_REPORTS, (gpu->drain.size - head) / gpu->report_size);
	for (count = 0, offset = head; count < limit; count++, offset += gpu->report_size)
		if (!has_landed(gpu, offset))
			break;

	dma_rmb();	/* Read a report's contents only after seeing that it has landed. */
	memcpy(gpu->stage, gpu->buffer + head, count * gpu->report_size);
	/* Finish the copy before the caller reads the overflow flag, which tells if it is good. */
	rmb();
	return count;
}

/* Marks @count slots at the head as empty, and gives them back to the hardware. */
static void return_slots(struct intel_gpu *gpu, u32 count)
{
	struct intel_drain *drain = &gpu->drain;

	empty_slots(gpu, drain->head, count);
	drain->hole_since = 0;
	drain->head = (drain->head + count * gpu->report_size) % drain->size;
	intel_oa_set_head(gpu, drain->head);
}

/*
 * Whether the slot at the head has been empty for too long, although one of the @limit
 * slots from there on is full.
 */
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

/* Notes a periodic report at @time, and returns how many are missing just before it. */
static u64 timer_gap(struct intel_gpu *gpu, u64 time)
{
	struct intel_drain *drain = &gpu->drain;
	/*
	 * Counting from a time when the timer fired, round to the nearest period, to absorb
	 * jitter. Counting from the start, any whole period that has passed lacks a report.
	 */
	u64 slack = drain->in_phase ? intel_period_ticks(gpu->exponent) / 2 : 1;
	s64 ticks = time - drain->timer_time - slack;
	/*
	 * The timer may take any time to fire after a start. So the gap before the first
	 * report counts only if something is known to have been lost.
	 */
	bool countable = drain->in_phase || drain->restart_cause || drain->flagged_at;

	drain->timer_time = time;
	drain->in_phase = true;
	return countable && ticks > 0 ? ticks >> (gpu->exponent + 1) : 0;
}

/*
 * Returns how many periodic reports were due by @time and have not come, and moves
 * timer_time past them. The caller knows that they will never come.
 */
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
	tally_dbg(gpu->claim->pdev, "the OA unit lost %llu periodic reports\n", count);
	tally_capture_lost(gpu->claim->capture, count,
			   gpu->drain.restart_cause ?: GPUTALLY_LOST_HARDWARE);
	gpu->drain.unexplained = false;
}

/* Sends the staged reports to the readers, with a loss between two that have a gap. */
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
		/*
		 * If the hardware flagged a loss, but the periodic reports up to that time
		 * have no gap, then another kind of report was lost. That is sent as a loss
		 * of 0.
		 */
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

/* Returns the bytes from the head to the tail, or -EIO if the tail is outside the buffer. */
static int unread_bytes(struct intel_gpu *gpu)
{
	u32 raw = intel_read(gpu, gpu->oa->regs->tail);
	u32 tail = (raw & OA_POINTER) - gpu->buffer_address;

	if (raw == U32_MAX || tail >= OA_BUFFER_SIZE || tail > gpu->drain.size) {
		tally_dbg(gpu->claim->pdev, "tail %#x is outside the buffer at %#x\n", raw,
			  gpu->buffer_address);
		return -EIO;
	}
	return (tail + gpu->drain.size - gpu->drain.head) % gpu->drain.size;
}

/*
 * Reads the status register, and notes a flagged loss in gpu->drain. Fails with -EIO if the
 * GPU is dead, and with -EOVERFLOW if the buffer has overflowed.
 */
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

	/*
	 * On Haswell the flag is in the tail register, and writing that would race with the
	 * hardware. The flag stays set there, and later losses show only as gaps.
	 */
	gpu->drain.loss_latched = regs->status == regs->tail;
	status &= ~(OASTATUS_REPORT_LOST | OASTATUS_COUNTER_OVERFLOW);
	if (!gpu->drain.loss_latched)
		intel_write(gpu, regs->status, status | regs->status_ones);
	gpu->drain.flagged_at = intel_read_time(gpu);
	gpu->drain.unexplained = true;
	return 0;
}

/*
 * Sends the reports that have landed. With @flush, also waits for every report that the
 * tail showed as begun at the time of the call. Fails with -EIO if the GPU is dead,
 * -EOVERFLOW if the buffer has overflowed, -ENODATA at a hole, and -ETIMEDOUT if a flush is
 * incomplete.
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

/*
 * A loss is normally counted when the next periodic report shows the gap. After a flush
 * that began at @time there may be no such report yet, so count a flagged loss up to @time
 * now.
 */
static void send_trailing_loss(struct intel_gpu *gpu, u64 time)
{
	struct intel_drain *drain = &gpu->drain;
	bool flagged = drain->flagged_at > drain->timer_time || drain->loss_latched;
	u64 missing = flagged ? give_up_until(gpu, time) : 0;

	if (missing || drain->unexplained)
		send_loss(gpu, missing);
}

/*
 * Counts every periodic report up to @time that has not been sent as lost. @error is the
 * result of drain_buffer() that made the caller give up on the buffer's contents.
 */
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

	/*
	 * Restart the unit with an empty buffer. It would not be enough to skip a hole: if
	 * its report landed after all, it would pass for a new one on the next lap of the
	 * buffer.
	 */
	abandon_buffer(gpu, intel_read_time(gpu), ret);
	if (intel_oa_disable(gpu))
		return GPUTALLY_END_FAULT;
	tally_capture_restarted(gpu->claim->capture);
	enable_with_empty_buffer(gpu);
	return 0;
}

/* The unit has been stopped, so a report that does not land during this flush never will. */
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
