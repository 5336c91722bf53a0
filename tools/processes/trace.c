// SPDX-License-Identifier: MIT
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <tracefs.h>
#include <unistd.h>

#include "trace.h"

#define MAX_POINTS	8
/* For each CPU. It holds about 2,500 events, and is emptied ten times a second or more. */
#define RING_BYTES	(256 << 10)
#define MAX_EVENT_SIZE	1024

struct cpu_ring {
	struct perf_event_mmap_page *page;	/* NULL for a CPU that is offline */
	int fds[MAX_POINTS];			/* all tracepoints write to the ring of the first */
};

struct trace {
	struct tep_handle *formats;
	struct {
		struct tep_event *format;
		int tag;
	} points[MAX_POINTS];
	size_t point_count;

	struct cpu_ring *rings;
	size_t cpu_count, page_size;

	struct trace_event *waiting;	/* taken from the rings, but not yet given out */
	size_t waiting_count, capacity;
};

/* What follows the header of a sample, and ends every other record. See sample_type below. */
struct perf_origin {
	uint32_t pid, thread;
	uint64_t time;
};

union perf_record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		struct perf_origin origin;
		uint32_t size;
		char fields[4];
	} sample;
	struct {
		struct perf_event_header header;
		uint32_t pid, parent, thread, parent_thread;
	} task;
	struct {
		struct perf_event_header header;
		uint32_t pid, thread;
		char name[16];
	} comm;
	char bytes[MAX_EVENT_SIZE];
};

struct trace *trace_new(void)
{
	struct trace *trace = must(calloc(1, sizeof(*trace)));

	tracefs_set_loglevel(TEP_LOG_NONE);
	trace->formats = must(tep_alloc());
	tep_set_long_size(trace->formats, sizeof(long));
	trace->page_size = sysconf(_SC_PAGESIZE);
	trace->cpu_count = sysconf(_SC_NPROCESSORS_CONF);
	trace->rings = must(calloc(trace->cpu_count, sizeof(*trace->rings)));
	for (size_t cpu = 0; cpu < trace->cpu_count; cpu++)
		memset(trace->rings[cpu].fds, -1, sizeof(trace->rings[cpu].fds));
	return trace;
}

void trace_free(struct trace *trace)
{
	if (!trace)
		return;
	for (struct cpu_ring *ring = trace->rings; ring < trace->rings + trace->cpu_count; ring++) {
		if (ring->page)
			munmap(ring->page, trace->page_size + RING_BYTES);
		for (size_t i = 0; i < MAX_POINTS; i++)
			if (ring->fds[i] >= 0)
				close(ring->fds[i]);
	}
	for (size_t i = 0; i < trace->waiting_count; i++)
		free(trace->waiting[i].fields);
	free(trace->waiting);
	free(trace->rings);
	tep_free(trace->formats);
	free(trace);
}

/* Opens the next tracepoint on @cpu. Returns false, with errno set, if that fails. */
static bool listen_on(struct trace *trace, size_t cpu, const struct tep_event *format)
{
	struct cpu_ring *ring = &trace->rings[cpu];
	bool is_first = !trace->point_count;
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_TRACEPOINT, .size = sizeof(attributes), .config = format->id,
		.sample_period = 1, .sample_id_all = 1,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
		.use_clockid = 1, .clockid = CLOCK_MONOTONIC,
		.task = is_first, .comm = is_first,
	};
	int fd;
	void *page;

	if (!is_first && !ring->page)
		return true;
	fd = (int)syscall(SYS_perf_event_open, &attributes, -1, (int)cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return errno == ENODEV && is_first && cpu;
	ring->fds[trace->point_count] = fd;
	if (!is_first)
		return !ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fds[0]);
	page = mmap(NULL, trace->page_size + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	ring->page = page == MAP_FAILED ? NULL : page;
	return ring->page;
}

bool trace_listen(struct trace *trace, const char *system, const char *name, int tag,
		  struct gputally_error *error)
{
	struct tep_event *format = NULL;
	int size = 0;
	char *text = tracefs_event_file_read(NULL, system, name, "format", &size);

	/* This fails if the text for printing an event is not understood, but gives the fields. */
	if (text)
		tep_parse_format(trace->formats, &format, text, size, system);
	free(text);
	if (!format) {
		snprintf(error->message, sizeof(error->message),
			 geteuid() ? "the tracepoint %s:%s cannot be read without root" :
				     "the kernel has no tracefs, or no tracepoint %s:%s",
			 system, name);
		return false;
	}
	for (size_t cpu = 0; cpu < trace->cpu_count; cpu++) {
		if (listen_on(trace, cpu, format))
			continue;
		snprintf(error->message, sizeof(error->message),
			 "perf_event_open() for the tracepoint %s:%s failed: %m", system, name);
		return false;
	}
	trace->points[trace->point_count].format = format;
	trace->points[trace->point_count++].tag = tag;
	return true;
}

bool trace_has_field(const struct trace *trace, int tag, const char *field)
{
	for (size_t i = 0; i < trace->point_count; i++)
		if (trace->points[i].tag == tag)
			return tep_find_field(trace->points[i].format, field);
	return false;
}

static void keep_event(struct trace *trace, const struct trace_event *event)
{
	if (trace->waiting_count == trace->capacity) {
		trace->capacity = 2 * trace->capacity + 64;
		trace->waiting = must(reallocarray(trace->waiting, trace->capacity,
						   sizeof(*event)));
	}
	trace->waiting[trace->waiting_count++] = *event;
}

static bool decode_sample(const struct trace *trace, const union perf_record *record,
			  struct trace_event *event)
{
	const char *fields = record->bytes + offsetof(union perf_record, sample.fields);
	uint16_t id;

	memcpy(&id, fields, sizeof(id));
	for (size_t i = 0; i < trace->point_count; i++) {
		if (trace->points[i].format->id != id)
			continue;
		event->pid = (pid_t)record->sample.origin.pid;
		event->thread = (pid_t)record->sample.origin.thread;
		event->point = trace->points[i].tag;
		event->format = trace->points[i].format;
		event->size = record->sample.size;
		event->fields = memcpy(must(malloc(event->size)), fields, event->size);
		return true;
	}
	return false;
}

/* Returns false for a record of no interest, such as that of a thread. Always sets the time. */
static bool decode(const struct trace *trace, const union perf_record *record,
		   struct trace_event *event)
{
	struct perf_origin origin = record->sample.origin;

	if (record->header.type != PERF_RECORD_SAMPLE)
		memcpy(&origin, record->bytes + record->header.size - sizeof(origin),
		       sizeof(origin));
	*event = (struct trace_event){ .time_ns = origin.time, .pid = (pid_t)record->task.pid };
	switch (record->header.type) {
	case PERF_RECORD_SAMPLE:
		return decode_sample(trace, record, event);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		event->kind = record->header.type == PERF_RECORD_FORK ? TRACE_BIRTH : TRACE_EXIT;
		event->parent = (pid_t)record->task.parent;
		return record->task.pid && record->task.pid == record->task.thread;
	case PERF_RECORD_COMM:
		event->kind = TRACE_NAME;
		copy_drm_name(event->name, record->comm.name);
		return record->comm.pid && record->comm.pid == record->comm.thread;
	default:
		return false;
	}
}

static void copy_from_ring(void *to, const char *data, uint64_t position, size_t size)
{
	size_t offset = position % RING_BYTES;
	size_t first = size < RING_BYTES - offset ? size : RING_BYTES - offset;

	memcpy(mempcpy(to, data + offset, first), data, size - first);
}

/*
 * The kernel tells of a loss only with the next event that fits, which may come much later. So a
 * ring that is found full is taken to have lost events after its last.
 */
static void empty_ring(struct trace *trace, struct perf_event_mmap_page *page)
{
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
	const char *data = (const char *)page + trace->page_size;
	struct trace_event event = {};
	union perf_record record;

	for (uint64_t at = tail; at < head; at += record.header.size) {
		copy_from_ring(&record, data, at, sizeof(record.header));
		if (record.header.size > sizeof(record))
			continue;
		copy_from_ring(&record, data, at, record.header.size);
		if (decode(trace, &record, &event))
			keep_event(trace, &event);
	}
	if (__atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE) - tail >
	    RING_BYTES - MAX_EVENT_SIZE)
		keep_event(trace, &(struct trace_event){ TRACE_LOSS, event.time_ns + 1 });
	__atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
}

static int by_time(const void *left, const void *right)
{
	const struct trace_event *a = left, *b = right;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/*
 * The rings are emptied one after another, so an event from after the start of this call may lack
 * its cause in another ring. Such an event waits for the next call.
 */
void trace_read(struct trace *trace, void (*take)(const struct trace_event *event, void *context),
		void *context)
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	bool has_loss = false;
	size_t done = 0;

	for (size_t cpu = 0; cpu < trace->cpu_count; cpu++)
		if (trace->rings[cpu].page)
			empty_ring(trace, trace->rings[cpu].page);
	if (!trace->waiting_count)
		return;
	qsort(trace->waiting, trace->waiting_count, sizeof(*trace->waiting), by_time);

	for (; done < trace->waiting_count; done++) {
		struct trace_event *event = &trace->waiting[done];

		if (event->time_ns > start_ns && !has_loss)
			break;
		if (!has_loss)
			take(event, context);
		has_loss |= event->kind == TRACE_LOSS;
		free(event->fields);
	}
	trace->waiting_count -= done;
	memmove(trace->waiting, trace->waiting + done,
		trace->waiting_count * sizeof(*trace->waiting));
}

uint64_t event_number(const struct trace_event *event, const char *field)
{
	struct tep_format_field *format = tep_find_field(event->format, field);
	unsigned long long value = 0;

	if (format && (size_t)format->offset + format->size <= event->size)
		tep_read_number_field(format, event->fields, &value);
	return value;
}

bool event_text_is(const struct trace_event *event, const char *field, const char *text)
{
	struct tep_record record = { .data = event->fields, .size = (int)event->size };
	int length = 0;
	const char *value = tep_get_field_raw(NULL, event->format, field, &record, &length, 0);

	return value && !strncmp(value, text, length) && (size_t)length >= strlen(text);
}
