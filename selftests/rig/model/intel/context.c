// SPDX-License-Identifier: MIT
/* What a render or compute context does and sees: its draws, statistics, and Gen12's OAR. */
#include <string.h>

#include "engine.h"

/* The engines' registers have the render engine's offsets here. */
#define NOPID			0x2094
#define CONTEXT_CONTROL		0x2244
#define   OAR_CONTEXT_ENABLE	BIT(8)
#define CS_INVOCATIONS		0x2290
#define HS_INVOCATIONS		0x2300	/* the other statistics follow */
#define PS_INVOCATIONS		0x2348
#define OAR_CONTROL		0x2960
#define   OAR_RUNNING		(5 << 1 | 1)
#define PERFCNT			0x91b8
#define   PERFCNT_HIGH_BITS	0xfff
#define RPSTAT			0xa01c
#define OAG_B0			0xda94

#define RIVAL_ID		0x40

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

static bool oar_runs(const struct context_state *state)
{
	return (state->context_control & OAR_CONTEXT_ENABLE) && state->oar_control == OAR_RUNNING;
}

static void run_own_work(struct context *context, struct cost cost)
{
	struct context_state *state = context->state;

	clock_run(context->gpu, cost.ticks, cost.work);
	for (int i = 0; i < STATISTICS; i++)
		state->statistics[i] += cost.work[SIGNAL_STATISTIC + i];
	for (int i = 0; i < SIGNALS && oar_runs(state); i++)
		state->signal[i] += cost.work[i];
}

void context_finish_draw(struct context *context)
{
	struct cost first, second, rival;

	if (!context->in_flight)
		return;
	second = context->in_flight->own;
	rival = context->in_flight->rival;
	context->in_flight = NULL;

	if (rival.ticks) {
		first.ticks = second.ticks / 2;
		second.ticks -= first.ticks;
		for (int i = 0; i < SIGNALS; i++) {
			first.work[i] = second.work[i] / 2;
			second.work[i] -= first.work[i];
		}
		run_own_work(context, first);
		context_announce(context->gpu, context->engine, RIVAL_ID);
		clock_run(context->gpu, rival.ticks, rival.work);
		context_announce(context->gpu, context->engine, context->id);
	}
	run_own_work(context, second);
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
	if (!oar_runs(state))
		return true;
	for (int n = COUNTER_A; n < COUNTER_B; n++)
		counter[n] = selectors_count_a(context->gpu, state->signal, state->flex, n) -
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
	else if (offset - OAG_B0 < 16 * 4 && generation(gpu) == GEN12)
		*value = counters_read_register(gpu, offset);
	else
		return false;
	return true;
}
