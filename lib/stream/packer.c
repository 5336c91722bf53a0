// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "packer.h"

int tally_packer_init(struct packer *packer, const struct report_format *format, size_t capacity)
{
	*packer = (struct packer){
		.format = format, .data = malloc(capacity), .capacity = capacity,
		.restart_owed = true,
	};
	return packer->data ? 0 : -ENOMEM;
}

void tally_packer_fini(struct packer *packer)
{
	free(packer->data);
}

/* For a start, after which the next report cannot be placed by the last. */
void tally_packer_set_time(struct packer *packer, uint64_t near)
{
	packer->time = near;
	packer->time_is_exact = false;
}

/* The nearest time with those low bits, that is not negative. */
static uint64_t time_near(const struct packer *packer, uint32_t low_bits)
{
	int64_t step = (int32_t)(low_bits - (uint32_t)packer->time);

	return packer->time + (step < 0 && packer->time < (uint64_t)-step ? (uint32_t)step : step);
}

static uint64_t timestamp_mask(const struct packer *packer)
{
	return UINT64_MAX >> (64 - packer->format->runs[TIMESTAMP_COUNTER].bits);
}

static uint64_t timestamp_of(const struct packer *packer, const uint8_t *report)
{
	return tally_load64(report + packer->format->runs[TIMESTAMP_COUNTER].low_offset) &
	       timestamp_mask(packer);
}

/* If @report were the next. */
uint64_t tally_packer_time_of(const struct packer *packer, const uint8_t *report)
{
	uint64_t timestamp = timestamp_of(packer, report);

	if (!packer->time_is_exact)
		return time_near(packer, timestamp);
	return packer->time + ((timestamp - packer->timestamp) & timestamp_mask(packer));
}

static void *append(struct packer *packer, const void *bytes, size_t size)
{
	packer->used += size;
	return memcpy(packer->data + packer->used - size, bytes, size);
}

void tally_packer_record(struct packer *packer, const struct gputally_record *record)
{
	packer->open = NULL;
	append(packer, record, record->size);
}

void tally_packer_report(struct packer *packer, const uint8_t *report)
{
	uint32_t size = packer->format->report_size;

	packer->time = tally_packer_time_of(packer, report);
	packer->time_is_exact = true;
	packer->timestamp = timestamp_of(packer, report);
	if (!packer->open || packer->restart_owed) {
		struct gputally_record_samples samples = {
			.header = RECORD_HEADER(SAMPLES, samples),
			.sequence = packer->delivered + packer->lost,
			.gpu_time = packer->time,
			.generation = 1,
			.report_size = size,
			.reports_offset = sizeof(samples),
		};

		samples.header.flags = packer->restart_owed ? GPUTALLY_SAMPLES_RESTART : 0;
		packer->restart_owed = false;
		packer->open = append(packer, &samples, sizeof(samples));
	}
	append(packer, report, size);
	packer->open->header.size += size;
	packer->open->count++;
	packer->delivered++;
}

/* The same for @count reports, @stride bytes apart, that continue the open record. */
void tally_packer_more_reports(struct packer *packer, const uint8_t *reports, size_t stride,
			       size_t count)
{
	size_t size = packer->format->report_size;

	for (size_t i = 0; i < count; i++, reports += stride) {
		packer->time = tally_packer_time_of(packer, reports);
		packer->timestamp = timestamp_of(packer, reports);
		append(packer, reports, size);
	}
	packer->open->header.size += count * size;
	packer->open->count += count;
	packer->delivered += count;
}

void tally_packer_lost(struct packer *packer, uint64_t count, uint16_t cause)
{
	struct gputally_record_lost lost = { { GPUTALLY_RECORD_LOST, cause, sizeof(lost) }, count };

	tally_packer_record(packer, &lost.header);
	packer->lost += count;
}

/* Adds the MARK or EDGE record that @mark asks for. */
void tally_packer_mark(struct packer *packer, const struct gputally_mark *mark,
		       struct gputally_clock clock)
{
	struct gputally_record_mark plain = { RECORD_HEADER(MARK, plain), mark->cookie, clock };
	struct gputally_record_edge edge = {
		RECORD_HEADER(EDGE, edge), clock, mark->cookie, mark->ended,
	};

	edge.header.flags = mark->flags;
	memcpy(edge.name, mark->name, sizeof(edge.name));
	tally_packer_record(packer, mark->flags ? &edge.header : &plain.header);
}

/* Fills in what the module's producer page would say of these records. */
void tally_packer_counts(const struct packer *packer, struct gputally_producer *counts)
{
	counts->data_size = packer->capacity;
	counts->produced = packer->delivered + packer->lost;
	counts->delivered = packer->delivered;
	counts->lost = packer->lost;
}

void tally_packer_end(struct packer *packer, enum gputally_end_reason reason)
{
	struct gputally_record_end end = { RECORD_HEADER(END, end), reason };

	tally_packer_record(packer, &end.header);
}

/* The oldest record, which stays in place until a call that returns NULL. */
const struct gputally_record *tally_packer_next(struct packer *packer)
{
	const struct gputally_record *record = (const void *)(packer->data + packer->taken);

	packer->open = NULL;
	if (packer->taken == packer->used) {
		packer->taken = 0;
		packer->used = 0;
		return NULL;
	}
	packer->taken += record->size;
	return record;
}
