/* SPDX-License-Identifier: MIT */
/*
 * The loops that run on several rows at a time, for each instruction set.
 *
 * They do all arithmetic in doubles, as few CPUs can multiply or divide vectors of
 * 64-bit integers. That is exact while the integers are small, so each loop finds the
 * range of its results, and its caller decides from the ranges what may come next.
 */
#ifndef TALLY_SIMD_H
#define TALLY_SIMD_H

#include "catalog/expr/ops.h"

/* An integer is small below this magnitude. The product that is then divided may reach 2^53. */
#define SMALL_LIMIT	0x1p50
#define PRODUCT_LIMIT	0x1p53

#define CACHE_LINE	64
#define CACHE_ALIGNED	__attribute__((aligned(CACHE_LINE)))
#define MAX_WORDS	16

/* The range of a column's valid values. If it has no valid value, min is above max. */
struct range {
	double min, max;
	bool has_na;
};

/* A column times a factor. The loops round its rows up to a multiple of &simd_path.words. */
struct view {
	const union gputally_value *values;
	double factor;
	enum gputally_type type;
	bool is_constant;
};

/* Memory to fetch during the arithmetic, as the next batch will want it. */
struct lookahead {
	const uint8_t *next;
	size_t stride;	/* for each vector that is decoded or calculated */
};

/* The operation that writes a view out as a column of either type. It finds no range. */
#define OP_COPY	OP_TO_FLOAT

struct operation {
	enum op op;
	bool meets_na;	/* an operand has n/a rows, or a divisor may be 0 */
	const struct view *operands[3];
	enum gputally_type type;
	union gputally_value *results;
};

/* Neighbouring 32-bit words of a report, each perhaps a counter or the low word of one. */
struct strip {
	unsigned int offset;
	unsigned int high_offset;	/* of their fifth bytes; 0 if none has one */
	union gputally_value *columns[MAX_WORDS];

	/* What decoding a batch found out about each word and its differences */
	uint32_t min[MAX_WORDS] CACHE_ALIGNED, max[MAX_WORDS];
	uint32_t carries[MAX_WORDS];	/* the fifth byte at the start, plus the word's wraps */
	uint32_t excess[MAX_WORDS];	/* low byte: 0 if the fifth byte always was @carries */
};

/* A batch: @rows reports of @size bytes from @first on, and the report before them. */
struct reports {
	const uint8_t *previous, *first;
	size_t size, rows;
};

/* One instruction set's loops. They pad a column with its last row, which keeps its range. */
struct simd_path {
	const char *name;
	unsigned int words;	/* in a vector */
	void (*decode)(struct strip *strips, size_t count, const struct reports *reports,
		       struct lookahead *ahead);
	void (*operate)(const struct operation *operation, size_t rows, struct range *range,
			struct lookahead *ahead);
	/* Writes each row's enum gputally_status, and returns how many are valid. */
	size_t (*judge)(const union gputally_value *values, enum gputally_type type, size_t rows,
			uint8_t *status);
	/* Each value becomes @base + value * @factor / @divisor. No value may be negative. */
	void (*rescale)(uint64_t *values, size_t rows, double factor, double divisor,
			uint64_t base);
};

extern const struct simd_path tally_baseline_path, tally_avx2_path, tally_avx512_path;

int tally_simd_choose(const struct simd_path **path, struct gputally_error *error);

#endif
