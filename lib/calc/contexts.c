// SPDX-License-Identifier: MIT
/* What the reports' ids say of each interval, and each context's or marker's totals. */
#include <stdlib.h>

#include "calc.h"

/* The most results that all shares may hold, to bound memory. Eight steps count as one result. */
#define MAX_RESULTS	(1 << 19)

/* The index of the first share whose id is not below @id. */
static size_t find_share(const struct gputally_calc *calc, uint32_t id)
{
	size_t low = 0, high = calc->totals.share_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (calc->totals.shares[middle].context.id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Brings the completeness that the caller sees up to date. */
static void rate(struct share *share)
{
	if (share->sums.has_loss)
		share->context.completeness = share->sums.ticks ? GPUTALLY_PARTIAL : GPUTALLY_LOST;
	else if (share->is_in_doubt)
		share->context.completeness = GPUTALLY_UNCERTAIN;
}

static int ensure_share(struct gputally_calc *calc, uint32_t id, struct gputally_error *error)
{
	struct totals *totals = &calc->totals;
	struct share share = { .context.id = id, .is_in_doubt = totals->all_in_doubt };
	size_t at = find_share(calc, id);
	size_t most = MAX_RESULTS / (calc->plan.output_count + calc->plan.step_count / 8);

	if (at < totals->share_count && totals->shares[at].context.id == id)
		return 0;
	if (totals->share_count > GPUTALLY_MAX_CONTEXTS)
		return tally_fail(error, E2BIG, "the records name more than %d %s",
				  GPUTALLY_MAX_CONTEXTS, calc->by_marker ? "markers" : "contexts");
	if (totals->share_count > most)
		return tally_fail(error, E2BIG,
				  "the records name more than %zu %s: ask for fewer metrics", most,
				  calc->by_marker ? "markers" : "contexts");
	if (tally_sums_init(&share.sums, &calc->plan) ||
	    !tally_append(&totals->shares, &totals->share_count, sizeof(share))) {
		tally_sums_fini(&share.sums);
		return tally_no_memory(error);
	}
	memmove(totals->shares + at + 1, totals->shares + at,
		(totals->share_count - 1 - at) * sizeof(share));
	rate(&share);
	totals->shares[at] = share;
	return 0;
}

int tally_details_init(struct gputally_calc *calc, bool by_context)
{
	const struct id_layout *layout = calc->plan.id_layout;
	struct gputally_error *error = calc->plan.program.error;
	struct details *details;

	if (!layout)
		return tally_fail(error, ENOTSUP, "this GPU's report ids are not known");
	if (by_context && !layout->context_valid)
		return tally_fail(error, ENOTSUP, "the reports of %s name no context",
				  calc->plan.program.amd.generation ? "AMD" :
				  gputally_target_get(calc->plan.program.target, "family"));
	details = calloc(1, sizeof(*details));
	if (!details)
		return tally_no_memory(error);

	details->context = GPUTALLY_NO_CONTEXT;
	calc->details = details;
	calc->batch.contexts = details->contexts;
	calc->batch.reasons = details->reasons;
	calc->batch.slice_hz = details->slice_hz;
	calc->batch.unslice_hz = details->unslice_hz;
	return by_context || calc->by_marker ? ensure_share(calc, GPUTALLY_NO_CONTEXT, error) : 0;
}

static uint32_t *bucket_of(struct details *details, const char *name)
{
	uint32_t hash = 0;

	while (*name)
		hash = hash * 31 + (unsigned char)*name++;
	return &details->marker_buckets[hash % MARKER_BUCKETS];
}

/*
 * Sets *@id to that of the marker @name, and gives a new marker a share. Markers are numbered as
 * they first appear, so an id is also the share's index. Any reader can set one, to any bytes.
 */
int tally_marker_find(struct gputally_calc *calc, const char *name, uint32_t *id,
		      struct gputally_error *error)
{
	struct totals *totals = &calc->totals;
	uint32_t *bucket, new = totals->share_count - 1;
	char *copy;
	int ret;

	*id = GPUTALLY_NO_CONTEXT;
	if (!*name)
		return 0;
	name = tally_is_line(name) ? name : "(not text)";
	bucket = bucket_of(calc->details, name);
	for (uint32_t link = *bucket; link; link = totals->shares[link - 1].next_in_bucket) {
		if (!strcmp(totals->shares[link - 1].context.name, name)) {
			*id = link - 1;
			return 0;
		}
	}

	copy = strdup(name);
	ret = copy ? ensure_share(calc, new, error) : tally_no_memory(error);
	if (ret) {
		free(copy);
		return ret;
	}
	totals->shares[new].context.name = copy;
	totals->shares[new].next_in_bucket = *bucket;
	*bucket = new + 1;
	*id = new;
	return 0;
}

/* Adds @ticks to the time whose counts the share @id lacks. */
int tally_share_lose(struct gputally_calc *calc, uint32_t id, uint64_t ticks,
		     struct gputally_error *error)
{
	int ret = ensure_share(calc, id, error);
	struct share *share;

	if (ret)
		return ret;
	share = &calc->totals.shares[find_share(calc, id)];
	share->sums.unmeasured_ticks += ticks;
	share->sums.has_loss = true;
	share->sums.settled = false;
	share->context.unmeasured_ns = tally_ticks_to_ns(&calc->plan, share->sums.unmeasured_ticks);
	rate(share);
	return 0;
}

/* The share @id, which exists, may lack work of its own or hold another's. */
void tally_share_doubt(struct gputally_calc *calc, uint32_t id)
{
	struct share *share = &calc->totals.shares[find_share(calc, id)];

	share->is_in_doubt = true;
	rate(share);
}

/* The same holds for every share, including those that appear later. */
void tally_shares_doubt(struct gputally_calc *calc)
{
	struct totals *totals = &calc->totals;

	for (size_t i = 0; !totals->all_in_doubt && i < totals->share_count; i++)
		tally_share_doubt(calc, totals->shares[i].context.id);
	totals->all_in_doubt = true;
}

void tally_details_fini(struct gputally_calc *calc)
{
	struct totals *totals = &calc->totals;

	for (size_t i = 0; i < totals->share_count; i++) {
		tally_sums_fini(&totals->shares[i].sums);
		free((char *)totals->shares[i].context.name);
	}
	free(totals->shares);
	free(calc->details);
}

static void forget_contexts(struct details *details)
{
	details->running.busy = 0;
	details->context = GPUTALLY_NO_CONTEXT;
}

static void follow_contexts(struct gputally_calc *calc, const uint8_t *report)
{
	struct details *details = calc->details;

	details->context = tally_contexts_follow(&details->running, calc->plan.id_layout,
						 &calc->plan.format, report);
}

/* Takes the running context from @report alone, as nothing is known of the time before it. */
void tally_details_begin_at(struct gputally_calc *calc, const uint8_t *report)
{
	if (!calc->details || calc->by_marker)
		return;
	forget_contexts(calc->details);
	follow_contexts(calc, report);
}

/*
 * The counters are the whole GPU's, so an interval in which several engines ran different contexts
 * belongs to none of them. The share of each then lacks some of its work.
 */
static int doubt_running_contexts(struct gputally_calc *calc, struct gputally_error *error)
{
	const struct running_contexts *running = &calc->details->running;

	for (uint64_t left = running->busy; left; left &= left - 1) {
		uint32_t id = running->on[__builtin_ctzll(left)];
		int ret = ensure_share(calc, id, error);

		if (ret)
			return ret;
		tally_share_doubt(calc, id);
	}
	return 0;
}

void tally_details_lost_row(struct gputally_calc *calc)
{
	struct details *details = calc->details;

	if (!details)
		return;
	details->contexts[0] = GPUTALLY_NO_CONTEXT;
	details->reasons[0] = 0;
	details->slice_hz[0] = 0;
	details->unslice_hz[0] = 0;
}

/* An interval belongs to the context in its first report: a switch names the incoming context. */
int tally_details_batch(struct gputally_calc *calc, const uint8_t *reports, size_t rows,
			struct gputally_error *error)
{
	const struct plan *plan = &calc->plan;
	struct details *details = calc->details;
	int ret = 0;

	if (!details)
		return 0;
	/* What was lost may have been a switch. */
	if (calc->position.loss_pending && !calc->by_marker)
		forget_contexts(details);

	for (size_t row = 0; row < rows && !ret; row++) {
		const uint8_t *report = reports + row * plan->format.report_size;

		if (calc->totals.shares && (!row || details->context != details->contexts[row - 1]))
			ret = ensure_share(calc, details->context, error);
		if (!ret && calc->totals.shares && details->context == GPUTALLY_NO_CONTEXT)
			ret = doubt_running_contexts(calc, error);
		details->contexts[row] = details->context;
		details->reasons[row] = tally_report_reasons(plan->id_layout, report);
		details->slice_hz[row] = tally_report_slice_hz(plan->id_layout, report);
		details->unslice_hz[row] = tally_report_unslice_hz(plan->id_layout, report);
		if (!calc->by_marker)
			follow_contexts(calc, report);
	}
	/* With an edge waiting, a batch has one row. Neither marker has a claim to all of it. */
	if (details->marker_in_loss)
		details->contexts[0] = GPUTALLY_NO_CONTEXT;
	details->marker_in_loss = false;
	return ret;
}

void tally_shares_add(struct gputally_calc *calc, const union gputally_value *ticks, size_t rows)
{
	struct totals *totals = &calc->totals;

	for (size_t first = 0, end = 0; totals->shares && first < rows; first = end) {
		const uint32_t *contexts = calc->details->contexts;
		struct share *share = &totals->shares[find_share(calc, contexts[first])];

		while (end < rows && contexts[end] == contexts[first])
			end++;
		tally_sums_add(&share->sums, &calc->plan, ticks, first, end);
		share->context.intervals += end - first;
		share->context.measured_ns = tally_ticks_to_ns(&calc->plan, share->sums.ticks);
		rate(share);
	}
}

const struct gputally_context *gputally_calc_context(const struct gputally_calc *calc, size_t index)
{
	return index < calc->totals.share_count ? &calc->totals.shares[index].context : NULL;
}

const struct gputally_result *gputally_calc_context_result(struct gputally_calc *calc,
							   size_t context, size_t index)
{
	const struct gputally_totals *run = &calc->totals.run;
	uint64_t progress = run->intervals + run->losses + run->end_reason;
	struct share *share;

	if (context >= calc->totals.share_count)
		return NULL;
	share = &calc->totals.shares[context];
	/* A share's status also depends on the run, which may have gone on without this share. */
	share->sums.settled &= share->progress == progress;
	share->progress = progress;
	return tally_sums_result(&share->sums, calc, index);
}
