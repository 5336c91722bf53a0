// SPDX-License-Identifier: MIT
/*
 * When the monitor counts, when it leaves a GPU alone, and where each second of the GPU goes.
 *
 * A stream keeps its GPU awake. Opening a stream, or reading a sensor, also restarts the timer
 * after which the driver would let the GPU sleep. So the monitor touches a sleeping GPU in no
 * way, and gives up a GPU that is idle. After that, and after any touch that did not lead to
 * counting, it keeps its hands off until the driver's timer has had time to run out.
 */
#include <string.h>

#include "monitor.h"

#define NSEC_PER_MSEC		1000000
#define RETRY_NS		NSEC_PER_SEC
/* For the driver to notice that the GPU is idle, and for the suspend itself to begin. */
#define SLEEP_MARGIN_NS		(2 * NSEC_PER_SEC)
/* The longest that the module should take to deliver a sample. */
#define DELIVERY_NS		(NSEC_PER_SEC / 2)
#define IDLE_SHARE		0.01
/* The GPU's clock and the CPU's may differ by one part in this many. */
#define CLOCK_TOLERANCE		1000

static const char *const time_labels[TIME_USES][MAX_LABELS] = {
	[TIME_MEASURED] = { "measured" },
	[TIME_YIELDED_TO_PROGRAM] = { "yielded", "program" },
	[TIME_YIELDED_FOR_DUTY] = { "yielded", "duty" },
	[TIME_YIELDED_WHEN_IDLE] = { "yielded", "idle" },
	[TIME_LOST_SAMPLES] = { "lost", "samples" },
	[TIME_LOST_UNAVAILABLE] = { "lost", "unavailable" },
	[TIME_GPU_ASLEEP] = { "asleep", "gpu" },
	[TIME_SYSTEM_ASLEEP] = { "asleep", "system" },
};

static uint64_t read_milliseconds(const struct gpu *gpu, const char *name)
{
	char path[PATH_MAX];
	double ms;

	if (!read_number(gpu_path(gpu, name, path), &ms) || ms < 0)
		return 0;
	return (uint64_t)ms * NSEC_PER_MSEC;
}

static uint64_t gpu_slept_ns(const struct gpu *gpu)
{
	return read_milliseconds(gpu, "power/runtime_suspended_time");
}

/* In whole seconds, so that the time between reading the two clocks does not count. */
static uint64_t system_slept_ns(void)
{
	uint64_t awake_ns = read_clock(CLOCK_MONOTONIC);

	return (read_clock(CLOCK_BOOTTIME) - awake_ns) / NSEC_PER_SEC * NSEC_PER_SEC;
}

static bool is_asleep(const struct gpu *gpu)
{
	char path[PATH_MAX], status[WORD_SIZE];

	read_attribute(gpu_path(gpu, "power/runtime_status", path), status);
	return !strcmp(status, "suspended") || !strcmp(status, "suspending");
}

/* How long the GPU must be left alone to fall asleep, or 0 if it is not allowed to sleep. */
static uint64_t time_to_fall_asleep(const struct gpu *gpu)
{
	char path[PATH_MAX], control[WORD_SIZE];

	read_attribute(gpu_path(gpu, "power/control", path), control);
	if (strcmp(control, "auto") != 0)
		return 0;
	return read_milliseconds(gpu, "power/autosuspend_delay_ms") + SLEEP_MARGIN_NS;
}

/* Books what a total of the kernel's has grown by as @use, but no more than *@unbooked_ns. */
static void book_sleep(struct gpu *gpu, enum time_use use, uint64_t *last_ns, uint64_t total_ns,
		       uint64_t *unbooked_ns)
{
	uint64_t ns = total_ns > *last_ns ? total_ns - *last_ns : 0;

	ns = ns < *unbooked_ns ? ns : *unbooked_ns;
	gpu->time_ns[use] += ns;
	*unbooked_ns -= ns;
	*last_ns = total_ns;
}

/*
 * Books the time that has passed and has not been booked yet, as sleep if the kernel says so,
 * and otherwise as gpu->use. counting.c books what the samples cover, by the GPU's clock.
 */
static void book_time(struct gpu *gpu)
{
	const struct counting *counting = &gpu->counting;
	uint64_t now_ns = read_clock(CLOCK_BOOTTIME), passed_ns = now_ns - gpu->found_ns;
	uint64_t booked_ns = 0, unbooked_ns;

	for (enum time_use use = 0; use < TIME_USES; use++)
		booked_ns += gpu->time_ns[use];
	unbooked_ns = passed_ns > booked_ns ? passed_ns - booked_ns : 0;

	if (counting->stream) {
		/* The newest samples are still to come. Only a longer silence is a loss. */
		uint64_t pending_ns = counting->setup_ns + 2 * counting->period_ns + DELIVERY_NS +
				      (now_ns - counting->began_ns) / CLOCK_TOLERANCE;

		if (unbooked_ns > pending_ns)
			gpu->time_ns[TIME_LOST_SAMPLES] += unbooked_ns - pending_ns;
		return;
	}
	/* A GPU's clock that ran ahead must not shorten the gap that follows. */
	if (booked_ns > passed_ns)
		gpu->found_ns -= booked_ns - passed_ns;
	book_sleep(gpu, TIME_SYSTEM_ASLEEP, &gpu->system_slept_ns, system_slept_ns(), &unbooked_ns);
	book_sleep(gpu, TIME_GPU_ASLEEP, &gpu->gpu_slept_ns, gpu_slept_ns(gpu), &unbooked_ns);
	gpu->time_ns[gpu->use] += unbooked_ns;
}

static void update_series(struct gpu *gpu)
{
	for (enum time_use use = 0; use < TIME_USES; use++)
		series_get(&gpu->series, FAMILY_TIME, time_labels[use])->value =
			in_seconds(gpu->time_ns[use]);
	series_get(&gpu->series, FAMILY_COUNTING, NO_LABELS)->value = !!gpu->counting.stream;
}

/* Says why there are no counters: in a series, and in a message unless that would repeat. */
static void note_obstacle(struct gpu *gpu, const char *reason)
{
	gpu->use = TIME_LOST_UNAVAILABLE;
	if (series_find(&gpu->series, FAMILY_UNAVAILABLE, LABELS(reason)))
		return;
	series_remove(&gpu->series, FAMILY_UNAVAILABLE, NULL);
	series_get(&gpu->series, FAMILY_UNAVAILABLE, LABELS(reason))->value = 1;
	warnx("%s: only the driver's figures for now: %s", gpu->address, reason);
}

static void retry_soon(const struct monitor *monitor, struct gpu *gpu)
{
	gpu->retry_ns = monitor->now_ns + RETRY_NS;
}

static void keep_hands_off(struct gpu *gpu)
{
	gpu->hands_off_until_ns = read_clock(CLOCK_BOOTTIME) + time_to_fall_asleep(gpu);
}

static void read_driver_if_due(const struct monitor *monitor, struct gpu *gpu)
{
	gpu->may_be_read = monitor->begins_interval;
	if (gpu->may_be_read)
		read_sensors(gpu);
}

static struct load load_so_far(const struct monitor *monitor, const struct gpu *gpu)
{
	const struct series *busy = series_find(&gpu->series, FAMILY_BUSY_SECONDS, NO_LABELS);

	return (struct load){
		monitor->now_ns, gpu->time_ns[TIME_MEASURED], busy ? busy->value : 0,
	};
}

/* Whether the GPU has been idle since this was last asked, and could sleep if left alone. */
static bool wants_to_sleep(const struct monitor *monitor, struct gpu *gpu)
{
	struct load then = gpu->last_load, now = load_so_far(monitor, gpu);

	gpu->last_load = now;
	return now.busy_seconds - then.busy_seconds <=
	       IDLE_SHARE * in_seconds(now.measured_ns - then.measured_ns) &&
	       time_to_fall_asleep(gpu);
}

static void stop_counting(struct gpu *gpu, enum time_use use)
{
	counting_end(gpu);
	gpu->use = use;
	book_time(gpu);
}

/*
 * The newcomer to whom a stream has yielded is still opening its own, so the monitor waits a
 * moment. After a reset it waits for the next interval: on AMD, that may be another profiler.
 */
static void handle_end(const struct monitor *monitor, struct gpu *gpu,
		       enum gputally_end_reason reason)
{
	if (reason == GPUTALLY_END_YIELDED) {
		stop_counting(gpu, TIME_YIELDED_TO_PROGRAM);
		retry_soon(monitor, gpu);
	} else if (reason == GPUTALLY_END_SUSPEND) {
		stop_counting(gpu, TIME_SYSTEM_ASLEEP);
		retry_soon(monitor, gpu);
	} else {
		stop_counting(gpu, TIME_LOST_UNAVAILABLE);
		note_obstacle(gpu, gputally_end_reason_text(reason));
	}
}

static void go_on_counting(const struct monitor *monitor, struct gpu *gpu)
{
	enum gputally_end_reason reason = counting_catch_up(gpu, monitor->begins_interval);
	bool has_seen_enough = monitor->begins_interval &&
			       monitor->now_ns - gpu->last_load.at_ns >= monitor->interval_ns / 2;

	if (reason) {
		handle_end(monitor, gpu, reason);
		return;
	}
	read_driver_if_due(monitor, gpu);
	if ((has_seen_enough || !monitor->is_on_duty) && wants_to_sleep(monitor, gpu)) {
		stop_counting(gpu, TIME_YIELDED_WHEN_IDLE);
		keep_hands_off(gpu);
		gpu->retry_ns = gpu->hands_off_until_ns;
	} else if (!monitor->is_on_duty) {
		stop_counting(gpu, TIME_YIELDED_FOR_DUTY);
	} else if (monitor->begins_interval) {
		book_time(gpu);
	}
}

/* The node is opened anew each time: its number can change, and an open node pins the module. */
static struct gputally_device *open_node(const struct gpu *gpu, struct gputally_error *error)
{
	struct gputally_device *device = NULL;
	char path[PATH_MAX];

	if (find_gpu_path(gpu, "misc/gputally*", path))
		gputally_device_open((int)strtol(basename(path) + strlen("gputally"), NULL, 10),
				     &device, error);
	else
		*error = (struct gputally_error){ "the module is not loaded, or lacks this GPU" };
	return device;
}

static bool has_foreground_capture(const struct gputally_device *device)
{
	struct gputally_info info = { .size = sizeof(info) };

	return device && !gputally_device_info(device, &info, NULL) && info.out_readers;
}

/* If @device is NULL, @error says why. */
static void try_counting(const struct monitor *monitor, struct gpu *gpu,
			 const struct gputally_device *device, struct gputally_error *error)
{
	int ret = device ? counting_begin(monitor, gpu, device, error) : -ENODEV;

	if (ret == -EAGAIN) {
		retry_soon(monitor, gpu);
	} else if (ret && ret != -EBUSY && ret != -EPIPE) {
		note_obstacle(gpu, error->message);
	} else {
		if (ret && gpu->use != TIME_YIELDED_TO_PROGRAM)
			warnx("%s: waiting for the counters: %s", gpu->address, error->message);
		series_remove(&gpu->series, FAMILY_UNAVAILABLE, NULL);
		gpu->use = ret ? TIME_YIELDED_TO_PROGRAM : TIME_MEASURED;
		gpu->last_load = load_so_far(monitor, gpu);
	}
}

static void visit_awake_gpu(const struct monitor *monitor, struct gpu *gpu)
{
	struct gputally_error error;
	struct gputally_device *device = open_node(gpu, &error);

	if (has_foreground_capture(device)) {
		/* That capture keeps the GPU awake, whatever the monitor does. */
		read_driver_if_due(monitor, gpu);
		gpu->use = TIME_YIELDED_TO_PROGRAM;
		retry_soon(monitor, gpu);
	} else if (monitor->now_ns < gpu->hands_off_until_ns) {
		if (gpu->use == TIME_YIELDED_WHEN_IDLE)
			gpu->retry_ns = gpu->hands_off_until_ns;
	} else if (monitor->is_on_duty) {
		read_driver_if_due(monitor, gpu);
		try_counting(monitor, gpu, device, &error);
		if (!gpu->counting.stream)
			keep_hands_off(gpu);
	}
	gputally_device_close(device);
}

static void wait_for_turn(const struct monitor *monitor, struct gpu *gpu)
{
	book_time(gpu);
	gpu->retry_ns = NEVER;
	if (!gpu->is_present) {
		gpu->use = TIME_LOST_UNAVAILABLE;
	} else if (is_asleep(gpu)) {
		series_remove_readings(&gpu->series);
		gpu->hands_off_until_ns = 0;
		if (gpu->use == TIME_LOST_UNAVAILABLE)
			return;
		gpu->use = TIME_YIELDED_WHEN_IDLE;
		retry_soon(monitor, gpu);
	} else {
		visit_awake_gpu(monitor, gpu);
	}
}

/* For a GPU that has just been found. */
void begin_turns(const struct monitor *monitor, struct gpu *gpu)
{
	gpu->found_ns = monitor->now_ns;
	gpu->gpu_slept_ns = gpu_slept_ns(gpu);
	gpu->system_slept_ns = system_slept_ns();
	gpu->use = TIME_YIELDED_WHEN_IDLE;
}

/* Does what is due for @gpu in this round of the main loop. */
void take_turn(const struct monitor *monitor, struct gpu *gpu)
{
	gpu->may_be_read = false;
	if (gpu->counting.stream)
		go_on_counting(monitor, gpu);
	else if (monitor->begins_interval || monitor->now_ns >= gpu->retry_ns)
		wait_for_turn(monitor, gpu);
	if (monitor->begins_interval)
		update_series(gpu);
}

/* As the monitor exits. The counters stay true, but a reading would go stale. */
void end_turns(struct gpu *gpu)
{
	if (gpu->counting.stream)
		stop_counting(gpu, TIME_YIELDED_FOR_DUTY);
	else
		book_time(gpu);
	series_remove_readings(&gpu->series);
	update_series(gpu);
}
