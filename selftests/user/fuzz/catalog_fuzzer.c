// SPDX-License-Identifier: MIT
/*
 * Catalogs, expressions and targets: parsed, described, planned, compiled and run.
 *
 * A byte for the GPU and one for the calc's flags. Then, as parts: the catalog, the
 * metrics to ask for, lines that override the GPU's, and the bytes of the reports.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

#define REPORTS	3

struct trial {
	struct input input;
	const struct gpu *gpu;
	struct gputally_calc_options options;
	struct gputally_catalog *catalog;
	struct gputally_target *target;
	struct gputally_error error;
};

static void describe(struct trial *trial, const struct gputally_set *set)
{
	struct gputally_metric_info info = { sizeof(info) };
	const struct gputally_metric *metric;
	struct gputally_oa_write *writes;

	for (size_t i = 0; (metric = gputally_set_metric(set, i)); i++) {
		assert(!gputally_metric_describe(metric, &info, NULL));
		assert(gputally_set_find(set, info.name) == metric);
		gputally_metric_absent(metric, trial->target);
	}
	succeeded(gputally_set_writes(set, trial->target, &writes, &trial->error), &trial->error);
	free(writes);
}

/* Each pass must be one that the GPU can count. */
static void plan(struct trial *trial, const struct gputally_set *set)
{
	struct gputally_pass *passes;
	int count = gputally_plan_passes(trial->catalog, set, trial->target, trial->options.metrics,
					 &passes, &trial->error);

	succeeded(count, &trial->error);
	for (int i = 0; i < count; i++) {
		struct gputally_amd_event *events;

		assert(gputally_set_events(passes[i].set, trial->target, passes[i].metrics, &events,
					   NULL) != -ENOSPC);
		free(events);
	}
	free(passes);
}

static void feed_reports(struct trial *trial, struct gputally_calc *calc, size_t size)
{
	uint8_t *reports = malloc(REPORTS * size);

	take_bytes(&trial->input, reports, REPORTS * size);
	for (size_t i = 0; i < REPORTS; i++)
		stamp_report(trial->gpu, reports + i * size, 1000 * (i + 1));
	succeeded(gputally_calc_feed_raw(calc, reports, REPORTS * size, false, check_batch, calc,
					 &trial->error), &trial->error);
	free(reports);
}

static void calculate(struct trial *trial, const struct gputally_set *set, bool from_columns)
{
	static const char *const columns[] = { "M", "H[0]", "H[1]", "SQ_WAVES", NULL };
	struct gputally_set_info info = { sizeof(info) };
	struct gputally_error *error = &trial->error;
	double row[ARRAY_SIZE(columns)];
	struct gputally_calc *calc;

	trial->options.columns = from_columns ? columns : NULL;
	if (!succeeded(gputally_calc_new(set, trial->target, &trial->options, &calc, error), error))
		return;
	if (from_columns) {
		take_bytes(&trial->input, row, sizeof(row));
		assert(!gputally_calc_feed_row(calc, 1, 9, row, check_batch, calc, NULL));
	} else if (succeeded(gputally_set_describe(set, trial->target, &info, error), error) &&
		   info.report_size) {
		feed_reports(trial, calc, info.report_size);
	}
	check_results(calc);
	gputally_calc_free(calc);
}

/* Of two lines with one key, the first counts. */
static int make_target(struct trial *trial)
{
	char *lines = take_part(&trial->input, NULL), *text;
	int ret;

	assert(asprintf(&text, "%s\n%s", lines, trial->gpu->text) > 0);
	ret = gputally_target_new(text, &trial->target, &trial->error);
	free(text);
	free(lines);
	return ret;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct trial trial = { { data, size }, .catalog = gputally_catalog_new() };
	const struct gputally_set *set;
	char *text, *metrics;

	trial.gpu = gpu_of(take_number(&trial.input, 1));
	trial.options.size = sizeof(trial.options);
	trial.options.flags = take_number(&trial.input, 1) & ALL_CALC_FLAGS;
	text = take_part(&trial.input, &size);
	metrics = take_part(&trial.input, NULL);
	trial.options.metrics = *metrics ? metrics : NULL;

	if (succeeded(make_target(&trial) ?:
		      gputally_catalog_add(trial.catalog, "fuzz", text, size, &trial.error),
		      &trial.error)) {
		set = gputally_catalog_set(trial.catalog, 0);
		describe(&trial, set);
		plan(&trial, *metrics ? NULL : set);
		calculate(&trial, set, false);
		calculate(&trial, set, true);
	}
	free(metrics);
	free(text);
	gputally_target_free(trial.target);
	gputally_catalog_free(trial.catalog);
	return 0;
}
