// SPDX-License-Identifier: MIT
/* Branch and bound. Its first answer is first-fit with the hardest items first. */
#include <stdlib.h>
#include <string.h>

#include "bin_packing.h"

/* A step looks at one set or resource. After so many, in tenths of a second, the search stops. */
#define MAX_STEPS	100000000

struct bin {
	uint16_t *users;	/* for each resource, how many items in the bin need it */
	uint16_t *objections;	/* for each set, how many items in the bin are not in it */
	unsigned int used[MAX_POOLS];
};

struct ranked {
	struct item *item;
	size_t sets, bin;
};

struct search {
	const struct packing *packing;
	struct ranked *order;
	struct bin *bins;
	size_t best, least, steps;
};

enum fit { TOO_MUCH, FITS, FREE };

/* Puts @item into @bin, even if it does not fit. FREE means that it took nothing new there. */
static enum fit add(struct search *search, struct bin *bin, const struct item *item)
{
	const struct packing *packing = search->packing;
	bool changed = false, has_set = false, has_room = true;

	for (size_t set = 0; set < packing->set_count; set++) {
		if (!item->in_set[set])
			changed |= !bin->objections[set]++;
		has_set |= !bin->objections[set];
	}
	for (size_t i = 0; i < item->need_count; i++) {
		const struct resource *resource = &packing->resources[item->needs[i]];

		if (bin->users[item->needs[i]]++)
			continue;
		changed = true;
		bin->used[resource->pool] += resource->cost;
		has_room &= bin->used[resource->pool] <= packing->room[resource->pool];
	}
	search->steps += 2 * (packing->set_count + item->need_count) + 8;
	return !has_set || !has_room ? TOO_MUCH : changed ? FITS : FREE;
}

static void take_out(const struct packing *packing, struct bin *bin, const struct item *item)
{
	for (size_t set = 0; set < packing->set_count; set++)
		bin->objections[set] -= !item->in_set[set];
	for (size_t i = 0; i < item->need_count; i++)
		if (!--bin->users[item->needs[i]])
			bin->used[packing->resources[item->needs[i]].pool] -=
				packing->resources[item->needs[i]].cost;
}

/* The first of the @open bins that takes @item for free, which is the best place; else @open. */
static size_t free_place(struct search *search, const struct item *item, size_t open)
{
	for (size_t i = 0; i < open; i++) {
		enum fit fit = add(search, &search->bins[i], item);

		take_out(search->packing, &search->bins[i], item);
		if (fit == FREE)
			return i;
	}
	return open;
}

static bool is_over(const struct search *search)
{
	return search->best == search->least ||
	       (search->best != SIZE_MAX && search->steps > MAX_STEPS);
}

static void place(struct search *search, size_t next, size_t open)
{
	struct ranked *ranked = &search->order[next];
	size_t first, last;

	if (next == search->packing->item_count) {
		search->best = open;
		for (size_t i = 0; i < next; i++)
			search->order[i].item->bin = search->order[i].bin;
		return;
	}

	last = free_place(search, ranked->item, open);
	first = last < open ? last : 0;
	for (size_t i = first; i <= last && open + (i == open) < search->best && !is_over(search);
	     i++) {
		ranked->bin = i;
		if (add(search, &search->bins[i], ranked->item) != TOO_MUCH)
			place(search, next + 1, open + (i == open));
		take_out(search->packing, &search->bins[i], ranked->item);
	}
}

static int compare_hardness(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	if (a->sets != b->sets)
		return a->sets < b->sets ? -1 : 1;
	if (a->item->need_count != b->item->need_count)
		return a->item->need_count > b->item->need_count ? -1 : 1;
	return a->item < b->item ? -1 : 1;
}

static size_t least_bins(const struct packing *packing)
{
	size_t needed[MAX_POOLS] = {}, least = 1;

	for (size_t i = 0; i < packing->resource_count; i++) {
		size_t pool = packing->resources[i].pool;

		needed[pool] += packing->resources[i].cost;
		while (least * packing->room[pool] < needed[pool])
			least++;
	}
	return least;
}

/* Each item must fit a bin of its own. Returns the number of bins, or -ENOMEM. */
int tally_pack(struct packing *packing)
{
	size_t count = packing->item_count, width = packing->resource_count + packing->set_count;
	uint16_t *counts = calloc(count, width * sizeof(*counts));
	struct search search = {
		packing, calloc(count + 1, sizeof(*search.order)),
		calloc(count, sizeof(*search.bins)), SIZE_MAX, least_bins(packing),
	};

	if (counts && search.order && search.bins) {
		for (size_t i = 0; i < count; i++) {
			search.bins[i].users = counts + i * width;
			search.bins[i].objections = counts + i * width + packing->resource_count;
			search.order[i].item = &packing->items[i];
			for (size_t set = 0; set < packing->set_count; set++)
				search.order[i].sets += packing->items[i].in_set[set];
		}
		qsort(search.order, count, sizeof(*search.order), compare_hardness);
		place(&search, 0, 0);
	}
	free(search.bins);
	free(search.order);
	free(counts);
	return search.best == SIZE_MAX ? -ENOMEM : (int)search.best;
}
