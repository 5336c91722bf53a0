// SPDX-License-Identifier: MIT
/*
 * Putting the parts of each dispatch together.
 *
 * Parts belong together if they have the same key: kernel, GPU and dispatch id. But each process
 * of a parallel job numbers its dispatches from 1, and so does each repeat of a run. Passes
 * differ in their counters, while processes and repeats do not. So among the parts of one key,
 * the first pass with each set of counters makes up one dispatch, the second another, and so on.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "store.h"

#define MAX_PASSES		250
#define PARTS_PER_RELEASE	2048

/* One of the parts of a key, while those are being sorted. */
struct member {
	uint64_t group;		/* what they are sorted by; its meaning changes from step to step */
	uint64_t first;		/* the earliest part of the same execution */
	uint64_t offset;
};

/* Pages of the mapping count as our memory once they are touched, so they are given back. */
static struct part *part_at(struct store *store, uint64_t offset)
{
	if (++store->touched % PARTS_PER_RELEASE == 0)
		madvise(store->mapped, store->spool_size, MADV_DONTNEED);
	return (struct part *)(store->mapped + offset);
}

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_members(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	return compare_numbers(a->group, b->group) ?: compare_numbers(a->first, b->first) ?:
	       compare_numbers(a->offset, b->offset);
}

static int compare_offsets(const void *a, const void *b)
{
	return compare_numbers(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* A hash of the part's counters. Hashes of several parts add up, in any order. */
static uint64_t signature_of(const struct part *part)
{
	uint64_t signature = 0;

	for (size_t i = 0; i < part->count; i++) {
		uint64_t hash = (part->counts[i].counter + 1) * 0x9e3779b97f4a7c15;

		signature += (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9;
	}
	return signature;
}

/* Changes each member's group from its execution to the set of counters of that execution. */
static void group_by_counters(struct store *store, struct member *members, size_t count)
{
	for (size_t first = 0, end; first < count; first = end) {
		uint64_t signature = 0;

		for (end = first; end < count && members[end].group == members[first].group; end++)
			signature += signature_of(part_at(store, members[end].offset));
		for (size_t i = first; i < end; i++) {
			members[i].group = signature;
			members[i].first = members[first].offset;
		}
	}
}

/* Changes each member's group to the number of earlier executions with the same counters. */
static void group_by_repeat(struct member *members, size_t count)
{
	uint64_t signature = 0, repeat = 0;

	for (size_t i = 0; i < count; i++) {
		if (!i || members[i].group != signature)
			repeat = 0;
		else if (members[i].first != members[i - 1].first)
			repeat++;
		signature = members[i].group;
		members[i].group = repeat;
	}
}

/* Makes a dispatch of each group, with its parts linked in order. */
static void link_dispatches(struct store *store, const struct member *members, size_t count)
{
	unsigned int pass = 0;

	for (size_t i = 0; i < count; i++) {
		struct part *part = part_at(store, members[i].offset);
		bool is_last = i + 1 == count || members[i + 1].group != members[i].group;

		if (!pass) {
			store->dispatches = with_room(store->dispatches, store->dispatch_count,
						      sizeof(*store->dispatches));
			store->dispatches[store->dispatch_count++] = members[i].offset;
		}
		pass += members[i].offset == members[i].first;
		if (pass > MAX_PASSES)
			fail_in(&(struct place){ store->files.names[part->file], part->line },
				"a dispatch has at most %d passes", MAX_PASSES);
		part->pass = pass;
		part->link = is_last ? 0 : members[i + 1].offset;
		pass = is_last ? 0 : pass;
	}
}

static void join_key(struct store *store, uint64_t last_part)
{
	struct member *members = NULL;
	size_t count = 0;

	for (uint64_t offset = last_part; offset; offset = part_at(store, offset)->link) {
		members = with_room(members, count, sizeof(*members));
		members[count++] = (struct member){ part_at(store, offset)->execution, 0, offset };
	}
	if (!members)
		return;
	qsort(members, count, sizeof(*members), compare_members);
	group_by_counters(store, members, count);
	qsort(members, count, sizeof(*members), compare_members);
	group_by_repeat(members, count);
	qsort(members, count, sizeof(*members), compare_members);
	link_dispatches(store, members, count);
	free(members);
}

/* The store must have a part. */
void store_join(struct store *store)
{
	void *mapped = fflush(store->spool) ? MAP_FAILED :
		       mmap(NULL, store->spool_size, PROT_READ | PROT_WRITE, MAP_SHARED,
			    fileno(store->spool), 0);

	if (mapped == MAP_FAILED)
		err(1, "keeping the counts in a temporary file");
	store->mapped = mapped;
	for (size_t key = 0; key < store->keys.count; key++)
		join_key(store, store->last_parts[key]);
	qsort(store->dispatches, store->dispatch_count, sizeof(*store->dispatches),
	      compare_offsets);
}

static void take_count(struct store *store, const struct part *part, const struct count *count)
{
	const struct place place = { store->files.names[part->file], part->line };
	const char *name = store->counters.names[count->counter];
	struct column_state *column = &store->columns[count->counter];
	uint64_t die = part->die == NO_DIE ? UINT64_MAX : 1ULL << part->die;
	double *value = &store->values[count->counter];
	uint8_t *pass = &store->passes[count->counter];

	if (!*pass || (*pass != part->pass && isnan(*value))) {
		*value = count->value;
		*pass = part->pass;
		column->file = part->file;
		column->dies = die;
	} else if (*pass != part->pass || column->file != part->file) {
		if (*value != count->value)
			note(&store->repeated, &place, name);
	} else if (column->dies & die) {
		fail_in(&place,
			"dispatch %.30s has %s twice: keep one row, or add up its instances",
			store->dispatch.id, name);
	} else if (column->flags & GPUTALLY_COLUMN_ADDS_UP) {
		*value += count->value;
		column->dies |= die;
	} else {
		/* Equal values may be one ratio for all dies, but just as well equal counts. */
		if (*value != count->value || (*value != 0 && !is_launch_property(name))) {
			note(&store->not_summable, &place, name);
			*value = NAN;
		}
		column->dies |= die;
	}
}

static void count_dies(struct store *store, size_t counter)
{
	uint64_t dies = store->columns[counter].dies;
	unsigned int count = __builtin_popcountll(dies);

	if (dies == UINT64_MAX)
		return;
	if (!store->least_dies || count < store->least_dies)
		store->least_dies = count;
	if (count > store->most_dies)
		store->most_dies = count;
}

/* A dispatch has the times of its first pass, and each counter from the first pass that has it. */
size_t store_assemble(struct store *store, size_t index)
{
	const struct part *first = part_at(store, store->dispatches[index]), *part;
	size_t counters = store->counters.count;

	store->dispatch = (struct dispatch){
		.id = strchr(store->keys.names[first->key], ' ') + 1,
		.kernel = store->kernels.names[first->kernel],
		.gpu = store->gpus.names[first->gpu],
		.start_ns = first->start_ns,
		.end_ns = first->end_ns,
	};
	memset(store->passes, 0, counters);
	for (part = first; part; part = part->link ? part_at(store, part->link) : NULL)
		for (size_t i = 0; i < part->count; i++)
			take_count(store, part, &part->counts[i]);

	for (size_t i = 0; i < counters; i++) {
		if (store->passes[i] && !isnan(store->values[i])) {
			count_dies(store, i);
		} else {
			store->values[i] = NAN;
			store->passes[i] = 0;
		}
	}
	return first->kernel;
}
