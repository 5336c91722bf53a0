// SPDX-License-Identifier: MIT
/* Adding the runs of a recording to a side. */
#include <stdlib.h>
#include <string.h>

#include "compare.h"
#include "select/select.h"

/* The calcs of one run, named as the averages that they are for. Any of them may be NULL. */
struct run_calcs {
	struct gputally_calc *shown, *limited;
	struct gputally_calc *all;
	struct busy_time busy;
};

static int feed(const struct gputally_record *record, void *context, struct gputally_error *error)
{
	struct run_calcs *calcs = context;
	int ret = gputally_calc_feed(calcs->shown, record, NULL, NULL, error);

	if (!ret && calcs->limited)
		ret = gputally_calc_feed(calcs->limited, record, NULL, NULL, error);
	if (ret)
		return ret;
	/* A large set can be too much for thousands of markers. Then diff names fewer causes. */
	if (calcs->all && gputally_calc_feed(calcs->all, record, NULL, NULL, NULL)) {
		gputally_calc_free(calcs->all);
		calcs->all = NULL;
	}
	busy_time_feed(&calcs->busy, record);
	return 0;
}

static bool is_listed(const char *list, const char *name)
{
	char listed[NAME_SIZE];

	while (list && next_name(&list, listed))
		if (!strcasecmp(listed, name))
			return true;
	return false;
}

/* @counted is a calc of every metric that the run has. */
static bool run_has(const struct replay *replay, struct gputally_calc *counted, const char *name)
{
	char stem[NAME_SIZE];

	snprintf(stem, sizeof(stem), "%.*s", (int)strcspn(name, "["), name);
	return is_listed(gputally_recording_metrics(replay->recording), name) ||
	       calc_has_metric(counted, stem) ||
	       (is_raw_counter(name) && replay->sequence.passes == 1);
}

static void add_to_list(char **list, const char *name)
{
	char *longer = sentence("%s%s%s", *list ?: "", *list ? "," : "", name);

	free(*list);
	*list = longer;
}

/* Of -m, the metrics that this pass has. NULL if there are none. */
static char *metrics_of_pass(const struct replay *replay, struct gputally_calc *counted,
			     const char *wanted)
{
	char name[NAME_SIZE], *list = NULL;

	while (next_name(&wanted, name))
		if (run_has(replay, counted, name))
			add_to_list(&list, name);
	return list;
}

static char *limited_metrics(const struct replay *replay, const struct run_calcs *calcs,
			     const struct options *options)
{
	char *list = NULL;

	for (size_t i = 0; i <= options->limit_count; i++) {
		const char *name = i < options->limit_count ? options->limits[i].metric :
							      options->work;

		if (name && run_has(replay, calcs->all, name))
			add_to_list(&list, name);
	}
	return list;
}

/* Returns false if the pass has none of the metrics of -m. */
static bool make_calcs(struct run_calcs *calcs, const struct side *side,
		       struct gputally_catalog *catalog, const struct replay *replay,
		       const struct options *options)
{
	const struct gputally_target *target = gputally_recording_target(replay->recording);
	const struct gputally_set *set = set_of_recording(catalog, replay->recording, options);
	uint64_t flags = calc_flags_for(options, target), groups = flags & CALC_GROUPS;
	const char *metrics = metrics_to_report(replay->recording, options);
	bool is_shown = true;
	char *list = NULL;

	calcs->all = try_calc(set, target, NULL, groups);
	if (options->metrics && replay->sequence.passes > 1) {
		list = metrics_of_pass(replay, calcs->all, options->metrics);
		is_shown = list;
		metrics = list ?: gputally_recording_metrics(replay->recording);
	}
	check_metrics(set, metrics);
	calcs->shown = make_calc(replay->path, set, target, metrics, flags);
	free(list);

	if (side->is_compared) {
		list = limited_metrics(replay, calcs, options);
		calcs->limited = list ? try_calc(set, target, list, groups) : NULL;
		free(list);
		if (!options->by_process)
			busy_time_begin(&calcs->busy, set, target, calcs->all, groups);
	} else {
		gputally_calc_free(calcs->all);
		calcs->all = NULL;
	}
	return is_shown;
}

/* Part of a run can exceed a limit, or keep to it, for that reason alone. */
static void check_run(struct side *side, const struct replay *replay,
		      const struct gputally_totals *totals)
{
	const struct run_facts *facts = &replay->facts;
	char *run = replay->sequence.runs == 1 ? sentence("%s", replay->path) :
		    sentence("%s, run %zu", replay->path, replay->sequence.run + 1);
	char *problem = NULL;

	if (totals->end_reason != GPUTALLY_END_CLOSED)
		problem = sentence("%s: the capture ended early, because %s", run,
				   gputally_end_reason_text(totals->end_reason));
	else if (facts->ending == ENDING_COMMAND && facts->exit_status)
		problem = sentence("%s: the workload failed, with exit status %d", run,
				   facts->exit_status);
	else if (facts->ending == ENDING_SIGNAL && facts->command)
		problem = sentence("%s: the workload was interrupted", run);
	else if (facts->ending == ENDING_FAILURE)
		problem = sentence("%s: the measurement failed before its end", run);
	side->runs.is_complete &= !problem;
	if (!problem && totals->unmeasured_ns)
		problem = sentence("%s: its values leave out a time in which samples were lost",
				   run);
	if (problem)
		side_add_problem(side, problem);
	free(run);
}

static void add_results(struct side *side, struct run_calcs *calcs, bool is_shown, size_t pass)
{
	if (is_shown)
		averages_add_calc(&side->shown, calcs->shown, pass);
	if (calcs->limited)
		averages_add_calc(&side->limited, calcs->limited, pass);
	if (calcs->all)
		averages_add_calc(&side->all, calcs->all, pass);
	if (side->is_compared)
		busy_time_end(&calcs->busy, calcs->shown, &side->times, pass);
}

/* Runs have no pids in common, so processes of one name count as one. */
static void add_neighbours(struct side *side, const struct processes *processes)
{
	struct averages *neighbours = &side->neighbours;
	size_t time = averages_metric(neighbours, TIME_ALL, "ns", 0);

	side->watched_runs += processes->was_tracked;
	for (size_t i = 0; i < processes->count; i++) {
		const struct process *process = &processes->all[i];

		if (!process->is_workload && process->engine_ns)
			averages_add_number(neighbours, averages_group(neighbours, process->name),
					    time, (double)process->engine_ns);
	}
}

static int read_run(struct side *side, struct gputally_catalog *catalog, struct replay *replay,
		    const struct options *options, struct gputally_error *error)
{
	size_t pass = replay->sequence.run % replay->sequence.passes;
	struct run_calcs calcs = {};
	bool is_shown = make_calcs(&calcs, side, catalog, replay, options);
	int ret;

	replay->processes.merges_namesakes = options->by_process;
	ret = replay_all(replay, feed, &calcs, error);
	if (!ret)
		check_run(side, replay, gputally_calc_totals(calcs.shown));
	side_add_totals(side, gputally_calc_totals(calcs.shown));
	side->runs.repeats += !pass;
	add_neighbours(side, &replay->processes);
	if (options->by_process)
		side_add_processes(side, replay, calcs.shown, is_shown, calcs.limited, pass);
	else
		add_results(side, &calcs, is_shown, pass);

	gputally_calc_free(calcs.shown);
	gputally_calc_free(calcs.limited);
	gputally_calc_free(calcs.all);
	return ret;
}

static void check_all_were_found(const struct side *side, const char *path, const char *wanted)
{
	char name[NAME_SIZE];

	while (wanted && next_name(&wanted, name))
		if (!find_averaged_metric(&side->shown, name))
			errx(1, "%s: no pass has counted %s", path, name);
}

void side_read_recording(struct side *side, struct replay *replay, const struct options *options)
{
	struct gputally_catalog *catalog = load_catalogs(options);
	struct gputally_error error;
	int ret;

	replay_apply_options(replay, options);
	side_add_gpu(side, gputally_recording_target(replay->recording));
	side->runs.passes = replay->sequence.passes;
	do {
		ret = read_run(side, catalog, replay, options, &error);
	} while (!ret && replay_has_next_run(replay) && !(ret = replay_next_run(replay, &error)));

	if (ret) {
		side_add_problem(side, sentence("%s: %s; its values cover what comes before",
						replay->path, error.message));
		side->runs.is_complete = false;
		side->is_damaged |= ret != -ENODATA;
	} else if (replay->sequence.passes > 1) {
		check_all_were_found(side, replay->path, options->metrics);
	}
	gputally_catalog_free(catalog);
}
