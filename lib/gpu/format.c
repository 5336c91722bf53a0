// SPDX-License-Identifier: MIT
/* Report layouts, and the differences between consecutive reports. */
#include <string.h>

#include "base/value.h"
#include "format.h"
#include "query_report.h"
#include "target.h"

/* In this time, a 32-bit counter has room for 2.6 events a clock at 1.65 GHz. */
#define SAFE_GAP_NS	NSEC_PER_SEC

/* A query's format has the name of the GPU's own, so that the same sets fit. */
#define QUERY_RUN(bank, count, member) \
	{ bank, 0, count, 64, offsetof(struct query_report, member) }
#define QUERY_OF(format, format_name, ...)						\
	.id = QUERY_FORMAT(GPUTALLY_FORMAT_##format), .name = format_name,		\
	.report_size = sizeof(struct query_report),					\
	.runs = { QUERY_RUN("GPU_TIME", 1, ticks), QUERY_RUN("GPU_CLOCK", 1, clocks), __VA_ARGS__ }

static const struct report_format formats[] = {
	{
		.id = GPUTALLY_FORMAT_A45_B8_C8,
		.name = "A45_B8_C8",
		.report_size = 256,
		/* Its 32-bit counters add up the clocks of as many as 40 EUs. */
		.safe_gap_ns = NSEC_PER_SEC / 20,
		.runs = {
			{ "GPU_TIME", 0, 1, 32, 4 },
			{ "A", 0, 45, 32, 12 },
			{ "B", 0, 8, 32, 192 },
			{ "C", 0, 8, 32, 224 },
		},
	}, {
		.id = GPUTALLY_FORMAT_A32U40_A4U32_B8_C8,
		.name = "A32u40_A4u32_B8_C8",
		.report_size = 256,
		.context_offset = 8,
		.safe_gap_ns = SAFE_GAP_NS,
		.runs = {
			{ "GPU_TIME", 0, 1, 32, 4 },
			{ "GPU_CLOCK", 0, 1, 32, 12 },
			{ "A", 0, 32, 40, 16, 160 },
			{ "A", 32, 4, 32, 144 },
			{ "B", 0, 8, 32, 192 },
			{ "C", 0, 8, 32, 224 },
		},
	}, {
		.id = GPUTALLY_FORMAT_A24U40_A14U32_B8_C8,
		.name = "A24u40_A14u32_B8_C8",
		.report_size = 256,
		.context_offset = 8,
		/* A24-27 count 2x2 pixels in 32 bits: up to 32 a clock, at 2.5 GHz. */
		.safe_gap_ns = NSEC_PER_SEC / 20,
		/* A36 and A37 are where the fifth bytes of A0-3 and A24-27 would be. */
		.runs = {
			{ "GPU_TIME", 0, 1, 32, 4 },
			{ "GPU_CLOCK", 0, 1, 32, 12 },
			{ "A", 0, 4, 32, 16 },
			{ "A", 4, 20, 40, 32, 164 },
			{ "A", 24, 4, 32, 112 },
			{ "A", 28, 4, 40, 128, 188 },
			{ "A", 32, 5, 32, 144 },
			{ "A", 37, 1, 32, 184 },
			{ "B", 0, 8, 32, 192 },
			{ "C", 0, 8, 32, 224 },
		},
	}, {
		.id = GPUTALLY_FORMAT_PEC64U64,
		.name = "PEC64u64",
		.name_in_xml = "576B_PEC64LL",
		.report_size = 576,
		.context_offset = 16,
		.runs = {
			{ "GPU_TIME", 0, 1, 64, 8 },
			{ "GPU_CLOCK", 0, 1, 64, 24 },
			{ "PEC", 0, 64, 64, 32 },
		},
	}, {
		.id = GPUTALLY_FORMAT_MPEC8U32_B8_C8,
		.name = "MPEC8u32_B8_C8",
		.name_in_xml = MEDIA_FORMAT_IN_XML,
		.report_size = 128,
		.context_offset = 16,
		.safe_gap_ns = SAFE_GAP_NS,
		.runs = {
			{ "GPU_TIME", 0, 1, 64, 8 },
			{ "GPU_CLOCK", 0, 1, 64, 24 },
			{ "A", 0, 8, 32, 32 },
			{ "B", 0, 8, 32, 64 },
			{ "C", 0, 8, 32, 96 },
		},
	}, {
		.id = GPUTALLY_FORMAT_MPEC8U64_B8_C8,
		.name = "MPEC8u64_B8_C8",
		.name_in_xml = MEDIA_FORMAT_IN_XML,	/* the same counters, only wider */
		.report_size = 192,
		.context_offset = 16,
		.safe_gap_ns = SAFE_GAP_NS,
		.runs = {
			{ "GPU_TIME", 0, 1, 64, 8 },
			{ "GPU_CLOCK", 0, 1, 64, 24 },
			{ "A", 0, 8, 64, 32 },
			{ "B", 0, 8, 32, 96 },
			{ "C", 0, 8, 32, 128 },
		},
	}, {
		.id = GPUTALLY_FORMAT_AMD_PMU,
		.name = "AMD_PMU",
		.report_size = sizeof(struct gputally_amd_report),	/* without the values */
		.safe_gap_ns = 3600 * NSEC_PER_SEC,	/* for the 48-bit counters */
		.runs = {
			{ "GPU_TIME", 0, 1, 64, offsetof(struct gputally_amd_report, time) },
			{ "", 0, AMD_RUN_LENGTH, 64, sizeof(struct gputally_amd_report) },
			{ "", 0, AMD_RUN_LENGTH, 48, sizeof(struct gputally_amd_report) },
			{ "", 0, AMD_RUN_LENGTH, SATURATING, sizeof(struct gputally_amd_report) },
		},
	}, {
		QUERY_OF(A32U40_A4U32_B8_C8, "A32u40_A4u32_B8_C8", QUERY_RUN("A", 36, a),
			 QUERY_RUN("B", 8, noa), QUERY_RUN("C", 8, noa[8]),
			 QUERY_RUN("PERFCNT", 2, perfcnt)),
	}, {
		QUERY_OF(A24U40_A14U32_B8_C8, "A24u40_A14u32_B8_C8", QUERY_RUN("A", 38, a),
			 QUERY_RUN("B", 8, noa), QUERY_RUN("C", 8, noa[8])),
	}, {
		QUERY_OF(PEC64U64, "PEC64u64", QUERY_RUN("PEC", 64, a)),
		.name_in_xml = "576B_PEC64LL",
	},
};

/* Returns NULL for a format that is newer than this library. */
const struct report_format *tally_format(int64_t id)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].id == id)
			return &formats[i];
	return NULL;
}

/* Returns NULL if the target names no format, or one that is newer than this library. */
const struct report_format *tally_format_of(const struct gputally_target *target)
{
	int64_t id;

	return tally_target_number(target, "format", &id) ? tally_format(id) : NULL;
}

/* The number in @format of a counter such as A[7], or -1 if the format lacks it. */
int tally_format_find(const struct report_format *format, const char *bank, unsigned long index)
{
	unsigned int before = 0;

	if (!format)
		return -1;
	for (const struct counter_run *run = format->runs; run->count; before += run++->count)
		if (!strcasecmp(run->bank, bank) && index - run->first < run->count)
			return (int)(before + index - run->first);
	return -1;
}

/* @format may be NULL. */
bool tally_is_media_format(const struct report_format *format)
{
	return format && format->name_in_xml && !strcmp(format->name_in_xml, MEDIA_FORMAT_IN_XML);
}

bool tally_is_bank(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (tally_format_find(&formats[i], name, 0) >= 0)
			return true;
	return false;
}

struct counter_place tally_format_place(const struct report_format *format, int counter)
{
	const struct counter_run *run = format->runs;
	unsigned int index = counter, field_size;

	for (; index >= run->count; run++)
		index -= run->count;
	field_size = run->bits == 32 || run->bits == 40 ? 4 : 8;
	return (struct counter_place){ index, run->bits, run->low_offset + field_size * index,
				       run->high_offset + index };
}

static uint64_t load(const uint8_t *report, unsigned int low_offset, unsigned int high_offset)
{
	return (uint64_t)report[high_offset] << 32 | tally_load32(report + low_offset);
}

/*
 * The differences of a counter that is stored in 64 bits. Only 48-bit counters wrap, and they
 * take hours to. So a counter that seems to fall has been reset, and its growth is n/a.
 */
static void wide_deltas(unsigned int bits, const uint8_t *previous, const uint8_t *counter,
			size_t stride, size_t count, union gputally_value *deltas)
{
	uint64_t mask = bits == 48 ? (1ULL << 48) - 1 : UINT64_MAX, last = tally_load64(previous);

	for (size_t row = 0; row < count; row++) {
		uint64_t now = tally_load64(counter + row * stride), delta = (now - last) & mask;

		if (delta > mask / 2 || (bits == SATURATING && now >= UINT32_MAX))
			deltas[row].as_int = INT_NA;
		else
			deltas[row].as_int = (int64_t)delta;
		last = now;
	}
}

/* Each difference is taken modulo the counter's width, which undoes a wrap. */
void tally_format_deltas(const struct report_format *format, int counter, const uint8_t *previous,
			 const uint8_t *reports, size_t count, union gputally_value *deltas)
{
	struct counter_place place = tally_format_place(format, counter);
	unsigned int low_offset = place.low_offset, high_offset = place.high_offset;
	size_t size = format->report_size;
	uint64_t mask, last;

	if (place.bits != 32 && place.bits != 40) {
		wide_deltas(place.bits, previous + low_offset, reports + low_offset, size, count,
			    deltas);
		return;
	}

	/* For a 32-bit counter the mask drops whatever is read as the fifth byte. */
	mask = (1ULL << place.bits) - 1;
	last = load(previous, low_offset, high_offset);
	for (size_t row = 0; row < count; row++) {
		uint64_t now = load(reports + row * size, low_offset, high_offset);

		deltas[row].as_int = (int64_t)((now - last) & mask);
		last = now;
	}
}
