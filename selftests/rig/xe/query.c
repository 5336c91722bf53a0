// SPDX-License-Identifier: GPL-2.0
/*
 * DRM_IOCTL_XE_DEVICE_QUERY. The model has no media GT. Where the real part has
 * one it is listed all the same, with nothing in it, so that a caller has to
 * pick the right entries.
 */
#include <linux/pci.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>

#include "regs.h"
#include "standin.h"

#define LONGEST_ANSWER	512

/* Each describe_*() fills in an answer that starts as zeros, and returns its size. */
static size_t describe_config(struct standin *xe, struct drm_xe_query_config *config)
{
	struct pci_dev *pdev = to_pci_dev(xe->drm.dev);

	config->num_params = DRM_XE_QUERY_CONFIG_MAX_EXEC_QUEUE_PRIORITY + 1;
	config->info[DRM_XE_QUERY_CONFIG_REV_AND_DEVICE_ID] = pdev->revision << 16 | pdev->device;
	if (xe->platform->discrete)
		config->info[DRM_XE_QUERY_CONFIG_FLAGS] = DRM_XE_QUERY_CONFIG_FLAG_HAS_VRAM;
	config->info[DRM_XE_QUERY_CONFIG_MIN_ALIGNMENT] =
		xe->platform->generation == XE_HPG ? SZ_64K : SZ_4K;
	config->info[DRM_XE_QUERY_CONFIG_VA_BITS] = 48;
	config->info[DRM_XE_QUERY_CONFIG_MAX_EXEC_QUEUE_PRIORITY] = capable(CAP_SYS_NICE) ? 2 : 1;
	return struct_size(config, info, config->num_params);
}

static size_t describe_gts(struct standin *xe, struct drm_xe_query_gt_list *list)
{
	u64 system = BIT(0), vram = xe->platform->discrete ? BIT(1) : 0;
	struct drm_xe_gt *gts = list->gt_list;
	unsigned int id;

	list->num_gt = gt_count(xe);
	for (id = 0; id < list->num_gt; id++) {
		gts[id].type = id ? DRM_XE_QUERY_GT_TYPE_MEDIA : DRM_XE_QUERY_GT_TYPE_MAIN;
		gts[id].gt_id = id;
		gts[id].reference_clock = xe->gt.reference_hz;
		gts[id].near_mem_regions = vram ?: system;
		gts[id].far_mem_regions = vram ? system : 0;
	}
	gts[0].ip_ver_major = FIELD_GET(GMD_ID_ARCH, xe->gt.gmd_id);
	gts[0].ip_ver_minor = FIELD_GET(GMD_ID_RELEASE, xe->gt.gmd_id);
	gts[0].ip_ver_rev = FIELD_GET(GMD_ID_REVID, xe->gt.gmd_id);
	return struct_size(list, gt_list, list->num_gt);
}

static size_t describe_topology(struct standin *xe, void *answer)
{
	const struct gt_info *gt = &xe->gt;
	const struct {
		u16 type;
		const u64 *bits;
		u32 size;
	} masks[] = {
		{ DRM_XE_TOPO_DSS_GEOMETRY, gt->geometry_dss, sizeof(gt->geometry_dss) },
		{ DRM_XE_TOPO_DSS_COMPUTE, gt->compute_dss, sizeof(gt->compute_dss) },
		{ DRM_XE_TOPO_L3_BANK, &gt->l3_banks, sizeof(gt->l3_banks) },
		{ is_at_least(xe, XE2) ? DRM_XE_TOPO_SIMD16_EU_PER_DSS : DRM_XE_TOPO_EU_PER_DSS,
		  &gt->eus, sizeof(gt->eus) },
	};
	unsigned int id, i;
	size_t size = 0;

	for (id = 0; id < gt_count(xe); id++) {
		for (i = 0; i < ARRAY_SIZE(masks); i++) {
			struct drm_xe_query_topology_mask *entry = answer + size;

			entry->gt_id = id;
			entry->type = masks[i].type;
			entry->num_bytes = masks[i].size;
			if (!id)
				memcpy(entry->mask, masks[i].bits, masks[i].size);
			size += struct_size(entry, mask, masks[i].size);
		}
	}
	return size;
}

static size_t describe_oa_units(struct standin *xe, struct drm_xe_query_oa_units *units)
{
	size_t size = sizeof(*units);
	unsigned int id;

	units->num_oa_units = gt_count(xe);
	for (id = 0; id < units->num_oa_units; id++) {
		struct drm_xe_oa_unit *unit = (void *)units + size;

		unit->oa_unit_id = id;
		unit->oa_unit_type = id ? DRM_XE_OA_UNIT_TYPE_OAM : DRM_XE_OA_UNIT_TYPE_OAG;
		unit->capabilities = DRM_XE_OA_CAPS_BASE | DRM_XE_OA_CAPS_SYNCS;
		unit->oa_timestamp_freq = xe->gt.oa_hz;
		if (!id)
			unit->eci[unit->num_engines++].engine_class = DRM_XE_ENGINE_CLASS_RENDER;
		size += struct_size(unit, eci, unit->num_engines);
	}
	return size;
}

/* 0 if there is no such query. */
static size_t describe(struct standin *xe, u32 query, void *answer)
{
	switch (query) {
	case DRM_XE_DEVICE_QUERY_CONFIG:
		return describe_config(xe, answer);
	case DRM_XE_DEVICE_QUERY_GT_LIST:
		return describe_gts(xe, answer);
	case DRM_XE_DEVICE_QUERY_GT_TOPOLOGY:
		return describe_topology(xe, answer);
	case DRM_XE_DEVICE_QUERY_OA_UNITS:
		return describe_oa_units(xe, answer);
	case DRM_XE_DEVICE_QUERY_ENGINE_CYCLES:
		return sizeof(struct drm_xe_query_engine_cycles);
	default:
		return 0;
	}
}

static void read_cycles(struct standin *xe, struct drm_xe_query_engine_cycles *cycles,
			u64 (*cpu_clock)(void))
{
	u32 high = reg_read(xe, RING_TIMESTAMP_UDW), low, high_before;
	unsigned int tries = 3;

	do {
		u64 start = ktime_get_raw_ns();

		cycles->cpu_timestamp = cpu_clock();
		low = reg_read(xe, RING_TIMESTAMP);
		cycles->cpu_delta = ktime_get_raw_ns() - start;
		high_before = high;
		high = reg_read(xe, RING_TIMESTAMP_UDW);
	} while (high != high_before && --tries);

	cycles->engine_cycles = (u64)high << 32 | low;
	cycles->width = is_at_least(xe, XE2) ? 64 : 36;
}

static int answer_cycles(struct standin *xe, void __user *data)
{
	static u64 (*const clocks[])(void) = {
		[CLOCK_REALTIME] = ktime_get_real_ns,
		[CLOCK_MONOTONIC] = ktime_get_ns,
		[CLOCK_MONOTONIC_RAW] = ktime_get_raw_ns,
		[CLOCK_BOOTTIME] = ktime_get_boottime_ns,
		[CLOCK_TAI] = ktime_get_clocktai_ns,
	};
	struct drm_xe_query_engine_cycles cycles;
	int ret;

	if (copy_from_user(&cycles, data, sizeof(cycles)))
		return -EFAULT;
	if ((u32)cycles.clockid >= ARRAY_SIZE(clocks) || !clocks[cycles.clockid])
		return -EINVAL;
	if (cycles.eci.gt_id || cycles.eci.engine_class != DRM_XE_ENGINE_CLASS_RENDER ||
	    cycles.eci.engine_instance)
		return -EINVAL;

	ret = forcewake_get(xe);
	if (!ret)
		read_cycles(xe, &cycles, clocks[cycles.clockid]);
	forcewake_put(xe);
	if (ret)
		return -EIO;
	return copy_to_user(data, &cycles, sizeof(cycles)) ? -EFAULT : 0;
}

/* A size of 0 asks for the size. Any other has to be exact: more room is refused too. */
int query_answer(struct standin *xe, struct drm_xe_device_query *query)
{
	u64 answer[LONGEST_ANSWER / sizeof(u64)] = {};
	size_t size = describe(xe, query->query, answer);

	if (query->extensions || query->reserved[0] || query->reserved[1] || !size)
		return -EINVAL;
	if (!query->size) {
		query->size = size;
		return 0;
	}
	if (query->size != size)
		return -EINVAL;

	if (query->query == DRM_XE_DEVICE_QUERY_ENGINE_CYCLES)
		return answer_cycles(xe, u64_to_user_ptr(query->data));
	return copy_to_user(u64_to_user_ptr(query->data), answer, size) ? -EFAULT : 0;
}
