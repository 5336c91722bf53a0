/* SPDX-License-Identifier: MIT */
/*
 * Each metric's mean over several runs: for the whole run, and for each group, which is a marker
 * or a kernel. Metrics and groups are numbered in the order in which they were first seen.
 */
#ifndef AVERAGES_H
#define AVERAGES_H

#include "cli/name_table.h"
#include "output/comparison.h"
#include "statistics.h"

struct average {
	struct series series;
	/*
	 * The value is the mean, and is valid only if that of every run was. The range is over the
	 * intervals of all runs. There is no metric, as the calcs may be gone.
	 */
	struct gputally_result result;
	bool lacks_dispatches;	/* rocprofiler counted it for only some of them */
};

struct averaged_group {
	struct average *averages;	/* by the number of the metric */
	size_t count;
	uint64_t unmeasured_ns;				/* in all runs together */
	enum gputally_completeness completeness;	/* in the worst run */
};

struct averaged_metric {
	const char *name, *unit;
	size_t pass;	/* the first that had the metric; other passes do not count */
	bool is_rate;	/* unlike a count, it does not grow as a run goes on */
};

struct averages {
	struct name_table metric_names, group_names;
	struct averaged_metric *metrics;
	struct averaged_group *groups;
	struct averaged_group whole, unmarked;
};

/* These three add what is new. A @name of NULL is the whole run. */
size_t averages_metric(struct averages *averages, const char *name, const char *unit, size_t pass);
size_t averages_metric_of(struct averages *averages, const struct gputally_result *result,
			  size_t pass);
struct averaged_group *averages_group(struct averages *averages, const char *name);

/* Each adds one run's value of metric number @metric. */
void averages_add(struct averages *averages, struct averaged_group *group, size_t metric,
		  const struct gputally_result *result);
void averages_add_number(struct averages *averages, struct averaged_group *group, size_t metric,
			 double value);
/* Adds all the results of one run, with those of its markers. */
void averages_add_calc(struct averages *averages, struct gputally_calc *calc, size_t pass);

/* These three return NULL if there is no such thing. A @group of NULL is the whole run. */
const struct averaged_group *find_group(const struct averages *averages, const char *group);
const struct average *find_average(const struct averages *averages, const char *group,
				   const char *metric);
/* @name is as a user typed it, in any letter case. */
const struct averaged_metric *find_averaged_metric(const struct averages *averages,
						   const char *name);

/* Either argument may be NULL, which gives NAN. */
struct movement movement_between(const struct average *a, const struct average *b);
struct estimate estimate_of(const struct average *average);

/* Completes @runs with a row for each metric, or for each marker and metric, and prints it. */
void print_averages(const struct averages *averages, struct averaged_runs *runs,
		    const struct printer *printer);

#endif
