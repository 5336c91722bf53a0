// SPDX-License-Identifier: GPL-2.0
/*
 * A feed writes one reader's records into its ring, and decides when to wake the reader.
 *
 * When the ring is full, each kind of record has its own fate. Samples are dropped and
 * counted. A LOST or CONFIG record is "owed": it is kept, and written before anything else
 * once there is room. So is a named marker. Any other MARK is refused. A CLOCK record is
 * left out, as another will follow.
 */
#include <linux/ktime.h>

#include "feed.h"

#define DEFAULT_LATENCY_NS	(50 * NSEC_PER_MSEC)

/*
 * The last bytes of a ring are kept free for the more important records. Nothing but the
 * end of the stream may use the last KEEP_FOR_END, and samples may not use the last
 * KEEP_FOR_MARKS.
 */
#define OWED_MARKERS	(2 * sizeof(struct gputally_record_edge))
#define KEEP_FOR_END	(sizeof(struct gputally_record_lost) + OWED_MARKERS + \
			 sizeof(struct gputally_record_end))
#define KEEP_FOR_MARKS	SZ_4K

#define HEADER(kind, record) { .type = GPUTALLY_RECORD_##kind, .size = sizeof(record) }

/* Until tally_feed_set_ring(), only tally_feed_config() and tally_feed_end() may be called. */
void tally_feed_init(struct tally_feed *feed, const struct gputally_stream_open *request)
{
	u32 ring_size = request->out_ring_size;

	init_waitqueue_head(&feed->waiters);
	/* A reader that is woken only when its ring is nearly full would lose samples. */
	feed->wake_bytes = min(request->wake_bytes ?: ring_size / 4, ring_size / 2);
	feed->wake_latency_ns = request->wake_latency_ns ?: DEFAULT_LATENCY_NS;
	feed->loss.header = (struct gputally_record)HEADER(LOST, feed->loss);
}

/* The feed takes over @ring's memory. */
void tally_feed_set_ring(struct tally_feed *feed, const struct tally_ring *ring)
{
	feed->ring = *ring;
	feed->woken_head = ring->head;
}

static void publish_counts(struct tally_feed *feed)
{
	struct gputally_producer *producer = feed->ring.producer;

	/*
	 * A reader spins while counts_seq is odd. If a real-time reader preempted us in
	 * between, it would spin for ever.
	 */
	preempt_disable();
	WRITE_ONCE(producer->counts_seq, ++feed->counts_seq);
	/* Store the odd counts_seq before the counts. Pairs with the fence in the reader. */
	smp_wmb();
	WRITE_ONCE(producer->produced, feed->delivered + feed->lost);
	WRITE_ONCE(producer->delivered, feed->delivered);
	WRITE_ONCE(producer->lost, feed->lost);
	/* Store the counts before the even counts_seq. Pairs with the reader's first load of it. */
	smp_store_release(&producer->counts_seq, ++feed->counts_seq);
	preempt_enable();
}

/* Makes poll() report everything that has been written so far. */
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

/* Keeps a named marker that does not fit. Only the last of several keeps its name. */
static void owe_marker(struct tally_feed *feed, const struct gputally_record_edge *marker)
{
	if (!feed->owed_markers++)
		feed->first_owed_clock = marker->clock;
	feed->last_owed_marker = *marker;
}

static void write_owed_markers(struct tally_feed *feed)
{
	if (feed->owed_markers > 1) {
		struct gputally_record_edge missed = {
			.header = HEADER(EDGE, missed),
			.clock = feed->first_owed_clock,
			.begun = feed->owed_markers - 1,
		};

		missed.header.flags = GPUTALLY_MARK_NAMED | GPUTALLY_EDGE_MISSED;
		write_record(feed, &missed);
	}
	if (feed->owed_markers)
		write_record(feed, &feed->last_owed_marker);
	feed->owed_markers = 0;
}

/*
 * Prepares for writing @wanted bytes while leaving the last @keep bytes of the ring free.
 * If the owed records and @wanted bytes both fit, writes the owed records and returns how
 * many bytes may now be written. Otherwise writes nothing and returns 0.
 */
static u32 make_way(struct tally_feed *feed, u32 wanted, u32 keep)
{
	u32 room = tally_ring_room(&feed->ring);
	/*
	 * Owed markers may come from other readers, so they must not use up the room for this
	 * reader's own marks. They wait until samples would fit, and so precede any sample.
	 */
	bool with_markers = feed->owed_markers && room >= KEEP_FOR_MARKS;

	if (with_markers)
		keep += OWED_MARKERS;
	if (feed->loss.header.flags)
		keep += sizeof(feed->loss);
	if (feed->config_owed)
		keep += sizeof(feed->config);
	if (room < keep + wanted)
		return 0;

	write_owed_loss(feed);
	if (with_markers)
		write_owed_markers(feed);
	if (feed->config_owed)
		write_record(feed, &feed->config);
	feed->config_owed = false;
	return room - keep;
}

/*
 * CLOCK and LOST records also wait until a whole sample would fit after them. Otherwise
 * they would go on filling the ring of a reader that has stalled.
 */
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

	/*
	 * Any reader of the capture can put named markers into this ring. They may use only
	 * half of the room that is kept for marks, so that this ring's reader can still set
	 * its own.
	 */
	if (request->flags & GPUTALLY_MARK_NAMED) {
		strscpy_pad(edge.name, request->name, sizeof(edge.name));
		edge.header.size = sizeof(edge);
		/* A marker must not overtake one that is still owed. */
		if (!make_way(feed, sizeof(edge), KEEP_FOR_MARKS / 2) || feed->owed_markers) {
			owe_marker(feed, &edge);
			return -ENOSPC;
		}
	} else if (!make_way(feed, record->size, KEEP_FOR_END)) {
		return -ENOSPC;
	}
	write_record(feed, record);
	return 0;
}

void tally_feed_end(struct tally_feed *feed, enum gputally_end_reason reason)
{
	struct gputally_record_end record = { HEADER(END, record), reason };

	/* STREAM_OPEN is still allocating the ring, and will fail when it sees the reason. */
	if (!feed->ring.data) {
		feed->end_reason = reason;
		return;
	}

	write_owed_loss(feed);
	write_owed_markers(feed);
	write_record(feed, &record);
	/* Store the final head before the reason. Pairs with the reader's load of end_reason. */
	smp_store_release(&feed->ring.producer->end_reason, reason);
	WRITE_ONCE(feed->woken_head, feed->ring.head);
	/* Store the final woken_head before the reason. Pairs with tally_feed_poll(). */
	smp_store_release(&feed->end_reason, reason);
	wake_up_interruptible_all(&feed->waiters);
}

/* Writes the owed records if they fit, and wakes the reader for whatever is unread. */
void tally_feed_flush(struct tally_feed *feed)
{
	make_way(feed, 0, KEEP_FOR_END);
	wake(feed);
}

/* Called on each tick of the capture. Wakes the reader if the next tick would be too late. */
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

	/*
	 * A reader can read past woken_head without calling poll(). The difference then
	 * wraps round to more than the size of the ring, and there is nothing to report.
	 */
	unread = READ_ONCE(feed->woken_head) - tally_ring_tail(&feed->ring);
	if (unread && unread <= feed->ring.size)
		events |= EPOLLIN | EPOLLRDNORM;
	return events;
}
