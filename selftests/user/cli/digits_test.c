// SPDX-License-Identifier: MIT
/* The command's own writing of numbers, against printf(). */
#include <inttypes.h>
#include <kselftest_harness.h>
#include <math.h>

#include "../../../tools/output/digits.h"

#define RANDOM_VALUES	300000

static uint64_t random_bits(void)
{
	return (uint64_t)mrand48() << 32 ^ (uint32_t)mrand48();
}

static void check_int(struct __test_metadata *_metadata, uint64_t bits)
{
	char expected[NUMBER_SIZE], actual[NUMBER_SIZE];

	for (int sign = 0; sign < 2; sign++, bits = -bits) {
		snprintf(expected, sizeof(expected), "%" PRId64, (int64_t)bits);
		ASSERT_EQ(actual + strlen(expected), write_int(actual, (int64_t)bits));
		ASSERT_STREQ(expected, actual);
	}
}

static void check_float(struct __test_metadata *_metadata, double value)
{
	char expected[NUMBER_SIZE], actual[NUMBER_SIZE];

	for (int sign = 0; sign < 2; sign++, value = -value) {
		snprintf(expected, sizeof(expected), "%.15g", value);
		ASSERT_EQ(actual + strlen(expected), write_float(actual, value))
			TH_LOG("%a", value);
		ASSERT_STREQ(expected, actual) TH_LOG("%a", value);
	}
}

TEST(integers)
{
	for (uint64_t i = 0, ten = 1; i < 64; i++, ten *= 10) {
		for (int step = -1; step <= 1; step++) {
			check_int(_metadata, ten + step);
			check_int(_metadata, (1ULL << i) + step);
		}
	}
	for (int i = 0; i < RANDOM_VALUES; i++)
		check_int(_metadata, random_bits() >> i % 64);
}

TEST(floats_around_each_power)
{
	check_float(_metadata, 0);
	for (int power = -320; power <= 308; power++) {
		for (int step = -60; step <= 60; step++) {
			double near_one = 1 + ldexp(step, -53);

			check_float(_metadata, pow(10, power) * near_one);
			check_float(_metadata, ldexp(near_one, power));
		}
	}
}

/* Those with few bits are often just halfway between two results. */
TEST(random_floats)
{
	for (int i = 0; i < RANDOM_VALUES; i++) {
		uint64_t mantissa = random_bits() >> (11 + lrand48() % 53);

		check_float(_metadata, ldexp((double)mantissa, -(int)(lrand48() % 70)));
		check_float(_metadata, (double)lrand48() * 100 / (double)(1 + lrand48()));
	}
}

TEST_HARNESS_MAIN
