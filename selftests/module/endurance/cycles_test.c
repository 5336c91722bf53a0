// SPDX-License-Identifier: MIT
/* Long runs. Each test runs once for each vendor, with these counts. */
#include <fcntl.h>
#include <sys/syscall.h>
#include <time.h>

#include "support/takeovers.h"
#include "support/vendors.h"

#define KILLS		500
#define TAKEOVERS	1000
#define INTEL_TAKEOVERS	100	/* on the debug kernel, i915 takes seconds to make each lease */
#define LOADS		50
#define RANDOM_SECONDS	300
#define LONG_TIMEOUT	3600

TEST_F_TIMEOUT(each, open_start_kill, LONG_TIMEOUT)
{
	for (int i = 0; i < KILLS; i++) {
		pid_t child = fork_reader();

		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
		ASSERT_FALSE(is_counting());
	}
}

TEST_F_TIMEOUT(each, unload_load_capture, LONG_TIMEOUT)
{
	for (int i = 0; i < LOADS; i++) {
		int module = open("/modules/gputally.ko", O_RDONLY);

		ASSERT_EQ(0, syscall(SYS_delete_module, "gputally", O_NONBLOCK));
		ASSERT_EQ(0, syscall(SYS_finit_module, module, "", 0));
		close(module);
		ASSERT_TRUE(capture_works(NULL));
	}
}

TEST_F_TIMEOUT(each, random_calls_while_the_driver_comes_and_goes, LONG_TIMEOUT)
{
	unsigned int seed = getenv("SEED") ? atoi(getenv("SEED")) : time(NULL), rounds = 0;
	time_t end = time(NULL) + RANDOM_SECONDS;

	TH_LOG("SEED=%u", seed);
	for (random_calls_begin(seed); time(NULL) < end; rounds++) {
		random_calls_await(500);
		tell_driver("unbind");
		random_calls_await(200);
		tell_driver("bind");
	}
	TH_LOG("%lu calls, %u rebinds", random_calls_end(), rounds);
}

TEST_F_TIMEOUT(each, takeovers_race_with_unbind_and_suspend, LONG_TIMEOUT)
{
	EXPECT_GT(race_takeovers(gpu_is_amd() ? TAKEOVERS : INTEL_TAKEOVERS), 0);
}

TEST_HARNESS_MAIN
