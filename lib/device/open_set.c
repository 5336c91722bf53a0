// SPDX-License-Identifier: MIT
/* From a set to a stream. Apart, so that a program that only reads a ring links no catalog. */
#include <stdlib.h>

#include "amd/amd.h"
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

static int open_amd(const struct gputally_device *device, const struct gputally_set *set,
		    const struct gputally_stream_options *options, struct gputally_config *config,
		    struct gputally_stream **stream, struct gputally_error *error)
{
	struct gputally_info info = { .size = sizeof(info) };
	struct amd_events events;
	bool banked;
	int ret = gputally_device_info(device, &info, error);

	banked = options->mode != GPUTALLY_MODE_GLOBAL &&
		 info.out_modes != 1U << GPUTALLY_MODE_GLOBAL;
	ret = ret ?: tally_amd_choose_events(set, device->target, options->metrics, banked, &events,
					     error);
	if (ret)
		return ret;

	for (struct gputally_amd_event *event = events.list; event < events.list + events.count;
	     event++) {
		if (event->block != GPUTALLY_AMD_SQ && event->block != GPUTALLY_AMD_SQG)
			continue;
		event->stages = options->stages;
		event->cu_mask = options->cu_mask;
	}
	config->type = GPUTALLY_CONFIG_AMD_PMU;
	config->count = events.count;
	config->entries = (uintptr_t)events.list;
	return tally_open_stream(device, config, options, stream, error);
}

int gputally_stream_open(const struct gputally_device *device, const struct gputally_set *set,
			 const struct gputally_stream_options *options,
			 struct gputally_stream **stream, struct gputally_error *error)
{
	struct gputally_config config = { .type = GPUTALLY_CONFIG_INTEL_OA };
	struct gputally_oa_write *writes = NULL;
	struct gputally_stream_options known;
	int ret;

	*stream = NULL;
	ret = tally_copy_options(&known, sizeof(known), options, error) ?:
	      tally_set_check_fit(set, device->target, error);
	if (ret)
		return ret;
	known.size = sizeof(known);
	snprintf(config.label, sizeof(config.label), "%s", gputally_set_get(set, "name"));
	if (tally_is_amd(device->target))
		return open_amd(device, set, &known, &config, stream, error);
	if (known.stages || known.cu_mask)
		return tally_fail(error, ENOTSUP, "only AMD GPUs count by stage or compute unit");
	if (device->is_drm)
		return tally_drm_stream_open(device, set, options, stream, error);
	ret = gputally_set_writes(set, device->target, &writes, error);
	if (ret == -ENODATA)
		ret = writes_after_probe(device, set, options, &writes, error);
	if (ret < 0)
		return ret;

	config.count = ret;
	config.entries = (uintptr_t)writes;
	ret = tally_open_stream(device, &config, options, stream, error);
	free(writes);
	return ret;
}
