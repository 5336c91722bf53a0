// SPDX-License-Identifier: MIT
/*
 * What each draw of a frame costs, in each of two contexts, on an Intel GPU under i915 or xe.
 *
 *	cc frame-profiler.c $(pkg-config --cflags --libs gputally libdrm)
 *	./a.out /dev/dri/renderD128 0 [METRIC,...]
 *
 * The arguments are the GPU's render node and the N of its /dev/gputallyN. Without metrics
 * it takes the whole built-in set, and the pipeline statistics. A driver would have real
 * draws; these are numbered no-ops, which any GPU runs and the test rig gives a cost.
 */
#include <fcntl.h>
#include <gputally.h>
#include <inttypes.h>
#include <stdlib.h>

#include "frame-profiler-drm.h"

#define CONTEXTS	2
#define DRAWS		4
#define FRAME		DRAWS	/* the query around them all */

#define MI_BATCH_BUFFER_END	0x05000000
#define MI_NOOP_WITH_ID		0x00400000

enum { METRICS, STATISTICS, BATCH };

static const struct driver *driver;
static void *buffers[BUFFERS];
static struct gputally_pool *pools[BATCH];	/* each in the buffer of its index */
static struct gputally_error error;
static uint32_t *next_dword;

static int check(int ret)
{
	if (ret < 0)
		errx(1, "%s", error.message);
	return ret;
}

/* Runs what has been written, and waits, so that the one batch buffer can be used again. */
static void submit(uint32_t context)
{
	*next_dword = MI_BATCH_BUFFER_END;
	driver->submit(context);
	next_dword = buffers[BATCH];
}

static void draw(int context, int number)
{
	*next_dword++ = MI_NOOP_WITH_ID | (context * DRAWS + number);
}

/* Leaves a dword each for a draw and for the end of the batch. */
static size_t room(void)
{
	return (uint32_t *)buffers[BATCH] + BUFFER_SIZE / 4 - 2 - next_dword;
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
		check(gputally_pool_bind(pools[i], buffers[i], BUFFER_ADDRESS(i), &error));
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

/* Queries need the reports of context switches. Where the module gets none, the driver does. */
static struct gputally_device *open_device(const char *render_node, int index)
{
	struct gputally_info info = { .size = sizeof(info) };
	const char *name = strstr(render_node, "renderD");
	struct gputally_device *device;

	if (!gputally_device_open(index, &device, &error) &&
	    !gputally_device_info(device, &info, &error) &&
	    (info.out_modes & 1 << GPUTALLY_MODE_LEASE))
		return device;
	gputally_device_close(device);
	if (!name)
		errx(1, "%s is not a render node", render_node);
	index = (int)strtol(name + strlen("renderD"), NULL, 10) - 128;
	check(gputally_device_open_drm(index, &device, &error));
	return device;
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
	device = open_device(argv[1], (int)strtol(argv[2], NULL, 10));
	set = gputally_catalog_find(catalog, gputally_device_target(device), "Basic");
	if (!set)
		errx(1, "there is no built-in set for this GPU");

	driver = find_driver(gputally_target_get(gputally_device_target(device), "driver") ?: "");
	for (int i = 0; i < BUFFERS; i++)
		buffers[i] = create_buffer(driver, i);
	next_dword = buffers[BATCH];
	for (int i = 0; i < CONTEXTS; i++)
		contexts[i] = driver->create_context();
	for (int i = 0; i < CONTEXTS; i++)
		profile(device, set, argv[3], contexts, i);

	gputally_device_close(device);
	gputally_catalog_free(catalog);
	return 0;
}
