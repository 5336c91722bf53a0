// SPDX-License-Identifier: MIT
/* Finding the files to read in the folders that rocprofiler and its front ends leave. */
#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "readers.h"

/* rocprofv3 goes two deep, as in pmc_1/HOST/PID_results.db. */
#define MAX_DEPTH	4

#define CSV		".csv?(.gz)"
/* Beside its joined file, Omniperf has a file for each level that it accumulated. */
#define JOINED_OR_LEVEL	"@(pmc_perf|SQ*LEVEL*)" CSV
#define NO_COUNTERS	"@(*_trace|*stats|*info|timestamps|pmc_kernel_top)" CSV

static bool matches(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, FNM_EXTMATCH | FNM_PERIOD);
}

/* The first @length bytes of @start, then @end. The result is for free(). */
static char *join_path(const char *start, size_t length, const char *end)
{
	char *path;

	if (asprintf(&path, "%.*s%s", (int)length, start, end) < 0)
		must(NULL);
	return path;
}

/* Adds the path to @found, unless that is NULL, if there is such a file or a compressed one. */
static bool try_file(const char *start, size_t length, const char *end, struct name_table *found)
{
	char *plain = join_path(start, length, end);
	char *compressed = join_path(plain, strlen(plain), ".gz");
	const char *path = !access(plain, F_OK) ? plain :
			   !access(compressed, F_OK) ? compressed : NULL;
	bool exists = path;

	if (exists && found)
		add_name(found, path);
	free(plain);
	free(compressed);
	return exists;
}

/* The length of what comes before @suffix in the name of the file, or NOT_FOUND. */
static size_t prefix_before(const char *path, const char *suffix)
{
	const char *at = strstr(basename(path), suffix);

	return at ? (size_t)(at - path) : NOT_FOUND;
}

/* rocprofv3 can write one run in several formats, and a user may keep a file beside its .gz. */
static bool has_better_twin(const char *path)
{
	size_t json = prefix_before(path, "results.json"), db = prefix_before(path, "results.db");
	size_t prefix = json != NOT_FOUND ? json : db;
	char *uncompressed = matches("*.gz", basename(path)) ?
				     join_path(path, strlen(path) - strlen(".gz"), "") : NULL;
	bool is_copy = uncompressed && !access(uncompressed, F_OK);

	free(uncompressed);
	return is_copy ||
	       (prefix != NOT_FOUND && try_file(path, prefix, "counter_collection.csv", NULL)) ||
	       (json != NOT_FOUND && try_file(path, json, "results.db", NULL));
}

/* rocprof 1 leaves a results.db and a results.json too, which are of other kinds. */
static bool has_counters(const char *path)
{
	const char *name = basename(path);
	struct input *input;
	bool result;

	if (matches(NO_COUNTERS, name) || !matches("*.@(csv|json|db)?(.gz)", name) ||
	    has_better_twin(path))
		return false;
	/* Such a file is read whatever it holds, so that a damaged one is not passed over. */
	if (matches("@(*counter_collection|pmc_perf)" CSV, name))
		return true;
	input = input_open(path);
	result = matches("*" CSV, name) ? names_kernels(input) :
					  is_rocprofv3_json(input) || is_rocpd(input);
	input_close(input);
	return result;
}

/* @folder ends with a slash. Names are in the order of their numbers, so pmc_2 is before pmc_10. */
static void search(const char *folder, int depth, struct name_table *found)
{
	bool is_joined = try_file(folder, strlen(folder), "pmc_perf.csv", NULL);
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, versionsort);

	if (count < 0)
		err(1, "%s", folder);
	if (is_joined)
		try_file(folder, strlen(folder), "pmc_perf.csv", found);
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		char *path = join_path(folder, strlen(folder), name);
		char *inner = join_path(path, strlen(path), "/");
		struct stat status;

		if (*name != '.' && (!is_joined || matches(JOINED_OR_LEVEL, name))) {
			if (!lstat(path, &status) && S_ISDIR(status.st_mode) && depth < MAX_DEPTH)
				search(inner, depth + 1, found);
			else if (!stat(path, &status) && S_ISREG(status.st_mode) &&
				 has_counters(path))
				add_name(found, path);
		}
		free(inner);
		free(path);
		free(entries[i]);
	}
	free(entries);
}

void find_results_in(const char *folder, struct name_table *found)
{
	struct name_table own = {};
	size_t length = strlen(folder);
	char *with_slash = join_path(folder, length - (folder[length - 1] == '/'), "/");

	search(with_slash, 0, &own);
	free(with_slash);
	if (!own.count)
		errx(1,
		     "%s has no counters of rocprofiler's, such as pmc_perf.csv, counter_collection.csv or results.db",
		     folder);
	for (size_t i = 0; i < own.count; i++)
		add_name(found, own.names[i]);
	free_names(&own);
}

static int is_agent_file(const struct dirent *entry)
{
	return matches("*agent_info" CSV, entry->d_name);
}

/* The file with the same prefix is best. Failing that, any beside @results or one folder up. */
void find_gpu_files_for(const char *results, struct name_table *found)
{
	size_t prefix = prefix_before(results, "counter_collection");
	size_t length = basename(results) - results;
	struct dirent **entries = NULL;
	char *folder;
	int count;

	if (!strcmp(results, "-") ||
	    (prefix != NOT_FOUND && try_file(results, prefix, "agent_info.csv", found)) ||
	    try_file(results, length, "sysinfo.csv", found))
		return;
	folder = join_path(results, length, ".");
	count = scandir(folder, &entries, is_agent_file, versionsort);
	for (int i = 0; i < count; i++) {
		try_file(results, length, entries[i]->d_name, found);
		free(entries[i]);
	}
	if (count <= 0)
		try_file(results, length, "../sysinfo.csv", found);
	free(entries);
	free(folder);
}
