/* SPDX-License-Identifier: MIT */
/*
 * Listening to the kernel's tracepoints, and to the births, names and ends of processes.
 *
 * tracefs says how each tracepoint lays out its fields. The events themselves come through
 * perf_event_open(), which gives the process of each, and not just its thread. That also leaves
 * nothing switched on if gputally is killed, as an instance of tracefs would.
 */
#ifndef TRACE_H
#define TRACE_H

#include "fdinfo.h"

enum trace_kind {
	TRACE_POINT,
	TRACE_BIRTH,
	TRACE_NAME,
	TRACE_EXIT,
	TRACE_LOSS,	/* events are missing, from this time until the next event that is given */
};

struct trace_event {
	enum trace_kind kind;
	uint64_t time_ns;		/* CLOCK_MONOTONIC */
	pid_t pid, thread;		/* 0 outside gputally's pid namespace */
	pid_t parent;			/* for a birth */
	char name[DRM_NAME_SIZE];	/* for a new name */

	int point;			/* the @tag that trace_listen() was given */
	struct tep_event *format;
	void *fields;
	size_t size;
};

struct trace;

struct trace *trace_new(void);
void trace_free(struct trace *trace);

/* Returns false, with a message in @error, if the tracepoint cannot be had. */
bool trace_listen(struct trace *trace, const char *system, const char *name, int tag,
		  struct gputally_error *error);
bool trace_has_field(const struct trace *trace, int tag, const char *field);

/* Gives @take all events up to now that it has not had yet, in the order of their times. */
void trace_read(struct trace *trace, void (*take)(const struct trace_event *event, void *context),
		void *context);

/* A field of a TRACE_POINT. One that the event lacks is 0, or not equal. */
uint64_t event_number(const struct trace_event *event, const char *field);
bool event_text_is(const struct trace_event *event, const char *field, const char *text);

#endif
