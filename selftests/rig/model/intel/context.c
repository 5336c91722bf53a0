// SPDX-License-Identifier: MIT
/* What a render or compute context does and sees: its draws, statistics, and from Gen12 OAR. */
#include <string.h>

#include "engine.h"

/* The engines' registers have the render engine's offsets here. */
#define NOPID			0x2094
#define CONTEXT_CONTROL		0x2244
#define   RUN_ALONE		BIT(7)
#define   OAR_CONTEXT_ENABLE	BIT(8)
#define CS_INVOCATIONS		0x2290
#define HS_INVOCATIONS		0x2300	/* the other statistics follow */
#define PS_INVOCATIONS		0x2348
#define WHITELIST		0x24d0	/* registers that the driver lets users' batches use */
#define   WHITELIST_SLOTS	12
#define OAR_CONTROL		0x2960
#define   OAR_256_BYTES		(5 << 1 | 1)
#define   OAR_PEC64		(BIT(8) | 1 << 1 | 1)
#define PERFCNT			0x91b8
#define   PERFCNT_HIGH_BITS	0xfff
#define RPSTAT			0xa01c
#define OAG_B0			0xda94
#define OAG_A36			0xdb20
#define OAG_A37			0xdb28

#define RIVAL_ID		0x7fe0	/* no driver gives this out so early, in any bits */

/* Counters begin this far below a power of two, so that every test meets a wrap or a carry. */
#define HEADROOM		100

/* @id is now on @engine, or 0 for none. Before Gen12.5, only the render engine reports that. */
void context_announce(struct gpu *gpu, enum engine_id engine, uint32_t id)
{
	static const enum report_source sources[CLASS_COMPUTE + 1] = {
		[CLASS_RENDER] = SOURCE_RENDER, [CLASS_COMPUTE] = SOURCE_COMPUTE,
		[CLASS_COPY] = SOURCE_COPY,
	};
	enum report_source source = sources[engines[engine].class];

	if (gpu->reports_switches && (generation(gpu) >= GEN12_5 ? source : engine == RENDER))
		report_switch(gpu, id, source);
}

static uint32_t as_on_render(const struct context *context, uint32_t offset)
{
	uint32_t relative = offset - engine_base(context->gpu, context->engine);

	return relative < ENGINE_SIZE ? engines[RENDER].base + relative : offset;
}

void context_load_register(struct context *context, uint32_t offset, uint32_t value)
{
	struct context_state *state = context->state;

	offset = as_on_render(context, offset);
	if (offset == engines[RENDER].base + OA_CONTEXT_CONTROL &&
	    generation(context->gpu) >= GEN12)
		*context_resume_register(context) = value;
	if (offset == CONTEXT_CONTROL)
		state->context_control = masked_write(state->context_control, value);
	if (offset == OAR_CONTROL)
		state->oar_control = value;
	for (size_t i = 0; i < ARRAY_SIZE(flex_registers); i++)
		if (offset == flex_registers[i])
			state->flex[i] = value;
}

static bool oar_runs(const struct context *context)
{
	const struct context_state *state = context->state;

	return (state->context_control & OAR_CONTEXT_ENABLE) &&
	       state->oar_control == (generation(context->gpu) >= XE2 ? OAR_PEC64 : OAR_256_BYTES);
}

/* Meanwhile another engine does @beside's work, which only the global unit sees. */
static void run_own_work(struct context *context, struct cost cost, const struct cost *beside)
{
	struct context_state *state = context->state;
	uint64_t both[SIGNALS];

	for (int i = 0; i < SIGNALS; i++)
		both[i] = cost.work[i] + (beside && i != SIGNAL_CLOCKS ? beside->work[i] : 0);
	clock_run(context->gpu, cost.ticks, both);
	cost.work[SIGNAL_CLOCKS] = both[SIGNAL_CLOCKS];
	for (int i = 0; i < STATISTICS; i++)
		state->statistics[i] += cost.work[SIGNAL_STATISTIC + i];
	for (int i = 0; i < SIGNALS && oar_runs(context); i++)
		state->signal[i] += cost.work[i];
}

static struct cost take_half(struct cost *cost)
{
	struct cost half = { cost->ticks / 2 };

	cost->ticks -= half.ticks;
	for (int i = 0; i < SIGNALS; i++) {
		half.work[i] = cost->work[i] / 2;
		cost->work[i] -= half.work[i];
	}
	return half;
}

/* The rival has the GPU to itself, on @engine. */
static void give_way(struct context *context, enum engine_id engine, struct cost rival)
{
	struct gpu *gpu = context->gpu;

	if (engine != context->engine)
		context_announce(gpu, context->engine, 0);
	context_announce(gpu, engine, RIVAL_ID);
	clock_run(gpu, rival.ticks, rival.work);
	if (engine != context->engine)
		context_announce(gpu, engine, 0);
	context_announce(gpu, context->engine, context->id);
}

void context_finish_draw(struct context *context)
{
	const struct draw *draw = context->in_flight;
	enum engine_id engine;
	struct cost own;

	if (!draw)
		return;
	context->in_flight = NULL;
	own = draw->own;
	if (!draw->rival.ticks) {
		run_own_work(context, own, NULL);
		return;
	}

	engine = draw->rival_place == ON_COPY ? COPY :
		 draw->rival_place == ON_SAME ? context->engine :
		 context->engine == RENDER ? COMPUTE : RENDER;
	run_own_work(context, take_half(&own), NULL);
	if (engine == context->engine ||
	    (engine != COPY && (context->state->context_control & RUN_ALONE))) {
		give_way(context, engine, draw->rival);
		run_own_work(context, own, NULL);
	} else {
		context_announce(context->gpu, engine, RIVAL_ID);
		run_own_work(context, own, &draw->rival);
		context_announce(context->gpu, engine, 0);
	}
}

/* Whether @offset is on the engine's whitelist, without a flag such as "read only" or "deny". */
bool context_may_write(const struct context *context, uint32_t offset)
{
	uint32_t list = engine_base(context->gpu, context->engine) + WHITELIST % ENGINE_SIZE;

	for (int slot = 0; slot < WHITELIST_SLOTS; slot++)
		if (REG(context->gpu, list + 4 * slot) == offset)
			return true;
	return false;
}

/* What MI_REPORT_PERF_COUNT sees; false if it writes nothing. OAR has no B or C counters. */
bool context_read_counters(const struct context *context, uint64_t *counter)
{
	const struct context_state *state = context->state;

	if (generation(context->gpu) < GEN12) {
		counters_read(context->gpu, counter);
		return oa_enabled(context->gpu);
	}
	memset(counter, 0, COUNTERS * sizeof(*counter));
	if (!oar_runs(context))
		return true;
	for (int n = COUNTER_A; n < COUNTER_B; n++)
		counter[n] = selectors_count_own(context->gpu, state->signal, state->flex, n) -
			     HEADROOM;
	counter[COUNTER_CLOCKS] = state->signal[SIGNAL_CLOCKS] - HEADROOM;
	return true;
}

static uint64_t read_statistic(const struct context *context, uint32_t offset)
{
	size_t n = offset == CS_INVOCATIONS ? STATISTICS - 1 : (offset - HS_INVOCATIONS) / 8;
	uint64_t count = context->state->statistics[n];

	if (offset == PS_INVOCATIONS && generation(context->gpu) == GEN8)
		count *= 4;
	return count + (1ULL << 32) - HEADROOM;
}

static uint64_t read_perfcnt(const struct gpu *gpu, uint32_t offset)
{
	uint64_t count = gpu->oa.signal[SIGNAL_PERFCNT + (offset - PERFCNT) / 8] - HEADROOM;

	return (uint64_t)(REG(gpu, offset + 4) & ~PERFCNT_HIGH_BITS) << 32 | count << 20 >> 20;
}

/* False unless users' batches are known to read it: Mesa's and Intel's own do these. */
bool context_read_register(const struct context *context, uint32_t offset, uint32_t *value)
{
	uint32_t pair = as_on_render(context, offset) & ~4U, shift = (offset & 4) * 8;
	const struct gpu *gpu = context->gpu;

	offset = as_on_render(context, offset);
	if (pair == CS_INVOCATIONS || (pair >= HS_INVOCATIONS && pair <= PS_INVOCATIONS))
		*value = read_statistic(context, pair) >> shift;
	else if (pair == TIMESTAMP)
		*value = clock_timestamp(gpu) >> shift;
	else if (offset == NOPID)
		*value = context->state->last_draw;
	else if (offset == RPSTAT)
		*value = generation(gpu) < GEN12 ? REG(gpu, RPSTAT) : gpu->unslice_ratio << 23;
	else if (offset - PERFCNT < 2 * 8 && generation(gpu) < GEN12)
		*value = read_perfcnt(gpu, pair) >> shift;
	else if ((offset - OAG_B0 < 16 * 4 || offset == OAG_A36 || offset == OAG_A37) &&
		 counters_own(gpu, offset))
		*value = counters_read_register(gpu, offset);
	else
		return false;
	return true;
}
