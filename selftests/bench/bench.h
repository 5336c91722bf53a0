/* SPDX-License-Identifier: MIT */
/* The measurements that "make bench" takes on the host. */
#ifndef BENCH_H
#define BENCH_H

#include <time.h>

#include "peers/igt/support/libigt.h"
#include "peers/igt/support/trial.h"

/* Of each workload: three times the largest cache of the machine that speed.rst describes. */
#define WORKLOAD_BYTES	(100 << 20)
#define ROUNDS		5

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
	unsigned int period_ms;		/* roughly, as Intel's periods are powers of two ticks */
	unsigned int idle_every;	/* one interval in so many has no clocks; 0: none */
	size_t bytes;			/* of all reports */
	const char *metrics;		/* that our library calculates; NULL: the whole set */
};

static inline bool is_idle(const struct workload *workload, size_t interval)
{
	return workload->idle_every && !(interval % workload->idle_every);
}

/* workload.c: as a file of IGT's recorders. Returns the number of reports. */
size_t write_workload(const struct workload *workload, FILE *file);
/* Whether xe drives @chip, and not i915. */
bool is_xe(const char *chip);
/* Chooses IGT's library for @chip; false if that is not installed. */
bool use_igt_for(const char *chip);

/* amd_workload.c: as the module's records. Returns the target, for the caller to free. */
struct gputally_target *write_amd_workload(const struct workload *workload,
					   const struct gputally_catalog *catalog, FILE *records);

/* library.c. It takes the cases whose names match the shell pattern @pattern. */
double time_igt(const struct igt_file *igt, size_t reports);
void bench_library(const char *pattern);

/* command.c; its files go into @folder. */
void bench_command(const char *folder);

#endif
