// SPDX-License-Identifier: MIT
/* Opening the disabled i915-perf stream that the module uses as its lease. */
#include <fcntl.h>
#include <glob.h>
#include <i915_drm.h>
#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "device.h"

#define GEN12_OAG_OAREPORTTRIG1	0xd920

static int drm_ioctl(int fd, unsigned long request, void *argument)
{
	int ret;

	do {
		ret = ioctl(fd, request, argument);
	} while (ret < 0 && (errno == EINTR || errno == EAGAIN));
	return ret;
}

static int open_render_node(const struct gputally_device *device, struct gputally_error *error)
{
	char path[PATH_MAX];
	glob_t nodes;
	int fd;

	snprintf(path, sizeof(path), SYSFS_NODE "%d/device/drm/renderD*", device->index);
	if (glob(path, 0, NULL, &nodes))
		return tally_fail(error, ENODEV,
				  "the GPU's driver has no render node to lease from");
	snprintf(path, sizeof(path), "/dev/dri/%s", basename(nodes.gl_pathv[0]));
	globfree(&nodes);

	fd = open(path, O_RDWR | O_CLOEXEC);
	return fd < 0 ? tally_fail_errno(error, "opening %s for a lease", path) : fd;
}

/* i915 wants at least one register, so write one that every metric set clears anyway. */
static int add_least_config(int drm)
{
	static const uint32_t write[] = { GEN12_OAG_OAREPORTTRIG1, 0 };
	struct drm_i915_perf_oa_config config = {
		.n_boolean_regs = 1,
		.boolean_regs_ptr = (uintptr_t)write,
	};
	char uuid[sizeof(config.uuid) + 1];
	struct timespec now;

	/* i915 refuses a UUID that it has, such as one left by a killed process. */
	clock_gettime(CLOCK_MONOTONIC, &now);
	snprintf(uuid, sizeof(uuid), "%08x-7a11-4000-8000-%04x%08x", (uint32_t)gettid(),
		 (uint16_t)now.tv_sec, (uint32_t)now.tv_nsec);
	memcpy(config.uuid, uuid, sizeof(config.uuid));
	return drm_ioctl(drm, DRM_IOCTL_I915_PERF_ADD_CONFIG, &config);
}

static int open_disabled_stream(int drm, uint64_t config_id)
{
	const uint64_t properties[][2] = {
		{ DRM_I915_PERF_PROP_SAMPLE_OA, 1 },
		{ DRM_I915_PERF_PROP_OA_METRICS_SET, config_id },
		{ DRM_I915_PERF_PROP_OA_FORMAT, I915_OA_FORMAT_A32u40_A4u32_B8_C8 },
	};
	struct drm_i915_perf_open_param parameters = {
		.flags = I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_DISABLED,
		.num_properties = ARRAY_SIZE(properties),
		.properties_ptr = (uintptr_t)properties,
	};

	return drm_ioctl(drm, DRM_IOCTL_I915_PERF_OPEN, &parameters);
}

/* Returns the lease's fd. */
int tally_lease_open(const struct gputally_device *device, struct gputally_error *error)
{
	int drm = open_render_node(device, error), id, lease;
	uint64_t config_id;

	if (drm < 0)
		return drm;
	id = add_least_config(drm);
	config_id = id;
	lease = id < 0 ? id : open_disabled_stream(drm, config_id);

	if (lease < 0 && errno == EBUSY)
		lease = tally_fail(error, EBUSY,
				   "another program has the OA unit open through i915-perf: stop it first (\"ls -l /proc/*/fd\" shows it as [i915_perf])");
	else if (lease < 0)
		lease = tally_fail_errno(error,
					 "i915 refused the OA stream that serves as a lease");

	/* The stream has its own reference. */
	if (id >= 0)
		drm_ioctl(drm, DRM_IOCTL_I915_PERF_REMOVE_CONFIG, &config_id);
	close(drm);
	return lease;
}
