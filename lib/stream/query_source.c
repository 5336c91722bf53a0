// SPDX-License-Identifier: MIT
/* The stream that pools stand on: which GPUs can have one, and what it must remember. */
#include "device.h"
#include "gpu/amd.h"
#include "gpu/intel.h"
#include "query_source.h"
#include "stream.h"

/* The timer only has to outrun the counters' wraps, which leaves the ring to context switches. */
#define DEFAULT_PERIOD_NS	(100 * NSEC_PER_MSEC)
#define DEFAULT_RING_SIZE	(8 << 20)

/* Also fills in the defaults. */
int tally_source_check(const struct gputally_device *device,
		       struct gputally_stream_options *options, struct gputally_error *error)
{
	const struct intel_chip *chip =
		tally_intel_chip_named(gputally_target_get(device->target, "chip"));

	if (!(options->flags & GPUTALLY_STREAM_QUERIES))
		return 0;
	if (device->is_drm)
		return tally_fail(error, EOPNOTSUPP, "queries of metrics need the module");
	if (options->mode)
		return tally_fail(error, EINVAL, "a stream for queries has no mode to choose");
	if (!chip)
		return 0;
	if (!chip->generation->id.context_valid)
		return tally_fail(error, ENOTSUP,
				  "Haswell's reports name no context, so a query could not tell its own work from others': use spans");
	if (!chip->generation->has_metric_queries)
		return tally_fail(error, ENOTSUP,
				  "queries of metrics are supported from Gen8 to Gen12, not on %s: use spans",
				  chip->generation->family);
	options->period_ns = options->period_ns ?: DEFAULT_PERIOD_NS;
	options->ring_size = options->ring_size ?: DEFAULT_RING_SIZE;
	return 0;
}

/* Closes the stream on failure. */
int tally_source_init(const struct gputally_device *device, const struct gputally_set *set,
		      struct gputally_stream **stream, struct gputally_error *error)
{
	int ret = 0;

	(*stream)->query_set = set;
	if (tally_is_amd(device->target))
		ret = tally_amdgpu_clock(device, &(*stream)->query_clock_hz, error) ?:
		      tally_amdgpu_firmware(device, (*stream)->query_firmware, error);
	if (ret) {
		gputally_stream_close(*stream);
		*stream = NULL;
	}
	return ret;
}
