// SPDX-License-Identifier: MIT
/* Taking in the parts of dispatches. store.h explains what a part is. */
#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "store.h"

#define MAX_ID_LENGTH	63

static const char *line_suffix(char text[CELL_SIZE], const struct place *place)
{
	snprintf(text, CELL_SIZE, ":%zu", place->line);
	return place->line ? text : "";
}

void fail_in(const struct place *place, const char *format, ...)
{
	char line[CELL_SIZE], message[512];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	errx(1, "%s%s: %s", place->path, line_suffix(line, place), message);
}

void note(struct finding *finding, const struct place *place, const char *text)
{
	if (finding->count++)
		return;
	finding->first = *place;
	snprintf(finding->text, sizeof(finding->text), "%s", text);
}

/* @what goes on from the finding's text, as in "is not a number". */
void tell(const struct finding *finding, const char *what)
{
	char line[CELL_SIZE];

	if (finding->count)
		warnx("%s%s: \"%s\" %s (%zu in all)", finding->first.path,
		      line_suffix(line, &finding->first), finding->text, what, finding->count);
}

static void spool(struct store *store, const void *bytes, size_t size)
{
	if (size && !fwrite_unlocked(bytes, size, 1, store->spool))
		err(1, "writing the counts to a temporary file, whose folder TMPDIR can change");
	store->spool_size += size;
}

/* As tmpfile(), but that ignores TMPDIR, and a cluster's /tmp is often small or in memory. */
static FILE *create_spool(void)
{
	const char *folder = getenv("TMPDIR");
	FILE *file = NULL;
	char *path;
	int fd;

	folder = folder && *folder ? folder : P_tmpdir;
	if (asprintf(&path, "%s/gputally.XXXXXX", folder) < 0)
		must(NULL);
	fd = mkstemp(path);
	if (fd >= 0 && !unlink(path))
		file = fdopen(fd, "r+");
	if (!file)
		err(1, "making a temporary file in %s, which TMPDIR can change", folder);
	free(path);
	return file;
}

struct store *store_new(const struct options *options)
{
	struct store *store = must(calloc(1, sizeof(*store)));

	store->kernel_filter = options->kernel;
	store->gpu_filter = options->device;
	store->spool = create_spool();
	/* With this, no part has the offset 0, which ends a chain of links. */
	spool(store, &(uint64_t){ 0 }, sizeof(uint64_t));
	return store;
}

void store_free(struct store *store)
{
	if (store->mapped)
		munmap(store->mapped, store->spool_size);
	fclose(store->spool);
	free_names(&store->counters);
	free_names(&store->kernels);
	free_names(&store->gpus);
	free_names(&store->files);
	free_names(&store->keys);
	free(store->last_parts);
	free(store->dispatches);
	free(store);
}

/* Returns the number of the counter @name, which is added if it is new. */
size_t store_counter(struct store *store, const struct place *place, const char *name)
{
	size_t counter = find_name(&store->counters, name);

	if (counter != NOT_FOUND)
		return counter;
	if (!is_column_name(name))
		fail_in(place, "\"%.60s\" is not the name of a counter", name);
	if (store->counters.count == MAX_COUNTERS)
		fail_in(place, "the results have more than %d counters", MAX_COUNTERS);
	counter = add_name(&store->counters, name);
	store->columns[counter].flags = column_adds_up(name) ? GPUTALLY_COLUMN_ADDS_UP : 0;
	store->columns[counter].is_unsigned = is_hardware_name(name);
	return counter;
}

bool store_add(struct store *store, const struct place *place, size_t counter, double value)
{
	struct column_state *column = &store->columns[counter];
	struct count *earlier = &store->pending[column->position];

	/* A failed read of the hardware leaves all bits set, and a bad subtraction wraps. */
	if (fabs(value) >= 0x1p63 || (value < 0 && column->is_unsigned)) {
		note(&store->impossible, place, store->counters.names[counter]);
		value = NAN;
	}
	if (!isnan(value) && value != (double)(int64_t)value)
		column->flags |= GPUTALLY_COLUMN_FRACTIONS;
	column->is_nonzero |= value != 0;

	if (column->position < store->pending_count && earlier->counter == counter) {
		earlier->value += value;
		return false;
	}
	column->position = store->pending_count;
	store->pending[store->pending_count++] = (struct count){ value, counter };
	return true;
}

const char *gpu_number(const char *label)
{
	const char *digits = label + strlen(label);

	while (digits > label && isdigit((unsigned char)digits[-1]))
		digits--;
	return digits;
}

/* Names of kernels have * and [ in them, so the filter is tried as plain text too. */
static bool is_wanted(const struct store *store, const struct origin *origin)
{
	const char *kernel = store->kernel_filter, *gpu = store->gpu_filter;

	if (kernel && !strstr(origin->kernel, kernel) && fnmatch(kernel, origin->kernel, 0))
		return false;
	return !gpu || !strcmp(gpu, origin->gpu) || !strcmp(gpu, gpu_number(origin->gpu));
}

/* Dispatches without an id are numbered in the order of their file. */
static uint32_t key_of(struct store *store, const struct origin *origin, const struct part *part)
{
	size_t known = store->keys.count, key;
	char text[3 * CELL_SIZE + MAX_ID_LENGTH];

	if (strlen(origin->id) > MAX_ID_LENGTH)
		fail_in(&origin->place, "a dispatch's id has at most %d characters", MAX_ID_LENGTH);
	snprintf(text, sizeof(text), "%x.%x.%zx %s", part->kernel, part->gpu,
		 *origin->id ? 0 : ++store->unnumbered, origin->id);
	key = add_name(&store->keys, text);
	if (key == known) {
		store->last_parts = with_room(store->last_parts, known, sizeof(*store->last_parts));
		store->last_parts[key] = 0;
	}
	return key;
}

/* A pass is known by its process and its start. Without a time, its file has to do. */
static uint64_t execution_of(const struct store *store, const struct origin *origin,
			     const struct part *part)
{
	if (origin->end_ns)
		return hash_text(origin->start_ns, origin->process);
	if (origin->is_whole_pass && origin->die == NO_DIE)
		return store->spool_size;
	return hash_text(part->file, origin->process);
}

/* Makes a part of the counts that were added since the last part. */
void store_end_part(struct store *store, const struct origin *origin)
{
	size_t known_files = store->files.count;
	struct part part = {
		.start_ns = origin->start_ns,
		.end_ns = origin->end_ns,
		.line = origin->place.line,
		.count = store->pending_count,
		.die = (int16_t)origin->die,
	};

	store->pending_count = 0;
	if (!is_wanted(store, origin)) {
		store->filtered_out++;
		return;
	}
	part.file = add_name(&store->files, origin->place.path);
	if (part.file == known_files)
		store->unnumbered = 0;
	part.kernel = add_name(&store->kernels, origin->kernel);
	part.gpu = add_name(&store->gpus, origin->gpu);
	if (part.gpu)
		note(&store->other_gpu, &origin->place, origin->gpu);
	part.key = key_of(store, origin, &part);
	part.execution = execution_of(store, origin, &part);
	part.link = store->last_parts[part.key];
	store->last_parts[part.key] = store->spool_size;
	store->count_total += part.count;
	spool(store, &part, sizeof(part));
	spool(store, store->pending, part.count * sizeof(*store->pending));
}
