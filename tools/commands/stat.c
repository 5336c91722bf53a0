// SPDX-License-Identifier: MIT
#include "measure.h"
#include "output/output.h"

static int feed(const struct gputally_record *record, void *calc, struct gputally_error *error)
{
	return gputally_calc_feed(calc, record, NULL, NULL, error);
}

static int run_stat(const struct options *options)
{
	struct measurement measurement;
	struct results results;

	measurement_open(&measurement, options);
	results = (struct results){
		.format = options->format,
		.target = measurement.target,
		.set = measurement.set,
		.calc = make_calc(measurement.set, measurement.target, options->metrics),
	};

	if (measurement_start(&measurement)) {
		measurement_run(&measurement, feed, results.calc);
		print_summary(&results);
		warn_of_gaps(&results);
	} else {
		measurement.failed = true;
	}
	gputally_calc_free(results.calc);
	return measurement_close(&measurement);
}

const struct command stat_command = {
	.name = "stat",
	.synopsis = "[-d DEV] [-s SET] [-m A,B] [-p 1ms] [-t 2s] [-- COMMAND]",
	.purpose = "Measure the whole GPU, and print each metric's total and range",
	.options = "dsmptCFRO",
	.max_operands = -1,
	.run = run_stat,
};
