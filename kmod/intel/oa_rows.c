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
	/* Without the three bits for start triggers, Xe2's counters (called PEC) stand still. */
	.debug_on = RATIOS_IN_REPORTS | OAG_OA_DEBUG_START_TRIGGER_SCOPE_CONTROL |
		    OAG_OA_DEBUG_DISABLE_START_TRG_1_COUNT_QUAL |
		    OAG_OA_DEBUG_DISABLE_START_TRG_2_COUNT_QUAL,
	.debug_off = OAG_DEBUG_OFF,
	.no_triggers = OAG_OA_DEBUG_DISABLE_MMIO_TRG,
	.periodic = OAREPORT_REASON_TIMER,
	.timestamp_at = 8,
	.unwritten = 32,
};
