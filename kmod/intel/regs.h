/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Registers, as byte offsets into BAR0, with their fields indented below them. The names
 * are i915's or, where it has none, xe's. The suite "headers" compares the values with both
 * drivers'.
 */
#ifndef GPUTALLY_INTEL_REGS_H
#define GPUTALLY_INTEL_REGS_H

#include <linux/bits.h>

/* In a write to a "masked" register, bits 31:16 choose which of bits 15:0 are changed. */
#define MASKED(mask, value)			((mask) << 16 | (value))

/* Forcewake. The request registers are masked, and each requester has a bit of its own. */
#define FORCEWAKE_MT				0xa188
#define FORCEWAKE_ACK_HSW			0x130044
#define FORCEWAKE_VLV				0x1300b0
#define FORCEWAKE_ACK_VLV			0x1300b4
#define FORCEWAKE_MEDIA_VLV			0x1300b8
#define FORCEWAKE_ACK_MEDIA_VLV			0x1300bc
#define FORCEWAKE_GT_GEN9			0xa188
#define FORCEWAKE_ACK_GT_GEN9			0x130044
#define FORCEWAKE_ACK_GT_MTL			0x0dfc
#define FORCEWAKE_RENDER_GEN9			0xa278
#define FORCEWAKE_ACK_RENDER_GEN9		0x0d84
#define   FORCEWAKE_KERNEL			BIT(0)	/* the DRM driver's bit */
#define   FORCEWAKE_USER			BIT(1)	/* ours; i915 and xe do not use it */
#define GEN6_GT_THREAD_STATUS_REG		0x13805c
#define   GEN6_GT_THREAD_STATUS_CORE_MASK	GENMASK(2, 0)
#define GTFIFOCTL				0x120008
#define   GT_FIFO_FREE_ENTRIES_MASK		GENMASK(6, 0)
#define   GT_FIFO_NUM_RESERVED_ENTRIES		20
#define DUMMY_REG_OFFSET			0x130030

/* Clocks */
#define RENDER_RING_BASE			0x2000
#define RING_TIMESTAMP				0x2358
#define RING_TIMESTAMP_UDW			0x235c
#define CTC_MODE				0xa26c
#define   CTC_SOURCE_DIVIDE_LOGIC		BIT(0)
#define GEN9_TIMESTAMP_OVERRIDE			0x44074
#define   US_COUNTER_DIVIDER			GENMASK(9, 0)
#define   US_COUNTER_DENOMINATOR		GENMASK(15, 12)
#define RPM_CONFIG0				0x0d00
#define   CTC_SHIFT_PARAMETER			GENMASK(2, 1)	/* on Gen9, in CTC_MODE */
#define   CRYSTAL_CLOCK_FREQ			GENMASK(5, 3)
#define GEN6_RP_STATE_CAP			0x145998
#define   RP0_CAP				GENMASK(7, 0)
#define   RPN_CAP				GENMASK(23, 16)
#define BXT_RP_STATE_CAP			0x138170
#define   BXT_RPN_CAP				GENMASK(7, 0)
#define   BXT_RP0_CAP				GENMASK(23, 16)
#define MTL_RP_STATE_CAP			0x138000
#define   MTL_RP0_CAP_MASK			GENMASK(8, 0)
#define   MTL_RPN_CAP_MASK			GENMASK(24, 16)
#define GEN12_RPSTAT1				0x1381b4
#define   GEN12_CAGF_MASK			GENMASK(19, 11)
#define MTL_MIRROR_TARGET_WP1			0x0c60
#define   MTL_CAGF_MASK				GENMASK(8, 0)

/* Clock gating, and other things that the drivers set for a stream */
#define GEN6_UCGCTL1				0x9400
#define   GEN6_CSUNIT_CLOCK_GATE_DISABLE	BIT(7)
#define GEN7_MISCCPCTL				0x9424
#define   GEN7_DOP_CLOCK_GATE_ENABLE		BIT(0)
#define GEN8_ROW_CHICKEN			0xe4f0	/* masked */
#define   STALL_DOP_GATING_DISABLE		BIT(5)
#define GEN7_ROW_CHICKEN2			0xe4f4	/* masked */
#define   GEN12_DISABLE_DOP_GATING		BIT(0)
#define GEN12_SQCNT1				0x8718
#define   GEN12_SQCNT1_OABPC			BIT(29)
#define   GEN12_SQCNT1_PMON_ENABLE		BIT(30)

/* Steering among the copies of a replicated register */
#define MTL_STEER_SEMAPHORE			0x0fd0
#define   STEER_SEMAPHORE_FREE			BIT(0)	/* reading it as set takes it */
#define MTL_MCR_SELECTOR			0x0fd4
#define GEN8_MCR_SELECTOR			0x0fdc

/* Fuses */
#define HSW_PAVP_FUSE1				0x911c
#define   HSW_F1_EU_DIS_MASK			GENMASK(17, 16)
#define CHV_FUSE_GT				0x182168
#define   CHV_FGT_DISABLE_SS0			BIT(10)
#define   CHV_FGT_DISABLE_SS1			BIT(11)
#define   CHV_FGT_EU_DIS_SS0			GENMASK(23, 16)
#define   CHV_FGT_EU_DIS_SS1			GENMASK(31, 24)
#define GEN8_FUSE2				0x9120
#define   GEN9_F2_SS_DIS_MASK			GENMASK(23, 20)
#define   GEN8_F2_SS_DIS_MASK			GENMASK(23, 21)
#define   GEN8_F2_S_ENA_MASK			GENMASK(27, 25)
#define GEN8_EU_DISABLE0			0x9134	/* the first of three */
#define GEN11_EU_DISABLE			0x9134
#define XEHP_EU_ENABLE				0x9134
#define   EU_FUSES				GENMASK(7, 0)
#define GEN11_GT_SLICE_ENABLE			0x9138
#define   SLICE_ENABLE				GENMASK(7, 0)
#define GEN11_GT_SUBSLICE_DISABLE		0x913c
#define GEN12_GT_GEOMETRY_DSS_ENABLE		0x913c
#define GEN12_GT_COMPUTE_DSS_ENABLE		0x9144
#define MIRROR_FUSE3				0x9118
#define   XE2_GT_L3_MODE_MASK			GENMASK(7, 4)
#define   XE2_NODE_ENABLE_MASK			GENMASK(31, 16)
#define MIRROR_L3BANK_ENABLE			0x9130
#define XEHP_FUSE4				0x9114
#define   CCS_EN_MASK				GENMASK(19, 16)
#define XEHP_CCS_MODE				0x14804	/* the engine of each compute slice */
#define   XEHP_CCS_MODE_CSLICE_MASK		GENMASK(2, 0)

/* NOA, and the EUs' flexible counters */
#define RPM_CONFIG1				0x0d04
#define   GEN10_GT_NOA_ENABLE			BIT(9)
#define GDT_CHICKEN_BITS			0x9840
#define   GT_NOA_BIT_5				BIT(5)	/* has no name; Gen8 sets set it */
#define   GT_NOA_ENABLE				BIT(7)
#define NOA_WRITE				0x9888	/* a write-only port to the mux */
#define EU_PERF_CNTL0				0xe458
#define EU_PERF_CNTL1				0xe558
#define EU_PERF_CNTL2				0xe658
#define EU_PERF_CNTL3				0xe758
#define EU_PERF_CNTL4				0xe45c
#define EU_PERF_CNTL5				0xe55c
#define EU_PERF_CNTL6				0xe65c
#define   EU_PERF_SELECTORS			GENMASK(23, 0)

/* The OA unit of Gen7.5. Fields that all generations share are listed with Gen12's registers. */
#define GEN7_OACONTROL				0x2360
#define   GEN7_OACONTROL_TIMER_ENABLE		BIT(5)
#define   GEN7_OACONTROL_TIMER_PERIOD		GENMASK(11, 6)
#define GEN7_OASTATUS1				0x2364	/* tail, size and status */
#define GEN7_OASTATUS2				0x2368	/* head */
#define   GEN7_OASTATUS2_MEM_SELECT_GGTT	BIT(0)
#define GEN7_OABUFFER				0x23b0

/* Gen8 to Gen11 */
#define GEN8_OACTXCONTROL			0x2360
#define GEN8_OABUFFER_UDW			0x23b4
#define GEN8_OACONTROL				0x2b00
#define GEN8_OA_DEBUG				0x2b04	/* masked */
#define GEN8_OASTATUS				0x2b08
#define   GEN8_OASTATUS_HEAD_POINTER_WRAP	BIT(16)
#define   GEN8_OASTATUS_TAIL_POINTER_WRAP	BIT(17)
#define GEN8_OAHEADPTR				0x2b0c
#define GEN8_OATAILPTR				0x2b10
#define GEN8_OABUFFER				0x2b14

/* From Gen12: OAG, the OA unit that counts for the whole GPU */
#define GEN12_OAG_OAGLBCTXCTRL			0x2b28
#define   OA_COUNTER_RESUME			BIT(0)
#define   OA_TIMER_ENABLE			BIT(1)
#define   OA_TIMER_PERIOD			GENMASK(7, 2)
#define GEN12_OAG_OACONTROL			0xdaf4
#define   OA_COUNTER_ENABLE			BIT(0)
#define   OA_COUNTER_FORMAT_SHIFT		2
#define   OAG_OACONTROL_OA_COUNTER_SEL_MASK	GENMASK(4, 2)
#define   OA_OACONTROL_COUNTER_SIZE_MASK	BIT(8)
#define   OA_OACONTROL_REPORT_BC_MASK		BIT(9)
#define   OAG_OACONTROL_OA_PES_DISAG_EN		GENMASK(27, 22)
#define GEN12_OAG_OA_DEBUG			0xdaf8	/* masked */
#define   OA_DISABLE_CTX_SWITCH_REPORTS		BIT(1)
#define   OA_DISABLE_GO_1_0_REPORTS		BIT(2)
#define   OA_DISABLE_CLK_RATIO_REPORTS		BIT(5)
#define   OA_INCLUDE_CLK_RATIO			BIT(6)
#define   OAG_OA_DEBUG_DISABLE_START_TRG_1_COUNT_QUAL	BIT(7)
#define   OAG_OA_DEBUG_DISABLE_START_TRG_2_COUNT_QUAL	BIT(8)
#define   OAG_OA_DEBUG_START_TRIGGER_SCOPE_CONTROL	BIT(13)
#define   OAG_OA_DEBUG_DISABLE_MMIO_TRG		BIT(14)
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

/* From Meteor Lake on: the media GT, which has many of the main GT's registers once more */
#define MEDIA_GT_GSI_OFFSET			0x380000
#define GEN11_BSD_RING_BASE			0x1c0000	/* the first video engine */
#define MTL_MEDIAP_STATE_CAP			0x138020
#define FORCEWAKE_MEDIA_VDBOX0			0xa540
#define FORCEWAKE_ACK_MEDIA_VDBOX0		0x0d50

/* The media units, within the media GT; and their registers, from a unit's base */
#define XE_OAM_SAG_BASE				0x13000		/* also Meteor Lake's one unit */
#define XE_OAM_SCMI_0_BASE			0x14000
#define XE_OAM_SCMI_1_BASE			0x14800
#define OAM_CONTROL_OFFSET			0x194
#define   OAM_CONTROL_COUNTER_SEL_MASK		GENMASK(3, 1)
#define OAM_DEBUG_OFFSET			0x198
#define OAM_STATUS_OFFSET			0x19c
#define OAM_HEAD_POINTER_OFFSET			0x1a0
#define OAM_TAIL_POINTER_OFFSET			0x1a4
#define OAM_BUFFER_OFFSET			0x1a8
#define OAM_CONTEXT_CONTROL_OFFSET		0x1bc

/*
 * The kernel's headers have no names for these: the drivers list the report triggers by
 * number, and never read the counters' registers.
 */
#define OAG_OAREPORTTRIG2			0xd924
#define OAG_OAREPORTTRIG6			0xd934
#define   OAREPORTTRIG_ENABLE			BIT(31)
#define OAG_A0					0xd980	/* A0-A31: low word, then high word */
#define OAG_A32					0xda80
#define OAG_GPU_TICKS				0xda90
#define OAG_B0					0xda94
#define OAG_A36					0xdb20
#define OAG_A37					0xdb28

/* The GGTT fills the upper half of BAR0, with an entry for each 4 KiB */
#define GFX_FLSH_CNTL_GEN6			0x101008
#define   GFX_FLSH_CNTL_EN			BIT(0)
#define PVC_GUC_TLB_INV_DESC0			0xcf7c
#define   PVC_GUC_TLB_INV_DESC0_VALID		BIT(0)
#define PVC_GUC_TLB_INV_DESC1			0xcf80
#define   PVC_GUC_TLB_INV_DESC1_INVALIDATE	BIT(6)
#define GMD_ID_GRAPHICS				0x0d8c
#define GMD_ID_MEDIA				0x380d8c

/* The fields of a GGTT entry */
#define   GGTT_PAGE_PRESENT			BIT_ULL(0)
#define   GGTT_PTE_LM				BIT_ULL(1)	/* device memory */
#define   HSW_PTE_WB_LLC			BIT_ULL(2)
#define   HSW_PTE_ADDRESS_HIGH			GENMASK_ULL(10, 4)
#define   GGTT_PTE_ADDRESS			GENMASK_ULL(45, 12)
#define   XE2_PTE_COHERENT			BIT_ULL(53)	/* cache policy 2, as xe uses */

/* PCI configuration space */
#define SNB_GMCH_CTRL				0x50
#define   BDW_GMCH_GGMS				GENMASK(7, 6)
#define   SNB_GMCH_GGMS				GENMASK(9, 8)
#define   HSW_DEVICE_ID_GT			GENMASK(5, 4)	/* of the device id */

/* A report's first word, its id, says why it was written */
#define   OAREPORT_REASON_TIMER			BIT(19)
#define   OAREPORT_REASON_TRIGGER1		BIT(20)

#endif
