// SPDX-License-Identifier: MIT
/* xe's side of an OA stream, which it calls an observation stream. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "drm_oa.h"
#include "xe_abi.h"

/* Returns the answer, to free(), padded with zeros to at least @least bytes; or NULL. */
static void *query(const struct drm_gpu *gpu, uint32_t what, size_t least, size_t *size)
{
	struct xe_query request = { .query = what };
	void *answer;

	if (tally_drm_ioctl(gpu->fd, XE_IOCTL_QUERY, &request))
		return NULL;
	*size = request.size;
	answer = calloc(1, request.size + least);
	request.data = (uintptr_t)answer;
	if (answer && tally_drm_ioctl(gpu->fd, XE_IOCTL_QUERY, &request)) {
		free(answer);
		return NULL;
	}
	return answer;
}

static void parse_masks(const uint8_t *answer, size_t size, struct gputally_info *info)
{
	struct gputally_topology *topology = &info->out_topology;
	uint64_t eus = 0;
	struct xe_mask header;

	for (size_t at = 0; at + sizeof(header) <= size; at += header.size) {
		uint64_t mask = 0;

		memcpy(&header, answer + at, sizeof(header));
		at += sizeof(header);
		if (header.gt || header.size > size - at)
			continue;
		memcpy(&mask, answer + at, header.size < sizeof(mask) ? header.size : sizeof(mask));
		if (header.type == XE_MASK_GEOMETRY_DSS || header.type == XE_MASK_COMPUTE_DSS)
			topology->subslice_mask |= mask;
		else if (header.type == XE_MASK_EUS || header.type == XE_MASK_SIMD16_EUS)
			eus = mask;
		else if (header.type == XE_MASK_L3_BANKS)
			info->out_l3_bank_mask = mask;
	}
	topology->slice_mask = 1;
	topology->core_count =
		__builtin_popcountll(topology->subslice_mask) * __builtin_popcountll(eus);
}

/* A bit for each compute engine of the first GT; 0 if xe does not say. */
static uint64_t compute_engines(const struct drm_gpu *gpu)
{
	size_t size;
	struct xe_engines *list = query(gpu, XE_QUERY_ENGINES, sizeof(*list), &size);
	uint64_t mask = 0;

	for (size_t i = 0; list && i < list->count && i < size / sizeof(*list->engines); i++)
		if (list->engines[i].engine_class == XE_CLASS_COMPUTE && !list->engines[i].gt)
			mask |= 1ULL << list->engines[i].instance % 64;
	free(list);
	return mask;
}

static uint64_t read_mhz(const struct drm_gpu *gpu, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "tile0/gt%d/freq0/%s", gpu->unit ? XE_MEDIA_GT : 0, name);
	return tally_drm_read_mhz(gpu, path);
}

/* A media unit gets the main unit's rate, as in i915 and in Intel's own library. */
static int xe_describe(const struct drm_gpu *gpu, struct gputally_info *info, uint64_t *clock_hz)
{
	size_t size;
	struct xe_gt_list *gts = query(gpu, XE_QUERY_GT_LIST, sizeof(*gts), &size);
	struct xe_oa_units *units =
		gts ? query(gpu, XE_QUERY_OA_UNITS, sizeof(*units), &size) : NULL;
	uint8_t *masks = units ? query(gpu, XE_QUERY_GT_TOPOLOGY, 1, &size) : NULL;
	int ret = masks ? 0 : -1;

	if (masks) {
		*clock_hz = gts->reference_clock;
		parse_masks(masks, size, info);
		info->out_topology.timestamp_hz = units->first.timestamp_hz;
		info->out_topology.min_hz = read_mhz(gpu, "rpn_freq");
		info->out_topology.max_hz = read_mhz(gpu, "rp0_freq");
	}
	if (gpu->chip->generation->geometry_pipes_per_slice)
		info->out_compute_engine_mask = compute_engines(gpu);
	else
		info->out_l3_bank_mask = 0;	/* as from the module */
	free(masks);
	free(units);
	free(gts);
	return ret;
}

/* xe lists the media units in our order. Before it knew of SAG, it had only the first, as "OAM". */
static int xe_find_unit(const struct drm_gpu *gpu)
{
	size_t size, at = offsetof(struct xe_oa_units, first);
	char *answer = query(gpu, XE_QUERY_OA_UNITS, 0, &size);
	unsigned int media_units = 0;
	struct xe_oa_unit unit;

	if (!answer)
		return -1;
	while (media_units < gpu->unit && at + sizeof(unit) <= size) {
		memcpy(&unit, answer + at, sizeof(unit));
		media_units += unit.type == XE_UNIT_OAM || unit.type == XE_UNIT_SAG;
		at += sizeof(unit) + unit.engine_count * sizeof(uint64_t);
	}
	free(answer);
	errno = ENXIO;
	return media_units && media_units == gpu->unit ? (int)unit.id : -1;
}

static int xe_read_clock(const struct drm_gpu *gpu, uint64_t *ticks)
{
	struct xe_engine_cycles cycles = {
		.engine_class = gpu->unit ? XE_CLASS_VIDEO_DECODE : 0,
		.gt = gpu->unit ? XE_MEDIA_GT : 0,
		.clock_id = CLOCK_MONOTONIC,
	};
	struct xe_query request = {
		.query = XE_QUERY_ENGINE_CYCLES,
		.size = sizeof(cycles),
		.data = (uintptr_t)&cycles,
	};
	int ret = tally_drm_ioctl(gpu->fd, XE_IOCTL_QUERY, &request);

	*ticks = cycles.cycles;
	return ret;
}

static int observe(int fd, uint64_t operation, const void *parameter)
{
	struct xe_observation request = {
		.operation = operation,
		.parameter = (uintptr_t)parameter,
	};

	return tally_drm_ioctl(fd, XE_IOCTL_OBSERVATION, &request);
}

static int xe_add_config(const struct drm_gpu *gpu, const char *uuid, const uint32_t *pairs,
			 const uint32_t counts[3])
{
	struct xe_oa_config config = {
		.count = counts[0] + counts[1] + counts[2],
		.pairs = (uintptr_t)pairs,
	};

	memcpy(config.uuid, uuid, sizeof(config.uuid));
	return observe(gpu->fd, XE_OA_ADD_CONFIG, &config);
}

static void xe_remove_config(const struct drm_gpu *gpu, uint64_t id)
{
	observe(gpu->fd, XE_OA_REMOVE_CONFIG, &id);
}

static int xe_open_stream(const struct drm_gpu *gpu, uint64_t config, int exponent)
{
	enum gputally_format format = tally_drm_format(gpu);
	uint64_t format_word = format == MEDIA_FORMAT ? XE_FORMAT_MPEC8U32 :
			       format == GPUTALLY_FORMAT_PEC64U64 ? XE_FORMAT_PEC64U64 :
								    XE_FORMAT_OAG_256;
	struct xe_property chain[7] = {
		{ .key = XE_OA_SAMPLE, .value = 1 },
		{ .key = XE_OA_METRIC_SET, .value = config },
		{ .key = XE_OA_FORMAT, .value = format_word },
		{ .key = XE_OA_DISABLED, .value = 1 },
	};
	size_t count = 4;
	int stream;

	if (exponent != NO_TIMER)
		chain[count++] = (struct xe_property){ .key = XE_OA_EXPONENT, .value = exponent };
	if (gpu->unit)
		chain[count++] =
			(struct xe_property){ .key = XE_OA_UNIT, .value = xe_find_unit(gpu) };
	if (gpu->queries) {
		int32_t queue = (int32_t)gpu->queries->drm_context;

		/* xe would take these numbers, which no queue has, for a stream without a queue. */
		if (queue <= 0) {
			errno = ENOENT;
			return -1;
		}
		chain[count++] = (struct xe_property){ .key = XE_OA_EXEC_QUEUE, .value = queue };
	}
	for (size_t i = 1; i < count; i++)
		chain[i - 1].next = (uintptr_t)&chain[i];
	/* A queue's number means something only on the fd that made it. */
	stream = observe(gpu->queries ? gpu->queries->drm_fd : gpu->fd, XE_OA_STREAM_OPEN, chain);
	/* xe has no flag for either. */
	if (stream >= 0) {
		fcntl(stream, F_SETFD, FD_CLOEXEC);
		fcntl(stream, F_SETFL, O_NONBLOCK);
	}
	return stream;
}

static int take_status(int stream, struct oa_sink *sink)
{
	struct xe_oa_status status = {};

	if (tally_drm_ioctl(stream, XE_IOCTL_STREAM_STATUS, &status))
		return -1;
	if (status.status & XE_STATUS_REPORT_LOST)
		sink->loss(sink, GPUTALLY_LOST_HARDWARE);
	if (!(status.status & XE_STATUS_BUFFER_OVERFLOW))
		return 0;

	/* xe carries on, in a buffer whose unread reports are being overwritten. */
	if (ioctl(stream, OA_STREAM_DISABLE, 0) || ioctl(stream, OA_STREAM_ENABLE, 0))
		return -1;
	sink->loss(sink, GPUTALLY_LOST_OVERFLOW);
	return 0;
}

static int xe_read(int stream, uint8_t *buffer, size_t size, struct oa_sink *sink)
{
	ssize_t got = read(stream, buffer, size);

	if (got < 0)
		return errno == EIO ? take_status(stream, sink) : -1;
	if (!got || got % sink->report_size) {
		errno = got ? EPROTO : EAGAIN;
		return -1;
	}
	for (size_t at = 0; at < (size_t)got; at += sink->report_size)
		sink->report(sink, buffer + at);
	return 0;
}

const struct drm_driver tally_xe_driver = {
	.name = "xe",
	.stream_name = "[xe_oa]",
	.paranoid_sysctl = "dev.xe.observation_paranoid",
	.why_no_unit = "the xe of Linux 6.12 knows only the first, so this needs a newer kernel",
	.context_name = "exec queue",
	.allows_triggers = true,
	.describe = xe_describe,
	.find_unit = xe_find_unit,
	.read_clock = xe_read_clock,
	.add_config = xe_add_config,
	.remove_config = xe_remove_config,
	.open_stream = xe_open_stream,
	.read = xe_read,
};
