// SPDX-License-Identifier: GPL-2.0
/*
 * A thread for each GPU that uses GRBM_GFX_INDEX as amdgpu does, trusting a
 * mutex that no other module can take, and that notices when the trust is broken.
 */
#include <drm/drm_print.h>
#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/freezer.h>
#include <linux/kthread.h>
#include <linux/moduleparam.h>
#include <linux/rwsem.h>

#include "standin.h"

/* The model has a copy in each shader array. */
#define SCRATCH		0xa0d4
#define   SCRATCH_SH	GENMASK(7, 0)	/* read-only */
#define   SCRATCH_SE	GENMASK(15, 8)	/* read-only */
#define   SCRATCH_DATA	GENMASK(31, 16)

#define POLL_US		50

static bool rival;
static DECLARE_WAIT_QUEUE_HEAD(rival_changed);
static DECLARE_RWSEM(rival_lock);	/* so that no round outlasts a write of 0 to "rival" */
static atomic_t rounds, misdirected;

static int set_rival(const char *text, const struct kernel_param *parameter)
{
	int ret;

	down_write(&rival_lock);
	ret = param_set_bool(text, parameter);
	up_write(&rival_lock);
	wake_up_all(&rival_changed);
	return ret;
}

static int get_rival(char *text, const struct kernel_param *parameter)
{
	return sysfs_emit(text, "%d\n", rival);
}

static int refuse_count(const char *text, const struct kernel_param *parameter)
{
	return -EPERM;
}

static int get_count(char *text, const struct kernel_param *parameter)
{
	return sysfs_emit(text, "%u\n", atomic_read(parameter->arg));
}

static const struct kernel_param_ops rival_operations = { .set = set_rival, .get = get_rival };
static const struct kernel_param_ops count_operations = { .set = refuse_count, .get = get_count };

module_param_cb(rival, &rival_operations, &rival, 0644);
MODULE_PARM_DESC(rival, "Keep using GRBM_GFX_INDEX");
module_param_cb(rounds, &count_operations, &rounds, 0444);
MODULE_PARM_DESC(rounds, "How often the rival has used the index");
module_param_cb(misdirected, &count_operations, &misdirected, 0444);
MODULE_PARM_DESC(misdirected, "How many of its accesses went to the wrong unit");

static void expect(struct standin *gpu, u32 mask, u32 expected)
{
	u32 found = readl(gpu->registers + SCRATCH) & mask;

	if (found != expected)
		drm_WARN(&gpu->drm, atomic_inc_return(&misdirected) == 1,
			 "misdirected access: expected %#x, found %#x\n", expected, found);
}

/* A holder of amdgpu's mutex may sleep, poll, or be done at once. */
static void linger(u32 round)
{
	if (round % 3 == 0)
		usleep_range(200, 400);
	else if (round % 3 == 1)
		udelay(POLL_US);
}

static void play_round(struct standin *gpu, u32 round)
{
	const struct asic *asic = gpu->asic;
	u32 se = round / 3 % asic->engines;
	u32 sh = round / 3 / asic->engines % asic->arrays_per_engine;
	u32 place = FIELD_PREP(SCRATCH_SE, se) | FIELD_PREP(SCRATCH_SH, sh);
	u32 data = FIELD_PREP(SCRATCH_DATA, round);

	power_get(gpu);
	gfx_select_array(gpu, se, sh);
	linger(round);
	expect(gpu, SCRATCH_SE | SCRATCH_SH, place);
	writel(data, gpu->registers + SCRATCH);
	linger(round);
	expect(gpu, U32_MAX, data | place);
	gfx_release_array(gpu);
	power_put(gpu);
	atomic_inc(&rounds);
}

/* Freezable, so that it keeps off the GPU during system sleep. */
static int play(void *gpu)
{
	set_freezable();
	for (u32 round = 0; !kthread_freezable_should_stop(NULL); round++) {
		wait_event_freezable(rival_changed, READ_ONCE(rival) || kthread_should_stop());
		down_read(&rival_lock);
		if (rival)
			play_round(gpu, round);
		up_read(&rival_lock);
		usleep_range(1000, 2000);
	}
	return 0;
}

static void stop(void *thread)
{
	kthread_stop(thread);
}

/* The thread ends with the binding, before the registers are unmapped. */
int rival_start(struct standin *gpu)
{
	struct task_struct *thread = kthread_run(play, gpu, "amdgpu-rival");

	if (IS_ERR(thread))
		return PTR_ERR(thread);
	return devm_add_action_or_reset(gpu->drm.dev, stop, thread);
}
