// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <i915_drm.h>
#include <sys/mman.h>

#include "gem.h"
#include "guest.h"

#define MI_BATCH_BUFFER_END	(0x0a << 23)

static void ask(const struct gem *gem, unsigned long command, void *argument)
{
	int ret;

	do
		ret = call(gem->fd, command, argument);
	while (ret == -EINTR || ret == -EAGAIN);
	if (ret)
		errx(1, "i915's ioctl %#lx failed with %d", command, ret);
}

static void *create(const struct gem *gem, uint32_t *handle)
{
	struct drm_i915_gem_create object = { GEM_SIZE };
	struct drm_i915_gem_mmap_offset map = { .flags = I915_MMAP_OFFSET_WB };

	ask(gem, DRM_IOCTL_I915_GEM_CREATE, &object);
	*handle = object.handle;
	map.handle = object.handle;
	ask(gem, DRM_IOCTL_I915_GEM_MMAP_OFFSET, &map);
	return mmap(NULL, GEM_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, gem->fd, map.offset);
}

void gem_open(struct gem *gem, int gpu)
{
	gem->fd = open_render_node(gpu);
	gem->memory = create(gem, &gem->handles[0]);
	gem->batch = create(gem, &gem->handles[1]);
	gem->next = gem->batch;
}

uint32_t gem_create_context(const struct gem *gem)
{
	struct drm_i915_gem_context_create context = {};

	ask(gem, DRM_IOCTL_I915_GEM_CONTEXT_CREATE, &context);
	return context.ctx_id;
}

void gem_submit(struct gem *gem, uint32_t context)
{
	struct drm_i915_gem_exec_object2 objects[] = {
		{ gem->handles[0], .offset = GEM_ADDRESS,
		  .flags = EXEC_OBJECT_PINNED | EXEC_OBJECT_SUPPORTS_48B_ADDRESS |
			   EXEC_OBJECT_WRITE },
		{ gem->handles[1] },
	};
	struct drm_i915_gem_execbuffer2 run = {
		(uintptr_t)objects, 2, .flags = I915_EXEC_RENDER, .rsvd1 = context,
	};

	*gem->next = MI_BATCH_BUFFER_END;
	gem->next = gem->batch;
	ask(gem, DRM_IOCTL_I915_GEM_EXECBUFFER2, &run);
	ask(gem, DRM_IOCTL_I915_GEM_WAIT, &(struct drm_i915_gem_wait){ gem->handles[1], 0, -1 });
}
