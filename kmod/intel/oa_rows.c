// SPDX-License-Identifier: GPL-2.0
/* Each generation's OA unit, as data. */
#include "platform.h"

#define WHOLE_GGTT_BUFFER	(OABUFFER_SIZE_16M | OABUFFER_MEMORY_SELECT_GGTT)

/* Format number 5 selects the 256-byte report on every generation that has one. */
#define RUN_256_BYTES		(5 << OA_COUNTER_FORMAT_SHIFT | OA_COUNTER_ENABLE)

/*
 * The unit can write a report whenever the clock frequency changes, but that happens too
 * often. Turn those reports off, and have every report carry the current clock ratios
 * instead.
 */
#define RATIOS_IN_REPORTS	(OA_DISABLE_CLK_RATIO_REPORTS | OA_INCLUDE_CLK_RATIO)

/*
 * From Gen12, one more debug bit is cleared. xe sets it for a buffer of over 16 MiB, and
 * leaves it set afterwards. With it, the unit would write past the 16 MiB that the module
 * uses.
 */
#define OAG_OA_DEBUG_BUF_SIZE_SELECT	BIT(12)
#define OAG_DEBUG_OFF		(OA_DISABLE_CTX_SWITCH_REPORTS | OAG_OA_DEBUG_BUF_SIZE_SELECT)

/* Without these, the counters from Xe2 on (called PEC) stand still. */
#define NO_START_TRIGGERS	(OAG_OA_DEBUG_START_TRIGGER_SCOPE_CONTROL | \
				 OAG_OA_DEBUG_DISABLE_START_TRG_1_COUNT_QUAL | \
				 OAG_OA_DEBUG_DISABLE_START_TRG_2_COUNT_QUAL)

static const struct intel_oa_regs gen7_regs = {
	.control = GEN7_OACONTROL,
	.status = GEN7_OASTATUS1,
	.buffer = GEN7_OABUFFER,
	.head = GEN7_OASTATUS2,
	.tail = GEN7_OASTATUS1,
	.head_bits = GEN7_OASTATUS2_MEM_SELECT_GGTT,
	.tail_bits = OABUFFER_SIZE_16M,
};

static const struct intel_oa_regs gen8_regs = {
	.control = GEN8_OACONTROL,
	.timer = GEN8_OACTXCONTROL,
	.debug = GEN8_OA_DEBUG,
	.status = GEN8_OASTATUS,
	.buffer = GEN8_OABUFFER,
	.buffer_upper = GEN8_OABUFFER_UDW,
	.head = GEN8_OAHEADPTR,
	.tail = GEN8_OATAILPTR,
	.buffer_bits = WHOLE_GGTT_BUFFER,
	.status_ones = GEN8_OASTATUS_HEAD_POINTER_WRAP | GEN8_OASTATUS_TAIL_POINTER_WRAP,
};

static const struct intel_oa_regs oag_regs = {
	.control = GEN12_OAG_OACONTROL,
	.timer = GEN12_OAG_OAGLBCTXCTRL,
	.debug = GEN12_OAG_OA_DEBUG,
	.status = GEN12_OAG_OASTATUS,
	.buffer = GEN12_OAG_OABUFFER,
	.head = GEN12_OAG_OAHEADPTR,
	.tail = GEN12_OAG_OATAILPTR,
	.control_kept = ~(u32)(OAG_OACONTROL_OA_PES_DISAG_EN | OA_OACONTROL_REPORT_BC_MASK |
			       OA_OACONTROL_COUNTER_SIZE_MASK | OAG_OACONTROL_OA_COUNTER_SEL_MASK |
			       OA_COUNTER_ENABLE),
	.buffer_bits = WHOLE_GGTT_BUFFER,
};

/* Gen12.5's counters, in the report format A24u40_A14u32_B8_C8. A4-A23 and A28-A31 have 40 bits. */
static const struct intel_counter_run xehp_counters[] = {
	{ OAG_GPU_TICKS, 4, 1, 12 },
	{ OAG_A0, 8, 4, 16 },
	{ OAG_A0 + 8 * 4, 8, 20, 32, 164 },
	{ OAG_A0 + 8 * 24, 8, 4, 112 },
	{ OAG_A0 + 8 * 28, 8, 4, 128, 188 },
	{ OAG_A32, 4, 4, 144 },
	{ OAG_A36, 4, 1, 160 },
	{ OAG_A37, 4, 1, 184 },
	{ OAG_B0, 4, 16, 192 },		/* B0-B7, then C0-C7 */
	{}
};

const struct intel_oa gen7_oa = {
	.regs = &gen7_regs,
	.control = RUN_256_BYTES,
	.noa_switch = GDT_CHICKEN_BITS,
	.noa_on = GT_NOA_ENABLE,
	.timestamp_at = 4,
};

const struct intel_oa gen8_oa = {
	.regs = &gen8_regs,
	.control = RUN_256_BYTES,
	.noa_switch = GDT_CHICKEN_BITS,
	.noa_on = GT_NOA_ENABLE,
	.periodic = OAREPORT_REASON_TIMER,
	.timestamp_at = 4,
	.per_context = true,
};

const struct intel_oa gen9_oa = {
	.regs = &gen8_regs,
	.control = RUN_256_BYTES,
	.debug_on = RATIOS_IN_REPORTS,
	.debug_off = OA_DISABLE_CTX_SWITCH_REPORTS,
	.noa_switch = GDT_CHICKEN_BITS,
	.noa_on = GT_NOA_ENABLE,
	.periodic = OAREPORT_REASON_TIMER,
	.timestamp_at = 4,
	.per_context = true,
};

const struct intel_oa gen11_oa = {
	.regs = &gen8_regs,
	.control = RUN_256_BYTES,
	.debug_on = RATIOS_IN_REPORTS,
	.debug_off = OA_DISABLE_CTX_SWITCH_REPORTS,
	.noa_switch = RPM_CONFIG1,
	.noa_on = GEN10_GT_NOA_ENABLE,
	.periodic = OAREPORT_REASON_TIMER,
	.timestamp_at = 4,
	.per_context = true,
};

const struct intel_oa gen12_oa = {
	.regs = &oag_regs,
	.control = RUN_256_BYTES,
	.debug_on = RATIOS_IN_REPORTS,
	.debug_off = OAG_DEBUG_OFF,
	.tlb_invalidate = GEN12_OA_TLB_INV_CR,
	.noa_switch = RPM_CONFIG1,
	.noa_on = GEN10_GT_NOA_ENABLE,
	.periodic = OAREPORT_REASON_TIMER,
	.timestamp_at = 4,
};

const struct intel_oa xehp_oa = {
	.regs = &oag_regs,
	.control = RUN_256_BYTES,
	.debug_on = RATIOS_IN_REPORTS,
	.debug_off = OAG_DEBUG_OFF,
	.no_triggers = OAG_OA_DEBUG_DISABLE_MMIO_TRG,
	.tlb_invalidate = GEN12_OA_TLB_INV_CR,
	.noa_switch = RPM_CONFIG1,
	.noa_on = GEN10_GT_NOA_ENABLE,
	.periodic = OAREPORT_REASON_TIMER,
	.timestamp_at = 4,
	.counters = xehp_counters,
};

const struct intel_oa xe2_oa = {
	.regs = &oag_regs,
	.control = OAG_OACONTROL_OA_PES_DISAG_EN | OA_OACONTROL_COUNTER_SIZE_MASK |
		   1 << OA_COUNTER_FORMAT_SHIFT | OA_COUNTER_ENABLE,
	.debug_on = RATIOS_IN_REPORTS | NO_START_TRIGGERS,
	.debug_off = OAG_DEBUG_OFF,
	.no_triggers = OAG_OA_DEBUG_DISABLE_MMIO_TRG,
	.periodic = OAREPORT_REASON_TIMER,
	.timestamp_at = 8,
	.unwritten = 32,
};

#define OAM_REGS(base)									\
	(&(const struct intel_oa_regs) {						\
		.control = MEDIA_GT_GSI_OFFSET + (base) + OAM_CONTROL_OFFSET,		\
		.timer = MEDIA_GT_GSI_OFFSET + (base) + OAM_CONTEXT_CONTROL_OFFSET,	\
		.debug = MEDIA_GT_GSI_OFFSET + (base) + OAM_DEBUG_OFFSET,		\
		.status = MEDIA_GT_GSI_OFFSET + (base) + OAM_STATUS_OFFSET,		\
		.buffer = MEDIA_GT_GSI_OFFSET + (base) + OAM_BUFFER_OFFSET,		\
		.head = MEDIA_GT_GSI_OFFSET + (base) + OAM_HEAD_POINTER_OFFSET,		\
		.tail = MEDIA_GT_GSI_OFFSET + (base) + OAM_TAIL_POINTER_OFFSET,		\
		.control_kept = ~(u32)(OAM_CONTROL_COUNTER_SEL_MASK | OA_COUNTER_ENABLE), \
		.buffer_bits = WHOLE_GGTT_BUFFER,					\
	})

/*
 * Format 2 has 128 bytes, which divide the buffer. The other format has wider counters, but its
 * reports can lie across the buffer's end.
 */
#define OAM(base, debug_bits)						\
	.regs = OAM_REGS(base),						\
	.control = 2 << 1 | OA_COUNTER_ENABLE,				\
	.debug_on = RATIOS_IN_REPORTS | (debug_bits),			\
	.debug_off = OAG_DEBUG_OFF,					\
	.no_triggers = OAG_OA_DEBUG_DISABLE_MMIO_TRG,			\
	.periodic = OAREPORT_REASON_TIMER,				\
	.timestamp_at = 8

const struct intel_oa mtl_oam_oa = {
	OAM(XE_OAM_SAG_BASE, 0),
	.tlb_invalidate = MEDIA_GT_GSI_OFFSET + GEN12_OA_TLB_INV_CR,
};

const struct intel_oa sag_oa = { OAM(XE_OAM_SAG_BASE, NO_START_TRIGGERS) };
const struct intel_oa oam0_oa = { OAM(XE_OAM_SCMI_0_BASE, NO_START_TRIGGERS) };
const struct intel_oa oam1_oa = { OAM(XE_OAM_SCMI_1_BASE, NO_START_TRIGGERS) };
