/* SPDX-License-Identifier: MIT */
/* The first word of a report: why it was written, in which context, and at what clocks. */
#ifndef TALLY_REPORT_ID_H
#define TALLY_REPORT_ID_H

#include "format.h"
#include "intel_generation.h"

/* What caused a report. Only a layout with @switches_by_engine tells. There are more values. */
enum report_source {
	SOURCE_UNKNOWN,
	SOURCE_RENDER = 8,
	SOURCE_COMPUTE,
	SOURCE_COPY,
	REPORT_SOURCES = 64
};

/* The contexts that are running, as far as the reports so far have told. */
struct running_contexts {
	uint64_t busy;			/* a bit for each source that runs a context */
	uint32_t on[REPORT_SOURCES];	/* for a busy source, its context */
};

/* The id of a context, from the context field of a report. */
static inline uint32_t tally_context_id(const struct id_layout *layout, uint32_t field)
{
	return field & ~layout->context_noise;
}

const struct id_layout *tally_id_layout(const struct gputally_target *target);
uint32_t tally_report_reasons(const struct id_layout *layout, const uint8_t *report);
uint32_t tally_report_context(const struct id_layout *layout, const struct report_format *format,
			      const uint8_t *report, uint32_t context_before);
enum report_source tally_report_source(const struct id_layout *layout, const uint8_t *report);
uint32_t tally_contexts_follow(struct running_contexts *running, const struct id_layout *layout,
			       const struct report_format *format, const uint8_t *report);
uint64_t tally_report_slice_hz(const struct id_layout *layout, const uint8_t *report);
uint64_t tally_report_unslice_hz(const struct id_layout *layout, const uint8_t *report);

#endif
