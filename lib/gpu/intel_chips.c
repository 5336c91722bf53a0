// SPDX-License-Identifier: MIT
/* What the library knows of each Intel chip without asking the module. */
#include <string.h>

#include "intel.h"
#include "intel_chip_table.h"

enum {
#define CHIP(name, ...)		CHIP_##name
#define VARIANT(name, ...)	CHIP_##name
#include "intel_chip_table.h"
#undef CHIP
#undef VARIANT
};

static const struct intel_chip chips[] = {
#define CHIP(name, generation, threads_per_core, subslices_per_slice, media_units, ...) \
	{ #name, #name, &(generation), threads_per_core, subslices_per_slice, media_units }
#define VARIANT(name, base, generation, ...)	{ #name, #base, &(generation), __VA_ARGS__ }
#include "intel_chip_table.h"
#undef CHIP
#undef VARIANT
};

static const struct {
	uint16_t device, chip;
} ids[] = {
#define ID(device, chip)	{ device, CHIP_##chip }
#include "intel_chip_table.h"
};

/* This lookup and the next two return NULL if there is no such row. */
const struct intel_chip *tally_intel_chip_named(const char *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(chips); i++)
		if (!strcmp(chips[i].name, name))
			return &chips[i];
	return NULL;
}

const struct intel_chip *tally_intel_chip_with_id(uint32_t device)
{
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		if (ids[i].device == device)
			return &chips[ids[i].chip];
	return NULL;
}

const struct intel_generation *tally_intel_generation(const char *family)
{
	for (size_t i = 0; family && i < ARRAY_SIZE(chips); i++)
		if (!strcmp(chips[i].generation->family, family))
			return chips[i].generation;
	return NULL;
}

/* The chip that @info names, or the variant of it that has @info's PCI id. May be NULL. */
const struct intel_chip *tally_intel_chip_of(const struct gputally_info *info)
{
	const struct intel_chip *chip = tally_intel_chip_with_id(info->out_device_id);

	if (chip && !strcmp(chip->base, info->out_chip))
		return chip;
	return tally_intel_chip_named(info->out_chip);
}

/* Fills in the parts of @info that follow from its PCI ids. Returns the chip's row, or NULL. */
const struct intel_chip *tally_intel_identify(struct gputally_info *info)
{
	const struct intel_chip *chip = tally_intel_chip_with_id(info->out_device_id);

	if (!chip || info->out_vendor_id != INTEL_VENDOR_ID)
		return NULL;
	snprintf(info->out_chip, sizeof(info->out_chip), "%s", chip->base);
	snprintf(info->out_family, sizeof(info->out_family), "%s", chip->generation->family);
	info->out_topology.threads_per_core = chip->threads_per_core;
	return chip;
}
