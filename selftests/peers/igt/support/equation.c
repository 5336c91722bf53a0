// SPDX-License-Identifier: MIT
/* Postfix equations with IGT's conversions, noting each point at which IGT's answer goes astray. */
#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "vendor.h"

#define MAX_TOKENS	128
#define CORES_PER_SLICE	4

enum operation {
	UADD, USUB, UMUL, UDIV, UMIN, AND, LEFT, RIGHT, UGT, UGTE, ULT, ULTE, BOTH,
	FADD, FSUB, FMUL, FDIV, FMAX,
	READ, NUMBER, COUNTER,
};

static const char *const operators[] = {
	"UADD", "USUB", "UMUL", "UDIV", "UMIN", "AND", "<<", ">>", "UGT", "UGTE", "ULT", "ULTE",
	"&&", "FADD", "FSUB", "FMUL", "FDIV", "FMAX", "READ",
};

struct equation {
	int count;
	struct token {
		enum operation operation;
		struct number number;	/* or the index of a counter or bank */
	} tokens[MAX_TOKENS];
};

bool names_unlearnable_constant(const char *text, const struct chip *chip)
{
	static const struct {
		const char *name, *chips;
	} unlearnable[] = {
		{ "$L3BankTotalCount", "lnl bmg ptl" },
		{ "$L3NodeTotalCount", "lnl bmg ptl" },
		{ "$SqidiTotalCount", "lnl bmg ptl" },
		{ "$ComputeEngineTotalCount", "lnl bmg ptl" },
		{ "$CopyEngineTotalCount", "lnl bmg ptl" },
		{ "$EuSlicesTotalCount", "pvc" },
	};

	for (size_t i = 0; i < COUNT_OF(unlearnable); i++)
		if (strstr(text, unlearnable[i].name) && strstr(unlearnable[i].chips, chip->name))
			return true;
	return false;
}

static uint64_t constant(const char *name, const struct recorder *gpu)
{
	const struct chip *chip = gpu->chip;
	int per_slice = chip->version < 125 ? chip->subslices :
			chip->version < 300 ? CORES_PER_SLICE : 6;
	int stride = chip->version < 110 ? 3 : chip->version < 125 ? 8 : per_slice;
	int units = __builtin_popcountll(gpu->units), slice, core;
	int eus = units * chip->eus - gpu->fused_eus;
	uint64_t slices = 0, subslices = 0;
	char key[64];

	for (int unit = 0; unit < 64; unit++) {
		if (gpu->units >> unit & 1) {
			slices |= 1ULL << unit / per_slice;
			subslices |= 1ULL << (unit / per_slice * stride + unit % per_slice);
		}
	}
	int slice_count = gpu->has_igts_constants ? 1 : __builtin_popcountll(slices);
	const struct {
		const char *names;
		uint64_t value;
	} constants[] = {
		{ "$GpuTimestampFrequency ", gpu->timestamp_hz },
		{ "$GpuMaxFrequency ", MAX_HZ },
		{ "$SkuRevisionId ", gpu->revision },
		{ "$QueryMode ", 0 },
		{ "$EuCoresTotalCount $VectorEngineTotalCount ", eus },
		{ "$EuThreadsCount $VectorEngineThreadsCount ",
		  gpu->has_igts_constants ? 7 : chip->threads },
		{ "$EuSlicesTotalCount $SliceTotalCount $GeometryPipeTotalCount ", slice_count },
		{ "$EuSubslicesTotalCount $XeCoreTotalCount ", units },
		{ "$DepthPipeTotalCount $ColorPipeTotalCount ", 2 * slice_count },
		{ "$SliceMask ", slices },
		{ "$SubsliceMask $DualSubsliceMask $XeCoreMask ", subslices },
	};

	snprintf(key, sizeof(key), "%s ", name);
	for (size_t i = 0; i < COUNT_OF(constants); i++)
		if (strstr(constants[i].names, key))
			return constants[i].value;
	if (sscanf(name, "$GtXeCore%d", &core) == 1)
		return subslices >> core & 1;
	if (sscanf(name, "$GtSlice%dXeCore%d", &slice, &core) == 2)
		return subslices >> (slice * CORES_PER_SLICE + core) & 1;
	if (sscanf(name, "$GtSlice%d", &slice) == 1)
		return slices >> slice & 1;
	errx(1, "the tests do not know %s", name);
}

static struct token parse(const char *word, const struct vendor_set *set, int known,
			  const struct recorder *gpu)
{
	for (size_t i = 0; i < COUNT_OF(operators); i++)
		if (!strcmp(word, operators[i]))
			return (struct token){ i };
	for (int i = 0; i < BANKS; i++)
		if (!strcmp(word, bank_names[i]))
			return (struct token){ NUMBER, { .whole = i } };
	for (int i = 0; *word == '$' && i < known; i++)
		if (!strcmp(word + 1, attribute(&set->counters[i], "symbol_name")))
			return (struct token){ COUNTER, { .whole = i } };

	/* No report has it, and the metrics that read it are all absent from streams. */
	if (!strcmp(word, "PERFCNT") || names_unlearnable_constant(word, gpu->chip))
		return (struct token){ NUMBER, { .events = LACKED_CONSTANT, .whole = 1 } };
	if (!strcmp(word, "true"))
		return (struct token){ NUMBER, { .whole = 1 } };
	return (struct token){ NUMBER, { .whole = isdigit(*word) ? strtoull(word, NULL, 0) :
								   constant(word, gpu) } };
}

struct equation *equation_new(const char *text, const struct vendor_set *set, int known,
			      const struct recorder *gpu)
{
	struct equation *equation = calloc(1, sizeof(*equation));
	char *copy = strdup(text), *rest = copy, *word;

	while ((word = strtok_r(rest, " ", &rest))) {
		if (equation->count == MAX_TOKENS)
			errx(1, "an equation is too long");
		equation->tokens[equation->count++] = parse(word, set, known, gpu);
	}
	free(copy);
	return equation;
}

static struct number integer(__int128 whole, unsigned int events)
{
	if (whole < 0)
		events |= WENT_NEGATIVE;
	if (whole > UINT64_MAX || whole < INT64_MIN)
		events |= PASSED_64_BITS;
	return (struct number){ .events = events, .whole = whole };
}

struct number convert(struct number number, bool to_float)
{
	if (number.is_float == to_float)
		return number;
	if (to_float)
		return (struct number){ true, number.events, .real = number.whole };
	return integer(number.real, number.events);
}

static struct number in_integers(enum operation operation, __int128 a, __int128 b,
				 unsigned int events)
{
	switch (operation) {
	case UADD: case FADD:
		return integer(a + b, events);
	case USUB: case FSUB:
		return integer(a - b, events);
	case UMUL: case FMUL:
		return integer(a * b, events);
	case UDIV:
		return b ? integer(a / b, events) : integer(0, events | DIVIDED_BY_ZERO);
	case UMIN:
		return integer(a < b ? a : b, events);
	case AND:
		return integer(a & b, events);
	case LEFT:
		return integer(a * ((__int128)1 << b), events);
	case RIGHT:
		return integer(a >> b, events);
	case UGT:
		return integer(a > b, events);
	case UGTE:
		return integer(a >= b, events);
	case ULT:
		return integer(a < b, events);
	case ULTE:
		return integer(a <= b, events);
	default:
		return integer(a && b, events);
	}
}

static struct number in_doubles(enum operation operation, double a, double b, unsigned int events)
{
	switch (operation) {
	case UADD: case FADD:
		return (struct number){ true, events, .real = a + b };
	case USUB: case FSUB:
		return (struct number){ true, events, .real = a - b };
	case UMUL: case FMUL:
		return (struct number){ true, events, .real = a * b };
	case FDIV:
		return b ? (struct number){ true, events, .real = a / b } :
			   (struct number){ true, events | DIVIDED_BY_ZERO };
	case UMIN:
		return (struct number){ true, events, .real = a < b ? a : b };
	case FMAX:
		return (struct number){ true, events, .real = a > b ? a : b };
	default:
		errx(1, "the tests cannot apply %s to a double", operators[operation]);
	}
}

/* As in C, the operands decide how it is done. The operator's name only types the result. */
static struct number apply(enum operation operation, struct number a, struct number b)
{
	bool doubles = operation != UDIV && (a.is_float || b.is_float || operation >= FDIV);
	unsigned int events;

	a = convert(a, doubles);
	b = convert(b, doubles);
	events = a.events | b.events;
	return convert(doubles ? in_doubles(operation, a.real, b.real, events) :
				 in_integers(operation, a.whole, b.whole, events),
		       operation >= FADD);
}

struct number equation_value(const struct equation *equation, uint64_t growth[BANKS][BANK_SIZE],
			     const struct number *counters)
{
	struct number stack[MAX_TOKENS], *top = stack;

	for (int i = 0; i < equation->count; i++) {
		const struct token *token = &equation->tokens[i];

		if (token->operation == NUMBER) {
			*++top = token->number;
		} else if (token->operation == COUNTER) {
			*++top = counters[token->number.whole];
		} else if (token->operation == READ) {
			top--;
			top->whole = growth[top[0].whole][top[1].whole];
		} else {
			top--;
			*top = apply(token->operation, top[0], top[1]);
		}
	}
	return *top;
}
