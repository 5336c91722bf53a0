/* SPDX-License-Identifier: MIT */
#ifndef TALLY_FORMAT_H
#define TALLY_FORMAT_H

#include <string.h>

#include "base/support.h"

#define MEDIA_FORMAT_IN_XML	"128B_MPEC8_NOA16"

/* 32 bits in a field of 64, which stop at their largest value. */
#define SATURATING	0

/* AMD's reports have a run for each width of counter, and each run covers all their values. */
#define AMD_RUN_LENGTH	(1 << 16)

/* Counters with consecutive numbers, and the same width. */
struct counter_run {
	const char *bank;
	unsigned int first, count;
	unsigned int bits;		/* 32, 40, 48 or 64; or SATURATING */
	unsigned int low_offset;	/* of the first one's low word */
	unsigned int high_offset;	/* of its fifth byte */
};

/* Counters are numbered through the runs. The first is the timestamp. */
#define TIMESTAMP_COUNTER	0

struct report_format {
	enum gputally_format id;
	const char *name;
	const char *name_in_xml;	/* Intel's oa_format, if it is specific */
	unsigned int report_size;
	unsigned int context_offset;
	uint64_t safe_gap_ns;	/* no counter can go all the way round in this time; 0: ever */
	struct counter_run runs[11];
};

struct counter_place {
	unsigned int index;	/* in its run */
	unsigned int bits, low_offset, high_offset;
};

static inline uint32_t tally_load32(const void *at)
{
	uint32_t value;

	memcpy(&value, at, sizeof(value));
	return value;
}

static inline uint64_t tally_load64(const void *at)
{
	uint64_t value;

	memcpy(&value, at, sizeof(value));
	return value;
}

static inline int tally_amd_counter(size_t position, unsigned int bits)
{
	return 1 + (bits == 64 ? 0 : bits == 48 ? 1 : 2) * AMD_RUN_LENGTH + (int)position;
}

static inline size_t tally_amd_position(int64_t counter)
{
	return (counter - 1) % AMD_RUN_LENGTH;
}

bool tally_is_bank(const char *name);
const struct report_format *tally_format(int64_t id);
const struct report_format *tally_format_of(const struct gputally_target *target);
int tally_format_find(const struct report_format *format, const char *bank, unsigned long index);
struct counter_place tally_format_place(const struct report_format *format, int counter);
void tally_format_deltas(const struct report_format *format, int counter, const uint8_t *previous,
			 const uint8_t *reports, size_t count, union gputally_value *deltas);

#endif
