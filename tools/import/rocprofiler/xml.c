// SPDX-License-Identifier: MIT
/*
 * rocprofiler's metrics.xml. An XML parser rejects it: it has no root, values
 * without quotes, # comments and #include.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "definitions.h"

#define MAX_FILES	16
#define MAX_TAGS	(1 << 18)
#define MAX_ATTRIBUTES	16
#define SPACES		" \t\r\n"

struct files {
	struct {
		const char *name;
		bool is_open;
	} list[MAX_FILES];
	size_t count, tag_count;
};

struct reader {
	struct definitions *all;
	struct files *files;
	const char *path, *at;
	size_t line;
	struct section *section;	/* that is open, or NULL */
	const struct section *base;
	const char *root;	/* of an element around all the sections, or NULL */
	bool in_body;	/* past the title */
	bool in_metric;
};

#define fail(reader, ...)	fail_at((reader)->path, (reader)->line, __VA_ARGS__)

static void read_elements(struct definitions *all, struct files *files, const char *path,
			  const char *text);

static void advance(struct reader *reader, size_t length)
{
	while (length--)
		reader->line += ends_line(reader->at++);
}

static bool accept(struct reader *reader, const char *text)
{
	if (strncasecmp(reader->at, text, strlen(text)) != 0)
		return false;
	advance(reader, strlen(text));
	return true;
}

static void skip_past(struct reader *reader, const char *end)
{
	const char *found = strstr(reader->at, end);

	if (!found)
		fail(reader, "the closing %s is missing", end);
	advance(reader, found + strlen(end) - reader->at);
}

static bool at_include(const struct reader *reader)
{
	return !strncasecmp(reader->at, "#include", 8) &&
	       reader->at[8 + strspn(reader->at + 8, " \t")] == '"';
}

static void skip_blanks(struct reader *reader)
{
	for (;;) {
		advance(reader, byte_order_mark_size(reader->at));
		advance(reader, strspn(reader->at, SPACES));
		if (*reader->at == '#' && !at_include(reader))
			advance(reader, strcspn(reader->at, "\r\n"));
		else if (accept(reader, "<!--"))
			skip_past(reader, "-->");
		else if (accept(reader, "<?"))
			skip_past(reader, "?>");
		else
			return;
	}
}

static char *take(struct reader *reader, size_t length)
{
	char *text = keep(reader->all, strndup(reader->at, length));

	advance(reader, length);
	return text;
}

static char *read_name(struct reader *reader)
{
	size_t length = strspn(reader->at, NAME_CHARACTERS);

	if (!*reader->at)
		fail(reader, "the file ends inside a tag");
	if (!length)
		fail(reader, "expected a name, not \"%.1s\"", reader->at);
	return take(reader, length);
}

static char *read_value(struct reader *reader)
{
	char quote = *reader->at, *value, *to;
	size_t length = strcspn(reader->at, SPACES ">");

	if (length && !strncmp(reader->at + length - 1, "/>", 2))
		length--;
	if (quote != '"' && quote != '\'')
		return take(reader, length);
	for (length = 1; reader->at[length] != quote; length++) {
		length += reader->at[length] == '\\';
		if (!reader->at[length])
			fail(reader, "the closing %c is missing", quote);
	}
	value = take(reader, length + 1);
	to = value;
	for (const char *from = value + 1; *from != quote; from++) {
		from += *from == '\\';
		*to++ = *from;
	}
	*to = '\0';
	return value;
}

/* Up to the end of the tag; true if that is "/>". Other attributes than @keys are ignored. */
static bool read_attributes(struct reader *reader, const char *const *keys, const char **values)
{
	for (int count = 0; count <= MAX_ATTRIBUTES; count++) {
		const char *key, *value;

		skip_blanks(reader);
		if (accept(reader, ">"))
			return false;
		if (accept(reader, "/>"))
			return true;
		key = read_name(reader);
		skip_blanks(reader);
		if (!accept(reader, "="))
			fail(reader, "expected = after \"%.60s\": a value with blanks needs quotes",
			     key);
		skip_blanks(reader);
		value = read_value(reader);
		for (size_t i = 0; keys[i]; i++) {
			if (strcasecmp(key, keys[i]) != 0)
				continue;
			if (values[i])
				fail(reader, "%s is given twice", key);
			values[i] = value;
		}
	}
	fail(reader, "a tag has at most %d attributes", MAX_ATTRIBUTES);
}

static void read_metric(struct reader *reader)
{
	static const char *const keys[] = { "name", "descr", "block", "event", "expr", NULL };
	const char *values[ARRAY_SIZE(keys)] = {};
	size_t line = reader->line;
	struct definition read;

	if (!reader->section)
		fail(reader, "<metric> belongs inside a section such as <gfx90a>");
	reader->in_metric = !read_attributes(reader, keys, values);
	read = (struct definition){
		reader->path, line, values[0], values[1], values[2], values[3], values[4],
		.is_xml = true
	};
	add_entry(reader->all, reader->section, add_definition(reader->all, &read), false);
}

static void close_section(struct reader *reader)
{
	if (reader->base)
		inherit(reader->all, reader->section, reader->base);
	reader->section = NULL;
}

static void read_opening_tag(struct reader *reader)
{
	static const char *const keys[] = { "base", NULL };
	const char *name = read_name(reader), *base = NULL;
	bool is_empty;

	if (reader->in_metric)
		fail(reader, "</metric> is missing before <%.60s>", name);
	if (!strcasecmp(name, "metric")) {
		read_metric(reader);
		return;
	}
	/* An element with a section in it, rather than metrics, turns out to be a root. */
	if (reader->section && !reader->root && !reader->section->first &&
	    strncmp(reader->section->name, "gfx", 3) != 0) {
		reader->root = reader->section->name;
		reader->section = NULL;
	}
	if (reader->section)
		fail(reader, "</%.60s> is missing before <%.60s>", reader->section->name, name);
	is_empty = read_attributes(reader, keys, &base);
	reader->base = base ? find_section(reader->all, base) : NULL;
	if (base && !reader->base)
		fail(reader, "the base \"%.60s\" must be defined earlier", base);
	reader->section = open_section(reader->all, name);
	if (is_empty)
		close_section(reader);
}

static void read_closing_tag(struct reader *reader)
{
	const char *name = read_name(reader);

	skip_blanks(reader);
	if (!accept(reader, ">"))
		fail(reader, "expected > after </%.60s", name);
	if (!reader->section && reader->root && !strcasecmp(name, reader->root)) {
		reader->root = NULL;
		return;
	}
	if (!reader->section)
		fail(reader, "</%.60s> closes nothing", name);
	if (strcasecmp(name, reader->in_metric ? "metric" : reader->section->name) != 0)
		fail(reader, "expected </%.60s>, not </%.60s>",
		     reader->in_metric ? "metric" : reader->section->name, name);
	if (!reader->in_metric)
		close_section(reader);
	reader->in_metric = false;
}

/* Only a sibling, so that a file from elsewhere cannot have any other read. */
static void read_include(struct reader *reader)
{
	int folder_length = (int)(basename(reader->path) - reader->path);
	struct files *files = reader->files;
	char *name, *path, *text;
	size_t size;

	advance(reader, strcspn(reader->at, "\""));
	name = read_value(reader);
	if (reader->section)
		fail(reader, "#include belongs outside the sections");
	if (strchr(name, '/') || !strcmp(name, "-"))
		fail(reader, "#include takes a file of the same folder, not \"%.60s\"", name);
	for (size_t i = 0; i < files->count; i++) {
		if (strcmp(files->list[i].name, name) != 0)
			continue;
		if (files->list[i].is_open)
			fail(reader, "%s includes itself", name);
		return;
	}
	if (files->count == MAX_FILES)
		fail(reader, "at most %d files can be joined by #include", MAX_FILES);
	if (asprintf(&path, "%.*s%s", folder_length, reader->path, name) < 0)
		must(NULL);
	if (access(keep(reader->all, path), R_OK))
		fail(reader, "cannot include %s: %m", path);
	text = read_file(path, "a catalog", GPUTALLY_CATALOG_MAX_SIZE >> 20, &size);
	check_text(path, text, size);
	read_elements(reader->all, files, path, text);
	free(text);
}

static void read_elements(struct definitions *all, struct files *files, const char *path,
			  const char *text)
{
	struct reader reader = { all, files, path, text, .line = 1 };
	size_t index = files->count++;

	files->list[index].name = basename(path);
	files->list[index].is_open = true;
	for (skip_blanks(&reader); *reader.at; skip_blanks(&reader)) {
		if (++files->tag_count > MAX_TAGS)
			fail(&reader, "a file has at most %d tags", MAX_TAGS);
		reader.in_body |= *reader.at == '<';
		if (at_include(&reader))
			read_include(&reader);
		else if (accept(&reader, "</"))
			read_closing_tag(&reader);
		else if (accept(&reader, "<"))
			read_opening_tag(&reader);
		else if (reader.in_body)
			fail(&reader, "text outside a tag: start a comment with #");
		else
			advance(&reader, strcspn(reader.at, "\r\n"));
	}
	if (reader.section || reader.root)
		fail(&reader, "the file ends inside <%.60s>",
		     reader.section ? reader.section->name : reader.root);
	files->list[index].is_open = false;
}

void read_xml_definitions(struct definitions *all, const char *text)
{
	struct files files = {};

	read_elements(all, &files, all->path, text);
}
