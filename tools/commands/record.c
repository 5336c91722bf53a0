// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "measure/measure.h"
#include "output/output.h"

struct recorder {
	FILE *file;
	struct gputally_calc *calc;
	const struct run_facts *facts;
};

static int append(const struct gputally_record *record, void *context, struct gputally_error *error)
{
	const struct recorder *recorder = context;
	int ret = 0;

	/* A record that the calc refuses is still worth keeping: report will name the fault. */
	gputally_calc_feed(recorder->calc, record, NULL, NULL, NULL);
	if (record->type == GPUTALLY_RECORD_END)
		ret = run_facts_write_end(recorder->facts, recorder->file, error);
	return ret ?: gputally_recording_append(recorder->file, record, error);
}

/* Time can be unmeasured though no sample is lost, as when a busy CPU polls too seldom. */
static void tell_outcome(struct measurement *measurement, const char *path)
{
	const struct gputally_producer *counts = gputally_stream_counts(measurement->stream);
	const struct gputally_totals *totals =
		gputally_calc_totals(measurement->calcs[measurement->pass]);
	char unmeasured[CELL_SIZE], all[CELL_SIZE];

	warnx("wrote %" PRIu64 " samples to %s, and lost %" PRIu64, (uint64_t)counts->delivered,
	      path, (uint64_t)counts->lost);
	if (totals->unmeasured_ns)
		warnx("%s of %s are unmeasured: the counters cannot be followed across them",
		      format_duration(unmeasured, totals->unmeasured_ns),
		      format_duration(all, totals->unmeasured_ns + totals->measured_ns));
}

/*
 * Replaces the calc of the current pass by a calc of only the pass's first metric, and returns the
 * calc to feed. The full calc was needed to check the user's choice of metrics. From here on, the
 * recorder needs only the measured and the unmeasured time, which do not depend on the metrics.
 */
static struct gputally_calc *narrow_calc(struct measurement *measurement)
{
	struct gputally_calc **calc = &measurement->calcs[measurement->pass];
	const char *first = gputally_metric_get(gputally_calc_result(*calc, 0)->metric, "name");
	struct gputally_calc *narrow = try_calc(measurement->passes[measurement->pass].set,
						measurement->target, first, 0);

	if (narrow) {
		gputally_calc_free(*calc);
		*calc = narrow;
	}
	return *calc;
}

/* Returns false, after a message, if @file could not be written. */
static bool write_recording(struct measurement *measurement, FILE *file, const char *path)
{
	const struct gputally_pass *pass = &measurement->passes[measurement->pass];
	struct recorder recorder = { file, narrow_calc(measurement), &measurement->facts };
	struct gputally_error error;

	if (gputally_recording_begin(file, measurement->target, pass->set, pass->metrics, &error) ||
	    sequence_write(&measurement->sequence, file, &error) ||
	    run_facts_write_start(&measurement->facts, file, &error)) {
		warnx("%s", error.message);
		return false;
	}
	measurement_run(measurement, append, &recorder);
	if (ferror(file))
		return false;
	tell_outcome(measurement, path);
	return true;
}

static bool write_output(struct measurement *measurement, const struct output_file *output)
{
	struct backlog backlog;
	bool written;
	FILE *file;

	if (lseek(fileno(output->file), 0, SEEK_CUR) >= 0)
		return write_recording(measurement, output->file, output->path);

	file = backlog_open(&backlog, fileno(output->file));
	measurement->backlog = &backlog;
	written = write_recording(measurement, file, output->path);
	measurement->backlog = NULL;
	fclose(file);
	return written;
}

static bool write_runs(struct measurement *measurement, const struct output_file *output)
{
	do {
		if (!write_output(measurement, output))
			return false;
	} while (measurement_start_next(measurement));
	warn_of_neighbours(&measurement->neighbours);
	measurement->failed |= !measurement_ran_to_end(measurement);
	return true;
}

static int run_record(const struct options *options)
{
	struct measurement measurement;
	struct output_file output;

	if (!strcmp(options->output, "-") && isatty(STDOUT_FILENO))
		errx(EXIT_USAGE, "a recording is binary: send it to a file or a pipe");
	measurement_open(&measurement, options, false);
	measurement.keeps_records = true;
	if (measurement_start(&measurement, &output)) {
		if (write_runs(&measurement, &output)) {
			measurement.failed |= !output_close(&output);
		} else {
			measurement.failed = true;
			fclose(output.file);
		}
	}
	return measurement_close(&measurement);
}

const struct command record_command = {
	.name = "record",
	.synopsis = "[-d DEV] [-s SET] [-m A,B] [-p 1ms] [-t 2s] [-r N] -o FILE [-- COMMAND]",
	.purpose = "Save raw samples, with all that is needed to decode them anywhere",
	.examples = "record -o run.rec -- glxgears\nrecord -r 5 --all -o runs.rec -- ./frame",
	.options = OPTIONS(OPT_DEVICE, OPT_SET, OPT_METRICS, OPT_PERIOD, OPT_TIME, OPT_OUTPUT,
			   OPT_CATALOG, OPT_RING_SIZE, OPT_OWNER, OPT_POLLED, OPT_SOURCE,
			   OPT_STAGES, OPT_CU_MASK, OPT_FORCE, OPT_INPUT, OPT_ALL, OPT_REPEAT),
	.needs_output = true,
	.max_operands = -1,
	.run = run_record,
};
