// SPDX-License-Identifier: MIT
/*
 * Decoding the counters of 32 and 40 bits with vector code. A strip is one vector's worth of
 * neighbouring words, at the same offset in every report. Each word of a strip fills one column.
 */
#include <stdlib.h>

#include "plan.h"

static struct counter_place place_of(const struct plan *plan, const struct step *step)
{
	return tally_format_place(&plan->format, (int)step->node->value.as_int);
}

/* Makes @strip decode the counter of @step, if that counter lies within its reach. */
static bool join(struct strip *strip, struct step *step, const struct plan *plan)
{
	struct counter_place place = place_of(plan, step);
	unsigned int word = (place.low_offset - strip->offset) / sizeof(uint32_t);
	unsigned int high_offset = place.high_offset - word, words = plan->path->words;

	if (word >= words)
		return false;
	if (place.bits == 40) {
		if (place.high_offset <= word || high_offset + words > plan->format.report_size ||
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

static void add_to_strips(struct plan *plan, struct step *step, unsigned int offset)
{
	unsigned int last_offset = plan->format.report_size - plan->path->words * sizeof(uint32_t);
	struct strip *new = &plan->strips[plan->strip_count];

	if (plan->strip_count && join(new - 1, step, plan))
		return;
	*new = (struct strip){ offset < last_offset ? offset : last_offset };
	for (size_t i = 0; i < ARRAY_SIZE(new->columns); i++)
		new->columns[i] = plan->storage->rows;
	plan->strip_count += join(new, step, plan);
}

/* Taking the counters from the front of the report to its back makes the fewest strips. */
int tally_strips_init(struct plan *plan)
{
	size_t words = plan->format.report_size / sizeof(uint32_t), count = 0;
	struct step **step_at = calloc(words, sizeof(struct step *));

	if (!step_at)
		return -ENOMEM;
	for (size_t i = 0; words >= MAX_WORDS && i < plan->counter_count; i++) {
		struct counter_place place = place_of(plan, plan->counters[i]);

		if (place.bits == 32 || place.bits == 40) {
			step_at[place.low_offset / sizeof(uint32_t)] = plan->counters[i];
			count++;
		}
	}
	plan->strips = aligned_alloc(CACHE_LINE, (count + 1) * sizeof(*plan->strips));
	for (size_t i = 0; plan->strips && i < words; i++)
		if (step_at[i])
			add_to_strips(plan, step_at[i], i * sizeof(uint32_t));
	free(step_at);
	return plan->strips ? 0 : -ENOMEM;
}

/*
 * Takes a counter's sum and range from its strip. Returns false if the counter is in no strip,
 * or if it grew by 2^32 in one interval, which the strip's 32-bit differences cannot hold.
 */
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
void tally_strips_decode(struct plan *plan, const struct reports *reports,
			 struct lookahead *ahead)
{
	plan->path->decode(plan->strips, plan->strip_count, reports, ahead);
	for (size_t i = 0; i < plan->counter_count; i++) {
		struct step *step = plan->counters[i];

		step->has_sum = take_from_strip(step, reports);
		if (step->has_sum)
			continue;
		tally_format_deltas(&plan->format, (int)step->node->value.as_int, reports->previous,
				    reports->first, reports->rows, step->column);
		tally_ranged_survey(step, reports->rows);
	}
}
