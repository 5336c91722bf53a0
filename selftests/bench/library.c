// SPDX-License-Identifier: MIT
/*
 * libgputally against IGT's libraries, and on AMD against its own scalar code. Each starts from
 * the same reports in memory, and leaves every value of every interval in a buffer. Neither's
 * setup is timed.
 */
#include <err.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "bench.h"

#define IGT_BATCH_ROWS	256

static const char *const paths[] = { "baseline", "avx2", "avx512" };

struct subject {
	struct igt_file *igt;	/* NULL on AMD */
	size_t reports;		/* in @igt */
	const struct gputally_target *target;
	const struct gputally_set *set;
	const char *metrics;
	uint64_t flags;
	char *records;
	size_t size;
	size_t rows, columns;	/* that a calc has delivered */
};

/* Of the ratios to the peer, for each path. */
struct mean {
	double logs[COUNT_OF(paths)], least[COUNT_OF(paths)];
	int count;
};

/* Returns ns for each interval, as do the next two. */
double time_igt(const struct igt_file *igt, size_t reports)
{
	static uint64_t values[IGT_BATCH_ROWS * MAX_COUNTERS];
	size_t rows = reports - 1;
	double start = cpu_ns();

	for (size_t row = 0; row < rows; row += IGT_BATCH_ROWS)
		igt_calculate(igt, row, rows - row < IGT_BATCH_ROWS ? rows - row : IGT_BATCH_ROWS,
			      values);
	return (cpu_ns() - start) / (double)rows;
}

static int count_rows(const struct gputally_batch *batch, void *rows)
{
	*(size_t *)rows += batch->rows;
	return 0;
}

/* NAN if the CPU lacks @path. */
static double time_ours(struct subject *subject, const char *path)
{
	struct gputally_calc_options options = { sizeof(options), .metrics = subject->metrics,
						 .flags = subject->flags };
	const struct gputally_record *record;
	struct gputally_error error;
	struct gputally_calc *calc;
	double time;
	int ret;

	setenv("GPUTALLY_SIMD", path, 1);
	ret = gputally_calc_new(subject->set, subject->target, &options, &calc, &error);
	unsetenv("GPUTALLY_SIMD");
	if (ret && strstr(error.message, "only one that this CPU has"))
		return NAN;
	subject->rows = 0;
	time = -cpu_ns();
	for (size_t at = 0; !ret && at < subject->size; at += record->size) {
		record = (const void *)(subject->records + at);
		ret = gputally_calc_feed(calc, record, count_rows, &subject->rows, &error);
	}
	time += cpu_ns();
	if (ret)
		errx(1, "%s", error.message);
	for (subject->columns = 0; gputally_calc_result(calc, subject->columns);)
		subject->columns++;
	gputally_calc_free(calc);
	return time / (double)subject->rows;
}

/* The least that any calculation costs: one load from each cache line of the records. */
static double time_reading(const struct subject *subject)
{
	double start = cpu_ns();

	for (size_t at = 0; at < subject->size; at += 64)
		__asm__ volatile("" : : "r"(subject->records[at]));
	return (cpu_ns() - start) / (double)subject->rows;
}

static void print_cell(double time, double ratio)
{
	if (!isfinite(ratio))
		printf(" %14s", "not this CPU");
	else if (time)
		printf(" %7.1f %5.2fx", time, ratio);
	else
		printf(" %13.2fx", ratio);
}

/* Prints the line @label, and adds its ratios to each of @means up to a NULL. */
static void measure(struct subject *subject, const char *label, struct mean *const *means)
{
	double peer = 0, reading = 0, ours[COUNT_OF(paths)] = {};

	for (int round = 0; round < ROUNDS; round++) {
		keep_best(&peer, subject->igt ? time_igt(subject->igt, subject->reports) :
						time_ours(subject, "scalar"));
		for (size_t i = 0; i < COUNT_OF(paths); i++)
			keep_best(&ours[i], time_ours(subject, paths[i]));
		keep_best(&reading, time_reading(subject));
	}
	printf("%-38s %7zu %7.1f", label, subject->columns, peer);
	for (size_t i = 0; i < COUNT_OF(paths); i++)
		print_cell(ours[i], peer / ours[i]);
	print_cell(reading, peer / reading);
	putchar('\n');

	for (; *means; means++) {
		for (size_t i = 0; i < COUNT_OF(paths); i++) {
			(*means)->logs[i] += log(peer / ours[i]);
			keep_best(&(*means)->least[i], peer / ours[i]);
		}
		(*means)->count++;
	}
}

/* A stream into @subject's records. One that grew by itself would take longer than the rest. */
static FILE *open_records(struct subject *subject, const struct workload *workload)
{
	subject->records = malloc(2 * workload->bytes);
	if (!subject->records)
		err(1, "records");
	return fmemopen(subject->records, 2 * workload->bytes, "w");
}

static void close_records(struct subject *subject, FILE *records)
{
	subject->size = ftell(records);
	fclose(records);
}

static void measure_intel(const struct workload *workload, const char *label,
			  struct mean *const *means)
{
	FILE *file = fdopen(memfd_create("recording", MFD_CLOEXEC), "w+"), *records;
	struct subject subject = { .reports = write_workload(workload, file),
				   .metrics = workload->metrics };
	struct gputally_recording *recording;
	const struct gputally_record *record;
	struct gputally_error error;
	struct vendor_file vendor;

	rewind(file);
	if (gputally_recording_open(file, &recording, &error))
		errx(1, "%s", error.message);
	records = open_records(&subject, workload);
	while (gputally_recording_next(recording, &record, NULL) > 0)
		fwrite(record, 1, record->size, records);
	close_records(&subject, records);
	vendor_file_open(&vendor, workload->chip, is_xe(workload->chip));
	subject.target = gputally_recording_target(recording);
	subject.set = gputally_catalog_find(vendor.catalog, subject.target, workload->set);
	subject.igt = igt_open(fileno(file));

	measure(&subject, label, means);
	igt_close(subject.igt);
	vendor_file_close(&vendor);
	gputally_recording_close(recording);
	free(subject.records);
	fclose(file);
}

static void measure_intel_or_skip(const struct workload *workload, const char *label,
				  struct mean *const *means)
{
	if (use_igt_for(workload->chip))
		measure_intel(workload, label, means);
	else
		printf("%-38s skipped: IGT's libxe_oa is not installed\n", label);
}

/* The set is Basic. For "Instances", each instance of a metric is delivered too. */
static void measure_amd(const struct workload *workload, const char *label,
			struct mean *const *means)
{
	struct gputally_catalog *catalog = gputally_catalog_new();
	struct gputally_target *target;
	struct subject subject = {};
	FILE *records = open_records(&subject, workload);

	gputally_catalog_add_builtin(catalog, NULL);
	target = write_amd_workload(workload, catalog, records);
	close_records(&subject, records);
	subject.target = target;
	subject.set = gputally_catalog_find(catalog, target, "Basic");
	subject.flags = strcmp(workload->set, "Instances") ? 0 : GPUTALLY_CALC_PER_INSTANCE;

	measure(&subject, label, means);
	gputally_target_free(target);
	gputally_catalog_free(catalog);
	free(subject.records);
}

/*
 * With few metrics there is little arithmetic, so the time shows how well the reports are
 * prefetched. These cases count in no mean, because IGT still calculates the whole set.
 */
static void measure_three_metrics(const char *pattern)
{
	static const char *const cases[][2] = {
		{ "tglgt2", "GpuBusy,EuActive,EuStall" },
		{ "lnl", "GPU_BUSY,XVE_ACTIVE,XVE_STALL" },
	};
	char label[64];

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct workload workload = { cases[i][0], "ComputeBasic", 1, 0, WORKLOAD_BYTES,
					     cases[i][1] };

		snprintf(label, sizeof(label), "%s ComputeBasic 1 ms, 3 metrics", workload.chip);
		if (!fnmatch(pattern, label, 0))
			measure_intel_or_skip(&workload, label, (struct mean *[]){ NULL });
	}
}

static void print_mean(const char *what, const struct mean *mean)
{
	if (!mean->count)
		return;
	printf("%-20s geometric mean of %2d %12s", what, mean->count, "");
	for (size_t i = 0; i < COUNT_OF(paths); i++)
		print_cell(0, exp(mean->logs[i] / mean->count));
	printf("\n%-20s %-33s", "", "the least");
	for (size_t i = 0; i < COUNT_OF(paths); i++)
		print_cell(0, mean->least[i]);
	putchar('\n');
}

void bench_library(const char *pattern)
{
	static const char *const sets[][2] = {
		{ "hsw", "RenderBasic" }, { "hsw", "ComputeBasic" },
		{ "sklgt2", "RenderBasic" }, { "sklgt2", "ComputeBasic" },
		{ "tglgt2", "RenderBasic" }, { "tglgt2", "ComputeBasic" },
		{ "lnl", "RenderBasic" }, { "lnl", "ComputeBasic" },
		{ "bmg", "RenderBasic" }, { "bmg", "ComputeBasic" },
		{ "gfx90a", "Basic" }, { "gfx90a", "Instances" },
		{ "gfx1100", "Basic" }, { "gfx1100", "Instances" },
	};
	static const unsigned int loads[][2] = {
		{ 1, 0 }, { 1, 10 }, { 1, 2 }, { 100, 0 }, { 100, 10 }, { 100, 2 },
	};
	struct mean busy = {}, intel = {}, amd = {};
	struct mean *idle_means[] = { &intel, NULL }, *busy_means[] = { &intel, &busy, NULL };
	char label[64];

	printf("\nLibrary, from main memory: ns for each interval, and how many times as fast as\n"
	       "the peer, which is IGT on Intel and the scalar code on AMD\n%46s %7s",
	       "metrics", "peer");
	for (size_t i = 0; i < COUNT_OF(paths); i++)
		printf(" %14s", paths[i]);
	printf(" %14s\n", "only reading");

	for (size_t i = 0; i < COUNT_OF(sets) * COUNT_OF(loads); i++) {
		const char *const *set = sets[i / COUNT_OF(loads)];
		const unsigned int *load = loads[i % COUNT_OF(loads)];
		struct workload workload = { set[0], set[1], load[0], load[1], WORKLOAD_BYTES };

		snprintf(label, sizeof(label), "%s %s %u ms, %u%% idle", set[0], set[1], load[0],
			 load[1] ? 100 / load[1] : 0);
		if (fnmatch(pattern, label, 0))
			continue;
		if (!strncmp(workload.chip, "gfx", 3))
			measure_amd(&workload, label, (struct mean *[]){ &amd, NULL });
		else
			measure_intel_or_skip(&workload, label, load[1] ? idle_means : busy_means);
	}
	measure_three_metrics(pattern);
	print_mean("Intel, never idle:", &busy);
	print_mean("Intel, all cases:", &intel);
	print_mean("AMD:", &amd);
}
