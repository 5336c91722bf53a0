/* SPDX-License-Identifier: MIT */
/* A live measurement, for stat and record: open, start, run, then close. */
#ifndef MEASURE_H
#define MEASURE_H

#include <signal.h>
#include <sys/types.h>

#include "backlog.h"
#include "cli/files.h"
#include "companions.h"
#include "markers.h"
#include "processes/tracker.h"
#include "replay.h"
#include "rocm/rocm.h"
#include "select/select.h"

/* The command that is measured, and the signals that end a measurement. */
struct child {
	const struct options *options;
	int signals;	/* a signalfd */
	sigset_t original_mask;
	pid_t pid;	/* until it has been waited for */
	int status;
	bool interrupted;
};

/* child.c */
bool child_watch_signals(struct child *child);
bool child_spawn(struct child *child);
bool child_handle_signal(struct child *child);
void child_await(struct child *child, bool is_last);
int child_exit_status(const struct child *child);

struct measurement {
	const struct options *options;
	struct gputally_catalog *catalog;
	struct gputally_device *device;
	struct gputally_pass *passes;
	size_t pass_count, pass;
	/* For each pass that has been reached. record uses its calc only to find the losses. */
	struct gputally_calc **calcs;
	struct companions companions;	/* further passes, which run beside the first */
	uint64_t turn_ns;	/* if the passes are rotated */
	struct sequence sequence;	/* of the command's runs */

	struct gputally_stream *stream;
	const struct gputally_target *target;
	struct backlog *backlog;	/* if the records are written to a pipe */
	struct child child;
	struct marker_socket markers;
	struct rocm_server *rocm;	/* while a command runs on an AMD GPU */
	struct kernel_counts *kernels;	/* with --by kernel */
	struct run_facts facts;	/* with the ending, from just before the END record */

	bool keeps_records;		/* set by the caller if they go into a recording */
	struct tracker *tracker;	/* while a run's processes are followed */
	struct processes processes;	/* of the latest run */
	struct neighbours neighbours;	/* of the command, in all runs so far */

	/* Another GPU that is measured for the same time. Its records go straight to its calc. */
	struct measurement *next_gpu;

	uint64_t samples;
	bool failed;
};

/* streams.c */
void measurement_open(struct measurement *measurement, const struct options *options,
		      bool may_rotate);
bool measurement_reopen(struct measurement *measurement, size_t pass);
bool measurement_fall_back(struct measurement *measurement, struct gputally_error *error);
bool measurement_start_companions(struct measurement *measurement);
int measurement_configure(struct measurement *measurement, size_t pass);
int measurement_close(struct measurement *measurement);

/* several_gpus.c */
/* As measurement_open(), for each GPU that -d names. Returns whether -d asks for several. */
bool measurement_open_gpus(struct measurement *first, const struct options *options,
			   const struct command *command);

/* measure.c */
bool measurement_start(struct measurement *measurement, struct output_file *output);
void measurement_run(struct measurement *measurement, record_fn on_record, void *context);
/* Starts the next pass or repeat, with a new calc. False if there is none, or it is of no use. */
bool measurement_start_next(struct measurement *measurement);
/* Returns whether the command has run for every pass and repeat, and warns if it has not. */
bool measurement_ran_to_end(const struct measurement *measurement);

#endif
