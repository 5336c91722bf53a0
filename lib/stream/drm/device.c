// SPDX-License-Identifier: MIT
/* Finding GPUs by their render nodes, for use without the module. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "drm_oa.h"
#include "gpu/amd.h"
#include "gpu/target.h"

#define SYSFS_RENDER_NODE	"/sys/class/drm/renderD"
#define FIRST_RENDER_MINOR	128

static bool identify(struct gputally_device *device, struct gputally_info *info)
{
	snprintf(device->sysfs, sizeof(device->sysfs), SYSFS_RENDER_NODE "%ld",
		 FIRST_RENDER_MINOR + (long)device->index);
	tally_read_pci_identity(device->sysfs, info);
	if (!strcmp(info->out_driver, "amdgpu"))
		return tally_amd_identify(device, info);
	return tally_intel_identify(info);
}

int gputally_device_next_drm(int index)
{
	int minor = FIRST_RENDER_MINOR + index;

	while ((minor = tally_next_numbered(SYSFS_RENDER_NODE, minor)) >= 0) {
		struct gputally_device device = { .index = minor - FIRST_RENDER_MINOR };
		struct gputally_info info = {};

		if (identify(&device, &info))
			return device.index;
	}
	return minor;
}

static int read_target(struct gputally_device *device, struct gputally_error *error)
{
	struct gputally_info info = { .out_unit = EVERY_UNIT };

	if (identify(device, &info))
		return tally_target_from_info(&info, 0, "drm", NULL, &device->target, error);
	if (access(device->sysfs, F_OK))
		return tally_fail(error, ENODEV, "there is no /dev/dri/renderD%ld: %s",
				  FIRST_RENDER_MINOR + (long)device->index,
				  gputally_device_next_drm(-1) < 0 ?
				  "no known GPU is bound to i915, xe or amdgpu" :
				  "\"gputally list --source drm\" shows the GPUs");
	return tally_fail(error, ENODEV, "the GPU %04x:%04x is not one that gputally knows",
			  info.out_vendor_id, info.out_device_id);
}

int gputally_device_open_drm(int index, struct gputally_device **device,
			     struct gputally_error *error)
{
	struct gputally_device *new = calloc(1, sizeof(*new));
	int ret;

	*device = NULL;
	if (!new)
		return tally_no_memory(error);
	*new = (struct gputally_device){ .index = index, .is_drm = true, .fd = -ENODEV };
	ret = read_target(new, error);
	if (ret)
		gputally_device_close(new);
	else
		*device = new;
	return ret;
}
