// SPDX-License-Identifier: MIT
/*
 * Telling a loss where it falls. A gap is an interval in which samples were lost. Counters are
 * absolute, so a short gap is still measured as a whole, but nothing says how its counts are
 * spread within it. A long gap is not measured at all.
 */
#include "calc.h"

/* How far into the latest gap the GPU @time lies, from 0 to the gap's length. */
uint64_t tally_gap_offset(const struct gap *gap, uint64_t time)
{
	if ((int64_t)(time - gap->start) < 0)
		return 0;
	return time - gap->start < gap->ticks ? time - gap->start : gap->ticks;
}

/* The share @id was running for @ticks that its totals will lack. */
static int charge(struct gputally_calc *calc, uint32_t id, uint64_t ticks, enum gap_kind kind,
		  struct gputally_error *error)
{
	/* The last share gets the counts of a measured gap, and so lacks nothing. */
	if (kind == GAP_MEASURED && id == GPUTALLY_NO_CONTEXT)
		return 0;
	return tally_share_lose(calc, id, ticks, error);
}

/* The lost reports may have told of any switch, so no context's totals are sure to be whole. */
static int charge_context(struct gputally_calc *calc, enum gap_kind kind,
			  struct gputally_error *error)
{
	tally_shares_doubt(calc);
	return charge(calc, calc->details->context, calc->position.gap.ticks, kind, error);
}

/* Markers come with their own times, so each is charged exactly its part of the gap. */
static int charge_markers(struct gputally_calc *calc, enum gap_kind kind,
			  struct gputally_error *error)
{
	const struct position *position = &calc->position;
	struct details *details = calc->details;
	uint32_t id = details->context;
	bool has_marker = false;
	uint64_t done = 0;
	int ret = 0;

	for (size_t i = position->settled_edges; !ret && i < position->edge_count; i++) {
		const struct gputally_record_edge *edge = &position->edges[i];
		uint64_t offset = tally_gap_offset(&position->gap, edge->clock.gpu_time);

		/* A final gap's length is an estimate: a later marker has no samples either. */
		if (offset == position->gap.ticks && kind != GAP_FINAL)
			break;
		if (!(edge->header.flags & GPUTALLY_MARK_NAMED))
			continue;
		if (offset > done || offset == position->gap.ticks)
			ret = charge(calc, id, offset > done ? offset - done : 0, kind, error);
		done = offset > done ? offset : done;
		has_marker = true;
		ret = ret ?: tally_marker_find(calc, edge->name, &id, error);
	}

	/* A measured gap that lies within one marker is simply one long interval of that marker. */
	if (ret || (kind == GAP_MEASURED && !has_marker))
		return ret;
	if (kind == GAP_MEASURED) {
		details->marker_in_loss = true;
		tally_share_doubt(calc, GPUTALLY_NO_CONTEXT);
	}
	return charge(calc, id, position->gap.ticks - done, kind, error);
}

/* The next interval is a gap of @ticks from the GPU time @start. Its edges are still waiting. */
int tally_gap_begin(struct gputally_calc *calc, uint64_t start, uint64_t ticks, enum gap_kind kind,
		    struct gputally_error *error)
{
	uint64_t before = calc->totals.whole.unmeasured_ticks;

	calc->position.gap = (struct gap){
		.number = calc->position.gap.number + 1,
		.start = start,
		.ticks = ticks,
		.unmeasured_before = before,
		.unmeasured_after = before + (kind == GAP_MEASURED ? 0 : ticks),
	};
	if (!calc->totals.shares)
		return 0;
	return calc->by_marker ? charge_markers(calc, kind, error) :
				 charge_context(calc, kind, error);
}
