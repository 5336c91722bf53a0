/* SPDX-License-Identifier: MIT */
/* A YAML file in memory, for rocprofiler's definitions and jobs. Every call exits on a bad file. */
#ifndef YAML_DOCUMENT_H
#define YAML_DOCUMENT_H

#include <yaml.h>

#include "definitions.h"

struct document {
	const char *path;
	yaml_document_t tree;
};

#define fail_at_node(document, node, ...) \
	fail_at((document)->path, (node)->start_mark.line + 1, __VA_ARGS__)

#define for_each(item, stack) \
	for ((item) = (stack).start; (item) < (stack).top; (item)++)

/* Returns the root, or NULL if the file is empty. Free with yaml_document_delete(). */
const yaml_node_t *load_document(struct document *document, const char *path, const char *text);
const yaml_node_t *node_at(struct document *document, int index);
/* Returns @node. @what names it in the message if it is of another type. */
const yaml_node_t *expect_node(const struct document *document, const yaml_node_t *node,
			       yaml_node_type_t type, const char *what);
const char *text_of(const struct document *document, const yaml_node_t *node, const char *what);
/* The value of @key, in any letter case, or NULL. It may come from a merge key, "<<". */
const yaml_node_t *member(struct document *document, const yaml_node_t *map, const char *key);
const yaml_node_t *required_member(struct document *document, const yaml_node_t *map,
				   const char *key);

#endif
