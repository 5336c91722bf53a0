/* SPDX-License-Identifier: MIT */
/*
 * The packet source, which is --source drm on AMD: streams that need no module.
 *
 * The first stream on a GPU is a sampler. It owns the counters, and takes each sample with
 * packets. Later streams are followers, to which the sampler sends its records through a socket.
 */
#ifndef TALLY_AMD_SOURCE_H
#define TALLY_AMD_SOURCE_H

#include "gpu/amd.h"
#include "stream/device.h"
#include "stream/packer.h"
#include "stream/stream.h"

/* queue.c: the records that wait for a sampler's or a follower's own reader. */
struct amd_queue {
	struct gputally_stream stream;
	struct report_format format;
	struct packer packer;
	struct gputally_record_config config;
	bool started;
	uint64_t newest_time;	/* of a sample since the start, or 0 */
	uint64_t next_clock_ns;
};

int tally_queue_init(struct amd_queue *queue, struct gputally_error *error);
void tally_queue_configure(struct amd_queue *queue, const struct gputally_record_config *config,
			   size_t report_size);
void tally_queue_set_started(struct amd_queue *queue, bool started);
void tally_queue_add(struct amd_queue *queue, const struct gputally_record *record);
void tally_queue_mark(struct amd_queue *queue, struct gputally_mark *mark, uint64_t time);
void tally_queue_end(struct amd_queue *queue, enum gputally_end_reason reason);
int tally_queue_check(const struct amd_queue *queue, struct gputally_error *error);
void tally_queue_update_counts(struct gputally_stream *stream);
uint64_t tally_queue_period_ns(const struct gputally_stream *stream);

/* sharing.c: the sampler's side of the socket. */
#define MAX_FOLLOWERS	15
#define MAX_MESSAGE	(64 << 10)

/*
 * A sampler greets a follower with a CONFIG record, which the text of its target follows in the
 * same message. It answers each request with a MARK record, whose cookie is 0 or an errno, after
 * the records that the request has caused.
 */
struct follower_request {
	enum { FOLLOWER_START, FOLLOWER_STOP, FOLLOWER_SAMPLE, FOLLOWER_MARKER } kind;
	char name[GPUTALLY_LABEL_SIZE];	/* of a marker */
};

struct amd_sharing {
	int listener;	/* or -1 */
	size_t count;
	struct follower {
		int fd;
		bool started;
	} followers[MAX_FOLLOWERS];
};

int tally_sharing_socket(const struct gputally_target *target, bool listens);
int tally_sharing_peer(int fd, pid_t *pid);
void tally_sharing_accept(struct amd_sharing *sharing, const struct amd_queue *queue);
struct follower *tally_sharing_request(struct amd_sharing *sharing,
				       struct follower_request *request);
void tally_sharing_send(struct follower *follower, const struct gputally_record *record);
void tally_sharing_broadcast(struct amd_sharing *sharing, const struct gputally_record *record);
void tally_sharing_drop_all(struct amd_sharing *sharing, enum gputally_end_reason reason);

/* follower.c */
int tally_amd_follow(const struct gputally_device *device, struct gputally_stream **stream,
		     pid_t *owner, struct gputally_error *error);

/* sampler.c */
int tally_amd_sampler_open(const struct gputally_device *device,
			   const struct gputally_config *config,
			   const struct gputally_stream_options *options,
			   struct gputally_stream **stream, struct gputally_error *error);

/* admission.c */
int tally_amd_check_events(const struct gputally_target *target, const struct amd_chip *chip,
			   const struct amd_gpu *gpu, struct gputally_error *error);
int tally_amd_check_unshared(const struct gputally_device *device, struct gputally_error *error);
int tally_amd_reserve(const struct gputally_device *device, const struct gputally_config *config,
		      struct gputally_stream **reservation, bool *excludes_module,
		      struct gputally_error *error);

/* join.c */
int tally_amd_join(const struct gputally_device *device, const struct gputally_set *set,
		   const struct gputally_config *config,
		   const struct gputally_stream_options *options, struct gputally_stream **stream,
		   struct gputally_error *error);

/* surroundings.c: for the streams of both sources. */
struct amd_surroundings {
	struct gputally_device device;	/* only for its folder in sysfs */
	char level[32];			/* the power level before the stream was opened */
	bool has_started, has_opened_window;
};

struct amd_surroundings *tally_amd_surroundings(const struct gputally_device *device);
int tally_amd_note_power_level(struct gputally_target *target, struct gputally_error *error);
int tally_amd_before_start(struct gputally_stream *stream, struct gputally_error *error);
int tally_amd_after_configure(struct gputally_stream *stream, struct gputally_error *error);
void tally_amd_after_end(struct gputally_stream *stream);

#endif
