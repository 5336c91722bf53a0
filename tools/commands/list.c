// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "output/output.h"
#include "select/select.h"

#define NOTE_SIZE 256

static const char *const device_columns[] = {
	"index", "pci_address", "pci_id", "chip", "driver", "drm_nodes", "state", NULL
};

#define METRIC_COLUMNS	"set", "metric", "unit", "title", "absent"

static const char *const metric_columns[] = { METRIC_COLUMNS, NULL };
static const char *const detail_columns[] = {
	METRIC_COLUMNS, "group", "tier", "kind", "type", "description", NULL
};

/* Adds the capture of @info, if there is one, to @state. */
static void add_capture(struct gputally_info *info, char state[NOTE_SIZE])
{
	size_t used = strlen(state);
	char period[CELL_SIZE];

	if (!info->out_readers)
		return;
	/* Any program may have chosen the label. */
	for (char *c = info->out_label; *c; c++)
		if (*c < ' ' || *c > '~')
			*c = '?';
	snprintf(state + used, NOTE_SIZE - used, "%sprocess %u captures %s every %s",
		 used ? "; " : "", info->out_owner_pid, info->out_label,
		 format_duration(period, info->out_period_ns));
}

static void add_media_captures(const struct gputally_device *device, char state[NOTE_SIZE])
{
	struct gputally_info info = { sizeof(info), GPUTALLY_INFO_UNIT(1) };

	for (; !gputally_device_info(device, &info, NULL); info.flags += GPUTALLY_INFO_UNIT(1))
		add_capture(&info, state);
}

static void describe_state(const struct gputally_device *device, char state[NOTE_SIZE])
{
	struct gputally_info info = { .size = sizeof(info) };
	int ret = gputally_device_info(device, &info, NULL);

	if (ret == -EOPNOTSUPP) {
		snprintf(state, NOTE_SIZE, "ready, with --source drm");
	} else if (ret) {
		snprintf(state, NOTE_SIZE, "no access to its node");
	} else if (info.out_readers) {
		*state = '\0';
		add_capture(&info, state);
	} else if (info.out_modes == 1U << GPUTALLY_MODE_OWNER) {
		snprintf(state, NOTE_SIZE, "ready, with --owner");
	} else {
		snprintf(state, NOTE_SIZE, info.out_modes ? "ready" : "blocked by its driver");
	}
}

static void add_device(struct table *table, const struct source *source, int index)
{
	char number[CELL_SIZE], nodes[NOTE_SIZE], state[NOTE_SIZE];
	const struct gputally_target *target;
	struct gputally_device *device;
	struct gputally_error error;
	const char *address;

	if (source->open(index, &device, &error)) {
		warnx("%s", error.message);
		return;
	}
	target = gputally_device_target(device);
	address = gputally_target_get(target, "pci_address");
	snprintf(number, sizeof(number), "%d", index);
	drm_nodes_of(address ?: "", nodes, sizeof(nodes));
	describe_state(device, state);
	add_media_captures(device, state);
	table_add(table, number, address, gputally_target_get(target, "pci_id"),
		  gputally_target_get(target, "chip"), gputally_target_get(target, "driver"), nodes,
		  state);
	gputally_device_close(device);
}

static bool module_loaded(void)
{
	return !access("/sys/module/gputally", F_OK);
}

struct device_list {
	struct table table;
	const struct source *source;
	const char *why_missing;
};

static void add_unsupported(const char *address, const char *pci_id, void *context)
{
	struct device_list *list = context;
	char nodes[NOTE_SIZE];

	drm_nodes_of(address, nodes, sizeof(nodes));
	table_add(&list->table, NULL, address, pci_id, NULL, NULL, nodes,
		  list->source == &any_source && device_at(&drm_source, address) >= 0 ?
		  "ready, with --source drm" : list->why_missing);
}

static void add_devices(struct device_list *list, const struct source *source)
{
	for (int index = -1; (index = source->next(index)) >= 0;)
		add_device(&list->table, source, index);
	list->source = source;
	list->why_missing = source == &drm_source || module_loaded() ? "not supported" :
								       "module not loaded";
	visit_unsupported_gpus(source, add_unsupported, list);
}

static bool has_row(const struct table *table, size_t first_row, const char *metric)
{
	for (size_t row = first_row; row < table->rows; row++)
		if (!strcmp(table_cell(table, row + 1, 1), metric))
			return true;
	return false;
}

static bool matches(const char *pattern, const char *name)
{
	return !pattern || strcasestr(name, pattern) || !fnmatch(pattern, name, FNM_CASEFOLD);
}

static void add_row(struct table *table, const struct gputally_set *set,
		    const struct gputally_metric *metric, const char *absent)
{
	static const char *const kinds[] = {
		"raw", "event", "duration", "throughput", "ratio", "timestamp", "flag",
	};
	struct gputally_metric_info info = { sizeof(info) };
	char tier[CELL_SIZE];

	if (table->columns == detail_columns && gputally_metric_describe(metric, &info, NULL))
		must(NULL);
	snprintf(tier, sizeof(tier), "%u", info.tier);
	table_add(table, gputally_set_get(set, "name"), gputally_metric_get(metric, "name"),
		  gputally_metric_get(metric, "unit"), gputally_metric_get(metric, "title"), absent,
		  info.group, tier, kinds[info.kind],
		  info.type == GPUTALLY_TYPE_INT ? "int" : "float", info.description);
}

/*
 * Adds the metrics of @set that match the pattern, except those that already have a row
 * at @first_row or later. With no GPU, @target is NULL and no metric counts as absent.
 */
static void add_metrics(struct table *table, size_t first_row, const struct gputally_set *set,
			const struct gputally_target *target, const struct options *options)
{
	const char *pattern = options->operands[0], *set_name = gputally_set_get(set, "name");
	const char *format = gputally_set_get(set, "format");
	const struct gputally_metric *metric;

	for (size_t i = 0; (metric = gputally_set_metric(set, i)); i++) {
		const char *name = gputally_metric_get(metric, "name");
		char *absent = NULL;
		int length = 0;

		if ((!matches(pattern, set_name) && !matches(pattern, name)) ||
		    has_row(table, first_row, name))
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
			add_row(table, set, metric, absent);
		free(absent);
	}
}

/* Each built-in set has a variant for each family, but the user sees one set of that name. */
static void add_sets(struct table *table, struct gputally_catalog *catalog,
		     const struct gputally_target *target, const struct options *options)
{
	const struct gputally_set *set;
	size_t i, builtin_rows;

	for (i = 0; (set = gputally_catalog_set(catalog, i)); i++)
		add_metrics(table, SIZE_MAX, set, target, options);
	builtin_rows = table->rows;
	for (add_builtin_sets(catalog); (set = gputally_catalog_set(catalog, i)); i++)
		if (!target || gputally_set_fits(set, target))
			add_metrics(table, builtin_rows, set, target, options);
	add_saved_sets(catalog);
	complete_extensions(catalog, target, NULL);
	for (; (set = gputally_catalog_set(catalog, i)); i++)
		if (!target || gputally_set_fits(set, target))
			add_metrics(table, SIZE_MAX, set, target, options);
}

static int run_list(const struct options *options)
{
	struct device_list devices = { .table.columns = device_columns };
	struct table metrics = { .columns = options->calc_flags ? detail_columns : metric_columns };
	struct gputally_catalog *catalog = load_catalogs(options);
	struct subject subject = {};

	add_devices(&devices, options->source);
	if (options->source->next(-1) >= 0 || options->device || options->chip)
		subject_open(&subject, options);
	else
		warnx("%s, so these are the metrics of every chip",
		      options->source == &drm_source ? "no known GPU has a DRM driver" :
		      module_loaded() ? "the module supports no GPU of this machine" :
					"the gputally module is not loaded");

	add_sets(&metrics, catalog, subject.target, options);
	options->printer->listing(&(struct listing){ devices.table, metrics,
						    .is_search = options->operands[0] });
	if (!metrics.rows)
		warnx("no metric matches%s",
		      options->all ? "" : "; --all shows those that this GPU lacks");

	table_free(&metrics);
	table_free(&devices.table);
	subject_close(&subject);
	gputally_catalog_free(catalog);
	return EXIT_SUCCESS;
}

const struct command list_command = {
	.name = "list",
	.synopsis = "[PATTERN] [-d DEV | --chip gfx90a] [--all] [--details]",
	.purpose = "Show the GPUs, sets and metrics, without waking a GPU",
	.examples = "list busy\nlist --chip gfx90a --details",
	.options = OPTIONS(OPT_DEVICE, OPT_ALL, OPT_DETAILS, OPT_CATALOG, OPT_FORMAT, OPT_SOURCE,
			   OPT_CHIP),
	.prints = DOCUMENT_LISTING,
	.max_operands = 1,
	.run = run_list,
};
