// SPDX-License-Identifier: GPL-2.0
/*
 * Sharing GRBM_GFX_INDEX with amdgpu, whose lock for it no module can take.
 *
 * amdgpu sets the index, uses it and restores broadcast. So the index is borrowed
 * only while it is at broadcast and every other CPU is stopped, and is put back
 * before they go on. Nothing stops the GPU's firmware; what it disturbs is
 * noticed, and done again.
 */
#include <linux/delay.h>
#include <linux/stop_machine.h>

#include "amd.h"

/* Register accesses, of about 1 us each, for which the other CPUs are held at a time. */
#define BURST_ACCESSES	128
#define BURST_OVERHEAD	6	/* one more unit and its check; putting the index back */
#define BURST_TRIES	3

/* The other CPUs get this many times as long to themselves as they were held. */
#define REST_FACTOR	3
#define MAX_REST_NS	(NSEC_PER_SEC / 4)

#define BROADCAST_TRIES		500
#define BROADCAST_WAIT_US	100

/**
 * struct burst - accesses that are made without letting go of the index
 * @gpu: whose registers
 * @next: the first; on success, the one after the last that was made
 * @end: where to stop at the latest
 */
struct burst {
	struct amd_gpu *gpu;
	const struct amd_access *next;
	const struct amd_access *end;
};

static void make_access(const struct amd_gpu *gpu, const struct amd_access *access)
{
	if (access->result)
		*access->result = amd_read(gpu, access->offset);
	else
		amd_write(gpu, access->offset, access->value);
}

static int run_burst(void *data)
{
	struct burst *burst = data;
	const struct amd_access *access = burst->next;
	const struct amd_gpu *gpu = burst->gpu;
	u32 found = amd_read(gpu, GRBM_GFX_INDEX), index = found;
	unsigned int made = 1;
	bool undisturbed = true;

	if (found == U32_MAX)
		return -EIO;
	/* It may be the firmware's, which would not take it away again if we put it back. */
	if (found != INDEX_BROADCAST && gpu->claim->mode != GPUTALLY_MODE_OWNER)
		return -EAGAIN;

	while (undisturbed && access < burst->end && made + BURST_OVERHEAD <= BURST_ACCESSES) {
		if (access->index != index) {
			index = access->index;
			amd_write(gpu, GRBM_GFX_INDEX, index);
			made++;
		}
		do {
			make_access(gpu, access++);
		} while (++made + BURST_OVERHEAD <= BURST_ACCESSES && access < burst->end &&
			 access->index == index);
		undisturbed = amd_read(gpu, GRBM_GFX_INDEX) == index;
		made++;
	}

	if (index != found || !undisturbed) {
		amd_write(gpu, GRBM_GFX_INDEX, found);
		undisturbed &= amd_read(gpu, GRBM_GFX_INDEX) == found;
	}
	if (!undisturbed)
		return -EBUSY;
	burst->next = access;
	return 0;
}

/* Fails with -EAGAIN, after a pause, if somebody is using the index. */
static int check_broadcast(const struct amd_gpu *gpu)
{
	u32 index = amd_read(gpu, GRBM_GFX_INDEX);

	if (index == INDEX_BROADCAST || index == U32_MAX)
		return index == U32_MAX ? -EIO : 0;
	fsleep(BROADCAST_WAIT_US);
	return -EAGAIN;
}

static int run_burst_alone(struct burst *burst)
{
	struct tally_claim *claim = burst->gpu->claim;
	int ret = check_broadcast(burst->gpu);
	u64 start = ktime_get_ns(), held;

	if (ret)
		return ret;
	ret = stop_machine(run_burst, burst, NULL);
	held = ktime_get_ns() - start;
	claim->rest_until_ns = min(max(claim->rest_until_ns, start) + (REST_FACTOR + 1) * held,
				   start + held + MAX_REST_NS);
	cond_resched();
	return ret;
}

/* The global blocks need no index. Even so, a write counts only if nobody was using that. */
static int run_global(struct burst *burst)
{
	const struct amd_access *access = burst->next;
	int ret = access->result ? 0 : check_broadcast(burst->gpu);

	if (ret)
		return ret;
	make_access(burst->gpu, access);
	ret = access->result ? 0 : check_broadcast(burst->gpu);
	burst->next += !ret;
	return ret;
}

/*
 * Makes the accesses in order, some perhaps more than once. Fails with -EBUSY if others keep
 * disturbing the index, and with -EIO if the GPU is dead.
 */
int amd_run(struct amd_gpu *gpu, const struct amd_access *accesses, unsigned int count)
{
	struct burst burst = { gpu, accesses, accesses + count };
	unsigned int waits = 0, disturbances = 0;
	int ret;

	while (burst.next < burst.end) {
		if (!gpu->uses_index)
			ret = run_global(&burst);
		else if (gpu->claim->mode == GPUTALLY_MODE_OWNER)
			ret = run_burst(&burst);
		else
			ret = run_burst_alone(&burst);
		if (ret == -EIO)
			return ret;

		waits = ret ? waits + (ret == -EAGAIN) : 0;
		disturbances = ret ? disturbances + (ret == -EBUSY) : 0;
		if (waits == BROADCAST_TRIES || disturbances == BURST_TRIES)
			return -EBUSY;
	}
	return 0;
}
