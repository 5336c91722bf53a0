// SPDX-License-Identifier: MIT
/* One reader: start, stop, marks, clocks, wake-ups and a new configuration. */
#include <poll.h>
#include <time.h>

#include "support/fixture.h"

#define A(n)	(4 + (n))	/* the word of a report that holds it */

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static int events(const struct reader *reader, int timeout)
{
	struct pollfd fd = { reader->fd, POLLIN };

	poll(&fd, 1, timeout);
	return fd.revents;
}

TEST_F(gpu, mark_follows_every_earlier_sample)
{
	uint32_t before;

	reader_start(&self->first, NULL);
	run_periods(1, "");
	ASSERT_EQ(0, reader_mark(&self->first, 7));
	EXPECT_STORY("config1 restart samples1 mark7", &self->first);
	EXPECT_STREQ("basic", self->first.config.label);
	EXPECT_EQ(PERIOD_NS, self->first.config.period_ns);
	before = self->first.report[A(1)];

	run_periods(10, "vs=12345");
	ASSERT_EQ(0, reader_mark(&self->first, 8));
	ASSERT_EQ(0, reader_mark(&self->first, 9));
	EXPECT_STORY("samples10 mark8 mark9", &self->first);
	EXPECT_EQ(12345, self->first.report[A(1)] - before);
}

TEST_F(gpu, clocks_bracket_the_gpu_time)
{
	uint64_t before = now_ns(), after;

	reader_start(&self->first, NULL);
	after = now_ns();
	reader_story(&self->first);
	EXPECT_EQ(model_get("time"), self->first.clock.gpu_time);
	EXPECT_LE(before, self->first.clock.cpu_before_ns);
	EXPECT_LE(self->first.clock.cpu_before_ns, self->first.clock.cpu_after_ns);

	/* Another comes by itself. */
	model("run 1000");
	while (self->first.clock.gpu_time != model_get("time")) {
		events(&self->first, -1);
		reader_story(&self->first);
	}
	EXPECT_LE(after, self->first.clock.cpu_before_ns);
	EXPECT_LE(self->first.clock.cpu_after_ns, now_ns());
}

TEST_F(gpu, stop_drains_and_both_are_idempotent)
{
	reader_open(&self->first, NULL);
	run_periods(4, "");
	EXPECT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, 0));
	for (int round = 0; round < 2; round++) {
		EXPECT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_START, 0));
		run_periods(2, "");
		EXPECT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_START, 0));
		run_periods(3, "");
		EXPECT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, 0));
		EXPECT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, 0));
		EXPECT_EQ(0, model_get("0xdaf4"));
		run_periods(100, "");
	}
	EXPECT_STORY("config1 restart samples5 restart samples5", &self->first);
}

TEST_F(gpu, final_stop_ends_the_stream)
{
	reader_start(&self->first, NULL);
	run_periods(2, "");
	EXPECT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, GPUTALLY_STOP_FINAL));
	EXPECT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, GPUTALLY_STOP_FINAL));
	EXPECT_EQ(POLLIN | POLLHUP, events(&self->first, 0));
	EXPECT_STORY("config1 restart samples2 end1", &self->first);
	EXPECT_EQ(POLLHUP, events(&self->first, 0));

	EXPECT_REFUSAL(EPIPE, ENDED, reader_call(&self->first, GPUTALLY_IOCTL_START, 0),
		       self->first.result);
	EXPECT_EQ(GPUTALLY_END_CLOSED, self->first.result.out_detail);
	EXPECT_EQ(-EPIPE, reader_mark(&self->first, 1));
}

TEST_F(gpu, watermark_wakes)
{
	struct gputally_stream_open request = basic_request();

	request.wake_bytes = 100 * 256;
	request.wake_latency_ns = UINT64_MAX;
	reader_start(&self->first, &request);
	run_periods(50, "");
	while (__atomic_load_n(&self->first.producer->delivered, __ATOMIC_ACQUIRE) < 50)
		usleep(1000);
	EXPECT_EQ(0, events(&self->first, 0));

	run_periods(50, "");
	EXPECT_EQ(POLLIN, events(&self->first, -1));
	reader_story(&self->first);
	EXPECT_EQ(0, events(&self->first, 0));
}

TEST_F(gpu, latency_wakes_below_the_watermark)
{
	reader_start(&self->first, NULL);
	run_periods(1, "");
	while (!self->first.samples) {
		ASSERT_EQ(POLLIN, events(&self->first, -1));
		reader_story(&self->first);
	}
}

TEST_F(gpu, new_configuration_starts_a_generation)
{
	struct gputally_oa_write flex = { GPUTALLY_OA_FLEX, 0xe458, 0x704 };
	struct gputally_set_config request = {
		.size = sizeof(request),
		.config = { GPUTALLY_CONFIG_INTEL_OA, 1, (uintptr_t)&flex, 500000, "flex" },
	};

	reader_start(&self->first, NULL);
	run_periods(3, "");
	ASSERT_EQ(0, call(self->first.fd, GPUTALLY_IOCTL_SET_CONFIG, &request));
	EXPECT_EQ(2, request.out_generation);
	EXPECT_EQ(426666, request.out_period_ns);
	EXPECT_EQ(0x704, model_get("0xe458"));
	EXPECT_EQ(0, model_get("0xd04"));	/* nothing of the old one is left */
	run_periods(2, "");

	flex.offset = 0xe460;
	EXPECT_REFUSAL(EINVAL, ENTRY, call(self->first.fd, GPUTALLY_IOCTL_SET_CONFIG, &request),
		       request);
	run_periods(1, "");
	reader_flush(&self->first);
	EXPECT_STORY("config1 restart samples3 config2 restart samples6", &self->first);
	EXPECT_STREQ("flex", self->first.config.label);
}

TEST_F(gpu, registers_are_left_as_found)
{
	static const struct gputally_oa_write writes[] = {
		{ GPUTALLY_OA_MUX, 0xd04, 0x200 }, { GPUTALLY_OA_MUX, 0x9884, 3 },
		{ GPUTALLY_OA_MUX, 0x9888, 0x1234 }, { GPUTALLY_OA_MUX, 0x9884, 1 },
		{ GPUTALLY_OA_BOOLEAN, 0xd940, 0x18 }, { GPUTALLY_OA_FLEX, 0xe65c, 0xffffffff },
	};
	struct gputally_stream_open request = basic_request();
	char *before;

	request.config.entries = (uintptr_t)writes;
	request.config.count = ARRAY_SIZE(writes);
	reader_open(&self->first, &request);
	model("poke 0xd940 0xaaaa");
	model("poke 0xe65c 0xbbbb");
	model("poke 0xdaf8 0x06");
	before = strdup(model("state"));

	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_START, 0));
	EXPECT_EQ(0x18, model_get("0xd940"));
	EXPECT_EQ(1, model_get("0x9884"));
	EXPECT_EQ(0x64, model_get("0xdaf8"));
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, 0));
	EXPECT_STREQ(before, model("state"));
	model("reset");
}

TEST_HARNESS_MAIN
