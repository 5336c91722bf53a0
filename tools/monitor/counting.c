// SPDX-License-Identifier: MIT
/* From a background stream's metrics to counters that have the same names on every GPU. */
#include <string.h>

#include "monitor.h"
#include "select/select.h"

#define SAMPLES_IN_INTERVAL	20
#define MIN_PERIOD_NS		(NSEC_PER_SEC / 100)
#define MAX_PERIOD_NS		(NSEC_PER_SEC / 2)
/* Intel's GPUs also write a report at each context switch. AMD's fill a ring far more slowly. */
#define INTEL_RING_SIZE		(1 << 20)
#define AMD_RING_SIZE		(1 << 18)
/* The monitor comes for the samples once in each interval, and need not be woken for them. */
#define WAKE_LATENCY_NS		(3600 * NSEC_PER_SEC)
#define NAMES_SIZE		((MAX_TERMS + 1) * (size_t)WORD_SIZE)

/* What a metric's value is multiplied with, for each interval between two samples. */
enum basis { AS_IT_IS, TIMES_CYCLES, TIMES_SECONDS };

/* A metric that adds to a counter, if the GPU's set has it. One metric's rows are adjacent. */
static const struct term {
	const char *metric;
	enum family family;
	enum basis basis;
	double scale;
} terms[] = {
	{ "GpuBusy", FAMILY_BUSY_CYCLES, TIMES_CYCLES, 0.01 },
	{ "GpuBusy", FAMILY_BUSY_SECONDS, TIMES_SECONDS, 0.01 },

	/* Intel's built-in sets, and the vendor's up to Gen12 */
	{ "EuActive", FAMILY_SHADER_BUSY_SECONDS, TIMES_SECONDS, 0.01 },
	{ "EuStall", FAMILY_SHADER_BUSY_SECONDS, TIMES_SECONDS, 0.01 },
	{ "EuStall", FAMILY_SHADER_STALLED_SECONDS, TIMES_SECONDS, 0.01 },
	{ "GtiReadThroughput", FAMILY_READ_BYTES, AS_IT_IS, 1 },
	{ "GtiWriteThroughput", FAMILY_WRITTEN_BYTES, AS_IT_IS, 1 },

	/* Intel's sets for Gen12.5 */
	{ "XveActive", FAMILY_SHADER_BUSY_SECONDS, TIMES_SECONDS, 0.01 },
	{ "XveStall", FAMILY_SHADER_BUSY_SECONDS, TIMES_SECONDS, 0.01 },
	{ "XveStall", FAMILY_SHADER_STALLED_SECONDS, TIMES_SECONDS, 0.01 },

	/* Intel's sets for Xe2 */
	{ "GPU_BUSY", FAMILY_BUSY_CYCLES, TIMES_CYCLES, 0.01 },
	{ "GPU_BUSY", FAMILY_BUSY_SECONDS, TIMES_SECONDS, 0.01 },
	{ "XVE_ACTIVE", FAMILY_SHADER_BUSY_SECONDS, TIMES_SECONDS, 0.01 },
	{ "XVE_STALL", FAMILY_SHADER_BUSY_SECONDS, TIMES_SECONDS, 0.01 },
	{ "XVE_STALL", FAMILY_SHADER_STALLED_SECONDS, TIMES_SECONDS, 0.01 },
	{ "GPU_MEMORY_BYTE_READ", FAMILY_READ_BYTES, AS_IT_IS, 1 },
	{ "GPU_MEMORY_BYTE_WRITE", FAMILY_WRITTEN_BYTES, AS_IT_IS, 1 },

	/* AMD */
	{ "ShaderBusy", FAMILY_SHADER_BUSY_SECONDS, TIMES_SECONDS, 0.01 },
	{ "FETCH_SIZE", FAMILY_READ_BYTES, AS_IT_IS, 1024 },
	{ "WRITE_SIZE", FAMILY_WRITTEN_BYTES, AS_IT_IS, 1024 },
};

_Static_assert(ARRAY_SIZE(terms) <= MAX_TERMS, "struct counting must have room for every term");

static bool is_traffic(const struct term *term)
{
	return term->family == FAMILY_READ_BYTES || term->family == FAMILY_WRITTEN_BYTES;
}

static bool has_metric(const struct gputally_set *set, const struct gputally_target *target,
		       const char *name)
{
	const struct gputally_metric *metric = gputally_set_find(set, name);

	return metric && !gputally_metric_absent(metric, target);
}

static int count_terms(const struct gputally_set *set, const struct gputally_target *target)
{
	int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(terms); i++)
		count += has_metric(set, target, terms[i].metric);
	return count;
}

/*
 * Returns the set for counting memory traffic as well, or NULL with the remedy in *@remedy. On
 * Intel, that is the first of the vendor's sets that has @basic's terms and the two of traffic.
 */
static const struct gputally_set *set_with_traffic(const struct gputally_catalog *catalog,
						   const struct gputally_device *device,
						   const struct gputally_set *basic,
						   const char **remedy)
{
	const struct gputally_target *target = gputally_device_target(device);
	struct gputally_info info = { .size = sizeof(info) };
	const struct gputally_set *set;

	if (is_amd(target)) {
		*remedy = "write 1 to /sys/module/gputally/parameters/amd_banked";
		gputally_device_info(device, &info, NULL);
		return info.out_modes & 1U << GPUTALLY_MODE_BANKED ? basic : NULL;
	}
	*remedy = "give Intel's oa-*.xml file for this GPU with --catalog";
	for (size_t i = 0; (set = gputally_catalog_set(catalog, i)); i++)
		if (gputally_set_fits(set, target) &&
		    count_terms(set, target) == count_terms(basic, target) + 2)
			return set;
	return NULL;
}

/* Lists the metrics to calculate in @names: the core clock, and then those of the terms. */
static void choose_terms(struct counting *counting, const struct gputally_set *set,
			 const struct gputally_target *target, bool with_traffic,
			 char names[NAMES_SIZE])
{
	const char *last = NULL;
	size_t metrics = 1;

	counting->clock_is_rate = !gputally_set_find(set, "GpuCoreClocks");
	names = stpcpy(names, counting->clock_is_rate ? "AvgGpuCoreFrequency" : "GpuCoreClocks");
	counting->term_count = 0;
	for (const struct term *term = terms; term < terms + ARRAY_SIZE(terms); term++) {
		if (!has_metric(set, target, term->metric) || (is_traffic(term) && !with_traffic))
			continue;
		if (!last || strcmp(last, term->metric) != 0) {
			names = stpcpy(stpcpy(names, ","), term->metric);
			metrics++;
		}
		last = term->metric;
		counting->terms[counting->term_count++] = (struct chosen_term){ term, metrics - 1 };
	}
}

static uint64_t choose_period(uint64_t interval_ns)
{
	uint64_t period_ns = interval_ns / SAMPLES_IN_INTERVAL;

	return period_ns < MIN_PERIOD_NS ? MIN_PERIOD_NS :
	       period_ns > MAX_PERIOD_NS ? MAX_PERIOD_NS : period_ns;
}

static int open_stream(const struct monitor *monitor, struct counting *counting,
		       const struct gputally_device *device, const struct gputally_set *set,
		       bool with_traffic, struct gputally_error *error)
{
	const struct gputally_target *target = gputally_device_target(device);
	char names[NAMES_SIZE];
	const struct gputally_calc_options calc_options = { sizeof(calc_options), names };
	const struct gputally_stream_options options = {
		.size = sizeof(options),
		.period_ns = choose_period(monitor->interval_ns),
		.wake_latency_ns = WAKE_LATENCY_NS,
		.ring_size = is_amd(target) ? AMD_RING_SIZE : INTEL_RING_SIZE,
		.metrics = names,
		.flags = GPUTALLY_STREAM_BACKGROUND | GPUTALLY_STREAM_NO_WAKE,
	};
	const struct gputally_result *result;
	int ret;

	choose_terms(counting, set, target, with_traffic, names);
	ret = gputally_stream_open(device, set, &options, &counting->stream, error);
	if (ret)
		return ret;

	/* Only a stream's target tells for certain which units the GPU has. */
	target = gputally_stream_target(counting->stream);
	choose_terms(counting, set, target, with_traffic, names);
	counting->period_ns = gputally_stream_period_ns(counting->stream);
	ret = gputally_calc_new(set, target, &calc_options, &counting->calc, error);
	for (size_t i = 0; !ret && (result = gputally_calc_result(counting->calc, i)); i++)
		counting->is_float[i] = result->type == GPUTALLY_TYPE_FLOAT;
	return ret ?: gputally_stream_start(counting->stream, error);
}

static void close_stream(struct counting *counting)
{
	gputally_stream_close(counting->stream);
	gputally_calc_free(counting->calc);
	*counting = (struct counting){};
}

/* Opens and starts a background stream on @device. Fails as gputally_stream_open() does. */
int counting_begin(const struct monitor *monitor, struct gpu *gpu,
		   const struct gputally_device *device, struct gputally_error *error)
{
	const struct gputally_set *basic, *traffic = NULL;
	const char *remedy = NULL;
	int ret;

	basic = gputally_catalog_find(monitor->catalog, gputally_device_target(device),
				      DEFAULT_SET);
	if (!basic) {
		*error = (struct gputally_error){ "no built-in set fits this GPU" };
		return -ENOENT;
	}
	if (monitor->options->with_traffic)
		traffic = set_with_traffic(monitor->catalog, device, basic, &remedy);

	ret = open_stream(monitor, &gpu->counting, device, traffic ?: basic, traffic, error);
	if (ret) {
		close_stream(&gpu->counting);
		return ret;
	}
	gpu->counting.began_ns = read_clock(CLOCK_BOOTTIME);
	gpu->counting.setup_ns = gpu->counting.began_ns - monitor->now_ns;
	if (remedy && !traffic && !gpu->was_told_of_traffic) {
		warnx("%s: memory traffic is not counted: %s", gpu->address, remedy);
		gpu->was_told_of_traffic = true;
	}
	return 0;
}

static double value_at(struct counting *counting, const struct gputally_batch *batch,
		       size_t metric, size_t row)
{
	union gputally_value value = batch->values[metric][row];

	return counting->is_float[metric] ? value.as_float : (double)value.as_int;
}

static void add_row(struct gpu *gpu, const struct gputally_batch *batch, size_t row)
{
	struct counting *counting = &gpu->counting;
	double seconds = in_seconds(batch->end_ns[row] - batch->start_ns[row]);
	double cycles = value_at(counting, batch, 0, row);

	if (counting->clock_is_rate)
		cycles = (double)(uint64_t)(cycles * seconds + 0.5);
	series_get(&gpu->series, FAMILY_CORE_CYCLES, NO_LABELS)->value += cycles;

	for (size_t i = 0; i < counting->term_count; i++) {
		const struct term *term = counting->terms[i].term;
		const double bases[] = { [AS_IT_IS] = 1, [TIMES_CYCLES] = cycles,
					 [TIMES_SECONDS] = seconds };
		size_t metric = counting->terms[i].metric;

		if (batch->status[metric][row] == GPUTALLY_STATUS_VALID)
			series_get(&gpu->series, term->family, NO_LABELS)->value +=
				value_at(counting, batch, metric, row) * term->scale *
				bases[term->basis];
		/* A share of no cycles is n/a, but a GPU whose clock is stopped does no work. */
		else if (term->basis != AS_IT_IS && !cycles)
			series_get(&gpu->series, term->family, NO_LABELS);
	}
}

static int add_batch(const struct gputally_batch *batch, void *gpu)
{
	for (size_t row = 0; row < batch->rows; row++)
		if (batch->status[0][row] == GPUTALLY_STATUS_VALID)
			add_row(gpu, batch, row);
	return 0;
}

/*
 * Adds the samples that are waiting to the GPU's counters and times. With @flush, the module
 * first delivers all that it has. Returns why the stream has ended, or 0 if it goes on.
 */
enum gputally_end_reason counting_catch_up(struct gpu *gpu, bool flush)
{
	struct counting *counting = &gpu->counting;
	const struct gputally_totals *totals = gputally_calc_totals(counting->calc);
	const struct gputally_totals before = *totals;
	const struct gputally_record *record;
	struct gputally_error error;
	int ret;

	/* If this fails, the records tell why. */
	if (flush)
		gputally_stream_mark(counting->stream, 0, NULL);
	while ((ret = gputally_stream_next(counting->stream, &record, &error)) > 0) {
		ret = gputally_calc_feed(counting->calc, record, add_batch, gpu, &error);
		if (ret)
			break;
	}

	gpu->time_ns[TIME_MEASURED] += totals->measured_ns - before.measured_ns;
	gpu->time_ns[TIME_LOST_SAMPLES] += totals->unmeasured_ns - before.unmeasured_ns;
	if (ret && ret != -ECANCELED)
		warnx("%s: %s", gpu->address, error.message);
	return ret ? GPUTALLY_END_FAULT : totals->end_reason;
}

/* Gives up the GPU, after adding the last samples. */
void counting_end(struct gpu *gpu)
{
	gputally_stream_end(gpu->counting.stream, NULL);
	counting_catch_up(gpu, false);
	close_stream(&gpu->counting);
}
