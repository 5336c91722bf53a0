// SPDX-License-Identifier: GPL-2.0
/*
 * Lease mode: power and the OA buffer are borrowed from the DRM driver.
 *
 * A lease is an OA stream of i915 or xe that user space has opened disabled. While it is
 * open, the driver holds runtime PM and forcewake, keeps a buffer pinned in the GGTT, turns
 * other OA clients away, and touches no OA register.
 *
 * The drivers export nothing for this, so the module must find out for itself that the file
 * is a lease of this GPU, and where its buffer is. It does so by enabling and disabling the
 * stream through the file's ioctl, and watching the OA unit's registers. This file writes
 * no register itself, so a refusal leaves the GPU as the driver has it.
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

/*
 * Any user can create a file with one of these names, but only the kernel names anonymous
 * inodes. So the file system is checked too.
 */
static bool is_oa_stream(const struct file *file)
{
	return file_inode(file)->i_sb->s_magic == ANON_INODE_FS_MAGIC &&
	       (is_named(file, "[i915_perf]") || is_named(file, "[xe_oa]")) &&
	       file->f_op->unlocked_ioctl;
}

/*
 * Enables or disables the stream @lease, and returns whether this GPU's OA unit followed.
 * xe's ioctl numbers for this are the same as i915's.
 */
static bool switch_lease(struct intel_gpu *gpu, struct file *lease, bool on)
{
	unsigned int command = on ? I915_PERF_IOCTL_ENABLE : I915_PERF_IOCTL_DISABLE;

	if (lease->f_op->unlocked_ioctl(lease, command, 0))
		return false;
	return !!(intel_read(gpu, gpu->oa->regs->control) & OA_COUNTER_ENABLE) == on;
}

/*
 * probe_lease() alone can be fooled. A process could pass the stream of another GPU as the
 * lease, and switch this GPU's real stream on and off at the moments of the probe. It could
 * then close the real stream, and so free the buffer while we use it. It cannot keep in
 * step with a random sequence.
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
 * Checks that @lease belongs to this GPU, by seeing that it switches this GPU's OA unit on
 * and off. The driver writes the buffer register only when it enables the stream, so this
 * is also the moment to read that register into @buffer.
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
	tally_dbg(gpu->claim->pdev, "lease probe: enabled %d, disabled %d, buffer register %#x\n",
		  rose, fell, *buffer);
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

	/*
	 * A lease of this GPU would keep it in use, so if the GPU is idle the lease is
	 * another GPU's, and the registers must not be read. A negative result means that
	 * runtime PM is disabled, so the GPU is always awake.
	 */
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

/*
 * Returns the page at @address, or NULL unless it is ordinary RAM that a driver could have
 * allocated for a buffer. The test for reserved pages rules out bounce buffers. With
 * @refcounted, the page must also have a reference count.
 */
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

/*
 * The drivers point all unused GGTT entries at one scratch page. So if a page comes twice,
 * the entries are not those of a whole buffer. This sorts @pages.
 */
static bool all_distinct(struct page **pages)
{
	unsigned int i;

	sort(pages, OA_BUFFER_PAGES, sizeof(*pages), compare_pages, NULL);
	for (i = 1; i < OA_BUFFER_PAGES; i++)
		if (pages[i] == pages[i - 1])
			return false;
	return true;
}

/*
 * Maps the pages that the GGTT @entries lead to as gpu->buffer. @pages is room to work in.
 * No page references are taken, because the lease keeps the pages pinned.
 */
static int map_pages(struct intel_gpu *gpu, void __iomem *entries, struct page **pages,
		     struct gputally_call *call)
{
	/* xe allocates high-order blocks, in which only the first page has a reference count. */
	bool refcounted = !is_named(gpu->provider_state, "[xe_oa]");
	unsigned int i;
	void *buffer;
	u64 address;

	for (i = 0; i < OA_BUFFER_PAGES; i++) {
		address = intel_ggtt_decode(gpu->platform->ggtt, intel_ggtt_read(gpu, entries, i));
		pages[i] = address_to_page(intel_dma_to_phys(gpu, address), refcounted);
		if (!pages[i]) {
			tally_dbg(gpu->claim->pdev, "buffer page %u at %#llx is not plain RAM\n", i,
				  address);
			return tally_refuse(call, GPUTALLY_REFUSED_BUFFER, 0);
		}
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

/*
 * Whether the driver has programmed a buffer in the GGTT with a size field that says 16
 * MiB. xe writes the same field for 128 MiB, and sets OAG_OA_DEBUG_BUF_SIZE_SELECT to
 * multiply it by 8. The module clears that bit while it runs the unit, and so uses the
 * first 16 MiB.
 */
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
	 * The module must have the only reference to the lease. Another holder could enable
	 * the stream while we use the unit, and would keep it open during an unbind or a
	 * suspend. Once user space has no reference, it cannot get a new one.
	 */
	if (file_count(lease) != 1)
		return tally_refuse(call, GPUTALLY_REFUSED_LEASE_HELD, 0);
	if (gpu->prepared)
		return 0;

	/*
	 * The first probe, at STREAM_OPEN, ran while user space could still use the lease.
	 * Only the result of this one can be trusted.
	 */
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

	/*
	 * When the CPU reads the counters, the buffer need not be mapped. The unit is still
	 * pointed at it, so that a stray report would do no harm.
	 */
	ret = gpu->claim->sampled_by_cpu ? 0 : intel_dma_check(gpu, call) ?: map_buffer(gpu, call);
	gpu->prepared = !ret;
	return ret;
}

/*
 * The unit must be off by now. The driver believes that the stream is disabled, so on
 * closing it frees the buffer without stopping the unit.
 */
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
