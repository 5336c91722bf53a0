/* SPDX-License-Identifier: MIT */
/* For tests on the host: a made-up GPU, and records built by hand. */
#ifndef SYNTHETIC_H
#define SYNTHETIC_H

#include <gputally.h>

#define MAX_REPORTS	1000
#define MAX_ROWS	4000
#define MAX_COLUMNS	8
#define SET_START	"gputally-catalog 1\nset Test\nchips gen12\n"

/* Absolute values, which are cut to each field's width as they go into a report. */
struct counters {
	uint64_t time, clocks, a[36], b[8], c[8];
};

struct bench {
	struct gputally_error error;
	struct gputally_catalog *catalog;
	struct gputally_target *target;
	struct gputally_calc *calc;

	struct counters now;
	uint64_t sequence;
	struct {
		struct gputally_record_samples header;
		uint8_t reports[MAX_REPORTS][256];
	} samples;

	/* What the calc delivered */
	size_t rows;
	struct row {
		uint64_t start_ns, end_ns;
		uint32_t flags;
		union gputally_value values[MAX_COLUMNS];
		uint8_t status[MAX_COLUMNS];
	} row[MAX_ROWS];
};

/* Starts afresh with the first set of @catalog, on a Tiger Lake with 96 EUs at 19.2 MHz. */
int bench_load(struct bench *bench, const char *catalog, const char *metrics);
void bench_free(struct bench *bench);
/* Adds a report of bench->now to the record that is being built. */
void bench_sample(struct bench *bench);
/* Finishes that record. */
const struct gputally_record *bench_record(struct bench *bench, uint16_t flags);
int bench_feed(struct bench *bench, const struct gputally_record *record);
int bench_flush(struct bench *bench, uint16_t flags);
int bench_lose(struct bench *bench, uint64_t count);
const struct gputally_result *bench_total(struct bench *bench, size_t metric);

#endif
