// SPDX-License-Identifier: MIT
/* The packets that program and read AMD's counters, for queries and for the packet source alike. */
#include "pm4.h"

#define RESET_FILTER_CAM	0x4	/* in a packet's header: do not drop this write */

/* The body of PERF_COUNTER_WINDOW, which despite its name is not about the counting window. */
#define INDEXING_BEGINS		7
#define INDEXING_ENDS		0

/* Newer firmware must be told while the index is not at broadcast. */
static bool announces_index(const struct pm4_emitter *out)
{
	uint32_t first = out->gpu->generation->packets.announcing_firmware[out->queue];

	return first && out->firmware >= first;
}

void tally_pm4_set_index(struct pm4_emitter *out, uint32_t index)
{
	bool was_narrow = out->index_is_known && out->index != INDEX_BROADCAST;

	if (out->index_is_known && out->index == index)
		return;
	if (announces_index(out) && !was_narrow && index != INDEX_BROADCAST)
		tally_pm4(out->commands, PACKET3_PERF_COUNTER_WINDOW, INDEXING_BEGINS);
	tally_pm4(out->commands, PACKET3_SET_UCONFIG_REG,
		  GRBM_GFX_INDEX - PACKET3_SET_UCONFIG_REG_START, index);
	if (announces_index(out) && was_narrow && index == INDEX_BROADCAST)
		tally_pm4(out->commands, PACKET3_PERF_COUNTER_WINDOW, INDEXING_ENDS);
	out->index = index;
	out->index_is_known = true;
}

/* Writes a register in all its instances. */
void tally_pm4_set_register(struct pm4_emitter *out, uint32_t offset, uint32_t value)
{
	bool filters = out->gpu->generation->packets.filters_writes &&
		       out->queue == GPUTALLY_QUEUE_GRAPHICS;

	tally_pm4_set_index(out, INDEX_BROADCAST);
	tally_emit(out->commands,
		   PACKET3(PACKET3_SET_UCONFIG_REG, 2) | (filters ? RESET_FILTER_CAM : 0),
		   offset - PACKET3_SET_UCONFIG_REG_START, value);
}

/* Copies a register of the instance that the index leads to. */
void tally_pm4_copy_word(struct pm4_emitter *out, uint32_t offset, uint64_t address)
{
	tally_pm4(out->commands, PACKET3_COPY_DATA,
		  TO_MEMORY | out->gpu->generation->packets.copy_counter, offset, 0, address,
		  address >> 32);
}

void tally_pm4_copy_clock(struct pm4_emitter *out, uint64_t address)
{
	tally_pm4(out->commands, PACKET3_COPY_DATA,
		  FROM_GPU_CLOCK | TO_MEMORY | COPY_64_BITS | WRITE_CONFIRM, 0, 0, address,
		  address >> 32);
}

/* Calls @visit for each value of a report, in order. */
void tally_amd_visit_counters(const struct amd_gpu *gpu, amd_counter_fn visit, void *context)
{
	uint8_t used[AMD_BLOCK_IDS] = {};

	for (size_t i = 0; i < gpu->events.count; i++) {
		const struct gputally_amd_event *event = &gpu->events.list[i];
		const struct amd_block *block = tally_amd_block(gpu->generation, event->block);
		struct amd_counter counter = {
			block, AMD_MAX_SLOTS,
			amd_select_value(block, gpu->generation, event->event),
		};
		unsigned int slot = used[block->id]++;
		uint32_t instance;

		amd_for_each_instance(instance, block, &gpu->topology, event->instance) {
			unsigned int number = amd_register_of(block, slot, instance);

			counter.has_new_select = number != counter.number;
			counter.number = number;
			counter.index = amd_index_of(block, gpu->generation, instance);
			visit(&counter, context);
		}
	}
}

/* Zeroes all instances of a counter, if PERFMON_STATE_RESET does not. */
void tally_pm4_clear_counter(struct pm4_emitter *out, const struct amd_counter *counter)
{
	const struct amd_block *block = counter->block;

	if (!(block->flags & AMD_NEEDS_CLEARING))
		return;
	tally_pm4_set_register(out, block->low[counter->number], 0);
	if (block->value_bits > 32)
		tally_pm4_set_register(out, amd_high_word(block, block->low[counter->number]), 0);
}

struct copying {
	struct pm4_emitter *out;
	uint64_t address;
};

static void copy_counter(const struct amd_counter *counter, void *context)
{
	uint32_t low = counter->block->low[counter->number];
	struct copying *copying = context;

	tally_pm4_set_index(copying->out, counter->index);
	tally_pm4_copy_word(copying->out, low, copying->address);
	if (counter->block->value_bits > 32)
		tally_pm4_copy_word(copying->out, amd_high_word(counter->block, low),
				    copying->address + sizeof(uint32_t));
	copying->address += sizeof(uint64_t);
}

/* Copies the latched results to @address, as the values of a report. */
void tally_pm4_copy_counters(struct pm4_emitter *out, uint64_t address)
{
	tally_amd_visit_counters(out->gpu, copy_counter, &(struct copying){ out, address });
}

/* Opens or closes the counting window, on a queue that must be idle by then. */
void tally_pm4_window(struct commands *commands, const struct amd_generation *generation,
		      enum gputally_queue queue, bool open)
{
	/* A graphics queue runs compute work too. */
	tally_pm4(commands, PACKET3_SET_SH_REG, COMPUTE_PERFCOUNT_ENABLE - PACKET3_SET_SH_REG_START,
		  open);
	if (queue != GPUTALLY_QUEUE_GRAPHICS)
		return;
	if (open)
		tally_pm4(commands, PACKET3_EVENT_WRITE, EVENT_PERFCOUNTER_START);
	else if (generation->packets.sends_stop_event)
		tally_pm4(commands, PACKET3_EVENT_WRITE, EVENT_PERFCOUNTER_STOP);
}
