/* SPDX-License-Identifier: GPL-2.0 */
/* Byte offsets into BAR0, under i915's names. */
#ifndef GPUTALLY_INTEL_REGS_H
#define GPUTALLY_INTEL_REGS_H

#include <linux/bits.h>

/* In a masked register, bits 31:16 of a write choose which of 15:0 change. */
#define MASKED(mask, value)			((mask) << 16 | (value))

/* Forcewake: masked requests, a bit for each requester */
#define FORCEWAKE_GT_GEN9			0xa188
#define FORCEWAKE_ACK_GT_GEN9			0x130044
#define FORCEWAKE_RENDER_GEN9			0xa278
#define FORCEWAKE_ACK_RENDER_GEN9		0x0d84
#define   FORCEWAKE_KERNEL			BIT(0)	/* the DRM driver's */
#define   FORCEWAKE_USER			BIT(1)	/* neither i915 nor xe uses it */

/* Clocks */
#define RING_TIMESTAMP				0x2358
#define RING_TIMESTAMP_UDW			0x235c
#define CTC_MODE				0xa26c
#define   CTC_SOURCE_DIVIDE_LOGIC		BIT(0)
#define GEN9_TIMESTAMP_OVERRIDE			0x44074
#define   US_COUNTER_DIVIDER			GENMASK(9, 0)
#define   US_COUNTER_DENOMINATOR		GENMASK(15, 12)
#define RPM_CONFIG0				0x0d00
#define   CTC_SHIFT_PARAMETER			GENMASK(2, 1)
#define   CRYSTAL_CLOCK_FREQ			GENMASK(5, 3)
#define GEN6_RP_STATE_CAP			0x145998
#define   RP0_CAP				GENMASK(7, 0)
#define   RPN_CAP				GENMASK(23, 16)

/* Fuses */
#define GEN11_EU_DISABLE			0x9134
#define   EU_PAIR_DISABLE			GENMASK(7, 0)
#define GEN11_GT_SLICE_ENABLE			0x9138
#define   SLICE_ENABLE				GENMASK(7, 0)
#define GEN12_GT_GEOMETRY_DSS_ENABLE		0x913c
#define   GEN12_DSS_ENABLE			GENMASK(5, 0)

/* NOA */
#define RPM_CONFIG1				0x0d04
#define   GEN10_GT_NOA_ENABLE			BIT(9)
#define GDT_CHICKEN_BITS			0x9840
#define   GT_NOA_ENABLE				BIT(7)
#define NOA_WRITE				0x9888	/* a port: it cannot be read back */

/* The global OA unit */
#define GEN12_OAG_OAGLBCTXCTRL			0x2b28
#define   OA_COUNTER_RESUME			BIT(0)
#define   OA_TIMER_ENABLE			BIT(1)
#define   OA_TIMER_PERIOD			GENMASK(7, 2)
#define GEN12_OAG_OACONTROL			0xdaf4
#define   OA_COUNTER_ENABLE			BIT(0)
#define   OA_COUNTER_FORMAT			GENMASK(4, 2)
#define GEN12_OAG_OA_DEBUG			0xdaf8	/* masked */
#define   OA_DISABLE_CTX_SWITCH_REPORTS		BIT(1)
#define   OA_DISABLE_CLK_RATIO_REPORTS		BIT(5)
#define   OA_INCLUDE_CLK_RATIO			BIT(6)
#define GEN12_OAG_OASTATUS			0xdafc
#define   OASTATUS_REPORT_LOST			BIT(0)
#define   OASTATUS_BUFFER_OVERFLOW		BIT(1)
#define   OASTATUS_COUNTER_OVERFLOW		BIT(2)
#define GEN12_OAG_OAHEADPTR			0xdb00
#define GEN12_OAG_OATAILPTR			0xdb04
#define   OA_POINTER				GENMASK(31, 6)
#define GEN12_OAG_OABUFFER			0xdb08
#define   OABUFFER_MEMORY_SELECT_GGTT		BIT(0)
#define   OABUFFER_SIZE_16M			GENMASK(5, 3)
#define   OABUFFER_ADDRESS			GENMASK(31, 12)
#define GEN12_OA_TLB_INV_CR			0xceec
#define   OA_TLB_INVALIDATE			BIT(0)
#define GEN12_SQCNT1				0x8718
#define   GEN12_SQCNT1_PMON_ENABLE		BIT(30)

#define OAREPORTTRIG_ENABLE			BIT(31)	/* in OAREPORTTRIG2 and 6 */
#define OAREPORT_REASON_TIMER			BIT(19)	/* in a report's id */

/* The GGTT fills the upper half of BAR0, with a 64-bit entry for each 4 KiB */
#define GGTT_OFFSET				0x800000
#define   GGTT_PAGE_PRESENT			BIT_ULL(0)
#define   GGTT_PTE_LM				BIT_ULL(1)	/* device memory */
#define   GGTT_PTE_ADDRESS			GENMASK_ULL(45, 12)

/* PCI configuration space */
#define SNB_GMCH_CTRL				0x50
#define   BDW_GMCH_GGMS				GENMASK(7, 6)

#endif
