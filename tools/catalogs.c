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

/* The file as catalog text, to free(). */
char *read_catalog_text(const char *path, size_t *size)
{
	char *bytes = must(malloc(GPUTALLY_CATALOG_MAX_SIZE + 1)), *text;
	FILE *file = open_input(path);

	*size = fread(bytes, 1, GPUTALLY_CATALOG_MAX_SIZE + 1, file);
	if (ferror(file))
		err(1, "%s", path);
	fclose(file);
	if (*size > GPUTALLY_CATALOG_MAX_SIZE)
		errx(1, "%s: a catalog has at most %d MiB", path, GPUTALLY_CATALOG_MAX_SIZE >> 20);
	if (!is_xml(bytes, *size))
		return bytes;

	text = import_intel_xml(path, bytes, size);
	free(bytes);
	return text;
}

/* The user's come first, so that their sets win over built-in ones of the same name. */
struct gputally_catalog *load_catalogs(const struct options *options)
{
	struct gputally_catalog *catalog = must(gputally_catalog_new());
	struct gputally_error error;

	for (size_t i = 0; i < options->catalog_count; i++) {
		size_t size;
		char *text = read_catalog_text(options->catalogs[i], &size);

		if (gputally_catalog_add(catalog, options->catalogs[i], text, size, &error))
			errx(1, "%s", error.message);
		free(text);
	}
	if (gputally_catalog_add_builtin(catalog, &error))
		errx(1, "%s", error.message);
	return catalog;
}
