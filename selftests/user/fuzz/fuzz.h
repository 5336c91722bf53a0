/* SPDX-License-Identifier: MIT */
/* What the fuzzers share. Besides the sanitizers, a broken promise of gputally.h is a finding. */
#ifndef FUZZ_H
#define FUZZ_H

#include <assert.h>
#include <gputally.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define ALL_CALC_FLAGS		(2 * GPUTALLY_CALC_IN_TURNS - 1)

/* What is left of the fuzzer's bytes. */
struct input {
	const uint8_t *at;
	size_t size;
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* input.c; past the end, all is 0. */
void take_bytes(struct input *input, void *to, size_t size);
uint64_t take_number(struct input *input, size_t size);
/* Up to the next line of "%%", as a string to free(). @size may be NULL. */
char *take_part(struct input *input, size_t *size);

/* gpus.c */
struct gpu {
	const char *text;
	size_t time_offset, time_size;	/* in a report */
};

/* Any number gives one; the last two are AMD's. */
const struct gpu *gpu_of(unsigned int number);
void stamp_report(const struct gpu *gpu, uint8_t *report, uint64_t time);

/* script.c */
struct script {
	struct input input;
	const struct gpu *gpu;
	struct gputally_target *target;	/* for the caller to free */
	const struct gputally_set *set;
	uint32_t report_size, generation;
	uint64_t sequence, time;
	uint8_t report[1024];
};

/* The first byte of @data chooses the GPU. */
void script_begin(struct script *script, const uint8_t *data, size_t size);
uint64_t take_amount(struct script *script);
/* Each returns a record to free(). */
void *new_record(uint16_t type, size_t size);
void *build_samples(struct script *script);
void *build_lost(struct script *script);

/* results.c */
bool succeeded(int ret, struct gputally_error *error);
void check_value(enum gputally_type type, uint8_t status, union gputally_value value);
/* A gputally_batch_fn, whose context is the calc. */
int check_batch(const struct gputally_batch *batch, void *calc);
void check_results(struct gputally_calc *calc);

#endif
