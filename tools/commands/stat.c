// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "measure.h"
#include "output/output.h"

static int feed(const struct gputally_record *record, void *calc, struct gputally_error *error)
{
	return gputally_calc_feed(calc, record, NULL, NULL, error);
}

static void print_results(const struct measurement *measurement)
{
	const struct results results = {
		.format = measurement->options->format,
		.target = measurement->target,
		.set = measurement->set,
		.calc = measurement->calc,
	};

	print_summary(&results);
	warn_of_gaps(&results);
}

static int run_stat(const struct options *options)
{
	struct measurement measurement;
	struct output_file output;

	measurement_open(&measurement, options);
	if (measurement_start(&measurement, &output)) {
		/* Only now, so that the command keeps the real standard output. */
		dup2(fileno(output.file), STDOUT_FILENO);
		fclose(output.file);
		measurement_run(&measurement, feed, measurement.calc);
		print_results(&measurement);
	}
	return measurement_close(&measurement);
}

const struct command stat_command = {
	.name = "stat",
	.synopsis = "[-d DEV] [-s SET] [-m A,B] [-p 1ms] [-t 2s] [-o FILE] [-- COMMAND]",
	.purpose = "Measure the whole GPU, and print each metric's total and range",
	.options = "dsmptoBCFROPDIGUX",
	.max_operands = -1,
	.run = run_stat,
};
