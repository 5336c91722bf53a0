/* SPDX-License-Identifier: MIT */
/*
 * Vectors of LANES values. A path defines LANES, LANE_NUMBERS and TARGET, includes this,
 * defines the functions that are declared here, and then includes decode.h and operate.h.
 */
#ifndef TALLY_LANES_H
#define TALLY_LANES_H

#include <string.h>

#include "gpu/format.h"
#include "simd.h"

#define WORDS		(2 * LANES)
#define SIMD		__attribute__((always_inline, TARGET))

/* They may be anywhere in memory, among values of another type. */
typedef double __attribute__((vector_size(8 * LANES), aligned(1), may_alias)) vf64;
typedef uint64_t __attribute__((vector_size(8 * LANES), aligned(1), may_alias)) vu64;
typedef uint32_t __attribute__((vector_size(8 * LANES), aligned(1), may_alias)) vu32;

static const vu64 lane_numbers = LANE_NUMBERS;

/* What the compilers' vectors have no operator for. The first two give @b if either is NaN. */
static inline SIMD vf64 lower(vf64 a, vf64 b);
static inline SIMD vf64 higher(vf64 a, vf64 b);
static inline SIMD vu32 lower_words(vu32 a, vu32 b);
static inline SIMD vu32 higher_words(vu32 a, vu32 b);
static inline SIMD vu32 bytes_to_words(const uint8_t *bytes);
/* Each lane from one of the @words, and one of the @bytes above that. */
static inline SIMD vu64 join_bytes(const uint8_t *words, const uint8_t *bytes);
/* A bit for each lane of @mask. */
static inline SIMD unsigned int lane_bits(vu64 mask);
/* Need only be right for small values. */
static inline SIMD vf64 toward_zero(vf64 a);
/* (@a - @b) * @factor, rounded once, where @a - @b and @b * @factor are exact. */
static inline SIMD vf64 scaled_difference(vf64 a, vf64 b, vf64 factor);
/* @a * @b - @c * @d, exactly, for small integers whose result is small too. */
static inline SIMD vf64 product_difference(vf64 a, vf64 b, vf64 c, vf64 d);

static inline SIMD vf64 all(double value)
{
	vf64 zeros = {};

	return value - zeros;
}

/* From the lanes of @a and then @b. The @choices must be known to the compiler. */
static inline SIMD vu64 shuffle(vu64 a, vu64 b, vu64 choices)
{
#ifdef __clang__
	vu64 chosen;

#pragma GCC unroll 8
	for (int i = 0; i < LANES; i++)
		chosen[i] = (choices[i] < LANES ? a : b)[choices[i] % LANES];
	return chosen;
#else
	return __builtin_shuffle(a, b, choices);
#endif
}

static inline SIMD vu64 pick(vu64 mask, vu64 if_set, vu64 if_clear)
{
	return (mask & if_set) | (~mask & if_clear);
}

static inline SIMD void look_ahead(struct lookahead *ahead)
{
	__builtin_prefetch(ahead->next);
	ahead->next += ahead->stride;
}

/*
 * Adding a small integer to this double gives the same bits as adding it to the double's bits.
 * So one addition and one subtraction convert between integers and doubles.
 */
#define INT_BIAS	(0x3p51)

static inline SIMD vf64 from_int_bits(vu64 bits)
{
	return (vf64)(bits + (vu64)all(INT_BIAS)) - INT_BIAS;
}

static inline SIMD vu64 to_int_bits(vf64 value)
{
	return (vu64)(value + INT_BIAS) - (vu64)all(INT_BIAS);
}

static inline SIMD vf64 magnitude(vf64 a)
{
	return (vf64)((vu64)a & INT64_MAX);
}

#endif
