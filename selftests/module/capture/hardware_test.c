// SPDX-License-Identifier: MIT
/* The OA buffer at its worst: a tail ahead of memory, dropped reports and overflow. */
#include "support/fixture.h"

#define LAST_WORD 63	/* C7 */

/* Returns once the module's thread has looked at the hardware, from start to end. */
static void wait_for_polls(void)
{
	uint64_t accesses = model_get("accesses");

	while (model_get("accesses") < accesses + 20)
		usleep(10000);
}

TEST_F(gpu, report_is_not_sent_before_it_has_landed)
{
	reader_start(&self->first, NULL);
	model("preset 0x11111111");
	for (int landed_bytes = 0; landed_bytes < 256; landed_bytes += 64) {
		run_periods(2, "");
		model("hold %d", landed_bytes);
		run_periods(3, "");
		wait_for_polls();
		EXPECT_EQ(-EIO, reader_mark(&self->first, 1));
		EXPECT_STORY(landed_bytes ? "samples2" : "config1 restart samples2", &self->first);

		model("land");
		EXPECT_EQ(0, reader_mark(&self->first, 2));
		EXPECT_STORY("samples3 mark2", &self->first);
		EXPECT_EQ(0x11111111, self->first.report[LAST_WORD]);
	}
}

TEST_F_TIMEOUT(gpu, old_report_in_a_reused_slot_is_not_sent_again, SLOW_TIMEOUT)
{
	reader_start(&self->first, NULL);
	for (int i = 0; i < 32; i++) {
		run_periods(OA_REPORTS / 32, "");
		reader_flush(&self->first);
		reader_story(&self->first);
	}
	model("hold 64");
	run_periods(2, "");
	wait_for_polls();
	EXPECT_STORY("", &self->first);
	model("land");
	reader_flush(&self->first);
	EXPECT_STORY("samples2", &self->first);
}

TEST_F(gpu, tail_inside_a_report)
{
	reader_start(&self->first, NULL);
	run_periods(1, "");
	reader_flush(&self->first);
	model("hold 0");
	run_periods(4, "");
	model("short-tail 64");
	model("land");
	wait_for_polls();
	EXPECT_STORY("config1 restart samples4", &self->first);
	model("short-tail 0");
	reader_flush(&self->first);
	EXPECT_STORY("samples1", &self->first);
}

TEST_F(gpu, report_that_never_lands_is_counted)
{
	reader_start(&self->first, NULL);
	run_periods(2, "");
	model("hold 128");
	run_periods(3, "");
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, 0));
	EXPECT_STORY("config1 restart samples2 lost3", &self->first);
}

TEST_F(gpu, hole_in_the_buffer_does_not_stall_the_stream)
{
	reader_start(&self->first, NULL);
	run_periods(2, "");
	model("hold 64");
	run_periods(3, "");
	model("never-land");
	run_periods(4, "");
	reader_flush(&self->first);
	run_periods(1, "");
	reader_flush(&self->first);
	EXPECT_STORY("config1 restart samples2 lost7 restart samples1", &self->first);
	EXPECT_EQ(GPUTALLY_LOST_HARDWARE, self->first.causes);
}

TEST_F(gpu, dropped_reports_are_counted_in_place)
{
	reader_start(&self->first, NULL);
	run_periods(4, "");
	model("drop 3");
	run_periods(8, "");
	reader_flush(&self->first);
	EXPECT_STORY("config1 restart samples4 lost3 samples5", &self->first);
	EXPECT_EQ(GPUTALLY_LOST_HARDWARE, self->first.causes);
	EXPECT_EQ(0, model_get("0xdafc"));

	/* Also when no later report shows the gap: before a mark, and before the stop. */
	model("drop 2");
	run_periods(2, "");
	ASSERT_EQ(0, reader_mark(&self->first, 1));
	model("drop 1");
	run_periods(3, "");
	model("drop 4");
	run_periods(4, "");
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, 0));
	EXPECT_STORY("lost2 mark1 lost1 samples2 lost4", &self->first);
}

TEST_F(gpu, dropped_reports_belong_to_the_readers_of_their_time)
{
	reader_start(&self->first, NULL);
	model("drop 2");
	run_periods(3, "");
	model("drop 3");
	run_periods(3, "");
	reader_start(&self->second, NULL);
	run_periods(1, "");
	reader_flush(&self->first);
	EXPECT_STORY("config1 lost2 restart samples1 lost3 samples1", &self->first);
	EXPECT_STORY("config1 restart samples1", &self->second);
}

TEST_F(gpu, context_switch_reports_are_no_gap)
{
	reader_start(&self->first, NULL);
	run_periods(2, "");
	model("run 5000");
	model("switch 0x20");
	model("align %llu", PERIOD);
	reader_flush(&self->first);
	EXPECT_STORY("config1 restart samples4", &self->first);

	/* A lost one leaves no gap to count, but is not passed over in silence. */
	model("drop 1");
	model("switch 0x40");
	reader_flush(&self->first);
	run_periods(1, "");
	reader_flush(&self->first);
	EXPECT_STORY("lost0 samples1", &self->first);
}

TEST_F(gpu, overflow_is_counted_whenever_it_comes)
{
	reader_start(&self->first, NULL);
	run_periods(OA_REPORTS, "");	/* before any sample, and the tail is back at the head */
	reader_flush(&self->first);
	run_periods(2, "");
	reader_flush(&self->first);
	EXPECT_STORY("config1 lost65536 restart samples2", &self->first);

	/* Longer than the 32-bit timestamp's range, and ending inside a period. */
	model("run %llu", 300000 * PERIOD + 9000);
	reader_flush(&self->first);
	model("align %llu", PERIOD);
	reader_flush(&self->first);
	EXPECT_STORY("lost300000 restart samples1", &self->first);

	run_periods(70000, "");
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, 0));
	EXPECT_STORY("lost70000", &self->first);
	EXPECT_EQ(GPUTALLY_LOST_OVERFLOW, self->first.causes);
}

TEST_F(gpu, time_runs_on_when_the_timestamp_register_wraps)
{
	const uint64_t range = 1ULL << 36;

	model("align %lu", range);
	model("run %llu", range - 2 * PERIOD);
	reader_start(&self->first, NULL);
	run_periods(5, "");
	ASSERT_EQ(0, reader_mark(&self->first, 0));
	EXPECT_STORY("config1 restart samples5 mark0", &self->first);
	EXPECT_EQ(range + 3 * PERIOD, self->first.clock.gpu_time);
	EXPECT_EQ(range + 4 * PERIOD, self->first.due_time);
}

/*
 * The test has the fuses claim a timestamp of 1,025 MHz, so that its 36 bits wrap in 67 s
 * and not in an hour. A pause of over half that time is nearer to one wrap than to none.
 */
TEST_F_TIMEOUT(gpu, time_runs_on_when_the_register_wraps_during_a_pause, 5 * SLOW_TIMEOUT)
{
	const uint64_t range = 1ULL << 36, clock_source = model_get("0xa26c");
	struct gputally_clock before, after;
	uint64_t elapsed_ticks, ticks;

	model("poke 0xa26c 1");
	model("poke 0x44074 0x3ff");
	reader_start(&self->first, NULL);
	model("poke 0xa26c %lu", clock_source);
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, 0));
	reader_story(&self->first);
	before = self->first.clock;

	sleep(35);
	model("run %lu", range + 1000);
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_START, 0));
	reader_story(&self->first);
	after = self->first.clock;

	/* One wrap, unless a busy host has stretched the pause to more. */
	ticks = after.gpu_time - before.gpu_time;
	elapsed_ticks = (after.cpu_before_ns - before.cpu_after_ns) / 1000 * 1025;
	EXPECT_EQ(1000, ticks % range);
	EXPECT_GT(ticks, range);
	EXPECT_LT(ticks, elapsed_ticks + range);
}

/* xe sets bit 12 of the debug register for a buffer of 128 MiB, and leaves it set. */
TEST_F(gpu, unit_stays_within_16_mib_although_the_size_was_multiplied)
{
	const uint64_t debug = model_get("0xdaf8"), times_8 = 1 << 12;

	reader_open(&self->first, NULL);
	model("poke 0xdaf8 %lu", debug | times_8);
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_START, 0));
	run_periods(OA_REPORTS + 10, "");
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, 0));
	EXPECT_STORY("config1 lost65546", &self->first);
	EXPECT_EQ(times_8, model_get("0xdaf8") & times_8);
	model("poke 0xdaf8 %lu", debug);
}

TEST_F(gpu, unit_that_will_not_stop_is_silenced_and_keeps_its_pointers)
{
	uint64_t head, tail;

	reader_start(&self->first, NULL);
	run_periods(5, "");
	reader_flush(&self->first);
	head = model_get("0xdb00");
	tail = model_get("0xdb04");

	model("stuck 0xdaf4 %lu", model_get("0xdaf4"));
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, 0));
	model("stuck 0 0");
	EXPECT_EQ(head, model_get("0xdb00"));
	EXPECT_EQ(tail, model_get("0xdb04"));
	EXPECT_EQ(0, model_get("timer"));
	EXPECT_EQ(0, model_get("0xd04") & 0x200);	/* NOA is switched off all the same */
	reader_close(&self->first);
	model("reset");
}

TEST_HARNESS_MAIN
