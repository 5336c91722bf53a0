/* SPDX-License-Identifier: MIT */
/* The engines, as far as i915's own requests need them. Work takes no time. */
#ifndef ENGINE_H
#define ENGINE_H

#include "model.h"

/* Events, which are interrupts */
#define USER_INTERRUPT	BIT(0)
#define CONTEXT_SWITCH	BIT(8)

struct ring {
	uint32_t tail, head, start, control;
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
bool commands_run_ring(struct gpu *gpu, enum engine_id id, struct ring *ring);

/* interrupts.c */
void interrupts_write(struct gpu *gpu, uint32_t offset, uint32_t value);
void interrupts_post(struct gpu *gpu, enum engine_id id, uint32_t events);

#endif
