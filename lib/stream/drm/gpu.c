// SPDX-License-Identifier: MIT
/* Opening an OA stream, as far as that is the same under i915 and xe. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

#include "drm_oa.h"
#include "gpu/format.h"

/* The module's, so that a lease and the capture under it agree on the period. */
#define DEFAULT_PERIOD_NS	1000000
#define MIN_PERIOD_NS		5000

#define DRM_MAJOR		226

#define GEN7_OAREPORTTRIG1	0x2740
#define GEN12_OAG_OAREPORTTRIG1	0xd920
#define EU_PERF_CNTL0		0xe458

/* In Hz, or 0 if the driver does not say. */
uint64_t tally_drm_read_mhz(const struct drm_gpu *gpu, const char *pattern)
{
	char path[PATH_MAX], word[GPUTALLY_NAME_SIZE] = "";

	if (tally_find_in_sysfs(gpu->device, pattern, path))
		tally_read_word(path, word);
	return strtoull(word, NULL, 10) * 1000000;
}

/* Close gpu->fd when done. */
int tally_drm_open(struct drm_gpu *gpu, const struct gputally_device *device,
		   struct gputally_error *error)
{
	char path[PATH_MAX], driver[GPUTALLY_NAME_SIZE];
	const char *chip = gputally_target_get(device->target, "chip");

	/* Afresh, because the driver may have changed since the device was opened. */
	snprintf(path, sizeof(path), "%s/device/driver", device->sysfs);
	tally_read_word(path, driver);
	*gpu = (struct drm_gpu){
		.fd = -1,
		.driver = strcmp(driver, "xe") != 0 ? &tally_i915_driver : &tally_xe_driver,
		.chip = tally_intel_chip_named(chip),
		.device = device,
	};
	if (!gpu->chip)
		return tally_fail(error, ENOTSUP, "a %s needs a newer libgputally", chip);
	if (!*driver)
		return tally_fail(error, ENODEV, "no driver is bound to the GPU any more");
	if (strcmp(driver, gpu->driver->name) != 0)
		return tally_fail(error, ENODEV, "the GPU has no render node of i915 or xe");
	gpu->fd = tally_open_render_node(device, error);
	return gpu->fd < 0 ? gpu->fd : 0;
}

int tally_drm_describe(const struct drm_gpu *gpu, struct gputally_info *info, uint64_t *clock_hz,
		       struct gputally_error *error)
{
	if (gpu->driver->describe(gpu, info, clock_hz))
		return tally_fail_errno(error, "asking %s for the GPU's clocks and topology",
					gpu->driver->name);
	if (!info->out_topology.core_count || !*clock_hz ||
	    info->out_topology.timestamp_hz < *clock_hz ||
	    info->out_topology.timestamp_hz > UINT32_MAX)
		return tally_fail(error, EIO, "%s reports no EU, or no usable clock",
				  gpu->driver->name);
	/* As from the module, which cannot read the main GT's fuses under a media unit's lease. */
	if (gpu->unit) {
		const struct gputally_topology *all = &info->out_topology;

		info->out_topology =
			(struct gputally_topology){ all->timestamp_hz, all->min_hz, all->max_hz };
		info->out_l3_bank_mask = 0;
		info->out_compute_engine_mask = 0;
	}
	info->out_unit = gpu->unit;
	return 0;
}

static bool is_node_of(const struct gputally_device *device, int fd)
{
	char path[PATH_MAX], address[GPUTALLY_NAME_SIZE];
	struct stat node;

	if (fstat(fd, &node) || !S_ISCHR(node.st_mode) || major(node.st_rdev) != DRM_MAJOR)
		return false;
	snprintf(path, sizeof(path), "/sys/dev/char/%d:%u/device", DRM_MAJOR, minor(node.st_rdev));
	tally_read_word(path, address);
	return !strcmp(address, gputally_target_get(device->target, "pci_address"));
}

/*
 * Makes the next stream one for the context of @options. The driver then keeps that context's id
 * fixed, and from Gen12 enables its own counters (OAR) and loads the flex registers in it.
 */
int tally_drm_choose_context(struct drm_gpu *gpu, const struct gputally_stream_options *options,
			     struct gputally_error *error)
{
	if (!is_node_of(gpu->device, options->drm_fd))
		return tally_fail(error, EBADF, "drm_fd %d is not a DRM node of this GPU",
				  options->drm_fd);
	gpu->queries = options;
	return 0;
}

/* Rounds down, within the limits of the module's. */
int tally_drm_exponent(const struct drm_gpu *gpu, uint64_t timestamp_hz, uint64_t period_ns)
{
	uint64_t limit = tally_format(tally_drm_format(gpu))->safe_gap_ns ?: NSEC_PER_SEC;
	uint64_t wanted = period_ns ?: DEFAULT_PERIOD_NS;
	int exponent = 0;

	while (tally_period_ns(timestamp_hz, exponent) < MIN_PERIOD_NS ||
	       tally_period_ns(timestamp_hz, exponent + 1) <= (wanted < limit ? wanted : limit))
		exponent++;
	return exponent;
}

/* i915 takes a flex register's first value for the contexts, where we mean its last. */
static bool is_overwritten(const struct gputally_oa_write *write,
			   const struct gputally_oa_write *end)
{
	for (const struct gputally_oa_write *later = write + 1; later < end; later++)
		if (write->list == GPUTALLY_OA_FLEX && later->offset == write->offset)
			return true;
	return false;
}

static int add_config(const struct drm_gpu *gpu, const struct gputally_oa_write *writes,
		      size_t count)
{
	uint32_t *pairs = calloc(2 * count, sizeof(*pairs)), *next = pairs, counts[3] = {};
	char uuid[UUID_LENGTH + 1];
	struct timespec now;
	int id;

	if (!pairs)
		return -1;
	for (uint32_t list = 0; list < ARRAY_SIZE(counts); list++) {
		for (size_t i = 0; i < count; i++) {
			if (writes[i].list != list || is_overwritten(&writes[i], writes + count))
				continue;
			*next++ = writes[i].offset;
			*next++ = writes[i].value;
			counts[list]++;
		}
	}

	/* The drivers refuse a UUID that they have, such as one left by a killed process. */
	clock_gettime(CLOCK_MONOTONIC, &now);
	snprintf(uuid, sizeof(uuid), "%08x-7a11-4000-8000-%04x%08x", (uint32_t)gettid(),
		 (uint16_t)now.tv_sec, (uint32_t)now.tv_nsec);
	id = gpu->driver->add_config(gpu, uuid, pairs, counts);
	free(pairs);
	return id;
}

static int explain(const struct drm_driver *driver, const char *what, struct gputally_error *error)
{
	if (errno == EBUSY)
		return tally_fail(error, EBUSY,
				  "another program has the OA unit open through %s: stop it first (\"ls -l /proc/*/fd\" shows it as %s, and \"gputally list\" the module's captures)",
				  driver == &tally_i915_driver ? "i915-perf" : driver->name,
				  driver->stream_name);
	if (errno == EACCES)
		return tally_fail(error, EACCES,
				  "%s's OA stream needs CAP_PERFMON: run as root, or set the sysctl %s to 0%s",
				  driver->name, driver->paranoid_sysctl,
				  driver == &tally_i915_driver ? "" :
				  ". A newer xe follows kernel.perf_event_paranoid too, and a security module's policy for perf");
	return tally_fail_errno(error, "%s refused %s", driver->name, what);
}

static int explain_context(const struct drm_gpu *gpu, struct gputally_error *error)
{
	const char *name = gpu->driver->context_name;
	uint32_t id = gpu->queries->drm_context;

	if (errno == ENOENT)
		return tally_fail(error, ENOENT, "drm_fd %d has no %s %u", gpu->queries->drm_fd,
				  name, id);
	if (errno == EOPNOTSUPP)
		return tally_fail(error, ENOTSUP, "%s %u runs on several engines at once", name,
				  id);
	if (errno != ENODEV && errno != EINVAL)
		return explain(gpu->driver, "an OA stream", error);
	return tally_fail(error, ENOTSUP,
			  "%s counts only for the render engine%s, and %s %u is for another",
			  gpu->driver->name,
			  gpu->driver->allows_triggers ? " and the compute engines" : "", name, id);
}

/* The drivers want at least one register, so this clears one that Intel's sets clear anyway. */
static struct gputally_oa_write least_write(const struct drm_gpu *gpu)
{
	const struct intel_generation *generation = gpu->chip->generation;

	if (gpu->unit)
		return (struct gputally_oa_write){ GPUTALLY_OA_BOOLEAN,
						   tally_intel_unit_selectors(gpu->unit) };
	if (generation->format == GPUTALLY_FORMAT_PEC64U64)
		return (struct gputally_oa_write){ GPUTALLY_OA_FLEX, EU_PERF_CNTL0 };
	return (struct gputally_oa_write){
		GPUTALLY_OA_BOOLEAN,
		generation->has_oag ? GEN12_OAG_OAREPORTTRIG1 : GEN7_OAREPORTTRIG1,
	};
}

/* Returns the fd of a disabled stream. @exponent may be NO_TIMER. */
int tally_drm_open_oa(const struct drm_gpu *gpu, const struct gputally_oa_write *writes,
		      size_t count, int exponent, struct gputally_error *error)
{
	const struct gputally_oa_write least = least_write(gpu);
	int id, stream;

	if (gpu->unit && gpu->driver->find_unit(gpu) < 0)
		return errno != ENXIO ? explain(gpu->driver, "to list its OA units", error) :
		       tally_fail(error, ENOTSUP, "%s offers no stream of the media unit %s: %s",
				  gpu->driver->name, tally_intel_unit_name(gpu->chip, gpu->unit),
				  gpu->driver->why_no_unit);
	id = count ? add_config(gpu, writes, count) : add_config(gpu, &least, 1);
	if (id < 0)
		return explain(gpu->driver, "the set's registers", error);
	stream = gpu->driver->open_stream(gpu, id, exponent);
	/* The same sysctl guards configurations, so it is not the cause. */
	if (stream < 0 && errno == EACCES && gpu->driver == &tally_i915_driver)
		stream = tally_fail(error, EACCES,
				    "i915 needs CAP_PERFMON for so short a period: run as root, or raise the sysctl dev.i915.oa_max_sample_rate");
	else if (stream < 0 && gpu->queries)
		stream = explain_context(gpu, error);
	else if (stream < 0)
		stream = explain(gpu->driver, "an OA stream", error);
	/* The stream has its own reference. */
	gpu->driver->remove_config(gpu, id);
	return stream;
}
