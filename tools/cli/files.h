/* SPDX-License-Identifier: MIT */
/* Files named on the command line. The name "-" is standard input or output. */
#ifndef FILES_H
#define FILES_H

#include "cli.h"

struct output_file {
	const char *path;
	FILE *file;
	bool created;	/* by output_reserve(), so output_abandon() removes the file again */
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

#endif
