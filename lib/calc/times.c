// SPDX-License-Identifier: MIT
/* The times at which the intervals of a batch begin and end. */
#include "calc.h"

/* The shortest time that is whole in both ticks and nanoseconds keeps the products small. */
void tally_times_init(struct plan *plan)
{
	uint64_t common = NSEC_PER_SEC;

	for (uint64_t rest = plan->timestamp_hz, next; rest; common = rest, rest = next)
		next = common % rest;
	plan->beat_ticks = plan->timestamp_hz / common;
	plan->beat_ns = NSEC_PER_SEC / common;
}

/*
 * The fast path for time. Fills in @ticks, the length of each interval, for as long as the
 * reports are not blank and follow each other closely, and returns how many did. Nearly all
 * reports do, and so skip the slower checks of measure() in intervals.c.
 */
size_t tally_times_scan(const struct gputally_calc *calc, const uint8_t *reports, size_t count,
			union gputally_value *ticks)
{
	const struct plan *plan = &calc->plan;
	const struct counter_run *timestamp = &plan->format.runs[TIMESTAMP_COUNTER];
	uint64_t longest = plan->safe_gap_ticks < INT32_MAX ? plan->safe_gap_ticks : INT32_MAX;
	uint64_t mask = UINT64_MAX >> (64 - timestamp->bits);
	uint64_t last = tally_load64(calc->position.previous + timestamp->low_offset);
	const uint8_t *at = reports + timestamp->low_offset;
	size_t size = plan->format.report_size, row;

	for (row = 0; row < count; row++, at += size) {
		uint64_t now = tally_load64(at), length = (now - last) & mask;

		if (!(uint32_t)now || length > longest)
			break;
		ticks[row].as_int = (int64_t)length;
		last = now;
	}
	return row;
}

/* Fills in the batch's start and end times, and moves the position on to the last row's end. */
void tally_times_advance(struct gputally_calc *calc, const union gputally_value *ticks, size_t rows)
{
	struct position *position = &calc->position;
	const struct plan *plan = &calc->plan;
	uint64_t start = position->previous_time - position->first_time;
	uint64_t beats = start / plan->beat_ticks;
	uint64_t *ends = calc->edges_ns + 1, base = beats * plan->beat_ticks, end = start - base;

	calc->edges_ns[0] = tally_ticks_to_ns(plan, start);
#pragma GCC unroll 8
	for (size_t row = 0; row < rows; row++) {
		end += ticks[row].as_int;
		ends[row] = end;
	}
	position->previous_time = position->first_time + base + end;

	if (plan->path && rows >= LEAST_VECTOR_ROWS && base + end >= start &&
	    (double)end * (double)plan->beat_ns < SMALL_LIMIT) {
		plan->path->rescale(ends, rows, (double)plan->beat_ns, (double)plan->beat_ticks,
				    beats * plan->beat_ns);
		return;
	}
	for (size_t row = 0; row < rows; row++)
		ends[row] = tally_ticks_to_ns(plan, base + ends[row]);
}
