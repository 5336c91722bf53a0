// SPDX-License-Identifier: MIT
/*
 * Real AMD cards, as amdgpu describes them, must each find their chip's row and fit it. The
 * descriptions are from Mesa's dumps of these cards, and the counts of L2 slices and arbiters
 * from AMD's PAL and aqlprofile. Where no source has the arbiters, the table has 0.
 */
#include <amdgpu_drm.h>

#include "amd_topology.h"
#include "gpu/amd.h"

/* Last, because it defines ARRAY_SIZE only if nobody else has. */
#include <kselftest_harness.h>

static const struct card {
	const char *chip;
	uint16_t id;
	uint8_t gc[3];
	struct {
		uint32_t engines, arrays, rbs, rb_mask, slices, cu_bitmap[4][4];
	} reported;
	struct {
		size_t engines, cus, rbs, slices, arbiters;
	} has;
} cards[] = {
	{ "gfx803", 0x67df, {},
	  { 4, 1, 8, 0xff, 8, { { 0x1ff }, { 0x1ff }, { 0x1ff }, { 0x1ff } } }, { 4, 36, 8, 8 } },
	{ "gfx803", 0x699f, {}, { 2, 1, 4, 0xf, 4, { { 0x1e }, { 0x1e } } }, { 2, 8, 4, 4 } },
	{ "gfx810", 0x98e4, {}, { 1, 1, 1, 0x1, 2, { { 0x7 } } }, { 1, 3, 1, 2 } },
	{ "gfx900", 0x687f, {},
	  { 4, 1, 16, 0xffff, 16, { { 0xffff }, { 0xffff }, { 0xffff }, { 0xffff } } },
	  { 4, 64, 16, 16, 2 } },
	{ "gfx902", 0x15d8, {}, { 1, 1, 2, 0x3, 4, { { 0x3ff } } }, { 1, 10, 2, 4 } },
	{ "gfx902", 0x15d8, {}, { 1, 1, 1, 0x1, 2, { { 0x7 } } }, { 1, 3, 1, 2 } },
	{ "gfx90c", 0x15e7, { 9, 3, 0 }, { 1, 1, 2, 0x3, 4, { { 0xfe } } }, { 1, 7, 2, 4 } },
	{ "gfx906", 0x66a1, {},
	  { 4, 1, 16, 0xffff, 2, { { 0xfffe }, { 0xfffe }, { 0xfffd }, { 0xfffe } } },
	  { 4, 60, 16, 16, 2 } },
	{ "gfx1010", 0x731f, { 10, 1, 10 },
	  { 2, 2, 16, 0xffff, 16, { { 0x3ff, 0x3ff }, { 0x3ff, 0x3ff } } }, { 2, 40, 16, 16, 4 } },
	{ "gfx1030", 0x73bf, { 10, 3, 0 },
	  { 4, 2, 16, 0xff0f, 16, { { 0x3ff, 0x3ff }, {}, { 0x3ff, 0x3ff }, { 0x3ff, 0x3ff } } },
	  { 3, 60, 12, 16, 4 } },
	{ "gfx1033", 0x163f, { 10, 3, 1 }, { 1, 1, 2, 0x3, 4, { { 0xff } } }, { 1, 8, 2, 4 } },
	{ "gfx1035", 0x1681, { 10, 3, 3 }, { 1, 2, 4, 0xf, 4, { { 0x3f, 0x3f } } },
	  { 1, 12, 4, 4, 4 } },
	{ "gfx1036", 0x164e, { 10, 3, 6 }, { 1, 1, 1, 0x1, 2, { { 0x3 } } }, { 1, 2, 1, 2, 2 } },
	{ "gfx1100", 0x744c, { 11, 0, 0 },
	  { 6, 2, 24, 0xffffff, 24,
	    { { 0xff, 0xff, 0xff, 0xff }, { 0xff, 0xff, 0xff, 0xff }, { 0xff, 0xff },
	      { 0xff, 0xff } } },
	  { 6, 96, 24, 24, 4 } },
	{ "gfx1102", 0x7480, { 11, 0, 2 }, { 2, 2, 8, 0xff, 8, { { 0xff, 0xff }, { 0xff, 0xff } } },
	  { 2, 32, 8, 8, 2 } },
	{ "gfx1103", 0x15bf, { 11, 0, 1 }, { 1, 2, 4, 0xf, 4, { { 0x3f, 0x3f } } },
	  { 1, 12, 4, 4, 4 } },
	{ "gfx1150", 0x150e, { 11, 5, 0 }, { 1, 2, 4, 0xf, 4, { { 0xff, 0xff } } },
	  { 1, 16, 4, 4, 4 } },
	{ "gfx1201", 0x7550, { 12, 0, 1 },
	  { 4, 2, 16, 0xffff, 32,
	    { { 0xff, 0xff }, { 0xff, 0xff }, { 0xff, 0xff }, { 0xff, 0xff } } },
	  { 4, 64, 16, 32, 4 } },
	/* Mesa has no dump of a Navi32, so this is PAL's shape, with nothing harvested. */
	{ "gfx1101", 0x747e, { 11, 0, 3 },
	  { 3, 2, 12, 0xfff, 16, { { 0x3ff, 0x3ff }, { 0x3ff, 0x3ff }, { 0x3ff, 0x3ff } } },
	  { 3, 60, 12, 16, 2 } },
};

static bool fits(const struct card *card, const struct amd_chip *chip, struct amd_gpu *gpu)
{
	struct drm_amdgpu_info_device info = {
		.num_shader_engines = card->reported.engines,
		.num_shader_arrays_per_engine = card->reported.arrays,
		.num_rb_pipes = card->reported.rbs,
		.enabled_rb_pipes_mask = card->reported.rb_mask,
		.num_tcc_blocks = card->reported.slices,
	};

	memcpy(info.cu_bitmap, card->reported.cu_bitmap, sizeof(info.cu_bitmap));
	*gpu = (struct amd_gpu){ chip->name, chip->generation };
	return !tally_amdgpu_convert(&info, &gpu->topology, NULL) &&
	       amd_fit_topology(chip, &gpu->topology);
}

/* Of whichever of the two blocks the GPU has. */
static size_t instances(const struct amd_gpu *gpu, uint32_t older, uint32_t newer)
{
	struct gputally_amd_event event = { .instance = GPUTALLY_AMD_ALL_INSTANCES };

	event.block = tally_amd_block(gpu->generation, newer) ? newer : older;
	return tally_amd_value_count(gpu, &event);
}

TEST(each_card_has_its_units)
{
	for (const struct card *card = cards; card < cards + ARRAY_SIZE(cards); card++) {
		const struct amd_chip *chip = tally_amd_chip_with_id(card->id);
		size_t arrays = card->has.engines * card->reported.arrays;
		struct amd_gpu gpu;

		ASSERT_NE(NULL, chip) TH_LOG("%04x", card->id);
		EXPECT_STREQ(card->chip, chip->name);
		EXPECT_EQ(card->gc[0] ? chip : NULL,
			  tally_amd_chip_with_version(card->gc[0], card->gc[1], card->gc[2]));
		ASSERT_TRUE(fits(card, chip, &gpu)) TH_LOG("%04x", card->id);

		EXPECT_EQ(card->has.engines, instances(&gpu, GPUTALLY_AMD_SPI, 0));
		EXPECT_EQ(card->has.cus, instances(&gpu, GPUTALLY_AMD_TA, 0));
		EXPECT_EQ(card->has.rbs, instances(&gpu, GPUTALLY_AMD_CB, 0));
		EXPECT_EQ(card->has.slices, instances(&gpu, GPUTALLY_AMD_TCC, GPUTALLY_AMD_GL2C));
		EXPECT_EQ(card->gc[0] >= 10 ? 2 * arrays : arrays,
			  instances(&gpu, GPUTALLY_AMD_PA_SC, GPUTALLY_AMD_PA_SCB));
		if (card->has.arbiters)
			EXPECT_EQ(card->has.arbiters,
				  instances(&gpu, GPUTALLY_AMD_TCA, GPUTALLY_AMD_GL2A));
	}
}

TEST(a_card_does_not_fit_a_smaller_chip)
{
	const struct amd_chip *raphael = tally_amd_chip_with_id(0x164e);
	struct amd_gpu gpu;

	for (const struct card *card = cards; card < cards + ARRAY_SIZE(cards); card++)
		EXPECT_EQ(card->id == 0x164e, fits(card, raphael, &gpu));
}

/* Release 0.2 read one packer in each array, and wrote such targets into its recordings. */
TEST(an_old_capture_of_pa_sc_keeps_its_layout_but_has_no_total)
{
	static const char text[] = "chip gfx1035\nfamily gfx10.3\nformat 7\n"
				   "$GpuTimestampFrequency 1000000000\nengines 1\narrays 2\n"
				   "rbs_per_array 2\nl2_arbiters 4\nl2_mask 0xf\nrb_mask 0xf\n"
				   "cu_masks 0x3f 0x3f\nevents PA_SC:3\n";
	struct gputally_calc_options options = { sizeof(options), .metrics = "PA_SC:3" };
	struct gputally_catalog *catalog = gputally_catalog_new();
	struct gputally_target *target;
	struct gputally_calc *calc;
	struct amd_gpu gpu;

	ASSERT_EQ(0, gputally_target_new(text, &target, NULL));
	ASSERT_EQ(0, tally_amd_read_target(target, &gpu, NULL));
	EXPECT_EQ(2, tally_amd_value_count(&gpu, &gpu.events.list[0]));

	ASSERT_EQ(0, gputally_catalog_add_builtin(catalog, NULL));
	ASSERT_EQ(0, gputally_calc_new(gputally_catalog_find(catalog, target, "Basic"), target,
				       &options, &calc, NULL));
	EXPECT_STREQ("only some of the GPU's PA_SC are read",
		     gputally_calc_result(calc, 0)->reason);
}

/* The numbers of events are from Linux's soc21_enum.h and soc24_enum.h. */
TEST(no_32_bit_counter_fills_within_a_period)
{
	static const struct {
		const char *chip;
		uint32_t event;
		uint64_t most_per_clock;
	} events[] = {
		{ "gfx1100", 4 /* WAVES */, 4 }, { "gfx1100", 62 /* INSTS_VALU */, 4 },
		{ "gfx1100", 24 /* WAVE_CYCLES */, 64 }, { "gfx1151", 47 /* WAIT_OTHER */, 64 },
		{ "gfx1201", 46 /* INSTS_SALU */, 4 }, { "gfx1201", 75 /* INST_LEVEL_LDS */, 64 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		const struct gputally_amd_event event = { GPUTALLY_AMD_SQ, events[i].event };
		uint64_t ns = amd_safe_period_ns(tally_amd_generation(events[i].chip), &event, 1);
		uint64_t growth = ns * 33 / 10 * events[i].most_per_clock;

		/* A counter is restarted once it is half full. Far shorter periods are a waste. */
		EXPECT_GT(1ULL << 31, growth);
		EXPECT_LT(1ULL << 30, growth);
	}
}

TEST_HARNESS_MAIN
