// SPDX-License-Identifier: MIT
/* MES, the firmware that schedules queues from gfx11 on. It reports every request as done. */
#include "soc.h"

#define FRAME_DWORDS		64
#define TYPE(header)		((header) & 0xf)	/* 0 in the padding of the ring */
#define OPCODE(header)		((header) >> 4 & 0xff)

/* Dwords of a request to add a queue. On gfx12, those from MQD on come one later. */
enum { PAGE_TABLE = 2, DOORBELL = 18, MQD = 19, QUEUE_TYPE = 27, FLAGS = 36 };
enum { GFX12_PIPE = 50, GFX12_QUEUE };
enum { TYPE_GRAPHICS, TYPE_COMPUTE, TYPE_SDMA, TYPE_MES };
#define IS_THE_DRIVERS		BIT(13)		/* a ring of amdgpu's, and not of a process */

static void add_queue(struct gpu *gpu, const uint32_t *frame)
{
	const uint32_t *rest = frame + is_gfx(gpu, GFX12);
	struct queue queue = rest[QUEUE_TYPE] == TYPE_SDMA ?
			     sdma_queue_of_mqd(gpu, pair(rest + MQD)) :
			     cp_queue_of_mqd(gpu, pair(rest + MQD));

	if (rest[QUEUE_TYPE] == TYPE_GRAPHICS)
		queue.kind = GRAPHICS_QUEUE;
	else if (rest[QUEUE_TYPE] == TYPE_MES)
		queue.kind = MES_QUEUE;
	queue.doorbell = frame[DOORBELL];
	if (is_gfx(gpu, GFX12) && rest[FLAGS] & IS_THE_DRIVERS) {
		queue.id = cp_queue_id(queue.kind == COMPUTE_QUEUE, frame[GFX12_PIPE],
				       frame[GFX12_QUEUE]);
	} else {
		queue.vmid = PROCESS_VMID;
		queue.page_table = pair(frame + PAGE_TABLE);
	}
	queues_add(gpu, &queue);
}

static const struct request {
	/* On gfx11 and on gfx12: the dword of an address, and then of a value to write there. */
	size_t status[2];
	void (*execute)(struct gpu *gpu, const uint32_t *frame);
} requests[256] = {
	[0] = { { 50, 50 } },		/* SET_HW_RSRC */
	[2] = { { 37, 38 }, add_queue },
	[3] = { { 5, 6 } },		/* REMOVE_QUEUE */
	[11] = { { 2, 2 } },		/* QUERY_SCHEDULER_STATUS */
	[14] = { { 2, 2 } },		/* MISC */
	[19] = { { 1, 2 } },		/* SET_HW_RSRC_1 */
};

void mes_execute(struct gpu *gpu, const struct queue *queue, const uint32_t *dwords, size_t count)
{
	for (size_t at = 0; at + FRAME_DWORDS <= count; at += FRAME_DWORDS) {
		const uint32_t *frame = dwords + at;
		const struct request *request = &requests[OPCODE(frame[0])];
		size_t status = request->status[is_gfx(gpu, GFX12)];

		if (!TYPE(frame[0]))
			continue;
		if (!status) {
			violation(gpu, "MES request %#x is unknown", frame[0]);
			return;
		}
		if (request->execute)
			request->execute(gpu, frame);
		gmc_store(gpu, 0, pair(frame + status), frame + status + 2, 8);
	}
}
