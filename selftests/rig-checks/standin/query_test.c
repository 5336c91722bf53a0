// SPDX-License-Identifier: MIT
/* What xe makes of the model's fuses and clocks: its queries and sysfs files. */
#include <time.h>

#include "xe.h"

FIXTURE(xe) {
	const struct chip *chip;
	int node;
};

FIXTURE_SETUP(xe)
{
	self->chip = this_chip();
	self->node = open_render_node(test_gpu);
}

FIXTURE_TEARDOWN(xe)
{
	close(self->node);
}

/* Returns the size, or a negative errno. */
static int query(int node, uint32_t id, void *data, uint32_t size)
{
	struct drm_xe_device_query request = { .query = id, .size = size, .data = (uintptr_t)data };

	return call(node, DRM_IOCTL_XE_DEVICE_QUERY, &request) ?: (int)request.size;
}

/* The answer lasts until the next call, and is followed by zeros. */
static void *ask(int node, uint32_t id)
{
	static uint64_t answer[512];

	memset(answer, 0, sizeof(answer));
	if (query(node, id, answer, query(node, id, NULL, 0)) <= 0)
		err(1, "query %u", id);
	return answer;
}

/* How many units of that type the main GT has. */
static int count_units(int node, uint32_t type)
{
	struct drm_xe_query_topology_mask *entry = ask(node, DRM_XE_DEVICE_QUERY_GT_TOPOLOGY);
	int count = 0;

	for (; entry->num_bytes; entry = (void *)(entry->mask + entry->num_bytes))
		for (uint32_t i = 0; i < entry->num_bytes && !entry->gt_id; i++)
			count += entry->type == type ? __builtin_popcount(entry->mask[i]) : 0;
	return count;
}

static bool has_engine(int node, uint32_t class)
{
	struct drm_xe_query_engines *list = ask(node, DRM_XE_DEVICE_QUERY_ENGINES);

	for (uint32_t i = 0; i < list->num_engines; i++)
		if (list->engines[i].instance.engine_class == class)
			return true;
	return false;
}

TEST_F(xe, identity)
{
	struct drm_xe_query_config *config = ask(self->node, DRM_XE_DEVICE_QUERY_CONFIG);

	EXPECT_EQ(self->chip->id, config->info[DRM_XE_QUERY_CONFIG_REV_AND_DEVICE_ID] & 0xffff);
	EXPECT_EQ(self->chip->is_discrete,
		  config->info[DRM_XE_QUERY_CONFIG_FLAGS] & DRM_XE_QUERY_CONFIG_FLAG_HAS_VRAM);
}

TEST_F(xe, clocks_are_the_models)
{
	struct drm_xe_query_gt_list *list = ask(self->node, DRM_XE_DEVICE_QUERY_GT_LIST);
	const struct drm_xe_query_oa_units *units;
	const struct drm_xe_oa_unit *first;

	EXPECT_EQ(self->chip->gts, list->num_gt);
	EXPECT_EQ(19200000, list->gt_list[0].reference_clock);
	units = ask(self->node, DRM_XE_DEVICE_QUERY_OA_UNITS);
	first = (const void *)(units + 1);
	EXPECT_EQ(19200000 * self->chip->ticks_per_cycle, first->oa_timestamp_freq);
	EXPECT_EQ(self->chip->max_mhz, atoi(read_line(gpu_file("tile0/gt0/freq0/rp0_freq"))));
	EXPECT_EQ(300, atoi(read_line(gpu_file("tile0/gt0/freq0/rpn_freq"))));
	/* This one, xe asks the GuC for. */
	EXPECT_EQ(self->chip->max_mhz, atoi(read_line(gpu_file("tile0/gt0/freq0/max_freq"))));
}

TEST_F(xe, units_and_engines_are_the_models)
{
	const struct chip *chip = self->chip;
	uint32_t eus = is_xe2(chip) ? DRM_XE_TOPO_SIMD16_EU_PER_DSS : DRM_XE_TOPO_EU_PER_DSS;

	EXPECT_EQ(chip->cores, count_units(self->node, DRM_XE_TOPO_DSS_GEOMETRY));
	EXPECT_EQ(chip->eus_of_core, count_units(self->node, eus));
	EXPECT_TRUE(has_engine(self->node, DRM_XE_ENGINE_CLASS_RENDER));
	EXPECT_EQ(chip->version >= 1250, has_engine(self->node, DRM_XE_ENGINE_CLASS_COMPUTE));
	EXPECT_EQ(chip->gts > 1, has_engine(self->node, DRM_XE_ENGINE_CLASS_VIDEO_DECODE));
}

TEST_F(xe, cycles_are_the_timestamp)
{
	struct drm_xe_query_engine_cycles first = { .clockid = CLOCK_MONOTONIC }, second = first;
	const uint32_t id = DRM_XE_DEVICE_QUERY_ENGINE_CYCLES, size = sizeof(first);
	const uint64_t ticks = 3ULL << 32;

	EXPECT_EQ(size, query(self->node, id, &first, size));
	model("run %lu", ticks);
	EXPECT_EQ(size, query(self->node, id, &second, size));
	EXPECT_EQ(ticks / self->chip->ticks_per_cycle, second.engine_cycles - first.engine_cycles);
	EXPECT_EQ(is_xe2(self->chip) ? 64 : 36, second.width);
}

int main(int argc, char **argv)
{
	return run_on_each_gpu(argc, argv);
}
