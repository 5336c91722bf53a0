// SPDX-License-Identifier: MIT
#include <err.h>
#include <string.h>

#include "amd_client.h"

#define PAGE			4096
#define ONE_DWORD_NOP		0xffff1000
#define BUFFER_ALIGNMENT	8	/* dwords */

static void check(int result, const char *what)
{
	if (result)
		errx(1, "%s: %s", what, strerror(-result));
}

void amd_client_open(struct amd_client *client, int render_node)
{
	struct amdgpu_bo_alloc_request request = {
		sizeof(*client->memory), PAGE, AMDGPU_GEM_DOMAIN_GTT,
		AMDGPU_GEM_CREATE_VM_ALWAYS_VALID,
	};
	amdgpu_bo_handle buffer;
	amdgpu_va_handle range;
	uint32_t major, minor;
	uint64_t address;

	check(amdgpu_device_initialize(render_node, &major, &minor, &client->device),
	      "opening amdgpu");
	check(amdgpu_cs_ctx_create(client->device, &client->context), "making a context");
	check(amdgpu_bo_alloc(client->device, &request, &buffer), "allocating a buffer");
	check(amdgpu_bo_cpu_map(buffer, (void **)&client->memory), "mapping the buffer");
	check(amdgpu_va_range_alloc(client->device, amdgpu_gpu_va_range_general, request.alloc_size,
				    PAGE, 0, &address, &range, 0), "finding an address");
	check(amdgpu_bo_va_op(buffer, 0, request.alloc_size, address, 0, AMDGPU_VA_OP_MAP),
	      "mapping the buffer for the GPU");
	client->commands_address = address;
	client->data_address = address + offsetof(struct amd_client_memory, data);
}

void amd_client_submit(struct amd_client *client, uint32_t engine, const uint32_t *packets,
		       size_t size)
{
	struct drm_amdgpu_cs_chunk_ib buffer = {
		.va_start = client->commands_address, .ip_type = engine,
	};
	struct drm_amdgpu_cs_chunk chunk = {
		AMDGPU_CHUNK_ID_IB, sizeof(buffer) / 4, (uintptr_t)&buffer,
	};
	struct amdgpu_cs_fence fence = { .context = client->context, .ip_type = engine };
	uint32_t count = size / 4, done;

	if (size > sizeof(client->memory->commands))
		errx(1, "%zu bytes of packets are too many", size);
	memcpy(client->memory->commands, packets, size);
	while (count % BUFFER_ALIGNMENT)
		client->memory->commands[count++] = ONE_DWORD_NOP;
	buffer.ib_bytes = 4 * count;
	check(amdgpu_cs_submit_raw2(client->device, client->context, 0, 1, &chunk, &fence.fence),
	      "submitting");
	check(amdgpu_cs_query_fence_status(&fence, AMDGPU_TIMEOUT_INFINITE, 0, &done), "waiting");
}

void amd_client_hold_pstate(struct amd_client *client)
{
	check(amdgpu_cs_ctx_stable_pstate(client->context, AMDGPU_CTX_OP_SET_STABLE_PSTATE,
					  AMDGPU_CTX_STABLE_PSTATE_STANDARD, NULL),
	      "asking for the stable power state");
}
