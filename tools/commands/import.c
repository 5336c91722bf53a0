// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "cli/files.h"
#include "commands.h"
#include "select/select.h"

struct text {
	char *bytes;
	size_t size;
};

static bool write_text(FILE *out, void *context)
{
	const struct text *text = context;

	fwrite(text->bytes, 1, text->size, out);
	return true;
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
	char *output = options->output ? must(strdup(options->output)) : saved_catalog_path(path);
	struct text text;
	bool written;

	refuse_same_file(path, output);
	catalog = must(gputally_catalog_new());
	text.bytes = load_catalog(catalog, path, &text.size);
	tell_contents(path, catalog);
	gputally_catalog_free(catalog);

	/* Half a catalog would load, with half a register list. */
	written = write_whole_file(output, write_text, &text);
	if (written && !options->output)
		warnx("saved as %s, where every command finds it", output);
	free(output);
	free(text.bytes);
	return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command import_command = {
	.name = "import",
	.synopsis = "VENDOR_FILE [-o CATALOG]",
	.purpose = "Translate Intel's oa-*.xml, or rocprofiler's XML or YAML, into a catalog",
	.examples = "import oa-tglgt2.xml",
	.options = OPTIONS(OPT_OUTPUT),
	.operand = "the vendor's file",
	.max_operands = 1,
	.run = run_import,
};
