// SPDX-License-Identifier: MIT
#include <endian.h>
#include <err.h>
#include <string.h>

#include "recorder.h"

#define MAX_REPORT	576
#define HIGH_BYTES	160	/* of A0, in the formats with 40-bit counters */
#define BOOT_NS		5000000000ULL

enum metadata { VERSION_RECORD, DEVICE_RECORD, TOPOLOGY_RECORD, CORRELATION_RECORD };

const char *const bank_names[BANKS] = { "GPU_TIME", "GPU_CLOCK", "A", "B", "C", "PEC" };

static const struct layout layouts[] = {
	{ "A45", 256, 5, 0, 0, {
		{ BANK_TIME, 0, 1, 32, 4 }, { BANK_A, 0, 45, 32, 12 },
		{ BANK_B, 0, 8, 32, 192 }, { BANK_C, 0, 8, 32, 224 } } },
	{ "A32u40", 256, 10, 4, 8, {
		{ BANK_TIME, 0, 1, 32, 4 }, { BANK_CLOCK, 0, 1, 32, 12 },
		{ BANK_A, 0, 32, 40, 16 }, { BANK_A, 32, 4, 32, 144 },
		{ BANK_B, 0, 8, 32, 192 }, { BANK_C, 0, 8, 32, 224 } } },
	{ "A24u40", 256, 12, 6, 8, {
		{ BANK_TIME, 0, 1, 32, 4 }, { BANK_CLOCK, 0, 1, 32, 12 },
		{ BANK_A, 0, 4, 32, 16 }, { BANK_A, 4, 20, 40, 32 }, { BANK_A, 24, 4, 32, 112 },
		{ BANK_A, 28, 4, 40, 128 }, { BANK_A, 32, 5, 32, 144 }, { BANK_A, 37, 1, 32, 184 },
		{ BANK_B, 0, 8, 32, 192 }, { BANK_C, 0, 8, 32, 224 } } },
	{ "PEC64u64", 576, 0, 11, 16, {
		{ BANK_TIME, 0, 1, 64, 8 }, { BANK_CLOCK, 0, 1, 64, 24 },
		{ BANK_PEC, 0, 64, 64, 32 } } },
	{ "MPEC8u32", 128, 14, 10, 16, {
		{ BANK_TIME, 0, 1, 64, 8 }, { BANK_CLOCK, 0, 1, 64, 24 }, { BANK_A, 0, 8, 32, 32 },
		{ BANK_B, 0, 8, 32, 64 }, { BANK_C, 0, 8, 32, 96 } } },
	{ "MPEC8u64", 192, 13, 9, 16, {
		{ BANK_TIME, 0, 1, 64, 8 }, { BANK_CLOCK, 0, 1, 64, 24 }, { BANK_A, 0, 8, 64, 32 },
		{ BANK_B, 0, 8, 32, 96 }, { BANK_C, 0, 8, 32, 128 } } },
};

static const struct chip chips[] = {
	{ "hsw",	0x0d26,  75, 2,  2, 10,  7, 12500000 },
	{ "bdw",	0x1626,  80, 3,  3,  8,  7, 12500000 },
	{ "chv",	0x22b0,  80, 1,  2,  8,  7, 12500000 },
	{ "sklgt2",	0x1912,  90, 1,  3,  8,  7, 12000000 },
	{ "sklgt3",	0x1926,  90, 2,  3,  8,  7, 12000000 },
	{ "sklgt4",	0x193b,  90, 3,  3,  8,  7, 12000000 },
	{ "bxt",	0x5a84,  90, 1,  3,  6,  6, 19200000 },
	{ "glk",	0x3184,  90, 1,  3,  6,  6, 19200000 },
	{ "kblgt2",	0x5912,  90, 1,  3,  8,  7, 12000000 },
	{ "kblgt3",	0x5926,  90, 2,  3,  8,  7, 12000000 },
	{ "cflgt2",	0x3e92,  90, 1,  3,  8,  7, 12000000 },
	{ "cflgt3",	0x3ea5,  90, 2,  3,  8,  7, 12000000 },
	{ "cnl",	0x5a52, 100, 3,  3,  8,  7, 12000000 },
	{ "icl",	0x8a52, 110, 1,  8,  8,  7, 12000000 },
	{ "ehl",	0x4571, 110, 1,  4,  8,  7, 19200000 },
	{ "tglgt1",	0x9a60, 120, 1,  2, 16,  7, 19200000 },
	{ "tglgt2",	0x9a49, 120, 1,  6, 16,  7, 19200000 },
	{ "rkl",	0x4c8a, 120, 1,  2, 16,  7, 19200000 },
	{ "dg1",	0x4905, 120, 1,  6, 16,  7, 19200000 },
	{ "adl",	0x46a6, 120, 1,  6, 16,  7, 19200000 },
	{ "acmgt1",	0x56a5, 125, 1,  8, 16,  8, 38400000 },
	{ "acmgt2",	0x5696, 125, 1, 16, 16,  8, 38400000 },
	{ "acmgt3",	0x56a0, 125, 1, 32, 16,  8, 38400000 },
	{ "mtlgt2",	0x7d45, 125, 1,  4, 16,  8, 38400000 },
	{ "mtlgt3",	0x7d55, 125, 1,  8, 16,  8, 38400000 },
	{ "pvc",	0x0bd5, 126, 1, 64,  8,  8, 25000000 },
	{ "lnl",	0x64a0, 200, 1,  8,  8,  8, 19200000 },
	{ "bmg",	0xe20b, 200, 1, 20,  8,  8, 19200000 },
	{ "ptl",	0xb080, 300, 1, 12,  8, 10, 19200000 },
};

const struct chip *chip_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(chips); i++)
		if (!strcmp(chips[i].name, name))
			return &chips[i];
	errx(1, "there is no chip %s", name);
}

const struct layout *layout_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(layouts); i++)
		if (!strcmp(layouts[i].name, name))
			return &layouts[i];
	errx(1, "there is no report format %s", name);
}

/* Two steps of a congruential generator, whose low bits are too regular to use. */
uint64_t next_random(uint64_t *seed)
{
	uint64_t value = 0;

	for (int half = 0; half < 2; half++) {
		*seed = *seed * 6364136223846793005ULL + 1;
		value = value << 32 | *seed >> 32;
	}
	return value;
}

void recorder_init(struct recorder *recorder, const char *name, FILE *out)
{
	const struct chip *chip = chip_named(name);

	*recorder = (struct recorder){
		.out = out,
		.chip = chip,
		.layout = layout_named(chip->version < 80 ? "A45" : chip->version < 125 ? "A32u40" :
				       chip->version < 200 ? "A24u40" : "PEC64u64"),
		.xe = chip->version > 125,
		.set = "RenderBasic",
		.guid = "",
		.file_version = 1,
		.source = SOURCE_RENDER,
		.pci_id = chip->pci_id,
		.timestamp_hz = chip->timestamp_hz,
		.units = UINT64_MAX >> (64 - chip->slices * chip->subslices),
		.counters[BANK_TIME][0] = 1000000,
	};
}

static void put(uint8_t *bytes, int offset, int size, uint64_t value)
{
	value = htole64(value);
	memcpy(bytes + offset, &value, size);
}

static void set_bit(uint8_t *bytes, int offset, int bit)
{
	bytes[offset + bit / 8] |= 1 << bit % 8;
}

void recorder_write(struct recorder *recorder, uint32_t type, const void *body, size_t size)
{
	uint8_t header[8] = {};

	put(header, 0, 4, type);
	put(header, 6, 2, sizeof(header) + size);
	fwrite(header, 1, sizeof(header), recorder->out);
	fwrite(body, 1, size, recorder->out);
}

static void write_metadata(struct recorder *recorder, enum metadata kind, const void *body,
			   size_t size)
{
	recorder_write(recorder, (recorder->xe ? 4 : 0x10000) + kind, body, size);
}

static void write_device(struct recorder *recorder)
{
	const struct layout *layout = recorder->layout;
	uint8_t body[336] = {};

	put(body, 0, 8, recorder->timestamp_hz);
	put(body, 8, 4, recorder->pci_id);
	put(body, 12, 4, recorder->revision);
	put(body, 16, 4, MIN_HZ);
	put(body, 20, 4, MAX_HZ);
	put(body, 32, 4,
	    recorder->format_number ?: recorder->xe ? layout->xe_number : layout->i915_number);
	snprintf((char *)body + 36, 256, "%s", recorder->set);
	snprintf((char *)body + 292, 40, "%s", recorder->guid);
	write_metadata(recorder, DEVICE_RECORD, body, sizeof(body));
}

static void write_topology(struct recorder *recorder)
{
	const struct chip *chip = recorder->chip;
	/* On Gen9, i915 leaves room for more units than any part has. */
	int slices = chip->version == 90 ? 3 : chip->slices;
	int subslices = chip->version == 90 ? 4 : chip->subslices;
	int subslice_stride = (subslices + 7) / 8, eu_stride = (chip->eus + 7) / 8;
	int eu_offset = 1 + slices * subslice_stride;
	int size = 16 + eu_offset + slices * subslices * eu_stride;
	int present = __builtin_popcountll(recorder->units), turn = 0;
	/* xe-perf-recorder gives the firmware's count of slices, yet has masks for only one. */
	int claimed_slices = recorder->xe && chip->version >= 125 ? 8 : slices;
	const int head[] = { 0, claimed_slices, subslices, chip->eus, 1, subslice_stride, eu_offset,
			     eu_stride };
	uint8_t body[256] = {}, *masks = body + 16;

	for (size_t i = 0; i < COUNT_OF(head); i++)
		put(body, 2 * i, 2, head[i]);
	for (int unit = 0; unit < chip->slices * chip->subslices; unit++) {
		int slice = unit / chip->subslices, subslice = unit % chip->subslices, eu = 0;

		if (recorder->units >> unit & 1) {
			set_bit(masks, 0, slice);
			set_bit(masks, 1 + slice * subslice_stride, subslice);
			eu = (recorder->fused_eus + turn++) / present;
		} else if (!recorder->xe) {
			/* xe-perf-recorder lists the EUs of absent subslices too. */
			continue;
		}
		for (; eu < chip->eus; eu++)
			set_bit(masks, eu_offset + (slice * subslices + subslice) * eu_stride, eu);
	}
	write_metadata(recorder, TOPOLOGY_RECORD, body, (size + 7) / 8 * 8);
}

void recorder_begin(struct recorder *recorder)
{
	uint8_t version[8] = {};

	put(version, 0, 4, recorder->file_version);
	write_metadata(recorder, VERSION_RECORD, version, sizeof(version));
	write_device(recorder);
	write_topology(recorder);
}

void recorder_correlate(struct recorder *recorder, int64_t ticks)
{
	uint64_t now = recorder->counters[BANK_TIME][0] + ticks;
	uint8_t body[16];

	put(body, 0, 8, BOOT_NS + (__int128)now * 1000000000 / recorder->chip->timestamp_hz);
	/* On DG2 and Meteor Lake, the register runs at half the rate of the reports. */
	put(body, 8, 8, recorder->chip->version == 125 ? now / 2 : now);
	write_metadata(recorder, CORRELATION_RECORD, body, sizeof(body));
}

static uint32_t report_id(struct recorder *recorder, uint32_t reasons)
{
	int version = recorder->chip->version;
	uint32_t id = reasons << 19, slice = recorder->slice_ratio;

	if (version < 80)
		return next_random(&recorder->seed) | 1;
	if (version < 90)
		return id | recorder->busy << 25;
	id |= recorder->unslice_ratio;
	if (version < 125)
		return id | recorder->busy << 16 | (slice & 0x7f) << 25 | slice >> 7 << 9;
	/* The top six bits now say which unit caused the report. */
	if (reasons & REASON_SWITCH)
		return id | recorder->busy << 16 | recorder->source << 26;
	return id | 0x2aU << 26;
}

void recorder_sample(struct recorder *recorder, uint32_t reasons)
{
	const struct layout *layout = recorder->layout;
	int word = layout->spans[0].bits / 8;
	uint8_t report[MAX_REPORT];

	/* Noise, so that reading a byte that means nothing shows. */
	for (int at = 0; at < layout->size; at += 8)
		put(report, at, 8, next_random(&recorder->seed));
	put(report, 0, word, report_id(recorder, reasons));
	if (layout->context_offset && (!recorder->has_markers || (reasons & REASON_SWITCH)))
		put(report, layout->context_offset, word, recorder->context);

	for (const struct span *span = layout->spans; span->count; span++) {
		for (int i = 0; i < span->count; i++) {
			uint64_t value = recorder->counters[span->bank][span->first + i];

			if (span->bits == 64)
				put(report, span->offset + i * 8, 8, value);
			else
				put(report, span->offset + i * 4, 4, value);
			if (span->bits == 40)
				put(report, HIGH_BYTES + span->first + i, 1, value >> 32);
		}
	}
	recorder_write(recorder, RECORD_SAMPLE, report, layout->size);
}
