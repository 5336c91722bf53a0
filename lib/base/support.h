/* SPDX-License-Identifier: MIT */
/* What every part of the library uses. */
#ifndef TALLY_SUPPORT_H
#define TALLY_SUPPORT_H

#include <errno.h>
#include <gputally.h>
#include <sys/param.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define NSEC_PER_SEC		1000000000ULL
#define NSEC_PER_MSEC		1000000ULL
#define MSEC_PER_SEC		1000
#define BLANKS			" \t"

__attribute__((format(printf, 2, 3)))
void tally_explain(struct gputally_error *error, const char *format, ...);

/* Macros, so that static analysis sees the result. @code is a positive errno. */
#define tally_fail(error, code, ...)	(tally_explain(error, __VA_ARGS__), -(code))
#define tally_no_memory(error)		tally_fail(error, ENOMEM, "out of memory")

/* Fails with the current errno, and adds its text to the message. */
#define tally_fail_errno(error, format, ...) \
	tally_fail(error, errno > 0 ? errno : EIO, format ": %m", ##__VA_ARGS__)

int tally_copy_options(void *to, size_t size, const void *from, struct gputally_error *error);
void *tally_append(void *array_pointer, size_t *count, size_t element_size);
int tally_copy_text(const char *text, size_t size, char **copy, size_t *bad_offset);
bool tally_is_line(const char *text);
char *tally_next_line(char **rest);
uint64_t tally_now_ns(void);

/* @value * @times / @over, without overflowing on the way. */
static inline uint64_t tally_scale(uint64_t value, uint64_t times, uint64_t over)
{
	return value / over * times + value % over * times / over;
}

#endif
