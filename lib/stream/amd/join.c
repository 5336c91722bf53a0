// SPDX-License-Identifier: MIT
/* Joining a capture of either source that counts all the events which a request needs, and more. */
#include "gpu/target.h"
#include "source.h"

static bool is_same(const struct gputally_amd_event *a, const struct gputally_amd_event *b)
{
	return a->block == b->block && a->event == b->event && a->instance == b->instance;
}

/* An event that adds up the counter before it must have that same counter before it. */
static bool is_counted(const struct amd_events *counted, const struct amd_events *needed,
		       size_t index)
{
	for (size_t i = 0; i < counted->count; i++)
		if (is_same(&counted->list[i], &needed->list[index]) &&
		    (!needed->follows[index] ||
		     (i && is_same(&counted->list[i - 1], &needed->list[index - 1]))))
			return true;
	return false;
}

/* Whether SQ's counts in a capture with the target @theirs are limited as @options ask. */
static bool has_same_masks(const struct gputally_target *theirs,
			   const struct gputally_stream_options *options)
{
	int64_t stages = 0, cu_mask = 0;

	tally_target_number(theirs, "stages", &stages);
	tally_target_number(theirs, "cu_mask", &cu_mask);
	return stages == options->stages && cu_mask == options->cu_mask;
}

static bool serves(const struct gputally_stream *stream, const struct amd_events *needed,
		   const struct gputally_stream_options *options)
{
	struct amd_gpu theirs;

	if (tally_amd_read_target(stream->target, &theirs, NULL) ||
	    (options->period_ns && options->period_ns != gputally_stream_period_ns(stream)))
		return false;
	for (size_t i = 0; i < needed->count; i++) {
		if (!is_counted(&theirs.events, needed, i))
			return false;
		if (amd_has_stages(tally_amd_block(theirs.generation, needed->list[i].block)) &&
		    !has_same_masks(stream->target, options))
			return false;
	}
	return true;
}

/* The named metrics' own events will do. Without names, it takes all those of @config. */
static int list_needs(const struct gputally_device *device, const struct gputally_set *set,
		      const struct gputally_config *config,
		      const struct gputally_stream_options *options, struct amd_events *needed,
		      struct gputally_error *error)
{
	if (options->metrics)
		return tally_amd_choose_events(set, device->target, options->metrics,
					       AMD_ADD_NOTHING, needed, error);
	*needed = (struct amd_events){ config->count };
	memcpy(needed->list, (const void *)(uintptr_t)config->entries,
	       config->count * sizeof(*needed->list));
	return 0;
}

/* For a request that has found the GPU taken. With the module, a failure leaves @error as it is. */
int tally_amd_join(const struct gputally_device *device, const struct gputally_set *set,
		   const struct gputally_config *config,
		   const struct gputally_stream_options *options, struct gputally_stream **stream,
		   struct gputally_error *error)
{
	struct gputally_call refusal = { .out_refusal = GPUTALLY_REFUSED_OTHER_CONFIG };
	struct amd_events needed;
	pid_t owner = 0;
	int ret = list_needs(device, set, config, options, &needed, error);

	if (ret)
		return ret;
	if (device->is_drm)
		ret = tally_amd_follow(device, stream, &owner, error);
	else if (gputally_stream_attach(device, options, stream, NULL))
		ret = -EBUSY;
	if (ret == -ENOENT)
		return tally_fail(error, EBUSY,
				  "another capture is just beginning or ending: try again");
	if (ret || serves(*stream, &needed, options))
		return ret;

	gputally_stream_close(*stream);
	*stream = NULL;
	if (!device->is_drm)
		return -EBUSY;
	refusal.out_detail = owner;
	return tally_explain_refusal(device->target, &refusal, NULL, EBUSY, error);
}
