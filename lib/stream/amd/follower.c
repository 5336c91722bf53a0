// SPDX-License-Identifier: MIT
/* A stream that joins the capture of another process's sampler. Its fd is the socket. */
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "source.h"

/* The sampler answers only when its own reader calls the library. */
#define ANSWER_PATIENCE_MS	20000

struct follower_stream {
	struct amd_queue queue;
	bool is_answered;
	int answer;		/* to the last request: 0 or a negative errno */
	union {
		struct gputally_record record;
		struct gputally_record_config config;
		struct gputally_record_mark answer;
		struct gputally_record_end end;
		char bytes[MAX_MESSAGE];
	} message;
};

static struct follower_stream *follower_of(struct gputally_stream *stream)
{
	return (struct follower_stream *)stream;
}

/* Returns the message's size, 0 if the sampler has gone, or -1 if none comes in time. */
static ssize_t receive(struct follower_stream *follower, int patience_ms)
{
	struct pollfd readable = { follower->queue.stream.fd, POLLIN };
	ssize_t size;
	int ready;

	do {
		ready = poll(&readable, 1, patience_ms);
	} while (ready < 0 && errno == EINTR);
	if (ready <= 0)
		return -1;
	size = recv(readable.fd, &follower->message, sizeof(follower->message), 0);
	return size < 0 ? 0 : size;
}

static bool is_sound(const struct follower_stream *follower, size_t size)
{
	const struct gputally_record *record = &follower->message.record;

	if (size < sizeof(follower->message.end) || size % 8 || size != record->size)
		return false;
	return record->type != GPUTALLY_RECORD_SAMPLES ||
	       size == sizeof(struct gputally_record_samples) + follower->queue.format.report_size;
}

/* Returns whether there was a message. */
static bool take_message(struct follower_stream *follower, int patience_ms)
{
	ssize_t size = receive(follower, patience_ms);
	struct amd_queue *queue = &follower->queue;

	if (size < 0)
		return false;
	if (!is_sound(follower, size)) {
		tally_queue_end(queue, GPUTALLY_END_DESERTED);
	} else if (follower->message.record.type == GPUTALLY_RECORD_END) {
		tally_queue_end(queue, follower->message.end.reason ?: GPUTALLY_END_DESERTED);
	} else if (follower->message.record.type == GPUTALLY_RECORD_MARK) {
		follower->is_answered = true;
		follower->answer = -(int)follower->message.answer.cookie;
	} else {
		tally_queue_add(queue, &follower->message.record);
	}
	return true;
}

/* A request that cannot be seen through ends the stream, as its answer would come out of turn. */
static int ask(struct follower_stream *follower, const struct follower_request *request,
	       struct gputally_error *error)
{
	struct amd_queue *queue = &follower->queue;
	int ret = tally_queue_check(queue, error);

	if (ret)
		return ret;
	/* If this fails, what the sampler has sent before it left still says why. */
	send(queue->stream.fd, request, sizeof(*request), MSG_NOSIGNAL);
	for (follower->is_answered = false; !follower->is_answered;) {
		if (tally_queue_check(queue, NULL) || !take_message(follower, ANSWER_PATIENCE_MS)) {
			tally_queue_end(queue, GPUTALLY_END_DESERTED);
			return tally_queue_check(queue, error);
		}
	}
	if (follower->answer)
		return tally_fail(error, -follower->answer,
				  "the process that owns the capture has paused it");
	return 0;
}

static int follower_start(struct gputally_stream *stream, struct gputally_error *error)
{
	struct follower_stream *follower = follower_of(stream);
	int ret = tally_queue_check(&follower->queue, error);

	if (ret || follower->queue.started)
		return ret;
	tally_queue_set_started(&follower->queue, true);
	ret = ask(follower, &(struct follower_request){ FOLLOWER_START }, error);
	if (ret)
		tally_queue_set_started(&follower->queue, false);
	return ret;
}

static int follower_stop(struct gputally_stream *stream, uint32_t flags,
			 struct gputally_error *error)
{
	struct follower_stream *follower = follower_of(stream);

	if (follower->queue.started &&
	    ask(follower, &(struct follower_request){ FOLLOWER_STOP }, NULL))
		tally_queue_end(&follower->queue, GPUTALLY_END_DESERTED);
	tally_queue_set_started(&follower->queue, false);
	if (flags & GPUTALLY_STOP_FINAL) {
		shutdown(stream->fd, SHUT_RDWR);
		tally_queue_end(&follower->queue, GPUTALLY_END_CLOSED);
	}
	return 0;
}

static int follower_mark(struct gputally_stream *stream, struct gputally_mark *mark,
			 struct gputally_error *error)
{
	bool is_marker = mark->flags & GPUTALLY_MARK_NAMED;
	struct follower_request request = { is_marker ? FOLLOWER_MARKER : FOLLOWER_SAMPLE };
	struct follower_stream *follower = follower_of(stream);
	uint64_t time = tally_now_ns();
	int ret;

	memcpy(request.name, mark->name, sizeof(request.name));
	if (is_marker || follower->queue.started)
		ret = ask(follower, &request, error);
	else
		ret = tally_queue_check(&follower->queue, error);
	if (!ret)
		tally_queue_mark(&follower->queue, mark, time);
	return ret;
}

static int follower_next(struct gputally_stream *stream, const struct gputally_record **record,
			 struct gputally_error *error)
{
	struct follower_stream *follower = follower_of(stream);

	do {
		*record = tally_packer_next(&follower->queue.packer);
	} while (!*record && !stream->counts.end_reason && take_message(follower, 0));
	return !!*record;
}

static void follower_fini(struct gputally_stream *stream)
{
	tally_packer_fini(&follower_of(stream)->queue.packer);
}

static const struct stream_ops follower_ops = {
	.start = follower_start,
	.stop = follower_stop,
	.mark = follower_mark,
	.next = follower_next,
	.update_counts = tally_queue_update_counts,
	.period_ns = tally_queue_period_ns,
	.fini = follower_fini,
};

static int take_greeting(struct follower_stream *follower, pid_t *owner,
			 struct gputally_error *error)
{
	struct gputally_stream *stream = &follower->queue.stream;
	const char *text = follower->message.bytes + sizeof(follower->message.config);
	struct amd_gpu gpu;
	ssize_t size;
	int ret;

	if (tally_sharing_peer(stream->fd, owner))
		return tally_fail(error, EBUSY,
				  "process %d of another user is capturing: wait, or take the counters from it with --force",
				  *owner);
	/* One thread cannot both wait for an answer and give it. */
	if (*owner == getpid())
		return tally_fail(error, EBUSY, "this process is already capturing on that GPU");
	size = receive(follower, ANSWER_PATIENCE_MS);
	if (size <= (ssize_t)sizeof(follower->message.config) || follower->message.bytes[size - 1])
		return tally_fail(error, EBUSY,
				  "process %d is capturing, and does not share: it is stopped, is another user's, or has %d readers already",
				  *owner, MAX_FOLLOWERS + 1);

	ret = gputally_target_new(text, &stream->target, error) ?:
	      tally_amd_read_target(stream->target, &gpu, error) ?:
	      tally_queue_init(&follower->queue, error);
	if (!ret)
		tally_queue_configure(&follower->queue, &follower->message.config,
				      tally_amd_report_size(&gpu));
	return ret;
}

/* Fails with -ENOENT if the GPU has no sampler. Otherwise *@owner is the sampler's process. */
int tally_amd_follow(const struct gputally_device *device, struct gputally_stream **stream,
		     pid_t *owner, struct gputally_error *error)
{
	int fd = tally_sharing_socket(device->target, false), ret;
	struct follower_stream *follower;

	*stream = NULL;
	if (fd < 0)
		return tally_fail(error, ENOENT, "there is no capture to attach to");
	follower = calloc(1, sizeof(*follower));
	if (!follower) {
		close(fd);
		return tally_no_memory(error);
	}
	follower->queue.stream.ops = &follower_ops;
	follower->queue.stream.fd = fd;

	ret = take_greeting(follower, owner, error);
	if (ret) {
		gputally_stream_close(&follower->queue.stream);
		return ret;
	}
	follower->queue.stream.process = getpid();
	*stream = &follower->queue.stream;
	return 0;
}
