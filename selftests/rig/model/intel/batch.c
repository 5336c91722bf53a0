// SPDX-License-Identifier: MIT
/* Users' batches, from Gen8 on: the commands that queries need, and no others. */
#include "engine.h"

#define MAX_COMMANDS	100000
#define LONGEST_COMMAND	6

/* Whole headers, so that a flag such as that for the GGTT makes a command unknown. */
#define MI_NOOP			0x00000000
#define   IDENTIFIES		BIT(22)
#define MI_BATCH_BUFFER_END	0x05000000
#define MI_STORE_DATA_IMM	0x10000002
#define MI_LOAD_REGISTER_IMM	0x11000001
#define MI_STORE_REGISTER_MEM	0x12000002
#define   FROM_ENGINE_BASE	BIT(19)
#define MI_REPORT_PERF_COUNT	0x14000002
#define PIPE_CONTROL		0x7a000004
#define   STALL_AT_SCOREBOARD	BIT(1)
#define   WRITE_TIMESTAMP	(3U << 14)
#define   CS_STALL		BIT(20)

#define OAG_TRIGGER		0xdb1c

/* Here and below, the result is what is wrong with the command, or NULL. */
static const char *store(const struct context *context, const uint32_t *halves, uint32_t alignment,
			 const uint32_t *dwords, size_t count)
{
	uint64_t address = halves[0] | (uint64_t)halves[1] << 32;

	if (address % alignment || address >> 48)
		return "has a misaligned or too wide address";
	for (size_t i = 0; i < count; i++) {
		uint32_t *to = ppgtt_dword(context, address + 4 * i, true);

		if (!to)
			return "writes to no page of its context";
		__atomic_store_n(to, dwords[i], __ATOMIC_RELEASE);
	}
	return NULL;
}

static const char *pipe_control(struct context *context, const uint32_t *word)
{
	/* On the render engine a stall needs a companion, which the compute engines lack. */
	uint32_t stall = context->engine == RENDER ? CS_STALL | STALL_AT_SCOREBOARD : CS_STALL;
	uint64_t time;

	if (word[1] != stall && word[1] != (CS_STALL | WRITE_TIMESTAMP))
		return "has unknown flags";
	context_finish_draw(context);
	if (!(word[1] & WRITE_TIMESTAMP))
		return NULL;
	time = clock_timestamp(context->gpu);
	return store(context, word + 2, sizeof(time), (uint32_t[]){ time, time >> 32 }, 2);
}

static const char *report_perf_count(const struct context *context, const uint32_t *word)
{
	uint32_t report[MAX_REPORT_SIZE / 4];
	uint64_t counter[COUNTERS];

	if (context->engine != RENDER)
		return "reads a compute engine's own counters, which are not modelled";
	if (!context_read_counters(context, counter))
		return NULL;
	report_query(context->gpu, word[3], context->id, counter, report);
	return store(context, word + 1, LINE_SIZE, report, context->gpu->layout->report_size / 4);
}

/* Its cost comes only when something waits for it. */
static const char *draw(struct context *context, uint32_t number)
{
	if (number >= MAX_DRAWS)
		return "is unknown";
	context_finish_draw(context);
	context->in_flight = &context->gpu->draws[number];
	context->state->last_draw = number;
	return NULL;
}

static const char *store_register(const struct context *context, uint32_t offset,
				  const uint32_t *address)
{
	uint32_t value;

	if (offset % 4 || !context_read_register(context, offset, &value))
		return "reads a register that is not for users";
	return store(context, address, sizeof(value), &value, 1);
}

static const char *execute(struct context *context, const uint32_t *word)
{
	switch (word[0]) {
	case MI_NOOP:
		return NULL;
	case MI_STORE_DATA_IMM:
		return store(context, word + 1, sizeof(*word), word + 3, 1);
	case MI_LOAD_REGISTER_IMM:
		if (word[1] != OAG_TRIGGER || !context_may_write(context, word[1]))
			return "writes a register that is not for users";
		report_trigger(context->gpu, word[2]);
		return NULL;
	case MI_STORE_REGISTER_MEM:
		return store_register(context, word[1], word + 2);
	case MI_STORE_REGISTER_MEM | FROM_ENGINE_BASE:
		return store_register(context, engine_base(context->gpu, context->engine) + word[1],
				      word + 2);
	case MI_REPORT_PERF_COUNT:
		return report_perf_count(context, word);
	case PIPE_CONTROL:
		return pipe_control(context, word);
	default:
		return draw(context, word[0] ^ IDENTIFIES);
	}
}

/* Returns its length, or 0 if that is unknown or not all there. */
static size_t fetch(const struct context *context, uint64_t address, uint32_t *word)
{
	size_t length = 1;

	for (size_t i = 0; i < length; i++) {
		const uint32_t *from = ppgtt_dword(context, address + 4 * i, false);

		if (!from || i == LONGEST_COMMAND)
			return 0;
		word[i] = *from;
		if (word[0] >> 23 >= 0x10)
			length = (word[0] & 0xff) + 2;
	}
	return length;
}

/* A bad command ends the batch. */
void batch_run(struct context *context, uint64_t address)
{
	const char *fault = NULL;
	uint32_t word[LONGEST_COMMAND] = {};

	for (int count = 0; !fault && word[0] != MI_BATCH_BUFFER_END; count++) {
		size_t length = fetch(context, address, word);

		if (!length || count == MAX_COMMANDS)
			fault = "is unknown, or beyond the end";
		else if (word[0] != MI_BATCH_BUFFER_END)
			fault = execute(context, word);
		address += 4 * length;
	}
	if (fault)
		violation(context->gpu, "command %#x of a user's batch %s", word[0], fault);
	context_finish_draw(context);
}
