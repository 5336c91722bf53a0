// SPDX-License-Identifier: MIT
/*
 * A ring's records, into a calc with any flags. Random bytes would fail the first check of
 * a sequence number, so the input is a script for sound records, which may then be damaged.
 *
 * A byte for the GPU and one for the calc's flags. Then, for each record, a byte for its
 * type, one for its flags, and the fields that its builder takes.
 */
#include <stdlib.h>

#include "fuzz.h"

#define DAMAGED	0x80	/* in the byte for the type */

static void *build_edge(struct script *script)
{
	struct gputally_record_edge *edge = new_record(GPUTALLY_RECORD_EDGE, sizeof(*edge));

	edge->clock.gpu_time = script->time + take_amount(script);
	edge->begun = take_number(&script->input, 1) % 4;
	edge->ended = take_number(&script->input, 1) % 4;
	take_bytes(&script->input, edge->name, 2);
	/* The script's byte of flags does not reach this one. */
	if (!*edge->name && edge->ended)
		edge->header.flags = GPUTALLY_EDGE_MISSED;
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

	record->flags |= flags;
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
	struct gputally_calc_options options = { sizeof(options) };
	struct gputally_calc *calc;
	struct script script;

	script_begin(&script, data, size);
	options.flags = take_number(&script.input, 1) & ALL_CALC_FLAGS;
	if (gputally_calc_new(script.set, script.target, &options, &calc, NULL))
		assert(options.flags & GPUTALLY_CALC_BY_CONTEXT);
	else
		play(&script, calc);
	gputally_calc_free(calc);
	gputally_target_free(script.target);
	return 0;
}
