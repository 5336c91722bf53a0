// SPDX-License-Identifier: MIT
/*
 * A ring's records, into a calc with any flags. Random bytes would fail the first check of
 * a sequence number, so the input is a script for sound records, which may then be damaged.
 *
 * A byte for the GPU and one for the calc's flags. Then, for each record, a byte for its
 * type, one for its flags, and the fields that its builder takes.
 */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

#define DAMAGED	0x80	/* in the byte for the type */

static const char sets[] =
	"gputally-catalog 1\n"
	"set Intel\nchips gen7.5 gen8 gen9 gen12 gen12.5 xe2\n"
	"metric Time\nvalue GPU_TIME[0] * 1000000000 // $GpuTimestampFrequency\n"
	"metric Busy\nvalue 100 * A[0] / GPU_CLOCK[0]\nmax 100\n"
	"metric Wide\nvalue PEC[0] - 4 * PEC[1]\n"
	"set Amd\nchips gfx9 gfx11\n"
	"metric Waves\nvalue SQ:4\nmetric Most\nvalue max(TA:15) / GRBM:2\nmax 1\n";

struct script {
	struct input input;
	const struct gpu *gpu;
	uint32_t report_size, generation;
	uint64_t sequence, time;
	uint8_t report[1024];
};

/* Small numbers are as likely as large ones. */
static uint64_t take_amount(struct script *script)
{
	uint64_t digits = take_number(&script->input, 1);

	return digits << take_number(&script->input, 1) % 64;
}

/* Of just that size, so that reading beyond it is caught. */
static void *new_record(uint16_t type, size_t size)
{
	struct gputally_record *record = calloc(1, size);

	*record = (struct gputally_record){ type, .size = size };
	return record;
}

static void *build_samples(struct script *script)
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

static void *build_lost(struct script *script)
{
	struct gputally_record_lost *lost = new_record(GPUTALLY_RECORD_LOST, sizeof(*lost));

	lost->count = take_amount(script);
	script->sequence += lost->count;
	return lost;
}

static void *build_edge(struct script *script)
{
	struct gputally_record_edge *edge = new_record(GPUTALLY_RECORD_EDGE, sizeof(*edge));

	edge->clock.gpu_time = script->time + take_amount(script);
	edge->begun = take_number(&script->input, 1) % 4;
	edge->ended = take_number(&script->input, 1) % 4;
	take_bytes(&script->input, edge->name, 2);
	return edge;
}

static void *build_config(struct script *script)
{
	struct gputally_record_config *config = new_record(GPUTALLY_RECORD_CONFIG, sizeof(*config));

	script->generation += take_number(&script->input, 1) % 2;
	config->generation = script->generation;
	config->period_ns = take_amount(script);
	return config;
}

static void *build_any(struct script *script)
{
	uint16_t type = take_number(&script->input, 1) % 16;
	size_t size = take_number(&script->input, 1) % 16 * 8;
	struct gputally_record *record = new_record(type, sizeof(*record) + size);

	take_bytes(&script->input, record + 1, size);
	return record;
}

static struct gputally_record *next_record(struct script *script)
{
	static void *(*const builders[])(struct script *script) = {
		build_samples, build_lost, build_edge, build_config, build_any,
	};
	uint8_t type = take_number(&script->input, 1), flags = take_number(&script->input, 1);
	struct gputally_record *record = builders[type % ARRAY_SIZE(builders)](script);
	size_t offset;

	record->flags = flags;
	if ((type & DAMAGED) && record->size > sizeof(*record)) {
		offset = take_number(&script->input, 1) % (record->size - sizeof(*record));
		((uint8_t *)(record + 1))[offset] = take_number(&script->input, 1);
	}
	return record;
}

static void play(struct script *script, struct gputally_calc *calc)
{
	struct gputally_error error = {};

	for (bool going = true; going && script->input.size;) {
		struct gputally_record *record = next_record(script);

		going = succeeded(gputally_calc_feed(calc, record, check_batch, calc, &error),
				  &error);
		free(record);
	}
	check_results(calc);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct script script = { { data, size }, .report = { 1 } };
	struct gputally_calc_options options = { sizeof(options) };
	struct gputally_set_info info = { sizeof(info) };
	static struct gputally_catalog *catalog;
	const struct gputally_set *set;
	struct gputally_target *target;
	struct gputally_calc *calc;

	if (!catalog) {
		catalog = gputally_catalog_new();
		assert(!gputally_catalog_add(catalog, "fuzz", sets, strlen(sets), NULL));
	}
	script.gpu = gpu_of(take_number(&script.input, 1));
	assert(!gputally_target_new(script.gpu->text, &target, NULL));
	set = gputally_catalog_find(catalog, target, "Intel") ?: gputally_catalog_set(catalog, 1);
	assert(!gputally_set_describe(set, target, &info, NULL));
	script.report_size = info.report_size;

	options.flags = take_number(&script.input, 1) & ALL_CALC_FLAGS;
	if (gputally_calc_new(set, target, &options, &calc, NULL))
		assert(options.flags & GPUTALLY_CALC_BY_CONTEXT);
	else
		play(&script, calc);
	gputally_calc_free(calc);
	gputally_target_free(target);
	return 0;
}
