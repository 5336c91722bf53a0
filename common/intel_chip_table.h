/* SPDX-License-Identifier: MIT */
/*
 * Intel's generations, chips and PCI ids, for the module and the library alike.
 *
 * Include this file once for the generations. Then define CHIP(), VARIANT() or ID(),
 * and include it again inside an initializer.
 */
#ifndef GPUTALLY_INTEL_GENERATIONS
#define GPUTALLY_INTEL_GENERATIONS

#include "intel_generation.h"

/* Up to Gen12, the bit above the clock-ratio reason is part of the slice ratio. */
#define GEN8_ID		{ 0x1f, 1U << 25 }
#define BOTH_RATIOS	.has_slice_ratio = true, .has_unslice_ratio = true
#define GEN9_ID		{ 0x3f, 1U << 16, BOTH_RATIOS }
/*
 * Gen12 has a context's id in bits 15:5 or, under the GuC, in 22:7. A report does not say which,
 * so only the bit that Intel's own library drops is dropped. Later GPUs always use bits 22:7.
 */
#define GEN12_ID	{ 0x3f, 1U << 16, 1U << 22, BOTH_RATIOS }
#define XEHP_ID		{ 0x7f, 1U << 16, ~(0xffffU << 7), .switches_by_engine = true, \
			  .has_unslice_ratio = true }

static const struct intel_generation intel_gen7_5 = {
	.family = "gen7.5",
	.format = GPUTALLY_FORMAT_A45_B8_C8,
	.mdapi_counters = MDAPI_GEN7,
	.mdapi_statistics = MDAPI_PIPELINE,
	.subslice_stride = 3,
	.has_32bit_addresses = true,
	.counts_pixels_as_quads = true,
	.rpstat_is_in_50mhz = true,
};

static const struct intel_generation intel_gen8 = {
	.family = "gen8",
	.format = GPUTALLY_FORMAT_A32U40_A4U32_B8_C8,
	.id = GEN8_ID,
	.mdapi_counters = MDAPI_GEN8,
	.mdapi_statistics = MDAPI_PIPELINE,
	.subslice_stride = 3,
	.counts_pixels_as_quads = true,
	.rpstat_is_in_50mhz = true,
	.registers_in_context = true,
};

static const struct intel_generation intel_gen9 = {
	.family = "gen9",
	.format = GPUTALLY_FORMAT_A32U40_A4U32_B8_C8,
	.id = GEN9_ID,
	.mdapi_counters = MDAPI_GEN9,
	.mdapi_statistics = MDAPI_PIPELINE,
	.subslice_stride = 3,
	.registers_in_context = true,
};

static const struct intel_generation intel_gen10 = {
	.family = "gen10",
	.format = GPUTALLY_FORMAT_A32U40_A4U32_B8_C8,
	.id = GEN9_ID,
	.mdapi_counters = MDAPI_GEN9,
	.mdapi_statistics = MDAPI_PIPELINE_GEN10,
	.subslice_stride = 3,
	.registers_in_context = true,
};

static const struct intel_generation intel_gen11 = {
	.family = "gen11",
	.format = GPUTALLY_FORMAT_A32U40_A4U32_B8_C8,
	.id = GEN9_ID,
	.mdapi_counters = MDAPI_GEN9,
	.mdapi_statistics = MDAPI_PIPELINE_GEN10,
	.subslice_stride = 8,
	.registers_in_context = true,
	.i915_halves_subslices = true,
};

static const struct intel_generation intel_gen12 = {
	.family = "gen12",
	.format = GPUTALLY_FORMAT_A32U40_A4U32_B8_C8,
	.id = GEN12_ID,
	.mdapi_counters = MDAPI_GEN9,
	.mdapi_statistics = MDAPI_PIPELINE_GEN10,
	.subslice_stride = 8,
	.has_oag = true,
};

static const struct intel_generation intel_gen12_5 = {
	.family = "gen12.5",
	.format = GPUTALLY_FORMAT_A24U40_A14U32_B8_C8,
	.id = XEHP_ID,
	.mdapi_counters = MDAPI_GEN12_5,
	.mdapi_statistics = MDAPI_PIPELINE_GEN10,
	.has_oag = true,
	.has_compute_engines = true,
	.has_media_unit = true,
	.reports_one_slice = true,
};

static const struct intel_generation intel_gen12_6 = {
	.family = "gen12.6",
	.format = GPUTALLY_FORMAT_A24U40_A14U32_B8_C8,
	.id = XEHP_ID,
	.mdapi_counters = MDAPI_GEN12_5,
	.mdapi_statistics = MDAPI_PIPELINE_GEN10,
	.has_oag = true,
	.has_compute_engines = true,
	.has_media_unit = true,
	.reports_one_slice = true,
};

static const struct intel_generation intel_xe2 = {
	.family = "xe2",
	.format = GPUTALLY_FORMAT_PEC64U64,
	.id = XEHP_ID,
	.mdapi_counters = MDAPI_XE2,
	.mdapi_statistics = MDAPI_PIPELINE_GEN10,
	.has_oag = true,
	.has_compute_engines = true,
	.has_media_unit = true,
	.reports_one_slice = true,
	.geometry_pipes_per_slice = 1,
};

static const struct intel_generation intel_xe3 = {
	.family = "xe3",
	.format = GPUTALLY_FORMAT_PEC64U64,
	.id = XEHP_ID,
	.mdapi_counters = MDAPI_XE2,
	.mdapi_statistics = MDAPI_PIPELINE_GEN10,
	.has_oag = true,
	.has_compute_engines = true,
	.has_media_unit = true,
	.reports_one_slice = true,
	.geometry_pipes_per_slice = 1,
};

static const struct intel_generation intel_xe3p = {
	.family = "xe3p",
	.format = GPUTALLY_FORMAT_PEC64U64,
	.id = XEHP_ID,
	.mdapi_counters = MDAPI_XE2,
	.mdapi_statistics = MDAPI_PIPELINE_GEN10,
	.has_oag = true,
	.has_compute_engines = true,
	.has_media_unit = true,
	.reports_one_slice = true,
	.geometry_pipes_per_slice = 2,
};

#endif

#ifdef CHIP
/*
 * The columns:
 *  - the name, which is that of Intel's metric file for the chip where there is one
 *  - the generation
 *  - threads in each EU, which no fuse tells; 0 if not known
 *  - subslices in each slice, where the drivers report only one slice; otherwise 0,
 *    also if that is not known
 *  - the number of media units. One alone is called OAM. Otherwise the first is
 *    SAG, for the security controller, and each media slice has another: OAM0 and OAM1
 *  - the unit and the platform in kmod/intel/chips.c; NULL if the module cannot drive the chip
 */
CHIP(hsw, intel_gen7_5, 7, 0, 0, &gen7_unit, &haswell),
CHIP(bdw, intel_gen8, 7, 0, 0, &gen8_unit, &broadwell),
CHIP(chv, intel_gen8, 7, 0, 0, &gen8_unit, &cherryview),
CHIP(sklgt1, intel_gen9, 7, 0, 0, &gen8_unit, &skylake),
CHIP(sklgt2, intel_gen9, 7, 0, 0, &gen8_unit, &skylake),
CHIP(sklgt3, intel_gen9, 7, 0, 0, &gen8_unit, &skylake),
CHIP(sklgt4, intel_gen9, 7, 0, 0, &gen8_unit, &skylake),
CHIP(bxt, intel_gen9, 6, 0, 0, &gen8_unit, &broxton),
CHIP(glk, intel_gen9, 6, 0, 0, &gen8_unit, &broxton),
CHIP(kblgt1, intel_gen9, 7, 0, 0, &gen8_unit, &skylake),
CHIP(kblgt2, intel_gen9, 7, 0, 0, &gen8_unit, &skylake),
CHIP(kblgt3, intel_gen9, 7, 0, 0, &gen8_unit, &skylake),
CHIP(kblgt4, intel_gen9, 7, 0, 0, &gen8_unit, &skylake),
CHIP(cflgt1, intel_gen9, 7, 0, 0, &gen8_unit, &skylake),
CHIP(cflgt2, intel_gen9, 7, 0, 0, &gen8_unit, &skylake),
CHIP(cflgt3, intel_gen9, 7, 0, 0, &gen8_unit, &skylake),
CHIP(cnl, intel_gen10, 7, 0, 0, NULL, NULL),
CHIP(icl, intel_gen11, 7, 0, 0, &gen8_unit, &ice_lake),
CHIP(ehl, intel_gen11, 7, 0, 0, &gen8_unit, &elkhart_lake),
CHIP(tglgt1, intel_gen12, 7, 0, 0, &gen12_unit, &tiger_lake),
CHIP(tglgt2, intel_gen12, 7, 0, 0, &gen12_unit, &tiger_lake),
CHIP(rkl, intel_gen12, 7, 0, 0, &gen12_unit, &tiger_lake),
CHIP(dg1, intel_gen12, 7, 0, 0, &gen12_unit, &tiger_lake),
CHIP(adl, intel_gen12, 7, 0, 0, &gen12_unit, &tiger_lake),
CHIP(acmgt1, intel_gen12_5, 8, 4, 0, &dg2_unit, &dg2),
CHIP(acmgt2, intel_gen12_5, 8, 4, 0, &dg2_unit, &dg2),
CHIP(acmgt3, intel_gen12_5, 8, 4, 0, &dg2_unit, &dg2),
CHIP(mtlgt2, intel_gen12_5, 8, 4, 1, &dg2_unit, &meteor_lake),
CHIP(mtlgt3, intel_gen12_5, 8, 4, 1, &dg2_unit, &meteor_lake),
CHIP(pvc, intel_gen12_6, 8, 0, 0, NULL, NULL),
CHIP(lnl, intel_xe2, 8, 4, 2, &xe2_unit, &lunar_lake),
CHIP(bmg, intel_xe2, 8, 4, 3, &xe2_unit, &battlemage),
CHIP(ptl, intel_xe3, 10, 6, 2, &xe2_unit, &panther_lake),
CHIP(nvl, intel_xe3, 10, 0, 2, &xe2_unit, &nova_lake),
CHIP(nvlp, intel_xe3p, 10, 6, 2, &xe2_unit, &nova_lake_p),
#endif

#ifdef VARIANT
/*
 * Chips that are programmed as another, their base, and take its metric sets besides their own.
 * Only the library tells them apart, by PCI id. The module reports the base, which older
 * libraries know. The columns are the name, the base, and the next three of CHIP(). Any further
 * fields are those of the library's struct intel_chip.
 */
VARIANT(adls, adl, intel_gen12, 7, 0, .has_own_mux = true),
VARIANT(adln, adl, intel_gen12, 7, 0, .has_own_mux = true),
VARIANT(arlgt1, mtlgt2, intel_gen12_5, 8, 4),
VARIANT(arlgt2, mtlgt3, intel_gen12_5, 8, 4),
VARIANT(ptlu, ptl, intel_xe3, 10, 6, .sqidis = 2),
VARIANT(wcl, ptl, intel_xe3, 10, 6, .sqidis = 2),
VARIANT(nvls, nvl, intel_xe3, 10, 2, .sqidis = 2),
VARIANT(nvlu, nvl, intel_xe3, 10, 4, .sqidis = 2),
#endif

#ifdef ID
/* Haswell */
ID(0x0402, hsw), ID(0x0406, hsw), ID(0x040a, hsw), ID(0x040b, hsw), ID(0x040e, hsw),
ID(0x0412, hsw), ID(0x0416, hsw), ID(0x041a, hsw), ID(0x041b, hsw), ID(0x041e, hsw),
ID(0x0422, hsw), ID(0x0426, hsw), ID(0x042a, hsw), ID(0x042b, hsw), ID(0x042e, hsw),
ID(0x0a02, hsw), ID(0x0a06, hsw), ID(0x0a0a, hsw), ID(0x0a0b, hsw), ID(0x0a0e, hsw),
ID(0x0a12, hsw), ID(0x0a16, hsw), ID(0x0a1a, hsw), ID(0x0a1b, hsw), ID(0x0a1e, hsw),
ID(0x0a22, hsw), ID(0x0a26, hsw), ID(0x0a2a, hsw), ID(0x0a2b, hsw), ID(0x0a2e, hsw),
ID(0x0c02, hsw), ID(0x0c06, hsw), ID(0x0c0a, hsw), ID(0x0c0b, hsw), ID(0x0c0e, hsw),
ID(0x0c12, hsw), ID(0x0c16, hsw), ID(0x0c1a, hsw), ID(0x0c1b, hsw), ID(0x0c1e, hsw),
ID(0x0c22, hsw), ID(0x0c26, hsw), ID(0x0c2a, hsw), ID(0x0c2b, hsw), ID(0x0c2e, hsw),
ID(0x0d02, hsw), ID(0x0d06, hsw), ID(0x0d0a, hsw), ID(0x0d0b, hsw), ID(0x0d0e, hsw),
ID(0x0d12, hsw), ID(0x0d16, hsw), ID(0x0d1a, hsw), ID(0x0d1b, hsw), ID(0x0d1e, hsw),
ID(0x0d22, hsw), ID(0x0d26, hsw), ID(0x0d2a, hsw), ID(0x0d2b, hsw), ID(0x0d2e, hsw),

/* Broadwell and Cherryview */
ID(0x1602, bdw), ID(0x1606, bdw), ID(0x160a, bdw), ID(0x160b, bdw), ID(0x160d, bdw),
ID(0x160e, bdw), ID(0x1612, bdw), ID(0x1616, bdw), ID(0x161a, bdw), ID(0x161b, bdw),
ID(0x161d, bdw), ID(0x161e, bdw), ID(0x1622, bdw), ID(0x1626, bdw), ID(0x162a, bdw),
ID(0x162b, bdw), ID(0x162d, bdw), ID(0x162e, bdw), ID(0x1632, bdw), ID(0x1636, bdw),
ID(0x163a, bdw), ID(0x163b, bdw), ID(0x163d, bdw), ID(0x163e, bdw),
ID(0x22b0, chv), ID(0x22b1, chv), ID(0x22b2, chv), ID(0x22b3, chv),

/* Skylake */
ID(0x1902, sklgt1), ID(0x1906, sklgt1), ID(0x190a, sklgt1), ID(0x190b, sklgt1),
ID(0x190e, sklgt1), ID(0x1913, sklgt1), ID(0x1915, sklgt1), ID(0x1917, sklgt1),
ID(0x1912, sklgt2), ID(0x1916, sklgt2), ID(0x191a, sklgt2), ID(0x191b, sklgt2),
ID(0x191d, sklgt2), ID(0x191e, sklgt2), ID(0x1921, sklgt2),
ID(0x1923, sklgt3), ID(0x1926, sklgt3), ID(0x1927, sklgt3), ID(0x192a, sklgt3),
ID(0x192b, sklgt3), ID(0x192d, sklgt3),
ID(0x1932, sklgt4), ID(0x193a, sklgt4), ID(0x193b, sklgt4), ID(0x193d, sklgt4),

/* Broxton and Gemini Lake */
ID(0x0a84, bxt), ID(0x1a84, bxt), ID(0x1a85, bxt), ID(0x5a84, bxt), ID(0x5a85, bxt),
ID(0x3184, glk), ID(0x3185, glk),

/* Kaby Lake, and most of Amber Lake */
ID(0x5902, kblgt1), ID(0x5906, kblgt1), ID(0x5908, kblgt1), ID(0x590a, kblgt1),
ID(0x590b, kblgt1), ID(0x590e, kblgt1), ID(0x5913, kblgt1), ID(0x5915, kblgt1),
ID(0x5912, kblgt2), ID(0x5916, kblgt2), ID(0x5917, kblgt2), ID(0x591a, kblgt2),
ID(0x591b, kblgt2), ID(0x591c, kblgt2), ID(0x591d, kblgt2), ID(0x591e, kblgt2),
ID(0x5921, kblgt2), ID(0x87c0, kblgt2),
ID(0x5923, kblgt3), ID(0x5926, kblgt3), ID(0x5927, kblgt3),
ID(0x593b, kblgt4),

/* Coffee, Whiskey and Comet Lake */
ID(0x3e90, cflgt1), ID(0x3e93, cflgt1), ID(0x3e99, cflgt1), ID(0x3e9c, cflgt1),
ID(0x3ea1, cflgt1), ID(0x3ea4, cflgt1), ID(0x9b21, cflgt1), ID(0x9ba2, cflgt1),
ID(0x9ba4, cflgt1), ID(0x9ba5, cflgt1), ID(0x9ba8, cflgt1), ID(0x9baa, cflgt1),
ID(0x9bac, cflgt1),
ID(0x3e91, cflgt2), ID(0x3e92, cflgt2), ID(0x3e94, cflgt2), ID(0x3e96, cflgt2),
ID(0x3e98, cflgt2), ID(0x3e9a, cflgt2), ID(0x3e9b, cflgt2), ID(0x3ea0, cflgt2),
ID(0x3ea3, cflgt2), ID(0x3ea9, cflgt2), ID(0x87ca, cflgt2), ID(0x9b41, cflgt2),
ID(0x9bc2, cflgt2), ID(0x9bc4, cflgt2), ID(0x9bc5, cflgt2), ID(0x9bc6, cflgt2),
ID(0x9bc8, cflgt2), ID(0x9bca, cflgt2), ID(0x9bcc, cflgt2), ID(0x9be6, cflgt2),
ID(0x9bf6, cflgt2),
ID(0x3ea2, cflgt3), ID(0x3ea5, cflgt3), ID(0x3ea6, cflgt3), ID(0x3ea7, cflgt3),
ID(0x3ea8, cflgt3),

/* Ice Lake; Elkhart and Jasper Lake */
ID(0x8a50, icl), ID(0x8a51, icl), ID(0x8a52, icl), ID(0x8a53, icl), ID(0x8a54, icl),
ID(0x8a56, icl), ID(0x8a57, icl), ID(0x8a58, icl), ID(0x8a59, icl), ID(0x8a5a, icl),
ID(0x8a5b, icl), ID(0x8a5c, icl), ID(0x8a5d, icl), ID(0x8a70, icl), ID(0x8a71, icl),
ID(0x4541, ehl), ID(0x4551, ehl), ID(0x4555, ehl), ID(0x4557, ehl), ID(0x4570, ehl),
ID(0x4571, ehl), ID(0x4e51, ehl), ID(0x4e55, ehl), ID(0x4e57, ehl), ID(0x4e61, ehl),
ID(0x4e71, ehl),

/* Tiger Lake, Rocket Lake and DG1 */
ID(0x9a60, tglgt1), ID(0x9a68, tglgt1), ID(0x9a70, tglgt1),
ID(0x9a40, tglgt2), ID(0x9a49, tglgt2), ID(0x9a59, tglgt2), ID(0x9a78, tglgt2),
ID(0x9ac0, tglgt2), ID(0x9ac9, tglgt2), ID(0x9ad9, tglgt2), ID(0x9af8, tglgt2),
ID(0x4c80, rkl), ID(0x4c8a, rkl), ID(0x4c8b, rkl), ID(0x4c8c, rkl), ID(0x4c90, rkl),
ID(0x4c9a, rkl),
ID(0x4905, dg1), ID(0x4906, dg1), ID(0x4907, dg1), ID(0x4908, dg1), ID(0x4909, dg1),

/* Alder and Raptor Lake */
ID(0x4626, adl), ID(0x4628, adl), ID(0x462a, adl), ID(0x46a0, adl), ID(0x46a1, adl),
ID(0x46a2, adl), ID(0x46a3, adl), ID(0x46a6, adl), ID(0x46a8, adl), ID(0x46aa, adl),
ID(0x46b0, adl), ID(0x46b1, adl), ID(0x46b2, adl), ID(0x46b3, adl), ID(0x46c0, adl),
ID(0x46c1, adl), ID(0x46c2, adl), ID(0x46c3, adl), ID(0xa720, adl), ID(0xa721, adl),
ID(0xa7a0, adl), ID(0xa7a1, adl), ID(0xa7a8, adl), ID(0xa7a9, adl), ID(0xa7aa, adl),
ID(0xa7ab, adl), ID(0xa7ac, adl), ID(0xa7ad, adl),
ID(0x4680, adls), ID(0x4682, adls), ID(0x4688, adls), ID(0x468a, adls), ID(0x468b, adls),
ID(0x4690, adls), ID(0x4692, adls), ID(0x4693, adls), ID(0xa780, adls), ID(0xa781, adls),
ID(0xa782, adls), ID(0xa783, adls), ID(0xa788, adls), ID(0xa789, adls), ID(0xa78a, adls),
ID(0xa78b, adls),
ID(0x46d0, adln), ID(0x46d1, adln), ID(0x46d2, adln), ID(0x46d3, adln), ID(0x46d4, adln),

/* DG2 G11, G12 and G10, with the Flex cards */
ID(0x5693, acmgt1), ID(0x5694, acmgt1), ID(0x5695, acmgt1), ID(0x56a5, acmgt1),
ID(0x56a6, acmgt1), ID(0x56b0, acmgt1), ID(0x56b1, acmgt1), ID(0x56ba, acmgt1),
ID(0x56bb, acmgt1), ID(0x56bc, acmgt1), ID(0x56bd, acmgt1), ID(0x56c1, acmgt1),
ID(0x5696, acmgt2), ID(0x5697, acmgt2), ID(0x56a3, acmgt2), ID(0x56a4, acmgt2),
ID(0x56b2, acmgt2), ID(0x56b3, acmgt2),
ID(0x5690, acmgt3), ID(0x5691, acmgt3), ID(0x5692, acmgt3), ID(0x56a0, acmgt3),
ID(0x56a1, acmgt3), ID(0x56a2, acmgt3), ID(0x56be, acmgt3), ID(0x56bf, acmgt3),
ID(0x56c0, acmgt3), ID(0x56c2, acmgt3),

/* Meteor and Arrow Lake */
ID(0x7d40, mtlgt2), ID(0x7d45, mtlgt2), ID(0x7d60, mtlgt2),
ID(0x7d55, mtlgt3), ID(0x7dd5, mtlgt3),
ID(0x7d41, arlgt1), ID(0x7d67, arlgt1), ID(0xb640, arlgt1),
ID(0x7d51, arlgt2), ID(0x7dd1, arlgt2),

/* Lunar Lake and Battlemage */
ID(0x6420, lnl), ID(0x64a0, lnl), ID(0x64b0, lnl),
ID(0xe202, bmg), ID(0xe209, bmg), ID(0xe20b, bmg), ID(0xe20c, bmg), ID(0xe20d, bmg),
ID(0xe210, bmg), ID(0xe211, bmg), ID(0xe212, bmg), ID(0xe215, bmg), ID(0xe216, bmg),
ID(0xe220, bmg), ID(0xe221, bmg), ID(0xe222, bmg), ID(0xe223, bmg),

/* Panther and Wildcat Lake */
ID(0xb080, ptl), ID(0xb081, ptl), ID(0xb082, ptl), ID(0xb083, ptl), ID(0xb084, ptl),
ID(0xb085, ptl), ID(0xb086, ptl), ID(0xb087, ptl), ID(0xb08f, ptl), ID(0xb0b0, ptl),
ID(0xb090, ptlu), ID(0xb0a0, ptlu),
ID(0xfd80, wcl), ID(0xfd81, wcl),

/* Nova Lake. Intel's own library does not give the size of a slice for two of the ids. */
ID(0xd74a, nvl), ID(0xd74b, nvl),
ID(0xd740, nvls), ID(0xd743, nvls),
ID(0xd741, nvlu), ID(0xd742, nvlu), ID(0xd745, nvlu),
ID(0xd750, nvlp), ID(0xd751, nvlp), ID(0xd752, nvlp), ID(0xd753, nvlp), ID(0xd754, nvlp),
ID(0xd755, nvlp), ID(0xd756, nvlp), ID(0xd757, nvlp), ID(0xd75f, nvlp),

/* The module gives these no node, but the library reads their streams and recordings. */
#ifndef __KERNEL__
ID(0x5a40, cnl), ID(0x5a41, cnl), ID(0x5a42, cnl), ID(0x5a44, cnl), ID(0x5a49, cnl),
ID(0x5a4a, cnl), ID(0x5a4c, cnl), ID(0x5a50, cnl), ID(0x5a51, cnl), ID(0x5a52, cnl),
ID(0x5a54, cnl), ID(0x5a59, cnl), ID(0x5a5a, cnl), ID(0x5a5c, cnl),
ID(0x0b69, pvc), ID(0x0b6e, pvc), ID(0x0bd4, pvc), ID(0x0bd5, pvc), ID(0x0bd6, pvc),
ID(0x0bd7, pvc), ID(0x0bd8, pvc), ID(0x0bd9, pvc), ID(0x0bda, pvc), ID(0x0bdb, pvc),
ID(0x0be0, pvc), ID(0x0be1, pvc), ID(0x0be5, pvc),
#endif
#endif
