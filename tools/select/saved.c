// SPDX-License-Identifier: MIT
/* Catalogs that "gputally import" has saved, which every later command finds. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/files.h"
#include "select.h"

/*
 * Returns the folder of saved catalogs, to free(), or NULL if there is no home folder.
 * People import as themselves and measure under sudo, so under sudo the folder to read
 * is that of the user who ran sudo.
 */
static char *saved_folder(bool to_read)
{
	const char *data = getenv("XDG_DATA_HOME"), *user = to_read ? getenv("SUDO_USER") : NULL;
	const struct passwd *account = user ? getpwnam(user) : NULL;
	const char *home = account ? account->pw_dir : getenv("HOME");
	char *folder = NULL;

	if (data && *data)
		return asprintf(&folder, "%s/gputally", data) < 0 ? must(NULL) : folder;
	if (home && asprintf(&folder, "%s/.local/share/gputally", home) < 0)
		must(NULL);
	return folder;
}

/* Where to save the translation of @source, to free(). Makes the folders. */
char *saved_catalog_path(const char *source)
{
	const char *name = basename(source), *dot = strrchr(name, '.');
	char *folder = saved_folder(false), *path;

	if (!folder || !strcmp(source, "-") || getenv("SUDO_USER"))
		errx(EXIT_USAGE,
		     "give -o FILE; or, to save it for yourself, import a named file without sudo");
	if (asprintf(&path, "%s/%.*s.catalog", folder,
		     (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name) < 0)
		must(NULL);
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		if (mkdir(path, 0777) && errno != EEXIST)
			err(1, "%s", path);
	}
	free(folder);
	return path;
}

static int is_catalog_name(const struct dirent *entry)
{
	return !fnmatch("*.catalog", entry->d_name, FNM_PERIOD);
}

/* The library opens the files itself, so open_input() never sees them. */
static void note_saved_files(const char *folder)
{
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, is_catalog_name, NULL);
	char *path;

	for (int i = 0; i < count; i++) {
		if (asprintf(&path, "%s/%s", folder, entries[i]->d_name) < 0)
			must(NULL);
		note_input(path);
		free(path);
		free(entries[i]);
	}
	free(entries);
}

/* A saved catalog that no longer loads must not stop every command. */
static void tell_ignored(const char *message, void *context)
{
	warnx("%s; this saved catalog is ignored", message);
}

void add_saved_sets(struct gputally_catalog *catalog)
{
	char *folder = saved_folder(true);
	struct gputally_error error;

	if (!folder)
		return;
	note_saved_files(folder);
	if (gputally_catalog_add_saved(catalog, folder, tell_ignored, NULL, &error) < 0)
		warnx("%s", error.message);
	free(folder);
}
