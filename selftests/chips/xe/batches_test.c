// SPDX-License-Identifier: MIT
/* Users' batches, through the driver and the GuC. */
#include <kselftest_harness.h>

#include "support/each_gpu.h"
#include "support/gem.h"

#define MI_STORE_DATA_IMM	0x10000002
#define MI_STORE_REGISTER_MEM	0x12000002
#define PIPE_CONTROL		0x7a000004
#define STALL_AND_WRITE_TIME	(1 << 20 | 3 << 14)

#define RENDER_BASE		0x2000
#define COMPUTE_BASE		0x1a000
#define CS_INVOCATIONS		0x290	/* from an engine's base */

#define FAR_ADDRESS		0x7abc12340000ULL	/* shares no page table with GEM_ADDRESS */

#define EMIT(gem, ...)	emit(gem, (uint32_t[]){ __VA_ARGS__ }, sizeof((uint32_t[]){ __VA_ARGS__ }))
#define LOW(address)	((uint32_t)(address))
#define HIGH(address)	((address) >> 32)

/* What a batch notes at one point, in the GEM's memory */
struct snapshot {
	uint64_t time;
	uint32_t invocations;
};

FIXTURE(batches) {
	struct gem gem;
};

FIXTURE_SETUP(batches)
{
	ASSERT_EQ(1, model_get("guc"));
	model("draw 1 1200 cs_invocations=7");
	model("draw 2 50000 cs_invocations=900");
	gem_open(&self->gem, test_gpu);
}

FIXTURE_TEARDOWN(batches)
{
	model("hold-jobs 0");
	EXPECT_EQ(0, model_get("violations"));
}

static void emit(struct gem *gem, const uint32_t *dwords, size_t bytes)
{
	gem->next = mempcpy(gem->next, dwords, bytes);
}

static void take_snapshot(struct gem *gem, uint32_t engine_base, int index)
{
	uint64_t address = GEM_ADDRESS + index * sizeof(struct snapshot);

	EMIT(gem, PIPE_CONTROL, STALL_AND_WRITE_TIME, LOW(address), HIGH(address), 0, 0);
	address += offsetof(struct snapshot, invocations);
	EMIT(gem, MI_STORE_REGISTER_MEM, engine_base + CS_INVOCATIONS, LOW(address), HIGH(address));
}

/* DG2 and Meteor Lake, whose timestamp registers count every second tick */
static bool is_gen12_5(void)
{
	return gpu_id() >> 8 == 0x56 || gpu_id() >> 8 == 0x7d;
}

/* Tiger Lake and Alder Lake have none. */
static bool has_compute_engine(void)
{
	return gpu_id() >> 8 != 0x9a && gpu_id() >> 8 != 0x46;
}

TEST_F(batches, draws_cost_what_was_scripted_in_their_own_context)
{
	const struct snapshot *taken = self->gem.memory;
	const int ticks_per_count = is_gen12_5() ? 2 : 1;
	struct gem *gem = &self->gem;

	for (int engine = GEM_RENDER; engine <= has_compute_engine(); engine++) {
		uint32_t base = engine == GEM_RENDER ? RENDER_BASE : COMPUTE_BASE;
		uint32_t ours = gem_create_context_on(gem, engine);
		uint32_t other = gem_create_context_on(gem, engine);

		take_snapshot(gem, base, 0);
		EMIT(gem, GEM_DRAW(1));
		take_snapshot(gem, base, 1);
		gem_submit(gem, ours);
		EMIT(gem, GEM_DRAW(2));
		gem_submit(gem, other);
		EMIT(gem, GEM_DRAW(1), GEM_DRAW(1));
		take_snapshot(gem, base, 2);
		gem_submit(gem, ours);

		EXPECT_EQ(1200, (taken[1].time - taken[0].time) * ticks_per_count);
		EXPECT_EQ(7, taken[1].invocations - taken[0].invocations);
		EXPECT_EQ(52400, (taken[2].time - taken[1].time) * ticks_per_count);
		EXPECT_EQ(14, taken[2].invocations - taken[1].invocations);
	}
}

/* xe then cannot write the page tables with the CPU, and has a copy engine do that later. */
TEST_F(batches, memory_can_be_added_while_a_batch_is_waiting)
{
	struct gem *gem = &self->gem;
	uint32_t context = gem_create_context(gem);
	const uint32_t *near = gem->memory, *far;

	EMIT(gem, MI_STORE_DATA_IMM, LOW(GEM_ADDRESS), HIGH(GEM_ADDRESS), 11);
	gem_submit(gem, context);
	EXPECT_EQ(11, *near);

	model("hold-jobs 1");
	EMIT(gem, MI_STORE_DATA_IMM, LOW(GEM_ADDRESS), HIGH(GEM_ADDRESS), 22);
	gem_start(gem, context);
	far = gem_add_memory(gem, FAR_ADDRESS);
	EXPECT_EQ(11, *near);
	model("hold-jobs 0");
	gem_wait(gem);
	EXPECT_EQ(22, *near);

	EMIT(gem, MI_STORE_DATA_IMM, LOW(FAR_ADDRESS) + GEM_SIZE - 4, HIGH(FAR_ADDRESS), 33);
	gem_submit(gem, context);
	EXPECT_EQ(33, far[GEM_SIZE / 4 - 1]);
}

/* More than fit in the context's ring, or in the GuC's. */
TEST_F(batches, rings_wrap)
{
	struct gem *gem = &self->gem;
	uint32_t context = gem_create_context(gem);
	uint64_t start = model_get("time");

	for (int i = 0; i < 400; i++) {
		EMIT(gem, GEM_DRAW(1));
		gem_submit(gem, context);
	}
	EXPECT_EQ(400 * 1200, model_get("time") - start);
}

int main(int argc, char **argv)
{
	return run_on_each_gpu(argc, argv);
}
