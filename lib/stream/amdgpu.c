// SPDX-License-Identifier: MIT
/* Asking amdgpu about a GPU: which chip it is, and its units, clock and firmware. */
#include <amdgpu_drm.h>
#include <stdlib.h>
#include <unistd.h>

#include "device.h"
#include "gpu/amd.h"

#define BITMAP_ROWS	4

/* One of the numbers of the GC version; 0 if amdgpu has read no discovery table from the GPU. */
static uint32_t read_version(const struct gputally_device *device, const char *part)
{
	char pattern[64], path[PATH_MAX], word[GPUTALLY_NAME_SIZE] = "";

	snprintf(pattern, sizeof(pattern), "ip_discovery/die/0/GC/[0-9]*/%s", part);
	if (tally_find_in_sysfs(device, pattern, path))
		tally_read_word(path, word);
	return strtoul(word, NULL, 10);
}

/*
 * The row of the GPU's chip, whose names this also puts into @info; or NULL. @info must have the
 * PCI ids. The GC version comes first, as amdgpu itself goes by it. This does not wake the GPU.
 */
const struct amd_chip *tally_amd_identify(const struct gputally_device *device,
					  struct gputally_info *info)
{
	const struct amd_chip *chip;

	if (info->out_vendor_id != AMD_VENDOR_ID)
		return NULL;
	chip = tally_amd_chip_with_version(read_version(device, "major"),
					   read_version(device, "minor"),
					   read_version(device, "revision")) ?:
	       tally_amd_chip_with_id(info->out_device_id);
	if (chip) {
		snprintf(info->out_chip, sizeof(info->out_chip), "%s", chip->name);
		snprintf(info->out_family, sizeof(info->out_family), "%s",
			 chip->generation->family);
	}
	return chip;
}

/* From amdgpu's description of the units to ours. amd_fit_topology() must still correct it. */
int tally_amdgpu_convert(const struct drm_amdgpu_info_device *info,
			 struct gputally_amd_topology *topology, struct gputally_error *error)
{
	uint32_t engines = info->num_shader_engines, arrays = info->num_shader_arrays_per_engine;

	if (engines - 1 >= GPUTALLY_AMD_MAX_ENGINES || arrays - 1 >= GPUTALLY_AMD_MAX_ARRAYS ||
	    info->num_tcc_blocks > AMD_MAX_NUMBER)
		return tally_fail(error, ENOTSUP,
				  "amdgpu reports %u shader engines of %u arrays and %u L2 slices, which is not supported",
				  engines, arrays, info->num_tcc_blocks);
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
	return 0;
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

int tally_amdgpu_device_info(const struct gputally_device *device,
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
	int ret = tally_amdgpu_device_info(device, &info, error);

	*hz = info.gpu_counter_freq * 1000ULL;
	return ret || *hz ? ret : tally_fail(error, EIO, "amdgpu reports no clock");
}

int tally_amdgpu_topology(const struct gputally_device *device,
			  struct gputally_amd_topology *topology, struct gputally_error *error)
{
	struct drm_amdgpu_info_device info = {};

	return tally_amdgpu_device_info(device, &info, error) ?:
	       tally_amdgpu_convert(&info, topology, error);
}
