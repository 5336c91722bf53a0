/* SPDX-License-Identifier: MIT */
/* Looking into the reports of a SAMPLES record, for code that changes records before a calc. */
#ifndef REPORTS_H
#define REPORTS_H

#include "cli/cli.h"

/* Returns 0 to go on, or a negative errno and a message to stop. */
typedef int (*record_fn)(const struct gputally_record *record, void *context,
			 struct gputally_error *error);

struct report_layout {
	uint64_t hz;			/* of GPU times; never 0 */
	unsigned int time_offset;
	bool has_wide_time;		/* 64 bits, and not 32 */
	unsigned int context_offset;	/* 0 unless the reports name contexts of the render GT */
};

struct report_layout report_layout_of(const struct gputally_target *target);

/*
 * Returns @record as a SAMPLES record, or NULL if it is of another type or lacks the reports that
 * it claims. Pass a damaged record on as it is: the calc will name the fault.
 */
const struct gputally_record_samples *as_samples(const struct report_layout *layout,
						 const struct gputally_record *record);

/* The GPU time of report number @index. @time_before is that of the report before it, if any. */
uint64_t report_time(const struct report_layout *layout,
		     const struct gputally_record_samples *samples, size_t index,
		     uint64_t time_before);

/* Replaces *@copy, which is NULL at first and is to be freed, with a copy of @samples. */
void copy_samples(struct gputally_record_samples **copy,
		  const struct gputally_record_samples *samples);

/* Rounds down, as a calc does, so that the result is the time that a row shows. */
static inline uint64_t ticks_to_ns(const struct report_layout *layout, uint64_t ticks)
{
	return ticks / layout->hz * NSEC_PER_SEC + ticks % layout->hz * NSEC_PER_SEC / layout->hz;
}

static inline size_t report_offset(const struct gputally_record_samples *samples, size_t index)
{
	return samples->reports_offset + index * samples->report_size;
}

#endif
