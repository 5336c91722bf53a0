// SPDX-License-Identifier: MIT
/* Choosing a profile's metrics, and finding out which of its dispatches can give each metric. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/guess.h"
#include "dispatches.h"
#include "select/select.h"

#define MAX_REACH_BYTES	(1 << 25)
#define ANY_PASS	0
#define PROBE_NS	10007

const char *profile_metric_name(const struct profile *profile, size_t metric)
{
	return gputally_metric_get(gputally_calc_result(profile->calc, metric)->metric, "name");
}

/* Replaces the profile's calc. Without @metrics, there may be none to calculate. */
static void make_profile_calc(struct profile *profile, const char *metrics, uint64_t calc_flags)
{
	const struct store *store = profile->store;
	uint8_t column_flags[MAX_COUNTERS];
	struct gputally_calc_options options = {
		sizeof(options), metrics, calc_flags,
		.columns = (const char *const *)store->counters.names,
		.column_flags = column_flags,
	};
	struct gputally_error error;
	int ret;

	for (size_t i = 0; i < store->counters.count; i++)
		column_flags[i] = store->columns[i].flags;
	gputally_calc_free(profile->calc);
	ret = gputally_calc_new(profile->set, profile->target, &options, &profile->calc, &error);
	if (ret && (metrics || ret != -ENOENT))
		errx(1, "%s", error.message);
	profile->metric_count = !ret;	/* a calc has at least one metric */
	while (!ret && gputally_calc_result(profile->calc, profile->metric_count))
		profile->metric_count++;
}

static void check_name(const struct profile *profile, const char *name)
{
	const struct gputally_metric *metric;
	struct guess guess = { name };

	if (find_metric(profile->set, name) || is_raw_counter(name) || !strcasecmp(name, "GpuTime"))
		return;
	for (char *const *column = profile->store->counters.names; *column; column++) {
		if (!strcasecmp(*column, name))
			return;
		offer(&guess, *column);
	}
	for (size_t i = 0; (metric = gputally_set_metric(profile->set, i)); i++)
		offer(&guess, gputally_metric_get(metric, "name"));
	errx(1, "set %s has no metric %s, and the files have no such column%s%s%s",
	     gputally_set_get(profile->set, "name"), name, guess.best ? ": did you mean " : "",
	     guess.best ?: "", guess.best ? "?" : "");
}

/* A metric X shows the columns X, X_sum and X[i]. */
static bool is_shown(const struct name_table *metrics, const char *column)
{
	size_t length = strcspn(column, "[");
	char stem[NAME_SIZE];

	if (length > strlen("_sum") && !strcmp(column + length - strlen("_sum"), "_sum"))
		length -= strlen("_sum");
	snprintf(stem, sizeof(stem), "%.*s", (int)length, column);
	return find_name(metrics, column) != NOT_FOUND || find_name(metrics, stem) != NOT_FOUND;
}

/* Returns a list to free(). */
static char *default_metrics(struct profile *profile, size_t most_columns)
{
	struct name_table metrics = {}, others = {};
	char *list = NULL;
	size_t size;
	FILE *out;

	make_profile_calc(profile, NULL, 0);
	for (size_t i = 0; i < profile->metric_count; i++)
		add_name(&metrics, profile_metric_name(profile, i));
	for (char *const *column = profile->store->counters.names; *column; column++)
		if (!is_shown(&metrics, *column))
			add_name(&others, *column);
	if (others.count > most_columns) {
		warnx("%s and %zu more columns are not shown: name them with -m%s", others.names[0],
		      others.count - 1,
		      others.count > MANY_COLUMNS ? "" :
		      ", or see them all with report --format csv");
		free_names(&others);
	}

	out = must(open_memstream(&list, &size));
	fputs(metrics.count + others.count ? "" : "GpuTime", out);
	for (size_t i = 0; i < metrics.count + others.count; i++)
		fprintf(out, "%s,",
			i < metrics.count ? metrics.names[i] : others.names[i - metrics.count]);
	free_names(&metrics);
	free_names(&others);
	return fclose(out) ? must(NULL) : list;
}

struct probe {
	struct profile *profile;
	bool *has_value;	/* for each metric */
};

static int note_values(const struct gputally_batch *batch, void *context)
{
	struct probe *probe = context;

	for (size_t i = 0; i < probe->profile->metric_count; i++)
		probe->has_value[i] |= batch->status[i][0] == GPUTALLY_STATUS_VALID;
	return 0;
}

/*
 * The library does not list a metric's counters, but it shows them: given a row with only some
 * counters, the metrics that need others have no value. This feeds made-up values for the
 * counters that @pass gave in @layout, or for all if that is NULL. The times are the first pass's.
 */
static void try_counters(struct probe *probe, const char *layout, unsigned int pass, bool is_timed)
{
	struct profile *profile = probe->profile;
	double *values = profile->store->values;

	for (size_t i = 0; i < profile->store->counters.count; i++) {
		unsigned int own = layout ? (unsigned char)layout[i] - 1 : 1;

		values[i] = own && (pass == ANY_PASS || pass == own) ? (double)(1009 + 7 * i) : NAN;
	}
	gputally_calc_feed_row(profile->calc, 0, is_timed && pass <= 1 ? PROBE_NS : 0, values,
			       note_values, probe, NULL);
}

/* A metric that has no value even with every counter is left to the library, which says why. */
static void find_reach_in(struct profile *profile, size_t index, const bool *with_everything)
{
	size_t count = profile->metric_count, counters = profile->store->counters.count;
	struct probe all = { profile, must(calloc(count, sizeof(bool))) };
	struct probe one = { profile, must(calloc(count, sizeof(bool))) };
	const char *layout = profile->layouts.names[index];
	bool is_timed = layout[counters] > 1;
	unsigned int passes = 1;

	for (size_t i = 0; i < counters; i++)
		if ((unsigned char)layout[i] - 1U > passes)
			passes = (unsigned char)layout[i] - 1;
	try_counters(&all, layout, ANY_PASS, is_timed);
	for (unsigned int pass = 1; pass <= passes; pass++)
		try_counters(&one, layout, pass, is_timed);

	for (size_t i = 0; i < count; i++) {
		enum reach reach = !with_everything[i] || one.has_value[i] ? REACH_ONE_PASS :
				   all.has_value[i] ? REACH_MIXED_PASSES : REACH_NONE;

		profile->reach[index * count + i] = reach;
		profile->is_mixed[index] |= reach == REACH_MIXED_PASSES;
	}
	free(all.has_value);
	free(one.has_value);
}

static void *renew(void *array, size_t count, size_t element_size)
{
	free(array);
	return must(calloc(count, element_size));
}

static void find_reach(struct profile *profile)
{
	size_t count = profile->metric_count, layouts = profile->layouts.count;
	struct probe timed = { profile, must(calloc(count, sizeof(bool))) };
	struct probe untimed = { profile, must(calloc(count, sizeof(bool))) };

	if (count * layouts > MAX_REACH_BYTES)
		errx(1,
		     "the dispatches have %zu different sets of counters: name fewer metrics with -m",
		     layouts);
	profile->reach = renew(profile->reach, layouts, count);
	profile->is_mixed = renew(profile->is_mixed, layouts, sizeof(bool));
	profile->needs_time = renew(profile->needs_time, count, sizeof(bool));

	try_counters(&timed, NULL, ANY_PASS, true);
	try_counters(&untimed, NULL, ANY_PASS, false);
	for (size_t i = 0; i < count; i++)
		profile->needs_time[i] = timed.has_value[i] && !untimed.has_value[i];
	for (size_t i = 0; i < layouts; i++)
		find_reach_in(profile, i, timed.has_value);
	if (gputally_calc_forget_rows(profile->calc, NULL))
		must(NULL);
	free(timed.has_value);
	free(untimed.has_value);
}

void profile_choose_metrics(struct profile *profile, const char *metrics, uint64_t calc_flags,
			    size_t most_columns)
{
	char *list = metrics ? NULL : default_metrics(profile, most_columns), name[NAME_SIZE];

	for (const char *rest = metrics; rest && next_name(&rest, name);)
		check_name(profile, name);
	make_profile_calc(profile, metrics ?: list, calc_flags);
	profile->is_default_choice = !metrics;
	find_reach(profile);
	free(list);
}
