// SPDX-License-Identifier: MIT
/*
 * A 32-bit client of an AMD GPU, with no C library. It counts GRBM:2 from one SIGSTOP
 * of its own to the end, and exits with the count; or with 1 after a failure.
 */
#include <asm/unistd_32.h>
#include <linux/gputally.h>

#define RING_SIZE	65536
#define O_RDWR		2
#define PROT_READ	1
#define MAP_SHARED	1
#define SIGSTOP		19

static long sys(long number, long a, long b, long c)
{
	long ret;

	asm volatile("int $0x80" : "=a"(ret) : "a"(number), "b"(a), "c"(b), "d"(c) : "memory");
	if (ret < 0 && ret > -4096)
		sys(__NR_exit, 1, 0, 0);
	return ret;
}

static const void *map(long fd, long size, long offset)
{
	long arguments[] = { 0, size, PROT_READ, MAP_SHARED, fd, offset };

	return (const void *)sys(__NR_mmap, (long)arguments, 0, 0);
}

static const struct gputally_amd_event busy = { GPUTALLY_AMD_GRBM, 2 };
static struct gputally_call call = { sizeof(call) };
static struct gputally_stream_open request = {
	sizeof(request), .config = { GPUTALLY_CONFIG_AMD_PMU, 1, .period_ns = 1000000000 },
	.ring_size = RING_SIZE, .amd_topology = { 1, 1, .cu_masks = { { 1 } } },
};

void run(void)
{
	const struct gputally_producer *producer;
	const struct gputally_record *record;
	const char *data;
	long fd, count = 0;
	__u32 tail;

	request.config.entries = (unsigned long)&busy;
	fd = sys(__NR_open, (long)"/dev/gputally1", O_RDWR, 0);
	fd = sys(__NR_ioctl, fd, GPUTALLY_IOCTL_STREAM_OPEN, (long)&request);
	producer = map(fd, 4096, GPUTALLY_MMAP_PRODUCER);
	data = map(fd, RING_SIZE, GPUTALLY_MMAP_DATA);
	tail = producer->head;

	sys(__NR_ioctl, fd, GPUTALLY_IOCTL_START, (long)&call);
	sys(__NR_kill, sys(__NR_getpid, 0, 0, 0), SIGSTOP, 0);
	sys(__NR_ioctl, fd, GPUTALLY_IOCTL_STOP, (long)&call);

	for (; tail != producer->head; tail += record->size) {
		const struct gputally_record_samples *samples;
		const struct gputally_amd_report *report;

		record = (const void *)(data + tail % RING_SIZE);
		if (record->type != GPUTALLY_RECORD_SAMPLES)
			continue;
		samples = (const void *)record;
		report = (const void *)((const char *)samples + samples->reports_offset);
		count = report->values[0];
	}
	sys(__NR_exit, count, 0, 0);
}
