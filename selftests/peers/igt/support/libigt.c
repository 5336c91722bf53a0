// SPDX-License-Identifier: MIT
/* Debian has IGT's libraries, 1.27 or 2.0, but no headers, so fields are reached by offset. */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libigt.h"

#define FIELD(type, base, offset)	(*(type *)((char *)(base) + (offset)))

#define READER_RECORDS(reader)		FIELD(void **, reader, 0)
#define READER_PERF(reader)		FIELD(void *, reader, perf_offset)
#define READER_SET(reader)		FIELD(void *, reader, perf_offset + 8)
#define SET_COUNTER(set, index)		(FIELD(char *, set, 24) + counter_size * (index))
#define SET_COUNT(set)			FIELD(int, set, 32)
#define COUNTER_SYMBOL(counter)		FIELD(const char *, counter, 16)
#define COUNTER_STORAGE(counter)	FIELD(int, counter, counter_size - 48)
#define COUNTER_READ(counter)		FIELD(void *, counter, counter_size - 24)

/* IGT 2.0 has two more pointers before a counter's storage, under the same soname. */
#define COUNTER_SIZE_1_27	80
#define COUNTER_SIZE_2_0	96

#define STORAGE_DOUBLE	2
#define STORAGE_FLOAT	3

typedef uint64_t (*read_whole_fn)(void *perf, void *set, uint64_t *deltas);
typedef double (*read_real_fn)(void *perf, void *set, uint64_t *deltas);

struct igt_file {
	uint64_t reader[256];
};

static size_t counter_size, perf_offset;
static bool (*reader_init)(void *reader, int fd);
static void (*reader_fini)(void *reader);
static void (*accumulate)(uint64_t *deltas, void *perf, void *set, void *first, void *second);

static void *find_call(void *library, const char *prefix, const char *name)
{
	char symbol[64];

	snprintf(symbol, sizeof(symbol), "%s_perf_%s", prefix, name);
	return dlsym(library, symbol);
}

static bool load(const char *soname, const char *prefix, size_t offset)
{
	void *library = dlopen(soname, RTLD_NOW);

	if (!library || sizeof(void *) != 8)
		return false;
	reader_init = find_call(library, prefix, "data_reader_init");
	reader_fini = find_call(library, prefix, "data_reader_fini");
	accumulate = find_call(library, prefix, "accumulate_reports");
	perf_offset = offset;
	return true;
}

bool igt_is_installed(void)
{
	return load("libi915_perf.so.1.5", "intel", 520);
}

bool igt_for_xe_is_installed(void)
{
	return load("libxe_oa.so.1.5", "intel_xe", 1504);
}

struct igt_file *igt_open(int fd)
{
	struct igt_file *file = calloc(1, sizeof(*file));

	if (!reader_init(file, fd) || !READER_SET(file))
		errx(1, "IGT does not know the recording's GPU or set");
	/* Each counter begins with a pointer to its set, and each set has more than one. */
	if (FIELD(void *, SET_COUNTER(READER_SET(file), 0), COUNTER_SIZE_1_27) == READER_SET(file))
		counter_size = COUNTER_SIZE_1_27;
	else
		counter_size = COUNTER_SIZE_2_0;
	return file;
}

void igt_close(struct igt_file *file)
{
	reader_fini(file);
	free(file);
}

int igt_metric_count(const struct igt_file *file)
{
	return SET_COUNT(READER_SET(file));
}

int igt_find(const struct igt_file *file, const char *name)
{
	for (int i = 0; i < igt_metric_count(file); i++)
		if (!strcmp(COUNTER_SYMBOL(SET_COUNTER(READER_SET(file), i)), name))
			return i;
	return -1;
}

static bool is_real(const void *counter)
{
	return COUNTER_STORAGE(counter) == STORAGE_DOUBLE ||
	       COUNTER_STORAGE(counter) == STORAGE_FLOAT;
}

struct number igt_value(const struct igt_file *file, int row, int metric)
{
	void *perf = READER_PERF(file), *set = READER_SET(file);
	void *counter = SET_COUNTER(set, metric);
	read_whole_fn read_whole = COUNTER_READ(counter);
	read_real_fn read_real = COUNTER_READ(counter);
	uint64_t deltas[128];

	accumulate(deltas, perf, set, READER_RECORDS(file)[row], READER_RECORDS(file)[row + 1]);
	if (is_real(counter))
		return (struct number){ .is_float = true, .real = read_real(perf, set, deltas) };
	return (struct number){ .whole = read_whole(perf, set, deltas) };
}

void igt_calculate(const struct igt_file *file, size_t first, size_t rows, uint64_t *values)
{
	void *perf = READER_PERF(file), *set = READER_SET(file), **reports = READER_RECORDS(file);
	const char *counters = SET_COUNTER(set, 0), *end = SET_COUNTER(set, SET_COUNT(set));
	uint64_t deltas[128];

	for (size_t row = first; row < first + rows; row++) {
		accumulate(deltas, perf, set, reports[row], reports[row + 1]);
		for (const char *counter = counters; counter < end; counter += counter_size) {
			read_whole_fn read_whole = COUNTER_READ(counter);
			read_real_fn read_real = COUNTER_READ(counter);
			double real;

			if (is_real(counter)) {
				real = read_real(perf, set, deltas);
				memcpy(values++, &real, sizeof(real));
			} else {
				*values++ = read_whole(perf, set, deltas);
			}
		}
	}
}
