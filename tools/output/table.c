// SPDX-License-Identifier: MIT
/* A table that is small enough to hold, so that its columns can be sized. */
#include <csv.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"

#define MAX_COLUMNS	16
#define MAX_WIDTH	60	/* a longer cell pushes its own row out, not every row */

static size_t column_count(const struct table *table)
{
	size_t count = 0;

	while (table->columns[count])
		count++;
	return count;
}

/* Row 0 is the header. */
static const char *cell(const struct table *table, size_t row, size_t column)
{
	return row ? table->cells[(row - 1) * column_count(table) + column] :
		     table->columns[column];
}

void table_add(struct table *table, ...)
{
	size_t count = column_count(table);
	va_list cells;

	if (table->rows == table->capacity) {
		table->capacity = 2 * table->capacity + 16;
		table->cells =
			must(reallocarray(table->cells, table->capacity, count * sizeof(char *)));
	}
	va_start(cells, table);
	for (size_t i = table->rows * count; i < (table->rows + 1) * count; i++)
		table->cells[i] = must(strdup(va_arg(cells, const char *) ?: ""));
	va_end(cells);
	table->rows++;
}

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->rows * column_count(table); i++)
		free(table->cells[i]);
	free(table->cells);
}

/* 0 for a column that is empty all the way down, which is not shown. */
static int column_width(const struct table *table, size_t column)
{
	size_t width = 0;

	for (size_t row = 1; row <= table->rows; row++)
		if (strlen(cell(table, row, column)) > width)
			width = strlen(cell(table, row, column));
	if (width && width < strlen(table->columns[column]))
		width = strlen(table->columns[column]);
	return width < MAX_WIDTH ? (int)width : MAX_WIDTH;
}

void table_print(const struct table *table)
{
	int widths[MAX_COLUMNS] = {};

	for (size_t column = 0; table->columns[column]; column++)
		widths[column] = column_width(table, column);

	for (size_t row = 0; table->rows && row <= table->rows; row++) {
		int blanks = 0;	/* owed, so that no line ends in them */

		for (size_t column = 0; table->columns[column]; column++) {
			const char *text = cell(table, row, column);
			int spare = widths[column] - (int)strnlen(text, widths[column]);
			bool right = table->numeric >> column & 1;

			if (!widths[column])
				continue;
			blanks += right ? spare : 0;
			if (*text) {
				printf("%*s%s", blanks, "", text);
				blanks = 0;
			}
			blanks += 2 + (right ? 0 : spare);
		}
		putchar('\n');
	}
}

static void print_csv_text(const char *text)
{
	char *guarded;

	/* A spreadsheet would run these as formulas. */
	if (asprintf(&guarded, "%s%s", *text && strchr("=+-@", *text) ? "'" : "", text) < 0)
		must(NULL);
	if (strpbrk(guarded, ",\"\t"))
		csv_fwrite(stdout, guarded, strlen(guarded));
	else
		fputs(guarded, stdout);
	free(guarded);
}

void table_print_csv(const struct table *table)
{
	for (size_t row = 0; row <= table->rows; row++) {
		for (size_t column = 0; table->columns[column]; column++) {
			if (table->numeric >> column & 1)
				fputs(cell(table, row, column), stdout);
			else
				print_csv_text(cell(table, row, column));
			putchar(table->columns[column + 1] ? ',' : '\n');
		}
	}
}

/* An object for each row, of strings and nulls. */
json_t *table_to_json(const struct table *table)
{
	json_t *rows = json_array();

	for (size_t row = 1; row <= table->rows; row++) {
		json_t *object = json_object();

		for (size_t column = 0; table->columns[column]; column++) {
			const char *text = cell(table, row, column);

			json_object_set_new(object, table->columns[column],
					    *text ? json_string(text) : json_null());
		}
		json_array_append_new(rows, object);
	}
	return rows;
}
