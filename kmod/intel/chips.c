// SPDX-License-Identifier: GPL-2.0
/* How the module drives each Intel platform. The chips themselves are in intel_chip_table.h. */
#include <linux/sizes.h>

#include "intel.h"
#include "intel_chip_table.h"

static const struct intel_power hsw_power = {
	.domains = { { FORCEWAKE_MT, FORCEWAKE_ACK_HSW } },
	.has_thread_status = true,
	.has_write_fifo = true,
};

static const struct intel_power bdw_power = {
	.domains = { { FORCEWAKE_MT, FORCEWAKE_ACK_HSW } },
	.has_thread_status = true,
};

static const struct intel_power chv_power = {
	.domains = { { FORCEWAKE_VLV, FORCEWAKE_ACK_VLV },
		     { FORCEWAKE_MEDIA_VLV, FORCEWAKE_ACK_MEDIA_VLV } },
};

static const struct intel_power gen9_power = {
	.domains = { { FORCEWAKE_GT_GEN9, FORCEWAKE_ACK_GT_GEN9 },
		     { FORCEWAKE_RENDER_GEN9, FORCEWAKE_ACK_RENDER_GEN9 } },
};

static const struct intel_power mtl_power = {
	.domains = { { FORCEWAKE_GT_GEN9, FORCEWAKE_ACK_GT_MTL },
		     { FORCEWAKE_RENDER_GEN9, FORCEWAKE_ACK_RENDER_GEN9 } },
};

static const struct intel_steering dg2_steering = { GEN8_MCR_SELECTOR };
static const struct intel_steering mtl_steering = { MTL_MCR_SELECTOR, MTL_STEER_SEMAPHORE };

static const struct intel_ggtt hsw_ggtt = {
	SZ_2M, sizeof(u32), HSW_PTE_WB_LLC, 39, SNB_GMCH_GGMS, .needs_flush = true,
};

static const struct intel_ggtt chv_ggtt = {
	SZ_8M, sizeof(u64), 0, 39, SNB_GMCH_GGMS, .needs_flush = true,
};

static const struct intel_ggtt bdw_ggtt = {
	SZ_8M, sizeof(u64), 0, 39, BDW_GMCH_GGMS, .needs_flush = true,
};

static const struct intel_ggtt bxt_ggtt = { SZ_8M, sizeof(u64), 0, 39, BDW_GMCH_GGMS };
const struct intel_ggtt dg2_ggtt = { SZ_8M, sizeof(u64), 0, 46, BDW_GMCH_GGMS };

const struct intel_ggtt xe2_ggtt = {
	SZ_8M, sizeof(u64), XE2_PTE_COHERENT, 46, BDW_GMCH_GGMS,
	.needs_pacing = true, .needs_invalidate = true,
};

#define SET(offset, bits)		{ offset, bits, bits }
#define SET_MASKED(offset, bits)	{ offset, bits, bits, .masked = true }

/* With its clock gated, the unit misses events. */
static const struct intel_setting hsw_preparation[] = {
	{ GEN7_MISCCPCTL, GEN7_DOP_CLOCK_GATE_ENABLE, 0 },
	SET(GEN6_UCGCTL1, GEN6_CSUNIT_CLOCK_GATE_DISABLE),
	{}
};

static const struct intel_setting gen12_preparation[] = {
	SET(GEN12_SQCNT1, GEN12_SQCNT1_PMON_ENABLE),
	{}
};

static const struct intel_setting dg2_preparation[] = {
	/* Wa_1508761755: the EUs' signals are wrong while their clocks are gated. */
	SET_MASKED(GEN8_ROW_CHICKEN, STALL_DOP_GATING_DISABLE),
	SET_MASKED(GEN7_ROW_CHICKEN2, GEN12_DISABLE_DOP_GATING),
	SET(GEN12_SQCNT1, GEN12_SQCNT1_PMON_ENABLE | GEN12_SQCNT1_OABPC),
	{}
};

static const struct intel_setting mtl_preparation[] = {
	SET(GEN12_SQCNT1, GEN12_SQCNT1_PMON_ENABLE | GEN12_SQCNT1_OABPC),
	{}
};

static const struct intel_platform haswell = {
	.oa = &gen7_oa,
	.allowed = { hsw_allowed, gen7_allowed },
	.ggtt = &hsw_ggtt,
	.power = &hsw_power,
	.clocks = &hsw_clocks,
	.fuses = { hsw_read_fuses, 2, 2 },
	.preparation = hsw_preparation,
	.drivers = INTEL_DRIVER_I915,
	.hangs_when_shared = true,
};

static const struct intel_platform broadwell = {
	.oa = &gen8_oa,
	.allowed = { gen8_allowed, gen7_allowed, flex_allowed },
	.ggtt = &bdw_ggtt,
	.power = &bdw_power,
	.clocks = &hsw_clocks,
	.fuses = { bdw_read_fuses, 3, 3 },
	.drivers = INTEL_DRIVER_I915,
};

static const struct intel_platform cherryview = {
	.oa = &gen8_oa,
	.allowed = { chv_allowed, gen7_allowed, flex_allowed },
	.ggtt = &chv_ggtt,
	.power = &chv_power,
	.clocks = &chv_clocks,
	.fuses = { chv_read_fuses, 1, 2 },
	.drivers = INTEL_DRIVER_I915,
};

static const struct intel_platform skylake = {
	.oa = &gen9_oa,
	.allowed = { gen8_allowed, gen7_allowed, flex_allowed },
	.ggtt = &bdw_ggtt,
	.power = &gen9_power,
	.clocks = &skl_clocks,
	.fuses = { gen9_read_fuses, 3, 4 },
	.drivers = INTEL_DRIVER_I915,
};

static const struct intel_platform broxton = {
	.oa = &gen9_oa,
	.allowed = { gen8_allowed, gen7_allowed, flex_allowed },
	.ggtt = &bxt_ggtt,
	.power = &gen9_power,
	.clocks = &bxt_clocks,
	.fuses = { gen9_read_fuses, 1, 3 },
	.drivers = INTEL_DRIVER_I915,
};

static const struct intel_platform ice_lake = {
	.oa = &gen11_oa,
	.allowed = { gen11_allowed, gen8_allowed, gen7_allowed, flex_allowed },
	.ggtt = &bxt_ggtt,
	.power = &gen9_power,
	.clocks = &gen11_clocks,
	.fuses = { gen11_read_fuses, 1, 8 },
	.drivers = INTEL_DRIVER_I915,
};

static const struct intel_platform elkhart_lake = {
	.oa = &gen11_oa,
	.allowed = { gen11_allowed, gen8_allowed, gen7_allowed, flex_allowed },
	.ggtt = &bxt_ggtt,
	.power = &gen9_power,
	.clocks = &gen11_clocks,
	.fuses = { gen11_read_fuses, 1, 4 },
	.drivers = INTEL_DRIVER_I915,
};

static const struct intel_platform tiger_lake = {
	.oa = &gen12_oa,
	.allowed = { gen12_allowed, flex_allowed },
	.ggtt = &bxt_ggtt,
	.power = &gen9_power,
	.clocks = &gen11_clocks,
	.fuses = { gen12_read_fuses, 1, 6 },
	.preparation = gen12_preparation,
	.drivers = INTEL_DRIVER_I915 | INTEL_DRIVER_XE,
};

static const struct intel_platform dg2 = {
	.oa = &xehp_oa,
	.allowed = { gen12_allowed, xehp_allowed, flex_allowed },
	.ggtt = &dg2_ggtt,
	.power = &gen9_power,
	.steering = &dg2_steering,
	.clocks = &dg2_clocks,
	.fuses = { xehp_read_fuses, 1, 32 },
	.preparation = dg2_preparation,
	.drivers = INTEL_DRIVER_I915 | INTEL_DRIVER_XE,
};

/*
 * Wa_22018444074: reaching the GGTT through BAR0 can hang the machine, so i915 goes other
 * ways. But xe uses BAR0 for every buffer, so beside xe the module's reads are no new risk.
 */
static const struct intel_platform meteor_lake = {
	.oa = &xehp_oa,
	.allowed = { gen12_allowed, xehp_allowed, media_allowed, flex_allowed },
	.ggtt = &dg2_ggtt,
	.power = &mtl_power,
	.steering = &mtl_steering,
	.clocks = &mtl_clocks,
	.fuses = { xehp_read_fuses, 1, 32 },
	.preparation = mtl_preparation,
	.media = mtl_media,
	.drivers = INTEL_DRIVER_I915 | INTEL_DRIVER_XE,
	.ggtt_only_beside_xe = true,
};

#define FROM_XE2(read_fuses)						\
	.oa = &xe2_oa,							\
	.allowed = { xe2_allowed, media_allowed, flex_allowed },	\
	.ggtt = &xe2_ggtt,						\
	.power = &mtl_power,						\
	.steering = &mtl_steering,					\
	.clocks = &xe2_clocks,						\
	.fuses = { read_fuses, 1, 32 },					\
	.preparation = mtl_preparation,					\
	.drivers = INTEL_DRIVER_XE
#define PLAIN_READS	.media = xe2_media
#define PADS_READS	.pads_reads = true, .media = xe2_padded_media

static const struct intel_platform lunar_lake = { FROM_XE2(xe2_read_fuses), PADS_READS };
static const struct intel_platform battlemage = { FROM_XE2(xe2_read_fuses), PLAIN_READS };
/* Only its first steppings need the padding, which does the later ones no harm. */
static const struct intel_platform panther_lake = { FROM_XE2(xe3_read_fuses), PADS_READS };
static const struct intel_platform nova_lake = { FROM_XE2(xe3_read_fuses), PLAIN_READS };
static const struct intel_platform nova_lake_p = { FROM_XE2(xe3p_read_fuses), PLAIN_READS };

/* Haswell adds up the clocks of all its EUs in 32 bits, and Gen12.5 its pixels. */
#define NARROW_MAX_NS	(50 * NSEC_PER_MSEC)

static const struct gputally_unit
	gen7_unit = INTEL_UNIT("OA", A45_B8_C8, 256, 45 + 16, INTEL_MIN_NS, NARROW_MAX_NS),
	gen8_unit = INTEL_UNIT("OA", A32U40_A4U32_B8_C8, 256, 36 + 16, INTEL_MIN_NS, INTEL_MAX_NS),
	gen12_unit = INTEL_UNIT("OAG", A32U40_A4U32_B8_C8, 256, 36 + 16, INTEL_MIN_NS,
				INTEL_MAX_NS),
	dg2_unit = INTEL_UNIT("OAG", A24U40_A14U32_B8_C8, 256, 38 + 16, INTEL_MIN_NS,
			      NARROW_MAX_NS),
	xe2_unit = INTEL_UNIT("OAG", PEC64U64, 576, 64, INTEL_MIN_NS, INTEL_MAX_NS);

enum {
#define CHIP(name, ...)	CHIP_##name
#include "intel_chip_table.h"
#undef CHIP
#define VARIANT(name, base, ...)	CHIP_##name = (CHIP_##base)
#include "intel_chip_table.h"
#undef VARIANT
};

static const struct intel_chip chips[] = {
#define CHIP(name, generation, ...)	{ { #name, (generation).family }, __VA_ARGS__ }
#include "intel_chip_table.h"
#undef CHIP
};

/* No MODULE_DEVICE_TABLE: the module is loaded on purpose, never by udev. */
const struct pci_device_id intel_pci_ids[] = {
#define ID(device, chip) \
	{ PCI_VDEVICE(INTEL, device), (kernel_ulong_t)&chips[CHIP_##chip].base }
#include "intel_chip_table.h"
	{}
};
