/* SPDX-License-Identifier: MIT */
/* What the readers of rocprofiler's result files share. Every function exits on a bad file. */
#ifndef READERS_H
#define READERS_H

#include <zlib.h>

#include "store.h"

/* input.c: a file that is read as a stream, whether or not gzip has compressed it. */
#define BLOCK_SIZE	(64 << 10)

struct input {
	const char *path;
	gzFile stream;
	char block[BLOCK_SIZE + 1];	/* followed by a 0 */
	size_t size;			/* of the block; 0 at the end of the file */
};

enum container { CONTAINER_TEXT, CONTAINER_JSON, CONTAINER_SQLITE };

/* Reads the first block too. */
struct input *input_open(const char *path);
bool input_next_block(struct input *input);
void input_close(struct input *input);
/* Judges by the first block. */
enum container container_of(const struct input *input);

/* sheet.c: a CSV file with a header, as a program or a spreadsheet saved it. */
struct sheet {
	struct place place;	/* the line on which the current row ends */
	char separator;
	size_t header_line;
	char **header;
	size_t width;
	char **cells;		/* the @width cells of the current row */
	bool lacks_line_end;	/* the file ends in the middle of the current row's line */
};

/* The name of a column, and what the column is to its reader. A list ends with a NULL name. */
struct column_role {
	const char *name;
	int role;
};

struct sheet_format {
	const char *kind;			/* for messages, as in "a sysinfo file" */
	const struct column_role *roles;	/* the header is the first line with one of these */
	size_t max_mib;				/* 0 for no limit */
	void (*header)(const struct sheet *sheet, void *context);
	/* Gets every row but the empty ones and repeats of the header. */
	void (*row)(const struct sheet *sheet, void *context);
};

/* Returns -1 if @roles lacks the name. Letter case, blanks, - and _ do not count. */
int role_of(const struct column_role *roles, const char *name);
bool has_header(const struct input *input, const struct column_role *roles);
void read_sheet(struct input *input, const struct sheet_format *format, void *context);

/* number.c */
struct number {
	enum { NUMBER_VALID, NUMBER_GAP, NUMBER_TEXT, NUMBER_GROUPED } kind;
	long double value;	/* NAN unless it is valid */
	bool is_rounded;	/* its exponent stands for digits that are not there */
	char mark;		/* the decimal point or comma, or 0 */
	bool is_ambiguous;	/* the mark could as well set off thousands */
};

struct number parse_number(const char *text);
void parse_times(const char *start, const char *end, struct origin *origin);

/* agents.c: the GPUs that the files describe. rocprofv3 calls each processor an agent. */
enum gpu_fact {
	/* Two GPUs can share formulas if these are equal. */
	ENGINES, CUS, SIMDS_PER_CU, WAVE_SIZE, DIES, LDS_BANKS, ARRAYS_PER_SE, L2_SLICES,
	SHAPE_FACTS,
	CLOCK_MHZ = SHAPE_FACTS, MEMORY_GB_PER_S, MEMORY_MHZ, MEMORY_CHANNELS, PCI_DEVICE,
	NODE, LOGICAL_NODE,
	GPU_FACTS
};

struct agent {
	const char *path;
	char chip[32];
	bool is_gpu;
	bool is_numbered;		/* false for a sysinfo file, which holds for every GPU */
	size_t ordinal;			/* among the GPUs of its file */
	double facts[GPU_FACTS];	/* 0 if the file does not say */
};

struct agents {
	struct agent *list;
	size_t count;
};

/* Takes a key of rocprofv3's, as in agent_info.csv. Ignores the keys that are of no use. */
void agent_set(struct agent *agent, const char *key, const char *text);
/* Ignores a CPU. */
void agents_add(struct agents *agents, const struct place *place, struct agent agent);
bool describes_gpus(const struct input *input);
void read_gpu_file(struct agents *agents, struct input *input);
/* The one kind of GPU that ran the dispatches. Without agents, its chip is UNKNOWN_CHIP. */
struct gputally_target *target_of_dispatches(const struct agents *agents,
					     const struct store *store);

#define UNKNOWN_CHIP	"unknown"

/* read_csv.c, read_json.c and read_rocpd.c */
bool is_counter_sheet(const struct input *input);
bool names_kernels(const struct input *input);
/* Of the columns that describe a launch, only those in @wanted are stored. It may be NULL. */
void read_counter_sheet(struct store *store, struct input *input, const char *wanted);
bool is_rocprofv3_json(const struct input *input);
void read_rocprofv3_json(struct store *store, struct agents *agents, struct input *input);
bool is_rocpd(const struct input *input);
void read_rocpd(struct store *store, struct agents *agents, const struct input *input);

/* find_files.c: adds the paths of the files to read to @found. */
void find_results_in(const char *folder, struct name_table *found);
void find_gpu_files_for(const char *results, struct name_table *found);

/* read_results.c: fills @store from files and folders. @paths ends with NULL. */
struct gputally_target *read_results(struct store *store, char *const *paths,
				     const struct options *options);

#endif
