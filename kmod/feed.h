/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GPUTALLY_FEED_H
#define GPUTALLY_FEED_H

#include <linux/poll.h>

#include "backend.h"
#include "ring.h"

/**
 * struct tally_feed - turns the events of a capture into one reader's records
 * @ring: where they go
 * @waiters: readers in poll()
 * @wake_bytes: watermark
 * @wake_latency_ns: longest wait for a record below the watermark
 * @woken_head: poll() reports records before this index
 * @woken_ns: when it was last brought up to date
 * @report_size: bytes in a sample
 * @delivered: samples written
 * @lost: samples not written
 * @counts_seq: see struct gputally_producer
 * @newest_time: GPU time of the newest sample offered since the start
 * @loss: the LOST record that is owed, if it has flags
 * @config: the CONFIG record of the current generation
 * @config_owed: @config has not been written
 * @restart_owed: the next samples need GPUTALLY_SAMPLES_RESTART
 * @end_reason: set once the END record has been written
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
	bool restart_owed;
	u32 end_reason;
};

int tally_feed_init(struct tally_feed *feed, struct gputally_stream_open *request);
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
