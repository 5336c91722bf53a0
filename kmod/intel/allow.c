// SPDX-License-Identifier: GPL-2.0
/* The check that stands between a user's register list and the hardware. */
#include "intel.h"

static const struct intel_allowed *find_range(const struct intel_allowed *range,
					      const struct gputally_oa_write *write)
{
	if (!IS_ALIGNED(write->offset, sizeof(u32)))
		return NULL;
	for (; range->last; range++)
		if (range->list == write->list &&
		    range->first <= write->offset && write->offset <= range->last)
			return range;
	return NULL;
}

int intel_check_config(const struct tally_chip *chip, struct tally_config *config,
		       struct gputally_call *call)
{
	const struct gputally_oa_write *writes = config->entries;
	const struct intel_allowed *range;
	u32 i;

	for (i = 0; i < config->count; i++) {
		range = find_range(intel_generation(chip)->allowed, &writes[i]);
		if (!range)
			return tally_refuse(call, GPUTALLY_REFUSED_ENTRY, i);
		if (writes[i].value & range->forbidden_bits)
			return tally_refuse(call, GPUTALLY_REFUSED_ENTRY_VALUE, i);
	}
	config->format = chip->units[config->unit].format;
	config->report_size = chip->units[config->unit].report_size;
	return 0;
}
