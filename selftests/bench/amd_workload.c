// SPDX-License-Identifier: MIT
/* The records of a whole AMD GPU at about 1.7 GHz, counting the events of the set Basic. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

#define MAX_VALUES		1024
#define REPORTS_PER_RECORD	256
#define NS_PER_MS		1000000

#define ANY_GPU								\
	"format 7\n$GpuTimestampFrequency 1000000000\n$XCC_NUM 1\n$LDS_BANKS 32\n$QueryMode 0\n"
#define MI200								\
	"chip gfx90a\nfamily gfx9\nengines 8\narrays 1\nrbs_per_array 0\nl2_arbiters 2\n"	\
	"l2_mask 0xffffffff\nrb_mask 0\n"						\
	"cu_masks 0x1fff 0x1fff 0x1fff 0x1fff 0x1fff 0x1fff 0x1fff 0x1fff\n"		\
	"$SE_NUM 8\n$ARRAY_NUM 8\n$CU_NUM 104\n$SIMD_NUM 416\n$L2_NUM 32\n$MAX_WAVE_SIZE 64\n"
#define NAVI31								\
	"chip gfx1100\nfamily gfx11\nengines 6\narrays 2\nrbs_per_array 2\nl2_arbiters 4\n"	\
	"l2_mask 0xffffff\nrb_mask 0xffffff\n"						\
	"cu_masks 0xff 0xff 0xff 0xff 0xff 0xff 0xff 0xff 0xff 0xff 0xff 0xff\n"	\
	"$SE_NUM 6\n$ARRAY_NUM 12\n$CU_NUM 96\n$SIMD_NUM 192\n$L2_NUM 24\n$MAX_WAVE_SIZE 32\n"

struct gpu {
	size_t count;
	struct gputally_amd_event events[MAX_VALUES];	/* of each value */
	bool sq_has_32_bits;
	uint64_t seed;
	struct {
		uint32_t reason, uncertainty_ns;
		uint64_t time, values[MAX_VALUES];
	} report;
};

static struct gputally_target *new_target(const char *text)
{
	struct gputally_target *target;
	struct gputally_error error;

	if (gputally_target_new(text, &target, &error))
		errx(1, "%s", error.message);
	return target;
}

/* A calc for each instance of the event @name has one more result: their sum. */
static size_t count_instances(const struct gputally_set *set, const char *description,
			      const char *name)
{
	struct gputally_calc_options options = { sizeof(options), name,
						 .flags = GPUTALLY_CALC_PER_INSTANCE };
	struct gputally_target *target = new_target(description);
	struct gputally_error error;
	struct gputally_calc *calc;
	size_t count = 0;

	if (gputally_calc_new(set, target, &options, &calc, &error))
		errx(1, "%s", error.message);
	while (gputally_calc_result(calc, count + 1))
		count++;
	gputally_calc_free(calc);
	gputally_target_free(target);
	return count ?: 1;
}

static struct gputally_target *describe(struct gpu *gpu, const char *chip,
					const struct gputally_catalog *catalog)
{
	char text[4096], *end = stpcpy(text, strcmp(chip, "gfx90a") ? ANY_GPU NAVI31 :
								      ANY_GPU MI200);
	struct gputally_target *bare = new_target(text);
	const struct gputally_set *set = gputally_catalog_find(catalog, bare, "Basic");
	struct gputally_amd_event *events;
	struct gputally_error error;
	int count = gputally_set_events(set, bare, NULL, &events, &error);

	if (count < 0)
		errx(1, "%s", error.message);
	end = stpcpy(end, "events");
	for (int i = 0; i < count; i++) {
		const char *name = end + 1;

		end += sprintf(end, " %s:%u", gputally_block_name(events[i].block),
			       events[i].event);
		for (size_t left = count_instances(set, text, name); left; left--)
			gpu->events[gpu->count++] = events[i];
	}
	gpu->sq_has_32_bits = strcmp(chip, "gfx90a");
	free(events);
	gputally_target_free(bare);
	return new_target(text);
}

/* Returns whether a counter of 32 bits is half full, at which the module clears all counters. */
static bool work(struct gpu *gpu, uint64_t ns, bool is_idle)
{
	uint64_t clocks = ns * (1600 + next_random(&gpu->seed) % 200) / 1000;
	bool is_half_full = false;

	gpu->report.time += ns;
	for (size_t i = 0; i < gpu->count; i++) {
		const struct gputally_amd_event *event = &gpu->events[i];

		if (event->block == GPUTALLY_AMD_GRBM && !event->event)
			gpu->report.values[i] += clocks;
		else if (!is_idle)
			gpu->report.values[i] += (next_random(&gpu->seed) >> 32) * clocks >> 32;
		is_half_full |= gpu->sq_has_32_bits && event->block == GPUTALLY_AMD_SQ &&
				gpu->report.values[i] > INT32_MAX;
	}
	return is_half_full;
}

struct gputally_target *write_amd_workload(const struct workload *workload,
					   const struct gputally_catalog *catalog, FILE *records)
{
	struct gpu gpu = { .report = { .reason = 1, .time = 1 } };
	struct gputally_target *target = describe(&gpu, workload->chip, catalog);
	size_t size = sizeof(struct gputally_amd_report) + gpu.count * sizeof(uint64_t);
	struct gputally_record_samples samples = {
		.header.type = GPUTALLY_RECORD_SAMPLES,
		.generation = 1,
		.report_size = size,
		.reports_offset = sizeof(samples),
	};
	char *reports = malloc(REPORTS_PER_RECORD * size);
	uint64_t period_ns = (uint64_t)workload->period_ms * NS_PER_MS;

	for (size_t i = 0; reports && i < workload->bytes / size; i++) {
		bool must_restart = work(&gpu, period_ns + next_random(&gpu.seed) % 5000,
					 is_idle(workload, i));

		if (!samples.count)
			samples.gpu_time = gpu.report.time;
		memcpy(reports + samples.count++ * size, &gpu.report, size);
		if (samples.count < REPORTS_PER_RECORD && !must_restart)
			continue;
		samples.header.size = sizeof(samples) + samples.count * size;
		fwrite(&samples, sizeof(samples), 1, records);
		fwrite(reports, size, samples.count, records);
		samples.sequence += samples.count;
		samples.count = 0;
		samples.header.flags = must_restart ? GPUTALLY_SAMPLES_RESTART : 0;
		if (must_restart)
			memset(gpu.report.values, 0, sizeof(gpu.report.values));
	}
	free(reports);
	return target;
}
