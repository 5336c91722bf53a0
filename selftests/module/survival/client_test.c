// SPDX-License-Identifier: MIT
/* Careless clients, and what the kernel lets them see. The abi suite has malformed arguments. */
#include <sys/resource.h>

#include "support/vendors.h"

TEST_F_TIMEOUT(each, random_calls_from_racing_threads, SLOW_TIMEOUT)
{
	random_calls_begin(1);
	random_calls_await(200);
	tell_driver("unbind");
	random_calls_await(100);
	tell_driver("bind");
	random_calls_await(100);
	random_calls_end();
}

static bool is_zero(const void *bytes, size_t size)
{
	return !size || (!*(const char *)bytes && !memcmp(bytes, bytes + 1, size - 1));
}

#define IS_PADDED(text)	is_zero((text) + strlen(text), sizeof(text) - strlen(text))

/* The allocator's poison, a new stack's filling, or the upper half of a kernel pointer. */
static bool has_kernel_bytes(const void *bytes, size_t size)
{
	for (const uint32_t *word = bytes; size; size -= sizeof(*word), word++)
		if (*word == 0x6b6b6b6b || *word == 0x5a5a5a5a || *word == 0xfefefefe ||
		    (*word >> 16 == 0xffff && *word != UINT32_MAX))
			return true;
	return false;
}

TEST_F(each, results_hold_no_stray_byte)
{
	struct gputally_unit units[32] = {};
	struct gputally_get_units request = {
		sizeof(request), .units = (uintptr_t)units, sizeof(*units), ARRAY_SIZE(units),
	};
	struct gputally_stream_open labelled = basic_request();
	struct gputally_info info;

	memcpy(labelled.config.label, "a\0stray", 8);
	reader_open(&self->first, &labelled);
	memset(&info, 0x6b, sizeof(info));
	info.size = sizeof(info);
	info.flags = 0;
	ASSERT_EQ(0, call(self->first.fd, GPUTALLY_IOCTL_GET_INFO, &info));
	EXPECT_FALSE(has_kernel_bytes(&info, sizeof(info)));
	EXPECT_TRUE(IS_PADDED(info.out_pci_address) && IS_PADDED(info.out_chip) &&
		    IS_PADDED(info.out_family) && IS_PADDED(info.out_driver) &&
		    IS_PADDED(info.out_label));

	ASSERT_EQ(0, call(self->first.fd, GPUTALLY_IOCTL_GET_UNITS, &request));
	EXPECT_FALSE(has_kernel_bytes(units, sizeof(units)));
	for (size_t i = 0; i < request.out_count; i++)
		EXPECT_TRUE(IS_PADDED(units[i].name) && !units[i].pad);
}

TEST_F(each, rings_hold_no_stray_byte)
{
	struct gputally_mark mark = { sizeof(mark), GPUTALLY_MARK_NAMED, .name = "a\0stray" };
	struct reader *reader = &self->first;
	uint32_t size, first, end;

	reader_start(reader, NULL);
	do_some_work();
	ASSERT_EQ(0, call(reader->fd, GPUTALLY_IOCTL_MARK, &mark));
	ASSERT_EQ(0, reader_call(reader, GPUTALLY_IOCTL_STOP, GPUTALLY_STOP_FINAL));

	size = reader->request.out_ring_size;
	first = reader->consumer->tail % size;
	end = reader->producer->head % size;
	ASSERT_LT(first, end);
	EXPECT_TRUE(is_zero(reader->data, first) && is_zero(reader->data + end, size - end));
	EXPECT_TRUE(is_zero(reader->producer + 1, 4096 - sizeof(*reader->producer)));
	EXPECT_TRUE(is_zero(reader->consumer + 1, 4096 - sizeof(*reader->consumer)));
	EXPECT_EQ(NULL, memmem(reader->data + first, end - first, "stray", 5));
	EXPECT_EQ(NULL, memmem(reader->data + first, end - first, "kkkk", 4));	/* poison */
}

TEST_F(amd, client_of_32_bits)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(execl("build/selftests/module/survival/client32", "client32", NULL));
	waitpid(child, &status, WUNTRACED);
	ASSERT_TRUE(WIFSTOPPED(status));
	do_some_work();
	kill(child, SIGCONT);
	waitpid(child, &status, 0);
	EXPECT_EQ(250, WEXITSTATUS(status));
}

TEST_F(amd, newer_calls_refuse_bad_arguments)
{
	struct gputally_get_config ask = { sizeof(ask), .entries = 8, UINT32_MAX };
	struct gputally_mark mark = { sizeof(mark), GPUTALLY_MARK_NAMED };
	int fd;

	reader_open(&self->first, NULL);
	fd = self->first.fd;
	EXPECT_EQ(-EFAULT, call(fd, GPUTALLY_IOCTL_GET_CONFIG, &ask));
	ask.capacity = 0;
	EXPECT_EQ(0, call(fd, GPUTALLY_IOCTL_GET_CONFIG, &ask));
	ask.size -= 4;
	EXPECT_EQ(-EINVAL, call(fd, GPUTALLY_IOCTL_GET_CONFIG, &ask));

	EXPECT_EQ(-ENOENT, call(fd, GPUTALLY_IOCTL_MARK, &mark));
	memset(mark.name, 'x', sizeof(mark.name));
	EXPECT_REFUSAL(EINVAL, FIELD, call(fd, GPUTALLY_IOCTL_MARK, &mark), mark);
	mark.flags = GPUTALLY_MARK_FLUSH_ONLY | GPUTALLY_MARK_BEGIN;
	EXPECT_REFUSAL(EINVAL, FIELD, call(fd, GPUTALLY_IOCTL_MARK, &mark), mark);
}

/* Unlike the number of samples, this does not grow with time. */
static unsigned int count_flushes(const struct reader *reader)
{
	const uint32_t size = reader->request.out_ring_size;
	const struct gputally_record_samples *record;
	unsigned int count = 0;

	for (uint32_t at = reader->consumer->tail; at != reader->producer->head;
	     at += record->header.size) {
		record = (const void *)(reader->data + at % size);
		count += record->header.type == GPUTALLY_RECORD_SAMPLES &&
			 reader->data[(at + record->reports_offset) % size] ==
				 GPUTALLY_AMD_REASON_FLUSH;
	}
	return count;
}

TEST_F(amd, ended_stream_cannot_reach_the_gpu)
{
	struct gputally_mark mark = { sizeof(mark), GPUTALLY_MARK_NAMED };

	reader_start(&self->first, NULL);
	reader_open(&self->second, NULL);
	ASSERT_EQ(0, reader_call(&self->second, GPUTALLY_IOCTL_STOP, GPUTALLY_STOP_FINAL));
	EXPECT_EQ(-EPIPE, reader_call(&self->second, GPUTALLY_IOCTL_START, 0));
	EXPECT_EQ(-EPIPE, reader_mark(&self->second, 0));
	EXPECT_EQ(-EPIPE, call(self->second.fd, GPUTALLY_IOCTL_MARK, &mark));
	EXPECT_EQ(0, reader_call(&self->second, GPUTALLY_IOCTL_STOP, 0));
	EXPECT_EQ(1, count_flushes(&self->first));	/* its own START */
}

/* The guest has just under 1 GiB. */
TEST_F_TIMEOUT(amd, rings_of_ended_streams_count_against_half_of_memory, SLOW_TIMEOUT)
{
	struct gputally_stream_open request = basic_request();

	request.ring_size = 256 << 20;
	reader_open(&self->first, &request);
	ASSERT_EQ(0, reader_call(&self->first, GPUTALLY_IOCTL_STOP, GPUTALLY_STOP_FINAL));
	EXPECT_REFUSAL(ENOMEM, RING_MEMORY, open_stream(&request), request);
	reader_close(&self->first);
	reader_open(&self->first, &request);
}

TEST_F(amd, lack_of_fds_leaves_no_earlier_refusal_standing)
{
	struct gputally_stream_open request = basic_request();
	struct rlimit limit;
	int node = open_gputally();

	request.out_refusal = GPUTALLY_REFUSED_TOPOLOGY;
	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, limit.rlim_max });
	EXPECT_REFUSAL(EMFILE, NONE, call(node, GPUTALLY_IOCTL_STREAM_OPEN, &request), request);
	setrlimit(RLIMIT_NOFILE, &limit);
}

TEST_F(amd, refused_open_does_not_publish_its_topology)
{
	static const struct gputally_amd_event banked = { GPUTALLY_AMD_TA, 1 };
	struct gputally_stream_open request = basic_request();
	struct gputally_info info = { .size = sizeof(info) };
	const uint32_t true_mask = request.amd_topology.cu_masks[0][0];
	int node = open_gputally();

	ASSERT_TRUE(capture_works(NULL));
	request.mode = GPUTALLY_MODE_GLOBAL;
	request.config.entries = (uintptr_t)&banked;
	request.amd_topology.cu_masks[0][0] = 1;
	EXPECT_REFUSAL(EBUSY, BANKED, open_stream(&request), request);
	ASSERT_EQ(0, call(node, GPUTALLY_IOCTL_GET_INFO, &info));
	EXPECT_EQ(true_mask, info.out_amd_topology.cu_masks[0][0]);
}

TEST_HARNESS_MAIN
