// SPDX-License-Identifier: MIT
/* Several readers on one capture. */
#include <poll.h>

#include "support/fixture.h"

static struct gputally_stream_open attach_request(void)
{
	return (struct gputally_stream_open){ sizeof(struct gputally_stream_open),
					      GPUTALLY_OPEN_ATTACH };
}

TEST_F(gpu, each_gets_the_samples_of_its_own_time)
{
	reader_start(&self->first, NULL);
	run_periods(5, "");
	reader_start(&self->second, NULL);
	EXPECT_EQ(0, self->second.request.flags & GPUTALLY_OPEN_LEASE);
	run_periods(7, "");
	ASSERT_EQ(0, reader_mark(&self->second, 1));
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, 0));
	run_periods(2, "");
	reader_flush(&self->second);

	EXPECT_STORY("config1 restart samples12", &self->first);
	EXPECT_STORY("config1 restart samples7 mark1 samples2", &self->second);
}

TEST_F(gpu, capture_outlives_the_reader_that_began_it)
{
	struct gputally_stream_open request = attach_request();

	EXPECT_EQ(-ENOENT, open_stream(&request));
	reader_start(&self->first, NULL);
	reader_start(&self->second, &request);
	EXPECT_EQ(PERIOD_NS, self->second.request.out_period_ns);
	run_periods(2, "");
	reader_close(&self->first);
	run_periods(3, "");
	reader_flush(&self->second);
	EXPECT_STORY("config1 restart samples5", &self->second);
	EXPECT_STREQ("basic", self->second.config.label);
}

TEST_F(gpu, another_configuration_learns_the_owner)
{
	struct gputally_stream_open request = basic_request();
	struct gputally_set_config change = { .size = sizeof(change), .config = request.config };

	reader_start(&self->first, NULL);
	request.config.count = 0;
	EXPECT_REFUSAL(EBUSY, OTHER_CONFIG, open_stream(&request), request);
	EXPECT_EQ(getpid(), request.out_detail);

	request = basic_request();
	request.config.period_ns = 2000000;
	EXPECT_REFUSAL(EBUSY, OTHER_CONFIG, open_stream(&request), request);

	request.config.period_ns = 900000;	/* rounds to the same */
	reader_open(&self->second, &request);
	EXPECT_REFUSAL(EBUSY, SHARED, call(self->first.fd, GPUTALLY_IOCTL_SET_CONFIG, &change),
		       change);
}

TEST_F(gpu, restless_reader_does_not_keep_another_asleep)
{
	struct pollfd waiting = { .events = POLLIN };

	reader_start(&self->first, NULL);
	reader_open(&self->second, NULL);
	waiting.fd = self->first.fd;
	while (self->first.samples < 2) {
		run_periods(1, "");
		do {
			ASSERT_EQ(0, reader_call(&self->second, GPUTALLY_IOCTL_START, 0));
			ASSERT_EQ(0, reader_call(&self->second, GPUTALLY_IOCTL_STOP, 0));
		} while (!poll(&waiting, 1, 1));
		reader_story(&self->first);
	}
}

TEST_F(gpu, readers_are_limited)
{
	struct gputally_stream_open request = attach_request();
	int fds[15];

	reader_open(&self->first, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		fds[i] = open_stream(&request);
		ASSERT_GE(fds[i], 0);
	}
	EXPECT_REFUSAL(EBUSY, READERS, open_stream(&request), request);
	EXPECT_EQ(16, request.out_detail);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		close(fds[i]);
}

static void run_keeping_up(struct reader *reader, uint64_t count)
{
	for (; count; count -= 2000) {
		run_periods(2000, "vs=4000000000000 atomics=3000000000");
		reader_flush(reader);
		reader_story(reader);
	}
}

/*
 * The work wraps a 40-bit and a 32-bit counter in each step, and the steps go
 * round the hardware's buffer, the 32-bit timestamp and both rings' indices.
 */
TEST_F_TIMEOUT(gpu, stalled_reader_costs_the_other_nothing, SLOW_TIMEOUT)
{
	struct gputally_stream_open small = basic_request();
	struct reader *stalled = &self->first, *keen = &self->second;
	uint64_t due = model_get("reports"), time;
	uint32_t first_index;

	model("align 0x100000000");
	model("run %llu", (1ULL << 32) - 1000 * PERIOD);
	time = model_get("time");
	small.ring_size = 64 << 10;
	reader_start(stalled, &small);
	reader_start(keen, NULL);
	first_index = keen->consumer->tail;

	run_keeping_up(keen, 70000);
	EXPECT_EQ(70000, keen->samples);
	EXPECT_EQ(0, keen->causes);
	EXPECT_LT(keen->consumer->tail, first_index);
	EXPECT_LT(stalled->producer->head, first_index);
	EXPECT_EQ(time + 70001 * PERIOD, keen->due_time);
	EXPECT_EQ(70000, stalled->producer->produced);
	EXPECT_EQ(70000, stalled->producer->delivered + stalled->producer->lost);

	/* What the hardware overwrites is lost to both, and counted for both. */
	run_periods(OA_REPORTS + 100, "");
	reader_flush(keen);
	run_keeping_up(keen, 4000);
	EXPECT_EQ(74000, keen->samples);
	EXPECT_EQ(OA_REPORTS + 100, keen->lost);
	EXPECT_EQ(GPUTALLY_LOST_OVERFLOW, keen->causes);

	/* Once it reads again, the loss comes first, and the reader checks its exact size. */
	reader_story(stalled);
	EXPECT_GT(stalled->samples, 200);
	run_periods(10, "");
	reader_flush(keen);
	reader_story(keen);
	reader_story(stalled);
	EXPECT_EQ(GPUTALLY_LOST_RING_FULL | GPUTALLY_LOST_OVERFLOW, stalled->causes);

	due = model_get("reports") - due;
	EXPECT_EQ(74010 + OA_REPORTS + 100, due);
	for (struct reader *reader = stalled; reader <= keen; reader++) {
		EXPECT_EQ(due, reader->producer->produced);
		EXPECT_EQ(due, reader->samples + reader->lost);
		EXPECT_EQ(reader->samples, reader->producer->delivered);
		EXPECT_EQ(reader->lost, reader->producer->lost);
	}
	EXPECT_EQ(0, memcmp(stalled->report, keen->report, sizeof(keen->report)));
}

TEST_F(gpu, nonsense_tail_harms_only_its_reader)
{
	uint32_t tail;

	reader_start(&self->first, NULL);
	reader_start(&self->second, NULL);
	tail = self->first.consumer->tail;
	self->first.consumer->tail = tail + 0x12345677;
	run_periods(20, "");
	reader_flush(&self->second);
	self->first.consumer->tail = tail;
	run_periods(1, "");
	reader_flush(&self->second);

	EXPECT_STORY("config1 lost20 restart samples1", &self->first);
	EXPECT_STORY("config1 restart samples21", &self->second);
}

TEST_F(gpu, full_ring_has_room_for_marks_and_the_end)
{
	struct gputally_stream_open small = basic_request();
	int marks = 0;

	small.ring_size = 64 << 10;
	reader_start(&self->first, &small);
	run_periods(1000, "");
	while (!reader_mark(&self->first, 0))
		marks++;
	EXPECT_EQ(ENOSPC, errno);
	EXPECT_GT(marks, 90);

	run_periods(5, "");
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, GPUTALLY_STOP_FINAL));
	reader_story(&self->first);
	EXPECT_EQ(1005, self->first.samples + self->first.lost);
	EXPECT_EQ('e', self->first.last_kind);
}

TEST_F(gpu, markers_of_others_leave_a_full_ring_room_for_its_own)
{
	struct gputally_mark marker = { sizeof(marker), GPUTALLY_MARK_NAMED, .name = "other" };
	struct gputally_stream_open small = basic_request();

	small.ring_size = 64 << 10;
	reader_start(&self->first, &small);
	reader_start(&self->second, NULL);
	run_periods(1000, "");
	for (int i = 0; i < 200; i++) {
		run_periods(1, "");
		call(self->second.fd, GPUTALLY_IOCTL_MARK, &marker);
	}
	EXPECT_EQ(model_get("time") % PERIOD, marker.out_gpu_time - marker.out_sample_time);
	EXPECT_EQ(0, reader_mark(&self->first, 0));
}

/* Each flush may write a LOST record, but the last loss and the END must still fit. */
TEST_F(gpu, losses_leave_a_full_ring_room_for_the_end)
{
	struct gputally_stream_open small = basic_request();

	small.ring_size = 64 << 10;
	reader_start(&self->first, &small);
	run_periods(300, "");
	while (!reader_mark(&self->first, 0))
		continue;
	for (int i = 0; i < 5; i++) {
		run_periods(1, "");
		reader_flush(&self->first);
	}
	run_periods(1, "");
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, GPUTALLY_STOP_FINAL));

	ASSERT_LE(self->first.producer->head - self->first.consumer->tail, small.ring_size);
	reader_story(&self->first);
	EXPECT_EQ(306, self->first.samples + self->first.lost);
	EXPECT_EQ('e', self->first.last_kind);
}

TEST_HARNESS_MAIN
