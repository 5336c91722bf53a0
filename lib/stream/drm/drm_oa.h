/* SPDX-License-Identifier: MIT */
/* The OA streams of i915 and xe, which serve as leases and as a source of their own. */
#ifndef TALLY_DRM_OA_H
#define TALLY_DRM_OA_H

#include <sys/ioctl.h>
#include <sys/types.h>

#include "gpu/intel.h"
#include "stream/device.h"

/* The same for both drivers. */
#define OA_STREAM_ENABLE	_IO('i', 0)
#define OA_STREAM_DISABLE	_IO('i', 1)

#define UUID_LENGTH	36
#define NO_TIMER	(-1)

/* An open render node. */
struct drm_gpu {
	int fd;
	const struct drm_driver *driver;
	const struct intel_chip *chip;
	unsigned int unit;	/* that streams are opened on; 0 unless it is a media unit */
	const struct gputally_device *device;	/* only while a stream is being opened */
	const struct gputally_stream_options *queries;	/* likewise: its context, or NULL */
};

/* Takes what one read of a stream gave. @cause is GPUTALLY_LOST_*. */
struct oa_sink {
	void (*report)(struct oa_sink *sink, const uint8_t *report);
	void (*loss)(struct oa_sink *sink, uint16_t cause);
	size_t report_size;
};

/* Each fails as a system call does, with -1 and errno. */
struct drm_driver {
	const char *name;
	const char *stream_name;	/* in /proc/PID/fd */
	const char *paranoid_sysctl;
	const char *why_no_unit;	/* when it lacks a media unit that the chip has */
	const char *context_name;	/* what the driver calls a context */
	bool allows_triggers;		/* while a stream is open, batches may trigger reports */
	bool filters_by_context;	/* a stream on a context lacks many periodic reports */

	/* Fills in the topology, and the rate of the register that read_clock() reads. */
	int (*describe)(const struct drm_gpu *gpu, struct gputally_info *info, uint64_t *clock_hz);
	/* Returns the driver's own number for the media unit. Fails with ENXIO if it has none. */
	int (*find_unit)(const struct drm_gpu *gpu);
	int (*read_clock)(const struct drm_gpu *gpu, uint64_t *ticks);
	/* Returns an id. @pairs are offset and value; @counts says how many each list has. */
	int (*add_config)(const struct drm_gpu *gpu, const char *uuid, const uint32_t *pairs,
			  const uint32_t counts[3]);
	void (*remove_config)(const struct drm_gpu *gpu, uint64_t id);
	/* Returns a disabled stream that is close-on-exec and does not block. */
	int (*open_stream)(const struct drm_gpu *gpu, uint64_t config, int exponent);
	/* Reads once, through @buffer. Fails with EAGAIN if there is nothing. */
	int (*read)(int stream, uint8_t *buffer, size_t size, struct oa_sink *sink);
};

extern const struct drm_driver tally_i915_driver, tally_xe_driver;

/* gpu.c */
uint64_t tally_drm_read_mhz(const struct drm_gpu *gpu, const char *pattern);
int tally_drm_open(struct drm_gpu *gpu, const struct gputally_device *device,
		   struct gputally_error *error);
int tally_drm_describe(const struct drm_gpu *gpu, struct gputally_info *info, uint64_t *clock_hz,
		       struct gputally_error *error);
int tally_drm_choose_context(struct drm_gpu *gpu, const struct gputally_stream_options *options,
			     struct gputally_error *error);
int tally_drm_exponent(const struct drm_gpu *gpu, uint64_t timestamp_hz, uint64_t period_ns);
int tally_drm_open_oa(const struct drm_gpu *gpu, const struct gputally_oa_write *writes,
		      size_t count, int exponent, struct gputally_error *error);

static inline enum gputally_format tally_drm_format(const struct drm_gpu *gpu)
{
	return gpu->unit ? MEDIA_FORMAT : gpu->chip->generation->format;
}

static inline uint64_t tally_period_ns(uint64_t timestamp_hz, int exponent)
{
	return (2ULL << exponent) * NSEC_PER_SEC / timestamp_hz;
}

/* stream.c */
int tally_drm_stream_open(const struct gputally_device *device, const struct gputally_set *set,
			  const struct gputally_stream_options *options,
			  struct gputally_stream **stream, struct gputally_error *error);

#endif
