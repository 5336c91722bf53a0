// SPDX-License-Identifier: MIT
/*
 * From metrics to passes. On Intel a pass is a set; on AMD it is as many events as the
 * blocks have counters. A metric is one item, so its inputs are never divided.
 */
#include <stdlib.h>
#include <string.h>

#include "bin_packing.h"
#include "catalog.h"
#include "gpu/amd.h"
#include "gpu/format.h"

#define MAX_NAMES	4096

struct planner {
	const struct gputally_target *target;
	struct gputally_error *error;
	const struct gputally_set **sets;
	char (*names)[MAX_NAME_LENGTH + 1];
	struct packing packing;
};

static int add_set(struct planner *planner, const struct gputally_set *set)
{
	const struct gputally_set **slot = tally_append(&planner->sets, &planner->packing.set_count,
							sizeof(struct gputally_set *));

	if (!slot)
		return tally_no_memory(planner->error);
	*slot = set;
	return 0;
}

static int add_sets(struct planner *planner, const struct gputally_catalog *catalog,
		    const struct gputally_set *only)
{
	int ret = 0;

	if (only || !catalog)
		return tally_set_check_fit(only, planner->target, planner->error) ?:
		       add_set(planner, only);
	for (size_t i = 0; !ret && i < catalog->set_count; i++)
		if (gputally_set_fits(catalog->sets[i], planner->target))
			ret = add_set(planner, catalog->sets[i]);
	return ret;
}

static int add_name(struct planner *planner, const char *name)
{
	size_t *count = &planner->packing.item_count;
	char *slot;

	for (size_t i = 0; i < *count; i++)
		if (!strcmp(planner->names[i], name))
			return 0;
	if (*count == MAX_NAMES)
		return tally_fail(planner->error, E2BIG, "a plan has at most %d metrics",
				  MAX_NAMES);
	slot = tally_append(&planner->names, count, sizeof(*planner->names));
	if (!slot)
		return tally_no_memory(planner->error);
	snprintf(slot, sizeof(*planner->names), "%s", name);
	return 0;
}

static int add_names(struct planner *planner, const struct gputally_set *set, const char *metrics)
{
	char name[MAX_NAME_LENGTH + 1];
	int ret = 0;

	while (metrics && !ret && tally_next_name(&metrics, name))
		ret = add_name(planner, name);
	for (size_t i = 0; !metrics && set && !ret && i < set->metric_count; i++)
		if (!gputally_metric_absent(&set->metrics[i], planner->target))
			ret = add_name(planner, set->metrics[i].attributes[METRIC_NAME].text);
	if (!ret && !planner->packing.item_count)
		return tally_fail(planner->error, ENOENT, "there is no metric to plan for");
	return ret;
}

/* How well a set serves a name. A media set's GpuCoreClocks is not what the name usually means. */
enum merit { LACKS_NAME, IS_ABSENT, ON_MEDIA_UNIT, SERVES };

static enum merit merit(const struct planner *planner, const struct gputally_set *set,
			const char *name)
{
	enum merit best = tally_set_unit(set, planner->target) ? ON_MEDIA_UNIT : SERVES;
	const struct gputally_metric *metric = tally_set_lookup(set, name, strcspn(name, "["));
	char stem[MAX_NAME_LENGTH + 1];

	snprintf(stem, sizeof(stem), "%.*s", (int)strcspn(name, "["), name);
	if (strchr(name, ':'))
		return tally_is_amd(planner->target) ? best : LACKS_NAME;
	if (strchr(name, '[') && tally_is_bank(stem))
		return best;
	if (!metric)
		return LACKS_NAME;
	return gputally_metric_absent(metric, planner->target) ? IS_ABSENT : best;
}

static int find_sets(struct planner *planner, struct item *item, const char *name)
{
	size_t count = planner->packing.set_count;

	item->in_set = calloc(count + 1, sizeof(*item->in_set));
	if (!item->in_set)
		return tally_no_memory(planner->error);
	for (enum merit wanted = SERVES; wanted != LACKS_NAME; wanted--) {
		for (size_t i = 0; i < count; i++)
			item->in_set[i] = merit(planner, planner->sets[i], name) == wanted;
		if (memchr(item->in_set, true, count))
			return 0;
	}
	return tally_fail(planner->error, ENOENT, "no set for a %s has a metric %s",
			  gputally_target_get(planner->target, "chip"), name);
}

/* The first set that has every item of @bin (SIZE_MAX: of all bins), or else the set count. */
static size_t common_set(const struct packing *packing, size_t bin)
{
	size_t set = 0, i = 0;

	while (set < packing->set_count && i < packing->item_count) {
		if ((bin == SIZE_MAX || packing->items[i].bin == bin) &&
		    !packing->items[i].in_set[set]) {
			set++;
			i = 0;
		} else {
			i++;
		}
	}
	return set;
}

static int add_need(struct planner *planner, struct item *item, struct resource resource)
{
	struct packing *packing = &planner->packing;
	size_t *need = tally_append(&item->needs, &item->need_count, sizeof(*need));

	if (!need)
		return tally_no_memory(planner->error);
	while (*need < packing->resource_count && (packing->resources[*need].key != resource.key ||
						   packing->resources[*need].pool != resource.pool))
		++*need;
	if (*need == packing->resource_count &&
	    !tally_append(&packing->resources, &packing->resource_count, sizeof(resource)))
		return tally_no_memory(planner->error);
	packing->resources[*need] = resource;
	return 0;
}

/*
 * Finds the events of an AMD metric. Two sets may give one name different events, so the item is
 * first tied to one set: to @set, or if that is the set count, to the first that has the metric.
 */
static int find_events(struct planner *planner, struct item *item, const char *name, size_t set)
{
	const struct amd_generation *generation =
		tally_amd_generation(gputally_target_get(planner->target, "chip"));
	struct packing *packing = &planner->packing;
	struct amd_events events;
	int ret;

	if (set == packing->set_count)
		set = (bool *)memchr(item->in_set, true, packing->set_count) - item->in_set;
	memset(item->in_set, false, packing->set_count);
	item->in_set[set] = true;

	ret = tally_amd_choose_events(planner->sets[set], planner->target, name, AMD_ADD_NOTHING,
				      &events, planner->error);
	for (size_t i = 0; !ret && i < events.count; i++) {
		struct resource resource = { events.list[i].block, 1, events.list[i].event };

		/* An accumulator and the event before it go together. */
		if (i + 1 < events.count && events.follows[i + 1]) {
			resource.key |= (events.list[++i].event + 1ULL) << 32;
			resource.cost++;
		}
		packing->room[resource.pool] = tally_amd_block(generation, resource.pool)->slots;
		ret = add_need(planner, item, resource);
	}
	return ret;
}

static int make_items(struct planner *planner)
{
	struct packing *packing = &planner->packing;
	size_t set;
	int ret = 0;

	packing->items = calloc(packing->item_count, sizeof(*packing->items));
	if (!packing->items)
		return tally_no_memory(planner->error);
	for (size_t i = 0; !ret && i < packing->item_count; i++)
		ret = find_sets(planner, &packing->items[i], planner->names[i]);
	if (ret || !tally_is_amd(planner->target))
		return ret;

	set = common_set(packing, SIZE_MAX);
	for (size_t i = 0; !ret && i < packing->item_count; i++)
		ret = find_events(planner, &packing->items[i], planner->names[i], set);
	return ret;
}

/* One allocation: the passes, in the order in which metrics were asked for, then their text. */
static struct gputally_pass *write_passes(const struct planner *planner, size_t count)
{
	const struct packing *packing = &planner->packing;
	struct gputally_pass *passes = malloc(count * sizeof(*passes) +
					      packing->item_count * sizeof(*planner->names));
	bool is_written[MAX_NAMES] = {};
	struct gputally_pass *pass = passes;
	char *text;

	if (!passes)
		return NULL;
	text = (char *)(passes + count);
	for (size_t first = 0; first < packing->item_count; first++) {
		size_t bin = packing->items[first].bin;

		if (is_written[bin])
			continue;
		is_written[bin] = true;
		*pass++ = (struct gputally_pass){ planner->sets[common_set(packing, bin)], text };
		for (size_t i = first; i < packing->item_count; i++)
			if (packing->items[i].bin == bin)
				text += sprintf(text, "%s%s", i > first ? "," : "",
						planner->names[i]);
		text++;
	}
	return passes;
}

int gputally_plan_passes(const struct gputally_catalog *catalog, const struct gputally_set *set,
			 const struct gputally_target *target, const char *metrics,
			 struct gputally_pass **passes, struct gputally_error *error)
{
	struct planner planner = { target, error };
	struct packing *packing = &planner.packing;
	int ret = add_sets(&planner, catalog, set) ?: add_names(&planner, set, metrics) ?:
		  make_items(&planner);

	*passes = NULL;
	if (!ret) {
		ret = tally_pack(packing);
		*passes = ret < 0 ? NULL : write_passes(&planner, ret);
		if (!*passes)
			ret = tally_no_memory(error);
	}
	for (size_t i = 0; packing->items && i < packing->item_count; i++) {
		free(packing->items[i].in_set);
		free(packing->items[i].needs);
	}
	free(packing->items);
	free(packing->resources);
	free(planner.names);
	free(planner.sets);
	return ret;
}
