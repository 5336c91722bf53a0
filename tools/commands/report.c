// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>

#include "cli.h"
#include "dispatches/dispatches.h"
#include "output/output.h"

/* 0 or a negative errno. */
static int replay(struct gputally_recording *recording, struct results *results,
		  gputally_batch_fn on_batch, struct gputally_error *error)
{
	const struct gputally_record *record;
	int ret;

	while (!ferror(stdout) && (ret = gputally_recording_next(recording, &record, error))) {
		if (ret > 0)
			ret = gputally_calc_feed(results->calc, record, on_batch, results, error);
		if (ret)
			return ret;
	}
	return 0;
}

static int report(const char *path, struct gputally_recording *recording, struct results *results,
		  bool summary)
{
	struct gputally_error error;
	uint32_t reason;
	int ret;

	if (!summary)
		begin_intervals(results);
	ret = replay(recording, results, summary ? NULL : print_intervals, &error);
	if (summary)
		print_summary(results);
	else
		end_intervals(results);

	warn_of_gaps(results);
	reason = gputally_calc_totals(results->calc)->end_reason;
	if (reason && reason != GPUTALLY_END_CLOSED)
		warnx("%s: the capture ended early, because %s", path,
		      gputally_end_reason_text(reason));
	if (ret)
		warnx("%s: %s; the results cover what comes before", path, error.message);
	return ret && ret != -ENODATA ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int report_recording(const struct options *options)
{
	struct gputally_catalog *catalog = load_catalogs(options);
	struct results results = {
		.format = options->format,
		.details = options->calc_flags & GPUTALLY_CALC_DETAILS,
		.by_marker = options->calc_flags & GPUTALLY_CALC_BY_MARKER,
	};
	const char *path = options->operands[0], *metrics = options->metrics;
	struct gputally_recording *recording = open_recording(path);
	int status;

	results.target = gputally_recording_target(recording);
	results.set = set_of_recording(catalog, recording, options);
	if (!metrics && !options->set)
		metrics = gputally_recording_metrics(recording);
	check_metrics(results.set, metrics);
	results.calc = make_calc(results.set, results.target, metrics, options->calc_flags);

	status = report(path, recording, &results, options->summary);
	gputally_calc_free(results.calc);
	gputally_recording_close(recording);
	gputally_catalog_free(catalog);
	return status;
}

static int run_report(const struct options *options)
{
	if (options->sysinfo && (options->calc_flags & ~GPUTALLY_CALC_PER_INSTANCE))
		bad_usage(&report_command,
			  "--by and --details are for recordings, not for --sysinfo");
	return options->sysinfo ? report_dispatches(options) : report_recording(options);
}

const struct command report_command = {
	.name = "report",
	.synopsis = "FILE [-m A,B] [--summary | --by marker|context | --details] [--sysinfo FILE]",
	.purpose = "Print the metrics of a recording, ours or IGT's, or of rocprofiler's counters",
	.options = "YsmSBECFI",
	.operand = "the recording",
	.max_operands = 1,
	.run = run_report,
};
