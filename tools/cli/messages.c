// SPDX-License-Identifier: MIT
/* Keeping text harmless on its way to a terminal. */
#include <jansson.h>
#include <string.h>

#include "cli.h"

/* The size of the UTF-8 character at @at if a terminal would act on it, or else 0. */
static size_t unicode_control_size(const unsigned char *at)
{
	/* U+0080 to U+009F, the C1 controls */
	if (at[0] == 0xc2 && at[1] < 0xa0)
		return 2;
	/* U+2028 to U+202E: line separators, and the embeddings and overrides of direction */
	if (at[0] == 0xe2 && at[1] == 0x80 && at[2] >= 0xa8 && at[2] <= 0xae)
		return 3;
	/* U+2066 to U+2069, the isolates of direction */
	if (at[0] == 0xe2 && at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9)
		return 3;
	return 0;
}

bool has_unicode_controls(const char *text)
{
	for (; (text = strpbrk(text, "\xc2\xe2")); text++)
		if (unicode_control_size((const unsigned char *)text))
			return true;
	return false;
}

static bool is_utf8(const char *text)
{
	json_t *string = json_string(text);
	bool is_valid = string;

	json_decref(string);
	return is_valid;
}

char *make_printable(char *text)
{
	bool is_ascii = true, is_valid;

	for (unsigned char *at = (unsigned char *)text; *at; at++) {
		if ((*at < ' ' && *at != '\t') || *at == 0x7f)
			*at = '?';
		is_ascii &= *at < 0x80;
	}
	if (is_ascii)
		return text;

	is_valid = is_utf8(text);
	for (unsigned char *at = (unsigned char *)text; *at; at++)
		memset(at, '?', is_valid ? unicode_control_size(at) : *at >= 0x80);
	return text;
}

char *printable(const char *text)
{
	return make_printable(must(strdup(text)));
}

char *vsentence(const char *format, va_list args)
{
	char *text;

	return must(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *sentence(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = vsentence(format, args);
	va_end(args);
	return text;
}

void print_line(FILE *file, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = vsentence(format, args);
	va_end(args);
	fprintf(file, "%s\n", make_printable(text));
	free(text);
}

void vprint_message(int error, const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	fprintf(stderr, "%s: %s%s%s\n", program_invocation_short_name,
		text ? make_printable(text) : "out of memory", error ? ": " : "",
		error ? strerror(error) : "");
	free(text);
}

void print_message(int error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vprint_message(error, format, args);
	va_end(args);
}
