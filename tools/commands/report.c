// SPDX-License-Identifier: MIT
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "compare/compare.h"
#include "import/dispatches/dispatches.h"
#include "measure/long_rows.h"
#include "measure/replay.h"
#include "output/output.h"
#include "select/select.h"

static int feed_and_print(const struct gputally_record *record, void *context,
			  struct gputally_error *error)
{
	struct results *results = context;

	return gputally_calc_feed(results->calc, record, print_intervals, results, error);
}

static int print_rows(struct replay *replay, struct results *results, uint64_t row_ns,
		      struct gputally_error *error)
{
	struct long_rows rows;
	int ret;

	replay->prints_rows = true;
	begin_intervals(results);
	if (row_ns) {
		long_rows_init(&rows, results, row_ns);
		ret = replay_all(replay, long_rows_feed, &rows, error);
		long_rows_finish(&rows);
	} else {
		ret = replay_all(replay, feed_and_print, results, error);
	}
	end_intervals(results);
	return ret;
}

static int report(const char *path, struct replay *replay, struct results *results,
		  const struct options *options)
{
	const struct gputally_totals *totals = gputally_calc_totals(results->calc);
	struct neighbours neighbours = {};
	struct gputally_error error;
	uint32_t reason;
	int ret = options->summary ? replay_all(replay, feed_calc, results->calc, &error) :
				     print_rows(replay, results, options->interval_ns, &error);

	if (replay->facts.command)
		neighbours_add(&neighbours, &replay->processes,
			       totals->measured_ns + totals->unmeasured_ns);
	results->neighbours = &neighbours;
	if (options->summary)
		print_summary(results);
	results->neighbours = NULL;

	warn_of_neighbours(&neighbours);
	warn_of_gaps(results);
	reason = totals->end_reason;
	if (reason && reason != GPUTALLY_END_CLOSED)
		warnx("%s: the capture ended early, because %s", path,
		      gputally_end_reason_text(reason));
	if (ret)
		warnx("%s: %s; the results cover what comes before", path, error.message);
	return ret && ret != -ENODATA ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* The totals of all passes in one result, and their means over the repeats. */
static int report_all_runs(struct replay *replay, const struct options *options)
{
	static struct side side;

	side = (struct side){ .runs.is_complete = true, .runs.by_marker = options->calc_flags &
								      GPUTALLY_CALC_BY_MARKER };
	side_read_recording(&side, replay, options);
	print_averages(&side.shown, &side.runs, options->printer);
	fflush(stdout);
	for (size_t i = 0; i < side.shown.whole.count; i++)
		if (side.shown.whole.averages[i].result.status == GPUTALLY_STATUS_NA)
			warnx("%s is n/a: %s", side.shown.metrics[i].name,
			      side.shown.whole.averages[i].result.reason);
	for (size_t i = 0; i < side.problem_count; i++)
		warnx("%s", side.problems[i]);
	return side.is_damaged ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* Rows from a file come at once, and the usual buffer would take a system call for every dozen. */
static void widen_output(const struct replay *replay)
{
	static char buffer[64 << 10];
	struct stat input;

	if (!isatty(STDOUT_FILENO) && !fstat(fileno(replay->file), &input) &&
	    S_ISREG(input.st_mode))
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
}

static int report_one_run(struct replay *replay, const struct options *options)
{
	struct gputally_catalog *catalog;
	struct results results = {
		.printer = options->printer,
		.details = options->calc_flags & GPUTALLY_CALC_DETAILS,
		.by_marker = options->calc_flags & GPUTALLY_CALC_BY_MARKER,
		.processes = options->by_process ? &replay->processes : NULL,
		.facts = &replay->facts,
		.offset_ns = &replay->range.first_ns,
	};
	int status;

	replay_choose_run(replay, options);
	widen_output(replay);
	/* With -s, a mistaken name is answered with the names of all sets. */
	catalog = load_catalogs_for(options, options->set ? NULL :
			gputally_set_get(gputally_recording_set(replay->recording), "name"));
	results.target = gputally_recording_target(replay->recording);
	results.calc = calc_of_recording(catalog, replay, options, &results.set);
	status = report(replay->path, replay, &results, options);
	gputally_calc_free(results.calc);
	gputally_catalog_free(catalog);
	return status;
}

static int report_recording(const struct options *options)
{
	struct replay replay;
	int status;

	replay_open(&replay, options->operands[0]);
	/* Contexts have other ids in each run. */
	if (replay.sequence.runs > 1 && options->summary && !options->run &&
	    !(options->calc_flags & GPUTALLY_CALC_BY_CONTEXT))
		status = report_all_runs(&replay, options);
	else
		status = report_one_run(&replay, options);
	replay_close(&replay);
	return status;
}

static int run_report(const struct options *options)
{
	if (is_profile_for(&report_command, options->operands, options)) {
		report_profile(options);
		return EXIT_SUCCESS;
	}
	if (options->device)
		bad_usage(&report_command, "-d is for rocprofiler's results");
	return report_recording(options);
}

const struct command report_command = {
	.name = "report",
	.synopsis = "FILE... [-m A,B] [--summary | --by WHAT | --details | -I 1s] [--from TIME]",
	.purpose = "Print the metrics of a recording, ours or IGT's, or of rocprofiler's results",
	.examples = "report run.rec --summary\nreport run.rec -m GpuBusy --format csv\n"
		    "report run.rec --by process --from 2s --until 3s\n"
		    "report rocprof-out/ --by kernel",
	.options = OPTIONS(OPT_SET, OPT_METRICS, OPT_SUMMARY, OPT_BY, OPT_DETAILS, OPT_CATALOG,
			   OPT_FORMAT, OPT_PER_INSTANCE, OPT_SYSINFO, OPT_KERNEL, OPT_DEVICE,
			   OPT_RUN, OPT_INTERVAL, OPT_FROM, OPT_UNTIL),
	.prints = DOCUMENT_INTERVALS,
	.operand = "the recording",
	.max_operands = INT_MAX,
	.run = run_report,
};
