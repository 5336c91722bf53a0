// SPDX-License-Identifier: MIT
/* The sets and counters of one of Intel's metric files, with their attributes. */
#include <err.h>
#include <expat.h>
#include <stdlib.h>
#include <string.h>

#include "vendor.h"

#if XML_MAJOR_VERSION * 100 + XML_MINOR_VERSION < 209
#define XML_GetCurrentByteIndex64	XML_GetCurrentByteIndex
#endif

static struct element copy_element(XML_Parser parser, const char **attributes)
{
	int count = XML_GetSpecifiedAttributeCount(parser);
	struct element element = { calloc(count + 1, sizeof(char *)),
				   XML_GetCurrentByteIndex64(parser) };

	for (int i = 0; i < count; i++)
		element.attributes[i] = strdup(attributes[i]);
	return element;
}

static void start_element(void *parser, const char *name, const char **attributes)
{
	struct vendor_sets *sets = XML_GetUserData(parser);
	struct vendor_set *set;

	if (!strcmp(name, "set")) {
		sets->list = reallocarray(sets->list, sets->count + 1, sizeof(*set));
		sets->list[sets->count++] = (struct vendor_set){ copy_element(parser, attributes) };
	} else if (!strcmp(name, "counter") && sets->count) {
		set = &sets->list[sets->count - 1];
		if (set->count == MAX_COUNTERS)
			errx(1, "a set has too many counters");
		set->counters[set->count++] = copy_element(parser, attributes);
	}
}

struct vendor_sets read_vendor_sets(const char *path)
{
	XML_Parser parser = XML_ParserCreate(NULL);
	struct vendor_sets sets = {};
	FILE *file = fopen(path, "r");
	char bytes[BUFSIZ];
	size_t size;

	if (!file)
		err(1, "%s", path);
	XML_SetUserData(parser, &sets);
	XML_UseParserAsHandlerArg(parser);
	XML_SetStartElementHandler(parser, start_element);
	do {
		size = fread(bytes, 1, sizeof(bytes), file);
		if (XML_Parse(parser, bytes, (int)size, !size) != XML_STATUS_OK)
			errx(1, "%s: %s", path, XML_ErrorString(XML_GetErrorCode(parser)));
	} while (size);
	XML_ParserFree(parser);
	fclose(file);
	return sets;
}

static void free_element(const struct element *element)
{
	for (char **text = element->attributes; *text; text++)
		free(*text);
	free(element->attributes);
}

void free_vendor_sets(struct vendor_sets *sets)
{
	for (size_t i = 0; i < sets->count; i++) {
		free_element(&sets->list[i].element);
		for (int n = 0; n < sets->list[i].count; n++)
			free_element(&sets->list[i].counters[n]);
	}
	free(sets->list);
}

const char *attribute(const struct element *element, const char *name)
{
	for (char **pair = element->attributes; *pair; pair += 2)
		if (!strcmp(pair[0], name))
			return pair[1];
	return NULL;
}
