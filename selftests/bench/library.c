// SPDX-License-Identifier: MIT
/*
 * libgputally against libi915_perf. Each starts from the same reports in memory, and
 * leaves every value of every interval in a buffer. Neither's setup is timed.
 */
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "bench.h"

#define IGT_BATCH_ROWS	256
#define THREE_METRICS	"GpuBusy,EuActive,EuStall"

static const char *const paths[] = { "scalar", "baseline", "avx2", "avx512" };
static const char *const chips[] = { "hsw", "sklgt2", "tglgt2" };
static const char *const sets[] = { "RenderBasic", "ComputeBasic" };

struct subject {
	size_t reports;
	struct igt_file *igt;
	const struct gputally_set *set;
	struct gputally_recording *recording;
	char *records;
	size_t size;
};

/* In ns for each interval; 0 for a path that the CPU lacks. */
struct times {
	double igt, paths[COUNT_OF(paths)], all, three, reading;
};

/* A small recording is gone through again and again, so that it takes as long as a large one. */
double time_igt(const struct igt_file *igt, size_t reports)
{
	static uint64_t values[IGT_BATCH_ROWS * MAX_COUNTERS];
	size_t rows = reports - 1, done;
	double start = cpu_ns();

	for (done = 0; done + 1 < REPORTS; done += rows)
		for (size_t row = 0; row < rows; row += IGT_BATCH_ROWS)
			igt_calculate(igt, row, rows - row < IGT_BATCH_ROWS ? rows - row :
				      IGT_BATCH_ROWS, values);
	return (cpu_ns() - start) / (double)done;
}

static int count_rows(const struct gputally_batch *batch, void *rows)
{
	*(size_t *)rows += batch->rows;
	return 0;
}

static double time_ours(const struct subject *subject, const char *path, const char *metrics)
{
	struct gputally_calc_options options = { sizeof(options), metrics };
	const struct gputally_record *record;
	struct gputally_error error;
	struct gputally_calc *calc;
	double time = 0;
	size_t rows = 0;
	int ret;

	setenv("GPUTALLY_SIMD", path, 1);
	while (rows + 1 < REPORTS) {
		ret = gputally_calc_new(subject->set, gputally_recording_target(subject->recording),
					&options, &calc, &error);
		time -= cpu_ns();
		for (size_t at = 0; !ret && at < subject->size; at += record->size) {
			record = (const void *)(subject->records + at);
			ret = gputally_calc_feed(calc, record, count_rows, &rows, &error);
		}
		time += cpu_ns();
		if (ret && calc)
			errx(1, "%s", error.message);
		if (ret)
			break;
		gputally_calc_free(calc);
	}
	unsetenv("GPUTALLY_SIMD");
	return rows ? time / (double)rows : 0;
}

/* The least that any calculation costs: one load from each cache line of the records. */
static double time_reading(const struct subject *subject)
{
	double start = cpu_ns();

	for (size_t done = 0; done < REPORTS; done += subject->reports)
		for (size_t at = 0; at < subject->size; at += 64)
			__asm__ volatile("" : : "r"(subject->records[at]));
	return (cpu_ns() - start) / REPORTS;
}

static struct times measure(const struct vendor_file *vendor, const struct workload *workload)
{
	FILE *file = fdopen(memfd_create("recording", MFD_CLOEXEC), "w+"), *records;
	struct subject subject = { workload->reports };
	const struct gputally_record *record;
	struct gputally_error error;
	struct times best = {};

	write_workload(workload, file);
	rewind(file);
	if (gputally_recording_open(file, &subject.recording, &error))
		errx(1, "%s", error.message);
	records = open_memstream(&subject.records, &subject.size);
	while (gputally_recording_next(subject.recording, &record, NULL) > 0)
		fwrite(record, 1, record->size, records);
	fclose(records);
	subject.set = gputally_catalog_find(vendor->catalog,
					    gputally_recording_target(subject.recording),
					    workload->set);
	subject.igt = igt_open(fileno(file));

	for (int round = 0; round < ROUNDS; round++) {
		keep_best(&best.igt, time_igt(subject.igt, subject.reports));
		for (size_t i = 0; i < COUNT_OF(paths); i++)
			keep_best(&best.paths[i], time_ours(&subject, paths[i], NULL));
		keep_best(&best.all, time_ours(&subject, "", NULL));
		keep_best(&best.three, time_ours(&subject, "", THREE_METRICS));
		keep_best(&best.reading, time_reading(&subject));
	}
	printf("%-7s%-13s%7d", workload->chip, workload->set, igt_metric_count(subject.igt));
	igt_close(subject.igt);
	gputally_recording_close(subject.recording);
	free(subject.records);
	fclose(file);
	return best;
}

static void print_cell(double time, double ratio, const char *unit)
{
	if (!isfinite(ratio))
		printf(" %14s", "not this CPU");
	else if (time)
		printf(" %7.1f %5.2f%s", time, ratio, unit);
	else
		printf(" %13.2f%s", ratio, unit);
}

static void compare(const char *title, struct workload workload)
{
	double logs[COUNT_OF(paths)] = {}, log_of_three = 0, count = 0;
	struct vendor_file vendor;
	struct times best;

	printf("\nLibrary, %zu reports, %s: ns for each interval\n%27s %7s", workload.reports,
	       title, "metrics", "IGT");
	for (size_t i = 0; i < COUNT_OF(paths); i++)
		printf(" %14s", paths[i]);
	printf(" %14s %14s\n", "3, of all", "only reading");

	for (size_t chip = 0; chip < COUNT_OF(chips); chip++) {
		vendor_file_open(&vendor, workload.chip = chips[chip], false);
		for (size_t set = 0; set < COUNT_OF(sets); set++) {
			workload.set = sets[set];
			best = measure(&vendor, &workload);
			printf(" %7.1f", best.igt);
			for (size_t i = 0; i < COUNT_OF(paths); i++) {
				print_cell(best.paths[i], best.igt / best.paths[i], "x");
				logs[i] += log(best.igt / best.paths[i]);
			}
			print_cell(best.three, best.three / best.all, " ");
			print_cell(best.reading, best.reading / best.all, "\n");
			log_of_three += log(best.three / best.all);
			count++;
		}
		vendor_file_close(&vendor);
	}
	printf("%-35s", "geometric mean");
	for (size_t i = 0; i < COUNT_OF(paths); i++)
		print_cell(0, exp(logs[i] / count), "x");
	print_cell(0, exp(log_of_three / count), "\n");
}

void bench_library(void)
{
	compare("from main memory", (struct workload){ .reports = REPORTS });
	compare("from the cache", (struct workload){ .reports = REPORTS / 100 });
	compare("1 in 50 idle", (struct workload){ .reports = REPORTS, .idle_every = 50 });
}
