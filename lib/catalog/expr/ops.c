// SPDX-License-Identifier: MIT
/* The one operation that is too rare and too long to inline. */
#include <inttypes.h>

#include "ops.h"

/*
 * a * b / c where the product passes 64 bits, without a 128-bit type: it is
 * built up a bit of b at a time, as a quotient and a remainder of c.
 */
int64_t tally_wide_mul_div(int64_t a, int64_t b, int64_t c)
{
	uint64_t factor = imaxabs(a), bits = imaxabs(b), divisor = imaxabs(c);
	uint64_t quotient = 0, remainder = 0;

	for (int bit = 62; bit >= 0; bit--) {
		quotient = 2 * quotient + 2 * remainder / divisor;
		remainder = 2 * remainder % divisor;
		if (quotient <= INT64_MAX && (bits >> bit & 1)) {
			quotient += (remainder + factor) / divisor;
			remainder = (remainder + factor) % divisor;
		}
		if (quotient > INT64_MAX)
			return INT_NA;
	}
	return (a < 0) ^ (b < 0) ^ (c < 0) ? -(int64_t)quotient : (int64_t)quotient;
}
