/* SPDX-License-Identifier: MIT */
/*
 * The counts of every dispatch, gathered from any number of files.
 *
 * A GPU has few counters, so rocprofiler runs the program once for each group of them: a pass.
 * What one pass counted for one dispatch, or for one die of the GPU, is a part. Readers add
 * parts in any order, and store_join() then puts the parts of each dispatch together. The parts
 * are kept in a temporary file, so memory grows with the dispatches but not with their counters.
 */
#ifndef STORE_H
#define STORE_H

#include "cli/name_table.h"
#include "cli/options.h"
#include "output/output.h"

#define MAX_COUNTERS	16384
#define MAX_DIES	64
#define NO_DIE		(-1)

/* column_names.c: what rocprofiler's naming habits tell of a column. */
bool is_column_name(const char *name);
bool is_launch_property(const char *name);
bool is_hardware_name(const char *name);
bool column_adds_up(const char *name);

/* store.c */
struct place {
	const char *path;
	size_t line;	/* 0 in a file that has no lines */
};

__attribute__((noreturn, format(printf, 2, 3)))
void fail_in(const struct place *place, const char *format, ...);

/* Something odd that may be met many times, and is told once. */
struct finding {
	size_t count;
	struct place first;
	char text[NAME_SIZE];
};

void note(struct finding *finding, const struct place *place, const char *text);
void tell(const struct finding *finding, const char *what);

/* Where a part comes from. */
struct origin {
	struct place place;
	const char *id, *kernel, *gpu;	/* each may be empty */
	const char *process;		/* any text that tells runs of the program apart */
	uint64_t start_ns, end_ns;	/* both 0 without usable times */
	int die;			/* NO_DIE if the counts are the whole GPU's */
	bool is_whole_pass;		/* no other part has counts of this pass and die */
};

struct count {
	double value;
	uint32_t counter, unused;
};

/* As it is in the temporary file. A part is known by its offset there, which is never 0. */
struct part {
	/* Until the join, the previous part with the same key. Then, the dispatch's next part. */
	uint64_t link;
	uint64_t execution;	/* the same for the parts of one pass over one dispatch */
	uint64_t start_ns, end_ns, line;
	uint32_t key, kernel, gpu, file, count;
	int16_t die;
	uint16_t pass;		/* from 1, within the dispatch; set by the join */
	struct count counts[];
};

struct store {
	const char *kernel_filter, *gpu_filter;	/* --kernel and -d, or NULL */
	struct name_table counters, kernels, gpus, files;
	struct name_table keys;	/* a dispatch's kernel, GPU and id, as one string */
	uint64_t *last_parts;	/* for each key */
	size_t filtered_out, count_total, unnumbered;
	struct finding impossible, other_gpu;

	struct column_state {
		uint8_t flags;	/* GPUTALLY_COLUMN_* */
		bool is_unsigned, is_nonzero;
		uint32_t position;	/* in the part that is being added */
		/* For the dispatch that is being assembled: */
		uint32_t file;
		uint64_t dies;
	} columns[MAX_COUNTERS];
	struct count pending[MAX_COUNTERS];
	size_t pending_count;

	FILE *spool;
	uint64_t spool_size;

	/* After the join: */
	char *mapped;
	size_t touched;		/* parts read since the mapping's pages were last released */
	uint64_t *dispatches;	/* the first part of each, in the order of the files */
	size_t dispatch_count;
	struct finding repeated, not_summable;
	unsigned int least_dies, most_dies;	/* over the counters that came die by die */

	/* The dispatch that store_assemble() was last called for: */
	struct dispatch dispatch;
	double values[MAX_COUNTERS];	/* NAN for a counter that it lacks */
	uint8_t passes[MAX_COUNTERS];	/* the pass that gave each value, or 0 */
};

struct store *store_new(const struct options *options);
void store_free(struct store *store);
size_t store_counter(struct store *store, const struct place *place, const char *name);
/*
 * Adds a count to the next part. Returns false if that part already had the counter:
 * the two counts are then added up.
 */
bool store_add(struct store *store, const struct place *place, size_t counter, double value);
void store_end_part(struct store *store, const struct origin *origin);
/* The digits at the end of a GPU's label, such as "Agent 2". */
const char *gpu_number(const char *label);

/* join.c */
void store_join(struct store *store);
/* Returns the dispatch's number in store.kernels. */
size_t store_assemble(struct store *store, size_t index);

#endif
