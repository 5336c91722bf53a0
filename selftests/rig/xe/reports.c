// SPDX-License-Identifier: GPL-2.0
/* The OA buffer as a ring of reports: following its tail, read() and poll(). */
#include <linux/fs.h>
#include <linux/poll.h>
#include <linux/uaccess.h>

#include "regs.h"
#include "standin.h"

#define POLL_PERIOD_MS	5
#define STATUS_BITS	(OASTATUS_REPORT_LOST | OASTATUS_BUFFER_OVERFLOW | \
			 OASTATUS_COUNTER_OVERFLOW | OASTATUS_MMIO_TRG_Q_FULL)

/* The id and the timestamp, of which a real report has at least one. */
static size_t header_size(const struct stream *stream)
{
	return 2 * (is_at_least(stream->xe, XE2) ? sizeof(u64) : sizeof(u32));
}

/* Whether a whole report waits. One counts as whole once the next has begun to arrive. */
static bool follow_tail(struct stream *stream)
{
	u32 size = stream->report_size, ring = stream->ring_size, tail, ahead;
	unsigned long flags;
	bool waiting;

	spin_lock_irqsave(&stream->pointer_lock, flags);
	tail = (reg_read(stream->xe, OAG_OATAILPTR) & OA_POINTER) - stream->buffer.address;
	for (ahead = rounddown((tail + ring - stream->tail) % ring, size); ahead; ahead -= size)
		if (memchr_inv(stream->buffer.cpu + (stream->tail + ahead) % ring, 0,
			       header_size(stream)))
			break;
	stream->tail = (stream->tail + ahead) % ring;
	waiting = stream->tail != stream->head;
	spin_unlock_irqrestore(&stream->pointer_lock, flags);
	return waiting;
}

static enum hrtimer_restart check_for_reports(struct hrtimer *timer)
{
	struct stream *stream = container_of(timer, struct stream, timer);

	if (follow_tail(stream)) {
		WRITE_ONCE(stream->readable, true);
		wake_up(&stream->readers);
	}
	hrtimer_forward_now(timer, ms_to_ktime(POLL_PERIOD_MS));
	return HRTIMER_RESTART;
}

void reports_init(struct stream *stream)
{
	/* Xe2 skips the end of the buffer, where a report would not fit. So none is ever split. */
	stream->report_size = is_at_least(stream->xe, XE2) ? 576 : 256;
	stream->ring_size = rounddown(OA_BUFFER_SIZE, stream->report_size);

	spin_lock_init(&stream->pointer_lock);
	init_waitqueue_head(&stream->readers);
	hrtimer_init(&stream->timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	stream->timer.function = check_for_reports;
}

/* Only here does the unit learn where the buffer is. */
void reports_rewind(struct stream *stream)
{
	u32 address = stream->buffer.address;
	struct standin *xe = stream->xe;

	spin_lock_irq(&stream->pointer_lock);
	reg_write(xe, OAG_OASTATUS, 0);
	reg_write(xe, OAG_OAHEADPTR, address);
	reg_write(xe, OAG_OABUFFER, address | OABUFFER_SIZE_16M | OABUFFER_MEMORY_SELECT);
	reg_write(xe, OAG_OATAILPTR, address);
	stream->head = 0;
	stream->tail = 0;
	spin_unlock_irq(&stream->pointer_lock);

	memset(stream->buffer.cpu, 0, OA_BUFFER_SIZE);
	WRITE_ONCE(stream->readable, false);
}

void reports_start(struct stream *stream)
{
	hrtimer_start(&stream->timer, ms_to_ktime(POLL_PERIOD_MS), HRTIMER_MODE_REL);
}

/* What has arrived can still be read, except for the newest report. */
void reports_stop(struct stream *stream)
{
	hrtimer_cancel(&stream->timer);
	if (follow_tail(stream))
		wake_up(&stream->readers);
}

/* Adds what it copies to @done. -ENOSPC means that there are more reports than room. */
static int copy_reports(struct stream *stream, char __user *to, size_t room, size_t *done)
{
	u32 size = stream->report_size, head = stream->head, tail = READ_ONCE(stream->tail);
	int ret = 0;

	stream->status = reg_change(stream->xe, OAG_OASTATUS, STATUS_BITS, 0);
	if (stream->status & STATUS_BITS)
		return -EIO;

	while (head != tail && !ret) {
		if (room - *done < size) {
			ret = -ENOSPC;
		} else if (copy_to_user(to + *done, stream->buffer.cpu + head, size)) {
			ret = -EFAULT;
		} else {
			memset(stream->buffer.cpu + head, 0, header_size(stream));
			head = (head + size) % stream->ring_size;
			*done += size;
		}
	}

	if (*done) {
		spin_lock_irq(&stream->pointer_lock);
		reg_write(stream->xe, OAG_OAHEADPTR, stream->buffer.address + head);
		stream->head = head;
		spin_unlock_irq(&stream->pointer_lock);
	}
	return ret;
}

/* Unlike i915, xe does not ask whether the stream is enabled. */
ssize_t reports_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	struct stream *stream = file->private_data;
	bool blocking = !(file->f_flags & O_NONBLOCK);
	size_t done = 0;
	int ret;

	if (blocking && !stream->periodic)
		return -EINVAL;
	do {
		if (!blocking)
			follow_tail(stream);
		else if (wait_event_interruptible(stream->readers, follow_tail(stream)))
			return -ERESTARTSYS;
		mutex_lock(&stream->lock);
		ret = copy_reports(stream, to, size, &done);
		mutex_unlock(&stream->lock);
	} while (blocking && !done && !ret);

	/* In both cases reports are still waiting, so the next poll() must not sleep. */
	if (ret != -ENOSPC && ret != -EIO)
		WRITE_ONCE(stream->readable, false);
	if (done)
		return done;
	return ret ?: -EAGAIN;
}

__poll_t reports_poll(struct file *file, struct poll_table_struct *table)
{
	struct stream *stream = file->private_data;

	poll_wait(file, &stream->readers, table);
	return READ_ONCE(stream->readable) ? EPOLLIN : 0;
}
