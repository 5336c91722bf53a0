/* SPDX-License-Identifier: MIT */
/*
 * Files that the command reads and writes. The name "-" is standard input or output.
 *
 * Every file goes through these functions, which remember its device and inode, and exit
 * if one file is both read and written, under whichever names and in whichever order.
 * They also exit, with a message, if a file cannot be opened.
 */
#ifndef FILES_H
#define FILES_H

#include "cli.h"

/* Starts with no input, and with standard output as the only output. */
void begin_file_records(void);

FILE *open_input(const char *path);
/* For a file that is read later, or by other code such as a library or the workload. */
void note_input(const char *path);
bool is_input(const char *path);

/* Opens a file for writing, and empties it at once. */
FILE *create_file(const char *path);

/* An output that is opened before the work, but keeps its contents until the work has begun. */
struct output_file {
	const char *path;
	FILE *file;
	bool created;	/* by output_reserve(), so output_abandon() removes the file again */
};

void output_reserve(struct output_file *output, const char *path);
void output_abandon(struct output_file *output);
/* These two return false after a message. */
bool output_truncate(struct output_file *output);
bool output_close(struct output_file *output);

/* Returns false, after a message, if the file is not to be kept. */
typedef bool (*file_writer)(FILE *out, void *context);

/*
 * Replaces a regular file in one step, so that it has either all that @write gives or
 * its old contents. Returns false after a message, even if the file cannot be opened.
 */
bool write_whole_file(const char *path, file_writer write, void *context);
/* Exits now if write_whole_file() could not write @path later. Leaves the file as it is. */
void check_whole_file(const char *path);

/*
 * The same two, for a file that is replaced again and again. The check lets a full disk pass,
 * as that may be mended. The write prints nothing, and returns 0 or a negative errno.
 */
void check_rewritable_file(const char *path);
int rewrite_whole_file(const char *path, const char *text);

#endif
