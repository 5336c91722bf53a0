// SPDX-License-Identifier: MIT
/*
 * Opening a queue's counting window, which takes one packet on that queue.
 *
 * HSA promises that a new queue's write index is 0, and a program may rely on that. So the packet
 * goes in only when the program first asks for the index, which shows that it will heed the answer.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tool.h"

#define PM4(opcode, body_dwords)	(3U << 30 | ((body_dwords) - 1) << 16 | (opcode) << 8)
#define INDIRECT_BUFFER			0x3f
#define   BUFFER_IS_VALID		(1U << 23)
#define SET_SH_REG			0x76
#define   COMPUTE_PERFCOUNT_ENABLE	0x20b

/* From ROCm 6.3, the GPU runs commands only from memory with this flag. Some before refuse it. */
#define EXECUTABLE			(1U << 2)

#define PATIENCE_US			1000000
#define PROGRESS_CHECK_US		100

static const uint32_t commands[] = { PM4(SET_SH_REG, 2), COMPUTE_PERFCOUNT_ENABLE, 1 };

/* AMD's own kind of packet, which runs a buffer of commands. */
static struct pm4_packet {
	uint16_t header, format;
	uint32_t jump[4], dwords_left, reserved[8];
	hsa_signal_t completion_signal;
} opener;

/* The program's queues that it has yet to use. */
static struct unused_queue {
	const hsa_queue_t *queue;
	struct unused_queue *next;
} *unused_queues;

/* A queue that is only kept waiting still runs the packet before all others. */
static void await_opener(const hsa_queue_t *queue)
{
	for (int waited_us = 0; waited_us < PATIENCE_US; waited_us += PROGRESS_CHECK_US) {
		if (runtime.queue_load_read_index_scacquire(queue))
			return;
		usleep(PROGRESS_CHECK_US);
	}
}

void window_open(const hsa_queue_t *queue)
{
	queue_submit(queue, &opener, NULL);
}

void window_open_on_first_use(const hsa_queue_t *queue)
{
	struct unused_queue *unused = malloc(sizeof(*unused));

	if (!unused) {
		report_trouble("the program ran out of memory");
		return;
	}
	pthread_mutex_lock(&tool_lock);
	*unused = (struct unused_queue){ queue, unused_queues };
	unused_queues = unused;
	pthread_mutex_unlock(&tool_lock);
}

/* Returns whether @queue was on the list. NULL stands for any. The caller holds the lock. */
static bool remove_unused(const hsa_queue_t *queue)
{
	for (struct unused_queue **link = &unused_queues, *unused; (unused = *link);
	     link = &unused->next) {
		if (queue && unused->queue != queue)
			continue;
		*link = unused->next;
		free(unused);
		return true;
	}
	return false;
}

void window_forget(const hsa_queue_t *queue)
{
	pthread_mutex_lock(&tool_lock);
	while (remove_unused(queue))
		;
	pthread_mutex_unlock(&tool_lock);
}

/* The lock keeps other threads' packets behind ours. */
static void before_use(const hsa_queue_t *queue, bool heeds_index)
{
	bool is_first;

	if (runtime.queue_load_write_index_relaxed(queue))
		return;
	pthread_mutex_lock(&tool_lock);
	is_first = remove_unused(queue);
	if (is_first && heeds_index)
		window_open(queue);
	pthread_mutex_unlock(&tool_lock);

	/* The program may take a new queue to be empty, and fill all of it without looking. */
	if (is_first && heeds_index)
		await_opener(queue);
	else if (is_first)
		report_trouble("the program counts a queue's packets itself, so none can be added");
}

/* Each of these four serves for every ordering of memory, as it has the strictest. */
static uint64_t load_index(const hsa_queue_t *queue)
{
	before_use(queue, true);
	return runtime.queue_load_write_index_scacquire(queue);
}

static uint64_t add_index(const hsa_queue_t *queue, uint64_t count)
{
	before_use(queue, true);
	return runtime.queue_add_write_index_scacq_screl(queue, count);
}

static uint64_t cas_index(const hsa_queue_t *queue, uint64_t expected, uint64_t index)
{
	before_use(queue, true);
	return runtime.queue_cas_write_index_scacq_screl(queue, expected, index);
}

static void store_index(const hsa_queue_t *queue, uint64_t index)
{
	before_use(queue, false);
	runtime.queue_store_write_index_screlease(queue, index);
}

static void watch_write_indexes(void)
{
	REPLACE(queue_load_write_index_scacquire, load_index);
	REPLACE(queue_load_write_index_relaxed, load_index);
	REPLACE(queue_store_write_index_relaxed, store_index);
	REPLACE(queue_store_write_index_screlease, store_index);
	REPLACE(queue_cas_write_index_scacq_screl, cas_index);
	REPLACE(queue_cas_write_index_scacquire, cas_index);
	REPLACE(queue_cas_write_index_relaxed, cas_index);
	REPLACE(queue_cas_write_index_screlease, cas_index);
	REPLACE(queue_add_write_index_scacq_screl, add_index);
	REPLACE(queue_add_write_index_scacquire, add_index);
	REPLACE(queue_add_write_index_relaxed, add_index);
	REPLACE(queue_add_write_index_screlease, add_index);
}

/* The pool for kernels' arguments is system memory that needs no flushing. */
static hsa_status_t allocate_in_pool(hsa_amd_memory_pool_t pool, void *buffer)
{
	uint32_t flags = 0;

	runtime.amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
	if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT &&
	    (!runtime.amd_memory_pool_allocate(pool, sizeof(commands), EXECUTABLE, buffer) ||
	     !runtime.amd_memory_pool_allocate(pool, sizeof(commands), 0, buffer)))
		return HSA_STATUS_INFO_BREAK;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t allocate_on_agent(hsa_agent_t agent, void *buffer)
{
	return runtime.amd_agent_iterate_memory_pools(agent, allocate_in_pool, buffer);
}

/* The buffer is never freed, because nothing tells when the last queue has run it. */
bool window_init(const hsa_agent_t *gpus, uint32_t count)
{
	void *buffer = NULL;

	if (runtime.iterate_agents(allocate_on_agent, &buffer) != HSA_STATUS_INFO_BREAK ||
	    runtime.amd_agents_allow_access(count, gpus, NULL, buffer))
		return false;
	memcpy(buffer, commands, sizeof(commands));
	opener = (struct pm4_packet){
		HSA_PACKET_TYPE_VENDOR_SPECIFIC, .format = 1,
		.jump = { PM4(INDIRECT_BUFFER, 3), (uintptr_t)buffer, (uintptr_t)buffer >> 32,
			  sizeof(commands) / sizeof(*commands) | BUFFER_IS_VALID },
		.dwords_left = 10,
	};
	watch_write_indexes();
	return true;
}
