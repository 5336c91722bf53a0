// SPDX-License-Identifier: GPL-2.0
/* DRM_IOCTL_AMDGPU_INFO, of which only AMDGPU_INFO_DEV_INFO is answered. */
#include <drm/amdgpu_drm.h>
#include <drm/drm_drv.h>
#include <linux/pci.h>
#include <linux/uaccess.h>
#include <linux/version.h>

#include "standin.h"

/* The bitmap has four rows, so engines 4 to 7 go into the columns after those of 0 to 3. */
static void describe_cus(const struct standin *gpu, struct drm_amdgpu_info_device *info)
{
	u32 arrays = gpu->asic->arrays_per_engine;

	for (u32 se = 0; se < gpu->asic->engines; se++) {
		for (u32 sh = 0; sh < arrays; sh++) {
			u32 active = gpu->harvest.active_cus[se][sh];

			info->cu_bitmap[se % 4][sh + se / 4 * arrays] = active;
			info->cu_active_number += hweight32(active);
		}
	}
}

static void describe(const struct standin *gpu, struct drm_amdgpu_info_device *info)
{
	const struct pci_dev *pdev = to_pci_dev(gpu->drm.dev);
	const struct asic *asic = gpu->asic;

	memset(info, 0, sizeof(*info));
	info->device_id = pdev->device;
	info->pci_rev = pdev->revision;
	info->family = asic->family;
	info->ids_flags = asic->family == AMDGPU_FAMILY_RV ? AMDGPU_IDS_FLAGS_FUSION : 0;
	info->num_shader_engines = asic->engines;
	info->num_shader_arrays_per_engine = asic->arrays_per_engine;
	info->num_cu_per_sh = asic->cus_per_array;
	describe_cus(gpu, info);
	info->wave_front_size = asic->family >= AMDGPU_FAMILY_NV ? 32 : 64;

	/* Both counts include what is fused off. */
	info->num_rb_pipes = asic->engines * asic->backends_per_engine;
	info->enabled_rb_pipes_mask = gpu->harvest.active_backends;
	info->num_tcc_blocks = asic->l2_slices;
	info->tcc_disabled_mask = gpu->harvest.disabled_slices;

	info->gpu_counter_freq = asic->reference_khz;
	info->max_engine_clock = asic->max_mhz * 1000ULL;
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0)
	info->min_engine_clock = asic->min_mhz * 1000ULL;
#endif
}

int info_ioctl(struct drm_device *drm, void *argument, struct drm_file *file)
{
	const struct drm_amdgpu_info *request = argument;
	struct standin *gpu = to_standin(drm);
	struct drm_amdgpu_info_device info;
	int section;

	if (!request->return_size || !request->return_pointer ||
	    request->query != AMDGPU_INFO_DEV_INFO)
		return -EINVAL;
	if (!drm_dev_enter(drm, &section))
		return -ENODEV;
	power_get(gpu);		/* every ioctl of amdgpu wakes the GPU */
	describe(gpu, &info);
	power_put(gpu);
	drm_dev_exit(section);

	if (copy_to_user(u64_to_user_ptr(request->return_pointer), &info,
			 min_t(size_t, request->return_size, sizeof(info))))
		return -EFAULT;
	return 0;
}
