// SPDX-License-Identifier: MIT
/* The catalog format, as people type it and get it wrong. */
#include <kselftest_harness.h>

#include "support/synthetic.h"

static struct bench bench;

/* The first set's writes, as text. */
static const char *writes(void)
{
	static char text[256];
	struct gputally_oa_write *list;
	int count = gputally_set_writes(gputally_catalog_set(bench.catalog, 0), bench.target, &list,
					&bench.error);
	char *end = text;

	for (int i = 0; i < count; i++)
		end += sprintf(end, "%u:%x=%x ", list[i].list, list[i].offset, list[i].value);
	free(list);
	return count < 0 ? bench.error.message : text;
}

TEST(spellings_give_the_same_set)
{
	static const char *const spellings[] = {
		"gputally-catalog 1\nset S\nchips: gen12\nmetric M\ntitle: No. #1 = \xc3\xa9\nvalue: A[1]\n"
		"registers flex\n0xe458 = 0xab\n",

		"\xef\xbb\xbfgputally-catalog 1\r\nset S\r\nchips gen12\r\nmetric M\r\n"
		"title No. #1 = \xc3\xa9\r\nvalue A[1]\r\nregisters flex\r\n0xe458 0xab",

		"My counters\r\rGPUTALLY-CATALOG: 1\r\r  SET S  # mine\r\tChips = RKL, Gen12\r\r"
		"Registers FLEX\r0XE458:0X00AB # x\rMetric M \r Title=No. #1 = \xc3\xa9  \r VALUE = a [ 1 ] # vs\r",
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		ASSERT_EQ(0, bench_load(&bench, spellings[i], NULL))
			TH_LOG("%s", bench.error.message);
		EXPECT_NE(NULL, gputally_catalog_find(bench.catalog, bench.target, "s"));
		EXPECT_STREQ("No. #1 = \xc3\xa9",
			     gputally_metric_get(bench_total(&bench, 0)->metric, "title"));
		EXPECT_STREQ("2:e458=ab ", writes());
		bench_sample(&bench);
		bench.now = (struct counters){ .time = 1, .a[1] = 9 };
		bench_sample(&bench);
		bench_flush(&bench, 0);
		EXPECT_EQ(9, bench_total(&bench, 0)->value.as_int);
	}
}

TEST(mistakes_name_the_line_and_the_cause)
{
	static const char *const cases[][2] = {
		{ "", "test:1: not a gputally catalog" },
		{ "gputally-catalog 2\n", "test:1: the catalog has format version \"2\"" },
		{ "gputally-catalog 1\nmetric M\n", "test:2: expected \"set NAME\"" },
		{ "gputally-catalog 1\nset S\nmetric M\nvalue 1\n",
		  "test:2: set S has no \"chips\"" },
		{ SET_START, "test:2: set Test has no metric" },
		{ SET_START "metric 1st\n", "test:4: \"1st\" is not a name" },
		{ SET_START "metric M\n", "test:4: metric M has no value" },
		{ SET_START "metric M\nvalu 1\n", "test:5: a metric has no attribute \"valu\"" },
		{ SET_START "metric M\nvalue 1\nvalue 2\n",
		  "test:6: \"value\" was already given on line 5" },
		{ SET_START "metric M\nvalue 1\nmetric M\n",
		  "test:6: metric M was already defined" },
		{ SET_START "metric M\nvalue 1\ntype u8\n", "test:6: a type is int or float" },
		{ SET_START "metric M\nvalue 1\nwhen A[0]\n",
		  "test:6: \"when\" can use $constants" },
		{ SET_START "metric M\nvalue N\nmetric N\nvalue (\n", "test:7: expected a number" },
		{ SET_START "metric M\nvalue 1\nmax )\n", "test:6: expected a number" },
		{ SET_START "0xd04 0x1\n", "test:4: a register write needs" },
		{ SET_START "registers noa\n", "test:4: registers are mux, boolean or flex" },
		{ SET_START "registers mux\n0xd04 200\n",
		  "test:5: \"200\" is not a 32-bit hexadecimal" },
		{ SET_START "registers mux\n0xd04 0x100000000\n",
		  "test:5: \"0x100000000\" is not" },
		{ SET_START "title caf\xe9\n", "test:4: byte 0xe9 is not printable UTF-8" },
		{ SET_START "title \x1b[2J\n", "test:4: byte 0x1b is not printable UTF-8" },
		{ SET_START "title \xf4\x90\x80\x80\n", "test:4: byte 0xf4 is not printable" },
		{ SET_START "metric flags\n", "test:4: the name flags is taken" },
		{ "set Early\n" SET_START, "test:1: the line \"gputally-catalog 1\" must come" },
		{ SET_START "metric M\nvalue 1\nregisters mux\nregisters mux\n",
		  "test:7: these registers would replace" },
		{ SET_START "metric M\nvalue 1\n" SET_START "metric M\nvalue 2\n",
		  "test:7: set Test was already defined" },
		{ "\xff\xfeg", "test:1: byte 0xff is not printable UTF-8" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(-EINVAL, bench_load(&bench, cases[i][0], NULL));
		EXPECT_EQ(0, strncmp(cases[i][1], bench.error.message, strlen(cases[i][1])))
			TH_LOG("expected %s, got %s", cases[i][1], bench.error.message);
	}
}

TEST(failed_add_changes_nothing)
{
	static const char half_good[] = SET_START "metric M\nvalue 1\nset Broken\n";

	ASSERT_EQ(0, bench_load(&bench, SET_START "metric M\nvalue 1\n", NULL));
	EXPECT_EQ(-EINVAL,
		  gputally_catalog_add(bench.catalog, "", half_good, strlen(half_good), NULL));
	EXPECT_EQ(-EFBIG, gputally_catalog_add(bench.catalog, "", "", (16 << 20) + 1, NULL));
	EXPECT_NE(NULL, gputally_catalog_set(bench.catalog, 0));
	EXPECT_EQ(NULL, gputally_catalog_set(bench.catalog, 1));
}

TEST(last_register_list_that_applies_is_used)
{
	ASSERT_EQ(0, bench_load(&bench, SET_START "metric M\nvalue 1\n"
				"registers flex\n0xe458 0x1\n"
				"registers mux\n0x9888 0xa\n"
				"registers mux\nwhen $SubsliceMask & 1\n0x9888 0xb\n0x9888 0xb\n"
				"registers mux\nwhen $SubsliceMask & 4\n0x9888 0xc\n", NULL));
	EXPECT_STREQ("0:9888=b 0:9888=b 2:e458=1 ", writes());

	ASSERT_EQ(0,
		  bench_load(&bench, SET_START "metric M\nvalue 1\nregisters mux\nwhen 0\n", NULL));
	EXPECT_STREQ("set Test has no register list whose \"when\" holds on this GPU", writes());
}

TEST(set_for_another_chip_or_format_is_refused)
{
	EXPECT_EQ(-ENOTSUP, bench_load(&bench, "gputally-catalog 1\nset S\nchips tglgt tglgt21\n"
				       "metric M\nvalue 1\n", NULL));
	EXPECT_EQ(-ENOTSUP,
		  bench_load(&bench, SET_START "format 128B_MPEC8_NOA16\nmetric M\nvalue 1\n",
			     NULL));
}

TEST_HARNESS_MAIN
