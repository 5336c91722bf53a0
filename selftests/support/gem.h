/* SPDX-License-Identifier: MIT */
/* For programs in the guest: users' batches, under i915 or xe. A failure exits. */
#ifndef GEM_H
#define GEM_H

#include <stdbool.h>
#include <stdint.h>

#define GEM_SIZE	65536		/* bytes of the batch, and of each piece of memory */
#define GEM_ADDRESS	0x123450000ULL	/* of gem.memory */
#define GEM_MAX_OBJECTS	4

/* The model's command for a draw, or on a compute engine for a kernel */
#define GEM_DRAW(number)	(1 << 22 | (number))

/* The last is only for xe. */
enum gem_engine { GEM_RENDER, GEM_COMPUTE, GEM_COPY, GEM_MEDIA_GT_VIDEO };

struct gem {
	int fd;
	const struct gem_driver *driver;
	void *memory;
	uint32_t *batch, *next;

	/* The batch is the first. */
	struct gem_object {
		uint32_t handle;
		uint64_t address;	/* 0 leaves it to the driver */
	} objects[GEM_MAX_OBJECTS];
	int object_count;
	uint32_t vm, last_job;		/* xe's address space, and a sync object */
};

/* With a batch, and with @gem->memory at GEM_ADDRESS. */
void gem_open(struct gem *gem, int gpu);
/* With only a batch. @fd is a render node. */
void gem_init(struct gem *gem, int fd);
/* Returns the CPU's mapping. The GPU has it at @address from the next batch on. */
void *gem_add_memory(struct gem *gem, uint64_t address);

/* These return a context of i915, or an exec queue of xe. The first is for the render engine. */
uint32_t gem_create_context(const struct gem *gem);
uint32_t gem_create_context_on(const struct gem *gem, enum gem_engine engine);

/* Ends the batch at @gem->next, and starts it. After gem_wait(), the next is written over it. */
void gem_start(struct gem *gem, uint32_t context);
void gem_wait(const struct gem *gem);
/* Both of those. */
void gem_submit(struct gem *gem, uint32_t context);

/* What differs between the drivers */
struct gem_driver {
	void (*init)(struct gem *gem);
	/* Sets the handle, and returns the offset to mmap(). */
	uint64_t (*create_object)(const struct gem *gem, struct gem_object *object);
	uint32_t (*create_context)(const struct gem *gem, enum gem_engine engine);
	void (*start)(const struct gem *gem, uint32_t context);
	void (*wait)(const struct gem *gem);
};

extern const struct gem_driver gem_i915, gem_xe;

/* An ioctl that is restarted until it is done. The first returns 0 or a negative errno. */
int gem_try(const struct gem *gem, unsigned long command, void *argument);
void gem_ask(const struct gem *gem, unsigned long command, void *argument);

#endif
