// SPDX-License-Identifier: MIT
/* Just enough XML for Intel's files, which a script writes. */
#include <ctype.h>
#include <err.h>
#include <string.h>

#include "vendor.h"

char *read_all(FILE *file, size_t *size)
{
	char *text = NULL;
	size_t room = 0;
	ssize_t got = file ? getdelim(&text, &room, '\0', file) : -1;

	if (got < 0)
		errx(1, "a file or a command gave nothing");
	*size = got;
	return text;
}

bool next_set(const char *xml, struct vendor_set *set)
{
	const char *at = strstr(set->element ? set->element + 1 : xml, "<set ");

	set->element = at;
	set->count = 0;
	while (at && (at = strchr(at + 1, '<')) && strncmp(at, "</set>", 6)) {
		if (strncmp(at, "<counter ", 9))
			continue;
		if (set->count == MAX_COUNTERS)
			errx(1, "a set has too many counters");
		set->counters[set->count++] = at;
	}
	return set->element;
}

static const char *unescape(const char *at)
{
	static char value[8192];
	size_t length = 0;

	for (; *at != '"' && length < sizeof(value) - 1; at++) {
		if (*at == '&') {
			value[length++] = at[1] == 'l' ? '<' : at[1] == 'g' ? '>' : '&';
			at = strchr(at, ';');
		} else {
			value[length++] = *at;
		}
	}
	value[length] = '\0';
	return value;
}

const char *attribute(const char *element, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = element; *at != '>'; at++) {
		if (isspace(*at) && !strncmp(at + 1, name, length) && at[1 + length] == '=')
			return unescape(at + length + 3);
		if (*at == '"')
			at = strchr(at + 1, '"');
	}
	return NULL;
}
