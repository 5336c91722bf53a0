// SPDX-License-Identifier: MIT
/*
 * Prints the core frequency of a Gen12 GPU over ten sampling periods, with
 * ioctls alone. i915's header is needed only to open the lease.
 *
 *	cc raw-ioctl.c $(pkg-config --cflags libdrm)
 *	./a.out /dev/gputally0 /dev/dri/renderD128
 */
#include <err.h>
#include <fcntl.h>
#include <i915_drm.h>
#include <linux/gputally.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define RING_SIZE (1 << 20)

/* The start of a report in GPUTALLY_FORMAT_A32U40_A4U32_B8_C8. */
struct report {
	uint32_t id, timestamp, context, clocks;
};

static int check(int ret, const char *what)
{
	if (ret < 0)
		err(1, "%s", what);
	return ret;
}

/* A disabled i915-perf stream, with the least configuration that i915 accepts. */
static int open_lease(const char *render_node)
{
	static const uint32_t clear_trigger[] = { 0xd920, 0 };
	struct drm_i915_perf_oa_config config = {
		.uuid = "e8a3b1f0-7a11-4000-8000-000000000001",
		.n_boolean_regs = 1,
		.boolean_regs_ptr = (uintptr_t)clear_trigger,
	};
	int drm = check(open(render_node, O_RDWR), render_node);
	uint64_t id = check(ioctl(drm, DRM_IOCTL_I915_PERF_ADD_CONFIG, &config), "ADD_CONFIG");
	uint64_t properties[] = {
		DRM_I915_PERF_PROP_SAMPLE_OA, 1,
		DRM_I915_PERF_PROP_OA_METRICS_SET, id,
		DRM_I915_PERF_PROP_OA_FORMAT, I915_OA_FORMAT_A32u40_A4u32_B8_C8,
	};
	struct drm_i915_perf_open_param parameters = {
		.flags = I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_DISABLED,
		.num_properties = 3,
		.properties_ptr = (uintptr_t)properties,
	};
	int lease = ioctl(drm, DRM_IOCTL_I915_PERF_OPEN, &parameters);

	ioctl(drm, DRM_IOCTL_I915_PERF_REMOVE_CONFIG, &id);
	close(drm);
	return check(lease, "PERF_OPEN");
}

static int open_stream(const char *node_path, const char *render_node)
{
	static const struct gputally_oa_write noa_on = { GPUTALLY_OA_MUX, 0xd04, 0x200 };
	struct gputally_stream_open request = {
		.size = sizeof(request),
		.flags = GPUTALLY_OPEN_LEASE,
		.config = { GPUTALLY_CONFIG_INTEL_OA, 1, (uintptr_t)&noa_on, 1000000, "example" },
		.ring_size = RING_SIZE,
	};
	struct gputally_call call = { .size = sizeof(call) };
	int node = check(open(node_path, O_RDWR), node_path);
	int hold = check(ioctl(node, GPUTALLY_IOCTL_HOLD, &call), "HOLD");
	int stream;

	request.lease_fd = open_lease(render_node);
	stream = ioctl(node, GPUTALLY_IOCTL_STREAM_OPEN, &request);
	if (stream < 0)
		err(1, "STREAM_OPEN: refusal %u, detail %u", request.out_refusal,
		    request.out_detail);
	close(request.lease_fd);	/* or START is refused */
	close(hold);
	return stream;
}

static void *map(void *at, size_t size, int protection, int stream, off_t offset)
{
	at = mmap(at, size, protection, MAP_SHARED | (at ? MAP_FIXED : 0), stream, offset);
	if (at == MAP_FAILED)
		err(1, "mmap");
	return at;
}

/* Twice in a row, so that a record that wraps can be read in one piece. */
static const char *map_data(int stream)
{
	char *data = mmap(NULL, 2UL * RING_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	map(data, RING_SIZE, PROT_READ, stream, GPUTALLY_MMAP_DATA);
	map(data + RING_SIZE, RING_SIZE, PROT_READ, stream, GPUTALLY_MMAP_DATA);
	return data;
}

/* Returns whether ten have been printed. */
static int print_samples(const struct gputally_record_samples *samples, double timestamp_hz)
{
	const char *at = (const char *)samples + samples->reports_offset;
	static struct report last;
	static int printed;

	for (uint32_t i = 0; i < samples->count && printed < 10; i++, at += samples->report_size) {
		const struct report *now = (const struct report *)at;
		uint32_t ticks = now->timestamp - last.timestamp;
		uint32_t clocks = now->clocks - last.clocks;

		if (ticks && (i || !(samples->header.flags & GPUTALLY_SAMPLES_RESTART)))
			printed += printf("%.0f MHz\n", clocks * timestamp_hz / ticks / 1e6) > 0;
		last = *now;
	}
	return printed == 10;
}

int main(int argc, char **argv)
{
	struct gputally_call start = { .size = sizeof(start) };
	struct gputally_info info = { .size = sizeof(info) };
	const struct gputally_producer *producer;
	struct gputally_consumer *consumer;
	const char *data;
	int stream;

	if (argc != 3)
		errx(2, "usage: raw-ioctl /dev/gputallyN /dev/dri/renderDN");
	stream = open_stream(argv[1], argv[2]);
	producer = map(NULL, getpagesize(), PROT_READ, stream, GPUTALLY_MMAP_PRODUCER);
	consumer = map(NULL, getpagesize(), PROT_READ | PROT_WRITE, stream, GPUTALLY_MMAP_CONSUMER);
	data = map_data(stream);
	check(ioctl(stream, GPUTALLY_IOCTL_GET_INFO, &info), "GET_INFO");
	check(ioctl(stream, GPUTALLY_IOCTL_START, &start), "START");

	for (;;) {
		const struct gputally_record *record =
			(const void *)(data + consumer->tail % RING_SIZE);

		while (__atomic_load_n(&producer->head, __ATOMIC_ACQUIRE) == consumer->tail)
			poll(&(struct pollfd){ stream, POLLIN }, 1, -1);
		if (record->type == GPUTALLY_RECORD_END)
			errx(1, "the stream ended for reason %u", producer->end_reason);
		if (record->type == GPUTALLY_RECORD_SAMPLES &&
		    print_samples((const void *)record, (double)info.out_topology.timestamp_hz))
			return 0;	/* exiting stops the capture */
		__atomic_store_n(&consumer->tail, consumer->tail + record->size, __ATOMIC_RELEASE);
	}
}
