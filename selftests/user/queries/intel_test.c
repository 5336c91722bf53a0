// SPDX-License-Identifier: MIT
/* Intel's queries, through i915's execbuffer. */
#include <gputally.h>
#include <kselftest_harness.h>

#include "support/gem.h"
#include "support/guest.h"

#define SKYLAKE		0
#define TIGER_LAKE	1
#define NOPID		0x2094
#define TIMESTAMP	0x2358
#define ROOM		1000

#define tell(format, ...)	model("@%d " format, variant->gpu, ##__VA_ARGS__)

/* B0 counts the clocks in which lane 0 is high. */
#define SET(chips, format, mux, compare, mask)							\
	"set Test\nchips " chips "\n" format "registers mux\n" mux "\n0x9888 = 0x1\n"		\
	"registers boolean\n" compare " = 0x8\n" mask " = 0xfffe\n"				\
	"metric Ticks\nvalue GPU_TIME[0]\nmetric Clocks\nvalue GPU_CLOCK[0]\n"			\
	"metric Vs\nvalue A[1]\nmetric Barriers\nvalue A[35]\n"					\
	"metric Lane\nvalue B[0]\nmetric Noa\nvalue C[7]\n"					\
	"metric Perfcnt\nwhen $QueryMode\nvalue PERFCNT[0] + 1000 * PERFCNT[1]\n"

static const char sets[] = "gputally-catalog 1\n"
	SET("gen9", "", "0x9840 = 0x80\n0x91bc = 0xe0500000", "0x2770", "0x2774")
	SET("gen12", "format A32u40_A4u32_B8_C8\n", "0xd04 = 0x200", "0xd940", "0xd944");

FIXTURE(intel) {
	struct gem gem;
	uint32_t context;
	struct gputally_catalog *catalog;
	const struct gputally_set *set;
	struct gputally_device *device;
	struct gputally_stream_options options;
	struct gputally_stream *stream;
	struct gputally_pool *pool;
	const struct gputally_span *span;
};

FIXTURE_VARIANT(intel) {
	int gpu;
	uint64_t hz;
	const char *whole;	/* draw 1's values */
};

FIXTURE_VARIANT_ADD(intel, skylake) { SKYLAKE, 12000000, "1200 80000 3 4 5 6 8700" };
FIXTURE_VARIANT_ADD(intel, tiger_lake) { TIGER_LAKE, 19200000, "1200 80000 3 4 5 6 n/a" };

static int open_on_context(FIXTURE_DATA(intel) * self, struct gputally_stream **stream)
{
	return gputally_stream_open(self->device, self->set, &self->options, stream, NULL);
}

FIXTURE_SETUP(intel)
{
	static const uint32_t registers[] = { NOPID, TIMESTAMP };
	struct gputally_pool_options options = { sizeof(options), 3, 0, NULL, registers, 2 };

	tell("report-switches 1");
	tell("draw 1 1200 clocks=80000 vs=3 barriers=4 lane0=5 c7=6 perfcnt0=700 perfcnt1=8");
	tell("rival 1 0");
	tell("draw 2 5000 clocks=999 vs=999 barriers=999 lane0=999 c7=999 perfcnt0=999");

	gem_open(&self->gem, variant->gpu);
	self->context = gem_create_context(&self->gem);
	self->catalog = gputally_catalog_new();
	ASSERT_EQ(0, gputally_catalog_add(self->catalog, "test", sets, strlen(sets), NULL));
	ASSERT_EQ(0, gputally_device_open(variant->gpu, &self->device, NULL));
	self->set = gputally_catalog_find(self->catalog, gputally_device_target(self->device),
					  "Test");
	self->options = (struct gputally_stream_options){
		sizeof(self->options), .flags = GPUTALLY_STREAM_QUERIES,
		.drm_fd = self->gem.fd, .drm_context = self->context,
	};
	ASSERT_EQ(0, open_on_context(self, &self->stream));
	ASSERT_EQ(0, gputally_pool_new(self->stream, &options, &self->pool, NULL));
	ASSERT_EQ(0, gputally_pool_bind(self->pool, self->gem.memory, GEM_ADDRESS, NULL));
	tell("wire-loaded");
}

FIXTURE_TEARDOWN(intel)
{
	gputally_pool_free(self->pool);
	gputally_stream_close(self->stream);
	tell("ratios 72 72");
	EXPECT_EQ(0, atoi(tell("get violations")));
}

/* "(0 d1 )0 ;": begin query 0, draw 1, end it, submit. With "!", in a new context instead. */
static void run(FIXTURE_DATA(intel) * self, const char *steps)
{
	struct gem *gem = &self->gem;

	for (; *steps; steps++) {
		uint32_t number = steps[1] - '0';

		if (*steps == '(')
			gem->next += gputally_query_begin(self->pool, number, 0, gem->next, ROOM,
							  NULL);
		else if (*steps == ')')
			gem->next += gputally_query_end(self->pool, number, gem->next, ROOM, NULL);
		else if (*steps == 'd')
			*gem->next++ = 1 << 22 | number;
		else if (*steps == ';' || *steps == '!')
			gem_submit(gem, *steps == ';' ? self->context : gem_create_context(gem));
	}
}

static const char *values(FIXTURE_DATA(intel) * self, uint32_t query)
{
	static struct gputally_error error;
	static char text[256];
	char *end = text;

	if (gputally_query_result(self->pool, query, &self->span, &error))
		return error.message;
	for (size_t i = 0; gputally_pool_metric(self->pool, i, NULL); i++)
		if (self->span->status[i] == GPUTALLY_STATUS_VALID)
			end += sprintf(end, " %ld", self->span->values[i].as_int);
		else
			end += sprintf(end, self->span->status[i] == GPUTALLY_STATUS_NA ? " n/a" :
											  " ?");
	return text + 1;
}

#define ALL_LOST "? ? ? ? ? ? ?"

#define EXPECT_QUERY(query, expected, expected_flags)				\
	do {									\
		const char *got = values(self, query);				\
										\
		ASSERT_STREQ(expected, got);					\
		EXPECT_EQ(expected_flags, self->span->flags);			\
	} while (0)

TEST_F(intel, a_query_has_all_counters_and_registers_also_as_mdapi)
{
	uint64_t mdapi[672 / 8], start = strtoull(tell("get time"), NULL, 10) + 5000;

	tell("ratios 60 66");
	run(self, "d2 (1 d1 )1 d2 ;");
	EXPECT_QUERY(1, variant->whole, 0);
	EXPECT_EQ(1, self->span->id);
	EXPECT_EQ(start * 1000000000 / variant->hz, self->span->start_ns);
	EXPECT_EQ((start + 1200) * 1000000000 / variant->hz, self->span->end_ns);
	EXPECT_EQ(80000 * variant->hz / 1200, self->span->frequency_hz);
	EXPECT_EQ(0, memcmp(self->span->registers, (uint32_t[]){ 2, 1, start, start + 1200 }, 16));

	EXPECT_EQ(672, gputally_mdapi_from_query(self->pool, 1, NULL, 0, NULL));
	EXPECT_EQ(-ENOSPC, gputally_mdapi_from_query(self->pool, 1, mdapi, 671, NULL));
	ASSERT_EQ(672, gputally_mdapi_from_query(self->pool, 1, mdapi, 672, NULL));
	EXPECT_EQ(1200 * 1000000000ULL / variant->hz, mdapi[0]);
	EXPECT_EQ(80000, mdapi[8 / 8]);
	EXPECT_EQ(3, mdapi[16 / 8 + 1]);
	EXPECT_EQ(4, mdapi[16 / 8 + 35]);
	EXPECT_EQ(5, mdapi[304 / 8]);
	EXPECT_EQ(6, mdapi[304 / 8 + 15]);
	EXPECT_EQ(start * 1000000000 / variant->hz, mdapi[432 / 8]);
	EXPECT_EQ(1000000000, mdapi[480 / 8]);
	EXPECT_EQ(1100000000, mdapi[488 / 8]);
	EXPECT_EQ(variant->gpu == SKYLAKE ? 700 : 0, mdapi[496 / 8]);
	EXPECT_EQ(0, mdapi[512 / 8]);
	EXPECT_EQ(1100000000, mdapi[520 / 8]);
	EXPECT_EQ(1200, mdapi[536 / 8 + 1]);
}

TEST_F(intel, other_contexts_are_taken_out_of_every_counter)
{
	uint32_t mdapi[672 / 4];

	tell("rival 1 9000000 vs=50 barriers=50 lane0=50 c7=50 perfcnt0=50");
	run(self, "(0 (1 d1 )1 ; d2 ! (2 d1 )0 ;");
	tell("ratios 72 30");
	run(self, "d2 ! )2 ;");
	EXPECT_QUERY(1, "1200 80000 3 4 5 6 n/a", GPUTALLY_SPAN_SPLIT);
	EXPECT_QUERY(0, "2400 160000 6 8 10 12 n/a", GPUTALLY_SPAN_SPLIT);
	EXPECT_QUERY(2, "1200 80000 3 4 5 6 n/a",
		     GPUTALLY_SPAN_SPLIT | GPUTALLY_SPAN_FREQUENCY_CHANGED);
	ASSERT_EQ(672, gputally_mdapi_from_query(self->pool, 2, mdapi, 672, NULL));
	EXPECT_EQ(1, mdapi[512 / 4]);
	EXPECT_EQ(1, mdapi[516 / 4]);
}

TEST_F(intel, a_reused_query_is_not_ready_until_it_has_run_again)
{
	EXPECT_FALSE(gputally_query_ready(self->pool, 0));
	run(self, "(0 d2 )0 ;");
	EXPECT_TRUE(gputally_query_ready(self->pool, 0));
	run(self, "(0 d1");
	EXPECT_FALSE(gputally_query_ready(self->pool, 0));
	run(self, ";");
	EXPECT_EQ(-EAGAIN, gputally_query_result(self->pool, 0, &self->span, NULL));
	run(self, ")0 ;");
	EXPECT_QUERY(0, variant->whole, 0);

	/* A begin that is never submitted */
	run(self, "(0");
	self->gem.next = self->gem.batch;
	run(self, ")0 ;");
	EXPECT_EQ(-ENODATA, gputally_query_result(self->pool, 0, &self->span, NULL));
}

TEST_F(intel, long_queries_are_exact_or_lost)
{
	/* Ten seconds, and then longer than a report's timestamp takes to wrap. */
	tell("draw 3 %lu clocks=12000000000 vs=1 barriers=9000000000", 10 * variant->hz);
	run(self, "(0 d3 )0 (1 d1 )1 ;");
	tell("run 5000000000");
	EXPECT_QUERY(1, variant->whole, 0);
	if (variant->gpu == SKYLAKE)
		EXPECT_QUERY(0, "120000000 12000000000 1 9000000000 0 0 0", 0);
	else
		EXPECT_QUERY(0, ALL_LOST, GPUTALLY_SPAN_LOST);
}

TEST_F(intel, what_the_stream_did_not_see_is_lost)
{
	char bytes[672];

	/* The switches to a rival and back are dropped; the timer's gap gives that away. */
	tell("rival 1 9000000 vs=50");
	run(self, "(0 d2 ;");
	tell("drop 8");
	run(self, "d1 )0 ;");
	tell("run 9000000");
	EXPECT_QUERY(0, ALL_LOST, GPUTALLY_SPAN_LOST);
	EXPECT_EQ(-ENODATA, gputally_mdapi_from_query(self->pool, 0, bytes, sizeof(bytes), NULL));

	tell("rival 1 0");
	run(self, "(0 d1 )0 d2 (1 d1 ;");
	ASSERT_EQ(0, gputally_stream_stop(self->stream, NULL));
	run(self, "d1 (2 d1 )2 d1 ;");
	ASSERT_EQ(0, gputally_stream_start(self->stream, NULL));
	run(self, ")1 ;");
	EXPECT_QUERY(1, ALL_LOST, GPUTALLY_SPAN_LOST);
	EXPECT_QUERY(2, ALL_LOST, GPUTALLY_SPAN_LOST);
	ASSERT_EQ(0, gputally_stream_end(self->stream, NULL));
	EXPECT_QUERY(0, variant->whole, 0);
	EXPECT_EQ(-EPIPE, gputally_query_begin(self->pool, 0, 0, self->gem.next, ROOM, NULL));
}

TEST_F(intel, misuse_is_refused)
{
	int length = gputally_query_begin(self->pool, 0, 0, NULL, 0, NULL);
	struct gputally_stream *second;
	struct gputally_pool *pool;

	EXPECT_EQ(-ENOSPC, gputally_query_begin(self->pool, 0, 0, self->gem.next, length - 1,
						NULL));
	EXPECT_EQ(-EINVAL, gputally_query_end(self->pool, 0, self->gem.next, ROOM, NULL));
	EXPECT_EQ(-EINVAL, gputally_query_begin(self->pool, 3, 0, NULL, 0, NULL));
	EXPECT_EQ(-ENOTSUP, gputally_query_begin(self->pool, 0, GPUTALLY_QUERY_ACCUMULATE, NULL, 0,
						 NULL));
	run(self, "(0 d1 )0 !");
	EXPECT_EQ(-EXDEV, gputally_query_result(self->pool, 0, &self->span, NULL));

	EXPECT_EQ(-EBUSY, open_on_context(self, &second));
	ASSERT_EQ(0, gputally_stream_attach(self->device, NULL, &second, NULL));
	EXPECT_EQ(-EINVAL, gputally_pool_new(second, NULL, &pool, NULL));
	gputally_stream_close(second);
	ASSERT_EQ(0, gputally_stream_configure(self->stream, self->set, NULL, NULL));
	EXPECT_EQ(-ESTALE, gputally_pool_new(self->stream, NULL, &pool, NULL));

	gputally_stream_end(self->stream, NULL);
	self->options.drm_context = 99;
	EXPECT_EQ(-ENOENT, open_on_context(self, &second));
	self->options.drm_fd = open_render_node(!variant->gpu);
	EXPECT_EQ(-EBADF, open_on_context(self, &second));
}

TEST_HARNESS_MAIN
