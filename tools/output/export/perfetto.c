// SPDX-License-Identifier: MIT
/* A trace in the JSON format that Perfetto and Chrome open, on CLOCK_MONOTONIC. */
#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "export.h"
#include "output/output.h"

/*
 * Records are held back until the next clock reading, which comes each second, so that
 * their CPU times can be interpolated. At most this many bytes are held.
 */
#define MAX_WAITING	(16 << 20)

/*
 * The GPU is shown as a process, and each track of slices as a thread of it. Linux's pids end at
 * 2^22, so these ids are free in any CPU trace. Each GPU has a block of them.
 */
#define FIRST_PID	(1U << 23)
#define IDS_FOR_A_GPU	(1U << 16)
#define MAX_GPUS	(1U << 13)

enum track { COUNTERS, MARKERS, LOSSES, CONTEXTS, PROCESSES, FIRST_METRIC };

struct trace {
	long double origin_ns;	/* the GPU time from which the calc counts */
	FILE *out;
	unsigned int pid;
	struct gputally_calc *calc;
	struct timeline timeline;
	bool has_events, has_samples, has_origin, in_marker;
	uint64_t end_ns;	/* of the last edge */
	uint64_t last_row_end_ns;

	size_t count;
	struct counter {
		char *start;	/* of each of its events */
		enum gputally_type type;
		bool is_rate, in_gap;
	} *counters;

	const struct processes *processes;
	uint32_t context, process;	/* of the open slices */
	uint64_t *busy_until_ns;	/* for each process, the end of its last engine time */

	FILE *waiting;
	char *waiting_bytes;
	size_t waiting_size;
};

/* Times are in microseconds, which as a double would lose the nanoseconds. */
static void put_time(struct trace *trace, uint64_t ns)
{
	fprintf(trace->out, "%s\n{\"ts\":%" PRIu64 ".%03u,", trace->has_events ? "," : "",
		ns / 1000, (unsigned int)(ns % 1000));
	trace->has_events = true;
}

/* Frees @fields. */
static void put_event(struct trace *trace, uint64_t ns, const char *phase, size_t track,
		      json_t *fields)
{
	put_time(trace, ns);
	fprintf(trace->out, "\"ph\":\"%s\",\"pid\":%u,\"tid\":%zu%s", phase, trace->pid,
		trace->pid + track, fields ? "," : "");
	if (fields)
		json_dumpf(fields, trace->out, JSON_COMPACT | JSON_EMBED | JSON_REAL_PRECISION(6));
	fputc('}', trace->out);
	json_decref(fields);
}

static void put_name(struct trace *trace, const char *kind, size_t track, const char *name)
{
	put_event(trace, 0, "M", track,
		  must(json_pack("{s:s, s:{s:s}}", "name", kind, "args", "name", name)));
}

static json_t *named(const char *name)
{
	return json_pack("{s:s}", "name", name) ?: must(json_pack("{s:s}", "name", "(not text)"));
}

static const char *metric_name(const struct trace *trace, size_t index)
{
	return gputally_metric_get(gputally_calc_result(trace->calc, index)->metric, "name");
}

/* A counter track cannot be empty, so it drops to 0 under a slice that says so. */
static void put_value(struct trace *trace, size_t index, uint64_t ns, const char *value, bool is_na)
{
	struct counter *counter = &trace->counters[index];

	if (is_na && !counter->in_gap) {
		char label[NAME_SIZE + 8];

		snprintf(label, sizeof(label), "%s is n/a", metric_name(trace, index));
		put_event(trace, ns, "B", FIRST_METRIC + index, named(label));
	} else if (!is_na && counter->in_gap) {
		put_event(trace, ns, "E", FIRST_METRIC + index, NULL);
	}
	counter->in_gap = is_na;
	put_time(trace, ns);
	fprintf(trace->out, "%s%s}}", counter->start, *value ? value : "0");
}

/* From @ns on, the GPU runs @context, which is of @process. Either may be none. */
static void put_switch(struct trace *trace, uint64_t ns, uint32_t context, uint32_t process)
{
	char name[NAME_SIZE];

	if (context != trace->context && trace->context != GPUTALLY_NO_CONTEXT)
		put_event(trace, ns, "E", CONTEXTS, NULL);
	if (context != trace->context && context != GPUTALLY_NO_CONTEXT) {
		snprintf(name, sizeof(name), "context %u", context);
		put_event(trace, ns, "B", CONTEXTS, named(name));
	}
	if (process != trace->process && trace->process != NO_PROCESS)
		put_event(trace, ns, "E", PROCESSES, NULL);
	if (process != trace->process && process != NO_PROCESS) {
		const struct process *owner = &trace->processes->all[process];

		put_event(trace, ns, "B", PROCESSES,
			  must(json_pack("{s:s, s:{s:i}}", "name", owner->name, "args", "pid",
					 owner->pid)));
	}
	trace->context = context;
	trace->process = process;
}

static void put_zeros(struct trace *trace, uint64_t ns)
{
	put_switch(trace, ns, GPUTALLY_NO_CONTEXT, NO_PROCESS);
	for (size_t i = 0; i < trace->count; i++)
		put_value(trace, i, ns, "0", false);
}

static uint64_t cpu_ns_of(const struct trace *trace, uint64_t calc_ns)
{
	return timeline_cpu_ns(&trace->timeline, trace->origin_ns + calc_ns);
}

static void put_context(struct trace *trace, const struct gputally_batch *batch, size_t row)
{
	/* The middle of the interval is safe from rounding. */
	long double ns = trace->origin_ns + batch->start_ns[row] / 2.0L + batch->end_ns[row] / 2.0L;
	long double gpu_time = ns * trace->timeline.hz / NSEC_PER_SEC;
	uint32_t context = batch->contexts[row], process = NO_PROCESS;

	if (context != GPUTALLY_NO_CONTEXT && gpu_time >= 0 && gpu_time < INT64_MAX)
		process = owner_of(trace->processes, context, (uint64_t)gpu_time);
	put_switch(trace, cpu_ns_of(trace, batch->start_ns[row]), context, process);
}

/* Context switches cut intervals short, so a count for each interval would show false dips. */
static const char *format_plotted(char text[CELL_SIZE], const struct counter *counter,
				  const struct gputally_batch *batch, size_t index, size_t row)
{
	enum gputally_status status = batch->status[index][row];
	union gputally_value value = batch->values[index][row];

	if (!counter->is_rate)
		return format_exact(text, counter->type, status, value);
	value.as_float = value_to_double(counter->type, status, value) * NSEC_PER_SEC /
			 (double)(batch->end_ns[row] - batch->start_ns[row]);
	return format_exact(text, GPUTALLY_TYPE_FLOAT,
			    isfinite(value.as_float) ? status : GPUTALLY_STATUS_NA, value);
}

/*
 * In Perfetto a value holds from its event to the next, so the event goes at the
 * interval's start.
 */
static int put_batch(const struct gputally_batch *batch, void *context)
{
	struct trace *trace = context;
	char text[CELL_SIZE];

	/* After a loss at the very start, the first sample is not at the calc's time 0. */
	if (!trace->has_origin)
		trace->origin_ns -= batch->end_ns[0];
	else if (batch->start_ns[0] != trace->last_row_end_ns)
		put_zeros(trace, cpu_ns_of(trace, trace->last_row_end_ns));
	trace->has_origin = true;

	for (size_t row = 0; row < batch->rows; row++) {
		uint64_t start = cpu_ns_of(trace, batch->start_ns[row]);

		if (batch->flags[row] & GPUTALLY_INTERVAL_LOST) {
			put_event(trace, start, "B", LOSSES,
				  named(batch->flags[row] & GPUTALLY_INTERVAL_UNMEASURED ?
					"lost, and not measured" : "lost samples"));
			put_event(trace, cpu_ns_of(trace, batch->end_ns[row]), "E", LOSSES, NULL);
		}
		if (batch->start_ns[row] == batch->end_ns[row])
			continue;
		if (batch->contexts)
			put_context(trace, batch, row);
		for (size_t i = 0; i < trace->count; i++)
			put_value(trace, i, start,
				  format_plotted(text, &trace->counters[i], batch, i, row),
				  batch->status[i][row] == GPUTALLY_STATUS_NA);
	}
	trace->last_row_end_ns = batch->end_ns[batch->rows - 1];
	return 0;
}

static void put_span_edge(struct trace *trace, uint64_t ns, const char *phase, uint64_t id)
{
	char text[CELL_SIZE];

	snprintf(text, sizeof(text), "%" PRIu64, id);
	put_event(trace, ns, phase, MARKERS,
		  must(json_pack("{s:s+, s:s, s:s}", "name", "span ", text, "cat", "span", "id",
				 text)));
}

static void put_edge(struct trace *trace, const struct gputally_record_edge *edge)
{
	uint64_t ns = clock_cpu_ns(&edge->clock);
	char name[sizeof(edge->name)];

	trace->end_ns = ns;
	if (edge->header.flags & GPUTALLY_MARK_END)
		put_span_edge(trace, ns, "e", edge->ended);
	if (edge->header.flags & GPUTALLY_MARK_BEGIN)
		put_span_edge(trace, ns, "b", edge->begun);
	if (!(edge->header.flags & GPUTALLY_MARK_NAMED) || edge->header.size < sizeof(*edge))
		return;

	snprintf(name, sizeof(name), "%.*s", (int)sizeof(name) - 1, edge->name);
	if (trace->in_marker)
		put_event(trace, ns, "E", MARKERS, NULL);
	if (edge->header.flags & GPUTALLY_EDGE_MISSED)
		snprintf(name, sizeof(name), "(%" PRIu64 " missed markers)", (uint64_t)edge->begun);
	trace->in_marker = *name;
	if (*name)
		put_event(trace, ns, "B", MARKERS, named(name));
}

static void put_process_value(struct trace *trace, uint64_t ns, uint32_t number, const char *what,
			      const char *unit, json_t *value)
{
	const struct process *process = &trace->processes->all[number];
	char name[NAME_SIZE];

	snprintf(name, sizeof(name), "%s (%d) %s", process->name, process->pid, what);
	put_event(trace, ns, "C", COUNTERS,
		  must(json_pack("{s:s, s:{s:o}}", "name", name, "args", unit, value)));
}

/* There is no note for a time in which a process was idle. */
static void put_idle(struct trace *trace, uint32_t number, uint64_t next_busy_ns)
{
	uint64_t *until_ns = &trace->busy_until_ns[number];

	if (*until_ns && *until_ns != next_busy_ns)
		put_process_value(trace, *until_ns, number, "engines", "percent", json_integer(0));
	*until_ns = 0;
}

static void put_usage(struct trace *trace, const struct usage_note *usage)
{
	uint64_t length_ns = usage->to_cpu_ns - usage->from_cpu_ns;

	if (trace->processes->all[usage->process].has_memory)
		put_process_value(trace, usage->to_cpu_ns, usage->process, "memory", "bytes",
				  json_integer((json_int_t)usage->memory_bytes));
	if (!usage->engine_ns || !length_ns)
		return;
	put_idle(trace, usage->process, usage->from_cpu_ns);
	put_process_value(trace, usage->from_cpu_ns, usage->process, "engines", "percent",
			  json_real(100 * (double)usage->engine_ns / (double)length_ns));
	trace->busy_until_ns[usage->process] = usage->to_cpu_ns;
}

static int put_record(struct trace *trace, const struct gputally_record *record,
		      struct gputally_error *error)
{
	const struct gputally_record_samples *samples = (const void *)record;
	struct usage_note usage;

	if (parse_usage_note(trace->processes, record, &usage))
		put_usage(trace, &usage);
	if (record->type == GPUTALLY_RECORD_SAMPLES && record->size >= sizeof(*samples) &&
	    !trace->has_samples) {
		trace->origin_ns = (long double)samples->gpu_time * NSEC_PER_SEC /
				   trace->timeline.hz;
		trace->has_samples = true;
		trace->has_origin = !gputally_calc_totals(trace->calc)->losses;
	}
	if (record->type == GPUTALLY_RECORD_EDGE &&
	    record->size >= offsetof(struct gputally_record_edge, name))
		put_edge(trace, (const void *)record);
	return gputally_calc_feed(trace->calc, record, put_batch, trace, error);
}

static int put_waiting(struct trace *trace, struct gputally_error *error)
{
	const struct gputally_record *record;
	int ret = 0;

	if (fflush(trace->waiting))
		must(NULL);
	for (size_t at = 0; !ret && at < trace->waiting_size; at += record->size) {
		record = (const void *)(trace->waiting_bytes + at);
		ret = put_record(trace, record, error);
	}
	rewind(trace->waiting);
	return ret;
}

static int take_record(const struct gputally_record *record, void *context,
		       struct gputally_error *error)
{
	const struct gputally_record_clock *clock = (const void *)record;
	bool is_clock = record->type == GPUTALLY_RECORD_CLOCK && record->size >= sizeof(*clock);
	struct trace *trace = context;

	if (is_clock)
		timeline_add(&trace->timeline, &clock->clock);
	fwrite(record, record->size, 1, trace->waiting);
	return is_clock || ftello(trace->waiting) > MAX_WAITING ? put_waiting(trace, error) : 0;
}

static unsigned int pid_of_gpu(const struct gputally_target *target)
{
	const char *address = gputally_target_get(target, "pci_address") ?: "";
	char *rest;
	unsigned long domain = strtoul(address, &rest, 16);
	unsigned long bus = strtoul(rest + !!*rest, &rest, 16);
	unsigned long device = strtoul(rest + !!*rest, &rest, 16);

	return FIRST_PID + (domain ^ (bus << 5 | device)) % MAX_GPUS * IDS_FOR_A_GPU;
}

/* Returns it in quotes, to free(). */
static char *plotted_unit(const struct gputally_result *result)
{
	const char *unit = gputally_metric_get(result->metric, "unit");
	json_t *text = !result->is_count ? json_string(unit ?: "value") :
		       unit ? json_sprintf("%s/s", unit) : json_string("per second");
	char *quoted = must(json_dumps(text, JSON_ENCODE_ANY));

	json_decref(text);
	return quoted;
}

static void begin(struct trace *trace, const struct gputally_target *target)
{
	const struct gputally_result *result;
	char title[NAME_SIZE];

	snprintf(title, sizeof(title), "GPU %.20s %.20s", gputally_target_get(target, "chip"),
		 gputally_target_get(target, "pci_address") ?: "");
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", trace->out);
	put_name(trace, "process_name", COUNTERS, title);
	put_name(trace, "thread_name", MARKERS, "markers");
	put_name(trace, "thread_name", LOSSES, "losses");
	put_name(trace, "thread_name", CONTEXTS, "contexts");
	put_name(trace, "thread_name", PROCESSES, "processes");

	while (gputally_calc_result(trace->calc, trace->count))
		trace->count++;
	trace->counters = must(calloc(trace->count + 1, sizeof(*trace->counters)));
	for (size_t i = 0; (result = gputally_calc_result(trace->calc, i)); i++) {
		char *quoted = plotted_unit(result);

		trace->counters[i].type = result->type;
		trace->counters[i].is_rate = result->is_count;
		if (asprintf(&trace->counters[i].start,
			     "\"ph\":\"C\",\"pid\":%u,\"name\":\"%s\",\"args\":{%s:", trace->pid,
			     metric_name(trace, i), quoted) < 0)
			must(NULL);
		free(quoted);
	}
}

static void finish(struct trace *trace)
{
	uint64_t end = cpu_ns_of(trace, trace->last_row_end_ns);

	if (gputally_calc_totals(trace->calc)->intervals)
		put_zeros(trace, end);
	if (trace->in_marker)
		put_event(trace, end > trace->end_ns ? end : trace->end_ns, "E", MARKERS, NULL);
	for (uint32_t i = 0; i < trace->processes->count; i++)
		put_idle(trace, i, 0);
	fputs("\n]}\n", trace->out);
	if (!trace->timeline.count)
		warnx("the recording has no clock reading, so the trace is on the GPU's clock");

	for (size_t i = 0; i < trace->count; i++)
		free(trace->counters[i].start);
	free(trace->counters);
	free(trace->busy_until_ns);
	free(trace->timeline.readings);
	fclose(trace->waiting);
	free(trace->waiting_bytes);
}

int export_perfetto(struct replay *replay, struct gputally_calc *calc, FILE *out,
		    struct gputally_error *error)
{
	const struct gputally_target *target = gputally_recording_target(replay->recording);
	struct trace trace = {
		.out = out,
		.pid = pid_of_gpu(target),
		.calc = calc,
		.timeline.hz = timestamp_hz(target),
		.processes = &replay->processes,
		.context = GPUTALLY_NO_CONTEXT,
		.process = NO_PROCESS,
		.busy_until_ns = must(calloc(MAX_PROCESSES, sizeof(uint64_t))),
	};
	struct gputally_error last_error;
	int ret;

	trace.waiting = must(open_memstream(&trace.waiting_bytes, &trace.waiting_size));
	begin(&trace, target);
	ret = replay_all(replay, take_record, &trace, error);
	if ((!ret || has_intact_part(ret)) && put_waiting(&trace, &last_error)) {
		*error = last_error;
		ret = -EBADMSG;
	}
	finish(&trace);
	return ret;
}
