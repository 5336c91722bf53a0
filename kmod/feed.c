// SPDX-License-Identifier: GPL-2.0
/*
 * One reader's records: what fits, what is lost, and when to wake up.
 *
 * What cannot be written for lack of room is either counted (samples), owed
 * until there is room (LOST, CONFIG), refused (MARK) or not needed (CLOCK).
 */
#include <linux/ktime.h>

#include "feed.h"

#define DEFAULT_LATENCY_NS	(50 * NSEC_PER_MSEC)

/* Marks leave room for the end of the stream, and samples leave room for marks. */
#define KEEP_FOR_END	(sizeof(struct gputally_record_lost) + sizeof(struct gputally_record_end))
#define KEEP_FOR_MARKS	SZ_4K

#define HEADER(kind, record) { .type = GPUTALLY_RECORD_##kind, .size = sizeof(record) }

int tally_feed_init(struct tally_feed *feed, struct gputally_stream_open *request)
{
	int ret = tally_ring_init(&feed->ring, request->out_ring_size, tally_call(request));

	if (ret)
		return ret;

	init_waitqueue_head(&feed->waiters);
	/* A watermark near the top would wake the reader only once samples are being lost. */
	feed->wake_bytes = min(request->wake_bytes ?: feed->ring.size / 4, feed->ring.size / 2);
	feed->wake_latency_ns = request->wake_latency_ns ?: DEFAULT_LATENCY_NS;
	feed->woken_head = feed->ring.head;
	feed->loss.header = (struct gputally_record)HEADER(LOST, feed->loss);
	return 0;
}

static void publish_counts(struct tally_feed *feed)
{
	struct gputally_producer *producer = feed->ring.producer;

	/* A real-time reader spins while the number is odd, perhaps on this very CPU. */
	preempt_disable();
	WRITE_ONCE(producer->counts_seq, ++feed->counts_seq);
	smp_wmb();	/* the odd number before the counts; pairs with the reader's fence */
	WRITE_ONCE(producer->produced, feed->delivered + feed->lost);
	WRITE_ONCE(producer->delivered, feed->delivered);
	WRITE_ONCE(producer->lost, feed->lost);
	/* The counts before the even number; pairs with the reader's first load. */
	smp_store_release(&producer->counts_seq, ++feed->counts_seq);
	preempt_enable();
}

static void wake(struct tally_feed *feed)
{
	feed->woken_ns = ktime_get_ns();
	if (feed->woken_head == feed->ring.head)
		return;
	WRITE_ONCE(feed->woken_head, feed->ring.head);
	wake_up_interruptible(&feed->waiters);
}

static void write_record(struct tally_feed *feed, const void *record)
{
	const struct gputally_record *header = record;

	tally_ring_write(&feed->ring, record, header->size);
	tally_ring_publish(&feed->ring);
}

static void write_owed_loss(struct tally_feed *feed)
{
	if (!feed->loss.header.flags)
		return;
	write_record(feed, &feed->loss);
	feed->loss.header.flags = 0;
	feed->loss.count = 0;
}

/*
 * Writes the owed records, provided that @wanted more bytes then fit without
 * touching the last @keep. Returns how many do fit, or 0 if that is too few.
 */
static u32 make_way(struct tally_feed *feed, u32 wanted, u32 keep)
{
	u32 room = tally_ring_room(&feed->ring);

	if (feed->loss.header.flags)
		keep += sizeof(feed->loss);
	if (feed->config_owed)
		keep += sizeof(feed->config);
	if (room < keep + wanted)
		return 0;

	write_owed_loss(feed);
	if (feed->config_owed)
		write_record(feed, &feed->config);
	feed->config_owed = false;
	return room - keep;
}

/* Asking for room for a sample keeps a stalled reader's ring from filling with small records. */
static u32 make_way_for_samples(struct tally_feed *feed)
{
	return make_way(feed, sizeof(struct gputally_record_samples) + feed->report_size,
			KEEP_FOR_MARKS);
}

void tally_feed_config(struct tally_feed *feed, const struct tally_config *config, u32 generation)
{
	feed->config = (struct gputally_record_config) {
		.header = HEADER(CONFIG, feed->config),
		.generation = generation,
		.format = config->format,
		.period_ns = config->period_ns,
	};
	memcpy(feed->config.label, config->label, sizeof(config->label));
	feed->config_owed = true;
	feed->report_size = config->report_size;
}

void tally_feed_lost(struct tally_feed *feed, u64 count, u16 cause)
{
	feed->loss.header.flags |= cause;
	feed->loss.count += count;
	feed->lost += count;
	publish_counts(feed);
}

void tally_feed_samples(struct tally_feed *feed, const struct tally_batch *batch)
{
	struct gputally_record_samples record = {
		.header = HEADER(SAMPLES, record),
		.sequence = feed->delivered + feed->lost,
		.gpu_time = batch->first_time,
		.generation = feed->config.generation,
		.report_size = feed->report_size,
		.reports_offset = sizeof(record),
	};
	u32 room = make_way_for_samples(feed);

	feed->newest_time = batch->last_time;
	if (room) {
		room -= sizeof(record);
		record.count = min(batch->count, room / feed->report_size);
		record.header.size += record.count * feed->report_size;
		record.header.flags = feed->restart_owed ? GPUTALLY_SAMPLES_RESTART : 0;
		feed->restart_owed = false;

		tally_ring_write(&feed->ring, &record, sizeof(record));
		tally_ring_write(&feed->ring, batch->reports, record.count * feed->report_size);
		feed->delivered += record.count;
		publish_counts(feed);
		tally_ring_publish(&feed->ring);
	}
	if (record.count < batch->count)
		tally_feed_lost(feed, batch->count - record.count, GPUTALLY_LOST_RING_FULL);

	if (feed->ring.size - tally_ring_room(&feed->ring) >= feed->wake_bytes)
		wake(feed);
}

void tally_feed_clock(struct tally_feed *feed, const struct gputally_clock *clock)
{
	struct gputally_record_clock record = { HEADER(CLOCK, record), *clock };

	if (make_way_for_samples(feed))
		write_record(feed, &record);
}

int tally_feed_mark(struct tally_feed *feed, const struct gputally_mark *request,
		    const struct gputally_clock *clock)
{
	struct gputally_record_mark mark = { HEADER(MARK, mark), request->cookie, *clock };
	struct gputally_record_edge edge = {
		{ GPUTALLY_RECORD_EDGE, request->flags, offsetof(typeof(edge), name) },
		*clock, request->cookie, request->ended,
	};
	const struct gputally_record *record = request->flags ? &edge.header : &mark.header;
	u32 keep = KEEP_FOR_END;

	/* Any reader can send these, and must leave this one room for its own. */
	if (request->flags & GPUTALLY_MARK_NAMED) {
		strscpy_pad(edge.name, request->name, sizeof(edge.name));
		edge.header.size = sizeof(edge);
		keep = KEEP_FOR_MARKS / 2;
	}
	if (!make_way(feed, record->size, keep))
		return -ENOSPC;
	write_record(feed, record);
	return 0;
}

void tally_feed_end(struct tally_feed *feed, enum gputally_end_reason reason)
{
	struct gputally_record_end record = { HEADER(END, record), reason };

	write_owed_loss(feed);
	write_record(feed, &record);
	/* The last head before the reason; pairs with the reader's load of the reason. */
	smp_store_release(&feed->ring.producer->end_reason, reason);
	WRITE_ONCE(feed->woken_head, feed->ring.head);
	/* The last wake-up index before the reason; pairs with tally_feed_poll(). */
	smp_store_release(&feed->end_reason, reason);
	wake_up_interruptible_all(&feed->waiters);
}

/* Writes what is owed, if it fits, and wakes the reader for whatever is unread. */
void tally_feed_flush(struct tally_feed *feed)
{
	make_way(feed, 0, KEEP_FOR_END);
	wake(feed);
}

void tally_feed_tick(struct tally_feed *feed, u64 next_tick_ns, u64 missed_ticks)
{
	WRITE_ONCE(feed->ring.producer->missed_ticks, missed_ticks);
	make_way_for_samples(feed);
	if (next_tick_ns - feed->woken_ns > feed->wake_latency_ns)
		wake(feed);
}

__poll_t tally_feed_poll(struct tally_feed *feed, struct file *file, poll_table *wait)
{
	__poll_t events = 0;
	u32 unread;

	poll_wait(file, &feed->waiters, wait);
	/* Pairs with tally_feed_end(). */
	if (smp_load_acquire(&feed->end_reason))
		events |= EPOLLHUP;

	/* A reader that ran ahead of its wake-ups gives a huge difference. */
	unread = READ_ONCE(feed->woken_head) - tally_ring_tail(&feed->ring);
	if (unread && unread <= feed->ring.size)
		events |= EPOLLIN | EPOLLRDNORM;
	return events;
}
