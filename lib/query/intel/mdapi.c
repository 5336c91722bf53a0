// SPDX-License-Identifier: MIT
/* Results as Intel's Metrics Discovery API (MDAPI) lays them out, with MDAPI's spellings. */
#include <stdlib.h>

#include "gpu/target.h"
#include "query/pool.h"

/* Each enum mdapi_layout is a bit, so that one row can serve several layouts. */
#define GEN9_LIKE	(MDAPI_GEN9 | MDAPI_GEN12_5)	/* they differ only in OaCntr */
#define FROM_GEN8	(MDAPI_GEN8 | GEN9_LIKE | MDAPI_XE2)
#define COUNTERS	(MDAPI_GEN7 | FROM_GEN8)
#define PIPELINES	(MDAPI_PIPELINE | MDAPI_PIPELINE_GEN10)

#define MAX_FIELDS	128
#define ZERO		counts.id

#define ROW(name, layouts, type, count, member) \
	{ #name, layouts, GPUTALLY_MDAPI_##type, count, offsetof(struct oa_result, member) }

/* A layout consists of the rows that have its bit, in this order and without padding. */
static const struct row {
	char name[21];
	uint8_t layouts, type, count;
	uint16_t source;
} rows[] = {
	ROW(TotalTime, COUNTERS, UINT64, 1, total_ns),
	ROW(GPUTicks, FROM_GEN8, UINT64, 1, counts.clocks),
	ROW(ACounters, MDAPI_GEN7, UINT64, 45, counts.a),
	ROW(OaCntr, MDAPI_GEN8 | MDAPI_GEN9, UINT64, 36, counts.a),
	ROW(OaCntr, MDAPI_GEN12_5, UINT64, 38, counts.a),
	ROW(OaCntr, MDAPI_XE2, UINT64, 64, counts.a),
	ROW(NOACounters, MDAPI_GEN7, UINT64, 16, counts.noa),
	ROW(NoaCntr, FROM_GEN8, UINT64, 16, counts.noa),
	ROW(BeginTimestamp, FROM_GEN8, UINT64, 1, begin_ns),
	ROW(Reserved1, FROM_GEN8, UINT64, 1, ZERO),
	ROW(Reserved2, FROM_GEN8, UINT64, 1, ZERO),
	ROW(Reserved3, MDAPI_GEN8 | GEN9_LIKE, UINT32, 1, ZERO),
	ROW(MidQueryEvents, MDAPI_XE2, UINT32, 1, ZERO),
	ROW(OverrunOccured, FROM_GEN8, BOOL32, 1, ZERO),
	ROW(MarkerUser, FROM_GEN8, UINT64, 1, ZERO),
	ROW(MarkerDriver, FROM_GEN8, UINT64, 1, ZERO),
	ROW(SliceFrequency, FROM_GEN8, UINT64, 1, slice_hz),
	ROW(UnsliceFrequency, FROM_GEN8, UINT64, 1, unslice_hz),
	ROW(PerfCounter1, MDAPI_GEN7 | MDAPI_GEN8 | GEN9_LIKE, UINT64, 1, counts.perfcnt[0]),
	ROW(PerfCounter2, MDAPI_GEN7 | MDAPI_GEN8 | GEN9_LIKE, UINT64, 1, counts.perfcnt[1]),
	ROW(SplitOccured, COUNTERS, BOOL32, 1, split),
	ROW(CoreFrequencyChanged, COUNTERS, BOOL32, 1, frequency_changed),
	ROW(CoreFrequency, COUNTERS, UINT64, 1, core_hz),
	ROW(ReportId, COUNTERS, UINT32, 1, context),
	ROW(ReportsCount, COUNTERS, UINT32, 1, reports),
	ROW(UserCntr, GEN9_LIKE | MDAPI_XE2, UINT64, 16, registers),
	ROW(UserCntrCfgId, GEN9_LIKE | MDAPI_XE2, UINT32, 1, ZERO),
	ROW(Reserved4, GEN9_LIKE, UINT32, 1, ZERO),
	ROW(Flags, MDAPI_XE2, UINT32, 1, ZERO),

	ROW(IAVertices, PIPELINES, UINT64, 1, counts.a[0]),
	ROW(IAPrimitives, PIPELINES, UINT64, 1, counts.a[1]),
	ROW(VSInvocations, PIPELINES, UINT64, 1, counts.a[2]),
	ROW(GSInvocations, PIPELINES, UINT64, 1, counts.a[3]),
	ROW(GSPrimitives, PIPELINES, UINT64, 1, counts.a[4]),
	ROW(CInvocations, PIPELINES, UINT64, 1, counts.a[5]),
	ROW(CPrimitives, PIPELINES, UINT64, 1, counts.a[6]),
	ROW(PSInvocations, PIPELINES, UINT64, 1, counts.a[7]),
	ROW(HSInvocations, PIPELINES, UINT64, 1, counts.a[8]),
	ROW(DSInvocations, PIPELINES, UINT64, 1, counts.a[9]),
	ROW(CSInvocations, PIPELINES, UINT64, 1, counts.a[10]),
	ROW(Reserved1, MDAPI_PIPELINE_GEN10, UINT64, 1, ZERO),
};

/* The next row of @layout after @row, or its first row if @row is NULL. */
static const struct row *next_row(unsigned int layout, const struct row *row)
{
	for (row = row ? row + 1 : rows; row < rows + ARRAY_SIZE(rows); row++)
		if (row->layouts & layout)
			return row;
	return NULL;
}

static unsigned int layout_of(const struct intel_chip *chip, bool statistics)
{
	return statistics ? chip->generation->mdapi_statistics : chip->generation->mdapi_counters;
}

static uint32_t size_of(const struct row *row)
{
	return row->type == GPUTALLY_MDAPI_UINT64 ? sizeof(uint64_t) : sizeof(uint32_t);
}

static int refuse_vendor(struct gputally_error *error)
{
	return tally_fail(error, ENOTSUP, "MDAPI has no layout for this GPU");
}

int gputally_mdapi_fields(const struct gputally_target *target, bool statistics,
			  struct gputally_mdapi_field **fields, struct gputally_error *error)
{
	const struct intel_chip *chip = tally_intel_chip_named(gputally_target_get(target, "chip"));
	struct gputally_mdapi_field *field;
	const struct row *row = NULL;
	uint32_t offset = 0;

	*fields = chip ? calloc(MAX_FIELDS, sizeof(**fields)) : NULL;
	if (!*fields)
		return chip ? tally_no_memory(error) : refuse_vendor(error);

	field = *fields;
	while ((row = next_row(layout_of(chip, statistics), row)))
		for (uint8_t i = 0; i < row->count; i++, offset += field++->size) {
			field->offset = offset;
			field->size = size_of(row);
			field->type = row->type;
			snprintf(field->name, sizeof(field->name), row->count > 1 ? "%s%u" : "%s",
				 row->name, i);
		}
	return (int)(field - *fields);
}

/* Returns the layout's size, or fails if that exceeds @capacity and @bytes is not NULL. */
static int check_room(unsigned int layout, const void *bytes, size_t capacity,
		      struct gputally_error *error)
{
	uint32_t size = 0;

	for (const struct row *row = NULL; (row = next_row(layout, row));)
		size += row->count * size_of(row);
	if (bytes && size > capacity)
		return tally_fail(error, ENOSPC, "an MDAPI result takes %u bytes, not %zu", size,
				  capacity);
	return (int)size;
}

static void write_result(unsigned int layout, const struct oa_result *result, char *bytes)
{
	for (const struct row *row = NULL; (row = next_row(layout, row));) {
		memcpy(bytes, (const char *)result + row->source, row->count * size_of(row));
		bytes += row->count * size_of(row);
	}
}

int gputally_mdapi_from_query(struct gputally_pool *pool, uint32_t query, void *bytes,
			      size_t capacity, struct gputally_error *error)
{
	const struct gputally_span *span;
	unsigned int layout;
	int size, ret;

	if (pool->kind == &tally_amd_queries)
		return refuse_vendor(error);
	layout = layout_of(pool->intel.chip, !pool->stream);
	size = check_room(layout, bytes, capacity, error);
	if (size < 0 || !bytes)
		return size;
	ret = gputally_query_result(pool, query, &span, error);
	if (ret)
		return ret;
	if (span->flags & GPUTALLY_SPAN_LOST)
		return tally_fail(error, ENODATA, "the values of query %u are lost", query);
	if (pool->intel.result.has_unknown_counters)
		return tally_fail(error, ENODATA,
				  "some counters of query %u are n/a, which MDAPI's layout cannot say",
				  query);
	write_result(layout, &pool->intel.result, bytes);
	return size;
}

int gputally_mdapi_from_reports(const struct gputally_target *target, const void *reports,
				size_t count, void *bytes, size_t capacity,
				struct gputally_error *error)
{
	const struct intel_chip *chip = tally_intel_chip_named(gputally_target_get(target, "chip"));
	const struct report_format *format = tally_format_of(target);
	const struct id_layout *ids = tally_id_layout(target);
	const uint8_t *first = reports, *last = reports;
	struct oa_result result = {};
	int64_t hz;
	int size;

	size = chip ? check_room(layout_of(chip, false), bytes, capacity, error) :
		      refuse_vendor(error);
	if (size < 0 || !bytes)
		return size;
	if (!format || format->id != chip->generation->format || !ids ||
	    !tally_target_number(target, "$GpuTimestampFrequency", &hz) || hz <= 0)
		return tally_fail(error, ENODATA,
				  "the GPU's description lacks the global unit's format or clock: use a stream's");
	if (count < 2)
		return tally_fail(error, EINVAL, "a result takes at least two reports");

	for (; result.reports < count - 1; result.reports++, last += format->report_size)
		tally_oa_add_interval(&result.counts, format, last, last + format->report_size);
	tally_oa_mean_clocks(&result, ids, first, last);
	result.total_ns = tally_scale(result.counts.ticks, NSEC_PER_SEC, hz);
	result.begin_ns = tally_scale(tally_oa_timestamp(format, first), NSEC_PER_SEC, hz);
	result.context = tally_report_context(ids, format, first, GPUTALLY_NO_CONTEXT);
	result.core_hz = tally_report_unslice_hz(ids, last);
	result.frequency_changed = result.core_hz != tally_report_unslice_hz(ids, first);
	write_result(layout_of(chip, false), &result, bytes);
	return size;
}
