/* SPDX-License-Identifier: MIT */
/* The first word of a report: why it was written, in which context, and at what clocks. */
#ifndef TALLY_REPORT_ID_H
#define TALLY_REPORT_ID_H

#include "format.h"
#include "intel_generation.h"

const struct id_layout *tally_id_layout(const struct gputally_target *target);
uint32_t tally_report_reasons(const struct id_layout *layout, const uint8_t *report);
uint32_t tally_report_context(const struct id_layout *layout, const struct report_format *format,
			      const uint8_t *report, uint32_t context_before);
uint64_t tally_report_slice_hz(const struct id_layout *layout, const uint8_t *report);
uint64_t tally_report_unslice_hz(const struct id_layout *layout, const uint8_t *report);

#endif
