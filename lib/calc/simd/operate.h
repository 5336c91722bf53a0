/* SPDX-License-Identifier: MIT */
/* Arithmetic on columns. One loop serves integers and floats, which differ only in a bias. */
#ifndef TALLY_OPERATE_H
#define TALLY_OPERATE_H

#include "lanes.h"

_Static_assert(GPUTALLY_STATUS_VALID == 0 && GPUTALLY_STATUS_NA == 1, "judge() adds them up");

/*
 * Adding a small integer to this double gives the same bits as adding it to the double's bits.
 * So one addition and one subtraction convert between integers and doubles.
 */
#define INT_BIAS	(0x3p51)

/* The bias of a float is 0. Adding it turns -0 into 0, as the scalar code does. */
static inline SIMD vf64 bias_of(enum gputally_type type)
{
	return all(type == GPUTALLY_TYPE_INT ? INT_BIAS : 0);
}

/* The bits of n/a. INT_NA has those of -0, and NAN is the only NaN that scalar code makes. */
static inline SIMD vu64 na_of(enum gputally_type type)
{
	return (vu64)all(type == GPUTALLY_TYPE_INT ? -0.0 : NAN);
}

struct source {
	const vu64 *next;
	size_t step;
	vf64 bias, factor;
};

static inline SIMD struct source source_of(const struct view *view)
{
	return (struct source){ (const vu64 *)view->values, !view->is_constant,
				bias_of(view->type), all(view->factor) };
}

/* n/a becomes NaN. No float is mistaken for INT_NA, whose bits are those of -0. */
static inline SIMD vf64 take(struct source *source, bool meets_na)
{
	vu64 bits = *source->next;
	vf64 value = scaled_difference((vf64)(bits + (vu64)source->bias), source->bias,
				       source->factor);

	source->next += source->step;
	return meets_na ? (vf64)((vu64)value | (vu64)(bits == (uint64_t)INT_NA)) : value;
}

static inline SIMD vu64 to_bits(vf64 value, vf64 bias)
{
	return (vu64)(value + bias) - (vu64)bias;
}

/*
 * A quotient that is not whole is at least 1 / divisor from the next integer. With a
 * dividend below 2^53, rounding moves it by less, so it is truncated to the right one.
 */
static inline SIMD vf64 apply(enum op op, vf64 a, vf64 b, vf64 c)
{
	switch (op) {
	case OP_ADD:
	case OP_FADD:
		return a + b;
	case OP_SUB:
	case OP_FSUB:
		return a - b;
	case OP_MUL:
	case OP_FMUL:
		return a * b;
	case OP_FDIV:
		return a / b;
	case OP_DIV:
		return toward_zero(a / b);
	case OP_MUL_DIV:
		return toward_zero(a * b / c);
	case OP_MIN:
	case OP_FMIN:
		return (vf64)((vu64)lower(a, b) | ~(vu64)(a < INFINITY));
	case OP_MAX:
	case OP_FMAX:
		return (vf64)((vu64)higher(a, b) | ~(vu64)(a < INFINITY));
	case OP_TO_INT:
		return toward_zero(a);
	default:
		return a;
	}
}

static inline SIMD vu64 across(vu64 a, unsigned int distance)
{
	return shuffle(a, a, lane_numbers ^ distance);
}

static inline SIMD double lowest(vf64 a)
{
#pragma GCC unroll 8
	for (unsigned int distance = 1; distance < LANES; distance *= 2)
		a = lower(a, (vf64)across((vu64)a, distance));
	return a[0];
}

static inline SIMD uint64_t any_bits(vu64 a)
{
#pragma GCC unroll 8
	for (unsigned int distance = 1; distance < LANES; distance *= 2)
		a |= across(a, distance);
	return a[0];
}

struct loop {
	struct source a, b, c;
	union gputally_value *to, *end;
	struct lookahead ahead;
	vf64 bias, min, max;
	vu64 na, ever_na;
};

/* Stores one vector of results, and returns them with NaN for n/a. */
static inline SIMD vf64 run_once(struct loop *loop, enum op op, bool meets_na)
{
	vf64 a = take(&loop->a, meets_na);
	vf64 result = apply(op, a, take(&loop->b, meets_na), take(&loop->c, meets_na));
	vu64 is_na = meets_na ? ~(vu64)(magnitude(result) < INFINITY) : (vu64){};

	*(vu64 *)loop->to = pick(is_na, loop->na, to_bits(result, loop->bias));
	loop->to += LANES;
	loop->ever_na |= is_na;
	return (vf64)((vu64)result | is_na);
}

/* Two vectors a round, so that the next round need not wait for the range. */
static inline SIMD void run(struct loop *loop, enum op op)
{
	do {
		vf64 first = run_once(loop, op, false), second = run_once(loop, op, false);

		if (op != OP_COPY) {
			loop->min = lower(lower(first, second), loop->min);
			loop->max = higher(higher(first, second), loop->max);
		}
		look_ahead(&loop->ahead);
		look_ahead(&loop->ahead);
	} while (loop->to < loop->end);
}

static inline SIMD void run_with_na(struct loop *loop, enum op op)
{
	do {
		vf64 result = run_once(loop, op, true);

		loop->min = lower(result, loop->min);
		loop->max = higher(result, loop->max);
		look_ahead(&loop->ahead);
	} while (loop->to < loop->end);
}

/* What is common gets a loop of its own. The rest share one, to keep the library small. */
static inline SIMD void dispatch(struct loop *loop, enum op op, bool meets_na)
{
	if (op == OP_FDIV)
		return meets_na ? run_with_na(loop, OP_FDIV) : run(loop, OP_FDIV);
	if (op == OP_DIV)
		return meets_na ? run_with_na(loop, OP_DIV) : run(loop, OP_DIV);
	switch (meets_na ? OP_NA : op) {
	case OP_ADD:
	case OP_FADD:
		return run(loop, OP_ADD);
	case OP_MUL:
	case OP_FMUL:
		return run(loop, OP_MUL);
	case OP_MUL_DIV:
		return run(loop, OP_MUL_DIV);
	case OP_TO_INT:
		return run(loop, OP_TO_INT);
	case OP_COPY:
		return run(loop, OP_COPY);
	default:
		return run_with_na(loop, op);
	}
}

static inline SIMD void operate(const struct operation *operation, size_t rows,
				struct range *range, struct lookahead *ahead)
{
	struct loop loop = {
		.a = source_of(operation->operands[0]),
		.b = source_of(operation->operands[1]),
		.c = source_of(operation->operands[2]),
		.to = operation->results,
		.end = operation->results + (rows + WORDS - 1) / WORDS * WORDS,
		.ahead = *ahead,
		.bias = bias_of(operation->type),
		.min = all(INFINITY),
		.max = all(-INFINITY),
		.na = na_of(operation->type),
	};

	dispatch(&loop, operation->op, operation->meets_na);
	ahead->next = loop.ahead.next;
	if (operation->op == OP_COPY)
		return;
	range->min = lowest(loop.min) + 0.0;
	range->max = 0.0 - lowest(-loop.max);
	range->has_na = any_bits(loop.ever_na);
}

/* Each lane puts its status into a byte of its own, and the product adds those bytes up. */
static inline SIMD size_t judge(const union gputally_value *values, enum gputally_type type,
				size_t rows, uint8_t *status)
{
	vu64 na = na_of(type), marks = ((vu64){} + 1) << 8 * lane_numbers;
	size_t row, invalid = 0;

	for (row = 0; row < rows; row += LANES) {
		uint64_t bytes = any_bits((vu64)(*(const vu64 *)(values + row) == na) & marks);

		memcpy(status + row, &bytes, LANES);
		invalid += bytes * 0x0101010101010101 >> 56;
	}
	return rows - invalid + (row - rows) * status[rows - 1];
}

static inline SIMD void rescale(uint64_t *values, size_t rows, double factor, double divisor,
				uint64_t base)
{
	struct source source = { (const vu64 *)values, 1, all(INT_BIAS), all(1) };

	for (size_t row = 0; row < rows; row += LANES) {
		vf64 quotient = apply(OP_MUL_DIV, take(&source, false), all(factor), all(divisor));

		*(vu64 *)(values + row) = to_bits(quotient, source.bias) + base;
	}
}

#endif
