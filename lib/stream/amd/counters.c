// SPDX-License-Identifier: MIT
/*
 * Running the jobs of packets.c, and judging what they bring back.
 *
 * Nothing announces a GPU reset, a lost lease or another profiler, so each sample looks for
 * their traces before it is believed.
 */
#include <string.h>

#include "amd_topology.h"
#include "counters.h"

#define NARROW_HALF_FULL	(1U << 31)

static struct amd_readings *readings_of(const struct amd_counters *counters)
{
	return counters->client.memory;
}

static int submit(struct amd_counters *counters, enum amd_step step)
{
	struct commands commands;

	if (counters->dies)
		return tally_dies_run(counters, step);
	commands = tally_amd_packets(counters, step);
	/* If amdgpu drops the job, the GPU then looks dead, and not as it did last time. */
	readings_of(counters)->control = UINT32_MAX;
	return tally_client_submit(&counters->client, &counters->job, &commands);
}

static int await(const struct amd_counters *counters, uint64_t patience_ns)
{
	/* The CPU has finished a job by the time that submit() returns. */
	if (counters->dies)
		return 0;
	return tally_client_wait(&counters->client, &counters->job, patience_ns);
}

static int run(struct amd_counters *counters, enum amd_step step)
{
	return submit(counters, step) ?: await(counters, JOB_PATIENCE_NS);
}

static int run_or_explain(struct amd_counters *counters, enum amd_step step,
			  struct gputally_error *error)
{
	errno = -run(counters, step);
	return errno ? tally_fail_errno(error, "amdgpu did not run the counters' packets") : 0;
}

/* Reading a harvested slice gives its neighbor's count, which would then be added twice. */
static int find_l2_slices(struct amd_counters *counters, struct gputally_error *error)
{
	const struct amd_fuses *fuses = &counters->gpu.generation->fuses;
	const uint32_t *values = readings_of(counters)->l2_fuses;
	int ret;

	if (!fuses->l2_hidden_by_amdgpu)
		return 0;
	ret = run_or_explain(counters, AMD_READ_FUSES, error);
	if (ret)
		return ret;
	counters->gpu.topology.l2_mask &=
		~(uint64_t)amd_units_off(&fuses->l2_slices, values[0] | values[1]);
	return counters->gpu.topology.l2_mask ? 0 :
	       tally_fail(error, EIO, "the GPU's fuses say that it has no L2 cache");
}

static int describe(struct amd_counters *counters, const struct gputally_device *device,
		    struct gputally_error *error)
{
	uint32_t firmware[2] = {};
	int ret = tally_amdgpu_topology(device, &counters->gpu.topology, error) ?:
		  tally_amdgpu_clock(device, &counters->timestamp_hz, error) ?:
		  tally_amdgpu_firmware(device, firmware, error);

	counters->firmware = firmware[GPUTALLY_QUEUE_COMPUTE];
	if (!ret && !amd_fit_topology(counters->chip, &counters->gpu.topology))
		return tally_fail(error, ENOTSUP, "amdgpu reports units that a %s cannot have",
				  counters->chip->name);
	return ret;
}

/* A high priority, which needs CAP_SYS_NICE, gives the samples a ring of their own. */
static int make_context(struct amd_counters *counters, struct gputally_error *error)
{
	const struct amd_client *client = &counters->client;
	uint32_t *context = &counters->job.context;

	counters->job.queue = GPUTALLY_QUEUE_COMPUTE;
	if (!tally_client_new_context(client, AMDGPU_CTX_PRIORITY_HIGH, context))
		return 0;
	errno = -tally_client_new_context(client, AMDGPU_CTX_PRIORITY_NORMAL, context);
	return errno ? tally_fail_errno(error, "asking amdgpu for a context") : 0;
}

/* Takes the lease, and finds the GPU's units. Close the counters even after a failure. */
int tally_counters_open(struct amd_counters *counters, const struct gputally_device *device,
			const struct amd_chip *chip, struct gputally_error *error)
{
	int ret = tally_client_open(&counters->client, device, AMD_BUFFER_SIZE, error);

	counters->chip = chip;
	counters->gpu.chip = chip->name;
	counters->gpu.generation = chip->generation;
	ret = ret ?: describe(counters, device, error) ?: make_context(counters, error);
	if (!ret && chip->has_gfxoff)
		ret = tally_amd_lease_take(&counters->lease, &counters->client, error);
	if (!ret && chip->generation->has_dies)
		return tally_dies_open(counters, device, error);
	return ret ?: find_l2_slices(counters, error);
}

/* Gives up the lease, but does not stop the counters. May be called again. */
void tally_counters_close(struct amd_counters *counters)
{
	tally_dies_close(counters);
	tally_client_close(&counters->client);
}

/*
 * The GPU has one set of counters, and only their state tells that someone is using them. Give
 * @takes_leftovers only if no other capture of gputally's can be alive.
 */
int tally_counters_check_idle(struct amd_counters *counters, bool takes_leftovers,
			      struct gputally_error *error)
{
	const struct amd_readings *readings = readings_of(counters);
	int ret = run_or_explain(counters, AMD_SURVEY, error);

	if (ret)
		return ret;
	if (readings->control == UINT32_MAX)
		return tally_fail(error, EIO, "the GPU does not respond as it should");
	if ((readings->control & SPM_PERFMON_STATE) == SPM_PERFMON_STATE_COUNT ||
	    ((readings->control & PERFMON_STATE) == PERFMON_STATE_COUNT &&
	     !(takes_leftovers && amd_selects_same_event(readings->witness, AMD_SIGNATURE))))
		return tally_fail(error, EBUSY, COUNTERS_IN_USE FORCE_ADVICE);
	return 0;
}

static enum gputally_end_reason check_driver(const struct amd_counters *counters)
{
	union drm_amdgpu_ctx_out out;
	int ret = tally_client_context_op(&counters->client, counters->job.context,
					  AMDGPU_CTX_OP_QUERY_STATE2, 0, &out);

	if (ret)
		return ret == -ENODEV ? GPUTALLY_END_UNBIND : GPUTALLY_END_FAULT;
	if (out.state.flags & AMDGPU_CTX_QUERY2_FLAGS_RESET)
		return GPUTALLY_END_RESET;
	if (!tally_amd_lease_holds(&counters->lease, &counters->client))
		return GPUTALLY_END_POWER;
	return GPUTALLY_END_NONE;
}

/* Whether the last job found our event in the witness select. */
bool tally_counters_have_witness(const struct amd_counters *counters)
{
	return !counters->witness ||
	       amd_selects_same_event(readings_of(counters)->witness, counters->witness->value);
}

/* The GPU's clocks pass whenever its time does, as our own packets keep it awake. */
static enum gputally_end_reason check_clock(struct amd_counters *counters)
{
	const struct amd_readings *readings = readings_of(counters);
	ssize_t position = tally_amd_clock_position(&counters->gpu);
	uint64_t clocks;

	if (position < 0)
		return GPUTALLY_END_NONE;
	clocks = readings->values[position];
	if (counters->has_previous && clocks < counters->previous_clocks) {
		counters->is_disowned = true;
		return GPUTALLY_END_RESET;
	}
	if (counters->has_previous && clocks == counters->previous_clocks &&
	    readings->timestamp != counters->previous_timestamp)
		return GPUTALLY_END_POWER;
	counters->has_previous = true;
	counters->previous_clocks = clocks;
	counters->previous_timestamp = readings->timestamp;
	return GPUTALLY_END_NONE;
}

static enum gputally_end_reason check_readings(struct amd_counters *counters)
{
	uint32_t control = readings_of(counters)->control;

	if (control == UINT32_MAX)
		return GPUTALLY_END_FAULT;
	counters->revived = (control & PERFMON_STATE) != PERFMON_STATE_COUNT;
	if (counters->revived || !tally_counters_have_witness(counters))
		return GPUTALLY_END_RESET;
	return check_clock(counters);
}

/*
 * The latch lies between the submission and now, which can be far apart if the ring was busy.
 * The GPU's own clock tells how long ago the latch was, unless that answer is impossible.
 */
static void set_time(const struct amd_counters *counters, struct gputally_amd_report *report)
{
	uint64_t before = tally_now_ns(), earliest = counters->submitted_ns, latest = before;
	uint64_t gpu_now, age;

	if (!tally_client_info(&counters->client, AMDGPU_INFO_TIMESTAMP, &gpu_now,
			       sizeof(gpu_now)) && gpu_now > readings_of(counters)->timestamp) {
		age = tally_scale(gpu_now - readings_of(counters)->timestamp, NSEC_PER_SEC,
				  counters->timestamp_hz);
		if (age <= before - earliest) {
			earliest = before - age;
			latest = MIN(latest, tally_now_ns() - age);
		}
	}
	report->time = earliest + (latest - earliest) / 2;
	report->uncertainty_ns = MIN((latest - earliest + 1) / 2, UINT32_MAX);
}

static int take_sample(struct amd_counters *counters, enum amd_step step, uint64_t patience_ns,
		       struct gputally_amd_report *report)
{
	int ret = 0;

	if (!counters->submitted_ns) {
		ret = check_driver(counters);
		if (ret)
			return ret;
		counters->submitted_ns = tally_now_ns();
		counters->has_previous &= step == AMD_SAMPLE;
		ret = submit(counters, step);
	}
	ret = ret ?: await(counters, patience_ns);
	if (ret == -ETIMEDOUT && tally_now_ns() - counters->submitted_ns < JOB_PATIENCE_NS)
		return ret;

	if (!ret && report) {
		set_time(counters, report);
		memcpy(report->values, readings_of(counters)->values,
		       tally_amd_report_size(&counters->gpu) - sizeof(*report));
	}
	counters->submitted_ns = 0;
	return (int)(check_driver(counters) ?: ret ? GPUTALLY_END_FAULT : check_readings(counters));
}

/*
 * Fills in @report but for its reason. Returns 0, a positive enum gputally_end_reason, or
 * -ETIMEDOUT if the GPU has not answered within @patience_ns. The next call then collects that
 * same sample, in place of a new one.
 */
int tally_counters_sample(struct amd_counters *counters, uint64_t patience_ns,
			  struct gputally_amd_report *report)
{
	return take_sample(counters, AMD_SAMPLE, patience_ns, report);
}

/* Zeroes the counters, and takes their first sample. No sample may be waiting to be collected. */
int tally_counters_restart(struct amd_counters *counters, struct gputally_amd_report *report)
{
	return take_sample(counters, AMD_RESTART, JOB_PATIENCE_NS, report);
}

int tally_counters_start(struct amd_counters *counters, struct gputally_error *error)
{
	int reason = check_driver(counters);

	if (reason)
		return tally_fail(error, EIO, "the counters cannot start, because %s",
				  gputally_end_reason_text(reason));
	tally_amd_list_settings(counters);
	/* Values of 32 bits leave their upper halves unwritten. */
	memset(readings_of(counters), 0, AMD_READINGS_SIZE);
	counters->is_disowned = false;
	counters->revived = false;

	reason = take_sample(counters, AMD_START, JOB_PATIENCE_NS, NULL);
	counters->running = true;
	for (size_t i = 0; i < counters->setting_count; i++)
		counters->settings[i].saved = readings_of(counters)->settings[i];
	/* A second sample shows whether the clock runs. */
	reason = reason ?: take_sample(counters, AMD_SAMPLE, JOB_PATIENCE_NS, NULL);
	if (!reason)
		return 0;

	tally_counters_stop(counters);
	if (reason == GPUTALLY_END_POWER)
		return tally_fail(error, EIO, CLOCK_STANDS_STILL);
	return tally_fail(error, EIO,
			  "the GPU's counters did not start, or their registers do not read back");
}

struct limit_search {
	const uint64_t *value;
	bool found;
};

static void look_at_value(const struct amd_counter *counter, void *context)
{
	struct limit_search *search = context;

	search->found |= counter->block->value_bits == 32 && (*search->value & NARROW_HALF_FULL);
	search->value++;
}

/* Whether the last sample found a counter half full that stops, rather than wraps, when full. */
bool tally_counters_near_limit(const struct amd_counters *counters)
{
	struct limit_search search = { readings_of(counters)->values };

	tally_amd_visit_counters(&counters->gpu, look_at_value, &search);
	return search.found;
}

/* After a reset or a takeover, the registers belong to amdgpu or another profiler: leave them. */
void tally_counters_stop(struct amd_counters *counters)
{
	if (!counters->running)
		return;
	counters->running = false;
	if (counters->dies) {
		tally_dies_stop(counters);
		return;
	}
	/* The buffer cannot be written while the GPU may still be reading it. */
	if (counters->submitted_ns && await(counters, JOB_PATIENCE_NS))
		return;
	counters->submitted_ns = 0;

	if (counters->is_disowned || run(counters, AMD_VERIFY) ||
	    readings_of(counters)->control == UINT32_MAX)
		return;
	if (tally_counters_have_witness(counters))
		run(counters, AMD_STOP);
	else if (counters->revived)
		run(counters, AMD_HALT);
}
