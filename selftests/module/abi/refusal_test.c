// SPDX-License-Identifier: MIT
/* What must be refused, with the cause named and no register written. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "support/fixture.h"

/* Also checks that the model saw no write to OA, NOA or the module's forcewake bit. */
#define EXPECT_OPEN_REFUSED(code, refusal, request)			\
	do {								\
		uint64_t writes = model_get("perf_writes");		\
									\
		EXPECT_REFUSAL(code, refusal, open_stream(&(request)), request);	\
		EXPECT_EQ(writes, model_get("perf_writes"));		\
	} while (0)

static struct gputally_stream_open with_lease(int lease)
{
	struct gputally_stream_open request = basic_request();

	request.flags = GPUTALLY_OPEN_LEASE;
	request.lease_fd = lease;
	return request;
}

TEST_F(gpu, register_outside_allow_lists)
{
	static const struct gputally_oa_write outside[] = {
		{ GPUTALLY_OA_MUX, 0xd00 },		/* the timestamp's rate */
		{ GPUTALLY_OA_MUX, 0xd08 },
		{ GPUTALLY_OA_MUX, 0x20cc },
		{ GPUTALLY_OA_MUX, 0x9880 },
		{ GPUTALLY_OA_MUX, 0x988c },
		{ GPUTALLY_OA_MUX, 0x9886 },		/* in range, but not aligned */
		{ GPUTALLY_OA_MUX, 0xd900 },		/* on another list */
		{ GPUTALLY_OA_MUX, 0x01009888 },
		{ GPUTALLY_OA_MUX, 0 },
		{ GPUTALLY_OA_BOOLEAN, 0xd980 },
		{ GPUTALLY_OA_BOOLEAN, 0xdb08 },	/* the buffer's address */
		{ GPUTALLY_OA_BOOLEAN, 0xdc48 },
		{ GPUTALLY_OA_FLEX, 0xe460 },
		{ GPUTALLY_OA_FLEX, 0xe75c },
		{ GPUTALLY_OA_FLEX, 0xa188 },		/* forcewake */
		{ GPUTALLY_OA_FLEX + 1, 0xe458 },
	};
	struct gputally_stream_open request = with_lease(open_i915_perf(0, false));
	struct gputally_oa_write list[2] = { { GPUTALLY_OA_MUX, 0xd04, 0x200 } };

	request.config.entries = (uintptr_t)list;
	request.config.count = 2;
	for (size_t i = 0; i < ARRAY_SIZE(outside); i++) {
		list[1] = outside[i];
		EXPECT_OPEN_REFUSED(EINVAL, ENTRY, request);
		EXPECT_EQ(1, request.out_detail);
	}

	list[1] = (struct gputally_oa_write){ GPUTALLY_OA_MUX, 0xd04, 0x201 };
	EXPECT_OPEN_REFUSED(EINVAL, ENTRY_VALUE, request);
	list[1] = (struct gputally_oa_write){ GPUTALLY_OA_BOOLEAN, 0xd924, 0x80000000 };
	EXPECT_OPEN_REFUSED(EINVAL, ENTRY_VALUE, request);
}

TEST_F(gpu, bad_fields)
{
	const struct gputally_stream_open good = with_lease(open_i915_perf(0, false));
	struct gputally_stream_open request = good;

	request.config.count = 4097;
	EXPECT_OPEN_REFUSED(EINVAL, FIELD, request);
	EXPECT_EQ(offsetof(struct gputally_stream_open, config.count), request.out_detail);

	request = good;
	request.config.type = 0;
	EXPECT_OPEN_REFUSED(EINVAL, FIELD, request);
	request = good;
	memset(request.config.label, 'x', sizeof(request.config.label));
	EXPECT_OPEN_REFUSED(EINVAL, FIELD, request);
	request = good;
	request.config.unit = 1;
	EXPECT_OPEN_REFUSED(EINVAL, FIELD, request);
	request = good;
	request.config.reserved[6] = 1;
	EXPECT_OPEN_REFUSED(EINVAL, FIELD, request);
	request = good;
	request.config.entries = 8;
	EXPECT_OPEN_REFUSED(EFAULT, NONE, request);
	request = good;
	request.ring_size = (256 << 20) + 1;
	EXPECT_OPEN_REFUSED(EINVAL, FIELD, request);
	request = good;
	request.mode = 99;
	EXPECT_OPEN_REFUSED(EOPNOTSUPP, NONE, request);
	request = good;
	request.flags = GPUTALLY_OPEN_ATTACH;
	EXPECT_OPEN_REFUSED(EINVAL, FIELD, request);
}

TEST_F(gpu, triggers_without_a_lease_or_a_trigger_register)
{
	struct gputally_stream_open request = with_lease(open_i915_perf(0, false));

	request.flags = GPUTALLY_OPEN_TRIGGERS;
	EXPECT_OPEN_REFUSED(EINVAL, FIELD, request);
	request.flags |= GPUTALLY_OPEN_LEASE;
	EXPECT_OPEN_REFUSED(EOPNOTSUPP, MODE, request);
}

TEST_F(gpu, file_that_is_no_lease)
{
	const int files[] = {
		-1,
		999,
		open("/dev/null", O_RDWR),
		open("/dev/dri/renderD128", O_RDWR),
		eventfd(0, 0),
		open("/tmp/[i915_perf]", O_RDWR | O_CREAT, 0600),
		memfd_create("[i915_perf]", 0),
	};
	struct gputally_stream_open request = basic_request();

	EXPECT_OPEN_REFUSED(EBADF, LEASE_MISSING, request);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		request = with_lease(files[i]);
		EXPECT_OPEN_REFUSED(EBADF, LEASE_TYPE, request);
	}
}

TEST_F(gpu, lease_of_another_gpu)
{
	struct gputally_stream_open request = with_lease(open_i915_perf(1, false));
	int own;

	ASSERT_GE(request.lease_fd, 0);
	while (model_get("forcewake"))
		usleep(10000);
	EXPECT_OPEN_REFUSED(EBADF, LEASE_FOREIGN, request);

	/* The harder case: this GPU looks just as if it were leased. */
	own = open_i915_perf(0, false);
	ASSERT_GE(own, 0);
	EXPECT_OPEN_REFUSED(EBADF, LEASE_FOREIGN, request);
	EXPECT_STREQ("0", model("@1 get 0xdaf4"));
	close(own);
}

TEST_F(gpu, missing_capability)
{
	struct gputally_stream_open request = with_lease(open_i915_perf(0, false));
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct gputally_call hold = { sizeof(hold) };
	struct __user_cap_data_struct caps[2];

	ASSERT_EQ(0, syscall(SYS_capget, &header, caps));
	caps[0].effective = 0;
	caps[1].effective = 0;
	ASSERT_EQ(0, syscall(SYS_capset, &header, caps));
	EXPECT_OPEN_REFUSED(EACCES, CAPABILITY, request);
	EXPECT_EQ(-EACCES, call(open("/dev/gputally0", O_RDWR), GPUTALLY_IOCTL_HOLD, &hold));

	caps[CAP_TO_INDEX(CAP_PERFMON)].effective = CAP_TO_MASK(CAP_PERFMON);
	ASSERT_EQ(0, syscall(SYS_capset, &header, caps));
	reader_open(&self->first, &request);
	close(request.lease_fd);
}

TEST_F(gpu, start_while_user_space_holds_the_lease)
{
	struct gputally_stream_open request = with_lease(open_i915_perf(0, false));
	int copy = dup(request.lease_fd);
	uint64_t writes;

	reader_open(&self->first, &request);
	writes = model_get("perf_writes");
	EXPECT_REFUSAL(EBUSY, LEASE_HELD, reader_call(&self->first, GPUTALLY_IOCTL_START, 0),
		       self->first.result);
	close(request.lease_fd);
	EXPECT_REFUSAL(EBUSY, LEASE_HELD, reader_call(&self->first, GPUTALLY_IOCTL_START, 0),
		       self->first.result);
	EXPECT_EQ(writes, model_get("perf_writes"));
	EXPECT_EQ(0, model_get("forcewake") & 2);

	close(copy);
	EXPECT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_START, 0));
	EXPECT_LT(writes, model_get("perf_writes"));
}

TEST_F(gpu, running_i915_stream_is_no_lease)
{
	struct gputally_stream_open request = with_lease(open_i915_perf(0, true));

	EXPECT_OPEN_REFUSED(EBUSY, UNIT_BUSY, request);
	EXPECT_EQ(1, model_get("0xdaf4") & 1);
	close(request.lease_fd);
}

TEST_F(gpu, owner_mode_beside_a_driver)
{
	struct gputally_stream_open request = basic_request();

	request.mode = GPUTALLY_MODE_OWNER;
	EXPECT_OPEN_REFUSED(EBUSY, DRIVER, request);
}

TEST_F(gpu, buffer_that_cannot_be_trusted)
{
	static const char *const faults[] = {
		"misread-ggtt 1 0",		/* not present */
		"misread-ggtt 0 2",		/* device memory */
		"misread-ggtt 0x1000 0",	/* pages come twice */
		"misread-ggtt 0 0x4000000000",	/* beyond RAM */
		"stuck 0xdb08 0xfe000031",	/* 8 MiB */
		"stuck 0xdb08 0xfffff039",	/* past the end of the GGTT */
	};

	reader_open(&self->first, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		model("%s", faults[i]);
		EXPECT_REFUSAL(EIO, BUFFER, reader_call(&self->first, GPUTALLY_IOCTL_START, 0),
			       self->first.result);
		EXPECT_EQ(0, model_tidy());
	}
	EXPECT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_START, 0));
}

TEST_F(gpu, i915_perf_is_locked_out_until_the_end)
{
	char samples[1024];
	int rival;

	reader_start(&self->first, NULL);
	EXPECT_EQ(-EBUSY, open_i915_perf(0, true));
	run_periods(3, "");
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, GPUTALLY_STOP_FINAL));
	EXPECT_STORY("config1 restart samples3 end1", &self->first);

	/* The fd and the mappings are still there. */
	rival = open_i915_perf(0, true);
	ASSERT_GE(rival, 0);
	run_periods(3, "");
	/* 6.12 holds the newest report back. */
	EXPECT_GE(read(rival, samples, sizeof(samples)), 2 * (8 + 256));
	close(rival);
}

TEST_HARNESS_MAIN
