/* SPDX-License-Identifier: GPL-2.0 */
/* The shape of the rows in which Intel's GPUs differ. */
#ifndef GPUTALLY_INTEL_PLATFORM_H
#define GPUTALLY_INTEL_PLATFORM_H

#include "backend.h"
#include "regs.h"

struct intel_gpu;

#define ALLOWED_WRITE_ONLY	BIT(0)	/* cannot be read back, and so is not restored */
#define ALLOWED_MEDIA		BIT(1)	/* the media unit's, which is refused as a whole */

/**
 * struct intel_allowed - registers that a configuration may write
 * @lists: BIT() of each enum gputally_oa_list that may name them
 * @first: offset of the first
 * @last: offset of the last; 0 ends a table
 * @forbidden_bits: must be 0 in the value
 * @flags: ALLOWED_*
 */
struct intel_allowed {
	u32 lists;
	u32 first;
	u32 last;
	u32 forbidden_bits;
	u32 flags;
};

/**
 * struct intel_setting - some bits of a register
 * @offset: the register; 0 ends a table
 * @mask: the bits
 * @value: what they should be
 * @masked: the register takes the mask in its upper half
 */
struct intel_setting {
	u32 offset;
	u32 mask;
	u32 value;
	bool masked;
};

/**
 * struct intel_oa_regs - where an OA unit is; 0 for a register that it lacks
 * @control: enable and format; without @timer, the timer too
 * @timer: period
 * @debug: which reports are written
 * @status: losses; may be the same as @tail, and then cannot be cleared while running
 * @buffer: its GGTT address
 * @buffer_upper: the upper half of that
 * @head: what has been read
 * @tail: what has been written
 * @buffer_bits: go with the address in @buffer
 * @head_bits: likewise
 * @tail_bits: likewise
 * @status_ones: must be written as 1 when clearing others
 */
struct intel_oa_regs {
	u32 control;
	u32 timer;
	u32 debug;
	u32 status;
	u32 buffer;
	u32 buffer_upper;
	u32 head;
	u32 tail;
	u32 buffer_bits;
	u32 head_bits;
	u32 tail_bits;
	u32 status_ones;
};

/**
 * struct intel_counter_run - counters that the CPU can read, and their place in a report
 * @offset: the first one's register; 0 ends a table
 * @stride: bytes from each register to the next
 * @count: their number
 * @low_at: byte of the report where the first one's low word goes
 * @high_at: where its fifth byte goes, from the register after; 0 if it has none
 */
struct intel_counter_run {
	u32 offset;
	u8 stride;
	u8 count;
	u8 low_at;
	u8 high_at;
};

/**
 * struct intel_oa - a generation's OA unit
 * @regs: where it is
 * @control: the value that runs it, apart from the timer
 * @debug_on: bits of the debug register to set
 * @debug_off: and to clear
 * @tlb_invalidate: the register that makes it forget the buffer's pages, or 0
 * @noa_switch: the register that turns the mux on, or 0
 * @noa_on: the bit in that
 * @periodic: the bit of a report's id that marks the timer's; 0 if all are
 * @timestamp_at: byte of a report where its timestamp begins
 * @unwritten: bytes at the end of a report that hold nothing
 * @per_context: the timer and the flex registers are loaded with each context
 * @flex_is_steered: they read as whichever subslice the driver last chose, perhaps a missing one
 * @counters: for polling, or NULL
 */
struct intel_oa {
	const struct intel_oa_regs *regs;
	u32 control;
	u32 debug_on;
	u32 debug_off;
	u32 tlb_invalidate;
	u32 noa_switch;
	u32 noa_on;
	u32 periodic;
	u32 timestamp_at;
	u32 unwritten;
	bool per_context;
	bool flex_is_steered;
	const struct intel_counter_run *counters;
};

/**
 * struct intel_ggtt - the table through which the OA unit reaches memory
 * @offset: into BAR0, of which it can fill the rest
 * @entry_size: 4 or 8 bytes
 * @entry_bits: go with the address in an entry for cached system memory
 * @dma_bits: width of that address
 * @size_field: the bits of SNB_GMCH_CTRL that give its size
 * @needs_flush: new entries count only after GFX_FLSH_CNTL_GEN6
 * @needs_pacing: Wa_22019338487: long runs of writes must be broken up
 * @needs_invalidate: the unit has no TLB register of its own, so the GT's must be used
 */
struct intel_ggtt {
	u32 offset;
	u32 entry_size;
	u64 entry_bits;
	unsigned int dma_bits;
	u16 size_field;
	bool needs_flush;
	bool needs_pacing;
	bool needs_invalidate;
};

/**
 * struct intel_power - how to keep the unit and its counters awake
 * @domains: forcewake request and acknowledge registers; the second may be 0
 * @has_thread_status: the GT is awake only once that register says so
 * @has_write_fifo: writes queue in a FIFO, which drops what does not fit
 */
struct intel_power {
	struct intel_domain {
		u32 request;
		u32 ack;
	} domains[2];
	bool has_thread_status;
	bool has_write_fifo;
};

/**
 * struct intel_field - a field of a register that gives a frequency
 * @offset: the register, or 0 if there is none
 * @mask: the field
 */
struct intel_field {
	u32 offset;
	u32 mask;
};

/**
 * struct intel_clocks - where the rates come from
 * @read_timestamp_hz: of the timestamp register; 0 if it makes no sense
 * @oa_ignores_shift: Wa_18013179988: reports are stamped at the crystal's rate
 * @min: the lowest core frequency
 * @max: the highest
 * @limit_thirds: the unit of those two, in thirds of 50 MHz
 * @actual: the current one, in thirds of 50 MHz; only for polling
 */
struct intel_clocks {
	u64 (*read_timestamp_hz)(const struct intel_gpu *gpu);
	bool oa_ignores_shift;
	struct intel_field min;
	struct intel_field max;
	unsigned int limit_thirds;
	struct intel_field actual;
};

/**
 * struct intel_fuses - how to learn which units there are
 * @read: fills in the masks and the number of EUs; returns the register to blame for no EU
 * @max_slices: that a chip can have
 * @max_subslices: in each
 */
struct intel_fuses {
	u32 (*read)(struct intel_gpu *gpu);
	unsigned int max_slices;
	unsigned int max_subslices;
};

#define INTEL_DRIVER_I915	BIT(0)
#define INTEL_DRIVER_XE		BIT(1)

/**
 * struct intel_platform - chips that the module treats alike
 * @oa: the OA unit
 * @allowed: its allow-lists, up to a NULL; the first match counts
 * @ggtt: NULL if the table must not be touched, which leaves polling
 * @power: forcewake
 * @clocks: rates
 * @fuses: topology
 * @preparation: what the driver sets for a lease, and owner mode has to itself
 * @drivers: INTEL_DRIVER_* that can give a lease
 * @hangs_when_shared: two CPUs at one line of registers can lock up the machine
 * @pads_reads: Wa_15015404425: each read must follow some writes
 */
struct intel_platform {
	const struct intel_oa *oa;
	const struct intel_allowed *allowed[5];
	const struct intel_ggtt *ggtt;
	const struct intel_power *power;
	const struct intel_clocks *clocks;
	struct intel_fuses fuses;
	const struct intel_setting *preparation;
	unsigned int drivers;
	bool hangs_when_shared;
	bool pads_reads;
};

/**
 * struct intel_chip - the module's part of a row of intel_chip_table.h
 * @base: what the core knows of the chip
 * @threads_per_core: threads in each EU, which no fuse tells
 * @subslices_per_slice: where the drivers report only one slice; otherwise 0
 * @unit: its OA unit, as GET_UNITS describes it
 * @platform: how it is programmed
 */
struct intel_chip {
	struct tally_chip base;
	unsigned int threads_per_core;
	unsigned int subslices_per_slice;
	const struct gputally_unit *unit;
	const struct intel_platform *platform;
};

static inline const struct intel_platform *intel_platform(const struct tally_chip *chip)
{
	return container_of(chip, struct intel_chip, base)->platform;
}

static inline const struct gputally_unit *intel_unit(const struct tally_chip *chip)
{
	return container_of(chip, struct intel_chip, base)->unit;
}

/* allow.c */
extern const struct intel_allowed hsw_allowed[], chv_allowed[], gen7_allowed[], gen8_allowed[],
	gen11_allowed[], gen12_allowed[], xehp_allowed[], xe2_allowed[], media_allowed[],
	flex_allowed[];

/* oa_rows.c */
extern const struct intel_oa gen7_oa, gen8_oa, gen9_oa, gen11_oa, gen12_oa, xehp_oa, xe2_oa;

/* clocks.c */
extern const struct intel_clocks hsw_clocks, chv_clocks, skl_clocks, bxt_clocks, gen11_clocks,
	dg2_clocks, mtl_clocks, xe2_clocks;

/* fuses.c */
u32 hsw_read_fuses(struct intel_gpu *gpu);
u32 bdw_read_fuses(struct intel_gpu *gpu);
u32 chv_read_fuses(struct intel_gpu *gpu);
u32 gen9_read_fuses(struct intel_gpu *gpu);
u32 gen11_read_fuses(struct intel_gpu *gpu);
u32 gen12_read_fuses(struct intel_gpu *gpu);
u32 xehp_read_fuses(struct intel_gpu *gpu);
u32 xe2_read_fuses(struct intel_gpu *gpu);

/* chips.c */
extern const struct pci_device_id intel_pci_ids[];

#endif
