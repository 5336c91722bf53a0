// SPDX-License-Identifier: MIT
/* The command streamer. It executes rings, and the driver's own batches in the GGTT. */
#include "engine.h"

#define MAX_COMMANDS	100000

/* Bits 31:23 of a header */
#define MI_USER_INTERRUPT	0x02
#define MI_BATCH_BUFFER_END	0x0a
#define MI_STORE_DATA_IMM	0x20
#define   IN_GGTT		BIT(22)
#define MI_STORE_DATA_INDEX	0x21
#define MI_LOAD_REGISTER_IMM	0x22
#define MI_FLUSH_DW		0x26
#define MI_BATCH_BUFFER_START	0x31
#define   PER_PROCESS		BIT(8)
#define   PREDICATED		BIT(15)
#define PIPE_CONTROL		0xf4
/* In MI_FLUSH_DW's header, and in PIPE_CONTROL's flags */
#define STORES			BIT(14)
#define TO_SCRATCH		BIT(21)

#define SO_DECL_LIST		0x7917	/* bits 31:16 */

struct streamer {
	struct gpu *gpu;
	enum engine_id engine;
	struct context *context;	/* only on the render engine, from Gen8 */
	bool met_user_batch;
};

static uint32_t command_dwords(uint32_t header)
{
	if (header >> 23 < 0x10 || header >> 27 == 0x0d)
		return 1;
	if (header >> 23 == MI_FLUSH_DW)
		return (header & 0x3f) + 2;
	return (header & (header >> 16 == SO_DECL_LIST ? 0x1ff : 0xff)) + 2;
}

/* Executes the command at @at. Returns the address of a batch to jump to, or 0. */
static uint32_t execute(struct streamer *streamer, uint32_t at)
{
	struct gpu *gpu = streamer->gpu;
	uint32_t header = *ggtt_dword(gpu, at), length = command_dwords(header), word[512 + 2] = {};
	bool wide = generation(gpu) != GEN7_5;	/* an address takes two dwords */

	for (uint32_t i = 1; i < length; i++)
		word[i] = *ggtt_dword(gpu, at + 4 * i);

	switch (header >> 23) {
	case MI_USER_INTERRUPT:
		interrupts_post(gpu, streamer->engine, USER_INTERRUPT);
		break;
	case MI_STORE_DATA_IMM:
		if (header & IN_GGTT)
			*ggtt_dword(gpu, word[wide ? 1 : 2]) = word[3];
		break;
	case MI_STORE_DATA_INDEX:
		*ggtt_dword(gpu, engine_status_page(gpu, streamer->engine) + word[1]) = word[2];
		break;
	case MI_LOAD_REGISTER_IMM:
		for (uint32_t i = 1; i < length; i += 2) {
			if (oa_owns(gpu, word[i]))
				oa_write(gpu, word[i], word[i + 1], false);
			if (streamer->context)
				context_load_register(streamer->context, word[i], word[i + 1]);
		}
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
		streamer->met_user_batch |= header & PER_PROCESS;
		if ((header & PER_PROCESS) && streamer->context)
			batch_run(streamer->context, word[1] | (uint64_t)word[2] << 32);
		/* A predicated one is i915's delay loop. */
		return header & (PER_PROCESS | PREDICATED) ? 0 : word[1];
	}
	return 0;
}

static void run_batch(struct streamer *streamer, uint32_t at)
{
	for (int count = 0; count < MAX_COMMANDS; count++) {
		uint32_t header = *ggtt_dword(streamer->gpu, at);

		if (header >> 23 == MI_BATCH_BUFFER_END)
			return;
		at = execute(streamer, at) ?: at + 4 * command_dwords(header);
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
		uint32_t at = ring->start + ring->head, batch = execute(&streamer, at);

		if (batch)
			run_batch(&streamer, batch);
		ring->head = (ring->head + 4 * command_dwords(*ggtt_dword(gpu, at))) % size;
	}
	return streamer.met_user_batch;
}
