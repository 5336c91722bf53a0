// SPDX-License-Identifier: MIT
/* A query's metrics: the pool's calc is fed the query's counts as if they were one interval. */
#include <stdlib.h>
#include <string.h>

#include "gpu/target.h"
#include "pool.h"

/* Two durations so far apart that any metric that depends on time differs between them. */
#define SHORT_TICKS	1
#define LONG_TICKS	(1ULL << 34)

/*
 * Makes the target for the pool's calc. The first line with a given key wins, so the lines
 * before the GPU's own text override it, and the line after is a default. That default is for
 * pipeline statistics, which have no time, though a calc insists on a timestamp frequency.
 */
static int query_target(const struct gputally_pool *pool, const struct gputally_target *gpu,
			struct gputally_target **target, struct gputally_error *error)
{
	char *text;
	int ret;

	if (asprintf(&text, "format %d\n$QueryMode 1\n%s\n$GpuTimestampFrequency 1\n",
		     tally_is_amd(gpu) ? GPUTALLY_FORMAT_AMD_PMU : QUERY_FORMAT(pool->intel.format),
		     gpu->text) < 0)
		return tally_no_memory(error);
	ret = gputally_target_new(text, target, error);
	free(text);
	return ret;
}

int tally_pool_metrics_init(struct gputally_pool *pool, const struct gputally_set *set,
			    const struct gputally_target *target, const char *metrics,
			    struct gputally_error *error)
{
	const struct gputally_calc_options options = { sizeof(options), metrics };
	size_t size = sizeof(*pool->record) + 2 * pool->report_size;
	struct gputally_target *own = NULL;
	int ret = query_target(pool, target, &own, error) ?:
		  gputally_calc_new(set, own, &options, &pool->calc, error);

	gputally_target_free(own);
	if (ret)
		return ret;
	do
		pool->metric_count++;
	while (gputally_calc_result(pool->calc, pool->metric_count));
	pool->values = calloc(pool->metric_count, sizeof(*pool->values));
	pool->status = calloc(pool->metric_count, sizeof(*pool->status));
	pool->record = calloc(1, size);
	if (!pool->values || !pool->status || !pool->record)
		return tally_no_memory(error);

	*pool->record = (struct gputally_record_samples){
		{ GPUTALLY_RECORD_SAMPLES, GPUTALLY_SAMPLES_RESTART, size },
		.count = 2, .report_size = pool->report_size,
		.reports_offset = sizeof(*pool->record),
	};
	pool->report = (char *)(pool->record + 1) + pool->report_size;
	/* A calc takes a report whose first word is 0 for a damaged one. */
	((struct gputally_amd_report *)(pool->record + 1))->reason = 1;
	return 0;
}

void tally_pool_metrics_fini(struct gputally_pool *pool)
{
	gputally_calc_free(pool->calc);
	free(pool->record);
	free(pool->status);
	free(pool->values);
}

const struct gputally_metric *gputally_pool_metric(const struct gputally_pool *pool, size_t index,
						   enum gputally_type *type)
{
	const struct gputally_result *result = gputally_calc_result(pool->calc, index);

	if (result && type)
		*type = result->type;
	return result ? result->metric : NULL;
}

static int take_values(const struct gputally_batch *batch, void *context)
{
	struct gputally_pool *pool = context;

	for (size_t i = 0; i < pool->metric_count; i++) {
		pool->values[i] = batch->values[i][0];
		pool->status[i] = batch->status[i][0];
	}
	return 0;
}

static int drop_changed_values(const struct gputally_batch *batch, void *context)
{
	struct gputally_pool *pool = context;

	for (size_t i = 0; i < pool->metric_count; i++)
		if (pool->values[i].as_int != batch->values[i][0].as_int)
			pool->status[i] = GPUTALLY_STATUS_NA;
	return 0;
}

static int feed(struct gputally_pool *pool, uint64_t ticks, gputally_batch_fn on_batch,
		struct gputally_error *error)
{
	struct gputally_amd_report *report = pool->report;
	int ret;

	report->reason = 1;
	report->time = ticks;
	ret = gputally_calc_feed(pool->calc, &pool->record->header, on_batch, pool, error);
	pool->record->sequence += pool->record->count;
	pool->record->gpu_time += ticks;
	return ret;
}

int tally_pool_calculate(struct gputally_pool *pool, bool time_is_known,
			 struct gputally_error *error)
{
	const struct gputally_amd_report *report = pool->report;

	/* The GPU's clock began again during the query, as after a reset. */
	if (pool->span.end_ns < pool->span.start_ns) {
		pool->span.end_ns = pool->span.start_ns;
		pool->span.frequency_hz = 0;
		pool->span.flags |= GPUTALLY_SPAN_LOST;
	}
	if (pool->span.flags & GPUTALLY_SPAN_LOST) {
		pool->span.unmeasured_ns = pool->span.end_ns - pool->span.start_ns;
		memset(pool->values, 0, pool->metric_count * sizeof(*pool->values));
		memset(pool->status, GPUTALLY_STATUS_LOST, pool->metric_count);
		return 0;
	}
	if (time_is_known)
		return feed(pool, report->time, take_values, error);
	/* A report cannot say that its time is n/a. Try two times; a value that changes is n/a. */
	return feed(pool, SHORT_TICKS, take_values, error) ?:
	       feed(pool, LONG_TICKS, drop_changed_values, error);
}
