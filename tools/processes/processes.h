/* SPDX-License-Identifier: MIT */
/*
 * Which processes used the GPU during a run.
 *
 *	fdinfo, xe's tracepoints -> tracker -> notes -> struct processes
 *
 * The tracker (tracker.h) puts what it learns among the stream's records, as notes. This file
 * reads those notes, so a live measurement and its recording give the same results.
 * Documentation/reference/recording.rst describes the notes.
 */
#ifndef PROCESSES_H
#define PROCESSES_H

#include "cli/name_table.h"
#include "cli/options.h"
#include "fdinfo.h"
#include "measure/reports.h"

#define NOTE_TRACKING	"process.tracking"
#define NOTE_IDENTITY	"process.identity"
#define NOTE_USAGE	"process.usage"
#define NOTE_OWNER	"process.owner"

/*
 * Under the GuC, a report has the GuC's id of a context in bits 22:7 of its context field.
 * Bit 22 is not reliable on Gen12, and no driver gets as far as needing it.
 */
#define GUC_ID_SHIFT	7
#define GUC_IDS		(1U << 15)

/* Notes number the processes as they first appear. The last number stands for an unknown one. */
#define MAX_PROCESSES	(GUC_IDS - 1)
#define NO_PROCESS	MAX_PROCESSES

struct process {
	pid_t pid;
	char name[DRM_NAME_SIZE];
	bool is_workload;	/* it is the measured command, or descends from that */

	/* From fdinfo, for the time of the run: */
	bool has_memory;
	uint64_t memory_bytes;	/* the most that was resident at a reading */
	uint64_t engine_ns;	/* the sum of @engines; not known if there are none */
	struct engine_time {
		char name[DRM_NAME_SIZE];
		uint64_t ns;
	} *engines;
	size_t engine_count;
	bool is_partial;	/* it closed the GPU: time after the last reading is missing */
};

struct processes {
	struct process *all;
	size_t count;
	bool was_tracked;	/* the run has notes of processes at all */
	bool has_owners;	/* it says which process owns each context */
	char *why_no_owners;	/* if it does not; NULL if the run gives no reason */
	bool lost_owners;	/* for some time, the owners were not known */
	size_t hidden;		/* processes that the tracker was not allowed to look into */

	/* Runs have no pids in common, so to compare them, processes of one name count as one. */
	bool merges_namesakes;
	struct name_table namesakes;
	uint32_t *index_of;	/* in @all, for each process's number in the notes */
	size_t numbers;

	struct report_layout layout;
	struct gputally_clock clock;	/* the latest */
	struct ownership *ownerships;
	size_t ownership_count;
	uint32_t *newest_ownership;	/* for each GuC id, an index plus one */

	bool groups_by_process;
	struct gputally_record_samples *relabelled;
};

/* processes.c */

/*
 * With @groups_by_process, processes_take() puts the index of each context's owner in the place
 * of the context. A calc that groups by context then adds up processes.
 */
void processes_init(struct processes *processes, const struct gputally_target *target,
		    bool groups_by_process);
void processes_free(struct processes *processes);
/* Takes every record of the run, in order. Returns the record to pass on, valid until the next. */
const struct gputally_record *processes_take(struct processes *processes,
					     const struct gputally_record *record);

/* One NOTE_USAGE: what a process did between two readings of fdinfo. */
struct usage_note {
	uint32_t process;	/* its index */
	uint64_t from_cpu_ns, to_cpu_ns;
	uint64_t engine_ns;	/* of all engines */
	uint64_t memory_bytes;	/* at the end */
};

/* Returns false unless @record is such a note, about one of @processes. */
bool parse_usage_note(const struct processes *processes, const struct gputally_record *record,
		      struct usage_note *usage);

/* owners.c */
bool can_name_owners(const struct gputally_target *target);

/* From the CPU's time @from_cpu_ns on, or always if that is 0, @guc_id is of @process. */
void add_owner(struct processes *processes, uint32_t guc_id, uint32_t process,
	       uint64_t from_cpu_ns);
/* The index of the process that had the @context of a report at @gpu_time, or NO_PROCESS. */
uint32_t owner_of(const struct processes *processes, uint32_t context, uint64_t gpu_time);

/* The flags of @options, with spans for -I, and without groups that --by process cannot fill. */
uint64_t calc_flags_for(const struct options *options, const struct gputally_target *target);
const struct gputally_record *relabel_contexts(struct processes *processes,
					       const struct gputally_record_samples *samples);

/* shares.c: the parts into which --by process divides a run. */
#define NO_COUNTERS	(SIZE_MAX - 1)
#define ALL_COUNTERS	SIZE_MAX

struct process_share {
	const struct process *process;	/* NULL for the counts that no known process has */
	const char *name;
	size_t group;	/* the index of its share in the calc, NO_COUNTERS or ALL_COUNTERS */
	uint64_t weight_ns;
};

/* Stores an array to free() in *@shares, with the busiest process first, and returns its length. */
size_t process_shares(const struct processes *processes, const struct gputally_calc *calc,
		      struct process_share **shares);

/* How much of the run the counters of @share cover. It must have some. */
struct gputally_context counted_part(const struct gputally_calc *calc,
				     const struct process_share *share);

/* What fdinfo says of a process, in the form of metrics. */
struct process_figure {
	char name[2 * DRM_NAME_SIZE];
	const char *unit;
	struct gputally_result result;	/* without a metric or a range */
	bool is_partial;
};

#define MAX_FIGURES	(MAX_ENGINE_CLASSES + 2)

size_t process_figures(const struct process *process, struct process_figure figures[MAX_FIGURES]);

/* neighbours.c: what the processes outside the workload did, in one or more runs. */
struct neighbours {
	bool were_watched;
	uint64_t engine_ns, run_ns;
	struct process busiest;	/* in any one run, and without its engines */
};

void neighbours_add(struct neighbours *neighbours, const struct processes *processes,
		    uint64_t run_ns);
double neighbours_percent(const struct neighbours *neighbours);
void warn_of_neighbours(const struct neighbours *neighbours);
/* For --by process: says what the result lacks. */
void warn_of_unknown_owners(const struct processes *processes);

#endif
