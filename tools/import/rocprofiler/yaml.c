// SPDX-License-Identifier: MIT
/* rocprofiler-sdk's counter_defs.yaml: a map of names until 2024, and then a list. */
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "definitions.h"

#define MAX_DEPTH	16
#define MAX_NODES	(1 << 19)
#define MAX_ALIASES	1024
#define MAX_KEYS	32
#define MAX_TEXT	16384

struct reader {
	struct definitions *all;
	yaml_document_t document;
};

#define fail(reader, node, ...) \
	fail_at((reader)->all->path, (node)->start_mark.line + 1, __VA_ARGS__)

#define for_each(item, stack) \
	for ((item) = (stack).start; (item) < (stack).top; (item)++)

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

static const yaml_node_t *expect(const struct reader *reader, const yaml_node_t *node,
				 yaml_node_type_t type, const char *what)
{
	if (node->type != type)
		fail(reader, node, "%s must be %s", what,
		     type == YAML_SCALAR_NODE ? "text" :
		     type == YAML_MAPPING_NODE ? "a map" : "a list");
	return node;
}

static const yaml_node_t *node_at(struct reader *reader, int index)
{
	return yaml_document_get_node(&reader->document, index);
}

static const char *text_of(const struct reader *reader, const yaml_node_t *node, const char *what)
{
	return (const char *)expect(reader, node, YAML_SCALAR_NODE, what)->data.scalar.value;
}

/* The value of @key, or NULL. */
static const yaml_node_t *member(struct reader *reader, const yaml_node_t *map, const char *key)
{
	const yaml_node_t *found = NULL;
	const yaml_node_pair_t *pair;

	expect(reader, map, YAML_MAPPING_NODE, "a counter or definition");
	if (map->data.mapping.pairs.top - map->data.mapping.pairs.start > MAX_KEYS)
		fail(reader, map, "a counter or definition has at most %d keys", MAX_KEYS);
	for_each(pair, map->data.mapping.pairs) {
		if (strcasecmp(text_of(reader, node_at(reader, pair->key), "a key"), key) != 0)
			continue;
		if (found)
			fail(reader, node_at(reader, pair->key), "%s is given twice", key);
		found = node_at(reader, pair->value);
	}
	return found;
}

static const yaml_node_t *required(struct reader *reader, const yaml_node_t *map, const char *key)
{
	const yaml_node_t *node = member(reader, map, key);

	if (!node)
		fail(reader, map, "the key %s is missing", key);
	return node;
}

/* A copy that outlives the document; NULL if it is missing or empty. */
static const char *text_member(struct reader *reader, const yaml_node_t *map, const char *key)
{
	const yaml_node_t *node = member(reader, map, key);
	const char *text = node ? text_of(reader, node, key) : "";

	return *text ? keep(reader->all, strdup(text)) : NULL;
}

/* @targets is one name, or several with slashes between them. */
static void add_to_targets(struct reader *reader, struct definition *definition,
			   const yaml_node_t *targets)
{
	char *list = must(strdup(text_of(reader, targets, "an architecture"))), *rest = list;

	for (char *name; (name = strsep(&rest, NAME_SEPARATORS "/"));)
		if (*name)
			add_entry(reader->all, open_section(reader->all, name), definition, false);
	free(list);
}

static void read_definition(struct reader *reader, struct definition read, const yaml_node_t *map,
			    const yaml_node_t *targets)
{
	struct definition *definition;
	size_t entry_count = reader->all->entry_count;
	const yaml_node_item_t *item;

	read.line = map->start_mark.line + 1;
	read.block = text_member(reader, map, "block");
	read.event = text_member(reader, map, "event");
	read.formula = text_member(reader, map, "expression");
	definition = add_definition(reader->all, &read);
	if (targets->type == YAML_SEQUENCE_NODE)
		for_each(item, targets->data.sequence.items)
			add_to_targets(reader, definition, node_at(reader, *item));
	else
		add_to_targets(reader, definition, targets);
	if (reader->all->entry_count == entry_count)
		fail(reader, targets, "a definition of %s names no architecture", read.name);
}

static void read_named_counter(struct reader *reader, const char *name, const yaml_node_t *counter)
{
	const yaml_node_t *targets = required(reader, counter, "architectures");
	struct definition read = {
		.path = reader->all->path,
		.name = keep(reader->all, strdup(name)),
		.description = text_member(reader, counter, "description"),
	};
	const yaml_node_pair_t *pair;

	expect(reader, targets, YAML_MAPPING_NODE, "architectures");
	for_each(pair, targets->data.mapping.pairs)
		read_definition(reader, read, node_at(reader, pair->value),
				node_at(reader, pair->key));
}

static void read_listed_counter(struct reader *reader, const yaml_node_t *counter)
{
	const yaml_node_t *list = required(reader, counter, "definitions");
	struct definition read = {
		.path = reader->all->path,
		.name = text_member(reader, counter, "name"),
		.description = text_member(reader, counter, "description"),
	};
	const yaml_node_item_t *item;

	expect(reader, list, YAML_SEQUENCE_NODE, "definitions");
	for_each(item, list->data.sequence.items)
		read_definition(reader, read, node_at(reader, *item),
				required(reader, node_at(reader, *item), "architectures"));
}

static void read_list(struct reader *reader, const yaml_node_t *sdk)
{
	const char *version = text_member(reader, sdk, "counters-schema-version");
	const yaml_node_t *counters = required(reader, sdk, "counters");
	const yaml_node_item_t *item;

	if (version && strcmp(version, "1") != 0)
		fail(reader, sdk, "counters-schema-version is %.20s, and this gputally reads 1",
		     version);
	expect(reader, counters, YAML_SEQUENCE_NODE, "counters");
	for_each(item, counters->data.sequence.items)
		read_listed_counter(reader, node_at(reader, *item));
}

void read_yaml_definitions(struct definitions *all, const char *text)
{
	struct reader reader = { all };
	const yaml_node_t *root;
	yaml_parser_t parser;
	const yaml_node_pair_t *pair;

	check_limits(all->path, text);
	start_parser(&parser, text);
	if (!yaml_parser_load(&parser, &reader.document))
		fail_syntax(all->path, &parser);
	root = yaml_document_get_root_node(&reader.document);
	if (!root || root->type != YAML_MAPPING_NODE)
		errx(1, "%s: the YAML must be a map of counters, or of rocprofiler-sdk", all->path);
	for_each(pair, root->data.mapping.pairs) {
		const char *key = text_of(&reader, node_at(&reader, pair->key), "a key");

		if (!strcasecmp(key, "rocprofiler-sdk"))
			read_list(&reader, node_at(&reader, pair->value));
		else
			read_named_counter(&reader, key, node_at(&reader, pair->value));
	}
	yaml_document_delete(&reader.document);
	yaml_parser_delete(&parser);
}
