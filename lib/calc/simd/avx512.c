// SPDX-License-Identifier: MIT
/* Vectors of 512 bits. */
#ifdef __x86_64__
#include <immintrin.h>

#define LANES		8
#define LANE_NUMBERS	{ 0, 1, 2, 3, 4, 5, 6, 7 }
#define TARGET		target("avx512f,avx512dq")

#include "lanes.h"

static inline SIMD vf64 lower(vf64 a, vf64 b)
{
	return _mm512_min_pd(a, b);
}

static inline SIMD vf64 higher(vf64 a, vf64 b)
{
	return _mm512_max_pd(a, b);
}

static inline SIMD vu32 lower_words(vu32 a, vu32 b)
{
	return (vu32)_mm512_min_epu32((__m512i)a, (__m512i)b);
}

static inline SIMD vu32 higher_words(vu32 a, vu32 b)
{
	return (vu32)_mm512_max_epu32((__m512i)a, (__m512i)b);
}

static inline SIMD vu32 bytes_to_words(const uint8_t *bytes)
{
	return (vu32)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)bytes));
}

static inline SIMD vu64 join_bytes(const uint8_t *words, const uint8_t *bytes)
{
	return (vu64)_mm512_cvtepu32_epi64(_mm256_loadu_si256((const void *)words)) |
	       (vu64)_mm512_cvtepu8_epi64(_mm_loadl_epi64((const void *)bytes)) << 32;
}

static inline SIMD unsigned int lane_bits(vu64 mask)
{
	return _mm512_movepi64_mask((__m512i)mask);
}

static inline SIMD vf64 toward_zero(vf64 a)
{
	return _mm512_roundscale_pd(a, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

static inline SIMD vf64 scaled_difference(vf64 a, vf64 b, vf64 factor)
{
	return _mm512_fmsub_pd(a, factor, b * factor);
}

/* What rounding took from one product is exact as a double, and is put back. */
static inline SIMD vf64 product_difference(vf64 a, vf64 b, vf64 c, vf64 d)
{
	return _mm512_fmsub_pd(a, b, c * d) - _mm512_fmsub_pd(c, d, c * d);
}

#include "decode.h"
#include "operate.h"

const struct simd_path tally_avx512_path = {
	"avx512", WORDS, decode, operate, fold_columns, rescale
};
#endif
