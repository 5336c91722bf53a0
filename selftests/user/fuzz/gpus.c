// SPDX-License-Identifier: MIT
/* A GPU for each layout of reports and of their ids. */
#include <string.h>

#include "fuzz.h"

#define INTEL(chip, family, format)							\
	"chip " chip "\nfamily " family "\nformat " #format "\n$GpuTimestampFrequency 19200000\n" \
	"$EuCoresTotalCount 96\n$EuThreadsCount 7\n$SliceMask 1\n$SubsliceMask 0x3b\n"
#define AMD(chip, family, arrays, masks, events)					\
	"chip " chip "\nfamily " family "\nformat 7\n$GpuTimestampFrequency 1000000000\n"	\
	"$SE_NUM 2\n$CU_NUM 5\nengines 2\narrays " #arrays "\nrbs_per_array 1\nl2_arbiters 2\n"	\
	"l2_mask 0x5\nrb_mask 0x3\ncu_masks " masks "\nevents GRBM:0 GRBM:2 SQ:4 " events "\n"

static const struct gpu gpus[] = {
	{ INTEL("tglgt2", "gen12", 1), 4, 4 },
	{ INTEL("hsw", "gen7.5", 2), 4, 4 },
	{ INTEL("bdw", "gen8", 1), 4, 4 },
	{ INTEL("sklgt2", "gen9", 1), 4, 4 },
	{ INTEL("acmgt3", "gen12.5", 3), 4, 4 },
	{ INTEL("lnl", "xe2", 4), 8, 8 },
	{ AMD("gfx900", "gfx9", 1, "0x5 0x7", "SQ:5 SQ:1 TA:15 TCC:17 TCC:19"), 8, 8 },
	{ AMD("gfx1100", "gfx11", 2, "0x3 0 0x1 0x3", "TA:15 GL2C:42 GL2C:43"), 8, 8 },
};

const struct gpu *gpu_of(unsigned int number)
{
	return &gpus[number % ARRAY_SIZE(gpus)];
}

void stamp_report(const struct gpu *gpu, uint8_t *report, uint64_t time)
{
	memcpy(report + gpu->time_offset, &time, gpu->time_size);
}
