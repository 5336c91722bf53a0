/* SPDX-License-Identifier: MIT */
/* A live measurement, for stat and record: open, start, run, then close. */
#ifndef MEASURE_H
#define MEASURE_H

#include <sys/types.h>

#include "cli.h"

struct measurement {
	const struct options *options;
	struct gputally_catalog *catalog;
	const struct gputally_set *set;
	struct gputally_stream *stream;
	const struct gputally_target *target;
	struct gputally_calc *calc;	/* for record, only proof that its file will decode */
	int signals;	/* a signalfd */
	pid_t child;	/* until it has been waited for */
	int child_status;
	bool interrupted;
	bool failed;
};

/* Returns a negative errno, and a message, to end the measurement. */
typedef int (*record_fn)(const struct gputally_record *record, void *context,
			 struct gputally_error *error);

void measurement_open(struct measurement *measurement, const struct options *options);
bool measurement_start(struct measurement *measurement, struct output_file *output);
void measurement_run(struct measurement *measurement, record_fn on_record, void *context);
int measurement_close(struct measurement *measurement);

#endif
