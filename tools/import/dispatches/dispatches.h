/* SPDX-License-Identifier: MIT */
/* Metrics from the counters that rocprofiler collected for each kernel dispatch. */
#ifndef DISPATCHES_H
#define DISPATCHES_H

#include "cli/options.h"

/* report.c */
int report_dispatches(const struct options *options);

/* sheet.c: a CSV file with a header, as a program or a spreadsheet saved it. */
struct sheet {
	const char *path;
	FILE *file;
	char separator;
	long header_offset;
	size_t header_line;
	char **header;
	size_t width;
	/* The current row, of @width cells; it ends on @line. */
	char **cells;
	size_t line;
};

/* The name of a column, and what it is to its reader. A list ends with a NULL name. */
struct column_role {
	const char *name;
	int role;
};

typedef void (*row_visitor)(const struct sheet *sheet, void *context);

#define fail_in(sheet, format, ...) \
	errx(1, "%s:%zu: " format, (sheet)->path, (sheet)->line, ##__VA_ARGS__)

/* -1 if @roles lacks the name. Letter case, blanks, - and _ do not count. */
int role_of(const struct column_role *roles, const char *name);
/* The header is the first line with one of @roles. Exits without one; @kind is for that message. */
void sheet_open(struct sheet *sheet, const char *path, const struct column_role *roles,
		const char *kind);
bool has_header(FILE *file, const struct column_role *roles);
/* Visits every row from the start, but for empty ones and repeats of the header. */
void sheet_read(struct sheet *sheet, row_visitor visit, void *context);
void sheet_close(struct sheet *sheet);

/* number.c */
struct number {
	enum { NUMBER_VALID, NUMBER_GAP, NUMBER_TEXT, NUMBER_GROUPED } kind;
	long double value;	/* NAN unless it is valid */
	bool is_rounded;	/* its exponent stands for digits that are not there */
	char mark;		/* the decimal point or comma, or 0 */
	bool is_ambiguous;	/* the mark could as well set off thousands */
};

struct number parse_number(const char *text);

/* sysinfo.c */
struct gputally_target *read_sysinfo(const char *path);

/* counters.c: the counters of each dispatch, from any version of rocprofiler's files. */
struct counter_file;
struct dispatch;

/* @values has a number or NAN for each of the file's counters. */
typedef void (*dispatch_visitor)(const struct dispatch *dispatch, const double *values,
				 void *context);

bool is_counter_file(FILE *file);
/* Reads all of it once, so that it exits on a bad file before anything is printed. */
struct counter_file *counter_file_open(const char *path);
/* Ends with NULL. */
const char *const *counter_file_names(const struct counter_file *file);
void counter_file_read(struct counter_file *file, dispatch_visitor visit, void *context);
void counter_file_close(struct counter_file *file);

#endif
