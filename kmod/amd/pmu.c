// SPDX-License-Identifier: GPL-2.0
/*
 * Starting, latching and stopping the counters.
 *
 * They are never put into the state that holds them, in which gfx10's SQ is known
 * to misbehave: the last sample is latched like any other, and then they are reset.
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

/* The GPU has one set of counters, and nothing but this state to say that they are taken. */
int amd_pmu_check_idle(struct amd_gpu *gpu, struct gputally_call *call)
{
	u32 control = amd_read(gpu, CP_PERFMON_CNTL);

	if (control == U32_MAX)
		return refuse_for(-EIO, call);
	if (!gpu->claim->force &&
	    (FIELD_GET(SPM_PERFMON_STATE, control) == PERFMON_STATE_COUNT ||
	     ((control & PERFMON_STATE) == PERFMON_STATE_COUNT && !*gpu->claim->left_running)))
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

/* Putting them back goes backwards, so that the counters' clock is stopped last. */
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

/* The read makes the write arrive, so the two times enclose it. */
static void latch(const struct amd_gpu *gpu, struct gputally_amd_report *report)
{
	unsigned long flags;
	u64 before, span;

	local_irq_save(flags);
	before = ktime_get_ns();
	amd_write(gpu, CP_PERFMON_CNTL, COUNT_AND_LATCH);
	amd_read(gpu, CP_PERFMON_CNTL);
	span = ktime_get_ns() - before;
	local_irq_restore(flags);

	report->time = before + span / 2;
	report->uncertainty_ns = min_t(u64, DIV_ROUND_UP_ULL(span, 2), U32_MAX);
}

/* No other program starts or latches these from the CPU, so nothing is taken on trust. */
static bool clock_advances(const struct amd_gpu *gpu)
{
	u32 before;

	latch(gpu, gpu->plan->report);
	before = amd_read(gpu, gpu->plan->clock_offset);
	udelay(CLOCK_CHECK_US);
	latch(gpu, gpu->plan->report);
	return amd_read(gpu, gpu->plan->clock_offset) != before;
}

/* From 0. The settings have been written. */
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

/* Touches no register. */
void amd_pmu_abandon(struct amd_gpu *gpu)
{
	amd_plan_free(gpu->plan);
	gpu->plan = NULL;
}

/* The counts that were there are gone, so the state is left at reset whatever it was. */
void amd_pmu_stop(struct amd_gpu *gpu)
{
	int ret;

	amd_write(gpu, CP_PERFMON_CNTL, PERFMON_STATE_RESET);
	ret = write_settings(gpu, true);
	amd_write(gpu, CP_PERFMON_CNTL,
		  gpu->saved_control &
			  ~(PERFMON_STATE | SPM_PERFMON_STATE | PERFMON_SAMPLE_ENABLE));
	*gpu->claim->left_running = amd_read(gpu, CP_PERFMON_CNTL) & PERFMON_STATE;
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

	/* The check of the clock needs a counter, and the caller may want them all. */
	if (!ret && !counts_clocks(config)) {
		ret = run_plan(gpu, &trial, call);
		if (!ret)
			amd_pmu_stop(gpu);
	}
	ret = ret ?: run_plan(gpu, config, call);
	*gpu->claim->left_running &= !!ret;
	return ret;
}

static enum gputally_end_reason verify_sweep(const struct amd_gpu *gpu)
{
	const struct amd_plan *plan = gpu->plan;
	unsigned int i;

	for (i = 0; i < plan->value_count; i++)
		if (upper_32_bits(plan->report->values[i]) == U32_MAX)
			return GPUTALLY_END_FAULT;
	if (plan->witness && plan->witnessed == U32_MAX)
		return GPUTALLY_END_FAULT;
	/* Some generations lack the fields beside an SQ event, which then read as 0. */
	if (plan->witness && ((plan->witnessed ^ plan->witness->value) & EVENT_FIELD))
		return GPUTALLY_END_RESET;
	return verify_state(gpu);
}

/* Returns as &tally_backend.poll does, and -ETIMEDOUT for any sample that is lost. */
static int take_sample(struct amd_gpu *gpu, u32 reason)
{
	struct amd_plan *plan = gpu->plan;
	struct tally_batch batch = { plan->report, 1 };
	/* First, because a latch would start counters that have been reset. */
	int ret = verify_state(gpu);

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

	/* Counters of 32 bits do not wrap but stop, and only a restart of all empties them. */
	if (!ret && nears_saturation(gpu->plan)) {
		if (begin_counting(gpu, &ignored))
			return GPUTALLY_END_FAULT;
		/* What happened since the latch is gone. */
		tally_capture_lost(gpu->claim->capture, 0, GPUTALLY_LOST_OVERFLOW);
		tally_capture_restarted(gpu->claim->capture);
		ret = take_sample(gpu, reason);
	}
	return ret < 0 && !flush ? 0 : ret;
}
