// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

	for (; (set = gputally_catalog_set(catalog, sets)); sets++) {
		for (size_t i = 0; gputally_set_metric(set, i); i++)
			metrics++;
		if (gputally_set_get(set, "extends"))
			warnx("set %s adds metrics to set %s", gputally_set_get(set, "name"),
			      gputally_set_get(set, "extends"));
	}
	if (metrics)
		warnx("%s has %zu sets with %zu metrics", path, sets, metrics);
}

static bool holds_other_text(const char *path, const struct text *text)
{
	FILE *file = fopen(path, "re");
	char *old;
	bool differs;

	if (!file)
		return errno != ENOENT;
	old = must(malloc(text->size + 1));
	differs = fread(old, 1, text->size + 1, file) != text->size ||
		  memcmp(old, text->bytes, text->size) != 0;
	free(old);
	fclose(file);
	return differs;
}

/* Gives the file a second name, numbered as "cp --backup" does. Returns that, to free(). */
static char *back_up(const char *path)
{
	char *backup;

	for (unsigned int number = 1;; number++) {
		if (asprintf(&backup, "%s.~%u~", path, number) < 0)
			must(NULL);
		if (!linkat(AT_FDCWD, path, AT_FDCWD, backup, AT_SYMLINK_FOLLOW))
			return backup;
		if (errno != EEXIST)
			err(1, "%s is another catalog, and cannot be kept as %s", path, backup);
		free(backup);
	}
}

/* The saved name comes from the source's name, which different vendor files can share. */
static bool save(const char *path, struct text *text)
{
	char *backup = holds_other_text(path, text) ? back_up(path) : NULL;
	bool written = write_whole_file(path, write_text, text);

	if (written)
		warnx("saved as %s, where every command finds it", path);
	if (written && backup)
		warnx("that replaces a different catalog, now %s: %s", backup,
		      "to use both, rename it to NAME.catalog");
	else if (backup)
		unlink(backup);
	free(backup);
	return written;
}

static int run_import(const struct options *options)
{
	const char *path = options->operands[0];
	char *saved = options->output ? NULL : saved_catalog_path(path);
	struct gputally_catalog *catalog = must(gputally_catalog_new());
	struct text text;
	bool written;

	note_input(path);
	check_whole_file(saved ?: options->output);
	text.bytes = load_catalog(catalog, path, &text.size);
	tell_contents(path, catalog);
	gputally_catalog_free(catalog);

	/* Always in one step: half a catalog would load, and would program half the registers. */
	written = saved ? save(saved, &text) : write_whole_file(options->output, write_text, &text);
	free(saved);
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
