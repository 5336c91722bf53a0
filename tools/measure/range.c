// SPDX-License-Identifier: MIT
#include <string.h>

#include "output/output.h"
#include "processes/processes.h"
#include "range.h"

void range_init(struct range *range, const struct gputally_target *target, uint64_t from_ns,
		uint64_t until_ns)
{
	*range = (struct range){ from_ns, until_ns, .layout = report_layout_of(target) };
}

void range_free(struct range *range)
{
	free(range->trimmed);
	range->trimmed = NULL;
}

static uint64_t ns_at(const struct range *range, uint64_t gpu_time)
{
	return ticks_to_ns(&range->layout, gpu_time - range->origin);
}

static bool is_too_late(const struct range *range, uint64_t ns)
{
	return range->until_ns && ns > range->until_ns;
}

/* The rows count from the first sample that was due, even if that was lost. */
static void find_origin(struct range *range, uint64_t first_time)
{
	uint64_t period = (range->period_ns * range->layout.hz + NSEC_PER_SEC / 2) / NSEC_PER_SEC;

	range->origin = first_time - period * range->lost_samples;
	range->place = BEFORE_RANGE;
}

static int enter_range(struct range *range, bool follows_loss, record_fn on_record, void *context,
		       struct gputally_error *error)
{
	char time[CELL_SIZE];

	if (follows_loss && range->first_ns > range->from_ns)
		warnx("the range starts among lost samples, so the results start at %s",
		      format_duration(time, range->first_ns));
	range->place = WITHIN_RANGE;
	return range->marker.header.size ? on_record(&range->marker.header, context, error) : 0;
}

static int pass_samples(struct range *range, const struct gputally_record_samples *samples,
			record_fn on_record, void *context, struct gputally_error *error)
{
	size_t first = 0, end = 0;
	uint64_t time = 0, first_time = 0;
	int ret = 0;

	if (range->place == BEFORE_SAMPLES)
		find_origin(range, samples->gpu_time);
	for (; end < samples->count; end++) {
		time = report_time(&range->layout, samples, end, time);
		range->last_ns = ns_at(range, time);
		if (is_too_late(range, range->last_ns))
			break;
		first += range->last_ns < range->from_ns;
		first_time = first == end ? time : first_time;
	}
	if (first < end && range->place == BEFORE_RANGE) {
		range->first_ns = ns_at(range, first_time);
		ret = enter_range(range, !first && range->lost_samples, on_record, context, error);
	}
	if (end < samples->count)
		range->place = AFTER_RANGE;
	range->lost_samples = 0;
	if (ret || first == end)
		return ret;

	range->kept_samples += end - first;
	copy_samples(&range->trimmed, samples);
	range->trimmed->sequence += first;
	range->trimmed->gpu_time = first_time;
	range->trimmed->count = end - first;
	range->trimmed->reports_offset = report_offset(samples, first);
	return on_record(&range->trimmed->header, context, error);
}

/* Returns whether to pass the edge on now. */
static bool take_edge(struct range *range, const struct gputally_record_edge *edge)
{
	bool is_marker = edge->header.size >= sizeof(*edge) &&
			 (edge->header.flags & GPUTALLY_MARK_NAMED);

	if (is_marker && range->place < WITHIN_RANGE) {
		range->marker = *edge;
		range->marker.header.size = sizeof(*edge);
	}
	return range->place == WITHIN_RANGE &&
	       !(is_marker && edge->clock.gpu_time > range->origin &&
		 is_too_late(range, ns_at(range, edge->clock.gpu_time)));
}

static void check_not_empty(const struct range *range)
{
	char time[CELL_SIZE];

	if (range->kept_samples < 2 && range->place == AFTER_RANGE)
		errx(1, "no interval lies wholly between the times of --from and --until");
	if (range->kept_samples < 2)
		errx(1, "the recording ends at %s, so it has no interval after the time of --from",
		     format_duration(time, range->last_ns));
}

static bool is_wanted(struct range *range, const struct gputally_record *record)
{
	const struct gputally_record_config *config = (const void *)record;
	const struct gputally_record_lost *lost = (const void *)record;
	const char *key, *value;

	switch (record->type) {
	case GPUTALLY_RECORD_CONFIG:
		range->period_ns = record->size >= sizeof(*config) ? config->period_ns : 0;
		return true;
	case GPUTALLY_RECORD_LOST:
		range->lost_samples += record->size >= sizeof(*lost) ? lost->count : 0;
		return range->place == WITHIN_RANGE;
	case GPUTALLY_RECORD_EDGE:
		return take_edge(range, (const void *)record);
	case GPUTALLY_RECORD_END:
		check_not_empty(range);
		return true;
	default:
		return range->place == WITHIN_RANGE || !gputally_note_get(record, &key, &value) ||
		       strcmp(key, NOTE_USAGE) != 0;
	}
}

int range_pass(struct range *range, const struct gputally_record *record, record_fn on_record,
	       void *context, struct gputally_error *error)
{
	const struct gputally_record_samples *samples;

	if (!has_range(range))
		return on_record(record, context, error);
	samples = as_samples(&range->layout, record);
	if (!samples)
		return is_wanted(range, record) ? on_record(record, context, error) : 0;
	return range->place == AFTER_RANGE ? 0 :
	       pass_samples(range, samples, on_record, context, error);
}
