/* SPDX-License-Identifier: MIT */
/*
 * From reports to columns. Reports are subtracted as they lie, a strip at a time, and the
 * differences of LANES rows are then transposed, as longs or as pairs of words.
 */
#ifndef TALLY_DECODE_H
#define TALLY_DECODE_H

#include "lanes.h"

/* So many reports stay in the first cache while each strip passes over them. */
#define TILE_ROWS	32

/* In each square of 2 * @size lanes, swaps the two quarters that are off the diagonal. */
static inline SIMD void swap_quarters(vu64 rows[LANES], unsigned int size)
{
	vu64 choices = lane_numbers + (lane_numbers & size) / size * (LANES - size);

#pragma GCC unroll 8
	for (unsigned int i = 0; i < LANES / 2; i++) {
		unsigned int top = i / size * 2 * size + i % size;
		vu64 a = rows[top], b = rows[top + size];

		rows[top] = shuffle(a, b, choices);
		rows[top + size] = shuffle(a, b, choices + size);
	}
}

static inline SIMD void transpose(vu64 rows[LANES])
{
	swap_quarters(rows, 1);
	if (LANES > 2)
		swap_quarters(rows, 2);
	if (LANES > 4)
		swap_quarters(rows, 4);
}

/* A strip of words on its way down the reports. */
struct scan {
	const uint8_t *next;
	ptrdiff_t to_high;
	size_t size;
	struct lookahead ahead;
	vu32 low, delta;
	vu32 min, max, carries, excess;
};

static inline SIMD void scan_report(struct scan *scan, bool has_high)
{
	vu32 low = *(const vu32 *)scan->next;

	scan->carries -= (vu32)(low < scan->low);	/* true is -1 */
	scan->delta = low - scan->low;
	scan->low = low;
	scan->min = lower_words(scan->min, scan->delta);
	scan->max = higher_words(scan->max, scan->delta);
	if (has_high)
		scan->excess |= scan->carries ^ bytes_to_words(scan->next + scan->to_high);
	scan->next += scan->size;
}

/* Fills LANES rows from @row on. */
static inline SIMD void scan_block(struct scan *scan, union gputally_value *const *columns,
				   size_t row, bool has_high)
{
	vu64 pairs[LANES];

#pragma GCC unroll 8
	for (int i = 0; i < LANES; i++) {
		scan_report(scan, has_high);
		if (i % 2)
			look_ahead(&scan->ahead);
		pairs[i] = (vu64)scan->delta;
	}
	transpose(pairs);
#pragma GCC unroll 8
	for (int i = 0; i < LANES; i++) {
		*(vu64 *)(columns[2 * i] + row) = pairs[i] & UINT32_MAX;
		*(vu64 *)(columns[2 * i + 1] + row) = pairs[i] >> 32;
	}
}

static inline SIMD void scan_tile(struct strip *strip, const struct reports *reports, size_t row,
				  size_t end, struct lookahead *ahead)
{
	const size_t size = reports->size;
	const uint8_t *before = row ? reports->first + (row - 1) * size : reports->previous;
	union gputally_value *const *columns = strip->columns;
	struct scan scan = {
		.next = reports->first + row * size + strip->offset,
		.to_high = (ptrdiff_t)strip->high_offset - (ptrdiff_t)strip->offset,
		.size = size,
		.ahead = *ahead,
		.low = *(const vu32 *)(before + strip->offset),
		.min = row ? *(vu32 *)strip->min.words : ~(vu32){},
		.max = row ? *(vu32 *)strip->max.words : (vu32){},
		.carries = row ? *(vu32 *)strip->total.words :
				 bytes_to_words(before + strip->high_offset),
		.excess = row ? *(vu32 *)strip->excess.words : (vu32){},
	};

	for (; strip->high_offset && row + LANES <= end; row += LANES)
		scan_block(&scan, columns, row, true);
	for (; row + LANES <= end; row += LANES)
		scan_block(&scan, columns, row, false);
	/* The last rows go one by one, and the very last is repeated. */
	for (; row < end || row % WORDS; row++) {
		uint32_t deltas[WORDS];

		if (row < end)
			scan_report(&scan, true);
		*(vu32 *)deltas = scan.delta;
		for (int i = 0; i < WORDS; i++)
			columns[i][row].as_int = deltas[i];
	}

	ahead->next = scan.ahead.next;
	*(vu32 *)strip->min.words = scan.min;
	*(vu32 *)strip->max.words = scan.max;
	*(vu32 *)strip->total.words = scan.carries;
	*(vu32 *)strip->excess.words = scan.excess;
}

/* With the bits of this double set, a long below 2^52 can be compared as a double. */
#define ORDER_BIAS	0x1p52
#define JOINED_MASK	((1ULL << 40) - 1)

/* The same for a strip of longs. In a slow strip, @min and @max compare each word by itself. */
struct long_scan {
	const uint8_t *next;
	ptrdiff_t to_high;
	size_t size;
	struct lookahead ahead;
	vu64 last, delta;
	vu64 min, max, total, excess;
};

static inline SIMD vu64 load_longs(const uint8_t *at, ptrdiff_t to_high, enum strip_kind kind)
{
	return kind == STRIP_JOINED ? join_bytes(at, at + to_high) : *(const vu64 *)at;
}

static inline SIMD void scan_long_report(struct long_scan *scan, enum strip_kind kind)
{
	vu64 now = load_longs(scan->next, scan->to_high, kind);
	vf64 biased;

	scan->delta = now - scan->last;
	scan->last = now;
	scan->next += scan->size;
	if (kind == STRIP_SLOW_LONGS) {
		scan->min = (vu64)lower_words((vu32)scan->min, (vu32)scan->delta);
		scan->max = (vu64)higher_words((vu32)scan->max, (vu32)scan->delta);
		return;
	}
	if (kind == STRIP_JOINED) {
		scan->delta &= JOINED_MASK;
		scan->total += scan->delta;
	} else {
		scan->excess |= scan->delta;
	}
	biased = (vf64)(scan->delta | (vu64)all(ORDER_BIAS));
	scan->min = (vu64)lower((vf64)scan->min, biased);
	scan->max = (vu64)higher((vf64)scan->max, biased);
}

/* Fills whole blocks of LANES rows from @row on, and returns the row after them. */
static inline SIMD size_t scan_long_blocks(struct long_scan *scan, const struct strip *strip,
					   size_t row, size_t end, enum strip_kind kind)
{
	union gputally_value *columns[LANES];
	vu64 deltas[LANES];

#pragma GCC unroll 8
	for (int i = 0; i < LANES; i++)
		columns[i] = strip->columns[i];
	for (; row + LANES <= end; row += LANES) {
#pragma GCC unroll 8
		for (int i = 0; i < LANES; i++) {
			scan_long_report(scan, kind);
			if (i % 2)
				look_ahead(&scan->ahead);
			deltas[i] = scan->delta;
		}
		transpose(deltas);
#pragma GCC unroll 8
		for (int i = 0; i < LANES; i++)
			*(vu64 *)(columns[i] + row) = deltas[i];
	}
	return row;
}

static inline SIMD void scan_long_tile(struct strip *strip, const struct reports *reports,
				       size_t row, size_t end, struct lookahead *ahead)
{
	const size_t size = reports->size;
	const uint8_t *before = row ? reports->first + (row - 1) * size : reports->previous;
	const ptrdiff_t to_high = (ptrdiff_t)strip->high_offset - (ptrdiff_t)strip->offset;
	const enum strip_kind kind = strip->kind;
	const vu64 bias = (vu64)all(kind == STRIP_SLOW_LONGS ? 0 : ORDER_BIAS);
	const vu64 none = {}, largest = none + ((uint64_t)ORDER_BIAS - 1);
	struct long_scan scan = {
		.next = reports->first + row * size + strip->offset,
		.to_high = to_high,
		.size = size,
		.ahead = *ahead,
		.last = load_longs(before + strip->offset, to_high, kind),
		.min = row ? *(vu64 *)strip->min.longs : (vu64)largest,
		.max = row ? *(vu64 *)strip->max.longs : (vu64){},
		.total = row ? *(vu64 *)strip->total.longs : (vu64){},
		.excess = row ? *(vu64 *)strip->excess.longs : (vu64){},
	};

	scan.min |= bias;
	scan.max |= bias;
	if (kind == STRIP_SLOW_LONGS)
		row = scan_long_blocks(&scan, strip, row, end, STRIP_SLOW_LONGS);
	else if (kind == STRIP_JOINED)
		row = scan_long_blocks(&scan, strip, row, end, STRIP_JOINED);
	else
		row = scan_long_blocks(&scan, strip, row, end, STRIP_LONGS);
	for (; row < end || row % WORDS; row++) {
		if (row < end)
			scan_long_report(&scan, kind);
#pragma GCC unroll 8
		for (int i = 0; i < LANES; i++)
			strip->columns[i][row].as_int = (int64_t)scan.delta[i];
	}

	ahead->next = scan.ahead.next;
	*(vu64 *)strip->min.longs = scan.min ^ bias;
	*(vu64 *)strip->max.longs = scan.max ^ bias;
	*(vu64 *)strip->total.longs = scan.total;
	*(vu64 *)strip->excess.longs = scan.excess;
}

/* Each strip fetches its share of the next tile, a step for every two rows. */
static inline SIMD void decode(struct strip *strips, size_t count, const struct reports *reports)
{
	for (size_t row = 0; count && row < reports->rows; row += TILE_ROWS) {
		size_t end = row + TILE_ROWS < reports->rows ? row + TILE_ROWS : reports->rows;
		struct lookahead ahead = { reports->first + end * reports->size,
					   2 * reports->size / count };

		for (size_t i = 0; i < count; i++)
			if (strips[i].kind == STRIP_WORDS)
				scan_tile(&strips[i], reports, row, end, &ahead);
			else
				scan_long_tile(&strips[i], reports, row, end, &ahead);
	}
}

#endif
