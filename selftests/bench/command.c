// SPDX-License-Identifier: MIT
/* "gputally report" against IGT: whole processes, with the file in the page cache. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define XML		"\"$VENDOR_DATA/intel/$XML\""
#define REPORT		"\"$GPUTALLY\" report"
#define SLOW_ROUNDS	3

struct cost {
	double ms, mib;
};

/* Starts a shell, which does not stay beside @command. */
static pid_t start(const char *command, int input, int output)
{
	pid_t child = fork();
	char *line;

	if (child < 0)
		err(1, "fork");
	if (child)
		return child;
	dup2(input, STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
	if (asprintf(&line, "exec %s", command) > 0)
		execl("/bin/sh", "sh", "-c", line, NULL);
	_exit(127);
}

/* Only @command counts, not the @feeder of its input, which may be NULL. */
static void run(struct cost *cost, const char *feeder, const char *command)
{
	int null = open("/dev/null", O_WRONLY | O_CLOEXEC), ends[2], status;
	struct rusage usage;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		err(1, "pipe");
	if (feeder)
		start(feeder, null, ends[1]);
	child = start(command, ends[0], null);
	close(ends[0]);
	close(ends[1]);
	close(null);
	if (wait4(child, &status, 0, &usage) < 0 || status)
		errx(1, "%s failed", command);
	wait(NULL);

	keep_best(&cost->ms, (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
			     (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3);
	if (cost->mib < (double)usage.ru_maxrss / 1024)
		cost->mib = (double)usage.ru_maxrss / 1024;
}

static size_t write_file(const char *path, struct workload workload)
{
	FILE *file = fopen(path, "we");
	size_t reports;

	if (!file)
		err(1, "%s", path);
	reports = write_workload(&workload, file);
	fclose(file);
	return reports;
}

/* The same records, as "gputally record" would have written them. */
static void convert_file(const char *from, const char *to, const struct gputally_catalog *catalog)
{
	FILE *in = fopen(from, "re"), *out = fopen(to, "we");
	struct gputally_recording *recording;
	const struct gputally_target *target;
	const struct gputally_record *record;

	if (!in || !out || gputally_recording_open(in, &recording, NULL))
		err(1, "%s", to);
	target = gputally_recording_target(recording);
	gputally_recording_begin(out, target, gputally_catalog_find(catalog, target, "RenderBasic"),
				 NULL, NULL);
	while (gputally_recording_next(recording, &record, NULL) > 0)
		gputally_recording_append(out, record, NULL);
	gputally_recording_close(recording);
	fclose(in);
	fclose(out);
}

/* IGT maps the whole file, and a child's peak memory counts what its parent had mapped. */
static double igt_loop_ms(const char *path, size_t reports)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct igt_file *igt = igt_open(fd);
	double best = 0;

	for (int round = 0; round < 2; round++)
		keep_best(&best, time_igt(igt, reports));
	igt_close(igt);
	close(fd);
	return best * (double)reports / 1e6;
}

static void print_cost(const char *what, const struct cost *cost, double ratio, const char *of)
{
	printf("%-46s %8.1f ms %6.1f MiB", what, cost->ms, cost->mib);
	printf(of ? " %6.2f %s\n" : "\n", ratio, of);
}

static void compare_summary(size_t reports, struct cost *imported)
{
	struct cost own = {}, xml = {}, copy = {};
	double loop = 0;

	for (int round = 0; round < ROUNDS; round++) {
		keep_best(&loop, igt_loop_ms("idle.rec", reports));
		run(&own, NULL, REPORT " own.rec --summary");
		run(imported, NULL, REPORT " igt.rec --summary --catalog catalog");
		run(&xml, NULL, REPORT " idle.rec --summary --catalog " XML);
		run(&copy, NULL, "dd if=own.rec bs=128k");
	}
	print_cost("only reading our file, with dd", &copy, 0, NULL);
	print_cost("--summary, our file", &own, own.ms / copy.ms, "times as long");
	print_cost("--summary, IGT's file, imported catalog", imported, imported->ms / copy.ms,
		   "times as long");
	printf("%-46s %8.1f ms\n", "IGT's bare loop, a tenth idle", loop);
	print_cost("--summary, IGT's file, Intel's XML, the same", &xml, loop / xml.ms,
		   "times as fast");
}

static void compare_rows(const char *chip, struct cost *csv)
{
	const char *peer = is_xe(chip) ? "xe-perf-reader -c all -r igt.rec" :
					 "i915-perf-reader -c all -r igt.rec";
	struct cost reader = {};

	for (int round = 0; round < SLOW_ROUNDS; round++) {
		run(&reader, NULL, peer);
		run(csv, NULL, REPORT " igt.rec --format csv --catalog " XML);
	}
	print_cost(peer, &reader, 0, NULL);
	print_cost("--format csv, IGT's file, Intel's XML", csv, reader.ms / csv->ms,
		   "times as fast");
}

static void scale_up(struct workload workload, const struct cost *summary, const struct cost *csv)
{
	struct cost file = {}, piped = {}, rows = {};

	workload.bytes *= 10;
	write_file("large.rec", workload);
	for (int round = 0; round < SLOW_ROUNDS; round++) {
		run(&file, NULL, REPORT " large.rec --summary --catalog catalog");
		run(&piped, "cat large.rec", REPORT " - --summary --catalog catalog");
		run(&rows, NULL, REPORT " large.rec --format csv --catalog " XML);
	}
	unlink("large.rec");
	print_cost("ten times the file: --summary", &file, file.ms / summary->ms, "times as long");
	print_cost("the same from a pipe", &piped, piped.ms / summary->ms, "times as long");
	print_cost("ten times the file: --format csv", &rows, rows.ms / csv->ms, "times as long");
}

static void bench_chip(const char *chip, const char *xml, const struct gputally_catalog *catalog)
{
	struct workload busy = { chip, "RenderBasic", 1, 0, WORKLOAD_BYTES }, idle = busy;
	struct cost import = {}, summary = {}, csv = {};
	size_t reports;

	if (!use_igt_for(chip)) {
		printf("\ngputally report of %s skipped: IGT's libxe_oa is not installed\n", chip);
		return;
	}
	idle.idle_every = 10;
	reports = write_file("igt.rec", busy);
	write_file("idle.rec", idle);
	convert_file("igt.rec", "own.rec", catalog);
	setenv("XML", xml, 1);
	run(&import, NULL, "\"$GPUTALLY\" import " XML " -o - >catalog");

	printf("\ngputally report, %zu reports of %s's RenderBasic: CPU time, peak memory\n",
	       reports, chip);
	compare_summary(reports, &summary);
	compare_rows(chip, &csv);
	if (!is_xe(chip))
		scale_up(busy, &summary, &csv);
}

void bench_command(const char *folder)
{
	char *command = realpath("build/gputally", NULL);
	struct vendor_file tiger_lake, lunar_lake;

	vendor_file_open(&tiger_lake, "tglgt2", false);
	vendor_file_open(&lunar_lake, "lnl", true);
	if (!command || setenv("GPUTALLY", command, 1) || chdir(folder))
		err(1, "%s", folder);
	free(command);
	bench_chip("tglgt2", "i915/oa-tglgt2.xml", tiger_lake.catalog);
	bench_chip("lnl", "xe/oa-lnl.xml", lunar_lake.catalog);
	vendor_file_close(&tiger_lake);
	vendor_file_close(&lunar_lake);
}
