// SPDX-License-Identifier: GPL-2.0
/*
 * Starting, latching and stopping the counters.
 *
 * To latch is to copy every running counter into its result register, which one write does
 * for all of them at once. The counters are never put into PERFMON_STATE_STOP, in which
 * gfx10.3 can hang. Instead the last sample is latched like any other, and they are then reset.
 */
#include <linux/bitfield.h>
#include <linux/delay.h>

#include "amd.h"

#define COUNT_AND_LATCH		(PERFMON_STATE_COUNT | PERFMON_SAMPLE_ENABLE)
#define CLOCK_CHECK_US		20
#define NARROW_HALF_FULL	BIT(31)

static int refuse_for(int error, struct gputally_call *call)
{
	if (error == -EBUSY)
		return tally_refuse(call, GPUTALLY_REFUSED_INDEX_BUSY, 0);
	return tally_refuse(call, GPUTALLY_REFUSED_NO_RESPONSE, CP_PERFMON_CNTL * sizeof(u32));
}

/*
 * Whether the counters, which are running, are those that an earlier capture could not stop.
 * If its witness select has changed, the GPU was reset or another profiler has started since.
 */
static bool are_left_over(struct amd_gpu *gpu)
{
	struct tally_leftover *leftover = gpu->claim->left_running;
	u32 select;
	const struct amd_access read = { leftover->index, leftover->offset, .result = &select };

	if (!leftover->offset)
		return false;
	/* A claim that must not write the index cannot look at a banked select. */
	gpu->uses_index = leftover->index != INDEX_BROADCAST;
	if (gpu->uses_index && (gpu->claim->mode == GPUTALLY_MODE_GLOBAL || gpu->claim->reserved))
		return false;
	if (amd_run(gpu, &read, 1))
		return false;

	tally_dbg(gpu->claim->pdev, "select %#zx was left at %#x, and reads %#x\n",
		  leftover->offset * sizeof(u32), leftover->value, select);
	if (amd_selects_same_event(select, leftover->value))
		return true;
	leftover->offset = 0;
	return false;
}

/* The GPU has one set of counters, and only their state tells that someone is using them. */
int amd_pmu_check_idle(struct amd_gpu *gpu, struct gputally_call *call)
{
	u32 control = amd_read(gpu, CP_PERFMON_CNTL);
	bool counting = (control & PERFMON_STATE) == PERFMON_STATE_COUNT;
	bool streaming = FIELD_GET(SPM_PERFMON_STATE, control) == PERFMON_STATE_COUNT;

	tally_dbg(gpu->claim->pdev, "found CP_PERFMON_CNTL at %#x\n", control);
	if (control == U32_MAX)
		return refuse_for(-EIO, call);
	if (!counting)
		gpu->claim->left_running->offset = 0;
	if (!gpu->claim->force && (streaming || (counting && !are_left_over(gpu))))
		return tally_refuse(call, GPUTALLY_REFUSED_UNIT_BUSY, 0);
	gpu->saved_control = control;
	return 0;
}

static int save_settings(struct amd_gpu *gpu)
{
	struct amd_plan *plan = gpu->plan;
	unsigned int i;

	for (i = 0; i < plan->setting_count; i++)
		plan->steps[i] = (struct amd_access){ plan->settings[i].read_index,
						      plan->settings[i].offset,
						      .result = &plan->settings[i].saved };
	return amd_run(gpu, plan->steps, plan->setting_count);
}

/* Settings are put back in reverse order, so that the counters' clock is stopped last. */
static int write_settings(struct amd_gpu *gpu, bool put_back)
{
	struct amd_plan *plan = gpu->plan;
	unsigned int i, count = plan->setting_count;

	for (i = 0; i < count; i++) {
		const struct amd_setting *setting = &plan->settings[put_back ? count - 1 - i : i];

		plan->steps[i] = (struct amd_access){ INDEX_BROADCAST, setting->offset,
						      put_back ? setting->saved : setting->value };
		/* Here, because amd_run() may write with the other CPUs stopped. */
		tally_dbg(gpu->claim->pdev, "write %#zx = %#x\n", setting->offset * sizeof(u32),
			  plan->steps[i].value);
	}
	return amd_run(gpu, plan->steps, count);
}

/* Nothing announces a GPU reset, or another profiler, so look for their traces. */
static enum gputally_end_reason verify_state(const struct amd_gpu *gpu)
{
	u32 control = amd_read(gpu, CP_PERFMON_CNTL);

	if (control != U32_MAX && (control & PERFMON_STATE) == PERFMON_STATE_COUNT)
		return GPUTALLY_END_NONE;
	tally_dbg(gpu->claim->pdev, "CP_PERFMON_CNTL reads %#x, which is not counting\n", control);
	return control == U32_MAX ? GPUTALLY_END_FAULT : GPUTALLY_END_RESET;
}

/* The read forces the posted write out to the GPU, so the latch falls between the two times. */
static void latch(const struct amd_gpu *gpu, struct gputally_amd_report *report)
{
	unsigned long flags;
	u64 before, span;

	if (!amd_lease_enter(gpu->lease))
		return;
	local_irq_save(flags);
	before = ktime_get_ns();
	amd_write(gpu, CP_PERFMON_CNTL, COUNT_AND_LATCH);
	amd_read(gpu, CP_PERFMON_CNTL);
	span = ktime_get_ns() - before;
	local_irq_restore(flags);
	amd_lease_leave(gpu->lease);

	report->time = before + span / 2;
	report->uncertainty_ns = min_t(u64, DIV_ROUND_UP_ULL(span, 2), U32_MAX);
}

/* Other profilers start and latch the counters with packets. Check that the CPU's writes work. */
static bool clock_advances(const struct amd_gpu *gpu)
{
	u32 before, after;

	latch(gpu, gpu->plan->report);
	before = amd_read(gpu, gpu->plan->clock_offset);
	udelay(CLOCK_CHECK_US);
	latch(gpu, gpu->plan->report);
	after = amd_read(gpu, gpu->plan->clock_offset);
	tally_dbg(gpu->claim->pdev, "the count of clocks went from %u to %u\n", before, after);
	return after != before;
}

/* Zeroes the counters and starts them. The settings must have been written. */
static int begin_counting(struct amd_gpu *gpu, struct gputally_call *call)
{
	struct amd_plan *plan = gpu->plan;
	int ret;

	amd_write(gpu, CP_PERFMON_CNTL, PERFMON_STATE_RESET);
	ret = amd_run(gpu, plan->clearings, plan->clearing_count);
	if (ret)
		return refuse_for(ret, call);
	amd_write(gpu, CP_PERFMON_CNTL, PERFMON_STATE_COUNT);
	if (verify_state(gpu))
		return refuse_for(-EIO, call);
	if (plan->clock_offset && !clock_advances(gpu))
		return tally_refuse(call, GPUTALLY_REFUSED_NOT_COUNTING, 0);
	return 0;
}

/* Forgets the running configuration without touching a register. */
void amd_pmu_abandon(struct amd_gpu *gpu)
{
	amd_plan_free(gpu->plan);
	gpu->plan = NULL;
}

/* A GPU that has stopped responding may come back with our counters still running. */
static void remember_leftover(struct amd_gpu *gpu)
{
	const struct amd_setting *witness = gpu->plan->witness;
	struct tally_leftover *leftover = gpu->claim->left_running;

	*leftover = (struct tally_leftover){};
	if ((amd_read(gpu, CP_PERFMON_CNTL) & PERFMON_STATE) && witness)
		*leftover = (struct tally_leftover){ witness->offset, witness->read_index,
						     witness->value };
}

/*
 * Puts the registers back, but leaves the counters reset even if they were found in
 * another state: the counts that went with that state are gone.
 */
void amd_pmu_stop(struct amd_gpu *gpu)
{
	int ret;

	amd_write(gpu, CP_PERFMON_CNTL, PERFMON_STATE_RESET);
	ret = write_settings(gpu, true);
	amd_write(gpu, CP_PERFMON_CNTL,
		  gpu->saved_control &
			  ~(PERFMON_STATE | SPM_PERFMON_STATE | PERFMON_SAMPLE_ENABLE));
	remember_leftover(gpu);
	if (ret)
		pci_notice(gpu->claim->pdev, "gputally: the counters' selects were not put back\n");
	amd_pmu_abandon(gpu);
}

static int run_plan(struct amd_gpu *gpu, const struct tally_config *config,
		    struct gputally_call *call)
{
	int ret;

	gpu->plan = amd_plan_create(gpu, config);
	if (!gpu->plan)
		return -ENOMEM;
	ret = save_settings(gpu);
	if (ret) {
		amd_pmu_abandon(gpu);
		return refuse_for(ret, call);
	}

	amd_write(gpu, CP_PERFMON_CNTL, PERFMON_STATE_RESET);
	ret = write_settings(gpu, false);
	ret = ret ? refuse_for(ret, call) : begin_counting(gpu, call);
	if (ret)
		amd_pmu_stop(gpu);
	return ret;
}

static bool counts_clocks(const struct tally_config *config)
{
	const struct gputally_amd_event *events = config->entries;
	u32 i;

	for (i = 0; i < config->count; i++)
		if (events[i].block == GPUTALLY_AMD_GRBM && events[i].event == GRBM_PERF_SEL_COUNT)
			return true;
	return false;
}

int amd_pmu_start(struct amd_gpu *gpu, const struct tally_config *config,
		  struct gputally_call *call)
{
	struct gputally_amd_event clock = { GPUTALLY_AMD_GRBM, GRBM_PERF_SEL_COUNT };
	const struct tally_config trial = { &clock, 1 };
	int ret = amd_pmu_check_idle(gpu, call);

	gpu->uses_index = gpu->claim->mode == GPUTALLY_MODE_OWNER ||
			  amd_has_banked(gpu->claim, config);

	/* Checking the clock takes a counter. If the caller has none for it, make a trial run. */
	if (!ret && !counts_clocks(config)) {
		ret = run_plan(gpu, &trial, call);
		if (!ret)
			amd_pmu_stop(gpu);
	}
	ret = ret ?: run_plan(gpu, config, call);
	if (!ret)
		gpu->claim->left_running->offset = 0;
	return ret;
}

/*
 * On gfx10, amdgpu stops the counters' clock when the power level changes. A lease notices
 * every such change, so this is needed only where GFXOFF is disabled in place of a lease.
 */
static enum gputally_end_reason verify_clock(const struct amd_gpu *gpu)
{
	u32 offset = gpu->chip->generation->clock_control;

	if (gpu->lease || !gpu->chip->has_gfxoff || !offset ||
	    (amd_read(gpu, offset) & PERFMON_CLOCK_STATE))
		return GPUTALLY_END_NONE;
	/* The clock control is the first setting. Leave it as amdgpu now wants it. */
	gpu->plan->settings[0].saved = 0;
	return GPUTALLY_END_POWER;
}

static enum gputally_end_reason verify_sweep(const struct amd_gpu *gpu)
{
	const struct amd_plan *plan = gpu->plan;
	unsigned int i;

	for (i = 0; i < plan->value_count; i++)
		if (upper_32_bits(plan->report->values[i]) == U32_MAX)
			return GPUTALLY_END_FAULT;
	if (plan->witness && !amd_selects_same_event(plan->witnessed, plan->witness->value)) {
		tally_dbg(gpu->claim->pdev, "select %#zx was set to %#x, but reads %#x\n",
			  plan->witness->offset * sizeof(u32), plan->witness->value,
			  plan->witnessed);
		/*
		 * If a reset zeroed the select just before our latch, the latch has started the
		 * counters again. Let the next capture take them over.
		 */
		if (!plan->witnessed)
			*gpu->claim->left_running = (struct tally_leftover){
				plan->witness->offset, plan->witness->read_index };
		return plan->witnessed == U32_MAX ? GPUTALLY_END_FAULT : GPUTALLY_END_RESET;
	}
	return verify_state(gpu) ?: verify_clock(gpu) ?: amd_lease_check(gpu->lease);
}

/* Returns 0, a positive enum gputally_end_reason, or -ETIMEDOUT if the sample is lost. */
static int take_sample(struct amd_gpu *gpu, u32 reason)
{
	struct amd_plan *plan = gpu->plan;
	struct tally_batch batch = { plan->report, 1 };
	/* Check before latching, because that write would restart counters that were reset. */
	int ret = amd_lease_check(gpu->lease) ?: verify_state(gpu);

	if (ret)
		return ret;
	latch(gpu, plan->report);
	ret = amd_run(gpu, plan->sweep, plan->sweep_count);
	if (ret == -EBUSY) {
		tally_capture_lost(gpu->claim->capture, 1, GPUTALLY_LOST_HARDWARE);
		return -ETIMEDOUT;
	}
	ret = ret ? GPUTALLY_END_FAULT : verify_sweep(gpu);
	if (ret)
		return ret;

	plan->report->reason = reason;
	batch.first_time = plan->report->time;
	batch.last_time = plan->report->time;
	tally_capture_samples(gpu->claim->capture, &batch);
	return 0;
}

static bool nears_saturation(const struct amd_plan *plan)
{
	unsigned int i;

	for_each_set_bit(i, plan->narrow, plan->value_count)
		if (plan->report->values[i] & NARROW_HALF_FULL)
			return true;
	return false;
}

int amd_pmu_sample(struct amd_gpu *gpu, bool flush)
{
	u32 reason = flush ? GPUTALLY_AMD_REASON_FLUSH : GPUTALLY_AMD_REASON_TIMER;
	struct gputally_call ignored;
	int ret = take_sample(gpu, reason);

	/* A full 32-bit counter stops, and can be emptied only by restarting all counters. */
	if (!ret && nears_saturation(gpu->plan)) {
		if (begin_counting(gpu, &ignored))
			return GPUTALLY_END_FAULT;
		/* Whatever was counted between the latch and the restart is lost. */
		tally_capture_lost(gpu->claim->capture, 0, GPUTALLY_LOST_OVERFLOW);
		tally_capture_restarted(gpu->claim->capture);
		ret = take_sample(gpu, reason);
	}
	return ret < 0 && !flush ? 0 : ret;
}
