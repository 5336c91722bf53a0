/* SPDX-License-Identifier: MIT */
/* The arithmetic of expressions, one value at a time. */
#ifndef TALLY_OPS_H
#define TALLY_OPS_H

#include "base/value.h"

enum op {
	OP_NA,		/* known at compile time to have no value */
	OP_CONSTANT,
	OP_INSTANCES,	/* only while compiling */
	OP_COUNTER,
	/* integers to integer */
	OP_ADD, OP_SUB, OP_MUL, OP_DIV, OP_MUL_DIV, OP_MIN, OP_MAX,
	OP_AND, OP_OR, OP_SHL, OP_SHR, OP_LT, OP_LE, OP_EQ, OP_NE,
	OP_TO_FLOAT,
	/* floats to float */
	OP_FADD, OP_FSUB, OP_FMUL, OP_FDIV, OP_FMIN, OP_FMAX,
	/* floats to integer */
	OP_FLT, OP_FLE, OP_FEQ, OP_FNE, OP_TO_INT,
	/* either type: the first operand in an interval, and the second in a total */
	OP_ROWS_OR_TOTAL,
};

int64_t tally_wide_mul_div(int64_t a, int64_t b, int64_t c);

static inline enum gputally_type tally_result_type(enum op op)
{
	return op >= OP_TO_FLOAT && op <= OP_FMAX ? GPUTALLY_TYPE_FLOAT : GPUTALLY_TYPE_INT;
}

static inline int64_t apply_to_ints(enum op op, int64_t a, int64_t b, int64_t c)
{
	int64_t result;

	if (a == INT_NA || b == INT_NA)
		return INT_NA;
	switch (op) {
	case OP_ADD:
		return __builtin_add_overflow(a, b, &result) ? INT_NA : result;
	case OP_SUB:
		return __builtin_sub_overflow(a, b, &result) ? INT_NA : result;
	case OP_MUL:
		return __builtin_mul_overflow(a, b, &result) ? INT_NA : result;
	case OP_DIV:
		return b ? a / b : INT_NA;
	case OP_MUL_DIV:
		if (!c || c == INT_NA)
			return INT_NA;
		if (__builtin_mul_overflow(a, b, &result) || result == INT_NA)
			return tally_wide_mul_div(a, b, c);
		return result / c;
	case OP_MIN:
		return a < b ? a : b;
	case OP_MAX:
		return a > b ? a : b;
	case OP_AND:
		return a & b;
	case OP_OR:
		return a | b;
	case OP_SHL:
		if (b < 0 || b > 62)
			return INT_NA;
		return __builtin_mul_overflow(a, 1LL << b, &result) ? INT_NA : result;
	case OP_SHR:
		return b < 0 || b > 63 ? INT_NA : a >> b;
	case OP_LT:
		return a < b;
	case OP_LE:
		return a <= b;
	case OP_EQ:
		return a == b;
	default:
		return a != b;
	}
}

static inline double apply_to_floats(enum op op, double a, double b)
{
	double result;

	switch (op) {
	case OP_FADD:
		result = a + b;
		break;
	case OP_FSUB:
		result = a - b;
		break;
	case OP_FMUL:
		result = a * b;
		break;
	case OP_FDIV:
		result = a / b;
		break;
	case OP_FMIN:
		return a < b || isnan(a) ? a : b;
	default:
		return a > b || isnan(a) ? a : b;
	}
	/* Or 1 / (1 / 0) would be 0. Adding 0 turns -0 into 0. */
	return isfinite(result) ? result + 0.0 : NAN;
}

static inline int64_t floats_to_int(enum op op, double a, double b)
{
	if (isnan(a) || isnan(b))
		return INT_NA;
	switch (op) {
	case OP_FLT:
		return a < b;
	case OP_FLE:
		return a <= b;
	case OP_FEQ:
		return a == b;
	case OP_FNE:
		return a != b;
	default:
		return a > -0x1p63 && a < 0x1p63 ? (int64_t)a : INT_NA;
	}
}

/* An operand that @op does not have repeats the first. */
static inline __attribute__((always_inline)) union gputally_value
tally_apply(enum op op, union gputally_value a, union gputally_value b, union gputally_value c)
{
	union gputally_value result;

	if (op == OP_ROWS_OR_TOTAL)
		result = a;
	else if (op < OP_TO_FLOAT)
		result.as_int = apply_to_ints(op, a.as_int, b.as_int, c.as_int);
	else if (op == OP_TO_FLOAT)
		result.as_float = a.as_int == INT_NA ? NAN : (double)a.as_int;
	else if (op <= OP_FMAX)
		result.as_float = apply_to_floats(op, a.as_float, b.as_float);
	else
		result.as_int = floats_to_int(op, a.as_float, b.as_float);
	return result;
}

#endif
