// SPDX-License-Identifier: MIT
/* amdgpu's ioctls, as far as it takes to run packets of our own. */
#include <sys/mman.h>
#include <unistd.h>

#include "client.h"

#define ONE_DWORD_NOP		0xffff1000
#define PACKETS_ALIGNMENT	8	/* dwords */

static int call(const struct amd_client *client, unsigned long request, void *argument)
{
	return tally_drm_ioctl(client->fd, request, argument) ? -errno : 0;
}

static int map_buffer(struct amd_client *client, size_t size)
{
	/* A buffer that is always valid need not be listed in each submission. */
	union drm_amdgpu_gem_create create = {
		.in = { size, getpagesize(), AMDGPU_GEM_DOMAIN_GTT,
			AMDGPU_GEM_CREATE_VM_ALWAYS_VALID },
	};
	/* Uncached, so that our packets and results displace nothing from the measured L2 cache. */
	struct drm_amdgpu_gem_va mapping = {
		.operation = AMDGPU_VA_OP_MAP,
		.flags = AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE |
			 AMDGPU_VM_PAGE_EXECUTABLE | AMDGPU_VM_MTYPE_UC,
		.va_address = CLIENT_ADDRESS,
		.map_size = size,
	};
	union drm_amdgpu_gem_mmap place = {};
	int ret = call(client, DRM_IOCTL_AMDGPU_GEM_CREATE, &create);
	void *memory;

	mapping.handle = create.out.handle;
	place.in.handle = create.out.handle;
	ret = ret ?: call(client, DRM_IOCTL_AMDGPU_GEM_VA, &mapping) ?:
		     call(client, DRM_IOCTL_AMDGPU_GEM_MMAP, &place);
	if (ret)
		return ret;

	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, client->fd,
		      (off_t)place.out.addr_ptr);
	if (memory == MAP_FAILED)
		return -errno;
	client->memory = memory;
	client->size = size;
	return 0;
}

/* Gives the client a buffer of at least @size bytes. Close the client even after a failure. */
int tally_client_open(struct amd_client *client, const struct gputally_device *device, size_t size,
		      struct gputally_error *error)
{
	size_t page = getpagesize();

	*client = (struct amd_client){ .fd = tally_open_render_node(device, error) };
	if (client->fd < 0)
		return client->fd;
	errno = -map_buffer(client, (size + page - 1) / page * page);
	return errno ? tally_fail_errno(error, "asking amdgpu for a buffer") : 0;
}

/* This frees the contexts too. May be called again. */
void tally_client_close(struct amd_client *client)
{
	if (client->memory)
		munmap(client->memory, client->size);
	if (client->fd >= 0)
		close(client->fd);
	*client = (struct amd_client){ .fd = -1 };
}

int tally_client_new_context(const struct amd_client *client, int32_t priority, uint32_t *context)
{
	union drm_amdgpu_ctx request = { .in = { AMDGPU_CTX_OP_ALLOC_CTX, .priority = priority } };
	int ret = call(client, DRM_IOCTL_AMDGPU_CTX, &request);

	*context = request.out.alloc.ctx_id;
	return ret;
}

/* @op is one of AMDGPU_CTX_OP_*. @out may be NULL. */
int tally_client_context_op(const struct amd_client *client, uint32_t context, uint32_t op,
			    uint32_t flags, union drm_amdgpu_ctx_out *out)
{
	union drm_amdgpu_ctx request = { .in = { op, flags, context } };
	int ret = call(client, DRM_IOCTL_AMDGPU_CTX, &request);

	if (out)
		*out = request.out;
	return ret;
}

static uint32_t engine_of(const struct amd_job *job)
{
	return job->queue == GPUTALLY_QUEUE_GRAPHICS ? AMDGPU_HW_IP_GFX : AMDGPU_HW_IP_COMPUTE;
}

/* @commands lie in the client's buffer, and must stay as they are until the job is done. */
int tally_client_submit(const struct amd_client *client, struct amd_job *job,
			struct commands *commands)
{
	struct drm_amdgpu_cs_chunk_ib packets = {
		/* Without this flag, gfx9 would empty its L2 cache after each of our jobs. */
		.flags = AMDGPU_IB_FLAG_TC_WB_NOT_INVALIDATE,
		.va_start = CLIENT_ADDRESS + ((char *)commands->dwords - (char *)client->memory),
		.ip_type = engine_of(job),
		.ring = job->number,
	};
	struct drm_amdgpu_cs_chunk chunk = {
		AMDGPU_CHUNK_ID_IB, sizeof(packets) / sizeof(uint32_t), (uintptr_t)&packets,
	};
	uint64_t chunks[] = { (uintptr_t)&chunk };
	union drm_amdgpu_cs request = {
		.in = { .ctx_id = job->context, .num_chunks = 1, .chunks = (uintptr_t)chunks },
	};
	int ret;

	while (commands->count % PACKETS_ALIGNMENT)
		tally_emit(commands, ONE_DWORD_NOP);
	if (commands->count > commands->capacity)
		return -E2BIG;
	packets.ib_bytes = commands->count * sizeof(uint32_t);
	ret = call(client, DRM_IOCTL_AMDGPU_CS, &request);
	job->fence = request.out.handle;
	return ret;
}

/* Fails with -ETIMEDOUT if the job is still running after @patience_ns. */
int tally_client_wait(const struct amd_client *client, const struct amd_job *job,
		      uint64_t patience_ns)
{
	union drm_amdgpu_wait_cs request = {
		.in = {
			.handle = job->fence,
			.timeout = tally_now_ns() + patience_ns,
			.ip_type = engine_of(job),
			.ring = job->number,
			.ctx_id = job->context,
		},
	};

	return call(client, DRM_IOCTL_AMDGPU_WAIT_CS, &request) ?:
	       request.out.status ? -ETIMEDOUT : 0;
}

/* @query is one of the AMDGPU_INFO_* that take no argument. */
int tally_client_info(const struct amd_client *client, uint32_t query, void *answer, size_t size)
{
	struct drm_amdgpu_info request = { (uintptr_t)answer, size, query };

	return call(client, DRM_IOCTL_AMDGPU_INFO, &request);
}
