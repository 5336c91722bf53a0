// SPDX-License-Identifier: GPL-2.0
/*
 * A capture: one claim on the hardware, one thread, any number of readers.
 *
 * Whoever ends a capture stops the hardware, but only the thread releases the
 * claim. That may drop the last reference to a lease, and a plain fput() would
 * leave the work to the calling task, which in a notifier is about to wait for
 * that very lease to close.
 */
#include <linux/kthread.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "core.h"

#define DEFAULT_PERIOD_NS	NSEC_PER_MSEC
#define CLOCK_PERIOD_NS		NSEC_PER_SEC
#define MIN_TICK_NS		NSEC_PER_MSEC
#define MAX_TICK_NS		(50 * NSEC_PER_MSEC)
#define TICK_SLACK_NS		(100 * NSEC_PER_USEC)

#define for_each_started(stream, capture) \
	list_for_each_entry(stream, &(capture)->started, started_link)

static const struct tally_backend *backend_of(const struct tally_capture *capture)
{
	return capture->gpu->backend;
}

static bool is_started(const struct tally_stream *stream)
{
	return !list_empty(&stream->started_link);
}

void tally_capture_samples(struct tally_capture *capture, const struct tally_batch *batch)
{
	struct tally_stream *stream;

	for_each_started(stream, capture)
		tally_feed_samples(&stream->feed, batch);
}

void tally_capture_lost(struct tally_capture *capture, u64 count, u16 cause)
{
	struct tally_stream *stream;

	for_each_started(stream, capture)
		tally_feed_lost(&stream->feed, count, cause);
}

void tally_capture_restarted(struct tally_capture *capture)
{
	struct tally_stream *stream;

	for_each_started(stream, capture)
		stream->feed.restart_owed = true;
}

static void end_stream(struct tally_stream *stream, enum gputally_end_reason reason)
{
	list_del_init(&stream->started_link);
	list_del(&stream->link);
	stream->capture->readers--;
	tally_feed_end(&stream->feed, reason);
}

static void stop_hardware(struct tally_capture *capture, bool healthy)
{
	if (capture->running)
		backend_of(capture)->stop(&capture->claim, healthy);
	capture->running = false;
}

static void end_locked(struct tally_capture *capture, enum gputally_end_reason reason)
{
	struct tally_stream *stream, *next;

	lockdep_assert_held(&capture->lock);
	if (capture->end_reason)
		return;

	stop_hardware(capture, reason != GPUTALLY_END_RESET && reason != GPUTALLY_END_FAULT);
	list_for_each_entry_safe(stream, next, &capture->streams, link)
		end_stream(stream, reason);
	WRITE_ONCE(capture->end_reason, reason);
	wake_up_process(capture->thread);
}

/* May end the capture. Fails only if a flush was incomplete. */
static int poll_hardware(struct tally_capture *capture, bool flush)
{
	int ret = capture->running ? backend_of(capture)->poll(&capture->claim, flush) : 0;

	if (ret > 0)
		end_locked(capture, ret);
	return ret < 0 ? ret : 0;
}

static struct gputally_clock read_clock(struct tally_capture *capture, bool with_gpu)
{
	struct gputally_clock clock = { .cpu_before_ns = ktime_get_ns() };

	if (with_gpu)
		clock.gpu_time = backend_of(capture)->read_clock(&capture->claim);
	clock.cpu_after_ns = ktime_get_ns();
	return clock;
}

/* Often enough for every reader's latency, and before any watermark is overshot by much. */
static u64 tick_period_ns(struct tally_capture *capture)
{
	struct tally_stream *stream;
	u64 period = MAX_TICK_NS;

	if (capture->claim.sampled_by_cpu)
		return capture->config.period_ns;
	for_each_started(stream, capture) {
		struct tally_feed *feed = &stream->feed;
		u32 samples = feed->wake_bytes / feed->report_size + 1;

		period = min3(period, feed->wake_latency_ns, samples * capture->config.period_ns);
	}
	return max_t(u64, period, MIN_TICK_NS);
}

static void tick(struct tally_capture *capture, u64 now)
{
	u64 period = tick_period_ns(capture);
	bool clock_due = now >= capture->next_clock_ns;
	struct gputally_clock clock = read_clock(capture, clock_due);
	struct tally_stream *stream;
	u64 missed;

	/* After the clock, so that a reading from a broken GPU is never sent. */
	poll_hardware(capture, false);

	missed = div64_u64(max(now, capture->claim.rest_until_ns) - capture->next_tick_ns, period);
	capture->missed_ticks += missed;
	capture->next_tick_ns += (missed + 1) * period;
	if (clock_due)
		capture->next_clock_ns = now + CLOCK_PERIOD_NS;
	for_each_started(stream, capture) {
		if (clock_due)
			tally_feed_clock(&stream->feed, &clock);
		tally_feed_tick(&stream->feed, capture->next_tick_ns, capture->missed_ticks);
	}
}

static int capture_thread(void *data)
{
	struct tally_capture *capture = data;

	mutex_lock(&capture->lock);
	while (!capture->end_reason) {
		ktime_t deadline = ns_to_ktime(capture->next_tick_ns);
		u64 slack = min_t(u64, TICK_SLACK_NS, tick_period_ns(capture) / 8);
		bool running = capture->running;
		u64 now = ktime_get_ns();

		if (running && now >= capture->next_tick_ns) {
			tick(capture, now);
			/* Even if another tick is due: others want the lock and the CPU. */
			mutex_unlock(&capture->lock);
			cond_resched();
		} else {
			/* Wakers hold the lock, so none can come before the state is set. */
			set_current_state(TASK_IDLE);
			mutex_unlock(&capture->lock);
			schedule_hrtimeout_range(running ? &deadline : NULL, slack,
						 HRTIMER_MODE_ABS);
		}
		mutex_lock(&capture->lock);
	}
	mutex_unlock(&capture->lock);

	backend_of(capture)->release(&capture->claim);
	complete_all(&capture->released);
	return 0;
}

static void capture_free(struct kref *ref)
{
	struct tally_capture *capture = container_of(ref, struct tally_capture, ref);

	/* The thread is past its work; wait until it has left this module's code too. */
	kthread_stop(capture->thread);
	put_task_struct(capture->thread);
	tally_config_free(&capture->config);
	tally_gpu_put(capture->gpu);
	mutex_destroy(&capture->lock);
	kfree(capture);
}

void tally_capture_put(struct tally_capture *capture)
{
	kref_put(&capture->ref, capture_free);
}

/* On success the capture is gpu->capture. It may take @config's entries in any case. */
int tally_capture_create(struct tally_gpu *gpu, struct tally_config *config,
			 enum gputally_mode mode, struct file *lease,
			 struct gputally_stream_open *request)
{
	struct gputally_call *call = tally_call(request);
	struct tally_capture *capture = kzalloc(sizeof(*capture), GFP_KERNEL);
	int ret;

	lockdep_assert_held(&gpu->lock);
	if (!capture)
		return -ENOMEM;

	/* First, because a claim can be released only by the thread. */
	capture->thread = kthread_create(capture_thread, capture, "gputally/%d", gpu->index);
	if (IS_ERR(capture->thread)) {
		ret = PTR_ERR(capture->thread);
		kfree(capture);
		return ret;
	}
	get_task_struct(capture->thread);
	kref_init(&capture->ref);
	kref_get(&gpu->ref);
	capture->gpu = gpu;
	init_completion(&capture->released);
	mutex_init(&capture->lock);
	INIT_LIST_HEAD(&capture->streams);
	INIT_LIST_HEAD(&capture->started);
	capture->claim = (struct tally_claim) {
		.capture = capture, .pdev = gpu->pdev, .chip = gpu->chip, .mode = mode,
		.force = request->flags & GPUTALLY_OPEN_FORCE, .left_running = &gpu->left_running,
		.reserved = request->flags & GPUTALLY_OPEN_RESERVE,
	};
	if (gpu->backend->config_type == GPUTALLY_CONFIG_AMD_PMU)
		capture->claim.facts.amd_topology = request->amd_topology;

	ret = gpu->backend->claim(&capture->claim, lease, call);
	if (ret) {
		tally_capture_put(capture);	/* a thread that was never woken does not run */
		return ret;
	}

	config->period_ns = config->period_ns ?: DEFAULT_PERIOD_NS;
	config->period_ns = gpu->backend->round_period(&capture->claim, config);
	ret = gpu->backend->check_claim(&capture->claim, config, call);
	swap(capture->config, *config);
	capture->generation = 1;
	gpu->facts = capture->claim.facts;
	gpu->capture = capture;
	wake_up_process(capture->thread);
	if (ret)
		tally_capture_end(gpu, GPUTALLY_END_CLOSED);
	return ret;
}

/* Ends the GPU's capture, if any, and returns once its claim has been released. */
void tally_capture_end(struct tally_gpu *gpu, enum gputally_end_reason reason)
{
	struct tally_capture *capture = gpu->capture;

	lockdep_assert_held(&gpu->lock);
	if (!capture)
		return;

	mutex_lock(&capture->lock);
	poll_hardware(capture, false);	/* an earlier reset is the truer reason */
	end_locked(capture, reason);
	mutex_unlock(&capture->lock);

	wait_for_completion(&capture->released);
	gpu->capture = NULL;
	tally_capture_put(capture);
}

/* The GPU's capture or NULL, after clearing away one that has ended by itself. */
struct tally_capture *tally_capture_current(struct tally_gpu *gpu)
{
	if (gpu->capture && READ_ONCE(gpu->capture->end_reason))
		tally_capture_end(gpu, GPUTALLY_END_CLOSED);
	return gpu->capture;
}

u32 tally_capture_owner(struct tally_capture *capture)
{
	lockdep_assert_held(&capture->lock);
	if (list_empty(&capture->streams))
		return 0;
	return pid_vnr(list_first_entry(&capture->streams, struct tally_stream, link)->opener);
}

int tally_capture_join(struct tally_capture *capture, struct tally_stream *stream,
		       struct gputally_call *call)
{
	int ret = 0;

	mutex_lock(&capture->lock);
	if (capture->end_reason) {
		ret = tally_refuse(call, GPUTALLY_REFUSED_ENDED, capture->end_reason);
	} else if (capture->readers == TALLY_MAX_READERS) {
		ret = tally_refuse(call, GPUTALLY_REFUSED_READERS, TALLY_MAX_READERS);
	} else {
		kref_get(&capture->ref);
		stream->capture = capture;
		INIT_LIST_HEAD(&stream->started_link);
		list_add_tail(&stream->link, &capture->streams);
		capture->readers++;
		tally_feed_config(&stream->feed, &capture->config, capture->generation);
	}
	mutex_unlock(&capture->lock);
	return ret;
}

static int refuse_if_ended(struct tally_stream *stream, struct gputally_call *call)
{
	if (stream->feed.end_reason)
		return tally_refuse(call, GPUTALLY_REFUSED_ENDED, stream->feed.end_reason);
	return 0;
}

static int start_hardware(struct tally_capture *capture, struct gputally_call *call)
{
	int ret;

	if (capture->running)
		return 0;
	if (capture->claim.reserved)
		return tally_refuse(call, GPUTALLY_REFUSED_RESERVED, tally_capture_owner(capture));
	ret = backend_of(capture)->start(&capture->claim, &capture->config, call);
	if (ret)
		return ret;
	capture->running = true;
	capture->next_tick_ns = U64_MAX;
	capture->next_clock_ns = ktime_get_ns() + CLOCK_PERIOD_NS;
	return 0;
}

/* The hardware must be running. May end the capture. */
static void start_feeding(struct tally_stream *stream)
{
	struct tally_capture *capture = stream->capture;
	struct gputally_clock clock;

	list_add_tail(&stream->started_link, &capture->started);
	stream->feed.restart_owed = true;
	stream->feed.newest_time = 0;
	clock = read_clock(capture, true);
	tally_feed_clock(&stream->feed, &clock);

	/* Never later, or a reader that starts often would starve the others of ticks. */
	capture->next_tick_ns = min(capture->next_tick_ns,
				    clock.cpu_after_ns + tick_period_ns(capture));
	wake_up_process(capture->thread);

	/* So that the first interval begins now, not a period from now. */
	if (capture->claim.sampled_by_cpu)
		poll_hardware(capture, true);
}

int tally_capture_start(struct tally_stream *stream, struct gputally_call *call)
{
	struct tally_capture *capture = stream->capture;
	int ret;

	mutex_lock(&capture->lock);
	ret = refuse_if_ended(stream, call);
	if (!ret && !is_started(stream)) {
		/* What has been sampled so far belongs to the other readers alone. */
		poll_hardware(capture, true);
		ret = refuse_if_ended(stream, call) ?: start_hardware(capture, call);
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

	clock = read_clock(capture, true);
	last = list_is_singular(&capture->started);
	/* Stopping the hardware counts what has not landed; leaving it running cannot. */
	if (poll_hardware(capture, true) && !last)
		tally_feed_lost(&stream->feed, 0, GPUTALLY_LOST_HARDWARE);
	if (capture->end_reason)
		return;

	if (last)
		stop_hardware(capture, true);
	list_del_init(&stream->started_link);
	tally_feed_clock(&stream->feed, &clock);
	tally_feed_flush(&stream->feed);
}

void tally_capture_stop(struct tally_stream *stream)
{
	mutex_lock(&stream->capture->lock);
	stop_locked(stream);
	mutex_unlock(&stream->capture->lock);
}

/* Ends @stream, and the capture with its last reader. Idempotent. */
void tally_capture_leave(struct tally_stream *stream)
{
	struct tally_capture *capture = stream->capture;
	bool deserted;

	mutex_lock(&capture->lock);
	stop_locked(stream);
	if (!stream->feed.end_reason)
		end_stream(stream, GPUTALLY_END_CLOSED);
	deserted = !capture->readers;
	mutex_unlock(&capture->lock);

	if (deserted && capture->gpu->capture == capture)
		tally_capture_end(capture->gpu, GPUTALLY_END_CLOSED);
}

int tally_capture_mark(struct tally_stream *stream, struct gputally_mark *request)
{
	struct tally_capture *capture = stream->capture;
	struct gputally_clock clock;
	bool incomplete;
	int ret;

	mutex_lock(&capture->lock);
	/* The clock first, so that the flush covers every sample older than the mark. */
	clock = read_clock(capture, is_started(stream));
	incomplete = is_started(stream) && poll_hardware(capture, true);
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

/* Fails if any reader has no room; the others get it all the same. */
int tally_capture_mark_all(struct tally_stream *stream, struct gputally_mark *request)
{
	struct tally_capture *capture = stream->capture;
	struct gputally_clock clock;
	struct tally_stream *reader;
	int ret, no_room = 0;

	mutex_lock(&capture->lock);
	ret = refuse_if_ended(stream, tally_call(request)) ?: capture->running ? 0 : -ENOENT;
	if (!ret) {
		clock = read_clock(capture, true);
		request->out_gpu_time = clock.gpu_time;
		ret = poll_hardware(capture, true) ? -EIO :
		      refuse_if_ended(stream, tally_call(request));
	}
	if (!ret) {
		request->out_sample_time = stream->feed.newest_time;
		/* Flushing a full ring would spend the room for its reader's own marks. */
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

static int switch_locked(struct tally_stream *stream, struct tally_config *config,
			 struct gputally_call *call)
{
	struct tally_capture *capture = stream->capture;
	bool was_started = is_started(stream);
	struct gputally_call ignored;
	int ret;

	/* An ended capture's claim is being released. */
	ret = refuse_if_ended(stream, call);
	if (ret)
		return ret;
	if (capture->readers > 1)
		return tally_refuse(call, GPUTALLY_REFUSED_SHARED, 0);

	config->period_ns = config->period_ns ?: capture->config.period_ns;
	config->period_ns = backend_of(capture)->round_period(&capture->claim, config);
	ret = backend_of(capture)->check_claim(&capture->claim, config, call);
	if (ret)
		return ret;

	stop_locked(stream);
	ret = refuse_if_ended(stream, call);
	if (ret)
		return ret;
	swap(capture->config, *config);

	ret = was_started ? start_hardware(capture, call) : 0;
	if (ret) {
		swap(capture->config, *config);
		if (start_hardware(capture, &ignored))
			end_locked(capture, GPUTALLY_END_FAULT);
	} else {
		tally_feed_config(&stream->feed, &capture->config, ++capture->generation);
	}
	if (capture->running)
		start_feeding(stream);
	return ret;
}

/* Afterwards, @config holds whichever configuration is not in use. */
int tally_capture_switch(struct tally_stream *stream, struct tally_config *config,
			 struct gputally_set_config *request)
{
	struct tally_capture *capture = stream->capture;
	int ret;

	mutex_lock(&capture->lock);
	ret = switch_locked(stream, config, tally_call(request));
	request->out_period_ns = capture->config.period_ns;
	request->out_generation = capture->generation;
	mutex_unlock(&capture->lock);
	return ret;
}
