// SPDX-License-Identifier: MIT
/* Finding a CSV file's header and separator, and reading its rows one at a time. */
#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "import/import.h"
#include "readers.h"

#define MAX_ROW_MIB	4
#define MAX_COLUMNS	16384
#define SEPARATORS	",;\t|"
#define FILLERS		" _-\"\xef\xbb\xbf"

struct row_reader {
	struct sheet sheet;
	const struct sheet_format *format;
	void *context;
	struct csv_parser parser;
	char last_byte;

	/* Of the current row so far: */
	size_t count, bytes;
	char *text_end;
	char *cells[MAX_COLUMNS];
	char text[(MAX_ROW_MIB << 20) + MAX_COLUMNS + 1];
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

/* The separator that makes the line a header of at least @least_columns, or 0. */
static char separator_of(const char *line, size_t length, const struct column_role *roles,
			 size_t least_columns)
{
	for (const char *separator = SEPARATORS; *separator; separator++) {
		char *copy = must(strndup(line, length)), *rest = copy, *cell;
		size_t filled = 0, known = 0;

		while ((cell = strsep(&rest, (char []){ *separator, '\0' }))) {
			filled += !is_same_name(cell, "");
			known += role_of(roles, cell) >= 0;
		}
		free(copy);
		if (known && filled >= least_columns)
			return *separator;
	}
	return 0;
}

static const char *find_header_of(size_t least_columns, struct sheet *sheet, const char *text,
				  const struct column_role *roles)
{
	const char *line = text + byte_order_mark_size(text);

	for (sheet->header_line = 1; *line; line++) {
		size_t length = strcspn(line, "\r\n");

		sheet->separator = separator_of(line, length, roles, least_columns);
		if (sheet->separator)
			return line;
		line += length;
		if (!*line)
			break;
		sheet->header_line += ends_line(line);
	}
	return NULL;
}

/* A single word may be a title, so it is the header only if no other line is. */
static const char *find_header(struct sheet *sheet, const char *text,
			       const struct column_role *roles)
{
	return find_header_of(2, sheet, text, roles) ?: find_header_of(1, sheet, text, roles);
}

bool has_header(const struct input *input, const struct column_role *roles)
{
	return find_header(&(struct sheet){}, input->block, roles);
}

static void add_cell(void *text, size_t size, void *context)
{
	struct row_reader *reader = context;
	const char *cell = text ?: "";

	if (reader->count == MAX_COLUMNS)
		fail_in(&reader->sheet.place, "a row has at most %d cells", MAX_COLUMNS);
	reader->cells[reader->count++] = reader->text_end;
	reader->text_end = stpcpy(reader->text_end, cell + byte_order_mark_size(cell)) + 1;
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
	struct sheet *sheet = &reader->sheet;
	size_t filled = reader->count;

	while (filled && !*sheet->cells[filled - 1])
		filled--;
	if (!sheet->header) {
		take_header(sheet, filled);
		reader->format->header(sheet, reader->context);
	}
	if (filled && (reader->count < sheet->width || filled > sheet->width))
		fail_in(&sheet->place, "the row has %zu cells, and the header on line %zu has %zu",
			reader->count, sheet->header_line, sheet->width);
	if (filled && !repeats_header(sheet))
		reader->format->row(sheet, reader->context);
	reader->count = 0;
	reader->bytes = 0;
	reader->text_end = reader->text;
}

/* libcsv gets a line at a time, so that messages can name the line. */
static void parse_text(struct row_reader *reader, const char *text)
{
	struct place *place = &reader->sheet.place;

	for (size_t size; *text; text += size) {
		char last;

		size = strcspn(text, "\r\n");
		size += !!text[size];
		last = text[size - 1];
		reader->bytes += size;
		if (reader->bytes > MAX_ROW_MIB << 20)
			fail_in(place, "a row has at most %d MiB: is a closing quote missing?",
				MAX_ROW_MIB);
		if (csv_parse(&reader->parser, text, size, add_cell, end_row, reader) != size)
			fail_in(place, "a quote is out of place: inside quotes, write it twice");
		place->line += last == '\r' ||
			       (last == '\n' && (reader->last_byte != '\r' || size > 1));
		reader->last_byte = last;
	}
}

void read_sheet(struct input *input, const struct sheet_format *format, void *context)
{
	struct row_reader *reader = must(calloc(1, sizeof(*reader)));
	struct sheet *sheet = &reader->sheet;
	const char *header = find_header(sheet, input->block, format->roles);

	check_text(input->path, input->block, input->size);
	if (!header)
		errx(1, "%s is not %s: it has no header with a column such as %s or %s",
		     input->path, format->kind, format->roles[0].name, format->roles[1].name);
	sheet->place = (struct place){ input->path, sheet->header_line };
	sheet->cells = reader->cells;
	reader->format = format;
	reader->context = context;
	reader->text_end = reader->text;
	csv_init(&reader->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
	csv_set_delim(&reader->parser, sheet->separator);

	parse_text(reader, header);
	while (input_next_block(input)) {
		if (format->max_mib && (size_t)gztell(input->stream) > format->max_mib << 20)
			fail_in(&sheet->place, "%s has at most %zu MiB", format->kind,
				format->max_mib);
		check_text(input->path, input->block, input->size);
		parse_text(reader, input->block);
	}
	/* A closing quote shows that the last cell is whole. */
	sheet->lacks_line_end = reader->last_byte != '"';
	if (csv_fini(&reader->parser, add_cell, end_row, reader))
		fail_in(&sheet->place, "the file ends inside quotes");

	csv_free(&reader->parser);
	while (sheet->width)
		free(sheet->header[--sheet->width]);
	free(sheet->header);
	free(reader);
}
