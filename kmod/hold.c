// SPDX-License-Identifier: GPL-2.0
/*
 * Holds: fds that delay unbind and suspend while user space is opening a lease.
 *
 * i915's perf ioctls crash if the driver is unbound while they run, and a process that is
 * frozen with a lease open blocks suspend for ever. The module can close a lease that it
 * has been given, but only user space can open one. The module hears of both events before
 * the driver does, so it can wait there until user space has handed the lease over or
 * closed it.
 */
#include <linux/anon_inodes.h>
#include <linux/capability.h>
#include <linux/module.h>

#include "core.h"

static int hold_release(struct inode *inode, struct file *file)
{
	struct tally_gpu *gpu = file->private_data;

	if (atomic_dec_and_test(&gpu->holds))
		wake_up_all(&gpu->holds_gone);
	tally_gpu_put(gpu);
	return 0;
}

static const struct file_operations hold_fops = {
	.owner = THIS_MODULE,
	.release = hold_release,
};

/* The ioctl HOLD. */
struct file *tally_hold_open(struct tally_ioctl *ioctl)
{
	struct gputally_call *call = &ioctl->argument.call;
	struct tally_gpu *gpu = ioctl->gpu;
	struct file *file;
	int ret;

	if (!perfmon_capable())
		return ERR_PTR(tally_refuse(call, GPUTALLY_REFUSED_CAPABILITY, 0));

	mutex_lock(&gpu->lock);
	ret = tally_gpu_check_settled(gpu, call);
	file = ret ? ERR_PTR(ret) : anon_inode_getfile("[gputally-hold]", &hold_fops, gpu, 0);
	if (!IS_ERR(file)) {
		kref_get(&gpu->ref);
		atomic_inc(&gpu->holds);
	}
	mutex_unlock(&gpu->lock);
	return file;
}

bool tally_gpu_is_held(const struct tally_gpu *gpu)
{
	return atomic_read(&gpu->holds);
}

/*
 * Waits up to @timeout jiffies for all holds of @gpu to be closed. Returns the jiffies that are
 * left, or 0 if a hold is still open. The caller has already made the GPU refuse new holds,
 * and does not have gpu->lock, which the holders need in order to finish.
 */
long tally_holds_wait(struct tally_gpu *gpu, long timeout)
{
	long left = wait_event_timeout(gpu->holds_gone, !tally_gpu_is_held(gpu), timeout);

	if (!left)
		pci_warn(gpu->pdev, "gputally: a process has not closed its hold\n");
	return left;
}
