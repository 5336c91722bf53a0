// SPDX-License-Identifier: MIT
/*
 * Decoding the counters with vector code. A strip is one vector's worth of neighbouring words or
 * longs, at the same offset in every report. Each lane of a strip fills one column.
 *
 * Counters of more than 32 bits can be decoded faster as long as they grow by less than 2^32 in
 * an interval. So a plan has two decoders, and the last batch says which to try.
 */
#include <stdlib.h>

#include "plan.h"

/* A counter of 48 bits that seems to grow by this much has wrapped or been reset. */
#define GROWTH_LIMIT	(1ULL << 47)
/* Less than a word can hold, so that the decoders do not take turns. */
#define FAST_GROWTH	0x1p31

/* Where a decoder has a counter. */
struct seat {
	const struct strip *strip;	/* NULL if the counter is in none */
	unsigned int lane;
	struct counter_place place;
};

static unsigned int lane_size(enum strip_kind kind)
{
	return kind == STRIP_WORDS || kind == STRIP_JOINED ? sizeof(uint32_t) : sizeof(uint64_t);
}

/* Gives @seat a lane of @strip, if its counter lies within the strip's reach. */
static bool join(struct strip *strip, struct seat *seat, const struct plan *plan)
{
	const struct counter_place *place = &seat->place;
	unsigned int lanes = plan->path->words / (strip->kind == STRIP_WORDS ? 1 : 2);
	unsigned int lane = (place->low_offset - strip->offset) / lane_size(strip->kind);
	unsigned int high_offset = place->high_offset - lane;

	if (lane >= lanes)
		return false;
	if (place->bits == 40) {
		if (place->high_offset <= lane || high_offset + lanes > plan->format.report_size ||
		    (strip->high_offset && strip->high_offset != high_offset))
			return false;
		strip->high_offset = high_offset;
	}
	seat->strip = strip;
	seat->lane = lane;
	return true;
}

/* @open is the latest strip of @kind, if there is one. Returns the strip of @seat, or NULL. */
static struct strip *find_strip(struct decoder *decoder, struct strip *open, enum strip_kind kind,
				struct seat *seat, const struct plan *plan)
{
	unsigned int last_offset = plan->format.report_size - plan->path->words * sizeof(uint32_t);
	struct strip *new = &decoder->strips[decoder->strip_count];
	unsigned int offset = seat->place.low_offset;

	if (open && join(open, seat, plan))
		return open;
	*new = (struct strip){ kind, offset < last_offset ? offset : last_offset };
	for (size_t i = 0; i < ARRAY_SIZE(new->columns); i++)
		new->columns[i] = plan->storage[COLUMN_WASTE].rows;
	if (!join(new, seat, plan))
		return NULL;
	decoder->strip_count++;
	return new;
}

static enum strip_kind kind_for(unsigned int bits, bool grows_fast)
{
	if (bits == 32 || bits == 40)
		return bits == 40 && grows_fast ? STRIP_JOINED : STRIP_WORDS;
	return grows_fast ? STRIP_LONGS : STRIP_SLOW_LONGS;
}

/* Taking the counters from the front of the report to its back makes the fewest strips. */
static int decoder_init(struct plan *plan, bool grows_fast)
{
	size_t words = plan->format.report_size / sizeof(uint32_t), count = plan->counter_count;
	struct seat **seat_at = calloc(words, sizeof(struct seat *));
	struct decoder *decoder = &plan->decoders[grows_fast];
	struct strip *open[STRIP_KINDS] = {};

	decoder->seats = calloc(count + 1, sizeof(*decoder->seats));
	decoder->strips = aligned_alloc(CACHE_LINE, (count + 1) * sizeof(*decoder->strips));
	if (!seat_at || !decoder->seats || !decoder->strips) {
		free(seat_at);
		return -ENOMEM;
	}
	for (size_t i = 0; i < count; i++) {
		struct seat *seat = &decoder->seats[i];

		seat->place = tally_format_place(&plan->format,
						 (int)plan->counters[i]->node->value.as_int);
		seat_at[seat->place.low_offset / sizeof(uint32_t)] = seat;
	}
	for (size_t i = 0; words >= plan->path->words && i < words; i++) {
		struct seat *seat = seat_at[i];
		enum strip_kind kind;

		if (!seat)
			continue;
		kind = kind_for(seat->place.bits, grows_fast);
		open[kind] = find_strip(decoder, open[kind], kind, seat, plan);
		if (open[kind])
			open[kind]->columns[seat->lane] =
				plan->counters[seat - decoder->seats]->column;
	}
	free(seat_at);
	return 0;
}

int tally_strips_init(struct plan *plan)
{
	return decoder_init(plan, false) ?: decoder_init(plan, true);
}

void tally_strips_fini(struct plan *plan)
{
	for (size_t i = 0; i < ARRAY_SIZE(plan->decoders); i++) {
		free(plan->decoders[i].strips);
		free(plan->decoders[i].seats);
	}
}

/* Whether a counter has grown by 2^32, in a strip that cannot take that. */
static bool has_outgrown(const struct seat *seat)
{
	const struct strip *strip = seat->strip;

	if (strip && strip->kind == STRIP_WORDS)
		return seat->place.bits == 40 && (uint8_t)strip->excess.words[seat->lane];
	return strip && strip->kind == STRIP_SLOW_LONGS &&
	       strip->max.longs[seat->lane] > UINT32_MAX;
}

static void take_word(struct step *step, const struct seat *seat, const uint8_t *previous,
		      const uint8_t *last)
{
	const struct strip *strip = seat->strip;
	unsigned int lane = seat->lane, offset = seat->place.low_offset;
	int64_t wraps = strip->total.words[lane] - previous[strip->high_offset + lane];

	step->sum = (wraps << 32) + tally_load32(last + offset) - tally_load32(previous + offset);
	step->range = (struct range){ strip->min.words[lane], strip->max.words[lane] };
}

/* Returns false if the counter fell, leapt or saturated, which the scalar code must judge. */
static bool take_long(struct step *step, const struct seat *seat, const uint8_t *previous,
		      const uint8_t *last)
{
	const struct strip *strip = seat->strip;
	unsigned int lane = seat->lane;

	if (strip->kind == STRIP_JOINED) {
		step->sum = (int64_t)strip->total.longs[lane];
	} else {
		uint64_t start = tally_load64(previous + seat->place.low_offset);
		uint64_t end = tally_load64(last + seat->place.low_offset);

		if (strip->excess.longs[lane] >= GROWTH_LIMIT ||
		    (seat->place.bits == SATURATING && (end >= UINT32_MAX || start > end)))
			return false;
		step->sum = (int64_t)(end - start);
	}
	step->range = (struct range){ (double)(int64_t)strip->min.longs[lane],
				      (double)(int64_t)strip->max.longs[lane] };
	return true;
}

/* Gives @step its sum and range, and its column too if its strip could not. */
static void take_counter(struct step *step, const struct seat *seat, const struct plan *plan,
			 const struct reports *reports)
{
	const uint8_t *last = reports->first + (reports->rows - 1) * reports->size;

	step->is_small = true;
	step->has_sum = seat->strip;
	if (seat->strip && seat->strip->kind == STRIP_WORDS)
		take_word(step, seat, reports->previous, last);
	else if (seat->strip)
		step->has_sum = take_long(step, seat, reports->previous, last);
	if (step->has_sum)
		return;
	tally_format_deltas(&plan->format, (int)step->node->value.as_int, reports->previous,
			    reports->first, reports->rows, step->column);
	tally_ranged_survey(step, reports->rows);
}

static const struct decoder *decode(struct plan *plan, const struct reports *reports)
{
	const struct decoder *decoder = &plan->decoders[plan->grows_fast];

	plan->path->decode(decoder->strips, decoder->strip_count, reports);
	return decoder;
}

/* Fills in the counters' columns and ranges. Returns the largest value; infinity if any is n/a. */
double tally_strips_decode(struct plan *plan, const struct reports *reports)
{
	const struct decoder *decoder = decode(plan, reports);
	double largest = 0;

	for (size_t i = 0; !plan->grows_fast && i < plan->counter_count; i++) {
		plan->grows_fast = has_outgrown(&decoder->seats[i]);
		if (plan->grows_fast)
			decoder = decode(plan, reports);
	}
	plan->grows_fast = false;
	for (size_t i = 0; i < plan->counter_count; i++) {
		const struct seat *seat = &decoder->seats[i];
		struct step *step = plan->counters[i];

		take_counter(step, seat, plan, reports);
		plan->grows_fast |= seat->place.bits != 32 && step->range.max >= FAST_GROWTH;
		if (step->range.has_na)
			largest = INFINITY;
		largest = step->range.max > largest ? step->range.max : largest;
	}
	return largest;
}
