// SPDX-License-Identifier: MIT
/* Loading catalogs, ours or a vendor's. */
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "import/import.h"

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

/* Adds a file's sets. Returns it as catalog text, to free(). */
char *load_catalog(struct gputally_catalog *catalog, const char *path, size_t *size)
{
	char *text = read_file(path, "a catalog", GPUTALLY_CATALOG_MAX_SIZE >> 20, size);
	char *xml = is_xml(text, *size) ? text : NULL;
	struct gputally_error error;

	if (xml)
		text = import_intel_xml(path, xml, size);
	if (gputally_catalog_add(catalog, xml ? "its translation" : path, text, *size, &error))
		errx(1, "%s%s%s", xml ? path : "", xml ? ": " : "", error.message);
	free(xml);
	return text;
}

struct gputally_catalog *load_catalogs(const struct options *options)
{
	struct gputally_catalog *catalog = must(gputally_catalog_new());
	size_t size;

	for (size_t i = 0; i < options->catalog_count; i++)
		free(load_catalog(catalog, options->catalogs[i], &size));
	return catalog;
}

/* Last, so that the user's sets win over built-in ones of the same name. */
struct gputally_catalog *with_builtin_sets(struct gputally_catalog *catalog)
{
	struct gputally_error error;

	if (gputally_catalog_add_builtin(catalog, &error))
		errx(1, "%s", error.message);
	return catalog;
}
