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

static struct text_file read_catalog_file(const char *path)
{
	struct text_file file = { path };

	file.text = read_file(path, "a catalog", GPUTALLY_CATALOG_MAX_SIZE >> 20, &file.size);
	return file;
}

/* Takes over the texts of @files, of which there can be several only if they are rocprofiler's. */
static char *add_files(struct gputally_catalog *catalog, const struct text_file *files,
		       size_t count, size_t *size, bool lists_problems, const char *only_set)
{
	const char *path = files->path;
	char *text = files->text, *translation = NULL;
	struct gputally_error error;

	*size = files->size;
	if (is_from_rocprofiler(text))
		translation = import_rocprofiler(files, count, size, lists_problems);
	else if (is_xml(text, *size))
		translation = import_intel_xml(path, text, size, only_set);
	for (size_t i = 0; translation && i < count; i++)
		free(files[i].text);
	text = translation ?: text;
	if (gputally_catalog_add(catalog, translation ? "its translation" : path, text, *size,
				 &error))
		errx(1, "%s%s%s", translation ? path : "", translation ? ": " : "", error.message);
	return text;
}

/* Adds a file's sets, and lists what they leave out. Returns it as catalog text, to free(). */
char *load_catalog(struct gputally_catalog *catalog, const char *path, size_t *size)
{
	struct text_file file = read_catalog_file(path);

	return add_files(catalog, &file, 1, size, true, NULL);
}

/*
 * Files of rocprofiler's that follow one another are joined, as "rocprofv3 -E" joins them.
 * Of Intel's files, which have dozens of sets, only those named @only_set are translated.
 */
struct gputally_catalog *load_catalogs_for(const struct options *options, const char *only_set)
{
	struct text_file *files = must(calloc(options->catalog_count + 1, sizeof(*files)));
	struct gputally_catalog *catalog = must(gputally_catalog_new());
	size_t count = options->catalog_count, size;

	for (size_t i = 0; i < count; i++)
		files[i] = read_catalog_file(options->catalogs[i]);
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1; end < count; end++)
			if (!is_from_rocprofiler(files[first].text) ||
			    !is_from_rocprofiler(files[end].text))
				break;
		free(add_files(catalog, &files[first], end - first, &size, false, only_set));
	}
	free(files);
	return catalog;
}

struct gputally_catalog *load_catalogs(const struct options *options)
{
	return load_catalogs_for(options, NULL);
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
