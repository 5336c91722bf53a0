/* SPDX-License-Identifier: MIT */
/* Strings, numbered from 0 in the order in which they were first added. A zeroed table is empty. */
#ifndef NAME_TABLE_H
#define NAME_TABLE_H

#include <stddef.h>
#include <stdint.h>

#define NOT_FOUND	SIZE_MAX

struct name_table {
	char **names;	/* ends with NULL, once there is a name */
	size_t count;
	uint32_t *slots;	/* a hash table of numbers plus one */
	size_t slot_count;
};

uint64_t hash_text(uint64_t seed, const char *text);
/* Returns NOT_FOUND if the table lacks @name. */
size_t find_name(const struct name_table *table, const char *name);
size_t add_name(struct name_table *table, const char *name);
void free_names(struct name_table *table);
/* Returns @array, which has @count elements, with room for one more. */
void *with_room(void *array, size_t count, size_t element_size);

#endif
