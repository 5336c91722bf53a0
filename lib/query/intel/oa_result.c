// SPDX-License-Identifier: MIT
/* Adding up raw reports of any generation, with all their counters. */
#include "query.h"

/* Adds the growth of each counter of @bank to @sums, which has space for @room counters. */
static void add_bank(uint64_t *sums, size_t room, const struct report_format *format,
		     const char *bank, const uint8_t *from, const uint8_t *to)
{
	union gputally_value delta;

	for (size_t i = 0; i < room; i++) {
		int counter = tally_format_find(format, bank, i);

		if (counter < 0)
			return;
		tally_format_deltas(format, counter, from, to, 1, &delta);
		sums[i] += delta.as_int;
	}
}

void tally_oa_add_interval(struct query_report *counts, const struct report_format *format,
			   const uint8_t *from, const uint8_t *to)
{
	add_bank(&counts->ticks, 1, format, "GPU_TIME", from, to);
	add_bank(&counts->clocks, 1, format, "GPU_CLOCK", from, to);
	add_bank(counts->a, ARRAY_SIZE(counts->a), format, "A", from, to);
	add_bank(counts->a, ARRAY_SIZE(counts->a), format, "PEC", from, to);
	add_bank(counts->noa, 8, format, "B", from, to);
	add_bank(counts->noa + 8, 8, format, "C", from, to);
}

/* A report's timestamp, of 32 or 64 bits as its format has it. */
uint64_t tally_oa_timestamp(const struct report_format *format, const uint8_t *report)
{
	const struct counter_run *run = &format->runs[TIMESTAMP_COUNTER];

	return run->bits == 64 ? tally_load64(report + run->low_offset) :
				 tally_load32(report + run->low_offset);
}

void tally_oa_mean_clocks(struct oa_result *result, const struct id_layout *layout,
			  const uint8_t *first, const uint8_t *last)
{
	result->slice_hz =
		(tally_report_slice_hz(layout, first) + tally_report_slice_hz(layout, last)) / 2;
	result->unslice_hz = (tally_report_unslice_hz(layout, first) +
			      tally_report_unslice_hz(layout, last)) / 2;
}
