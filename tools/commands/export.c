// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "export/export.h"

struct job {
	const char *path;
	struct gputally_recording *recording;
};

static bool write_export(FILE *out, void *context)
{
	const struct job *job = context;
	struct gputally_error error;
	int ret = export_i915_perf(job->recording, out, &error);

	if (ret)
		warnx("%s: %s%s", job->path, error.message,
		      ret == -ENODATA ? "; the export covers what comes before" : "");
	return !ret || ret == -ENODATA;
}

static int run_export(const struct options *options)
{
	struct job job = { options->operands[0] };
	struct gputally_error error;
	bool written;
	FILE *file;

	if (!options->export_to)
		bad_usage(&export_command, "--to FORMAT is missing");
	if (strcasecmp(options->export_to, "i915-perf") != 0)
		bad_usage(&export_command, "--to takes i915-perf, not \"%s\"", options->export_to);
	if (!strcmp(options->output, "-") && isatty(STDOUT_FILENO))
		errx(EXIT_USAGE, "the export is binary: send it to a file or a pipe");
	refuse_same_file(job.path, options->output);

	file = open_input(job.path);
	if (gputally_recording_open(file, &job.recording, &error))
		errx(1, "%s: %s", job.path, error.message);
	written = write_whole_file(options->output, write_export, &job);
	gputally_recording_close(job.recording);
	fclose(file);
	return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command export_command = {
	.name = "export",
	.synopsis = "FILE --to i915-perf -o OUT",
	.purpose = "Write a recording in the format of i915-perf-reader and gpuvis",
	.options = "To",
	.operand = "the recording",
	.needs_output = true,
	.max_operands = 1,
	.run = run_export,
};
