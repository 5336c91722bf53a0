// SPDX-License-Identifier: MIT
/* From -s and -m to a set and a calc, or to a message that helps. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

#define DEFAULT_SET	"Basic"
#define NAME_SIZE	128
#define MAX_NAMES_TOLD	4

/* The closest of the names offered to one that was mistyped. */
struct guess {
	const char *typed, *best;
	size_t distance;
};

static size_t edit_distance(const char *a, const char *b)
{
	size_t length = strnlen(b, NAME_SIZE - 1), row[NAME_SIZE];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t replace =
				diagonal + (tolower((unsigned char)*a) != tolower(b[j - 1]));
			size_t skip = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;

			diagonal = row[j];
			row[j] = replace < skip ? replace : skip;
		}
	}
	return row[length];
}

static void offer(struct guess *guess, const char *name)
{
	size_t distance = edit_distance(guess->typed, name);

	if (distance <= 1 + strlen(name) / 4 && (!guess->best || distance < guess->distance)) {
		guess->best = name;
		guess->distance = distance;
	}
}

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

/* Copies the next name of *@list to @name. False at the end. */
static bool next_name(const char **list, char name[NAME_SIZE])
{
	size_t length;

	*list += strspn(*list, NAME_SEPARATORS);
	length = strcspn(*list, NAME_SEPARATORS);
	snprintf(name, NAME_SIZE, "%.*s", (int)length, *list);
	*list += length;
	return length;
}

/* If not, @name is the first that is missing. Raw events and instances are the library's to judge. */
static bool has_all(const struct gputally_set *set, const char *metrics, char name[NAME_SIZE])
{
	while (next_name(&metrics, name)) {
		if (strchr(name, ':'))
			continue;
		name[strcspn(name, "[")] = '\0';
		if (!gputally_set_find(set, name))
			return false;
	}
	return true;
}

void check_metrics(const struct gputally_set *set, const char *metrics)
{
	char name[NAME_SIZE], where[NAME_SIZE + 4];
	struct guess guess = { name };

	if (!metrics || has_all(set, metrics, name))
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
		if (has_all(set, metrics, missing))
			break;
		if (guess)
			offer_metrics(guess, set);
	}
	return set;
}

static const struct gputally_set *set_by_metrics(const struct gputally_catalog *catalog,
						 const struct gputally_target *target,
						 const char *metrics)
{
	const struct gputally_set *set = first_with(catalog, target, metrics, NULL);
	char name[NAME_SIZE];

	if (set)
		return set;
	for (const char *rest = metrics; next_name(&rest, name);) {
		struct guess guess = { name };

		if (!first_with(catalog, target, name, &guess))
			fail_unknown("this GPU", "metric", &guess);
	}
	warnx("no one set has all these metrics, so measure them in separate runs:");
	for (const char *rest = metrics; next_name(&rest, name);)
		fprintf(stderr, "  %s is in %s\n", name,
			gputally_set_get(first_with(catalog, target, name, NULL), "name"));
	exit(EXIT_FAILURE);
}

const struct gputally_set *choose_set(const struct gputally_catalog *catalog,
				      const struct gputally_target *target,
				      const struct options *options)
{
	const struct gputally_set *set;

	if (options->metrics && !options->set)
		return set_by_metrics(catalog, target, options->metrics);
	set = set_by_name(catalog, target, options->set ?: DEFAULT_SET);
	check_metrics(set, options->metrics);
	return set;
}

static bool is_calculated(struct gputally_calc *calc, const struct gputally_metric *metric)
{
	const struct gputally_result *result;

	for (size_t i = 0; (result = gputally_calc_result(calc, i)); i++)
		if (result->metric == metric)
			return true;
	return false;
}

/* An AMD set can have more metrics than the GPU can count at once. */
void tell_left_out(const struct gputally_set *set, const struct gputally_target *target,
		   struct gputally_calc *calc, const char *remedy)
{
	char names[MAX_NAMES_TOLD * (NAME_SIZE + 2)] = "", *end = names;
	const struct gputally_metric *metric;
	size_t count = 0;

	for (size_t i = 0; (metric = gputally_set_metric(set, i)); i++)
		if (!is_calculated(calc, metric) && !gputally_metric_absent(metric, target) &&
		    count++ < MAX_NAMES_TOLD)
			end += sprintf(end, "%s%s", *names ? ", " : "",
				       gputally_metric_get(metric, "name"));
	if (count > MAX_NAMES_TOLD)
		warnx("%s and %zu more are left out: %s", names, count - MAX_NAMES_TOLD, remedy);
	else if (count)
		warnx("%s %s left out: %s", names, count == 1 ? "is" : "are", remedy);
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

struct gputally_calc *make_calc(const struct gputally_set *set,
				const struct gputally_target *target, const char *metrics,
				uint64_t flags)
{
	struct gputally_calc_options options = { sizeof(options), metrics, flags };
	struct gputally_error error;
	struct gputally_calc *calc;

	if (gputally_calc_new(set, target, &options, &calc, &error))
		errx(1, "%s", error.message);
	return calc;
}
