// SPDX-License-Identifier: MIT
/* Three threads race: a background reader, a foreground reader, and unbind and suspend. */
#include <err.h>
#include <errno.h>
#include <gputally.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "guest.h"
#include "takeovers.h"

#define TAKEOVERS_PER_EVENT	10
#define PAUSE_US		5000

static atomic_uint takeovers, yields;
static atomic_uint event_count;		/* odd during an unbind or a suspend */
static atomic_bool finished;
static struct gputally_device *device;
static const struct gputally_set *set;

const struct gputally_set *basic_set(const struct gputally_device *gpu)
{
	static struct gputally_catalog *catalog;

	if (!catalog) {
		catalog = gputally_catalog_new();
		if (gputally_catalog_add_builtin(catalog, NULL))
			errx(1, "no built-in sets");
	}
	return gputally_catalog_find(catalog, gputally_device_target(gpu), "Basic");
}

/* Returns a started stream, or NULL if an event or, for a background stream, a rival came first. */
static struct gputally_stream *try_stream(uint64_t flags)
{
	const struct gputally_stream_options options = {
		sizeof(options), .period_ns = 100000000, .ring_size = 1, .metrics = "GpuBusy",
		.flags = flags,
	};
	unsigned int events_before = event_count;
	struct gputally_stream *stream;
	struct gputally_error error;
	int ret = gputally_stream_open(device, set, &options, &stream, &error) ?:
		  gputally_stream_start(stream, &error);
	bool gave_way = flags && (ret == -EBUSY || ret == -EPIPE);

	if (!ret)
		return stream;
	if (!gave_way && events_before % 2 == 0 && events_before == event_count)
		errx(1, "a %s stream failed: %s", flags ? "background" : "foreground",
		     error.message);
	gputally_stream_close(stream);
	return NULL;
}

static void *monitor(void *unused)
{
	for (; !finished; usleep(PAUSE_US)) {
		struct gputally_stream *stream = try_stream(GPUTALLY_STREAM_BACKGROUND);

		if (!stream)
			continue;
		while (!finished && !poll(&(struct pollfd){ gputally_stream_fd(stream) }, 1, 100))
			continue;
		yields += gputally_stream_counts(stream)->end_reason == GPUTALLY_END_YIELDED;
		gputally_stream_close(stream);
	}
	return NULL;
}

static void *cause_events(void *unused)
{
	write_file("/sys/power/pm_test", "devices");
	for (unsigned int done = 0; !finished; usleep(PAUSE_US)) {
		if (takeovers < done * TAKEOVERS_PER_EVENT + TAKEOVERS_PER_EVENT / 2)
			continue;
		event_count++;
		if (done++ % 2) {
			write_file("/sys/power/state", "freeze");
		} else {
			tell_driver("unbind");
			tell_driver("bind");
		}
		event_count++;
	}
	return NULL;
}

static bool has_background_capture(void)
{
	struct gputally_info info = { .size = sizeof(info) };

	return !gputally_device_info(device, &info, NULL) && info.out_background_readers;
}

unsigned int race_takeovers(unsigned int count)
{
	struct gputally_stream *stream;
	pthread_t threads[2];

	if (gputally_device_open(test_gpu, &device, NULL))
		errx(1, "no GPU %d", test_gpu);
	set = basic_set(device);
	if (pthread_create(&threads[0], NULL, monitor, NULL) ||
	    pthread_create(&threads[1], NULL, cause_events, NULL))
		errx(1, "cannot set up the race");

	while (takeovers < count) {
		while (!has_background_capture())
			usleep(PAUSE_US);
		usleep(random() % (10 * PAUSE_US));
		stream = try_stream(0);
		takeovers += !!stream;
		gputally_stream_close(stream);

		/* Once more, at about the time when the monitor is opening its next stream. */
		usleep(random() % (4 * PAUSE_US));
		gputally_stream_close(try_stream(0));
	}
	finished = true;
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	gputally_device_close(device);
	return yields;
}
