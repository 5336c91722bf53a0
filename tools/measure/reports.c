// SPDX-License-Identifier: MIT
#include <string.h>

#include "reports.h"

/* The time and the context lie within so many bytes at the start of a report. */
#define HEAD_SIZE(layout)	((layout)->context_offset > 8 ? 24U : 16U)

struct report_layout report_layout_of(const struct gputally_target *target)
{
	const char *frequency = gputally_target_get(target, "$GpuTimestampFrequency");
	/* No calc accepts a target without it. */
	uint64_t hz = strtoull(frequency ?: "", NULL, 0) ?: 1;

	switch (strtol(gputally_target_get(target, "format") ?: "", NULL, 0)) {
	case GPUTALLY_FORMAT_A45_B8_C8:
		return (struct report_layout){ hz, .time_offset = 4 };
	case GPUTALLY_FORMAT_A32U40_A4U32_B8_C8:
	case GPUTALLY_FORMAT_A24U40_A14U32_B8_C8:
		return (struct report_layout){ hz, .time_offset = 4, .context_offset = 8 };
	case GPUTALLY_FORMAT_PEC64U64:
		return (struct report_layout){ hz, .time_offset = 8, true, .context_offset = 16 };
	default:	/* AMD's reports, and those of Intel's media units */
		return (struct report_layout){ hz, .time_offset = 8, true };
	}
}

const struct gputally_record_samples *as_samples(const struct report_layout *layout,
						 const struct gputally_record *record)
{
	const struct gputally_record_samples *samples = (const void *)record;

	if (record->type != GPUTALLY_RECORD_SAMPLES || record->size < sizeof(*samples) ||
	    samples->reports_offset < sizeof(*samples) || samples->reports_offset > record->size ||
	    samples->report_size < HEAD_SIZE(layout) || !samples->count ||
	    samples->count > (record->size - samples->reports_offset) / samples->report_size)
		return NULL;
	return samples;
}

static uint64_t timestamp_of(const struct report_layout *layout,
			     const struct gputally_record_samples *samples, size_t index)
{
	const char *field = (const char *)samples + report_offset(samples, index) +
			    layout->time_offset;
	uint32_t narrow;
	uint64_t wide;

	memcpy(&narrow, field, sizeof(narrow));
	memcpy(&wide, field, sizeof(wide));
	return layout->has_wide_time ? wide : narrow;
}

uint64_t report_time(const struct report_layout *layout,
		     const struct gputally_record_samples *samples, size_t index,
		     uint64_t time_before)
{
	uint64_t ticks;

	if (!index)
		return samples->gpu_time;
	ticks = timestamp_of(layout, samples, index) - timestamp_of(layout, samples, index - 1);
	return time_before + (layout->has_wide_time ? ticks : (uint32_t)ticks);
}

void copy_samples(struct gputally_record_samples **copy,
		  const struct gputally_record_samples *samples)
{
	*copy = memcpy(must(realloc(*copy, samples->header.size)), samples, samples->header.size);
}
