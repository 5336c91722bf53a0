/* SPDX-License-Identifier: MIT */
/*
 * From reports to columns. Reports are subtracted as they lie, a strip of words at
 * a time, and the differences of LANES rows are then transposed in pairs of words.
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

/* A strip on its way down the reports. */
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
	look_ahead(&scan->ahead);
}

/* Fills LANES rows from @row on, of which the first @count have a report. */
static inline SIMD void scan_block(struct scan *scan, union gputally_value *const *columns,
				   size_t row, ptrdiff_t count, bool has_high)
{
	vu64 pairs[LANES];

#pragma GCC unroll 8
	for (int i = 0; i < LANES; i++) {
		if (i < count)
			scan_report(scan, has_high);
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
		.min = row ? *(vu32 *)strip->min : ~(vu32){},
		.max = row ? *(vu32 *)strip->max : (vu32){},
		.carries = row ? *(vu32 *)strip->carries :
				 bytes_to_words(before + strip->high_offset),
		.excess = row ? *(vu32 *)strip->excess : (vu32){},
	};

	for (; strip->high_offset && row + LANES <= end; row += LANES)
		scan_block(&scan, columns, row, LANES, true);
	for (; row + LANES <= end; row += LANES)
		scan_block(&scan, columns, row, LANES, false);
	for (; row < end || row % WORDS; row += LANES)
		scan_block(&scan, columns, row, (ptrdiff_t)(end - row), true);

	ahead->next = scan.ahead.next;
	*(vu32 *)strip->min = scan.min;
	*(vu32 *)strip->max = scan.max;
	*(vu32 *)strip->carries = scan.carries;
	*(vu32 *)strip->excess = scan.excess;
}

static inline SIMD void decode(struct strip *strips, size_t count, const struct reports *reports,
			       struct lookahead *ahead)
{
	for (size_t row = 0; row < reports->rows; row += TILE_ROWS) {
		size_t end = row + TILE_ROWS < reports->rows ? row + TILE_ROWS : reports->rows;

		for (size_t i = 0; i < count; i++)
			scan_tile(&strips[i], reports, row, end, ahead);
	}
}

#endif
