// SPDX-License-Identifier: GPL-2.0
/* Which units are there. A read of a harvested one gives a neighbor's value, so this matters. */
#include <linux/bitfield.h>

#include "amd.h"

#define INACTIVE_CUS		GENMASK(31, 16)	/* from gfx10, pairs of them */
#define SA_DISABLE		GENMASK(23, 8)
#define BACKEND_DISABLE		GENMASK(23, 16)
#define BACKEND_DISABLE_GFX11	GENMASK(31, 4)
#define TCC_DISABLE		GENMASK(31, 16)
#define HI_TCC_DISABLE		GENMASK(15, 8)	/* from gfx10 */

static u64 low_bits(unsigned int count)
{
	return BIT_ULL(count) - 1;
}

void amd_full_topology(const struct amd_chip *chip, struct gputally_amd_topology *topology)
{
	unsigned int engine, array;

	*topology = (struct gputally_amd_topology) {
		.engines = chip->engines,
		.arrays = chip->arrays,
		.rbs_per_array = chip->rbs,
		.l2_arbiters = chip->l2_arbiters,
		.l2_mask = low_bits(chip->l2_slices),
		.rb_mask = low_bits(chip->engines * chip->arrays * chip->rbs),
	};
	for (engine = 0; engine < chip->engines; engine++)
		for (array = 0; array < chip->arrays; array++)
			topology->cu_masks[engine][array] = low_bits(chip->cus);
}

static u32 both_of_each_pair(u32 pairs)
{
	u32 cus = 0, i;

	for (i = 0; i < AMD_MAX_NUMBER / 2; i++)
		if (pairs & BIT(i))
			cus |= 3U << 2 * i;
	return cus;
}

static int read_array_fuses(struct amd_gpu *gpu, struct gputally_amd_topology *topology, u32 engine,
			    u32 array)
{
	bool is_gfx11 = gpu->chip->generation == GFX11;
	u32 index = GPUTALLY_AMD_INSTANCE(engine, array, 0) | INSTANCE_BROADCAST_WRITES;
	u32 first_rb = (engine * topology->arrays + array) * topology->rbs_per_array;
	u32 fuses[4] = {}, cus_off, rbs_off;
	const struct amd_access reads[] = {
		{ index, CC_GC_SHADER_ARRAY_CONFIG, .result = &fuses[0] },
		{ index, is_gfx11 ? GC_USER_SHADER_ARRAY_CONFIG_GFX11 : GC_USER_SHADER_ARRAY_CONFIG,
		  .result = &fuses[1] },
		{ index, CC_RB_BACKEND_DISABLE, .result = &fuses[2] },
		{ index, is_gfx11 ? GC_USER_RB_BACKEND_DISABLE_GFX11 : GC_USER_RB_BACKEND_DISABLE,
		  .result = &fuses[3] },
	};
	int ret = amd_run(gpu, reads, topology->rbs_per_array ? 4 : 2);

	cus_off = FIELD_GET(INACTIVE_CUS, fuses[0] | fuses[1]);
	if (gpu->chip->generation >= GFX10)
		cus_off = both_of_each_pair(cus_off);
	topology->cu_masks[engine][array] &= ~cus_off;

	/* gfx11 has one register for all; the others have one in each array. */
	if (is_gfx11)
		rbs_off = FIELD_GET(BACKEND_DISABLE_GFX11, fuses[2] | fuses[3]) >> first_rb;
	else
		rbs_off = FIELD_GET(BACKEND_DISABLE, fuses[2] | fuses[3]);
	topology->rb_mask &= ~((rbs_off & low_bits(topology->rbs_per_array)) << first_rb);
	return ret;
}

static u32 disabled_arrays(const struct amd_gpu *gpu)
{
	unsigned int generation = gpu->chip->generation;
	u32 user = generation == GFX11 ? GC_USER_SA_UNIT_DISABLE_GFX11 :
					 GC_USER_SA_UNIT_DISABLE_GFX10;

	if (generation < GFX10)
		return 0;
	return FIELD_GET(SA_DISABLE, amd_read(gpu, CC_GC_SA_UNIT_DISABLE_GFX10) |
				     amd_read(gpu, user));
}

static int read_banked_fuses(struct amd_gpu *gpu, struct gputally_amd_topology *topology)
{
	u32 engine, array, off = disabled_arrays(gpu);
	int ret = 0;

	gpu->uses_index = true;
	amd_full_topology(gpu->chip, topology);
	for (engine = 0; engine < topology->engines; engine++) {
		for (array = 0; !ret && array < topology->arrays; array++, off >>= 1) {
			if (off & 1)
				topology->cu_masks[engine][array] = 0;
			else
				ret = read_array_fuses(gpu, topology, engine, array);
		}
	}
	return ret;
}

/* Up to gfx9, amdgpu does not tell. */
static u32 disabled_l2_slices(const struct amd_gpu *gpu)
{
	unsigned int generation = gpu->chip->generation;
	u32 fuses;

	if (generation < GFX10)
		return FIELD_GET(TCC_DISABLE, amd_read(gpu, CGTS_TCC_DISABLE) |
					      amd_read(gpu, CGTS_USER_TCC_DISABLE));

	fuses = amd_read(gpu, CGTS_TCC_DISABLE_GFX10) |
		amd_read(gpu, generation == GFX11 ? CGTS_USER_TCC_DISABLE_GFX11 :
						    CGTS_USER_TCC_DISABLE_GFX10);
	return FIELD_GET(TCC_DISABLE, fuses) | FIELD_GET(HI_TCC_DISABLE, fuses) << 16;
}

/* Whether no index that is made from @topology can lead beyond the chip. */
static bool fits_chip(const struct amd_chip *chip, const struct gputally_amd_topology *topology)
{
	u32 engine, array;

	if (topology->engines > chip->engines || topology->arrays > chip->arrays ||
	    topology->rbs_per_array > chip->rbs || topology->l2_mask >> chip->l2_slices)
		return false;
	for (engine = 0; engine < GPUTALLY_AMD_MAX_ENGINES; engine++)
		for (array = 0; array < GPUTALLY_AMD_MAX_ARRAYS; array++)
			if (topology->cu_masks[engine][array] >>
			    (engine < topology->engines && array < topology->arrays ? chip->cus :
										      0))
				return false;
	return amd_cu_count(topology);
}

/* Beside amdgpu, the claim comes with the caller's topology. This touches no register. */
int amd_check_topology(struct amd_gpu *gpu, struct gputally_call *call)
{
	struct gputally_amd_topology *topology = &gpu->claim->facts.amd_topology;

	/* amdgpu reports backends even where there is no 3D pipeline. */
	if (!gpu->chip->rbs)
		topology->rbs_per_array = 0;
	if (!fits_chip(gpu->chip, topology))
		return tally_refuse(call, GPUTALLY_REFUSED_TOPOLOGY, 0);
	topology->rb_mask &= low_bits(topology->engines * topology->arrays *
				      topology->rbs_per_array);
	topology->l2_arbiters = gpu->chip->l2_arbiters;
	return 0;
}

int amd_read_topology(struct amd_gpu *gpu, struct gputally_call *call)
{
	struct tally_facts *facts = &gpu->claim->facts;

	if (gpu->claim->mode == GPUTALLY_MODE_OWNER &&
	    (read_banked_fuses(gpu, &facts->amd_topology) || !amd_cu_count(&facts->amd_topology)))
		return tally_refuse(call, GPUTALLY_REFUSED_NO_RESPONSE,
				    CC_GC_SHADER_ARRAY_CONFIG * sizeof(u32));

	facts->amd_topology.l2_mask &= ~(u64)disabled_l2_slices(gpu);
	return 0;
}
