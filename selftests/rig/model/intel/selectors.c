// SPDX-License-Identifier: MIT
/* Which signal each A or PEC counter counts: by design, or as its selector says. */
#include "model.h"

#define PEC_LOW_BANK	0x13000
#define PEC_HIGH_BANK	0x13300
#define PEC_COPY_STRIDE	0x200
#define PEC_COPIES	3
#define GEOMETRY_FUSES	0x913c
#define COMPUTE_FUSES	0x9144

const uint32_t flex_registers[7] = { 0xe458, 0xe558, 0xe658, 0xe758, 0xe45c, 0xe55c, 0xe65c };

static uint64_t haswell_counter(const struct gpu *gpu, int n)
{
	static const uint8_t events[64] = {
		[0] = SIGNAL_EU_ACTIVE, [1] = SIGNAL_EU_STALLED, [5] = SIGNAL_VS, [10] = SIGNAL_HS,
		[15] = SIGNAL_DS, [20] = SIGNAL_CS, [25] = SIGNAL_GS, [30] = SIGNAL_PS,
		[41] = SIGNAL_BUSY,
	};
	static const uint8_t quads[64] = {
		[33] = SIGNAL_HIZ_FAILED, [35] = SIGNAL_EARLY_FAILED, [36] = SIGNAL_KILLED,
		[39] = SIGNAL_LATE_FAILED, [40] = SIGNAL_WRITTEN,
	};
	const uint64_t *signal = gpu->oa.signal;

	/* It counts pixels, and those killed in the shader fail the late depth test too. */
	return signal[events[n]] + 4 * (signal[quads[n]] + (n == 39 ? signal[SIGNAL_KILLED] : 0));
}

/* A7 to A20. A selector names an event, and on Gen12 one of four groups of EUs. */
static uint64_t flexible_counter(const struct gpu *gpu, const uint64_t *signals,
				 const uint32_t *flex, int n)
{
	static const uint8_t events[256] = {
		[4] = SIGNAL_EU_ACTIVE, [5] = SIGNAL_EU_STALLED, [8] = SIGNAL_EU_OCCUPANCY,
	};
	uint32_t selector = flex[n / 2] >> n % 2 * 12 & 0xfff;
	uint32_t signal = events[selector & 0xff], group = (selector >> 8) - 7;

	if (generation(gpu) != GEN12)
		return selector >> 8 ? 0 : signals[signal];
	/* The four shares add up to the signal exactly. */
	return signal && group < 4 ? (signals[signal] + group) / 4 : 0;
}

static uint64_t pec_selector(const struct gpu *gpu, int n, int copy)
{
	uint32_t at = n < 32 ? PEC_LOW_BANK + 8 * n :
			       PEC_HIGH_BANK + 8 * (n - 32) + copy * PEC_COPY_STRIDE;

	return REG(gpu, at) | (uint64_t)REG(gpu, at + 4) << 32;
}

static enum signal pec_signal(const struct gpu *gpu, int n)
{
	static const struct {
		uint8_t bank;
		uint16_t selector;
		enum signal signal;
	} events[] = {
		{ 0, 0x0605, SIGNAL_EU_ACTIVE }, { 0, 0x0606, SIGNAL_EU_STALLED },
		{ 0, 0x0604, SIGNAL_EU_OCCUPANCY }, { 0, 0x1801, SIGNAL_THREAD_GROUPS },
		{ 0, 0x0400, SIGNAL_KILLED }, { 0, 0x0002, SIGNAL_TEXELS },
		{ 1, 0x5a00, SIGNAL_BUSY }, { 1, 0x4405, SIGNAL_VERTICES },
		{ 1, 0x4404, SIGNAL_PRIMITIVES }, { 1, 0x6805, SIGNAL_RASTERIZED },
		{ 1, 0x4000, SIGNAL_WRITTEN }, { 1, 0x4001, SIGNAL_BLENDED },
	};

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (events[i].bank == n / 32 && events[i].selector == pec_selector(gpu, n, 0))
			return events[i].signal;
	return SIGNAL_NONE;
}

/* Intel's events for tests count the clocks of every Xe core, of one, or of every slice. */
static unsigned int units_that_tick(const struct gpu *gpu, int bank, uint64_t selector)
{
	uint32_t cores = REG(gpu, GEOMETRY_FUSES) | REG(gpu, COMPUTE_FUSES);
	unsigned int size = gpu->variant->cores_per_slice, slices = 0;

	if (bank == 0 && selector == 0x3e00)
		return __builtin_popcount(cores);
	if (bank == 0 && (selector & ~(31 << 20)) == 0x13e00)
		return cores >> (selector >> 20) & 1;
	for (; bank == 1 && selector == 0x7e00 && cores; cores >>= size)
		slices += !!(cores & (BIT(size) - 1));
	return slices;
}

static uint64_t pec_counter(const struct gpu *gpu, const uint64_t *signals, int n)
{
	enum signal signal = pec_signal(gpu, n);

	if (signal == SIGNAL_NONE)
		return units_that_tick(gpu, n / 32, pec_selector(gpu, n, 0)) *
		       signals[SIGNAL_CLOCKS];
	/* A workload gives the occupancy in Xe2's unit. */
	if (signal == SIGNAL_EU_OCCUPANCY && has_quirk(gpu, COUNTS_EACH_THREAD))
		return 8 * signals[signal];
	return signals[signal];
}

/* From Gen8 to Gen12.5, for a unit that has seen @signal and has those @flex values. */
uint64_t selectors_count_a(const struct gpu *gpu, const uint64_t *signal, const uint32_t *flex,
			   int n)
{
	if (n < 7)
		return signal[SIGNAL_BUSY + n];
	if (n < 21)
		return flexible_counter(gpu, signal, flex, n - 7);
	return n < 38 ? signal[SIGNAL_RASTERIZED + n - 21] : 0;
}

uint64_t selectors_count(const struct gpu *gpu, int n)
{
	uint32_t flex[ARRAY_SIZE(flex_registers)];

	if (generation(gpu) == GEN7_5)
		return haswell_counter(gpu, n);
	if (generation(gpu) == XE2)
		return pec_counter(gpu, gpu->oa.signal, n);
	for (size_t i = 0; i < ARRAY_SIZE(flex); i++)
		flex[i] = REG(gpu, flex_registers[i]);
	return selectors_count_a(gpu, gpu->oa.signal, flex, n);
}

/* For OAR, which has seen @signal. From Xe2, it counts no event that is the whole GT's. */
uint64_t selectors_count_own(const struct gpu *gpu, const uint64_t *signal, const uint32_t *flex,
			     int n)
{
	if (generation(gpu) < XE2)
		return selectors_count_a(gpu, signal, flex, n);
	return pec_signal(gpu, n) == SIGNAL_BUSY ? 0 : pec_counter(gpu, signal, n);
}

void selectors_check(struct gpu *gpu)
{
	if (generation(gpu) != XE2)
		return;
	for (int n = 32; n < 64; n++)
		for (int copy = 1; copy < PEC_COPIES; copy++)
			if (pec_selector(gpu, n, copy) != pec_selector(gpu, n, 0))
				violation(gpu, "the copies of PEC%d's selector differ", n);
}
