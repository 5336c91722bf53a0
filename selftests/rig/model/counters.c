// SPDX-License-Identifier: MIT
/* From a workload's signals to counter values, by way of whatever is programmed. */
#include <string.h>

#include "model.h"

#define CEC(n)		(0xd940 + 8 * (n))	/* a comparison, then its mask */
#define FROM_BOOLEAN	2
#define ANY_EQUAL	0

static const char *const signal_names[SIGNALS] = {
	[0] = "busy", "vs", "hs", "ds", "cs", "gs", "ps",
	[21] = "rasterized_quads", "hiz_failed_quads", "early_failed_quads", "killed_quads",
	"late_failed_quads", "written_quads", "blended_quads", "texel_quads", "texel_miss_quads",
	"slm_reads", "slm_writes", "memory_accesses", "a33", "atomics", "barriers",
	[SIGNAL_EU_ACTIVE] = "eu_active", "eu_stalled", "eu_occupancy",
	[SIGNAL_LANE] = "lane0", "lane1", "lane2", "lane3", "lane4", "lane5", "lane6", "lane7",
	[SIGNAL_C] = "c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7",
	[SIGNAL_CLOCKS] = "clocks",
};

int counters_find_signal(const char *name)
{
	for (int i = 0; i < SIGNALS; i++)
		if (signal_names[i] && !strcmp(signal_names[i], name))
			return i;
	return -1;
}

/* A7 to A20. A selector names an event, and one of four groups of EUs. */
static uint64_t flexible_counter(const struct gpu *gpu, int n)
{
	static const uint32_t cntl[] = { 0xe458, 0xe558, 0xe658, 0xe758, 0xe45c, 0xe55c, 0xe65c };
	static const uint8_t events[256] = {
		[4] = SIGNAL_EU_ACTIVE, [5] = SIGNAL_EU_STALLED, [8] = SIGNAL_EU_OCCUPANCY,
	};
	uint32_t selector = REG(gpu, cntl[n / 2]) >> n % 2 * 12 & 0xfff;
	uint32_t signal = events[selector & 0xff], group = (selector >> 8) - 7;

	/* The four shares add up to the signal exactly. */
	return signal && group < 4 ? (gpu->oa.signal[signal] + group) / 4 : 0;
}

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
		uint32_t cec = REG(gpu, CEC(n)), care = ~REG(gpu, CEC(n) + 4) & 0xffff;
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
	uint32_t lanes = REG(gpu, CEC(n)) >> 3 & ~REG(gpu, CEC(n) + 4);
	uint64_t longest = 0;

	for (int lane = 0; lane < 16; lane++)
		if ((lanes >> lane & 1) && noa_signal(gpu, SIGNAL_LANE + lane) > longest)
			longest = noa_signal(gpu, SIGNAL_LANE + lane);
	return longest;
}

void counters_read(const struct gpu *gpu, uint64_t *counter)
{
	uint64_t clocks = gpu->oa.signal[SIGNAL_CLOCKS];
	unsigned int hits[8] = {}, cycle = boolean_cycle(gpu, hits);

	for (int n = 0; n < 36; n++)
		counter[n] = n >= 7 && n <= 20 ? flexible_counter(gpu, n - 7) : gpu->oa.signal[n];
	for (int n = 0; n < 8; n++) {
		counter[36 + n] = (REG(gpu, CEC(n)) & 7) == ANY_EQUAL ? any_lane(gpu, n) :
									clocks * hits[n] / cycle;
		counter[44 + n] = noa_signal(gpu, SIGNAL_C + n);
	}
	counter[COUNTERS - 1] = clocks;
	for (int n = 0; n < COUNTERS; n++)
		counter[n] += gpu->oa.preset[n];
}
