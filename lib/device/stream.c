// SPDX-License-Identifier: MIT
/* A stream: its mapped ring, and the ioctls that steer it. */
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device.h"
#include "record.h"
#include "target.h"

#define SYNC_STEP_US	1000
#define SYNC_PERIODS	3

struct gputally_stream {
	int fd;
	pid_t process;
	struct gputally_target *target;
	struct gputally_producer *producer;
	struct gputally_consumer *consumer;
	char *data;		/* mapped twice in a row, so that no record is split */
	uint32_t data_size;
	uint32_t next;		/* the tail, once the caller is done with the current record */
	struct gputally_producer counts;
};

static void *map(void *at, size_t size, int protection, int fd, off_t offset)
{
	int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED | (at ? MAP_FIXED : 0);
	void *area = mmap(at, size, protection, flags, fd, offset);

	return area == MAP_FAILED ? NULL : area;
}

static bool map_ring(struct gputally_stream *stream)
{
	size_t page = getpagesize(), size;

	stream->producer = map(NULL, page, PROT_READ, stream->fd, GPUTALLY_MMAP_PRODUCER);
	stream->consumer = map(NULL, page, PROT_READ | PROT_WRITE, stream->fd,
			       GPUTALLY_MMAP_CONSUMER);
	if (!stream->producer || !stream->consumer)
		return false;

	stream->next = stream->consumer->tail;
	stream->data_size = stream->producer->data_size;
	size = stream->data_size;
	stream->data = map(NULL, 2 * size, PROT_NONE, -1, 0);
	return stream->data &&
	       map(stream->data, size, PROT_READ, stream->fd, GPUTALLY_MMAP_DATA) &&
	       map(stream->data + size, size, PROT_READ, stream->fd, GPUTALLY_MMAP_DATA);
}

static int free_handle(struct gputally_stream *stream)
{
	int fd = stream->fd;

	if (stream->data)
		munmap(stream->data, 2 * (size_t)stream->data_size);
	if (stream->consumer)
		munmap(stream->consumer, getpagesize());
	if (stream->producer)
		munmap(stream->producer, getpagesize());
	gputally_target_free(stream->target);
	free(stream);
	return fd;
}

int gputally_stream_adopt(int fd, struct gputally_stream **stream, struct gputally_error *error)
{
	struct gputally_stream *new = calloc(1, sizeof(*new));
	int ret;

	*stream = NULL;
	if (!new) {
		close(fd);
		return tally_no_memory(error);
	}
	new->fd = fd;
	new->process = getpid();

	ret = tally_read_target(fd, &new->target, error);
	if (!ret && !map_ring(new))
		ret = tally_fail_errno(error, "mapping the ring");
	if (ret)
		close(free_handle(new));
	else
		*stream = new;
	return ret;
}

int gputally_stream_release(struct gputally_stream *stream)
{
	if (!stream)
		return -EBADF;
	__atomic_store_n(&stream->consumer->tail, stream->next, __ATOMIC_RELEASE);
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

int gputally_stream_fd(const struct gputally_stream *stream)
{
	return stream->fd;
}

static int call(struct gputally_stream *stream, unsigned long request, void *argument,
		struct gputally_error *error)
{
	if (!ioctl(stream->fd, request, argument))
		return 0;
	return tally_explain_refusal(stream->target, argument, NULL, errno, error);
}

static int steer(struct gputally_stream *stream, unsigned long request, uint32_t flags,
		 struct gputally_error *error)
{
	struct gputally_call argument = { .size = sizeof(argument), .flags = flags };

	return call(stream, request, &argument, error);
}

int gputally_stream_start(struct gputally_stream *stream, struct gputally_error *error)
{
	return steer(stream, GPUTALLY_IOCTL_START, 0, error);
}

int gputally_stream_stop(struct gputally_stream *stream, struct gputally_error *error)
{
	return steer(stream, GPUTALLY_IOCTL_STOP, 0, error);
}

int gputally_stream_end(struct gputally_stream *stream, struct gputally_error *error)
{
	return steer(stream, GPUTALLY_IOCTL_STOP, GPUTALLY_STOP_FINAL, error);
}

int gputally_stream_mark(struct gputally_stream *stream, uint64_t cookie,
			 struct gputally_error *error)
{
	struct gputally_mark mark = { .size = sizeof(mark), .cookie = cookie };

	return call(stream, GPUTALLY_IOCTL_MARK, &mark, error);
}

/* Bounded by the GPU's clock, not the CPU's, so that a busy machine cannot make it give up. */
int gputally_stream_sync(struct gputally_stream *stream, struct gputally_error *error)
{
	struct gputally_mark mark = { .size = sizeof(mark), .flags = GPUTALLY_MARK_FLUSH_ONLY };
	struct gputally_info info = { .size = sizeof(info) };
	uint64_t since, before, patience;
	int ret;

	ret = call(stream, GPUTALLY_IOCTL_GET_INFO, &info, error) ?:
	      call(stream, GPUTALLY_IOCTL_MARK, &mark, error);
	since = mark.out_gpu_time;
	patience =
		SYNC_PERIODS * info.out_period_ns * info.out_topology.timestamp_hz / NSEC_PER_SEC;

	while (!ret && (!mark.out_sample_time || mark.out_sample_time < since)) {
		before = mark.out_gpu_time;
		if (before - since > patience)
			return tally_fail(error, ETIMEDOUT, "the GPU's timer takes no samples");
		usleep(SYNC_STEP_US);
		ret = call(stream, GPUTALLY_IOCTL_MARK, &mark, error);
		if (!ret && mark.out_gpu_time == before)
			return tally_fail(error, ETIMEDOUT,
					  "the stream is stopped, or the GPU's clock stands still");
	}
	return ret;
}

/* The barriers are C and D of the protocol in Documentation/abi.rst. */
int gputally_stream_next(struct gputally_stream *stream, const struct gputally_record **record,
			 struct gputally_error *error)
{
	uint32_t unread;

	__atomic_store_n(&stream->consumer->tail, stream->next, __ATOMIC_RELEASE);
	unread = __atomic_load_n(&stream->producer->head, __ATOMIC_ACQUIRE) - stream->next;
	if (!unread)
		return 0;

	*record = (const void *)(stream->data + (stream->next & (stream->data_size - 1)));
	if (unread > stream->data_size || stream->next % 8 ||
	    !tally_record_size_ok(*record, unread))
		return tally_fail(error, EBADMSG,
				  "the ring's tail is not at a record: is another process reading this stream?");
	stream->next += (*record)->size;
	return 1;
}

const struct gputally_producer *gputally_stream_counts(struct gputally_stream *stream)
{
	const uint32_t *counts_seq = &stream->producer->counts_seq;
	uint32_t seq;

	do {
		seq = __atomic_load_n(counts_seq, __ATOMIC_ACQUIRE);
		stream->counts = *stream->producer;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (seq % 2 || seq != __atomic_load_n(counts_seq, __ATOMIC_RELAXED));
	return &stream->counts;
}
