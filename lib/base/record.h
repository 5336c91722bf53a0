/* SPDX-License-Identifier: MIT */
/* Checks on records, which may come from a damaged file. */
#ifndef TALLY_RECORD_H
#define TALLY_RECORD_H

#include "support.h"

static inline bool tally_record_size_ok(const struct gputally_record *record, size_t limit)
{
	return record->size >= sizeof(*record) && record->size % 8 == 0 && record->size <= limit;
}

/* How many whole reports lie in the first @size bytes of a SAMPLES record. */
static inline uint32_t tally_reports_within(const struct gputally_record_samples *samples,
					    size_t size)
{
	if (size < sizeof(*samples) || samples->reports_offset < sizeof(*samples) ||
	    samples->reports_offset > size || !samples->report_size)
		return 0;
	return (size - samples->reports_offset) / samples->report_size;
}

#endif
