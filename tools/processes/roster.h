/* SPDX-License-Identifier: MIT */
/* What the parts of the tracker share: the processes that it has met, and the notes to give out. */
#ifndef ROSTER_H
#define ROSTER_H

#include <jansson.h>

#include "processes.h"
#include "trace.h"

struct roster {
	/* The processes that have used the GPU, by number. */
	struct member {
		struct process_id id;	/* its start is 0 if it was never seen in /proc */
		bool is_workload, has_exited;
	} *members;
	size_t member_count;

	/* With a trace: every living process that was born since it began. */
	struct newborn {
		struct process_id id;
		bool is_workload;
	} *newborns;
	size_t newborn_count, newborn_capacity;

	pid_t *elders;	/* the processes that were there at the start, in rising order */
	size_t elder_count;

	struct gputally_record **notes;
	size_t note_count, notes_given;
};

/* roster.c */
void roster_free(struct roster *roster);
/* Frees @value. */
void roster_note(struct roster *roster, const char *key, json_t *value);
const struct gputally_record *roster_next_note(struct roster *roster);
bool roster_is_elder(const struct roster *roster, pid_t pid);

/* These two return a process's number or NO_PROCESS, and write the note of a new process. */
uint32_t roster_number(struct roster *roster, const struct process_id *id);
/* For the process that has @pid at the time of the latest event of the trace. */
uint32_t roster_number_of_pid(struct roster *roster, pid_t pid);
/* Takes a birth, a new name, an exit or a loss. */
void roster_follow(struct roster *roster, const struct trace_event *event);

/* xe_queues.c */
struct xe_queues;

/* Returns NULL, with a message in @error, if xe's tracepoints cannot be had. */
struct xe_queues *xe_queues_open(struct roster *roster, const char *address,
				 struct gputally_error *error);
void xe_queues_close(struct xe_queues *queues);
/* Writes a note for each change of an owner. Returns false if events were lost. */
bool xe_queues_follow(struct xe_queues *queues);

#endif
