// SPDX-License-Identifier: MIT
/* The library beside a module of another ABI, which this file plays. */
#include <gputally.h>
#include <kselftest_harness.h>
#include <sys/ioctl.h>

int ioctl(int fd, unsigned long command, ...)
{
	va_list args;

	va_start(args, command);
	if (command == GPUTALLY_IOCTL_GET_INFO)
		va_arg(args, struct gputally_info *)->out_abi_version = 99;
	va_end(args);
	return 0;
}

TEST(another_abi_has_its_own_message)
{
	struct gputally_stream *stream;
	struct gputally_error error;

	ASSERT_EQ(-EPROTO, gputally_stream_adopt(dup(STDOUT_FILENO), &stream, &error));
	EXPECT_NE(NULL, strstr(error.message, "the module has ABI 99"));
}

TEST_HARNESS_MAIN
