/* SPDX-License-Identifier: MIT */
/*
 * libgputally-hsa.so, which the HSA runtime loads into a measured ROCm program. It opens the
 * counting window of the program's queues, and on request runs their dispatches one at a time. It
 * touches no counter, and prints nothing. Whatever fails here, the program goes on.
 */
#ifndef TOOL_H
#define TOOL_H

#include <pthread.h>
#include <stdatomic.h>

#include "protocol.h"
#include "runtime.h"

/* Any packet has the size of a dispatch, and its type and its signal in the same places. */
union aql_packet {
	hsa_kernel_dispatch_packet_t dispatch;
	uint8_t type;
};

/* load.c. The runtime calls these two as it starts and as it shuts down. */
__attribute__((visibility("default"))) bool OnLoad(const struct runtime_tables *tables);
__attribute__((visibility("default"))) void OnUnload(void);

/* Guards the library's lists, and is never held while waiting for the GPU. */
extern pthread_mutex_t tool_lock;

/* connection.c */
void connection_init(void);
void report_trouble(const char *text);
/*
 * Returns once the kernel @symbol may run, or *@is_stopping. The result is for turn_end(), which
 * returns once the counters have been read. @ticks is 0 for a dispatch that did not finish.
 */
int turn_begin(const char *symbol, const atomic_bool *is_stopping);
void turn_end(int turn, uint64_t ticks, const atomic_bool *is_stopping);

/* queue.c. False if @queue was full until *@is_stopping, which may be NULL for a new queue. */
bool queue_submit(const hsa_queue_t *queue, const void *packet, const atomic_bool *is_stopping);

/* window.c */
bool window_init(const hsa_agent_t *gpus, uint32_t count);
void window_open(const hsa_queue_t *queue);
void window_open_on_first_use(const hsa_queue_t *queue);
/* With NULL, forgets all queues. */
void window_forget(const hsa_queue_t *queue);

/* symbols.c */
void symbols_init(void);
/* Returns the name of the kernel at the address @object, to free(); or NULL. */
char *symbols_find(uint64_t object);

/* relay.c */
void relay_init(void);
/* Like hsa_queue_create(), for a queue whose dispatches are measured one at a time. */
__typeof__(hsa_queue_create) relay_create;
/* Returns false, and does nothing, if @queue is not from relay_create(). */
bool relay_destroy(hsa_queue_t *queue, hsa_status_t *status);
void relay_destroy_all(void);
/* For a forked child, which has none of the threads. */
void relay_forget_all(void);

#endif
