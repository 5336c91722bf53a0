// SPDX-License-Identifier: MIT
#include <string.h>

#include "synthetic.h"

static const char tiger_lake[] =
	"chip tglgt2\nfamily gen12\nformat 1\n$GpuTimestampFrequency 19200000\n"
	"$EuCoresTotalCount 96\n$EuThreadsCount 7\n$SubsliceMask 0x3b\n$QueryMode 0\n";

void bench_free(struct bench *bench)
{
	gputally_calc_free(bench->calc);
	gputally_target_free(bench->target);
	gputally_catalog_free(bench->catalog);
	memset(bench, 0, sizeof(*bench));
}

int bench_load(struct bench *bench, const char *catalog, const char *metrics)
{
	struct gputally_calc_options options = { sizeof(options), metrics };
	struct gputally_error *error = &bench->error;

	bench_free(bench);
	bench->catalog = gputally_catalog_new();
	return gputally_target_new(tiger_lake, &bench->target, error) ?:
	       gputally_catalog_add(bench->catalog, "test", catalog, strlen(catalog), error) ?:
	       gputally_calc_new(gputally_catalog_set(bench->catalog, 0), bench->target, &options,
				 &bench->calc, error);
}

/* The layout of A32u40_A4u32_B8_C8, in words rather than the library's byte offsets. */
void bench_sample(struct bench *bench)
{
	const struct counters *now = &bench->now;
	uint32_t words[64] = { 1 << 19, now->time, 0, now->clocks };

	for (int i = 0; i < 36; i++)
		words[4 + i] = now->a[i];
	for (int i = 0; i < 32; i++)
		words[40 + i / 4] |= (now->a[i] >> 32 & 0xff) << i % 4 * 8;
	for (int i = 0; i < 8; i++) {
		words[48 + i] = now->b[i];
		words[56 + i] = now->c[i];
	}
	if (bench->samples.header.header.size)
		memset(&bench->samples.header, 0, sizeof(bench->samples.header));
	if (!bench->samples.header.count)
		bench->samples.header.gpu_time = now->time;
	memcpy(bench->samples.reports[bench->samples.header.count++], words, sizeof(words));
}

const struct gputally_record *bench_record(struct bench *bench, uint16_t flags)
{
	struct gputally_record_samples *samples = &bench->samples.header;

	samples->header = (struct gputally_record){ GPUTALLY_RECORD_SAMPLES, flags,
						    sizeof(*samples) + 256 * samples->count };
	samples->sequence = bench->sequence;
	samples->generation = 1;
	samples->report_size = 256;
	samples->reports_offset = sizeof(*samples);
	bench->sequence += samples->count;
	return &samples->header;
}

static int collect(const struct gputally_batch *batch, void *context)
{
	struct bench *bench = context;

	for (size_t i = 0; i < batch->rows && bench->rows < MAX_ROWS; i++) {
		struct row *row = &bench->row[bench->rows++];

		*row = (struct row){ batch->start_ns[i], batch->end_ns[i], batch->flags[i] };
		for (size_t m = 0; m < MAX_COLUMNS && bench_total(bench, m); m++) {
			row->values[m] = batch->values[m][i];
			row->status[m] = batch->status[m][i];
		}
	}
	return 0;
}

int bench_feed(struct bench *bench, const struct gputally_record *record)
{
	return gputally_calc_feed(bench->calc, record, collect, bench, &bench->error);
}

int bench_flush(struct bench *bench, uint16_t flags)
{
	return bench_feed(bench, bench_record(bench, flags));
}

int bench_lose(struct bench *bench, uint64_t count)
{
	struct gputally_record_lost lost = { { GPUTALLY_RECORD_LOST, 1, sizeof(lost) }, count };

	bench->sequence += count;
	return bench_feed(bench, &lost.header);
}

const struct gputally_result *bench_total(struct bench *bench, size_t metric)
{
	return gputally_calc_result(bench->calc, metric);
}
