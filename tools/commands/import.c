// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli.h"

static bool same_file(const char *a, const char *b)
{
	struct stat of_a, of_b;

	return !stat(a, &of_a) && !stat(b, &of_b) && of_a.st_dev == of_b.st_dev &&
	       of_a.st_ino == of_b.st_ino;
}

static void tell_contents(const char *path, const struct gputally_catalog *catalog)
{
	const struct gputally_set *set;
	size_t sets = 0, metrics = 0;

	for (; (set = gputally_catalog_set(catalog, sets)); sets++)
		for (size_t i = 0; gputally_set_metric(set, i); i++)
			metrics++;
	warnx("%s has %zu sets with %zu metrics", path, sets, metrics);
}

static int run_import(const struct options *options)
{
	struct gputally_catalog *catalog;
	const char *path = options->operands[0];
	bool written;
	size_t size;
	char *text;

	if (same_file(path, options->output))
		errx(EXIT_USAGE, "%s is both the input and the output", path);
	catalog = must(gputally_catalog_new());
	text = load_catalog(catalog, path, &size);
	tell_contents(path, catalog);
	gputally_catalog_free(catalog);

	/* Half a catalog would load, with half a register list. */
	written = write_whole_file(options->output, text, size);
	free(text);
	return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command import_command = {
	.name = "import",
	.synopsis = "VENDOR_FILE -o CATALOG",
	.purpose = "Translate one of Intel's oa-*.xml files into a catalog",
	.options = "o",
	.operand = "the vendor's file",
	.needs_output = true,
	.max_operands = 1,
	.run = run_import,
};
