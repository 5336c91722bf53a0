// SPDX-License-Identifier: MIT
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/files.h"
#include "commands.h"
#include "import/dispatches/dispatches.h"
#include "output/export/export.h"
#include "select/select.h"

struct job {
	const char *path;
	struct replay replay;
	struct gputally_calc *calc;	/* if the format has metrics, not reports */
	bool is_xe_perf;
	bool is_damaged;
};

static bool write_export(FILE *out, void *context)
{
	struct job *job = context;
	struct gputally_error error;
	int ret = job->calc ? export_perfetto(&job->replay, job->calc, out, &error) :
			      export_igt(&job->replay, job->is_xe_perf, out, &error);

	job->is_damaged = ret == -EBADMSG;
	if (ret)
		warnx("%s: %s%s", job->path, error.message,
		      has_intact_part(ret) ? "; the export covers what comes before" : "");
	return !ret || has_intact_part(ret);
}

/* The details name each interval's context, but are not known for every family of GPUs. */
static struct gputally_calc *calc_for_trace(struct gputally_catalog *catalog,
					    const struct replay *replay,
					    const struct options *options)
{
	const struct gputally_set *set;
	struct gputally_calc *plain = calc_of_recording(catalog, replay, options, &set);
	struct gputally_calc *detailed = try_calc(set, gputally_recording_target(replay->recording),
						  metrics_to_report(replay->recording, options),
						  options->calc_flags | GPUTALLY_CALC_DETAILS);

	if (detailed)
		gputally_calc_free(plain);
	return detailed ?: plain;
}

static int export_profile(const struct options *options, bool is_perfetto)
{
	struct profile *profile;
	bool written;

	if (!is_perfetto)
		bad_usage(&export_command, "rocprofiler's results can go only --to perfetto");
	profile = profile_open(options->operands, options);
	if (!profile->has_times)
		errx(1, "%s has no usable times, which a trace needs", options->operands[0]);
	profile_choose_metrics(profile, options->metrics, options->calc_flags, FEW_COLUMNS);
	written = write_whole_file(options->output, export_dispatch_trace, profile);
	warn_of_profile(profile, NULL);
	profile_close(profile);
	return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_export(const struct options *options)
{
	struct job job = { options->operands[0] };
	struct gputally_catalog *catalog;
	bool is_perfetto, written;

	if (!options->export_to)
		bad_usage(&export_command, "--to FORMAT is missing");
	is_perfetto = !strcasecmp(options->export_to, "perfetto");
	job.is_xe_perf = !strcasecmp(options->export_to, "xe-perf");
	if (!is_perfetto && !job.is_xe_perf && strcasecmp(options->export_to, "i915-perf") != 0)
		bad_usage(&export_command, "--to takes i915-perf, xe-perf or perfetto, not \"%s\"",
			  options->export_to);
	if (!is_perfetto && (options->metrics || options->set || options->calc_flags))
		bad_usage(&export_command,
			  "an %s file has raw reports, not metrics to choose",
			  job.is_xe_perf ? "xe-perf" : "i915-perf");
	if (!is_perfetto && (options->from_ns || options->until_ns))
		bad_usage(&export_command, "--from and --until are for --to perfetto");
	if (!is_perfetto && !strcmp(options->output, "-") && isatty(STDOUT_FILENO))
		errx(EXIT_USAGE, "the export is binary: send it to a file or a pipe");

	if (is_profile_for(&export_command, options->operands, options))
		return export_profile(options, is_perfetto);
	if (options->device)
		bad_usage(&export_command, "-d is for rocprofiler's results");
	catalog = load_catalogs(options);
	replay_open(&job.replay, job.path);
	replay_choose_run(&job.replay, options);
	if (is_perfetto)
		job.calc = calc_for_trace(catalog, &job.replay, options);
	written = write_whole_file(options->output, write_export, &job);
	gputally_calc_free(job.calc);
	replay_close(&job.replay);
	gputally_catalog_free(catalog);
	return written && !job.is_damaged ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command export_command = {
	.name = "export",
	.synopsis = "FILE --to perfetto|i915-perf|xe-perf [-m A,B] -o OUT",
	.purpose = "Write a recording as a trace for Perfetto, or for IGT's readers and gpuvis",
	.examples = "export run.rec --to perfetto -o run.json",
	.options = OPTIONS(OPT_SET, OPT_METRICS, OPT_OUTPUT, OPT_TO, OPT_CATALOG,
			   OPT_PER_INSTANCE, OPT_SYSINFO, OPT_KERNEL, OPT_DEVICE, OPT_RUN,
			   OPT_FROM, OPT_UNTIL),
	.operand = "the recording",
	.needs_output = true,
	.max_operands = INT_MAX,
	.run = run_export,
};
