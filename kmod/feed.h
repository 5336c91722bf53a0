/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GPUTALLY_FEED_H
#define GPUTALLY_FEED_H

#include <linux/poll.h>

#include "backend.h"
#include "ring.h"

/**
 * struct tally_feed - turns the events of a capture into one reader's records
 * @ring: where the records go
 * @waiters: tasks that are in poll()
 * @wake_bytes: the reader is woken once this many bytes are unread
 * @wake_latency_ns: the reader is also woken once a record has waited this long
 * @woken_head: the ring's head at the last wake-up; poll() reports only records before it
 * @woken_ns: when @woken_head was last brought up to date
 * @report_size: bytes in a sample
 * @delivered: the number of samples that were written to the ring
 * @lost: the number of samples that were not
 * @counts_seq: our own copy of &gputally_producer.counts_seq
 * @newest_time: GPU time of the newest sample since START, whether it was written or lost
 * @loss: the next LOST record, which is owed to the reader if its header has any flag
 * @config: the CONFIG record for the current configuration
 * @config_owed: @config has yet to be written
 * @owed_markers: the number of named markers that found no room, and are owed
 * @first_owed_clock: when the first of those markers was set
 * @last_owed_marker: the record of the last of them
 * @restart_owed: the next SAMPLES record needs the flag GPUTALLY_SAMPLES_RESTART
 * @end_reason: an enum gputally_end_reason, set once the stream has ended
 *
 * Everything but tally_feed_poll() runs under the capture's lock.
 */
struct tally_feed {
	struct tally_ring ring;
	wait_queue_head_t waiters;
	u32 wake_bytes;
	u64 wake_latency_ns;
	u32 woken_head;
	u64 woken_ns;

	u32 report_size;
	u64 delivered;
	u64 lost;
	u32 counts_seq;
	u64 newest_time;

	struct gputally_record_lost loss;
	struct gputally_record_config config;
	bool config_owed;
	u64 owed_markers;
	struct gputally_clock first_owed_clock;
	struct gputally_record_edge last_owed_marker;
	bool restart_owed;
	u32 end_reason;
};

void tally_feed_init(struct tally_feed *feed, const struct gputally_stream_open *request);
void tally_feed_set_ring(struct tally_feed *feed, const struct tally_ring *ring);
void tally_feed_config(struct tally_feed *feed, const struct tally_config *config, u32 generation);
void tally_feed_samples(struct tally_feed *feed, const struct tally_batch *batch);
void tally_feed_lost(struct tally_feed *feed, u64 count, u16 cause);
void tally_feed_clock(struct tally_feed *feed, const struct gputally_clock *clock);
int tally_feed_mark(struct tally_feed *feed, const struct gputally_mark *request,
		    const struct gputally_clock *clock);
void tally_feed_end(struct tally_feed *feed, enum gputally_end_reason reason);
void tally_feed_flush(struct tally_feed *feed);
void tally_feed_tick(struct tally_feed *feed, u64 next_tick_ns, u64 missed_ticks);
__poll_t tally_feed_poll(struct tally_feed *feed, struct file *file, poll_table *wait);

#endif
