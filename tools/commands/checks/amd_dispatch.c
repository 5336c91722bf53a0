// SPDX-License-Identifier: MIT
/* A known number of waves, dispatched by a process of its own, as a measured program would. */
#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "amd_checks.h"
#include "amd_regs.h"
#include "amd_shader_table.h"

#define PACKET3(opcode, length)	(3U << 30 | ((length) - 1) << 16 | (opcode) << 8 | FOR_COMPUTE)
#define FOR_COMPUTE		0x2
#define ONE_DWORD_NOP		0xffff1000
#define PACKETS_ALIGNMENT	8	/* dwords */

#define DISPATCH_DIRECT		0x15
#define   COMPUTE_SHADER_EN	0x1
#define EVENT_WRITE		0x46
#define   CS_PARTIAL_FLUSH	0x407
#define SET_SH_REG		0x76
#define   SH_START		0x2c00

#define COMPUTE_START_X		0x2e04	/* then Y and Z, and the size of a group in X, Y and Z */
#define COMPUTE_PGM_LO		0x2e0c
#define COMPUTE_PGM_RSRC1	0x2e12	/* 0 asks for the fewest registers. RSRC2 follows */
#define   TWO_USER_SGPRS	0x4
#define COMPUTE_RESOURCE_LIMITS	0x2e15
#define COMPUTE_TMPRING_SIZE	0x2e18
#define COMPUTE_USER_DATA_0	0x2e40

#define PAGE			4096

/* The GPU reads ahead of the last instruction, so the shader comes first. */
struct memory {
	uint32_t shader[256];
	uint32_t packets[768];
};

struct dispatcher {
	amdgpu_device_handle device;
	amdgpu_context_handle context;
	struct memory *memory;
	uint64_t address;
	size_t count;	/* of the dwords in memory->packets */
};

#define emit(dispatcher, opcode, ...)						\
	emit_packet(dispatcher, opcode, (uint32_t[]){ __VA_ARGS__ },		\
		    sizeof((uint32_t[]){ __VA_ARGS__ }) / sizeof(uint32_t))
#define set_registers(dispatcher, first, ...) \
	emit(dispatcher, SET_SH_REG, (first) - SH_START, __VA_ARGS__)

static void emit_packet(struct dispatcher *dispatcher, uint32_t opcode, const uint32_t *body,
			size_t length)
{
	dispatcher->memory->packets[dispatcher->count++] = PACKET3(opcode, length);
	memcpy(dispatcher->memory->packets + dispatcher->count, body, length * sizeof(*body));
	dispatcher->count += length;
}

static const struct amd_shader *shader_for(const struct gputally_target *target)
{
	const char *chip = gputally_target_get(target, "chip");

	for (size_t i = 0; i < ARRAY_SIZE(amd_shaders); i++)
		if (!strncmp(chip, amd_shaders[i].prefix, strlen(amd_shaders[i].prefix)))
			return &amd_shaders[i];
	return NULL;
}

bool can_dispatch_on(const struct gputally_target *target)
{
	return shader_for(target);
}

static int connect_to_amdgpu(struct dispatcher *dispatcher, int node)
{
	struct amdgpu_bo_alloc_request request = {
		sizeof(struct memory), PAGE, AMDGPU_GEM_DOMAIN_GTT,
		AMDGPU_GEM_CREATE_VM_ALWAYS_VALID,
	};
	amdgpu_bo_handle buffer;
	amdgpu_va_handle range;
	uint32_t major, minor;

	return amdgpu_device_initialize(node, &major, &minor, &dispatcher->device) ?:
	       amdgpu_cs_ctx_create(dispatcher->device, &dispatcher->context) ?:
	       amdgpu_bo_alloc(dispatcher->device, &request, &buffer) ?:
	       amdgpu_bo_cpu_map(buffer, (void **)&dispatcher->memory) ?:
	       amdgpu_va_range_alloc(dispatcher->device, amdgpu_gpu_va_range_general,
				     request.alloc_size, PAGE, 0, &dispatcher->address, &range,
				     0) ?:
	       amdgpu_bo_va_op(buffer, 0, request.alloc_size, dispatcher->address, 0,
			       AMDGPU_VA_OP_MAP);
}

/* Each work group has one thread, and so is one wave. That loads a word of its own code. */
static void emit_dispatch(struct dispatcher *dispatcher, const struct amd_shader *shader,
			  enum own_window window)
{
	uint64_t address = dispatcher->address;

	memcpy(dispatcher->memory->shader, shader->code, sizeof(shader->code));
	if (window != LEAVES_WINDOW)
		set_registers(dispatcher, COMPUTE_PERFCOUNT_ENABLE, window == OPENS_WINDOW);
	set_registers(dispatcher, COMPUTE_START_X, 0, 0, 0, 1, 1, 1);
	set_registers(dispatcher, COMPUTE_PGM_LO, address >> 8, address >> 40);
	set_registers(dispatcher, COMPUTE_PGM_RSRC1, 0, TWO_USER_SGPRS);
	if (shader->rsrc3)
		set_registers(dispatcher, shader->rsrc3, 0);
	set_registers(dispatcher, COMPUTE_RESOURCE_LIMITS, 0);
	set_registers(dispatcher, COMPUTE_TMPRING_SIZE, 0);
	set_registers(dispatcher, COMPUTE_USER_DATA_0, address, address >> 32);
	emit(dispatcher, DISPATCH_DIRECT, KNOWN_WAVES, 1, 1, COMPUTE_SHADER_EN);
	emit(dispatcher, EVENT_WRITE, CS_PARTIAL_FLUSH);
	if (window == OPENS_WINDOW)
		set_registers(dispatcher, COMPUTE_PERFCOUNT_ENABLE, 0);
	while (dispatcher->count % PACKETS_ALIGNMENT)
		dispatcher->memory->packets[dispatcher->count++] = ONE_DWORD_NOP;
}

static int submit(const struct dispatcher *dispatcher)
{
	struct drm_amdgpu_cs_chunk_ib packets = {
		.flags = AMDGPU_IB_FLAG_EMIT_MEM_SYNC,
		.va_start = dispatcher->address + offsetof(struct memory, packets),
		.ib_bytes = dispatcher->count * sizeof(uint32_t),
		.ip_type = AMDGPU_HW_IP_COMPUTE,
	};
	struct drm_amdgpu_cs_chunk chunk = {
		AMDGPU_CHUNK_ID_IB, sizeof(packets) / sizeof(uint32_t), (uintptr_t)&packets,
	};
	struct amdgpu_cs_fence fence = { dispatcher->context, AMDGPU_HW_IP_COMPUTE };
	uint32_t done;

	return amdgpu_cs_submit_raw2(dispatcher->device, dispatcher->context, 0, 1, &chunk,
				     &fence.fence) ?:
	       amdgpu_cs_query_fence_status(&fence, AMDGPU_TIMEOUT_INFINITE, 0, &done);
}

/* Returns 0 or a negative errno. The process exits next, which frees everything. */
static int dispatch(const struct gputally_target *target, enum own_window window)
{
	int node = open_render_node(gputally_target_get(target, "pci_address")), ret;
	struct dispatcher dispatcher = {};

	if (node < 0)
		return -errno;
	ret = connect_to_amdgpu(&dispatcher, node);
	if (ret)
		return ret;
	emit_dispatch(&dispatcher, shader_for(target), window);
	return submit(&dispatcher);
}

/* Returns once KNOWN_WAVES waves have run on the GPU @target: 0, or else an errno. */
int dispatch_known_waves(const struct gputally_target *target, enum own_window window)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(abs(dispatch(target, window)));
	if (child < 0 || waitpid(child, &status, 0) < 0)
		return errno;
	return WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
}
