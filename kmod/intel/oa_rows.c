// SPDX-License-Identifier: GPL-2.0
/* Each generation's OA unit, as data. */
#include "platform.h"

#define WHOLE_GGTT_BUFFER	(OABUFFER_SIZE_16M | OABUFFER_MEMORY_SELECT_GGTT)

/* The same number selects the 256-byte format on all that have one. */
#define RUN_256_BYTES		(5 << OA_COUNTER_FORMAT_SHIFT | OA_COUNTER_ENABLE)

/* Changes of the clock ratio are too frequent to report; each report carries the ratios instead. */
#define RATIOS_IN_REPORTS	(OA_DISABLE_CLK_RATIO_REPORTS | OA_INCLUDE_CLK_RATIO)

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
	.buffer_bits = WHOLE_GGTT_BUFFER,
};

static const struct intel_counter_run xehp_counters[] = {
	{ OAG_GPU_TICKS, 4, 1, 12 },
	{ OAG_A0, 8, 4, 16 },
	{ OAG_A0 + 8 * 4, 8, 20, 32, 164 },
	{ OAG_A0 + 8 * 24, 8, 4, 112 },
	{ OAG_A0 + 8 * 28, 8, 4, 128, 188 },
	{ OAG_A32, 4, 4, 144 },
	{ OAG_A36, 4, 1, 160 },
	{ OAG_A37, 4, 1, 184 },
	{ OAG_B0, 4, 16, 192 },		/* and the C counters */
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
	.debug_off = OA_DISABLE_CTX_SWITCH_REPORTS,
	.tlb_invalidate = GEN12_OA_TLB_INV_CR,
	.noa_switch = RPM_CONFIG1,
	.noa_on = GEN10_GT_NOA_ENABLE,
	.periodic = OAREPORT_REASON_TIMER,
	.timestamp_at = 4,
};

/* From here on any batch could trigger reports, at any rate, unless that is turned off. */
const struct intel_oa xehp_oa = {
	.regs = &oag_regs,
	.control = RUN_256_BYTES,
	.debug_on = RATIOS_IN_REPORTS | OAG_OA_DEBUG_DISABLE_MMIO_TRG,
	.debug_off = OA_DISABLE_CTX_SWITCH_REPORTS,
	.tlb_invalidate = GEN12_OA_TLB_INV_CR,
	.noa_switch = RPM_CONFIG1,
	.noa_on = GEN10_GT_NOA_ENABLE,
	.periodic = OAREPORT_REASON_TIMER,
	.timestamp_at = 4,
	.flex_is_steered = true,
	.counters = xehp_counters,
};

const struct intel_oa xe2_oa = {
	.regs = &oag_regs,
	.control = OAG_OACONTROL_OA_PES_DISAG_EN | OA_OACONTROL_COUNTER_SIZE_MASK |
		   1 << OA_COUNTER_FORMAT_SHIFT | OA_COUNTER_ENABLE,
	/* Without the three about start triggers, the PEC counters stand still. */
	.debug_on = RATIOS_IN_REPORTS | OAG_OA_DEBUG_DISABLE_MMIO_TRG |
		    OAG_OA_DEBUG_START_TRIGGER_SCOPE_CONTROL |
		    OAG_OA_DEBUG_DISABLE_START_TRG_1_COUNT_QUAL |
		    OAG_OA_DEBUG_DISABLE_START_TRG_2_COUNT_QUAL,
	.debug_off = OA_DISABLE_CTX_SWITCH_REPORTS,
	.periodic = OAREPORT_REASON_TIMER,
	.timestamp_at = 8,
	.unwritten = 32,
	.flex_is_steered = true,
};
