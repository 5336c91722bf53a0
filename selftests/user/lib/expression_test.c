// SPDX-License-Identifier: MIT
/* The expression language. Each case runs folded, in a batch, and as a total. */
#include <kselftest_harness.h>

#include "support/synthetic.h"

static struct bench bench;

static const char *show(enum gputally_type type, int status, union gputally_value value)
{
	static char texts[4][64];
	static int turn;
	char *text = texts[turn++ % 4];

	if (status != GPUTALLY_STATUS_VALID)
		return "n/a";
	if (type == GPUTALLY_TYPE_INT)
		sprintf(text, "%ld", value.as_int);
	else
		sprintf(text, "%.17gf", value.as_float);
	return text;
}

/* With X = 7, Y = 2 and Zero = 0, either as constants or as counters. */
static const char *evaluate(const char *expression, bool from_counters)
{
	const struct gputally_result *total;
	const char *of_row;
	char text[2048];

	snprintf(text, sizeof(text), SET_START "metric M\nvalue: %s\n%s", expression,
		 from_counters ?
		 "metric X\nvalue A[0]\nmetric Y\nvalue B[1]\nmetric Zero\nvalue C[7]\n" :
		 "metric X\nvalue 7\nmetric Y\nvalue 2\nmetric Zero\nvalue 0\n");
	if (bench_load(&bench, text, "M"))
		return bench.error.message;
	bench_sample(&bench);
	bench.now = (struct counters){ .time = 1, .a[0] = 7, .b[1] = 2 };
	bench_sample(&bench);
	bench_flush(&bench, 0);

	total = bench_total(&bench, 0);
	of_row = show(total->type, bench.row[0].status[0], bench.row[0].values[0]);
	return strcmp(of_row, show(total->type, total->status, total->value)) ? "they differ" :
										of_row;
}

#define EXPECT_VALUES(...)							\
	do {									\
		static const char *const cases[][2] = { __VA_ARGS__ };		\
										\
		for (size_t i = 0; i < 2 * ARRAY_SIZE(cases); i++) {		\
			const char *got = evaluate(cases[i / 2][0], i % 2);	\
										\
			EXPECT_STREQ(cases[i / 2][1], got)			\
				TH_LOG("in %s", cases[i / 2][0]);		\
		}								\
	} while (0)

TEST(precedence_and_grouping)
{
	EXPECT_VALUES({ "X + Y * 3", "13" }, { "(X + Y) * 3", "27" }, { "X - Y - 1", "4" },
		      { "X - Y + 1", "6" }, { "100 // X // Y", "7" }, { "X * 3 // Y * 2", "20" },
		      { "1 << Y + 1", "8" }, { "X & 3 | 8", "11" }, { "X >> 1 > Y", "1" },
		      { "Zero && X || Y", "1" }, { "X || Y && Zero", "1" }, { "-X + Y", "-5" },
		      { "X - -Y", "9" }, { "!X", "0" }, { "!Zero + 1", "2" }, { "x+y", "9" });
}

TEST(types)
{
	EXPECT_VALUES({ "X / Y", "3.5f" }, { "X // Y", "3" }, { "-X // Y", "-3" },
		      { "X * 0.5", "3.5f" }, { "int(X * 0.5)", "3" }, { "float(X)", "7f" },
		      { "(X + 0.9) // (Y + 0.9)", "3" }, { "1e3 + X", "1007f" },
		      { ".25 * Y", "0.5f" }, { "0x10 + 010 + Y", "28" }, { "min(X, Y, 5)", "2" },
		      { "MAX(X, 7.5)", "7.5f" }, { "min(X, 1.5)", "1.5f" }, { "max(X, Y)", "7" },
		      { "X - 0.5", "6.5f" }, { "Zero * -1.0", "0f" },
		      { "$EuCoresTotalCount * Y", "192" }, { "$SubsliceMask & X", "3" });
}

TEST(comparisons)
{
	EXPECT_VALUES({ "X < 7", "0" }, { "X <= 7", "1" }, { "X > Y", "1" }, { "Y >= X", "0" },
		      { "X == 7", "1" }, { "X != 7", "0" }, { "X < 7.5", "1" }, { "X >= 7.5", "0" },
		      { "X == 7.0", "1" }, { "X != 7.5", "1" }, { "0.5 && X", "1" });
}

TEST(negative_differences_stay_negative)
{
	EXPECT_VALUES({ "Y - X", "-5" }, { "float(Y - X)", "-5f" }, { "Y - X + 6", "1" });
}

TEST(no_value_is_not_a_number)
{
	EXPECT_VALUES({ "X / Zero", "n/a" }, { "X // Zero", "n/a" }, { "Zero / Zero", "n/a" },
		      { "X * Y // Zero", "n/a" }, { "1 / (X / Zero)", "n/a" },
		      { "0 * (X // Zero)", "n/a" }, { "min(X / Zero, 1)", "n/a" },
		      { "max(1, X / Zero)", "n/a" }, { "max(X // Zero, 1)", "n/a" },
		      { "int(X / Zero)", "n/a" }, { "X / Zero > 1", "n/a" },
		      { "X + $NoSuchConstant", "n/a" }, { "X + PERFCNT[0]", "n/a" },
		      { "A[36]", "n/a" }, { "Zero / X", "0f" });
}

TEST(overflow_has_no_value_but_a_wide_product_can_be_divided)
{
	EXPECT_VALUES({ "0x7fffffffffffffff + X", "n/a" }, { "-0x7fffffffffffffff - X", "n/a" },
		      { "0x4000000000000000 * Y", "n/a" }, { "X << 61", "n/a" },
		      { "X << -Y", "n/a" }, { "int(1e30 * X)", "n/a" }, { "1e308 * X", "n/a" },
		      { "X * 6000000000000000000 // 9", "4666666666666666666" },
		      { "-X * 6000000000000000000 // 9", "-4666666666666666666" },
		      { "X * 6000000000000000000 // Y", "n/a" });
}

TEST(wide_division_matches_128_bit_arithmetic)
{
	srand48(1);
	for (int i = 0; i < 1000; i++) {
		int64_t number[3];
		char expression[96], expected[32] = "n/a";
		__int128 exact;

		for (int n = 0; n < 3; n++)
			number[n] = ((int64_t)lrand48() << 32 | lrand48()) >> lrand48() % 40 | 1;
		exact = (__int128)(number[0] - 7) * number[1] / number[2];
		if (exact <= INT64_MAX)
			sprintf(expected, "%ld", (int64_t)exact);
		sprintf(expression, "(%ld - X) * %ld // %ld", number[0], number[1], number[2]);
		ASSERT_EQ(0, strcmp(expected, evaluate(expression, true)))
			TH_LOG("in %s", expression);
	}
}

TEST(mistakes_are_named)
{
	static const char *const cases[][2] = {
		{ "X +", "expected a number, a name or \"(\" at the end" },
		{ "(X + 1", "expected \")\"" },
		{ "X Y", "expected an operator at \"Y\"" },
		{ "1,5 * X", "a decimal point is" },
		{ "Nope", "the set has no metric Nope" },
		{ "sqrt(X)", "unknown function sqrt()" },
		{ "min(X 1)", "expected \")\"" },
		{ "X & 1.5", "needs integers" },
		{ "A[x]", "a counter's number" },
		{ "9223372036854775808", "does not fit" },
		{ "1 + M", "metric M depends on itself" },
	};
	char deep[512] = "";

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *message = evaluate(cases[i][0], true);

		EXPECT_NE(NULL, strstr(message, cases[i][1]))
			TH_LOG("%s gave: %s", cases[i][0], message);
	}
	memset(deep, '(', sizeof(deep) - 1);
	EXPECT_STREQ("test:5: brackets and metrics nest more than 100 deep", evaluate(deep, true));
}

TEST_HARNESS_MAIN
