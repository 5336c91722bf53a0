// SPDX-License-Identifier: GPL-2.0
/* The life of a stream, and its file operations. */
#include <linux/anon_inodes.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "core.h"

/* Returns a stream that has neither a capture nor a ring yet, or NULL if memory is short. */
struct tally_stream *tally_stream_alloc(void)
{
	struct tally_stream *stream = kzalloc(sizeof(*stream), GFP_KERNEL_ACCOUNT);

	if (stream)
		stream->opener = get_task_pid(current, PIDTYPE_TGID);
	return stream;
}

void tally_stream_free(struct tally_stream *stream)
{
	if (stream->capture) {
		tally_stream_leave(stream);
		tally_capture_put(stream->capture);
	}
	tally_ring_fini(&stream->feed.ring);
	put_pid(stream->opener);
	kfree(stream);
}

static const struct tally_command stream_commands[] = {
	TALLY_COMMAND(GET_INFO, struct gputally_info, out_topology, .run = tally_get_info),
	TALLY_COMMAND(GET_UNITS, struct gputally_get_units, pad, .run = tally_get_units),
	TALLY_COMMAND(START, struct gputally_call, out_detail, .run = tally_stream_start),
	TALLY_COMMAND(STOP, struct gputally_call, out_detail, .run = tally_stream_stop,
		      .flags = GPUTALLY_STOP_FINAL),
	TALLY_COMMAND(MARK, struct gputally_mark, out_sample_time, .run = tally_stream_mark,
		      .flags = GPUTALLY_MARK_FLUSH_ONLY | GPUTALLY_MARK_BEGIN | GPUTALLY_MARK_END |
			       GPUTALLY_MARK_NAMED),
	TALLY_COMMAND(SET_CONFIG, struct gputally_set_config, pad, .run = tally_stream_set_config),
	TALLY_COMMAND(GET_CONFIG, struct gputally_get_config, out_generation,
		      .run = tally_stream_get_config),
	{}
};

static long stream_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct tally_stream *stream = file->private_data;
	struct tally_ioctl ioctl = { .gpu = stream->capture->gpu, .stream = stream };

	return tally_ioctl_dispatch(stream_commands, &ioctl, cmd, (void __user *)arg);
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
	tally_stream_free(file->private_data);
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

/* Returns a file that owns @stream from now on, or an ERR_PTR(). */
struct file *tally_stream_file(struct tally_stream *stream)
{
	return anon_inode_getfile("[gputally]", &stream_fops, stream, O_RDWR);
}
