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
	double ratio;	/* unless 0, each value is first multiplied by this, and truncated */
};

/* Memory to fetch during a loop, as it will soon be wanted. */
struct lookahead {
	const uint8_t *next;
	size_t stride;	/* for each vector that is calculated */
};

/* What a loop can do besides the operations of enum op */
enum {
	OP_COPY = OP_ROWS_OR_TOTAL + 1,	/* writes a view out as either type, and finds no range */
	OP_SHIFT_COPY,	/* the same for integers without n/a or ratio, if the factor is 2^n */
	OP_WIDE_MUL_DIV,	/* OP_MUL_DIV for any product, if no operand is negative */
	OP_MASK,		/* the first operand, but n/a where the second is 0 */
};

struct operation {
	int op;		/* never OP_DIV, which is OP_MUL_DIV with a factor of 1 */
	bool meets_na;	/* an operand has n/a rows */
	bool makes_na;	/* a divisor may be 0 */
	const struct view *operands[3];	/* only the first may have a ratio */
	enum gputally_type type;
	union gputally_value *results;
	uint8_t *status;	/* of each row; need not be written if no row is n/a */
};

/* The sum, the least or the greatest of columns of small integers from 0 up, without n/a. */
struct fold {
	enum op op;	/* OP_ADD, OP_MIN or OP_MAX */
	enum gputally_type type;
	union gputally_value *results;
	size_t count;
	const union gputally_value *terms[];
};

/* How a strip takes its counters apart. A vector holds twice as many words as longs. */
enum strip_kind {
	STRIP_WORDS,	/* of 32 or 40 bits, which grow by less than 2^32 */
	STRIP_SLOW_LONGS,	/* that are stored in 64 bits, and grow by less than 2^32 */
	STRIP_JOINED,	/* of 40 bits, each made a long from its word and its fifth byte */
	STRIP_LONGS,	/* that are stored in 64 bits */
	STRIP_KINDS
};

union lanes {
	uint32_t words[MAX_WORDS];
	uint64_t longs[MAX_WORDS / 2];
};

/* Neighbouring words or longs of a report, each perhaps a counter. */
struct strip {
	enum strip_kind kind;
	unsigned int offset;
	unsigned int high_offset;	/* of their fifth bytes; 0 if none has one */
	union gputally_value *columns[MAX_WORDS];

	/* What decoding a batch found out about each lane's differences */
	union lanes min CACHE_ALIGNED, max;
	/* Words: the fifth byte at the start, plus the word's wraps. Joined: the sum. */
	union lanes total;
	/* Words: the low byte is 0 if the fifth byte always was @total. Longs: all bits seen. */
	union lanes excess;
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
	void (*decode)(struct strip *strips, size_t count, const struct reports *reports);
	void (*operate)(const struct operation *operation, size_t rows, struct range *range,
			struct lookahead *ahead);
	void (*fold)(const struct fold *fold, size_t rows, struct range *range,
		     struct lookahead *ahead);
	/* Each value becomes @base + value * @factor / @divisor. No value may be negative. */
	void (*rescale)(uint64_t *values, size_t rows, double factor, double divisor,
			uint64_t base);
};

extern const struct simd_path tally_baseline_path, tally_avx2_path, tally_avx512_path;

int tally_simd_choose(const struct simd_path **path, struct gputally_error *error);

#endif
