/* SPDX-License-Identifier: MIT */
/*
 * Messages, and other text that a terminal will show. Much of that text comes from
 * files that somebody else wrote, and must not be able to control the terminal.
 */
#ifndef MESSAGES_H
#define MESSAGES_H

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/*
 * Overwrites with "?" each byte of a control character other than the tab, of a
 * character that reorders or breaks lines, and of text that is not UTF-8. Returns @text.
 */
char *make_printable(char *text);
/* The same on a copy, to free(). */
char *printable(const char *text);
/* Whether @text, which is UTF-8, has such a character outside ASCII. */
bool has_unicode_controls(const char *text);

/* As sprintf() and vsprintf(), into a new string to free(). */
__attribute__((format(printf, 1, 2)))
char *sentence(const char *format, ...);
__attribute__((format(printf, 1, 0)))
char *vsentence(const char *format, va_list args);

/* As fprintf(), but makes the result printable, and then adds a newline. */
__attribute__((format(printf, 2, 3)))
void print_line(FILE *file, const char *format, ...);

/* A printable line on standard error. It ends with the text of @error, unless that is 0. */
__attribute__((format(printf, 2, 0)))
void vprint_message(int error, const char *format, va_list args);
__attribute__((format(printf, 2, 3)))
void print_message(int error, const char *format, ...);

/* These take the place of <err.h>, whose functions would print their text as it is. */
#define warnx(...)		print_message(0, __VA_ARGS__)
#define warn(...)		print_message(errno, __VA_ARGS__)
#define errx(status, ...)	(warnx(__VA_ARGS__), exit(status))
#define err(status, ...)	(warn(__VA_ARGS__), exit(status))

#endif
