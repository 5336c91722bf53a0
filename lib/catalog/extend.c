// SPDX-License-Identifier: MIT
/*
 * A set that extends another. The two are written out as the text of one set, which is then
 * parsed like any other. So the result depends on neither, and a recording of it is complete.
 */
#include <stdlib.h>
#include <string.h>

#include "catalog.h"

static void put_attribute(FILE *out, const char *key, const char *text)
{
	if (text)
		fprintf(out, "%s: %s\n", key, text);
}

static void put_heading(FILE *out, const struct gputally_set *base,
			const struct gputally_set *extension)
{
	fprintf(out, CATALOG_HEADER "\nset %s\n", extension->attributes[SET_NAME].text);
	for (int key = SET_NAME + 1; key < SET_KEYS; key++) {
		bool is_prose = key == SET_TITLE || key == SET_DESCRIPTION;
		const char *own = is_prose ? extension->attributes[key].text : NULL;

		put_attribute(out, tally_set_keys[key], own ?: base->attributes[key].text);
	}
}

static void put_registers(FILE *out, const struct gputally_set *set)
{
	for (size_t i = 0; i < set->block_count; i++) {
		const struct register_block *block = &set->blocks[i];

		fprintf(out, "registers %s\n", tally_register_lists[block->list]);
		put_attribute(out, "when", block->when.text);
		for (size_t n = block->first; n < block->first + block->count; n++)
			fprintf(out, "0x%x = 0x%x\n", set->writes[n].offset, set->writes[n].value);
	}
}

static void put_metric(FILE *out, const struct gputally_metric *metric)
{
	fprintf(out, "metric %s\n", metric->attributes[METRIC_NAME].text);
	for (int key = METRIC_NAME + 1; key < METRIC_KEYS; key++)
		put_attribute(out, tally_metric_keys[key], metric->attributes[key].text);
}

static bool is_replaced(const struct gputally_metric *metric, const struct gputally_set *extension)
{
	for (size_t i = 0; i < extension->added_count; i++)
		if (!strcmp(extension->metrics[i].attributes[METRIC_NAME].text,
			    metric->attributes[METRIC_NAME].text))
			return true;
	return false;
}

/* Returns the text, to free(), or NULL if there is no memory. */
static char *join(const struct gputally_set *base, const struct gputally_set *extension,
		  size_t *size)
{
	char *text = NULL;
	FILE *out = open_memstream(&text, size);

	if (!out)
		return NULL;
	put_heading(out, base, extension);
	put_registers(out, base);
	for (size_t i = 0; i < base->metric_count; i++)
		if (!is_replaced(&base->metrics[i], extension))
			put_metric(out, &base->metrics[i]);
	for (size_t i = 0; i < extension->added_count; i++)
		put_metric(out, &extension->metrics[i]);
	if (!(ferror(out) | fclose(out)))
		return text;
	free(text);
	return NULL;
}

/* Nobody sees the joined text, so a message names the metric in which its @line lies. */
static const char *section_at(char *text, unsigned int line)
{
	const char *section = "", *start;

	while (line-- && (start = tally_next_line(&text)))
		if (!strncmp(start, "metric ", 7) || !strncmp(start, "set ", 4))
			section = start;
	return section;
}

int gputally_catalog_extend(struct gputally_catalog *catalog, const struct gputally_set *base,
			    const struct gputally_set *extension,
			    const struct gputally_target *target, const struct gputally_set **set,
			    struct gputally_error *error)
{
	struct gputally_error cause;
	unsigned int line;
	size_t size;
	char *text;
	int ret;

	*set = NULL;
	if (!extension || !extension->attributes[SET_EXTENDS].text)
		return tally_fail(error, EINVAL, "the extension is not a set with \"extends\"");
	ret = tally_set_check_chip(extension, target, error);
	if (ret)
		return ret;
	if (!gputally_set_fits(base, target))
		return tally_fail(error, ENOENT, "this GPU has no set %s to extend",
				  extension->attributes[SET_EXTENDS].text);
	text = join(base, extension, &size);
	if (!text)
		return tally_no_memory(error);
	ret = tally_catalog_parse(catalog, text, size, &line, &cause);
	if (ret)
		tally_explain(error, "%s: %s", section_at(text, line), cause.message);
	else
		*set = catalog->sets[catalog->set_count - 1];
	free(text);
	return ret;
}
