/* SPDX-License-Identifier: MIT */
/*
 * From Meteor Lake on, Intel's GPUs have several units that count at the same time. A companion is
 * a pass that has one of them to itself, and so needs no run of its own: it runs beside the
 * measurement's first pass, or beside all of them if they take turns.
 */
#ifndef COMPANIONS_H
#define COMPANIONS_H

#include <poll.h>

#include "select/select.h"

#define MAX_COMPANIONS	3

struct companions {
	struct companion {
		struct gputally_pass pass;
		struct gputally_stream *stream;
		struct gputally_calc *calc;
	} list[MAX_COMPANIONS];
	size_t count;
	bool are_running;
};

uint32_t unit_of_pass(const struct gputally_pass *pass, const struct gputally_target *target);
/* Takes the companions out of the @count @passes, and returns how many passes are left. */
size_t companions_split(struct companions *companions, struct gputally_pass *passes, size_t count,
			const struct gputally_target *target);

/* Each of these returns false after a message. All but the first do nothing between runs. */
bool companions_start(struct companions *companions, const struct gputally_device *device,
		      struct gputally_stream_options stream_options, uint64_t calc_flags);
/* Feeds the calcs, and fills in the MAX_COMPANIONS @fds to poll for more. */
bool companions_drain(struct companions *companions, struct pollfd *fds);
bool companions_end(struct companions *companions, bool wait_for_sample);

int companions_set_marker(struct companions *companions, const char *name,
			  struct gputally_error *error);
void companions_free(struct companions *companions);

#endif
