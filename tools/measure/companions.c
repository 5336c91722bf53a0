// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "companions.h"

#define MAX_UNITS	(MAX_COMPANIONS + 1)

uint32_t unit_of_pass(const struct gputally_pass *pass, const struct gputally_target *target)
{
	struct gputally_set_info info = { sizeof(info) };

	if (!gputally_target_get(target, "media_units") ||
	    gputally_set_describe(pass->set, target, &info, NULL) || info.unit >= MAX_UNITS)
		return 0;
	return info.unit;
}

/* The unit with the most passes leads. Another that has several must wait for its turns too. */
size_t companions_split(struct companions *companions, struct gputally_pass *passes, size_t count,
			const struct gputally_target *target)
{
	size_t passes_of[MAX_UNITS] = {}, leader = 0, left = 0;

	for (size_t i = 0; i < count; i++)
		passes_of[unit_of_pass(&passes[i], target)]++;
	for (size_t unit = 1; unit < MAX_UNITS; unit++)
		if (passes_of[unit] > passes_of[leader])
			leader = unit;

	for (size_t i = 0; i < count; i++) {
		uint32_t unit = unit_of_pass(&passes[i], target);

		if (unit != leader && passes_of[unit] == 1)
			companions->list[companions->count++].pass = passes[i];
		else
			passes[left++] = passes[i];
	}
	return left;
}

static struct companion *end_of_running(struct companions *companions)
{
	return companions->list + (companions->are_running ? companions->count : 0);
}

#define for_each_running(all) \
	for (struct companion *companion = (all)->list; companion < end_of_running(all); \
	     companion++)

static bool complain(const struct companion *companion, const char *problem)
{
	warnx("%s: %s", gputally_set_get(companion->pass.set, "name"), problem);
	return false;
}

static void forget_run(struct companion *companion)
{
	gputally_calc_free(companion->calc);
	gputally_stream_close(companion->stream);
	*companion = (struct companion){ companion->pass };
}

/* Every lease is opened before any unit starts, so that the units begin at almost one time. */
bool companions_start(struct companions *companions, const struct gputally_device *device,
		      struct gputally_stream_options stream_options, uint64_t calc_flags)
{
	struct gputally_error error;

	for (size_t i = 0; i < companions->count; i++) {
		struct companion *companion = &companions->list[i];
		const struct gputally_pass *pass = &companion->pass;

		forget_run(companion);
		stream_options.metrics = pass->metrics;
		if (gputally_stream_open(device, pass->set, &stream_options, &companion->stream,
					 &error))
			return complain(companion, error.message);
		companion->calc = make_calc(gputally_set_get(pass->set, "name"), pass->set,
					    gputally_stream_target(companion->stream),
					    pass->metrics, calc_flags);
	}
	companions->are_running = true;
	for_each_running(companions)
		if (gputally_stream_start(companion->stream, &error))
			return complain(companion, error.message);
	/* If no sample ever comes, that is reported at the end. */
	for_each_running(companions)
		gputally_stream_sync(companion->stream, NULL);
	return true;
}

/* An end is a failure unless it is the one that companions_end() asked for. */
static bool drain_one(struct companion *companion)
{
	const struct gputally_record *record;
	struct gputally_error error;
	uint32_t reason;
	int ret;

	while ((ret = gputally_stream_next(companion->stream, &record, &error)) > 0) {
		if (gputally_calc_feed(companion->calc, record, NULL, NULL, &error))
			return complain(companion, error.message);
		if (record->type != GPUTALLY_RECORD_END)
			continue;
		reason = ((const struct gputally_record_end *)record)->reason;
		if (reason == GPUTALLY_END_CLOSED)
			continue;
		snprintf(error.message, sizeof(error.message),
			 "the capture ended early, because %s", gputally_end_reason_text(reason));
		return complain(companion, error.message);
	}
	return !ret || complain(companion, error.message);
}

bool companions_drain(struct companions *companions, struct pollfd *fds)
{
	for (size_t i = 0; i < MAX_COMPANIONS; i++)
		fds[i] = (struct pollfd){ -1, POLLIN };
	for_each_running(companions) {
		if (!drain_one(companion))
			return false;
		fds++->fd = gputally_stream_fd(companion->stream);
	}
	return true;
}

bool companions_end(struct companions *companions, bool wait_for_sample)
{
	bool is_well = true;

	for_each_running(companions) {
		if (wait_for_sample)
			gputally_stream_sync(companion->stream, NULL);
		gputally_stream_end(companion->stream, NULL);
	}
	for_each_running(companions) {
		const struct gputally_producer *counts = gputally_stream_counts(companion->stream);

		if (!drain_one(companion))
			is_well = false;
		else if (counts->end_reason == GPUTALLY_END_CLOSED && counts->produced < 2)
			is_well = complain(companion, "the unit took fewer than two samples");
	}
	companions->are_running = false;
	return is_well;
}

int companions_set_marker(struct companions *companions, const char *name,
			  struct gputally_error *error)
{
	int ret = 0;

	for_each_running(companions)
		ret = ret ?: gputally_stream_set_marker(companion->stream, name, error);
	return ret;
}

void companions_free(struct companions *companions)
{
	for (size_t i = 0; i < companions->count; i++)
		forget_run(&companions->list[i]);
}
