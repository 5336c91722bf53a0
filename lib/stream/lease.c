// SPDX-License-Identifier: MIT
/* Opening the disabled OA stream of the DRM driver that the module uses as its lease. */
#include <unistd.h>

#include "stream/drm/drm_oa.h"

bool tally_has_trigger_register(const struct gputally_device *device)
{
	const struct intel_chip *chip =
		tally_intel_chip_named(gputally_target_get(device->target, "chip"));

	return chip && (chip->generation->id.reasons & GPUTALLY_REASON_MMIO_TRIGGER);
}

/* Only the driver can put the timer and the flex registers into a context's saved state. */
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
		     const struct gputally_stream_options *options, struct gputally_error *error)
{
	struct drm_gpu gpu;
	int ret = tally_drm_open(&gpu, device, error);

	if (ret)
		return ret;
	gpu.unit = config->unit;
	if (options->flags & GPUTALLY_STREAM_QUERIES)
		ret = tally_drm_choose_context(&gpu, options, error) ?:
		      open_with_context_registers(&gpu, config, error);
	else if (gpu.chip->generation->registers_in_context)
		ret = open_with_context_registers(&gpu, config, error);
	else
		ret = tally_drm_open_oa(&gpu, NULL, 0, NO_TIMER, error);
	close(gpu.fd);
	return ret;
}
