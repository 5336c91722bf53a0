/* SPDX-License-Identifier: MIT */
/*
 * A set's expressions for one target, as a graph in which equal subexpressions
 * are one node and constants are folded. Operands precede their users.
 *
 * Functions that return a node return its index or a negative errno, and pass
 * a negative operand through, so that calls can be nested.
 */
#ifndef TALLY_PROGRAM_H
#define TALLY_PROGRAM_H

#include "catalog/catalog.h"
#include "gpu/amd.h"
#include "ops.h"

#define MAX_NODES	16384
#define MAX_WORK	(1 << 23)
#define NO_EVENT	UINT32_MAX
#define DURATION_COLUMN	(-1)

struct node {
	enum op op;
	enum gputally_type type;
	int operands[3];
	/*
	 * For OP_CONSTANT, the constant. For OP_COUNTER, the counter's index in the report format,
	 * or its column. For OP_INSTANCES, an index into program.instance_lists.
	 */
	union gputally_value value;
	const char *reason;		/* OP_NA */
	bool uncounted;			/* OP_NA: it needs a counter that is not there to read */
	int next_in_bucket;		/* index plus one of the next node with the same hash */
};

enum { AXIS_DIE, AXIS_ENGINE, AXIS_ARRAY, AXIS_NUMBER, AXES };

#define ALL_AXES	((1 << AXES) - 1)
#define AXIS_NONE	(-1)
#define AXIS_SUMMED	(-2)	/* it has that axis, but only the sum along it is known */

/* The place of a value that has no instances. */
#define NO_PLACE	{ AXIS_NONE, AXIS_NONE, AXIS_NONE, AXIS_NONE }

/* Whether a selector is only a number, as in X[3]. */
static inline bool tally_is_plain_number(const int16_t at[AXES])
{
	return at[AXIS_DIE] == AXIS_NONE && at[AXIS_ENGINE] == AXIS_NONE &&
	       at[AXIS_ARRAY] == AXIS_NONE;
}

/* One instance: its place along each axis, and the node of its value. */
struct element {
	int16_t at[AXES];
	int node;
};

/* A value for each instance of a block. */
struct instances {
	int whole;		/* the same formula, over the sums of its counters */
	bool additive;		/* @whole is also the sum of the elements */
	bool partial;		/* some instances are missing */
	size_t first, count;	/* in program.elements; all have the same axes */
};

enum reduction { REDUCE_SUM, REDUCE_AVG, REDUCE_MIN, REDUCE_MAX, REDUCE_COUNT };

struct program {
	const struct gputally_set *set;
	const struct gputally_target *target;	/* may be NULL */
	struct gputally_error *error;
	unsigned int error_line;

	struct amd_gpu amd;
	struct amd_events *needs;	/* if set, compiling only lists the events it meets */
	bool has_witnesses;		/* set by each tally_node_window_open() */
	bool needs_wave_cycles;		/* likewise: see wave_cycles_event of a generation */
	const char *const *columns;	/* if set, counters are columns of rocprofiler's */
	const uint8_t *column_flags;	/* GPUTALLY_COLUMN_* for each of them, or NULL */

	struct node *nodes;
	size_t node_count;
	int buckets[1024];	/* the newest node with that hash, plus one */
	char **reasons;
	size_t reason_count;
	struct element *elements;
	size_t element_count;
	struct instances *instance_lists;
	size_t instance_list_count;

	/* Each metric's node plus one; 0 if it is not begun, and negative while being compiled. */
	int *metric_nodes;
	int depth;
	/*
	 * Work is the number of nodes asked for, shared or not, and MAX_WORK bounds it. Planning
	 * passes compiles each metric alone, and so compiles a metric again for each of its users.
	 * To refuse such a set early, checking it adds that cost to @repeated_work.
	 */
	size_t work, repeated_work;
	size_t *metric_work;
};

/* program.c */
int tally_program_init(struct program *program, const struct gputally_set *set,
		       const struct gputally_target *target, struct gputally_error *error);
void tally_program_fini(struct program *program);
__attribute__((format(printf, 3, 4)))
int tally_node_na(struct program *program, enum gputally_type type, const char *format, ...);
int tally_node_uncounted(struct program *program, const char *block, uint32_t event);
int tally_node_no_column(struct program *program, const char *name, bool has_some);
int tally_node_leaf(struct program *program, enum op op, enum gputally_type type, int64_t index);
int tally_node_int(struct program *program, int64_t value);
int tally_node_float(struct program *program, double value);
int tally_node_counter(struct program *program, int counter);
int tally_node_convert(struct program *program, enum gputally_type type, int operand);
int tally_node_binary(struct program *program, enum op op, int left, int right);
int tally_node_combine(struct program *program, enum op int_op, enum op float_op, int left,
		       int right);
int tally_node_rows_or_total(struct program *program, int in_rows, int in_total);
bool tally_node_is_false(const struct program *program, int node);
void tally_mark_operands(const struct program *program, bool *needed);

/* instances.c */
const struct instances *tally_instances_of(const struct program *program, int node);
int tally_node_whole(const struct program *program, int node);
int tally_element_add(struct program *program, struct element element);
int tally_elements_sum(struct program *program, size_t first);
int tally_node_instances(struct program *program, size_t first, struct instances like);
int tally_instances_with_whole(struct program *program, struct instances list, int whole);
int tally_node_summed(struct program *program, int whole, bool additive);
int tally_instances_convert(struct program *program, enum gputally_type type, int operand);
int tally_instances_binary(struct program *program, enum op op, int left, int right);
int tally_instances_select(struct program *program, int operand, const int16_t wanted[AXES]);
int tally_instances_reduce(struct program *program, int operand, enum reduction how,
			   unsigned int axes);

/* events.c */
int tally_node_event(struct program *program, const char *block_name, uint32_t number,
		     uint32_t after);
int tally_node_window_open(struct program *program, int node);

/* columns.c */
int tally_columns_event(struct program *program, const char *block_name, uint32_t number,
			uint32_t after);
int tally_columns_prefer(struct program *program, const struct gputally_metric *metric,
			 int formula);
int tally_columns_bare(struct program *program, const char *name);

/* compile.c */
int tally_compile(struct program *program, const struct attribute *expression);
int tally_compile_condition(struct program *program, const struct attribute *when);
int tally_compile_metric(struct program *program, const struct gputally_metric *metric);

/* names.c */
int tally_compile_name(struct program *program, const char *name);

#endif
