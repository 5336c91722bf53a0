// SPDX-License-Identifier: MIT
/* Batches under xe. Binding an object is a job too, and each job waits for the one before. */
#include <err.h>
#include <errno.h>
#include <xe_drm.h>

#include "gem.h"

#define BATCH_ADDRESS	0x100000
#define SYSTEM_MEMORY	1	/* a mask of regions */
#define PAT_INDEXES	4	/* that every GPU has */

#define AFTER_LAST_JOB(gem) {									\
	{ .type = DRM_XE_SYNC_TYPE_SYNCOBJ, .handle = (gem)->last_job },			\
	{ .type = DRM_XE_SYNC_TYPE_SYNCOBJ, .handle = (gem)->last_job,				\
	  .flags = DRM_XE_SYNC_FLAG_SIGNAL },							\
}

static void init(struct gem *gem)
{
	struct drm_syncobj_create sync = { .flags = DRM_SYNCOBJ_CREATE_SIGNALED };
	struct drm_xe_vm_create vm = {};

	gem_ask(gem, DRM_IOCTL_SYNCOBJ_CREATE, &sync);
	gem_ask(gem, DRM_IOCTL_XE_VM_CREATE, &vm);
	gem->last_job = sync.handle;
	gem->vm = vm.vm_id;
}

/* The cache policy must be coherent with the CPU. Which index is depends on the GPU; xe knows. */
static void bind_object(const struct gem *gem, const struct gem_object *object)
{
	struct drm_xe_sync syncs[2] = AFTER_LAST_JOB(gem);
	struct drm_xe_vm_bind request = {
		.vm_id = gem->vm, .num_binds = 1, .num_syncs = 2, .syncs = (uintptr_t)syncs,
		.bind = { .op = DRM_XE_VM_BIND_OP_MAP, .obj = object->handle, .range = GEM_SIZE,
			  .addr = object->address },
	};

	while (gem_try(gem, DRM_IOCTL_XE_VM_BIND, &request))
		if (errno != EINVAL || ++request.bind.pat_index == PAT_INDEXES)
			err(1, "binding an object at %#lx", object->address);
}

/*
 * The object is private to the address space, and so shares the address space's lock. When xe frees
 * an object that has a lock of its own, the lockdep of Linux 6.12 can falsely report "held lock
 * freed". See the commit "locking/ww_mutex: Adjust to lockdep nest_lock requirements".
 */
static uint64_t create_object(const struct gem *gem, struct gem_object *object)
{
	struct drm_xe_gem_create create = {
		.size = GEM_SIZE, .placement = SYSTEM_MEMORY, .vm_id = gem->vm,
		.cpu_caching = DRM_XE_GEM_CPU_CACHING_WB,
	};
	struct drm_xe_gem_mmap_offset map = {};

	gem_ask(gem, DRM_IOCTL_XE_GEM_CREATE, &create);
	object->handle = create.handle;
	object->address = object->address ?: BATCH_ADDRESS;
	bind_object(gem, object);
	map.handle = create.handle;
	gem_ask(gem, DRM_IOCTL_XE_GEM_MMAP_OFFSET, &map);
	return map.offset;
}

static uint32_t create_queue(const struct gem *gem, enum gem_engine engine)
{
	static const uint16_t classes[] = {
		[GEM_RENDER] = DRM_XE_ENGINE_CLASS_RENDER,
		[GEM_COMPUTE] = DRM_XE_ENGINE_CLASS_COMPUTE,
		[GEM_COPY] = DRM_XE_ENGINE_CLASS_COPY,
		[GEM_MEDIA_GT_VIDEO] = DRM_XE_ENGINE_CLASS_VIDEO_DECODE,
	};
	struct drm_xe_engine_class_instance first = { classes[engine],
						      .gt_id = engine == GEM_MEDIA_GT_VIDEO };
	struct drm_xe_exec_queue_create queue = {
		.width = 1, .num_placements = 1, .vm_id = gem->vm, .instances = (uintptr_t)&first,
	};

	gem_ask(gem, DRM_IOCTL_XE_EXEC_QUEUE_CREATE, &queue);
	return queue.exec_queue_id;
}

static void start(const struct gem *gem, uint32_t queue)
{
	struct drm_xe_sync syncs[2] = AFTER_LAST_JOB(gem);
	struct drm_xe_exec run = {
		.exec_queue_id = queue, .num_syncs = 2, .syncs = (uintptr_t)syncs,
		.address = BATCH_ADDRESS, .num_batch_buffer = 1,
	};

	gem_ask(gem, DRM_IOCTL_XE_EXEC, &run);
}

static void wait_for_last_job(const struct gem *gem)
{
	struct drm_syncobj_wait wait = {
		.handles = (uintptr_t)&gem->last_job, .count_handles = 1, .timeout_nsec = INT64_MAX,
	};

	gem_ask(gem, DRM_IOCTL_SYNCOBJ_WAIT, &wait);
}

const struct gem_driver gem_xe = {
	.init = init,
	.create_object = create_object,
	.create_context = create_queue,
	.start = start,
	.wait = wait_for_last_job,
};
