// SPDX-License-Identifier: MIT
/* A total that is n/a says what really happened. */
#include <gputally.h>
#include <kselftest_harness.h>

/* One engine with one CU, so each event has one value. On gfx11, SQ's counters saturate. */
#define UNITS "engines 1\narrays 1\nrbs_per_array 0\nl2_arbiters 2\nl2_mask 1\nrb_mask 0\n"
#define GFX9 \
	"chip gfx900\nfamily gfx9\nformat 7\n$GpuTimestampFrequency 1000\n" UNITS "cu_masks 1\n"
#define GFX11 \
	"chip gfx1100\nfamily gfx11\nformat 7\n$GpuTimestampFrequency 1000\n" UNITS "cu_masks 3\n"

/* The reason of @formula, when the GPU's first event goes from @before to @after. */
static const char *reason_of(const char *gpu, const char *formula, uint64_t before, uint64_t after,
			     uint32_t end_reason)
{
	const struct gputally_record_end end = {
		{ GPUTALLY_RECORD_END, 0, sizeof(end) }, end_reason
	};
	uint64_t reports[2][4] = { { 1, 5, before }, { 1, 105, after } };
	struct gputally_catalog *catalog = gputally_catalog_new();
	static struct gputally_error error;
	struct gputally_target *target;
	struct gputally_calc *calc;
	char text[256];

	snprintf(text, sizeof(text),
		 "gputally-catalog 1\nset S\nchips gfx9 gfx11\nmetric M\nvalue %s\n", formula);
	if (gputally_target_new(gpu, &target, &error) ||
	    gputally_catalog_add(catalog, "test", text, strlen(text), &error) ||
	    gputally_calc_new(gputally_catalog_set(catalog, 0), target, NULL, &calc, &error) ||
	    gputally_calc_feed_raw(calc, reports, sizeof(reports), false, NULL, NULL, &error))
		return error.message;
	/* A result that was asked for before the end must not keep its old reason. */
	gputally_calc_result(calc, 0);
	gputally_calc_feed(calc, &end.header, NULL, NULL, NULL);
	return gputally_calc_result(calc, 0)->reason ?: "valid";
}

#define EXPECT_REASON(words, ...)						\
	do {									\
		const char *reason = reason_of(__VA_ARGS__);			\
										\
		EXPECT_NE(NULL, strstr(reason, words)) TH_LOG("%s", reason);	\
	} while (0)

TEST(arithmetic_names_the_step_that_failed)
{
	const char *gpu = GFX9 "events GRBM:0 GRBM:2\n";

	EXPECT_STREQ("it divides by zero", reason_of(gpu, "1 + GRBM:0 / GRBM:2", 0, 5, 1));
	EXPECT_STREQ("it divides by zero", reason_of(gpu, "GRBM:0 * 3 // GRBM:2", 0, 5, 1));
	EXPECT_STREQ("it overflows", reason_of(gpu, "1 / (GRBM:0 * GRBM:0)", 0, 1ULL << 40, 1));
	EXPECT_REASON("shifts by too many bits", gpu, "1 << GRBM:0", 0, 70, 1);
}

TEST(counters_say_whether_they_fell_or_stopped)
{
	EXPECT_REASON("went backwards", GFX9 "events GRBM:0 GRBM:2\n", "1 / GRBM:0", 9, 5, 1);
	EXPECT_REASON("stopped at its limit", GFX11 "events SQ:4 GRBM:0\n", "SQ:4 / 2", 9,
		      UINT32_MAX, 1);
}

/* SQ:26 is the witness, which counts whenever a shader runs in an open window. */
TEST(the_workload_is_blamed_for_a_closed_window_only_if_that_is_known)
{
	const char *witnessed = GFX9 "events SQ:4 SQ:26\n";

	EXPECT_REASON("either none ran", witnessed, "SQ:4", 0, 0, GPUTALLY_END_CLOSED);
	EXPECT_REASON("the rest are lost", witnessed, "SQ:4", 0, 0, GPUTALLY_END_RESET);
	EXPECT_REASON("no other counter", GFX9 "events SQ:4 SQ:5\n", "SQ:4", 0, 0, 1);
}

TEST(a_witness_vouches_only_for_its_own_block)
{
	EXPECT_REASON("valid", GFX9 "events SQ:26 SQ:4\n", "SQ:4", 0, 5, 1);
	EXPECT_REASON("no other counter", GFX9 "events SQ:26 TCC:20\n", "TCC:20", 0, 5, 1);
	EXPECT_REASON("valid", GFX9 "events TCC:22 TCC:20\n", "TCC:20", 0, 5, 1);
	/* These two count cycles, with or without a window. */
	EXPECT_REASON("no other counter", GFX9 "events TCC:1 TCC:20\n", "TCC:20", 0, 5, 1);
	EXPECT_REASON("no other counter", GFX9 "events SQ:2 SQ:4\n", "SQ:4", 0, 5, 1);
}

/* SQ:62 counts vector instructions, and SQ:24 the cycles that waves spend. */
TEST(instructions_do_not_vouch_for_waves_that_took_no_time)
{
	EXPECT_REASON("power level", GFX11 "events SQ:62 SQ:24\n", "SQ:24", 0, 90, 1);
	EXPECT_REASON("valid", GFX11 "events SQ:24 SQ:62\n", "SQ:24", 0, 90, 1);
	EXPECT_REASON("valid", GFX11 "events SQ:62 SQ:58\n", "SQ:58", 0, 90, 1);
}

TEST_HARNESS_MAIN
