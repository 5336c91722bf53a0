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

/* Proves that the text loads, and says what it holds. */
static void check_text(const char *path, const char *text, size_t size)
{
	struct gputally_catalog *catalog = must(gputally_catalog_new());
	const struct gputally_set *set;
	size_t sets = 0, metrics = 0;
	struct gputally_error error;

	if (gputally_catalog_add(catalog, path, text, size, &error))
		errx(1, "%s", error.message);
	for (; (set = gputally_catalog_set(catalog, sets)); sets++)
		for (size_t i = 0; gputally_set_metric(set, i); i++)
			metrics++;
	warnx("%s has %zu sets with %zu metrics", path, sets, metrics);
	gputally_catalog_free(catalog);
}

static int run_import(const struct options *options)
{
	const char *path = options->operands[0];
	struct output_file output;
	bool written;
	size_t size;
	char *text;

	if (same_file(path, options->output))
		errx(EXIT_USAGE, "%s is both the input and the output", path);
	text = read_catalog_text(path, &size);
	check_text(path, text, size);

	output_reserve(&output, options->output);
	written = output_truncate(&output) && fwrite(text, 1, size, output.file) == size;
	free(text);
	return output_close(&output) && written ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command import_command = {
	.name = "import",
	.synopsis = "VENDOR_FILE -o CATALOG",
	.purpose = "Translate one of Intel's oa-*.xml files into a catalog",
	.options = "o",
	.operand = "the vendor's file",
	.max_operands = 1,
	.run = run_import,
};
