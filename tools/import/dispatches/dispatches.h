/* SPDX-License-Identifier: MIT */
/*
 * Metrics from the counters that rocprofiler collected for each dispatch, that is, each run of a
 * kernel. A profile is all that one set of result files holds. Every call exits on a bad file.
 */
#ifndef DISPATCHES_H
#define DISPATCHES_H

#include "store.h"

/* What a metric can be calculated from, in a dispatch of a given layout. */
enum reach { REACH_ONE_PASS, REACH_MIXED_PASSES, REACH_NONE };

struct profile {
	struct gputally_catalog *catalog;
	struct gputally_target *target;
	const struct gputally_set *set;
	struct store *store;
	/* A layout says which pass gave each counter of a dispatch. Most profiles have one. */
	struct name_table layouts;
	struct dispatch_facts {
		uint32_t kernel, layout;
	} *facts;	/* for each dispatch */
	bool has_times;

	/* Set by profile_choose_metrics(): */
	struct gputally_calc *calc;
	size_t metric_count;
	bool is_default_choice;
	uint8_t *reach;		/* an enum reach for each metric, for each layout in turn */
	bool *needs_time;	/* for each metric */
	bool *is_mixed;		/* for each layout: some metric has REACH_MIXED_PASSES */
};

/*
 * read_results.c. Whether @paths, which end with NULL, are a profile rather than one recording.
 * Refuses the options of @command that are only for the other kind of file.
 */
bool is_profile_for(const struct command *command, char *const *paths,
		    const struct options *options);

/* profile.c. @paths are files and folders, and end with NULL. */
struct profile *profile_open(char *const *paths, const struct options *options);
void profile_close(struct profile *profile);
/* Feeds one dispatch to the calc. During @on_batch, which may be NULL, it is store->dispatch. */
void profile_feed(struct profile *profile, size_t index, gputally_batch_fn on_batch, void *context);

/* choose_metrics.c */
#define FEW_COLUMNS	16
#define MANY_COLUMNS	3000

/*
 * Without @metrics, takes the set's metrics that the counters allow, and then the columns that
 * no metric shows. If there are more than @most_columns of those, a warning takes their place.
 */
void profile_choose_metrics(struct profile *profile, const char *metrics, uint64_t calc_flags,
			    size_t most_columns);
const char *profile_metric_name(const struct profile *profile, size_t metric);

/* totals.c. Results last until other metrics are chosen. */

/* Leaves the calc fed with every dispatch. Free the result's metrics. */
struct kernel_totals profile_totals(struct profile *profile);
/* Each kernel's totals, longest first, in an array for free_kernels(). Returns their number. */
size_t profile_kernels(struct profile *profile, struct kernel_totals **kernels);
void sort_kernels(struct kernel_totals *kernels, size_t count);
void free_kernels(struct kernel_totals *kernels, size_t count);
/* Says which metrics lack a value or mix passes. @totals is NULL if only dispatches were shown. */
void warn_of_profile(struct profile *profile, const struct kernel_totals *totals);

/* print_profile.c: "gputally report" */
#define MORE_METRICS \
	"the table has %zu of %zu metrics: name others with -m, or see all with --format csv"

void report_profile(const struct options *options);
/* The names of the few metrics of @whole that a table of kernels shows by default. */
struct name_table choose_headlines(const struct kernel_totals *whole);

#endif
