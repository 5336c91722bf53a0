/* SPDX-License-Identifier: MIT */
/* The command line: what a command accepts, and what the user gave. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "cli.h"
#include "output/printer.h"

#define CALC_GROUPS	(GPUTALLY_CALC_BY_CONTEXT | GPUTALLY_CALC_BY_MARKER)

/*
 * Help lists the options in this order. An abbreviation means the first option
 * that it fits, so add a new option just before OPT_COUNT: there it cannot change
 * the meaning of an abbreviation in somebody's script.
 */
enum option_id {
	OPT_DEVICE,
	OPT_SET,
	OPT_METRICS,
	OPT_PERIOD,
	OPT_TIME,
	OPT_OUTPUT,
	OPT_ALL,
	OPT_SUMMARY,
	OPT_BY,
	OPT_DETAILS,
	OPT_TO,
	OPT_CATALOG,
	OPT_FORMAT,
	OPT_RING_SIZE,
	OPT_OWNER,
	OPT_POLLED,
	OPT_SOURCE,
	OPT_PER_INSTANCE,
	OPT_STAGES,
	OPT_CU_MASK,
	OPT_FORCE,
	OPT_SYSINFO,
	OPT_INPUT,
	OPT_ROTATE,
	OPT_CHIP,
	OPT_FAIL_ABOVE,
	OPT_FAIL_BELOW,
	OPT_HELP,
	OPT_KERNEL,
	OPT_REPEAT,
	OPT_RUN,
	OPT_WORK,
	OPT_LISTEN,
	OPT_INTERVAL,
	OPT_DUTY,
	OPT_CLIENTS,
	OPT_TRAFFIC,
	OPT_FROM,
	OPT_UNTIL,
	OPT_COUNT
};

/* The options of a command. Every command takes --help. */
#define OPTIONS(...)	((const enum option_id[]){ __VA_ARGS__, OPT_HELP, OPT_COUNT })

/* In a limit, this stands for whichever unit the metric has. */
#define OWN_UNIT	"abs"

/* --fail-above, or --fail-below */
struct limit {
	const char *metric;
	double amount;
	const char *unit;	/* of a limit on the value; NULL for a change in percent */
	bool is_drop;
};

struct options {
	const struct source *source;
	const char *device;	/* the last -d; NULL after "-d all" */
	const char **devices;	/* every -d */
	size_t device_count;
	const char *chip;
	const char *set;
	const char *input;
	char *metrics;		/* names, including those of @formulas */
	char *formulas;		/* the metrics that -m defines, as the text of a catalog */
	const char *output;
	const char *export_to;
	const char *sysinfo;
	const char *kernel;
	const char *work;
	size_t repeats;	/* 0 without -r */
	size_t run;	/* counts from 1; 0 without --run */
	uint64_t period_ns;
	uint64_t duration_ns;
	uint64_t turn_ns;
	uint64_t from_ns, until_ns;
	uint64_t ring_size;
	const struct printer *printer;
	enum gputally_mode mode;
	uint64_t calc_flags;
	uint64_t stream_flags;
	uint32_t stages, cu_mask;
	bool all, summary, by_kernel, all_gpus;
	bool by_process;	/* then @calc_flags has GPUTALLY_CALC_BY_CONTEXT */
	const char **catalogs;
	size_t catalog_count;
	struct limit *limits;
	size_t limit_count;
	const char *listen;
	uint64_t interval_ns;
	double duty;		/* above 0 and up to 1, or 0 if not given */
	enum { CLIENTS_LEFT_OUT, CLIENTS_BY_PROCESS, CLIENTS_BY_CGROUP } clients_by;
	bool with_traffic;
	char **operands;	/* ends with NULL */
};

struct command {
	const char *name;
	const char *synopsis;
	const char *purpose;
	const char *examples;		/* a line for each, without the word "gputally" */
	const enum option_id *options;	/* made with OPTIONS() */
	const char *operand;		/* describes the first operand, if one is required */
	bool needs_output;
	enum { ONE_GPU, ONE_OR_ALL_GPUS, ANY_GPUS } gpus;	/* what -d may choose */
	enum document prints;		/* --format accepts the formats that can print this */
	const struct printer *printer;	/* the default format; NULL for a table */
	int max_operands;		/* -1 if the operands are a program to run */
	int (*run)(const struct options *options);
};

/* options.c: what each option means. */
#define MAX_OPTION_NAME	24

struct known_option {
	char name[MAX_OPTION_NAME + 1];
	char letter;		/* 0 if the option has no short form */
	const char *argument;	/* its name in help; NULL if the option takes none */
	const char *help;
};

extern const struct known_option known_options[OPT_COUNT];

void apply_option(const struct command *command, struct options *options, enum option_id id,
		  char *argument);
void check_combination(const struct command *command, const struct options *options);

/* metric_list.c */
void add_metric_list(const struct command *command, struct options *options, const char *list);

/* command_line.c: parsing and help. Both functions exit on bad usage. */
void parse_options(const struct command *command, int argc, char **argv, struct options *options);
__attribute__((noreturn, format(printf, 2, 3)))
void bad_usage(const struct command *command, const char *format, ...);

#endif
