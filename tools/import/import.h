/* SPDX-License-Identifier: MIT */
/* Importers translate a vendor's file into catalog text. */
#ifndef IMPORT_H
#define IMPORT_H

#include "cli/cli.h"
#include "cli/files.h"

#define NAME_CHARACTERS	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* text.c; these exit on a bad file. @kind is for the message, as in "a catalog". */
char *read_file(const char *path, const char *kind, size_t max_mib, size_t *size);
void check_text(const char *path, const char *bytes, size_t size);
size_t byte_order_mark_size(const char *text);
bool ends_line(const char *at);
/* Blanks before @start, and letter case, do not count. */
bool has_line_starting(const char *text, const char *start);

/*
 * For each pmc line or job, its names joined by commas; then NULL. The strings and the
 * array are to free(). Exits on a bad file.
 */
char **read_pmc_input(const char *path);

/*
 * Returns text to free(), and replaces *@size by its length. Exits on a bad file. Unless
 * @only_set is NULL, sets of other names may be left out, unchecked.
 */
char *import_intel_xml(const char *path, const char *xml, size_t *size, const char *only_set);

/*
 * The same for rocprofiler's XML and YAML, whose sets all have one name. What cannot
 * be translated is told on stderr: each definition, or only their number. Several
 * files are read as one, so that a user's definitions can refer to AMD's.
 */
#define ROCPROFILER_SET	"rocprofiler"

struct text_file {
	const char *path;
	char *text;
	size_t size;
};

bool is_from_rocprofiler(const char *text);
char *import_rocprofiler(const struct text_file *files, size_t count, size_t *size,
			 bool lists_problems);
/*
 * An accumulator, such as SQ_ACCUM_PREV_HIRES, adds up the level that is counted before it. That
 * sum is named after the level, plus this suffix. Returns NULL if @name is no accumulator.
 */
const char *accumulator_suffix(const char *name);

/* The counters that an equation may name: the earlier ones of its set. */
struct symbols {
	struct symbol {
		char *name;
		bool is_float;
	} *list;
	size_t count;
};

/* Returns an expression to free(), or NULL and a message. */
char *postfix_to_infix(const char *equation, const struct symbols *symbols,
		       struct gputally_error *error);
/* The counter, such as "PERFCNT[0]", that gputop reads as the register @name; or NULL. */
const char *counter_of_register(const char *name);
bool is_identifier(const char *text);

#endif
