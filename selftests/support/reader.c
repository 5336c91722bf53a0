// SPDX-License-Identifier: MIT
/* A ring reader that checks every rule of the protocol as it goes. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "guest.h"

#define REASON_TIMER (1 << 19)

#define require(condition)							\
	((condition) ? (void)0 : errx(1, "%s:%d: %s", __FILE__, __LINE__, #condition))

struct gputally_stream_open basic_request(void)
{
	static const struct gputally_oa_write noa_on = { GPUTALLY_OA_MUX, 0xd04, 0x200 };
	static const struct gputally_amd_event busy = { GPUTALLY_AMD_GRBM, 2 };

	if (gpu_is_amd())
		return (struct gputally_stream_open){
			.size = sizeof(struct gputally_stream_open),
			.config = { GPUTALLY_CONFIG_AMD_PMU, 1, (uintptr_t)&busy, 100000000 },
			.amd_topology = { 1, 1, .cu_masks = { { 1 } } },	/* fits any chip */
		};
	return (struct gputally_stream_open){
		.size = sizeof(struct gputally_stream_open),
		.config = { GPUTALLY_CONFIG_INTEL_OA, 1, (uintptr_t)&noa_on, 1000000, "basic" },
	};
}

int open_stream(struct gputally_stream_open *request)
{
	int node = open_gputally(), stream;

	require(node >= 0);
	stream = call(node, GPUTALLY_IOCTL_STREAM_OPEN, request);
	close(node);
	return stream;
}

int open_leased_stream(struct gputally_stream_open *request)
{
	struct gputally_call argument = { sizeof(argument) };
	int node = open_gputally(), hold = call(node, GPUTALLY_IOCTL_HOLD, &argument);
	int stream = hold < 0 ? hold : open_stream(request), lease;

	if (stream == -EBADF && request->out_refusal == GPUTALLY_REFUSED_LEASE_MISSING) {
		lease = open_i915_perf(test_gpu, false);
		request->flags |= GPUTALLY_OPEN_LEASE;
		request->lease_fd = lease;
		stream = open_stream(request);
		close(lease);
	}
	close(hold);
	close(node);
	return stream;
}

static void *map(struct reader *reader, size_t size, int protection, off_t offset)
{
	void *area = mmap(NULL, size, protection, MAP_SHARED, reader->fd, offset);

	require(area != MAP_FAILED);
	return area;
}

void reader_open(struct reader *reader, const struct gputally_stream_open *request)
{
	*reader = (struct reader){ .request = request ? *request : basic_request() };
	reader->fd = open_leased_stream(&reader->request);
	if (reader->fd < 0)
		errx(1, "STREAM_OPEN: error %d, refusal %u", reader->fd,
		     reader->request.out_refusal);

	reader->producer = map(reader, 4096, PROT_READ, GPUTALLY_MMAP_PRODUCER);
	reader->consumer = map(reader, 4096, PROT_READ | PROT_WRITE, GPUTALLY_MMAP_CONSUMER);
	reader->data = map(reader, reader->request.out_ring_size, PROT_READ, GPUTALLY_MMAP_DATA);
}

void reader_start(struct reader *reader, const struct gputally_stream_open *request)
{
	reader_open(reader, request);
	require(!reader_call(reader, GPUTALLY_IOCTL_START, 0));
}

int reader_call(struct reader *reader, unsigned long command, uint32_t flags)
{
	reader->result = (struct gputally_call){ sizeof(reader->result), flags };
	return call(reader->fd, command, &reader->result);
}

int reader_mark(struct reader *reader, uint64_t cookie)
{
	struct gputally_mark mark = { .size = sizeof(mark), .cookie = cookie };

	return call(reader->fd, GPUTALLY_IOCTL_MARK, &mark);
}

void reader_flush(struct reader *reader)
{
	struct gputally_mark mark = { sizeof(mark), GPUTALLY_MARK_FLUSH_ONLY };

	require(!call(reader->fd, GPUTALLY_IOCTL_MARK, &mark));
}

void reader_close(struct reader *reader)
{
	if (!reader->producer)
		return;
	close(reader->fd);
	munmap((void *)reader->data, reader->request.out_ring_size);
	munmap(reader->consumer, 4096);
	munmap(reader->producer, 4096);
	reader->producer = NULL;
}

static void copy_out(const struct reader *reader, uint32_t index, void *to, uint32_t size)
{
	uint32_t ring_size = reader->request.out_ring_size, offset = index % ring_size;
	uint32_t first = size < ring_size - offset ? size : ring_size - offset;

	memcpy(to, reader->data + offset, first);
	memcpy((char *)to + first, reader->data, size - first);
}

/* With @joins, adds @number to that of the last word if it is of the same kind. */
static void tell(struct reader *reader, const char *word, int64_t number, bool joins)
{
	if (!joins || reader->last_kind != word[0]) {
		reader->run_start = strlen(reader->story);
		reader->run_length = 0;
	}
	reader->last_kind = word[0];
	reader->run_length += number;
	snprintf(reader->story + reader->run_start, sizeof(reader->story) - reader->run_start,
		 number < 0 ? " %s" : " %s%lu", word, reader->run_length);
}

/* Each periodic sample must be due exactly now, given those delivered and lost before it. */
static void read_samples(struct reader *reader, const struct gputally_record_samples *samples)
{
	uint64_t time = samples->gpu_time;

	require(samples->sequence == reader->samples + reader->lost);
	require(samples->generation == reader->config.generation);
	require(samples->count && samples->report_size == sizeof(reader->report));
	require(samples->header.size == samples->reports_offset + samples->count * 256);
	if (samples->header.flags & GPUTALLY_SAMPLES_RESTART) {
		if (reader->last_kind != 'l' || reader->may_pause)
			reader->due_time = 0;
		tell(reader, "restart", -1, false);
	}

	for (uint32_t i = 0; i < samples->count; i++) {
		memcpy(reader->report, (const char *)samples + samples->reports_offset + i * 256,
		       256);
		require(i || reader->report[1] == (uint32_t)time);
		time += reader->report[1] - (uint32_t)time;
		if (reader->report[0] & REASON_TIMER) {
			require(!reader->due_time || time == reader->due_time);
			reader->due_time = time + reader->period;
		}
	}
	reader->samples += samples->count;
	tell(reader, "samples", samples->count, true);
}

static void read_record(struct reader *reader, const struct gputally_record *record)
{
	const struct gputally_record_lost *lost = (const void *)record;
	const struct gputally_record_mark *mark = (const void *)record;

	switch (record->type) {
	case GPUTALLY_RECORD_SAMPLES:
		read_samples(reader, (const void *)record);
		break;
	case GPUTALLY_RECORD_LOST:
		require(record->flags);
		reader->causes |= record->flags;
		reader->lost += lost->count;
		reader->due_time += reader->due_time ? lost->count * reader->period : 0;
		tell(reader, "lost", lost->count, true);
		break;
	case GPUTALLY_RECORD_MARK:
		reader->clock = mark->clock;
		tell(reader, "mark", mark->cookie, false);
		break;
	case GPUTALLY_RECORD_CONFIG:
		reader->config = *(const struct gputally_record_config *)record;
		reader->period = (reader->config.period_ns * 192 + 5000) / 10000;
		tell(reader, "config", reader->config.generation, false);
		break;
	case GPUTALLY_RECORD_CLOCK:
		reader->clock = ((const struct gputally_record_clock *)record)->clock;
		break;
	default:
		require(record->type == GPUTALLY_RECORD_END);
		tell(reader, "end", ((const struct gputally_record_end *)record)->reason, false);
	}
}

const char *reader_story(struct reader *reader)
{
	uint32_t head = __atomic_load_n(&reader->producer->head, __ATOMIC_ACQUIRE);
	uint32_t tail = reader->consumer->tail;
	struct gputally_record header, *record;

	memset(reader->story, 0, sizeof(reader->story));
	reader->run_start = 0;
	reader->run_length = 0;
	require(head - tail <= reader->request.out_ring_size);
	for (; tail != head; tail += header.size) {
		copy_out(reader, tail, &header, sizeof(header));
		require(header.size >= 8 && header.size % 8 == 0 && header.size <= head - tail);
		record = malloc(header.size);
		copy_out(reader, tail, record, header.size);
		read_record(reader, record);
		free(record);
	}
	__atomic_store_n(&reader->consumer->tail, tail, __ATOMIC_RELEASE);
	return reader->story + !!reader->story[0];
}

uint32_t reader_wait_for_end(struct reader *reader)
{
	struct pollfd hangup = { reader->fd };

	require(poll(&hangup, 1, -1) == 1 && hangup.revents == POLLHUP);
	return reader->producer->end_reason;
}

int fork_reader(void)
{
	struct reader reader;
	int ready[2];
	pid_t child;

	require(!pipe(ready));
	child = fork();
	if (!child) {
		reader_start(&reader, NULL);
		require(write(ready[1], "", 1) == 1);
		pause();
	}
	close(ready[1]);
	require(read(ready[0], &(char){ 0 }, 1) == 1);
	close(ready[0]);
	return child;
}
