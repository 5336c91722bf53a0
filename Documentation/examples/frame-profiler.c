// SPDX-License-Identifier: MIT
/*
 * What each draw of a frame costs, in each of two contexts, on an Intel GPU under i915.
 *
 *	cc frame-profiler.c $(pkg-config --cflags --libs gputally libdrm)
 *	./a.out /dev/dri/renderD128 0 [METRIC,...]
 *
 * The arguments are the GPU's render node and the N of its /dev/gputallyN. Without metrics
 * it takes the whole built-in set, and the pipeline statistics. A driver would have real
 * draws; these are numbered no-ops, which any GPU runs and the test rig gives a cost.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <gputally.h>
#include <i915_drm.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#define CONTEXTS	2
#define DRAWS		4
#define FRAME		DRAWS	/* the query around them all */
#define BUFFER_SIZE	65536

#define MI_BATCH_BUFFER_END	0x05000000
#define MI_NOOP_WITH_ID		0x00400000

struct buffer {
	struct drm_i915_gem_exec_object2 object;
	void *map;
};

enum { METRICS, STATISTICS, BATCH, BUFFERS };

static struct buffer buffers[BUFFERS];
static struct gputally_pool *pools[BATCH];	/* each in the buffer of its index */
static struct gputally_error error;
static uint32_t *next_dword;
static int drm;

static int check(int ret)
{
	if (ret < 0)
		errx(1, "%s", error.message);
	return ret;
}

static void call(unsigned long request, void *argument, const char *what)
{
	while (ioctl(drm, request, argument))
		if (errno != EINTR && errno != EAGAIN)
			err(1, "%s", what);
}

static struct buffer create_buffer(uint64_t address, uint64_t flags)
{
	struct drm_i915_gem_mmap_offset where = { .flags = I915_MMAP_OFFSET_WC };
	struct drm_i915_gem_create create = { .size = BUFFER_SIZE };
	struct buffer buffer = { { .offset = address, .flags = flags | EXEC_OBJECT_PINNED } };

	call(DRM_IOCTL_I915_GEM_CREATE, &create, "creating a buffer");
	where.handle = create.handle;
	call(DRM_IOCTL_I915_GEM_MMAP_OFFSET, &where, "mapping a buffer");
	buffer.object.handle = create.handle;
	buffer.map = mmap(NULL, BUFFER_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, drm,
			  (off_t)where.offset);
	if (buffer.map == MAP_FAILED)
		err(1, "mapping a buffer");
	return buffer;
}

/* Runs what has been written, and waits, so that the one batch buffer can be used again. */
static void submit(uint32_t context)
{
	struct drm_i915_gem_exec_object2 objects[BUFFERS];
	struct drm_i915_gem_execbuffer2 execute = {
		(uintptr_t)objects, BUFFERS, .flags = I915_EXEC_RENDER, .rsvd1 = context,
	};
	struct drm_i915_gem_wait wait = { buffers[BATCH].object.handle, .timeout_ns = -1 };

	for (int i = 0; i < BUFFERS; i++)
		objects[i] = buffers[i].object;
	*next_dword = MI_BATCH_BUFFER_END;
	call(DRM_IOCTL_I915_GEM_EXECBUFFER2, &execute, "submitting");
	call(DRM_IOCTL_I915_GEM_WAIT, &wait, "waiting");
	next_dword = buffers[BATCH].map;
}

static void draw(int context, int number)
{
	*next_dword++ = MI_NOOP_WITH_ID | (context * DRAWS + number);
}

/* Leaves a dword each for a draw and for the end of the batch. */
static size_t room(void)
{
	return (uint32_t *)buffers[BATCH].map + BUFFER_SIZE / 4 - 2 - next_dword;
}

static void begin(uint32_t query)
{
	for (int i = 0; i < BATCH && pools[i]; i++)
		next_dword += check(gputally_query_begin(pools[i], query, 0, next_dword, room(),
							 &error));
}

static void end(uint32_t query)
{
	for (int i = 0; i < BATCH && pools[i]; i++)
		next_dword += check(gputally_query_end(pools[i], query, next_dword, room(),
						       &error));
}

/* The other context gets the GPU halfway, which the frame's values must not show. */
static void run_frame(const uint32_t *contexts, int context)
{
	int other = (context + 1) % CONTEXTS;

	begin(FRAME);
	for (int number = 0; number < DRAWS; number++) {
		if (number == DRAWS / 2) {
			submit(contexts[context]);
			draw(other, 0);
			submit(contexts[other]);
		}
		begin(number);
		draw(context, number);
		end(number);
	}
	end(FRAME);
	submit(contexts[context]);
}

static void print_header(void)
{
	const struct gputally_metric *metric;

	printf("context,draw,split");
	for (int i = 0; i < BATCH && pools[i]; i++)
		for (size_t n = 0; (metric = gputally_pool_metric(pools[i], n, NULL)); n++)
			printf(",%s", gputally_metric_get(metric, "name"));
	printf("\n");
}

static void print_row(int context, uint32_t query)
{
	const struct gputally_span *span;
	enum gputally_type type;

	printf(query == FRAME ? "%d,frame" : "%d,%u", context, query);
	for (int i = 0; i < BATCH && pools[i]; i++) {
		check(gputally_query_result(pools[i], query, &span, &error));
		if (i == METRICS)
			printf(",%d", !!(span->flags & GPUTALLY_SPAN_SPLIT));
		for (size_t n = 0; gputally_pool_metric(pools[i], n, &type); n++)
			if (span->status[n] != GPUTALLY_STATUS_VALID)
				printf(",");
			else if (type == GPUTALLY_TYPE_INT)
				printf(",%" PRId64, span->values[n].as_int);
			else
				printf(",%.10g", span->values[n].as_float);
	}
	printf("\n");
}

/* The GPU has one lease, and a lease is for one context: so each has it in turn. */
static void profile(const struct gputally_device *device, const struct gputally_set *set,
		    const char *metrics, const uint32_t *contexts, int context)
{
	const struct gputally_stream_options lease = {
		sizeof(lease), .flags = GPUTALLY_STREAM_QUERIES,
		.drm_fd = drm, .drm_context = contexts[context],
	};
	const struct gputally_pool_options options = {
		sizeof(options), .count = DRAWS + 1, .metrics = metrics,
	};
	struct gputally_stream *stream;

	check(gputally_stream_open(device, set, &lease, &stream, &error));
	check(gputally_pool_new(stream, &options, &pools[METRICS], &error));
	if (!metrics)
		check(gputally_pool_new_statistics(gputally_device_target(device), &options,
						   &pools[STATISTICS], &error));
	for (int i = 0; i < BATCH && pools[i]; i++) {
		if (gputally_pool_size(pools[i]) > BUFFER_SIZE)
			errx(1, "the pool does not fit its buffer");
		check(gputally_pool_bind(pools[i], buffers[i].map, buffers[i].object.offset,
					 &error));
	}

	run_frame(contexts, context);
	if (!context)
		print_header();
	for (uint32_t query = 0; query <= FRAME; query++)
		print_row(context, query);

	gputally_pool_free(pools[METRICS]);
	gputally_pool_free(pools[STATISTICS]);
	gputally_stream_close(stream);
}

int main(int argc, char **argv)
{
	struct gputally_catalog *catalog = gputally_catalog_new();
	struct gputally_device *device;
	const struct gputally_set *set;
	uint32_t contexts[CONTEXTS];

	if (argc < 3 || argc > 4 || !catalog)
		errx(2, "usage: frame-profiler RENDER_NODE GPU [METRIC,...]");
	drm = open(argv[1], O_RDWR | O_CLOEXEC);
	if (drm < 0)
		err(1, "%s", argv[1]);
	check(gputally_catalog_add_builtin(catalog, &error));
	check(gputally_device_open((int)strtol(argv[2], NULL, 10), &device, &error));
	set = gputally_catalog_find(catalog, gputally_device_target(device), "Basic");
	if (!set)
		errx(1, "there is no built-in set for this GPU");

	for (int i = 0; i < BUFFERS; i++)
		buffers[i] = create_buffer((i + 1) * BUFFER_SIZE,
					   i == BATCH ? 0 : EXEC_OBJECT_WRITE);
	next_dword = buffers[BATCH].map;
	for (int i = 0; i < CONTEXTS; i++) {
		struct drm_i915_gem_context_create create = {};

		call(DRM_IOCTL_I915_GEM_CONTEXT_CREATE, &create, "creating a context");
		contexts[i] = create.ctx_id;
	}
	for (int i = 0; i < CONTEXTS; i++)
		profile(device, set, argv[3], contexts, i);

	gputally_device_close(device);
	gputally_catalog_free(catalog);
	return 0;
}
