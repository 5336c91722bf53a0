// SPDX-License-Identifier: MIT
/* Reading sysfs, where any file may be missing or may fail at any time. */
#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "monitor.h"

/* Reads the first line of a file. After a failure, @line is empty. */
bool read_attribute(const char *path, char line[WORD_SIZE])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? -1 : read(fd, line, WORD_SIZE - 1);

	if (fd >= 0)
		close(fd);
	line[size > 0 ? size : 0] = '\0';
	line[strcspn(line, "\n")] = '\0';
	return *line;
}

bool read_number(const char *path, double *number)
{
	char line[WORD_SIZE], *end;

	if (!read_attribute(path, line))
		return false;
	*number = strtod(line, &end);
	return !*end && isfinite(*number);
}

/* Returns @path. */
const char *gpu_path(const struct gpu *gpu, const char *name, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, PCI_DEVICES "/%s/%s", gpu->address, name);
	return path;
}

/* Stores the first path that matches @pattern, if any does. */
bool find_gpu_path(const struct gpu *gpu, const char *pattern, char path[PATH_MAX])
{
	glob_t matches;

	if (glob(gpu_path(gpu, pattern, path), 0, NULL, &matches))
		return false;
	snprintf(path, PATH_MAX, "%s", matches.gl_pathv[0]);
	globfree(&matches);
	return true;
}
