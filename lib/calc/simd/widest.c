// SPDX-License-Identifier: MIT
/* The widest path that the CPU has, or the one that $GPUTALLY_SIMD names. */
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "simd.h"

static const struct simd_path *const paths[] = {
	&tally_baseline_path,
#ifdef __x86_64__
	&tally_avx2_path,
	&tally_avx512_path,
#endif
};

#ifdef __x86_64__
#include <cpuid.h>

/* In XCR0: the registers that the kernel saves. */
#define XSTATE_AVX	0x06
#define XSTATE_AVX512	0xe6

#define HAS_ALL(value, bits)	(((value) & (bits)) == (bits))

/* Not __builtin_cpu_supports(), which would bring a global and a constructor with it. */
static size_t usable_paths(void)
{
	unsigned int eax, ebx, ecx, edx, saved;

	if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !HAS_ALL(ecx, bit_OSXSAVE | bit_FMA) ||
	    !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx))
		return 1;
	__asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
	if (!HAS_ALL(saved, XSTATE_AVX) || !(ebx & bit_AVX2))
		return 1;
	return HAS_ALL(saved, XSTATE_AVX512) && HAS_ALL(ebx, bit_AVX512F | bit_AVX512DQ) ? 3 : 2;
}
#else
/* The loops rely on each result being rounded to a double, which the x87 does not do. */
static size_t usable_paths(void)
{
	return FLT_EVAL_METHOD == 0 || FLT_EVAL_METHOD == 1;
}
#endif

/* *@path becomes NULL for the scalar code. */
int tally_simd_choose(const struct simd_path **path, struct gputally_error *error)
{
	const char *wanted = secure_getenv("GPUTALLY_SIMD") ?: "";

	*path = NULL;
	if (!strcmp(wanted, "scalar"))
		return 0;
	for (size_t i = usable_paths(); i-- && !*path;)
		if (!*wanted || !strcmp(wanted, paths[i]->name))
			*path = paths[i];
	if (*path || !*wanted)
		return 0;
	return tally_fail(error, ENOTSUP,
			  "GPUTALLY_SIMD is \"%s\": give scalar, baseline, avx2 or avx512, and only one that this CPU has",
			  wanted);
}
