/* SPDX-License-Identifier: MIT */
/*
 * --from and --until: passing on only a part of a recording, as if the capture had been started
 * at the first sample of that part and stopped at its last.
 */
#ifndef RANGE_H
#define RANGE_H

#include "reports.h"

struct range {
	uint64_t from_ns, until_ns;	/* as in report's rows; an @until_ns of 0 is none */
	uint64_t first_ns;		/* of the first sample within the range, once it has come */

	struct report_layout layout;
	enum { BEFORE_SAMPLES, BEFORE_RANGE, WITHIN_RANGE, AFTER_RANGE } place;
	uint64_t origin;	/* the GPU time that the rows call 0 */
	uint64_t period_ns, lost_samples;	/* those since the last sample */
	uint64_t kept_samples, last_ns;
	struct gputally_record_edge marker;	/* the last that was set before the range */
	struct gputally_record_samples *trimmed;
};

static inline bool has_range(const struct range *range)
{
	return range->from_ns || range->until_ns;
}

void range_init(struct range *range, const struct gputally_target *target, uint64_t from_ns,
		uint64_t until_ns);
/* Gives @on_record what @record has of the range. Exits at the END if the range was empty. */
int range_pass(struct range *range, const struct gputally_record *record, record_fn on_record,
	       void *context, struct gputally_error *error);
void range_free(struct range *range);

#endif
