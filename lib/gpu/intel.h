/* SPDX-License-Identifier: MIT */
#ifndef TALLY_INTEL_H
#define TALLY_INTEL_H

#include "base/igt_perf.h"
#include "base/support.h"
#include "intel_generation.h"

#define INTEL_VENDOR_ID		0x8086
#define INTEL_TIMESTAMP_MASK	0xfffffffffULL	/* the 36 bits that every generation has */

/* A row of intel_chip_table.h, which explains the first five fields. */
struct intel_chip {
	char name[8];
	char base[8];	/* the same as @name, unless the chip is a variant of another */
	const struct intel_generation *generation;
	unsigned int threads_per_core;
	unsigned int subslices_per_slice;
	unsigned int media_units;	/* of a variant, 0: ask tally_intel_media_units() */
	unsigned int sqidis;	/* queues to memory; 0 if there is one for each L3 node */
	bool has_own_mux;	/* Intel's library has other mux lists for it than for its base */
};

/* intel_chips.c */
const struct intel_generation *tally_intel_generation(const char *family);
const struct intel_chip *tally_intel_chip_named(const char *name);
const struct intel_chip *tally_intel_chip_with_id(uint32_t device);
const struct intel_chip *tally_intel_chip_of(const struct gputally_info *info);
const struct intel_chip *tally_intel_identify(struct gputally_info *info);

/* intel_units.c. Unit 0 counts for the whole GPU, and the media units follow it. */
#define EVERY_UNIT	UINT32_MAX	/* a target that describes a GPU, and not one stream */
#define MEDIA_FORMAT	GPUTALLY_FORMAT_MPEC8U32_B8_C8

unsigned int tally_intel_media_units(const struct intel_chip *chip);
const char *tally_intel_unit_name(const struct intel_chip *chip, unsigned int unit);
unsigned int tally_intel_unit_of_register(uint32_t offset);
uint32_t tally_intel_unit_selectors(unsigned int unit);
unsigned int tally_intel_unit_of_target(const struct gputally_target *target);
void tally_intel_print_units(FILE *out, const struct intel_chip *chip, unsigned int unit);

/* intel_topology.c */
bool tally_intel_parse_topology(const struct intel_chip *chip, const struct igt_topology *masks,
				size_t size, struct gputally_topology *topology);
void tally_intel_print_constants(FILE *out, const struct intel_chip *chip,
				 const struct gputally_info *info);

#endif
