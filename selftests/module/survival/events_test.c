// SPDX-License-Identifier: MIT
/* What can befall a capture whose rings are mapped. The lifetime suite has the rest for Intel. */
#include <fcntl.h>

#include "support/vendors.h"

TEST_F_TIMEOUT(each, mappings_outlive_the_fd_and_pin_module_and_power, SLOW_TIMEOUT)
{
	ASSERT_TRUE(falls_asleep());
	reader_start(&self->first, NULL);
	close(self->first.fd);
	self->first.fd = -1;
	do_some_work();
	while (!saw_the_work(&self->first))
		usleep(10000);
	EXPECT_NE(0, system("rmmod gputally 2>/dev/null"));
	EXPECT_EQ(0, strcmp("active", read_line(gpu_file("power/runtime_status"))));
	reader_close(&self->first);
	EXPECT_EQ(0, system("rmmod gputally && insmod /modules/gputally.ko"));
}

TEST_F_TIMEOUT(each, forked_child_keeps_a_capture_until_it_execs, SLOW_TIMEOUT)
{
	int go[2], output[2];
	pid_t child;
	char byte;

	ASSERT_EQ(0, pipe(go) || pipe(output));
	reader_start(&self->first, NULL);
	child = fork();
	if (!child) {
		dup2(output[1], STDOUT_FILENO);
		if (read(go[0], &byte, 1) == 1 && saw_the_work(&self->first))
			execl("/bin/sh", "sh", "-c", "echo; exec sleep 999", NULL);
		_exit(1);
	}
	close(output[1]);
	do_some_work();
	reader_flush(&self->first);
	reader_close(&self->first);
	EXPECT_TRUE(is_counting());

	ASSERT_EQ(1, write(go[1], "", 1));
	EXPECT_EQ(1, read(output[0], &byte, 1));
	EXPECT_FALSE(is_counting());
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

TEST_F_TIMEOUT(gpu, forcewake_that_is_never_acknowledged_under_a_lease, SLOW_TIMEOUT)
{
	reader_open(&self->first, NULL);
	model("stuck 0xd84 1");
	EXPECT_REFUSAL(EIO, NO_RESPONSE, reader_call(&self->first, GPUTALLY_IOCTL_START, 0),
		       self->first.result);
	EXPECT_EQ(0xd84, self->first.result.out_detail);
	model("stuck 0 0");
	EXPECT_FALSE(is_counting());
	EXPECT_TRUE(capture_works(NULL));
}

/* Only the unit: i915 does not take it quietly if the whole GPU dies. */
TEST_F_TIMEOUT(gpu, unit_that_reads_all_ones_under_a_lease, SLOW_TIMEOUT)
{
	reader_start(&self->first, NULL);
	model("stuck 0xdaf4 0xffffffff");
	EXPECT_EQ(GPUTALLY_END_FAULT, reader_wait_for_end(&self->first));
	EXPECT_STORY("config1 end7", &self->first);
	EXPECT_EQ(0, model_get("timer"));
	EXPECT_EQ(6, model_get("0xdaf8") & 6);	/* no reports at context switches */
	reader_close(&self->first);
	model("stuck 0 0");
	EXPECT_TRUE(falls_asleep());
	run_periods(3, "");	/* into a buffer that is gone, if the unit still ran */
	EXPECT_TRUE(capture_works(NULL));
}

static void unbind(void)
{
	tell_driver("unbind");
}

static void bind(void)
{
	tell_driver("bind");
}

static void suspend(void)
{
	write_file("/sys/power/pm_test", "devices");
	write_file("/sys/power/state", "freeze");
}

static void remove_and_rescan(void)
{
	write_file(gpu_file("remove"), "1");
	write_file("/sys/bus/pci/rescan", "1");
}

TEST_F_TIMEOUT(amd, whatever_ends_a_capture_the_registers_are_put_back, SLOW_TIMEOUT)
{
	static const struct {
		void (*event)(void);
		uint32_t mode, reason;
	} cases[] = {
		{ suspend, GPUTALLY_MODE_AUTO, GPUTALLY_END_SUSPEND },
		{ remove_and_rescan, GPUTALLY_MODE_AUTO, GPUTALLY_END_UNBIND },
		{ unbind, GPUTALLY_MODE_AUTO, GPUTALLY_END_UNBIND },
		{ bind, GPUTALLY_MODE_OWNER, GPUTALLY_END_BIND },
		{ unbind, GPUTALLY_MODE_AUTO, GPUTALLY_END_UNBIND },
		{ remove_and_rescan, GPUTALLY_MODE_OWNER, GPUTALLY_END_REMOVED },
	};
	char *before = strdup(model("state"));
	pid_t child;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct gputally_stream_open request = basic_request();

		request.mode = cases[i].mode;
		reader_start(&self->first, &request);
		EXPECT_NE(0, strcmp(before, model("state")));
		do_some_work();
		cases[i].event();
		EXPECT_EQ(cases[i].reason, reader_wait_for_end(&self->first));
		EXPECT_TRUE(saw_the_work(&self->first));
		EXPECT_STREQ(before, model("state")) TH_LOG("case %zu", i);
		reader_close(&self->first);
	}
	child = fork_reader();
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	EXPECT_STREQ(before, model("state"));
}

TEST_HARNESS_MAIN
