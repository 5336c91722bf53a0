// SPDX-License-Identifier: MIT
/* Queries through the driver and the GuC, on both engines and from both sources. */
#include <gputally.h>
#include <kselftest_harness.h>

#include "support/each_gpu.h"
#include "support/gem.h"

#define ROOM		1000
#define STATISTICS_AT	(GEM_SIZE / 2)
#define OAG_DEBUG	"0xdaf8"
#define NO_TRIGGERS	(1 << 14)

/* Cores counts in the shader cores, Pipeline in the 3D stages, and Shared for the whole GT. */
#define SET(chips, registers, cores, pipeline, shared)					\
	"set Test\nchips " chips "\n" registers						\
	"metric Ticks\nvalue GPU_TIME[0]\nmetric Clocks\nvalue GPU_CLOCK[0]\n"		\
	"metric Cores\nvalue " cores "\nmetric Pipeline\nvalue " pipeline "\n"		\
	"metric Shared\nvalue " shared "\n"
#define LANE_0_IN_B0									\
	"registers mux\n0xd04 = 0x200\n0x9888 = 0x1\n"					\
	"registers boolean\n0xd940 = 0x8\n0xd944 = 0xfffe\n"

static const char sets[] = "gputally-catalog 1\n"
	SET("gen12", LANE_0_IN_B0 "registers flex\n0xe458 = 0x804704\n0xe558 = 0xa04904\n",
	    "A[7] + A[8] + A[9] + A[10]", "A[1]", "B[0] + C[7]")
	SET("gen12.5", LANE_0_IN_B0 "registers flex\n0xe458 = 0x4\n",
	    "A[7]", "A[1]", "B[0] + A[36] + A[37]")
	SET("xe2 xe3 xe3p", "registers boolean\n0x13000 = 0x605\n"
	    "0x13300 = 0x5a00\n0x13500 = 0x5a00\n0x13700 = 0x5a00\n"
	    "0x13308 = 0x4405\n0x13508 = 0x4405\n0x13708 = 0x4405\n",
	    "PEC[0]", "PEC[33]", "PEC[32]");

/* On every chip, these add 6 and 600 to Shared. */
#define SHARED_6	"busy=6 lane0=1 c7=5 memory_reads=2 memory_writes=3"
#define SHARED_600	"busy=600 lane0=100 c7=500 memory_reads=200 memory_writes=300"
#define ALL_LOST	"? ? ? ? ?"

FIXTURE(queries) {
	struct gem gem;
	struct gputally_catalog *catalog;
	struct gputally_device *device;
	struct gputally_stream *stream;
	struct gputally_pool *pools[2];	/* of metrics, and of statistics */
	uint32_t context;
	const struct gputally_span *span;
	struct gputally_error error;
	bool from_driver;
};

FIXTURE_VARIANT(queries) {
	bool from_driver;
};

FIXTURE_VARIANT_ADD(queries, module) { false };
FIXTURE_VARIANT_ADD(queries, drm) { true };

static bool is(FIXTURE_DATA(queries) * self, const char *key, const char *value)
{
	return !strcmp(gputally_target_get(gputally_device_target(self->device), key), value);
}

static bool has_compute_engine(FIXTURE_DATA(queries) * self)
{
	return !is(self, "family", "gen12");
}

static bool can_only_poll(FIXTURE_DATA(queries) * self)
{
	return !self->from_driver && gpu_id() >> 8 == 0x7d && is(self, "driver", "i915");
}

FIXTURE_SETUP(queries)
{
	self->from_driver = variant->from_driver;
	self->catalog = gputally_catalog_new();
	ASSERT_EQ(0, gputally_catalog_add(self->catalog, "test", sets, strlen(sets), NULL));
	gem_open(&self->gem, test_gpu);
	ASSERT_EQ(0, self->from_driver ?
		     gputally_device_open_drm(drm_index(test_gpu), &self->device, NULL) :
		     gputally_device_open(test_gpu, &self->device, NULL));
	model("report-switches 1");
	model("draw 2 5000 eu_active=999 vs=999 vertices=999 cs_invocations=999 " SHARED_600);
}

FIXTURE_TEARDOWN(queries)
{
	/* The end of a driver's stream waits for one more report. */
	model("free-run 1");
	gputally_pool_free(self->pools[0]);
	gputally_pool_free(self->pools[1]);
	gputally_stream_close(self->stream);
	model("free-run 0");
	model("report-switches 0");
	model("rival 1 0");
	model("rival-engine 1 same");
	EXPECT_EQ(0, model_get("violations"));
}

static const struct gputally_set *test_set(FIXTURE_DATA(queries) * self)
{
	return gputally_catalog_find(self->catalog, gputally_device_target(self->device), "Test");
}

static int open_on(FIXTURE_DATA(queries) * self, uint32_t context)
{
	const struct gputally_stream_options options = {
		sizeof(options), .flags = GPUTALLY_STREAM_QUERIES,
		.drm_fd = self->gem.fd, .drm_context = context,
	};

	self->context = context;
	return gputally_stream_open(self->device, test_set(self), &options, &self->stream,
				    &self->error);
}

static int add_statistics(FIXTURE_DATA(queries) * self, enum gputally_queue queue)
{
	const struct gputally_pool_options options = { sizeof(options), 4, queue };

	return gputally_pool_new_statistics(gputally_device_target(self->device), &options,
					    &self->pools[1], &self->error) ?:
	       gputally_pool_bind(self->pools[1], (char *)self->gem.memory + STATISTICS_AT,
				  GEM_ADDRESS + STATISTICS_AT, &self->error);
}

static int add_metrics(FIXTURE_DATA(queries) * self, enum gputally_queue queue)
{
	const struct gputally_pool_options options = { sizeof(options), 4, queue };
	int ret = gputally_pool_new(self->stream, &options, &self->pools[0], &self->error) ?:
		  gputally_pool_bind(self->pools[0], self->gem.memory, GEM_ADDRESS, &self->error);

	model("wire-loaded");
	return ret;
}

/*
 * "(0 d1 )0 ;": begin query 0 of each pool, draw 1, end the query, and submit. "R" and "C" submit
 * to a new context on the render or the compute engine instead.
 */
static void run(FIXTURE_DATA(queries) * self, const char *steps)
{
	struct gem *gem = &self->gem;

	for (; *steps; steps++) {
		uint32_t number = steps[1] - '0';

		for (size_t i = 0; i < ARRAY_SIZE(self->pools); i++)
			if (self->pools[i] && *steps == '(')
				gem->next += gputally_query_begin(self->pools[i], number, 0,
								  gem->next, ROOM, NULL);
			else if (self->pools[i] && *steps == ')')
				gem->next += gputally_query_end(self->pools[i], number, gem->next,
								ROOM, NULL);
		if (*steps == 'd')
			*gem->next++ = GEM_DRAW(number);
		else if (*steps == ';')
			gem_submit(gem, self->context);
		else if (*steps == 'R' || *steps == 'C')
			gem_submit(gem, gem_create_context_on(gem, *steps == 'C'));
	}
	/* A driver holds its newest report back until the timer's next. */
	if (self->from_driver)
		run_periods(64, "");
}

static const char *values(FIXTURE_DATA(queries) * self, struct gputally_pool *pool, uint32_t query)
{
	static char text[256];
	char *end = text;

	if (gputally_query_result(pool, query, &self->span, &self->error))
		return self->error.message;
	for (size_t i = 0; gputally_pool_metric(pool, i, NULL); i++)
		if (self->span->status[i] == GPUTALLY_STATUS_VALID)
			end += sprintf(end, " %ld", self->span->values[i].as_int);
		else
			end += sprintf(end, self->span->status[i] == GPUTALLY_STATUS_NA ? " n/a" :
											  " ?");
	return text + 1;
}

#define EXPECT_IN(pool, query, expected, expected_flags)			\
	do {									\
		const char *got = values(self, self->pools[pool], query);	\
										\
		EXPECT_STREQ(expected, got);					\
		EXPECT_EQ(expected_flags, self->span ? self->span->flags : -1);	\
	} while (0)
#define EXPECT_QUERY(...)	EXPECT_IN(0, __VA_ARGS__)
#define EXPECT_STATISTICS(query, expected)	EXPECT_IN(1, query, expected, 0)

#define EXPECT_REFUSAL(code, text, call)						\
	do {										\
		EXPECT_EQ(-(code), call);						\
		EXPECT_NE(NULL, strstr(self->error.message, text))			\
			TH_LOG("%s", self->error.message);				\
	} while (0)

static void check_mdapi(struct __test_metadata *_metadata, FIXTURE_DATA(queries) * self)
{
	bool is_gen12 = is(self, "family", "gen12"), is_gen12_5 = is(self, "family", "gen12.5");
	uint64_t mdapi[880 / 8];

	ASSERT_EQ(is_gen12 ? 672 : is_gen12_5 ? 688 : 880,
		  gputally_mdapi_from_query(self->pools[0], 0, mdapi, sizeof(mdapi), NULL));
	EXPECT_EQ(is_gen12_5 ? 31250 : 62500, mdapi[0]);
	EXPECT_EQ(80000, mdapi[1]);
	EXPECT_EQ(4, mdapi[2 + (is_gen12 || is_gen12_5 ? 1 : 33)]);
	if (is_gen12_5)
		EXPECT_EQ(0, memcmp(mdapi + 304 / 8, (uint64_t[]){ 2, 3, 1 }, 24));
	EXPECT_EQ(1200000000, mdapi[(is_gen12 ? 520 : is_gen12_5 ? 536 : 728) / 8]);
}

static void check_other_engines(struct __test_metadata *_metadata, FIXTURE_DATA(queries) * self)
{
	char bytes[880];

	run(self, "(0 d1 ; d2 C d1 )0 ;");
	EXPECT_QUERY(0, "2400 160000 56 8 12", GPUTALLY_SPAN_SPLIT);

	model("rival 1 1 eu_active=500 " SHARED_600);
	model("rival-engine 1 other");
	run(self, "(0 d1 )0 ;");
	EXPECT_QUERY(0, "1200 80000 28 4 n/a", GPUTALLY_SPAN_OVERLAPPED);
	EXPECT_REFUSAL(ENODATA, "are n/a",
		       gputally_mdapi_from_query(self->pools[0], 0, bytes, sizeof(bytes),
						 &self->error));

	model("rival 1 1 " SHARED_600);
	model("rival-engine 1 copy");
	run(self, "(0 d1 )0 (1 d2 )1 ;");
	EXPECT_QUERY(0, "1200 80000 28 4 n/a", GPUTALLY_SPAN_OVERLAPPED);
	EXPECT_QUERY(1, "5000 312500 999 999 600", 0);
	model("rival-engine 1 same");
}

TEST_F(queries, each_draw_costs_what_was_scripted)
{
	uint32_t context = gem_create_context(&self->gem);

	if (can_only_poll(self)) {
		EXPECT_REFUSAL(ENOTSUP, "use gputally_device_open_drm()", open_on(self, context));
		return;
	}
	ASSERT_EQ(0, open_on(self, context) ?: add_metrics(self, GPUTALLY_QUEUE_GRAPHICS) ?:
		     add_statistics(self, GPUTALLY_QUEUE_GRAPHICS))
		TH_LOG("%s", self->error.message);
	model("draw 1 1200 clocks=80000 eu_active=28 vs=4 vertices=4 %s " SHARED_6,
	      "ia_vertices=3 ps_invocations=5");

	run(self, "d2 (0 d1 )0 d2 ;");
	EXPECT_QUERY(0, "1200 80000 28 4 6", 0);
	EXPECT_STATISTICS(0, "3 0 0 0 0 0 0 5 0 0 0");
	check_mdapi(_metadata, self);

	model("rival 1 9000000 eu_active=500 vs=500 vertices=500 " SHARED_600);
	run(self, "(0 (1 d1 )1 ; d2 R (2 d1 )0 ; d2 R )2 ;");
	EXPECT_QUERY(1, "1200 80000 28 4 6", GPUTALLY_SPAN_SPLIT);
	EXPECT_QUERY(0, "2400 160000 56 8 12", GPUTALLY_SPAN_SPLIT);
	EXPECT_QUERY(2, "1200 80000 28 4 6", GPUTALLY_SPAN_SPLIT);
	EXPECT_STATISTICS(0, "6 0 0 0 0 0 0 10 0 0 0");
	if (has_compute_engine(self))
		check_other_engines(_metadata, self);

	run(self, "(0 d2 )0 R");
	EXPECT_REFUSAL(EXDEV, "in another context",
		       gputally_query_result(self->pools[0], 0, &self->span, &self->error));

	/* The report of the switch away is dropped, and no periodic one shows a gap. */
	model("align 8388608");
	run(self, "(3 d2 ;");
	model("drop 1");
	run(self, "d2 R d2 )3 ;");
	EXPECT_QUERY(3, ALL_LOST, GPUTALLY_SPAN_LOST);
	run(self, "(3 d2 )3 ;");
	EXPECT_QUERY(3, "5000 312500 999 999 600", 0);

	if (has_compute_engine(self) && is(self, "driver", "i915")) {
		gputally_pool_free(self->pools[0]);
		EXPECT_REFUSAL(ENOTSUP, "i915 lets no compute engine read",
			       add_metrics(self, GPUTALLY_QUEUE_COMPUTE));
	}
}

TEST_F(queries, each_kernel_costs_what_was_scripted)
{
	if (!has_compute_engine(self)) {
		EXPECT_REFUSAL(ENOTSUP, "has no compute engine",
			       add_statistics(self, GPUTALLY_QUEUE_COMPUTE));
		return;
	}
	model("draw 1 1200 clocks=80000 eu_active=28 cs_invocations=64 " SHARED_6);
	self->context = gem_create_context_on(&self->gem, GEM_COMPUTE);
	ASSERT_EQ(0, add_statistics(self, GPUTALLY_QUEUE_COMPUTE));
	run(self, "d2 (0 d1 ; d2 C d1 )0 ;");
	EXPECT_STATISTICS(0, "0 0 0 0 0 0 0 0 0 0 128");
	if (can_only_poll(self))
		return;
	if (is(self, "driver", "i915")) {
		EXPECT_REFUSAL(ENOTSUP, "i915 counts only for the render engine,",
			       open_on(self, self->context));
		return;
	}

	ASSERT_EQ(0, open_on(self, self->context) ?: add_metrics(self, GPUTALLY_QUEUE_COMPUTE))
		TH_LOG("%s", self->error.message);
	run(self, "d2 (0 (1 d1 )1 ; d2 C d2 R d1 )0 d2 ;");
	EXPECT_QUERY(1, "1200 80000 28 0 6", 0);
	EXPECT_QUERY(0, "2400 160000 56 0 12", GPUTALLY_SPAN_SPLIT);

	/* The stream's queue runs alone, so a rival on the render engine takes turns with it. */
	model("rival 1 9000000 eu_active=500 vs=500 vertices=500 " SHARED_600);
	run(self, "(0 d1 )0 ;");
	model("rival-engine 1 other");
	run(self, "(1 d1 )1 ; (2 d1 )2 C");
	EXPECT_QUERY(0, "1200 80000 28 0 6", GPUTALLY_SPAN_SPLIT);
	EXPECT_QUERY(1, "1200 80000 28 0 6", GPUTALLY_SPAN_SPLIT);
	EXPECT_QUERY(2, "1200 80000 n/a n/a n/a", GPUTALLY_SPAN_OVERLAPPED);

	model("rival 1 1 " SHARED_600);
	model("rival-engine 1 copy");
	run(self, "(0 d1 )0 ; (1 d2 ; d2 )1 C");
	EXPECT_QUERY(0, "1200 80000 28 0 n/a", GPUTALLY_SPAN_OVERLAPPED);
	EXPECT_REFUSAL(EXDEV, "in another context",
		       gputally_query_result(self->pools[0], 1, &self->span, &self->error));

	/* Longer than a 32-bit counter takes to wrap; then one whose triggers are dropped. */
	model("draw 3 200000000 clocks=12000000000 eu_active=9000000000");
	run(self, "(0 d3 )0 ;");
	EXPECT_QUERY(0, "200000000 12000000000 9000000000 0 0", 0);
	model("drop 4");
	run(self, "(0 d2 )0 ;");
	EXPECT_QUERY(0, ALL_LOST, GPUTALLY_SPAN_LOST);
}

TEST_F(queries, contexts_that_cannot_be_measured_are_refused)
{
	bool is_xe = is(self, "driver", "xe");

	if (can_only_poll(self)) {
		EXPECT_REFUSAL(ENOTSUP, "can only poll", open_on(self, 99));
		return;
	}
	EXPECT_REFUSAL(ENOENT, is_xe ? "has no exec queue 99" : "has no context 99",
		       open_on(self, 99));
	if (is_xe)
		EXPECT_REFUSAL(ENOENT, "has no exec queue 0", open_on(self, 0));
	EXPECT_REFUSAL(ENOTSUP, "counts only for the render engine",
		       open_on(self, gem_create_context_on(&self->gem, GEM_COPY)));
	if (self->from_driver || !has_compute_engine(self))
		return;

	/* Nor can any context trigger reports in a stream that is not for queries. */
	ASSERT_EQ(0, gputally_stream_open(self->device, test_set(self), NULL, &self->stream, NULL));
	model("free-run 1");
	ASSERT_EQ(0, gputally_stream_start(self->stream, NULL));
	EXPECT_EQ(NO_TRIGGERS, model_get(OAG_DEBUG) & NO_TRIGGERS);
}

int main(int argc, char **argv)
{
	return run_on_each_gpu(argc, argv);
}
