// SPDX-License-Identifier: GPL-2.0
/*
 * Lease mode: power and a report buffer, borrowed from the DRM driver.
 *
 * A disabled i915-perf stream holds runtime PM and forcewake, pins a buffer in
 * the GGTT, turns rivals away, and touches no OA register. Nothing here writes
 * a register, so a refusal leaves the GPU as the driver has it.
 */
#include <uapi/drm/i915_drm.h>
#include <linux/file.h>
#include <linux/iommu.h>
#include <linux/magic.h>
#include <linux/pm_runtime.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/vmalloc.h>

#include "intel.h"

static_assert(PAGE_SIZE == SZ_4K, "a GGTT entry must map one CPU page");

/* Anyone can give a file this name, but only the kernel names anonymous inodes. */
static bool is_oa_stream(const struct file *file)
{
	return file_inode(file)->i_sb->s_magic == ANON_INODE_FS_MAGIC &&
	       !strcmp(file->f_path.dentry->d_name.name, "[i915_perf]") &&
	       file->f_op->unlocked_ioctl;
}

/* Whether this GPU's unit does as the stream is told. */
static bool switch_lease(struct intel_gpu *gpu, struct file *lease, bool on)
{
	unsigned int command = on ? I915_PERF_IOCTL_ENABLE : I915_PERF_IOCTL_DISABLE;

	if (lease->f_op->unlocked_ioctl(lease, command, 0))
		return false;
	return !!(intel_read(gpu, gpu->gen->oa.control) & OA_COUNTER_ENABLE) == on;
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
	u32 control = intel_read(gpu, gpu->gen->oa.control);
	bool rose, fell;

	if (control == U32_MAX)
		return tally_refuse(call, GPUTALLY_REFUSED_NO_RESPONSE, gpu->gen->oa.control);
	if (control & OA_COUNTER_ENABLE)
		return tally_refuse(call, GPUTALLY_REFUSED_UNIT_BUSY, 0);

	rose = switch_lease(gpu, lease, true);
	*buffer = intel_read(gpu, gpu->gen->oa.buffer);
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
	return probe_lease(gpu, lease, &buffer, call) ?: gpu->gen->read_topology(gpu, call);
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

/* NULL unless the entry leads to ordinary RAM. A bounce buffer's pages are reserved. */
static struct page *entry_to_page(struct iommu_domain *domain, u64 entry)
{
	phys_addr_t address = entry & GGTT_PTE_ADDRESS;
	struct page *page;

	if ((entry & (GGTT_PAGE_PRESENT | GGTT_PTE_LM)) != GGTT_PAGE_PRESENT)
		return NULL;
	if (domain)
		address = iommu_iova_to_phys(domain, address);
	if (!address || !pfn_valid(PHYS_PFN(address)))
		return NULL;

	page = pfn_to_page(PHYS_PFN(address));
	return !PageReserved(page) && !PageSlab(page) && page_count(page) ? page : NULL;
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
static int map_pages(struct intel_gpu *gpu, u64 __iomem *entries, struct page **pages,
		     struct gputally_call *call)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(&gpu->claim->pdev->dev);
	unsigned int i;
	void *buffer;

	for (i = 0; i < OA_BUFFER_PAGES; i++) {
		pages[i] = entry_to_page(domain, readq(entries + i));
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
	struct page **pages = kvmalloc_array(OA_BUFFER_PAGES, sizeof(*pages), GFP_KERNEL);
	u64 __iomem *entries = intel_map_ggtt_entries(gpu);
	int ret = pages && entries ? map_pages(gpu, entries, pages, call) : -ENOMEM;

	if (entries)
		iounmap(entries);
	kvfree(pages);
	return ret;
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
	if (gpu->buffer)
		return 0;

	/* Again, because only now can nobody else use the lease. */
	ret = probe_lease(gpu, lease, &buffer, call);
	if (ret)
		return ret;
	if (!follows_random_steps(gpu, lease))
		return tally_refuse(call, GPUTALLY_REFUSED_LEASE_FOREIGN, 0);
	if (buffer != intel_read(gpu, gpu->gen->oa.buffer))
		return tally_refuse(call, GPUTALLY_REFUSED_BUFFER, 0);

	gpu->buffer_address = buffer & OABUFFER_ADDRESS;
	if (buffer - gpu->buffer_address != (OABUFFER_SIZE_16M | OABUFFER_MEMORY_SELECT_GGTT) ||
	    gpu->buffer_address > SZ_4G - OA_BUFFER_SIZE)
		return tally_refuse(call, GPUTALLY_REFUSED_BUFFER, 0);
	return map_buffer(gpu, call);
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
