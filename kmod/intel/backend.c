// SPDX-License-Identifier: GPL-2.0
/* The Intel backend's struct tally_backend, whose operations call the other files in turn. */
#include <linux/moduleparam.h>
#include <linux/slab.h>

#include "intel.h"

static bool unsafe_haswell;
module_param_unsafe(unsafe_haswell, bool, 0644);
MODULE_PARM_DESC(unsafe_haswell, "Work beside i915 on Haswell, although that can hang the machine");

static const struct tally_chip *intel_other_unit(const struct tally_chip *chip, unsigned int index)
{
	if (index > container_of(chip, struct intel_chip, base)->media_units)
		return NULL;
	return &intel_platform(chip)->media[index - 1].base;
}

static bool intel_get_unit(const struct tally_chip *chip, unsigned int index,
			   struct gputally_unit *unit)
{
	if (index)
		chip = intel_other_unit(chip, index);
	if (chip)
		*unit = *intel_unit(chip);
	return chip;
}

static u32 intel_chip_modes(const struct tally_chip *chip)
{
	if (intel_platform(chip)->needs_buffer_of_lease)
		return BIT(GPUTALLY_MODE_LEASE);
	return BIT(GPUTALLY_MODE_OWNER) | BIT(GPUTALLY_MODE_LEASE) |
	       (intel_platform(chip)->oa->counters ? BIT(GPUTALLY_MODE_POLLED) : 0);
}

static u32 intel_modes(const struct tally_chip *chip, const char *driver,
		       enum gputally_refusal *why_no_other)
{
	const struct intel_platform *platform = intel_platform(chip);
	unsigned int bound = !strcmp(driver, "i915") ? INTEL_DRIVER_I915 :
			     !strcmp(driver, "xe") ? INTEL_DRIVER_XE : 0;

	if (!driver[0])
		return intel_chip_modes(chip) & BIT(GPUTALLY_MODE_OWNER);
	if (!(platform->drivers & bound))
		return 0;
	/* i915 prevents the hang with a lock around every access, which the module cannot take. */
	if (platform->hangs_when_shared && !READ_ONCE(unsafe_haswell)) {
		*why_no_other = GPUTALLY_REFUSED_UNSAFE;
		return 0;
	}
	if (platform->ggtt_only_beside_xe && bound != INTEL_DRIVER_XE) {
		*why_no_other = GPUTALLY_REFUSED_MODE;
		return intel_chip_modes(chip) & BIT(GPUTALLY_MODE_POLLED);
	}
	return intel_chip_modes(chip) & ~BIT(GPUTALLY_MODE_OWNER);
}

static void intel_release(struct tally_claim *claim)
{
	struct intel_gpu *gpu = claim->priv;

	gpu->provider->release(gpu);
	if (gpu->regs)
		pci_iounmap(claim->pdev, gpu->regs);
	kvfree(gpu->stage);
	kfree(gpu);
}

static int intel_claim(struct tally_claim *claim, struct file *lease,
		       struct gputally_stream_open *request)
{
	struct intel_gpu *gpu = kzalloc(sizeof(*gpu), GFP_KERNEL);
	int ret;

	if (!gpu)
		return -ENOMEM;

	claim->priv = gpu;
	gpu->claim = claim;
	gpu->platform = intel_platform(claim->chip);
	gpu->oa = gpu->platform->oa;
	claim->sampled_by_cpu = claim->mode == GPUTALLY_MODE_POLLED ||
				(claim->mode == GPUTALLY_MODE_OWNER &&
				 gpu->platform->ggtt_only_beside_xe);
	gpu->sampler = claim->sampled_by_cpu ? &intel_polled_sampler : &intel_buffer_sampler;
	gpu->provider = claim->mode == GPUTALLY_MODE_OWNER ? &intel_owner_provider :
							     &intel_lease_provider;
	gpu->report_size = intel_unit(claim->chip)->report_size;
	gpu->stage = kvmalloc_array(OA_STAGE_REPORTS, gpu->report_size, GFP_KERNEL);
	gpu->takes_triggers = request->flags & GPUTALLY_OPEN_TRIGGERS;

	if (gpu->takes_triggers && (claim->sampled_by_cpu || !gpu->oa->no_triggers))
		ret = tally_refuse(tally_call(request), GPUTALLY_REFUSED_MODE, 0);
	else
		ret = gpu->stage ? gpu->provider->claim(gpu, lease, tally_call(request)) : -ENOMEM;
	/* A failed claim holds no lease, so this need not run in a kernel thread. */
	if (ret)
		intel_release(claim);
	return ret;
}

static u64 exponent_to_ns(const struct tally_claim *claim, u32 exponent)
{
	return div64_u64(intel_period_ticks(exponent) * NSEC_PER_SEC,
			 claim->facts.topology.timestamp_hz);
}

/* The longest period that is no longer than @period_ns, within the unit's limits. */
static u32 ns_to_exponent(const struct tally_claim *claim, u64 period_ns)
{
	const struct gputally_unit *unit = intel_unit(claim->chip);
	u32 exponent = 0;

	while (exponent_to_ns(claim, exponent) < unit->min_period_ns ||
	       exponent_to_ns(claim, exponent + 1) <= min(period_ns, unit->max_period_ns))
		exponent++;
	return exponent;
}

static u64 intel_round_period(const struct tally_claim *claim, const struct tally_config *config)
{
	if (claim->sampled_by_cpu)
		return clamp_t(u64, config->period_ns, POLLED_MIN_NS, POLLED_MAX_NS);
	return exponent_to_ns(claim, ns_to_exponent(claim, config->period_ns));
}

static int intel_check_claim(const struct tally_claim *claim, struct tally_config *config,
			     struct gputally_call *call)
{
	return intel_contexts_check(claim->priv, config, ns_to_exponent(claim, config->period_ns),
				    call);
}

static void stop_unit(struct intel_gpu *gpu)
{
	gpu->would_not_stop = intel_oa_disable(gpu);
	if (gpu->would_not_stop) {
		intel_oa_silence(gpu);
		pci_warn(gpu->claim->pdev, "gputally: the OA unit did not confirm that it stopped\n");
	}
}

static int intel_start(struct tally_claim *claim, const struct tally_config *config,
		       struct gputally_call *call)
{
	struct intel_gpu *gpu = claim->priv;
	int ret;

	gpu->exponent = ns_to_exponent(claim, config->period_ns);
	ret = gpu->provider->prepare ? gpu->provider->prepare(gpu, call) : 0;
	/*
	 * intel_check_claim() has checked this, but until user space closed its own fd of
	 * the lease, it could still change the lease's configuration.
	 */
	ret = ret ?: intel_contexts_check(gpu, config, gpu->exponent, call);
	if (ret)
		return ret;
	gpu->stuck_at = 0;
	ret = intel_forcewake_get(gpu, call);
	if (ret)
		return ret;

	/* The unit is off already. Disabling it again clears an earlier buffer out of its TLB. */
	if (intel_oa_disable(gpu)) {
		ret = tally_refuse(call, GPUTALLY_REFUSED_NO_RESPONSE, gpu->oa->regs->control);
		goto err_forcewake;
	}
	gpu->would_not_stop = false;
	ret = intel_oa_program(gpu, config);
	if (ret)
		goto err_forcewake;
	if (gpu->stuck_at) {
		ret = tally_refuse(call, GPUTALLY_REFUSED_NO_RESPONSE, gpu->stuck_at);
		goto err_restore;
	}
	if (gpu->sampler->start(gpu))
		return 0;

	ret = tally_refuse(call, GPUTALLY_REFUSED_NOT_COUNTING, 0);
	stop_unit(gpu);
err_restore:
	intel_oa_restore(gpu, !gpu->would_not_stop);
err_forcewake:
	intel_forcewake_put(gpu);
	return ret;
}

static int intel_poll(struct tally_claim *claim, bool flush)
{
	struct intel_gpu *gpu = claim->priv;

	if (gpu->provider->buffer_is_lost && gpu->provider->buffer_is_lost(gpu))
		return GPUTALLY_END_FAULT;
	return gpu->sampler->poll(gpu, flush);
}

static u64 intel_read_clock(struct tally_claim *claim)
{
	return intel_read_time(claim->priv);
}

/*
 * Even after a reset, nobody else will stop the unit, and its buffer is about to be freed.
 * So the unit is told to stop whatever state it is in. A GPU that is dead ignores the
 * writes.
 */
static void intel_stop(struct tally_claim *claim, bool healthy)
{
	struct intel_gpu *gpu = claim->priv;
	struct gputally_call ignored;
	u64 time = 0;

	/* A reset may have dropped our forcewake request, so an unhealthy GPU gets a new one. */
	if (healthy)
		time = intel_read_time(gpu);
	else
		intel_forcewake_get(gpu, &ignored);

	stop_unit(gpu);
	if (!gpu->would_not_stop && healthy && gpu->sampler->finish)
		gpu->sampler->finish(gpu, time);
	intel_oa_restore(gpu, !gpu->would_not_stop);
	intel_forcewake_put(gpu);
}

const struct tally_backend tally_intel_backend = {
	.ids = intel_pci_ids,
	.config_type = GPUTALLY_CONFIG_INTEL_OA,
	.entry_size = sizeof(struct gputally_oa_write),
	.get_unit = intel_get_unit,
	.other_unit = intel_other_unit,
	.chip_modes = intel_chip_modes,
	.modes = intel_modes,
	.check = intel_check_config,
	.claim = intel_claim,
	.round_period = intel_round_period,
	.check_claim = intel_check_claim,
	.start = intel_start,
	.poll = intel_poll,
	.read_clock = intel_read_clock,
	.stop = intel_stop,
	.release = intel_release,
};
