// SPDX-License-Identifier: MIT
/* Who pays for a ring's memory, when it is allocated, and who has to wait for that. */
#include <err.h>
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "support/fixture.h"

#define CGROUPS	"/tmp/cgroups"
#define GROUP	CGROUPS "/reader"
#define MIB	(1 << 20)

/* Makes GROUP a memory cgroup with no limits. */
static void prepare_group(void)
{
	if (!mkdir(CGROUPS, 0700) && mount("none", CGROUPS, "cgroup2", 0, NULL))
		err(1, "mounting cgroup2");
	write_file(CGROUPS "/cgroup.subtree_control", "+memory");
	mkdir(GROUP, 0700);
	write_file(GROUP "/memory.max", "max");
	write_file(GROUP "/memory.high", "max");
}

static void enter_group(void)
{
	write_file(GROUP "/cgroup.procs", "0");
}

static uint64_t charged_bytes(void)
{
	return strtoull(read_line(GROUP "/memory.current"), NULL, 10);
}

static struct gputally_stream_open attach_with_ring(uint32_t ring_size)
{
	return (struct gputally_stream_open){ sizeof(struct gputally_stream_open),
					      GPUTALLY_OPEN_ATTACH, .ring_size = ring_size };
}

static uint32_t count_readers(int fd)
{
	struct gputally_info info = { .size = sizeof(info) };

	return call(fd, GPUTALLY_IOCTL_GET_INFO, &info) ? 0 : info.out_readers;
}

TEST_F(gpu, ring_is_charged_to_its_opener_until_it_is_unmapped)
{
	struct gputally_stream_open request = attach_with_ring(16 * MIB);

	reader_open(&self->first, NULL);
	prepare_group();
	enter_group();
	reader_open(&self->second, &request);
	close(self->second.fd);
	self->second.fd = -1;
	EXPECT_GE(charged_bytes(), 16 * MIB);
	reader_close(&self->second);
	EXPECT_LT(charged_bytes(), 4 * MIB);
}

TEST_F(gpu, ring_beyond_the_cgroups_limit_is_refused_and_kills_nobody)
{
	struct gputally_stream_open request = attach_with_ring(16 * MIB);

	reader_open(&self->first, NULL);
	prepare_group();
	write_file(GROUP "/memory.max", "8M");
	enter_group();
	EXPECT_REFUSAL(ENOMEM, NONE, open_stream(&request), request);
	EXPECT_EQ(1, count_readers(self->first.fd));

	request = attach_with_ring(MIB);
	reader_open(&self->second, &request);
}

/* How many pages the kernel has allocated since it booted, from all zones. */
static uint64_t pages_allocated(void)
{
	FILE *vmstat = fopen("/proc/vmstat", "r");
	uint64_t sum = 0, value;
	char name[64];

	while (fscanf(vmstat, "%63s %lu", name, &value) == 2)
		sum += strncmp(name, "pgalloc_", strlen("pgalloc_")) ? 0 : value;
	fclose(vmstat);
	return sum;
}

TEST_F(gpu, reader_too_many_is_refused_before_its_ring_is_allocated)
{
	struct gputally_stream_open request = attach_with_ring(1);
	uint64_t before;
	int fds[15];

	reader_open(&self->first, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = open_stream(&request);
	request = attach_with_ring(64 * MIB);
	before = pages_allocated();
	EXPECT_REFUSAL(EBUSY, READERS, open_stream(&request), request);
	EXPECT_LT(pages_allocated() - before, 64 * MIB / 4096);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		close(fds[i]);
}

/* Far beyond memory.high, the kernel slows the child's allocation almost to a halt. */
TEST_F_TIMEOUT(gpu, slow_allocation_of_a_ring_does_not_hold_up_an_unbind, SLOW_TIMEOUT)
{
	struct gputally_stream_open request = attach_with_ring(256 * MIB);
	pid_t child;
	int status;

	reader_open(&self->first, NULL);
	prepare_group();
	write_file(GROUP "/memory.high", "1M");
	child = fork();
	if (!child) {
		enter_group();
		_exit(open_stream(&request) == -EPIPE ? request.out_detail : 99);
	}
	while (count_readers(self->first.fd) < 2 && !waitpid(child, &status, WNOHANG))
		usleep(10000);

	tell_driver("unbind");
	write_file(GROUP "/memory.high", "max");
	waitpid(child, &status, 0);
	EXPECT_EQ(GPUTALLY_END_UNBIND, WEXITSTATUS(status));
	tell_driver("bind");
}

TEST_HARNESS_MAIN
