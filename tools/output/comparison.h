/* SPDX-License-Identifier: MIT */
/* What the commands have to show of several runs: their means, and two sides compared. */
#ifndef COMPARISON_H
#define COMPARISON_H

#include <math.h>

#include "output.h"

/* One metric's mean over some runs. */
struct estimate {
	const struct gputally_result *result;	/* NULL if no run has the metric */
	double stddev;				/* NAN for a single run */
	size_t runs;
};

/* For stat -r, and for report on a file of several runs. */
struct averaged_runs {
	const char *chip;
	size_t repeats, passes;	/* the command ran once for each pass of each repeat */
	bool by_marker, is_complete;
	uint64_t measured_ns, unmeasured_ns, lost_samples;	/* in all runs together */
	struct averaged_row {
		const char *marker;	/* NULL for the unmarked time, or for the whole run */
		const char *metric, *unit;
		size_t pass;
		struct estimate estimate;
		uint64_t unmeasured_ns;
		enum gputally_completeness completeness;
	} *rows;
	size_t count;
};

/* A number on side A and on side B. Any member is NAN if it is not known. */
struct movement {
	double a, b;
	double noise;	/* the largest difference that chance explains */
};

/* In percent of side A; infinite if that is 0. */
static inline double percent_of(struct movement movement)
{
	return movement.a == movement.b ? 0 : 100 * (movement.b - movement.a) / fabs(movement.a);
}

static inline double noise_percent_of(struct movement movement)
{
	return movement.noise == 0 ? 0 : 100 * movement.noise / fabs(movement.a);
}

static inline bool is_within_noise(struct movement movement)
{
	return fabs(movement.b - movement.a) <= movement.noise;
}

/* Smaller changes are folded away in a table, and are not named as a cause. */
#define NOTABLE_PERCENT	1

static inline bool is_notable(struct movement movement)
{
	return fabs(percent_of(movement)) >= NOTABLE_PERCENT && !is_within_noise(movement);
}

/* One metric on both sides. */
struct change {
	const char *group;	/* a marker or a kernel; NULL for the whole run */
	const char *metric, *unit;
	struct estimate a, b;
	struct movement movement;
	double group_change_ns;	/* of the group's time, which says how much the group matters */
	bool has_limit;
};

/* The first three parts add up to the change in time, and the last two to PART_CYCLES. */
enum time_part_id { PART_IDLE, PART_CLOCK, PART_CYCLES, PART_WORK, PART_COST, TIME_PARTS };

#define MAX_MOVED_COUNTERS	3

/* Why the whole run, or one marker, took another time. */
struct causes {
	const char *marker;
	struct movement time_ns;
	struct time_part {
		double change_ns;	/* NAN if the recordings lack the counters for it */
		/* In the order of the parts: ns, Hz, cycles, units of work, cycles for each. */
		struct movement movement;
	} parts[TIME_PARTS];
	const char *work;	/* what counts the units of work; NULL if nothing does */
	struct moved_counter {
		const char *metric, *unit;
		struct movement per_work;
	} counters[MAX_MOVED_COUNTERS];
	size_t counter_count;
};

/* A process other than the measured command, and its engine time in an average run. */
struct neighbour {
	const char *name;
	struct movement busy_ns;
};

/* From best to worst. */
enum outcome { OUTCOME_PASS, OUTCOME_UNKNOWN, OUTCOME_FAIL };

/* One limit, held against the whole run or against one group. */
struct verdict {
	const char *group, *metric;
	bool is_drop, is_relative;
	/* If relative, the change in percent. Otherwise side B's value, in @unit. */
	double value, limit;
	const char *unit;
	enum outcome outcome;
	const char *reason;	/* a sentence; NULL for a pass that needs no remark */
};

/* For diff. */
struct comparison {
	bool by_marker, by_kernel, by_process;
	bool shows_all;		/* a table is to fold no row away */
	size_t repeats[2];	/* of each side */
	struct change *changes;
	size_t count;
	struct causes *causes;	/* the largest change in time comes first */
	size_t cause_count;
	struct neighbour *neighbours;	/* likewise */
	size_t neighbour_count;
	/* Sentences on why the sides are not fit to be compared, such as a crashed workload. */
	char **problems;
	size_t problem_count;
	struct verdict *verdicts;
	size_t verdict_count;
	enum outcome outcome;	/* of all the verdicts together */
};

static inline bool has_repeats(const struct comparison *comparison)
{
	return comparison->repeats[0] > 1 || comparison->repeats[1] > 1;
}

#endif
