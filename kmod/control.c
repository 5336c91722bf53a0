// SPDX-License-Identifier: GPL-2.0
/* What a reader can do to its capture: START, STOP, MARK, SET_CONFIG and GET_CONFIG. */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core.h"

static bool is_started(const struct tally_stream *stream)
{
	return !list_empty(&stream->started_link);
}

static int refuse_if_ended(struct tally_stream *stream, struct gputally_call *call)
{
	if (stream->feed.end_reason)
		return tally_refuse(call, GPUTALLY_REFUSED_ENDED, stream->feed.end_reason);
	return 0;
}

/*
 * Begins to deliver samples to @stream. The hardware must be running. This can poll the
 * hardware, and so can end the capture.
 */
static void start_feeding(struct tally_stream *stream)
{
	struct tally_capture *capture = stream->capture;
	struct gputally_clock clock;

	list_add_tail(&stream->started_link, &capture->started);
	stream->feed.restart_owed = true;
	stream->feed.newest_time = 0;
	clock = tally_capture_clock(capture, true);
	tally_feed_clock(&stream->feed, &clock);

	/*
	 * The next tick may come sooner for this reader, but never later. Otherwise a
	 * reader that stops and starts in quick succession would put it off for ever.
	 */
	capture->next_tick_ns = min(capture->next_tick_ns,
				    clock.cpu_after_ns + tally_capture_tick_ns(capture));
	wake_up_process(capture->thread);

	/* Take a sample at once, so that the first interval begins now and not a period later. */
	if (capture->claim.sampled_by_cpu)
		tally_capture_poll(capture, true);
}

int tally_stream_start(struct tally_ioctl *ioctl)
{
	struct gputally_call *call = &ioctl->argument.call;
	struct tally_stream *stream = ioctl->stream;
	struct tally_capture *capture = stream->capture;
	int ret;

	mutex_lock(&capture->lock);
	ret = refuse_if_ended(stream, call);
	if (!ret && !is_started(stream)) {
		/* Samples from before this call go only to readers that are already started. */
		tally_capture_poll(capture, true);
		ret = refuse_if_ended(stream, call) ?: tally_capture_start_hardware(capture, call);
		if (!ret)
			start_feeding(stream);
	}
	mutex_unlock(&capture->lock);
	return ret;
}

static void stop_locked(struct tally_stream *stream)
{
	struct tally_capture *capture = stream->capture;
	struct gputally_clock clock;
	bool last;

	if (!is_started(stream))
		return;

	clock = tally_capture_clock(capture, true);
	last = list_is_singular(&capture->started);
	/*
	 * A flush fails if a report is still on its way to memory. For the last started
	 * reader, stopping the hardware will count that report as lost. If the hardware
	 * runs on for other readers, this one can only be told that something is missing.
	 */
	if (tally_capture_poll(capture, true) && !last)
		tally_feed_lost(&stream->feed, 0, GPUTALLY_LOST_HARDWARE);
	if (capture->end_reason)
		return;

	if (last)
		tally_capture_stop_hardware(capture, true);
	list_del_init(&stream->started_link);
	tally_feed_clock(&stream->feed, &clock);
	tally_feed_flush(&stream->feed);
}

/* Ends @stream, and ends the capture too if that was its last reader. May be called again. */
void tally_stream_leave(struct tally_stream *stream)
{
	struct tally_capture *capture = stream->capture;
	struct tally_gpu *gpu = capture->gpu;
	bool deserted;

	mutex_lock(&gpu->lock);
	mutex_lock(&capture->lock);
	stop_locked(stream);
	if (!stream->feed.end_reason)
		tally_capture_remove(stream, GPUTALLY_END_CLOSED);
	deserted = !capture->readers;
	mutex_unlock(&capture->lock);

	if (deserted && gpu->units[capture->unit].capture == capture)
		tally_capture_end(gpu, capture->unit, GPUTALLY_END_CLOSED);
	mutex_unlock(&gpu->lock);
}

int tally_stream_stop(struct tally_ioctl *ioctl)
{
	struct tally_stream *stream = ioctl->stream;

	if (ioctl->argument.call.flags & GPUTALLY_STOP_FINAL) {
		tally_stream_leave(stream);
		return 0;
	}
	mutex_lock(&stream->capture->lock);
	stop_locked(stream);
	mutex_unlock(&stream->capture->lock);
	return 0;
}

static int mark_own_ring(struct tally_stream *stream, struct gputally_mark *request)
{
	struct tally_capture *capture = stream->capture;
	struct gputally_clock clock;
	bool incomplete;
	int ret;

	mutex_lock(&capture->lock);
	/* Read the clock before the flush, which then covers every sample older than the mark. */
	clock = tally_capture_clock(capture, is_started(stream));
	incomplete = is_started(stream) && tally_capture_poll(capture, true);
	ret = refuse_if_ended(stream, tally_call(request));
	if (!ret) {
		if (incomplete)
			ret = -EIO;
		else if (!(request->flags & GPUTALLY_MARK_FLUSH_ONLY))
			ret = tally_feed_mark(&stream->feed, request, &clock);
		request->out_gpu_time = clock.gpu_time;
		request->out_sample_time = stream->feed.newest_time;
		tally_feed_flush(&stream->feed);
	}
	mutex_unlock(&capture->lock);
	return ret;
}

/*
 * Puts a named marker into the ring of every started reader. If some ring has no room, the
 * others still get the marker, and the result is -ENOSPC.
 */
static int mark_all_rings(struct tally_stream *stream, struct gputally_mark *request)
{
	struct tally_capture *capture = stream->capture;
	struct gputally_clock clock;
	struct tally_stream *reader;
	int ret, no_room = 0;

	mutex_lock(&capture->lock);
	ret = refuse_if_ended(stream, tally_call(request)) ?: capture->running ? 0 : -ENOENT;
	if (!ret) {
		clock = tally_capture_clock(capture, true);
		request->out_gpu_time = clock.gpu_time;
		ret = tally_capture_poll(capture, true) ? -EIO :
		      refuse_if_ended(stream, tally_call(request));
	}
	if (!ret) {
		request->out_sample_time = stream->feed.newest_time;
		/*
		 * A full ring is not flushed. That would write a LOST record each time, and
		 * use up the room that is kept for the marks of the ring's own reader.
		 */
		for_each_started(reader, capture) {
			if (tally_feed_mark(&reader->feed, request, &clock))
				no_room = -ENOSPC;
			else
				tally_feed_flush(&reader->feed);
		}
	}
	mutex_unlock(&capture->lock);
	return ret ?: no_room;
}

int tally_stream_mark(struct tally_ioctl *ioctl)
{
	struct gputally_mark *request = &ioctl->argument.mark;
	u32 exclusive = request->flags & (GPUTALLY_MARK_FLUSH_ONLY | GPUTALLY_MARK_NAMED);

	if (exclusive && hweight32(request->flags) > 1)
		return tally_refuse_field(request, flags);
	if (request->flags != GPUTALLY_MARK_NAMED)
		return mark_own_ring(ioctl->stream, request);
	if (!memchr(request->name, 0, sizeof(request->name)))
		return tally_refuse_field(request, name);
	return mark_all_rings(ioctl->stream, request);
}

/* Afterwards, @config holds whichever of the old and new configurations is not in use. */
static int switch_locked(struct tally_stream *stream, struct tally_config *config,
			 struct gputally_call *call)
{
	struct tally_capture *capture = stream->capture;
	bool was_started = is_started(stream);
	struct gputally_call ignored;
	int ret;

	/* Check this first: once a capture has ended, its thread may be freeing the claim. */
	ret = refuse_if_ended(stream, call);
	if (ret)
		return ret;
	if (capture->readers > 1)
		return tally_refuse(call, GPUTALLY_REFUSED_SHARED, 0);

	config->period_ns = config->period_ns ?: capture->config.period_ns;
	config->period_ns = capture->gpu->backend->round_period(&capture->claim, config);
	ret = capture->gpu->backend->check_claim(&capture->claim, config, call);
	if (ret)
		return ret;

	stop_locked(stream);
	ret = refuse_if_ended(stream, call);
	if (ret)
		return ret;
	swap(capture->config, *config);

	ret = was_started ? tally_capture_start_hardware(capture, call) : 0;
	if (ret) {
		swap(capture->config, *config);
		if (tally_capture_start_hardware(capture, &ignored))
			tally_capture_end_locked(capture, GPUTALLY_END_FAULT);
	} else {
		tally_feed_config(&stream->feed, &capture->config, ++capture->generation);
	}
	if (capture->running)
		start_feeding(stream);
	return ret;
}

int tally_stream_set_config(struct tally_ioctl *ioctl)
{
	struct gputally_set_config *request = &ioctl->argument.set_config;
	struct tally_capture *capture = ioctl->stream->capture;
	struct tally_config config = {};
	int ret;

	if (request->pad)
		return tally_refuse_field(request, pad);

	ret = tally_config_check_unit(&request->config, capture->unit, capture->unit,
				      tally_call(request)) ?:
	      tally_config_import(&config, ioctl->gpu, &request->config, tally_call(request));
	if (!ret) {
		/*
		 * STREAM_OPEN holds gpu->lock from comparing configurations until it has
		 * joined. Taking the lock here keeps the switch from falling in between.
		 */
		mutex_lock(&ioctl->gpu->lock);
		mutex_lock(&capture->lock);
		ret = switch_locked(ioctl->stream, &config, tally_call(request));
		request->out_period_ns = capture->config.period_ns;
		request->out_generation = capture->generation;
		mutex_unlock(&capture->lock);
		mutex_unlock(&ioctl->gpu->lock);
	}
	tally_config_free(&config);
	return ret;
}

int tally_stream_get_config(struct tally_ioctl *ioctl)
{
	struct gputally_get_config *request = &ioctl->argument.get_config;
	struct tally_capture *capture = ioctl->stream->capture;
	const struct tally_backend *backend = capture->gpu->backend;
	size_t size;
	void *copy;
	int ret;

	mutex_lock(&capture->lock);
	request->out_type = backend->config_type;
	request->out_count = capture->config.count;
	request->out_generation = capture->generation;
	size = min(request->capacity, request->out_count) * backend->entry_size;
	/* The entries go through a copy, because user memory is not touched under the lock. */
	copy = kvmalloc(size, GFP_KERNEL);
	if (copy)
		memcpy(copy, capture->config.entries, size);
	mutex_unlock(&capture->lock);

	if (!copy)
		return -ENOMEM;
	ret = copy_to_user(u64_to_user_ptr(request->entries), copy, size) ? -EFAULT : 0;
	kvfree(copy);
	return ret;
}
