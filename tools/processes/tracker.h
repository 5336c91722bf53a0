/* SPDX-License-Identifier: MIT */
/*
 * Following the processes that use a GPU, during a measurement. The tracker's only results are
 * notes, which the caller puts among the stream's records; see processes.h.
 */
#ifndef TRACKER_H
#define TRACKER_H

#include "cli/cli.h"

struct tracker;

/*
 * Call this before the counters and the command start. With @wants_owners, the tracker also finds
 * out which process owns each context, if the driver tells.
 */
struct tracker *tracker_start(const struct gputally_target *target, bool wants_owners);
void tracker_free(struct tracker *tracker);

/* When tracker_poll() is next worth a call. */
int tracker_due_in_ms(const struct tracker *tracker);
/* Reads each process's engine time and memory, if that is due or @is_last. */
void tracker_poll(struct tracker *tracker, bool is_last);
/* Brings the owners up to date. Call it between taking samples from the ring and using them. */
void tracker_follow_owners(struct tracker *tracker);

/* Returns the next note, which is valid until the next call, or NULL if none is waiting. */
const struct gputally_record *tracker_next_note(struct tracker *tracker);

#endif
