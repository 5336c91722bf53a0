// SPDX-License-Identifier: MIT
/* Background streams give way to everyone, disturb nobody, and can leave a GPU asleep. */
#include <err.h>
#include <gputally.h>

#include "support/takeovers.h"
#include "support/vendors.h"

#define BACKGROUND	GPUTALLY_STREAM_BACKGROUND
#define NO_WAKE		GPUTALLY_STREAM_NO_WAKE

/* Opens a stream of the built-in set through the library, and returns the library's result. */
static int open_on(struct gputally_device *device, uint64_t flags, uint64_t period_ns,
		   struct gputally_stream **stream)
{
	const struct gputally_stream_options options = {
		sizeof(options), .period_ns = period_ns, .metrics = "GpuBusy", .flags = flags,
	};

	return gputally_stream_open(device, basic_set(device), &options, stream, NULL);
}

static int open_with_period(uint64_t flags, uint64_t period_ns, struct gputally_stream **stream)
{
	struct gputally_device *device;
	int ret;

	if (gputally_device_open(test_gpu, &device, NULL))
		errx(1, "no GPU %d", test_gpu);
	ret = open_on(device, flags, period_ns, stream);
	gputally_device_close(device);
	return ret;
}

static int open_with(uint64_t flags, struct gputally_stream **stream)
{
	return open_with_period(flags, basic_request().config.period_ns, stream);
}

static struct gputally_stream *start_background(void)
{
	struct gputally_stream *stream;
	int ret = open_with(BACKGROUND, &stream) ?: gputally_stream_start(stream, NULL);

	if (ret)
		errx(1, "a background stream failed with %d", ret);
	return stream;
}

static uint32_t end_reason(struct gputally_stream *stream)
{
	return gputally_stream_counts(stream)->end_reason;
}

static int take_hold(uint32_t flags)
{
	struct gputally_call argument = { sizeof(argument), flags };
	int node = open_gputally(), hold = call(node, GPUTALLY_IOCTL_HOLD, &argument);

	close(node);
	return hold;
}

static struct gputally_info node_info(void)
{
	struct gputally_info info = { .size = sizeof(info) };
	int node = open_gputally();

	if (call(node, GPUTALLY_IOCTL_GET_INFO, &info))
		errx(1, "GET_INFO failed");
	close(node);
	return info;
}

static struct gputally_stream_open background_request(void)
{
	struct gputally_stream_open request = basic_request();

	request.flags = GPUTALLY_OPEN_BACKGROUND;
	return request;
}

TEST_F_TIMEOUT(each, gives_way_with_all_its_samples_and_can_come_back, SLOW_TIMEOUT)
{
	struct gputally_stream *background = start_background();
	const struct gputally_record *record;
	uint32_t reason = 0;

	do_some_work();
	reader_start(&self->first, NULL);
	while (gputally_stream_next(background, &record, NULL) > 0)
		if (record->type == GPUTALLY_RECORD_END)
			reason = ((const struct gputally_record_end *)record)->reason;
	EXPECT_EQ(GPUTALLY_END_YIELDED, reason);
	/* The work lasts three of Intel's periods. AMD samples at the start and at the end. */
	EXPECT_GE(gputally_stream_counts(background)->delivered, gpu_is_amd() ? 2 : 3);
	EXPECT_EQ(-EPIPE, gputally_stream_start(background, NULL));

	/* Closing the stream that has yielded does nothing to the newcomer. */
	gputally_stream_close(background);
	do_some_work();
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, GPUTALLY_STOP_FINAL));
	EXPECT_TRUE(saw_the_work(&self->first));
	gputally_stream_close(start_background());
}

TEST_F_TIMEOUT(each, gives_way_even_to_the_same_configuration, SLOW_TIMEOUT)
{
	struct gputally_stream *background = start_background(), *foreground;

	ASSERT_EQ(0, open_with(0, &foreground));
	EXPECT_EQ(GPUTALLY_END_YIELDED, end_reason(background));
	EXPECT_EQ(1, node_info().out_readers);
	gputally_stream_close(foreground);
	gputally_stream_close(background);
}

TEST_F_TIMEOUT(each, is_refused_beside_a_foreground_capture, SLOW_TIMEOUT)
{
	struct gputally_stream_open request = background_request();
	struct gputally_set_config change = { .size = sizeof(change), .config = request.config };

	reader_start(&self->first, NULL);
	EXPECT_REFUSAL(EBUSY, FOREGROUND, open_stream(&request), request);
	EXPECT_EQ(getpid(), request.out_detail);
	request.flags |= GPUTALLY_OPEN_ATTACH;
	request.config = (struct gputally_config){};
	EXPECT_REFUSAL(EBUSY, FOREGROUND, open_stream(&request), request);
	EXPECT_EQ(-EBUSY, take_hold(GPUTALLY_HOLD_BACKGROUND));
	EXPECT_EQ(0, call(self->first.fd, GPUTALLY_IOCTL_SET_CONFIG, &change));

	request = background_request();
	request.flags |= GPUTALLY_OPEN_FORCE;
	EXPECT_REFUSAL(EINVAL, FIELD, open_stream(&request), request);
}

TEST_F_TIMEOUT(each, looks_absent_and_survives_requests_that_are_refused, SLOW_TIMEOUT)
{
	struct gputally_stream_open attach = { sizeof(attach), GPUTALLY_OPEN_ATTACH };
	struct gputally_stream *background = start_background();
	struct gputally_stream_open request = basic_request();
	struct gputally_info info = node_info();

	EXPECT_EQ(0, info.out_readers);
	EXPECT_EQ(0, info.out_mode);
	EXPECT_EQ(1, info.out_background_readers);
	EXPECT_EQ(getpid(), info.out_background_pid);
	EXPECT_EQ(gpu_is_amd() ? 100000000 : PERIOD_NS, gputally_stream_period_ns(background));

	EXPECT_EQ(-ENOENT, open_stream(&attach));
	request.mode = GPUTALLY_MODE_OWNER;
	EXPECT_REFUSAL(EBUSY, DRIVER, open_stream(&request), request);
	request = basic_request();
	request.config.unit = 1;
	EXPECT_EQ(-EINVAL, open_stream(&request));
	EXPECT_EQ(0, end_reason(background));
	gputally_stream_close(background);
}

TEST_F_TIMEOUT(each, background_streams_share_and_yield_together, SLOW_TIMEOUT)
{
	struct gputally_stream *first = start_background(), *second = start_background(), *other;

	EXPECT_EQ(2, node_info().out_background_readers);
	EXPECT_EQ(-EBUSY, open_with_period(BACKGROUND, 400000000, &other));
	EXPECT_EQ(0, end_reason(first));
	EXPECT_TRUE(capture_works(NULL));
	EXPECT_EQ(GPUTALLY_END_YIELDED, end_reason(first));
	EXPECT_EQ(GPUTALLY_END_YIELDED, end_reason(second));
	gputally_stream_close(first);
	gputally_stream_close(second);
}

TEST_F_TIMEOUT(each, no_wake_leaves_a_sleeping_gpu_asleep, SLOW_TIMEOUT)
{
	struct gputally_stream_open request = background_request();
	struct gputally_stream *stream;
	uint64_t accesses;

	ASSERT_TRUE(falls_asleep());
	accesses = model_get("accesses");
	request.flags |= GPUTALLY_OPEN_NO_WAKE;
	EXPECT_REFUSAL(EAGAIN, ASLEEP, open_stream(&request), request);
	EXPECT_EQ(-EAGAIN, take_hold(GPUTALLY_HOLD_BACKGROUND | GPUTALLY_HOLD_NO_WAKE));
	EXPECT_EQ(-EAGAIN, open_with(BACKGROUND | NO_WAKE, &stream));
	EXPECT_EQ(accesses, model_get("accesses"));

	write_file(gpu_file("power/control"), "on");
	ASSERT_EQ(0, open_with(BACKGROUND | NO_WAKE, &stream));
	EXPECT_EQ(0, gputally_stream_start(stream, NULL));
	gputally_stream_close(stream);
}

TEST_F_TIMEOUT(each, takeovers_race_with_unbind_and_suspend, SLOW_TIMEOUT)
{
	EXPECT_GT(race_takeovers(12), 0);
}

TEST_F_TIMEOUT(amd, gives_way_to_a_reservation, SLOW_TIMEOUT)
{
	struct gputally_stream *background = start_background(), *again;
	struct gputally_stream_open request = basic_request();
	int reservation;

	request.flags = GPUTALLY_OPEN_RESERVE;
	reservation = open_stream(&request);
	EXPECT_GE(reservation, 0);
	EXPECT_EQ(GPUTALLY_END_YIELDED, end_reason(background));
	EXPECT_EQ(-EBUSY, open_with(BACKGROUND, &again));
	close(reservation);
	gputally_stream_close(background);
}

/* The calls that release 0.2.0 makes, with the background reader coming back between them. */
TEST_F_TIMEOUT(gpu, newcomer_gets_its_lease_however_eager_the_background_reader, SLOW_TIMEOUT)
{
	struct gputally_stream *background = start_background();
	struct gputally_stream_open request = basic_request();
	int hold, stream;

	EXPECT_REFUSAL(EBADF, LEASE_MISSING, open_stream(&request), request);
	EXPECT_EQ(GPUTALLY_END_YIELDED, end_reason(background));
	gputally_stream_close(background);

	background = start_background();
	hold = take_hold(0);
	EXPECT_EQ(GPUTALLY_END_YIELDED, end_reason(background));
	gputally_stream_close(background);

	EXPECT_EQ(-EBUSY, open_with(BACKGROUND, &background));
	request.flags = GPUTALLY_OPEN_LEASE;
	request.lease_fd = open_i915_perf(0, false);
	stream = open_stream(&request);
	EXPECT_GE(stream, 0);
	close(request.lease_fd);
	close(hold);
	close(stream);
}

TEST_F_TIMEOUT(gpu, newcomer_waits_for_a_background_lease_that_is_being_opened, SLOW_TIMEOUT)
{
	struct gputally_stream_open request = background_request();
	int hold = take_hold(GPUTALLY_HOLD_BACKGROUND), lease = open_i915_perf(0, false), status;
	pid_t child;

	ASSERT_GE(lease, 0);
	child = fork();
	if (!child) {
		close(lease);
		close(hold);
		_exit(!capture_works(NULL));
	}
	while (open_stream(&request) == -EBADF && !waitpid(child, &status, WNOHANG))
		usleep(10000);
	EXPECT_EQ(GPUTALLY_REFUSED_FOREGROUND, request.out_refusal);
	close(lease);
	close(hold);
	waitpid(child, &status, 0);
	EXPECT_EQ(0, status);
}

TEST_F_TIMEOUT(gpu, gives_way_to_the_drivers_own_stream_of_the_library, SLOW_TIMEOUT)
{
	struct gputally_stream *background = start_background(), *drm, *again;
	struct gputally_device *device;

	ASSERT_EQ(0, gputally_device_open_drm(drm_index(test_gpu), &device, NULL));
	EXPECT_EQ(-EOPNOTSUPP, open_on(device, BACKGROUND, 0, &drm));
	ASSERT_EQ(0, open_on(device, 0, 0, &drm));
	EXPECT_EQ(GPUTALLY_END_YIELDED, end_reason(background));
	EXPECT_EQ(-EBUSY, open_with(BACKGROUND, &again));
	EXPECT_EQ(0, gputally_stream_start(drm, NULL));
	gputally_stream_close(drm);
	gputally_stream_close(background);
	gputally_device_close(device);
}

TEST_HARNESS_MAIN
