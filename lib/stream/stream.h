/* SPDX-License-Identifier: MIT */
/* A stream is the module's ring or a DRM driver's stream. Each embeds this, as its first member. */
#ifndef TALLY_STREAM_H
#define TALLY_STREAM_H

#include <sys/types.h>

#include "base/support.h"

struct gputally_stream {
	const struct stream_ops *ops;
	int fd;
	pid_t process;
	struct gputally_target *target;
	struct gputally_producer counts;
	const struct gputally_record *unread;	/* the last one, if it is to come again */
	struct amd_surroundings *surroundings;	/* if it began a capture beside amdgpu */

	/* For pools. The set is NULL unless the stream was opened for them. */
	const struct gputally_set *query_set;
	uint64_t query_clock_hz;	/* of the timestamps that the GPU's commands read */
	bool has_triggers;		/* Intel: a batch can make the unit write a report */
	uint32_t query_firmware[2];	/* AMD's version for each enum gputally_queue */
	struct history *history;	/* Intel's recent reports; one allocation */
};

/* As the public calls and the ioctls of the same names. */
struct stream_ops {
	int (*start)(struct gputally_stream *stream, struct gputally_error *error);
	int (*stop)(struct gputally_stream *stream, uint32_t flags, struct gputally_error *error);
	int (*mark)(struct gputally_stream *stream, struct gputally_mark *mark,
		    struct gputally_error *error);
	int (*next)(struct gputally_stream *stream, const struct gputally_record **record,
		    struct gputally_error *error);
	void (*update_counts)(struct gputally_stream *stream);
	uint64_t (*period_ns)(const struct gputally_stream *stream);
	/* As SET_CONFIG, and renews the target; optional. */
	int (*configure)(struct gputally_stream *stream, const struct gputally_config *config,
			 struct gputally_error *error);
	/* Lets an adopter read on from here; optional. */
	void (*hand_over)(struct gputally_stream *stream);
	/* Frees all but the fd, the target and the handle. */
	void (*fini)(struct gputally_stream *stream);
};

void tally_stream_hang_up(struct gputally_stream *stream, enum gputally_end_reason reason);
int tally_stream_refuse_if_ended(const struct gputally_stream *stream,
				 struct gputally_error *error);

#endif
