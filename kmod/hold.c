// SPDX-License-Identifier: GPL-2.0
/*
 * Holds: fds that delay unbind and suspend while user space is opening a lease.
 *
 * i915's perf ioctls crash if the driver is unbound while they run, and a process that is
 * frozen with a lease open blocks suspend for ever. The module can close a lease that it
 * has been given, but only user space can open one. The module hears of both events before
 * the driver does, so it can wait there until user space has handed the lease over or
 * closed it.
 *
 * Holds also settle who gets the driver's one OA stream. A foreground hold ends a background
 * capture and keeps a new one away, so that its owner can open a lease.
 */
#include <linux/anon_inodes.h>
#include <linux/capability.h>
#include <linux/module.h>
#include <linux/pm_runtime.h>
#include <linux/slab.h>

#include "core.h"

/**
 * struct hold - what a hold's file has taken
 * @gpu: a reference to the GPU
 * @count: the GPU's count of holds in which this one is included, or NULL until it is
 * @keeps_awake: the hold has a runtime PM reference
 */
struct hold {
	struct tally_gpu *gpu;
	atomic_t *count;
	bool keeps_awake;
};

static void hold_free(struct hold *hold)
{
	if (hold->keeps_awake)
		pm_runtime_put(&hold->gpu->pdev->dev);
	if (hold->count && atomic_dec_and_test(hold->count))
		wake_up_all(&hold->gpu->holds_gone);
	tally_gpu_put(hold->gpu);
	kfree(hold);
}

static int hold_release(struct inode *inode, struct file *file)
{
	hold_free(file->private_data);
	return 0;
}

static const struct file_operations hold_fops = {
	.owner = THIS_MODULE,
	.release = hold_release,
};

/* Needs gpu->lock. */
static int take_hold(struct hold *hold, struct gputally_call *call)
{
	bool background = call->flags & GPUTALLY_HOLD_BACKGROUND;
	struct tally_gpu *gpu = hold->gpu;
	int ret = tally_gpu_check_settled(gpu, call);

	if (!ret && background)
		ret = tally_background_check(gpu, call);
	if (!ret && (call->flags & GPUTALLY_HOLD_NO_WAKE)) {
		ret = tally_gpu_keep_awake(gpu, call);
		hold->keeps_awake = !ret;
	}
	if (ret)
		return ret;

	hold->count = background ? &gpu->background_holds : &gpu->foreground_holds;
	atomic_inc(hold->count);
	if (!background)
		tally_background_yield(gpu);
	return 0;
}

/* The ioctl HOLD. */
struct file *tally_hold_open(struct tally_ioctl *ioctl)
{
	struct gputally_call *call = &ioctl->argument.call;
	struct tally_gpu *gpu = ioctl->gpu;
	struct hold *hold;
	struct file *file;
	int ret;

	if (!perfmon_capable())
		return ERR_PTR(tally_refuse(call, GPUTALLY_REFUSED_CAPABILITY, 0));
	hold = kzalloc(sizeof(*hold), GFP_KERNEL_ACCOUNT);
	if (!hold)
		return ERR_PTR(-ENOMEM);
	kref_get(&gpu->ref);
	hold->gpu = gpu;

	mutex_lock(&gpu->lock);
	ret = take_hold(hold, call);
	mutex_unlock(&gpu->lock);

	/*
	 * A process with a background hold may have a lease open. Its STREAM_OPEN will now be
	 * refused, and it will close the lease and then the hold. If it is stuck, go ahead all
	 * the same: the driver will tell our caller that the OA unit is busy.
	 */
	if (!ret && !(call->flags & GPUTALLY_HOLD_BACKGROUND))
		wait_event_killable_timeout(gpu->holds_gone, !atomic_read(&gpu->background_holds),
					    TALLY_HOLD_PATIENCE);

	file = ret ? ERR_PTR(ret) : anon_inode_getfile("[gputally-hold]", &hold_fops, hold, 0);
	if (IS_ERR(file))
		hold_free(hold);
	return file;
}

bool tally_gpu_is_held(const struct tally_gpu *gpu)
{
	return atomic_read(&gpu->foreground_holds) || atomic_read(&gpu->background_holds);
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
