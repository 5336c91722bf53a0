// SPDX-License-Identifier: MIT
/* The counters: what of a workload reaches them, and their registers. */
#include <string.h>

#include "model.h"

/* Haswell */
#define UNIT_GATING		0x9400
#define   CS_UNGATED		BIT(7)
#define MISC_GATING		0x9424
#define   DOP_GATED		BIT(0)
/* DG2 */
#define ROW_CHICKEN		0xe4f0
#define   STALL_UNGATED		BIT(5)
#define ROW_CHICKEN2		0xe4f4
#define   DOP_UNGATED		BIT(0)
/* Xe2 */
#define DEBUG_NO_START_TRIGGER	(BIT(7) | BIT(8) | BIT(13))

#define A0_LOW	0xd980
#define A32	0xda80
#define CLOCKS	0xda90
#define B0	0xda94	/* the C counters follow */
#define C7	0xdad0
#define A36	0xdb20
#define A37	0xdb28

static const char *const signal_names[SIGNALS] = {
	[SIGNAL_BUSY] = "busy", "vs", "hs", "ds", "cs", "gs", "ps",
	"rasterized_quads", "hiz_failed_quads", "early_failed_quads", "killed_quads",
	"late_failed_quads", "written_quads", "blended_quads", "texel_quads", "texel_miss_quads",
	"slm_reads", "slm_writes", "memory_accesses", "a33", "atomics", "barriers",
	"memory_reads", "memory_writes",
	[SIGNAL_EU_ACTIVE] = "eu_active", "eu_stalled", "eu_occupancy",
	[SIGNAL_THREAD_GROUPS] = "thread_groups", "vertices", "primitives",
	[SIGNAL_PERFCNT] = "perfcnt0", "perfcnt1",
	[SIGNAL_STATISTIC] = "hs_invocations", "ds_invocations", "ia_vertices", "ia_primitives",
	"vs_invocations", "gs_invocations", "gs_primitives", "cl_invocations", "cl_primitives",
	"ps_invocations", "cs_invocations",
	[SIGNAL_LANE] = "lane0", "lane1", "lane2", "lane3", "lane4", "lane5", "lane6", "lane7",
	[SIGNAL_C] = "c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7",
	[SIGNAL_MEDIA] = "media_reads", "media_writes", "video0", "video1", "enhance0", "enhance1",
	"media1_reads", "media1_writes", "media1_video0", "media1_video1", "media1_enhance0",
	"media1_enhance1", "security",
	[SIGNAL_CLOCKS] = "clocks",
};

int counters_find_signal(const char *name)
{
	for (int i = 0; i < SIGNALS; i++)
		if (signal_names[i] && !strcmp(signal_names[i], name))
			return i;
	return -1;
}

static bool is_counted(const struct gpu *gpu, enum signal signal)
{
	if (generation(gpu) == GEN7_5)
		return (REG(gpu, UNIT_GATING) & CS_UNGATED) && !(REG(gpu, MISC_GATING) & DOP_GATED);
	if (generation(gpu) >= GEN12 && !(oa_timer(gpu) & COUNTER_RESUME))
		return false;
	if (generation(gpu) == XE2 && signal != SIGNAL_CLOCKS)
		return !(~OA_REG(gpu, debug) & DEBUG_NO_START_TRIGGER);
	if (has_quirk(gpu, EUS_ARE_GATED) && signal >= SIGNAL_EU_ACTIVE &&
	    signal <= SIGNAL_EU_OCCUPANCY)
		return (REG(gpu, ROW_CHICKEN) & STALL_UNGATED) &&
		       (REG(gpu, ROW_CHICKEN2) & DOP_UNGATED);
	return true;
}

/* Only a running unit counts. */
void counters_add(struct gpu *gpu, const uint64_t *work)
{
	for (int i = 0; i < SIGNALS; i++)
		if (work[i] && oa_enabled(gpu) && is_counted(gpu, i))
			gpu->oa.signal[i] += work[i];
}

void counters_read(const struct gpu *gpu, uint64_t *counter)
{
	for (int n = COUNTER_A; n < COUNTER_B; n++)
		counter[n] = selectors_count(gpu, n);
	noa_read(gpu, counter);
	counter[COUNTER_CLOCKS] = gpu->oa.signal[SIGNAL_CLOCKS];
	for (int n = 0; n < COUNTERS; n++)
		counter[n] += gpu->oa.preset[n];
}

void counters_set(struct gpu *gpu, const uint64_t *counter)
{
	uint64_t now[COUNTERS];

	counters_read(gpu, now);
	for (int n = 0; n < COUNTERS; n++)
		gpu->oa.preset[n] += counter[n] - now[n];
}

/* Sets a register. If it is a selector of a running counter, that goes on from where it is. */
void counters_reselect(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	uint64_t counter[COUNTERS];

	counters_read(gpu, counter);
	REG(gpu, offset) = value;
	if (oa_enabled(gpu))
		counters_set(gpu, counter);
}

/* From Gen8 to Gen12.5: whether counter A@n has 40 bits. */
bool counters_have_high_byte(const struct gpu *gpu, unsigned int n)
{
	return n < 32 && (generation(gpu) != GEN12_5 || (n >= 4 && (n < 24 || n >= 28)));
}

bool counters_own(const struct gpu *gpu, uint32_t offset)
{
	if (offset == A36 || offset == A37)
		return generation(gpu) == GEN12_5;
	return offset >= A0_LOW && offset <= C7 &&
	       (generation(gpu) == GEN12 || generation(gpu) == GEN12_5);
}

/* Nothing is latched. */
uint32_t counters_read_register(const struct gpu *gpu, uint32_t offset)
{
	unsigned int n = (offset - A0_LOW) / 8;
	uint64_t counter[COUNTERS];

	counters_read(gpu, counter);
	if (offset >= A36)
		return counter[offset == A36 ? 36 : 37];
	if (offset >= B0)
		return counter[COUNTER_B + (offset - B0) / 4];
	if (offset == CLOCKS)
		return counter[COUNTER_CLOCKS];
	if (offset >= A32)
		return counter[32 + (offset - A32) / 4];
	if (offset & 4)
		return counters_have_high_byte(gpu, n) ? counter[n] >> 32 & 0xff : 0;
	return counter[n];
}
