// SPDX-License-Identifier: MIT
/* The times at which the intervals of a batch begin and end. */
#include "calc.h"

/* The shortest time that is whole in both ticks and nanoseconds keeps the products small. */
void tally_times_init(struct gputally_calc *calc)
{
	uint64_t common = NSEC_PER_SEC;

	for (uint64_t rest = calc->timestamp_hz, next; rest; common = rest, rest = next)
		next = common % rest;
	calc->beat_ticks = calc->timestamp_hz / common;
	calc->beat_ns = NSEC_PER_SEC / common;
}

/*
 * The ticks of as many of @reports as plainly go on from the last: they are not blank,
 * and their gaps are short. That is nearly all, and spares them the other checks.
 */
size_t tally_times_scan(const struct gputally_calc *calc, const uint8_t *reports, size_t count,
			union gputally_value *ticks)
{
	const struct counter_run *timestamp = &calc->format->runs[TIMESTAMP_COUNTER];
	uint32_t longest = calc->safe_gap_ticks < INT32_MAX ? calc->safe_gap_ticks : INT32_MAX;
	uint32_t last = tally_load32(calc->previous + timestamp->low_offset);
	const uint8_t *at = reports + timestamp->low_offset;
	size_t size = calc->format->report_size, row;

	if (timestamp->bits != 32)
		return 0;
	for (row = 0; row < count; row++, at += size) {
		uint32_t now = tally_load32(at);

		if (!now || now - last > longest)
			break;
		ticks[row].as_int = now - last;
		last = now;
	}
	return row;
}

/* Moves time on to the end of the last row. */
void tally_times_advance(struct gputally_calc *calc, const union gputally_value *ticks, size_t rows)
{
	uint64_t start = calc->previous_time - calc->first_time, beats = start / calc->beat_ticks;
	uint64_t *ends = calc->edges_ns + 1, base = beats * calc->beat_ticks, end = start - base;

	calc->edges_ns[0] = tally_ticks_to_ns(calc, start);
#pragma GCC unroll 8
	for (size_t row = 0; row < rows; row++) {
		end += ticks[row].as_int;
		ends[row] = end;
	}
	calc->previous_time = calc->first_time + base + end;

	if (calc->path && rows >= LEAST_VECTOR_ROWS && base + end >= start &&
	    (double)end * (double)calc->beat_ns < SMALL_LIMIT) {
		calc->path->rescale(ends, rows, (double)calc->beat_ns, (double)calc->beat_ticks,
				    beats * calc->beat_ns);
		return;
	}
	for (size_t row = 0; row < rows; row++)
		ends[row] = tally_ticks_to_ns(calc, base + ends[row]);
}
