// SPDX-License-Identifier: MIT
/*
 * Spans. A span keeps a copy of the running totals at its start, and its result is how much they
 * have grown by its end. So an open span costs no time, and neighbouring spans add up exactly.
 */
#include <stdlib.h>

#include "calc.h"

#define BUCKETS		4096

/* Where no report has the clock's ratio, a change shows only in the intervals' averages. */
#define RATE_TOLERANCE	0.05
#define MIN_RATE_NS	100000

/* All that is counted, up to one report. The counters wrap, which a difference undoes. */
struct running {
	uint64_t time, ticks;
	uint64_t intervals, losses, unmeasured, pauses, frequency_changes;
	struct {
		uint64_t total, unknown;
	} counters[];
};

/* One end of a span. */
struct edge {
	uint64_t uncertainty_ns;
	/* The reports around it are lost, so the nearest would leave out work, or add some. */
	bool is_lost;
	uint64_t gap;	/* the number of the gap that a lost edge lies in */
	/*
	 * The run's unmeasured ticks at the edge, for the span that ends there and for the one that
	 * begins. Even a measured gap is unmeasured for a span that has only a part of it.
	 */
	uint64_t unmeasured_before, unmeasured_after;
};

struct span {
	struct gputally_span result;
	struct span *next;
	struct running *start;	/* the running totals at its start; NULL once finished */
	struct edge begin, end;
	union gputally_value values[];	/* for each output; a status byte for each follows */
};

struct spans {
	struct sums recent;	/* since the last edge */
	struct sums scratch;
	struct running *now;
	size_t running_size;
	double last_rate;

	struct span *open[BUCKETS];	/* by id; the newest first, so that one id can nest */
	struct span *finished, **last_finished, *handed_out;
	size_t count;
};

static bool is_counter(const struct plan *plan, size_t step)
{
	return plan->steps[step].node->op == OP_COUNTER;
}

int tally_spans_init(struct gputally_calc *calc)
{
	struct spans *spans = calloc(1, sizeof(*spans));

	calc->spans = spans;
	if (!spans)
		return tally_no_memory(calc->plan.program.error);
	spans->last_finished = &spans->finished;
	spans->running_size = sizeof(*spans->now);
	for (size_t i = 0; i < calc->plan.step_count; i++)
		spans->running_size += is_counter(&calc->plan, i) * sizeof(*spans->now->counters);
	spans->now = calloc(1, spans->running_size);
	if (!spans->now || tally_sums_init(&spans->recent, &calc->plan) ||
	    tally_sums_init(&spans->scratch, &calc->plan))
		return tally_no_memory(calc->plan.program.error);
	return 0;
}

static void free_list(struct span *span)
{
	for (struct span *next; span; span = next) {
		next = span->next;
		free(span->start);
		free(span);
	}
}

void tally_spans_fini(struct gputally_calc *calc)
{
	struct spans *spans = calc->spans;

	if (!spans)
		return;
	for (size_t i = 0; i < BUCKETS; i++)
		free_list(spans->open[i]);
	free_list(spans->finished);
	free(spans->handed_out);
	free(spans->now);
	tally_sums_fini(&spans->scratch);
	tally_sums_fini(&spans->recent);
	free(spans);
}

static bool frequency_changed(struct gputally_calc *calc, const uint8_t *before,
			      const uint8_t *report, int64_t clocks, int64_t ticks)
{
	const struct plan *plan = &calc->plan;
	double last = calc->spans->last_rate, rate = (double)clocks / (double)ticks;

	if (plan->id_layout && tally_report_unslice_hz(plan->id_layout, report))
		return tally_report_unslice_hz(plan->id_layout, report) !=
		       tally_report_unslice_hz(plan->id_layout, before);
	if (clocks <= 0 || tally_ticks_to_ns(plan, ticks) < MIN_RATE_NS)
		return false;
	calc->spans->last_rate = rate;
	return last > 0 &&
	       (rate > last * (1 + RATE_TOLERANCE) || rate < last * (1 - RATE_TOLERANCE));
}

/* Adds the batch that has just been evaluated to the running totals. */
void tally_spans_add(struct gputally_calc *calc, const uint8_t *reports,
		     const union gputally_value *ticks, size_t rows)
{
	const struct plan *plan = &calc->plan;
	size_t size = plan->format.report_size;
	struct spans *spans = calc->spans;

	if (!spans)
		return;
	tally_sums_add(&spans->recent, plan, ticks, 0, rows);
	spans->now->losses += calc->position.loss_pending;
	for (size_t row = 0; row < rows; row++) {
		const uint8_t *report = reports + row * size;

		spans->now->frequency_changes +=
			frequency_changed(calc, row ? report - size : calc->position.previous,
					  report, plan->clocks->column[row].as_int,
					  ticks[row].as_int);
	}
}

/* Time has passed that no interval measures. */
void tally_spans_gap(struct gputally_calc *calc, bool lost)
{
	if (calc->spans && lost)
		calc->spans->now->unmeasured++;
	else if (calc->spans)
		calc->spans->now->pauses++;
}

static void catch_up(struct gputally_calc *calc)
{
	struct sums *recent = &calc->spans->recent;
	struct running *now = calc->spans->now;

	now->time = calc->position.previous_time - calc->position.first_time;
	now->ticks = calc->totals.whole.ticks;
	now->intervals = calc->totals.run.intervals;
	for (size_t i = 0, n = 0; i < calc->plan.step_count; i++) {
		if (!is_counter(&calc->plan, i))
			continue;
		now->counters[n].total += recent->totals[i].as_int;
		now->counters[n++].unknown += recent->totals[i].as_int == INT_NA;
		recent->totals[i].as_int = 0;
	}
}

static struct span *new_span(struct gputally_calc *calc, uint64_t id, struct gputally_error *error)
{
	size_t count = calc->plan.output_count;
	struct span *span;

	if (calc->spans->count == GPUTALLY_MAX_SPANS) {
		tally_explain(error, "more than %d spans are open, or finished and unread",
			      GPUTALLY_MAX_SPANS);
		return NULL;
	}
	span = calloc(1, sizeof(*span) + count * (sizeof(*span->values) + 1));
	if (!span) {
		tally_explain(error, "out of memory");
		return NULL;
	}
	span->result.id = id;
	span->result.values = span->values;
	span->result.status = memset(span->values + count, GPUTALLY_STATUS_NA, count);
	calc->spans->count++;
	return span;
}

static struct span **bucket_of(struct spans *spans, uint64_t id)
{
	return &spans->open[(id * 0x9e3779b97f4a7c15 >> 32) % BUCKETS];
}

/* Places an edge that was asked for at the GPU @time, and that takes effect at the last report. */
static struct edge edge_at(const struct gputally_calc *calc, uint64_t time)
{
	const struct gputally_totals *run = &calc->totals.run;
	const struct position *position = &calc->position;
	const struct gap *gap = &position->gap;
	uint64_t report = position->previous_time, unmeasured = calc->totals.whole.unmeasured_ticks;
	uint64_t offset = tally_gap_offset(gap, time);
	struct edge edge = { .unmeasured_before = unmeasured, .unmeasured_after = unmeasured };
	bool is_near_loss = (offset && offset < gap->ticks) ||
			    (run->losses && run->intervals - position->intervals_at_loss <= 1);

	/* On a stopped stream the time is 0, and nothing was counted in between. */
	if (time)
		edge.uncertainty_ns = tally_ticks_to_ns(&calc->plan, time > report ? time - report :
										     report - time);
	if (is_near_loss && run->period_ns && edge.uncertainty_ns > run->period_ns) {
		edge.is_lost = true;
		edge.gap = gap->number;
		edge.unmeasured_before = gap->unmeasured_before + offset;
		edge.unmeasured_after = gap->unmeasured_after - (gap->ticks - offset);
	}
	return edge;
}

/* How much of the time between the edges of @span has no counts. */
static uint64_t unmeasured_ticks(const struct span *span)
{
	const struct edge *begin = &span->begin, *end = &span->end;
	bool in_one_gap = begin->is_lost && end->is_lost && begin->gap == end->gap;
	uint64_t from = in_one_gap ? begin->unmeasured_before : begin->unmeasured_after;
	int64_t ticks = (int64_t)(end->unmeasured_before - from);

	return ticks > 0 ? ticks : 0;
}

int tally_span_begin(struct gputally_calc *calc, uint64_t id, uint64_t time,
		     struct gputally_error *error)
{
	struct span *span = new_span(calc, id, error), **bucket = bucket_of(calc->spans, id);

	if (!span)
		return -ENOMEM;
	span->start = malloc(calc->spans->running_size);
	if (!span->start) {
		free(span);
		return tally_no_memory(error);
	}
	catch_up(calc);
	memcpy(span->start, calc->spans->now, calc->spans->running_size);
	span->begin = edge_at(calc, time);
	span->next = *bucket;
	*bucket = span;
	return 0;
}

static bool lacks_counts(const struct span *span, const struct running *now)
{
	return span->begin.is_lost || span->end.is_lost ||
	       now->unmeasured != span->start->unmeasured;
}

static void calculate(struct gputally_calc *calc, struct span *span)
{
	const struct plan *plan = &calc->plan;
	const struct running *start = span->start, *now = calc->spans->now;
	uint8_t *status = (uint8_t *)(span->values + plan->output_count);
	bool lost = lacks_counts(span, now);
	struct sums *sums = &calc->spans->scratch;
	int64_t clocks;

	for (size_t i = 0, n = 0; i < plan->step_count; i++) {
		if (!is_counter(plan, i))
			continue;
		sums->totals[i].as_int = now->counters[n].unknown != start->counters[n].unknown ?
			INT_NA : (int64_t)(now->counters[n].total - start->counters[n].total);
		n++;
	}
	sums->ticks = now->ticks - start->ticks;
	sums->settled = false;
	for (size_t i = 0; i < plan->output_count; i++) {
		const struct gputally_result *result = tally_sums_result(sums, calc, i);

		span->values[i] = result->value;
		status[i] = lost ? GPUTALLY_STATUS_LOST :
			    sums->ticks ? result->status : GPUTALLY_STATUS_NA;
	}

	clocks = sums->totals[plan->clocks - plan->steps].as_int;
	if (clocks > 0 && sums->ticks)
		span->result.frequency_hz = tally_wide_mul_div(clocks, plan->timestamp_hz,
							       (int64_t)sums->ticks);
}

/* @time is that of the span's end, or 0 if the span has no edge there. */
static void finish(struct gputally_calc *calc, struct span *span, uint64_t time)
{
	const struct running *start = span->start, *now = calc->spans->now;
	struct gputally_span *result = &span->result;

	catch_up(calc);
	span->end = edge_at(calc, time);
	result->start_uncertainty_ns = span->begin.uncertainty_ns;
	result->end_uncertainty_ns = span->end.uncertainty_ns;
	result->start_ns = tally_ticks_to_ns(&calc->plan, (start ?: now)->time);
	result->end_ns = tally_ticks_to_ns(&calc->plan, now->time);
	if (start) {
		result->reports = now->intervals - start->intervals;
		result->unmeasured_ns = tally_ticks_to_ns(&calc->plan, unmeasured_ticks(span));
		if (now->losses != start->losses || lacks_counts(span, now))
			result->flags |= GPUTALLY_SPAN_LOST;
		if (now->frequency_changes != start->frequency_changes)
			result->flags |= GPUTALLY_SPAN_FREQUENCY_CHANGED;
		if (now->pauses != start->pauses)
			result->flags |= GPUTALLY_SPAN_PAUSED;
		calculate(calc, span);
	}

	free(span->start);
	span->start = NULL;
	span->next = NULL;
	*calc->spans->last_finished = span;
	calc->spans->last_finished = &span->next;
}

int tally_span_end(struct gputally_calc *calc, uint64_t id, uint64_t time,
		   struct gputally_error *error)
{
	struct span **link = bucket_of(calc->spans, id), *span;

	while (*link && (*link)->result.id != id)
		link = &(*link)->next;
	span = *link;
	if (span) {
		*link = span->next;
	} else {
		span = new_span(calc, id, error);
		if (!span)
			return -ENOMEM;
		span->result.flags = GPUTALLY_SPAN_CUT;
	}
	finish(calc, span, time);
	return 0;
}

/* Finishes every open span, as no more samples will come. */
void tally_spans_cut(struct gputally_calc *calc)
{
	for (size_t i = 0; calc->spans && i < BUCKETS; i++) {
		for (struct span *span; (span = calc->spans->open[i]);) {
			calc->spans->open[i] = span->next;
			span->result.flags = GPUTALLY_SPAN_CUT;
			finish(calc, span, 0);
		}
	}
}

/* The oldest finished span, which is valid until the next call; or NULL. */
const struct gputally_span *tally_spans_take(struct gputally_calc *calc)
{
	struct spans *spans = calc->spans;

	if (!spans->finished)
		return NULL;
	free(spans->handed_out);
	spans->handed_out = spans->finished;
	spans->finished = spans->finished->next;
	if (!spans->finished)
		spans->last_finished = &spans->finished;
	spans->count--;
	return &spans->handed_out->result;
}
