/* SPDX-License-Identifier: MIT */
/* Importers translate a vendor's file into catalog text. */
#ifndef IMPORT_H
#define IMPORT_H

#include "cli.h"

/* Returns text to free(), and replaces *@size by its length. Exits on a bad file. */
char *import_intel_xml(const char *path, const char *xml, size_t *size);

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
bool is_identifier(const char *text);

#endif
