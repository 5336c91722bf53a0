// SPDX-License-Identifier: MIT
/* On Skylake, whose contexts hold the timer and the flex registers, the lease decides both. */
#include <fcntl.h>
#include <gputally.h>
#include <kselftest_harness.h>
#include <poll.h>

#include "support/fixture.h"

#define SKYLAKE_PERIOD_NS	1365333	/* 16,384 ticks at 12 MHz */
#define TIMER			0x2360

static const struct gputally_oa_write basic_flex[] = {
	{ GPUTALLY_OA_FLEX, 0xe458, 0x5004 }, { GPUTALLY_OA_FLEX, 0xe558, 0x8 },
};

FIXTURE(skylake) {
	struct gputally_catalog *catalog;
	struct gputally_device *device;
	struct gputally_stream *stream;
};

FIXTURE_SETUP(skylake)
{
	model_tidy();
	self->catalog = gputally_catalog_new();
	ASSERT_EQ(0, gputally_catalog_add_builtin(self->catalog, NULL));
}

FIXTURE_TEARDOWN(skylake)
{
	gputally_stream_close(self->stream);
	EXPECT_EQ(0, model_get("enabled"));
	EXPECT_EQ(0, model_tidy());
}

static int open_basic(FIXTURE_DATA(skylake) * self)
{
	struct gputally_stream_options options = { sizeof(options), SKYLAKE_PERIOD_NS };
	const struct gputally_target *target = gputally_device_target(self->device);
	const struct gputally_set *set = gputally_catalog_find(self->catalog, target, "Basic");

	return gputally_stream_open(self->device, set, &options, &self->stream, NULL);
}

/* "config samples3 lost1 mark7 end", without the clocks. */
static const char *story(struct gputally_stream *stream)
{
	const struct gputally_record *record;
	static char text[256];
	uint64_t samples = 0;
	char *end = text;

	while (gputally_stream_next(stream, &record, NULL) > 0) {
		uint64_t number = ((const struct gputally_record_lost *)record)->count;
		uint16_t type = record->type;

		if (type == GPUTALLY_RECORD_SAMPLES)
			samples += ((const struct gputally_record_samples *)record)->count;
		if (type == GPUTALLY_RECORD_SAMPLES || type == GPUTALLY_RECORD_CLOCK)
			continue;
		if (samples)
			end += sprintf(end, " samples%lu", samples);
		samples = 0;
		if (type == GPUTALLY_RECORD_LOST || type == GPUTALLY_RECORD_MARK)
			end += sprintf(end, " %s%lu",
				       type == GPUTALLY_RECORD_LOST ? "lost" : "mark", number);
		else
			end += sprintf(end, type == GPUTALLY_RECORD_END ? " end" : " config");
	}
	return text + 1;
}

TEST_F(skylake, no_lease_and_a_lease_without_the_values_are_refused)
{
	struct gputally_stream_open request = {
		sizeof(request),
		.config = { GPUTALLY_CONFIG_INTEL_OA, 2, (uintptr_t)basic_flex, SKYLAKE_PERIOD_NS },
	};

	EXPECT_REFUSAL(EBADF, LEASE_MISSING, open_stream(&request), request);

	request.flags = GPUTALLY_OPEN_LEASE;
	request.lease_fd = open_i915_perf(0, false);	/* with no timer */
	ASSERT_GE(request.lease_fd, 0);
	EXPECT_REFUSAL(EBADF, LEASE_CONFIG, open_stream(&request), request);
	EXPECT_EQ(TIMER, request.out_detail);

	/* The module has let go of it. */
	close(request.lease_fd);
	request.lease_fd = open_i915_perf(0, false);
	EXPECT_GE(request.lease_fd, 0);
	close(request.lease_fd);
}

TEST_F(skylake, only_the_mux_and_boolean_lists_can_change)
{
	struct gputally_oa_write writes[] = {
		{ GPUTALLY_OA_BOOLEAN, 0x2770, 0x7 }, basic_flex[0], basic_flex[1],
	};
	struct gputally_set_config request = {
		sizeof(request), .config = { GPUTALLY_CONFIG_INTEL_OA, 3, (uintptr_t)writes },
	};
	const char *told;
	int fd;

	ASSERT_EQ(0, gputally_device_open(0, &self->device, NULL));
	ASSERT_EQ(0, open_basic(self));
	ASSERT_EQ(0, gputally_stream_start(self->stream, NULL));
	fd = gputally_stream_fd(self->stream);
	run_periods(2, "");

	request.config.period_ns = 2 * SKYLAKE_PERIOD_NS + 1;
	EXPECT_REFUSAL(EBADF, LEASE_CONFIG, call(fd, GPUTALLY_IOCTL_SET_CONFIG, &request), request);
	EXPECT_EQ(TIMER, request.out_detail);
	request.config.period_ns = 0;
	request.config.count = 2;	/* one that is left out is meant to be 0 */
	EXPECT_REFUSAL(EBADF, LEASE_CONFIG, call(fd, GPUTALLY_IOCTL_SET_CONFIG, &request), request);
	EXPECT_EQ(0xe558, request.out_detail);
	run_periods(1, "");

	request.config.count = 3;
	EXPECT_EQ(0, call(fd, GPUTALLY_IOCTL_SET_CONFIG, &request));
	EXPECT_EQ(7, model_get("0x2770"));
	run_periods(4, "");
	ASSERT_EQ(0, gputally_stream_end(self->stream, NULL));
	told = story(self->stream);
	EXPECT_STREQ("config samples3 config samples4 end", told);
}

TEST_F(skylake, drm_stream_has_the_modules_calls)
{
	struct gputally_stream *second;
	struct pollfd hangup = {};
	const char *told;

	ASSERT_EQ(0, gputally_device_next_drm(-1));
	ASSERT_EQ(0, gputally_device_open_drm(0, &self->device, NULL));
	ASSERT_EQ(0, open_basic(self));
	EXPECT_EQ(SKYLAKE_PERIOD_NS, gputally_stream_period_ns(self->stream));
	EXPECT_STREQ("24", gputally_target_get(gputally_stream_target(self->stream),
					       "$EuCoresTotalCount"));
	EXPECT_EQ(-EOPNOTSUPP, gputally_stream_attach(self->device, NULL, &second, NULL));
	EXPECT_EQ(-EOPNOTSUPP, gputally_stream_release(self->stream));

	EXPECT_EQ(0, gputally_stream_mark(self->stream, 7, NULL));
	ASSERT_EQ(0, gputally_stream_start(self->stream, NULL));
	run_periods(5, "");
	ASSERT_EQ(0, gputally_stream_end(self->stream, NULL));

	/* With the clock standing still, 6.12 never gives up the newest report. */
	told = story(self->stream);
	EXPECT_TRUE(!strcmp(told, "config mark7 samples5 end") ||
		    !strcmp(told, "config mark7 samples4 lost1 end")) TH_LOG("%s", told);
	EXPECT_EQ(5, gputally_stream_counts(self->stream)->produced);
	EXPECT_EQ(-EPIPE, gputally_stream_start(self->stream, NULL));
	hangup.fd = gputally_stream_fd(self->stream);
	EXPECT_EQ(1, poll(&hangup, 1, 0));
	EXPECT_EQ(POLLHUP, hangup.revents);

	/* The GPU is free, although the handle is not. */
	hangup.fd = open_i915_perf(0, false);
	EXPECT_GE(hangup.fd, 0);
	close(hangup.fd);
}

TEST_F(skylake, drm_stream_counts_an_overflow)
{
	const struct gputally_producer *counts;

	ASSERT_EQ(0, gputally_device_open_drm(0, &self->device, NULL));
	ASSERT_EQ(0, open_basic(self));
	ASSERT_EQ(0, gputally_stream_start(self->stream, NULL));
	run_periods(3, "");
	gputally_stream_sync(self->stream, NULL);
	run_periods(OA_REPORTS + 100, "");
	gputally_stream_sync(self->stream, NULL);
	run_periods(4, "");
	ASSERT_EQ(0, gputally_stream_end(self->stream, NULL));

	counts = gputally_stream_counts(self->stream);
	EXPECT_EQ(OA_REPORTS + 107, counts->produced);
	EXPECT_GE(counts->lost, OA_REPORTS + 100);
	EXPECT_GE(counts->delivered, 5);
}

TEST_F(skylake, drm_stream_counts_an_overflow_before_its_first_report)
{
	ASSERT_EQ(0, gputally_device_open_drm(0, &self->device, NULL));
	ASSERT_EQ(0, open_basic(self));
	ASSERT_EQ(0, gputally_stream_start(self->stream, NULL));
	run_periods(OA_REPORTS + 100, "");
	gputally_stream_sync(self->stream, NULL);
	run_periods(4, "");
	ASSERT_EQ(0, gputally_stream_end(self->stream, NULL));
	EXPECT_EQ(OA_REPORTS + 104, gputally_stream_counts(self->stream)->produced);
}

TEST_F(skylake, no_stream_for_queries_on_haswell_from_either_source)
{
	struct gputally_stream_options options = {
		sizeof(options), .flags = GPUTALLY_STREAM_QUERIES,
	};
	const struct gputally_set *set;
	struct gputally_error error;

	for (int from_driver = 0; from_driver < 2; from_driver++) {
		ASSERT_EQ(0, from_driver ?
			     gputally_device_open_drm(drm_index(1), &self->device, NULL) :
			     gputally_device_open(1, &self->device, NULL));
		set = gputally_catalog_find(self->catalog, gputally_device_target(self->device),
					    "Basic");
		EXPECT_EQ(-ENOTSUP,
			  gputally_stream_open(self->device, set, &options, &self->stream, &error));
		EXPECT_NE(NULL, strstr(error.message, "name no context"));
	}
}

TEST_HARNESS_MAIN
