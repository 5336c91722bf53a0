// SPDX-License-Identifier: MIT
/* What a reader must know about a run's results beyond their values: time, clocks, and n/a. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "output.h"

#define MAX_NAMES_TOLD		6
#define PERIOD_TOLERANCE	0.1

uint64_t mean_interval_ns(const struct gputally_totals *totals)
{
	return (totals->measured_ns + totals->unmeasured_ns) / (totals->intervals ?: 1);
}

/* Intel's hardware has a timer, but on AMD software takes each sample, and can be late. */
static bool is_timed_by_software(const struct results *results)
{
	const char *format = gputally_target_get(results->target, "format");

	return gputally_calc_totals(results->calc)->period_ns && format &&
	       strtol(format, NULL, 10) == GPUTALLY_FORMAT_AMD_PMU;
}

/* Whether the period would give a wrong idea of how far apart the samples are. */
bool is_off_period(const struct results *results)
{
	const struct gputally_totals *totals = gputally_calc_totals(results->calc);

	return is_timed_by_software(results) && totals->intervals &&
	       fabs((double)mean_interval_ns(totals) / (double)totals->period_ns - 1) >
	       PERIOD_TOLERANCE;
}

/*
 * The periodic samples that were due, but neither taken nor counted as lost. Marks add samples
 * of their own, so this is a lower bound.
 */
uint64_t skipped_ticks(const struct results *results)
{
	const struct gputally_totals *totals = gputally_calc_totals(results->calc);
	uint64_t due;

	if (!is_timed_by_software(results))
		return 0;
	due = (totals->measured_ns + totals->unmeasured_ns) / totals->period_ns;
	return due - MIN(due, totals->intervals + totals->lost_samples);
}

void warn_of_timing(const struct results *results)
{
	const char *level = gputally_target_get(results->target, "pinned_clocks");
	const struct gputally_totals *totals = gputally_calc_totals(results->calc);
	char mean[CELL_SIZE], period[CELL_SIZE], *text;

	if (skipped_ticks(results))
		warnx("%" PRIu64 " ticks were skipped, so samples are %s apart on average, not %s",
		      skipped_ticks(results), format_duration(mean, mean_interval_ns(totals)),
		      format_duration(period, totals->period_ns));
	if (!level)
		return;
	text = printable(level);
	warnx("the GPU's clocks were pinned at %s, so times and rates are not the usual ones",
	      text);
	free(text);
}

static char rocm_sentence[256];

void warn_of_rocm(const char *cause)
{
	char text[sizeof(rocm_sentence)];

	snprintf(text, sizeof(text), "work on ROCm's queues may be uncounted, because %s", cause);
	make_printable(text);
	if (strcmp(text, rocm_sentence) != 0)
		warnx("%s", text);
	memcpy(rocm_sentence, text, sizeof(text));
}

const char *rocm_trouble(void)
{
	return *rocm_sentence ? rocm_sentence : NULL;
}

/* The library sees that a window may have been closed, but cannot know why. */
const char *best_reason(const char *reason)
{
	return reason && strstr(reason, "counting window") ? rocm_trouble() ?: reason : reason;
}

static bool is_na_for(const struct gputally_result *result, const char *reason)
{
	return result->status == GPUTALLY_STATUS_NA && !strcmp(result->reason, reason);
}

/* Names the metrics from number @first on that are n/a for the reason of that one. */
static void tell_reason(struct gputally_calc *calc, size_t first, bool *is_told)
{
	const char *reason = gputally_calc_result(calc, first)->reason, *names[MAX_NAMES_TOLD];
	const struct gputally_result *result;
	size_t count = 0, size, shown;
	char *list;
	FILE *out;

	for (size_t i = first; (result = gputally_calc_result(calc, i)); i++) {
		if (is_told[i] || !is_na_for(result, reason))
			continue;
		is_told[i] = true;
		if (count++ < MAX_NAMES_TOLD)
			names[count - 1] = gputally_metric_get(result->metric, "name");
	}

	out = must(open_memstream(&list, &size));
	shown = count > MAX_NAMES_TOLD ? MAX_NAMES_TOLD - 1 : count;
	for (size_t i = 0; i < shown; i++)
		fprintf(out, "%s%s", !i ? "" : i + 1 == count ? " and " : ", ", names[i]);
	if (shown < count)
		fprintf(out, " and %zu more", count - shown);
	if (fclose(out))
		must(NULL);
	warnx("%s %s n/a: %s", list, count == 1 ? "is" : "are", best_reason(reason));
	free(list);
}

/* Gives each reason once, with the metrics that are n/a for it. */
void warn_of_missing_values(struct gputally_calc *calc)
{
	size_t count = 0;
	bool *is_told;

	while (gputally_calc_result(calc, count))
		count++;
	is_told = must(calloc(count + 1, sizeof(*is_told)));
	for (size_t i = 0; i < count; i++)
		if (!is_told[i] && gputally_calc_result(calc, i)->status == GPUTALLY_STATUS_NA)
			tell_reason(calc, i, is_told);
	free(is_told);
}
