// SPDX-License-Identifier: MIT
/* Keeping and finding definitions. */
#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "definitions.h"

/* Bases and aliases multiply what a file holds, so this counts every use. */
#define MAX_ENTRIES	65536
#define MAX_FORMULA_MIB	4
#define MAX_FORMULA	2048
#define MAX_SPELLINGS	16	/* of one name, which are searched one by one */

struct kept {
	void *allocated;
	struct kept *next;
};

/* Returns @allocated, which is freed with the definitions. */
void *keep(struct definitions *all, void *allocated)
{
	struct kept *kept = must(malloc(sizeof(*kept)));

	*kept = (struct kept){ must(allocated), all->kept };
	all->kept = kept;
	return allocated;
}

struct section *find_section(struct definitions *all, const char *name)
{
	for (size_t i = 0; i < all->section_count; i++)
		if (!strcasecmp(all->sections[i].name, name))
			return &all->sections[i];
	return NULL;
}

struct section *open_section(struct definitions *all, const char *name)
{
	struct section *section = find_section(all, name);

	if (section)
		return section;
	if (all->section_count == MAX_SECTIONS)
		errx(1, "%s: a file has at most %d targets and bases", all->path, MAX_SECTIONS);
	section = &all->sections[all->section_count++];
	section->name = keep(all, strdup(name));
	for (char *at = section->name; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return section;
}

struct definition *add_definition(struct definitions *all, const struct definition *read)
{
	struct definition *definition = keep(all, malloc(sizeof(*definition)));

	if (!read->name)
		fail_at(read->path, read->line, "a definition needs a name");
	if (read->formula ? read->block || read->event : !read->block || !read->event)
		fail_at(read->path, read->line,
			"%.60s needs either a block and an event, or a formula", read->name);
	if (read->formula && strlen(read->formula) > MAX_FORMULA)
		fail_at(read->path, read->line, "a formula has at most %d characters", MAX_FORMULA);
	*definition = *read;
	*(all->last ? &all->last->next : &all->first) = definition;
	all->last = definition;
	return definition;
}

static int compare_names(const void *a, const void *b)
{
	return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

/* Letter case counts only between names that differ in nothing else. */
struct name_entry *find_entry(const struct section *section, const char *name)
{
	struct name_entry **node = tfind(&name, &section->by_name, compare_names);
	struct name_entry *entry = node ? *node : NULL;

	if (entry && entry->next_in_other_case)
		while (entry && strcmp(entry->name, name) != 0)
			entry = entry->next_in_other_case;
	return entry;
}

/* A section's own definition wins over a base's; otherwise the first does. */
void add_entry(struct definitions *all, struct section *section, struct definition *definition,
	       bool is_inherited)
{
	struct name_entry *entry = find_entry(section, definition->name), **node;

	if (++all->entry_count > MAX_ENTRIES)
		fail_at(definition->path, definition->line,
			"a file has at most %d definitions, counting each for every target",
			MAX_ENTRIES);
	all->formula_bytes += strlen(definition->formula ?: "");
	if (all->formula_bytes > MAX_FORMULA_MIB << 20)
		fail_at(definition->path, definition->line,
			"a file has at most %d MiB of formulas, counting each for every target",
			MAX_FORMULA_MIB);
	if (entry && !strcmp(entry->name, definition->name)) {
		if (!is_inherited && entry->is_inherited) {
			entry->definition = definition;
			entry->is_inherited = false;
		} else if (!is_inherited && entry->definition != definition) {
			leave_out(all, definition, section->name, "an earlier one has that name");
		}
		return;
	}
	entry = keep(all, malloc(sizeof(*entry)));
	*entry = (struct name_entry){ definition->name, definition, is_inherited };
	*(section->last ? &section->last->next : &section->first) = entry;
	section->last = entry;
	node = must(tsearch(entry, &section->by_name, compare_names));
	if (++(*node)->spellings > MAX_SPELLINGS)
		fail_at(definition->path, definition->line,
			"at most %d names may differ in letter case alone", MAX_SPELLINGS);
	if (*node != entry) {
		entry->next_in_other_case = (*node)->next_in_other_case;
		(*node)->next_in_other_case = entry;
	}
}

void inherit(struct definitions *all, struct section *section, const struct section *base)
{
	for (const struct name_entry *entry = base->first; entry; entry = entry->next)
		add_entry(all, section, entry->definition, true);
}

void leave_out(struct definitions *all, struct definition *definition, const char *target,
	       const char *problem)
{
	definition->is_accounted_for = true;
	all->left_out++;
	if (all->lists_problems)
		warnx("%s:%zu: %s is left out for %s: %s", definition->path, definition->line,
		      definition->name, target, problem);
}

static void free_translation(void *first)
{
	for (struct name_entry *entry = first; entry; entry = entry->next_in_other_case) {
		free(entry->value);
		free(entry->problem);
	}
}

void free_definitions(struct definitions *all)
{
	for (size_t i = 0; i < all->section_count; i++)
		tdestroy(all->sections[i].by_name, free_translation);
	for (struct kept *kept = all->kept, *next; kept; kept = next) {
		next = kept->next;
		free(kept->allocated);
		free(kept);
	}
}
