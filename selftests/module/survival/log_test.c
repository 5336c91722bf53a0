// SPDX-License-Identifier: MIT
/* What the module tells the kernel's log once dynamic debug has been asked for it. */
#include <err.h>
#include <fcntl.h>

#include "support/vendors.h"

#define CONTROL	"/sys/kernel/debug/dynamic_debug/control"

static int kmsg;

static void begin_log(const char *query)
{
	kmsg = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	if (kmsg < 0 || lseek(kmsg, 0, SEEK_END) < 0)
		err(1, "/dev/kmsg");
	write_file(CONTROL, query);
}

/* Turns the module's messages off, and returns all that was logged since begin_log(). */
static const char *end_log(void)
{
	static char log[1 << 18];
	size_t used = 0;
	ssize_t length;

	write_file(CONTROL, "module gputally -p");
	while ((length = read(kmsg, log + used, sizeof(log) - used - 1)) > 0)
		used += length;
	log[used] = '\0';
	close(kmsg);
	return log;
}

/* Moves @log past @text, so that a series of these checks the order too. */
#define ASSERT_NEXT(log, text)						\
	do {								\
		const char *found = strstr(log, text);			\
									\
		ASSERT_NE(NULL, found)					\
			TH_LOG("no \"%s\" in: %s", text, log);		\
		(log) = found + strlen(text);				\
	} while (0)

TEST_F_TIMEOUT(each, log_is_silent_unless_asked, SLOW_TIMEOUT)
{
	struct gputally_stream_open request = basic_request();

	begin_log("module gputally -p");
	request.config.unit = 1;
	EXPECT_EQ(-EINVAL, open_stream(&request));
	EXPECT_TRUE(capture_works(NULL));
	EXPECT_EQ(NULL, strstr(end_log(), "gputally"));
}

TEST_F_TIMEOUT(each, refusal_is_logged_with_its_cause_its_place_and_the_gpu, SLOW_TIMEOUT)
{
	struct gputally_stream_open request = basic_request();
	const char *log;

	begin_log("module gputally +p");
	request.config.count = 5000;
	EXPECT_EQ(-EINVAL, open_stream(&request));
	EXPECT_EQ(-ENOTTY, call(open_gputally(), GPUTALLY_IOCTL_START, NULL));
	log = end_log();

	/* config.count is at byte 20 of struct gputally_stream_open. */
	ASSERT_NEXT(log, "gputally: refusal FIELD, detail 20 (0x14), from tally_config_import()");
	ASSERT_NEXT(log, gpu_is_amd() ? "0000:00:03.0" : GPU0);
	ASSERT_NEXT(log, "gputally: STREAM_OPEN by log_test[");
	ASSERT_NEXT(log, "failed with -EINVAL");
	ASSERT_NEXT(log, "an unknown ioctl");
}

TEST_F_TIMEOUT(each, capture_logs_its_writes_and_the_register_that_ended_it, SLOW_TIMEOUT)
{
	const char *log;

	begin_log("module gputally +p");
	reader_start(&self->first, NULL);
	model("reset");
	EXPECT_EQ(GPUTALLY_END_RESET, reader_wait_for_end(&self->first));
	log = end_log();

	ASSERT_NEXT(log, "claiming the GPU");
	ASSERT_NEXT(log, "starting the counters: 1 entries");
	if (gpu_is_amd()) {
		ASSERT_NEXT(log, "write 0x36100 = 0x2\n");	/* GRBM_PERFCOUNTER0_SELECT */
		ASSERT_NEXT(log, "CP_PERFMON_CNTL reads 0x0");
	} else {
		ASSERT_NEXT(log, "write 0xd04 = 0x200\n");	/* the configuration's one entry */
		ASSERT_NEXT(log, "write 0xdaf4 = 0x15\n");	/* enables the OA unit */
		ASSERT_NEXT(log, "register 0xdaf4 reads 0x0, but was left at 0x15");
	}
	ASSERT_NEXT(log, "capture ends: RESET");
}

/*
 * The firmware loader's sleep notifier stands for those of xe and amdgpu: like them, it has
 * the default priority, and was registered before the module's.
 */
TEST_F_TIMEOUT(amd, capture_ends_before_other_sleep_notifiers_run, SLOW_TIMEOUT)
{
	const char *log;

	reader_start(&self->first, NULL);
	begin_log("module gputally +p; func device_cache_fw_images +p");
	write_file("/sys/power/pm_test", "freezer");
	write_file("/sys/power/state", "freeze");
	write_file(CONTROL, "func device_cache_fw_images -p");
	log = end_log();

	ASSERT_NEXT(log, "capture ends: SUSPEND");
	ASSERT_NEXT(log, "device_cache_fw_images");
}

TEST_HARNESS_MAIN
