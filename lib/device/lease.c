// SPDX-License-Identifier: MIT
/* Opening the disabled OA stream of the DRM driver that the module uses as its lease. */
#include <unistd.h>

#include "drm/drm_oa.h"

/* These load the timer and the flex registers from each context, which only i915 can edit. */
static bool reloads_registers(const struct intel_chip *chip)
{
	return chip->version >= 80 && chip->version < 120;
}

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

/* Returns the lease's fd. It has as little of @config as it can, so that the module's counts. */
int tally_lease_open(const struct gputally_device *device, const struct gputally_config *config,
		     struct gputally_error *error)
{
	struct drm_gpu gpu;
	int ret = tally_drm_open(&gpu, device, error);

	if (ret)
		return ret;
	ret = reloads_registers(gpu.chip) ? open_with_context_registers(&gpu, config, error) :
					    tally_drm_open_oa(&gpu, NULL, 0, NO_TIMER, error);
	close(gpu.fd);
	return ret;
}
