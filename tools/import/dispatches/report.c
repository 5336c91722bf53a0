// SPDX-License-Identifier: MIT
/* "gputally report" on a file of counters, with a row for each dispatch. */
#include <stdlib.h>
#include <string.h>

#include "dispatches.h"
#include "import/import.h"
#include "output/output.h"
#include "select/select.h"

struct report {
	struct results results;
	gputally_batch_fn on_batch;
};

static const struct gputally_set *set_to_report(struct gputally_catalog *catalog,
						const struct gputally_target *target,
						const struct options *options)
{
	const struct gputally_set *set;

	if (options->set || !options->catalog_count)
		return set_by_name(with_known_sets(catalog), target, options->set ?: "Basic");
	set = gputally_catalog_find(catalog, target, ROCPROFILER_SET);
	if (!set)
		errx(1, "no catalog has a set %s for %s: name another with -s", ROCPROFILER_SET,
		     gputally_target_get(target, "chip"));
	return set;
}

static struct gputally_calc *calc_of_columns(const struct results *results,
					     const struct options *given,
					     const char *const *columns)
{
	struct gputally_calc_options options = {
		sizeof(options), given->metrics, given->calc_flags, columns
	};
	struct gputally_error error;
	struct gputally_calc *calc;

	if (gputally_calc_new(results->set, results->target, &options, &calc, &error))
		errx(1, "%s", error.message);
	return calc;
}

static void feed(const struct dispatch *dispatch, const double *values, void *context)
{
	struct report *report = context;
	struct gputally_error error;

	if (ferror(stdout))
		err(1, "writing the output");
	report->results.dispatch = dispatch;
	if (gputally_calc_feed_row(report->results.calc, dispatch->start_ns, dispatch->end_ns,
				   values, report->on_batch, &report->results, &error))
		errx(1, "%s", error.message);
}

int report_dispatches(const struct options *options)
{
	static const struct dispatch heading = { "dispatch", "kernel", "gpu" };
	struct gputally_catalog *catalog = load_catalogs(options);
	struct gputally_target *target = read_sysinfo(options->sysinfo);
	struct report report = {
		.results = { options->printer, target, set_to_report(catalog, target, options),
			     .dispatch = &heading },
		.on_batch = options->summary ? NULL : print_intervals,
	};
	struct counter_file *file = counter_file_open(options->operands[0]);
	struct results *results = &report.results;

	results->calc = calc_of_columns(results, options, counter_file_names(file));
	if (!options->summary)
		begin_intervals(results);
	counter_file_read(file, feed, &report);
	if (options->summary)
		print_summary(results);
	else
		end_intervals(results);
	warn_of_gaps(results);

	gputally_calc_free(results->calc);
	counter_file_close(file);
	gputally_target_free(target);
	gputally_catalog_free(catalog);
	return EXIT_SUCCESS;
}
