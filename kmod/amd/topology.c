// SPDX-License-Identifier: GPL-2.0
/*
 * Finding out which units a GPU has. A read of a harvested unit's counter gives the
 * value of a neighbor, so a wrong topology would count that neighbor twice.
 */
#include <linux/bitops.h>

#include "amd.h"
#include "amd_topology.h"

/* The topology of a chip in which nothing is harvested. */
void amd_full_topology(const struct amd_chip *chip, struct gputally_amd_topology *topology)
{
	unsigned int engine, array;

	*topology = (struct gputally_amd_topology) {
		.engines = chip->engines,
		.arrays = chip->arrays,
		.rbs_per_array = chip->rbs,
		.l2_arbiters = chip->l2_arbiters,
		.l2_mask = amd_low_bits(chip->l2_slices),
		.rb_mask = amd_low_bits(chip->engines * chip->arrays * chip->rbs),
	};
	for (engine = 0; engine < chip->engines; engine++)
		for (array = 0; array < chip->arrays; array++)
			topology->cu_masks[engine][array] = amd_low_bits(chip->cus);
}

static u32 both_of_each_pair(u32 pairs)
{
	u32 cus = 0, i;

	for (i = 0; i < AMD_MAX_NUMBER / 2; i++)
		if (pairs & BIT(i))
			cus |= 3U << 2 * i;
	return cus;
}

/* A bit for each unit that is off, from a fuse whose registers are not banked. */
static u32 read_global_fuse(const struct amd_gpu *gpu, const struct amd_fuse *fuse)
{
	if (!fuse->factory)
		return 0;
	return amd_units_off(fuse, amd_read(gpu, fuse->factory) | amd_read(gpu, fuse->user));
}

/* Takes one array's harvested compute units and render backends out of @topology. */
static int read_array_fuses(struct amd_gpu *gpu, struct gputally_amd_topology *topology, u32 engine,
			    u32 array)
{
	const struct amd_fuses *fuses = &gpu->chip->generation->fuses;
	u32 index = GPUTALLY_AMD_INSTANCE(engine, array, 0) | INSTANCE_BROADCAST_WRITES;
	u32 first_rb = (engine * topology->arrays + array) * topology->rbs_per_array;
	u32 values[4] = {}, cus_off, rbs_off;
	const struct amd_access reads[] = {
		{ index, fuses->cus.factory, .result = &values[0] },
		{ index, fuses->cus.user, .result = &values[1] },
		{ index, fuses->rbs.factory, .result = &values[2] },
		{ index, fuses->rbs.user, .result = &values[3] },
	};
	int ret = amd_run(gpu, reads, topology->rbs_per_array ? 4 : 2);

	cus_off = amd_units_off(&fuses->cus, values[0] | values[1]);
	if (gpu->chip->generation->pairs_cus)
		cus_off = both_of_each_pair(cus_off);
	topology->cu_masks[engine][array] &= ~cus_off;

	rbs_off = amd_units_off(&fuses->rbs, values[2] | values[3]);
	if (fuses->rbs_are_global)
		rbs_off >>= first_rb;
	topology->rb_mask &= ~((rbs_off & amd_low_bits(topology->rbs_per_array)) << first_rb);
	return ret;
}

static int read_banked_fuses(struct amd_gpu *gpu, struct gputally_amd_topology *topology)
{
	u32 engine, array, off = read_global_fuse(gpu, &gpu->chip->generation->fuses.arrays);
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

/*
 * Beside amdgpu the banked fuses are not read. The caller gets the topology from amdgpu and
 * passes it in, so it must be checked against the chip's row. Touches no register.
 */
int amd_check_topology(struct amd_gpu *gpu, struct gputally_call *call)
{
	if (!amd_fit_topology(gpu->chip, &gpu->claim->facts.amd_topology))
		return tally_refuse(call, GPUTALLY_REFUSED_TOPOLOGY, 0);
	return 0;
}

int amd_read_topology(struct amd_gpu *gpu, struct gputally_call *call)
{
	const struct amd_fuses *fuses = &gpu->chip->generation->fuses;
	struct tally_facts *facts = &gpu->claim->facts;

	if (gpu->claim->mode == GPUTALLY_MODE_OWNER &&
	    (read_banked_fuses(gpu, &facts->amd_topology) || !amd_cu_count(&facts->amd_topology)))
		return tally_refuse(call, GPUTALLY_REFUSED_NO_RESPONSE,
				    fuses->cus.factory * sizeof(u32));

	/* Read in every mode, because up to gfx9 amdgpu does not report harvested L2 slices. */
	facts->amd_topology.l2_mask &= ~(u64)read_global_fuse(gpu, &fuses->l2_slices);
	return 0;
}
