// SPDX-License-Identifier: GPL-2.0
/*
 * Lease mode: power and a report buffer, borrowed from the DRM driver.
 *
 * A disabled OA stream of i915 or xe holds runtime PM and forcewake, pins a buffer
 * in the GGTT, turns rivals away, and touches no OA register. Nothing here writes
 * a register, so a refusal leaves the GPU as the driver has it.
 */
#include <uapi/drm/i915_drm.h>
#include <linux/file.h>
#include <linux/magic.h>
#include <linux/pm_runtime.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/vmalloc.h>

#include "intel.h"

static_assert(PAGE_SIZE == SZ_4K, "a GGTT entry must map one CPU page");

static bool is_named(const struct file *file, const char *name)
{
	return !strcmp(file->f_path.dentry->d_name.name, name);
}

/* Anyone can give a file these names, but only the kernel names anonymous inodes. */
static bool is_oa_stream(const struct file *file)
{
	return file_inode(file)->i_sb->s_magic == ANON_INODE_FS_MAGIC &&
	       (is_named(file, "[i915_perf]") || is_named(file, "[xe_oa]")) &&
	       file->f_op->unlocked_ioctl;
}

/* Whether this GPU's unit does as the stream is told. xe's numbers are the same. */
static bool switch_lease(struct intel_gpu *gpu, struct file *lease, bool on)
{
	unsigned int command = on ? I915_PERF_IOCTL_ENABLE : I915_PERF_IOCTL_DISABLE;

	if (lease->f_op->unlocked_ioctl(lease, command, 0))
		return false;
	return !!(intel_read(gpu, gpu->oa->regs->control) & OA_COUNTER_ENABLE) == on;
}

/*
 * The owner of this GPU's real stream could switch it in step with a probe of
 * some other GPU's, and then free the buffer under us. Not with a random one.
 */
static bool follows_random_steps(struct intel_gpu *gpu, struct file *lease)
{
	u32 steps = get_random_u32();
	unsigned int i;
	bool follows = true;

	for (i = 0; follows && i < BITS_PER_TYPE(steps); i++)
		follows = switch_lease(gpu, lease, steps & BIT(i));
	return switch_lease(gpu, lease, false) && follows;
}

/*
 * A stream that switches this GPU's unit on and off is this GPU's. The driver
 * writes the buffer register only on enable, so this also reveals the buffer.
 */
static int probe_lease(struct intel_gpu *gpu, struct file *lease, u32 *buffer,
		       struct gputally_call *call)
{
	u32 control = intel_read(gpu, gpu->oa->regs->control);
	bool rose, fell;

	if (control == U32_MAX)
		return tally_refuse(call, GPUTALLY_REFUSED_NO_RESPONSE, gpu->oa->regs->control);
	if (control & OA_COUNTER_ENABLE)
		return tally_refuse(call, GPUTALLY_REFUSED_UNIT_BUSY, 0);

	rose = switch_lease(gpu, lease, true);
	*buffer = intel_read(gpu, gpu->oa->regs->buffer);
	fell = switch_lease(gpu, lease, false);
	if (!rose || !fell)
		return tally_refuse(call, GPUTALLY_REFUSED_LEASE_FOREIGN, 0);
	return 0;
}

static int examine_gpu(struct intel_gpu *gpu, struct file *lease, struct gputally_call *call)
{
	int ret = intel_map_registers(gpu);
	u32 buffer;

	if (ret)
		return ret;
	if (!intel_driver_holds_forcewake(gpu))
		return tally_refuse(call, GPUTALLY_REFUSED_LEASE_FOREIGN, 0);
	ret = probe_lease(gpu, lease, &buffer, call);
	if (ret)
		return ret;
	if (intel_contexts_decide(gpu))
		intel_contexts_read(gpu);
	return intel_read_topology(gpu, call);
}

static int lease_claim(struct intel_gpu *gpu, struct file *lease, struct gputally_call *call)
{
	struct device *dev = &gpu->claim->pdev->dev;
	int in_use, ret;

	if (!lease)
		return tally_refuse(call, GPUTALLY_REFUSED_LEASE_MISSING, 0);
	if (!is_oa_stream(lease))
		return tally_refuse(call, GPUTALLY_REFUSED_LEASE_TYPE, 0);

	/* Its own lease would keep this GPU awake. Negative means that it never sleeps. */
	in_use = pm_runtime_get_if_in_use(dev);
	if (!in_use)
		return tally_refuse(call, GPUTALLY_REFUSED_LEASE_FOREIGN, 0);
	ret = examine_gpu(gpu, lease, call);
	if (in_use > 0)
		pm_runtime_put(dev);

	if (!ret)
		gpu->provider_state = get_file(lease);
	return ret;
}

/* NULL unless @address leads to ordinary RAM. A bounce buffer's pages are reserved. */
static struct page *address_to_page(phys_addr_t address, bool refcounted)
{
	struct page *page;

	if (!address || !pfn_valid(PHYS_PFN(address)))
		return NULL;

	page = pfn_to_page(PHYS_PFN(address));
	if (PageReserved(page) || PageSlab(page) || PageBuddy(page))
		return NULL;
	return !refcounted || page_count(page) ? page : NULL;
}

static int compare_pages(const void *left, const void *right)
{
	const struct page *a = *(struct page *const *)left, *b = *(struct page *const *)right;

	return (a > b) - (a < b);
}

/* Unused GGTT entries all lead to one scratch page. Reorders @pages. */
static bool all_distinct(struct page **pages)
{
	unsigned int i;

	sort(pages, OA_BUFFER_PAGES, sizeof(*pages), compare_pages, NULL);
	for (i = 1; i < OA_BUFFER_PAGES; i++)
		if (pages[i] == pages[i - 1])
			return false;
	return true;
}

/* Takes no page references: the lease pins the pages. */
static int map_pages(struct intel_gpu *gpu, void __iomem *entries, struct page **pages,
		     struct gputally_call *call)
{
	/* xe takes large blocks, in which only the first page has a count. */
	bool refcounted = !is_named(gpu->provider_state, "[xe_oa]");
	unsigned int i;
	void *buffer;
	u64 address;

	for (i = 0; i < OA_BUFFER_PAGES; i++) {
		address = intel_ggtt_decode(gpu->platform->ggtt, intel_ggtt_read(gpu, entries, i));
		pages[i] = address_to_page(intel_dma_to_phys(gpu, address), refcounted);
		if (!pages[i])
			return tally_refuse(call, GPUTALLY_REFUSED_BUFFER, 0);
	}

	buffer = vmap(pages, OA_BUFFER_PAGES, VM_MAP, PAGE_KERNEL);
	if (!buffer)
		return -ENOMEM;
	if (!all_distinct(pages)) {
		vunmap(buffer);
		return tally_refuse(call, GPUTALLY_REFUSED_BUFFER, 0);
	}
	gpu->buffer = buffer;
	return 0;
}

static int map_buffer(struct intel_gpu *gpu, struct gputally_call *call)
{
	void __iomem *entries = intel_ggtt_map(gpu, call);
	struct page **pages;
	int ret;

	if (IS_ERR(entries))
		return PTR_ERR(entries);
	pages = kvmalloc_array(OA_BUFFER_PAGES, sizeof(*pages), GFP_KERNEL);
	ret = pages ? map_pages(gpu, entries, pages, call) : -ENOMEM;
	kvfree(pages);
	iounmap(entries);
	return ret;
}

/* Whether the driver has told the unit of a buffer in the GGTT, of the size that we expect. */
static bool is_whole_buffer(const struct intel_gpu *gpu, u32 buffer)
{
	const struct intel_oa_regs *regs = gpu->oa->regs;

	return (buffer & ~OABUFFER_ADDRESS) == regs->buffer_bits &&
	       (intel_read(gpu, regs->head) & regs->head_bits) == regs->head_bits &&
	       (intel_read(gpu, regs->tail) & regs->tail_bits) == regs->tail_bits;
}

static int lease_prepare(struct intel_gpu *gpu, struct gputally_call *call)
{
	struct file *lease = gpu->provider_state;
	u32 buffer;
	int ret;

	/*
	 * Another holder could enable the stream under us, and would keep it open
	 * against an unbind or a suspend. No new one can appear once this passes.
	 */
	if (file_count(lease) != 1)
		return tally_refuse(call, GPUTALLY_REFUSED_LEASE_HELD, 0);
	if (gpu->prepared)
		return 0;

	/* Again, because only now can nobody else use the lease. */
	ret = probe_lease(gpu, lease, &buffer, call);
	if (ret)
		return ret;
	if (!follows_random_steps(gpu, lease))
		return tally_refuse(call, GPUTALLY_REFUSED_LEASE_FOREIGN, 0);
	if (buffer != intel_read(gpu, gpu->oa->regs->buffer) || !is_whole_buffer(gpu, buffer))
		return tally_refuse(call, GPUTALLY_REFUSED_BUFFER, 0);
	gpu->buffer_address = buffer & OABUFFER_ADDRESS;
	if (intel_contexts_decide(gpu))
		intel_contexts_read(gpu);

	/* A polled unit is only pointed at the buffer, in case it should write after all. */
	ret = gpu->claim->sampled_by_cpu ? 0 : intel_dma_check(gpu, call) ?: map_buffer(gpu, call);
	gpu->prepared = !ret;
	return ret;
}

/* Closing a disabled stream frees the buffer without stopping the unit, so it must be off. */
static void lease_release(struct intel_gpu *gpu)
{
	if (gpu->buffer)
		vunmap(gpu->buffer);
	if (gpu->provider_state)
		__fput_sync(gpu->provider_state);
}

const struct intel_provider intel_lease_provider = {
	.claim = lease_claim,
	.prepare = lease_prepare,
	.release = lease_release,
};
