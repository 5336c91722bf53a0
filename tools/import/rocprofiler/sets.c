// SPDX-License-Identifier: MIT
/* From one of rocprofiler's definition files to catalog text: a set for each target. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "amd_generation_table.h"
#include "definitions.h"

#define SOME_LEFT_OUT \
	"%s: %zu definitions are left out, counting each for every target: \"gputally import\" says why"

enum {
#define CHIP(die, ...)	CHIP_##die
#include "amd_chip_table.h"
#undef CHIP
};

static const struct amd_chip chips[] = {
#define CHIP(die, name, generation, ...) \
	[CHIP_##die] = { name, &(generation), __VA_ARGS__ }
#include "amd_chip_table.h"
};

static bool is_target(const struct section *section)
{
	const char *name = section->name;

	return !strncmp(name, "gfx", 3) && isdigit((unsigned char)name[3]) &&
	       !name[3 + strspn(name + 3, "0123456789abcdef")];
}

/*
 * The first name after @previous of a chip for which the section @family holds, or NULL. The chips
 * without a 3D pipeline number their events differently, and so need a section of their own.
 */
static const char *next_chip(const char *family, const char *previous)
{
	const char *next = NULL;

	for (const struct amd_chip *chip = chips; chip < chips + ARRAY_SIZE(chips); chip++)
		if (chip->rbs && !strcmp(chip->generation->rocprofiler_family, family) &&
		    strcmp(chip->name, previous) > 0 && (!next || strcmp(chip->name, next) < 0))
			next = chip->name;
	return next;
}

static void write_chips(FILE *out, struct definitions *all, const char *target)
{
	bool has_chips = false;

	fputs("\tchips:", out);
	for (const char *chip = ""; (chip = next_chip(target, chip));) {
		if (find_section(all, chip))
			continue;
		fprintf(out, "%s %s", has_chips ? "," : "", chip);
		has_chips = true;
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

const char *accumulator_suffix(const char *name)
{
	if (!strcasecmp(name, "SQ_ACCUM_PREV_HIRES"))
		return "_ACCUM";
	return strcasecmp(name, "SQ_ACCUM_PREV") ? NULL : "_ACCUM_LOW_RES";
}

/* Input files and results name an accumulator after its level, so each such name is defined. */
static void define_accumulations(struct definitions *all, struct section *target,
				 const char *accumulator, const char *resolution)
{
	if (!find_entry(target, accumulator))
		return;
	for (const struct name_entry *level = target->first; level; level = level->next) {
		struct definition sum = { level->definition->path, level->definition->line };
		char name[2 * NAME_SIZE], formula[2 * NAME_SIZE];

		if (level->definition->formula || strncasecmp(level->name, "SQ_", 3) != 0 ||
		    !strcasestr(level->name, "LEVEL"))
			continue;
		snprintf(name, sizeof(name), "%.*s%s", NAME_SIZE, level->name,
			 accumulator_suffix(accumulator));
		snprintf(formula, sizeof(formula), "accumulate(%.*s,%s)", NAME_SIZE, level->name,
			 resolution);
		if (find_entry(target, name))
			continue;
		sum.name = keep(all, strdup(name));
		sum.formula = keep(all, strdup(formula));
		add_entry(all, target, add_definition(all, &sum), false);
	}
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
		define_accumulations(all, section, "SQ_ACCUM_PREV_HIRES", "HIGH_RES");
		define_accumulations(all, section, "SQ_ACCUM_PREV", "LOW_RES");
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

static bool is_xml_dialect(const char *text)
{
	return has_line_starting(text, "<gfx") || has_line_starting(text, "<global") ||
	       has_line_starting(text, "<metric ") || has_line_starting(text, "#include") ||
	       (has_line_starting(text, "<") && strcasestr(text, "><gfx"));
}

bool is_from_rocprofiler(const char *text)
{
	if (has_line_starting(text, "gputally-catalog"))
		return false;
	/* Intel's root is <metrics>, but so is the one that people add to please an XML tool. */
	if (has_line_starting(text, "<metrics"))
		return strcasestr(text, "<gfx");
	return is_xml_dialect(text) || strcasestr(text, "architectures") ||
	       has_line_starting(text, "rocprofiler-sdk");
}

char *import_rocprofiler(const struct text_file *files, size_t count, size_t *size,
			 bool lists_problems)
{
	struct definitions all = { .lists_problems = lists_problems };
	char *catalog = NULL;
	FILE *out;

	for (const struct text_file *file = files; file < files + count; file++) {
		all.path = file->path;
		check_text(file->path, file->text, file->size);
		if (is_xml_dialect(file->text))
			read_xml_definitions(&all, file->text);
		else
			read_yaml_definitions(&all, file->text);
	}
	all.path = files->path;
	out = must(open_memstream(&catalog, size));
	write_sets(out, &all);
	free_definitions(&all);
	return fclose(out) ? must(NULL) : catalog;
}
