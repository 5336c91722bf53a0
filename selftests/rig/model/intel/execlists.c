// SPDX-License-Identifier: MIT
/* Submission from Gen8 on: each context is loaded from its image, run, and saved. */
#include <string.h>

#include "engine.h"

/* From an engine's base */
#define SUBMIT_PORT	0x230	/* before Gen11 */
#define STATUS_POINTER	0x3a0
#define SUBMIT_QUEUE	0x510
#define SUBMIT_CONTROL	0x550

/* Dwords of an image, which starts on a context's second page */
#define CONTEXT_CONTROL	0x03
#define   RESTORE_INHIBIT BIT(0)
#define RING_HEAD	0x05
#define RING_TAIL	0x07
#define RING_START	0x09
#define RING_CONTROL	0x0b
#define PAGE_MAP_HIGH	0x31
#define PAGE_MAP_LOW	0x33
#define POWER_STATE	0x43
#define OAR_RESUME	0x144	/* Gen12: a register load, which i915 searches the image for */
#define OWN_STATE	0x800	/* a struct context_state, where i915 never looks */

#define SAVED_OA_REGISTERS	(1 + ARRAY_SIZE(flex_registers))

/* Status before Gen12 */
#define IDLE_TO_ACTIVE	BIT(0)
#define ELEMENT_SWITCH	BIT(2)
#define ACTIVE_TO_IDLE	BIT(3)
#define COMPLETE	BIT(4)
/* Gen12 names the contexts instead. */
#define NO_CONTEXT	0x7ff

/* Where a render context's image has the OA timer and the flex registers, as offset and value */
static const struct {
	uint32_t timer, flex;
} oa_in_image[XE2 + 1] = {
	[GEN8] = { 0x120, 0x2ce }, [GEN9] = { 0x128, 0x3de }, [GEN11] = { 0x124, 0x78e },
};

static uint32_t *image_dword(struct gpu *gpu, uint32_t descriptor, uint32_t index)
{
	return ggtt_dword(gpu, (descriptor & ~0xfffU) + 0x1000 + 4 * index);
}

/* The offset of saved register @n, and in @index its place in the image. */
static uint32_t saved_oa_register(const struct gpu *gpu, size_t n, uint32_t *index)
{
	*index = n ? oa_in_image[generation(gpu)].flex + 2 * (n - 1) :
		     oa_in_image[generation(gpu)].timer;
	return n ? flex_registers[n - 1] : gpu->layout->timer;
}

/*
 * An image that has never been saved inherits what the registers hold. The
 * hardware may also skip the load for the context that ran last; this does not.
 */
static void load_oa_state(struct gpu *gpu, uint32_t descriptor)
{
	if (*image_dword(gpu, descriptor, CONTEXT_CONTROL) & RESTORE_INHIBIT)
		return;
	for (size_t n = 0; n < SAVED_OA_REGISTERS; n++) {
		uint32_t index, offset = saved_oa_register(gpu, n, &index);

		if (*image_dword(gpu, descriptor, index) != offset)
			violation(gpu, "context %#x has no saved register %#x", descriptor, offset);
		oa_write(gpu, offset, *image_dword(gpu, descriptor, index + 1), false);
	}
	gpu->reloads++;
}

static void save_oa_state(struct gpu *gpu, uint32_t descriptor)
{
	for (size_t n = 0; n < SAVED_OA_REGISTERS; n++) {
		uint32_t index, offset = saved_oa_register(gpu, n, &index);

		*image_dword(gpu, descriptor, index) = offset;
		*image_dword(gpu, descriptor, index + 1) = REG(gpu, offset);
	}
	*image_dword(gpu, descriptor, CONTEXT_CONTROL) &= ~RESTORE_INHIBIT;
}

static struct context load_context(struct gpu *gpu, uint64_t descriptor)
{
	static struct context_state nowhere;
	uint32_t own_state = (descriptor & ~0xfffU) + 0x1000 + 4 * OWN_STATE;
	struct context context = {
		gpu, descriptor >> 32,
		(uint64_t)*image_dword(gpu, descriptor, PAGE_MAP_HIGH) << 32 |
		*image_dword(gpu, descriptor, PAGE_MAP_LOW),
		ggtt_translate(gpu, own_state, sizeof(*context.state)) ?: &nowhere,
	};

	if (generation(gpu) == GEN12) {
		*image_dword(gpu, descriptor, OAR_RESUME - 1) = 0x22 << 23 | 1;
		*image_dword(gpu, descriptor, OAR_RESUME) = 0x2360;
		if (!(*image_dword(gpu, descriptor, OAR_RESUME + 1) & 1))
			memset(context.state->signal, 0, sizeof(context.state->signal));
	}
	context_announce(gpu, context.id);
	return context;
}

static void run_context(struct gpu *gpu, enum engine_id id, uint64_t descriptor)
{
	bool is_render = id == RENDER && generation(gpu) <= GEN12;
	struct context context = is_render ? load_context(gpu, descriptor) : (struct context){};
	bool has_oa_state = id == RENDER && oa_in_image[generation(gpu)].timer;
	uint32_t power_state = *image_dword(gpu, descriptor, POWER_STATE);
	struct ring ring = {
		.head = *image_dword(gpu, descriptor, RING_HEAD),
		.tail = *image_dword(gpu, descriptor, RING_TAIL),
		.start = *image_dword(gpu, descriptor, RING_START),
		.control = *image_dword(gpu, descriptor, RING_CONTROL),
	};

	if (has_oa_state)
		load_oa_state(gpu, descriptor);
	if (commands_run_ring(gpu, id, is_render ? &context : NULL, &ring) && id == RENDER)
		gpu->user_power_state = power_state;
	if (has_oa_state)
		save_oa_state(gpu, descriptor);
	*image_dword(gpu, descriptor, RING_HEAD) = ring.head;
}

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

static void submit(struct gpu *gpu, enum engine_id id)
{
	const uint32_t *queue = gpu->engine[id].queue;
	uint64_t previous = 0;

	for (int port = 0; port < 2 && queue[0]; port++, queue += 2) {
		uint64_t descriptor = (uint64_t)queue[1] << 32 | queue[0];

		post_switch(gpu, id, previous, descriptor);
		run_context(gpu, id, descriptor);
		previous = descriptor;
	}
	if (id == RENDER)
		context_announce(gpu, 0);
	post_switch(gpu, id, previous, 0);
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
			submit(gpu, id);
	} else if (generation(gpu) >= GEN11 && offset - SUBMIT_QUEUE < sizeof(engine->queue)) {
		engine->queue[(offset - SUBMIT_QUEUE) / 4] = value;
	} else if (generation(gpu) >= GEN11 && offset == SUBMIT_CONTROL) {
		submit(gpu, id);
	}
}
