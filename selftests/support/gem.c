// SPDX-License-Identifier: MIT
/* Users' batches, as far as they are the same under i915 and xe. */
#include <drm.h>
#include <err.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "gem.h"
#include "guest.h"

#define MI_BATCH_BUFFER_END	(0x0a << 23)

int gem_try(const struct gem *gem, unsigned long command, void *argument)
{
	int ret;

	do
		ret = call(gem->fd, command, argument);
	while (ret == -EINTR || ret == -EAGAIN);
	return ret;
}

void gem_ask(const struct gem *gem, unsigned long command, void *argument)
{
	int ret = gem_try(gem, command, argument);

	if (ret)
		errx(1, "the DRM driver's ioctl %#lx failed: %s", command, strerror(-ret));
}

void *gem_add_memory(struct gem *gem, uint64_t address)
{
	struct gem_object *object = gem->objects + gem->object_count;
	void *memory;

	if (gem->object_count++ == GEM_MAX_OBJECTS)
		errx(1, "there is room for only %d GEM objects", GEM_MAX_OBJECTS);
	object->address = address;
	memory = mmap(NULL, GEM_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, gem->fd,
		      gem->driver->create_object(gem, object));
	if (memory == MAP_FAILED)
		err(1, "mapping a GEM object");
	return memory;
}

void gem_init(struct gem *gem, int fd)
{
	char name[16] = "";
	struct drm_version version = { .name = name, .name_len = sizeof(name) - 1 };

	*gem = (struct gem){ fd };
	gem_ask(gem, DRM_IOCTL_VERSION, &version);
	gem->driver = strcmp(name, "xe") != 0 ? &gem_i915 : &gem_xe;
	if (gem->driver->init)
		gem->driver->init(gem);
	gem->batch = gem_add_memory(gem, 0);
	gem->next = gem->batch;
}

void gem_open(struct gem *gem, int gpu)
{
	gem_init(gem, open_render_node(gpu));
	gem->memory = gem_add_memory(gem, GEM_ADDRESS);
}

uint32_t gem_create_context_on(const struct gem *gem, enum gem_engine engine)
{
	return gem->driver->create_context(gem, engine);
}

uint32_t gem_create_context(const struct gem *gem)
{
	return gem_create_context_on(gem, GEM_RENDER);
}

void gem_start(struct gem *gem, uint32_t context)
{
	*gem->next = MI_BATCH_BUFFER_END;
	gem->next = gem->batch;
	gem->driver->start(gem, context);
}

void gem_wait(const struct gem *gem)
{
	gem->driver->wait(gem);
}

void gem_submit(struct gem *gem, uint32_t context)
{
	gem_start(gem, context);
	gem_wait(gem);
}
