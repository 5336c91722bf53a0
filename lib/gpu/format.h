/* SPDX-License-Identifier: MIT */
#ifndef TALLY_FORMAT_H
#define TALLY_FORMAT_H

#include <string.h>

#include "base/support.h"

#define MEDIA_FORMAT_IN_XML	"128B_MPEC8_NOA16"

/* The width of a 32-bit counter, stored in 64 bits, that stops when full and does not wrap. */
#define SATURATING	0

/*
 * Any value in an AMD report may have any of three widths. So AMD's format has three runs of
 * this length, one for each width, over the same values; tally_amd_counter() picks the run.
 */
#define AMD_RUN_LENGTH	(1 << 16)

/* Counters with consecutive numbers, and the same width. */
struct counter_run {
	char bank[12];
	unsigned int first, count;
	unsigned int bits;		/* 32, 40, 48 or 64; or SATURATING */
	unsigned int low_offset;	/* in a report, of the first counter's low word */
	unsigned int high_offset;	/* of that counter's fifth byte, if it has 40 bits */
};

/* A format's counters are numbered from 0 across all its runs. Number 0 is the timestamp. */
#define TIMESTAMP_COUNTER	0

struct report_format {
	enum gputally_format id;
	const char *name;
	const char *name_in_xml;	/* the oa_format in Intel's XML, if only this has it */
	unsigned int report_size;
	unsigned int context_offset;
	/* No counter can wrap a whole turn within this time; 0 if none ever can. */
	uint64_t safe_gap_ns;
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

bool tally_is_media_format(const struct report_format *format);
bool tally_is_bank(const char *name);
const struct report_format *tally_format(int64_t id);
const struct report_format *tally_format_of(const struct gputally_target *target);
int tally_format_find(const struct report_format *format, const char *bank, unsigned long index);
struct counter_place tally_format_place(const struct report_format *format, int counter);
void tally_format_deltas(const struct report_format *format, int counter, const uint8_t *previous,
			 const uint8_t *reports, size_t count, union gputally_value *deltas);

#endif
