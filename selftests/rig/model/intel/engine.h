/* SPDX-License-Identifier: MIT */
/* The engines, as far as i915's own requests and queries need them. Only draws take time. */
#ifndef ENGINE_H
#define ENGINE_H

#include "model.h"

/* Events, which are interrupts */
#define USER_INTERRUPT	BIT(0)
#define CONTEXT_SWITCH	BIT(8)

struct ring {
	uint32_t tail, head, start, control;
};

/* What is each render context's own. It is kept in the context's image. */
struct context_state {
	uint64_t statistics[STATISTICS];
	uint32_t last_draw;		/* NOPID */

	/* Gen12's OAR */
	uint32_t context_control, oar_control;
	uint32_t flex[ARRAY_SIZE(flex_registers)];
	uint64_t signal[SIGNALS];
};

/* A render context, while it runs. */
struct context {
	struct gpu *gpu;
	uint32_t id;
	uint64_t page_map;	/* the top of its page tables */
	struct context_state *state;
	const struct draw *in_flight;	/* the streamer has gone on without waiting for it */
};

static inline uint32_t *ggtt_dword(struct gpu *gpu, uint32_t address)
{
	return ggtt_dma(gpu, address, sizeof(uint32_t));
}

/* engine.c */
uint32_t engine_status_page(const struct gpu *gpu, enum engine_id id);

/* execlists.c */
void execlists_write(struct gpu *gpu, enum engine_id id, uint32_t offset, uint32_t value);

/* commands.c */
bool commands_run_ring(struct gpu *gpu, enum engine_id id, struct context *context,
		       struct ring *ring);

/* batch.c */
void batch_run(struct context *context, uint64_t address);

/* context.c */
void context_announce(struct gpu *gpu, uint32_t id);
void context_load_register(struct context *context, uint32_t offset, uint32_t value);
bool context_read_register(const struct context *context, uint32_t offset, uint32_t *value);
bool context_read_counters(const struct context *context, uint64_t *counter);
void context_finish_draw(struct context *context);

/* interrupts.c */
void interrupts_write(struct gpu *gpu, uint32_t offset, uint32_t value);
void interrupts_post(struct gpu *gpu, enum engine_id id, uint32_t events);

#endif
