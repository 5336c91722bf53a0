// SPDX-License-Identifier: MIT
/* From the files and folders that the user named to a store of joined dispatches, and their GPU. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "dispatches.h"
#include "readers.h"

/* Each dispatch costs time for every counter of the results, even for one that it lacks. */
#define MAX_SPARSENESS	1024
#define FREE_CELLS	(1 << 26)

#define RECORDING_MAGIC	"GPUTALLY"

#define ONLY_FOR_PROFILES \
	"%s is not from rocprofiler, and only its results name kernels"

/* Standard input is never looked at, as what was read of a pipe could not be read again. */
static bool is_results(const char *path)
{
	struct input *input;
	struct stat status;
	bool result;

	if (!strcmp(path, "-") || stat(path, &status))
		return false;
	if (!S_ISREG(status.st_mode))
		return S_ISDIR(status.st_mode);
	input = input_open(path);
	/* UTF-16 is no recording either, and the reader of CSV says what to do about it. */
	result = container_of(input) != CONTAINER_TEXT || is_counter_sheet(input) ||
		 describes_gpus(input) || !strncmp(input->block, "\xff\xfe", 2);
	input_close(input);
	return result;
}

bool is_profile_for(const struct command *command, char *const *paths,
		    const struct options *options)
{
	struct stat status;

	if (!options->sysinfo && !is_results(paths[0])) {
		/* These options tell what a pipe holds. */
		if (!options->by_kernel && !options->kernel) {
			if (paths[1])
				bad_usage(command, "unexpected argument \"%s\"", paths[1]);
			return false;
		}
		if (!stat(paths[0], &status) && S_ISREG(status.st_mode))
			bad_usage(command, ONLY_FOR_PROFILES, paths[0]);
	}
	if (options->run)
		bad_usage(command, "--run is for recordings");
	if (options->by_process || options->interval_ns || options->from_ns || options->until_ns)
		bad_usage(command, "--by process, -I, --from and --until are for recordings");
	if (options->calc_flags & ~GPUTALLY_CALC_PER_INSTANCE)
		bad_usage(command,
			  "rocprofiler's results have no marker, context or --details: try --by kernel");
	return true;
}

/* Returns whether the file has counters but does not say which GPU they are of. */
static bool read_one_file(struct store *store, struct agents *agents, const char *path,
			  const struct options *options)
{
	struct input *input = input_open(path);
	enum container container = container_of(input);
	bool lacks_gpu = false;

	if (!strncmp(input->block, RECORDING_MAGIC, strlen(RECORDING_MAGIC)) &&
	    strlen(input->block) < input->size)
		errx(1, "%s is a recording, which cannot go together with rocprofiler's results",
		     path);
	if (container == CONTAINER_SQLITE) {
		read_rocpd(store, agents, input);
	} else if (container == CONTAINER_JSON) {
		read_rocprofv3_json(store, agents, input);
	} else if (describes_gpus(input) && !is_counter_sheet(input)) {
		read_gpu_file(agents, input);
	} else {
		read_counter_sheet(store, input, options->metrics);
		lacks_gpu = true;
	}
	input_close(input);
	return lacks_gpu;
}

/* Returns false if @path is a file that was already met, perhaps by another name. */
static bool is_new_file(struct name_table *seen, const char *path)
{
	size_t known = seen->count;
	char identity[CELL_SIZE];
	struct stat status;

	if (stat(path, &status))
		return true;
	snprintf(identity, sizeof(identity), "%jx %jx", (uintmax_t)status.st_dev,
		 (uintmax_t)status.st_ino);
	return add_name(seen, identity) == known;
}

static void check_contents(const struct store *store, const char *path)
{
	if (!store->keys.count && store->filtered_out)
		errx(1, "%s has no dispatch that fits %s", path,
		     !store->gpu_filter ? "--kernel" :
		     !store->kernel_filter ? "-d" : "--kernel and -d");
	if (!store->keys.count)
		errx(1, "%s has no dispatch with counters: run rocprofiler with --pmc or -i", path);
	if (!store->counters.count)
		errx(1, "%s has no counter", path);
	if (store->keys.count * store->counters.count >
	    FREE_CELLS + MAX_SPARSENESS * store->count_total)
		errx(1,
		     "%s: the dispatches have almost no counter in common: report on each run alone",
		     path);
	tell(&store->impossible, "is negative, or 2^63 or more, which no count is, so it is n/a");
	tell(&store->other_gpu,
	     "is another GPU than the first dispatch's: totals cover them all, unless -d chooses one");
}

struct gputally_target *read_results(struct store *store, char *const *paths,
				     const struct options *options)
{
	struct name_table files = {}, gpu_files = {}, seen = {};
	struct gputally_target *target;
	struct agents agents = {};
	struct stat status;

	for (char *const *path = paths; *path; path++) {
		if (!stat(*path, &status) && S_ISDIR(status.st_mode))
			find_results_in(*path, &files);
		else
			add_name(&files, *path);
	}
	for (size_t i = 0; i < files.count; i++)
		if (is_new_file(&seen, files.names[i]) &&
		    read_one_file(store, &agents, files.names[i], options) && !options->sysinfo)
			find_gpu_files_for(files.names[i], &gpu_files);
	check_contents(store, paths[0]);

	if (options->sysinfo) {
		agents.count = 0;
		add_name(&gpu_files, options->sysinfo);
	} else if (agents.count) {
		free_names(&gpu_files);
	}
	for (size_t i = 0; i < gpu_files.count; i++) {
		struct input *input = input_open(gpu_files.names[i]);

		read_gpu_file(&agents, input);
		input_close(input);
	}
	target = target_of_dispatches(&agents, store);
	store_join(store);

	free(agents.list);
	free_names(&files);
	free_names(&gpu_files);
	free_names(&seen);
	return target;
}
