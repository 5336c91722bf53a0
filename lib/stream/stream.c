// SPDX-License-Identifier: MIT
/* The calls on a stream, whatever its source. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gpu/target.h"
#include "stream.h"
#include "stream/amd/source.h"

#define SYNC_STEP_US	1000
#define SYNC_PERIODS	3

/* Returns the fd. */
static int free_handle(struct gputally_stream *stream)
{
	int fd = stream->fd;

	stream->ops->fini(stream);
	gputally_target_free(stream->target);
	free(stream->history);
	free(stream->surroundings);
	free(stream);
	return fd;
}

/* For a stream without the module. Its fd keeps its number, and poll() now finds it hung up. */
void tally_stream_hang_up(struct gputally_stream *stream, enum gputally_end_reason reason)
{
	int ends[2];

	if (!pipe2(ends, O_CLOEXEC)) {
		dup3(ends[0], stream->fd, O_CLOEXEC);
		close(ends[0]);
		close(ends[1]);
	}
	stream->counts.end_reason = reason;
}

int tally_stream_refuse_if_ended(const struct gputally_stream *stream, struct gputally_error *error)
{
	if (!stream->counts.end_reason)
		return 0;
	return tally_fail(error, EPIPE, "the stream has ended: %s",
			  gputally_end_reason_text(stream->counts.end_reason));
}

int gputally_stream_release(struct gputally_stream *stream)
{
	if (!stream)
		return -EBADF;
	if (!stream->ops->hand_over)
		return -EOPNOTSUPP;
	stream->ops->hand_over(stream);
	return free_handle(stream);
}

void gputally_stream_close(struct gputally_stream *stream)
{
	if (!stream)
		return;
	/* Closing the fd is not enough: a forked child may have it, or the mappings. */
	if (stream->process == getpid())
		gputally_stream_end(stream, NULL);
	close(free_handle(stream));
}

const struct gputally_target *gputally_stream_target(const struct gputally_stream *stream)
{
	return stream->target;
}

uint64_t gputally_stream_period_ns(const struct gputally_stream *stream)
{
	return stream->ops->period_ns(stream);
}

int gputally_stream_fd(const struct gputally_stream *stream)
{
	return stream->fd;
}

int gputally_stream_start(struct gputally_stream *stream, struct gputally_error *error)
{
	return tally_amd_before_start(stream, error) ?: stream->ops->start(stream, error);
}

int gputally_stream_stop(struct gputally_stream *stream, struct gputally_error *error)
{
	return stream->ops->stop(stream, 0, error);
}

int gputally_stream_end(struct gputally_stream *stream, struct gputally_error *error)
{
	int ret = stream->ops->stop(stream, GPUTALLY_STOP_FINAL, error);

	if (stream->surroundings)
		tally_amd_after_end(stream);
	return ret;
}

int gputally_stream_mark(struct gputally_stream *stream, uint64_t cookie,
			 struct gputally_error *error)
{
	struct gputally_mark mark = { .size = sizeof(mark), .cookie = cookie };

	return stream->ops->mark(stream, &mark, error);
}

static int set_edge(struct gputally_stream *stream, uint32_t flags, uint64_t ended, uint64_t begun,
		    struct gputally_error *error)
{
	struct gputally_mark mark = { sizeof(mark), flags, .cookie = begun, .ended = ended };

	return stream->ops->mark(stream, &mark, error);
}

int gputally_span_begin(struct gputally_stream *stream, uint64_t id, struct gputally_error *error)
{
	return set_edge(stream, GPUTALLY_MARK_BEGIN, 0, id, error);
}

int gputally_span_end(struct gputally_stream *stream, uint64_t id, struct gputally_error *error)
{
	return set_edge(stream, GPUTALLY_MARK_END, id, 0, error);
}

int gputally_span_switch(struct gputally_stream *stream, uint64_t ended, uint64_t begun,
			 struct gputally_error *error)
{
	return set_edge(stream, GPUTALLY_MARK_END | GPUTALLY_MARK_BEGIN, ended, begun, error);
}

int gputally_stream_set_marker(struct gputally_stream *stream, const char *name,
			       struct gputally_error *error)
{
	struct gputally_mark mark = { sizeof(mark), GPUTALLY_MARK_NAMED };
	int ret;

	if (strlen(name) >= sizeof(mark.name) || !tally_is_line(name))
		return tally_fail(error, EINVAL,
				  "a marker's name is one line of UTF-8 text, of up to %zu bytes",
				  sizeof(mark.name) - 1);
	memcpy(mark.name, name, strlen(name));
	ret = stream->ops->mark(stream, &mark, error);
	if (ret == -ENOENT)
		return tally_fail(error, ENOENT, "no reader of the capture is started");
	if (ret == -ENOSPC)
		return tally_fail(error, ENOSPC,
				  "a reader of the capture has a full ring: it gets the marker late, or has missed it if another follows");
	return ret;
}

/* Bounded by the GPU's clock, not the CPU's, so that a busy machine cannot make it give up. */
int gputally_stream_sync(struct gputally_stream *stream, struct gputally_error *error)
{
	struct gputally_mark mark = { .size = sizeof(mark), .flags = GPUTALLY_MARK_FLUSH_ONLY };
	int ret = stream->ops->mark(stream, &mark, error);
	uint64_t since = mark.out_gpu_time, before, patience;
	int64_t hz = 0;

	tally_target_number(stream->target, "$GpuTimestampFrequency", &hz);
	patience = SYNC_PERIODS * gputally_stream_period_ns(stream) * hz / NSEC_PER_SEC;

	while (!ret && (!mark.out_sample_time || mark.out_sample_time < since)) {
		before = mark.out_gpu_time;
		if (before - since > patience)
			return tally_fail(error, ETIMEDOUT, "the GPU's timer takes no samples");
		usleep(SYNC_STEP_US);
		ret = stream->ops->mark(stream, &mark, error);
		if (!ret && mark.out_gpu_time == before)
			return tally_fail(error, ETIMEDOUT,
					  "the stream is stopped, or the GPU's clock stands still");
	}
	return ret;
}

int gputally_stream_next(struct gputally_stream *stream, const struct gputally_record **record,
			 struct gputally_error *error)
{
	*record = stream->unread;
	stream->unread = NULL;
	return *record ? 1 : stream->ops->next(stream, record, error);
}

const struct gputally_producer *gputally_stream_counts(struct gputally_stream *stream)
{
	stream->ops->update_counts(stream);
	return &stream->counts;
}
