// SPDX-License-Identifier: MIT
/* Files named on the command line. An output is not touched until there is something to write. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

FILE *open_input(const char *path)
{
	FILE *file = strcmp(path, "-") != 0 ? fopen(path, "re") : stdin;

	if (!file)
		err(1, "%s", path);
	return file;
}

/* Finds out early that @path can be written, and keeps what it holds. */
void output_reserve(struct output_file *output, const char *path)
{
	int fd;

	*output = (struct output_file){ .path = path };
	if (!strcmp(path, "-")) {
		fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	} else {
		fd = open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
		output->created = fd >= 0;
		if (fd < 0 && errno == EEXIST)
			fd = open(path, O_WRONLY | O_CLOEXEC);
	}
	if (fd < 0)
		err(1, "%s", path);
	output->file = must(fdopen(fd, "w"));
}

void output_abandon(struct output_file *output)
{
	if (output->created)
		unlink(output->path);
	fclose(output->file);
}

bool output_truncate(struct output_file *output)
{
	struct stat status;

	if (!strcmp(output->path, "-") || fstat(fileno(output->file), &status) ||
	    !S_ISREG(status.st_mode) || !ftruncate(fileno(output->file), 0))
		return true;
	warn("%s", output->path);
	return false;
}

bool output_close(struct output_file *output)
{
	bool failed = ferror(output->file);

	if (!fclose(output->file) && !failed)
		return true;
	warn("writing %s", output->path);
	return false;
}

void refuse_same_file(const char *input, const char *output)
{
	struct stat of_input, of_output;

	if (!stat(input, &of_input) && !stat(output, &of_output) &&
	    of_input.st_dev == of_output.st_dev && of_input.st_ino == of_output.st_ino)
		errx(EXIT_USAGE, "%s is both the input and the output", input);
}

static bool write_to(const char *path, file_writer write, void *context)
{
	struct output_file output;
	bool written;

	output_reserve(&output, path);
	written = write(output.file, context);
	return output_close(&output) && written;
}

/* A regular file ends up with all that @write gives, or as it was. */
bool write_whole_file(const char *path, file_writer write, void *context)
{
	char *target, *temporary;
	struct stat status;
	bool written;

	if (!strcmp(path, "-") || (!stat(path, &status) && !S_ISREG(status.st_mode)))
		return write_to(path, write, context);

	target = realpath(path, NULL) ?: must(strdup(path));
	if (asprintf(&temporary, "%s.%d.partial", target, getpid()) < 0)
		must(NULL);
	unlink(temporary);
	written = write_to(temporary, write, context);
	if (written && rename(temporary, target)) {
		warn("%s", path);
		written = false;
	}
	if (!written)
		unlink(temporary);
	free(temporary);
	free(target);
	return written;
}
