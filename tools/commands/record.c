// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "measure/measure.h"

static int append(const struct gputally_record *record, void *file, struct gputally_error *error)
{
	return gputally_recording_append(file, record, error);
}

static void write_recording(struct measurement *measurement, struct output_file *output)
{
	const struct gputally_producer *counts;
	struct gputally_error error;

	if (gputally_recording_begin(output->file, measurement->target, measurement->passes->set,
				     measurement->passes->metrics, &error)) {
		warnx("%s", error.message);
		measurement->failed = true;
		return;
	}
	measurement_run(measurement, append, output->file);
	if (ferror(output->file))
		return;

	counts = gputally_stream_counts(measurement->stream);
	warnx("wrote %" PRIu64 " samples to %s, and lost %" PRIu64, (uint64_t)counts->delivered,
	      output->path, (uint64_t)counts->lost);
}

static int run_record(const struct options *options)
{
	struct measurement measurement;
	struct output_file output;

	if (!strcmp(options->output, "-") && isatty(STDOUT_FILENO))
		errx(EXIT_USAGE, "a recording is binary: send it to a file or a pipe");
	measurement_open(&measurement, options, true);
	if (measurement_start(&measurement, &output)) {
		write_recording(&measurement, &output);
		/* A failed write has been reported already. */
		if (ferror(output.file))
			fclose(output.file);
		else
			measurement.failed |= !output_close(&output);
	}
	return measurement_close(&measurement);
}

const struct command record_command = {
	.name = "record",
	.synopsis = "[-d DEV] [-s SET] [-m A,B] [-p 1ms] [-t 2s] -o FILE [-- COMMAND]",
	.purpose = "Save raw samples, with all that is needed to decode them anywhere",
	.examples = "record -o run.rec -- glxgears",
	.options = OPTIONS(OPT_DEVICE, OPT_SET, OPT_METRICS, OPT_PERIOD, OPT_TIME, OPT_OUTPUT,
			   OPT_CATALOG, OPT_RING_SIZE, OPT_OWNER, OPT_POLLED, OPT_SOURCE,
			   OPT_STAGES, OPT_CU_MASK, OPT_FORCE, OPT_INPUT),
	.needs_output = true,
	.max_operands = -1,
	.run = run_record,
};
