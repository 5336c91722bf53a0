// SPDX-License-Identifier: MIT
/* The lines of a catalog, as described in Documentation/reference/catalog.rst. */
#include <stdlib.h>
#include <string.h>

#include "catalog.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define MAX_SETS	4096
#define MAX_METRICS	4096
#define MAX_IN_ALL	(1 << 17)
#define MAX_WRITES	4096
#define MAX_BLOCKS	64

const char *const tally_register_lists[GPUTALLY_OA_FLEX + 1] = {
	[GPUTALLY_OA_MUX] = "mux",
	[GPUTALLY_OA_BOOLEAN] = "boolean",
	[GPUTALLY_OA_FLEX] = "flex",
};

struct parser {
	struct gputally_catalog *catalog;
	size_t first_set, metric_count;
	const char *source;	/* the text, untouched */
	const char *strings;	/* a copy, being cut up */
	const char *line_start;	/* in source */
	unsigned int line;
	struct gputally_error *error;

	/* What the next attribute belongs to: the block, else the metric, else the set. */
	struct gputally_set *set;
	struct gputally_metric *metric;
	struct register_block *block;
};

#define fail(parser, ...)	tally_fail((parser)->error, EINVAL, __VA_ARGS__)

/* Cuts "key: value", "key = value" or "key value" in two, and returns the value. */
static char *split(char *line)
{
	char *end = line + strcspn(line, BLANKS ":=");
	char *value = end + strspn(end, BLANKS);

	if (*value == ':' || *value == '=')
		value++;
	value += strspn(value, BLANKS);
	*end = '\0';
	return value;
}

/* For values other than free text, in which # starts a comment. */
static char *without_comment(char *value)
{
	value[strcspn(value, "#")] = '\0';
	return tally_next_line(&value) ?: value;
}

static int check_name(struct parser *parser, const char *name)
{
	size_t length = strspn(name, NAME_CHARACTERS);

	if (!length || name[length] || length > MAX_NAME_LENGTH || (*name >= '0' && *name <= '9'))
		return fail(parser,
			    "\"%.60s\" is not a name: use up to %d letters, digits and _, starting with a letter",
			    name, MAX_NAME_LENGTH);
	return 0;
}

/* The first set of a name is the one that is found, so a second would be ignored. */
static int check_unique(struct parser *parser)
{
	const struct attribute *own = parser->set->attributes;

	for (size_t i = parser->first_set; i + 1 < parser->catalog->set_count; i++) {
		const struct attribute *other = parser->catalog->sets[i]->attributes;

		if (strcasecmp(own[SET_NAME].text, other[SET_NAME].text) != 0 ||
		    strcasecmp(own[SET_CHIPS].text ?: "", other[SET_CHIPS].text ?: "") != 0)
			continue;
		parser->line = own[SET_NAME].line;
		return fail(parser, "set %s was already defined for these chips on line %u",
			    own[SET_NAME].text, other[SET_NAME].line);
	}
	return 0;
}

static int end_set(struct parser *parser)
{
	if (!parser->set)
		return 0;
	parser->set->source_size = parser->line_start - parser->set->source;
	return tally_set_complete(parser->set, &parser->line, parser->error) ?:
	       check_unique(parser);
}

static int begin_set(struct parser *parser, const char *name)
{
	struct gputally_catalog *catalog = parser->catalog;
	struct gputally_set **slot;
	int ret = end_set(parser) ?: check_name(parser, name);

	if (ret)
		return ret;
	if (catalog->set_count - parser->first_set == MAX_SETS)
		return fail(parser, "a catalog has at most %d sets", MAX_SETS);
	slot = tally_append(&catalog->sets, &catalog->set_count, sizeof(struct gputally_set *));
	if (slot)
		*slot = calloc(1, sizeof(**slot));
	if (!slot || !*slot)
		return tally_no_memory(parser->error);

	parser->set = *slot;
	parser->metric = NULL;
	parser->block = NULL;
	parser->set->source = parser->line_start;
	parser->set->attributes[SET_NAME] = (struct attribute){ name, parser->line };
	return 0;
}

static int begin_metric(struct parser *parser, const char *name)
{
	struct gputally_set *set = parser->set;

	if (!strcmp(name, "start_ns") || !strcmp(name, "end_ns") || !strcmp(name, "flags"))
		return fail(parser, "the name %s is taken by a column of every report", name);
	if (set->metric_count == MAX_METRICS)
		return fail(parser, "a set has at most %d metrics", MAX_METRICS);
	if (parser->metric_count++ == MAX_IN_ALL)
		return fail(parser, "a catalog has at most %d metrics", MAX_IN_ALL);
	parser->block = NULL;
	parser->metric = tally_append(&set->metrics, &set->metric_count, sizeof(*set->metrics));
	if (!parser->metric)
		return tally_no_memory(parser->error);
	parser->metric->set = set;
	parser->metric->attributes[METRIC_NAME] = (struct attribute){ name, parser->line };
	return check_name(parser, name);
}

static int begin_block(struct parser *parser, const char *list_name)
{
	int list = tally_find_key(tally_register_lists, ARRAY_SIZE(tally_register_lists),
				  list_name);
	struct gputally_set *set = parser->set;

	if (list < 0)
		return fail(parser, "registers are mux, boolean or flex, not \"%.60s\"", list_name);
	if (set->attributes[SET_EXTENDS].text)
		return fail(parser,
			    "a set with \"extends\" has the registers of the set it extends");
	if (set->block_count == MAX_BLOCKS)
		return fail(parser, "a set has at most %d register blocks", MAX_BLOCKS);
	parser->block = tally_append(&set->blocks, &set->block_count, sizeof(*set->blocks));
	if (!parser->block)
		return tally_no_memory(parser->error);
	parser->block->list = list;
	parser->block->line = parser->line;
	parser->block->first = set->write_count;
	return 0;
}

/* Without 0x, a number could be decimal or hexadecimal, so only a single digit may lack it. */
static int parse_word(struct parser *parser, const char *text, uint32_t *word)
{
	char *end;
	unsigned long long value = strtoull(text, &end, 16);

	if (end == text || *end || value > UINT32_MAX ||
	    (strncasecmp(text, "0x", 2) != 0 && (value > 9 || text[1])))
		return fail(parser, "\"%.60s\" is not a 32-bit hexadecimal number starting with 0x",
			    text);
	*word = value;
	return 0;
}

static int add_write(struct parser *parser, const char *offset, const char *value)
{
	struct gputally_set *set = parser->set;
	struct gputally_oa_write *write;

	if (!parser->block)
		return fail(parser, "a register write needs a \"registers\" line above it");
	if (set->write_count == MAX_WRITES)
		return fail(parser, "a set has at most %d register writes", MAX_WRITES);
	write = tally_append(&set->writes, &set->write_count, sizeof(*write));
	if (!write)
		return tally_no_memory(parser->error);
	parser->block->count++;
	write->list = parser->block->list;
	return parse_word(parser, offset, &write->offset) ?:
	       parse_word(parser, value, &write->value);
}

static int add_attribute(struct parser *parser, const char *key, char *value)
{
	static const char *const formal_keys[] = {
		"chips", "format", "type", "value", "max", "when", "extends"
	};
	struct attribute *attribute = NULL;
	const char *owner;
	int index;

	if (parser->block) {
		owner = "a register block";
		if (!strcasecmp(key, "when"))
			attribute = &parser->block->when;
	} else if (parser->metric) {
		owner = "a metric";
		index = tally_find_key(tally_metric_keys, METRIC_KEYS, key);
		if (index > METRIC_NAME)
			attribute = &parser->metric->attributes[index];
	} else {
		owner = "a set";
		index = tally_find_key(tally_set_keys, SET_KEYS, key);
		if (index > SET_NAME)
			attribute = &parser->set->attributes[index];
	}
	if (!attribute)
		return fail(parser, "%s has no attribute \"%.60s\"", owner, key);
	if (attribute->text)
		return fail(parser, "\"%s\" was already given on line %u", key, attribute->line);

	if (tally_find_key(formal_keys, ARRAY_SIZE(formal_keys), key) >= 0)
		value = without_comment(value);
	*attribute = (struct attribute){ value, parser->line };
	return 0;
}

static int check_version(struct parser *parser, const char *version)
{
	if (!strcmp(version, CATALOG_VERSION))
		return 0;
	return fail(parser,
		    "the catalog has format version \"%.20s\", and this gputally reads up to %s: update it",
		    version, CATALOG_VERSION);
}

static int parse_line(struct parser *parser, const char *key, char *value)
{
	if (!strcasecmp(key, CATALOG_KEYWORD))
		return check_version(parser, without_comment(value));
	if (!strcasecmp(key, "set"))
		return begin_set(parser, without_comment(value));
	if (!parser->set)
		return fail(parser, "expected \"set NAME\", not \"%.60s\"", key);
	if (!strcasecmp(key, "metric"))
		return begin_metric(parser, without_comment(value));
	if (!strcasecmp(key, "registers"))
		return begin_block(parser, without_comment(value));
	if (*key >= '0' && *key <= '9')
		return add_write(parser, key, without_comment(value));
	return add_attribute(parser, key, value);
}

static int parse_lines(struct parser *parser, char *rest)
{
	bool in_title = true;
	char *key, *value;
	int ret = 0;

	while (!ret && (key = tally_next_line(&rest))) {
		parser->line++;
		parser->line_start = parser->source + (key - parser->strings);
		/* Skip a byte order mark on any line, because users join files with cat. */
		if (!strncmp(key, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
			key += strlen(BYTE_ORDER_MARK);
		key += strspn(key, BLANKS);
		if (!*key || *key == '#')
			continue;
		value = split(key);
		in_title &= strcasecmp(key, CATALOG_KEYWORD) != 0;
		if (!in_title)
			ret = parse_line(parser, key, value);
		else if (!strcasecmp(key, "set") && !value[strspn(value, NAME_CHARACTERS)])
			ret = fail(parser, "the line \"%s\" must come before any set",
				   CATALOG_HEADER);
	}
	if (ret)
		return ret;

	parser->line_start = parser->source + (rest - parser->strings);
	if (parser->set)
		return end_set(parser);
	parser->line = 1;
	if (!in_title)
		return fail(parser, "the catalog has no set");
	return fail(parser, "not a gputally catalog: the line \"%s\" is missing", CATALOG_HEADER);
}

static char *keep_text(struct gputally_catalog *catalog, char *text)
{
	char **slot = text ? tally_append(&catalog->texts, &catalog->text_count, sizeof(text)) :
			     NULL;

	if (!slot) {
		free(text);
		return NULL;
	}
	*slot = text;
	return text;
}

static int parse_text(struct parser *parser, const char *text, size_t size)
{
	size_t bad_offset;
	char *copy;

	if (tally_copy_text(text, size, &copy, &bad_offset) == -EILSEQ) {
		parser->line = 1;
		for (size_t i = 0; i < bad_offset; i++)
			parser->line += text[i] == '\n';
		return fail(parser,
			    "byte 0x%02x is not printable UTF-8: save the catalog as UTF-8 text",
			    (unsigned char)text[bad_offset]);
	}
	parser->source = keep_text(parser->catalog, copy);
	copy = parser->source ? keep_text(parser->catalog, strdup(parser->source)) : NULL;
	parser->strings = copy;
	return copy ? parse_lines(parser, copy) : tally_no_memory(parser->error);
}

/* A failure sets *@line. */
int tally_catalog_parse(struct gputally_catalog *catalog, const char *text, size_t size,
			unsigned int *line, struct gputally_error *error)
{
	struct parser parser = { .catalog = catalog, .first_set = catalog->set_count,
				 .error = error };
	int ret = parse_text(&parser, text, size);

	if (ret)
		tally_catalog_truncate(catalog, parser.first_set);
	*line = parser.line;
	return ret;
}

int gputally_catalog_add(struct gputally_catalog *catalog, const char *origin, const char *text,
			 size_t size, struct gputally_error *error)
{
	struct gputally_error cause;
	unsigned int line;
	int ret;

	if (size > GPUTALLY_CATALOG_MAX_SIZE)
		return tally_fail(error, EFBIG, "%s: a catalog has at most %d MiB", origin,
				  GPUTALLY_CATALOG_MAX_SIZE >> 20);
	ret = tally_catalog_parse(catalog, text, size, &line, &cause);
	return ret ? tally_fail(error, -ret, "%s:%u: %s", origin, line, cause.message) : 0;
}
