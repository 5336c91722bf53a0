// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "output/output.h"
#include "select/select.h"

/* Returns the AMD events that @pass counts, such as "GRBM:0,SQ:4", in a string to free(). */
static char *events_of(const struct gputally_pass *pass, const struct gputally_target *target)
{
	struct gputally_amd_event *events = NULL;
	int count = is_amd(target) ?
		    gputally_set_events(pass->set, target, pass->metrics, &events, NULL) : 0;
	char *text = must(calloc(count > 0 ? count : 1, NAME_SIZE)), *end = text;

	for (int i = 0; i < count; i++)
		end += sprintf(end, "%s%s:%u", i ? "," : "", gputally_block_name(events[i].block),
			       events[i].event);
	free(events);
	return text;
}

static void print_plan(const struct gputally_pass *passes, size_t count,
		       const struct gputally_target *target, const struct printer *printer)
{
	struct pass_plan plan = {
		.chip = gputally_target_get(target, "chip"),
		.passes = must(calloc(count + 1, sizeof(*plan.passes))),
		.count = count,
	};

	for (size_t i = 0; i < count; i++)
		plan.passes[i] = (struct planned_pass){
			.set = gputally_set_get(passes[i].set, "name"),
			.metrics = passes[i].metrics,
			.events = events_of(&passes[i], target),
		};
	printer->plan(&plan);
	for (size_t i = 0; i < count; i++)
		free(plan.passes[i].events);
	free(plan.passes);
}

static int run_plan(const struct options *given)
{
	struct gputally_catalog *catalog = with_known_sets(load_catalogs(given));
	struct options options = *given;
	struct gputally_pass *passes;
	struct subject subject;
	size_t count;

	options.all = true;
	subject_open(&subject, &options);
	count = choose_passes(catalog, subject.target, &options, &passes);
	print_plan(passes, count, subject.target, options.printer);
	free(passes);
	subject_close(&subject);
	gputally_catalog_free(catalog);
	return EXIT_SUCCESS;
}

const struct command plan_command = {
	.name = "plan",
	.synopsis = "[-d DEV | --chip gfx90a] [-s SET] [-m A,B]",
	.purpose = "Show the passes that stat would need for some metrics",
	.examples = "plan --chip gfx90a -m L2CacheHit,FETCH_SIZE,WRITE_SIZE",
	.options = OPTIONS(OPT_DEVICE, OPT_SET, OPT_METRICS, OPT_CATALOG, OPT_FORMAT, OPT_SOURCE,
			   OPT_INPUT, OPT_CHIP),
	.prints = DOCUMENT_PLAN,
	.printer = &json_printer,
	.run = run_plan,
};
