/* SPDX-License-Identifier: MIT */
/*
 * AMD's control registers, for the module and the library alike. They are absolute
 * dword offsets, under amdgpu's names; one that moved has the generation as a suffix.
 * A test compares them with the kernel's headers.
 */
#ifndef GPUTALLY_AMD_REGS_H
#define GPUTALLY_AMD_REGS_H

/* Chooses the unit that the banked registers lead to. A broadcast is for writes only. */
#define GRBM_GFX_INDEX				0xc200
#define   SH_BROADCAST_WRITES			0x20000000
#define   INSTANCE_BROADCAST_WRITES		0x40000000
#define   SE_BROADCAST_WRITES			0x80000000
#define   INDEX_BROADCAST			0xe0000000

#define CP_PERFMON_CNTL				0xd808
#define   PERFMON_STATE				0xf
#define   PERFMON_STATE_RESET			0
#define   PERFMON_STATE_COUNT			1
#define   PERFMON_STATE_STOP			2
#define   SPM_PERFMON_STATE			0xf0	/* the same, for streaming */
#define   PERFMON_SAMPLE_ENABLE			0x400	/* latches every counter */

/* On gfx11 it is part of a register that amdgpu owns. */
#define RLC_PERFMON_CLK_CNTL			0xdcbf
#define RLC_PERFMON_CLK_CNTL_GFX10		0xdce4
#define   PERFMON_CLOCK_STATE			0x1

#define SQ_PERFCOUNTER_CTRL			0xd9e0	/* the stages */
#define SQ_PERFCOUNTER_MASK			0xd9e1	/* the CUs; up to gfx9 */
#define SQ_PERFCOUNTER_CTRL2_GFX11		0xd9e2
#define SQG_PERFCOUNTER_CTRL_GFX11		0xd9d8
#define SQG_PERFCOUNTER_CTRL2_GFX11		0xd9da
#define   FORCE_EN_ALL_VMIDS			0x1ffff

/* In an SQ select, beside the event: count in every cache bank, client and SIMD. */
#define   SQC_BANK_MASK				0x0000f000
#define   SQC_CLIENT_MASK			0x000f0000
#define   SIMD_MASK				0x0f000000

#define GRBM_PERF_SEL_COUNT			0	/* the event that counts clocks */

#define COMPUTE_PERFCOUNT_ENABLE		0x2e0b	/* of each queue */

/* Harvesting. A unit is off if its bit is set in either register of a pair. */
#define CC_GC_SHADER_ARRAY_CONFIG		0x226f
#define GC_USER_SHADER_ARRAY_CONFIG		0x2270
#define GC_USER_SHADER_ARRAY_CONFIG_GFX11	0xfb90
#define CC_GC_SA_UNIT_DISABLE_GFX10		0x2249
#define GC_USER_SA_UNIT_DISABLE_GFX10		0x224a
#define GC_USER_SA_UNIT_DISABLE_GFX11		0xfb92
#define CC_RB_BACKEND_DISABLE			0x263d
#define GC_USER_RB_BACKEND_DISABLE		0x26df
#define GC_USER_RB_BACKEND_DISABLE_GFX11	0xfb94
#define CGTS_TCC_DISABLE			0xf003
#define CGTS_TCC_DISABLE_GFX10			0xf006
#define CGTS_USER_TCC_DISABLE			0xf004
#define CGTS_USER_TCC_DISABLE_GFX10		0xf007
#define CGTS_USER_TCC_DISABLE_GFX11		0xfb96

/* Outside the graphics core. */
#define BIF_IOV_FUNC_IDENTIFIER			0x1503
#define RCC_IOV_FUNC_IDENTIFIER			0x0de5
#define   FUNC_IDENTIFIER			0x1	/* a virtual function */

#endif
