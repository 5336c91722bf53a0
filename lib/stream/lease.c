// SPDX-License-Identifier: MIT
/* Opening the disabled OA stream of the DRM driver that the module uses as its lease. */
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "stream/drm/drm_oa.h"

#define DRM_MAJOR	226

/* For chips that load the timer and flex registers from each context, which only i915 can edit. */
static int open_with_context_registers(const struct drm_gpu *gpu,
				       const struct gputally_config *config,
				       struct gputally_error *error)
{
	const struct gputally_oa_write *writes = (const void *)(uintptr_t)config->entries;
	struct gputally_info info = {};
	size_t first_flex = 0;
	uint64_t clock_hz;
	int ret = tally_drm_describe(gpu, &info, &clock_hz, error);

	if (ret)
		return ret;
	/* gputally_set_writes() puts them last. */
	while (first_flex < config->count && writes[first_flex].list != GPUTALLY_OA_FLEX)
		first_flex++;
	return tally_drm_open_oa(gpu, writes + first_flex, config->count - first_flex,
				 tally_drm_exponent(gpu, info.out_topology.timestamp_hz,
						    config->period_ns), error);
}

static bool is_node_of(const struct gputally_device *device, int fd)
{
	char path[PATH_MAX], address[GPUTALLY_NAME_SIZE];
	struct stat node;

	if (fstat(fd, &node) || !S_ISCHR(node.st_mode) || major(node.st_rdev) != DRM_MAJOR)
		return false;
	snprintf(path, sizeof(path), "/sys/dev/char/%d:%u/device", DRM_MAJOR, minor(node.st_rdev));
	tally_read_word(path, address);
	return !strcmp(address, gputally_target_get(device->target, "pci_address"));
}

/*
 * i915 gives the context of a stream an id that no other gets, and from Gen12 enables
 * its own counters (OAR) and loads the flex registers in it.
 */
static int open_on_context(struct drm_gpu *gpu, const struct gputally_config *config,
			   const struct gputally_stream_options *options,
			   struct gputally_error *error)
{
	if (gpu->driver != &tally_i915_driver)
		return tally_fail(error, ENOTSUP, "queries of metrics need i915, not %s: use spans",
				  gpu->driver->name);
	if (!is_node_of(gpu->device, options->drm_fd))
		return tally_fail(error, EBADF, "drm_fd %d is not a DRM node of this GPU",
				  options->drm_fd);
	gpu->queries = options;
	return open_with_context_registers(gpu, config, error);
}

/* Returns the lease's fd. It has as little of @config as it can, so that the module's counts. */
int tally_lease_open(const struct gputally_device *device, const struct gputally_config *config,
		     const struct gputally_stream_options *options, struct gputally_error *error)
{
	struct drm_gpu gpu;
	int ret = tally_drm_open(&gpu, device, error);

	if (ret)
		return ret;
	if (options->flags & GPUTALLY_STREAM_QUERIES)
		ret = open_on_context(&gpu, config, options, error);
	else if (gpu.chip->generation->registers_in_context)
		ret = open_with_context_registers(&gpu, config, error);
	else
		ret = tally_drm_open_oa(&gpu, NULL, 0, NO_TIMER, error);
	close(gpu.fd);
	return ret;
}
