// SPDX-License-Identifier: GPL-2.0
/*
 * Holds: a short stay of unbind and suspend while user space opens a lease.
 *
 * i915's perf ioctls crash if it is unbound under them, and a process that is
 * frozen with a lease in its hands blocks suspend for ever. The module cannot
 * open the lease itself, but it is told of both events first, and can wait.
 */
#include <linux/anon_inodes.h>
#include <linux/capability.h>
#include <linux/module.h>

#include "core.h"

/* A holder that has been stopped must not hang the machine in its turn. */
#define HOLD_PATIENCE	(10 * HZ)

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

struct file *tally_hold_open(struct tally_gpu *gpu, struct gputally_call *call)
{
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

/*
 * Returns whether all were closed. New ones must be refused by now. Drops
 * gpu.lock meanwhile, so that the holders can finish.
 */
bool tally_holds_wait(struct tally_gpu *gpu)
{
	bool gone;

	mutex_unlock(&gpu->lock);
	gone = wait_event_timeout(gpu->holds_gone, !atomic_read(&gpu->holds), HOLD_PATIENCE);
	if (!gone)
		pci_warn(gpu->pdev, "gputally: a process has not closed its hold\n");
	mutex_lock(&gpu->lock);
	return gone;
}
