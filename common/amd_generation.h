/* SPDX-License-Identifier: MIT */
/*
 * The shape of the rows in which AMD's GPUs differ. The rows themselves are in
 * amd_generation_table.h and amd_chip_table.h. Other code reads a row's fields,
 * and never asks which generation it has; scripts/check-generations.sh sees to that.
 */
#ifndef GPUTALLY_AMD_GENERATION_H
#define GPUTALLY_AMD_GENERATION_H

#include "amd_blocks.h"

#define AMD_MAX_CONTROLS	4
/* One select for each event, but for GRBMSE one for each engine; and a few controls. */
#define AMD_MAX_SETTINGS	(AMD_MAX_EVENTS + GPUTALLY_AMD_MAX_ENGINES + 8)

/* An event of CPF, waiting for address translation, that other profilers are unlikely to choose. */
#define AMD_SIGNATURE		17

/*
 * The longest periods in which a 32-bit counter of SQ cannot go from half full to full, at 3.3 GHz.
 * Such a counter serves 4 SIMDs, each of which can start one wave or instruction in a clock.
 * Other events, such as the cycles that waves spend, can grow by 1 for each of 64 waves.
 */
#define AMD_INSTRUCTIONS_PERIOD_NS	150000000
#define AMD_WAVE_CYCLES_PERIOD_NS	10000000

/**
 * struct amd_control - a register that says which waves the shader blocks count
 * @offset: the register; 0 ends a list
 * @value: the bits that it always gets
 * @banked_as: the enum gputally_amd_block that has one instance for each copy of the register
 * @takes_stages: the chosen GPUTALLY_AMD_STAGE_* bits are added to @value
 * @takes_cus: the chosen mask of compute units is added, once for each of two arrays
 * @streams_only: queries leave the register alone, as they should count only their own work
 */
struct amd_control {
	__u32 offset;
	__u32 value;
	__u8 banked_as;
	bool takes_stages;
	bool takes_cus;
	bool streams_only;
};

/**
 * struct amd_switch - some bits of a register that cannot be changed without writing all of it
 * @offset: the register; 0 if there is none that a packet may write
 * @off: its value after a reset
 * @on: the bits
 */
struct amd_switch {
	__u32 offset;
	__u32 off;
	__u32 on;
};

/**
 * struct amd_fuse - two registers that say which units of one kind are harvested
 * @factory: the register that the factory's fuses set; 0 if the generation has none
 * @user: the register in which the driver or the firmware disables more units
 * @field: the bits of both registers that stand for units
 * @high_field: further bits, for units 16 and up; or 0
 *
 * A unit is off if its bit is set in either register.
 */
struct amd_fuse {
	__u32 factory;
	__u32 user;
	__u32 field;
	__u32 high_field;
};

/**
 * struct amd_fuses - where a generation tells of its harvested units
 * @arrays: shader arrays
 * @cus: compute units; each array has its own copy of these registers
 * @rbs: render backends; each array has its own copy, unless @rbs_are_global
 * @l2_slices: slices of the L2 cache
 * @rbs_are_global: one pair of registers holds the render backends of all arrays
 * @l2_hidden_by_amdgpu: amdgpu does not say which slices of the L2 cache are harvested
 */
struct amd_fuses {
	struct amd_fuse arrays;
	struct amd_fuse cus;
	struct amd_fuse rbs;
	struct amd_fuse l2_slices;
	bool rbs_are_global;
	bool l2_hidden_by_amdgpu;
};

/**
 * struct amd_packets - how a generation's PM4 packets differ
 * @flush_caches: the body of the ACQUIRE_MEM that writes back and invalidates all caches
 * @flush_dwords: the length of that body
 * @copy_counter: the source and cache bits of a COPY_DATA that reads a counter
 * @announcing_firmware: for a graphics and for a compute queue, the first version of the firmware
 *	that must be told before GRBM_GFX_INDEX leaves broadcast; 0 if no version can be told
 * @has_release_mem: the end of the pipe is signaled with RELEASE_MEM. Otherwise it takes
 *	EVENT_WRITE_EOP, twice, because the first can signal before all engines are idle
 * @needs_occlusion_dump: a graphics queue can hang at an end-of-pipe event, unless a
 *	ZPASS_DONE event comes directly before it
 * @filters_writes: a graphics queue drops a write if it last sent that register the same
 *	value, even to another instance, unless the packet asks it not to
 * @sends_stop_event: closing the counting window takes a PERFCOUNTER_STOP event
 */
struct amd_packets {
	__u32 flush_caches[7];
	__u32 flush_dwords;
	__u32 copy_counter;
	__u16 announcing_firmware[2];
	bool has_release_mem;
	bool needs_occlusion_dump;
	bool filters_writes;
	bool sends_stop_event;
};

/**
 * struct amd_generation - chips whose counters are programmed alike
 * @family: the name that users see, such as "gfx10.3"
 * @prefix: how the names of its chips begin, such as "gfx103"
 * @rocprofiler_family: the section of rocprofiler's definitions that serves the generation's
 *	graphics chips if they have no section of their own; or empty
 * @blocks: its blocks of counters, up to a NULL, in the order in which they are listed to users
 * @controls: what must be written beside the selects for the shader blocks to count
 * @clock_control: the register that keeps the counters' clock running; 0 if only amdgpu may
 *	write it
 * @sqg_events: lets the events of the graphics queue, which open the window, reach the shaders
 * @stages: the GPUTALLY_AMD_STAGE_* that exist
 * @cu_mask: the compute units of an array that SQ can be told to count; 0 if it counts all
 * @sq_select_bits: go with the event in each select of SQ
 * @witness_event: SQ's number for vector instructions. Every shader has some, so if this
 *	event has counted, SQ was counting
 * @wave_cycles_event: SQ's number for the cycles that waves spend, if the power level can stop
 *	that event while others count; or 0. No wave runs without it, so a count of 0 is never true
 * @ta_busy_event: TA's number for its busy cycles, which it counts without the counting window
 * @instruction_events: the first and the last of SQ's events that count instructions; needed only
 *	where SQ's counters have 32 bits
 * @max_period_ns: the longest time between two samples; see also amd_safe_period_ns()
 * @wave_size: work-items in a wave, by default
 * @simds_per_cu: vector ALUs in a compute unit
 * @arrays_per_engine: shader arrays in an engine, if all chips agree; otherwise 0
 * @first_wgp_below_spi: if an array has workgroup processors on both sides of its SPI, the first
 *	on the second side; otherwise 0. GRBM_GFX_INDEX numbers each side from 0
 * @has_dies: its chips have several graphics dies (XCCs), each with its own counters
 * @pairs_cus: compute units come in pairs, called workgroup processors. A fuse bit then
 *	stands for a pair, and in GRBM_GFX_INDEX each pair takes four instance numbers
 * @hangs_when_stopped: PERFMON_STATE_STOP hangs the GPU while any SQ event is selected
 * @gfxoff_at_once: amdgpu allows GFXOFF as soon as a stable power state ends, and not 100 ms
 *	later. No lease can then keep the CPU's accesses safe
 * @fuses: harvesting
 * @packets: PM4
 */
struct amd_generation {
	char family[8];
	char prefix[8];
	char rocprofiler_family[8];
	const struct amd_block *const *blocks;
	struct amd_control controls[AMD_MAX_CONTROLS];
	__u32 clock_control;
	struct amd_switch sqg_events;
	__u32 stages;
	__u32 cu_mask;
	__u32 sq_select_bits;
	__u32 witness_event;
	__u32 wave_cycles_event;
	__u32 ta_busy_event;
	__u32 instruction_events[2];
	__u32 max_period_ns;
	__u8 wave_size;
	__u8 simds_per_cu;
	__u8 arrays_per_engine;
	__u8 first_wgp_below_spi;
	bool has_dies;
	bool pairs_cus;
	bool hangs_when_stopped;
	bool gfxoff_at_once;
	struct amd_fuses fuses;
	struct amd_packets packets;
};

/**
 * struct amd_chip - one die, of which a GPU may have several. The counts are those before any
 *	unit is harvested
 * @name: its compiler target, such as "gfx90a", which several dies may share
 * @generation: how its counters are programmed
 * @engines: shader engines
 * @arrays: shader arrays in each engine
 * @cus: compute units in each array
 * @rbs: render backends in each array; 0 for a chip without a 3D pipeline
 * @l2_slices: slices of the L2 cache in the whole chip
 * @l2_arbiters: instances of TCA or GL2A in the whole chip
 * @has_gfxoff: its firmware cuts the power of an idle graphics core, by GFXOFF or power gating
 * @gates_power: it does so by power gating, which another of amdgpu's parameters controls
 * @l2_misreported: amdgpu's count of L2 slices comes from firmware that gives too few
 * @iov_register: the register that tells a virtual function; 0 if the chip cannot be one
 */
struct amd_chip {
	char name[8];
	const struct amd_generation *generation;
	__u8 engines;
	__u8 arrays;
	__u8 cus;
	__u8 rbs;
	__u8 l2_slices;
	__u8 l2_arbiters;
	bool has_gfxoff;
	bool gates_power;
	bool l2_misreported;
	__u32 iov_register;
};

/* The generation's block with this enum gputally_amd_block, or NULL if it has none. */
static inline const struct amd_block *amd_block_of(const struct amd_generation *generation,
						   __u32 id)
{
	const struct amd_block *const *block = generation->blocks;

	while (*block && (*block)->id != id)
		block++;
	return *block;
}

/* The instance field of GRBM_GFX_INDEX for a workgroup processor, and so for its first CU. */
static inline __u32 amd_wgp_field(const struct amd_generation *generation, __u32 wgp)
{
	__u32 below = generation->first_wgp_below_spi;

	return below && wgp >= below ? INSTANCE_BELOW_SPI | (wgp - below) << 2 : wgp << 2;
}

/* The value of GRBM_GFX_INDEX that leads to one instance of a block. */
static inline __u32 amd_index_of(const struct amd_block *block,
				 const struct amd_generation *generation, __u32 instance)
{
	__u32 number = amd_number_of(instance);

	if (!amd_is_banked(block))
		return INDEX_BROADCAST;
	if (block->scope == GPUTALLY_AMD_PER_WGP)
		number = amd_wgp_field(generation, number);
	else if (block->scope == GPUTALLY_AMD_PER_CU && generation->pairs_cus)
		number = amd_wgp_field(generation, number / 2) | number % 2;

	return GPUTALLY_AMD_INSTANCE(amd_engine_of(instance), amd_array_of(instance), number) |
	       (amd_has_engines(block) ? 0 : SE_BROADCAST_WRITES) |
	       (amd_has_arrays(block) ? 0 : SH_BROADCAST_WRITES) |
	       (amd_has_numbers(block) ? 0 : INSTANCE_BROADCAST_WRITES);
}

/* What to write to a select register so that its counter counts @event. */
static inline __u32 amd_select_value(const struct amd_block *block,
				     const struct amd_generation *generation, __u32 event)
{
	return event | (block->id == GPUTALLY_AMD_SQ ? generation->sq_select_bits : 0);
}

/* The longest time between two samples of @events in which no counter can fill up. */
static inline __u32 amd_safe_period_ns(const struct amd_generation *generation,
				       const struct gputally_amd_event *events, __u32 count)
{
	const __u32 *instructions = generation->instruction_events;
	__u32 period = generation->max_period_ns, i;

	for (i = 0; i < count; i++) {
		__u32 event = events[i].event;

		if (amd_block_of(generation, events[i].block)->value_bits > 32)
			continue;
		if ((event < SQ_PERF_SEL_CYCLES || event > SQ_PERF_SEL_WAVES_64) &&
		    (event < instructions[0] || event > instructions[1]))
			return AMD_WAVE_CYCLES_PERIOD_NS;
		period = AMD_INSTRUCTIONS_PERIOD_NS;
	}
	return period;
}

/* Some generations lack the fields beside the event in an SQ select, which then read as 0. */
static inline bool amd_selects_same_event(__u32 select, __u32 other)
{
	return select != 0xffffffff && !((select ^ other) & EVENT_FIELD);
}

/*
 * A capture that dies can leave the counters running. So that the next can tell those from
 * another profiler's, it writes AMD_SIGNATURE to the select of CPF's last counter. Returns that
 * select, or 0 if @events need it.
 */
static inline __u32 amd_signature_select(const struct amd_generation *generation,
					 const struct gputally_amd_event *events, __u32 count)
{
	const struct amd_block *block = amd_block_of(generation, GPUTALLY_AMD_CPF);
	__u32 used = 0, i;

	for (i = 0; i < count; i++)
		used += events[i].block == GPUTALLY_AMD_CPF;
	return used < block->slots ? block->select[block->slots - 1] : 0;
}

/*
 * Copies the generation's controls to @controls, with the stages and compute units that
 * @events ask for added to their values, and returns their number. AMD's own profiler
 * writes the controls for the texture and cache blocks too, not only for SQ.
 */
static inline unsigned int amd_sq_controls(const struct amd_generation *generation,
					   const struct gputally_amd_event *events, __u32 count,
					   bool for_stream,
					   struct amd_control controls[AMD_MAX_CONTROLS])
{
	struct amd_control *control = controls;
	__u32 stages = 0, cus = 0, i;

	for (i = 0; i < count; i++) {
		stages |= events[i].stages;
		cus |= events[i].cu_mask;
	}
	stages = stages ?: generation->stages;
	cus = cus ?: generation->cu_mask;

	for (i = 0; i < AMD_MAX_CONTROLS && generation->controls[i].offset; i++) {
		*control = generation->controls[i];
		if (control->takes_stages)
			control->value |= stages;
		if (control->takes_cus)
			control->value |= cus << 16 | cus;
		control += for_stream || !control->streams_only;
	}
	return control - controls;
}

#endif
