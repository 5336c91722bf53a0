// SPDX-License-Identifier: MIT
/*
 * The edges of spans and markers. Counters are known only at reports, so an edge
 * waits until it is clear which report is nearest, and takes effect there.
 */
#include <stdlib.h>

#include "calc.h"

#define NAMELESS_SIZE	offsetof(struct gputally_record_edge, name)

int tally_edges_add(struct gputally_calc *calc, const struct gputally_record_edge *record,
		    struct gputally_error *error)
{
	struct position *position = &calc->position;
	bool is_named = record->header.flags & GPUTALLY_MARK_NAMED;
	size_t size = is_named ? sizeof(*record) : NAMELESS_SIZE;
	struct gputally_record_edge *edge;

	if (is_named ? !calc->by_marker : !calc->spans)
		return 0;
	if (record->header.size < size)
		return tally_fail(error, EBADMSG, "the record of an edge is too short");
	if (position->edge_count - position->settled_edges == GPUTALLY_MAX_SPANS)
		return tally_fail(error, E2BIG, "more than %d edges lie between two samples",
				  GPUTALLY_MAX_SPANS);
	edge = tally_append(&position->edges, &position->edge_count, sizeof(*edge));
	if (!edge)
		return tally_no_memory(error);
	memcpy(edge, record, size);
	edge->name[sizeof(edge->name) - 1] = '\0';
	/* The record ends the last marker, and any marker may be among those that it stands for. */
	if (is_named && (edge->header.flags & GPUTALLY_EDGE_MISSED)) {
		calc->totals.run.missed_markers += edge->begun;
		tally_shares_doubt(calc);
	}
	return 0;
}

static int apply(struct gputally_calc *calc, const struct gputally_record_edge *edge,
		 struct gputally_error *error)
{
	int ret = 0;

	if (edge->header.flags & GPUTALLY_MARK_NAMED)
		return tally_marker_find(calc, edge->name, &calc->details->context, error);
	if (edge->header.flags & GPUTALLY_MARK_END)
		ret = tally_span_end(calc, edge->ended, edge->clock.gpu_time, error);
	if (!ret && (edge->header.flags & GPUTALLY_MARK_BEGIN))
		ret = tally_span_begin(calc, edge->begun, edge->clock.gpu_time, error);
	return ret;
}

/* Has each waiting edge up to the GPU time @until take effect at the last report. */
int tally_edges_settle(struct gputally_calc *calc, uint64_t until, struct gputally_error *error)
{
	struct position *position = &calc->position;
	size_t done = position->settled_edges;
	int ret = 0;

	while (!ret && done < position->edge_count && position->edges[done].clock.gpu_time <= until)
		ret = apply(calc, &position->edges[done++], error);
	position->settled_edges = done;
	/* Moving the waiting edges to the front at every report would take quadratic time. */
	if (done > position->edge_count / 2) {
		position->settled_edges = 0;
		position->edge_count -= done;
		memmove(position->edges, position->edges + done,
			position->edge_count * sizeof(*position->edges));
	}
	return ret;
}
