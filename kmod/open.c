// SPDX-License-Identifier: GPL-2.0
/* STREAM_OPEN: who may open a stream, and which capture it joins or begins. */
#include <linux/file.h>
#include <linux/pm_runtime.h>
#include <linux/security.h>

#include "core.h"

static int check_request(const struct tally_gpu *gpu, struct gputally_stream_open *request)
{
	struct gputally_call *call = tally_call(request);
	const struct gputally_config only_a_unit = { .unit = request->config.unit };
	u32 last_unit = request->flags & GPUTALLY_OPEN_BACKGROUND ? 0 : gpu->unit_count - 1;

	/*
	 * Privilege is checked only here, so that the fd can be handed to an unprivileged
	 * process.
	 */
	if (!perfmon_capable())
		return tally_refuse(call, GPUTALLY_REFUSED_CAPABILITY, 0);
	if (security_locked_down(LOCKDOWN_PCI_ACCESS))
		return tally_refuse(call, GPUTALLY_REFUSED_LOCKDOWN, 0);

	if (request->mode > GPUTALLY_MODE_GLOBAL)
		return -EOPNOTSUPP;
	if (request->ring_size > TALLY_RING_MAX_SIZE)
		return tally_refuse_field(request, ring_size);
	if ((request->flags & GPUTALLY_OPEN_ATTACH) &&
	    memcmp(&request->config, &only_a_unit, sizeof(only_a_unit)))
		return tally_refuse_field(request, config);
	if ((request->flags & GPUTALLY_OPEN_LEASE) &&
	    ((request->flags & GPUTALLY_OPEN_ATTACH) || request->mode == GPUTALLY_MODE_OWNER))
		return tally_refuse_field(request, flags);
	if ((request->flags & GPUTALLY_OPEN_TRIGGERS) && !(request->flags & GPUTALLY_OPEN_LEASE))
		return tally_refuse_field(request, flags);
	if ((request->flags & GPUTALLY_OPEN_RESERVE) &&
	    ((request->flags & GPUTALLY_OPEN_ATTACH) || request->mode != GPUTALLY_MODE_AUTO))
		return tally_refuse_field(request, flags);
	if ((request->flags & GPUTALLY_OPEN_BACKGROUND) &&
	    (request->flags & (GPUTALLY_OPEN_FORCE | GPUTALLY_OPEN_RESERVE)))
		return tally_refuse_field(request, flags);
	return tally_config_check_unit(&request->config, 0, last_unit, call);
}

static bool wants_same(struct tally_capture *capture, const struct tally_config *config)
{
	const struct tally_backend *backend = capture->gpu->backend;

	if (config->period_ns &&
	    backend->round_period(&capture->claim, config) != capture->config.period_ns)
		return false;
	return config->count == capture->config.count &&
	       !memcmp(config->entries, capture->config.entries,
		       config->count * backend->entry_size);
}

/* Whether @request may join the running @capture. */
static int check_join(struct tally_capture *capture, struct gputally_stream_open *request,
		      const struct tally_config *config)
{
	int ret = 0;

	mutex_lock(&capture->lock);
	if (capture->claim.reserved)
		ret = tally_refuse(tally_call(request), GPUTALLY_REFUSED_RESERVED,
				   tally_capture_owner(capture));
	else if ((request->flags & (GPUTALLY_OPEN_LEASE | GPUTALLY_OPEN_RESERVE)) ||
		 (request->mode != GPUTALLY_MODE_AUTO && request->mode != capture->claim.mode) ||
		 (!(request->flags & GPUTALLY_OPEN_ATTACH) && !wants_same(capture, config)))
		ret = tally_refuse(tally_call(request), GPUTALLY_REFUSED_OTHER_CONFIG,
				   tally_capture_owner(capture));
	mutex_unlock(&capture->lock);
	return ret;
}

/* The refusal for a mode that is impossible with the bound driver, or without any. */
static enum gputally_refusal blame_driver(const struct tally_gpu *gpu)
{
	return gpu->driver[0] ? GPUTALLY_REFUSED_DRIVER : GPUTALLY_REFUSED_NO_DRIVER;
}

/*
 * The request has passed every check that can be made without claiming the GPU, so only now is
 * a background capture disturbed. A background request never gets here while there is one.
 */
static int create_capture(struct tally_gpu *gpu, struct gputally_stream_open *request,
			  struct tally_config *config, struct file *lease, enum gputally_mode mode)
{
	bool no_wake = request->flags & GPUTALLY_OPEN_NO_WAKE;
	int ret = no_wake ? tally_gpu_keep_awake(gpu, tally_call(request)) : 0;

	if (ret)
		return ret;
	if (!config->unit)
		tally_background_yield(gpu);
	ret = tally_capture_create(gpu, config, mode, lease, request);
	if (no_wake)
		pm_runtime_put(&gpu->pdev->dev);
	return ret;
}

/* A reservation writes no register, so it skips the checks of which modes are safe. */
static int begin_reservation(struct tally_gpu *gpu, struct gputally_stream_open *request,
			     struct tally_config *config, struct file *lease)
{
	const char *driver = gpu->backend->reserves_beside;

	if (!driver)
		return tally_refuse(tally_call(request), GPUTALLY_REFUSED_MODE, 0);
	if (strcmp(gpu->driver, driver))
		return tally_refuse(tally_call(request), blame_driver(gpu), 0);
	return create_capture(gpu, request, config, lease, GPUTALLY_MODE_GLOBAL);
}

static int begin_capture(struct tally_gpu *gpu, struct gputally_stream_open *request,
			 struct tally_config *config, struct file *lease)
{
	const struct tally_chip *chip = gpu->units[request->config.unit].chip;
	enum gputally_refusal why = blame_driver(gpu);
	u32 modes = gpu->backend->modes(chip, gpu->driver, &why);
	struct gputally_call *call = tally_call(request);

	if (request->flags & GPUTALLY_OPEN_ATTACH)
		return -ENOENT;
	if (request->mode != GPUTALLY_MODE_AUTO &&
	    !(gpu->backend->chip_modes(chip) & BIT(request->mode)))
		return tally_refuse(call, GPUTALLY_REFUSED_MODE, 0);
	if (request->mode == GPUTALLY_MODE_OWNER && gpu->driver[0])
		why = GPUTALLY_REFUSED_DRIVER;

	/* Owner mode takes over the PCI device, so it is used only when asked for by name. */
	modes &= request->mode == GPUTALLY_MODE_AUTO ? ~BIT(GPUTALLY_MODE_OWNER) :
						       BIT(request->mode);
	if (!modes)
		return tally_refuse(call, why, 0);
	return create_capture(gpu, request, config, lease, __ffs(modes));
}

static u32 choose_ring_size(u32 wanted, const struct tally_config *config)
{
	u64 one_second = div64_u64((u64)config->report_size * NSEC_PER_SEC, config->period_ns);

	if (!wanted)
		wanted = clamp_t(u64, one_second, SZ_1M, SZ_64M);
	return roundup_pow_of_two(max_t(u32, wanted, TALLY_RING_MIN_SIZE));
}

static int add_reader(struct tally_capture *capture, struct tally_stream *stream,
		      struct gputally_stream_open *request)
{
	request->out_mode = capture->claim.mode;
	request->out_period_ns = capture->config.period_ns;
	request->out_ring_size = choose_ring_size(request->ring_size, &capture->config);
	tally_feed_init(&stream->feed, request);
	return tally_capture_join(capture, stream, tally_call(request));
}

/* Makes @stream a reader of its unit's capture, or of a new one. Needs gpu->lock. */
static int connect_stream(struct tally_gpu *gpu, struct tally_stream *stream,
			  struct gputally_stream_open *request, struct tally_config *config,
			  struct file *lease)
{
	bool background = request->flags & GPUTALLY_OPEN_BACKGROUND;
	int ret = tally_gpu_check_settled(gpu, tally_call(request));
	unsigned int unit = request->config.unit;
	struct tally_capture *capture;

	if (!ret && background)
		ret = tally_background_check(gpu, tally_call(request));
	if (ret)
		return ret;

	/* A foreground request goes on as if a background capture were not there. */
	capture = tally_capture_current(gpu, unit);
	if (capture && capture->background == background)
		return check_join(capture, request, config) ?: add_reader(capture, stream, request);

	if (request->flags & GPUTALLY_OPEN_RESERVE)
		ret = begin_reservation(gpu, request, config, lease);
	else
		ret = begin_capture(gpu, request, config, lease);
	if (ret)
		return ret;
	ret = add_reader(gpu->units[unit].capture, stream, request);
	if (ret)
		tally_capture_end(gpu, unit, GPUTALLY_END_CLOSED);
	return ret;
}

static int set_up_stream(struct tally_gpu *gpu, struct tally_stream *stream,
			 struct gputally_stream_open *request)
{
	struct tally_config config = {};
	struct file *lease = NULL;
	int ret = 0;

	if (!(request->flags & GPUTALLY_OPEN_ATTACH))
		ret = tally_config_import(&config, gpu, &request->config, tally_call(request));
	if (!ret && (request->flags & GPUTALLY_OPEN_LEASE)) {
		lease = fget(request->lease_fd);
		if (!lease)
			ret = tally_refuse(tally_call(request), GPUTALLY_REFUSED_LEASE_TYPE, 0);
	}
	if (!ret) {
		mutex_lock(&gpu->lock);
		ret = connect_stream(gpu, stream, request, &config, lease);
		mutex_unlock(&gpu->lock);
	}
	if (lease)
		fput(lease);
	tally_config_free(&config);
	return ret;
}

/*
 * Allocating and zeroing a ring of up to 256 MiB can take long, so it is done with no lock
 * held, after the stream has been admitted. The capture can end meanwhile.
 */
static int add_ring(struct tally_stream *stream, struct gputally_stream_open *request)
{
	struct gputally_call *call = tally_call(request);
	struct tally_ring ring = {};
	int ret = tally_ring_init(&ring, request->out_ring_size, call);

	mutex_lock(&stream->capture->lock);
	if (!ret && stream->feed.end_reason)
		ret = tally_refuse(call, GPUTALLY_REFUSED_ENDED, stream->feed.end_reason);
	if (!ret)
		tally_feed_set_ring(&stream->feed, &ring);
	mutex_unlock(&stream->capture->lock);

	if (ret)
		tally_ring_fini(&ring);
	return ret;
}

struct file *tally_stream_open(struct tally_ioctl *ioctl)
{
	struct gputally_stream_open *request = &ioctl->argument.open;
	struct tally_stream *stream;
	struct file *file;
	int ret;

	ret = check_request(ioctl->gpu, request);
	if (ret)
		return ERR_PTR(ret);
	stream = tally_stream_alloc();
	if (!stream)
		return ERR_PTR(-ENOMEM);

	ret = set_up_stream(ioctl->gpu, stream, request) ?: add_ring(stream, request);
	file = ret ? ERR_PTR(ret) : tally_stream_file(stream);
	if (IS_ERR(file))
		tally_stream_free(stream);
	return file;
}
