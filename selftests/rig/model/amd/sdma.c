// SPDX-License-Identifier: MIT
/* The DMA engines, with which amdgpu clears and moves buffers and writes page tables. */
#include <stdlib.h>

#include "soc.h"

/* From an engine's first register */
#define GFX8_STATUS		0x0d
#define GFX12_STATUS		0x24
#define STATUS			0x25
#define   IDLE			BIT(0)
#define   GFX11_FIRMWARE_READY	(BIT(26) | BIT(27))
#define RING			0x80

/* From RING, and at the start of a queue's descriptor in memory, the MQD */
enum { RB_CNTL, RB_BASE, MQD_REPORT_HIGH = 7, REPORT_HIGH, GFX8_DOORBELL = 0x12, DOORBELL = 0x2b };
enum { GFX12_REPORT = 7, GFX12_DOORBELL = 0x11 };
#define RB_ENABLE		BIT(0)

#define SOURCE_TRAP		224
#define GFX11_CLIENT		0xa
#define GFX11_SOURCE_TRAP	49

struct packet {
	struct gpu *gpu;
	const struct queue *queue;
	uint32_t header;
	const uint32_t *body;
};

/* The number of the engine whose register @distance is at @offset, or -1. */
static int engine_at(const struct gpu *gpu, uint32_t offset, uint32_t distance)
{
	const uint32_t *firsts = gpu->chip->platform->sdma;

	for (int i = 0; i < MAX_SDMA_ENGINES && firsts[i]; i++)
		if (offset == firsts[i] + distance)
			return i;
	return -1;
}

bool sdma_read(struct gpu *gpu, uint32_t offset, uint32_t *value)
{
	uint32_t status = is_gfx(gpu, GFX8) ? GFX8_STATUS :
			  is_gfx(gpu, GFX12) ? GFX12_STATUS : STATUS;

	*value = IDLE | (is_gfx(gpu, FROM_GFX11) ? GFX11_FIRMWARE_READY : 0);
	return engine_at(gpu, offset, status) >= 0;
}

static struct queue queue_of_registers(const struct gpu *gpu, const uint32_t *ring,
				       size_t report_high)
{
	return (struct queue){
		SDMA_QUEUE, .base = pair(ring + RB_BASE) << 8,
		.report = is_gfx(gpu, GFX12) ? pair(ring + GFX12_REPORT) :
			  (uint64_t)ring[report_high] << 32 | ring[report_high + 1],
		.dwords = BIT(ring[RB_CNTL] >> 1 & 0x1f),
	};
}

/* The caller sets the doorbell. */
struct queue sdma_queue_of_mqd(struct gpu *gpu, uint64_t mqd)
{
	uint32_t ring[MQD_REPORT_HIGH + 2];

	gmc_load(gpu, 0, mqd, ring, sizeof(ring));
	return queue_of_registers(gpu, ring, MQD_REPORT_HIGH);
}

void sdma_written(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	int engine = engine_at(gpu, offset, RING + RB_CNTL);
	const uint32_t *ring;
	struct queue queue;

	if (engine < 0 || !(value & RB_ENABLE))
		return;
	ring = &STORED(gpu, offset);
	queue = queue_of_registers(gpu, ring, REPORT_HIGH);
	queue.id = engine;
	queue.doorbell = is_gfx(gpu, GFX8) ? ring[GFX8_DOORBELL] & 0x1fffff :
			 ring[is_gfx(gpu, GFX12) ? GFX12_DOORBELL : DOORBELL] >> 2 & 0x3ffffff;
	queues_add(gpu, &queue);
}

/* From gfx9, a packet holds one less than the count that it means. */
static size_t count_in(const struct packet *packet, uint32_t field)
{
	return (field & 0x3fffffff) + !is_gfx(packet->gpu, GFX8);
}

static void store(const struct packet *packet, uint64_t address, const void *data, size_t size)
{
	gmc_store(packet->gpu, packet->queue->vmid, address, data, size);
}

static size_t nop_payload(const struct packet *packet)
{
	return packet->header >> 16 & 0x3fff;
}

static size_t write_payload(const struct packet *packet)
{
	return count_in(packet, packet->body[2] & 0xfffff);
}

/* One form of POLL_REGMEM invalidates translations instead, and is shorter. */
static size_t poll_payload(const struct packet *packet)
{
	enum { VM_INVALIDATION = 4 };

	return (packet->header >> 8 & 0xff) == VM_INVALIDATION ? 0 : 2;
}

/* One more dword, on how the data is compressed. */
static size_t copy_payload(const struct packet *packet)
{
	enum { HAS_COMPRESSION = BIT(19) };

	return is_gfx(packet->gpu, GFX12) && packet->header & HAS_COMPRESSION;
}

static void write_linear(const struct packet *packet)
{
	store(packet, pair(packet->body), packet->body + 3, 4 * write_payload(packet));
}

static void copy_linear(const struct packet *packet)
{
	size_t size = count_in(packet, packet->body[0]);
	uint8_t buffer[4096];

	for (size_t done = 0; done < size; done += sizeof(buffer)) {
		size_t part = size - done < sizeof(buffer) ? size - done : sizeof(buffer);

		gmc_load(packet->gpu, packet->queue->vmid, pair(packet->body + 2) + done, buffer,
			 part);
		store(packet, pair(packet->body + 4) + done, buffer, part);
	}
}

static void indirect_buffer(const struct packet *packet)
{
	struct queue inner = *packet->queue;
	uint32_t count = packet->body[2] & 0xfffff, *dwords;

	inner.vmid = (packet->header >> 16 & 0xf) ?: inner.vmid;
	dwords = gmc_load_commands(packet->gpu, inner.vmid, pair(packet->body), count);
	sdma_execute(packet->gpu, &inner, dwords, count);
	free(dwords);
}

static void fence(const struct packet *packet)
{
	store(packet, pair(packet->body), &packet->body[2], 4);
}

static void trap(const struct packet *packet)
{
	static const uint8_t clients[MAX_SDMA_ENGINES] = {
		0x8, 0x9, 0x1, 0x4, 0x5, 0x11, 0x13, 0x18,
	};
	uint32_t engine = packet->queue->id, context = packet->body[0];

	if (is_gfx(packet->gpu, FROM_GFX11))
		ih_raise(packet->gpu, GFX11_CLIENT, GFX11_SOURCE_TRAP, engine << 4, context);
	else
		ih_raise(packet->gpu, clients[engine], SOURCE_TRAP,
			 is_gfx(packet->gpu, GFX8) ? engine : 0, context);
}

static void constant_fill(const struct packet *packet)
{
	for (size_t done = 0; done < count_in(packet, packet->body[3]); done += 4)
		store(packet, pair(packet->body) + done, &packet->body[2], 4);
}

/* Entries with the same flags, for pages that are evenly spaced. */
static void write_page_entries(const struct packet *packet)
{
	const uint32_t *body = packet->body;

	for (size_t i = 0; i < count_in(packet, body[8]); i++) {
		uint64_t entry = pair(body + 2) | (pair(body + 4) + i * pair(body + 6));

		store(packet, pair(body) + i * sizeof(entry), &entry, sizeof(entry));
	}
}

static void write_register(const struct packet *packet)
{
	uint32_t offset = is_gfx(packet->gpu, GFX12) ? packet->body[0] / 4 : packet->body[0];

	soc_write(packet->gpu, offset & 0x3ffff, packet->body[1]);
}

static const struct opcode {
	size_t dwords;		/* with the header, but without a payload; 0 if unknown */
	void (*execute)(const struct packet *packet);
	size_t (*payload)(const struct packet *packet);
} opcodes[256] = {
	[0] = { 1, NULL, nop_payload },
	[1] = { 7, copy_linear, copy_payload },
	[2] = { 4, write_linear, write_payload },
	[4] = { 6, indirect_buffer },
	[5] = { 4, fence },
	[6] = { 2, trap },
	[8] = { 4, NULL, poll_payload },
	[9] = { 5 },		/* COND_EXE */
	[11] = { 5, constant_fill },
	[12] = { 10, write_page_entries },
	[14] = { 3, write_register },
	[16] = { 4 },		/* GPUVM_INV */
	[17] = { 5 },		/* GCR_REQ */
};

void sdma_execute(struct gpu *gpu, const struct queue *queue, const uint32_t *dwords, size_t count)
{
	for (size_t at = 0; at < count;) {
		struct packet packet = { gpu, queue, dwords[at], dwords + at + 1 };
		const struct opcode *opcode = &opcodes[packet.header & 0xff];

		at += opcode->dwords + (opcode->payload ? opcode->payload(&packet) : 0);
		if (!opcode->dwords || at > count) {
			violation(gpu, "SDMA packet %#x is unknown or cut short", packet.header);
			return;
		}
		if (opcode->execute)
			opcode->execute(&packet);
	}
}
