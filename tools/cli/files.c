// SPDX-License-Identifier: MIT
/* Opening inputs and outputs, so that no output destroys an input. See files.h. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "files.h"

/* Only regular files are recorded: a terminal or /dev/null can well be both read and written. */
static struct file_list {
	struct file_id {
		dev_t device;
		ino_t inode;
	} *files;
	size_t count;
} inputs, outputs;

static bool is_standard(const char *path)
{
	return !strcmp(path, "-");
}

static bool is_listed(const struct file_list *list, const struct stat *file)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->files[i].device == file->st_dev && list->files[i].inode == file->st_ino)
			return true;
	return false;
}

static void record_file(struct file_list *list, const char *path)
{
	int standard_fd = list == &inputs ? STDIN_FILENO : STDOUT_FILENO;
	struct stat file;

	if ((is_standard(path) ? fstat(standard_fd, &file) : stat(path, &file)) ||
	    !S_ISREG(file.st_mode))
		return;
	list->files = make_room(list->files, list->count, sizeof(*list->files));
	list->files[list->count++] = (struct file_id){ file.st_dev, file.st_ino };
	if (is_listed(list == &inputs ? &outputs : &inputs, &file))
		errx(EXIT_USAGE, "%s is both the input and the output",
		     is_standard(path) ? "one file" : path);
}

void begin_file_records(void)
{
	inputs = (struct file_list){};
	outputs = (struct file_list){};
	record_file(&outputs, "-");
}

void note_input(const char *path)
{
	record_file(&inputs, path);
}

bool is_input(const char *path)
{
	struct stat file;

	return !stat(path, &file) && is_listed(&inputs, &file);
}

FILE *open_input(const char *path)
{
	FILE *file = is_standard(path) ? stdin : fopen(path, "re");

	if (!file)
		err(1, "%s", path);
	note_input(path);
	return file;
}

/* The negative errno that a first write to @fd is sure to give, or 0. Writes nothing. */
static int foreseen_write_error(int fd)
{
	struct pollfd pipe = { fd, POLLOUT };
	struct statvfs disk;
	struct stat file;

	if (fstat(fd, &file) || (S_ISCHR(file.st_mode) && write(fd, "", 0) < 0))
		return -errno;
	if (S_ISFIFO(file.st_mode) && poll(&pipe, 1, 0) > 0 && (pipe.revents & POLLERR))
		return -EPIPE;
	/* A file that has blocks gets them back when it is emptied. */
	if (S_ISREG(file.st_mode) && !file.st_blocks && !fstatvfs(fd, &disk) && disk.f_blocks &&
	    !disk.f_bfree)
		return -ENOSPC;
	return 0;
}

/* Returns false and sets errno on failure. */
static bool open_output(struct output_file *output, const char *path)
{
	int fd, error;

	*output = (struct output_file){ .path = path };
	if (is_standard(path)) {
		fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	} else {
		fd = open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
		output->created = fd >= 0;
		if (fd < 0 && errno == EEXIST)
			fd = open(path, O_WRONLY | O_CLOEXEC);
	}
	output->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (!output->file)
		return false;
	error = foreseen_write_error(fd);
	if (error)
		output_abandon(output);
	errno = -error;
	return !error;
}

void output_reserve(struct output_file *output, const char *path)
{
	record_file(&outputs, path);
	if (!open_output(output, path))
		err(1, "%s", is_standard(path) ? "writing the output" : path);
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

	if (is_standard(output->path) || fstat(fileno(output->file), &status) ||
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

FILE *create_file(const char *path)
{
	struct output_file output;

	output_reserve(&output, path);
	if (!output_truncate(&output))
		exit(EXIT_FAILURE);
	return output.file;
}

/* A new file beside the one that it will replace. For a pipe or a device, both names are NULL. */
struct replacement {
	struct output_file output;
	char *temporary, *target;
};

static void free_replacement(struct replacement *replacement)
{
	free(replacement->temporary);
	free(replacement->target);
}

/* Returns false and sets errno on failure. */
static bool begin_replacement(struct replacement *replacement, const char *path)
{
	struct stat old;
	bool exists = !is_standard(path) && !stat(path, &old), is_open;
	char *temporary = NULL, *target = NULL;
	struct output_file output;

	if (exists ? S_ISREG(old.st_mode) : !is_standard(path)) {
		/* Follow a symbolic link, so that the link stays and its target is replaced. */
		target = realpath(path, NULL) ?: must(strdup(path));
		if (asprintf(&temporary, "%s.%d.partial", target, getpid()) < 0)
			must(NULL);
		unlink(temporary);
	}
	is_open = open_output(&output, temporary ?: path);
	*replacement = (struct replacement){ output, temporary, target };
	if (!is_open)
		free_replacement(replacement);
	else if (exists && temporary)
		fchmod(fileno(output.file), old.st_mode & ACCESSPERMS);
	return is_open;
}

/* Puts the new file in place if it was @written, and otherwise removes it. Keeps errno. */
static bool end_replacement(struct replacement *replacement, bool written)
{
	int error;

	if (written && replacement->temporary)
		written = !rename(replacement->temporary, replacement->target);
	error = errno;
	if (!written && replacement->temporary)
		unlink(replacement->temporary);
	free_replacement(replacement);
	errno = error;
	return written;
}

/* Returns false and sets errno if @path cannot be replaced. */
static bool try_replacement(const char *path)
{
	struct replacement replacement;
	struct stat file;

	/* Opening and closing a named pipe would tell its reader that the data has ended. */
	if (!stat(path, &file) && S_ISFIFO(file.st_mode) && !access(path, W_OK))
		return true;
	record_file(&outputs, path);
	if (!begin_replacement(&replacement, path))
		return false;
	output_abandon(&replacement.output);
	free_replacement(&replacement);
	return true;
}

void check_whole_file(const char *path)
{
	if (!try_replacement(path))
		err(1, "%s", path);
}

bool write_whole_file(const char *path, file_writer write, void *context)
{
	struct replacement replacement;
	bool written;

	record_file(&outputs, path);
	if (!begin_replacement(&replacement, path)) {
		warn("%s", path);
		return false;
	}
	written = write(replacement.output.file, context);
	replacement.output.path = path;	/* for messages */
	written &= output_close(&replacement.output);
	if (end_replacement(&replacement, written))
		return true;
	if (written)
		warn("%s", path);
	return false;
}

void check_rewritable_file(const char *path)
{
	struct stat file;

	if (!is_standard(path) && !stat(path, &file) && S_ISFIFO(file.st_mode))
		errx(EXIT_USAGE, "%s is a named pipe, where a write could wait for ever", path);
	if (!try_replacement(path) && errno != ENOSPC && errno != EDQUOT)
		err(1, "%s", path);
}

int rewrite_whole_file(const char *path, const char *text)
{
	struct replacement replacement;
	bool written;

	if (!begin_replacement(&replacement, path))
		return -errno;
	written = fputs(text, replacement.output.file) != EOF;
	written &= !fclose(replacement.output.file);
	return end_replacement(&replacement, written) ? 0 : -errno;
}
