// SPDX-License-Identifier: MIT
/* Spans, markers, turns, raw reports and maxima, on made-up reports. */
#include <kselftest_harness.h>

#include "support/synthetic.h"

#define PERIOD	192	/* ticks: 10 us */
#define BEGIN	GPUTALLY_MARK_BEGIN
#define END	GPUTALLY_MARK_END

static struct bench bench;

static const char catalog[] = SET_START
	"metric Threads\nvalue A[1]\nmax 2 * GPU_CLOCK[0]\n"
	"metric Busy\nvalue 100 * A[0] / GPU_CLOCK[0]\n";

static void pass(uint64_t threads)
{
	bench.now.time += PERIOD;
	bench.now.clocks += 10000;
	bench.now.a[0] += 2500;
	bench.now.a[1] += threads;
	bench_sample(&bench);
}

static int run(uint64_t threads)
{
	pass(threads);
	return bench_flush(&bench, 0);
}

static int begin_with(uint64_t flags)
{
	struct gputally_calc_options options = { sizeof(options), .flags = flags };
	int ret = bench_load(&bench, catalog, NULL);

	gputally_calc_free(bench.calc);
	bench.now.time = UINT32_MAX - 1000;
	bench.now.a[1] = (1ULL << 40) - 5;
	return ret ?: gputally_calc_new(gputally_catalog_set(bench.catalog, 0), bench.target,
					&options, &bench.calc, NULL) ?: run(0);
}

/* @after is in ticks since the last report. */
static int edge(uint16_t flags, uint64_t ended, uint64_t begun, uint64_t after, const char *name)
{
	struct gputally_record_edge record = {
		{ GPUTALLY_RECORD_EDGE, flags, sizeof(record) },
		{ .gpu_time = bench.now.time + after }, begun, ended,
	};

	snprintf(record.name, sizeof(record.name), "%s", name ?: "");
	return bench_feed(&bench, &record.header);
}

static int end_stream(void)
{
	struct gputally_record_end end = { { GPUTALLY_RECORD_END, 0, sizeof(end) }, 1 };

	return bench_feed(&bench, &end.header);
}

static int configure(uint32_t generation)
{
	struct gputally_record_config config = {
		{ GPUTALLY_RECORD_CONFIG, 0, sizeof(config) }, generation, 1, 10000,
	};

	return bench_feed(&bench, &config.header);
}

static const struct gputally_span *next_span(void)
{
	const struct gputally_span *span;

	return gputally_span_next(bench.calc, NULL, false, &span, NULL) > 0 ? span : NULL;
}

TEST(an_edge_goes_to_the_nearest_report)
{
	const struct gputally_span *span;

	ASSERT_EQ(0, begin_with(GPUTALLY_CALC_SPANS));
	ASSERT_EQ(0, edge(BEGIN, 0, 7, 48, NULL) ?: run(1) ?: run(10));
	ASSERT_EQ(0, edge(END, 7, 0, 168, NULL));
	EXPECT_EQ(NULL, next_span());
	pass(100);
	ASSERT_EQ(0, run(1000));

	span = next_span();
	ASSERT_NE(NULL, span);
	EXPECT_EQ(7, span->id);
	EXPECT_EQ(0, span->flags);
	EXPECT_EQ(111, span->values[0].as_int);
	EXPECT_TRUE(span->values[1].as_float == 25);
	EXPECT_EQ(3, span->reports);
	EXPECT_EQ(0, span->start_ns);
	EXPECT_EQ(30000, span->end_ns);
	EXPECT_EQ(2500, span->start_uncertainty_ns);
	EXPECT_EQ(1250, span->end_uncertainty_ns);
	EXPECT_EQ(1000000000, span->frequency_hz);

	/* Between two reports nothing can be measured, which is not 0. */
	ASSERT_EQ(0, edge(BEGIN, 0, 8, 1, NULL) ?: edge(END, 8, 0, 2, NULL) ?: run(5));
	EXPECT_EQ(GPUTALLY_STATUS_NA, next_span()->status[0]);
}

TEST(back_to_back_spans_add_up_to_the_total)
{
	uint64_t work = 0, sum = 0, reports = 0, id = 0, finished = 0;
	const struct gputally_span *span;

	srand48(5);
	ASSERT_EQ(0, begin_with(GPUTALLY_CALC_SPANS) ?: edge(BEGIN, 0, id, 0, NULL));
	for (int round = 0; round < 500; round++) {
		for (uint64_t at = lrand48() % PERIOD; at < PERIOD; at += 1 + lrand48() % 300, id++)
			ASSERT_EQ(0, edge(BEGIN | END, id, id + 1, at, NULL));
		for (long count = 1 + lrand48() % 600; count; count--) {
			uint64_t threads = lrand48();

			pass(threads);
			work += threads;
		}
		ASSERT_EQ(0, bench_flush(&bench, 0));
	}
	ASSERT_EQ(0, edge(END, id, 0, 0, NULL));

	while ((span = next_span())) {
		EXPECT_EQ(finished++, span->id);
		sum += span->status[0] ? 0 : span->values[0].as_int;
		reports += span->reports;
	}
	EXPECT_EQ(id + 1, finished);
	EXPECT_EQ(work, sum);
	EXPECT_EQ(work, bench_total(&bench, 0)->value.as_int);
	EXPECT_EQ(gputally_calc_totals(bench.calc)->intervals, reports);
}

TEST(thousands_overlap_and_one_id_nests)
{
	ASSERT_EQ(0, begin_with(GPUTALLY_CALC_SPANS));
	for (uint64_t i = 0; i < 10000; i++)
		ASSERT_EQ(0, edge(BEGIN, 0, i << 32, 0, NULL) ?: run(1));
	for (uint64_t i = 0; i < 10000; i++)
		ASSERT_EQ(0, edge(END, i << 32, 0, 0, NULL) ?: run(3));
	for (int64_t i = 0; i < 10000; i++)
		ASSERT_EQ(10000 - i + 3 * i, next_span()->values[0].as_int);

	ASSERT_EQ(0, edge(BEGIN, 0, 1, 0, NULL) ?: run(1) ?: edge(BEGIN, 0, 1, 0, NULL) ?: run(10));
	ASSERT_EQ(0, edge(END, 1, 0, 0, NULL) ?: run(100) ?: edge(END, 1, 0, 0, NULL));
	EXPECT_EQ(10, next_span()->values[0].as_int);
	EXPECT_EQ(111, next_span()->values[0].as_int);
}

#define EXPECT_SPAN(expected_flags, expected_status, threads)		\
	do {								\
		const struct gputally_span *span = next_span();		\
									\
		ASSERT_NE(NULL, span);					\
		EXPECT_EQ(expected_flags, span->flags);			\
		EXPECT_EQ(GPUTALLY_STATUS_##expected_status, span->status[0]); \
		if (!span->status[0])					\
			EXPECT_EQ(threads, span->values[0].as_int);	\
	} while (0)

TEST(losses_pauses_and_frequency_changes_are_flagged)
{
	ASSERT_EQ(0, begin_with(GPUTALLY_CALC_SPANS) ?: edge(BEGIN, 0, 0, 0, NULL));
	ASSERT_EQ(0, bench_lose(&bench, 1) ?: run(4) ?: edge(BEGIN | END, 0, 0, 0, NULL));
	EXPECT_SPAN(GPUTALLY_SPAN_LOST, VALID, 4);

	ASSERT_EQ(0, run(1) ?: bench_lose(&bench, 1));
	pass(2);
	ASSERT_EQ(0, bench_flush(&bench, GPUTALLY_SAMPLES_RESTART));
	ASSERT_EQ(0, edge(BEGIN | END, 0, 0, 0, NULL) ?: run(1));
	EXPECT_SPAN(GPUTALLY_SPAN_LOST, LOST, 0);

	pass(20);
	ASSERT_EQ(0, bench_flush(&bench, GPUTALLY_SAMPLES_RESTART));
	ASSERT_EQ(0, edge(BEGIN | END, 0, 0, 0, NULL));
	EXPECT_SPAN(GPUTALLY_SPAN_PAUSED, VALID, 1);

	for (int ratio = 0; ratio < 2; ratio++) {
		pass(6);
		bench.samples.reports[0][0] = 72;
		ASSERT_EQ(0, bench_flush(&bench, 0) ?: edge(BEGIN | END, 0, 0, 0, NULL));
	}
	EXPECT_SPAN(GPUTALLY_SPAN_FREQUENCY_CHANGED, VALID, 6);
	EXPECT_SPAN(0, VALID, 6);

	ASSERT_EQ(0, edge(END, 99, 0, 0, NULL) ?: end_stream());
	EXPECT_SPAN(GPUTALLY_SPAN_CUT, NA, 0);
	EXPECT_SPAN(GPUTALLY_SPAN_CUT, NA, 0);
}

TEST(an_edge_among_lost_samples_gives_no_value)
{
	ASSERT_EQ(0, begin_with(GPUTALLY_CALC_SPANS) ?: configure(1) ?: edge(BEGIN, 0, 0, 0, NULL));
	ASSERT_EQ(0, run(1) ?: bench_lose(&bench, 3) ?: edge(END, 0, 0, 3 * PERIOD, NULL));
	ASSERT_EQ(0, bench_lose(&bench, 6) ?: edge(BEGIN, 0, 0, 7 * PERIOD, NULL));
	bench.now.time += 9 * PERIOD;
	ASSERT_EQ(0, run(100) ?: run(2) ?: edge(BEGIN | END, 0, 0, 0, NULL));
	EXPECT_SPAN(GPUTALLY_SPAN_LOST, LOST, 0);
	EXPECT_SPAN(GPUTALLY_SPAN_LOST, LOST, 0);

	/* This one ends before the loss begins. */
	ASSERT_EQ(0, run(3) ?: edge(END, 0, 0, 10, NULL) ?: bench_lose(&bench, 5) ?: end_stream());
	EXPECT_SPAN(0, VALID, 3);
}

/* The gap has 10 periods of 10 us. Spans 1, 2 and 3 end in it, lie in it and begin in it. */
TEST(each_span_has_its_own_part_of_a_loss)
{
	for (uint16_t flags = 0; flags <= GPUTALLY_SAMPLES_RESTART; flags++) {
		ASSERT_EQ(0, begin_with(GPUTALLY_CALC_SPANS) ?: configure(1));
		ASSERT_EQ(0, edge(BEGIN, 0, 0, 0, NULL) ?: edge(BEGIN, 0, 1, 0, NULL) ?: run(1));
		ASSERT_EQ(0, bench_lose(&bench, 9) ?: edge(BEGIN | END, 1, 2, 2 * PERIOD, NULL));
		ASSERT_EQ(0, edge(BEGIN | END, 2, 3, 7 * PERIOD, NULL));
		bench.now.time += 9 * PERIOD;
		pass(10);
		ASSERT_EQ(0, bench_flush(&bench, flags) ?: run(1) ?: run(1));
		ASSERT_EQ(0, edge(BEGIN | END, 3, 4, 0, NULL) ?: run(1));
		ASSERT_EQ(0, edge(END, 4, 0, 0, NULL) ?: edge(END, 0, 0, 0, NULL));

		EXPECT_EQ(20000, next_span()->unmeasured_ns);
		EXPECT_EQ(50000, next_span()->unmeasured_ns);
		EXPECT_EQ(30000, next_span()->unmeasured_ns);
		EXPECT_EQ(0, next_span()->unmeasured_ns);
		/* Span 0 has the whole gap, which is measured unless the counters restarted. */
		EXPECT_EQ(flags ? 100000 : 0, next_span()->unmeasured_ns);
	}
}

/* If each report moved all the edges that wait, this would run into the harness's limit. */
TEST(many_edges_wait_for_many_reports)
{
	const uint64_t count = 200000;

	ASSERT_EQ(0, begin_with(GPUTALLY_CALC_SPANS) ?: edge(BEGIN, 0, 0, 0, NULL));
	for (uint64_t i = 1; i <= count; i++)
		ASSERT_EQ(0, edge(BEGIN | END, 0, 0, i * PERIOD, NULL));
	for (uint64_t i = 1; i <= count; i++) {
		ASSERT_EQ(0, run(i));
		EXPECT_SPAN(0, VALID, i);
	}
}

TEST(no_delta_spans_a_change_of_configuration)
{
	ASSERT_EQ(0, begin_with(GPUTALLY_CALC_SPANS) ?: edge(BEGIN, 0, 0, 0, NULL) ?: run(3));
	ASSERT_EQ(0, configure(2));
	EXPECT_SPAN(GPUTALLY_SPAN_CUT, VALID, 3);
	pass(1000);
	bench_record(&bench, 0);
	bench.samples.header.generation = 2;
	EXPECT_EQ(-ESTALE, bench_feed(&bench, &bench.samples.header.header));

	ASSERT_EQ(0, begin_with(GPUTALLY_CALC_IN_TURNS) ?: run(3) ?: configure(3));
	bench.sequence += 50;
	ASSERT_EQ(0, run(1000) ?: run(4));
	EXPECT_EQ(7, bench_total(&bench, 0)->value.as_int);
	EXPECT_EQ(20000, gputally_calc_totals(bench.calc)->measured_ns);
}

TEST(markers_of_one_name_add_up)
{
	static const char *const names[] = { "a", "b", "short", "a", "\x1b[2J", "" };
	const struct gputally_context *marker;
	char text[256], *end = text;

	ASSERT_EQ(0, begin_with(GPUTALLY_CALC_BY_MARKER) ?: run(1));
	for (size_t i = 0, threads = 10; i < ARRAY_SIZE(names); i++) {
		ASSERT_EQ(0, edge(GPUTALLY_MARK_NAMED, 0, 0, 10, names[i]));
		if (i == 2)
			continue;
		ASSERT_EQ(0, run(threads));
		threads *= 10;
	}
	for (size_t i = 0; (marker = gputally_calc_context(bench.calc, i)); i++) {
		const struct gputally_result *result = gputally_calc_context_result(bench.calc, i,
										    0);

		end += sprintf(end, "%s=%ld,", marker->name ?: "-",
			       result->status ? -1 : result->value.as_int);
	}
	EXPECT_STREQ("a=1010,b=100,short=-1,(not text)=10000,-=100001,", text);
}

TEST(work_around_a_marker_among_lost_samples_is_unmarked)
{
	for (uint64_t after = PERIOD; after < 10 * PERIOD; after += 7 * PERIOD) {
		ASSERT_EQ(0, begin_with(GPUTALLY_CALC_BY_MARKER));
		ASSERT_EQ(0, edge(GPUTALLY_MARK_NAMED, 0, 0, 0, "a") ?: run(1));
		ASSERT_EQ(0, edge(GPUTALLY_MARK_NAMED, 0, 0, after, "b"));
		bench.now.time += 9 * PERIOD;
		ASSERT_EQ(0, bench_lose(&bench, 9) ?: run(10) ?: run(100));
		/* A loss within one marker's time is all its own. */
		bench.now.time += 9 * PERIOD;
		ASSERT_EQ(0, bench_lose(&bench, 9) ?: run(1000));

		EXPECT_EQ(1, gputally_calc_context_result(bench.calc, 0, 0)->value.as_int);
		EXPECT_EQ(1100, gputally_calc_context_result(bench.calc, 1, 0)->value.as_int);
		EXPECT_EQ(10, gputally_calc_context_result(bench.calc, 2, 0)->value.as_int);
	}
}

TEST(markers_of_many_metrics_are_limited)
{
	struct gputally_calc_options options = {
		sizeof(options), .flags = GPUTALLY_CALC_BY_MARKER
	};
	static char text[1 << 17] = SET_START;
	char *end = strchr(text, '\0'), name[16];
	int ret = 0, markers = 0;

	for (int i = 0; i < 4096; i++)
		end += sprintf(end, "metric M%d\nvalue 1\n", i);
	ASSERT_EQ(0, bench_load(&bench, text, NULL));
	gputally_calc_free(bench.calc);
	ASSERT_EQ(0, gputally_calc_new(gputally_catalog_set(bench.catalog, 0), bench.target,
				       &options, &bench.calc, NULL) ?: run(0));
	for (; !ret; markers++) {
		sprintf(name, "%d", markers);
		ret = edge(GPUTALLY_MARK_NAMED, 0, 0, 0, name);
	}
	EXPECT_EQ(-E2BIG, ret);
	EXPECT_EQ(1 << 19, (markers - 1) * 4096);
	for (int i = 0; i < 1 << 19; i++)
		ASSERT_EQ(GPUTALLY_STATUS_NA,
			  gputally_calc_context_result(bench.calc, i / 4096, i % 4096)->status);
}

TEST(raw_bytes_give_values_or_maxima)
{
	struct gputally_calc_options options = { sizeof(options), .flags = GPUTALLY_CALC_MAXIMA };
	struct gputally_calc *maxima;

	ASSERT_EQ(0, bench_load(&bench, catalog, NULL));
	ASSERT_EQ(0, gputally_calc_new(gputally_catalog_set(bench.catalog, 0), bench.target,
				       &options, &maxima, NULL));
	for (uint64_t threads = 1; threads <= 10000; threads *= 10)
		pass(threads);
	EXPECT_EQ(-EINVAL, gputally_calc_feed_raw(bench.calc, bench.samples.reports, 300, false,
						  NULL, NULL, NULL));
	ASSERT_EQ(0, gputally_calc_feed_raw(bench.calc, bench.samples.reports[0], 512, false, NULL,
					    NULL, NULL));
	ASSERT_EQ(0, gputally_calc_feed_raw(bench.calc, bench.samples.reports[2], 256, true, NULL,
					    NULL, NULL));
	ASSERT_EQ(0, gputally_calc_feed_raw(bench.calc, bench.samples.reports[3], 512, false, NULL,
					    NULL, NULL));
	EXPECT_EQ(10110, bench_total(&bench, 0)->value.as_int);

	ASSERT_EQ(0, gputally_calc_feed_raw(maxima, bench.samples.reports, 5 * 256, false, NULL,
					    NULL, NULL));
	EXPECT_EQ(80000, gputally_calc_result(maxima, 0)->value.as_int);
	EXPECT_STREQ("it has no upper bound", gputally_calc_result(maxima, 1)->reason);
	gputally_calc_free(maxima);
}

TEST_HARNESS_MAIN
