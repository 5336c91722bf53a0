// SPDX-License-Identifier: GPL-2.0
/* The AMD backend's operations: when the registers may be touched at all, and power. */
#include <linux/delay.h>
#include <linux/moduleparam.h>
#include <linux/pm_runtime.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "amd.h"

#define REGISTER_BAR	5
#define REGISTERS_SIZE	SZ_256K

static bool amd_banked;
module_param(amd_banked, bool, 0644);
MODULE_PARM_DESC(amd_banked,
		 "Read all of AMD's blocks beside amdgpu, by stopping the other CPUs for moments");

static bool amd_gfxoff_disabled;
module_param(amd_gfxoff_disabled, bool, 0644);
MODULE_PARM_DESC(amd_gfxoff_disabled,
		 "Allow owner mode on GPUs with GFXOFF, and need no lease if amdgpu.ppfeaturemask disables it");

static u32 amd_chip_modes(const struct tally_chip *chip)
{
	return BIT(GPUTALLY_MODE_OWNER) | BIT(GPUTALLY_MODE_BANKED) | BIT(GPUTALLY_MODE_GLOBAL);
}

static u32 amd_modes(const struct tally_chip *chip, const char *driver,
		     enum gputally_refusal *why_no_other)
{
	const struct amd_chip *amd = to_amd_chip(chip);
	bool has_lease = driver[0] && !amd->generation->gfxoff_at_once;

	if (driver[0] && strcmp(driver, "amdgpu"))
		return 0;
	/* An access under GFXOFF can hang the machine, and the core can go off at any moment. */
	if (amd->has_gfxoff && !has_lease && !READ_ONCE(amd_gfxoff_disabled)) {
		*why_no_other = GPUTALLY_REFUSED_GFXOFF;
		return 0;
	}
	if (!driver[0])
		return BIT(GPUTALLY_MODE_OWNER);
	if (READ_ONCE(amd_banked))
		return BIT(GPUTALLY_MODE_BANKED) | BIT(GPUTALLY_MODE_GLOBAL);
	*why_no_other = GPUTALLY_REFUSED_BANKED;
	return BIT(GPUTALLY_MODE_GLOBAL);
}

static int take_power(struct amd_gpu *gpu, struct gputally_call *call)
{
	struct pci_dev *pdev = gpu->claim->pdev;
	int ret;

	if (gpu->claim->mode == GPUTALLY_MODE_OWNER)
		return tally_pci_take(&gpu->owner, pdev, REGISTER_BAR, call);

	ret = amd_check_topology(gpu, call);
	if (ret)
		return ret;
	gpu->resumed = pm_runtime_resume_and_get(&pdev->dev) >= 0;
	return gpu->resumed && pdev->current_state == PCI_D0 ? 0 : -EIO;
}

/* @node is the render node with which the caller allows a lease, or NULL. */
static int keep_gfxoff_away(struct amd_gpu *gpu, struct file *node,
			    struct gputally_stream_open *request)
{
	const struct amd_generation *generation = gpu->chip->generation;
	struct tally_claim *claim = gpu->claim;
	/* A lease pins the clocks, which a capture that runs unnoticed must not do. */
	bool may_lease = node && !generation->gfxoff_at_once &&
			 !(request->flags & GPUTALLY_OPEN_BACKGROUND);
	const struct module *amdgpu;

	if (!gpu->chip->has_gfxoff || claim->reserved || claim->mode == GPUTALLY_MODE_OWNER)
		return 0;
	/* Without a clock control, the lease is also what keeps the counters' clock running. */
	if (may_lease && !generation->clock_control)
		return amd_lease_take(gpu, node, tally_call(request));
	/*
	 * The parameters of a built-in amdgpu are out of a module's reach. There, the
	 * administrator's word is taken unchecked, but only if no lease can be had.
	 */
	amdgpu = claim->pdev->dev.driver->owner;
	if (READ_ONCE(amd_gfxoff_disabled) &&
	    (amdgpu ? amd_driver_disables_gfxoff(amdgpu, gpu->chip) : !may_lease))
		return 0;
	if (may_lease)
		return amd_lease_take(gpu, node, tally_call(request));
	return tally_refuse(tally_call(request), GPUTALLY_REFUSED_GFXOFF, 0);
}

static int map_registers(struct amd_gpu *gpu)
{
	if (pci_resource_len(gpu->claim->pdev, REGISTER_BAR) < REGISTERS_SIZE)
		return -EIO;
	gpu->regs = pci_iomap(gpu->claim->pdev, REGISTER_BAR, REGISTERS_SIZE);
	return gpu->regs ? 0 : -ENOMEM;
}

/* In a virtual machine, PCI does not tell a virtual function from a GPU. A register does. */
static int check_not_shared(const struct amd_gpu *gpu, struct gputally_call *call)
{
	u32 offset = gpu->chip->iov_register, function = offset ? amd_read(gpu, offset) : 0;

	if (function == U32_MAX)
		return tally_refuse(call, GPUTALLY_REFUSED_NO_RESPONSE, offset * sizeof(u32));
	if (function & FUNC_IDENTIFIER)
		return tally_refuse(call, GPUTALLY_REFUSED_SRIOV, 0);
	return 0;
}

static int examine_gpu(struct amd_gpu *gpu, struct gputally_call *call)
{
	if (pci_num_vf(gpu->claim->pdev))
		return tally_refuse(call, GPUTALLY_REFUSED_SRIOV, 0);
	/* The graphics core may be off, so read no register, and trust amdgpu's topology. */
	if (gpu->claim->reserved && gpu->chip->has_gfxoff)
		return 0;
	return map_registers(gpu) ?: check_not_shared(gpu, call) ?:
	       amd_pmu_check_idle(gpu, call) ?: amd_read_topology(gpu, call);
}

static void amd_release(struct tally_claim *claim)
{
	struct amd_gpu *gpu = claim->priv;

	if (gpu->regs)
		pci_iounmap(claim->pdev, gpu->regs);
	amd_lease_drop(gpu->lease);
	tally_pci_give_back(&gpu->owner, claim->pdev);
	if (gpu->resumed) {
		pm_runtime_mark_last_busy(&claim->pdev->dev);
		pm_runtime_put_autosuspend(&claim->pdev->dev);
	}
	kfree(gpu);
}

static int amd_claim(struct tally_claim *claim, struct file *lease,
		     struct gputally_stream_open *request)
{
	struct gputally_call *call = tally_call(request);
	struct amd_gpu *gpu;
	int ret;

	if (request->flags & GPUTALLY_OPEN_TRIGGERS)
		return tally_refuse(call, GPUTALLY_REFUSED_MODE, 0);
	gpu = kzalloc(sizeof(*gpu), GFP_KERNEL);
	if (!gpu)
		return -ENOMEM;

	claim->priv = gpu;
	claim->sampled_by_cpu = true;
	claim->facts.amd_topology = request->amd_topology;
	gpu->claim = claim;
	gpu->chip = to_amd_chip(claim->chip);
	ret = take_power(gpu, call) ?: keep_gfxoff_away(gpu, lease, request) ?:
	      examine_gpu(gpu, call);
	if (ret) {
		amd_release(claim);
		return ret;
	}
	claim->facts.topology.timestamp_hz = NSEC_PER_SEC;
	claim->facts.topology.core_count = amd_cu_count(&claim->facts.amd_topology);
	return 0;
}

/*
 * A start or a flush may stop the other CPUs, and a reader can ask for either as often as it
 * likes. So that it cannot stall the machine, wait until those CPUs have had their rest.
 */
static void await_rest(const struct tally_claim *claim)
{
	u64 now = ktime_get_ns();

	if (claim->rest_until_ns > now)
		fsleep(div_u64(claim->rest_until_ns - now, NSEC_PER_USEC) + 1);
}

static int amd_start(struct tally_claim *claim, const struct tally_config *config,
		     struct gputally_call *call)
{
	struct amd_gpu *gpu = claim->priv;
	int ret;

	await_rest(claim);
	ret = amd_pmu_start(gpu, config, call);
	/* A lease that was lost while the capture was stopped makes the GPU look dead. */
	if (ret && amd_lease_check(gpu->lease))
		return tally_refuse(call, GPUTALLY_REFUSED_GFXOFF, 0);
	return ret;
}

static int amd_poll(struct tally_claim *claim, bool flush)
{
	struct amd_gpu *gpu = claim->priv;
	int ret;

	if (flush)
		await_rest(claim);
	ret = amd_pmu_sample(gpu, flush);
	if (ret <= 0)
		return ret;
	/*
	 * A lost lease makes every register read as all ones, so it is the real cause of whatever
	 * the sample found. It also leaves our counters running, which amd_pmu_stop() must note.
	 */
	gpu->taken_away = ret == GPUTALLY_END_RESET && !amd_lease_check(gpu->lease);
	return amd_lease_check(gpu->lease) ?: ret;
}

/* Reading the GPU's own clock needs a lock of amdgpu's, so samples carry the CPU's time. */
static u64 amd_read_clock(struct tally_claim *claim)
{
	return ktime_get_ns();
}

/* After a reset or a takeover, the registers belong to amdgpu or another profiler: leave them. */
static void amd_stop(struct tally_claim *claim, bool healthy)
{
	struct amd_gpu *gpu = claim->priv;

	if (gpu->taken_away)
		amd_pmu_abandon(gpu);
	else
		amd_pmu_stop(gpu);
}

const struct tally_backend tally_amd_backend = {
	.ids = amd_pci_ids,
	.config_type = GPUTALLY_CONFIG_AMD_PMU,
	.entry_size = sizeof(struct gputally_amd_event),
	.reserves_beside = "amdgpu",
	.get_unit = amd_get_unit,
	.chip_modes = amd_chip_modes,
	.modes = amd_modes,
	.check = amd_check_config,
	.claim = amd_claim,
	.round_period = amd_round_period,
	.check_claim = amd_check_claim,
	.start = amd_start,
	.poll = amd_poll,
	.read_clock = amd_read_clock,
	.stop = amd_stop,
	.release = amd_release,
};
