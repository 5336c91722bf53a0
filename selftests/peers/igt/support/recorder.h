/* SPDX-License-Identifier: MIT */
/*
 * Writes what i915-perf-recorder and xe-perf-recorder would, for a GPU that is
 * only numbers. It shares nothing with the product, so the two check each other.
 */
#ifndef RECORDER_H
#define RECORDER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT_OF(array)	(sizeof(array) / sizeof((array)[0]))

enum bank { BANK_TIME, BANK_CLOCK, BANK_A, BANK_B, BANK_C, BANK_PEC, BANKS };
#define BANK_SIZE	64

/* As the equations spell them. */
extern const char *const bank_names[BANKS];

/* Neighbouring counters of one width. Bits 39:32 of a 40-bit one are kept apart. */
struct span {
	enum bank bank;
	int first, count, bits, offset;
};

struct layout {
	const char *name;
	int size;
	uint32_t i915_number, xe_number;
	int context_offset;		/* 0 if there is none */
	struct span spans[12];		/* up to the first with no count */
};

struct chip {
	const char *name;
	uint32_t pci_id;
	int version;			/* times ten */
	int slices, subslices, eus;	/* each per the one before */
	int threads;
	uint32_t timestamp_hz;
};

#define REASON_TIMER	0x01
#define REASON_SWITCH	0x08

#define SOURCE_RENDER	8

#define MIN_HZ		300000000
#define MAX_HZ		1150000000

enum record_type { RECORD_SAMPLE = 1, RECORD_REPORT_LOST, RECORD_BUFFER_LOST };

struct recorder {
	FILE *out;
	const struct chip *chip;
	const struct layout *layout;
	bool xe;
	const char *set, *guid;
	uint32_t file_version, pci_id, revision, format_number;
	uint64_t timestamp_hz;
	uint64_t units;			/* subslices, numbered through all slices without gaps */
	bool has_igts_constants;	/* for equations: one slice, and 7 threads in an EU */
	int fused_eus;			/* taken in turn from the units that are left */

	uint64_t counters[BANKS][BANK_SIZE];
	uint32_t context, slice_ratio, unslice_ratio;
	bool busy;			/* an idle GPU still shows its last context */
	uint32_t source;		/* from Gen12.5, the engine that switched last */
	bool has_markers;		/* only a switch's report has the context, others noise */
	uint64_t seed;
};

/* These end the program if there is no such name. */
const struct chip *chip_named(const char *name);
const struct layout *layout_named(const char *name);

uint64_t next_random(uint64_t *seed);

/* A whole GPU with its usual reports. Change any field before recorder_begin(). */
void recorder_init(struct recorder *recorder, const char *chip, FILE *out);
void recorder_begin(struct recorder *recorder);
void recorder_sample(struct recorder *recorder, uint32_t reasons);
/* Reads the clocks, @ticks from now. */
void recorder_correlate(struct recorder *recorder, int64_t ticks);
void recorder_write(struct recorder *recorder, uint32_t type, const void *body, size_t size);

#endif
