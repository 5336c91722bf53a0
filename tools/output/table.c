// SPDX-License-Identifier: MIT
/* A table that is small enough to hold in memory, so that its columns can be sized. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"

size_t table_width(const struct table *table)
{
	size_t count = 0;

	while (table->columns[count])
		count++;
	return count;
}

const char *table_cell(const struct table *table, size_t row, size_t column)
{
	return row ? table->cells[(row - 1) * table_width(table) + column] :
		     table->columns[column];
}

void table_add(struct table *table, ...)
{
	size_t count = table_width(table);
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
	for (size_t i = 0; i < table->rows * table_width(table); i++)
		free(table->cells[i]);
	free(table->cells);
}
