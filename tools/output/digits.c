// SPDX-License-Identifier: MIT
#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "digits.h"

#define FRACTION_BITS	52
#define EXPONENT_BIAS	1023
#define WORD_DIGITS	8
#define WORD_LIMIT	100000000
#define ZEROS		0x3030303030303030	/* as text */

static const uint64_t powers_of_ten[] = {
	1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000, 10000000000,
	100000000000, 1000000000000, 10000000000000, 100000000000000, 1000000000000000,
	10000000000000000, 100000000000000000, 1000000000000000000, 10000000000000000000U,
};

/* The decimal exponent of 2^@exponent, rounded down. */
static int to_decimal(int exponent)
{
	return exponent * 1233 >> 12;
}

/* The four digits of each number below 10,000: one in each byte, with the first in the lowest. */
static uint32_t four_digits[10000];

static __attribute__((constructor)) void fill_four_digits(void)
{
	for (unsigned int i = 1; i < sizeof(four_digits) / sizeof(*four_digits); i++)
		four_digits[i] = four_digits[i / 10] >> 8 | i % 10 << 24;
}

static inline uint64_t eight_digits(uint32_t value)
{
	return four_digits[value / 10000] | (uint64_t)four_digits[value % 10000] << 32;
}

static inline void store_digits(char *text, uint64_t digits)
{
	digits = htole64(digits | ZEROS);
	memcpy(text, &digits, sizeof(digits));
}

char *write_int(char text[NUMBER_SIZE], int64_t value)
{
	uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
	uint64_t high = size / WORD_LIMIT, low = size % WORD_LIMIT;
	uint64_t first, second, has_two_words = -(uint64_t)(high != 0);
	int zeros;

	if (high >= WORD_LIMIT)
		return text + sprintf(text, "%" PRId64, value);
	*text = '-';
	text += value < 0;
	/* The CPU could not guess a branch on the length, so both words are always written. */
	second = eight_digits(low);
	first = eight_digits(high) | (second & ~has_two_words);
	zeros = __builtin_ctzll(first | 1ULL << 56) / 8;
	store_digits(text, first >> 8 * zeros);
	text += WORD_DIGITS - zeros;
	store_digits(text, second);
	text += WORD_DIGITS & has_two_words;
	*text = '\0';
	return text;
}

#ifdef __SIZEOF_INT128__
/*
 * Returns @mantissa / 2^@shift * 10^@decimals, rounded to the nearest integer, with ties
 * to even.
 */
static uint64_t scale(uint64_t mantissa, int shift, int decimals)
{
	unsigned __int128 product = (unsigned __int128)mantissa * powers_of_ten[decimals];
	unsigned __int128 half = (unsigned __int128)1 << (shift - 1);

	return (product + half - 1 + (product >> shift & 1)) >> shift;
}

/* Writes @size, which must be one that "%g" prints without an exponent, even after rounding. */
static char *write_plain(char *text, double size)
{
	uint64_t bits, mantissa, digits, first, second;
	int exponent, decimals, whole, count;

	memcpy(&bits, &size, sizeof(bits));
	exponent = (int)(bits >> FRACTION_BITS) - EXPONENT_BIAS;
	mantissa = bits % (1ULL << FRACTION_BITS) + (1ULL << FRACTION_BITS);
	decimals = FLOAT_DIGITS - 1 - to_decimal(exponent);
	digits = scale(mantissa, FRACTION_BITS - exponent, decimals);
	if (digits >= powers_of_ten[FLOAT_DIGITS])
		digits = scale(mantissa, FRACTION_BITS - exponent, --decimals);

	/* With a 0 behind them, the digits fill two words. Zeros at the end do not count. */
	first = eight_digits(digits / (WORD_LIMIT / 10));
	second = eight_digits(digits % (WORD_LIMIT / 10) * 10);
	count = second ? 2 * WORD_DIGITS - __builtin_clzll(second) / 8 :
			 WORD_DIGITS - __builtin_clzll(first) / 8;
	whole = FLOAT_DIGITS - decimals;
	if (whole <= 0) {
		memcpy(text, "0.000", sizeof("0.000"));
		text += 2 - whole;
	}
	store_digits(text, first);
	store_digits(text + WORD_DIGITS, second);
	if (whole <= 0 || count <= whole)
		return text + (count > whole ? count : whole);

	/* The decimals are written again, a place further on. */
	if (whole < WORD_DIGITS) {
		store_digits(text + whole + 1, first >> 8 * whole);
		store_digits(text + WORD_DIGITS + 1, second);
	} else {
		store_digits(text + whole + 1, second >> 8 * (whole - WORD_DIGITS));
	}
	text[whole] = '.';
	return text + count + 1;
}
#endif

char *write_float(char text[NUMBER_SIZE], double value)
{
#ifdef __SIZEOF_INT128__
	double size = __builtin_fabs(value);

	if (size >= 0.0001 && size < 1e14) {
		*text = '-';
		text = write_plain(text + (value < 0), size);
		*text = '\0';
		return text;
	}
#endif
	if (value == 0 && !__builtin_signbit(value))
		return write_int(text, 0);
	return text + snprintf(text, NUMBER_SIZE, "%.*g", FLOAT_DIGITS, value);
}
