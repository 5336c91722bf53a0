// SPDX-License-Identifier: MIT
/* Catalogs that "gputally import" has saved, which every later command finds. */
#include <errno.h>
#include <glob.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "import/import.h"
#include "select.h"

/* To free(), or NULL. Measuring takes sudo, and importing does not, so both mean the user's. */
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

/* One that no longer loads must not stop every command. */
void add_saved_sets(struct gputally_catalog *catalog)
{
	char *folder = saved_folder(true), *pattern;
	struct gputally_error error;
	glob_t files = {};

	if (!folder)
		return;
	if (asprintf(&pattern, "%s/*.catalog", folder) < 0)
		must(NULL);
	glob(pattern, GLOB_NOESCAPE, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		size_t size;
		char *text = read_file(files.gl_pathv[i], "a catalog",
				       GPUTALLY_CATALOG_MAX_SIZE >> 20, &size);

		if (gputally_catalog_add(catalog, files.gl_pathv[i], text, size, &error))
			warnx("%s; this saved catalog is ignored", error.message);
		free(text);
	}
	globfree(&files);
	free(pattern);
	free(folder);
}
