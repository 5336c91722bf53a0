// SPDX-License-Identifier: MIT
/* One GPU of the live view. Each refresh is a span, so its values are totals like any other. */
#include <errno.h>
#include <stdlib.h>

#include "output/output.h"
#include "top.h"

/*
 * Each sample of an AMD GPU holds up the other CPUs. The view needs only the samples that
 * each refresh causes, so the timer can be slow.
 */
#define AMD_PERIOD_NS	(NSEC_PER_SEC / 2)

static void give_up(struct watch *watch)
{
	gputally_calc_free(watch->calc);
	gputally_stream_close(watch->stream);
	free(watch->series);
	*watch = (struct watch){ watch->processes, watch->device, .problem = watch->problem };
}

static const struct gputally_set *choose_set(struct watch *watch,
					     struct gputally_catalog *catalog,
					     const struct options *options, const char *running)
{
	const struct gputally_target *target = gputally_device_target(watch->device);
	const char *name = running ?: options->set ?: DEFAULT_SET;
	const struct gputally_set *set = gputally_catalog_find(catalog, target, name);

	/* On AMD any set can read whatever events are counted. */
	if (!set && running && is_amd(target))
		set = gputally_catalog_find(catalog, target, DEFAULT_SET);
	if (!set && running)
		snprintf(watch->problem.message, sizeof(watch->problem.message),
			 "process %u captures a set that is not known here: add it with --catalog",
			 watch->owner);
	else if (!set)
		snprintf(watch->problem.message, sizeof(watch->problem.message),
			 "this GPU has no set %s", name);
	else if (options->formulas)
		add_formulas(catalog, target, set, options->formulas, &set, &watch->problem);
	return set;
}

/*
 * On Intel, a running capture is joined by opening the set, not by attaching. The module
 * then checks that the capture has the set's registers, which its label alone does not
 * prove.
 */
static int open_stream(struct watch *watch, const struct options *options)
{
	bool amd = is_amd(gputally_device_target(watch->device));
	struct stream_request request = { .options.size = sizeof(request.options) };
	int ret;

	/* The module does not know of every capture that the driver's source has. */
	if (amd && (watch->owner || is_from_driver(watch->device))) {
		ret = open_stream_on_either(options, &watch->device, &request, &watch->stream,
					    &watch->problem);
		if (ret != -ENOENT)
			return ret;
	}
	request.set = watch->set;
	request.wants_all_blocks = !options->metrics;
	request.options.mode = options->mode;
	request.options.metrics = options->metrics;
	if (!watch->owner)
		request.options.period_ns = options->period_ns ?: amd ? AMD_PERIOD_NS : 0;
	return open_stream_on_either(options, &watch->device, &request, &watch->stream,
				     &watch->problem);
}

/* After a failure, @watch has a problem to show, and this can be called again. */
void watch_open(struct watch *watch, struct gputally_catalog *catalog,
		const struct options *options)
{
	struct gputally_calc_options calc = { sizeof(calc), options->metrics, GPUTALLY_CALC_SPANS };
	struct gputally_info info = { .size = sizeof(info) };
	struct gputally_error *problem = &watch->problem;

	gputally_device_info(watch->device, &info, NULL);
	watch->owner = info.out_readers ? info.out_owner_pid ?: 1 : 0;
	watch->set = choose_set(watch, catalog, options, info.out_readers ? info.out_label : NULL);
	if (!watch->set || open_stream(watch, options) ||
	    gputally_calc_new(watch->set, gputally_stream_target(watch->stream), &calc,
			      &watch->calc, problem) ||
	    gputally_stream_start(watch->stream, problem) ||
	    gputally_span_begin(watch->stream, 0, problem)) {
		give_up(watch);
		return;
	}
	watch->period_ns = gputally_stream_period_ns(watch->stream);
	while (gputally_calc_result(watch->calc, watch->count))
		watch->count++;
	watch->series = must(calloc(watch->count + 1, sizeof(*watch->series)));
	for (size_t i = 0; i < watch->count; i++) {
		watch->series[i].total = gputally_calc_result(watch->calc, i);
		watch->series[i].status = GPUTALLY_STATUS_NA;
	}
}

static void take(struct watch *watch, const struct gputally_span *span)
{
	for (size_t i = 0; i < watch->count; i++) {
		struct series *series = &watch->series[i];

		series->value = span->values[i];
		series->status = span->status[i];
		series->history[watch->refreshes % HISTORY] =
			value_to_double(series->total->type, series->status, series->value);
	}
	watch->refreshes++;
}

void watch_read(struct watch *watch)
{
	const struct gputally_span *span;
	uint32_t reason;
	int ret;

	if (!watch->stream)
		return;
	while ((ret = gputally_span_next(watch->calc, watch->stream, false, &span,
					 &watch->problem)) > 0)
		take(watch, span);
	reason = gputally_calc_totals(watch->calc)->end_reason;
	if (reason)
		snprintf(watch->problem.message, sizeof(watch->problem.message),
			 "the capture ended, because %s", gputally_end_reason_text(reason));
	if (ret || reason)
		give_up(watch);
}

/* Ends the current span and begins the next. If that fails, watch_read() finds the reason. */
void watch_refresh(struct watch *watch)
{
	if (watch->stream)
		gputally_span_switch(watch->stream, 0, 0, NULL);
}

void watch_close(struct watch *watch)
{
	give_up(watch);
	process_list_free(&watch->processes);
	gputally_device_close(watch->device);
}
