// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "digits.h"

#define FRACTION_BITS	52
#define EXPONENT_BIAS	1023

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

/* Writes the last @count digits of @value, and returns the number that the other digits make. */
static uint64_t write_digits(char *text, int count, uint64_t value)
{
	for (; count >= 2; count -= 2, value /= 100) {
		unsigned int pair = value % 100;

		text[count - 2] = (char)('0' + pair / 10);
		text[count - 1] = (char)('0' + pair % 10);
	}
	if (!count)
		return value;
	text[0] = (char)('0' + value % 10);
	return value / 10;
}

void write_int(char text[NUMBER_SIZE], int64_t value)
{
	uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
	int count = to_decimal(63 - __builtin_clzll(size | 1)) + 1;

	count += size >= powers_of_ten[count];
	if (value < 0)
		*text++ = '-';
	write_digits(text, count, size);
	text[count] = '\0';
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
static void write_plain(char *text, double size)
{
	uint64_t bits, mantissa, digits;
	int exponent, decimals, whole;
	char *end;

	memcpy(&bits, &size, sizeof(bits));
	exponent = (int)(bits >> FRACTION_BITS) - EXPONENT_BIAS;
	mantissa = bits % (1ULL << FRACTION_BITS) + (1ULL << FRACTION_BITS);
	decimals = FLOAT_DIGITS - 1 - to_decimal(exponent);
	digits = scale(mantissa, FRACTION_BITS - exponent, decimals);
	if (digits >= powers_of_ten[FLOAT_DIGITS])
		digits = scale(mantissa, FRACTION_BITS - exponent, --decimals);

	whole = decimals < FLOAT_DIGITS ? FLOAT_DIGITS - decimals : 1;
	write_digits(text, whole, write_digits(text + whole + 1, decimals, digits));
	text[whole] = '.';
	for (end = text + whole + decimals; *end == '0'; end--)
		;
	end[*end != '.'] = '\0';
}
#endif

void write_float(char text[NUMBER_SIZE], double value)
{
#ifdef __SIZEOF_INT128__
	double size = __builtin_fabs(value);

	if (size >= 0.0001 && size < 1e14) {
		*text = '-';
		return write_plain(text + (value < 0), size);
	}
#endif
	if (value == 0 && !__builtin_signbit(value))
		write_int(text, 0);
	else
		snprintf(text, NUMBER_SIZE, "%.*g", FLOAT_DIGITS, value);
}
