// SPDX-License-Identifier: GPL-2.0
/*
 * Gen8 to Gen11 reload the OA timer and the flex registers from each context's saved image,
 * so a value that the CPU writes lasts only until the next context switch.
 *
 * Only i915 can edit those images, and it puts the values of its own OA stream into all of
 * them. So under a lease, the module does not write these registers. It reads what the
 * lease has put there, and refuses a configuration that needs other values.
 */
#include "intel.h"

static const u32 flex_registers[OA_FLEX_REGISTERS] = {
	EU_PERF_CNTL0, EU_PERF_CNTL1, EU_PERF_CNTL2, EU_PERF_CNTL3,
	EU_PERF_CNTL4, EU_PERF_CNTL5, EU_PERF_CNTL6,
};

/* Whether the timer and the flex registers come from the contexts, and not from the module. */
bool intel_contexts_decide(const struct intel_gpu *gpu)
{
	return gpu->oa->per_context && gpu->claim->mode != GPUTALLY_MODE_OWNER;
}

/* Notes the lease's values. i915 has loaded them into the registers before it returns a lease. */
void intel_contexts_read(struct intel_gpu *gpu)
{
	unsigned int i;

	gpu->leased.timer = intel_read(gpu, gpu->oa->regs->timer);
	for (i = 0; i < OA_FLEX_REGISTERS; i++)
		gpu->leased.flex[i] = intel_read(gpu, flex_registers[i]);
}

/* The last value that @config writes to the register @offset, or 0 if it writes none. */
static u32 last_value(const struct tally_config *config, u32 offset)
{
	const struct gputally_oa_write *writes = config->entries;
	u32 i = config->count;

	while (i--)
		if (writes[i].offset == offset)
			return writes[i].value;
	return 0;
}

int intel_contexts_check(const struct intel_gpu *gpu, const struct tally_config *config,
			 u32 exponent, struct gputally_call *call)
{
	unsigned int i;

	if (!intel_contexts_decide(gpu))
		return 0;
	if ((gpu->leased.timer | OA_COUNTER_RESUME) != intel_timer_value(exponent))
		return tally_refuse(call, GPUTALLY_REFUSED_LEASE_CONFIG, gpu->oa->regs->timer);
	for (i = 0; i < OA_FLEX_REGISTERS; i++)
		if ((gpu->leased.flex[i] ^ last_value(config, flex_registers[i])) &
		    EU_PERF_SELECTORS)
			return tally_refuse(call, GPUTALLY_REFUSED_LEASE_CONFIG, flex_registers[i]);
	return 0;
}
