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
	unsigned int sqidis;	/* queues to memory; 0 if there is one for each L3 node */
	bool has_own_mux;	/* Intel's library has other mux lists for it than for its base */
};

/* intel_chips.c */
const struct intel_generation *tally_intel_generation(const char *family);
const struct intel_chip *tally_intel_chip_named(const char *name);
const struct intel_chip *tally_intel_chip_with_id(uint32_t device);
const struct intel_chip *tally_intel_chip_of(const struct gputally_info *info);
const struct intel_chip *tally_intel_identify(struct gputally_info *info);

/* intel_topology.c */
bool tally_intel_parse_topology(const struct intel_chip *chip, const struct igt_topology *masks,
				size_t size, struct gputally_topology *topology);
void tally_intel_print_constants(FILE *out, const struct intel_chip *chip,
				 const struct gputally_info *info);

#endif
