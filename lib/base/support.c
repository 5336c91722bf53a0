// SPDX-License-Identifier: MIT
/* Messages, option structs, growing arrays and text. */
#include <iconv.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "support.h"

/* Keeps errno. */
void tally_explain(struct gputally_error *error, const char *format, ...)
{
	int saved = errno;
	va_list args;

	va_start(args, format);
	if (error)
		vsnprintf(error->message, sizeof(error->message), format, args);
	va_end(args);
	errno = saved;
}

/* As the kernel does: a short struct is filled with zeros, and a long one must end in them. */
int tally_copy_options(void *to, size_t size, const void *from, struct gputally_error *error)
{
	const unsigned char *bytes = from;
	size_t given;

	memset(to, 0, size);
	if (!from)
		return 0;
	given = *(const size_t *)from;
	if (given < sizeof(size_t))
		return tally_fail(error, EINVAL, "the options' size field is not set");
	for (size_t i = size; i < given; i++)
		if (bytes[i])
			return tally_fail(error, E2BIG, "an option needs a newer libgputally");
	memcpy(to, from, given < size ? given : size);
	return 0;
}

/* Adds a zeroed element to the array at *@array_pointer and returns it, or NULL. */
void *tally_append(void *array_pointer, size_t *count, size_t element_size)
{
	char *array;

	memcpy(&array, array_pointer, sizeof(array));
	/* The capacity is the next power of two, so it need not be stored. */
	if (!(*count & (*count - 1))) {
		array = reallocarray(array, *count ? 2 * *count : 1, element_size);
		if (!array)
			return NULL;
		memcpy(array_pointer, &array, sizeof(array));
	}
	return memset(array + (*count)++ * element_size, 0, element_size);
}

/* Control characters, and code points past U+10FFFF, which iconv lets through. */
static bool is_forbidden(const unsigned char *at)
{
	return (*at < ' ' && *at != '\t' && *at != '\n' && *at != '\r') || *at == 0x7f ||
	       *at > 0xf4 || (*at == 0xf4 && at[1] > 0x8f);
}

/*
 * Copies @text as a string. All text passes through here, so that no output
 * has to deal with anything but printable UTF-8: the rest gives -EILSEQ.
 */
int tally_copy_text(const char *text, size_t size, char **copy, size_t *bad_offset)
{
	iconv_t utf8 = iconv_open("UTF-8", "UTF-8");
	size_t unread = size, room = size, good = 0;
	char *from = (char *)text, *to;

	*copy = NULL;
	if ((intptr_t)utf8 == -1)
		return -ENOMEM;
	*copy = calloc(size + 1, 1);
	to = *copy;
	if (to)
		iconv(utf8, &from, &unread, &to, &room);
	iconv_close(utf8);
	if (!*copy)
		return -ENOMEM;

	while (good < size - unread && !is_forbidden((const unsigned char *)text + good))
		good++;
	if (good == size)
		return 0;
	free(*copy);
	*copy = NULL;
	*bad_offset = good;
	return -EILSEQ;
}

bool tally_is_line(const char *text)
{
	size_t bad_offset;
	char *copy;
	int ret = tally_copy_text(text, strlen(text), &copy, &bad_offset);

	free(copy);
	return !ret && !strpbrk(text, "\t\r\n");
}

/* Cuts the next line off *@rest, at LF, CRLF or CR, and trims it. NULL at the end. */
char *tally_next_line(char **rest)
{
	char *line = *rest + strspn(*rest, BLANKS);
	char *end = line + strcspn(line, "\r\n");

	if (!**rest)
		return NULL;
	*rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : !!end[0]);
	while (end > line && strchr(BLANKS, end[-1]))
		end--;
	*end = '\0';
	return line;
}

/* CLOCK_MONOTONIC, which is the clock of the module's records. */
uint64_t tally_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
