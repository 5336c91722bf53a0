// SPDX-License-Identifier: MIT
/* Reading a result file a block at a time. zlib passes on a file that is not compressed. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/files.h"
#include "import/import.h"
#include "readers.h"

bool input_next_block(struct input *input)
{
	int size = gzread(input->stream, input->block, BLOCK_SIZE), status;

	gzerror(input->stream, &status);
	if (status == Z_ERRNO)
		err(1, "%s", input->path);
	if (size < 0 || status != Z_OK)
		errx(1, "%s: the gzip data is %s", input->path,
		     status == Z_BUF_ERROR ? "cut short" : "damaged");
	input->size = size;
	input->block[size] = '\0';
	return size;
}

struct input *input_open(const char *path)
{
	struct input *input = must(malloc(sizeof(*input)));
	FILE *file = open_input(path);

	input->path = path;
	input->stream = gzdopen(dup(fileno(file)), "r");
	if (!input->stream)
		err(1, "%s", path);
	fclose(file);
	input_next_block(input);
	return input;
}

void input_close(struct input *input)
{
	gzclose(input->stream);
	free(input);
}

enum container container_of(const struct input *input)
{
	const char *text = input->block + byte_order_mark_size(input->block);

	if (!strcmp(input->block, "SQLite format 3"))
		return CONTAINER_SQLITE;
	return text[strspn(text, " \t\r\n")] == '{' ? CONTAINER_JSON : CONTAINER_TEXT;
}
