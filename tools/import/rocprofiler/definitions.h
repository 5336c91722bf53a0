/* SPDX-License-Identifier: MIT */
/* What rocprofiler's XML and YAML files both come down to: definitions, in sections. */
#ifndef DEFINITIONS_H
#define DEFINITIONS_H

#include "import/import.h"

#define MAX_SECTIONS	256

/* A counter, with a block and an event, or a formula. All text is as in the file. */
struct definition {
	const char *path;
	size_t line;
	const char *name, *description, *block, *event, *formula;
	bool is_xml;		/* the two kinds of file read a formula differently */
	bool is_accounted_for;	/* imported or listed, for some target */
	struct definition *next;
};

/* A definition in one section, where the names in its formula have their meaning. */
struct name_entry {
	const char *name;	/* first, so that a pointer to a name serves as a key */
	struct definition *definition;
	bool is_inherited;
	bool is_being_translated;
	char *value;		/* once translated; it holds unless there is a problem */
	char *problem;
	struct name_entry *next, *next_in_other_case;
	int spellings;		/* in the first of those */
};

/* A target such as gfx90a, or something that only serves as a base. */
struct section {
	char *name;	/* in lower case */
	struct name_entry *first, *last;
	void *by_name;
};

struct definitions {
	const char *path;
	bool lists_problems;
	struct definition *first, *last;
	struct section sections[MAX_SECTIONS];
	size_t section_count, entry_count, formula_bytes, left_out;
	struct kept *kept;
};

#define fail_at(path, line, format, ...) \
	errx(1, "%s:%zu: " format, path, (size_t)(line), ##__VA_ARGS__)

/* definitions.c */
void *keep(struct definitions *all, void *allocated);
struct section *find_section(struct definitions *all, const char *name);
struct section *open_section(struct definitions *all, const char *name);
struct definition *add_definition(struct definitions *all, const struct definition *read);
void add_entry(struct definitions *all, struct section *section, struct definition *definition,
	       bool is_inherited);
void inherit(struct definitions *all, struct section *section, const struct section *base);
struct name_entry *find_entry(const struct section *section, const char *name);
void leave_out(struct definitions *all, struct definition *definition, const char *target,
	       const char *problem);
void free_definitions(struct definitions *all);

/* xml.c and yaml.c; they exit on a bad file. */
void read_xml_definitions(struct definitions *all, const char *text);
void read_yaml_definitions(struct definitions *all, const char *text);

/* formula.c: sets the entry's value or problem. */
void translate(const struct definitions *all, const struct section *section,
	       struct name_entry *entry);

#endif
