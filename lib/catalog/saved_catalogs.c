// SPDX-License-Identifier: MIT
/* Loading the catalogs that "gputally import" has saved in the user's data folder. */
#include <dirent.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "catalog.h"

#define SUFFIX		".catalog"
#define ACCOUNT_SIZE	16384	/* room for the strings of one line of /etc/passwd */

/*
 * Stores the user's folder in *@folder, to free(), or NULL if the user has no home. Importing
 * is done without sudo and measuring with it, so under sudo the user is the one who ran sudo.
 */
static int find_user_folder(char **folder)
{
	const char *data = secure_getenv("XDG_DATA_HOME"), *user = secure_getenv("SUDO_USER");
	const char *home = secure_getenv("HOME");
	struct passwd entry, *account = NULL;
	char strings[ACCOUNT_SIZE];

	*folder = NULL;
	if (data && *data)
		return asprintf(folder, "%s/gputally", data) < 0 ? -ENOMEM : 0;
	if (user && !getpwnam_r(user, &entry, strings, sizeof(strings), &account) && account)
		home = account->pw_dir;
	return home && asprintf(folder, "%s/.local/share/gputally", home) < 0 ? -ENOMEM : 0;
}

static int is_catalog(const struct dirent *entry)
{
	const char *dot = strrchr(entry->d_name, '.');

	return entry->d_name[0] != '.' && dot && !strcmp(dot, SUFFIX);
}

/* The first set of a name wins, so the order must not depend on the locale, as alphasort() does. */
static int compare_names(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static int add_open_file(struct gputally_catalog *catalog, const char *path, FILE *file,
			 struct gputally_error *error)
{
	struct stat status;
	size_t size;
	char *text;
	int ret;

	if (fstat(fileno(file), &status) || !S_ISREG(status.st_mode))
		return tally_fail(error, EINVAL, "%s: not a regular file", path);
	/* One byte over the limit is enough for gputally_catalog_add() to refuse the file. */
	size = status.st_size <= GPUTALLY_CATALOG_MAX_SIZE ? status.st_size :
							     GPUTALLY_CATALOG_MAX_SIZE + 1;
	text = malloc(size + 1);
	if (!text)
		return tally_no_memory(error);
	size = fread(text, 1, size, file);
	ret = ferror(file) ? tally_fail_errno(error, "%s", path) :
			     gputally_catalog_add(catalog, path, text, size, error);
	free(text);
	return ret;
}

static int add_file(struct gputally_catalog *catalog, const char *folder, const char *name,
		    struct gputally_error *error)
{
	char path[PATH_MAX + sizeof("/") + NAME_MAX];
	FILE *file;
	int fd, ret;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	/* Without O_NONBLOCK, a FIFO of that name would make every command wait for ever. */
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return tally_fail_errno(error, "%s", path);
	file = fdopen(fd, "r");
	if (!file) {
		close(fd);
		return tally_no_memory(error);
	}
	ret = add_open_file(catalog, path, file, error);
	fclose(file);
	return ret;
}

static int add_folder(struct gputally_catalog *catalog, const char *folder,
		      gputally_warning_fn on_warning, void *context, struct gputally_error *error)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, is_catalog, compare_names), added = 0;

	if (count < 0 && (errno == ENOENT || errno == ENOTDIR))
		return 0;
	if (count < 0)
		return tally_fail_errno(error, "%s", folder);
	for (int i = 0; i < count; i++) {
		struct gputally_error cause;

		if (!add_file(catalog, folder, entries[i]->d_name, &cause))
			added++;
		else if (on_warning)
			on_warning(cause.message, context);
		free(entries[i]);
	}
	free(entries);
	return added;
}

int gputally_catalog_add_saved(struct gputally_catalog *catalog, const char *folder,
			       gputally_warning_fn on_warning, void *context,
			       struct gputally_error *error)
{
	char *own = NULL;
	int ret = 0;

	if (!folder && find_user_folder(&own))
		return tally_no_memory(error);
	if (folder || own)
		ret = add_folder(catalog, folder ?: own, on_warning, context, error);
	free(own);
	return ret;
}
