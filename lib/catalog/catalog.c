// SPDX-License-Identifier: MIT
/* Looking things up in a catalog. */
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "gpu/intel.h"

const char *const tally_set_keys[SET_KEYS] = {
	"name", "title", "description", "chips", "format", "guid", "extends",
};

const char *const tally_metric_keys[METRIC_KEYS] = {
	"name", "title", "description", "group", "unit", "kind", "usage", "block", "type", "value",
	"max", "when",
};

struct gputally_catalog *gputally_catalog_new(void)
{
	return calloc(1, sizeof(struct gputally_catalog));
}

void tally_catalog_truncate(struct gputally_catalog *catalog, size_t set_count)
{
	while (catalog->set_count > set_count) {
		struct gputally_set *set = catalog->sets[--catalog->set_count];

		if (!set)
			continue;
		free(set->writes);
		free(set->blocks);
		free(set->by_name);
		free(set->metrics);
		free(set);
	}
}

void gputally_catalog_free(struct gputally_catalog *catalog)
{
	if (!catalog)
		return;
	tally_catalog_truncate(catalog, 0);
	for (size_t i = 0; i < catalog->text_count; i++)
		free(catalog->texts[i]);
	free(catalog->texts);
	free(catalog->sets);
	free(catalog);
}

const struct gputally_set *gputally_catalog_set(const struct gputally_catalog *catalog,
						size_t index)
{
	return index < catalog->set_count ? catalog->sets[index] : NULL;
}

const struct gputally_set *gputally_catalog_find(const struct gputally_catalog *catalog,
						 const struct gputally_target *target,
						 const char *name)
{
	const struct intel_chip *chip = tally_intel_chip_named(gputally_target_get(target, "chip"));
	const struct gputally_set *of_base = NULL;

	for (size_t i = 0; i < catalog->set_count; i++) {
		const struct gputally_set *set = catalog->sets[i];

		if (strcasecmp(set->attributes[SET_NAME].text, name) != 0 ||
		    !gputally_set_fits(set, target))
			continue;
		/* A variant of a chip takes its base's set only if it has none of its own. */
		if (!chip || tally_set_names_chip(set, chip->name) ||
		    !tally_set_names_chip(set, chip->base))
			return set;
		of_base = of_base ?: set;
	}
	return of_base;
}

/* The index of @key in @keys, in any letter case, or -1. */
int tally_find_key(const char *const *keys, int count, const char *key)
{
	while (count--)
		if (!strcasecmp(keys[count], key))
			break;
	return count;
}

/* Copies the next name of *@list. False at the end. */
bool tally_next_name(const char **list, char name[MAX_NAME_LENGTH + 1])
{
	size_t length;

	*list += strspn(*list, SEPARATORS);
	length = strcspn(*list, SEPARATORS);
	/* A name that is too long gets "...", so that it cannot match a shorter name. */
	snprintf(name, MAX_NAME_LENGTH + 1, length > MAX_NAME_LENGTH ? "%.*s..." : "%.*s",
		 length > MAX_NAME_LENGTH ? MAX_NAME_LENGTH / 2 : (int)length, *list);
	*list += length;
	return length;
}

const char *gputally_set_get(const struct gputally_set *set, const char *key)
{
	int index = tally_find_key(tally_set_keys, SET_KEYS, key);

	return !set || index < 0 ? NULL : set->attributes[index].text;
}

const char *gputally_metric_get(const struct gputally_metric *metric, const char *key)
{
	int index = tally_find_key(tally_metric_keys, METRIC_KEYS, key);

	return !metric || index < 0 ? NULL : metric->attributes[index].text;
}

const struct gputally_metric *gputally_set_metric(const struct gputally_set *set, size_t index)
{
	return set && index < set->metric_count ? &set->metrics[index] : NULL;
}

/* Vendors have names that differ in case alone, so an exact match wins. */
const struct gputally_metric *tally_set_lookup(const struct gputally_set *set, const char *name,
					       size_t length)
{
	const struct gputally_metric *found = NULL;
	size_t low = 0, high = set->metric_count;

	while (low < high) {
		size_t middle = (low + high) / 2;
		const char *candidate = set->by_name[middle]->attributes[METRIC_NAME].text;

		if (strncasecmp(candidate, name, length) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < set->metric_count; low++) {
		const char *candidate = set->by_name[low]->attributes[METRIC_NAME].text;

		if (strncasecmp(candidate, name, length) != 0 || candidate[length])
			break;
		if (!found || !strncmp(candidate, name, length))
			found = set->by_name[low];
	}
	return found;
}

const struct gputally_metric *gputally_set_find(const struct gputally_set *set, const char *name)
{
	return set ? tally_set_lookup(set, name, strlen(name)) : NULL;
}
