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

#include "decode.h"
#include "operate.h"

const struct simd_path tally_baseline_path = {
	"baseline", WORDS, decode, operate, judge, rescale
};
