/* SPDX-License-Identifier: MIT */
/*
 * Comparing two sides, each of which has one or more runs.
 *
 *	recordings, profiles -> side A, side B -> changes, causes, verdicts -> printer
 */
#ifndef COMPARE_H
#define COMPARE_H

#include "averages.h"
#include "measure/replay.h"

/* The metric of rocprofiler's results that counts dispatches. */
#define CALLS		"Calls"

/* The metrics of a side's @times. */
#define TIME_ALL	"time"
#define TIME_IDLE	"idle"
#define TIME_CYCLES	"cycles"	/* the busy ones */
#define TIME_HZ		"hz"		/* while busy */

struct side {
	struct averages shown;		/* the metrics to print */
	/* If the side is to be compared: */
	struct averages limited;	/* the metrics that a limit or --work names */
	struct averages all;		/* every metric that was counted, to look for causes */
	struct averages times;
	struct averages neighbours;	/* a group for each process, with TIME_ALL alone */
	size_t watched_runs;		/* those whose recording tells of other processes */

	struct averaged_runs runs;	/* without its rows */
	const char *units;		/* how many EUs or CUs the GPU has, or NULL */
	bool is_compared, is_profile;
	bool is_damaged;
	char **problems;
	size_t problem_count;
};

/* side.c */
/* Takes the @problem, which sentence() made. */
void side_add_problem(struct side *side, char *problem);
void side_add_gpu(struct side *side, const struct gputally_target *target);
void side_add_totals(struct side *side, const struct gputally_totals *totals);
/* The averages that have @metric, in any letter case. If none has it, the shown ones. */
const struct averages *averages_with(const struct side *side, const char *metric);
void gather_problems(struct comparison *comparison, const struct side sides[2]);

/* read_recording.c: adds each run of the file that @replay has just opened. */
void side_read_recording(struct side *side, struct replay *replay, const struct options *options);

/* by_process.c: adds a run, with a group for each name of a process. @limited may be NULL. */
void side_add_processes(struct side *side, const struct replay *replay, struct gputally_calc *shown,
			bool is_shown, struct gputally_calc *limited, size_t pass);

/* read_profile.c */
void side_read_profile(struct side *side, char *path, const struct options *options);

/* busy_time.c: how long the GPU was busy in one run, and for how many cycles. */
struct busy_time {
	struct gputally_calc *calc;	/* NULL if the run lacks the counters */
	bool has_clocks;		/* its second metric is cycles, not a frequency */
	enum gputally_type types[2];	/* of its metrics */
	struct busy_sums {
		double ns, cycles;
	} whole, *markers;		/* by the marker's id */
	size_t marker_count;
};

/* @counted is a calc of every metric that the run has, or NULL. */
void busy_time_begin(struct busy_time *busy, const struct gputally_set *set,
		     const struct gputally_target *target, struct gputally_calc *counted,
		     uint64_t flags);
void busy_time_feed(struct busy_time *busy, const struct gputally_record *record);
/* Adds the run to @times, and frees @busy. @shown is any calc that was fed the same records. */
void busy_time_end(struct busy_time *busy, struct gputally_calc *shown, struct averages *times,
		   size_t pass);

/* Each of these fills in its part of @comparison. */
void find_changes(struct comparison *comparison, const struct side sides[2],
		  const struct options *options);
void find_causes(struct comparison *comparison, const struct side sides[2], const char *work);
void judge_limits(struct comparison *comparison, const struct side sides[2],
		  const struct command *command, const struct options *options);

/* changes.c: the groups of side A, then those that only side B has. Start with *@at = 0. */
bool next_group(const struct comparison *comparison, const struct side sides[2], size_t *at,
		const char **group);
struct movement time_of_group(const struct side sides[2], const char *group);
/* How far @movement goes, with a missing side as 0. */
double distance_of(struct movement movement);

#endif
