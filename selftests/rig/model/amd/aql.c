// SPDX-License-Identifier: MIT
/*
 * The packets of ROCm's queues, which are in HSA's Architected Queuing Language (AQL), and the
 * signals that they wait for and complete. A queue runs one packet at a time.
 */
#include <stddef.h>
#include <stdlib.h>

#include "../../kernel_script.h"
#include "soc.h"

#define PACKET_DWORDS		16
enum packet_type { VENDOR, INVALID, DISPATCH, BARRIER_AND };

/* Dwords of a packet. Its type is in the lowest byte. */
enum { GROUP_SIZES = 1, GRID_SIZES = 3, KERNEL_OBJECT = 8, ARGUMENTS = 10, COMPLETION = 14 };
enum { DEPENDENCIES = 2, DEPENDENCIES_END = 12 };
enum { JUMP_HEADER = 1, JUMP_ADDRESS, JUMP_SIZE = 4, DWORDS_LEFT };

/* AMD's own packet that runs a buffer of PM4 packets */
#define FORMAT_PM4		1
#define INDIRECT_BUFFER		0xc0023f00
#define JUMP_IS_VALID		BIT(23)
#define PM4_DWORDS_LEFT		10

/* In bytes */
#define MQD_PERFCOUNT_ENABLE	48
#define QUEUE_PROPERTIES	52	/* in the runtime's struct, after the read index */
#define   ENABLE_PROFILING	BIT(3)

struct signal {
	int64_t kind, value;
	uint64_t mailbox;	/* where KFD looks for @event, if a thread can sleep on this */
	uint32_t event, reserved;
	uint64_t start_time, end_time;
};

enum outcome { DONE, WAITS, BROKEN };

static uint64_t load(struct gpu *gpu, uint64_t address)
{
	uint64_t value;

	gmc_load(gpu, PROCESS_VMID, address, &value, sizeof(value));
	return value;
}

static void store(struct gpu *gpu, uint64_t address, uint64_t value)
{
	gmc_store(gpu, PROCESS_VMID, address, &value, sizeof(value));
}

static enum outcome refuse(struct gpu *gpu, const uint32_t *packet, const char *fault)
{
	violation(gpu, "AQL packet %#x %s", packet[0], fault);
	return BROKEN;
}

static enum outcome run_pm4(struct gpu *gpu, const uint32_t *packet)
{
	size_t count = packet[JUMP_SIZE] & 0xfffff;
	uint32_t *dwords;

	if (packet[0] >> 16 != FORMAT_PM4 || packet[JUMP_HEADER] != INDIRECT_BUFFER ||
	    !(packet[JUMP_SIZE] & JUMP_IS_VALID) || packet[DWORDS_LEFT] != PM4_DWORDS_LEFT)
		return refuse(gpu, packet, "is not a jump to PM4 packets");
	dwords = gmc_load_commands(gpu, PROCESS_VMID, pair(packet + JUMP_ADDRESS), count);
	packets_execute_in_present_window(gpu, false, dwords, count);
	free(dwords);
	return DONE;
}

static enum outcome await_signals(struct gpu *gpu, const uint32_t *packet)
{
	for (size_t i = DEPENDENCIES; i < DEPENDENCIES_END; i += 2)
		if (pair(packet + i) &&
		    load(gpu, pair(packet + i) + offsetof(struct signal, value)))
			return WAITS;
	return DONE;
}

/*
 * The runtime uploads code with a kernel of its own. Its arguments are pairs of a source and a
 * destination: where each of its four loops starts, and then where the copy ends.
 */
static enum outcome copy_for_runtime(struct gpu *gpu, const uint32_t *packet)
{
	struct { uint64_t from, to; } places[5], *end = &places[4];

	gmc_load(gpu, PROCESS_VMID, pair(packet + ARGUMENTS), places, sizeof(places));
	for (size_t i = 1; i < ARRAY_SIZE(places); i++)
		if (places[i].from < places[i - 1].from ||
		    places[i].to - places[i].from != places->to - places->from)
			return refuse(gpu, packet, "has a kernel that does not say what it costs");
	for (uint64_t at = 0; at < end->from - places->from; at++) {
		uint8_t byte;

		gmc_load(gpu, PROCESS_VMID, places->from + at, &byte, 1);
		gmc_store(gpu, PROCESS_VMID, places->to + at, &byte, 1);
	}
	return DONE;
}

static uint64_t count_groups(const uint32_t *packet)
{
	uint64_t groups = 1;

	for (size_t axis = 0; axis < 3; axis++) {
		uint64_t size = pair(packet + GROUP_SIZES) >> 16 * axis & 0xffff;

		groups *= size ? (packet[GRID_SIZES + axis] + size - 1) / size : 0;
	}
	return groups;
}

/* A kernel that waits is charged when it ends, so that it can begin any number of times. */
static enum outcome dispatch(struct gpu *gpu, const uint32_t *packet)
{
	uint64_t arguments = pair(packet + ARGUMENTS);
	struct kernel_script script;

	if (!gmc_is_mapped(gpu, PROCESS_VMID, pair(packet + KERNEL_OBJECT)))
		return refuse(gpu, packet, "has no kernel");
	if (load(gpu, arguments) != KERNEL_SCRIPT_MAGIC)
		return copy_for_runtime(gpu, packet);

	gmc_load(gpu, PROCESS_VMID, arguments, &script, offsetof(struct kernel_script, cost));
	if (script.raises)
		store(gpu, script.raises, 1);
	if (script.awaits && !load(gpu, script.awaits))
		return WAITS;
	if (!work_run_shader(gpu, arguments + offsetof(struct kernel_script, cost),
			     count_groups(packet), COMPUTE_STAGE))
		return refuse(gpu, packet, "has a kernel that does not say what it costs");
	return DONE;
}

static enum outcome execute(struct gpu *gpu, const uint32_t *packet)
{
	switch (packet[0] & 0xff) {
	case VENDOR:
		return run_pm4(gpu, packet);
	case DISPATCH:
		gpu->closed_dispatches += !(gpu->open_windows & KFD_WINDOW);
		return dispatch(gpu, packet);
	case BARRIER_AND:
		return await_signals(gpu, packet);
	default:
		return refuse(gpu, packet, "is unknown");
	}
}

static void complete(struct gpu *gpu, const struct aql_queue *queue, uint64_t address,
		     uint64_t start_time)
{
	struct signal signal;

	gmc_load(gpu, PROCESS_VMID, address, &signal, sizeof(signal));
	if (load(gpu, queue->ring.report + QUEUE_PROPERTIES) & ENABLE_PROFILING) {
		store(gpu, address + offsetof(struct signal, start_time), start_time);
		store(gpu, address + offsetof(struct signal, end_time), gpu->clocks);
	}
	gmc_decrement(gpu, PROCESS_VMID, address + offsetof(struct signal, value));
	if (!signal.mailbox)
		return;
	store(gpu, signal.mailbox, signal.event);
	ih_signal_event(gpu, queue->pasid, signal.event);
}

static enum outcome run_packet(struct gpu *gpu, const struct aql_queue *queue, uint64_t index)
{
	uint32_t packet[PACKET_DWORDS], invalid = INVALID;
	uint64_t address = queue->ring.base + index * sizeof(packet) % (4ULL * queue->ring.dwords);
	uint64_t start_time = gpu->clocks;
	enum outcome outcome;

	/* A packet's writer sets its type last. */
	if ((load(gpu, address) & 0xff) == INVALID)
		return WAITS;
	gmc_load(gpu, PROCESS_VMID, address, packet, sizeof(packet));
	outcome = execute(gpu, packet);
	if (outcome != DONE)
		return outcome;
	gmc_store(gpu, PROCESS_VMID, address, &invalid, sizeof(invalid));
	store(gpu, queue->ring.report, index + 1);
	if (pair(packet + COMPLETION))
		complete(gpu, queue, pair(packet + COMPLETION), start_time);
	return DONE;
}

/* Runs @queue as far as it can go now. Each queue has a counting window of its own. */
void aql_run(struct gpu *gpu, struct aql_queue *queue)
{
	enum outcome outcome = DONE;
	uint32_t is_open;

	gmc_set_page_table(gpu, PROCESS_VMID, queue->ring.page_table);
	gmc_load(gpu, 0, queue->mqd + MQD_PERFCOUNT_ENABLE, &is_open, sizeof(is_open));
	gpu->open_windows |= is_open ? KFD_WINDOW : 0;
	gpu->present_window = KFD_WINDOW;
	gpu->user_vmid = PROCESS_VMID;

	for (uint64_t index = load(gpu, queue->ring.report);
	     index < queue->write_index && outcome == DONE; index++)
		outcome = run_packet(gpu, queue, index);
	queue->waits = outcome == WAITS;

	is_open = !!(gpu->open_windows & KFD_WINDOW);
	gmc_store(gpu, 0, queue->mqd + MQD_PERFCOUNT_ENABLE, &is_open, sizeof(is_open));
	gpu->open_windows &= ~KFD_WINDOW;
	gpu->present_window = BOTH_WINDOWS;
	gpu->user_vmid = 0;
}
