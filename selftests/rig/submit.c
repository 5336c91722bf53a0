// SPDX-License-Identifier: MIT
/*
 * Usage, in the guest: submit RENDER_NODE
 *
 * Each line of input holds a number, which names a GEM context of this process.
 * Runs an empty batch in it on i915's render engine, waits, and prints "done".
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <i915_drm.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#define MAX_CONTEXTS		256
#define MI_BATCH_BUFFER_END	(0x0a << 23)

static void call(int fd, unsigned long request, void *argument, const char *what)
{
	while (ioctl(fd, request, argument))
		if (errno != EINTR && errno != EAGAIN)
			err(1, "%s", what);
}

static uint32_t create_batch(int fd)
{
	static const uint32_t commands[2] = { MI_BATCH_BUFFER_END };
	struct drm_i915_gem_pwrite fill = { .size = sizeof(commands),
					    .data_ptr = (uintptr_t)commands };
	struct drm_i915_gem_create create = { .size = 4096 };

	call(fd, DRM_IOCTL_I915_GEM_CREATE, &create, "creating the batch");
	fill.handle = create.handle;
	call(fd, DRM_IOCTL_I915_GEM_PWRITE, &fill, "writing the batch");
	return create.handle;
}

static uint32_t create_context(int fd)
{
	struct drm_i915_gem_context_create create = {};

	call(fd, DRM_IOCTL_I915_GEM_CONTEXT_CREATE, &create, "creating a context");
	return create.ctx_id;
}

static void run_batch(int fd, uint32_t batch, uint32_t context)
{
	struct drm_i915_gem_exec_object2 object = { .handle = batch };
	struct drm_i915_gem_execbuffer2 execute = {
		.buffers_ptr = (uintptr_t)&object, .buffer_count = 1, .batch_len = 8,
		.flags = I915_EXEC_RENDER, .rsvd1 = context,
	};
	struct drm_i915_gem_wait wait = { .bo_handle = batch, .timeout_ns = -1 };

	call(fd, DRM_IOCTL_I915_GEM_EXECBUFFER2, &execute, "submitting");
	call(fd, DRM_IOCTL_I915_GEM_WAIT, &wait, "waiting");
}

int main(int argc, char **argv)
{
	uint32_t contexts[MAX_CONTEXTS] = {}, batch;
	char line[64], *end;
	int fd;

	if (argc != 2)
		errx(2, "usage: submit RENDER_NODE");
	fd = open(argv[1], O_RDWR);
	if (fd < 0)
		err(1, "%s", argv[1]);
	batch = create_batch(fd);

	while (fgets(line, sizeof(line), stdin)) {
		unsigned long n = strtoul(line, &end, 10);

		if (end == line || (*end && *end != '\n') || n >= MAX_CONTEXTS)
			errx(2, "expected a context number below %d", MAX_CONTEXTS);
		if (!contexts[n])
			contexts[n] = create_context(fd);
		run_batch(fd, batch, contexts[n]);
		puts("done");
		fflush(stdout);
	}
	return 0;
}
