/* SPDX-License-Identifier: GPL-2.0 */
/* BAR0, in xe's spelling. */
#ifndef STANDIN_REGS_H
#define STANDIN_REGS_H

#include <linux/bitfield.h>

/* In a masked register, the upper half of a write chooses which lower bits change. */
#define MASKED(mask, value)		((mask) << 16 | (value))

#define FORCEWAKE_GT			0xa188
#define FORCEWAKE_ACK_GT		0x130044
#define FORCEWAKE_ACK_GT_MTL		0xdfc
#define FORCEWAKE_RENDER		0xa278
#define FORCEWAKE_ACK_RENDER		0xd84
#define   FORCEWAKE_KERNEL		BIT(0)

#define GMD_ID				0xd8c
#define   GMD_ID_ARCH			GENMASK(31, 22)
#define   GMD_ID_RELEASE		GENMASK(21, 14)
#define   GMD_ID_REVID			GENMASK(5, 0)
#define RPM_CONFIG0			0xd00
#define   CRYSTAL_CLOCK_FREQ		GENMASK(5, 3)
#define   CTC_SHIFT_PARAMETER		GENMASK(2, 1)
#define CTC_MODE			0xa26c
#define   CTC_SOURCE_DIVIDE_LOGIC	BIT(0)
#define TIMESTAMP_OVERRIDE		0x44074
#define   US_COUNTER_DENOMINATOR	GENMASK(15, 12)
#define   US_COUNTER_DIVIDER		GENMASK(9, 0)
#define RP_STATE_CAP			0x145998
#define   RPN				GENMASK(23, 16)
#define   RP0				GENMASK(7, 0)
#define MTL_RP_STATE_CAP		0x138000
#define   MTL_RPN_CAP			GENMASK(24, 16)
#define   MTL_RP0_CAP			GENMASK(8, 0)

#define XEHP_FUSE4			0x9114
#define   GT_L3_EXC			GENMASK(6, 4)
#define MIRROR_FUSE3			0x9118
#define   XE2_NODE_ENABLE		GENMASK(31, 16)
#define   XE2_GT_L3_MODE		GENMASK(7, 4)
#define   XELP_GT_L3_MODE		GENMASK(7, 0)
#define   MEML3_EN			GENMASK(3, 0)
#define XELP_EU_ENABLE			0x9134
#define   XELP_EU_MASK			GENMASK(7, 0)
#define XELP_GT_GEOMETRY_DSS_ENABLE	0x913c
#define XEHP_GT_COMPUTE_DSS_ENABLE	0x9144

/* The render engine's */
#define RING_HWS_PGA			0x2080
#define RING_TIMESTAMP			0x2358
#define RING_TIMESTAMP_UDW		0x235c
#define RING_EXECLIST_SQ_CONTENTS	0x2510
#define RING_EXECLIST_CONTROL		0x2550
#define   EL_CTRL_LOAD			BIT(0)

#define RPM_CONFIG1			0xd04
#define   GT_NOA_ENABLE			BIT(9)
#define SQCNT1				0x8718
#define   SQCNT1_PMON_ENABLE		BIT(30)
#define   SQCNT1_OABPC			BIT(29)
#define ROW_CHICKEN			0xe4f0
#define   STALL_DOP_GATING_DISABLE	BIT(5)
#define ROW_CHICKEN2			0xe4f4
#define   DISABLE_DOP_GATING		BIT(0)
#define OA_TLB_INV_CR			0xceec

#define OAG_OAGLBCTXCTRL		0x2b28
#define   TIMER_PERIOD			GENMASK(7, 2)
#define   TIMER_ENABLE			BIT(1)
#define   COUNTER_RESUME		BIT(0)
#define OAG_OACONTROL			0xdaf4
#define   OA_PES_DISAG_EN		GENMASK(27, 22)
#define   OA_COUNTER_SIZE		BIT(8)
#define   OA_COUNTER_SEL		GENMASK(4, 2)
#define   OA_COUNTER_ENABLE		BIT(0)
#define OAG_OA_DEBUG			0xdaf8
#define   DISABLE_MMIO_TRG		BIT(14)
#define   START_TRIGGER_SCOPE_CONTROL	BIT(13)
#define   DISABLE_START_TRG_COUNT_QUAL	GENMASK(8, 7)
#define   INCLUDE_CLK_RATIO		BIT(6)
#define   DISABLE_CLK_RATIO_REPORTS	BIT(5)
#define   DISABLE_CTX_SWITCH_REPORTS	BIT(1)
#define OAG_OASTATUS			0xdafc
#define   OASTATUS_MMIO_TRG_Q_FULL	BIT(6)
#define   OASTATUS_COUNTER_OVERFLOW	BIT(2)
#define   OASTATUS_BUFFER_OVERFLOW	BIT(1)
#define   OASTATUS_REPORT_LOST		BIT(0)
#define OAG_OAHEADPTR			0xdb00
#define OAG_OATAILPTR			0xdb04
#define   OA_POINTER			GENMASK(31, 6)
#define OAG_OABUFFER			0xdb08
#define   OABUFFER_SIZE_16M		GENMASK(5, 3)
#define   OABUFFER_MEMORY_SELECT	BIT(0)

#define TLB_INV_DESC0			0xcf7c
#define TLB_INV_DESC1			0xcf80
#define GGTT				0x800000
#define   GGTT_PTE_PAT			GENMASK_ULL(53, 52)
#define   GGTT_PAGE_PRESENT		BIT_ULL(0)

#endif
