// SPDX-License-Identifier: GPL-2.0
/* The blocks of counters that a chip has. */
#include <linux/string.h>

#include "amd.h"

/* A chip without render backends has none of the 3D pipeline, though its generation does. */
static bool has_block(const struct amd_chip *chip, const struct amd_block *block)
{
	return chip->rbs || !(block->flags & AMD_3D);
}

/* The block with this enum gputally_amd_block, or NULL if the chip lacks it. */
const struct amd_block *amd_find_block(const struct amd_chip *chip, u32 id)
{
	const struct amd_block *block = amd_block_of(chip->generation, id);

	return block && has_block(chip, block) ? block : NULL;
}

static const struct amd_block *nth_block(const struct amd_chip *chip, unsigned int index)
{
	const struct amd_block *const *block;

	for (block = chip->generation->blocks; *block; block++)
		if (has_block(chip, *block) && !index--)
			break;
	return *block;
}

/* How many instances an event reads. @wanted is its instance field. */
u32 amd_instance_count(const struct amd_block *block, const struct gputally_amd_topology *topology,
		       u32 wanted)
{
	u32 instance, count = 0;

	amd_for_each_instance(instance, block, topology, wanted)
		count++;
	return count;
}

bool amd_get_unit(const struct tally_chip *base, unsigned int index, struct gputally_unit *unit)
{
	const struct amd_chip *chip = to_amd_chip(base);
	const struct amd_block *block = nth_block(chip, index);
	struct gputally_amd_topology topology;

	if (!block)
		return false;

	amd_full_topology(chip, &topology);
	*unit = (struct gputally_unit) {
		.config_type = GPUTALLY_CONFIG_AMD_PMU,
		.format = GPUTALLY_FORMAT_AMD_PMU,
		.counters = block->slots,
		.instances = amd_instance_count(block, &topology, GPUTALLY_AMD_ALL_INSTANCES),
		.min_period_ns = AMD_MIN_PERIOD_NS,
		.max_period_ns = chip->generation->max_period_ns,
		.amd_block = block->id,
		.amd_scope = block->scope,
		.event_bits = block->event_bits,
		.value_bits = block->value_bits,
	};
	memcpy(unit->name, block->name, sizeof(block->name));
	return true;
}
