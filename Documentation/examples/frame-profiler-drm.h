/* SPDX-License-Identifier: MIT */
/*
 * The part of frame-profiler.c that a graphics driver has already: buffers, contexts and
 * submission, under i915 and xe. xe needs the kernel headers of Linux 6.8 or later.
 */
#include <err.h>
#include <errno.h>
#include <i915_drm.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#define BUFFERS			3	/* the last is the batch */
#define BUFFER_SIZE		65536
#define BUFFER_ADDRESS(index)	(((index) + 1ULL) * BUFFER_SIZE)

struct driver {
	const char *name;
	/* Puts the buffer at BUFFER_ADDRESS(@index), and returns the offset to mmap() it at. */
	uint64_t (*create_buffer)(int index);
	uint32_t (*create_context)(void);
	/* Runs the batch, and waits for it. */
	void (*submit)(uint32_t context);
};

static int drm;
static uint32_t handles[BUFFERS];

static int try_call(unsigned long request, void *argument)
{
	while (ioctl(drm, request, argument))
		if (errno != EINTR && errno != EAGAIN)
			return -1;
	return 0;
}

static void call(unsigned long request, void *argument, const char *what)
{
	if (try_call(request, argument))
		err(1, "%s", what);
}

static uint64_t i915_create_buffer(int index)
{
	struct drm_i915_gem_mmap_offset where = { .flags = I915_MMAP_OFFSET_WC };
	struct drm_i915_gem_create create = { .size = BUFFER_SIZE };

	call(DRM_IOCTL_I915_GEM_CREATE, &create, "creating a buffer");
	handles[index] = create.handle;
	where.handle = create.handle;
	if (try_call(DRM_IOCTL_I915_GEM_MMAP_OFFSET, &where)) {
		where.flags = I915_MMAP_OFFSET_FIXED;	/* all that a discrete GPU takes */
		call(DRM_IOCTL_I915_GEM_MMAP_OFFSET, &where, "mapping a buffer");
	}
	return where.offset;
}

static uint32_t i915_create_context(void)
{
	struct drm_i915_gem_context_create create = {};

	call(DRM_IOCTL_I915_GEM_CONTEXT_CREATE, &create, "creating a context");
	return create.ctx_id;
}

static void i915_submit(uint32_t context)
{
	struct drm_i915_gem_exec_object2 objects[BUFFERS];
	struct drm_i915_gem_execbuffer2 execute = {
		(uintptr_t)objects, BUFFERS, .flags = I915_EXEC_RENDER, .rsvd1 = context,
	};
	struct drm_i915_gem_wait wait = { handles[BUFFERS - 1], .timeout_ns = -1 };

	for (int i = 0; i < BUFFERS; i++)
		objects[i] = (struct drm_i915_gem_exec_object2){
			handles[i], .offset = BUFFER_ADDRESS(i),
			.flags = EXEC_OBJECT_PINNED | (i < BUFFERS - 1 ? EXEC_OBJECT_WRITE : 0),
		};
	call(DRM_IOCTL_I915_GEM_EXECBUFFER2, &execute, "submitting");
	call(DRM_IOCTL_I915_GEM_WAIT, &wait, "waiting");
}

#if __has_include("drm/xe_drm.h")
#include <drm/xe_drm.h>

#define XE_SYSTEM_MEMORY	1
#define XE_COMMON_POLICIES	4

static uint32_t xe_vm(void)
{
	static struct drm_xe_vm_create vm;

	if (!vm.vm_id)
		call(DRM_IOCTL_XE_VM_CREATE, &vm, "creating an address space");
	return vm.vm_id;
}

static struct drm_xe_sync xe_new_fence(void)
{
	struct drm_syncobj_create create = {};

	call(DRM_IOCTL_SYNCOBJ_CREATE, &create, "creating a fence");
	return (struct drm_xe_sync){
		.type = DRM_XE_SYNC_TYPE_SYNCOBJ, .flags = DRM_XE_SYNC_FLAG_SIGNAL,
		.handle = create.handle,
	};
}

static void xe_finish(const struct drm_xe_sync *fence)
{
	struct drm_syncobj_destroy destroy = { fence->handle };
	struct drm_syncobj_wait wait = { (uintptr_t)&destroy.handle, INT64_MAX, 1 };

	call(DRM_IOCTL_SYNCOBJ_WAIT, &wait, "waiting");
	call(DRM_IOCTL_SYNCOBJ_DESTROY, &destroy, "destroying a fence");
}

static uint64_t xe_create_buffer(int index)
{
	struct drm_xe_gem_create create = {
		.size = BUFFER_SIZE, .placement = XE_SYSTEM_MEMORY,
		.cpu_caching = DRM_XE_GEM_CPU_CACHING_WB,
	};
	struct drm_xe_sync fence = xe_new_fence();
	struct drm_xe_vm_bind bind = {
		.vm_id = xe_vm(), .num_binds = 1, .num_syncs = 1, .syncs = (uintptr_t)&fence,
		.bind = { .range = BUFFER_SIZE, .addr = BUFFER_ADDRESS(index) },
	};
	struct drm_xe_gem_mmap_offset where = {};

	call(DRM_IOCTL_XE_GEM_CREATE, &create, "creating a buffer");
	bind.bind.obj = create.handle;
	/* For a cached buffer, xe refuses each cache policy that is not coherent with the CPU. */
	while (try_call(DRM_IOCTL_XE_VM_BIND, &bind))
		if (errno != EINVAL || ++bind.bind.pat_index == XE_COMMON_POLICIES)
			err(1, "binding a buffer");
	xe_finish(&fence);
	where.handle = create.handle;
	call(DRM_IOCTL_XE_GEM_MMAP_OFFSET, &where, "mapping a buffer");
	return where.offset;
}

static uint32_t xe_create_context(void)
{
	struct drm_xe_engine_class_instance engine = { DRM_XE_ENGINE_CLASS_RENDER };
	struct drm_xe_exec_queue_create queue = {
		.width = 1, .num_placements = 1, .vm_id = xe_vm(), .instances = (uintptr_t)&engine,
	};

	call(DRM_IOCTL_XE_EXEC_QUEUE_CREATE, &queue, "creating an exec queue");
	return queue.exec_queue_id;
}

static void xe_submit(uint32_t context)
{
	struct drm_xe_sync fence = xe_new_fence();
	struct drm_xe_exec execute = {
		.exec_queue_id = context, .num_syncs = 1, .syncs = (uintptr_t)&fence,
		.address = BUFFER_ADDRESS(BUFFERS - 1), .num_batch_buffer = 1,
	};

	call(DRM_IOCTL_XE_EXEC, &execute, "submitting");
	xe_finish(&fence);
}
#endif

static const struct driver *find_driver(const char *name)
{
	static const struct driver drivers[] = {
		{ "i915", i915_create_buffer, i915_create_context, i915_submit },
#ifdef DRM_IOCTL_XE_EXEC
		{ "xe", xe_create_buffer, xe_create_context, xe_submit },
#endif
	};

	for (size_t i = 0; i < sizeof(drivers) / sizeof(*drivers); i++)
		if (!strcmp(drivers[i].name, name))
			return &drivers[i];
	errx(1, "this program was built without the header of the driver \"%s\"", name);
}

static void *create_buffer(const struct driver *driver, int index)
{
	void *map = mmap(NULL, BUFFER_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, drm,
			 (off_t)driver->create_buffer(index));

	if (map == MAP_FAILED)
		err(1, "mapping a buffer");
	return map;
}
