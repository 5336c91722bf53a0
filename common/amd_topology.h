/* SPDX-License-Identifier: MIT */
/* Checking what amdgpu says of a GPU's units against the chip's row, and completing it. */
#ifndef GPUTALLY_AMD_TOPOLOGY_H
#define GPUTALLY_AMD_TOPOLOGY_H

#include "amd_generation.h"

static inline __u64 amd_low_bits(unsigned int count)
{
	return (1ULL << count) - 1;
}

static inline __u32 amd_field_of(__u32 field, __u32 value)
{
	return field ? (value & field) >> __builtin_ctz(field) : 0;
}

/* A bit for each unit that is off. @value is the OR of the fuse's two registers. */
static inline __u32 amd_units_off(const struct amd_fuse *fuse, __u32 value)
{
	return amd_field_of(fuse->field, value) | amd_field_of(fuse->high_field, value) << 16;
}

/* Whether @topology has a compute unit, and names only units that exist on @chip. */
static inline bool amd_fits_chip(const struct amd_chip *chip,
				 const struct gputally_amd_topology *topology)
{
	__u32 engine, array;

	if (topology->engines > chip->engines || topology->arrays > chip->arrays ||
	    topology->rbs_per_array > chip->rbs || topology->l2_mask >> chip->l2_slices)
		return false;
	for (engine = 0; engine < GPUTALLY_AMD_MAX_ENGINES; engine++) {
		for (array = 0; array < GPUTALLY_AMD_MAX_ARRAYS; array++) {
			bool exists = engine < topology->engines && array < topology->arrays;

			if (topology->cu_masks[engine][array] >> (exists ? chip->cus : 0))
				return false;
		}
	}
	return amd_cu_count(topology);
}

/*
 * Corrects what amdgpu is known to misreport, and adds what it does not report. Returns false
 * if @topology cannot be that of @chip. Up to gfx9, harvested L2 slices are still in the
 * result, because only the fuses tell of them.
 */
static inline bool amd_fit_topology(const struct amd_chip *chip,
				    struct gputally_amd_topology *topology)
{
	/* amdgpu reports backends even where there is no 3D pipeline. */
	if (!chip->rbs)
		topology->rbs_per_array = 0;
	/* Real boards say 2 for Vega20's 16 slices, and 16 for MI100's 32. */
	if (chip->l2_misreported)
		topology->l2_mask = amd_low_bits(chip->l2_slices);
	if (!amd_fits_chip(chip, topology))
		return false;
	topology->rb_mask &= amd_low_bits(topology->engines * topology->arrays *
					  topology->rbs_per_array);
	topology->l2_arbiters = chip->l2_arbiters;
	return true;
}

#endif
