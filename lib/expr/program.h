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
#include "ops.h"

#define MAX_NODES	16384

struct node {
	enum op op;
	enum gputally_type type;
	int operands[3];
	union gputally_value value;	/* OP_CONSTANT; OP_COUNTER: its index in the format */
	const char *reason;		/* OP_NA */
	int next_in_bucket;		/* plus one */
};

struct program {
	const struct gputally_set *set;
	const struct gputally_target *target;	/* may be NULL */
	struct gputally_error *error;
	unsigned int error_line;

	struct node *nodes;
	size_t node_count;
	int buckets[1024];	/* the newest node with that hash, plus one */
	char **reasons;
	size_t reason_count;

	int *metric_nodes; /* plus one; 0 if not begun, and negative while it is being compiled */
	int depth;
};

/* program.c */
int tally_program_init(struct program *program, const struct gputally_set *set,
		       const struct gputally_target *target, struct gputally_error *error);
void tally_program_fini(struct program *program);
__attribute__((format(printf, 3, 4)))
int tally_node_na(struct program *program, enum gputally_type type, const char *format, ...);
int tally_node_int(struct program *program, int64_t value);
int tally_node_float(struct program *program, double value);
int tally_node_counter(struct program *program, int counter);
int tally_node_convert(struct program *program, enum gputally_type type, int operand);
int tally_node_binary(struct program *program, enum op op, int left, int right);
bool tally_node_is_false(const struct program *program, int node);

/* compile.c */
int tally_compile(struct program *program, const struct attribute *expression);
int tally_compile_condition(struct program *program, const struct attribute *when);
int tally_compile_metric(struct program *program, const struct gputally_metric *metric);

#endif
