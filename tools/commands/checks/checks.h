/* SPDX-License-Identifier: MIT */
/* Lists of findings, for doctor and selfcheck. */
#ifndef CHECKS_H
#define CHECKS_H

#include "select/select.h"

enum verdict { PASSED, NOTED, SKIPPED, FAILED };

struct findings {
	const char *subject;	/* of the next ones: a GPU's address, or "system" */
	FILE *copy;		/* may be NULL */
	unsigned int counts[FAILED + 1];
};

/* findings.c */
__attribute__((format(printf, 4, 5)))
bool find(struct findings *findings, enum verdict verdict, const char *check, const char *format,
	  ...);
void advise(struct findings *findings, const char *fix);
const char *read_line(const char *folder, const char *name, char line[NAME_SIZE]);

/* trial.c: a short capture, and what came of it. */
struct trial {
	struct gputally_calc *calc;
	struct gputally_stream *stream;	/* ended, but good for its target and counts */
	struct gputally_clock first, last;
	struct gputally_error error;
};

/* What to do while the counters run. It returns 0, or sets the error and returns -errno. */
struct trial_work {
	int (*run)(struct trial *trial, const void *context);
	const void *context;
};

int trial_run_with(struct trial *trial, const struct gputally_device *device,
		   const struct gputally_set *set, const struct gputally_stream_options *options,
		   const char *folder, const char *name, const struct trial_work *work);
int trial_run(struct trial *trial, const struct gputally_device *device,
	      const struct gputally_set *set, const struct gputally_stream_options *options,
	      const char *folder, const char *name);
double trial_value(const struct trial *trial, const char *metric);
void trial_free(struct trial *trial);

/* clock_events.c */
const struct gputally_set *clock_events_set(struct gputally_catalog *catalog,
					    const struct gputally_target *target);
void clock_events_judge(struct findings *findings, const struct trial *trial, const char *check);

/* silicon.c */
struct specimen {
	struct findings *findings;
	const struct gputally_catalog *catalog;
	const struct gputally_device *device;
	const struct options *options;
	const char *folder;
	char first_address[GPUTALLY_NAME_SIZE];	/* of the GPU that was checked first */
};

void check_silicon(const struct specimen *specimen);

#endif
