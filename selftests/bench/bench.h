/* SPDX-License-Identifier: MIT */
/* The measurements that "make bench" takes on the host. */
#ifndef BENCH_H
#define BENCH_H

#include <time.h>

#include "peers/igt/support/libigt.h"
#include "peers/igt/support/trial.h"

#define REPORTS	400000
#define ROUNDS	7

/* Other programs share the machine, so all times are CPU time, and the best of several. */
static inline double cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline void keep_best(double *best, double time)
{
	if (!*best || time < *best)
		*best = time;
}

struct workload {
	const char *chip, *set;
	size_t reports;
	unsigned int idle_every;	/* one interval in so many has no clocks; 0: none */
};

/* workload.c: as a file of i915-perf-recorder's. */
void write_workload(const struct workload *workload, FILE *file);

/* library.c */
double time_igt(const struct igt_file *igt, size_t reports);
void bench_library(void);

/* command.c; its files go into @folder. */
void bench_command(const char *folder);

#endif
