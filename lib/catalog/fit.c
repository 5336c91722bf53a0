// SPDX-License-Identifier: MIT
/* What a set means for one GPU: whether it fits, which metrics exist, which registers to write. */
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "catalog/expr/program.h"
#include "gpu/format.h"
#include "gpu/intel.h"

static bool list_has(const char *list, const char *word)
{
	while (word && *list) {
		size_t length = strcspn(list, SEPARATORS);

		if (length == strlen(word) && !strncasecmp(list, word, length))
			return true;
		list += length + !!list[length];
	}
	return false;
}

/*
 * Further names that a set may have for a target's chip. Older recordings call Arrow Lake by
 * Meteor Lake's names, so there Arrow Lake's also need one of @pci_ids, if the target has an id.
 */
static const struct {
	char name[8], chips[16], pci_ids[32];
} aliases[] = {
	{ "tgl", "tglgt1 tglgt2" },				/* gputop */
	{ "arlgt1", "mtlgt2", "8086:7d41 8086:7d67 8086:b640" },	/* Mesa */
	{ "arlgt2", "mtlgt3", "8086:7d51 8086:7dd1" },		/* Mesa */
};

static bool names_chip(const char *list, const struct gputally_target *target)
{
	const char *chip = gputally_target_get(target, "chip");
	const struct intel_chip *intel = tally_intel_chip_named(chip);
	/* A target that was made from a chip's name stands for every model of that chip. */
	bool is_any_model = list_has("name", gputally_target_get(target, "source"));
	const char *pci_id = is_any_model ? NULL : gputally_target_get(target, "pci_id");

	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (list_has(list, aliases[i].name) && list_has(aliases[i].chips, chip) &&
		    (!pci_id || !*aliases[i].pci_ids || list_has(aliases[i].pci_ids, pci_id)))
			return true;
	return list_has(list, chip) || (intel && list_has(list, intel->base)) ||
	       list_has(list, gputally_target_get(target, "family"));
}

/* Only a set with "extends" can leave its chips open. */
int tally_set_check_chip(const struct gputally_set *set, const struct gputally_target *target,
			 struct gputally_error *error)
{
	const char *chips = set->attributes[SET_CHIPS].text;

	if (!chips || names_chip(chips, target))
		return 0;
	return tally_fail(error, ENOTSUP, "set %s is for %s, and this GPU is a %s",
			  set->attributes[SET_NAME].text, chips,
			  gputally_target_get(target, "chip"));
}

static bool takes_format(const struct gputally_set *set, const struct report_format *format)
{
	const char *wanted = set->attributes[SET_FORMAT].text ?: "";

	return list_has(wanted, format->name) || list_has(wanted, format->name_in_xml);
}

/*
 * The unit that counts @set, which @target may lack. Intel's files say only that a set is for some
 * media unit, so the set's registers decide. Without any, it is the first of the video engines.
 */
unsigned int tally_set_unit(const struct gputally_set *set, const struct gputally_target *target)
{
	const struct intel_chip *chip = tally_intel_chip_named(gputally_target_get(target, "chip"));
	unsigned int unit = 0;

	if (!takes_format(set, tally_format(MEDIA_FORMAT)))
		return 0;
	for (size_t i = 0; !unit && i < set->write_count; i++)
		unit = tally_intel_unit_of_register(set->writes[i].offset);
	return unit ?: tally_intel_media_units(chip) > 1 ? 2 : 1;
}

/* The reports that @set gets on @target. A whole GPU's target names only its main unit's format. */
const struct report_format *tally_set_format(const struct gputally_set *set,
					     const struct gputally_target *target)
{
	if (set && gputally_target_get(target, "media_units") && tally_set_unit(set, target))
		return tally_format(MEDIA_FORMAT);
	return tally_format_of(target);
}

/* IGT's recordings of a media unit do not say which, so there only the format can be checked. */
static int check_unit(const struct gputally_set *set, const struct gputally_target *target,
		      struct gputally_error *error)
{
	const struct intel_chip *chip = tally_intel_chip_named(gputally_target_get(target, "chip"));
	const char *name = set->attributes[SET_NAME].text;
	const char *own = gputally_target_get(target, "unit");
	unsigned int unit = tally_set_unit(set, target);

	if (own && unit != tally_intel_unit_of_target(target))
		return tally_fail(error, ENOTSUP, "set %s is not for the media unit %s", name, own);
	if (unit > tally_intel_media_units(chip) && !tally_is_media_format(tally_format_of(target)))
		return tally_fail(error, ENOTSUP, "set %s is for a media unit that a %s lacks",
				  name, gputally_target_get(target, "chip"));
	return 0;
}

static int check_chip_and_format(const struct gputally_set *set,
				 const struct gputally_target *target, struct gputally_error *error)
{
	const char *name = set->attributes[SET_NAME].text;
	const char *wanted = set->attributes[SET_FORMAT].text;
	const struct report_format *format = tally_set_format(set, target);

	if (tally_set_check_chip(set, target, error) || check_unit(set, target, error))
		return -ENOTSUP;
	if (set->attributes[SET_EXTENDS].text)
		return tally_fail(error, ENOTSUP,
				  "set %s has not been joined with %s, which it extends",
				  name, set->attributes[SET_EXTENDS].text);
	if (!wanted || !format || takes_format(set, format))
		return 0;
	return tally_fail(error, ENOTSUP, "set %s needs %s reports, and this GPU writes %s", name,
			  wanted, format->name);
}

int tally_set_check_fit(const struct gputally_set *set, const struct gputally_target *target,
			struct gputally_error *error)
{
	return set ? check_chip_and_format(set, target, error) : tally_fail_null(error, "set");
}

bool gputally_set_fits(const struct gputally_set *set, const struct gputally_target *target)
{
	return !tally_set_check_fit(set, target, NULL);
}

/* Whether @set has the very name @chip among its chips. */
bool tally_set_names_chip(const struct gputally_set *set, const char *chip)
{
	return list_has(set->attributes[SET_CHIPS].text ?: "", chip);
}

static const char foreign_mux[] = {
	"the set was made for a related chip, and Intel's own library programs this one differently: metrics of the B and C counters, such as those of caches, samplers and memory, may be wrong"
};

const char *gputally_set_caveat(const struct gputally_set *set,
				const struct gputally_target *target)
{
	const struct intel_chip *chip = tally_intel_chip_named(gputally_target_get(target, "chip"));

	if (!set || !chip || !chip->has_own_mux || tally_set_names_chip(set, chip->name) ||
	    !tally_set_names_chip(set, chip->base))
		return NULL;
	for (size_t i = 0; i < set->block_count; i++)
		if (set->blocks[i].list == GPUTALLY_OA_MUX)
			return foreign_mux;
	return NULL;
}

bool gputally_metric_absent(const struct gputally_metric *metric,
			    const struct gputally_target *target)
{
	const struct attribute *when = metric ? &metric->attributes[METRIC_WHEN] : NULL;
	struct program program;
	bool absent = false;

	if (!when || !when->text)
		return false;
	if (!tally_program_init(&program, metric->set, target, NULL))
		absent = tally_node_is_false(&program, tally_compile_condition(&program, when));
	tally_program_fini(&program);
	return absent;
}

/* Blocks of one list are alternatives. As in IGT, the last whose condition holds is used. */
static int copy_list(struct program *program, uint32_t list, struct gputally_oa_write *to)
{
	const struct gputally_set *set = program->set;
	bool has_list = false;

	for (size_t i = set->block_count; i--;) {
		const struct register_block *block = &set->blocks[i];
		int node;

		if (block->list != list)
			continue;
		has_list = true;
		node = tally_compile_condition(program, &block->when);
		if (node < 0)
			return node;
		if (program->nodes[node].op == OP_NA)
			return tally_fail(program->error, ENODATA, "the registers of set %s: %s",
					  set->attributes[SET_NAME].text,
					  program->nodes[node].reason);
		if (tally_node_is_false(program, node))
			continue;
		for (size_t n = 0; n < block->count; n++)
			to[n] = set->writes[block->first + n];
		return (int)block->count;
	}
	if (has_list)
		return tally_fail(program->error, ENOTSUP,
				  "set %s has no register list whose \"when\" holds on this GPU",
				  set->attributes[SET_NAME].text);
	return 0;
}

int gputally_set_writes(const struct gputally_set *set, const struct gputally_target *target,
			struct gputally_oa_write **writes, struct gputally_error *error)
{
	struct program program;
	int ret, count = 0;

	*writes = NULL;
	if (!set)
		return tally_fail_null(error, "set");
	*writes = calloc(set->write_count + 1, sizeof(**writes));
	if (!*writes)
		return tally_no_memory(error);

	ret = tally_program_init(&program, set, target, error);
	/* Mux, boolean, flex: the order in which the drivers load them. */
	for (uint32_t list = GPUTALLY_OA_MUX; ret >= 0 && list <= GPUTALLY_OA_FLEX; list++) {
		ret = copy_list(&program, list, *writes + count);
		count += ret;
	}
	tally_program_fini(&program);
	if (ret >= 0)
		return count;
	free(*writes);
	*writes = NULL;
	return ret;
}
