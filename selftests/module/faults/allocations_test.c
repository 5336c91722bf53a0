// SPDX-License-Identifier: MIT
/*
 * Fails each allocation and each copy of a call in turn; only the debug kernel can. The call
 * must work or say so, and leave nothing behind: the rig asks kmemleak at the end.
 */
#include <fcntl.h>
#include <limits.h>
#include <sys/klog.h>
#include <sys/mman.h>

#include "support/vendors.h"

#define FAULTS		"/sys/kernel/debug/fail"
#define LONG_TIMEOUT	3600
#define CONSOLE_LEVEL	8	/* an action of klogctl() */
/* Owner mode allocates 4,096 pages in one loop; there, only so many turns are taken. */
#define EVERY_TURN	48
#define LOOP_STRIDE	257

static int fail_nth;

static void prepare_faults(void)
{
	write_file(FAULTS "slab/ignore-gfp-wait", "N");
	write_file(FAULTS "slab/verbose", "0");
	write_file(FAULTS "_page_alloc/ignore-gfp-wait", "N");
	write_file(FAULTS "_page_alloc/ignore-gfp-highmem", "N");
	write_file(FAULTS "_page_alloc/min-order", "0");
	write_file(FAULTS "_page_alloc/verbose", "0");
	write_file(FAULTS "_usercopy/verbose", "0");
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
}

static void arm(int turn)
{
	char text[16];

	if (pwrite(fail_nth, text, sprintf(text, "%d", turn), 0) < 0)
		abort();
}

/* The turns that were still to come. The read has a copy of its own, which can be the one. */
static int disarm(void)
{
	char text[16] = "";
	int left = pread(fail_nth, text, sizeof(text) - 1, 0) < 0 ? 1 : atoi(text);

	while (pwrite(fail_nth, "0", 1, 0) < 0)
		;
	return left;
}

static int faulty_call(int turn, int *left, int fd, unsigned long command, void *argument)
{
	int ret;

	arm(turn);
	ret = call(fd, command, argument);
	*left = disarm();
	return ret;
}

static int try_open(struct reader *reader, uint32_t mode, int turn, int *left)
{
	struct gputally_stream_open request = basic_request();
	bool leased = !gpu_is_amd() && mode != GPUTALLY_MODE_OWNER;
	int node = open_gputally(), ret;

	request.mode = mode;
	request.ring_size = 1;
	request.flags = leased ? GPUTALLY_OPEN_LEASE : 0;
	request.lease_fd = leased ? open_i915_perf(test_gpu, false) : -1;
	ret = faulty_call(turn, left, node, GPUTALLY_IOCTL_STREAM_OPEN, &request);
	close(request.lease_fd);
	close(ret);
	close(node);
	return ret;
}

static int try_start(struct reader *reader, uint32_t mode, int turn, int *left)
{
	struct gputally_call start = { sizeof(start) };

	return faulty_call(turn, left, reader->fd, GPUTALLY_IOCTL_START, &start);
}

static int try_set_config(struct reader *reader, uint32_t mode, int turn, int *left)
{
	struct gputally_set_config change = { sizeof(change), .config = basic_request().config };

	return reader_call(reader, GPUTALLY_IOCTL_START, 0) ?:
	       faulty_call(turn, left, reader->fd, GPUTALLY_IOCTL_SET_CONFIG, &change);
}

static int try_get_config(struct reader *reader, uint32_t mode, int turn, int *left)
{
	struct gputally_amd_event entry;
	struct gputally_get_config ask = { sizeof(ask), .entries = (uintptr_t)&entry, 1 };

	return faulty_call(turn, left, reader->fd, GPUTALLY_IOCTL_GET_CONFIG, &ask);
}

/* Far from all else, so that it needs page tables of its own. */
static int try_mmap(struct reader *reader, uint32_t mode, int turn, int *left)
{
	size_t size = reader->request.out_ring_size;
	void *area;
	int error;

	arm(turn);
	area = mmap((void *)(1UL << 44), size, PROT_READ, MAP_SHARED, reader->fd,
		    GPUTALLY_MMAP_DATA);
	error = errno;
	*left = disarm();
	return area == MAP_FAILED ? -error : munmap(area, size);
}

static const struct {
	const char *name;
	int (*try)(struct reader *reader, uint32_t mode, int turn, int *left);
} steps[] = {
	{ "open", try_open }, { "start", try_start }, { "set_config", try_set_config },
	{ "get_config", try_get_config }, { "mmap", try_mmap },
};

static void fail_each_turn(struct __test_metadata *_metadata, struct reader *reader, uint32_t mode,
			   size_t step)
{
	struct gputally_stream_open request = basic_request();
	int failures = 0, left = 0, turn, turns, ret;

	request.mode = mode;
	if (steps[step].try != try_open)
		reader_open(reader, &request);
	steps[step].try(reader, mode, INT_MAX, &left);
	turns = INT_MAX - left;
	reader_close(reader);

	for (turn = 1, left = 0; !left; turn++) {
		if (turns > 4096 && turn > EVERY_TURN && turn < turns - EVERY_TURN &&
		    turn % LOOP_STRIDE)
			continue;
		if (steps[step].try != try_open)
			reader_open(reader, &request);
		ret = steps[step].try(reader, mode, turn, &left);
		EXPECT_TRUE(ret >= 0 || (!left && (ret == -ENOMEM || ret == -EFAULT)))
			TH_LOG("%s, turn %d: error %d", steps[step].name, turn, ret);
		failures += ret < 0;

		/* The stream carries on, or can be started after all. */
		if (reader->producer) {
			EXPECT_EQ(0, reader_call(reader, GPUTALLY_IOCTL_START, 0));
			do_some_work();
			reader_flush(reader);
			EXPECT_TRUE(saw_the_work(reader));
		}
		reader_close(reader);
		EXPECT_FALSE(is_counting());
	}
	EXPECT_GT(failures, 0);
	TH_LOG("%s: %d turns, %d failures", steps[step].name, turns, failures);
}

static void fail_each_step(struct __test_metadata *_metadata, struct reader *reader, uint32_t mode,
			   size_t count)
{
	prepare_faults();
	/* A failed vmalloc() prints a call trace, which the rig would take for a complaint. */
	klogctl(CONSOLE_LEVEL, NULL, 4);
	for (size_t step = 0; step < count; step++) {
		fail_each_turn(_metadata, reader, mode, step);
		EXPECT_NE(0, system("dmesg -c | grep -A 25 -E 'WARNING:|BUG|underflow'"));
	}
	klogctl(CONSOLE_LEVEL, NULL, 5);
}

TEST_F_TIMEOUT(each, beside_the_driver, LONG_TIMEOUT)
{
	fail_each_step(_metadata, &self->first, GPUTALLY_MODE_AUTO, ARRAY_SIZE(steps));
}

/* The steps after the first two do not depend on the mode. */
TEST_F_TIMEOUT(each, as_the_owner, LONG_TIMEOUT)
{
	tell_driver("unbind");
	fail_each_step(_metadata, &self->first, GPUTALLY_MODE_OWNER, 2);
	tell_driver("bind");
}

TEST_HARNESS_MAIN
