// SPDX-License-Identifier: GPL-2.0
/*
 * A capture: one claim on the hardware, one kernel thread that polls it, and its readers.
 *
 * Whoever ends a capture stops the hardware, but only the thread releases the claim.
 * Releasing may drop the last reference to a lease. A plain fput() would put off closing
 * the lease until the calling task returns to user space. If that task is unbinding the
 * driver, the driver would then wait for a lease that the same task has yet to close. A
 * kernel thread may use __fput_sync(), which closes the file at once.
 */
#include <linux/kthread.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "core.h"

#define DEFAULT_PERIOD_NS	NSEC_PER_MSEC
#define CLOCK_PERIOD_NS		NSEC_PER_SEC
#define MIN_TICK_NS		NSEC_PER_MSEC
#define MAX_TICK_NS		(50 * NSEC_PER_MSEC)
#define MAX_BACKGROUND_TICK_NS	(250 * NSEC_PER_MSEC)
#define TICK_SLACK_NS		(100 * NSEC_PER_USEC)

static const char *const end_reason_names[] = {
	[GPUTALLY_END_CLOSED] = "CLOSED",
	[GPUTALLY_END_UNBIND] = "UNBIND",
	[GPUTALLY_END_BIND] = "BIND",
	[GPUTALLY_END_SUSPEND] = "SUSPEND",
	[GPUTALLY_END_REMOVED] = "REMOVED",
	[GPUTALLY_END_RESET] = "RESET",
	[GPUTALLY_END_FAULT] = "FAULT",
	[GPUTALLY_END_SHUTDOWN] = "SHUTDOWN",
	[GPUTALLY_END_YIELDED] = "YIELDED",
	[GPUTALLY_END_POWER] = "POWER",
};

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

/* Ends @stream, which stops being a reader but keeps its reference to the capture. */
void tally_capture_remove(struct tally_stream *stream, enum gputally_end_reason reason)
{
	list_del_init(&stream->started_link);
	list_del(&stream->link);
	stream->capture->readers--;
	tally_feed_end(&stream->feed, reason);
}

/* Does nothing if the hardware is running already. */
int tally_capture_start_hardware(struct tally_capture *capture, struct gputally_call *call)
{
	int ret;

	if (capture->running)
		return 0;
	if (capture->claim.reserved)
		return tally_refuse(call, GPUTALLY_REFUSED_RESERVED, tally_capture_owner(capture));

	tally_dbg(capture->gpu->pdev, "starting the counters: %u entries, period %llu ns\n",
		  capture->config.count, capture->config.period_ns);
	ret = capture->gpu->backend->start(&capture->claim, &capture->config, call);
	if (ret)
		return ret;
	capture->running = true;
	capture->next_tick_ns = U64_MAX;
	capture->next_clock_ns = ktime_get_ns() + CLOCK_PERIOD_NS;
	return 0;
}

/* Does nothing if the hardware is off. For @healthy, see &tally_backend.stop. */
void tally_capture_stop_hardware(struct tally_capture *capture, bool healthy)
{
	if (!capture->running)
		return;
	tally_dbg(capture->gpu->pdev, "stopping the counters\n");
	capture->gpu->backend->stop(&capture->claim, healthy);
	capture->running = false;
}

/* Stops the hardware, ends every stream, and tells the thread to release the claim. */
void tally_capture_end_locked(struct tally_capture *capture, enum gputally_end_reason reason)
{
	struct tally_stream *stream, *next;

	lockdep_assert_held(&capture->lock);
	if (capture->end_reason)
		return;

	tally_dbg(capture->gpu->pdev, "capture ends: %s\n", end_reason_names[reason]);
	tally_capture_stop_hardware(capture,
				    reason != GPUTALLY_END_RESET && reason != GPUTALLY_END_FAULT);
	list_for_each_entry_safe(stream, next, &capture->streams, link)
		tally_capture_remove(stream, reason);
	WRITE_ONCE(capture->end_reason, reason);
	wake_up_process(capture->thread);
}

/*
 * Has the backend deliver its samples to the started streams. If the backend finds the GPU
 * reset or broken, this ends the capture and still returns 0. It fails only if @flush was
 * asked for and some sample could not be delivered.
 */
int tally_capture_poll(struct tally_capture *capture, bool flush)
{
	int ret = capture->running ? capture->gpu->backend->poll(&capture->claim, flush) : 0;

	if (ret > 0)
		tally_capture_end_locked(capture, ret);
	return ret < 0 ? ret : 0;
}

/* The GPU's time is read only if @with_gpu, which needs the hardware to be running. */
struct gputally_clock tally_capture_clock(struct tally_capture *capture, bool with_gpu)
{
	struct gputally_clock clock = { .cpu_before_ns = ktime_get_ns() };

	if (with_gpu)
		clock.gpu_time = capture->gpu->backend->read_clock(&capture->claim);
	clock.cpu_after_ns = ktime_get_ns();
	return clock;
}

/*
 * The time between two ticks, which are the thread's polls of the hardware. It is short
 * enough to meet every started reader's wake_latency_ns, and to wake a reader soon after
 * its ring has filled up to wake_bytes. A background capture may run for months, so its
 * readers can ask for fewer wake-ups than others can.
 */
u64 tally_capture_tick_ns(struct tally_capture *capture)
{
	struct tally_stream *stream;
	u64 period = capture->background ? MAX_BACKGROUND_TICK_NS : MAX_TICK_NS;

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
	u64 period = tally_capture_tick_ns(capture);
	bool clock_due = now >= capture->next_clock_ns;
	struct gputally_clock clock = tally_capture_clock(capture, clock_due);
	struct tally_stream *stream;
	u64 missed;

	/*
	 * The poll comes after reading the clock. If the GPU broke in between, the poll
	 * ends the capture, and the bad reading is sent to nobody.
	 */
	tally_capture_poll(capture, false);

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
		u64 slack = min_t(u64, TICK_SLACK_NS, tally_capture_tick_ns(capture) / 8);
		bool running = capture->running;
		u64 now = ktime_get_ns();

		if (running && now >= capture->next_tick_ns) {
			tick(capture, now);
			/*
			 * Let go even if the next tick is already due, so that others get a
			 * turn.
			 */
			mutex_unlock(&capture->lock);
			cond_resched();
		} else {
			/* Wakers take the lock first, so no wake-up is missed in between. */
			set_current_state(TASK_IDLE);
			mutex_unlock(&capture->lock);
			schedule_hrtimeout_range(running ? &deadline : NULL, slack,
						 HRTIMER_MODE_ABS);
		}
		mutex_lock(&capture->lock);
	}
	mutex_unlock(&capture->lock);

	capture->gpu->backend->release(&capture->claim);
	complete_all(&capture->released);
	return 0;
}

static void capture_free(struct kref *ref)
{
	struct tally_capture *capture = container_of(ref, struct tally_capture, ref);

	/* The thread has done its work, but must also leave this module's code before an rmmod. */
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

/*
 * Claims @config's unit, and makes the new capture that unit's. It has no reader yet, and its
 * hardware is off. The capture may take over @config's entries even if this fails; either
 * way, the caller passes @config to tally_config_free() afterwards.
 */
int tally_capture_create(struct tally_gpu *gpu, struct tally_config *config,
			 enum gputally_mode mode, struct file *lease,
			 struct gputally_stream_open *request)
{
	struct gputally_call *call = tally_call(request);
	struct tally_unit *unit = &gpu->units[config->unit];
	struct tally_capture *capture = kzalloc(sizeof(*capture), GFP_KERNEL);
	int ret;

	lockdep_assert_held(&gpu->lock);
	if (!capture)
		return -ENOMEM;

	/* The thread comes before the claim, because nothing else can release a claim. */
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
	capture->unit = config->unit;
	capture->background = request->flags & GPUTALLY_OPEN_BACKGROUND;
	init_completion(&capture->released);
	mutex_init(&capture->lock);
	INIT_LIST_HEAD(&capture->streams);
	INIT_LIST_HEAD(&capture->started);
	capture->claim = (struct tally_claim) {
		.capture = capture, .pdev = gpu->pdev, .chip = unit->chip, .mode = mode,
		.force = request->flags & GPUTALLY_OPEN_FORCE, .left_running = &gpu->left_running,
		.reserved = request->flags & GPUTALLY_OPEN_RESERVE,
	};

	tally_dbg(gpu->pdev, "claiming the GPU in mode %u, with flags %#x\n", mode, request->flags);
	ret = gpu->backend->claim(&capture->claim, lease, request);
	if (ret) {
		/* The thread was never woken, so it exits without calling capture_thread(). */
		tally_capture_put(capture);
		return ret;
	}

	config->period_ns = config->period_ns ?: DEFAULT_PERIOD_NS;
	config->period_ns = gpu->backend->round_period(&capture->claim, config);
	ret = gpu->backend->check_claim(&capture->claim, config, call);
	swap(capture->config, *config);
	capture->generation = 1;
	unit->capture = capture;
	wake_up_process(capture->thread);
	if (ret) {
		tally_capture_end(gpu, capture->unit, GPUTALLY_END_CLOSED);
		return ret;
	}
	/* Only now, because some facts come from the caller, and GET_INFO shows them to all. */
	unit->facts = capture->claim.facts;
	return 0;
}

/* Ends the unit's capture, if any, and returns once its claim has been released. */
void tally_capture_end(struct tally_gpu *gpu, unsigned int unit, enum gputally_end_reason reason)
{
	struct tally_capture *capture = gpu->units[unit].capture;

	lockdep_assert_held(&gpu->lock);
	if (!capture)
		return;

	mutex_lock(&capture->lock);
	/* If the GPU has been reset since the last tick, report that in place of @reason. */
	tally_capture_poll(capture, false);
	tally_capture_end_locked(capture, reason);
	mutex_unlock(&capture->lock);

	wait_for_completion(&capture->released);
	gpu->units[unit].capture = NULL;
	tally_capture_put(capture);
}

/*
 * Returns the unit's capture, or NULL. A capture that has ended by itself, as after a GPU
 * reset, is disposed of first.
 */
struct tally_capture *tally_capture_current(struct tally_gpu *gpu, unsigned int unit)
{
	struct tally_capture *capture = gpu->units[unit].capture;

	if (capture && READ_ONCE(capture->end_reason))
		tally_capture_end(gpu, unit, GPUTALLY_END_CLOSED);
	return gpu->units[unit].capture;
}

/* The process that opened the oldest stream, as a pid in the caller's namespace; or 0. */
u32 tally_capture_owner(struct tally_capture *capture)
{
	lockdep_assert_held(&capture->lock);
	if (list_empty(&capture->streams))
		return 0;
	return pid_vnr(list_first_entry(&capture->streams, struct tally_stream, link)->opener);
}

/* Makes @stream a stopped reader of @capture. The stream need not have a ring yet. */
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
