// SPDX-License-Identifier: MIT
/* Each row is a span, whose edges are made up from the times of the samples. */
#include "long_rows.h"

void long_rows_init(struct long_rows *rows, struct results *results, uint64_t length_ns)
{
	*rows = (struct long_rows){
		.results = results,
		.layout = report_layout_of(results->target),
		.length_ns = length_ns,
		.values = must(calloc(results->column_count + 1, sizeof(union gputally_value *))),
		.status = must(calloc(results->column_count + 1, sizeof(*rows->status))),
	};
}

static int feed_edge(struct long_rows *rows, uint16_t flags, uint64_t time,
		     struct gputally_error *error)
{
	struct gputally_record_edge edge = {
		{ .type = GPUTALLY_RECORD_EDGE, .flags = flags, .size = sizeof(edge) },
		.clock.gpu_time = time,
	};

	return gputally_calc_feed(rows->results->calc, &edge.header, NULL, NULL, error);
}

static int feed_edges(struct long_rows *rows, const struct gputally_record_samples *samples,
		      struct gputally_error *error)
{
	uint64_t time = 0;
	int ret = 0;

	for (size_t i = 0; !ret && i < samples->count; i++) {
		uint64_t lengths;

		time = report_time(&rows->layout, samples, i, time);
		if (!rows->has_begun)
			rows->origin = time;
		lengths = ticks_to_ns(&rows->layout, time - rows->origin) / rows->length_ns;
		if (rows->has_begun && lengths <= rows->lengths_passed)
			continue;
		ret = feed_edge(rows,
				GPUTALLY_MARK_BEGIN | (rows->has_begun ? GPUTALLY_MARK_END : 0),
				time, error);
		rows->has_begun = true;
		rows->lengths_passed = lengths;
	}
	return ret;
}

static void print_span(struct long_rows *rows, const struct gputally_span *span)
{
	uint32_t flags = (span->flags & GPUTALLY_SPAN_LOST ? GPUTALLY_INTERVAL_LOST : 0) |
			 (span->unmeasured_ns ? GPUTALLY_INTERVAL_UNMEASURED : 0);
	struct gputally_batch batch = { 1, &span->start_ns, &span->end_ns, &flags, rows->values,
					rows->status };

	for (size_t i = 0; i < rows->results->column_count; i++) {
		rows->values[i] = &span->values[i];
		rows->status[i] = &span->status[i];
	}
	print_intervals(&batch, rows->results);
}

static void print_rows(struct long_rows *rows)
{
	const struct gputally_span *span;

	while (gputally_span_next(rows->results->calc, NULL, false, &span, NULL) > 0)
		if (span->reports)
			print_span(rows, span);
}

int long_rows_feed(const struct gputally_record *record, void *context,
		   struct gputally_error *error)
{
	struct long_rows *rows = context;
	const struct gputally_record_samples *samples = as_samples(&rows->layout, record);
	int ret;

	/* The spans of the program that made a recording would mix with the rows. */
	if (record->type == GPUTALLY_RECORD_EDGE)
		return 0;
	ret = (samples ? feed_edges(rows, samples, error) : 0) ?:
	      gputally_calc_feed(rows->results->calc, record, NULL, NULL, error);
	print_rows(rows);
	return ret;
}

void long_rows_finish(struct long_rows *rows)
{
	if (rows->has_begun && !feed_edge(rows, GPUTALLY_MARK_END, 0, NULL))
		print_rows(rows);
	free(rows->values);
	free(rows->status);
}
