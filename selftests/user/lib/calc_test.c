// SPDX-License-Identifier: MIT
/* From records to intervals and totals. */
#include <kselftest_harness.h>

#include "support/synthetic.h"

#define SECOND 19200000ULL

static struct bench bench;

static const char busy[] = SET_START
	"metric Time\nvalue GPU_TIME[0] * 1000000000 // $GpuTimestampFrequency\n"
	"metric Busy\nvalue 100 * A[0] / GPU_CLOCK[0]\n"
	"metric Threads\nvalue A[1]\n";

static void pass(uint64_t ticks, uint64_t clocks, uint64_t busy_clocks, uint64_t threads)
{
	bench.now.time += ticks;
	bench.now.clocks += clocks;
	bench.now.a[0] += busy_clocks;
	bench.now.a[1] += threads;
	bench_sample(&bench);
}

TEST(every_counter_is_read_from_its_place_and_unwrapped)
{
	for (int n = 0; n < 52; n++) {
		uint64_t range = n < 32 ? 1ULL << 40 : 1ULL << 32;
		uint64_t *counter = n < 36 ? &bench.now.a[n] : n < 44 ? &bench.now.b[n - 36] :
									 &bench.now.c[n - 44];
		char text[128];

		sprintf(text, SET_START "metric M\nvalue %c[%d]\n",
			n < 36 ? 'A' :
			n < 44 ? 'B' :
				 'C',
			n < 36 ? n : (n - 36) % 8);
		ASSERT_EQ(0, bench_load(&bench, text, NULL));
		memset(&bench.now, 0x5a, sizeof(bench.now));
		for (int i = 0; i < 4; i++) {
			*counter += range - 1 - n;
			pass(1, 0, 0, 0);
		}
		ASSERT_EQ(0, bench_flush(&bench, 0));
		EXPECT_EQ(range - 1 - n, bench.row[2].values[0].as_int);
		EXPECT_EQ(3 * (range - 1 - n), bench_total(&bench, 0)->value.as_int);
	}
}

TEST(batches_match_plain_c_however_the_records_are_cut)
{
	static uint64_t clocks[3000], busy_clocks[3000];
	uint64_t all_clocks = 0, all_busy = 0;

	srand48(2);
	ASSERT_EQ(0, bench_load(&bench, busy, NULL));
	bench.now.time = UINT32_MAX - 100000;
	bench_sample(&bench);
	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		clocks[i] = lrand48() % 5 ? lrand48() : 0;
		busy_clocks[i] = lrand48();
		all_clocks += clocks[i];
		all_busy += busy_clocks[i];
		pass(192, clocks[i], busy_clocks[i], 0);
		if (i < 3 || i == 259 || i == 516 || i % 999 == 0 || i == 2999)
			ASSERT_EQ(0, bench_flush(&bench, 0));
	}

	ASSERT_EQ(ARRAY_SIZE(clocks), bench.rows);
	for (size_t i = 0; i < bench.rows; i++) {
		ASSERT_EQ(i * 10000, bench.row[i].start_ns);
		ASSERT_EQ(i * 10000 + 10000, bench.row[i].end_ns);
		ASSERT_EQ(0, bench.row[i].flags);
		ASSERT_EQ(clocks[i] ? GPUTALLY_STATUS_VALID : GPUTALLY_STATUS_NA,
			  bench.row[i].status[1]);
		ASSERT_TRUE(!clocks[i] ||
			    bench.row[i].values[1].as_float == 100.0 * busy_clocks[i] / clocks[i]);
	}
	EXPECT_TRUE(bench_total(&bench, 1)->value.as_float == 100.0 * all_busy / all_clocks);
}

TEST(total_is_the_ratio_of_sums_and_nothing_is_clamped)
{
	const struct gputally_result *total;

	ASSERT_EQ(0, bench_load(&bench, busy, "Busy"));
	pass(0, 0, 0, 0);
	pass(10, 100, 200, 0);
	pass(10, 0, 0, 0);
	pass(10, 900, 90, 0);
	ASSERT_EQ(0, bench_flush(&bench, 0));

	total = bench_total(&bench, 0);
	EXPECT_TRUE(total->value.as_float == 29);
	EXPECT_TRUE(total->min.as_float == 10);
	EXPECT_TRUE(total->max.as_float == 200);
	EXPECT_EQ(2, total->valid_intervals);
	EXPECT_EQ(NULL, bench_total(&bench, 1));
}

TEST(time_over_an_hour_is_exact)
{
	ASSERT_EQ(0, bench_load(&bench, busy, NULL));
	pass(0, 0, 0, 0);
	for (int i = 0; i < 900; i++)
		pass(4 * SECOND + 1, 0, 0, 0);
	ASSERT_EQ(0, bench_flush(&bench, 0));
	EXPECT_EQ(3600000046875, bench_total(&bench, 0)->value.as_int);
	EXPECT_EQ(3600000046875, bench.row[899].end_ns);
}

TEST(zero_na_and_lost_are_three_results)
{
	ASSERT_EQ(0, bench_load(&bench, busy, NULL));
	EXPECT_EQ(GPUTALLY_STATUS_NA, bench_total(&bench, 2)->status);
	pass(0, 0, 0, 0);
	bench_flush(&bench, GPUTALLY_SAMPLES_RESTART);

	/* Too long to rule out a wrap. */
	bench_lose(&bench, 9);
	pass(SECOND + 12, 1000, 1000, 1000);
	bench_flush(&bench, 0);
	EXPECT_EQ(GPUTALLY_INTERVAL_LOST | GPUTALLY_INTERVAL_UNMEASURED, bench.row[0].flags);
	EXPECT_EQ(GPUTALLY_STATUS_LOST, bench.row[0].status[2]);
	EXPECT_EQ(GPUTALLY_STATUS_LOST, bench_total(&bench, 2)->status);

	/* Short enough: flagged, but good. */
	bench_lose(&bench, 5);
	pass(SECOND, 1000, 500, 30);
	pass(192, 0, 0, 0);
	bench_flush(&bench, 0);
	EXPECT_EQ(GPUTALLY_INTERVAL_LOST, bench.row[1].flags);
	EXPECT_EQ(30, bench.row[1].values[2].as_int);
	EXPECT_EQ(0, bench.row[2].flags);
	EXPECT_EQ(GPUTALLY_STATUS_NA, bench.row[2].status[1]);
	EXPECT_EQ(GPUTALLY_STATUS_VALID, bench.row[2].status[2]);

	/* Short, but the counters were restarted. */
	bench_lose(&bench, 1);
	pass(384, 7, 7, 7);
	bench_flush(&bench, GPUTALLY_SAMPLES_RESTART);
	EXPECT_EQ(GPUTALLY_STATUS_LOST, bench.row[3].status[2]);

	EXPECT_EQ(30, bench_total(&bench, 2)->value.as_int);
	EXPECT_EQ(15, gputally_calc_totals(bench.calc)->lost_samples);
	EXPECT_EQ(1000010000, gputally_calc_totals(bench.calc)->measured_ns);
	EXPECT_EQ(1000020625, gputally_calc_totals(bench.calc)->unmeasured_ns);
}

static void announce_period(uint64_t period_ns)
{
	struct gputally_record_config config = {
		{ GPUTALLY_RECORD_CONFIG, 0, sizeof(config) }, .period_ns = period_ns,
	};

	bench_feed(&bench, &config.header);
}

TEST(loss_at_either_end_has_its_row)
{
	const struct gputally_record_end end = { { GPUTALLY_RECORD_END, 0, sizeof(end) }, 1 };

	ASSERT_EQ(0, bench_load(&bench, busy, "Threads"));
	announce_period(853333);
	bench_lose(&bench, 3);
	pass(SECOND, 0, 0, 0);
	pass(16384, 0, 0, 5);
	bench_flush(&bench, GPUTALLY_SAMPLES_RESTART);
	bench_lose(&bench, 5000);
	bench_lose(&bench, 1000);
	ASSERT_EQ(0, bench_feed(&bench, &end.header));

	ASSERT_EQ(3, bench.rows);
	EXPECT_EQ(GPUTALLY_STATUS_LOST, bench.row[0].status[0]);
	EXPECT_EQ(2560000, bench.row[1].start_ns);
	EXPECT_EQ(0, bench.row[1].flags);
	EXPECT_EQ(GPUTALLY_STATUS_LOST, bench.row[2].status[0]);
	EXPECT_EQ(5, bench_total(&bench, 0)->value.as_int);
	EXPECT_EQ(2560000 + 5120000000, gputally_calc_totals(bench.calc)->unmeasured_ns);
}

TEST(good_intervals_around_a_bad_one_are_kept)
{
	ASSERT_EQ(0, bench_load(&bench, busy, "Threads"));
	announce_period(10000);
	for (int i = 0; i <= 200; i++)
		pass(i == 100 ? 2 * SECOND : 192, 0, 0, 1);
	pass(-1, 0, 0, 1);
	EXPECT_EQ(-EBADMSG, bench_flush(&bench, 0));
	EXPECT_STREQ("a report is blank or runs backwards after interval 200", bench.error.message);
	EXPECT_EQ(GPUTALLY_STATUS_LOST, bench.row[99].status[0]);
	EXPECT_EQ(199, bench_total(&bench, 0)->value.as_int);
}

TEST(no_interval_spans_a_pause)
{
	ASSERT_EQ(0, bench_load(&bench, busy, "Threads"));
	for (int round = 0; round < 2; round++) {
		pass(500 * SECOND, 0, 0, 1000);
		pass(192, 0, 0, 3);
		ASSERT_EQ(0, bench_flush(&bench, GPUTALLY_SAMPLES_RESTART));
	}
	EXPECT_EQ(2, bench.rows);
	EXPECT_EQ(500000010000, bench.row[1].start_ns);
	EXPECT_EQ(6, bench_total(&bench, 0)->value.as_int);
}

TEST(records_that_would_give_wrong_numbers_are_refused)
{
	struct gputally_record_samples *samples = &bench.samples.header;
	const struct gputally_record unknown = { 0x77, 0, 8 },
				     stub = { GPUTALLY_RECORD_LOST, 0, 8 };

	for (int fault = 0; fault < 6; fault++) {
		ASSERT_EQ(0, bench_load(&bench, busy, NULL));
		pass(100, 0, 0, 0);
		bench_flush(&bench, 0);
		pass(fault == 0 ? -1 : 100, 0, 0, 0);
		bench_record(&bench, 0);
		samples->sequence += fault == 1;
		samples->count += fault == 2;
		samples->report_size -= fault == 3;
		samples->reports_offset += fault == 4 ? 1U << 31 : 0;
		samples->generation += fault == 5;
		EXPECT_EQ(fault == 5 ? -ESTALE : -EBADMSG, bench_feed(&bench, &samples->header));
		EXPECT_EQ(0, bench.rows);
		EXPECT_EQ(-ECANCELED, bench_feed(&bench, &unknown));
	}
	ASSERT_EQ(0, bench_load(&bench, busy, NULL));
	EXPECT_EQ(0, bench_feed(&bench, &unknown));
	EXPECT_EQ(-EBADMSG, bench_feed(&bench, &stub));
}

TEST(time_that_nanoseconds_cannot_hold_is_refused)
{
	for (int after_loss = 0; after_loss < 2; after_loss++) {
		ASSERT_EQ(0, bench_load(&bench, busy, NULL));
		pass(100, 0, 0, 0);
		ASSERT_EQ(0, bench_flush(&bench, 0) ?: after_loss ? bench_lose(&bench, 1) : 0);
		bench.now.time += 300 * 365 * 86400ULL * 19200000;
		pass(100, 0, 0, 0);
		EXPECT_EQ(-EBADMSG, bench_flush(&bench, GPUTALLY_SAMPLES_RESTART));
		EXPECT_EQ(0, bench.rows);
	}
}

TEST(absent_metrics_and_reasons)
{
	static const char text[] = SET_START
		"metric Fused\nwhen $SubsliceMask & 4\nvalue B[2]\n"
		"metric Sum\nvalue Fused + B[0]\n"
		"metric Banks\nvalue A[0] / $L3BankTotalCount\n";

	ASSERT_EQ(0, bench_load(&bench, text, NULL));
	EXPECT_STREQ("Sum", gputally_metric_get(bench_total(&bench, 0)->metric, "name"));
	EXPECT_STREQ("$L3BankTotalCount is not known for this GPU", bench_total(&bench, 1)->reason);

	ASSERT_EQ(0, bench_load(&bench, text, "fused; Sum, Fused"));
	pass(0, 0, 0, 0);
	bench.now.b[0] = 5;
	pass(1, 0, 0, 0);
	bench_flush(&bench, 0);
	EXPECT_STREQ("absent from this GPU, as it needs $SubsliceMask & 4",
		     bench_total(&bench, 0)->reason);
	EXPECT_EQ(5, bench_total(&bench, 1)->value.as_int);
	EXPECT_EQ(NULL, bench_total(&bench, 2));
	EXPECT_EQ(-ENOENT, bench_load(&bench, text, "Su"));
}

TEST(options_of_other_sizes)
{
	struct {
		struct gputally_calc_options options;
		uint64_t newer;
	} longer = { { sizeof(longer) } };
	const struct gputally_set *set;
	struct gputally_calc *calc;

	ASSERT_EQ(0, bench_load(&bench, busy, NULL));
	set = gputally_catalog_set(bench.catalog, 0);
	EXPECT_EQ(0, gputally_calc_new(set, bench.target, &longer.options, &calc, NULL));
	gputally_calc_free(calc);
	longer.newer = 1;
	EXPECT_EQ(-E2BIG, gputally_calc_new(set, bench.target, &longer.options, &calc, NULL));
	longer.options.size = 0;
	EXPECT_EQ(-EINVAL, gputally_calc_new(set, bench.target, &longer.options, &calc, NULL));
}

TEST_HARNESS_MAIN
