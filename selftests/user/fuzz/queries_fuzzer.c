// SPDX-License-Identifier: MIT
/*
 * Decoding queries: the memory that a GPU left in a pool, and the stream's reports beside it.
 * A hung or reset GPU can leave anything there, so no contents may upset the library.
 *
 * A byte for the GPU and one for the kind of pool. Then, for each step, a byte that chooses
 * it, and the fields that it takes. The script stands in for the DRM driver's stream.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "query/pool.h"

#define QUERIES		2
#define GPU_ADDRESS	0x100000
#define MAX_DWORDS	(1 << 14)
#define CLOCK_HZ	19200000

/* In the byte for the kind of pool */
#define STATISTICS_POOL	0x1
#define COMPUTE_QUEUE	0x2
#define TRIGGERS	0x4
#define OWN_REGISTER	0x8

struct player {
	struct gputally_stream stream;
	struct script script;
	struct gputally_pool *pool;
	uint32_t *memory;
	unsigned int records_due;
	struct gputally_record *record;	/* the last one that the pool has read */
};

static int start_stream(struct gputally_stream *stream, struct gputally_error *error)
{
	return 0;
}

static int flush_stream(struct gputally_stream *stream, struct gputally_mark *mark,
			struct gputally_error *error)
{
	const struct player *player = (struct player *)stream;

	mark->out_gpu_time = player->script.time;
	mark->out_sample_time = player->script.time;
	return 0;
}

static int next_record(struct gputally_stream *stream, const struct gputally_record **record,
		       struct gputally_error *error)
{
	struct player *player = (struct player *)stream;
	uint8_t choice;

	if (!player->records_due)
		return 0;
	player->records_due--;
	free(player->record);
	choice = take_number(&player->script.input, 1);
	player->record = choice % 8 == 7 ? build_lost(&player->script) :
					   build_samples(&player->script);
	player->record->flags = choice / 32;
	if (player->record->type == GPUTALLY_RECORD_LOST)
		stream->counts.lost += ((struct gputally_record_lost *)player->record)->count;
	*record = player->record;
	return 1;
}

static void update_counts(struct gputally_stream *stream)
{
}

static uint64_t period_ns(const struct gputally_stream *stream)
{
	return 1;
}

static const struct stream_ops scripted_ops = {
	.start = start_stream,
	.mark = flush_stream,
	.next = next_record,
	.update_counts = update_counts,
	.period_ns = period_ns,
};

/*
 * Whatever the layout of a slot, it passes for finished if each of its dwords is the query's
 * ticket. Its time is then the ticket too, and the script's changes start from there.
 */
static void run_query(struct player *player, uint32_t query)
{
	uint32_t flags = take_number(&player->script.input, 1) & GPUTALLY_QUERY_ACCUMULATE;
	size_t dwords = player->pool->slot_size / sizeof(uint32_t);
	struct slot *slot = (void *)&player->memory[query * dwords];
	static uint32_t commands[MAX_DWORDS];
	struct gputally_error error = {};

	if (!succeeded(gputally_query_begin(player->pool, query, flags, commands, MAX_DWORDS,
					    &error), &error))
		return;
	assert(gputally_query_end(player->pool, query, commands, MAX_DWORDS, NULL) > 0);
	for (size_t i = 0; i < dwords; i++)
		player->memory[query * dwords + i] = player->pool->queries[query].ticket;
	slot->times[BEGIN] = take_amount(&player->script);
	slot->times[END] = slot->times[BEGIN] + take_amount(&player->script);
}

static void change_memory(struct player *player, uint32_t query)
{
	size_t dwords = player->pool->slot_size / sizeof(uint32_t);
	size_t at = query * dwords + take_number(&player->script.input, 2) % dwords;

	player->memory[at] += take_number(&player->script.input, 4);
}

static void read_result(struct player *player, uint32_t query)
{
	const struct gputally_span *span;
	struct gputally_error error = {};
	enum gputally_type type;

	player->records_due = take_number(&player->script.input, 1) % 8;
	if (!succeeded(gputally_query_result(player->pool, query, &span, &error), &error))
		return;
	assert(span->id == query && span->start_ns <= span->end_ns);
	assert(span->unmeasured_ns <= span->end_ns - span->start_ns);
	for (size_t i = 0; gputally_pool_metric(player->pool, i, &type); i++) {
		check_value(type, span->status[i], span->values[i]);
		assert(!(span->flags & GPUTALLY_SPAN_LOST) ||
		       span->status[i] == GPUTALLY_STATUS_LOST);
	}
	/* The test of the stored inputs looks for this. */
	if (span->status[0] == GPUTALLY_STATUS_VALID)
		printf("a result on %s\n", gputally_target_get(player->script.target, "chip"));
}

/* The buffer has just the size that was asked for, so that writing beyond it is caught. */
static void read_mdapi(struct player *player, uint32_t query)
{
	int size = gputally_mdapi_from_query(player->pool, query, NULL, 0, NULL);
	void *bytes = size > 0 ? malloc(size) : NULL;
	struct gputally_record_samples *samples;
	struct gputally_error error = {};

	if (!bytes)
		return;
	succeeded(gputally_mdapi_from_query(player->pool, query, bytes, size, &error), &error);
	samples = build_samples(&player->script);
	succeeded(gputally_mdapi_from_reports(player->script.target, samples + 1, samples->count,
					      bytes, size, &error), &error);
	free(samples);
	free(bytes);
}

static void play(struct player *player)
{
	static void (*const steps[])(struct player *player, uint32_t query) = {
		run_query, change_memory, read_result, read_mdapi,
	};

	player->memory = aligned_alloc(SLOT_ALIGNMENT, gputally_pool_size(player->pool));
	assert(!gputally_pool_bind(player->pool, player->memory, GPU_ADDRESS, NULL));
	while (player->script.input.size) {
		uint8_t choice = take_number(&player->script.input, 1);

		steps[choice % ARRAY_SIZE(steps)](player, choice / ARRAY_SIZE(steps) % QUERIES);
	}
	free(player->memory);
}

static int make_pool(struct player *player, uint8_t kind, struct gputally_error *error)
{
	const struct gputally_pool_options options = {
		sizeof(options), QUERIES,
		kind & COMPUTE_QUEUE ? GPUTALLY_QUEUE_COMPUTE : GPUTALLY_QUEUE_GRAPHICS,
		.registers = (uint32_t []){ 0x2358 },
		.register_count = !!(kind & OWN_REGISTER),
	};
	struct script *script = &player->script;
	const char *family = gputally_target_get(script->target, "family");

	player->stream = (struct gputally_stream){
		.ops = &scripted_ops,
		.target = script->target,
		.query_set = script->set,
		.query_clock_hz = CLOCK_HZ,
		.has_triggers = kind & TRIGGERS,
	};
	script->generation = FIRST_GENERATION;
	/* Haswell gets no stream for queries. */
	if ((kind & STATISTICS_POOL) || !strcmp(family, "gen7.5"))
		return gputally_pool_new_statistics(script->target, &options, &player->pool, error);
	return gputally_pool_new(&player->stream, &options, &player->pool, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct gputally_error error = {};
	struct player player = {};

	script_begin(&player.script, data, size);
	if (succeeded(make_pool(&player, take_number(&player.script.input, 1), &error), &error))
		play(&player);
	gputally_pool_free(player.pool);
	free(player.stream.history);
	free(player.record);
	gputally_target_free(player.script.target);
	return 0;
}
