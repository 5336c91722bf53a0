// SPDX-License-Identifier: MIT
/* From a set to a stream. Apart, so that a program that only reads a ring links no catalog. */
#include <stdlib.h>

#include "catalog/catalog.h"
#include "device.h"
#include "drm/drm_oa.h"

/* The module reads the fuses only for a stream, so open one that counts nothing. */
static int writes_after_probe(const struct gputally_device *device, const struct gputally_set *set,
			      const struct gputally_stream_options *options,
			      struct gputally_oa_write **writes, struct gputally_error *error)
{
	const struct gputally_config nothing = { .type = GPUTALLY_CONFIG_INTEL_OA };
	struct gputally_stream *probe;
	int ret = gputally_stream_attach(device, options, &probe, error);

	if (ret == -ENOENT)
		ret = tally_open_stream(device, &nothing, options, &probe, error);
	if (ret)
		return ret;
	ret = gputally_set_writes(set, gputally_stream_target(probe), writes, error);
	gputally_stream_close(probe);
	return ret;
}

int gputally_stream_open(const struct gputally_device *device, const struct gputally_set *set,
			 const struct gputally_stream_options *options,
			 struct gputally_stream **stream, struct gputally_error *error)
{
	struct gputally_config config = { .type = GPUTALLY_CONFIG_INTEL_OA };
	struct gputally_oa_write *writes = NULL;
	int ret;

	*stream = NULL;
	ret = tally_set_check_fit(set, device->target, error);
	if (ret)
		return ret;
	if (device->is_drm)
		return tally_drm_stream_open(device, set, options, stream, error);
	ret = gputally_set_writes(set, device->target, &writes, error);
	if (ret == -ENODATA)
		ret = writes_after_probe(device, set, options, &writes, error);
	if (ret < 0)
		return ret;

	config.count = ret;
	config.entries = (uintptr_t)writes;
	snprintf(config.label, sizeof(config.label), "%s", gputally_set_get(set, "name"));
	ret = tally_open_stream(device, &config, options, stream, error);
	free(writes);
	return ret;
}
