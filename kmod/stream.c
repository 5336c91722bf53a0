// SPDX-License-Identifier: GPL-2.0
/* The stream fd: who may open one, which capture it gets, and its file operations. */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core.h"

static void stream_leave(struct tally_stream *stream)
{
	struct tally_gpu *gpu = stream->capture->gpu;

	mutex_lock(&gpu->lock);
	tally_capture_leave(stream);
	mutex_unlock(&gpu->lock);
}

static void stream_free(struct tally_stream *stream)
{
	if (stream->capture) {
		stream_leave(stream);
		tally_capture_put(stream->capture);
	}
	tally_ring_fini(&stream->feed.ring);
	put_pid(stream->opener);
	kfree(stream);
}

int tally_stream_stop(struct tally_stream *stream, struct gputally_call *call)
{
	if (call->flags & GPUTALLY_STOP_FINAL)
		stream_leave(stream);
	else
		tally_capture_stop(stream);
	return 0;
}

int tally_stream_mark(struct tally_stream *stream, struct gputally_mark *request)
{
	u32 alone = request->flags & (GPUTALLY_MARK_FLUSH_ONLY | GPUTALLY_MARK_NAMED);

	if (alone && hweight32(request->flags) > 1)
		return tally_refuse_field(request, flags);
	if (request->flags != GPUTALLY_MARK_NAMED)
		return tally_capture_mark(stream, request);
	if (!memchr(request->name, 0, sizeof(request->name)))
		return tally_refuse_field(request, name);
	return tally_capture_mark_all(stream, request);
}

int tally_stream_set_config(struct tally_stream *stream, struct gputally_set_config *request)
{
	struct tally_gpu *gpu = stream->capture->gpu;
	struct tally_config config = {};
	int ret;

	if (request->pad)
		return tally_refuse_field(request, pad);

	ret = tally_config_import(&config, gpu, &request->config, tally_call(request));
	if (!ret) {
		/* Keeps a new reader from joining the old configuration and getting the new. */
		mutex_lock(&gpu->lock);
		ret = tally_capture_switch(stream, &config, request);
		mutex_unlock(&gpu->lock);
	}
	tally_config_free(&config);
	return ret;
}

int tally_stream_get_config(struct tally_stream *stream, struct gputally_get_config *request)
{
	struct tally_capture *capture = stream->capture;
	const struct tally_backend *backend = capture->gpu->backend;
	size_t size;
	void *copy;
	int ret;

	mutex_lock(&capture->lock);
	request->out_type = backend->config_type;
	request->out_count = capture->config.count;
	request->out_generation = capture->generation;
	size = min(request->capacity, request->out_count) * backend->entry_size;
	copy = kvmalloc(size, GFP_KERNEL);
	if (copy)
		memcpy(copy, capture->config.entries, size);
	mutex_unlock(&capture->lock);

	if (!copy)
		return -ENOMEM;
	ret = copy_to_user(u64_to_user_ptr(request->entries), copy, size) ? -EFAULT : 0;
	kvfree(copy);
	return ret;
}

static long stream_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct tally_stream *stream = file->private_data;

	return tally_ioctl(stream->capture->gpu, stream, cmd, (void __user *)arg);
}

static __poll_t stream_poll(struct file *file, poll_table *wait)
{
	struct tally_stream *stream = file->private_data;

	return tally_feed_poll(&stream->feed, file, wait);
}

static int stream_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct tally_stream *stream = file->private_data;

	return tally_ring_mmap(&stream->feed.ring, vma);
}

static int stream_release(struct inode *inode, struct file *file)
{
	stream_free(file->private_data);
	return 0;
}

static const struct file_operations stream_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = stream_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.poll = stream_poll,
	.mmap = stream_mmap,
	.release = stream_release,
};

static int check_request(struct gputally_stream_open *request)
{
	struct gputally_call *call = tally_call(request);

	/* Privilege is settled here, once, so that the fd can be handed on. */
	if (!perfmon_capable())
		return tally_refuse(call, GPUTALLY_REFUSED_CAPABILITY, 0);
	if (security_locked_down(LOCKDOWN_PCI_ACCESS))
		return tally_refuse(call, GPUTALLY_REFUSED_LOCKDOWN, 0);

	if (request->mode > GPUTALLY_MODE_GLOBAL)
		return -EOPNOTSUPP;
	if (request->ring_size > TALLY_RING_MAX_SIZE)
		return tally_refuse_field(request, ring_size);
	if ((request->flags & GPUTALLY_OPEN_ATTACH) &&
	    memchr_inv(&request->config, 0, sizeof(request->config)))
		return tally_refuse_field(request, config);
	if ((request->flags & GPUTALLY_OPEN_LEASE) &&
	    ((request->flags & GPUTALLY_OPEN_ATTACH) || request->mode == GPUTALLY_MODE_OWNER))
		return tally_refuse_field(request, flags);
	if ((request->flags & GPUTALLY_OPEN_RESERVE) &&
	    ((request->flags & GPUTALLY_OPEN_ATTACH) || request->mode != GPUTALLY_MODE_AUTO))
		return tally_refuse_field(request, flags);
	return 0;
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

static enum gputally_refusal blame_driver(const struct tally_gpu *gpu)
{
	return gpu->driver[0] ? GPUTALLY_REFUSED_DRIVER : GPUTALLY_REFUSED_NO_DRIVER;
}

/* What rules a mode out is what it would do to registers, so none of that applies here. */
static int begin_reservation(struct tally_gpu *gpu, struct gputally_stream_open *request,
			     struct tally_config *config, struct file *lease)
{
	const char *driver = gpu->backend->reserves_beside;

	if (!driver)
		return tally_refuse(tally_call(request), GPUTALLY_REFUSED_MODE, 0);
	if (strcmp(gpu->driver, driver))
		return tally_refuse(tally_call(request), blame_driver(gpu), 0);
	return tally_capture_create(gpu, config, GPUTALLY_MODE_GLOBAL, lease, request);
}

static int begin_capture(struct tally_gpu *gpu, struct gputally_stream_open *request,
			 struct tally_config *config, struct file *lease)
{
	enum gputally_refusal why = blame_driver(gpu);
	u32 modes = gpu->backend->modes(gpu->chip, gpu->driver, &why);
	struct gputally_call *call = tally_call(request);

	if (request->flags & GPUTALLY_OPEN_ATTACH)
		return -ENOENT;
	if (request->mode != GPUTALLY_MODE_AUTO &&
	    !(gpu->backend->chip_modes(gpu->chip) & BIT(request->mode)))
		return tally_refuse(call, GPUTALLY_REFUSED_MODE, 0);
	if (request->mode == GPUTALLY_MODE_OWNER && gpu->driver[0])
		why = GPUTALLY_REFUSED_DRIVER;

	/* Taking over a PCI device is never the automatic choice. */
	modes &= request->mode == GPUTALLY_MODE_AUTO ? ~BIT(GPUTALLY_MODE_OWNER) :
						       BIT(request->mode);
	if (!modes)
		return tally_refuse(call, why, 0);
	return tally_capture_create(gpu, config, __ffs(modes), lease, request);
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
	return tally_feed_init(&stream->feed, request) ?:
	       tally_capture_join(capture, stream, tally_call(request));
}

static int connect_stream(struct tally_gpu *gpu, struct tally_stream *stream,
			  struct gputally_stream_open *request, struct tally_config *config,
			  struct file *lease)
{
	struct tally_capture *capture = tally_capture_current(gpu);
	int ret = tally_gpu_check_settled(gpu, tally_call(request));

	if (ret)
		return ret;
	if (capture)
		return check_join(capture, request, config) ?: add_reader(capture, stream, request);

	if (request->flags & GPUTALLY_OPEN_RESERVE)
		ret = begin_reservation(gpu, request, config, lease);
	else
		ret = begin_capture(gpu, request, config, lease);
	if (ret)
		return ret;
	ret = add_reader(gpu->capture, stream, request);
	if (ret)
		tally_capture_end(gpu, GPUTALLY_END_CLOSED);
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

struct file *tally_stream_open(struct tally_gpu *gpu, struct gputally_stream_open *request)
{
	struct tally_stream *stream;
	struct file *file;
	int ret;

	ret = check_request(request);
	if (ret)
		return ERR_PTR(ret);

	stream = kzalloc(sizeof(*stream), GFP_KERNEL);
	if (!stream)
		return ERR_PTR(-ENOMEM);
	stream->opener = get_task_pid(current, PIDTYPE_TGID);

	ret = set_up_stream(gpu, stream, request);
	file = ret ? ERR_PTR(ret) : anon_inode_getfile("[gputally]", &stream_fops, stream, O_RDWR);
	if (IS_ERR(file))
		stream_free(stream);
	return file;
}
