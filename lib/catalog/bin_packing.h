/* SPDX-License-Identifier: MIT */
/*
 * Putting items into the fewest bins. An item needs resources, which those in one bin
 * share, and which take room in a pool. All in one bin must have a set in common.
 */
#ifndef TALLY_PACKING_H
#define TALLY_PACKING_H

#include "base/support.h"

#define MAX_POOLS	32

struct resource {
	unsigned int pool, cost;
	uint64_t key;
};

struct item {
	bool *in_set;
	size_t *needs;	/* indices of resources */
	size_t need_count;
	size_t bin;	/* the result */
};

struct packing {
	struct item *items;
	size_t item_count;
	struct resource *resources;
	size_t resource_count;
	size_t set_count;
	unsigned int room[MAX_POOLS];
};

int tally_pack(struct packing *packing);

#endif
