// SPDX-License-Identifier: MIT
/* From -s, -m, --all and --input to passes. */
#include <stdlib.h>

#include "import/import.h"
#include "select.h"

static void tell_why_not_one(const struct gputally_pass *passes,
			     const struct gputally_target *target)
{
	struct gputally_amd_event *events = NULL;
	struct gputally_error error;
	char *both;

	if (!is_amd(target) || passes[0].set != passes[1].set)
		return;
	if (asprintf(&both, "%s,%s", passes[0].metrics, passes[1].metrics) < 0)
		must(NULL);
	if (gputally_set_events(passes->set, target, both, &events, &error) < 0)
		warnx("%s", error.message);
	free(events);
	free(both);
}

void refuse_passes(const struct gputally_pass *passes, size_t count,
		   const struct gputally_target *target)
{
	tell_why_not_one(passes, target);
	warnx("the GPU cannot count all these metrics at once, so measure them in separate runs:");
	for (size_t i = 0; i < count; i++)
		print_line(stderr, "  -s %s -m %s", gputally_set_get(passes[i].set, "name"),
			   passes[i].metrics);
	exit(EXIT_FAILURE);
}

static size_t plan(const struct gputally_catalog *catalog, const struct gputally_set *set,
		   const struct gputally_target *target, const char *metrics,
		   struct gputally_pass **passes)
{
	struct gputally_error error;
	int count;

	if (set)
		check_metrics(set, metrics);
	else
		check_metrics_anywhere(catalog, target, metrics);
	count = gputally_plan_passes(catalog, set, target, metrics, passes, &error);
	if (count < 0)
		errx(1, "%s", error.message);
	return count;
}

/* As in rocprofiler, each pmc line is one pass. A line that needs more passes is an error. */
static size_t passes_of_file(const struct gputally_catalog *catalog, const struct gputally_set *set,
			     const struct gputally_target *target, const char *path,
			     struct gputally_pass **passes)
{
	static char **lines;	/* the passes point into them */
	size_t count = 0;

	lines = read_pmc_input(path);
	while (lines[count])
		count++;
	*passes = must(calloc(count + 1, sizeof(**passes)));
	for (size_t i = 0; i < count; i++) {
		struct gputally_pass *split;
		size_t parts = plan(catalog, set, target, lines[i], &split);

		if (parts > 1) {
			tell_why_not_one(split, target);
			warnx("%s: pmc line number %zu does not fit in one run, so split it:", path,
			      i + 1);
			for (size_t part = 0; part < parts; part++)
				print_line(stderr, "  pmc: %s", split[part].metrics);
			exit(EXIT_FAILURE);
		}
		(*passes)[i] = (struct gputally_pass){ split->set, lines[i] };
		free(split);
	}
	return count;
}

/*
 * Stores the passes in *@passes, an array to free(), and returns their number. A pass
 * whose list of metrics is NULL has all of its set that can be counted at once.
 */
size_t choose_passes(struct gputally_catalog *catalog, const struct gputally_target *target,
		     const struct options *options, struct gputally_pass **passes)
{
	const struct gputally_set *set = NULL;

	complete_extensions(catalog, target, NULL);
	if (options->set || (!options->metrics && !options->input))
		set = set_by_name(catalog, target, options->set ?: DEFAULT_SET);
	if (options->formulas)
		set = set ? with_formulas(catalog, target, set, options) :
			    set_for_formulas(catalog, target, options);
	if (options->input)
		return passes_of_file(catalog, set, target, options->input, passes);
	if (options->metrics || options->all)
		return plan(catalog, set, target, options->metrics, passes);

	*passes = must(calloc(1, sizeof(**passes)));
	(*passes)->set = set;
	return 1;
}
