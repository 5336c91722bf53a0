// SPDX-License-Identifier: MIT
/* Finding a CSV file's header and separator, and reading its rows one at a time. */
#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "dispatches.h"
#include "import/import.h"

#define HEAD_SIZE	(64 << 10)	/* in which a header must show one of its names */
#define MAX_ROW_MIB	4
#define MAX_COLUMNS	16384
#define SEPARATORS	",;\t|"
#define FILLERS		" _-\"\xef\xbb\xbf"

struct row_reader {
	struct sheet *sheet;
	row_visitor visit;
	void *context;
	size_t count;	/* of the row's cells so far */
	size_t bytes;
};

static bool is_same_name(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, FILLERS);
		b += strspn(b, FILLERS);
		if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return !*a && !*b;
	}
}

int role_of(const struct column_role *roles, const char *name)
{
	/* Cells of every row come here, and their first letter rules out nearly all. */
	int initial = tolower((unsigned char)name[strspn(name, FILLERS)]);

	for (; roles->name; roles++)
		if (tolower((unsigned char)*roles->name) == initial &&
		    is_same_name(roles->name, name))
			return roles->role;
	return -1;
}

/* The separator that makes a header of the line, or 0. */
static char separator_of(const char *line, size_t length, const struct column_role *roles)
{
	for (const char *separator = SEPARATORS; *separator; separator++) {
		char *copy = must(strndup(line, length)), *rest = copy, *cell;
		size_t filled = 0, known = 0;

		while ((cell = strsep(&rest, (char []){ *separator, '\0' }))) {
			filled += !is_same_name(cell, "");
			known += role_of(roles, cell) >= 0;
		}
		free(copy);
		if (known && filled > 1)
			return *separator;
	}
	return 0;
}

static bool find_header(struct sheet *sheet, const char *head, const struct column_role *roles)
{
	const char *line = head + byte_order_mark_size(head);

	for (sheet->header_line = 1; *line; line++) {
		size_t length = strcspn(line, "\r\n");

		sheet->header_offset = line - head;
		sheet->separator = separator_of(line, length, roles);
		line += length;
		if (sheet->separator || !*line)
			break;
		sheet->header_line += ends_line(line);
	}
	return sheet->separator;
}

bool has_header(FILE *file, const struct column_role *roles)
{
	char head[HEAD_SIZE + 1] = "";

	return !fseek(file, 0, SEEK_SET) && fread(head, 1, HEAD_SIZE, file) &&
	       find_header(&(struct sheet){}, head, roles);
}

/* The rows are read more than once, which a pipe does not allow. */
static FILE *open_seekable(const char *path)
{
	FILE *file = open_input(path), *copy;
	char block[BUFSIZ];
	size_t size;

	if (!ftell(file))
		return file;
	copy = tmpfile();
	while (copy && !ferror(copy) && (size = fread(block, 1, sizeof(block), file)))
		fwrite(block, 1, size, copy);
	if (!copy || ferror(file) || ferror(copy) || fseek(copy, 0, SEEK_SET))
		err(1, "copying %s to a temporary file", path);
	fclose(file);
	return copy;
}

static void add_cell(void *text, size_t size, void *context)
{
	struct row_reader *reader = context;
	struct sheet *sheet = reader->sheet;
	const char *cell = text ?: "";

	if (reader->count == MAX_COLUMNS)
		fail_in(sheet, "a row has at most %d cells", MAX_COLUMNS);
	sheet->cells[reader->count++] = must(strdup(cell + byte_order_mark_size(cell)));
}

static void take_header(struct sheet *sheet, size_t width)
{
	sheet->width = width;
	sheet->header = must(calloc(width + 1, sizeof(*sheet->header)));
	for (size_t i = 0; i < width; i++)
		sheet->header[i] = must(strdup(sheet->cells[i]));
}

static bool repeats_header(const struct sheet *sheet)
{
	for (size_t i = 0; i < sheet->width; i++)
		if (strcmp(sheet->cells[i], sheet->header[i]) != 0)
			return false;
	return true;
}

static void end_row(int terminator, void *context)
{
	struct row_reader *reader = context;
	struct sheet *sheet = reader->sheet;
	size_t filled = reader->count;

	while (filled && !*sheet->cells[filled - 1])
		filled--;
	if (!sheet->header)
		take_header(sheet, filled);
	if (filled && (reader->count < sheet->width || filled > sheet->width))
		fail_in(sheet, "the row has %zu cells, and the header on line %zu has %zu",
			reader->count, sheet->header_line, sheet->width);
	if (filled && !repeats_header(sheet) && reader->visit)
		reader->visit(sheet, reader->context);
	while (reader->count)
		free(sheet->cells[--reader->count]);
	reader->bytes = 0;
}

/* A line at a time, so that messages can name it. Without a visitor, only the header. */
void sheet_read(struct sheet *sheet, row_visitor visit, void *context)
{
	struct row_reader reader = { sheet, visit, context };
	struct csv_parser parser;
	int last = 0, byte = 0;

	if (fseek(sheet->file, sheet->header_offset, SEEK_SET))
		err(1, "%s", sheet->path);
	csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
	csv_set_delim(&parser, sheet->separator);
	sheet->line = sheet->header_line;
	while (byte != EOF && (visit || !sheet->header)) {
		char piece[BUFSIZ];
		size_t size = 0;

		while (size < sizeof(piece) && (byte = getc_unlocked(sheet->file)) != EOF) {
			piece[size++] = (char)byte;
			if (byte == '\n' || byte == '\r')
				break;
		}
		check_text(sheet->path, piece, size);
		reader.bytes += size;
		if (reader.bytes > MAX_ROW_MIB << 20)
			fail_in(sheet, "a row has at most %d MiB: is a closing quote missing?",
				MAX_ROW_MIB);
		if (csv_parse(&parser, piece, size, add_cell, end_row, &reader) != size)
			fail_in(sheet, "a quote is out of place: inside quotes, write it twice");
		sheet->line += byte == '\r' || (byte == '\n' && (last != '\r' || size > 1));
		last = byte;
	}
	if (ferror(sheet->file))
		err(1, "%s", sheet->path);
	if (csv_fini(&parser, add_cell, end_row, &reader))
		fail_in(sheet, "the file ends inside quotes");
	csv_free(&parser);
}

void sheet_open(struct sheet *sheet, const char *path, const struct column_role *roles,
		const char *kind)
{
	char head[HEAD_SIZE + 1] = "";

	*sheet = (struct sheet){ path, open_seekable(path) };
	check_text(path, head, fread(head, 1, HEAD_SIZE, sheet->file));
	if (ferror(sheet->file))
		err(1, "%s", path);
	if (!find_header(sheet, head, roles))
		errx(1, "%s is not %s: it has no header with a column such as %s or %s", path, kind,
		     roles[0].name, roles[1].name);
	sheet->cells = must(calloc(MAX_COLUMNS, sizeof(*sheet->cells)));
	sheet_read(sheet, NULL, NULL);
}

void sheet_close(struct sheet *sheet)
{
	while (sheet->width)
		free(sheet->header[--sheet->width]);
	free(sheet->header);
	free(sheet->cells);
	fclose(sheet->file);
}
