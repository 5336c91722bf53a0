// SPDX-License-Identifier: MIT
/* From a set to a stream. Apart, so that a program that only reads a ring links no catalog. */
#include <stdlib.h>
#include <sys/ioctl.h>

#include "catalog/catalog.h"
#include "device.h"
#include "gpu/amd.h"
#include "gpu/intel.h"
#include "gpu/target.h"
#include "query_source.h"
#include "stream.h"
#include "stream/amd/source.h"
#include "stream/drm/drm_oa.h"

/* The module reads the fuses only for a stream, so open one that counts nothing. */
static int open_probe(const struct gputally_device *device,
		      const struct gputally_stream_options *options, struct gputally_stream **probe,
		      struct gputally_error *error)
{
	const struct gputally_config nothing = { GPUTALLY_CONFIG_INTEL_OA, .unit = options->unit };
	int ret = gputally_stream_attach(device, options, probe, error);

	return ret == -ENOENT ? tally_open_stream(device, &nothing, options, probe, error) : ret;
}

/* Returns their number. @fd is the node or a stream. */
static int amd_entries(int fd, const struct gputally_target *target, const struct gputally_set *set,
		       const struct gputally_stream_options *options,
		       struct gputally_amd_event **entries, struct gputally_error *error)
{
	struct gputally_info info = { .size = sizeof(info) };
	bool global = options->mode == GPUTALLY_MODE_GLOBAL;
	int count;

	if (!(options->flags & GPUTALLY_STREAM_QUERIES) &&
	    !ioctl(fd, GPUTALLY_IOCTL_GET_INFO, &info))
		global |= info.out_readers ? info.out_mode == GPUTALLY_MODE_GLOBAL :
					     info.out_modes == 1U << GPUTALLY_MODE_GLOBAL;
	count = tally_amd_event_array(set, target, options->metrics,
				      global ? AMD_ADD_GLOBAL : AMD_ADD_ANY, entries, error);

	for (int i = 0; i < count; i++) {
		struct gputally_amd_event *event = *entries + i;

		if (event->block != GPUTALLY_AMD_SQ && event->block != GPUTALLY_AMD_SQG)
			continue;
		event->stages = options->stages;
		event->cu_mask = options->cu_mask;
	}
	return count;
}

/* Free @config's entries afterwards. A @set of NULL counts nothing. */
static int make_config(int fd, const struct gputally_target *target, const struct gputally_set *set,
		       const struct gputally_stream_options *options,
		       struct gputally_config *config, struct gputally_error *error)
{
	struct gputally_amd_event *events = NULL;
	struct gputally_oa_write *writes = NULL;
	int count = set ? tally_set_check_fit(set, target, error) : 0;

	config->type = tally_is_amd(target) ? GPUTALLY_CONFIG_AMD_PMU : GPUTALLY_CONFIG_INTEL_OA;
	config->unit = set ? tally_set_unit(set, target) : tally_intel_unit_of_target(target);
	if (count || !set)
		return count;
	snprintf(config->label, sizeof(config->label), "%s", gputally_set_get(set, "name"));
	count = tally_is_amd(target) ? amd_entries(fd, target, set, options, &events, error) :
				       gputally_set_writes(set, target, &writes, error);
	if (count < 0)
		return count;
	config->count = count;
	config->entries = events ? (uintptr_t)events : (uintptr_t)writes;
	return 0;
}

static int read_options(struct gputally_stream_options *known,
			const struct gputally_stream_options *options,
			const struct gputally_target *target, struct gputally_error *error)
{
	int ret = tally_copy_options(known, sizeof(*known), options, error);

	known->size = sizeof(*known);
	if (!ret && (known->stages || known->cu_mask) && !tally_is_amd(target))
		return tally_fail(error, ENOTSUP, "only AMD GPUs count by stage or compute unit");
	return ret;
}

static int choose_unit(const struct gputally_set *set, const struct gputally_target *target,
		       struct gputally_stream_options *options, struct gputally_error *error)
{
	options->unit = tally_set_unit(set, target);
	if (options->unit && (options->flags & GPUTALLY_STREAM_QUERIES))
		return tally_fail(error, ENOTSUP, "the media units have no queries: use spans");
	if (options->unit && (options->flags & GPUTALLY_STREAM_BACKGROUND))
		return tally_fail(error, ENOTSUP, "the media units have no background streams");
	return 0;
}

static int open_in_module(const struct gputally_device *device, const struct gputally_set *set,
			  const struct gputally_stream_options *options,
			  struct gputally_stream **stream, struct gputally_error *error)
{
	struct gputally_config config = {};
	struct gputally_stream *probe;
	int ret = make_config(device->fd, device->target, set, options, &config, error);

	if (ret == -ENODATA) {
		ret = open_probe(device, options, &probe, error) ?:
		      make_config(probe->fd, probe->target, set, options, &config, error);
		gputally_stream_close(probe);
	}
	ret = ret ?: tally_open_stream(device, &config, options, stream, error);
	free((void *)(uintptr_t)config.entries);
	return ret;
}

/* Begins a capture on an AMD GPU that amdgpu drives, or joins one that counts enough. */
static int open_beside_amdgpu(const struct gputally_device *device, const struct gputally_set *set,
			      const struct gputally_stream_options *options,
			      struct gputally_stream **stream, struct gputally_error *error)
{
	struct amd_surroundings *surroundings = NULL;
	struct gputally_config config = {};
	int ret = make_config(device->fd, device->target, set, options, &config, error);

	if (!ret) {
		surroundings = tally_amd_surroundings(device);
		ret = surroundings ? 0 : tally_no_memory(error);
	}
	if (!ret && device->is_drm)
		ret = tally_amd_sampler_open(device, &config, options, stream, error);
	else if (!ret)
		ret = tally_open_stream(device, &config, options, stream, error);

	if (!ret)
		(*stream)->surroundings = surroundings;
	else
		free(surroundings);
	if (ret == (device->is_drm ? -EADDRINUSE : -EBUSY))
		ret = tally_amd_join(device, set, &config, options, stream, error);
	free((void *)(uintptr_t)config.entries);
	return ret;
}

/* Queries and background streams leave the window and the power level alone. */
static bool samples_beside_amdgpu(const struct gputally_device *device,
				  const struct gputally_stream_options *options)
{
	return tally_is_amd(device->target) &&
	       (device->is_drm || (options->mode != GPUTALLY_MODE_OWNER &&
				   !(options->flags & ~(uint64_t)GPUTALLY_STREAM_FORCE)));
}

int gputally_stream_open(const struct gputally_device *device, const struct gputally_set *set,
			 const struct gputally_stream_options *options,
			 struct gputally_stream **stream, struct gputally_error *error)
{
	struct gputally_stream_options known;
	int ret;

	*stream = NULL;
	if (!set)
		return tally_fail_null(error, "set");
	ret = read_options(&known, options, device->target, error) ?:
	      choose_unit(set, device->target, &known, error) ?:
	      tally_source_check(device, &known, error);
	if (!ret && samples_beside_amdgpu(device, &known))
		return open_beside_amdgpu(device, set, &known, stream, error);
	if (!ret && device->is_drm)
		ret = tally_set_check_fit(set, device->target, error) ?:
		      tally_drm_stream_open(device, set, &known, stream, error);
	else if (!ret)
		ret = open_in_module(device, set, &known, stream, error);
	if (!ret && (known.flags & GPUTALLY_STREAM_QUERIES))
		ret = tally_source_init(device, set, stream, error);
	return ret;
}

int gputally_stream_configure(struct gputally_stream *stream, const struct gputally_set *set,
			      const struct gputally_stream_options *options,
			      struct gputally_error *error)
{
	struct gputally_stream_options known;
	struct gputally_config config = {};
	int ret;

	if (!stream->ops->configure)
		return tally_fail(error, EOPNOTSUPP,
				  "a DRM driver's stream keeps its set: open a new one");
	ret = read_options(&known, options, stream->target, error) ?:
	      make_config(stream->fd, stream->target, set, &known, &config, error);
	config.period_ns = known.period_ns;
	ret = ret ?: stream->ops->configure(stream, &config, error);
	free((void *)(uintptr_t)config.entries);
	/* A stream that runs on may now have events that need the counting window. */
	return ret ?: tally_amd_after_configure(stream, error);
}
