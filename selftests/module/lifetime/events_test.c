// SPDX-License-Identifier: MIT
/* Whatever takes the GPU away completes, the stream says why, and the next capture works. */
#include <fcntl.h>

#include "support/fixture.h"

static bool next_capture_works(struct reader *reader)
{
	reader_start(reader, NULL);
	run_periods(3, "");
	reader_call(reader, GPUTALLY_IOCTL_STOP, GPUTALLY_STOP_FINAL);
	return !strcmp(reader_story(reader), "config1 restart samples3 end1");
}

/* The task that holds the stream does the unbinding, so a deferred fput() would deadlock. */
TEST_F_TIMEOUT(gpu, unbind, SLOW_TIMEOUT)
{
	struct gputally_stream_open request = basic_request();

	reader_start(&self->first, NULL);
	reader_open(&self->second, NULL);
	run_periods(5, "");
	write_file("/sys/bus/pci/drivers/i915/unbind", GPU0);
	EXPECT_EQ(GPUTALLY_END_UNBIND, reader_wait_for_end(&self->first));
	EXPECT_STORY("config1 restart samples5 end2", &self->first);
	EXPECT_EQ(GPUTALLY_END_UNBIND, reader_wait_for_end(&self->second));
	EXPECT_REFUSAL(EOPNOTSUPP, NO_DRIVER, open_stream(&request), request);
	reader_close(&self->first);
	reader_close(&self->second);

	request.mode = GPUTALLY_MODE_OWNER;
	reader_start(&self->first, &request);
	run_periods(4, "");
	write_file("/sys/bus/pci/drivers/i915/bind", GPU0);
	EXPECT_STORY("config1 restart samples4 end3", &self->first);
	EXPECT_TRUE(next_capture_works(&self->second));
}

TEST_F_TIMEOUT(gpu, unbind_with_a_stream_that_never_started, SLOW_TIMEOUT)
{
	reader_open(&self->first, NULL);
	write_file("/sys/bus/pci/drivers/i915/unbind", GPU0);
	EXPECT_EQ(GPUTALLY_END_UNBIND, reader_wait_for_end(&self->first));
	write_file("/sys/bus/pci/drivers/i915/bind", GPU0);
}

TEST_F_TIMEOUT(gpu, unbind_and_suspend_wait_for_a_hold, SLOW_TIMEOUT)
{
	static const char *const events[][2] = {
		{ "/sys/power/state", "mem" }, { "/sys/bus/pci/drivers/i915/unbind", GPU0 },
	};
	struct gputally_stream_open request = basic_request();
	struct gputally_call argument = { sizeof(argument) };
	int node = open("/dev/gputally0", O_RDWR), hold, lease, status;
	pid_t child;

	write_file("/sys/power/pm_test", "devices");
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		hold = call(node, GPUTALLY_IOCTL_HOLD, &argument);
		ASSERT_GE(hold, 0);
		child = fork();
		if (!child) {
			close(hold);
			write_file(events[i][0], events[i][1]);
			_exit(0);
		}
		while (open_stream(&request) == -EBADF)
			usleep(10000);
		EXPECT_EQ(GPUTALLY_REFUSED_TRANSITION, request.out_refusal);
		EXPECT_EQ(-EBUSY, call(node, GPUTALLY_IOCTL_HOLD, &argument));

		/* It has begun, but i915 is still whole. */
		lease = open_i915_perf(0, false);
		EXPECT_GE(lease, 0);
		close(lease);

		/* The wait holds up no other PCI device; this one is the SMBus controller. */
		write_file("/sys/bus/pci/devices/0000:00:1f.3/remove", "1");
		write_file("/sys/bus/pci/rescan", "1");
		EXPECT_EQ(0, waitpid(child, &status, WNOHANG));
		close(hold);
		waitpid(child, &status, 0);
		EXPECT_EQ(0, status);
	}
	write_file("/sys/bus/pci/drivers/i915/bind", GPU0);
}

TEST_F_TIMEOUT(gpu, hold_that_stays_open_fails_a_suspend_and_ends_no_capture, SLOW_TIMEOUT)
{
	struct gputally_call argument = { sizeof(argument) };
	int hold = call(open("/dev/gputally0", O_RDWR), GPUTALLY_IOCTL_HOLD, &argument);

	reader_start(&self->first, NULL);
	write_file("/sys/power/pm_test", "devices");
	EXPECT_EQ(-1, write(open("/sys/power/state", O_WRONLY), "mem", 3));
	EXPECT_EQ(EBUSY, errno);
	close(hold);

	run_periods(2, "");
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, GPUTALLY_STOP_FINAL));
	EXPECT_STORY("config1 restart samples2 end1", &self->first);
	EXPECT_TRUE(next_capture_works(&self->second));
}

TEST_F_TIMEOUT(gpu, suspend, SLOW_TIMEOUT)
{
	reader_start(&self->first, NULL);
	run_periods(5, "");
	write_file("/sys/power/pm_test", "devices");
	write_file("/sys/power/state", "mem");
	EXPECT_EQ(GPUTALLY_END_SUSPEND, reader_wait_for_end(&self->first));
	EXPECT_STORY("config1 restart samples5 end4", &self->first);
	EXPECT_TRUE(next_capture_works(&self->second));
}

TEST_F_TIMEOUT(gpu, pci_removal, SLOW_TIMEOUT)
{
	struct gputally_stream_open request = basic_request();
	int node = open("/dev/gputally0", O_RDWR);

	reader_start(&self->first, NULL);
	run_periods(5, "");
	write_file(GPU0_SYSFS "/remove", "1");
	EXPECT_STORY("config1 restart samples5 end2", &self->first);	/* the unbind comes first */
	EXPECT_EQ(-ENODEV, call(node, GPUTALLY_IOCTL_STREAM_OPEN, &request));
	EXPECT_EQ(-1, access("/dev/gputally0", F_OK));

	write_file("/sys/bus/pci/rescan", "1");
	EXPECT_TRUE(next_capture_works(&self->second));
}

TEST_F(gpu, reset)
{
	reader_start(&self->first, NULL);
	run_periods(5, "");
	reader_flush(&self->first);
	model("reset");
	EXPECT_EQ(GPUTALLY_END_RESET, reader_wait_for_end(&self->first));
	EXPECT_STORY("config1 restart samples5 end6", &self->first);
	reader_close(&self->first);
	EXPECT_TRUE(next_capture_works(&self->second));
}

TEST_F(gpu, reset_of_the_render_engine_alone)
{
	static const struct gputally_oa_write flex = { GPUTALLY_OA_FLEX, 0xe458, 0x704 };
	struct gputally_stream_open request = basic_request();

	request.config.entries = (uintptr_t)&flex;
	reader_start(&self->first, &request);
	model("poke 0xe458 0");
	EXPECT_EQ(GPUTALLY_END_RESET, reader_wait_for_end(&self->first));
}

TEST_F(gpu, tail_outside_the_buffer)
{
	reader_start(&self->first, NULL);
	model("stuck 0xdb04 0x1000");
	EXPECT_EQ(GPUTALLY_END_FAULT, reader_wait_for_end(&self->first));
	EXPECT_STORY("config1 end7", &self->first);
}

TEST_F(gpu, sigkill_leaves_the_registers_as_found)
{
	char *before;
	pid_t child;

	/* i915 leaves traces of its own, so let it leave them first. */
	reader_open(&self->first, NULL);
	reader_close(&self->first);
	before = strdup(model("state"));

	child = fork_reader();
	EXPECT_STRNE(before, model("state"));
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	EXPECT_STREQ(before, model("state"));
	EXPECT_TRUE(next_capture_works(&self->second));
}

TEST_F(gpu, mapping_keeps_a_stream_alive)
{
	reader_start(&self->first, NULL);
	close(self->first.fd);
	self->first.fd = -1;
	run_periods(2, "");
	while (self->first.samples < 2)
		reader_story(&self->first);
	EXPECT_NE(0, system("rmmod gputally 2>/dev/null"));
}

TEST_HARNESS_MAIN
