// SPDX-License-Identifier: MIT
/* Vectors of 256 bits. */
#ifdef __x86_64__
#include <immintrin.h>

#define LANES		4
#define LANE_NUMBERS	{ 0, 1, 2, 3 }
#define TARGET		target("avx2,fma")

#include "lanes.h"

static inline SIMD vf64 lower(vf64 a, vf64 b)
{
	return _mm256_min_pd(a, b);
}

static inline SIMD vf64 higher(vf64 a, vf64 b)
{
	return _mm256_max_pd(a, b);
}

static inline SIMD vu32 lower_words(vu32 a, vu32 b)
{
	return (vu32)_mm256_min_epu32((__m256i)a, (__m256i)b);
}

static inline SIMD vu32 higher_words(vu32 a, vu32 b)
{
	return (vu32)_mm256_max_epu32((__m256i)a, (__m256i)b);
}

static inline SIMD vu32 bytes_to_words(const uint8_t *bytes)
{
	return (vu32)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)bytes));
}

static inline SIMD vu64 join_bytes(const uint8_t *words, const uint8_t *bytes)
{
	return (vu64)_mm256_cvtepu32_epi64(_mm_loadu_si128((const void *)words)) |
	       (vu64)_mm256_cvtepu8_epi64(_mm_cvtsi32_si128((int)tally_load32(bytes))) << 32;
}

static inline SIMD unsigned int lane_bits(vu64 mask)
{
	return _mm256_movemask_pd((vf64)mask);
}

static inline SIMD vf64 toward_zero(vf64 a)
{
	return _mm256_round_pd(a, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

static inline SIMD vf64 scaled_difference(vf64 a, vf64 b, vf64 factor)
{
	return _mm256_fmsub_pd(a, factor, b * factor);
}

/* What rounding took from one product is exact as a double, and is put back. */
static inline SIMD vf64 product_difference(vf64 a, vf64 b, vf64 c, vf64 d)
{
	return _mm256_fmsub_pd(a, b, c * d) - _mm256_fmsub_pd(c, d, c * d);
}

#include "decode.h"
#include "operate.h"

const struct simd_path tally_avx2_path = {
	"avx2", WORDS, decode, operate, fold_columns, rescale
};
#endif
