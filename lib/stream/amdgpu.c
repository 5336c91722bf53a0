// SPDX-License-Identifier: MIT
/* Asking amdgpu which units the GPU has. The module cannot: their fuses are banked. */
#include <amdgpu_drm.h>
#include <unistd.h>

#include "device.h"
#include "gpu/amd.h"

#define BITMAP_ROWS	4

static void convert(const struct drm_amdgpu_info_device *info,
		    struct gputally_amd_topology *topology)
{
	uint32_t engines = info->num_shader_engines, arrays = info->num_shader_arrays_per_engine;

	*topology = (struct gputally_amd_topology){
		.engines = engines,
		.arrays = arrays,
		.rbs_per_array = info->num_rb_pipes / engines / arrays,
		.l2_mask = ((1ULL << info->num_tcc_blocks) - 1) & ~info->tcc_disabled_mask,
		.rb_mask = info->enabled_rb_pipes_mask,
	};
	/* Engines beyond the bitmap's rows are put beside the first ones. */
	for (size_t engine = 0; engine < engines; engine++)
		for (size_t array = 0; array < arrays; array++)
			topology->cu_masks[engine][array] =
				info->cu_bitmap[engine % BITMAP_ROWS]
					       [array + engine / BITMAP_ROWS * arrays];
}

static int ask(const struct gputally_device *device, struct drm_amdgpu_info request,
	       const char *what, struct gputally_error *error)
{
	int fd = tally_open_render_node(device, error), ret;

	if (fd < 0)
		return fd;
	ret = tally_drm_ioctl(fd, DRM_IOCTL_AMDGPU_INFO, &request) ?
	      tally_fail_errno(error, "asking amdgpu for the GPU's %s", what) : 0;
	close(fd);
	return ret;
}

static int ask_about_device(const struct gputally_device *device,
			    struct drm_amdgpu_info_device *info, struct gputally_error *error)
{
	struct drm_amdgpu_info request = { (uintptr_t)info, sizeof(*info), AMDGPU_INFO_DEV_INFO };

	return ask(device, request, "topology", error);
}

/* The version of the firmware that runs each enum gputally_queue. */
int tally_amdgpu_firmware(const struct gputally_device *device, uint32_t versions[2],
			  struct gputally_error *error)
{
	static const uint32_t types[] = {
		[GPUTALLY_QUEUE_GRAPHICS] = AMDGPU_INFO_FW_GFX_PFP,
		[GPUTALLY_QUEUE_COMPUTE] = AMDGPU_INFO_FW_GFX_MEC,
	};
	int ret = 0;

	for (size_t queue = 0; queue < ARRAY_SIZE(types) && !ret; queue++) {
		struct drm_amdgpu_info request = {
			(uintptr_t)&versions[queue], sizeof(*versions), AMDGPU_INFO_FW_VERSION,
			.query_fw.fw_type = types[queue],
		};

		ret = ask(device, request, "firmware", error);
	}
	return ret;
}

/* The rate of the clock that packets can read. */
int tally_amdgpu_clock(const struct gputally_device *device, uint64_t *hz,
		       struct gputally_error *error)
{
	struct drm_amdgpu_info_device info = {};
	int ret = ask_about_device(device, &info, error);

	*hz = info.gpu_counter_freq * 1000ULL;
	return ret || *hz ? ret : tally_fail(error, EIO, "amdgpu reports no clock");
}

int tally_amdgpu_topology(const struct gputally_device *device,
			  struct gputally_amd_topology *topology, struct gputally_error *error)
{
	struct drm_amdgpu_info_device info = {};
	int ret = ask_about_device(device, &info, error);

	if (ret)
		return ret;
	if (info.num_shader_engines - 1 >= GPUTALLY_AMD_MAX_ENGINES ||
	    info.num_shader_arrays_per_engine - 1 >= GPUTALLY_AMD_MAX_ARRAYS ||
	    info.num_tcc_blocks > AMD_MAX_NUMBER)
		return tally_fail(error, ENOTSUP,
				  "amdgpu reports %u shader engines of %u arrays and %u L2 slices, which is not supported",
				  info.num_shader_engines, info.num_shader_arrays_per_engine,
				  info.num_tcc_blocks);
	convert(&info, topology);
	return 0;
}
