// SPDX-License-Identifier: MIT
/*
 * The command processor as amdgpu uses it: its queues, and the PM4 packets of the kernel, of which
 * those without an effect here are skipped. Users' buffers go to packets.c, which is strict.
 */
#include <stdlib.h>

#include "soc.h"

/* The graphics ring up to gfx9. Later chips map it like the others. */
#define CP_RB0_BASE		0x3040
#define CP_RB0_CNTL		0x3041
#define CP_RB0_RPTR_ADDR	0x3043
#define CP_RB_DOORBELL_CONTROL	0x3059
#define   DOORBELL_ENABLE	BIT(30)
#define   DOORBELL(control)	((control) >> 2 & 0x3ffffff)
#define CP_RB0_BASE_HI		0x30b1

/* A queue's registers, from CP_HQD_PQ_BASE on. Its descriptor in memory, the MQD, has a copy. */
enum { PQ_BASE, PQ_REPORT = 3, PQ_DOORBELL = 7, PQ_CONTROL = 9, PQ_REGISTERS };
#define PQ_AFTER_HQD_ACTIVE	6
#define PQ_IN_MQD		544	/* bytes */
#define RING_DWORDS(control)	(2U << ((control) & 0x3f))

#define SAFE_MODE_REQUEST	BIT(0)
#define SOURCE_KIQ_FENCE	178
#define GFX10_CPC_INT_STATUS	0x30b5
#define   KIQ_FENCE		BIT(29)

struct packet {
	struct gpu *gpu;
	const struct queue *queue;
	const uint32_t *body;
	size_t length;
};

static struct queue queue_of_registers(const uint32_t *pq)
{
	return (struct queue){
		COMPUTE_QUEUE, DOORBELL(pq[PQ_DOORBELL]), .base = pair(pq + PQ_BASE) << 8,
		.report = pair(pq + PQ_REPORT), .dwords = RING_DWORDS(pq[PQ_CONTROL]),
	};
}

/* The caller sets the kind, the doorbell and the id. */
struct queue cp_queue_of_mqd(struct gpu *gpu, uint64_t mqd)
{
	uint32_t pq[PQ_REGISTERS];

	gmc_load(gpu, 0, mqd + PQ_IN_MQD, pq, sizeof(pq));
	return queue_of_registers(pq);
}

/* As an interrupt names the queue. */
uint32_t cp_queue_id(unsigned int engine, unsigned int pipe, unsigned int queue)
{
	return queue << 4 | engine << 2 | pipe;
}

/* A queue stops, and the RLC enters its safe mode, as soon as it is asked to. */
bool cp_read(struct gpu *gpu, uint32_t offset, uint32_t *value)
{
	const struct core_layout *core = gpu->chip->platform->core;

	*value = offset == core->rlc_safe_mode ? STORED(gpu, offset) & ~SAFE_MODE_REQUEST : 0;
	return offset == core->rlc_safe_mode || offset == core->hqd_active;
}

/*
 * amdgpu sets up two queues through registers. One of them, the KIQ, then maps the others.
 * On gfx12 the KIQ is a second MES.
 */
void cp_written(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	const struct core_layout *core = gpu->chip->platform->core;
	uint32_t chosen = STORED(gpu, core->gfx_cntl);
	struct queue queue;

	if (offset == core->hqd_active && value & 1) {
		queue = queue_of_registers(&STORED(gpu, offset + PQ_AFTER_HQD_ACTIVE));
		queue.id = cp_queue_id(chosen >> 2 & 3, chosen & 3, chosen >> 8 & 7);
		if (is_gfx(gpu, GFX12))
			queue.kind = MES_QUEUE;
		queues_add(gpu, &queue);
	} else if (offset == CP_RB_DOORBELL_CONTROL && value & DOORBELL_ENABLE &&
		   is_gfx(gpu, GCN)) {
		const uint32_t base[] = { STORED(gpu, CP_RB0_BASE), STORED(gpu, CP_RB0_BASE_HI) };

		queue = (struct queue){
			GRAPHICS_QUEUE, DOORBELL(value), .base = pair(base) << 8,
			.report = pair(&STORED(gpu, CP_RB0_RPTR_ADDR)),
			.dwords = RING_DWORDS(STORED(gpu, CP_RB0_CNTL)),
		};
		queues_add(gpu, &queue);
	} else if (offset == GFX10_CPC_INT_STATUS && value & KIQ_FENCE && is_gfx(gpu, GFX10)) {
		ih_raise(gpu, CLIENT_CP, SOURCE_KIQ_FENCE, 0, 0);
	}
}

static void store(const struct packet *packet, uint64_t address, uint64_t value, size_t size)
{
	gmc_store(packet->gpu, packet->queue->vmid, address, &value, size);
}

static void set_uconfig_reg(const struct packet *packet)
{
	for (size_t i = 1; i < packet->length; i++)
		soc_write(packet->gpu, UCONFIG_START + (packet->body[0] & 0xffff) + i - 1,
			  packet->body[i]);
}

static void write_data(const struct packet *packet)
{
	bool to_memory = packet->body[0] >> 8 & 0xf, one_address = packet->body[0] & BIT(16);
	uint64_t address = pair(packet->body + 1);

	/* What amdgpu saves for preemption lies in the job's address space, and is never needed. */
	if (to_memory && !gmc_is_mapped(packet->gpu, packet->queue->vmid, address))
		return;
	for (size_t i = 0; i + 3 < packet->length; i++)
		if (to_memory)
			store(packet, address + 4 * i, packet->body[i + 3], 4);
		else
			soc_write(packet->gpu, address + (one_address ? 0 : i),
				  packet->body[i + 3]);
}

/* From a register or the clock, to memory. */
static void copy_data(const struct packet *packet)
{
	enum { GPU_CLOCK = 9, COPY_64_BITS = BIT(16) };
	const uint32_t *body = packet->body;

	store(packet, pair(body + 3),
	      (body[0] & 0xf) == GPU_CLOCK ? packet->gpu->clocks : soc_read(packet->gpu, body[1]),
	      body[0] & COPY_64_BITS ? 8 : 4);
}

/* Nothing takes time, so only the write that can come before the wait is left. */
static void wait_reg_mem(const struct packet *packet)
{
	enum { WRITE_THEN_WAIT = 1 };

	if ((packet->body[0] >> 6 & 3) == WRITE_THEN_WAIT)
		soc_write(packet->gpu, packet->body[1], packet->body[3]);
}

static void indirect_buffer(const struct packet *packet)
{
	uint32_t count = packet->body[2] & 0xfffff, user_vmid = packet->body[2] >> 24 & 0xf;
	struct gpu *gpu = packet->gpu;
	uint32_t *dwords = gmc_load_commands(gpu, user_vmid ?: packet->queue->vmid,
					     pair(packet->body) & ~3ULL, count);

	gpu->user_vmid = user_vmid;
	if (user_vmid)
		packets_execute(gpu, packet->queue->kind == GRAPHICS_QUEUE, dwords, count);
	else
		cp_execute(gpu, packet->queue, dwords, count);
	gpu->user_vmid = 0;
	free(dwords);
}

static void end_of_pipe(const struct packet *packet, uint32_t control, uint64_t address,
			uint64_t value, uint32_t context)
{
	enum { NO_DATA, DATA_32, DATA_64, TIMESTAMP } data = control >> 29;
	bool interrupts = control >> 24 & 7;

	if (data != NO_DATA)
		store(packet, address, data == TIMESTAMP ? packet->gpu->clocks : value,
		      data == DATA_32 ? 4 : 8);
	if (interrupts)
		ih_raise(packet->gpu, CLIENT_CP, SOURCE_END_OF_PIPE, packet->queue->id, context);
}

static void event_write_eop(const struct packet *packet)
{
	const uint32_t *body = packet->body;

	end_of_pipe(packet, body[2], pair(body + 1) << 16 >> 16, pair(body + 3), 0);
}

static void release_mem(const struct packet *packet)
{
	const uint32_t *body = packet->body;

	end_of_pipe(packet, body[1], pair(body + 2), pair(body + 4),
		    packet->length > 6 ? body[6] : 0);
}

static void map_queues(const struct packet *packet)
{
	enum { ENGINE_GRAPHICS = 4, ENGINE_MES = 5 };
	uint32_t first = packet->body[0], second = packet->body[1], engine = first >> 26 & 7;
	struct queue queue = cp_queue_of_mqd(packet->gpu, pair(packet->body + 2));

	queue.doorbell = DOORBELL(second);
	if (is_gfx(packet->gpu, GFX8)) {
		queue.doorbell &= 0x1fffff;
		queue.id = cp_queue_id(1 + (second >> 31), second >> 29 & 3, second >> 26 & 7);
	} else if (engine == ENGINE_GRAPHICS) {
		queue.kind = GRAPHICS_QUEUE;
		queue.id = cp_queue_id(0, first >> 16 & 3, 0);
	} else {
		/* Before gfx11, the packet counts compute engines from 0, interrupts from 1. */
		queue.kind = engine == ENGINE_MES ? MES_QUEUE : COMPUTE_QUEUE;
		queue.id = cp_queue_id((first >> 18 & 1) + !is_gfx(packet->gpu, FROM_GFX11),
				       first >> 16 & 3, first >> 13 & 7);
	}
	queues_add(packet->gpu, &queue);
}

/* amdgpu names a single ring, which can stay. KFD takes off all the queues of its run list. */
static void unmap_queues(const struct packet *packet)
{
	if (packet->body[0] >> 4 & 3)
		hws_unmap_all(packet->gpu);
}

/* gfx8's packets for KFD are of another kind. */
static void run_list(const struct packet *packet)
{
	if (!is_gfx(packet->gpu, GFX8))
		hws_run_list(packet->gpu, pair(packet->body), packet->body[2] & 0xfffff);
}

/* KFD's fence */
static void query_status(const struct packet *packet)
{
	store(packet, pair(packet->body + 2), pair(packet->body + 4), 8);
}

static void (*const handlers[256])(const struct packet *packet) = {
	[0x37] = write_data, [0x3c] = wait_reg_mem, [0x3f] = indirect_buffer, [0x40] = copy_data,
	[0x47] = event_write_eop, [0x49] = release_mem, [0x79] = set_uconfig_reg,
	[0xa2] = map_queues, [0xa3] = unmap_queues, [0xa4] = query_status, [0xa5] = run_list,
};

void cp_execute(struct gpu *gpu, const struct queue *queue, const uint32_t *dwords, size_t count)
{
	for (size_t at = 0; at < count; at++) {
		uint32_t header = dwords[at];
		struct packet packet = { gpu, queue, dwords + at + 1, (header >> 16 & 0x3fff) + 1 };

		if (header == ONE_DWORD_NOP || header >> 30 != 3)
			continue;
		at += packet.length;
		if (at >= count)
			violation(gpu, "amdgpu's packet %#x is cut short", header);
		else if (handlers[header >> 8 & 0xff])
			handlers[header >> 8 & 0xff](&packet);
	}
}
