// SPDX-License-Identifier: MIT
/* Report layouts, and the differences between consecutive reports. */
#include <string.h>

#include "format.h"
#include "target.h"

static const struct report_format formats[] = {
	{
		.id = GPUTALLY_FORMAT_A32U40_A4U32_B8_C8,
		.name = "A32u40_A4u32_B8_C8",
		.report_size = 256,
		/* A 32-bit counter then has room for 2.6 events a clock at 1.65 GHz. */
		.safe_gap_ns = NSEC_PER_SEC,
		.runs = {
			{ "GPU_TIME", 0, 1, 32, 4 },
			{ "GPU_CLOCK", 0, 1, 32, 12 },
			{ "A", 0, 32, 40, 16, 160 },
			{ "A", 32, 4, 32, 144 },
			{ "B", 0, 8, 32, 192 },
			{ "C", 0, 8, 32, 224 },
		},
	},
};

/* NULL if the target does not say, or names one that is newer than this library. */
const struct report_format *tally_format_of(const struct gputally_target *target)
{
	int64_t id;

	if (!tally_target_number(target, "format", &id))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].id == id)
			return &formats[i];
	return NULL;
}

/* The counter's number, or -1. */
int tally_format_find(const struct report_format *format, const char *bank, unsigned long index)
{
	unsigned int before = 0;

	if (!format)
		return -1;
	for (const struct counter_run *run = format->runs; run->bank; before += run++->count)
		if (!strcasecmp(run->bank, bank) && index - run->first < run->count)
			return (int)(before + index - run->first);
	return -1;
}

static uint64_t load(const uint8_t *report, unsigned int low_offset, unsigned int high_offset)
{
	uint32_t low;

	memcpy(&low, report + low_offset, sizeof(low));
	return (uint64_t)report[high_offset] << 32 | low;
}

/* Each difference is taken modulo the counter's width, which undoes a wrap. */
void tally_format_deltas(const struct report_format *format, int counter, const uint8_t *previous,
			 const uint8_t *reports, size_t count, union gputally_value *deltas)
{
	const struct counter_run *run = format->runs;
	unsigned int index = counter, low_offset, high_offset;
	uint64_t mask, last;

	for (; index >= run->count; run++)
		index -= run->count;
	/* For a 32-bit counter the mask drops whatever is read as the fifth byte. */
	low_offset = run->low_offset + 4 * index;
	high_offset = run->high_offset + index;
	mask = (1ULL << run->bits) - 1;

	last = load(previous, low_offset, high_offset);
	for (size_t row = 0; row < count; row++) {
		uint64_t now = load(reports + row * format->report_size, low_offset, high_offset);

		deltas[row].as_int = (int64_t)((now - last) & mask);
		last = now;
	}
}
