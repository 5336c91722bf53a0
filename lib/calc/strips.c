// SPDX-License-Identifier: MIT
/* Decoding the counters of 32 and 40 bits by the vector, in strips that run down the reports. */
#include <stdlib.h>

#include "calc.h"

static struct counter_place place_of(const struct gputally_calc *calc, const struct step *step)
{
	return tally_format_place(calc->format, (int)step->node->value.as_int);
}

static bool join(struct strip *strip, struct step *step, const struct gputally_calc *calc)
{
	struct counter_place place = place_of(calc, step);
	unsigned int word = (place.low_offset - strip->offset) / sizeof(uint32_t);
	unsigned int high_offset = place.high_offset - word, words = calc->path->words;

	if (word >= words)
		return false;
	if (place.bits == 40) {
		if (place.high_offset <= word || high_offset + words > calc->format->report_size ||
		    (strip->high_offset && strip->high_offset != high_offset))
			return false;
		strip->high_offset = high_offset;
	}
	step->strip = strip;
	step->word = word;
	step->has_fifth_byte = place.bits == 40;
	strip->columns[word] = step->column;
	return true;
}

static void add_to_strips(struct gputally_calc *calc, struct step *step, unsigned int offset)
{
	unsigned int last_offset = calc->format->report_size - calc->path->words * sizeof(uint32_t);
	struct strip *new = &calc->strips[calc->strip_count];

	if (calc->strip_count && join(new - 1, step, calc))
		return;
	*new = (struct strip){ offset < last_offset ? offset : last_offset };
	for (size_t i = 0; i < ARRAY_SIZE(new->columns); i++)
		new->columns[i] = calc->storage->rows;
	calc->strip_count += join(new, step, calc);
}

/* Taking the counters from the front of the report to its back makes the fewest strips. */
int tally_strips_init(struct gputally_calc *calc)
{
	size_t words = calc->format->report_size / sizeof(uint32_t), count = 0;
	struct step **step_at = calloc(words, sizeof(struct step *));

	if (!step_at)
		return -ENOMEM;
	for (size_t i = 0; words >= MAX_WORDS && i < calc->counter_count; i++) {
		struct counter_place place = place_of(calc, calc->counters[i]);

		if (place.bits == 32 || place.bits == 40) {
			step_at[place.low_offset / sizeof(uint32_t)] = calc->counters[i];
			count++;
		}
	}
	calc->strips = aligned_alloc(CACHE_LINE, (count + 1) * sizeof(*calc->strips));
	for (size_t i = 0; calc->strips && i < words; i++)
		if (step_at[i])
			add_to_strips(calc, step_at[i], i * sizeof(uint32_t));
	free(step_at);
	return calc->strips ? 0 : -ENOMEM;
}

/* False if the strip did not decode it, or if it grew by 2^32 in one interval. */
static bool take_from_strip(struct step *step, const struct reports *reports)
{
	const uint8_t *last = reports->first + (reports->rows - 1) * reports->size;
	const struct strip *strip = step->strip;
	unsigned int word = step->word, offset;
	int64_t wraps;

	if (!strip || (step->has_fifth_byte && (uint8_t)strip->excess[word]))
		return false;
	offset = strip->offset + word * sizeof(uint32_t);
	wraps = strip->carries[word] - reports->previous[strip->high_offset + word];
	step->sum = (wraps << 32) + tally_load32(last + offset) -
		    tally_load32(reports->previous + offset);
	step->range = (struct range){ strip->min[word], strip->max[word] };
	step->is_small = true;
	return true;
}

/* Fills in the counters' columns and ranges. */
void tally_strips_decode(struct gputally_calc *calc, const struct reports *reports,
			 struct lookahead *ahead)
{
	calc->path->decode(calc->strips, calc->strip_count, reports, ahead);
	for (size_t i = 0; i < calc->counter_count; i++) {
		struct step *step = calc->counters[i];

		step->has_sum = take_from_strip(step, reports);
		if (step->has_sum)
			continue;
		tally_format_deltas(calc->format, (int)step->node->value.as_int, reports->previous,
				    reports->first, reports->rows, step->column);
		tally_ranged_survey(step, reports->rows);
	}
}
