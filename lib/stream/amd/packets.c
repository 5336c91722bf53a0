// SPDX-License-Identifier: MIT
/*
 * The packets that start, sample and stop the counters.
 *
 * They run on a compute queue and wait for nothing, so a sample does not queue behind the
 * measured program's frames. As in the module, the counters are never put into
 * PERFMON_STATE_STOP, in which gfx10.3 can hang.
 */
#include "counters.h"

#define READING(member)	(CLIENT_ADDRESS + offsetof(struct amd_readings, member))

static struct amd_setting *add_setting(struct amd_counters *counters, uint32_t offset,
				       uint32_t value, uint32_t read_index)
{
	struct amd_setting *setting = &counters->settings[counters->setting_count++];

	*setting = (struct amd_setting){ offset, value, read_index };
	return setting;
}

static void add_controls(struct amd_counters *counters)
{
	const struct amd_gpu *gpu = &counters->gpu;
	struct amd_control controls[AMD_MAX_CONTROLS];
	unsigned int count = amd_sq_controls(gpu->generation, gpu->events.list, gpu->events.count,
					     true, controls);

	for (unsigned int i = 0; i < count; i++) {
		const struct amd_block *block = amd_block_of(gpu->generation,
							     controls[i].banked_as);
		uint32_t first = amd_next_instance(block, &gpu->topology, 0);

		add_setting(counters, controls[i].offset, controls[i].value,
			    amd_index_of(block, gpu->generation, first));
	}
}

static void add_select(const struct amd_counter *counter, void *context)
{
	struct amd_counters *counters = context;
	const struct amd_setting *setting;

	if (!counter->has_new_select)
		return;
	setting = add_setting(counters, counter->block->select[counter->number], counter->select,
			      counter->index);
	if (counter->select & EVENT_FIELD)
		counters->witness = setting;
}

/* Lists the registers that counters->gpu.events need, in the order in which to write them. */
void tally_amd_list_settings(struct amd_counters *counters)
{
	const struct amd_gpu *gpu = &counters->gpu;
	uint32_t signature = amd_signature_select(gpu->generation, gpu->events.list,
						  gpu->events.count);

	counters->setting_count = 0;
	counters->witness = NULL;
	if (gpu->generation->clock_control)
		add_setting(counters, gpu->generation->clock_control, PERFMON_CLOCK_STATE,
			    INDEX_BROADCAST);
	if (signature)
		counters->witness = add_setting(counters, signature, AMD_SIGNATURE,
						INDEX_BROADCAST);
	add_controls(counters);
	tally_amd_visit_counters(gpu, add_select, counters);
}

static void read_register(struct pm4_emitter *out, uint32_t index, uint32_t offset,
			  uint64_t address)
{
	tally_pm4_set_index(out, index);
	tally_pm4_copy_word(out, offset, address);
}

/* The fuses are privileged registers, which a packet may reach only as if they were counters. */
static void read_fuses(struct pm4_emitter *out)
{
	const struct amd_fuse *fuse = &out->gpu->generation->fuses.l2_slices;

	tally_pm4(out->commands, PACKET3_COPY_DATA, FROM_COUNTERS | TO_MEMORY | WRITE_CONFIRM,
		  fuse->factory, 0, READING(l2_fuses[0]), 0);
	tally_pm4(out->commands, PACKET3_COPY_DATA, FROM_COUNTERS | TO_MEMORY | WRITE_CONFIRM,
		  fuse->user, 0, READING(l2_fuses[1]), 0);
}

/* Another profiler may be at work, so this leaves the index alone. */
static void survey(struct pm4_emitter *out)
{
	tally_pm4_copy_word(out, CP_PERFMON_CNTL, READING(control));
	tally_pm4_copy_word(out, amd_signature_select(out->gpu->generation, NULL, 0),
			    READING(witness));
}

static void verify(struct pm4_emitter *out, const struct amd_setting *witness)
{
	read_register(out, INDEX_BROADCAST, CP_PERFMON_CNTL, READING(control));
	if (witness)
		read_register(out, witness->read_index, witness->offset, READING(witness));
}

static void sample(struct pm4_emitter *out, const struct amd_setting *witness)
{
	verify(out, witness);
	tally_pm4_set_register(out, CP_PERFMON_CNTL, PERFMON_STATE_COUNT | PERFMON_SAMPLE_ENABLE);
	tally_pm4_copy_clock(out, READING(timestamp));
	tally_pm4_copy_counters(out, READING(values));
}

static void clear_counter(const struct amd_counter *counter, void *out)
{
	if (counter->has_new_select)
		tally_pm4_clear_counter(out, counter);
}

static void restart(struct pm4_emitter *out, const struct amd_setting *witness)
{
	tally_pm4_set_register(out, CP_PERFMON_CNTL, PERFMON_STATE_RESET);
	tally_amd_visit_counters(out->gpu, clear_counter, out);
	tally_pm4_set_register(out, CP_PERFMON_CNTL, PERFMON_STATE_COUNT);
	sample(out, witness);
}

static void start(struct pm4_emitter *out, const struct amd_counters *counters)
{
	const struct amd_setting *settings = counters->settings;

	for (size_t i = 0; i < counters->setting_count; i++)
		read_register(out, settings[i].read_index, settings[i].offset,
			      READING(settings) + i * sizeof(uint32_t));
	tally_pm4_set_register(out, CP_PERFMON_CNTL, PERFMON_STATE_RESET);
	for (size_t i = 0; i < counters->setting_count; i++)
		tally_pm4_set_register(out, settings[i].offset, settings[i].value);
	restart(out, counters->witness);
}

/* In reverse order, so that the counters' clock is stopped last. */
static void put_back(struct pm4_emitter *out, const struct amd_counters *counters)
{
	for (size_t i = counters->setting_count; i--;)
		tally_pm4_set_register(out, counters->settings[i].offset,
				       counters->settings[i].saved);
}

struct commands tally_amd_packets(const struct amd_counters *counters, enum amd_step step)
{
	struct commands commands = {
		(uint32_t *)((char *)counters->client.memory + AMD_READINGS_SIZE),
		(AMD_BUFFER_SIZE - AMD_READINGS_SIZE) / sizeof(uint32_t),
	};
	struct pm4_emitter out = {
		&commands, &counters->gpu, GPUTALLY_QUEUE_COMPUTE, counters->firmware,
	};

	switch (step) {
	case AMD_READ_FUSES:
		read_fuses(&out);
		return commands;
	case AMD_SURVEY:
		survey(&out);
		return commands;
	case AMD_START:
		start(&out, counters);
		break;
	case AMD_RESTART:
		restart(&out, counters->witness);
		break;
	case AMD_SAMPLE:
		sample(&out, counters->witness);
		break;
	case AMD_VERIFY:
		verify(&out, counters->witness);
		break;
	case AMD_HALT:
	case AMD_STOP:
		tally_pm4_set_register(&out, CP_PERFMON_CNTL, PERFMON_STATE_RESET);
		if (step == AMD_STOP)
			put_back(&out, counters);
		break;
	}
	tally_pm4_set_index(&out, INDEX_BROADCAST);
	return commands;
}
