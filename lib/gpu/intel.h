/* SPDX-License-Identifier: MIT */
#ifndef TALLY_INTEL_H
#define TALLY_INTEL_H

#include "base/igt_perf.h"
#include "base/support.h"

#define INTEL_VENDOR_ID		0x8086
#define INTEL_TIMESTAMP_MASK	0xfffffffffULL	/* the bits that every generation's register has */

struct intel_chip {
	char name[8], family[8];
	unsigned int version;		/* 75 for Gen7.5, 200 for Xe2 */
	enum gputally_format format;	/* of the global unit */
	unsigned int threads_per_core;	/* 0 if not known */
	/* From Gen12.5, where the drivers report one slice; 0 if not known. */
	unsigned int subslices_per_slice;
};

/* chips.c */
const struct intel_chip *tally_intel_chip_named(const char *name);
const struct intel_chip *tally_intel_chip_with_id(uint32_t device);
const struct intel_chip *tally_intel_identify(struct gputally_info *info);

/* topology.c */
bool tally_intel_parse_topology(const struct intel_chip *chip, const struct igt_topology *masks,
				size_t size, struct gputally_topology *topology);
void tally_intel_print_constants(FILE *out, const struct intel_chip *chip,
				 const struct gputally_info *info);

#endif
