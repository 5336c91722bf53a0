// SPDX-License-Identifier: MIT
/* The result of "stat --by kernel", in the form that "report" gives rocprofiler's results. */
#include <dlfcn.h>
#include <string.h>

#include "import/dispatches/dispatches.h"
#include "rocm.h"

#define ONE_AT_A_TIME \
	"the dispatches ran one at a time, and the GPU's clocks were also counted around each, so a short kernel seems less busy than it is"
#define NO_FREQUENCY "clocks are counted for longer than a kernel runs"
#define OVERLAPPED "%zu dispatches are left out: they ran together, because one would not end alone"
#define UNFINISHED "%zu of %zu dispatches are left out: they did not finish, or lack their samples"
#define PASSES_DIFFER "the passes counted different dispatches, so a row's metrics may not agree"

/* The C++ library is loaded only now, so that no other run of the command pays for it. */
static char *name_of_kernel(const char *symbol)
{
	static char *(*demangle)(const char *symbol, char *buffer, size_t *size, int *status);
	char *name = NULL;
	void *library;

	if (!strncmp(symbol, "_Z", 2)) {
		library = demangle ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
		if (library)
			demangle = dlsym(library, "__cxa_demangle");
		name = demangle ? demangle(symbol, NULL, NULL, NULL) : NULL;
	}
	return name ?: must(strdup(*symbol ? symbol : "(no name)"));
}

/* Returns the index of the share that @kernel has in @calc, or NOT_FOUND. */
static size_t share_of(const struct gputally_calc *calc, size_t kernel)
{
	const struct gputally_context *share;

	for (size_t i = 0; (share = gputally_calc_context(calc, i)) && share->name; i++)
		if (strtoul(share->name, NULL, 10) == kernel)
			return i;
	return NOT_FOUND;
}

static bool is_frequency(const struct gputally_result *result)
{
	return !strcasecmp(gputally_metric_get(result->metric, "unit") ?: "", "hz");
}

/* The calls and the time are those of the first pass that has any. */
static void add_pass(struct kernel_totals *totals, const struct kernel_pass *pass, size_t kernel)
{
	size_t share = kernel == NOT_FOUND ? NOT_FOUND : share_of(pass->calc, kernel);
	size_t calls = kernel == NOT_FOUND ? pass->all_calls : pass->calls[kernel];
	const struct gputally_result *result;

	if (!totals->calls && calls) {
		totals->calls = calls;
		totals->time_ns = share == NOT_FOUND ?
				  gputally_calc_totals(pass->calc)->measured_ns :
				  gputally_calc_context(pass->calc, share)->measured_ns;
	}
	for (size_t i = 0; (result = gputally_calc_result(pass->calc, i)); i++) {
		struct dispatch_total total = { {
			result->metric, result->type, GPUTALLY_STATUS_NA,
			rocm_trouble() ?: "no dispatch was measured",
		} };

		if (is_frequency(result)) {
			total.result.reason = NO_FREQUENCY;
		} else if (calls) {
			total.result = share == NOT_FOUND ? *result :
				       *gputally_calc_context_result(pass->calc, share, i);
			total.coverage_percent = 100.0 * (double)calls / (double)totals->calls;
		}
		totals->metrics = make_room(totals->metrics, totals->metric_count, sizeof(total));
		totals->metrics[totals->metric_count++] = total;
	}
}

/* With a @kernel of NOT_FOUND, the totals over all kernels. */
static struct kernel_totals totals_of(const struct kernel_counts *kernels, size_t kernel)
{
	struct kernel_totals totals = { .has_time = true };

	for (size_t i = 0; i < kernels->pass_count; i++)
		add_pass(&totals, &kernels->passes[i], kernel);
	return totals;
}

static const char *name_of_metric(const struct dispatch_total *total)
{
	return gputally_metric_get(total->result.metric, "name");
}

static void keep_metrics(struct kernel_totals *totals, const struct name_table *names)
{
	size_t count = 0;

	for (size_t i = 0; i < totals->metric_count; i++)
		if (find_name(names, name_of_metric(&totals->metrics[i])) != NOT_FOUND)
			totals->metrics[count++] = totals->metrics[i];
	totals->metric_count = count;
}

static void keep_headlines(struct kernel_totals *whole, struct kernel_totals *each, size_t count)
{
	struct name_table names = choose_headlines(whole);

	if (names.count && names.count < whole->metric_count) {
		warnx(MORE_METRICS, names.count, whole->metric_count);
		keep_metrics(whole, &names);
		for (size_t i = 0; i < count; i++)
			keep_metrics(&each[i], &names);
	}
	free_names(&names);
}

/* Any other metric that is n/a for all kernels is explained with the gaps of the run. */
static void warn_of_missing_parts(const struct results *results)
{
	for (size_t i = 0; i < results->whole->metric_count; i++) {
		const struct dispatch_total *whole = &results->whole->metrics[i];

		if (is_frequency(&whole->result))
			warnx("%s is n/a: " NO_FREQUENCY, name_of_metric(whole));
		for (size_t k = 0; !whole->result.status && k < results->kernel_count; k++) {
			const struct gputally_result *own = &results->kernels[k].metrics[i].result;

			if (own->status) {
				warnx("%s is n/a for some kernels: %s", name_of_metric(whole),
				      own->reason);
				break;
			}
		}
	}
}

static void warn_of_dispatches(const struct kernel_counts *kernels, size_t left_out)
{
	bool passes_differ = false;

	for (size_t i = 1; i < kernels->pass_count; i++)
		passes_differ |= memcmp(kernels->passes[i].calls, kernels->passes->calls,
					sizeof(kernels->passes->calls)) != 0;
	if (kernels->dispatches)
		warnx(ONE_AT_A_TIME);
	else
		warnx("no ROCm dispatch was seen on this GPU");
	if (kernels->overlapped)
		warnx(OVERLAPPED, kernels->overlapped);
	if (kernels->symbols.count > GPUTALLY_MAX_CONTEXTS)
		warnx("only the first %d kernels are counted", GPUTALLY_MAX_CONTEXTS);
	if (left_out > kernels->overlapped)
		warnx(UNFINISHED, left_out - kernels->overlapped, kernels->dispatches);
	if (passes_differ)
		warnx(PASSES_DIFFER);
}

void print_kernel_counts(const struct kernel_counts *kernels, struct results run,
			 const struct options *options)
{
	struct kernel_totals whole = totals_of(kernels, NOT_FOUND);
	struct kernel_totals *each = must(calloc(kernels->symbols.count + 1, sizeof(*each)));
	size_t count = 0;

	for (size_t i = 0; i < kernels->symbols.count && i < GPUTALLY_MAX_CONTEXTS; i++) {
		each[count] = totals_of(kernels, i);
		if (each[count].calls)
			each[count++].name = name_of_kernel(kernels->symbols.names[i]);
		else
			free(each[count].metrics);
	}
	sort_kernels(each, count);
	if (run.printer == &table_printer && !options->metrics && !options->input && !options->all)
		keep_headlines(&whole, each, count);

	run.whole = &whole;
	run.kernels = each;
	run.kernel_count = count;
	run.one_at_a_time = true;
	run.dispatches_left_out = kernels->dispatches;
	for (size_t i = 0; i < kernels->pass_count; i++)
		run.dispatches_left_out -= kernels->passes[i].all_calls;
	print_summary(&run);
	fflush(stdout);
	warn_of_dispatches(kernels, run.dispatches_left_out);
	warn_of_missing_parts(&run);

	for (size_t i = 0; i < count; i++)
		free((char *)each[i].name);
	free_kernels(each, count);
	free(whole.metrics);
}
