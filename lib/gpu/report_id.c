// SPDX-License-Identifier: MIT
#include "amd.h"
#include "intel.h"
#include "report_id.h"

#define REASON_SHIFT	19

static const struct id_layout amd_layout = {
	GPUTALLY_AMD_REASON_TIMER | GPUTALLY_AMD_REASON_FLUSH
};

/* Returns NULL for a family that is not known. */
const struct id_layout *tally_id_layout(const struct gputally_target *target)
{
	const struct intel_generation *intel =
		tally_intel_generation(gputally_target_get(target, "family"));

	if (tally_is_amd(target))
		return &amd_layout;
	return intel ? &intel->id : NULL;
}

uint32_t tally_report_reasons(const struct id_layout *layout, const uint8_t *report)
{
	if (!layout->reasons)
		return GPUTALLY_REASON_TIMER;
	return tally_load32(report) >> (layout == &amd_layout ? 0 : REASON_SHIFT) & layout->reasons;
}

/* The context that runs from this report on. */
uint32_t tally_report_context(const struct id_layout *layout, const struct report_format *format,
			      const uint8_t *report, uint32_t context_before)
{
	uint32_t context = tally_load32(report + format->context_offset);

	if (tally_load32(report) & layout->context_valid)
		return context;
	/* An idle GPU repeats the last id, so go by what the previous switch report said. */
	if (layout->valid_only_at_switch && context == context_before &&
	    !(tally_report_reasons(layout, report) & GPUTALLY_REASON_CONTEXT_SWITCH))
		return context;
	return GPUTALLY_NO_CONTEXT;
}

static uint64_t ratio_to_hz(uint32_t ratio)
{
	return ratio * 50000000ULL / 3;
}

uint64_t tally_report_slice_hz(const struct id_layout *layout, const uint8_t *report)
{
	uint32_t id = tally_load32(report);

	return layout->has_slice_ratio ? ratio_to_hz(id >> 25 | (id >> 9 & 3) << 7) : 0;
}

uint64_t tally_report_unslice_hz(const struct id_layout *layout, const uint8_t *report)
{
	return layout->has_unslice_ratio ? ratio_to_hz(tally_load32(report) & 0x1ff) : 0;
}
