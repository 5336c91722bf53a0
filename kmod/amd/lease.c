// SPDX-License-Identifier: GPL-2.0
/*
 * The lease: amdgpu's stable power state, which keeps GFXOFF away.
 *
 * The state belongs to a context of a render node. The caller could free a context of its own
 * at any moment, so the module opens the caller's node again, and makes contexts that nobody
 * else can reach. amdgpu exports nothing, but its table of ioctls leads to the handler for
 * contexts, whose argument is in kernel memory and holds no pointer.
 *
 * A write to power_dpm_force_performance_level cancels the state without notice. amdgpu then
 * waits 100 ms before it allows GFXOFF. So a register may be touched only within a part of that
 * time, SAFE_FOR_NS, after the lease was last seen to hold, and with preemption off:
 *
 *	amd_lease_enter(), the accesses, amd_lease_leave()
 */
#include <drm/amdgpu_drm.h>
#include <drm/drm_device.h>
#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_ioctl.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "amd.h"

#define SAFE_FOR_NS	(50 * NSEC_PER_MSEC)
#define RENEWAL_TRIES	100

/**
 * struct amd_lease - the stable power state, as one claim holds it
 * @file: the module's own file of the render node
 * @holder: the context that asked for the state
 * @prober: a second context, for finding out whether the state has an owner
 * @level: the AMDGPU_CTX_STABLE_PSTATE_* that was in force when the lease was taken
 * @has_owner: a context owned the state then. If none did, it was set in sysfs
 * @safe_until_ns: GFXOFF cannot begin before this time
 * @depth: how many calls of amd_lease_enter() have not been left yet
 * @lost: why the lease no longer holds, or 0; never changes once it is set
 */
struct amd_lease {
	struct file *file;
	u32 holder;
	u32 prober;
	u32 level;
	bool has_owner;
	u64 safe_until_ns;
	unsigned int depth;
	enum gputally_end_reason lost;
};

/* Whether the parameters of the module @amdgpu keep @chip's graphics core from losing power. */
bool amd_driver_disables_gfxoff(const struct module *amdgpu, const struct amd_chip *chip)
{
	const char *parameter = chip->gates_power ? "pg_mask" : "ppfeaturemask";
	u32 allowed = chip->gates_power ? AMD_PG_SUPPORT_GFX_PG : PP_GFXOFF_MASK;
	unsigned int i;

	for (i = 0; i < amdgpu->num_kp; i++)
		if (!strcmp(amdgpu->kp[i].name, parameter))
			return !(*(const uint *)amdgpu->kp[i].arg & allowed);
	return false;
}

/* The caller has a runtime PM reference, which amdgpu's own entry point would take. */
static int context_op(const struct amd_lease *lease, u32 context, u32 op, u32 flags,
		      union drm_amdgpu_ctx_out *out)
{
	union drm_amdgpu_ctx request = { .in = { op, flags, context } };
	struct drm_file *client = lease->file->private_data;
	struct drm_device *drm = client->minor->dev;
	int ret = drm->driver->ioctls[DRM_AMDGPU_CTX].func(drm, &request, client);

	if (out)
		*out = request.out;
	return ret;
}

static int new_context(const struct amd_lease *lease, u32 *context)
{
	union drm_amdgpu_ctx_out out;
	int ret = context_op(lease, 0, AMDGPU_CTX_OP_ALLOC_CTX, 0, &out);

	*context = out.alloc.ctx_id;
	return ret;
}

static u32 present_level(const struct amd_lease *lease)
{
	union drm_amdgpu_ctx_out out;

	if (context_op(lease, lease->holder, AMDGPU_CTX_OP_GET_STABLE_PSTATE, 0, &out))
		return AMDGPU_CTX_STABLE_PSTATE_NONE;
	return out.pstate.flags;
}

/*
 * Whether a context other than @context owns the state. amdgpu tells that only by refusing to
 * set a level, so this asks for the lease's level, which changes nothing while it is in force.
 */
static bool another_owns(const struct amd_lease *lease, u32 context)
{
	return context_op(lease, context, AMDGPU_CTX_OP_SET_STABLE_PSTATE, lease->level, NULL) ==
	       -EBUSY;
}

/*
 * While the level is being changed, amdgpu starts its 100 ms but still reports the old level.
 * The prober's request waits for the change to finish, and what follows finds its traces.
 */
static bool is_unchanged(const struct amd_lease *lease)
{
	if (present_level(lease) != lease->level ||
	    another_owns(lease, lease->prober) != lease->has_owner)
		return false;
	/* A context that gives up its level stays the owner, so only the level shows that. */
	if (lease->has_owner)
		return present_level(lease) == lease->level;
	/* After a write to sysfs, the prober's request has set the level again, and now owns it. */
	return !another_owns(lease, lease->holder);
}

static bool was_reset(const struct amd_lease *lease)
{
	union drm_amdgpu_ctx_out out;

	return context_op(lease, lease->holder, AMDGPU_CTX_OP_QUERY_STATE2, 0, &out) ||
	       (out.state.flags & AMDGPU_CTX_QUERY2_FLAGS_RESET);
}

/* Asks amdgpu. Returns 0 if the lease has held all along, or if @lease is NULL. May sleep. */
enum gputally_end_reason amd_lease_check(struct amd_lease *lease)
{
	u64 before = ktime_get_ns();

	if (!lease)
		return GPUTALLY_END_NONE;
	if (lease->lost)
		return lease->lost;

	if (was_reset(lease))
		lease->lost = GPUTALLY_END_RESET;
	else if (!is_unchanged(lease))
		lease->lost = GPUTALLY_END_POWER;
	lease->safe_until_ns = lease->lost ? 0 : before + SAFE_FOR_NS;
	return lease->lost;
}

/* As amd_lease_enter(), but fails rather than ask amdgpu. Does not sleep. */
bool amd_lease_try_enter(struct amd_lease *lease)
{
	if (!lease)
		return true;
	preempt_disable();
	if (lease->depth || ktime_get_ns() < lease->safe_until_ns) {
		lease->depth++;
		return true;
	}
	preempt_enable();
	return false;
}

/*
 * Returns whether the registers may be touched until amd_lease_leave(), which must come soon.
 * Calls may nest, and only the outermost may sleep. A @lease of NULL is a GPU that needs none.
 */
bool amd_lease_enter(struct amd_lease *lease)
{
	unsigned int tries;

	for (tries = 0; !amd_lease_try_enter(lease); tries++) {
		/* Give up if each check takes so long that its result has expired. */
		if (tries == RENEWAL_TRIES)
			lease->lost = GPUTALLY_END_POWER;
		if (amd_lease_check(lease))
			return false;
	}
	return true;
}

void amd_lease_leave(struct amd_lease *lease)
{
	if (!lease)
		return;
	lease->depth--;
	preempt_enable();
}

static bool is_render_node_of(const struct file *file, const struct pci_dev *pdev)
{
	const struct inode *inode = file_inode(file);
	const struct drm_file *client = file->private_data;

	return S_ISCHR(inode->i_mode) && imajor(inode) == DRM_MAJOR && client &&
	       drm_is_render_client(client) && client->minor->dev->dev == &pdev->dev;
}

/* A stable level that the user or another program has chosen is kept, and serves as the lease. */
static bool hold_state(struct amd_lease *lease)
{
	if (new_context(lease, &lease->holder) || new_context(lease, &lease->prober))
		return false;
	if (!present_level(lease))
		context_op(lease, lease->holder, AMDGPU_CTX_OP_SET_STABLE_PSTATE,
			   AMDGPU_CTX_STABLE_PSTATE_STANDARD, NULL);
	/* Without its power firmware, amdgpu says yes and does nothing. So read the level back. */
	lease->level = present_level(lease);
	if (!lease->level)
		return false;
	lease->has_owner = another_owns(lease, lease->prober);
	return true;
}

/* Sets gpu->lease. @node is the caller's file of the GPU's render node. */
int amd_lease_take(struct amd_gpu *gpu, struct file *node, struct gputally_call *call)
{
	struct pci_dev *pdev = gpu->claim->pdev;
	struct amd_lease *lease;
	struct file *file;

	if (!is_render_node_of(node, pdev))
		return tally_refuse(call, GPUTALLY_REFUSED_LEASE_FOREIGN, 0);
	file = dentry_open(&node->f_path, O_RDWR, current_cred());
	if (IS_ERR(file))
		return tally_refuse(call, GPUTALLY_REFUSED_GFXOFF, 0);
	lease = kzalloc(sizeof(*lease), GFP_KERNEL);
	if (!lease) {
		fput(file);
		return -ENOMEM;
	}

	lease->file = file;
	/* The node's number is looked up afresh by the open, so check where that has led. */
	if (!is_render_node_of(file, pdev) || !hold_state(lease)) {
		amd_lease_drop(lease);
		return tally_refuse(call, GPUTALLY_REFUSED_GFXOFF, 0);
	}
	tally_dbg(pdev, "the lease has level %u, %s\n", lease->level,
		  lease->has_owner ? "which a context owns" : "which was set in sysfs");
	gpu->lease = lease;
	return 0;
}

/* Closing the file frees the contexts, and with them the power state. @lease may be NULL. */
void amd_lease_drop(struct amd_lease *lease)
{
	if (!lease)
		return;
	/*
	 * The capture's thread closes the file at once; see capture.c. After a failed claim this
	 * runs in the caller's task, which closes the file as it returns from the ioctl.
	 */
	if (current->flags & PF_KTHREAD)
		__fput_sync(lease->file);
	else
		fput(lease->file);
	kfree(lease);
}
