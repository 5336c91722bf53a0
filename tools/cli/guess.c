// SPDX-License-Identifier: MIT
/* The closest of the names offered to one that was mistyped. */
#include <ctype.h>
#include <string.h>

#include "cli.h"
#include "guess.h"

static size_t edit_distance(const char *a, const char *b)
{
	size_t length = strnlen(b, NAME_SIZE - 1), row[NAME_SIZE];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t replace =
				diagonal + (tolower((unsigned char)*a) != tolower(b[j - 1]));
			size_t skip = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;

			diagonal = row[j];
			row[j] = replace < skip ? replace : skip;
		}
	}
	return row[length];
}

void offer(struct guess *guess, const char *name)
{
	size_t distance = edit_distance(guess->typed, name);

	if (distance <= 1 + strlen(name) / 4 && (!guess->best || distance < guess->distance)) {
		guess->best = name;
		guess->distance = distance;
	}
}
