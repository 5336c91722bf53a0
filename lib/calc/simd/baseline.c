// SPDX-License-Identifier: MIT
/* Vectors of 128 bits, in whatever instructions every CPU of the target has. */
#define LANES		2
#define LANE_NUMBERS	{ 0, 1 }
#define TARGET

#include "lanes.h"

static inline SIMD vf64 lower(vf64 a, vf64 b)
{
	return (vf64)pick((vu64)(a < b), (vu64)a, (vu64)b);
}

static inline SIMD vf64 higher(vf64 a, vf64 b)
{
	return (vf64)pick((vu64)(a > b), (vu64)a, (vu64)b);
}

static inline SIMD vu32 lower_words(vu32 a, vu32 b)
{
	return (vu32)pick((vu64)(a < b), (vu64)a, (vu64)b);
}

static inline SIMD vu32 higher_words(vu32 a, vu32 b)
{
	return (vu32)pick((vu64)(a > b), (vu64)a, (vu64)b);
}

static inline SIMD vu32 bytes_to_words(const uint8_t *bytes)
{
	vu32 words = { bytes[0], bytes[1], bytes[2], bytes[3] };

	return words;
}

static inline SIMD vu64 join_bytes(const uint8_t *words, const uint8_t *bytes)
{
	vu64 longs = { (uint64_t)bytes[0] << 32 | tally_load32(words),
		       (uint64_t)bytes[1] << 32 | tally_load32(words + sizeof(uint32_t)) };

	return longs;
}

static inline SIMD unsigned int lane_bits(vu64 mask)
{
	return (mask[0] & 1) | (mask[1] & 2);
}

/* Adding 2^52 leaves no bits for a fraction, and so rounds. If it rounded up, 1 comes off. */
static inline SIMD vf64 toward_zero(vf64 a)
{
	vf64 size = magnitude(a), near = size + 0x1p52 - 0x1p52;
	vf64 whole = near - (vf64)((vu64)(near > size) & (vu64)all(1));

	return (vf64)((vu64)whole | ((vu64)a ^ (vu64)size));
}

static inline SIMD vf64 scaled_difference(vf64 a, vf64 b, vf64 factor)
{
	return (a - b) * factor;
}

/* The bits that the integer products lose, above 64, would have cancelled. */
static inline SIMD vf64 product_difference(vf64 a, vf64 b, vf64 c, vf64 d)
{
	return from_int_bits(to_int_bits(a) * to_int_bits(b) - to_int_bits(c) * to_int_bits(d));
}

#include "decode.h"
#include "operate.h"

const struct simd_path tally_baseline_path = {
	"baseline", WORDS, decode, operate, fold_columns, rescale
};
