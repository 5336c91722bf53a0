// SPDX-License-Identifier: MIT
/* Loading a YAML file within limits, and finding things in it. */
#include <string.h>

#include "yaml_document.h"

#define MAX_DEPTH	16
#define MAX_NODES	(1 << 19)
#define MAX_ALIASES	1024
#define MAX_KEYS	128
#define MAX_MERGES	16	/* in one map, counting those in the merged maps */
#define MAX_TEXT	16384

static void start_parser(yaml_parser_t *parser, const char *text)
{
	if (!yaml_parser_initialize(parser))
		must(NULL);
	yaml_parser_set_input_string(parser, (const unsigned char *)text, strlen(text));
}

__attribute__((noreturn))
static void fail_syntax(const char *path, const yaml_parser_t *parser)
{
	if (parser->error == YAML_READER_ERROR)
		errx(1, "%s: %s at byte %zu: save it as UTF-8 text", path, parser->problem,
		     parser->problem_offset);
	fail_at(path, parser->problem_mark.line + 1, "bad YAML: %s",
		parser->problem ?: "out of memory");
}

/* Before loading, which has no limits, and takes quadratic time over depth and anchors. */
static void check_limits(const char *path, const char *text)
{
	size_t depth = 0, nodes = 0, aliases = 0, documents = 0;
	yaml_event_type_t type;
	yaml_parser_t parser;
	yaml_event_t event;

	start_parser(&parser, text);
	do {
		size_t line;

		if (!yaml_parser_parse(&parser, &event))
			fail_syntax(path, &parser);
		type = event.type;
		line = event.start_mark.line + 1;
		depth += type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
		depth -= type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT;
		/* The anchor is the first member of all four kinds of node. */
		if (type >= YAML_ALIAS_EVENT && event.data.alias.anchor && ++aliases > MAX_ALIASES)
			fail_at(path, line, "a file has at most %d anchors and aliases",
				MAX_ALIASES);
		if (depth > MAX_DEPTH)
			fail_at(path, line, "lists and maps nest more than %d deep", MAX_DEPTH);
		if (++nodes > MAX_NODES)
			fail_at(path, line, "a file has at most %d items", MAX_NODES);
		if (type == YAML_SCALAR_EVENT && event.data.scalar.length > MAX_TEXT)
			fail_at(path, line, "a text has at most %d bytes", MAX_TEXT);
		if (type == YAML_DOCUMENT_START_EVENT && documents++)
			fail_at(path, line, "a second document begins here: join the two");
		yaml_event_delete(&event);
	} while (type != YAML_STREAM_END_EVENT);
	yaml_parser_delete(&parser);
}

const yaml_node_t *load_document(struct document *document, const char *path, const char *text)
{
	yaml_parser_t parser;

	check_limits(path, text);
	document->path = path;
	start_parser(&parser, text);
	if (!yaml_parser_load(&parser, &document->tree))
		fail_syntax(path, &parser);
	yaml_parser_delete(&parser);
	return yaml_document_get_root_node(&document->tree);
}

const yaml_node_t *node_at(struct document *document, int index)
{
	return yaml_document_get_node(&document->tree, index);
}

const yaml_node_t *expect_node(const struct document *document, const yaml_node_t *node,
			       yaml_node_type_t type, const char *what)
{
	if (node->type != type)
		fail_at_node(document, node, "%s must be %s", what,
			     type == YAML_SCALAR_NODE ? "text" :
			     type == YAML_MAPPING_NODE ? "a map" : "a list");
	return node;
}

const char *text_of(const struct document *document, const yaml_node_t *node, const char *what)
{
	return (const char *)expect_node(document, node, YAML_SCALAR_NODE, what)->data.scalar.value;
}

static const yaml_node_t *own_member(struct document *document, const yaml_node_t *map,
				     const char *key)
{
	const yaml_node_t *found = NULL;
	const yaml_node_pair_t *pair;

	expect_node(document, map, YAML_MAPPING_NODE, "a counter, definition or job");
	if (map->data.mapping.pairs.top - map->data.mapping.pairs.start > MAX_KEYS)
		fail_at_node(document, map, "a counter, definition or job has at most %d keys",
			     MAX_KEYS);
	for_each(pair, map->data.mapping.pairs) {
		const yaml_node_t *name = node_at(document, pair->key);

		if (strcasecmp(text_of(document, name, "a key"), key) != 0)
			continue;
		if (found)
			fail_at_node(document, name, "%s is given twice", key);
		found = node_at(document, pair->value);
	}
	return found;
}

/* A map's own keys come first, and then each map that it merges, in turn. */
static const yaml_node_t *merged_member(struct document *document, const yaml_node_t *map,
					const char *key, int *merges)
{
	const yaml_node_t *found = own_member(document, map, key);
	const yaml_node_t *merged = found ? NULL : own_member(document, map, "<<");
	const yaml_node_item_t *item;

	if ((*merges)++ > MAX_MERGES)
		fail_at_node(document, map, "a map merges itself, or more than %d others",
			     MAX_MERGES);
	if (!merged)
		return found;
	if (merged->type != YAML_SEQUENCE_NODE)
		return merged_member(document, merged, key, merges);
	for_each(item, merged->data.sequence.items)
		found = found ?: merged_member(document, node_at(document, *item), key, merges);
	return found;
}

const yaml_node_t *member(struct document *document, const yaml_node_t *map, const char *key)
{
	return merged_member(document, map, key, &(int){ 0 });
}

const yaml_node_t *required_member(struct document *document, const yaml_node_t *map,
				   const char *key)
{
	const yaml_node_t *node = member(document, map, key);

	if (!node)
		fail_at_node(document, map, "the key %s is missing", key);
	return node;
}
