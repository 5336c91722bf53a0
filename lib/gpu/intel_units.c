// SPDX-License-Identifier: MIT
/* The OA units of an Intel chip: their names, and whose a register is. */
#include <string.h>

#include "intel.h"

#define SELECTORS	0x200	/* from a unit's base */
#define UNIT_SIZE	0x800

/* From unit 1 on. A chip with just one media unit has it at the first base, and calls it OAM. */
static const struct {
	char name[8];
	uint32_t base;
} media_units[] = { { "SAG", 0x393000 }, { "OAM0", 0x394000 }, { "OAM1", 0x394800 } };

/* @chip may be NULL. */
unsigned int tally_intel_media_units(const struct intel_chip *chip)
{
	return chip ? tally_intel_chip_named(chip->base)->media_units : 0;
}

/* Of a media unit, which need not be one that @chip has. */
const char *tally_intel_unit_name(const struct intel_chip *chip, unsigned int unit)
{
	return unit == 1 && tally_intel_media_units(chip) == 1 ? "OAM" : media_units[unit - 1].name;
}

/* Returns 0 for a register that is no media unit's. */
unsigned int tally_intel_unit_of_register(uint32_t offset)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(media_units); i++)
		if (offset - media_units[i].base < UNIT_SIZE)
			return i + 1;
	return 0;
}

/* The offset of a media unit's first event selector. */
uint32_t tally_intel_unit_selectors(unsigned int unit)
{
	return media_units[unit - 1].base + SELECTORS;
}

/* The unit of the stream that @target describes. */
unsigned int tally_intel_unit_of_target(const struct gputally_target *target)
{
	const struct intel_chip *chip = tally_intel_chip_named(gputally_target_get(target, "chip"));
	const char *name = gputally_target_get(target, "unit");

	for (unsigned int unit = tally_intel_media_units(chip); name && unit; unit--)
		if (!strcmp(name, tally_intel_unit_name(chip, unit)))
			return unit;
	return 0;
}

/* Prints a target's line for a stream of @unit, or for a whole GPU if that is EVERY_UNIT. */
void tally_intel_print_units(FILE *out, const struct intel_chip *chip, unsigned int unit)
{
	unsigned int count = tally_intel_media_units(chip);

	if (unit && unit <= count)
		fprintf(out, "unit %s\n", tally_intel_unit_name(chip, unit));
	for (unsigned int i = 1; unit == EVERY_UNIT && i <= count; i++)
		fprintf(out, "%s %s%s", i == 1 ? "media_units" : "", tally_intel_unit_name(chip, i),
			i == count ? "\n" : "");
}
