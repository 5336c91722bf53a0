// SPDX-License-Identifier: MIT
/*
 * The two sources of samples, and the choice between them when there is no --source: the module
 * where it can serve the request safely, and otherwise the GPU's driver.
 */
#include <errno.h>
#include <string.h>

#include "select.h"

static bool has_only_drivers(void)
{
	return gputally_device_next(-1) < 0 && gputally_device_next_drm(-1) >= 0;
}

static int next_of_any(int index)
{
	return has_only_drivers() ? gputally_device_next_drm(index) : gputally_device_next(index);
}

static int open_any(int index, struct gputally_device **device, struct gputally_error *error)
{
	return has_only_drivers() ? gputally_device_open_drm(index, device, error) :
				    gputally_device_open(index, device, error);
}

const struct source module_source = { gputally_device_next, gputally_device_open };
const struct source drm_source = { gputally_device_next_drm, gputally_device_open_drm };
const struct source any_source = { next_of_any, open_any };

/* Options that only the module has choose it. */
const struct source *source_of(const struct options *options)
{
	if (options->source == &any_source && (options->mode || options->ring_size))
		return &module_source;
	return options->source;
}

bool is_from_driver(const struct gputally_device *device)
{
	return !strcmp(gputally_target_get(gputally_device_target(device), "source"), "drm");
}

/* The same GPU as the module's @device, but from its driver; or NULL. */
struct gputally_device *open_from_driver(const struct gputally_device *device)
{
	const char *address = gputally_target_get(gputally_device_target(device), "pci_address");
	int index = is_from_driver(device) ? -1 : device_at(&drm_source, address);
	struct gputally_device *twin = NULL;

	if (index >= 0)
		drm_source.open(index, &twin, NULL);
	return twin;
}

static const char *driver_of(const struct gputally_device *device)
{
	return gputally_target_get(gputally_device_target(device), "driver") ?: "no driver";
}

/* This and the next are for a command that is about to start a stream on @device. */
void tell_xe_hazard(const struct gputally_device *device)
{
	if (is_from_driver(device) && !strcmp(driver_of(device), "xe"))
		warnx(XE_HAZARD);
}

void tell_source(const struct options *options, const struct gputally_device *device)
{
	if (is_from_driver(device) && options->source == &any_source)
		warnx("measuring through %s, as with --source drm", driver_of(device));
	tell_xe_hazard(device);
}

bool reaches_only_global_blocks(const struct gputally_device *device)
{
	struct gputally_info info = { .size = sizeof(info) };

	return !gputally_device_info(device, &info, NULL) &&
	       info.out_modes == 1U << GPUTALLY_MODE_GLOBAL;
}

/*
 * Whether the driver may succeed where the module has failed with @code. On AMD, -EBUSY also
 * stands for blocks that the module may not reach, and for a capture that the driver's source has.
 */
static bool may_driver_help(const struct gputally_device *device, int code)
{
	struct gputally_info info = { .size = sizeof(info) };

	if (code != -EBUSY)
		return code == -EPERM || code == -EACCES;
	return is_amd(gputally_device_target(device)) ||
	       (!gputally_device_info(device, &info, NULL) && !info.out_modes);
}

static int open_on(const struct gputally_device *device, const struct stream_request *request,
		   struct gputally_stream **stream, struct gputally_error *error)
{
	if (!request->set)
		return gputally_stream_attach(device, &request->options, stream, error);
	return gputally_stream_open(device, request->set, &request->options, stream, error);
}

/*
 * Tries the driver in place of the module's *@device, and on success makes that the device.
 * After a failure, @error has the driver's message behind the module's, if the two differ.
 */
bool fall_back_to_driver(const struct options *options, struct gputally_device **device,
			 const struct stream_request *request, struct gputally_stream **stream,
			 struct gputally_error *error)
{
	struct gputally_device *twin = source_of(options) == &any_source ?
				       open_from_driver(*device) : NULL;
	struct gputally_error own;
	size_t used;

	if (!twin)
		return false;
	if (!open_on(twin, request, stream, &own)) {
		gputally_device_close(*device);
		*device = twin;
		return true;
	}
	gputally_device_close(twin);
	if (!error || !strcmp(error->message, own.message))
		return false;
	used = strlen(error->message);
	snprintf(error->message + used, sizeof(error->message) - used,
		 "; and with --source drm: %.400s", own.message);
	return false;
}

static bool needs_i915(const struct gputally_device *device, const struct stream_request *request)
{
	return request->wants_media_unit && !strcmp(driver_of(device), "i915");
}

/* Opens a stream from whichever source serves @request. That may replace *@device. */
int open_stream_on_either(const struct options *options, struct gputally_device **device,
			  const struct stream_request *request, struct gputally_stream **stream,
			  struct gputally_error *error)
{
	bool prefers_driver = needs_i915(*device, request) ||
			      (request->wants_all_blocks && reaches_only_global_blocks(*device));
	int ret;

	if (prefers_driver && fall_back_to_driver(options, device, request, stream, NULL))
		return 0;
	ret = open_on(*device, request, stream, error);
	if (ret && (may_driver_help(*device, ret) || needs_i915(*device, request)) &&
	    fall_back_to_driver(options, device, request, stream, error))
		return 0;
	return ret;
}
