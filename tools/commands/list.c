// SPDX-License-Identifier: MIT
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "output/output.h"

#define NOTE_SIZE 256

static const char *const device_columns[] = {
	"index", "pci_address", "pci_id", "chip", "driver", "drm_nodes", "state", NULL
};

static const char *const metric_columns[] = { "set", "metric", "unit", "title", "absent", NULL };

static void describe_state(const struct gputally_device *device, char state[NOTE_SIZE])
{
	struct gputally_info info = { .size = sizeof(info) };
	char period[CELL_SIZE];

	if (gputally_device_info(device, &info, NULL)) {
		snprintf(state, NOTE_SIZE, "no access to its node");
	} else if (info.out_readers) {
		/* Any program may have chosen the label. */
		for (char *c = info.out_label; *c; c++)
			if (*c < ' ' || *c > '~')
				*c = '?';
		snprintf(state, NOTE_SIZE, "process %u captures %s every %s", info.out_owner_pid,
			 info.out_label, format_duration(period, info.out_period_ns));
	} else if (info.out_modes == 1U << GPUTALLY_MODE_OWNER) {
		snprintf(state, NOTE_SIZE, "ready, with --owner");
	} else {
		snprintf(state, NOTE_SIZE, info.out_modes ? "ready" : "blocked by its driver");
	}
}

static void add_device(struct table *table, int index)
{
	char number[CELL_SIZE], nodes[NOTE_SIZE], state[NOTE_SIZE];
	const struct gputally_target *target;
	struct gputally_device *device;
	struct gputally_error error;
	const char *address;

	if (gputally_device_open(index, &device, &error)) {
		warnx("%s", error.message);
		return;
	}
	target = gputally_device_target(device);
	address = gputally_target_get(target, "pci_address");
	snprintf(number, sizeof(number), "%d", index);
	drm_nodes_of(address ?: "", nodes, sizeof(nodes));
	describe_state(device, state);
	table_add(table, number, address, gputally_target_get(target, "pci_id"),
		  gputally_target_get(target, "chip"), gputally_target_get(target, "driver"), nodes,
		  state);
	gputally_device_close(device);
}

static bool module_loaded(void)
{
	return !access("/sys/module/gputally", F_OK);
}

static void add_unsupported(const char *address, const char *pci_id, void *table)
{
	char nodes[NOTE_SIZE];

	drm_nodes_of(address, nodes, sizeof(nodes));
	table_add(table, NULL, address, pci_id, NULL, NULL, nodes,
		  module_loaded() ? "not supported" : "module not loaded");
}

static bool matches(const char *pattern, const char *name)
{
	return !pattern || strcasestr(name, pattern) || !fnmatch(pattern, name, FNM_CASEFOLD);
}

/* @target is NULL if there is no GPU, and then nothing is absent. */
static void add_metrics(struct table *table, const struct gputally_set *set,
			const struct gputally_target *target, const struct options *options)
{
	const char *pattern = options->operands[0], *set_name = gputally_set_get(set, "name");
	const char *format = gputally_set_get(set, "format");
	const struct gputally_metric *metric;

	for (size_t i = 0; (metric = gputally_set_metric(set, i)); i++) {
		const char *name = gputally_metric_get(metric, "name");
		char *absent = NULL;
		int length = 0;

		if (!matches(pattern, set_name) && !matches(pattern, name))
			continue;
		if (target && !gputally_set_fits(set, target))
			length = asprintf(&absent, "the set is for %s%s%s",
					  gputally_set_get(set, "chips"),
					  format ? ", with the report format " : "", format ?: "");
		else if (target && gputally_metric_absent(metric, target))
			length = asprintf(&absent, "needs %s", gputally_metric_get(metric, "when"));
		if (length < 0)
			must(NULL);

		if (!absent || options->all)
			table_add(table, set_name, name, gputally_metric_get(metric, "unit"),
				  gputally_metric_get(metric, "title"), absent);
		free(absent);
	}
}

static void print_lists(const struct table *devices, const struct table *metrics,
			const struct options *options)
{
	if (options->format == FORMAT_JSON) {
		print_json(json_pack("{s:o, s:o}", "devices", table_to_json(devices), "metrics",
				     table_to_json(metrics)), JSON_INDENT(2));
		putchar('\n');
	} else if (options->format == FORMAT_CSV) {
		table_print_csv(metrics);
	} else {
		if (devices->rows && !options->operands[0]) {
			table_print(devices);
			putchar('\n');
		}
		table_print(metrics);
	}
}

static int run_list(const struct options *options)
{
	struct table devices = { .columns = device_columns };
	struct table metrics = { .columns = metric_columns };
	struct gputally_catalog *catalog = with_builtin_sets(load_catalogs(options));
	struct gputally_device *device = NULL;
	const struct gputally_set *set;

	for (int index = -1; (index = gputally_device_next(index)) >= 0;)
		add_device(&devices, index);
	if (devices.rows || options->device)
		device = open_device(options->device);
	else
		warnx("%s, so these are the metrics of every chip",
		      module_loaded() ? "the module supports no GPU of this machine" :
					"the gputally module is not loaded");
	visit_unsupported_gpus(add_unsupported, &devices);

	for (size_t i = 0; (set = gputally_catalog_set(catalog, i)); i++)
		add_metrics(&metrics, set, device ? gputally_device_target(device) : NULL, options);
	print_lists(&devices, &metrics, options);
	if (!metrics.rows)
		warnx("no metric matches%s",
		      options->all ? "" : "; --all shows those that this GPU lacks");

	table_free(&metrics);
	table_free(&devices);
	gputally_device_close(device);
	gputally_catalog_free(catalog);
	return EXIT_SUCCESS;
}

const struct command list_command = {
	.name = "list",
	.synopsis = "[PATTERN] [-d DEV] [--all]",
	.purpose = "Show the GPUs, sets and metrics, without waking a GPU",
	.options = "dACF",
	.max_operands = 1,
	.run = run_list,
};
