// SPDX-License-Identifier: MIT
/* Batches under i915, which binds the objects that each submission lists. */
#include <i915_drm.h>

#include "gem.h"

static uint64_t create_object(const struct gem *gem, struct gem_object *object)
{
	struct drm_i915_gem_create create = { GEM_SIZE };
	struct drm_i915_gem_mmap_offset map = { .flags = I915_MMAP_OFFSET_FIXED };

	gem_ask(gem, DRM_IOCTL_I915_GEM_CREATE, &create);
	object->handle = create.handle;
	map.handle = create.handle;
	/* A discrete GPU takes only this kind of mapping, and no other GPU does. */
	if (gem_try(gem, DRM_IOCTL_I915_GEM_MMAP_OFFSET, &map)) {
		map.flags = I915_MMAP_OFFSET_WB;
		gem_ask(gem, DRM_IOCTL_I915_GEM_MMAP_OFFSET, &map);
	}
	return map.offset;
}

/* A context's first engine is the render engine, unless it is given a list. */
static uint32_t create_context(const struct gem *gem, enum gem_engine engine)
{
	I915_DEFINE_CONTEXT_PARAM_ENGINES(list, 1) = {
		.engines = { { engine == GEM_COPY ? I915_ENGINE_CLASS_COPY :
						    I915_ENGINE_CLASS_COMPUTE } },
	};
	struct drm_i915_gem_context_create_ext_setparam use_list = {
		.base.name = I915_CONTEXT_CREATE_EXT_SETPARAM,
		.param = { .param = I915_CONTEXT_PARAM_ENGINES, .size = sizeof(list),
			   .value = (uintptr_t)&list },
	};
	struct drm_i915_gem_context_create_ext context = {
		.flags = I915_CONTEXT_CREATE_FLAGS_USE_EXTENSIONS,
		.extensions = engine == GEM_RENDER ? 0 : (uintptr_t)&use_list,
	};

	gem_ask(gem, DRM_IOCTL_I915_GEM_CONTEXT_CREATE_EXT, &context);
	return context.ctx_id;
}

static void start(const struct gem *gem, uint32_t context)
{
	struct drm_i915_gem_exec_object2 objects[GEM_MAX_OBJECTS] = {};
	struct drm_i915_gem_execbuffer2 run = {
		(uintptr_t)objects, gem->object_count, .flags = I915_EXEC_BATCH_FIRST,
		.rsvd1 = context,
	};

	for (int i = 0; i < gem->object_count; i++) {
		objects[i].handle = gem->objects[i].handle;
		objects[i].offset = gem->objects[i].address;
		if (objects[i].offset)
			objects[i].flags = EXEC_OBJECT_PINNED | EXEC_OBJECT_SUPPORTS_48B_ADDRESS |
					   EXEC_OBJECT_WRITE;
	}
	gem_ask(gem, DRM_IOCTL_I915_GEM_EXECBUFFER2, &run);
}

static void wait_for_batch(const struct gem *gem)
{
	struct drm_i915_gem_wait wait = { gem->objects[0].handle, .timeout_ns = -1 };

	gem_ask(gem, DRM_IOCTL_I915_GEM_WAIT, &wait);
}

const struct gem_driver gem_i915 = {
	.create_object = create_object,
	.create_context = create_context,
	.start = start,
	.wait = wait_for_batch,
};
