/* SPDX-License-Identifier: MIT */
/* What a recording says of its run, in notes. The source of its samples is in its target. */
#ifndef RUN_FACTS_H
#define RUN_FACTS_H

#include "cli/cli.h"

enum run_ending {
	ENDING_UNKNOWN,		/* the recording is cut short, or was made by another program */
	ENDING_COMMAND,		/* the command exited, or was killed */
	ENDING_TIME,		/* the time of -t was up */
	ENDING_SIGNAL,		/* gputally was interrupted, as by Ctrl-C */
	ENDING_FAILURE,		/* the capture ended early */
};

/* A string is NULL if the recording does not have that fact. */
struct run_facts {
	char *command;		/* quoted for a shell */
	char *date;		/* of the start, as in "2026-03-01T12:00:00Z" */
	char *host, *kernel;
	char *version;		/* of gputally */
	char *rocm_trouble;	/* why work on ROCm's queues may be uncounted; known at the end */
	enum run_ending ending;
	int exit_status;	/* with ENDING_COMMAND; 128 + N if signal N killed the command */
};

/* Gathers the facts that are known at the start. @command ends with NULL, and may be empty. */
void run_facts_gather(struct run_facts *facts, char *const *command);
void run_facts_free(struct run_facts *facts);
/* Returns a word such as "time", or NULL for ENDING_UNKNOWN. */
const char *run_ending_name(enum run_ending ending);

/* These two write notes to the recording @file, and return what gputally_recording_note() does. */
int run_facts_write_start(const struct run_facts *facts, FILE *file, struct gputally_error *error);
int run_facts_write_end(const struct run_facts *facts, FILE *file, struct gputally_error *error);

/* Takes one note of a recording, and ignores it unless it is a fact of the run. */
void run_facts_read(struct run_facts *facts, const char *key, const char *value);

#endif
