// SPDX-License-Identifier: MIT
/* Reading a whole file that an importer will parse. */
#include <stdlib.h>
#include <string.h>

#include "import.h"

/* The bytes are followed by a 0. */
char *read_file(const char *path, const char *kind, size_t max_mib, size_t *size)
{
	char *bytes = must(malloc((max_mib << 20) + 1));
	FILE *file = open_input(path);

	*size = fread(bytes, 1, (max_mib << 20) + 1, file);
	if (ferror(file))
		err(1, "%s", path);
	fclose(file);
	if (*size > max_mib << 20)
		errx(1, "%s: %s has at most %zu MiB", path, kind, max_mib);
	bytes[*size] = '\0';
	return must(realloc(bytes, *size + 1));
}

void check_text(const char *path, const char *bytes, size_t size)
{
	if (memchr(bytes, '\0', size))
		errx(1, "%s has zero bytes, as UTF-16 does: save it as UTF-8 text", path);
}

size_t byte_order_mark_size(const char *text)
{
	return strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
}

/* At LF, CR or the second half of CRLF. */
bool ends_line(const char *at)
{
	return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}

bool has_line_starting(const char *text, const char *start)
{
	for (; *text; text += strcspn(text, "\r\n")) {
		text += byte_order_mark_size(text);
		text += strspn(text, " \t\r\n");
		if (!strncasecmp(text, start, strlen(start)))
			return true;
	}
	return false;
}
