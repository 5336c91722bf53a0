// SPDX-License-Identifier: MIT
/*
 * Threads that make valid and damaged calls on the same few streams. A seed fixes what each
 * thread does, but not how they interleave.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "guest.h"

#define THREADS		3
#define SLOTS		3
#define FIRST_SLOT	100	/* an fd; dup2() replaces a stream under the other threads */
#define ENTRIES		4096
#define RING_SIZE	65536

#define COUNT(array)	(sizeof(array) / sizeof(*(array)))
#define PICK(caller, ...) ({						\
	const uint32_t choices[] = { __VA_ARGS__ };			\
	choices[below(caller, COUNT(choices))];				\
})

struct caller {
	pthread_t thread;
	unsigned int seed;
	struct gputally_stream_open basic;
	union {
		uint32_t words[1024];
		struct gputally_call call;
		struct gputally_stream_open open;
		struct gputally_get_units units;
		struct gputally_mark mark;
		struct gputally_set_config set_config;
		struct gputally_get_config get_config;
	};
	union {
		struct gputally_oa_write writes[ENTRIES];
		struct gputally_amd_event events[ENTRIES];
	};
	char results[32 * 4096];	/* for as many units as there are, at their largest */
};

static const struct {
	unsigned long number;
	uint32_t size;
} commands[] = {
	{ GPUTALLY_IOCTL_GET_INFO, sizeof(struct gputally_info) },
	{ GPUTALLY_IOCTL_GET_UNITS, sizeof(struct gputally_get_units) },
	{ GPUTALLY_IOCTL_STREAM_OPEN, sizeof(struct gputally_stream_open) },
	{ GPUTALLY_IOCTL_START, sizeof(struct gputally_call) },
	{ GPUTALLY_IOCTL_STOP, sizeof(struct gputally_call) },
	{ GPUTALLY_IOCTL_MARK, sizeof(struct gputally_mark) },
	{ GPUTALLY_IOCTL_SET_CONFIG, sizeof(struct gputally_set_config) },
	{ GPUTALLY_IOCTL_GET_CONFIG, sizeof(struct gputally_get_config) },
};

static struct caller callers[THREADS];
static atomic_ulong successes[COUNT(commands)], calls;
static atomic_bool stopping;

static uint32_t below(struct caller *caller, uint32_t limit)
{
	return rand_r(&caller->seed) % limit;
}

static uint32_t odd_value(struct caller *caller)
{
	return PICK(caller, 0, 1, 2, 3, 4, 8, 64, 4096, below(caller, 65536), 1U << 31, UINT32_MAX);
}

static struct gputally_config some_config(struct caller *caller)
{
	struct gputally_config config = caller->basic.config;

	if (below(caller, 2))
		return config;
	config.entries = (uintptr_t)caller->writes;
	config.count = below(caller, 4);
	for (uint32_t i = 0; i < config.count; i++) {
		if (config.type == GPUTALLY_CONFIG_AMD_PMU)
			caller->events[i] = (struct gputally_amd_event){
				below(caller, GPUTALLY_AMD_PA_SCB + 2), below(caller, 70),
				PICK(caller, 0, GPUTALLY_AMD_ALL_INSTANCES, odd_value(caller)),
			};
		else
			caller->writes[i] = (struct gputally_oa_write){
				GPUTALLY_OA_BOOLEAN, 0xd900 + 4 * below(caller, 34),
				odd_value(caller),
			};
	}
	return config;
}

static void fill_in(struct caller *caller, unsigned long command)
{
	switch (command) {
	case GPUTALLY_IOCTL_GET_UNITS:
		caller->units.units = (uintptr_t)caller->results;
		caller->units.unit_size = sizeof(struct gputally_unit);
		caller->units.capacity = below(caller, 32);
		break;
	case GPUTALLY_IOCTL_STREAM_OPEN:
		caller->open = caller->basic;
		caller->open.ring_size = RING_SIZE;
		caller->open.mode = PICK(caller, 0, 0, 0, GPUTALLY_MODE_OWNER);
		caller->open.flags = PICK(caller, 0, 0, 0, GPUTALLY_OPEN_ATTACH);
		caller->open.config = caller->open.flags ? (struct gputally_config){} :
							   some_config(caller);
		break;
	case GPUTALLY_IOCTL_STOP:
		caller->call.flags = PICK(caller, 0, 0, 0, GPUTALLY_STOP_FINAL);
		break;
	case GPUTALLY_IOCTL_MARK:
		caller->mark.flags = PICK(caller, 0, GPUTALLY_MARK_NAMED, below(caller, 16));
		break;
	case GPUTALLY_IOCTL_SET_CONFIG:
		caller->set_config.config = some_config(caller);
		break;
	case GPUTALLY_IOCTL_GET_CONFIG:
		caller->get_config.entries = (uintptr_t)caller->results;
		caller->get_config.capacity = below(caller, 4);
	}
}

static bool is_documented(int error)
{
	static const int errors[] = {
		ENOTTY, EFAULT, EINVAL, E2BIG, EOPNOTSUPP, EBADF, EBUSY, ENOENT, EPIPE, ENOSPC,
	};

	for (size_t i = 0; i < COUNT(errors); i++)
		if (error == errors[i])
			return true;
	return false;
}

static void make_call(struct caller *caller, int fd)
{
	size_t which = below(caller, COUNT(commands));
	unsigned long command = commands[which].number;
	bool opens = command == GPUTALLY_IOCTL_STREAM_OPEN;
	int ret;

	for (size_t i = 0; i < COUNT(caller->words); i++)
		caller->words[i] = i ? 0 : commands[which].size;
	fill_in(caller, command);
	while (!below(caller, 4))
		caller->words[below(caller, commands[which].size / 4)] = odd_value(caller);

	ret = opens ? open_leased_stream(&caller->open) : call(fd, command, caller->words);
	if (ret < 0 && !is_documented(-ret))
		errx(1, "ioctl %#lx: error %d, refusal %u", command, ret, caller->call.out_refusal);
	if (ret >= 0 && caller->call.out_refusal)
		errx(1, "ioctl %#lx succeeded with refusal %u", command, caller->call.out_refusal);
	if (ret >= 0 && opens && (dup2(ret, fd) < 0 || close(ret)))
		err(1, "keeping a stream");
	successes[which] += ret >= 0;
	calls++;
}

static void check_counts(const struct gputally_producer *producer)
{
	uint32_t before = __atomic_load_n(&producer->counts_seq, __ATOMIC_ACQUIRE);
	bool adds_up = producer->produced == producer->delivered + producer->lost;

	atomic_thread_fence(memory_order_acquire);
	if (!adds_up && before % 2 == 0 && before == producer->counts_seq)
		errx(1, "a ring's counts do not add up");
}

static void use_mapping(struct caller *caller, int fd)
{
	off_t offset = PICK(caller, GPUTALLY_MMAP_PRODUCER, GPUTALLY_MMAP_CONSUMER,
			    GPUTALLY_MMAP_DATA, 4096);
	size_t size = PICK(caller, 4096, 4096, 8192, RING_SIZE);
	int protection = PICK(caller, PROT_READ, PROT_READ | PROT_WRITE);
	void *area = mmap(NULL, size, protection, MAP_SHARED, fd, offset);

	if (area == MAP_FAILED)
		return;
	if (offset != GPUTALLY_MMAP_CONSUMER && (protection & PROT_WRITE))
		errx(1, "offset %#lx could be mapped for writing", (long)offset);
	if (protection & PROT_WRITE)
		((struct gputally_consumer *)area)->tail += odd_value(caller);
	if (offset == GPUTALLY_MMAP_PRODUCER)
		check_counts(area);
	poll(&(struct pollfd){ fd, POLLIN }, 1, 1);
	munmap(area, size);
}

static void *keep_calling(void *data)
{
	struct caller *caller = data;

	while (!stopping) {
		int fd = FIRST_SLOT + below(caller, SLOTS);

		if (below(caller, 5))
			make_call(caller, fd);
		else
			use_mapping(caller, fd);
	}
	return NULL;
}

void random_calls_begin(unsigned int seed)
{
	int node = open_gputally();

	for (int i = 0; i < SLOTS; i++)
		dup2(node, FIRST_SLOT + i);
	close(node);
	for (int i = 0; i < THREADS; i++) {
		callers[i].seed = seed * THREADS + i;
		callers[i].basic = basic_request();
		if (pthread_create(&callers[i].thread, NULL, keep_calling, &callers[i]))
			errx(1, "no thread");
	}
}

void random_calls_await(unsigned long count)
{
	for (count += calls; calls < count; usleep(50000))
		do_some_work();
}

static bool each_has_succeeded(void)
{
	for (size_t i = 0; i < COUNT(commands); i++)
		if (!successes[i])
			return false;
	return true;
}

unsigned long random_calls_end(void)
{
	while (!each_has_succeeded())
		random_calls_await(1);
	stopping = true;
	for (int i = 0; i < THREADS; i++)
		pthread_join(callers[i].thread, NULL);
	for (int i = 0; i < SLOTS; i++)
		close(FIRST_SLOT + i);
	return calls;
}
