/* SPDX-License-Identifier: MIT */
#ifndef TALLY_FORMAT_H
#define TALLY_FORMAT_H

#include "support.h"

/* Counters with consecutive numbers, and the same width. */
struct counter_run {
	const char *bank;
	unsigned int first, count;
	unsigned int bits;		/* 32 or 40 */
	unsigned int low_offset;	/* of the first one's 32-bit word */
	unsigned int high_offset;	/* of its fifth byte */
};

/* Counters are numbered through the runs. The first is the timestamp. */
#define TIMESTAMP_COUNTER	0

struct report_format {
	enum gputally_format id;
	const char *name;
	unsigned int report_size;
	uint64_t safe_gap_ns;	/* no counter can go all the way round in this time */
	struct counter_run runs[8];
};

const struct report_format *tally_format_of(const struct gputally_target *target);
int tally_format_find(const struct report_format *format, const char *bank, unsigned long index);
void tally_format_deltas(const struct report_format *format, int counter, const uint8_t *previous,
			 const uint8_t *reports, size_t count, union gputally_value *deltas);

#endif
