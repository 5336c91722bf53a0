/* SPDX-License-Identifier: MIT */
/*
 * What the commands share. The tool runs once and exits, so a failure that
 * leaves nothing to finish is reported with errx(1, ...) on the spot.
 */
#ifndef CLI_H
#define CLI_H

#include <err.h>
#include <gputally.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define EXIT_USAGE		2
#define NSEC_PER_SEC		1000000000ULL
#define NAME_SEPARATORS		" \t,;"
#define NAME_SIZE		128
#define DEFAULT_SET		"Basic"
#define CALC_GROUPS		(GPUTALLY_CALC_BY_CONTEXT | GPUTALLY_CALC_BY_MARKER)

enum format { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON, FORMAT_PROMETHEUS };

/* Where samples come from: the module, or the DRM driver's own stream. */
struct source {
	int (*next)(int index);
	int (*open)(int index, struct gputally_device **device, struct gputally_error *error);
};

extern const struct source module_source, drm_source;

/* --fail-above, or --fail-below */
struct limit {
	const char *metric;
	double percent;
	bool is_drop;
};

struct options {
	const struct source *source;
	const char *device;
	const char *chip;
	const char *set;
	const char *input;
	char *metrics;
	const char *output;
	const char *export_to;
	const char *sysinfo;
	uint64_t period_ns;
	uint64_t duration_ns;
	uint64_t turn_ns;
	uint64_t ring_size;
	enum format format;
	enum gputally_mode mode;
	uint64_t calc_flags;
	uint64_t stream_flags;
	uint32_t stages, cu_mask;
	bool all, summary;
	const char **catalogs;
	size_t catalog_count;
	struct limit *limits;
	size_t limit_count;
	char **operands;	/* ends with NULL */
};

/* @options holds the letters of the options that the command takes; see options.c. */
struct command {
	const char *name;
	const char *synopsis;
	const char *purpose;
	const char *examples;	/* a line for each, without "gputally" */
	const char *options;
	const char *operand;	/* what it needs, if it needs one */
	bool needs_output;
	enum format format;	/* its default */
	int max_operands;	/* -1: they are a command to run */
	int (*run)(const struct options *options);
};

extern const struct command list_command, stat_command, record_command, report_command,
	import_command, export_command, mark_command, plan_command, explain_command, top_command,
	diff_command, doctor_command, selfcheck_command;

/* options.c */
void parse_options(const struct command *command, int argc, char **argv, struct options *options);
__attribute__((noreturn, format(printf, 2, 3)))
void bad_usage(const struct command *command, const char *format, ...);

/* guess.c */
struct guess {
	const char *typed, *best;
	size_t distance;
};

void offer(struct guess *guess, const char *name);

/* devices.c */
typedef void (*gpu_visitor)(const char *address, const char *pci_id, void *context);

/* What to answer for without measuring: --chip, or else a device. */
struct subject {
	const struct gputally_target *target;
	struct gputally_target *chip;
	struct gputally_device *device;
};

int device_at(const struct source *source, const char *address);
struct gputally_device *open_device(const struct options *options);
void subject_open(struct subject *subject, const struct options *options);
void subject_close(struct subject *subject);
void visit_unsupported_gpus(const struct source *source, gpu_visitor visit, void *context);
void drm_nodes_of(const char *address, char *names, size_t size);

/* catalogs.c */
char *load_catalog(struct gputally_catalog *catalog, const char *path, size_t *size);
struct gputally_catalog *load_catalogs(const struct options *options);
void add_builtin_sets(struct gputally_catalog *catalog);
struct gputally_catalog *with_known_sets(struct gputally_catalog *catalog);

/* saved.c */
char *saved_catalog_path(const char *source);
void add_saved_sets(struct gputally_catalog *catalog);

/* choose.c */
bool next_name(const char **list, char name[NAME_SIZE]);
bool is_raw_counter(const char *name);
const struct gputally_metric *find_metric(const struct gputally_set *set, const char *name);
const struct gputally_set *set_with(const struct gputally_catalog *catalog,
				    const struct gputally_target *target, const char *set_name,
				    const char *metric);
const struct gputally_set *set_by_name(const struct gputally_catalog *catalog,
				       const struct gputally_target *target, const char *name);
void check_metrics(const struct gputally_set *set, const char *metrics);
void check_metrics_anywhere(const struct gputally_catalog *catalog,
			    const struct gputally_target *target, const char *metrics);
void tell_left_out(const struct gputally_set *set, const struct gputally_target *target,
		   struct gputally_calc *calc, const char *remedy);
double timestamp_hz(const struct gputally_target *target);
bool is_amd(const struct gputally_target *target);
bool is_from_igt(const struct gputally_target *target);
struct gputally_calc *make_calc(const char *origin, const struct gputally_set *set,
				const struct gputally_target *target, const char *metrics,
				uint64_t flags);

/* passes.c */
size_t choose_passes(const struct gputally_catalog *catalog, const struct gputally_target *target,
		     const struct options *options, struct gputally_pass **passes);
__attribute__((noreturn))
void refuse_passes(const struct gputally_pass *passes, size_t count,
		   const struct gputally_target *target);

/* replay.c */
struct replay {
	const char *path;
	struct gputally_recording *recording;
	FILE *file;
	bool prints_rows;	/* to standard output, as it goes */
};

/* Returns a negative errno, and a message, to stop. */
typedef int (*record_fn)(const struct gputally_record *record, void *context,
			 struct gputally_error *error);

int64_t now_ms(void);
int replay_all(struct replay *replay, record_fn on_record, void *context,
	       struct gputally_error *error);
int feed_calc(const struct gputally_record *record, void *calc, struct gputally_error *error);

/* recordings.c */
void replay_open(struct replay *replay, const char *path);
void replay_close(struct replay *replay);
struct gputally_calc *calc_of_recording(struct gputally_catalog *catalog,
					const struct replay *replay,
					const struct options *options,
					const struct gputally_set **set);
const struct gputally_set *set_of_recording(struct gputally_catalog *catalog,
					    const struct gputally_recording *recording,
					    const struct options *options);

/* files.c */
struct output_file {
	const char *path;
	FILE *file;
	bool created;
};

FILE *open_input(const char *path);
void output_reserve(struct output_file *output, const char *path);
void output_abandon(struct output_file *output);
bool output_truncate(struct output_file *output);
bool output_close(struct output_file *output);
void refuse_same_file(const char *input, const char *output);

/* Returns false, after a message, if the file is not to be kept. */
typedef bool (*file_writer)(FILE *out, void *context);

bool write_whole_file(const char *path, file_writer write, void *context);

static inline void *must(void *allocated)
{
	if (!allocated)
		errx(1, "out of memory");
	return allocated;
}

#endif
