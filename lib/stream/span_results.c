// SPDX-License-Identifier: MIT
/* Getting the results of spans, which is the one place where a calc reads a stream itself. */
#include "calc/calc.h"
#include "stream.h"

static int read_all(struct gputally_calc *calc, struct gputally_stream *stream,
		    struct gputally_error *error)
{
	const struct gputally_record *record;
	int ret;

	while (!calc->position.superseded && (ret = gputally_stream_next(stream, &record, error))) {
		if (ret > 0)
			ret = gputally_calc_feed(calc, record, NULL, NULL, error);
		if (ret)
			return ret;
		/* It belongs to the next calc. */
		if (calc->position.superseded)
			stream->unread = record;
	}
	return 0;
}

int gputally_span_next(struct gputally_calc *calc, struct gputally_stream *stream, bool wait,
		       const struct gputally_span **span, struct gputally_error *error)
{
	int ret;

	*span = NULL;
	if (!calc->spans)
		return tally_fail(error, EINVAL, "the calc was made without GPUTALLY_CALC_SPANS");
	ret = stream && !calc->position.stopped ? read_all(calc, stream, error) : 0;
	if (ret)
		return ret;
	*span = tally_spans_take(calc);
	if (*span || !wait || !stream || !calc->position.edge_count)
		return !!*span;

	/* If the stream has ended meanwhile, its last record settles the edges. */
	ret = gputally_stream_sync(stream, error);
	if (!ret || ret == -EPIPE)
		ret = read_all(calc, stream, error);
	*span = ret ? NULL : tally_spans_take(calc);
	return ret ?: !!*span;
}
