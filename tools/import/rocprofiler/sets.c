// SPDX-License-Identifier: MIT
/* From one of rocprofiler's definition files to catalog text: a set for each target. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "definitions.h"

#define SOME_LEFT_OUT \
	"%s: %zu definitions are left out, counting each for every target: \"gputally import\" says why"

/*
 * The chips for which a family's section holds. gfx908 and gfx90a number their
 * events differently from the rest of gfx9, so they need a section of their own.
 */
static const struct {
	const char *name, *chips[6];
} families[] = {
	{ "gfx8", { "gfx801", "gfx802", "gfx803", "gfx810" } },
	{ "gfx9", { "gfx900", "gfx902", "gfx904", "gfx906", "gfx90c" } },
	{ "gfx10", { "gfx1030", "gfx1031", "gfx1032", "gfx1034" } },
	{ "gfx11", { "gfx1100", "gfx1101", "gfx1102" } },
};

static bool is_target(const struct section *section)
{
	const char *name = section->name;

	return !strncmp(name, "gfx", 3) && isdigit((unsigned char)name[3]) &&
	       !name[3 + strspn(name + 3, "0123456789abcdef")];
}

static void write_chips(FILE *out, struct definitions *all, const char *target)
{
	bool has_chips = false;

	fputs("\tchips:", out);
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		if (strcmp(families[i].name, target) != 0)
			continue;
		for (const char *const *chip = families[i].chips; *chip; chip++) {
			if (find_section(all, *chip))
				continue;
			fprintf(out, "%s %s", has_chips ? "," : "", *chip);
			has_chips = true;
		}
	}
	/* A family's own name would make the set fit every chip of it. */
	if (!has_chips)
		fprintf(out, " %s%s", target, strlen(target) < strlen("gfx900") ? "-generic" : "");
	putc('\n', out);
}

/* On one line, with one blank between words. */
static void write_description(FILE *out, const char *text)
{
	const char *gap = "\tdescription: ";
	bool has_words = false;

	for (; text && *text; text++) {
		if (*text == ' ' || iscntrl((unsigned char)*text)) {
			gap = has_words ? " " : gap;
			continue;
		}
		fputs(gap, out);
		putc(*text, out);
		gap = "";
		has_words = true;
	}
	fputs(has_words ? "\n" : "", out);
}

static void write_metric(FILE *out, const struct name_entry *entry)
{
	fprintf(out, "metric %s\n", entry->name);
	write_description(out, entry->definition->description);
	if (!entry->definition->formula)
		fprintf(out, "\tblock: %.*s\n", (int)strcspn(entry->value, ":"), entry->value);
	fprintf(out, "\tvalue: %s\n", entry->value);
	entry->definition->is_accounted_for = true;
}

/* False if nothing is left of the target. */
static bool write_set(FILE *out, struct definitions *all, struct section *target)
{
	bool has_metrics = false;

	for (struct name_entry *entry = target->first; entry; entry = entry->next) {
		translate(all, target, entry);
		if (entry->problem) {
			leave_out(all, entry->definition, target->name, entry->problem);
			continue;
		}
		if (!has_metrics) {
			fprintf(out, "\nset %s\n\ttitle: rocprofiler's definitions for %s\n",
				ROCPROFILER_SET, target->name);
			write_chips(out, all, target->name);
		}
		has_metrics = true;
		write_metric(out, entry);
		if (ftell(out) > GPUTALLY_CATALOG_MAX_SIZE)
			errx(1, "%s: its translation passes the %d MiB of a catalog", all->path,
			     GPUTALLY_CATALOG_MAX_SIZE >> 20);
	}
	return has_metrics;
}

static void write_sets(FILE *out, struct definitions *all)
{
	const struct section *global = find_section(all, "global");
	bool has_sets = false;

	fputs("gputally-catalog 1\n", out);
	for (struct section *section = all->sections;
	     section < all->sections + all->section_count; section++) {
		if (!is_target(section))
			continue;
		if (global)
			inherit(all, section, global);
		has_sets |= write_set(out, all, section);
	}
	for (struct definition *definition = all->first; definition; definition = definition->next)
		if (!definition->is_accounted_for)
			leave_out(all, definition, "every target",
				  "none has its section as a base, or each has its own");
	if (all->left_out && !all->lists_problems)
		warnx(SOME_LEFT_OUT, all->path, all->left_out);
	if (!has_sets)
		errx(1, "%s has no usable definition for a target such as gfx90a", all->path);
}

static bool has_line_starting(const char *text, const char *start)
{
	for (; *text; text += strcspn(text, "\r\n")) {
		text += byte_order_mark_size(text);
		text += strspn(text, " \t\r\n");
		if (!strncasecmp(text, start, strlen(start)))
			return true;
	}
	return false;
}

static bool is_xml_dialect(const char *text)
{
	return has_line_starting(text, "<gfx") || has_line_starting(text, "<global") ||
	       has_line_starting(text, "<metric ") || has_line_starting(text, "#include");
}

bool is_from_rocprofiler(const char *text)
{
	if (has_line_starting(text, "gputally-catalog") || has_line_starting(text, "<metrics"))
		return false;
	return is_xml_dialect(text) || strcasestr(text, "architectures") ||
	       has_line_starting(text, "rocprofiler-sdk");
}

char *import_rocprofiler(const char *path, const char *text, size_t *size, bool lists_problems)
{
	struct definitions all = { path, is_xml_dialect(text), lists_problems };
	char *catalog = NULL;
	FILE *out;

	check_text(path, text, *size);
	if (all.is_xml)
		read_xml_definitions(&all, text);
	else
		read_yaml_definitions(&all, text);
	out = must(open_memstream(&catalog, size));
	write_sets(out, &all);
	free_definitions(&all);
	return fclose(out) ? must(NULL) : catalog;
}
