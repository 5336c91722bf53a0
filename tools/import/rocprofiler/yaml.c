// SPDX-License-Identifier: MIT
/* rocprofiler-sdk's counter_defs.yaml: a map of names until 2024, and then a list. */
#include <stdlib.h>
#include <string.h>

#include "yaml_document.h"

struct reader {
	struct definitions *all;
	struct document *document;
};

/* A copy that outlives the document; NULL if it is missing or empty. */
static const char *text_member(struct reader *reader, const yaml_node_t *map, const char *key)
{
	const yaml_node_t *node = member(reader->document, map, key);
	const char *text = node ? text_of(reader->document, node, key) : "";

	return *text ? keep(reader->all, strdup(text)) : NULL;
}

/* @targets is one name, or several with slashes between them. */
static void add_to_targets(struct reader *reader, struct definition *definition,
			   const yaml_node_t *targets)
{
	char *list = must(strdup(text_of(reader->document, targets, "an architecture")));
	char *rest = list;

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
			add_to_targets(reader, definition, node_at(reader->document, *item));
	else
		add_to_targets(reader, definition, targets);
	if (reader->all->entry_count == entry_count)
		fail_at_node(reader->document, targets,
			     "a definition of %s names no architecture", read.name);
}

static void read_named_counter(struct reader *reader, const char *name, const yaml_node_t *counter)
{
	const yaml_node_t *targets = required_member(reader->document, counter, "architectures");
	struct definition read = {
		.path = reader->all->path,
		.name = keep(reader->all, strdup(name)),
		.description = text_member(reader, counter, "description"),
	};
	const yaml_node_pair_t *pair;

	expect_node(reader->document, targets, YAML_MAPPING_NODE, "architectures");
	for_each(pair, targets->data.mapping.pairs)
		read_definition(reader, read, node_at(reader->document, pair->value),
				node_at(reader->document, pair->key));
}

static void read_listed_counter(struct reader *reader, const yaml_node_t *counter)
{
	const yaml_node_t *list = required_member(reader->document, counter, "definitions");
	struct definition read = {
		.path = reader->all->path,
		.name = text_member(reader, counter, "name"),
		.description = text_member(reader, counter, "description"),
	};
	const yaml_node_item_t *item;

	expect_node(reader->document, list, YAML_SEQUENCE_NODE, "definitions");
	for_each(item, list->data.sequence.items) {
		const yaml_node_t *map = node_at(reader->document, *item);

		read_definition(reader, read, map,
				required_member(reader->document, map, "architectures"));
	}
}

static void read_list(struct reader *reader, const yaml_node_t *sdk)
{
	const char *version = text_member(reader, sdk, "counters-schema-version");
	const yaml_node_t *counters = required_member(reader->document, sdk, "counters");
	const yaml_node_item_t *item;

	if (version && strcmp(version, "1") != 0)
		fail_at_node(reader->document, sdk,
			     "counters-schema-version is %.20s, and this gputally reads 1",
			     version);
	expect_node(reader->document, counters, YAML_SEQUENCE_NODE, "counters");
	for_each(item, counters->data.sequence.items)
		read_listed_counter(reader, node_at(reader->document, *item));
}

void read_yaml_definitions(struct definitions *all, const char *text)
{
	struct document document;
	struct reader reader = { all, &document };
	const yaml_node_t *root = load_document(&document, all->path, text);
	const yaml_node_pair_t *pair;

	if (!root || root->type != YAML_MAPPING_NODE)
		errx(1, "%s: the YAML must be a map of counters, or of rocprofiler-sdk", all->path);
	for_each(pair, root->data.mapping.pairs) {
		const char *key = text_of(&document, node_at(&document, pair->key), "a key");

		if (!strcasecmp(key, "rocprofiler-sdk"))
			read_list(&reader, node_at(&document, pair->value));
		else
			read_named_counter(&reader, key, node_at(&document, pair->value));
	}
	yaml_document_delete(&document.tree);
}
