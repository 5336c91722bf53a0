// SPDX-License-Identifier: GPL-2.0
/*
 * Sharing GRBM_GFX_INDEX, "the index", with amdgpu. amdgpu guards it with a lock that no
 * other module can take.
 *
 * amdgpu sets the index, makes its accesses, and sets the index back to broadcast. So this
 * module borrows the index only while it is at broadcast and every other CPU is stopped, and
 * restores it before those CPUs go on. Nothing stops the GPU's firmware from changing the
 * index meanwhile. The index is therefore read back, and disturbed accesses are repeated.
 */
#include <linux/delay.h>
#include <linux/stop_machine.h>

#include "amd.h"

/* The other CPUs are stopped for at most this many register accesses, of about 1 us each. */
#define BURST_ACCESSES	128
#define BURST_OVERHEAD	6	/* accesses that checking and restoring the index may need */
#define BURST_TRIES	3

/* After being stopped, the other CPUs are left alone for this many times as long. */
#define REST_FACTOR	3
#define MAX_REST_NS	(NSEC_PER_SEC / 4)

#define BROADCAST_TRIES		500
#define BROADCAST_WAIT_US	100

/**
 * struct burst - accesses that are made without letting go of the index
 * @gpu: the GPU to access
 * @next: the first access to make; a successful burst advances it past those it has made
 * @end: the end of the array of accesses
 */
struct burst {
	struct amd_gpu *gpu;
	const struct amd_access *next;
	const struct amd_access *end;
};

/* With the three bits set, the other fields mean nothing. Mesa leaves them all ones on gfx8. */
static bool is_broadcast(u32 index)
{
	return (index & INDEX_BROADCAST) == INDEX_BROADCAST;
}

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
	/*
	 * The firmware may have set this index. If it restored broadcast during our burst,
	 * we would then write its old index back, and nobody would restore broadcast again.
	 */
	if (!is_broadcast(found) && gpu->claim->mode != GPUTALLY_MODE_OWNER)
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

	if (is_broadcast(index))
		return index == U32_MAX ? -EIO : 0;
	fsleep(BROADCAST_WAIT_US);
	return -EAGAIN;
}

/* With the other CPUs stopped, amdgpu can neither be asked about the lease, nor allow GFXOFF. */
static int run_burst_under_lease(void *data)
{
	struct amd_lease *lease = ((struct burst *)data)->gpu->lease;
	int ret;

	if (!amd_lease_try_enter(lease))
		return -EAGAIN;
	ret = run_burst(data);
	amd_lease_leave(lease);
	return ret;
}

static int run_burst_alone(struct burst *burst)
{
	struct tally_claim *claim = burst->gpu->claim;
	int ret = check_broadcast(burst->gpu);
	u64 start = ktime_get_ns(), held;

	if (ret)
		return ret;
	ret = stop_machine(run_burst_under_lease, burst, NULL);
	held = ktime_get_ns() - start;
	claim->rest_until_ns = min(max(claim->rest_until_ns, start) + (REST_FACTOR + 1) * held,
				   start + held + MAX_REST_NS);
	cond_resched();
	return ret;
}

/*
 * Makes one access to a block that is not banked, without writing the index. A write is
 * repeated unless the index was at broadcast both before and after it, to be sure that it
 * was not steered to one unit.
 */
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
 * Makes the accesses in order, and may repeat some. Fails with -EBUSY if others keep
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
		if (waits == BROADCAST_TRIES || disturbances == BURST_TRIES) {
			tally_dbg(gpu->claim->pdev,
				  "gave up at register %#zx: the index was busy %u times, and disturbed %u times\n",
				  burst.next->offset * sizeof(u32), waits, disturbances);
			return -EBUSY;
		}
	}
	return 0;
}
