// SPDX-License-Identifier: MIT
/* Submission from Gen8 on, without the GuC: the driver writes contexts to a port. */
#include "engine.h"

/* From an engine's base */
#define SUBMIT_PORT	0x230	/* before Gen11 */
#define STATUS_POINTER	0x3a0
#define SUBMIT_QUEUE	0x510
#define SUBMIT_CONTROL	0x550

/* Status before Gen12 */
#define IDLE_TO_ACTIVE	BIT(0)
#define ELEMENT_SWITCH	BIT(2)
#define ACTIVE_TO_IDLE	BIT(3)
#define COMPLETE	BIT(4)
/* Gen12 names the contexts instead. */
#define NO_CONTEXT	0x7ff

static uint32_t status_entries(const struct gpu *gpu)
{
	return generation(gpu) >= GEN11 ? 12 : 6;
}

static uint64_t encode_switch(const struct gpu *gpu, uint64_t from, uint64_t to)
{
	uint64_t from_id = from ? from >> 37 & NO_CONTEXT : NO_CONTEXT;
	uint64_t to_id = to ? to >> 37 & NO_CONTEXT : NO_CONTEXT;

	if (generation(gpu) >= GEN12)
		return from_id << 47 | to_id << 15 | !from;
	if (!from)
		return IDLE_TO_ACTIVE;
	return from >> 32 << 32 | COMPLETE | (to ? ELEMENT_SWITCH : ACTIVE_TO_IDLE);
}

/* @from and @to are descriptors, or 0 for idle. */
static void post_switch(struct gpu *gpu, enum engine_id id, uint64_t from, uint64_t to)
{
	uint32_t page = engine_status_page(gpu, id), last = generation(gpu) >= GEN11 ? 0x2f : 0x1f;
	uint64_t status = encode_switch(gpu, from, to);
	uint32_t *index = &gpu->engine[id].status_index;

	*index = (*index + 1) % status_entries(gpu);
	*ggtt_dword(gpu, page + 0x40 + 8 * *index) = status;
	*ggtt_dword(gpu, page + 0x44 + 8 * *index) = status >> 32;
	__atomic_store_n(ggtt_dword(gpu, page + 4 * last), *index, __ATOMIC_RELEASE);
	interrupts_post(gpu, id, CONTEXT_SWITCH);
}

static void submit(struct gpu *gpu, enum engine_id id, bool was_held)
{
	const uint32_t *queue = gpu->engine[id].queue;
	uint64_t previous = 0;

	for (int port = 0; port < 2 && queue[0]; port++, queue += 2) {
		uint64_t descriptor = (uint64_t)queue[1] << 32 | queue[0];
		struct context context;

		if (port || !was_held)
			post_switch(gpu, id, previous, descriptor);
		gpu->engine[id].is_held = gpu->holds_jobs;
		if (gpu->holds_jobs)
			return;
		context = context_load(gpu, id, queue[0], queue[1]);
		context_run(&context);
		previous = descriptor;
	}
	context_announce(gpu, id, 0);
	post_switch(gpu, id, previous, 0);
}

/* i915 looks at a context's run time only if it has seen that context on the engine. */
void execlists_run_held(struct gpu *gpu)
{
	for (int id = 0; id < ENGINES; id++)
		if (gpu->engine[id].is_held)
			submit(gpu, id, true);
}

/* @offset is from the engine's base. */
void execlists_write(struct gpu *gpu, enum engine_id id, uint32_t offset, uint32_t value)
{
	struct engine *engine = &gpu->engine[id];

	if (offset == STATUS_POINTER) {
		engine->status_index = status_entries(gpu) - 1;
	} else if (generation(gpu) < GEN11 && offset == SUBMIT_PORT) {
		/* The queue comes backwards, and its last dword submits it. */
		engine->queue[3 - engine->port_writes] = value;
		engine->port_writes = (engine->port_writes + 1) % 4;
		if (!engine->port_writes)
			submit(gpu, id, false);
	} else if (generation(gpu) >= GEN11 && offset - SUBMIT_QUEUE < sizeof(engine->queue)) {
		engine->queue[(offset - SUBMIT_QUEUE) / 4] = value;
	} else if (generation(gpu) >= GEN11 && offset == SUBMIT_CONTROL) {
		submit(gpu, id, false);
	}
}
