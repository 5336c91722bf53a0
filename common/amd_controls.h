/* SPDX-License-Identifier: MIT */
/* What AMD's counters need beside their selects, whether the CPU or a packet writes it. */
#ifndef GPUTALLY_AMD_CONTROLS_H
#define GPUTALLY_AMD_CONTROLS_H

#include "amd_blocks.h"

#define AMD_MAX_CONTROLS	4
#define AMD_ALL_VMIDS		0xffff0000	/* of SQ_PERFCOUNTER_CTRL, on gfx9 */
#define AMD_ALL_CUS		0xffff

/**
 * struct amd_control - a write to all instances of a register
 * @offset: the register
 * @value: what it gets
 * @banked_as: enum gputally_amd_block that has the same instances
 */
struct amd_control {
	__u32 offset;
	__u32 value;
	__u32 banked_as;
};

/* The register that keeps the counters' clock running, or 0 if that is amdgpu's. */
static inline __u32 amd_clock_control(unsigned int generation)
{
	if (generation == GFX11)
		return 0;
	return generation == GFX10 ? RLC_PERFMON_CLK_CNTL_GFX10 : RLC_PERFMON_CLK_CNTL;
}

/* Returns their number. AMD's own profiler sets these for the texture and cache blocks too. */
static inline unsigned int amd_sq_controls(unsigned int generation,
					   const struct gputally_amd_event *events, __u32 count,
					   struct amd_control controls[AMD_MAX_CONTROLS])
{
	__u32 stages = 0, cus = 0, sq = GPUTALLY_AMD_SQ, sqg = GPUTALLY_AMD_SQG;
	struct amd_control *next = controls;

	while (count--) {
		stages |= events[count].stages;
		cus |= events[count].cu_mask;
	}
	stages = stages ?: amd_all_stages(generation);
	cus = cus ?: AMD_ALL_CUS;

	*next++ = (struct amd_control){ SQ_PERFCOUNTER_CTRL,
					stages | (generation == GFX9 ? AMD_ALL_VMIDS : 0), sq };
	if (generation < GFX10)
		*next++ = (struct amd_control){ SQ_PERFCOUNTER_MASK, cus << 16 | cus, sq };
	if (generation == GFX11) {
		__u32 vmids = FORCE_EN_ALL_VMIDS;

		*next++ = (struct amd_control){ SQ_PERFCOUNTER_CTRL2_GFX11, vmids, sq };
		*next++ = (struct amd_control){ SQG_PERFCOUNTER_CTRL_GFX11, stages, sqg };
		*next++ = (struct amd_control){ SQG_PERFCOUNTER_CTRL2_GFX11, vmids, sqg };
	}
	return next - controls;
}

#endif
