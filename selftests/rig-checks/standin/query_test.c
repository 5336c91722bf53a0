// SPDX-License-Identifier: MIT
/* The stand-in's queries and sysfs files. */
#include <time.h>

#include "xe.h"

FIXTURE(xe) {
	int node;
};

FIXTURE_VARIANT(xe) {
	enum gpu gpu;
	uint64_t id, discrete, gts, dss, eu_type, ticks_per_cycle, cycle_bits;
	struct {
		uint64_t oa_hz, rp0_mhz, rpn_mhz, compute_dss, l3_banks, eus;
	} odd;	/* what it makes of bind_with_odd_fuses() */
};

FIXTURE_VARIANT_ADD(xe, tgl) {
	TGL, 0x9a49, .gts = 1, .dss = 0x3f,
	.eu_type = DRM_XE_TOPO_EU_PER_DSS, .ticks_per_cycle = 1, .cycle_bits = 36,
	.odd = { 6250000, 1400, 350, 0, 0x9a, 0xc00c },
};

FIXTURE_VARIANT_ADD(xe, dg2) {
	DG2, 0x56a0, .discrete = 1, .gts = 1, .dss = 0xffffffff,
	.eu_type = DRM_XE_TOPO_EU_PER_DSS, .ticks_per_cycle = 2, .cycle_bits = 36,
	.odd = { 25000000, 1400, 350, 0x3d, 0xff00ff, 0x3ff3 },
};

FIXTURE_VARIANT_ADD(xe, mtl) {
	MTL, 0x7d55, .gts = 2, .dss = 0xff,
	.eu_type = DRM_XE_TOPO_EU_PER_DSS, .ticks_per_cycle = 2, .cycle_bits = 36,
	.odd = { 25000000, 2017, 400, 0x3d, 0xc0c, 0x3ff3 },
};

FIXTURE_VARIANT_ADD(xe, lnl) {
	LNL, 0x64a0, .gts = 2, .dss = 0xff,
	.eu_type = DRM_XE_TOPO_SIMD16_EU_PER_DSS, .ticks_per_cycle = 1, .cycle_bits = 64,
	.odd = { 6250000, 2017, 400, 0x3d, 0x6006, 0x7d },
};

FIXTURE_VARIANT_ADD(xe, bmg) {
	BMG, 0xe20b, .discrete = 1, .gts = 2, .dss = 0xfffff,
	.eu_type = DRM_XE_TOPO_SIMD16_EU_PER_DSS, .ticks_per_cycle = 1, .cycle_bits = 64,
	.odd = { 6250000, 2017, 400, 0x3d, 0x6006, 0x7d },
};

FIXTURE_SETUP(xe)
{
	self->node = open_node(variant->gpu);
}

FIXTURE_TEARDOWN(xe)
{
	close(self->node);
	EXPECT_EQ(0, gpu_get(variant->gpu, "forcewake"));
}

static void rebind(enum gpu gpu)
{
	write_file("/sys/bus/pci/drivers/xe/unbind", gpu_name(gpu));
	write_file("/sys/bus/pci/drivers/xe/bind", gpu_name(gpu));
}

/* The same values on every part, which each reads in its own way. */
static void bind_with_odd_fuses(enum gpu gpu)
{
	static const struct {
		const char *offset;
		uint32_t value;
	} fuses[] = {
		{ "0xd00", 3 << 3 | 1 << 1 },	/* a 25 MHz crystal, divided by 4 */
		{ "0x145998", 7 << 16 | 28 },
		{ "0x138000", 24 << 16 | 121 },
		{ "0x913c", 0x2f },
		{ "0x9144", 0x3d },
		{ "0x9134", 0x7d },
		{ "0x9118", 0x90065 },
		{ "0x9114", 0x20 },
	};
	uint32_t before[ARRAY_SIZE(fuses)];

	for (size_t i = 0; i < ARRAY_SIZE(fuses); i++) {
		before[i] = gpu_get(gpu, fuses[i].offset);
		model("@%d poke %s %u", gpu, fuses[i].offset, fuses[i].value);
	}
	rebind(gpu);
	for (size_t i = 0; i < ARRAY_SIZE(fuses); i++)
		model("@%d poke %s %u", gpu, fuses[i].offset, before[i]);
}

/* Returns the size, or a negative errno. */
static int query(int node, uint32_t id, void *data, uint32_t size)
{
	struct drm_xe_device_query request = { .query = id, .size = size, .data = (uintptr_t)data };

	return call(node, DRM_IOCTL_XE_DEVICE_QUERY, &request) ?: (int)request.size;
}

/* The answer lasts until the next call. */
static void *ask(int node, uint32_t id)
{
	static uint64_t answer[512];

	if (query(node, id, answer, query(node, id, NULL, 0)) <= 0)
		err(1, "query %u", id);
	return answer;
}

static uint64_t oa_hz(const struct drm_xe_query_oa_units *units)
{
	const struct drm_xe_oa_unit *first = (const void *)(units + 1);

	return first->oa_timestamp_freq;
}

static uint64_t frequency(enum gpu gpu, const char *name)
{
	char path[64], text[16] = "";
	int fd;

	snprintf(path, sizeof(path), "tile0/gt0/freq0/%s_freq", name);
	fd = open_gpu_file(gpu, path);
	if (read(fd, text, sizeof(text) - 1) <= 0 || close(fd))
		err(1, "%s", path);
	return strtoull(text, NULL, 10);
}

TEST_F(xe, identity)
{
	struct drm_xe_query_config *config = ask(self->node, DRM_XE_DEVICE_QUERY_CONFIG);
	char name[16] = "";
	struct drm_version version = { .name = name, .name_len = sizeof(name) - 1 };

	EXPECT_EQ(0, call(self->node, DRM_IOCTL_VERSION, &version));
	EXPECT_STREQ("xe", name);
	EXPECT_EQ(5, config->num_params);
	EXPECT_EQ(variant->id, config->info[DRM_XE_QUERY_CONFIG_REV_AND_DEVICE_ID] & 0xffff);
	EXPECT_EQ(variant->discrete, config->info[DRM_XE_QUERY_CONFIG_FLAGS]);
}

TEST_F(xe, clocks_and_topology_are_the_models)
{
	struct drm_xe_query_gt_list *list = ask(self->node, DRM_XE_DEVICE_QUERY_GT_LIST);
	struct drm_xe_query_topology_mask *geometry;

	EXPECT_EQ(19200000, list->gt_list[0].reference_clock);
	EXPECT_EQ(19200000 * variant->ticks_per_cycle,
		  oa_hz(ask(self->node, DRM_XE_DEVICE_QUERY_OA_UNITS)));
	EXPECT_EQ(1300, frequency(variant->gpu, "rp0"));
	EXPECT_EQ(300, frequency(variant->gpu, "rpn"));
	geometry = ask(self->node, DRM_XE_DEVICE_QUERY_GT_TOPOLOGY);
	EXPECT_EQ(0, memcmp(&variant->dss, geometry->mask, sizeof(variant->dss)));
}

TEST_F(xe, size_must_be_exact)
{
	int size = query(self->node, DRM_XE_DEVICE_QUERY_GT_TOPOLOGY, NULL, 0);
	uint64_t room[64];

	EXPECT_EQ(variant->gts * (4 * 8 + 16 + 16 + 8 + 8), size);
	EXPECT_EQ(-EINVAL, query(self->node, DRM_XE_DEVICE_QUERY_GT_TOPOLOGY, room, size - 8));
	EXPECT_EQ(-EINVAL, query(self->node, DRM_XE_DEVICE_QUERY_GT_TOPOLOGY, room, size + 8));
	EXPECT_EQ(-EFAULT, query(self->node, DRM_XE_DEVICE_QUERY_GT_TOPOLOGY, NULL, size));
	EXPECT_EQ(-EINVAL, query(self->node, 99, NULL, 0));
}

TEST_F(xe, cycles_are_the_timestamp)
{
	struct drm_xe_query_engine_cycles first = { .clockid = CLOCK_MONOTONIC }, second = first;
	const uint32_t id = DRM_XE_DEVICE_QUERY_ENGINE_CYCLES, size = sizeof(first);
	const uint64_t ticks = 3ULL << 32;

	EXPECT_EQ(size, query(self->node, id, &first, size));
	model("@%d run %lu", variant->gpu, ticks);
	EXPECT_EQ(size, query(self->node, id, &second, size));
	EXPECT_EQ(ticks / variant->ticks_per_cycle, second.engine_cycles - first.engine_cycles);
	EXPECT_EQ(variant->cycle_bits, second.width);
	EXPECT_LT(first.cpu_timestamp, second.cpu_timestamp);

	second.clockid = CLOCK_PROCESS_CPUTIME_ID;
	EXPECT_EQ(-EINVAL, query(self->node, id, &second, size));
}

TEST_F(xe, clocks_and_topology_follow_the_fuses)
{
	const struct {
		uint64_t type, bytes, mask;
	} masks[] = {
		{ DRM_XE_TOPO_DSS_GEOMETRY, 16, 0x2f },
		{ DRM_XE_TOPO_DSS_COMPUTE, 16, variant->odd.compute_dss },
		{ DRM_XE_TOPO_L3_BANK, 8, variant->odd.l3_banks },
		{ variant->eu_type, 8, variant->odd.eus },
	};
	struct drm_xe_query_topology_mask *entry;
	struct drm_xe_query_oa_units *units;
	struct drm_xe_query_gt_list *list;
	uint64_t mask;
	int node;

	bind_with_odd_fuses(variant->gpu);
	EXPECT_EQ(-ENODEV, query(self->node, DRM_XE_DEVICE_QUERY_CONFIG, NULL, 0));
	node = open_node(variant->gpu);

	list = ask(node, DRM_XE_DEVICE_QUERY_GT_LIST);
	EXPECT_EQ(variant->gts, list->num_gt);
	EXPECT_EQ(6250000, list->gt_list[0].reference_clock);
	units = ask(node, DRM_XE_DEVICE_QUERY_OA_UNITS);
	EXPECT_EQ(variant->gts, units->num_oa_units);
	EXPECT_EQ(variant->odd.oa_hz, oa_hz(units));
	EXPECT_EQ(variant->odd.rp0_mhz, frequency(variant->gpu, "rp0"));
	EXPECT_EQ(variant->odd.rp0_mhz, frequency(variant->gpu, "max"));
	EXPECT_EQ(variant->odd.rpn_mhz, frequency(variant->gpu, "rpn"));
	EXPECT_EQ(variant->odd.rpn_mhz, frequency(variant->gpu, "min"));

	entry = ask(node, DRM_XE_DEVICE_QUERY_GT_TOPOLOGY);
	for (size_t i = 0; i < ARRAY_SIZE(masks); i++) {
		memcpy(&mask, entry->mask, sizeof(mask));
		EXPECT_EQ(0, entry->gt_id);
		EXPECT_EQ(masks[i].type, entry->type);
		EXPECT_EQ(masks[i].mask, mask);
		ASSERT_EQ(masks[i].bytes, entry->num_bytes);
		entry = (void *)(entry->mask + entry->num_bytes);
	}

	close(node);
	rebind(variant->gpu);	/* to the model's own fuses again */
}

TEST_HARNESS_MAIN
