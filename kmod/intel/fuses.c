// SPDX-License-Identifier: GPL-2.0
/* Reading from the fuse registers which slices, subslices and EUs are enabled. */
#include <linux/bitfield.h>

#include "intel.h"

/*
 * The subslice mask is laid out as the variable $SubsliceMask of Intel's metric formulas
 * expects: with three bits for each slice, and from Gen11 with eight.
 */
#define GEN7_SUBSLICE_STRIDE	3
#define GEN11_SUBSLICE_STRIDE	8

/* Bits for each node in the mask of L3 banks, as xe lays it out. */
#define XE2_NODE_STRIDE		4
#define XE3_NODE_STRIDE		32

#define COMPUTE_SLICES		4

static u32 all_subslices(const struct intel_gpu *gpu)
{
	return GENMASK(gpu->platform->fuses.max_subslices - 1, 0);
}

static void add_subslice(struct intel_gpu *gpu, unsigned int slice, unsigned int subslice,
			 unsigned int cores)
{
	struct gputally_topology *topology = &gpu->claim->facts.topology;

	topology->subslice_stride = GEN7_SUBSLICE_STRIDE;
	topology->slice_mask |= BIT(slice);
	topology->subslice_mask |= BIT_ULL(slice * GEN7_SUBSLICE_STRIDE + subslice);
	topology->core_count += cores;
}

u32 hsw_read_fuses(struct intel_gpu *gpu)
{
	static const u8 cores[4] = { 10, 8, 6 };
	u32 fuse = FIELD_GET(HSW_F1_EU_DIS_MASK, intel_read(gpu, HSW_PAVP_FUSE1));
	/* GT1, GT2 and GT3 have 1, 2 and 4 subslices, which the PCI id tells apart. */
	unsigned int i, count = 1 << FIELD_GET(HSW_DEVICE_ID_GT, gpu->claim->pdev->device);

	for (i = 0; i < count; i++)
		add_subslice(gpu, i / 2, i % 2, cores[fuse]);
	return HSW_PAVP_FUSE1;
}

/*
 * Gen8 and Gen9. @fuse says which slices are enabled, and each of them has the subslices in
 * the mask @subslices. The registers from GEN8_EU_DISABLE0 on have a byte for each
 * subslice, with a bit set for each disabled EU.
 */
static u32 read_sliced(struct intel_gpu *gpu, u32 fuse, u32 subslices)
{
	const struct intel_fuses *fuses = &gpu->platform->fuses;
	unsigned int slice, subslice, byte;
	u8 disabled;

	for (slice = 0; slice < fuses->max_slices; slice++) {
		for (subslice = 0; subslice < fuses->max_subslices; subslice++) {
			if (!(FIELD_GET(GEN8_F2_S_ENA_MASK, fuse) & BIT(slice)) ||
			    !(subslices & BIT(subslice)))
				continue;
			byte = slice * fuses->max_subslices + subslice;
			disabled = intel_read(gpu, GEN8_EU_DISABLE0 + round_down(byte, 4)) >>
				   byte % 4 * 8;
			add_subslice(gpu, slice, subslice, 8 - hweight8(disabled));
		}
	}
	return GEN8_FUSE2;
}

u32 bdw_read_fuses(struct intel_gpu *gpu)
{
	u32 fuse = intel_read(gpu, GEN8_FUSE2);

	return read_sliced(gpu, fuse, ~FIELD_GET(GEN8_F2_SS_DIS_MASK, fuse));
}

u32 gen9_read_fuses(struct intel_gpu *gpu)
{
	u32 fuse = intel_read(gpu, GEN8_FUSE2);

	return read_sliced(gpu, fuse, ~FIELD_GET(GEN9_F2_SS_DIS_MASK, fuse));
}

u32 chv_read_fuses(struct intel_gpu *gpu)
{
	u32 fuse = intel_read(gpu, CHV_FUSE_GT);

	if (!(fuse & CHV_FGT_DISABLE_SS0))
		add_subslice(gpu, 0, 0, hweight32(~fuse & CHV_FGT_EU_DIS_SS0));
	if (!(fuse & CHV_FGT_DISABLE_SS1))
		add_subslice(gpu, 0, 1, hweight32(~fuse & CHV_FGT_EU_DIS_SS1));
	return CHV_FUSE_GT;
}

/* From Gen11 there is one slice, and every subslice has the same number of EUs. */
static u32 set_one_slice(struct intel_gpu *gpu, u32 subslices, unsigned int cores_each)
{
	struct gputally_topology *topology = &gpu->claim->facts.topology;

	topology->slice_mask = 1;
	topology->subslice_mask = subslices & all_subslices(gpu);
	topology->subslice_stride =
		round_up(gpu->platform->fuses.max_subslices, GEN11_SUBSLICE_STRIDE);
	topology->core_count = hweight64(topology->subslice_mask) * cores_each;
	return GEN11_EU_DISABLE;
}

static bool has_one_slice(const struct intel_gpu *gpu)
{
	return (intel_read(gpu, GEN11_GT_SLICE_ENABLE) & SLICE_ENABLE) == 1;
}

u32 gen11_read_fuses(struct intel_gpu *gpu)
{
	if (!has_one_slice(gpu))
		return GEN11_GT_SLICE_ENABLE;
	return set_one_slice(gpu, ~intel_read(gpu, GEN11_GT_SUBSLICE_DISABLE),
			     hweight32(~intel_read(gpu, GEN11_EU_DISABLE) & EU_FUSES));
}

/* On Gen12 and Gen12.5, each bit of the EU fuses stands for a pair of EUs. */
u32 gen12_read_fuses(struct intel_gpu *gpu)
{
	if (!has_one_slice(gpu))
		return GEN11_GT_SLICE_ENABLE;
	return set_one_slice(gpu, intel_read(gpu, GEN12_GT_GEOMETRY_DSS_ENABLE),
			     2 * hweight32(~intel_read(gpu, GEN11_EU_DISABLE) & EU_FUSES));
}

static u32 read_xe_cores(struct intel_gpu *gpu, unsigned int cores_per_bit)
{
	return set_one_slice(gpu, intel_read(gpu, GEN12_GT_GEOMETRY_DSS_ENABLE) |
				  intel_read(gpu, GEN12_GT_COMPUTE_DSS_ENABLE),
			     cores_per_bit * hweight32(intel_read(gpu, XEHP_EU_ENABLE) & EU_FUSES));
}

u32 xehp_read_fuses(struct intel_gpu *gpu)
{
	return read_xe_cores(gpu, 2);
}

/*
 * The compute engines that run work. XEHP_CCS_MODE assigns each enabled compute slice to an
 * engine. xe may assign all slices to one engine, which leaves the other engines idle.
 */
static u64 read_compute_engines(const struct intel_gpu *gpu)
{
	unsigned long slices = FIELD_GET(CCS_EN_MASK, intel_read(gpu, XEHP_FUSE4));
	unsigned int slice, width = hweight32(XEHP_CCS_MODE_CSLICE_MASK);
	u64 engines = 0;
	u32 mode;

	if (hweight32(slices) <= 1)
		return slices;
	mode = intel_read(gpu, XEHP_CCS_MODE);
	for_each_set_bit(slice, &slices, COMPUTE_SLICES)
		engines |= BIT(mode >> slice * width & XEHP_CCS_MODE_CSLICE_MASK);
	return engines & GENMASK(COMPUTE_SLICES - 1, 0);
}

/* From Xe2 on. Each L3 node in the mask @nodes has the banks in the mask @banks. */
static u32 read_with_l3(struct intel_gpu *gpu, unsigned long nodes, u64 banks, unsigned int stride)
{
	struct tally_facts *facts = &gpu->claim->facts;
	unsigned int node;

	for_each_set_bit(node, &nodes, BITS_PER_TYPE(banks) / stride)
		facts->l3_bank_mask |= banks << node * stride;
	facts->compute_engine_mask = read_compute_engines(gpu);
	return read_xe_cores(gpu, 1);
}

u32 xe2_read_fuses(struct intel_gpu *gpu)
{
	u32 fuse = intel_read(gpu, MIRROR_FUSE3);

	return read_with_l3(gpu, FIELD_GET(XE2_NODE_ENABLE_MASK, fuse),
			    FIELD_GET(XE2_GT_L3_MODE_MASK, fuse), XE2_NODE_STRIDE);
}

u32 xe3_read_fuses(struct intel_gpu *gpu)
{
	return read_with_l3(gpu, FIELD_GET(XE2_NODE_ENABLE_MASK, intel_read(gpu, MIRROR_FUSE3)),
			    intel_read(gpu, MIRROR_L3BANK_ENABLE), XE3_NODE_STRIDE);
}

/* One register has the banks of all nodes. */
u32 xe3p_read_fuses(struct intel_gpu *gpu)
{
	return read_with_l3(gpu, BIT(0), intel_read(gpu, MIRROR_L3BANK_ENABLE), XE3_NODE_STRIDE);
}

/* Fills in the claim's topology and clock rates. The GPU must be under forcewake. */
int intel_read_topology(struct intel_gpu *gpu, struct gputally_call *call)
{
	const struct intel_chip *chip = container_of(gpu->claim->chip, struct intel_chip, base);
	u32 suspect;

	/* A media unit's lease does not wake the main GT, which has the fuses. */
	if (!gpu->platform->fuses.read)
		return intel_read_rates(gpu, call);

	suspect = gpu->platform->fuses.read(gpu);
	tally_dbg(gpu->claim->pdev, "the fuses give %u EUs, in subslices %#llx\n",
		  gpu->claim->facts.topology.core_count, gpu->claim->facts.topology.subslice_mask);
	if (!gpu->claim->facts.topology.core_count)
		return tally_refuse(call, GPUTALLY_REFUSED_NO_RESPONSE, suspect);
	gpu->claim->facts.topology.threads_per_core = chip->threads_per_core;
	return intel_read_rates(gpu, call);
}
