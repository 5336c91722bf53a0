// SPDX-License-Identifier: MIT
/* STREAM_OPEN, with a lease or a topology if the module asks for one. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"
#include "gpu/amd.h"
#include "stream/amd/source.h"

#define LEASE_TRIES	5
#define LEASE_RETRY_US	50000

#define KNOWN_FLAGS	(GPUTALLY_STREAM_FORCE | GPUTALLY_STREAM_QUERIES | \
			 GPUTALLY_STREAM_BACKGROUND | GPUTALLY_STREAM_NO_WAKE)

/* Returns the stream's fd. */
static int request_stream(const struct gputally_device *device,
			  struct gputally_stream_open *request, struct gputally_error *error)
{
	int fd = ioctl(device->fd, GPUTALLY_IOCTL_STREAM_OPEN, request);

	return fd >= 0 ? fd : tally_explain_refusal(device->target, request, &request->config,
						    errno, error);
}

/*
 * Returns the fd of a hold, to be kept while the GPU's render node is in use for @request. A
 * background request's hold must not end a capture, and NO_WAKE must cover the render node too.
 */
static int take_hold(const struct gputally_device *device,
		     const struct gputally_stream_open *request, struct gputally_error *error)
{
	struct gputally_call call = { .size = sizeof(call) };
	int hold;

	if (request->flags & GPUTALLY_OPEN_BACKGROUND)
		call.flags |= GPUTALLY_HOLD_BACKGROUND;
	if (request->flags & GPUTALLY_OPEN_NO_WAKE)
		call.flags |= GPUTALLY_HOLD_NO_WAKE;
	hold = ioctl(device->fd, GPUTALLY_IOCTL_HOLD, &call);
	return hold >= 0 ? hold : tally_explain_refusal(device->target, &call, NULL, errno, error);
}

/* Sets *@rival if someone else has the DRM driver's stream. */
static int request_under_hold(const struct gputally_device *device,
			      const struct gputally_stream_options *options,
			      struct gputally_stream_open *request, bool *rival,
			      struct gputally_error *error)
{
	int hold = take_hold(device, request, error), fd;

	if (hold < 0)
		return hold;

	fd = tally_lease_open(device, &request->config, options, error);
	*rival = fd == -EBUSY;
	if (fd >= 0) {
		request->flags |= GPUTALLY_OPEN_LEASE;
		request->lease_fd = fd;
		fd = request_stream(device, request, error);
		/* An open lease blocks unbind and suspend; only the module may keep it. */
		close(request->lease_fd);
	}
	close(hold);
	return fd;
}

/* With the render node, the module can take the lease of a GPU that has GFXOFF. */
static int request_with_render_node(const struct gputally_device *device,
				    struct gputally_stream_open *request,
				    struct gputally_error *error)
{
	int node, fd;

	if (request->flags & (GPUTALLY_OPEN_BACKGROUND | GPUTALLY_OPEN_RESERVE))
		return request_stream(device, request, error);
	node = tally_open_render_node(device, error);
	if (node < 0)
		return node;
	request->flags |= GPUTALLY_OPEN_LEASE;
	request->lease_fd = node;
	fd = request_stream(device, request, error);
	request->flags &= ~GPUTALLY_OPEN_LEASE;
	close(node);
	/* An older module takes no lease on AMD, and no module lets a request with one join. */
	if (request->out_refusal == GPUTALLY_REFUSED_LEASE_FOREIGN ||
	    request->out_refusal == GPUTALLY_REFUSED_OTHER_CONFIG)
		return request_stream(device, request, error);
	return fd;
}

static int request_with_topology(const struct gputally_device *device,
				 struct gputally_stream_open *request, struct gputally_error *error)
{
	int hold = take_hold(device, request, error), fd;

	if (hold < 0)
		return hold;
	fd = tally_amdgpu_topology(device, &request->amd_topology, error) ?:
	     request_with_render_node(device, request, error);
	close(hold);
	return fd;
}

/*
 * Ask without a lease first: that joins a running capture, and has a bad
 * request refused before the DRM driver is disturbed.
 */
static int request_with_lease(const struct gputally_device *device,
			      const struct gputally_stream_options *options,
			      struct gputally_stream_open *request, struct gputally_error *error)
{
	for (int tries = 1;; tries++) {
		int fd = request_stream(device, request, error);
		bool rival = false;

		if (request->out_refusal == GPUTALLY_REFUSED_LEASE_MISSING)
			fd = request_under_hold(device, options, request, &rival, error);
		else if (request->out_refusal == GPUTALLY_REFUSED_TOPOLOGY)
			fd = request_with_topology(device, request, error);
		/*
		 * The rival may be another reader, about to begin a capture that we can join. A
		 * background request does not compete: its caller will try again later.
		 */
		if (!rival || tries == LEASE_TRIES || (request->flags & GPUTALLY_OPEN_BACKGROUND))
			return fd;
		usleep(LEASE_RETRY_US);
	}
}

/* Another's capture would not do: it is not on the caller's context, or is sampling. */
static int request_for_queries(const struct gputally_device *device,
			       const struct gputally_stream_options *options,
			       struct gputally_stream_open *request, struct gputally_error *error)
{
	bool rival;

	if (tally_has_trigger_register(device))
		request->flags |= GPUTALLY_OPEN_TRIGGERS;
	if (request->config.type == GPUTALLY_CONFIG_INTEL_OA)
		return request_under_hold(device, options, request, &rival, error);
	request->flags |= GPUTALLY_OPEN_RESERVE;
	return request_with_lease(device, options, request, error);
}

/* The caller of a background open retries after -EBUSY, so obstacles that last get another code. */
static int request_in_background(const struct gputally_device *device,
				 const struct gputally_stream_options *options,
				 struct gputally_stream_open *request, struct gputally_error *error)
{
	int fd = request_with_lease(device, options, request, error);

	switch (request->out_refusal) {
	case GPUTALLY_REFUSED_GFXOFF:
		return tally_fail(error, EOPNOTSUPP,
				  "this GPU's counters can be read only with its clocks pinned, which a background stream never does");
	case GPUTALLY_REFUSED_BANKED:
	case GPUTALLY_REFUSED_DRIVER:
	case GPUTALLY_REFUSED_UNSAFE:
		return -EOPNOTSUPP;
	default:
		return fd;
	}
}

/* Attaches if @config is NULL. Its period comes from @options. */
int tally_open_stream(const struct gputally_device *device, const struct gputally_config *config,
		      const struct gputally_stream_options *options,
		      struct gputally_stream **stream, struct gputally_error *error)
{
	struct gputally_stream_open request = { .size = sizeof(request) };
	struct gputally_stream_options known;
	int ret;

	*stream = NULL;
	ret = tally_copy_options(&known, sizeof(known), options, error);
	if (ret)
		return ret;
	if (known.reserved || known.unit_reserved || (known.flags & ~(uint64_t)KNOWN_FLAGS))
		return tally_fail(error, E2BIG, "an option needs a newer libgputally");
	if ((known.flags & GPUTALLY_STREAM_BACKGROUND) &&
	    (known.flags & (GPUTALLY_STREAM_FORCE | GPUTALLY_STREAM_QUERIES)))
		return tally_fail(error, EINVAL,
				  "a background stream can neither force its way nor serve queries");
	ret = tally_device_fd(device, error);
	if (ret < 0)
		return ret;

	request.mode = known.mode;
	request.ring_size = known.ring_size;
	request.wake_bytes = known.wake_bytes;
	request.wake_latency_ns = known.wake_latency_ns;
	if (config) {
		request.config = *config;
		request.config.period_ns = known.period_ns;
		request.flags = known.flags & GPUTALLY_STREAM_FORCE ? GPUTALLY_OPEN_FORCE : 0;
	} else {
		request.flags = GPUTALLY_OPEN_ATTACH;
		request.config.unit = known.unit;
	}
	if (known.flags & GPUTALLY_STREAM_BACKGROUND)
		request.flags |= GPUTALLY_OPEN_BACKGROUND;
	if (known.flags & GPUTALLY_STREAM_NO_WAKE)
		request.flags |= GPUTALLY_OPEN_NO_WAKE;
	if (config && (known.flags & GPUTALLY_STREAM_QUERIES))
		ret = request_for_queries(device, &known, &request, error);
	else if (known.flags & GPUTALLY_STREAM_BACKGROUND)
		ret = request_in_background(device, &known, &request, error);
	else
		ret = request_with_lease(device, &known, &request, error);
	return ret < 0 ? ret : gputally_stream_adopt(ret, stream, error);
}

int gputally_stream_attach(const struct gputally_device *device,
			   const struct gputally_stream_options *options,
			   struct gputally_stream **stream, struct gputally_error *error)
{
	pid_t owner;

	if (device->is_drm && tally_is_amd(device->target))
		return tally_amd_follow(device, stream, &owner, error);
	return tally_open_stream(device, NULL, options, stream, error);
}
