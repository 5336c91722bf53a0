/* SPDX-License-Identifier: MIT */
/*
 * Putting items (metrics) into the fewest bins (passes). An item needs resources (events), and
 * the items of one bin share the resources that they have in common. Each resource takes room in
 * a pool (a block's counters). All the items of one bin must be together in at least one set.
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
