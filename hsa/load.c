// SPDX-License-Identifier: MIT
/* The library's entry points, and what becomes of each queue that the program makes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tool.h"

#define MAX_GPUS	128	/* each partition of an MI300 counts */

#define UNKNOWN_RUNTIME	"the program's HSA runtime is of a version that gputally does not know"
#define NO_MEMORY	"the HSA runtime gave no memory for the packets that open the windows"
#define NO_PACKET	"the queues of gfx8 lack the packet that opens their window"
#define NO_RELAY	"a queue could not be followed, and its kernels may count as others"
#define OTHER_TOOL	"another tool watches the HSA runtime's own queues, which run its copies"

/* Recursive, because a call of the runtime can reach another tool, which may call us in turn. */
pthread_mutex_t tool_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static bool is_loaded, by_kernel;
static hsa_agent_t gpus[MAX_GPUS];	/* those that are measured */
static uint32_t gpu_count;

static bool is_measured(hsa_agent_t agent)
{
	for (uint32_t i = 0; i < gpu_count; i++)
		if (gpus[i].handle == agent.handle)
			return true;
	return false;
}

/* The function is left out of the address, because a partition has its number there. */
static hsa_status_t add_if_measured(hsa_agent_t agent, void *addresses)
{
	char address[sizeof("ffffffff:ff:ff.")], name[64] = "";
	uint32_t domain, location;
	hsa_device_type_t type;

	if (runtime.agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type) ||
	    type != HSA_DEVICE_TYPE_GPU ||
	    runtime.agent_get_info(agent, HSA_AGENT_INFO_NAME, name) ||
	    runtime.agent_get_info(agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_DOMAIN, &domain) ||
	    runtime.agent_get_info(agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_BDFID, &location))
		return HSA_STATUS_SUCCESS;
	snprintf(address, sizeof(address), "%04x:%02x:%02x.", domain, location >> 8 & 0xff,
		 location >> 3 & 0x1f);
	if (!strstr(addresses, address) || gpu_count == MAX_GPUS)
		return HSA_STATUS_SUCCESS;
	if (!strncmp(name, "gfx8", strlen("gfx8")))
		report_trouble(NO_PACKET);
	else
		gpus[gpu_count++] = agent;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t create_queue(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
				 queue_error_fn *on_error, void *data, uint32_t private_size,
				 uint32_t group_size, hsa_queue_t **queue)
{
	hsa_status_t status;

	if (!queue)
		return HSA_STATUS_ERROR_INVALID_ARGUMENT;
	if (by_kernel && is_measured(agent) &&
	    !relay_create(agent, size, type, on_error, data, private_size, group_size, queue))
		return HSA_STATUS_SUCCESS;
	status = runtime.queue_create(agent, size, type, on_error, data, private_size, group_size,
				      queue);
	if (status || !is_measured(agent))
		return status;
	if (by_kernel)
		report_trouble(NO_RELAY);
	window_open_on_first_use(*queue);
	return status;
}

static hsa_status_t destroy_queue(hsa_queue_t *queue)
{
	hsa_status_t status;

	if (relay_destroy(queue, &status))
		return status;
	if (queue)
		window_forget(queue);
	return runtime.queue_destroy(queue);
}

/* The runtime has queues of its own, for copies and for cooperative kernels. */
static void open_runtimes_queue(const hsa_queue_t *queue, hsa_agent_t agent, void *unused)
{
	if (is_measured(agent))
		window_open(queue);
}

static void before_fork(void)
{
	pthread_mutex_lock(&tool_lock);
}

static void after_fork(void)
{
	pthread_mutex_unlock(&tool_lock);
}

static void after_fork_in_child(void)
{
	relay_forget_all();
	tool_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

__attribute__((constructor))
static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

static void join_runtime(const struct runtime_tables *tables, char *addresses)
{
	if (!runtime_adopt(tables)) {
		report_trouble(UNKNOWN_RUNTIME);
		return;
	}
	runtime.iterate_agents(add_if_measured, addresses);
	if (!gpu_count)
		return;
	if (!window_init(gpus, gpu_count)) {
		report_trouble(NO_MEMORY);
		return;
	}
	if (by_kernel) {
		symbols_init();
		relay_init();
	}
	REPLACE(queue_create, create_queue);
	REPLACE(queue_destroy, destroy_queue);
	if (runtime.amd_runtime_queue_create_register(open_runtimes_queue, NULL))
		report_trouble(OTHER_TOOL);
}

/* Always true: ROCm 5.2 closes a tool that declines, and later closes it again. */
bool OnLoad(const struct runtime_tables *tables)
{
	char *addresses = getenv(ROCM_GPUS_VARIABLE);

	if (is_loaded || !addresses)
		return true;
	is_loaded = true;
	by_kernel = getenv(ROCM_KERNELS_VARIABLE);
	connection_init();
	join_runtime(tables, addresses);
	return true;
}

/* The runtime puts its tables back itself. The program may start it again. */
void OnUnload(void)
{
	relay_destroy_all();
	window_forget(NULL);
	gpu_count = 0;
	is_loaded = false;
}
