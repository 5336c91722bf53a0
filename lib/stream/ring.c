// SPDX-License-Identifier: MIT
/* A stream of the module: its mapped ring, and the ioctls that steer it. */
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/record.h"
#include "device.h"
#include "gpu/target.h"
#include "stream.h"

#define START_TRIES	100
#define START_RETRY_US	20000

struct ring {
	struct gputally_stream stream;
	struct gputally_producer *producer;
	struct gputally_consumer *consumer;
	char *data;		/* mapped twice in a row, so that no record is split */
	uint32_t data_size;
	uint32_t next;		/* the tail, once the caller is done with the current record */
};

static struct ring *ring_of(struct gputally_stream *stream)
{
	return (struct ring *)stream;
}

static void *map(void *at, size_t size, int protection, int fd, off_t offset)
{
	int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED | (at ? MAP_FIXED : 0);
	void *area = mmap(at, size, protection, flags, fd, offset);

	return area == MAP_FAILED ? NULL : area;
}

static bool map_ring(struct ring *ring, int fd)
{
	size_t page = getpagesize(), size;

	ring->producer = map(NULL, page, PROT_READ, fd, GPUTALLY_MMAP_PRODUCER);
	ring->consumer = map(NULL, page, PROT_READ | PROT_WRITE, fd, GPUTALLY_MMAP_CONSUMER);
	if (!ring->producer || !ring->consumer)
		return false;

	ring->next = ring->consumer->tail;
	ring->data_size = ring->producer->data_size;
	size = ring->data_size;
	ring->data = map(NULL, 2 * size, PROT_NONE, -1, 0);
	return ring->data && map(ring->data, size, PROT_READ, fd, GPUTALLY_MMAP_DATA) &&
	       map(ring->data + size, size, PROT_READ, fd, GPUTALLY_MMAP_DATA);
}

static void ring_fini(struct gputally_stream *stream)
{
	struct ring *ring = ring_of(stream);

	if (ring->data)
		munmap(ring->data, 2 * (size_t)ring->data_size);
	if (ring->consumer)
		munmap(ring->consumer, getpagesize());
	if (ring->producer)
		munmap(ring->producer, getpagesize());
}

static int call(struct gputally_stream *stream, unsigned long request, void *argument,
		struct gputally_error *error)
{
	if (!ioctl(stream->fd, request, argument))
		return 0;
	return tally_explain_refusal(stream->target, argument, NULL, errno, error);
}

/*
 * A reader can join a capture just after another process has handed the lease to the module, and
 * before that process has closed its own fd of the lease. The module refuses START until then.
 */
static int ring_start(struct gputally_stream *stream, struct gputally_error *error)
{
	for (int tries = 1;; tries++) {
		struct gputally_call argument = { .size = sizeof(argument) };
		int ret = call(stream, GPUTALLY_IOCTL_START, &argument, error);

		if (!ret || argument.out_refusal != GPUTALLY_REFUSED_LEASE_HELD ||
		    tries == START_TRIES)
			return ret;
		usleep(START_RETRY_US);
	}
}

static int ring_stop(struct gputally_stream *stream, uint32_t flags, struct gputally_error *error)
{
	struct gputally_call argument = { .size = sizeof(argument), .flags = flags };

	return call(stream, GPUTALLY_IOCTL_STOP, &argument, error);
}

static int ring_mark(struct gputally_stream *stream, struct gputally_mark *mark,
		     struct gputally_error *error)
{
	return call(stream, GPUTALLY_IOCTL_MARK, mark, error);
}

static int ring_configure(struct gputally_stream *stream, const struct gputally_config *config,
			  struct gputally_error *error)
{
	struct gputally_set_config request = { .size = sizeof(request), .config = *config };
	struct gputally_target *target;
	int ret;

	if (ioctl(stream->fd, GPUTALLY_IOCTL_SET_CONFIG, &request))
		return tally_explain_refusal(stream->target, &request, config, errno, error);
	ret = tally_read_target(stream->fd, true, &target, error);
	if (!ret)
		tally_target_replace(&stream->target, target);
	return ret;
}

static uint64_t ring_period_ns(const struct gputally_stream *stream)
{
	const struct gputally_producer *producer = ((const struct ring *)stream)->producer;
	struct gputally_info info = { .size = sizeof(info) };

	/* In this order, because after the end the answer may be about another capture. */
	if (ioctl(stream->fd, GPUTALLY_IOCTL_GET_INFO, &info) ||
	    __atomic_load_n(&producer->end_reason, __ATOMIC_ACQUIRE))
		return 0;
	return info.out_period_ns;
}

/* These two functions have the barriers D and C of the protocol in the manual's abi.rst. */
static void store_tail(struct gputally_stream *stream)
{
	__atomic_store_n(&ring_of(stream)->consumer->tail, ring_of(stream)->next, __ATOMIC_RELEASE);
}

static int ring_next(struct gputally_stream *stream, const struct gputally_record **record,
		     struct gputally_error *error)
{
	struct ring *ring = ring_of(stream);
	uint32_t unread;

	store_tail(stream);
	unread = __atomic_load_n(&ring->producer->head, __ATOMIC_ACQUIRE) - ring->next;
	if (!unread)
		return 0;

	*record = (const void *)(ring->data + (ring->next & (ring->data_size - 1)));
	if (unread > ring->data_size || ring->next % 8 || !tally_record_size_ok(*record, unread))
		return tally_fail(error, EBADMSG,
				  "the ring's tail is not at a record: is another process reading this stream?");
	ring->next += (*record)->size;
	return 1;
}

static void ring_update_counts(struct gputally_stream *stream)
{
	const struct gputally_producer *producer = ring_of(stream)->producer;
	uint32_t seq;

	do {
		seq = __atomic_load_n(&producer->counts_seq, __ATOMIC_ACQUIRE);
		stream->counts = *producer;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (seq % 2 || seq != __atomic_load_n(&producer->counts_seq, __ATOMIC_RELAXED));
}

static const struct stream_ops ring_ops = {
	.start = ring_start,
	.stop = ring_stop,
	.mark = ring_mark,
	.next = ring_next,
	.update_counts = ring_update_counts,
	.period_ns = ring_period_ns,
	.configure = ring_configure,
	.hand_over = store_tail,
	.fini = ring_fini,
};

int gputally_stream_adopt(int fd, struct gputally_stream **stream, struct gputally_error *error)
{
	struct ring *ring = calloc(1, sizeof(*ring));
	int ret;

	*stream = NULL;
	if (!ring) {
		close(fd);
		return tally_no_memory(error);
	}
	ring->stream.ops = &ring_ops;
	ring->stream.fd = fd;

	ret = tally_read_target(fd, true, &ring->stream.target, error);
	if (!ret && !map_ring(ring, fd))
		ret = tally_fail_errno(error, "mapping the ring");
	if (ret) {
		gputally_stream_close(&ring->stream);	/* no process owns it, so it is not ended */
		return ret;
	}
	ring->stream.process = getpid();
	*stream = &ring->stream;
	return 0;
}
