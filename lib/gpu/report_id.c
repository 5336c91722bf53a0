// SPDX-License-Identifier: MIT
#include "amd.h"
#include "intel.h"
#include "report_id.h"

#define REASON_SHIFT	19
#define SOURCE_SHIFT	26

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

enum report_source tally_report_source(const struct id_layout *layout, const uint8_t *report)
{
	return layout->switches_by_engine ? tally_load32(report) >> SOURCE_SHIFT : SOURCE_UNKNOWN;
}

/* The context that runs from @report on, on the engine that is the report's source. */
uint32_t tally_report_context(const struct id_layout *layout, const struct report_format *format,
			      const uint8_t *report, uint32_t context_before)
{
	if (layout->switches_by_engine &&
	    !(tally_report_reasons(layout, report) & GPUTALLY_REASON_CONTEXT_SWITCH))
		return context_before;
	if (!(tally_load32(report) & layout->context_valid))
		return GPUTALLY_NO_CONTEXT;
	return tally_context_id(layout, tally_load32(report + format->context_offset));
}

static uint32_t sole_context(const struct running_contexts *running)
{
	uint32_t context = GPUTALLY_NO_CONTEXT;

	for (uint64_t left = running->busy; left; left &= left - 1) {
		uint32_t next = running->on[__builtin_ctzll(left)];

		if (context != GPUTALLY_NO_CONTEXT && next != context)
			return GPUTALLY_NO_CONTEXT;
		context = next;
	}
	return context;
}

/*
 * Brings @running up to @report. Returns the one context that runs from there on, or
 * GPUTALLY_NO_CONTEXT if none does or several do.
 *
 * The copy engines are left out. They run beside the others all the time, and use none of the
 * shader cores and pipelines that the counters are about.
 */
uint32_t tally_contexts_follow(struct running_contexts *running, const struct id_layout *layout,
			       const struct report_format *format, const uint8_t *report)
{
	enum report_source source = tally_report_source(layout, report);
	uint64_t bit = 1ULL << source;
	uint32_t before = running->busy & bit ? running->on[source] : GPUTALLY_NO_CONTEXT;

	running->on[source] = tally_report_context(layout, format, report, before);
	running->busy &= ~bit;
	if (running->on[source] != GPUTALLY_NO_CONTEXT && source != SOURCE_COPY)
		running->busy |= bit;
	return sole_context(running);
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
