// SPDX-License-Identifier: MIT
/*
 * rocprofiler's results as a trace for Perfetto. Each GPU is a process, with a slice for each
 * dispatch and a counter track for each metric. The times are rocprofiler's own.
 */
#include <inttypes.h>
#include <jansson.h>
#include <math.h>

#include "export.h"
#include "import/dispatches/dispatches.h"
#include "output/digits.h"

/* Above Linux's highest pid, so that a CPU trace can be opened beside this one. */
#define FIRST_PID	((1 << 22) + 1000)

struct trace {
	FILE *out;
	struct profile *profile;
	bool has_events;
	size_t untimed;
};

/* Frees @fields. Times are in microseconds, which as a double would lose the nanoseconds. */
static void put_event(struct trace *trace, const char *phase, size_t gpu, uint64_t ns,
		      json_t *fields)
{
	fprintf(trace->out, "%s\n{\"ph\":\"%s\",\"pid\":%zu,\"tid\":%zu,\"ts\":%" PRIu64 ".%03u,",
		trace->has_events ? "," : "", phase, FIRST_PID + gpu, FIRST_PID + gpu, ns / 1000,
		(unsigned int)(ns % 1000));
	json_dumpf(must(fields), trace->out,
		   JSON_COMPACT | JSON_EMBED | JSON_ENSURE_ASCII |
		   JSON_REAL_PRECISION(FLOAT_DIGITS));
	fputc('}', trace->out);
	json_decref(fields);
	trace->has_events = true;
}

static json_t *as_text(const char *text)
{
	char *copy = printable(text);
	json_t *json = json_string(copy);

	free(copy);
	return json;
}

/* A metric has its value while the kernel runs, and 0 between kernels. */
static void put_counter(struct trace *trace, size_t gpu, const struct gputally_metric *metric,
			double value)
{
	const struct dispatch *dispatch = &trace->profile->store->dispatch;
	const char *name = gputally_metric_get(metric, "name");
	char *unit = printable(gputally_metric_get(metric, "unit") ?: "value");

	put_event(trace, "C", gpu, dispatch->start_ns,
		  json_pack("{s:s, s:{s:f}}", "name", name, "args", unit, value));
	put_event(trace, "C", gpu, dispatch->end_ns,
		  json_pack("{s:s, s:{s:i}}", "name", name, "args", unit, 0));
	free(unit);
}

static int put_dispatch(const struct gputally_batch *batch, void *context)
{
	struct trace *trace = context;
	struct profile *profile = trace->profile;
	const struct dispatch *dispatch = &profile->store->dispatch;
	size_t gpu = find_name(&profile->store->gpus, dispatch->gpu);
	json_t *args;

	if (!dispatch->end_ns) {
		trace->untimed++;
		return 0;
	}
	args = must(json_pack("{s:o}", "dispatch", as_text(dispatch->id)));
	for (size_t i = 0; i < profile->metric_count; i++) {
		const struct gputally_result *result = gputally_calc_result(profile->calc, i);
		double value = value_to_double(result->type, batch->status[i][0],
					       batch->values[i][0]);

		json_object_set_new(args, profile_metric_name(profile, i),
				    isfinite(value) ? json_real(value) : json_string("n/a"));
		if (isfinite(value))
			put_counter(trace, gpu, result->metric, value);
	}
	put_event(trace, "X", gpu, dispatch->start_ns,
		  json_pack("{s:f, s:o, s:o}",
			    "dur", (double)(dispatch->end_ns - dispatch->start_ns) / 1000,
			    "name", as_text(*dispatch->kernel ? dispatch->kernel : "kernel"),
			    "args", args));
	return 0;
}

static void name_tracks(struct trace *trace, size_t gpu)
{
	char title[NAME_SIZE];

	snprintf(title, sizeof(title), "GPU %s %.40s",
		 gputally_target_get(trace->profile->target, "chip"),
		 trace->profile->store->gpus.names[gpu]);
	put_event(trace, "M", gpu, 0,
		  json_pack("{s:s, s:{s:o}}", "name", "process_name", "args", "name",
			    as_text(title)));
	put_event(trace, "M", gpu, 0,
		  json_pack("{s:s, s:{s:s}}", "name", "thread_name", "args", "name", "kernels"));
}

bool export_dispatch_trace(FILE *out, void *profile)
{
	struct trace trace = { out, profile };
	const struct store *store = trace.profile->store;

	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
	for (size_t gpu = 0; gpu < store->gpus.count; gpu++)
		name_tracks(&trace, gpu);
	for (size_t i = 0; i < store->dispatch_count; i++)
		profile_feed(profile, i, put_dispatch, &trace);
	fputs("\n]}\n", out);
	if (trace.untimed)
		warnx("the trace lacks the dispatches that have no times (%zu in all)",
		      trace.untimed);
	return true;
}
