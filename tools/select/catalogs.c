// SPDX-License-Identifier: MIT
/* Loading catalogs, ours or a vendor's. */
#include <stdlib.h>
#include <string.h>

#include "import/import.h"
#include "select.h"

/* XML starts with a bracket, in whichever encoding expat will find. */
static bool is_xml(const char *bytes, size_t size)
{
	static const char filler[] = " \t\r\n\xef\xbb\xbf\xfe\xff";

	while (size && memchr(filler, *bytes, sizeof(filler))) {
		bytes++;
		size--;
	}
	return size && *bytes == '<';
}

static char *add_file(struct gputally_catalog *catalog, const char *path, size_t *size,
		      bool lists_problems)
{
	char *text = read_file(path, "a catalog", GPUTALLY_CATALOG_MAX_SIZE >> 20, size);
	char *translation = NULL;
	struct gputally_error error;

	if (is_from_rocprofiler(text))
		translation = import_rocprofiler(path, text, size, lists_problems);
	else if (is_xml(text, *size))
		translation = import_intel_xml(path, text, size);
	if (translation) {
		free(text);
		text = translation;
	}
	if (gputally_catalog_add(catalog, translation ? "its translation" : path, text, *size,
				 &error))
		errx(1, "%s%s%s", translation ? path : "", translation ? ": " : "", error.message);
	return text;
}

/* Adds a file's sets, and lists what they leave out. Returns it as catalog text, to free(). */
char *load_catalog(struct gputally_catalog *catalog, const char *path, size_t *size)
{
	return add_file(catalog, path, size, true);
}

struct gputally_catalog *load_catalogs(const struct options *options)
{
	struct gputally_catalog *catalog = must(gputally_catalog_new());
	size_t size;

	for (size_t i = 0; i < options->catalog_count; i++)
		free(add_file(catalog, options->catalogs[i], &size, false));
	return catalog;
}

void add_builtin_sets(struct gputally_catalog *catalog)
{
	struct gputally_error error;

	if (gputally_catalog_add_builtin(catalog, &error))
		errx(1, "%s", error.message);
}

/* The first set of a name wins: those of --catalog, then the built-in, then the saved ones. */
struct gputally_catalog *with_known_sets(struct gputally_catalog *catalog)
{
	add_builtin_sets(catalog);
	add_saved_sets(catalog);
	return catalog;
}
