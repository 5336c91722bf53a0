// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "output/output.h"

static json_t *names_to_json(const char *list)
{
	json_t *names = json_array();
	char name[NAME_SIZE];

	while (next_name(&list, name))
		json_array_append_new(names, must(json_string(name)));
	return names;
}

/* Such as "GRBM:0,SQ:4", to free(); empty for Intel. */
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
		       const struct gputally_target *target, enum format format)
{
	static const char *const columns[] = { "pass", "set", "metrics", "events", NULL };
	struct table table = { columns, .numeric = 1 };
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++) {
		const char *set = gputally_set_get(passes[i].set, "name");
		char *events = events_of(&passes[i], target), number[CELL_SIZE];

		snprintf(number, sizeof(number), "%zu", i + 1);
		table_add(&table, number, set, passes[i].metrics, events);
		json_array_append_new(list, must(json_pack("{s:o, s:s, s:o}", "metrics",
							   names_to_json(passes[i].metrics), "set",
							   set, "events", names_to_json(events))));
		free(events);
	}
	if (format == FORMAT_JSON) {
		print_json(json_pack("{s:s, s:O}", "chip", gputally_target_get(target, "chip"),
				     "passes", list), JSON_INDENT(2));
		putchar('\n');
	} else if (format == FORMAT_CSV) {
		table_print_csv(&table);
	} else {
		table_print(&table);
	}
	json_decref(list);
	table_free(&table);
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
	print_plan(passes, count, subject.target, options.format);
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
	.options = "dsmiCFDK",
	.format = FORMAT_JSON,
	.run = run_plan,
};
