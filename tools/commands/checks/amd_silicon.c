// SPDX-License-Identifier: MIT
/*
 * selfcheck on AMD. Another process dispatches a known number of waves three times: with the
 * counting window left as gputally has opened it, closed, and opened in the same submission.
 * What was counted each time settles the behaviours that no document states.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "amd_checks.h"

#define PERIOD_NS		(NSEC_PER_SEC / 10)
#define TA_WAVES		"TA:32"

/* Compute work of other programs, such as a compositor's, may add this share to the waves. */
#define OTHERS_SHARE		0.1

/* One source of one GPU. */
struct counting {
	const struct specimen *specimen;
	const struct gputally_device *device;
	const struct gputally_set *set;
	const char *l2;		/* the name of the L2 cache's block */
};

/* Each is NAN if it is n/a. */
struct counts {
	double waves, vector_insts, texture_waves, l2_requests;
};

/* The block of the L2 cache has one of two names, and only the right one gives events. */
static const char *name_of_l2(const struct gputally_target *target, const struct gputally_set *set)
{
	struct gputally_amd_event *events;
	bool has_tcc = gputally_set_events(set, target, "TCC:1", &events, NULL) > 0;

	free(events);
	return has_tcc ? "TCC" : "GL2C";
}

/* The checks of the driver's source have names of their own. */
static const char *check_name(const struct counting *counting, const char *check,
			      char name[NAME_SIZE])
{
	snprintf(name, NAME_SIZE, "%s%s", is_from_driver(counting->device) ? "drm-" : "", check);
	return name;
}

/* False after a finding. */
static bool count(const struct counting *counting, struct trial *trial, const char *metrics,
		  const char *check, const struct trial_work *work)
{
	const struct specimen *specimen = counting->specimen;
	struct gputally_stream_options options = {
		sizeof(options), PERIOD_NS, .metrics = metrics,
		.mode = counting->device == specimen->device ? specimen->options->mode : 0,
		.stages = work ? GPUTALLY_AMD_STAGE_CS : 0,
	};

	return !trial_run_with(trial, counting->device, counting->set, &options, specimen->folder,
			       check, work) ||
	       find(specimen->findings, FAILED, check, "%s", trial->error.message);
}

/* Each slice counts its own cycles, with no work and no window. */
static void check_slices(const struct counting *counting)
{
	char check[NAME_SIZE], cycles[NAME_SIZE];
	const struct gputally_result *result;
	size_t running = 0, slices = 0;
	struct trial trial;

	snprintf(cycles, sizeof(cycles), "%s:1", counting->l2);
	if (count(counting, &trial, cycles, check_name(counting, "banked", check), NULL)) {
		for (; (result = gputally_calc_result(trial.calc, slices + 1)); slices++)
			running += result->status == GPUTALLY_STATUS_VALID && result->value.as_int;
		find(counting->specimen->findings, running && running == slices ? PASSED : FAILED,
		     check, "%zu of %zu L2 slices count their cycles", running, slices);
	}
	trial_free(&trial);
}

static int dispatch(struct trial *trial, const void *window)
{
	int code = dispatch_known_waves(gputally_stream_target(trial->stream),
					*(const enum own_window *)window);

	if (code)
		snprintf(trial->error.message, sizeof(trial->error.message),
			 "amdgpu did not run the waves: %s", strerror(code));
	return -code;
}

static bool count_waves(const struct counting *counting, enum own_window window, const char *name,
			struct counts *counts)
{
	char check[NAME_SIZE], requests[NAME_SIZE], metrics[2 * NAME_SIZE];
	struct trial trial;
	bool counted;

	snprintf(requests, sizeof(requests), "%s:3", counting->l2);
	snprintf(metrics, sizeof(metrics), "Wavefronts,VALUInsts," TA_WAVES ",%s", requests);
	counted = count(counting, &trial, metrics, check_name(counting, name, check),
			&(struct trial_work){ dispatch, &window });
	if (counted)
		*counts = (struct counts){
			trial_value(&trial, "Wavefronts"), trial_value(&trial, "VALUInsts"),
			trial_value(&trial, TA_WAVES), trial_value(&trial, requests),
		};
	trial_free(&trial);
	return counted;
}

/* Each wave causes one of the events, and stray ones are far fewer. */
static bool saw_the_waves(double events)
{
	return events >= KNOWN_WAVES / 2.0;
}

static bool check_answer(const struct counting *counting, const struct counts *open)
{
	struct findings *findings = counting->specimen->findings;
	char check[NAME_SIZE];

	check_name(counting, "waves", check);
	if (isnan(open->waves))
		return find(findings, FAILED, check, "none of %d waves was counted", KNOWN_WAVES);
	return find(findings,
		    open->waves >= KNOWN_WAVES && open->waves <= KNOWN_WAVES * (1 + OTHERS_SHARE) ?
		    PASSED : FAILED, check,
		    "%.0f of %d waves were counted, with %.2f of their %d vector instructions each",
		    open->waves, KNOWN_WAVES, open->vector_insts, KNOWN_VECTOR_INSTS);
}

/* Only an event that a closed window stops can tell whether the window was open. */
static const char *does_window_last(const struct counts *left, const struct counts *closed,
				    const struct counts *open)
{
	const double events[][3] = {
		{ left->waves, closed->waves, open->waves },
		{ left->texture_waves, closed->texture_waves, open->texture_waves },
		{ left->l2_requests, closed->l2_requests, open->l2_requests },
	};

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (!saw_the_waves(events[i][1]) && saw_the_waves(events[i][2]))
			return saw_the_waves(events[i][0]) ?
			       "yes: the window that gputally opens lasts for other programs" :
			       "no: the window that gputally opens does not reach other programs";
	return "unknown: every event was counted with the window closed too";
}

static const char *does_l2_need_window(const struct counts *closed, const struct counts *open)
{
	if (!saw_the_waves(open->l2_requests))
		return "unknown: the L2 cache did not count the waves' loads";
	return saw_the_waves(closed->l2_requests) ?
	       "no: the L2 cache counts requests with the window closed" :
	       "yes: the L2 cache counts requests only with the window open";
}

static void check_waves(const struct counting *counting)
{
	struct findings *findings = counting->specimen->findings;
	struct counts left, closed, open;
	char check[NAME_SIZE];

	if (!count_waves(counting, LEAVES_WINDOW, "left", &left) ||
	    !count_waves(counting, CLOSES_WINDOW, "closed", &closed) ||
	    !count_waves(counting, OPENS_WINDOW, "opened", &open) || !check_answer(counting, &open))
		return;
	find(findings, NOTED, check_name(counting, "forced", check), "%s",
	     saw_the_waves(closed.waves) ? "yes: waves are counted with the window closed" :
					   "no: waves are counted only with the window open");
	find(findings, NOTED, check_name(counting, "lasting", check), "%s",
	     does_window_last(&left, &closed, &open));
	find(findings, NOTED, check_name(counting, "l2-gated", check), "%s",
	     does_l2_need_window(&closed, &open));
}

static void check_source(const struct counting *counting)
{
	const struct gputally_target *target = gputally_device_target(counting->device);
	const char *driver = gputally_target_get(target, "driver");
	char check[NAME_SIZE];

	check_slices(counting);
	if (driver && can_dispatch_on(target))
		check_waves(counting);
	else
		find(counting->specimen->findings, SKIPPED, check_name(counting, "waves", check),
		     driver ? "there is no shader for this chip" : "that needs amdgpu");
}

void check_amd(const struct specimen *specimen, const struct gputally_set *set, bool has_captured)
{
	struct counting counting = {
		specimen, specimen->device, set,
		name_of_l2(gputally_device_target(specimen->device), set),
	};
	struct gputally_device *twin = open_from_driver(specimen->device);

	/* The module's start fails unless it sees the clock count. */
	if (!is_from_driver(specimen->device))
		find(specimen->findings, NOTED, "cpu-start", "%s",
		     has_captured ? "yes: the CPU can start and latch the counters" :
				    "no, or the module was refused: see the finding \"capture\"");
	if (reaches_only_global_blocks(specimen->device))
		find(specimen->findings, SKIPPED, "banked",
		     "the module needs amd_banked=1 for that, and to count waves");
	else if (has_captured)
		check_source(&counting);

	counting.device = twin;
	if (twin)
		check_source(&counting);
	gputally_device_close(twin);
}
