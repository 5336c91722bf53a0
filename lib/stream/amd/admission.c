// SPDX-License-Identifier: MIT
/* What the module checks before it begins a capture, for a sampler that has no module to ask. */
#include <stdlib.h>

#include "counters.h"
#include "source.h"

static uint32_t fault_of(const struct amd_chip *chip, const struct amd_gpu *gpu,
			 const struct gputally_amd_event *event)
{
	const struct amd_block *block = amd_block_of(chip->generation, event->block);

	if ((block->flags & AMD_3D) && !chip->rbs)
		return GPUTALLY_REFUSED_ENTRY;
	if ((event->stages & ~chip->generation->stages) ||
	    (event->cu_mask & ~chip->generation->cu_mask))
		return GPUTALLY_REFUSED_ENTRY_VALUE;
	return tally_amd_value_count(gpu, event) ? GPUTALLY_REFUSED_NONE :
						   GPUTALLY_REFUSED_INSTANCE;
}

/* The catalog has chosen the events for the chip's generation, but not for this very GPU. */
int tally_amd_check_events(const struct gputally_target *target, const struct amd_chip *chip,
			   const struct amd_gpu *gpu, struct gputally_error *error)
{
	const struct gputally_config config = {
		GPUTALLY_CONFIG_AMD_PMU, gpu->events.count, (uintptr_t)gpu->events.list,
	};

	for (uint32_t i = 0; i < config.count; i++) {
		struct gputally_call call = {
			.out_refusal = fault_of(chip, gpu, &gpu->events.list[i]), .out_detail = i,
		};

		if (call.out_refusal)
			return tally_explain_refusal(target, &call, &config, EINVAL, error);
	}
	if (sizeof(struct amd_readings) + tally_amd_report_size(gpu) > AMD_READINGS_SIZE)
		return tally_fail(error, E2BIG, "the events have too many instances: count fewer");
	return 0;
}

#define IDS_FLAGS_MODE		0x300	/* in ids_flags; older headers lack these two */
#define IDS_FLAGS_MODE_VF	0x100

static bool is_virtual_function(const struct gputally_device *device)
{
	struct drm_amdgpu_info_device info = {};
	char path[PATH_MAX];

	if (tally_find_in_sysfs(device, "physfn", path))
		return true;
	/* In a virtual machine PCI does not tell, but a newer amdgpu does. */
	return !tally_amdgpu_device_info(device, &info, NULL) &&
	       (info.ids_flags & IDS_FLAGS_MODE) == IDS_FLAGS_MODE_VF;
}

int tally_amd_check_unshared(const struct gputally_device *device, struct gputally_error *error)
{
	const struct gputally_call call = { .out_refusal = GPUTALLY_REFUSED_SRIOV };
	char path[PATH_MAX], functions[GPUTALLY_NAME_SIZE] = "";

	if (tally_find_in_sysfs(device, "sriov_numvfs", path))
		tally_read_word(path, functions);
	if (strtoul(functions, NULL, 10) || is_virtual_function(device))
		return tally_explain_refusal(device->target, &call, NULL, EOPNOTSUPP, error);
	return 0;
}

/*
 * If the module has a node for the GPU, reserves the counters there, so that its captures and
 * this one refuse each other, and a background capture gives way. A caller that may not use the
 * module goes on without. *@excludes_module is whether the module can have no capture now.
 */
int tally_amd_reserve(const struct gputally_device *device, const struct gputally_config *config,
		      struct gputally_stream **reservation, bool *excludes_module,
		      struct gputally_error *error)
{
	/* The sampler judges running counters itself, as it can tell its own leftovers. */
	const struct gputally_stream_options options = {
		sizeof(options), config->period_ns, .ring_size = 1,
		.flags = GPUTALLY_STREAM_QUERIES | GPUTALLY_STREAM_FORCE,
	};
	struct gputally_device *node;
	char path[PATH_MAX];
	int ret;

	*excludes_module = !tally_find_in_sysfs(device, "misc/gputally*", path);
	if (*excludes_module)
		return 0;
	ret = gputally_device_open((int)strtol(basename(path) + strlen("gputally"), NULL, 10),
				   &node, error) ?:
	      tally_open_stream(node, config, &options, reservation, error);
	gputally_device_close(node);
	*excludes_module = !ret;
	return ret == -EACCES || ret == -EPERM || ret == -ENOENT ? 0 : ret;
}
