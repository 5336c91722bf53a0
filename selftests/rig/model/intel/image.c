// SPDX-License-Identifier: MIT
/* From Gen8 on, a context is loaded from its image in memory, runs, and is saved there again. */
#include <string.h>

#include "engine.h"

/* Dwords of an image, which starts on a context's second page */
#define CONTEXT_CONTROL	0x03
#define   RESTORE_INHIBIT BIT(0)
#define RUN_TIME	0x23	/* the ticks for which the context has run, as fdinfo shows */
#define RING_PAGE	0x27	/* Xe2: if not 0, the page that has the ring's registers instead */
#define PAGE_MAP_HIGH	0x31
#define PAGE_MAP_LOW	0x33
#define POWER_STATE	0x43
#define OAR_RESUME	0x144	/* from Gen12: a register load, which i915 searches the image for */
#define OWN_STATE	0x400	/* a struct context_state, where no driver looks */

#define LOAD_ONE_REGISTER	(0x22 << 23 | 1)
#define SAVED_OA_REGISTERS	(1 + ARRAY_SIZE(flex_registers))

/* The dwords that hold the ring's registers */
static const struct ring in_image = { .head = 0x05, .tail = 0x07, .start = 0x09, .control = 0x0b };
static const struct ring in_page = { .head = 0x03, .tail = 0x05, .start = 0x07, .control = 0x0b };

/* Where a render context's image has the OA timer and the flex registers, as offset and value */
static const struct {
	uint32_t timer, flex;
} oa_in_image[XE2 + 1] = {
	[GEN8] = { 0x120, 0x2ce }, [GEN9] = { 0x128, 0x3de }, [GEN11] = { 0x124, 0x78e },
};

static uint32_t *image_dword(const struct context *context, uint32_t index)
{
	return ggtt_dword(context->gpu, context->image + 4 * index);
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
static void load_oa_state(const struct context *context)
{
	struct gpu *gpu = context->gpu;

	if (*image_dword(context, CONTEXT_CONTROL) & RESTORE_INHIBIT)
		return;
	for (size_t n = 0; n < SAVED_OA_REGISTERS; n++) {
		uint32_t index, offset = saved_oa_register(gpu, n, &index);

		if (*image_dword(context, index) != offset)
			violation(gpu, "image %#x has no saved register %#x", context->image,
				  offset);
		oa_write(gpu, offset, *image_dword(context, index + 1), false);
	}
	gpu->reloads++;
}

static void save_oa_state(const struct context *context)
{
	for (size_t n = 0; n < SAVED_OA_REGISTERS; n++) {
		uint32_t index, offset = saved_oa_register(context->gpu, n, &index);

		*image_dword(context, index) = offset;
		*image_dword(context, index + 1) = REG(context->gpu, offset);
	}
	*image_dword(context, CONTEXT_CONTROL) &= ~RESTORE_INHIBIT;
}

/* Unless this register says to resume, the context's own counters restart at each load. */
uint32_t *context_resume_register(const struct context *context)
{
	return image_dword(context, OAR_RESUME + 1);
}

static void load_own_state(struct context *context)
{
	static struct context_state nowhere;
	struct gpu *gpu = context->gpu;

	context->state = ggtt_translate(gpu, context->image + 4 * OWN_STATE,
					sizeof(*context->state)) ?: &nowhere;
	if (generation(gpu) < GEN12)
		return;
	*image_dword(context, OAR_RESUME - 1) = LOAD_ONE_REGISTER;
	*image_dword(context, OAR_RESUME) = engine_base(gpu, context->engine) + OA_CONTEXT_CONTROL;
	if (!(*context_resume_register(context) & 1))
		memset(context->state->signal, 0, sizeof(context->state->signal));
}

/* @address is the context's, in the GGTT. @id is what reports call it. */
struct context context_load(struct gpu *gpu, enum engine_id engine, uint32_t address, uint32_t id)
{
	struct context context = { gpu, engine, id, (address & ~0xfffU) + 0x1000 };

	context.page_map = (uint64_t)*image_dword(&context, PAGE_MAP_HIGH) << 32 |
			   *image_dword(&context, PAGE_MAP_LOW);
	if (engine == RENDER || engines[engine].class == CLASS_COMPUTE)
		load_own_state(&context);
	context_announce(gpu, engine, id);
	return context;
}

void context_run(struct context *context)
{
	struct gpu *gpu = context->gpu;
	bool has_oa_state = context->engine == RENDER && oa_in_image[generation(gpu)].timer;
	uint32_t page = generation(gpu) == XE2 ? *image_dword(context, RING_PAGE) & ~0xfffU : 0;
	const uint32_t *saved = ggtt_dma(gpu, page ?: context->image, LINE_SIZE);
	const struct ring *at = page ? &in_page : &in_image;
	struct ring ring = {
		.head = saved[at->head], .tail = saved[at->tail],
		.start = saved[at->start], .control = saved[at->control],
	};
	uint32_t power_state = *image_dword(context, POWER_STATE);
	uint64_t start = clock_timestamp(gpu);

	if (has_oa_state)
		load_oa_state(context);
	if (commands_run_ring(gpu, context->engine, context, &ring) && context->engine == RENDER)
		gpu->user_power_state = power_state;
	if (has_oa_state)
		save_oa_state(context);
	*image_dword(context, RUN_TIME) += clock_timestamp(gpu) - start;
	*ggtt_dword(gpu, (page ?: context->image) + 4 * at->head) = ring.head;
}
