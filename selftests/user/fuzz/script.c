// SPDX-License-Identifier: MIT
/* Making a stream's records from the fuzzer's bytes, with sound sizes and sequence numbers. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

static const char sets[] =
	"gputally-catalog 1\n"
	"set Intel\nchips gen7.5 gen8 gen9 gen12 gen12.5 xe2\n"
	"metric Time\nvalue GPU_TIME[0] * 1000000000 // $GpuTimestampFrequency\n"
	"metric Busy\nvalue 100 * A[0] / GPU_CLOCK[0]\nmax 100\n"
	"metric Wide\nvalue PEC[0] - 4 * PEC[1]\n"
	"set Amd\nchips gfx9 gfx11\n"
	"metric Waves\nvalue SQ:4\nmetric Most\nvalue max(TA:15) / GRBM:2\nmax 1\n";

void script_begin(struct script *script, const uint8_t *data, size_t size)
{
	struct gputally_set_info info = { sizeof(info) };
	static struct gputally_catalog *catalog;

	if (!catalog) {
		catalog = gputally_catalog_new();
		assert(!gputally_catalog_add(catalog, "fuzz", sets, strlen(sets), NULL));
	}
	*script = (struct script){ { data, size }, .report = { 1 } };
	script->gpu = gpu_of(take_number(&script->input, 1));
	assert(!gputally_target_new(script->gpu->text, &script->target, NULL));
	script->set = gputally_catalog_find(catalog, script->target, "Intel") ?:
		      gputally_catalog_set(catalog, 1);
	assert(!gputally_set_describe(script->set, script->target, &info, NULL));
	script->report_size = info.report_size;
}

/* Small numbers are as likely as large ones. */
uint64_t take_amount(struct script *script)
{
	uint64_t digits = take_number(&script->input, 1);

	return digits << take_number(&script->input, 1) % 64;
}

/* Of just that size, so that reading beyond it is caught. */
void *new_record(uint16_t type, size_t size)
{
	struct gputally_record *record = calloc(1, size);

	*record = (struct gputally_record){ type, .size = size };
	return record;
}

void *build_samples(struct script *script)
{
	uint32_t choice = take_number(&script->input, 1), size = script->report_size;
	uint32_t count = choice == UINT8_MAX ? 300 : choice % 4 + 1;
	struct gputally_record_samples *samples =
		new_record(GPUTALLY_RECORD_SAMPLES, sizeof(*samples) + count * size);
	uint64_t ticks = take_amount(script);

	*samples = (struct gputally_record_samples){
		samples->header, script->sequence, script->time + ticks, script->generation, count,
		size, sizeof(*samples)
	};
	for (size_t i = 0; i < count; i++) {
		/* The id, the context and the first counters. */
		size_t offset = take_number(&script->input, 1) % 48;

		script->report[offset] += take_number(&script->input, 1);
		script->time += ticks;
		stamp_report(script->gpu, script->report, script->time);
		memcpy((uint8_t *)(samples + 1) + i * size, script->report, size);
	}
	script->sequence += count;
	return samples;
}

void *build_lost(struct script *script)
{
	struct gputally_record_lost *lost = new_record(GPUTALLY_RECORD_LOST, sizeof(*lost));

	lost->count = take_amount(script);
	script->sequence += lost->count;
	return lost;
}
