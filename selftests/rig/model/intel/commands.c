// SPDX-License-Identifier: MIT
/* The command streamer. It executes rings and the driver's own batches, and skips what it lacks. */
#include "engine.h"

#define MAX_COMMANDS	100000
#define LONGEST_COMMAND	(0x3ff + 2)

/* Bits 31:23 of a header */
#define MI_USER_INTERRUPT	0x02
#define MI_BATCH_BUFFER_END	0x0a
#define MI_STORE_DATA_IMM	0x20
#define   IN_GGTT		BIT(22)
#define MI_STORE_DATA_INDEX	0x21
#define MI_LOAD_REGISTER_IMM	0x22
#define   FROM_ENGINE_BASE	BIT(19)
#define MI_UPDATE_GTT		0x23
#define MI_STORE_REGISTER_MEM	0x24
#define MI_FLUSH_DW		0x26
#define MI_BATCH_BUFFER_START	0x31
#define   PER_PROCESS		BIT(8)
#define   PREDICATED		BIT(15)
#define PIPE_CONTROL		0xf4
/* In MI_FLUSH_DW's header, and in PIPE_CONTROL's flags */
#define STORES			BIT(14)
#define TO_SCRATCH		BIT(21)

#define SO_DECL_LIST		0x7917	/* bits 31:16 */

#define CURRENT_CONTEXT		0x238	/* from an engine's base */

struct streamer {
	struct gpu *gpu;
	enum engine_id engine;
	struct context *context;	/* from Gen8 on */
	bool met_user_batch;
};

/* Where a command is */
struct place {
	uint64_t address;
	bool per_process;
	uint32_t ring_start, ring_size;	/* if in a ring, around whose end a command may wrap */
};

static uint32_t command_dwords(uint32_t header)
{
	if (header >> 23 < 0x10 || header >> 27 == 0x0d)
		return 1;
	if (header >> 23 == MI_FLUSH_DW)
		return (header & 0x3f) + 2;
	if (header >> 23 == MI_STORE_DATA_IMM || header >> 23 == MI_UPDATE_GTT)
		return (header & 0x3ff) + 2;
	return (header & (header >> 16 == SO_DECL_LIST ? 0x1ff : 0xff)) + 2;
}

static uint64_t address_in(const uint32_t *words)
{
	return words[0] | (uint64_t)words[1] << 32;
}

static uint32_t *dword_at(struct streamer *streamer, struct place place, uint32_t index)
{
	static uint32_t nowhere;
	uint64_t address = place.address + 4 * index;
	uint32_t *dword;

	if (place.ring_size)
		address = place.ring_start + address % place.ring_size;
	if (!place.per_process)
		return ggtt_dword(streamer->gpu, address);
	dword = ppgtt_dword(streamer->context, address, false);
	if (dword)
		return dword;
	violation(streamer->gpu, "the driver's commands use %#lx, which their context lacks",
		  address);
	nowhere = MI_BATCH_BUFFER_END << 23;
	return &nowhere;
}

/* With this, xe also signals users' fences, and writes page tables. */
static void store_data(struct streamer *streamer, const uint32_t *word, uint32_t length)
{
	struct place to = { address_in(word + 1), !(word[0] & IN_GGTT) };

	if (generation(streamer->gpu) == GEN7_5)
		to.address = word[2];
	for (uint32_t i = 3; i < length && (streamer->context || !to.per_process); i++)
		*dword_at(streamer, to, i - 3) = word[i];
}

static void load_registers(struct streamer *streamer, const uint32_t *word, uint32_t length)
{
	struct gpu *gpu = streamer->gpu;

	for (uint32_t i = 1; i < length; i += 2) {
		uint32_t offset = word[i];

		if ((word[0] & FROM_ENGINE_BASE) && offset < ENGINE_SIZE)
			offset += engine_base(gpu, streamer->engine);
		if (media_owns(gpu, offset))
			media_write(gpu, offset, word[i + 1]);
		if (oa_owns(gpu, offset))
			oa_write(gpu, offset, word[i + 1], false);
		if (streamer->context && streamer->context->state)
			context_load_register(streamer->context, offset, word[i + 1]);
	}
}

/* Only the register from which i915 learns what the GuC calls a context. */
static void store_register(struct streamer *streamer, const uint32_t *word)
{
	if (streamer->context && (word[0] & IN_GGTT) &&
	    word[1] == engine_base(streamer->gpu, streamer->engine) + CURRENT_CONTEXT)
		*ggtt_dword(streamer->gpu, word[2]) = streamer->context->id;
}

/*
 * A batch in a context's own address space is a user's, except that under the GuC, the copy
 * engines are taken to run only the driver's. Returns where to go on, or address 0.
 */
static struct place start_batch(struct streamer *streamer, const uint32_t *word)
{
	struct context *context = streamer->context;

	if (word[0] & PREDICATED)	/* i915's delay loop */
		return (struct place){};
	if (!(word[0] & PER_PROCESS))
		return (struct place){ word[1] };
	if (engines[streamer->engine].class == CLASS_COPY && guc_is_running(streamer->gpu))
		return (struct place){ address_in(word + 1), true };

	streamer->met_user_batch = true;
	if (context && context->state)
		batch_run(context, address_in(word + 1));
	return (struct place){};
}

/* Returns a batch to jump to, or address 0. */
static struct place execute(struct streamer *streamer, struct place at)
{
	uint32_t header = *dword_at(streamer, at, 0), length = command_dwords(header);
	uint32_t word[LONGEST_COMMAND] = { header };
	struct gpu *gpu = streamer->gpu;
	bool wide = generation(gpu) != GEN7_5;	/* an address takes two dwords */

	for (uint32_t i = 1; i < length; i++)
		word[i] = *dword_at(streamer, at, i);

	switch (header >> 23) {
	case MI_USER_INTERRUPT:
		interrupts_post(gpu, streamer->engine, USER_INTERRUPT);
		break;
	case MI_STORE_DATA_IMM:
		store_data(streamer, word, length);
		break;
	case MI_STORE_DATA_INDEX:
		*ggtt_dword(gpu, engine_status_page(gpu, streamer->engine) + word[1]) = word[2];
		break;
	case MI_LOAD_REGISTER_IMM:
		load_registers(streamer, word, length);
		break;
	case MI_UPDATE_GTT:
		for (uint32_t i = 2; i + 1 < length; i += 2)
			ggtt_set_entry(gpu, (word[1] >> 12) + i / 2 - 1, address_in(word + i));
		break;
	case MI_STORE_REGISTER_MEM:
		store_register(streamer, word);
		break;
	case MI_FLUSH_DW:
		if ((header & (STORES | TO_SCRATCH)) == STORES)
			*ggtt_dword(gpu, word[1] & ~7U) = word[2 + wide];
		break;
	case PIPE_CONTROL:
		if ((word[1] & (STORES | TO_SCRATCH)) == STORES)
			*ggtt_dword(gpu, word[2] & ~7U) = word[3 + wide];
		break;
	case MI_BATCH_BUFFER_START:
		return start_batch(streamer, word);
	}
	return (struct place){};
}

static void run_batch(struct streamer *streamer, struct place at)
{
	for (int count = 0; count < MAX_COMMANDS; count++) {
		uint32_t header = *dword_at(streamer, at, 0);
		struct place jump;

		if (header >> 23 == MI_BATCH_BUFFER_END)
			return;
		jump = execute(streamer, at);
		at.address += 4 * command_dwords(header);
		if (jump.address)
			at = jump;
	}
	violation(streamer->gpu, "a batch that does not end");
}

/* Moves the head up to the tail. True if there was a user's batch on the way. */
bool commands_run_ring(struct gpu *gpu, enum engine_id id, struct context *context,
		       struct ring *ring)
{
	uint32_t size = (ring->control & 0x1ff000) + 0x1000, tail = ring->tail & (size - 4);
	struct streamer streamer = { gpu, id, context };

	ring->head &= size - 4;
	for (int count = 0; ring->head != tail && count < MAX_COMMANDS; count++) {
		struct place at = { ring->head, .ring_start = ring->start, .ring_size = size };
		uint32_t length = command_dwords(*dword_at(&streamer, at, 0));
		struct place batch = execute(&streamer, at);

		if (batch.address)
			run_batch(&streamer, batch);
		ring->head = (ring->head + 4 * length) % size;
	}
	return streamer.met_user_batch;
}
