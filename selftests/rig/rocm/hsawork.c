// SPDX-License-Identifier: MIT
/*
 * Usage, in the guest: hsawork CHIP STEP...
 *
 * A ROCm program that knows nothing of gputally, and is linked only to the HSA runtime. It loads
 * the kernels of kernels.cl on the GPU whose CHIP is such as gfx90a. It has two queues, 0 and 1,
 * each of which it makes when a step first names it. Each step is one argument:
 *
 *   dispatch QUEUE KERNEL GROUPS COST	each work group has that cost, as for "modelctl run"
 *   waiter QUEUE KERNEL GROUPS COST	the same, but it runs until an opener does, or "open"
 *   opener QUEUE KERNEL GROUPS COST
 *   open
 *   times COUNT			the next dispatch is made that often
 *   hold QUEUE				the queue stands still until "release"
 *   release
 *   begun				wait until a waiter runs
 *   wait				wait for all dispatches, and print how many there were
 *   ticks				print the time of the last dispatch, by the GPU's clock
 *   from-zero				count packets from 0, and never ask a queue for its index
 *   cooperative				make the queues from now on cooperative ones
 *   restart				shut the runtime down with its queues, and start it again
 *   fork				wait for a child that only prints and exits
 *   sh COMMAND				run a command meanwhile
 *   exit STATUS			without shutting the runtime down
 */
#include <err.h>
#include <fcntl.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa_ext_amd.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../kernel_script.h"

#define QUEUES		2
#define QUEUE_SIZE	64
#define GROUP_SIZE	64
#define MAX_SCRIPTS	64

#define CHECK(call)	check(call, #call)

static struct {
	const char *chip;
	hsa_agent_t gpu;
	hsa_executable_t executable;
	hsa_queue_t *queues[QUEUES];
	uint64_t packets[QUEUES];	/* so far */
	hsa_signal_t unfinished, held;
	struct {
		struct kernel_script scripts[MAX_SCRIPTS];
		uint64_t has_begun, is_open;
	} *shared;
	unsigned int scripts, dispatches, times;
	bool from_zero;
	hsa_queue_type32_t queue_type;
} work;

static void check(hsa_status_t status, const char *call)
{
	if (status != HSA_STATUS_SUCCESS && status != HSA_STATUS_INFO_BREAK)
		errx(1, "%s: status %#x", call, status);
}

static hsa_status_t take_gpu(hsa_agent_t agent, void *unused)
{
	char name[64];

	CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_NAME, name));
	if (!strcmp(name, work.chip))
		work.gpu = agent;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t allocate_shared(hsa_region_t region, void *unused)
{
	uint32_t flags = 0;

	CHECK(hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags));
	if (!(flags & HSA_REGION_GLOBAL_FLAG_KERNARG))
		return HSA_STATUS_SUCCESS;
	CHECK(hsa_memory_allocate(region, sizeof(*work.shared), (void **)&work.shared));
	memset(work.shared, 0, sizeof(*work.shared));
	return HSA_STATUS_INFO_BREAK;
}

/* From CHIP.hsaco, beside this program. */
static void load_kernels(void)
{
	char *program = realpath("/proc/self/exe", NULL), path[PATH_MAX];
	hsa_code_object_reader_t reader;
	int file;

	if (!program)
		err(1, "/proc/self/exe");
	*strrchr(program, '/') = '\0';
	snprintf(path, sizeof(path), "%s/%s.hsaco", program, work.chip);
	free(program);
	file = open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		err(1, "%s", path);
	CHECK(hsa_code_object_reader_create_from_file(file, &reader));
	CHECK(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
					NULL, &work.executable));
	CHECK(hsa_executable_load_agent_code_object(work.executable, work.gpu, reader, NULL, NULL));
	CHECK(hsa_executable_freeze(work.executable, NULL));
}

static void start_runtime(void)
{
	memset(work.queues, 0, sizeof(work.queues));
	CHECK(hsa_init());
	CHECK(hsa_iterate_agents(take_gpu, NULL));
	if (!work.gpu.handle)
		errx(1, "the runtime has no %s", work.chip);
	CHECK(hsa_agent_iterate_regions(work.gpu, allocate_shared, NULL));
	CHECK(hsa_signal_create(0, 0, NULL, &work.unfinished));
	CHECK(hsa_signal_create(0, 0, NULL, &work.held));
	load_kernels();
}

static void restart_runtime(void)
{
	CHECK(hsa_shut_down());
	start_runtime();
}

static uint64_t find_kernel(const char *name)
{
	hsa_executable_symbol_t symbol;
	char descriptor[NAME_MAX];
	uint64_t object;

	snprintf(descriptor, sizeof(descriptor), "%s.kd", name);
	CHECK(hsa_executable_get_symbol_by_name(work.executable, descriptor, &work.gpu, &symbol));
	CHECK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
					     &object));
	return object;
}

static hsa_queue_t *queue_of(unsigned int number)
{
	if (number >= QUEUES)
		errx(2, "there is no queue %u", number);
	if (!work.queues[number]) {
		CHECK(hsa_queue_create(work.gpu, QUEUE_SIZE, work.queue_type, NULL, NULL, 0, 0,
				       &work.queues[number]));
		CHECK(hsa_amd_profiling_set_profiler_enabled(work.queues[number], true));
	}
	return work.queues[number];
}

/* The first dword of a packet has its type, and so is written last. */
static void submit(unsigned int number, const void *packet)
{
	hsa_queue_t *queue = queue_of(number);
	uint64_t index = work.packets[number]++;
	uint32_t *slot, first;

	if (work.from_zero)
		hsa_queue_store_write_index_relaxed(queue, index + 1);
	else
		index = hsa_queue_add_write_index_relaxed(queue, 1);
	while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size)
		usleep(1000);
	slot = (uint32_t *)((hsa_kernel_dispatch_packet_t *)queue->base_address +
			    index % queue->size);
	memcpy(&first, packet, sizeof(first));
	memcpy(slot + 1, (const char *)packet + sizeof(first),
	       sizeof(hsa_kernel_dispatch_packet_t) - sizeof(first));
	__atomic_store_n(slot, first, __ATOMIC_RELEASE);
	hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
}

static unsigned int next_number(char **words)
{
	return strtoul(strsep(words, " ") ?: "", NULL, 0);
}

static void dispatch(char *words, const uint64_t *raises, const uint64_t *awaits)
{
	struct kernel_script *script = &work.shared->scripts[work.scripts++ % MAX_SCRIPTS];
	unsigned int queue = next_number(&words);
	hsa_kernel_dispatch_packet_t packet = {
		HSA_PACKET_TYPE_KERNEL_DISPATCH, .setup = 1, GROUP_SIZE, 1, 1,
		.grid_size_y = 1, .grid_size_z = 1,
		.kernel_object = find_kernel(strsep(&words, " ")),
		.kernarg_address = script, .completion_signal = work.unfinished,
	};

	packet.grid_size_x = GROUP_SIZE * next_number(&words);
	*script = (struct kernel_script){ KERNEL_SCRIPT_MAGIC, (uintptr_t)raises,
					  (uintptr_t)awaits };
	if (!words || strlen(words) >= sizeof(script->cost))
		errx(2, "a cost is missing, or too long");
	memcpy(script->cost, words, strlen(words));

	work.times = work.times ?: 1;
	hsa_signal_add_relaxed(work.unfinished, work.times);
	for (; work.times; work.times--, work.dispatches++)
		submit(queue, &packet);
}

static void hold(unsigned int queue)
{
	hsa_barrier_and_packet_t packet = {
		HSA_PACKET_TYPE_BARRIER_AND, .dep_signal = { work.held },
	};

	hsa_signal_store_relaxed(work.held, 1);
	submit(queue, &packet);
}

static void await_dispatches(void)
{
	while (hsa_signal_wait_scacquire(work.unfinished, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
					 HSA_WAIT_STATE_BLOCKED))
		;
	printf("%u dispatches are done\n", work.dispatches);
}

static void print_ticks(void)
{
	const amd_signal_t *signal = (const amd_signal_t *)(uintptr_t)work.unfinished.handle;

	printf("the last took %lu ticks\n", signal->end_ts - signal->start_ts);
}

static void fork_and_wait(void)
{
	int status = -1;

	if (!fork()) {
		puts("the child runs");
		exit(7);
	}
	wait(&status);
	printf("the child's status is %#x\n", status);
}

static void take_step(char *step)
{
	const char *verb = strsep(&step, " ");

	if (!strcmp(verb, "dispatch"))
		dispatch(step, NULL, NULL);
	else if (!strcmp(verb, "waiter"))
		dispatch(step, &work.shared->has_begun, &work.shared->is_open);
	else if (!strcmp(verb, "opener"))
		dispatch(step, &work.shared->is_open, NULL);
	else if (!strcmp(verb, "open"))
		__atomic_store_n(&work.shared->is_open, 1, __ATOMIC_RELEASE);
	else if (!strcmp(verb, "times"))
		work.times = next_number(&step);
	else if (!strcmp(verb, "hold"))
		hold(next_number(&step));
	else if (!strcmp(verb, "release"))
		hsa_signal_store_screlease(work.held, 0);
	else if (!strcmp(verb, "begun"))
		while (!__atomic_load_n(&work.shared->has_begun, __ATOMIC_ACQUIRE))
			usleep(1000);
	else if (!strcmp(verb, "wait"))
		await_dispatches();
	else if (!strcmp(verb, "ticks"))
		print_ticks();
	else if (!strcmp(verb, "from-zero"))
		work.from_zero = true;
	else if (!strcmp(verb, "cooperative"))
		work.queue_type = HSA_QUEUE_TYPE_COOPERATIVE;
	else if (!strcmp(verb, "restart"))
		restart_runtime();
	else if (!strcmp(verb, "fork"))
		fork_and_wait();
	else if (!strcmp(verb, "exit"))
		exit((int)next_number(&step));
	else if (strcmp(verb, "sh") != 0 || !step)
		errx(2, "the step \"%s\" is unknown, or lacks its argument", verb);
	else if (system(step))
		errx(1, "%s failed", step);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: hsawork CHIP STEP...");
	setlinebuf(stdout);
	work.chip = argv[1];
	start_runtime();
	for (int i = 2; i < argc; i++)
		take_step(argv[i]);

	for (size_t i = 0; i < QUEUES; i++)
		if (work.queues[i])
			CHECK(hsa_queue_destroy(work.queues[i]));
	CHECK(hsa_signal_destroy(work.held));
	CHECK(hsa_signal_destroy(work.unfinished));
	CHECK(hsa_executable_destroy(work.executable));
	CHECK(hsa_shut_down());
	return 0;
}
