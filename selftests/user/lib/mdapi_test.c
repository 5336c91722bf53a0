// SPDX-License-Identifier: MIT
/* MDAPI's layouts, and the pools that need no GPU. */
#include <gputally.h>
#include <kselftest_harness.h>

#define NONE	(-1)
#define U64	GPUTALLY_MDAPI_UINT64
#define U32	GPUTALLY_MDAPI_UINT32
#define BOOL32	GPUTALLY_MDAPI_BOOL32

struct expected {
	const char *name;
	int type, count;
	int offsets[5];	/* gfx7, gfx8, gfx9, gfx20, gfx12.5; statistics: before and from Gen10 */
};

/* As in the structures that Mesa and Intel's Metrics Library give to MDAPI. */
static const struct expected counters[] = {
	{ "TotalTime", U64, 1, { 0, 0, 0, 0, 0 } },
	{ "GPUTicks", U64, 1, { NONE, 8, 8, 8, 8 } },
	{ "ACounters", U64, 45, { 8, NONE, NONE, NONE, NONE } },
	{ "OaCntr", U64, 36, { NONE, 16, 16, NONE, NONE } },
	{ "OaCntr", U64, 38, { NONE, NONE, NONE, NONE, 16 } },
	{ "OaCntr", U64, 64, { NONE, NONE, NONE, 16, NONE } },
	{ "NOACounters", U64, 16, { 368, NONE, NONE, NONE, NONE } },
	{ "NoaCntr", U64, 16, { NONE, 304, 304, 528, 320 } },
	{ "BeginTimestamp", U64, 1, { NONE, 432, 432, 656, 448 } },
	{ "Reserved1", U64, 1, { NONE, 440, 440, 664, 456 } },
	{ "Reserved2", U64, 1, { NONE, 448, 448, 672, 464 } },
	{ "Reserved3", U32, 1, { NONE, 456, 456, NONE, 472 } },
	{ "MidQueryEvents", U32, 1, { NONE, NONE, NONE, 680, NONE } },
	{ "OverrunOccured", BOOL32, 1, { NONE, 460, 460, 684, 476 } },
	{ "MarkerUser", U64, 1, { NONE, 464, 464, 688, 480 } },
	{ "MarkerDriver", U64, 1, { NONE, 472, 472, 696, 488 } },
	{ "SliceFrequency", U64, 1, { NONE, 480, 480, 704, 496 } },
	{ "UnsliceFrequency", U64, 1, { NONE, 488, 488, 712, 504 } },
	{ "PerfCounter1", U64, 1, { 496, 496, 496, NONE, 512 } },
	{ "PerfCounter2", U64, 1, { 504, 504, 504, NONE, 520 } },
	{ "SplitOccured", BOOL32, 1, { 512, 512, 512, 720, 528 } },
	{ "CoreFrequencyChanged", BOOL32, 1, { 516, 516, 516, 724, 532 } },
	{ "CoreFrequency", U64, 1, { 520, 520, 520, 728, 536 } },
	{ "ReportId", U32, 1, { 528, 528, 528, 736, 544 } },
	{ "ReportsCount", U32, 1, { 532, 532, 532, 740, 548 } },
	{ "UserCntr", U64, 16, { NONE, NONE, 536, 744, 552 } },
	{ "UserCntrCfgId", U32, 1, { NONE, NONE, 664, 872, 680 } },
	{ "Reserved4", U32, 1, { NONE, NONE, 668, NONE, 684 } },
	{ "Flags", U32, 1, { NONE, NONE, NONE, 876, NONE } },
	{}
};

static const struct expected statistics[] = {
	{ "IAVertices", U64, 1, { 0, 0 } }, { "IAPrimitives", U64, 1, { 8, 8 } },
	{ "VSInvocations", U64, 1, { 16, 16 } }, { "GSInvocations", U64, 1, { 24, 24 } },
	{ "GSPrimitives", U64, 1, { 32, 32 } }, { "CInvocations", U64, 1, { 40, 40 } },
	{ "CPrimitives", U64, 1, { 48, 48 } }, { "PSInvocations", U64, 1, { 56, 56 } },
	{ "HSInvocations", U64, 1, { 64, 64 } }, { "DSInvocations", U64, 1, { 72, 72 } },
	{ "CSInvocations", U64, 1, { 80, 80 } }, { "Reserved1", U64, 1, { NONE, 88 } },
	{}
};

static struct gputally_target *target_of(const char *chip, const char *more)
{
	struct gputally_target *target;
	char text[256];

	snprintf(text, sizeof(text), "chip %s\n$GpuTimestampFrequency 12500000\n%s", chip, more);
	gputally_target_new(text, &target, NULL);
	return target;
}

static void check_fields(struct __test_metadata *_metadata, const char *chip,
			 const struct expected *row, int layout, int size)
{
	struct gputally_mdapi_field *first, *field;
	int count = gputally_mdapi_fields(target_of(chip, ""), row == statistics, &first, NULL);
	char name[32];

	for (field = first; row->name; row++) {
		for (int i = 0; row->offsets[layout] != NONE && i < row->count; i++, field++) {
			ASSERT_LT(field - first, count);
			sprintf(name, row->count > 1 ? "%s%d" : "%s", row->name, i);
			EXPECT_STREQ(name, field->name);
			EXPECT_EQ(row->offsets[layout] + 8 * i, field->offset) TH_LOG("%s", name);
			EXPECT_EQ(row->type == U64 ? 8 : 4, field->size);
			EXPECT_EQ(row->type, field->type);
		}
	}
	EXPECT_EQ(count, field - first);
	EXPECT_EQ(size, field[-1].offset + field[-1].size);
}

TEST(every_field_has_its_name_offset_and_size)
{
	struct gputally_mdapi_field *fields;

	check_fields(_metadata, "hsw", counters, 0, 536);
	check_fields(_metadata, "bdw", counters, 1, 536);
	check_fields(_metadata, "sklgt2", counters, 2, 672);
	check_fields(_metadata, "tglgt2", counters, 2, 672);
	check_fields(_metadata, "lnl", counters, 3, 880);
	check_fields(_metadata, "ptl", counters, 3, 880);
	check_fields(_metadata, "acmgt3", counters, 4, 688);
	check_fields(_metadata, "mtlgt2", counters, 4, 688);
	check_fields(_metadata, "sklgt2", statistics, 0, 88);
	check_fields(_metadata, "icl", statistics, 1, 96);
	EXPECT_EQ(-ENOTSUP, gputally_mdapi_fields(target_of("gfx90a", ""), false, &fields, NULL));
}

TEST(haswells_reports_are_added_up_across_wraps)
{
	struct gputally_target *target = target_of("hsw", "family gen7.5\nformat 2");
	uint32_t reports[3][64] = { { 1, 1000 }, { 1, 2000 }, { 1, 3500 } };
	uint64_t result[536 / 8 + 1] = { [536 / 8] = 77 };

	for (int i = 0; i < 3; i++) {
		reports[i][3 + 44] = 0xc0000000U * i;
		reports[i][63] = 5 * i;
	}
	EXPECT_EQ(-ENOSPC, gputally_mdapi_from_reports(target, reports, 3, result, 535, NULL));
	EXPECT_EQ(-EINVAL, gputally_mdapi_from_reports(target, reports, 1, result, 536, NULL));
	EXPECT_EQ(0, result[0]);
	ASSERT_EQ(536, gputally_mdapi_from_reports(target, reports, 3, result, 544, NULL));
	EXPECT_EQ(200000, result[0]);
	EXPECT_EQ(0x180000000, result[8 / 8 + 44]);
	EXPECT_EQ(10, result[368 / 8 + 15]);
	EXPECT_EQ(2, result[528 / 8] >> 32);
	EXPECT_EQ(77, result[536 / 8]);
}

/* Metrics Discovery's equations read A36 at 304, A37 at 312, and B0 at 320. */
TEST(gen12_5_has_two_more_a_counters)
{
	struct gputally_target *target = target_of("mtlgt2", "family gen12.5\nformat 3");
	uint32_t reports[2][64] = { { 1 }, { 1, [39] = 35, [40] = 36, [46] = 37, [48] = 7 } };
	uint64_t result[688 / 8];

	ASSERT_EQ(688, gputally_mdapi_from_reports(target, reports, 2, result, 688, NULL));
	EXPECT_EQ(0, memcmp(result + 296 / 8, (uint64_t[]){ 35, 36, 37, 7 }, 32));
}

TEST(xe2s_reports_fill_its_layout)
{
	uint64_t reports[2][72] = {
		{ 1 << 22 | 1 << 16 | 60, 1ULL << 33, 9 << 7 }, { 66, (1ULL << 33) + 25, 0, 700 },
	};
	uint64_t result[880 / 8];

	reports[1][4 + 63] = 1ULL << 50;
	ASSERT_EQ(880, gputally_mdapi_from_reports(target_of("lnl", "family xe2\nformat 4"),
						   reports, 2, result, sizeof(result), NULL));
	EXPECT_EQ(2000, result[0]);
	EXPECT_EQ(700, result[1]);
	EXPECT_EQ(1ULL << 50, result[16 / 8 + 63]);
	EXPECT_EQ(80ULL << 33, result[656 / 8]);
	EXPECT_EQ(1050000000, result[712 / 8]);
	EXPECT_EQ(1ULL << 32, result[720 / 8]);
	EXPECT_EQ(1100000000, result[728 / 8]);
	EXPECT_EQ(1ULL << 32 | 9 << 7, result[736 / 8]);
}

/* Haswell's forms of the commands, at address 0. Each register holds @times its own offset. */
static bool run_on_haswell(const uint32_t *at, int count, uint32_t *memory, uint32_t times)
{
	for (const uint32_t *end = at + count; at < end; at += (*at & 0xff) + 2)
		if (*at == 0x10000002)
			memory[at[2] / 4] = at[3];
		else if (*at == 0x12000001)
			memory[at[2] / 4] = at[1] & 4 ? 0 : times * at[1];
		else if (*at != 0x7a000003)
			return false;
	return count > 0;
}

TEST(haswell_has_pipeline_statistics)
{
	static const uint64_t expected[] = {
		0x2310, 0x2318, 0x2320, 0x2328, 0x2330, 0x2338, 0x2340, 0x2348 / 4, 0x2300, 0x2308,
		0x2290,
	};
	uint32_t memory[256] __attribute__((aligned(64))), dwords[256];
	struct gputally_pool *pool;
	uint64_t result[11];

	ASSERT_EQ(0, gputally_pool_new_statistics(target_of("hsw", ""), NULL, &pool, NULL));
	ASSERT_GE(sizeof(memory), gputally_pool_size(pool));
	EXPECT_EQ(-EINVAL, gputally_query_begin(pool, 0, 0, dwords, 256, NULL));
	EXPECT_EQ(-EINVAL, gputally_pool_bind(pool, memory, 32, NULL));
	EXPECT_EQ(-EINVAL, gputally_pool_bind(pool, memory, 1ULL << 32, NULL));
	ASSERT_EQ(0, gputally_pool_bind(pool, memory, 0, NULL));
	ASSERT_TRUE(run_on_haswell(dwords, gputally_query_begin(pool, 0, 0, dwords, 256, NULL),
				   memory, 2));
	EXPECT_EQ(-EAGAIN, gputally_mdapi_from_query(pool, 0, result, 88, NULL));
	ASSERT_TRUE(run_on_haswell(dwords, gputally_query_end(pool, 0, dwords, 256, NULL),
				   memory, 3));
	EXPECT_EQ(-ENOSPC, gputally_mdapi_from_query(pool, 0, result, 87, NULL));
	ASSERT_EQ(88, gputally_mdapi_from_query(pool, 0, result, 88, NULL));
	EXPECT_EQ(0, memcmp(expected, result, sizeof(result)));
}

TEST(bad_pools_are_refused)
{
	static const uint32_t registers[17], misaligned = 0x2359;
	static const struct { struct gputally_pool_options options; int error; } cases[] = {
		{ { .count = UINT32_MAX }, EINVAL }, { { .queue = 2 }, EINVAL },
		{ { .queue = GPUTALLY_QUEUE_COMPUTE }, 0 },
		{ { .metrics = "GpuBusy" }, ENOENT },
		{ { .registers = registers, 17 }, EINVAL },
		{ { .registers = &misaligned, 1 }, EINVAL },
		{ { .registers = registers, 16 }, 0 },
	};
	struct gputally_target *intel = target_of("bmg", ""), *amd = target_of("gfx90a", "");
	struct gputally_pool_options compute = { sizeof(compute), .queue = GPUTALLY_QUEUE_COMPUTE };
	struct gputally_error error;
	struct gputally_pool *pool;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct gputally_pool_options options = cases[i].options;

		options.size = sizeof(options);
		EXPECT_EQ(-cases[i].error,
			  gputally_pool_new_statistics(intel, &options, &pool, NULL));
	}
	EXPECT_EQ(-ENOTSUP, gputally_pool_new_statistics(amd, NULL, &pool, NULL));
	EXPECT_EQ(-ENOTSUP,
		  gputally_pool_new_statistics(target_of("tglgt2", ""), &compute, &pool, &error));
	EXPECT_NE(NULL, strstr(error.message, "has no compute engine"));
}

TEST_HARNESS_MAIN
