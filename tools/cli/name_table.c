// SPDX-License-Identifier: MIT
/* Numbering strings. A table of a million short names takes about 50 MiB. */
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "name_table.h"

/* FNV-1a, with the high bits folded into the low ones that choose a slot. */
uint64_t hash_text(uint64_t seed, const char *text)
{
	uint64_t hash = (seed ^ 0xcbf29ce484222325) * 0x100000001b3;

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
	return hash ^ hash >> 32;
}

/* The capacity is not stored: it doubles whenever the count reaches a power of two. */
void *with_room(void *array, size_t count, size_t element_size)
{
	if (count & (count - 1))
		return array;
	return must(reallocarray(array, 2 * count + 2, element_size));
}

/* The slot that has @name, or else the free slot where it belongs. */
static uint32_t *slot_of(const struct name_table *table, const char *name)
{
	for (uint64_t at = hash_text(0, name);; at++) {
		uint32_t *slot = &table->slots[at & (table->slot_count - 1)];

		if (!*slot || !strcmp(table->names[*slot - 1], name))
			return slot;
	}
}

size_t find_name(const struct name_table *table, const char *name)
{
	uint32_t number = table->count ? *slot_of(table, name) : 0;

	return number ? number - 1 : NOT_FOUND;
}

static void grow_slots(struct name_table *table)
{
	free(table->slots);
	table->slot_count = 2 * table->slot_count ?: 16;
	table->slots = must(calloc(table->slot_count, sizeof(*table->slots)));
	for (size_t i = 0; i < table->count; i++)
		*slot_of(table, table->names[i]) = i + 1;
}

/* Returns the number of @name, whether or not it is new. */
size_t add_name(struct name_table *table, const char *name)
{
	uint32_t *slot;

	if (2 * table->count >= table->slot_count)
		grow_slots(table);
	slot = slot_of(table, name);
	if (!*slot) {
		table->names = with_room(table->names, table->count, sizeof(*table->names));
		table->names[table->count++] = must(strdup(name));
		table->names[table->count] = NULL;
		*slot = table->count;
	}
	return *slot - 1;
}

void free_names(struct name_table *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->names[i]);
	free(table->names);
	free(table->slots);
	*table = (struct name_table){};
}
