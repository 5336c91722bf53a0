/* SPDX-License-Identifier: MIT */
/*
 * AMD's control registers, as absolute dword offsets under amdgpu's names. Registers whose
 * offset depends on the generation are in amd_generation_table.h instead.
 * selftests/peers/headers compares both files with the kernel's headers.
 */
#ifndef GPUTALLY_AMD_REGS_H
#define GPUTALLY_AMD_REGS_H

/*
 * Chooses the instance that a banked register's offset leads to. With a
 * broadcast bit set, a write reaches all instances, and a read is undefined.
 */
#define GRBM_GFX_INDEX				0xc200
#define   INSTANCE_BELOW_SPI			0x00000020
#define   SH_BROADCAST_WRITES			0x20000000
#define   INSTANCE_BROADCAST_WRITES		0x40000000
#define   SE_BROADCAST_WRITES			0x80000000
#define   INDEX_BROADCAST			0xe0000000

#define CP_PERFMON_CNTL				0xd808
#define   PERFMON_STATE				0xf
#define   PERFMON_STATE_RESET			0
#define   PERFMON_STATE_COUNT			1
#define   PERFMON_STATE_STOP			2
#define   SPM_PERFMON_STATE			0xf0	/* the state of streamed counting */
#define   SPM_PERFMON_STATE_COUNT		0x10
#define   PERFMON_SAMPLE_ENABLE			0x400	/* latches every counter */

/* In RLC_PERFMON_CLK_CNTL, which is a generation's clock_control: keep the counters clocked. */
#define   PERFMON_CLOCK_STATE			0x1

/* Which waves the shader blocks count. A VMID is an address space, and so stands for a process. */
#define SQ_PERFCOUNTER_CTRL			0xd9e0	/* a bit for each shader stage */
#define   CTRL_ALL_VMIDS			0xffff0000
#define SQ_PERFCOUNTER_MASK			0xd9e1	/* a bit for each compute unit */
#define SQ_PERFCOUNTER_CTRL2			0xd9e2
#define SQG_PERFCOUNTER_CTRL			0xd9d8
#define SQG_PERFCOUNTER_CTRL2			0xd9da
#define   FORCE_EN				0x1	/* count despite a closed window */
#define   FORCE_EN_ALL_VMIDS			0x1ffff

#define EVENT_FIELD				0x3ff	/* the event in the widest select */

/* In an SQ select, beside the event: count in every cache bank, client and SIMD. */
#define   SQC_BANK_MASK				0x0000f000
#define   SQC_CLIENT_MASK			0x000f0000
#define   SIMD_MASK				0x0f000000

#define GRBM_PERF_SEL_COUNT			0	/* the event that counts clocks */
#define SQ_PERF_SEL_CYCLES			2	/* this and the next count clocks, */
#define SQ_PERF_SEL_WAVES_64			6	/* and the rest up to here count waves */

#define COMPUTE_PERFCOUNT_ENABLE		0x2e0b	/* each queue has its own */

/* In amdgpu's parameter ppfeaturemask: GFXOFF is allowed. */
#define PP_GFXOFF_MASK				0x8000
/* In its parameter pg_mask: the graphics core's power may be gated. */
#define AMD_PG_SUPPORT_GFX_PG			0x1

/* These are outside the graphics core, so they can be read while that has no power. */
#define BIF_IOV_FUNC_IDENTIFIER			0x1503
#define RCC_IOV_FUNC_IDENTIFIER			0x0de5
#define   FUNC_IDENTIFIER			0x1	/* set in a virtual function */

#endif
