// SPDX-License-Identifier: MIT
/*
 * Queues whose dispatches are measured one at a time.
 *
 * The program gets the front queue, which the GPU never reads: the runtime hands its packets to
 * us. A thread passes them on to the back queue, and before and after each dispatch waits for the
 * command to read the counters. So the program's own threads never wait here, and may themselves
 * complete the signals that their queue is waiting for.
 *
 * The runtime could put the packets on a queue for us, but only during the program's call, and
 * ROCm 5.2 aborts the program if that queue is full.
 */
#include <hsa/amd_hsa_signal.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "tool.h"

#define STOP_CHECKS_PER_SECOND	10

struct relay {
	struct relay *next;
	hsa_queue_t *front, *back;
	queue_error_fn *on_error;	/* the program's, with its data */
	void *data;
	hsa_signal_t done;		/* of the packet that the thread waits for */
	pthread_t thread;
	atomic_bool is_stopping;

	/* A ring of the front queue's size, of the packets that the thread has yet to take. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	atomic_uint_least64_t added, taken;
	union aql_packet *packets;
};

static struct relay *relays;
static uint64_t stop_check_ticks;

/* The caller holds the library's lock. The result points to NULL if @front is not a relay's. */
static struct relay **link_to(const hsa_queue_t *front)
{
	struct relay **link = &relays;

	while (*link && (*link)->front != front)
		link = &(*link)->next;
	return link;
}

/* A program may not destroy a queue while it uses it, so the result stays valid. */
static struct relay *find(const hsa_queue_t *front)
{
	struct relay *relay;

	pthread_mutex_lock(&tool_lock);
	relay = *link_to(front);
	pthread_mutex_unlock(&tool_lock);
	return relay;
}

/* It waits only for a program that writes to a full queue. */
static void add_packets(const void *packets, uint64_t count, uint64_t index, void *data,
			void *writer)
{
	const union aql_packet *new = packets;
	struct relay *relay = data;

	pthread_mutex_lock(&relay->lock);
	for (uint64_t i = 0; i < count; i++) {
		while (relay->added - relay->taken == relay->front->size && !relay->is_stopping)
			pthread_cond_wait(&relay->changed, &relay->lock);
		relay->packets[relay->added++ % relay->front->size] = new[i];
		pthread_cond_broadcast(&relay->changed);
	}
	pthread_mutex_unlock(&relay->lock);
}

static bool take_packet(struct relay *relay, union aql_packet *packet)
{
	bool is_taken;

	pthread_mutex_lock(&relay->lock);
	while (relay->added == relay->taken && !relay->is_stopping)
		pthread_cond_wait(&relay->changed, &relay->lock);
	is_taken = !relay->is_stopping;
	if (is_taken)
		*packet = relay->packets[relay->taken++ % relay->front->size];
	pthread_cond_broadcast(&relay->changed);
	pthread_mutex_unlock(&relay->lock);
	return is_taken;
}

/* Runs @packet with our signal in place of its own. False if the relay stops first. */
static bool run_to_end(struct relay *relay, union aql_packet packet)
{
	packet.dispatch.completion_signal = relay->done;
	runtime.signal_store_screlease(relay->done, 1);
	if (relay->is_stopping || !queue_submit(relay->back, &packet, &relay->is_stopping))
		return false;
	while (runtime.signal_wait_scacquire(relay->done, HSA_SIGNAL_CONDITION_EQ, 0,
					     stop_check_ticks, HSA_WAIT_STATE_BLOCKED))
		if (relay->is_stopping)
			return false;
	return true;
}

/* A signal's handle is the address of the struct that the GPU writes to. */
static amd_signal_t *fields_of(hsa_signal_t signal)
{
	return (amd_signal_t *)(uintptr_t)signal.handle;
}

/* As the GPU would have. The lock keeps the program, which now wakes, from freeing the signal. */
static void complete(hsa_signal_t signal, const amd_signal_t *times)
{
	fields_of(signal)->start_ts = times->start_ts;
	fields_of(signal)->end_ts = times->end_ts;
	pthread_mutex_lock(&tool_lock);
	runtime.signal_subtract_screlease(signal, 1);
	pthread_mutex_unlock(&tool_lock);
}

static hsa_status_t destroy_signal(hsa_signal_t signal)
{
	pthread_mutex_lock(&tool_lock);
	pthread_mutex_unlock(&tool_lock);
	return runtime.signal_destroy(signal);
}

static void measure(struct relay *relay, const hsa_kernel_dispatch_packet_t *dispatch)
{
	const amd_signal_t *times = fields_of(relay->done);
	char *symbol = symbols_find(dispatch->kernel_object);
	int turn = turn_begin(symbol ?: "", &relay->is_stopping);
	bool has_run = run_to_end(relay, (union aql_packet){ *dispatch });

	free(symbol);
	turn_end(turn, has_run && times->end_ts > times->start_ts ?
		       times->end_ts - times->start_ts : 0, &relay->is_stopping);
	if (has_run && dispatch->completion_signal.handle)
		complete(dispatch->completion_signal, times);
}

/* A dispatch asks for its turn only once it can run, or it would hold up what it waits for. */
static void *pass_packets_on(void *data)
{
	const union aql_packet after_all = {
		.dispatch.header = HSA_PACKET_TYPE_BARRIER_AND | 1 << HSA_PACKET_HEADER_BARRIER,
	};
	struct relay *relay = data;
	bool is_idle = false;
	union aql_packet packet;

	while (take_packet(relay, &packet)) {
		bool is_dispatch = packet.type == HSA_PACKET_TYPE_KERNEL_DISPATCH;

		if (!is_dispatch)
			queue_submit(relay->back, &packet, &relay->is_stopping);
		else if (is_idle || run_to_end(relay, after_all))
			measure(relay, &packet.dispatch);
		is_idle = is_dispatch;
	}
	return NULL;
}

/* The program's signals are for its own threads. */
static bool start_thread(struct relay *relay)
{
	sigset_t all, before;
	bool has_started;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	has_started = !pthread_create(&relay->thread, NULL, pass_packets_on, relay);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return has_started;
}

static void stop_thread(struct relay *relay)
{
	pthread_mutex_lock(&relay->lock);
	relay->is_stopping = true;
	pthread_cond_broadcast(&relay->changed);
	pthread_mutex_unlock(&relay->lock);
	pthread_join(relay->thread, NULL);
}

static void pass_error_on(hsa_status_t status, hsa_queue_t *back, void *data)
{
	const struct relay *relay = data;

	relay->on_error(status, relay->front, relay->data);
}

static hsa_status_t free_relay(struct relay *relay)
{
	hsa_status_t status = relay->back ? runtime.queue_destroy(relay->back) : HSA_STATUS_SUCCESS;

	if (relay->front)
		runtime.queue_destroy(relay->front);
	if (relay->done.handle)
		runtime.signal_destroy(relay->done);
	free(relay->packets);
	free(relay);
	return status;
}

/* The runtime has only one cooperative queue, so the front queue merely says that it is one. */
static bool make_front(struct relay *relay, hsa_agent_t agent, uint32_t size)
{
	if (runtime.amd_queue_intercept_create(agent, size, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0,
					       &relay->front))
		return false;
	relay->front->type = relay->back->type;
	relay->packets = calloc(relay->front->size, sizeof(*relay->packets));
	return relay->packets &&
	       !runtime.amd_queue_intercept_register(relay->front, add_packets, relay);
}

hsa_status_t relay_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
			  queue_error_fn *on_error, void *data, uint32_t private_size,
			  uint32_t group_size, hsa_queue_t **queue)
{
	struct relay *relay = malloc(sizeof(*relay));

	if (!relay)
		return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
	*relay = (struct relay){ .on_error = on_error, .data = data,
				 .lock = PTHREAD_MUTEX_INITIALIZER,
				 .changed = PTHREAD_COND_INITIALIZER };
	if (runtime.queue_create(agent, size, type, on_error ? pass_error_on : NULL, relay,
				 private_size, group_size, &relay->back) ||
	    runtime.amd_profiling_set_profiler_enabled(relay->back, true) ||
	    runtime.signal_create(0, 0, NULL, &relay->done) ||
	    !make_front(relay, agent, relay->back->size) || !start_thread(relay)) {
		free_relay(relay);
		return HSA_STATUS_ERROR;
	}
	window_open(relay->back);
	pthread_mutex_lock(&tool_lock);
	relay->next = relays;
	relays = relay;
	pthread_mutex_unlock(&tool_lock);
	*queue = relay->front;
	return HSA_STATUS_SUCCESS;
}

bool relay_destroy(hsa_queue_t *queue, hsa_status_t *status)
{
	struct relay **link, *relay;

	pthread_mutex_lock(&tool_lock);
	link = link_to(queue);
	relay = *link;
	if (relay)
		*link = relay->next;
	pthread_mutex_unlock(&tool_lock);
	if (!relay)
		return false;
	stop_thread(relay);
	*status = free_relay(relay);
	return true;
}

void relay_destroy_all(void)
{
	hsa_status_t ignored;

	while (relays)
		relay_destroy(relays->front, &ignored);
}

void relay_forget_all(void)
{
	relays = NULL;
}

/* The runtime counts a packet as read once we have it, and so would never show a full queue. */
static uint64_t load_read_index(const hsa_queue_t *queue)
{
	uint64_t handed_over = runtime.queue_load_read_index_scacquire(queue);
	const struct relay *relay = find(queue);
	uint64_t taken = relay ? relay->taken : handed_over;

	return taken < handed_over ? taken : handed_over;
}

static hsa_status_t inactivate(hsa_queue_t *queue)
{
	const struct relay *relay = find(queue);

	return runtime.queue_inactivate(relay ? relay->back : queue);
}

/* The front queue keeps the mask too, for the program to ask for. */
static hsa_status_t set_cu_mask(const hsa_queue_t *queue, uint32_t bits, const uint32_t *mask)
{
	const struct relay *relay = find(queue);

	if (relay)
		runtime.amd_queue_cu_set_mask(relay->back, bits, mask);
	return runtime.amd_queue_cu_set_mask(queue, bits, mask);
}

void relay_init(void)
{
	runtime.system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &stop_check_ticks);
	stop_check_ticks /= STOP_CHECKS_PER_SECOND;
	REPLACE(queue_load_read_index_scacquire, load_read_index);
	REPLACE(queue_load_read_index_relaxed, load_read_index);
	REPLACE(queue_inactivate, inactivate);
	REPLACE(amd_queue_cu_set_mask, set_cu_mask);
	REPLACE(signal_destroy, destroy_signal);
}
