/* SPDX-License-Identifier: MIT */
/* The engines, as far as the drivers' own requests and queries need them. Only draws take time. */
#ifndef ENGINE_H
#define ENGINE_H

#include "model.h"

/* Events, which are interrupts */
#define USER_INTERRUPT	BIT(0)
#define CONTEXT_SWITCH	BIT(8)

/* From an engine's base */
#define OA_CONTEXT_CONTROL	0x360
#define ENGINE_SIZE		0x800

enum engine_class {
	CLASS_RENDER, CLASS_VIDEO, CLASS_ENHANCE, CLASS_COPY, CLASS_GUC, CLASS_COMPUTE
};

struct engine_info {
	enum engine_class class;
	uint8_t instance;	/* as the GuC counts them */
	uint32_t base;		/* from Gen11 on; 0 if there is no such engine then */
	uint32_t old_base, haswell_status_page;
};

struct ring {
	uint32_t tail, head, start, control;
};

/* What is each render or compute context's own. It is kept in the context's image. */
struct context_state {
	uint64_t statistics[STATISTICS];
	uint32_t last_draw;		/* NOPID */

	/* Gen12's OAR */
	uint32_t context_control, oar_control;
	uint32_t flex[ARRAY_SIZE(flex_registers)];
	uint64_t signal[SIGNALS];
};

/* A context, while it runs. */
struct context {
	struct gpu *gpu;
	enum engine_id engine;
	uint32_t id;		/* in reports */
	uint32_t image;		/* in the GGTT */
	uint64_t page_map;	/* the top of its page tables */
	struct context_state *state;	/* NULL on an engine that cannot draw */
	const struct draw *in_flight;	/* the streamer has gone on without waiting for it */
};

static inline uint32_t *ggtt_dword(struct gpu *gpu, uint32_t address)
{
	return ggtt_dma(gpu, address, sizeof(uint32_t));
}

/* engine.c */
extern const struct engine_info engines[ENGINES];
uint32_t engine_base(const struct gpu *gpu, enum engine_id id);
int engine_find(enum engine_class class, int instance);
uint32_t engine_status_page(const struct gpu *gpu, enum engine_id id);

/* execlists.c */
void execlists_write(struct gpu *gpu, enum engine_id id, uint32_t offset, uint32_t value);
void execlists_run_held(struct gpu *gpu);

/* image.c */
struct context context_load(struct gpu *gpu, enum engine_id engine, uint32_t address, uint32_t id);
void context_run(struct context *context);
uint32_t *context_resume_register(const struct context *context);

/* ppgtt.c */
uint32_t *ppgtt_dword(const struct context *context, uint64_t address, bool to_write);

/* commands.c */
bool commands_run_ring(struct gpu *gpu, enum engine_id id, struct context *context,
		       struct ring *ring);

/* batch.c */
void batch_run(struct context *context, uint64_t address);

/* context.c */
void context_announce(struct gpu *gpu, enum engine_id engine, uint32_t id);
void context_load_register(struct context *context, uint32_t offset, uint32_t value);
bool context_read_register(const struct context *context, uint32_t offset, uint32_t *value);
bool context_may_write(const struct context *context, uint32_t offset);
bool context_read_counters(const struct context *context, uint64_t *counter);
void context_finish_draw(struct context *context);

/* interrupts.c */
void interrupts_post(struct gpu *gpu, enum engine_id id, uint32_t events);
void interrupts_post_from_guc(struct gpu *gpu, enum gt gt);
void interrupts_raise(struct gpu *gpu);

#endif
