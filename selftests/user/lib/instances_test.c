// SPDX-License-Identifier: MIT
/* The instance axis of expressions, on made-up AMD reports and on columns. */
#include <gputally.h>
#include <kselftest_harness.h>

/* Two engines with CUs 0 and 2, and 0, 1 and 2; and two L2 slices. */
#define GPU								\
	"chip gfx900\nfamily gfx9\nformat 7\n$GpuTimestampFrequency 1000000000\n"	\
	"engines 2\narrays 1\nrbs_per_array 0\nl2_arbiters 2\nl2_mask 0x5\nrb_mask 0\n"	\
	"cu_masks 0x5 0x7\n"

static const char counting[] = GPU "events GRBM:0 TA:15 TCC:1 TCC:2 SQ:5 SQ:1 SQ:26 TCP:9\n";
static const uint64_t growth[] = {
	1000,  1, 2, 30, 40, 50,  10, 30,  10, 10,  7, 8,  70, 80,  0, 1,  0, 0, 0, 0, 0,
};

/* The value of the result, or the reason that it has none. */
static const char *describe(struct gputally_calc *calc)
{
	const struct gputally_result *result = gputally_calc_result(calc, 0);
	static char text[256];

	if (result->status)
		snprintf(text, sizeof(text), "n/a: %s", result->reason);
	else
		snprintf(text, sizeof(text), "%g", result->type == GPUTALLY_TYPE_INT ?
			 (double)result->value.as_int : result->value.as_float);
	return text;
}

static const char *evaluate(const char *gpu, const char *formula, const char *const *columns,
			    const double *row)
{
	struct gputally_calc_options options = { sizeof(options), "M", .columns = columns };
	uint64_t reports[2][2 + ARRAY_SIZE(growth)] = { { 1, 5 }, { 1, 105 } };
	struct gputally_catalog *catalog = gputally_catalog_new();
	static struct gputally_error error;
	struct gputally_target *target;
	struct gputally_calc *calc;
	char text[256];

	snprintf(text, sizeof(text),
		 "gputally-catalog 1\nset S\nchips gfx9\nmetric Busy\nvalue TA:15\nmetric Hit\nvalue TCC:1\nmetric Twice\nvalue 2 * Hit\nmetric M\nvalue %s\n",
		 formula);
	memcpy(&reports[1][2], growth, sizeof(growth));
	if (gputally_target_new(gpu, &target, &error) ||
	    gputally_catalog_add(catalog, "test", text, strlen(text), &error) ||
	    gputally_calc_new(gputally_catalog_set(catalog, 0), target, &options, &calc, &error) ||
	    (columns ? gputally_calc_feed_row(calc, 0, 0, row, NULL, NULL, &error) :
		       gputally_calc_feed_raw(calc, reports, sizeof(reports), false, NULL, NULL,
					      &error)))
		return error.message;
	return describe(calc);
}

/* A number must be the same; a message need only have those words. */
static bool is_like(const char *got, const char *expected)
{
	return *expected <= '9' ? !strcmp(got, expected) : !!strstr(got, expected);
}

#define EXPECT_CASES(cases, gpu, columns, row)						\
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {				\
		const char *got = evaluate(gpu, cases[i][0], columns, row);		\
											\
		EXPECT_TRUE(is_like(got, cases[i][1]))					\
			TH_LOG("%s gave: %s", cases[i][0], got);			\
	}

TEST(instances_are_picked_and_reduced)
{
	static const char *const cases[][2] = {
		{ "Busy", "123" }, { "sum(Busy)", "123" }, { "count(Busy)", "5" },
		{ "avg(Busy)", "24.6" }, { "min(Busy)", "1" }, { "max(Busy)", "50" },
		{ "Busy[se0]", "3" }, { "Busy[2]", "52" }, { "TA[se1.1]:15", "40" },
		{ "Busy[se1.sa0.1]", "40" }, { "GRBM[0]:0", "1000" },
		{ "max(sum(Busy over se))", "52" }, { "avg(sum(Busy over instance))", "61.5" },
		{ "sum(max(Busy over instance))", "52" }, { "max(Busy, 2)", "123" },
		{ "sum(max(Busy, 35))", "195" }, { "100 * max(Busy) / GRBM:0", "5" },
		/* The ratio of the sums, unless the ratios are asked for. */
		{ "TCC:2 / Hit", "0.5" }, { "min(Hit / TCC:2)", "1" }, { "sum(Hit / TCC:2)", "4" },
		{ "Busy / Hit", "3.075" }, { "accumulate(SQ:5, SQ:1)", "150" },
		{ "TCP:9", "no other counter of its block" },
		{ "Busy[se0.1]", "no such instance" }, { "Hit[se0]", "no such instance" },
		{ "max(Busy / Hit)", "not all known" }, { "TA:16", "TA:16 was not counted" },
		{ "accumulate(SQ:26, SQ:1)", "was not counted" }, { "GL2C:1", "no block GL2C" },
		{ "sum(Busy over wave)", "the axes are" }, { "Busy[se]", "expected a counter's" },
	};

	EXPECT_CASES(cases, counting, NULL, NULL);
}

TEST(a_damaged_description_is_refused)
{
	static const char *const cases[][2] = { { "GRBM:0", "the GPU's description has" } };

	EXPECT_CASES(cases, GPU "events GRBM:0@0x5\n", NULL, NULL);
	EXPECT_CASES(cases, GPU "events XYZ:0\n", NULL, NULL);
	EXPECT_CASES(cases, "engines 9\n" GPU "events GRBM:0\n", NULL, NULL);
}

TEST(columns_stand_in_for_counters_as_far_as_they_can)
{
	static const char *const columns[] = { "Hit[0]", "hit[1]", "Busy_sum", "Twice", NULL };
	static const char *const cases[][2] = {
		{ "Hit", "30" }, { "max(Hit)", "20" }, { "sum(Busy)", "7" }, { "max(Twice)", "40" },
		{ "max(Busy)", "not all known" }, { "Busy[1]", "not all known" },
		{ "SQ:4", "no column for M" },
	};
	static const char *const partly[][2] = {
		{ "Hit", "only some instances" }, { "max(Hit)", "n/a" }, { "Hit[1]", "20" },
	};
	static const double row[] = { 10, 20, 7, 60 };

	EXPECT_CASES(cases, counting, columns, row);
	EXPECT_CASES(partly, "chip gfx900\nfamily gfx9\n$L2_NUM 4\n", columns, row);
}

TEST(columns_are_summed_as_their_flags_say)
{
	static const char text[] =
		"gputally-catalog 1\nset S\nchips gfx9\nmetric W\nvalue SQ:4\n"
		"metric Size\nvalue 64 * TCC:1 / 1024\n"
		"metric Rate\nvalue TCC:1 / TCC:2\n";
	static const char *const columns[] = { "W", "Size", "Rate", "Count", "Other", NULL };
	static const uint8_t flags[] = { GPUTALLY_COLUMN_FRACTIONS, 0, 0, GPUTALLY_COLUMN_ADDS_UP,
					 0 };
	static const double row[] = { 1.25, 2.5, 3, 4, 5 };
	struct gputally_calc_options options = {
		sizeof(options), "W Size Rate Count Other",
		.columns = columns, .column_flags = flags,
	};
	struct gputally_catalog *catalog = gputally_catalog_new();
	struct gputally_target *target;
	struct gputally_calc *calc;

	ASSERT_EQ(0, gputally_target_new("chip gfx900\nfamily gfx9\n", &target, NULL));
	ASSERT_EQ(0, gputally_catalog_add(catalog, "test", text, strlen(text), NULL));
	ASSERT_EQ(0, gputally_calc_new(gputally_catalog_set(catalog, 0), target, &options, &calc,
				       NULL));
	/* The first row is forgotten. */
	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(0, gputally_calc_feed_row(calc, 0, 10, row, NULL, NULL, NULL));
		ASSERT_EQ(0, i ? 0 : gputally_calc_forget_rows(calc, NULL));
	}
	EXPECT_EQ(20, gputally_calc_totals(calc)->measured_ns);
	EXPECT_TRUE(gputally_calc_result(calc, 0)->value.as_float == 2.5);
	EXPECT_TRUE(gputally_calc_result(calc, 1)->value.as_float == 5);
	EXPECT_EQ(GPUTALLY_STATUS_NA, gputally_calc_result(calc, 2)->status);
	EXPECT_EQ(8, gputally_calc_result(calc, 3)->value.as_int);
	EXPECT_EQ(GPUTALLY_STATUS_NA, gputally_calc_result(calc, 4)->status);
	gputally_calc_free(calc);
	gputally_catalog_free(catalog);
	gputally_target_free(target);
}

TEST_HARNESS_MAIN
