// SPDX-License-Identifier: GPL-2.0
/* The supported Intel GPUs, as data. */
#include "intel.h"

#define MUX(...)	{ GPUTALLY_OA_MUX, __VA_ARGS__ }
#define BOOLEAN(...)	{ GPUTALLY_OA_BOOLEAN, __VA_ARGS__ }
#define FLEX(...)	{ GPUTALLY_OA_FLEX, __VA_ARGS__ }

/*
 * Narrower than i915's, by what no vendor metric set uses: RPM_CONFIG0 sets the
 * timestamp rate, WAIT_FOR_RC6_EXIT holds workarounds, and report triggers
 * could write reports at any rate. The first match counts.
 */
static const struct intel_allowed gen12_allowed[] = {
	MUX(RPM_CONFIG1, RPM_CONFIG1, ~(u32)GEN10_GT_NOA_ENABLE),
	MUX(0x0d0c, 0x0d2c),				/* NOA_CONFIG0-8 */
	MUX(GDT_CHICKEN_BITS, GDT_CHICKEN_BITS, ~(u32)GT_NOA_ENABLE),
	MUX(0x9884, NOA_WRITE),

	BOOLEAN(0x2b2c, 0x2b2c),			/* OA_PESS */
	BOOLEAN(0xd924, 0xd924, OAREPORTTRIG_ENABLE),	/* OAREPORTTRIG2 */
	BOOLEAN(0xd934, 0xd934, OAREPORTTRIG_ENABLE),	/* OAREPORTTRIG6 */
	BOOLEAN(0xd900, 0xd97c),			/* OASTARTTRIG, OAREPORTTRIG, CEC */
	BOOLEAN(0xdc00, 0xdc44),			/* SCEC, SPCTR_CNF, OAA_DBG_REG */

	FLEX(0xe458, 0xe45c),				/* EU_PERF_CNTL0, 4 */
	FLEX(0xe558, 0xe55c),				/* EU_PERF_CNTL1, 5 */
	FLEX(0xe658, 0xe65c),				/* EU_PERF_CNTL2, 6 */
	FLEX(0xe758, 0xe758),				/* EU_PERF_CNTL3 */
	{}
};

static const struct gputally_unit gen12_units[] = {
	{
		.name = "OAG",
		.config_type = GPUTALLY_CONFIG_INTEL_OA,
		.format = GPUTALLY_FORMAT_A32U40_A4U32_B8_C8,
		.report_size = 256,
		.counters = 36 + 8 + 8,
		.instances = 1,
		.min_period_ns = 5 * NSEC_PER_USEC,
		/* Well inside the time in which a 32-bit count of GPU clocks wraps. */
		.max_period_ns = NSEC_PER_SEC,
	},
};

static const struct intel_generation gen12 = {
	.oa = {
		.control = GEN12_OAG_OACONTROL,
		.timer = GEN12_OAG_OAGLBCTXCTRL,
		.debug = GEN12_OAG_OA_DEBUG,
		.status = GEN12_OAG_OASTATUS,
		.buffer = GEN12_OAG_OABUFFER,
		.head = GEN12_OAG_OAHEADPTR,
		.tail = GEN12_OAG_OATAILPTR,
	},
	.format_select = 5,
	.domains = {
		{ FORCEWAKE_GT_GEN9, FORCEWAKE_ACK_GT_GEN9 },
		{ FORCEWAKE_RENDER_GEN9, FORCEWAKE_ACK_RENDER_GEN9 },
	},
	.allowed = gen12_allowed,
	.dma_bits = 39,
	.read_topology = gen12_read_topology,
};

#define GEN12(name)	{ { name, "gen12", gen12_units, ARRAY_SIZE(gen12_units) }, &gen12 }

static const struct intel_chip tglgt1 = GEN12("tglgt1");
static const struct intel_chip tglgt2 = GEN12("tglgt2");
static const struct intel_chip rkl = GEN12("rkl");
static const struct intel_chip dg1 = GEN12("dg1");
static const struct intel_chip adl = GEN12("adl");

#define ID(device, chip)	{ PCI_VDEVICE(INTEL, device), (kernel_ulong_t)&(chip).base }

/* No MODULE_DEVICE_TABLE: the module is loaded on purpose, never by udev. */
const struct pci_device_id intel_pci_ids[] = {
	/* Tiger Lake */
	ID(0x9a60, tglgt1), ID(0x9a68, tglgt1), ID(0x9a70, tglgt1),
	ID(0x9a40, tglgt2), ID(0x9a49, tglgt2), ID(0x9a59, tglgt2), ID(0x9a78, tglgt2),
	ID(0x9ac0, tglgt2), ID(0x9ac9, tglgt2), ID(0x9ad9, tglgt2), ID(0x9af8, tglgt2),
	/* Rocket Lake */
	ID(0x4c80, rkl), ID(0x4c8a, rkl), ID(0x4c8b, rkl), ID(0x4c8c, rkl), ID(0x4c90, rkl),
	ID(0x4c9a, rkl),
	/* DG1 */
	ID(0x4905, dg1), ID(0x4906, dg1), ID(0x4907, dg1), ID(0x4908, dg1), ID(0x4909, dg1),
	/* Alder Lake S, P and N */
	ID(0x4680, adl), ID(0x4682, adl), ID(0x4688, adl), ID(0x468a, adl), ID(0x468b, adl),
	ID(0x4690, adl), ID(0x4692, adl), ID(0x4693, adl),
	ID(0x46a0, adl), ID(0x46a1, adl), ID(0x46a2, adl), ID(0x46a3, adl), ID(0x46a6, adl),
	ID(0x46a8, adl), ID(0x46aa, adl), ID(0x462a, adl), ID(0x4626, adl), ID(0x4628, adl),
	ID(0x46b0, adl), ID(0x46b1, adl), ID(0x46b2, adl), ID(0x46b3, adl), ID(0x46c0, adl),
	ID(0x46c1, adl), ID(0x46c2, adl), ID(0x46c3, adl),
	ID(0x46d0, adl), ID(0x46d1, adl), ID(0x46d2, adl), ID(0x46d3, adl), ID(0x46d4, adl),
	/* Raptor Lake S, U and P, which use Alder Lake's metrics */
	ID(0xa780, adl), ID(0xa781, adl), ID(0xa782, adl), ID(0xa783, adl), ID(0xa788, adl),
	ID(0xa789, adl), ID(0xa78a, adl), ID(0xa78b, adl),
	ID(0xa721, adl), ID(0xa7a1, adl), ID(0xa7a9, adl), ID(0xa7ac, adl), ID(0xa7ad, adl),
	ID(0xa720, adl), ID(0xa7a0, adl), ID(0xa7a8, adl), ID(0xa7aa, adl), ID(0xa7ab, adl),
	{}
};
