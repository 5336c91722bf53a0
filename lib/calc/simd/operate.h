/* SPDX-License-Identifier: MIT */
/* Arithmetic on columns. One loop serves integers and floats, which differ only in a bias. */
#ifndef TALLY_OPERATE_H
#define TALLY_OPERATE_H

#include "lanes.h"

_Static_assert(GPUTALLY_STATUS_VALID == 0 && GPUTALLY_STATUS_NA == 1, "a status is a mask's bit");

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
				bias_of(view->type), all(view->ratio ?: view->factor) };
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

static inline SIMD vf64 one_where(vu64 mask)
{
	return (vf64)(mask & (vu64)all(1));
}

/* The product is rounded, so a small quotient may be out by 1. The remainder tells. */
static inline SIMD vf64 wide_mul_div(vf64 a, vf64 b, vf64 c)
{
	vf64 quotient = toward_zero(a * b / c);
	vf64 remainder = product_difference(a, b, quotient, c);

	return quotient + one_where((vu64)(remainder >= c)) - one_where((vu64)(remainder < 0));
}

/* @result, which came from bits or a comparison; but NaN where @a or @b is. */
static inline SIMD vf64 unless_na(vf64 result, vf64 a, vf64 b)
{
	return result + a * 0 + b * 0;
}

/*
 * A quotient that is not whole is at least 1 / divisor from the next integer. With a
 * dividend below 2^53, rounding moves it by less, so it is truncated to the right one.
 */
static inline SIMD vf64 apply(int op, vf64 a, vf64 b, vf64 c)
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
	case OP_WIDE_MUL_DIV:
		return wide_mul_div(a, b, c);
	case OP_AND:
		return unless_na(from_int_bits(to_int_bits(a) & to_int_bits(b)), a, b);
	case OP_OR:
		return unless_na(from_int_bits(to_int_bits(a) | to_int_bits(b)), a, b);
	case OP_LT:
	case OP_FLT:
		return unless_na(one_where((vu64)(a < b)), a, b);
	case OP_LE:
	case OP_FLE:
		return unless_na(one_where((vu64)(a <= b)), a, b);
	case OP_EQ:
	case OP_FEQ:
		return unless_na(one_where((vu64)(a == b)), a, b);
	case OP_NE:
	case OP_FNE:
		return unless_na(one_where((vu64)(a != b)), a, b);
	case OP_MASK:
		return (vf64)((vu64)a | (vu64)(b == 0));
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

/* Adding 0 turns -0 into 0. */
static inline SIMD void set_range(struct range *range, vf64 min, vf64 max, bool has_na)
{
	range->min = lowest(min) + 0.0;
	range->max = 0.0 - lowest(-max);
	range->has_na = has_na;
}

struct loop {
	struct source a, b, c;
	uint64_t truncates;	/* not 0 if @a has a ratio; its factor is then @late_factor */
	union gputally_value *to, *end;
	uint8_t *status;
	unsigned int ever_na;
	struct lookahead ahead;
	vf64 late_factor, bias, min, max;
	vu64 na;
};

static inline SIMD vf64 calculate(struct loop *loop, int op, bool meets_na)
{
	vf64 a = take(&loop->a, meets_na);

	if (loop->truncates)
		a = toward_zero(a) * loop->late_factor;
	return apply(op, a, take(&loop->b, meets_na), take(&loop->c, meets_na));
}

/* Two vectors a round, so that the next round need not wait for the range. */
static inline SIMD void run(struct loop *loop, int op)
{
	do {
		vf64 first = calculate(loop, op, false), second = calculate(loop, op, false);
		vf64 bias = op == OP_FDIV ? all(0) : loop->bias;

		*(vu64 *)loop->to = to_bits(first, bias);
		*(vu64 *)(loop->to + LANES) = to_bits(second, bias);
		loop->to += WORDS;
		if (op == OP_FDIV) {
			/* In this order, the range passes over NaN. */
			loop->min = lower(first, lower(second, loop->min));
			loop->max = higher(first, higher(second, loop->max));
		} else if (op != OP_COPY) {
			loop->min = lower(lower(first, second), loop->min);
			loop->max = higher(higher(first, second), loop->max);
		}
		look_ahead(&loop->ahead);
		look_ahead(&loop->ahead);
	} while (loop->to < loop->end);
}

/* A byte for each of four @bits. No two of the product's terms meet, so nothing carries. */
static inline SIMD uint64_t bits_to_bytes(unsigned int bits)
{
	return bits * 0x204081 & 0x01010101;
}

/* Results that are not finite are n/a. Each row also gets its status. */
static inline SIMD void run_with_na(struct loop *loop, int op, bool meets_na)
{
	do {
		vf64 result = calculate(loop, op, meets_na);
		/* Infinity becomes NaN, which the range passes over; and -0 becomes 0. */
		vf64 value = result + (result - result);
		vu64 is_na = (vu64)(value != value);
		unsigned int bits = lane_bits(is_na);
		uint64_t bytes = LANES <= 4 ? bits_to_bytes(bits) :
				 bits_to_bytes(bits & 15) | bits_to_bytes(bits >> 4) << 32;

		*(vu64 *)loop->to = pick(is_na, loop->na, to_bits(value, loop->bias));
		memcpy(loop->status, &bytes, LANES);
		loop->to += LANES;
		loop->status += LANES;
		loop->ever_na |= bits;
		loop->min = lower(value, loop->min);
		loop->max = higher(value, loop->max);
		look_ahead(&loop->ahead);
	} while (loop->to < loop->end);
}

/* What is common gets a loop of its own. The rest share one, to keep the library small. */
static inline SIMD void dispatch(struct loop *loop, const struct operation *operation)
{
	bool has_na = operation->meets_na || operation->makes_na;
	int op = operation->op;

	/* Few CPUs in use have only two lanes, and their loops take the most bytes. */
	if (LANES > 2 && op == OP_MASK && !operation->meets_na)
		return run_with_na(loop, OP_MASK, false);
	if (LANES > 2 && op == OP_MUL_DIV && has_na)
		return run_with_na(loop, OP_MUL_DIV, true);
	if (LANES > 2 && op == OP_WIDE_MUL_DIV)
		return run_with_na(loop, OP_WIDE_MUL_DIV, true);
	switch (has_na ? OP_NA : op) {
	case OP_ADD:
	case OP_FADD:
		return run(loop, OP_ADD);
	case OP_MUL:
	case OP_FMUL:
		return run(loop, OP_MUL);
	case OP_FDIV:
		return run(loop, OP_FDIV);
	case OP_MUL_DIV:
		return run(loop, OP_MUL_DIV);
	case OP_TO_INT:
		return run(loop, OP_TO_INT);
	case OP_COPY:
		return run(loop, OP_COPY);
	default:
		return run_with_na(loop, op, true);
	}
}

static inline SIMD void shift_copy(const struct operation *operation, size_t rows,
				   struct lookahead *ahead)
{
	int shift = __builtin_ctzll((int64_t)operation->operands[0]->factor);
	const union gputally_value *from = operation->operands[0]->values;
	union gputally_value *to = operation->results;
	struct lookahead next = *ahead;

	for (size_t row = 0; row < rows; row += WORDS) {
		*(vu64 *)(to + row) = *(const vu64 *)(from + row) << shift;
		*(vu64 *)(to + row + LANES) = *(const vu64 *)(from + row + LANES) << shift;
		look_ahead(&next);
		look_ahead(&next);
	}
	*ahead = next;
}

static inline SIMD void operate(const struct operation *operation, size_t rows,
				struct range *range, struct lookahead *ahead)
{
	struct loop loop;

	if (operation->op == OP_SHIFT_COPY)
		return shift_copy(operation, rows, ahead);
	loop = (struct loop){
		.a = source_of(operation->operands[0]),
		.b = source_of(operation->operands[1]),
		.c = source_of(operation->operands[2]),
		.truncates = tally_load64(&operation->operands[0]->ratio),
		.to = operation->results,
		.end = operation->results + (rows + WORDS - 1) / WORDS * WORDS,
		.status = operation->status,
		.ahead = *ahead,
		.late_factor = all(operation->operands[0]->factor),
		.bias = bias_of(operation->type),
		.min = all(INFINITY),
		.max = all(-INFINITY),
		.na = na_of(operation->type),
	};

	dispatch(&loop, operation);
	ahead->next = loop.ahead.next;
	if (operation->op != OP_COPY)
		set_range(range, loop.min, loop.max, loop.ever_na);
}

/* @so_far has INT_BIAS added to its bits, and so is also a double that can be compared. */
static inline SIMD vf64 fold_in(enum op op, vf64 so_far, const union gputally_value *term)
{
	vu64 bits = *(const vu64 *)term;
	vf64 biased = (vf64)(bits + (vu64)all(INT_BIAS));

	if (op == OP_ADD)
		return (vf64)((vu64)so_far + bits);
	return op == OP_MIN ? lower(so_far, biased) : higher(so_far, biased);
}

/* The partial results stay in registers, two vectors at a time. */
static inline SIMD void fold_as(enum op op, const struct fold *fold, size_t rows,
				struct range *range, struct lookahead *ahead)
{
	vf64 min = all(INFINITY), max = all(-INFINITY), bias = bias_of(fold->type);
	const union gputally_value *const *end = fold->terms + fold->count;
	union gputally_value *results = fold->results;
	struct lookahead next = *ahead;

	for (size_t row = 0; row < rows; row += WORDS) {
		vf64 first = all(op == OP_MIN ? INFINITY : INT_BIAS), second = first;

		for (const union gputally_value *const *term = fold->terms; term < end; term++) {
			first = fold_in(op, first, *term + row);
			second = fold_in(op, second, *term + row + LANES);
		}
		look_ahead(&next);
		look_ahead(&next);
		first -= INT_BIAS;
		second -= INT_BIAS;
		*(vu64 *)(results + row) = to_bits(first, bias);
		*(vu64 *)(results + row + LANES) = to_bits(second, bias);
		min = lower(lower(first, second), min);
		max = higher(higher(first, second), max);
	}
	*ahead = next;
	set_range(range, min, max, false);
}

static inline SIMD void fold_columns(const struct fold *fold, size_t rows, struct range *range,
				     struct lookahead *ahead)
{
	if (fold->op == OP_ADD)
		fold_as(OP_ADD, fold, rows, range, ahead);
	else
		fold_as(fold->op == OP_MIN ? OP_MIN : OP_MAX, fold, rows, range, ahead);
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
