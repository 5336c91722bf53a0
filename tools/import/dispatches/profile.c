// SPDX-License-Identifier: MIT
/* Opening a profile: reading its files, checking every dispatch, and finding formulas for it. */
#include <stdlib.h>
#include <string.h>

#include "dispatches.h"
#include "import/import.h"
#include "readers.h"
#include "select/select.h"

#define PROFILE_SET		"Compute"
#define MAX_LAYOUT_BYTES	(1 << 22)

#define NO_GPU \
	"no agent_info.csv or sysinfo.csv was found, so the GPU is not known: add --sysinfo FILE"
#define NO_SET \
	"no set is built in for a %s, so only the files' own columns are shown: add its counter_defs.yaml with --catalog"
#define IMPOSSIBLE_ZERO \
	"waves ran, but %s is always 0, so the GPU was not counting. From gfx11 the usual cause is the power level \"auto\": write profile_standard to power_dpm_force_performance_level, and measure again"
#define MISSING_DIES \
	"the GPU has %u dies, but a dispatch has rows for %u: its counts cover only those"

/* A layout is a byte for each counter, the pass plus one, and then one for the times. */
static size_t layout_of(struct profile *profile)
{
	const struct store *store = profile->store;
	size_t count = store->counters.count;
	char layout[MAX_COUNTERS + 2];

	for (size_t i = 0; i < count; i++)
		layout[i] = (char)(store->passes[i] + 1);
	layout[count] = store->dispatch.end_ns ? 2 : 1;
	layout[count + 1] = '\0';
	if (profile->layouts.count * (count + 16) > MAX_LAYOUT_BYTES)
		errx(1,
		     "the dispatches have more than %zu different sets of counters: report on each run alone",
		     profile->layouts.count - 1);
	return add_name(&profile->layouts, layout);
}

/* Assembles every dispatch once, so that a bad one is refused before anything is printed. */
static void survey_dispatches(struct profile *profile)
{
	struct store *store = profile->store;

	profile->facts = must(calloc(store->dispatch_count, sizeof(*profile->facts)));
	for (size_t i = 0; i < store->dispatch_count; i++) {
		profile->facts[i].kernel = store_assemble(store, i);
		profile->facts[i].layout = layout_of(profile);
		profile->has_times |= store->dispatch.end_ns;
	}
	tell(&store->repeated, "was also counted in an earlier pass, whose value is used");
	tell(&store->not_summable,
	     "is given for each die but is not known to add up, so it is n/a");
}

/* A tool that has already added up the dies leaves one row, with XCC_Index 0. */
static void warn_of_missing_dies(const struct profile *profile)
{
	const char *known = gputally_target_get(profile->target, "$XCC_NUM");
	const struct store *store = profile->store;
	unsigned int dies = known ? strtoul(known, NULL, 10) : store->most_dies;

	if (store->most_dies > 1 && store->least_dies < dies)
		warnx(MISSING_DIES, dies, store->least_dies);
}

static const struct column_state *column_named(const struct store *store, const char *name)
{
	size_t counter = find_name(&store->counters, name);

	return counter == NOT_FOUND ? NULL : &store->columns[counter];
}

static void warn_of_impossible_zeros(const struct store *store)
{
	static const char *const never_zero[] = {
		"SQ_INSTS_VALU", "SQ_WAVE_CYCLES", "SQ_BUSY_CYCLES", "GRBM_GUI_ACTIVE",
		"GRBM_COUNT", "VALUInsts", "OccupancyPercent",
	};
	const struct column_state *waves = column_named(store, "SQ_WAVES") ?:
					   column_named(store, "SQ_WAVES_sum") ?:
					   column_named(store, "Wavefronts");

	for (size_t i = 0; waves && waves->is_nonzero && i < ARRAY_SIZE(never_zero); i++) {
		const struct column_state *column = column_named(store, never_zero[i]);

		if (column && !column->is_nonzero) {
			warnx(IMPOSSIBLE_ZERO, never_zero[i]);
			return;
		}
	}
}

/* For a chip without formulas, a set that has only the time. The columns are shown as they are. */
static const struct gputally_set *set_without_formulas(struct profile *profile, const char *chip)
{
	struct gputally_error error;
	char text[256];

	if (!strcmp(chip, UNKNOWN_CHIP))
		warnx(NO_GPU " for more than the files' own columns");
	else
		warnx(NO_SET, chip);
	snprintf(text, sizeof(text),
		 "gputally-catalog 1\nset Columns\nchips: %s\n"
		 "metric GpuTime\ntitle: GPU time\nunit: ns\nkind: duration\nvalue: GPU_TIME[0]\n",
		 chip);
	if (gputally_catalog_add(profile->catalog, "built-in", text, strlen(text), &error))
		errx(1, "%s", error.message);
	return gputally_catalog_find(profile->catalog, profile->target, "Columns");
}

static const struct gputally_set *choose_set(struct profile *profile, const struct options *options)
{
	const char *chip = gputally_target_get(profile->target, "chip");
	const struct gputally_set *set;

	if (!strcmp(chip, UNKNOWN_CHIP) && (options->set || options->catalog_count))
		errx(1, NO_GPU);
	if (options->set) {
		complete_extensions(with_known_sets(profile->catalog), profile->target, NULL);
		return set_by_name(profile->catalog, profile->target, options->set);
	}
	if (!options->catalog_count) {
		add_builtin_sets(profile->catalog);
		return gputally_catalog_find(profile->catalog, profile->target, PROFILE_SET) ?:
		       set_without_formulas(profile, chip);
	}
	set = gputally_catalog_find(profile->catalog, profile->target, ROCPROFILER_SET);
	if (!set)
		errx(1, "no catalog has a set %s for %s: name another with -s", ROCPROFILER_SET,
		     chip);
	return set;
}

struct profile *profile_open(char *const *paths, const struct options *options)
{
	struct profile *profile = must(calloc(1, sizeof(*profile)));

	profile->catalog = load_catalogs(options);
	profile->store = store_new(options);
	profile->target = read_results(profile->store, paths, options);
	survey_dispatches(profile);
	warn_of_missing_dies(profile);
	warn_of_impossible_zeros(profile->store);
	profile->set = with_formulas(profile->catalog, profile->target,
				     choose_set(profile, options), options);
	return profile;
}

void profile_feed(struct profile *profile, size_t index, gputally_batch_fn on_batch, void *context)
{
	struct store *store = profile->store;
	struct gputally_error error;

	store_assemble(store, index);
	store->dispatch.is_mixed = profile->is_mixed[profile->facts[index].layout];
	if (gputally_calc_feed_row(profile->calc, store->dispatch.start_ns, store->dispatch.end_ns,
				   store->values, on_batch, context, &error))
		errx(1, "%s", error.message);
}

void profile_close(struct profile *profile)
{
	if (!profile)
		return;
	gputally_calc_free(profile->calc);
	free(profile->reach);
	free(profile->needs_time);
	free(profile->is_mixed);
	free(profile->facts);
	free_names(&profile->layouts);
	store_free(profile->store);
	gputally_target_free(profile->target);
	gputally_catalog_free(profile->catalog);
	free(profile);
}
