// SPDX-License-Identifier: MIT
/* i915's side of an OA stream, which it calls i915-perf. */
#include <i915_drm.h>
#include <string.h>
#include <unistd.h>

#include "drm_oa.h"

#define RING_TIMESTAMP			0x2358
#define PARAM_OA_TIMESTAMP_FREQUENCY	57	/* newer than some libdrm's header */
#define PROP_OA_ENGINE_CLASS		9
#define PROP_OA_ENGINE_INSTANCE		10
#define REVISION_WITH_MEDIA_UNIT	7

static uint64_t get_parameter(const struct drm_gpu *gpu, int parameter)
{
	int value = 0;
	struct drm_i915_getparam request = { parameter, &value };

	return tally_drm_ioctl(gpu->fd, DRM_IOCTL_I915_GETPARAM, &request) ? 0 : value;
}

static int i915_describe(const struct drm_gpu *gpu, struct gputally_info *info, uint64_t *clock_hz)
{
	struct gputally_topology *topology = &info->out_topology;
	uint64_t masks[512] = {};
	struct drm_i915_query_item item = {
		.query_id = DRM_I915_QUERY_TOPOLOGY_INFO,
		.length = sizeof(masks),
		.data_ptr = (uintptr_t)masks,
	};
	struct drm_i915_query query = { .num_items = 1, .items_ptr = (uintptr_t)&item };

	if (tally_drm_ioctl(gpu->fd, DRM_IOCTL_I915_QUERY, &query))
		return -1;
	if (item.length < 0 ||
	    !tally_intel_parse_topology(gpu->chip, (const void *)masks, item.length, topology)) {
		errno = item.length < 0 ? -item.length : EPROTO;
		return -1;
	}

	/* Kernels without the second parameter have no OA on the chips where the two differ. */
	*clock_hz = get_parameter(gpu, I915_PARAM_CS_TIMESTAMP_FREQUENCY);
	topology->timestamp_hz = get_parameter(gpu, PARAM_OA_TIMESTAMP_FREQUENCY) ?: *clock_hz;
	topology->min_hz = tally_drm_read_mhz(gpu, gpu->unit ? "drm/card*/gt/gt1/rps_RPn_freq_mhz" :
							       "drm/card*/gt_RPn_freq_mhz");
	topology->max_hz = tally_drm_read_mhz(gpu, gpu->unit ? "drm/card*/gt/gt1/rps_RP0_freq_mhz" :
							       "drm/card*/gt_RP0_freq_mhz");
	return 0;
}

/* i915 has one media unit, which is chosen by naming any of its engines. */
static int i915_find_unit(const struct drm_gpu *gpu)
{
	if (get_parameter(gpu, I915_PARAM_PERF_REVISION) >= REVISION_WITH_MEDIA_UNIT)
		return 0;
	errno = ENXIO;
	return -1;
}

static int i915_read_clock(const struct drm_gpu *gpu, uint64_t *ticks)
{
	struct drm_i915_reg_read request = { RING_TIMESTAMP | I915_REG_READ_8B_WA };
	int ret = tally_drm_ioctl(gpu->fd, DRM_IOCTL_I915_REG_READ, &request);

	*ticks = request.val;
	return ret;
}

static int i915_add_config(const struct drm_gpu *gpu, const char *uuid, const uint32_t *pairs,
			   const uint32_t counts[3])
{
	const uint32_t *boolean = pairs + 2 * (size_t)counts[GPUTALLY_OA_MUX];
	struct drm_i915_perf_oa_config config = {
		.n_mux_regs = counts[GPUTALLY_OA_MUX],
		.n_boolean_regs = counts[GPUTALLY_OA_BOOLEAN],
		.n_flex_regs = counts[GPUTALLY_OA_FLEX],
		.mux_regs_ptr = (uintptr_t)pairs,
		.boolean_regs_ptr = (uintptr_t)boolean,
		.flex_regs_ptr = (uintptr_t)(boolean + 2 * (size_t)counts[GPUTALLY_OA_BOOLEAN]),
	};

	memcpy(config.uuid, uuid, sizeof(config.uuid));
	return tally_drm_ioctl(gpu->fd, DRM_IOCTL_I915_PERF_ADD_CONFIG, &config);
}

static void i915_remove_config(const struct drm_gpu *gpu, uint64_t id)
{
	tally_drm_ioctl(gpu->fd, DRM_IOCTL_I915_PERF_REMOVE_CONFIG, &id);
}

static uint64_t format_number(enum gputally_format format)
{
	for (size_t i = 0; i < ARRAY_SIZE(igt_formats); i++)
		if (igt_formats[i].format == format)
			return igt_formats[i].i915;
	return 0;
}

/* What a new context gets, which is every subslice. */
static int get_full_power(const struct drm_gpu *gpu, struct drm_i915_gem_context_param_sseu *power)
{
	struct drm_i915_gem_context_param request = {
		.size = sizeof(*power),
		.param = I915_CONTEXT_PARAM_SSEU,
		.value = (uintptr_t)power,
	};

	return tally_drm_ioctl(gpu->fd, DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM, &request);
}

static int i915_open_stream(const struct drm_gpu *gpu, uint64_t config, int exponent)
{
	struct drm_i915_gem_context_param_sseu power = {};
	struct property { uint64_t key, value; } properties[6] = {
		{ DRM_I915_PERF_PROP_SAMPLE_OA, 1 },
		{ DRM_I915_PERF_PROP_OA_METRICS_SET, config },
		{ DRM_I915_PERF_PROP_OA_FORMAT, format_number(tally_drm_format(gpu)) },
	};
	struct drm_i915_perf_open_param request = {
		.flags = I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_FD_NONBLOCK |
			 I915_PERF_FLAG_DISABLED,
		.num_properties = 3,
		.properties_ptr = (uintptr_t)properties,
	};

	if (exponent != NO_TIMER)
		properties[request.num_properties++] =
			(struct property){ DRM_I915_PERF_PROP_OA_EXPONENT, exponent };
	if (gpu->unit) {
		properties[request.num_properties++] =
			(struct property){ PROP_OA_ENGINE_CLASS, I915_ENGINE_CLASS_VIDEO };
		properties[request.num_properties++] = (struct property){ PROP_OA_ENGINE_INSTANCE };
	}
	/* Or i915 would run every context on half of the subslices while the stream is open. */
	if (gpu->chip->generation->i915_halves_subslices) {
		if (get_full_power(gpu, &power))
			return -1;
		properties[request.num_properties++] =
			(struct property){ DRM_I915_PERF_PROP_GLOBAL_SSEU, (uintptr_t)&power };
	}
	if (!gpu->queries)
		return tally_drm_ioctl(gpu->fd, DRM_IOCTL_I915_PERF_OPEN, &request);

	/* A context's handle means something only on the fd that made it. */
	properties[request.num_properties++] =
		(struct property){ DRM_I915_PERF_PROP_CTX_HANDLE, gpu->queries->drm_context };
	return tally_drm_ioctl(gpu->queries->drm_fd, DRM_IOCTL_I915_PERF_OPEN, &request);
}

/* i915 restarts the unit itself after an overflow. */
static int i915_read(int stream, uint8_t *buffer, size_t size, struct oa_sink *sink)
{
	ssize_t got = read(stream, buffer, size);
	struct igt_header header;

	for (ssize_t at = 0; at < got; at += header.size) {
		memcpy(&header, buffer + at, sizeof(header));
		if (header.size < sizeof(header) || header.size > got - at ||
		    (header.type == IGT_SAMPLE &&
		     header.size != sizeof(header) + sink->report_size)) {
			errno = EPROTO;
			return -1;
		}
		if (header.type == IGT_SAMPLE)
			sink->report(sink, buffer + at + sizeof(header));
		else if (header.type == IGT_REPORT_LOST)
			sink->loss(sink, GPUTALLY_LOST_HARDWARE);
		else if (header.type == IGT_BUFFER_LOST)
			sink->loss(sink, GPUTALLY_LOST_OVERFLOW);
	}
	if (!got)
		errno = EAGAIN;
	return got > 0 ? 0 : -1;
}

const struct drm_driver tally_i915_driver = {
	.name = "i915",
	.stream_name = "[i915_perf]",
	.paranoid_sysctl = "dev.i915.perf_stream_paranoid",
	.why_no_unit = "early Meteor Lake needs media C6 switched off in the firmware's settings",
	.context_name = "context",
	.filters_by_context = true,
	.describe = i915_describe,
	.find_unit = i915_find_unit,
	.read_clock = i915_read_clock,
	.add_config = i915_add_config,
	.remove_config = i915_remove_config,
	.open_stream = i915_open_stream,
	.read = i915_read,
};
