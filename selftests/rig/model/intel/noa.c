// SPDX-License-Identifier: MIT
/* The B and C counters, which see the workload through the mux and the boolean logic. */
#include "model.h"

#define CEC(gpu, n)	((gpu)->layout->cec + 8 * (n))	/* a comparison, then its mask */
#define FROM_BOOLEAN	2
#define ANY_EQUAL	0

/* The mux is not documented, so it connects the workload only if it is the expected list. */
static uint64_t noa_signal(const struct gpu *gpu, int signal)
{
	return gpu->oa.mux_writes && gpu->oa.mux_hash == gpu->oa.wired_hash ?
	       gpu->oa.signal[signal] : 0;
}

/* The eight B outputs of the next clock, from those of the last, with all NOA lanes low. */
static unsigned int step_boolean_logic(const struct gpu *gpu, unsigned int outputs)
{
	unsigned int next = 0;

	for (int n = 0; n < 8; n++) {
		uint32_t cec = REG(gpu, CEC(gpu, n)), care = ~REG(gpu, CEC(gpu, n) + 4) & 0xffff;
		uint32_t input = (cec >> 19 & 3) == FROM_BOOLEAN ? outputs & care : 0;
		uint32_t value = cec >> 3 & care;

		/* Function bits 0, 1 and 2 accept greater, equal and less. */
		next |= (cec >> (input > value ? 0 : input == value ? 1 : 2) & 1) << n;
	}
	return next;
}

/* For each B counter, in how many clocks of the logic's cycle it counts. Returns that length. */
static unsigned int boolean_cycle(const struct gpu *gpu, unsigned int *hits)
{
	unsigned int first = 0, outputs, length = 0;
	bool seen[256] = {};

	for (; !seen[first]; first = step_boolean_logic(gpu, first))
		seen[first] = true;
	outputs = first;
	do {
		for (int n = 0; n < 8; n++)
			hits[n] += outputs >> n & 1;
		outputs = step_boolean_logic(gpu, outputs);
		length++;
	} while (outputs != first);
	return length;
}

/* Lanes rise together, so "any of them" lasts as long as the longest. */
static uint64_t any_lane(const struct gpu *gpu, int n)
{
	uint32_t lanes = REG(gpu, CEC(gpu, n)) >> 3 & ~REG(gpu, CEC(gpu, n) + 4);
	uint64_t longest = 0;

	for (int lane = 0; lane < 16; lane++)
		if ((lanes >> lane & 1) && noa_signal(gpu, SIGNAL_LANE + lane) > longest)
			longest = noa_signal(gpu, SIGNAL_LANE + lane);
	return longest;
}

void noa_read(const struct gpu *gpu, uint64_t *counter)
{
	unsigned int hits[8] = {}, cycle = boolean_cycle(gpu, hits);

	for (int n = 0; n < 8; n++) {
		if ((REG(gpu, CEC(gpu, n)) & 7) == ANY_EQUAL)
			counter[COUNTER_B + n] = any_lane(gpu, n);
		else
			counter[COUNTER_B + n] = gpu->oa.signal[SIGNAL_CLOCKS] * hits[n] / cycle;
		counter[COUNTER_C + n] = noa_signal(gpu, SIGNAL_C + n);
	}
}
