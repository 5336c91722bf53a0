// SPDX-License-Identifier: MIT
/* From -s and -m to a set and a calc, or to a message that helps. */
#include <stdlib.h>
#include <string.h>

#include "cli/guess.h"
#include "select.h"

#define MAX_NAMES_TOLD	4

static void offer_metrics(struct guess *guess, const struct gputally_set *set)
{
	const struct gputally_metric *metric;

	for (size_t i = 0; (metric = gputally_set_metric(set, i)); i++)
		offer(guess, gputally_metric_get(metric, "name"));
}

__attribute__((noreturn))
static void fail_unknown(const char *where, const char *kind, const struct guess *guess)
{
	if (guess->best)
		errx(1, "%s has no %s %s: did you mean %s?", where, kind, guess->typed,
		     guess->best);
	errx(1, "%s has no %s %s: see \"gputally list\", and add the vendor's with --catalog",
	     where, kind, guess->typed);
}

/* Copies the next name of *@list to @name, and moves past it. Returns false at the end. */
bool next_name(const char **list, char name[NAME_SIZE])
{
	size_t length;

	*list += strspn(*list, NAME_SEPARATORS);
	length = strcspn(*list, NAME_SEPARATORS);
	snprintf(name, NAME_SIZE, "%.*s", (int)length, *list);
	*list += length;
	return length;
}

/* Whether @name is a counter such as A[7] or SQ:4. The library checks that the GPU has it. */
bool is_raw_counter(const char *name)
{
	static const char *const banks[] = { "A[", "B[", "C[", "PEC[", "PERFCNT[", "GPU_TIME[",
					     "GPU_CLOCK[" };

	for (size_t i = 0; i < ARRAY_SIZE(banks); i++)
		if (!strncasecmp(name, banks[i], strlen(banks[i])))
			return true;
	return strchr(name, ':');
}

/* As gputally_set_find(), but @name may also pick instances, as in "TCC_HIT[3]". */
const struct gputally_metric *find_metric(const struct gputally_set *set, const char *name)
{
	char stem[NAME_SIZE];

	snprintf(stem, sizeof(stem), "%.*s", (int)strcspn(name, "["), name);
	return gputally_set_find(set, stem);
}

/* Whether @set has all of @metrics. If not, @name is set to the first that is missing. */
bool has_metrics(const struct gputally_set *set, const char *metrics, char name[NAME_SIZE])
{
	while (next_name(&metrics, name))
		if (!is_raw_counter(name) && !find_metric(set, name))
			return false;
	return true;
}

void check_metrics(const struct gputally_set *set, const char *metrics)
{
	char name[NAME_SIZE], where[NAME_SIZE + 4];
	struct guess guess = { name };

	if (!metrics || has_metrics(set, metrics, name))
		return;
	offer_metrics(&guess, set);
	snprintf(where, sizeof(where), "set %s", gputally_set_get(set, "name"));
	fail_unknown(where, "metric", &guess);
}

const struct gputally_set *set_by_name(const struct gputally_catalog *catalog,
				       const struct gputally_target *target, const char *name)
{
	const struct gputally_set *set = gputally_catalog_find(catalog, target, name);
	struct guess guess = { name };

	if (set)
		return set;
	for (size_t i = 0; (set = gputally_catalog_set(catalog, i)); i++) {
		if (!strcasecmp(gputally_set_get(set, "name"), name))
			return set;	/* it does not fit, and the library will say why */
		if (gputally_set_fits(set, target))
			offer(&guess, gputally_set_get(set, "name"));
	}
	fail_unknown("this GPU", "set", &guess);
}

/* The first set with all @metrics, or NULL. Offers the names that it meets to @guess. */
static const struct gputally_set *first_with(const struct gputally_catalog *catalog,
					     const struct gputally_target *target,
					     const char *metrics, struct guess *guess)
{
	const struct gputally_set *set;
	char missing[NAME_SIZE];

	for (size_t i = 0; (set = gputally_catalog_set(catalog, i)); i++) {
		if (!gputally_set_fits(set, target))
			continue;
		if (has_metrics(set, metrics, missing))
			break;
		offer_metrics(guess, set);
	}
	return set;
}

/* Returns the set @set_name, or if that is NULL, the first set that has @metric. */
const struct gputally_set *set_with(const struct gputally_catalog *catalog,
				    const struct gputally_target *target, const char *set_name,
				    const char *metric)
{
	struct guess guess = { metric };
	const struct gputally_set *set = set_name ? set_by_name(catalog, target, set_name) :
						    first_with(catalog, target, metric, &guess);

	if (!set)
		fail_unknown("this GPU", "metric", &guess);
	return set;
}

void check_metrics_anywhere(const struct gputally_catalog *catalog,
			    const struct gputally_target *target, const char *metrics)
{
	char name[NAME_SIZE];

	while (next_name(&metrics, name))
		set_with(catalog, target, NULL, name);
}

bool calc_has_metric(struct gputally_calc *calc, const char *name)
{
	const struct gputally_result *result;

	for (size_t i = 0; calc && (result = gputally_calc_result(calc, i)); i++)
		if (!strcasecmp(gputally_metric_get(result->metric, "name"), name))
			return true;
	return false;
}

/*
 * Warns of the metrics of @set that @calc lacks. An AMD set can have more metrics than the
 * GPU can count at once.
 */
void tell_left_out(const struct gputally_set *set, const struct gputally_target *target,
		   struct gputally_calc *calc, const char *remedy)
{
	char names[MAX_NAMES_TOLD * (NAME_SIZE + 2)] = "", *end = names;
	const struct gputally_metric *metric;
	size_t count = 0;

	for (size_t i = 0; (metric = gputally_set_metric(set, i)); i++)
		if (!calc_has_metric(calc, gputally_metric_get(metric, "name")) &&
		    !gputally_metric_absent(metric, target) && count++ < MAX_NAMES_TOLD)
			end += sprintf(end, "%s%s", *names ? ", " : "",
				       gputally_metric_get(metric, "name"));
	if (count > MAX_NAMES_TOLD)
		warnx("%s and %zu more are left out: %s", names, count - MAX_NAMES_TOLD, remedy);
	else if (count)
		warnx("%s %s left out: %s", names, count == 1 ? "is" : "are", remedy);
}

/* @target must have been accepted by a calc, which checks that it has this constant. */
double timestamp_hz(const struct gputally_target *target)
{
	return strtod(gputally_target_get(target, "$GpuTimestampFrequency"), NULL);
}

bool is_amd(const struct gputally_target *target)
{
	return !strncasecmp(gputally_target_get(target, "chip"), "gfx", 3);
}

bool is_from_igt(const struct gputally_target *target)
{
	const char *source = gputally_target_get(target, "source");

	return source && (!strcmp(source, "i915-perf") || !strcmp(source, "xe-perf"));
}

struct gputally_calc *try_calc(const struct gputally_set *set, const struct gputally_target *target,
			       const char *metrics, uint64_t flags)
{
	struct gputally_calc_options options = { sizeof(options), metrics, flags };
	struct gputally_calc *calc;

	gputally_calc_new(set, target, &options, &calc, NULL);
	return calc;
}

/* @origin names the file or the set in a message. */
struct gputally_calc *make_calc(const char *origin, const struct gputally_set *set,
				const struct gputally_target *target, const char *metrics,
				uint64_t flags)
{
	struct gputally_calc_options options = { sizeof(options), metrics, flags };
	struct gputally_error error;
	struct gputally_calc *calc;

	if (gputally_calc_new(set, target, &options, &calc, &error))
		errx(1, "%s: %s", origin, error.message);
	return calc;
}
