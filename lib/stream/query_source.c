// SPDX-License-Identifier: MIT
/* The stream that pools stand on: which GPUs can have one, and what it must remember. */
#include <unistd.h>

#include "drm/drm_oa.h"
#include "gpu/amd.h"
#include "gpu/format.h"
#include "query_source.h"
#include "stream.h"

/* The timer only has to outrun the counters' wraps, which leaves the ring to context switches. */
#define DEFAULT_PERIOD_NS	(100 * NSEC_PER_MSEC)
/* A DRM driver hands a report over only after the next, so a result can wait for the timer. */
#define DRIVER_PERIOD_NS	(10 * NSEC_PER_MSEC)
/* The ring holds about as many reports as a pool remembers. */
#define RING_BYTES_PER_256	(8 << 20)

/* With only the polled mode, there are no reports of context switches. */
static bool module_can_only_poll(const struct gputally_device *device)
{
	struct gputally_info info = { .size = sizeof(info) };

	return !device->is_drm && !gputally_device_info(device, &info, NULL) &&
	       info.out_modes == 1U << GPUTALLY_MODE_POLLED;
}

/* Also fills in the defaults. */
int tally_source_check(const struct gputally_device *device,
		       struct gputally_stream_options *options, struct gputally_error *error)
{
	const struct intel_chip *chip =
		tally_intel_chip_named(gputally_target_get(device->target, "chip"));

	if (!(options->flags & GPUTALLY_STREAM_QUERIES))
		return 0;
	if (device->is_drm && !chip)
		return tally_fail(error, EOPNOTSUPP, "queries of metrics need the module");
	if (options->mode)
		return tally_fail(error, EINVAL, "a stream for queries has no mode to choose");
	if (!chip)
		return 0;
	if (!chip->generation->id.context_valid)
		return tally_fail(error, ENOTSUP,
				  "Haswell's reports name no context, so a query could not tell its own work from others': use spans");
	if (module_can_only_poll(device))
		return tally_fail(error, ENOTSUP,
				  "the module can only poll a %s beside %s, and so sees no context switch: use gputally_device_open_drm()",
				  chip->name, gputally_target_get(device->target, "driver"));
	if (!options->period_ns)
		options->period_ns = device->is_drm ? DRIVER_PERIOD_NS : DEFAULT_PERIOD_NS;
	if (!options->ring_size)
		options->ring_size = tally_format(chip->generation->format)->report_size / 256 *
				     RING_BYTES_PER_256;
	return 0;
}

static int init_intel(const struct gputally_device *device, struct gputally_stream *stream,
		      struct gputally_error *error)
{
	struct gputally_info info = {};
	struct drm_gpu gpu;
	int ret = tally_drm_open(&gpu, device, error);

	if (ret)
		return ret;
	stream->has_triggers = tally_has_trigger_register(device) && gpu.driver->allows_triggers;
	ret = tally_drm_describe(&gpu, &info, &stream->query_clock_hz, error);
	close(gpu.fd);
	return ret;
}

/* Closes the stream on failure. */
int tally_source_init(const struct gputally_device *device, const struct gputally_set *set,
		      struct gputally_stream **stream, struct gputally_error *error)
{
	int ret;

	(*stream)->query_set = set;
	if (tally_is_amd(device->target))
		ret = tally_amdgpu_clock(device, &(*stream)->query_clock_hz, error) ?:
		      tally_amdgpu_firmware(device, (*stream)->query_firmware, error);
	else
		ret = init_intel(device, *stream, error);
	if (ret) {
		gputally_stream_close(*stream);
		*stream = NULL;
	}
	return ret;
}
