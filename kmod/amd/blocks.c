// SPDX-License-Identifier: GPL-2.0
/* The blocks of counters that a chip has. */
#include <linux/string.h>

#include "amd.h"
#include "amd_block_table.h"

static bool has_block(const struct amd_chip *chip, const struct amd_block *block)
{
	/* A chip without render backends has none of the 3D pipeline. */
	switch (block->id) {
	case GPUTALLY_AMD_WD:
	case GPUTALLY_AMD_IA:
	case GPUTALLY_AMD_VGT:
	case GPUTALLY_AMD_PA_SU:
	case GPUTALLY_AMD_PA_SC:
	case GPUTALLY_AMD_SX:
	case GPUTALLY_AMD_CB:
	case GPUTALLY_AMD_DB:
		if (!chip->rbs)
			return false;
	}
	return block->generations & chip->generation;
}

/* NULL if the chip lacks it. */
const struct amd_block *amd_find_block(const struct amd_chip *chip, u32 id)
{
	const struct amd_block *block;

	for (block = blocks; block < blocks + ARRAY_SIZE(blocks); block++)
		if (block->id == id && has_block(chip, block))
			return block;
	return NULL;
}

u32 amd_instance_count(const struct amd_block *block, const struct gputally_amd_topology *topology,
		       u32 wanted)
{
	u32 instance, count = 0;

	amd_for_each_instance(instance, block, topology, wanted)
		count++;
	return count;
}

/* gfx11's SQ has 32 bits, of which a count of clocks fills half in 0.8 s. */
u64 amd_max_period_ns(const struct amd_chip *chip)
{
	return chip->generation == GFX11 ? NSEC_PER_SEC / 2 : NSEC_PER_SEC;
}

bool amd_get_unit(const struct tally_chip *base, unsigned int index, struct gputally_unit *unit)
{
	const struct amd_chip *chip = to_amd_chip(base);
	struct gputally_amd_topology topology;
	const struct amd_block *block;

	for (block = blocks; block < blocks + ARRAY_SIZE(blocks); block++)
		if (has_block(chip, block) && !index--)
			break;
	if (block == blocks + ARRAY_SIZE(blocks))
		return false;

	amd_full_topology(chip, &topology);
	*unit = (struct gputally_unit) {
		.config_type = GPUTALLY_CONFIG_AMD_PMU,
		.format = GPUTALLY_FORMAT_AMD_PMU,
		.counters = block->slots,
		.instances = amd_instance_count(block, &topology, GPUTALLY_AMD_ALL_INSTANCES),
		.min_period_ns = AMD_MIN_PERIOD_NS,
		.max_period_ns = amd_max_period_ns(chip),
		.amd_block = block->id,
		.amd_scope = block->scope,
		.event_bits = block->event_bits,
		.value_bits = block->value_bits,
	};
	memcpy(unit->name, block->name, sizeof(block->name));
	return true;
}
