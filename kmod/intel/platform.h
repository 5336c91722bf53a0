/* SPDX-License-Identifier: GPL-2.0 */
/* The tables that describe how Intel's GPUs differ. intel.h explains the terms. */
#ifndef GPUTALLY_INTEL_PLATFORM_H
#define GPUTALLY_INTEL_PLATFORM_H

#include "backend.h"
#include "regs.h"

struct intel_gpu;

#define ALLOWED_WRITE_ONLY	BIT(0)	/* cannot be read, so it is not saved or restored */
#define ALLOWED_MEDIA		BIT(1)	/* belongs to a media unit, so unit 0 refuses it */
#define ALLOWED_IN_CORES	BIT(2)	/* is in the shader cores, so an engine's reset clears it */

/**
 * struct intel_allowed - a range of registers that a configuration may write
 * @lists: BIT() of each enum gputally_oa_list under which an entry may name these registers
 * @first: the offset of the first register
 * @last: the offset of the last register; 0 ends a table of ranges
 * @forbidden_bits: bits that must be 0 in a value that is written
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
 * struct intel_setting - a change to some bits of a register
 * @offset: the register; 0 ends a table of settings
 * @mask: the bits to change
 * @value: what those bits should become
 * @masked: this is a masked register; see MASKED() in regs.h
 */
struct intel_setting {
	u32 offset;
	u32 mask;
	u32 value;
	bool masked;
};

/**
 * struct intel_oa_regs - the offsets of an OA unit's registers; 0 for one that it lacks
 * @control: enables the unit and chooses the report format. If there is no @timer register,
 *	it holds the timer's fields too
 * @timer: enables the timer and sets its period
 * @debug: chooses which events, other than the timer, cause a report
 * @status: flags lost reports and overflow. On Haswell it is the same register as @tail, so
 *	its flags cannot be cleared while the unit runs
 * @buffer: the OA buffer's address in the GGTT
 * @buffer_upper: the upper 32 bits of that address
 * @head: the address up to which the CPU has read reports
 * @tail: the address up to which the unit has written reports
 * @control_kept: not an offset, but the bits of @control that are not the module's. It neither
 *	changes nor checks them
 * @buffer_bits: flags that accompany the address in @buffer
 * @head_bits: flags that accompany the address in @head
 * @tail_bits: flags that accompany the address in @tail
 * @status_ones: bits of @status that must be written as 1 when others are cleared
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
	u32 control_kept;
	u32 buffer_bits;
	u32 head_bits;
	u32 tail_bits;
	u32 status_ones;
};

/**
 * struct intel_counter_run - evenly spaced counter registers, and their place in a report
 * @offset: the register of the first counter; 0 ends a table of runs
 * @stride: bytes from one counter's register to the next one's
 * @count: the number of counters
 * @low_at: the byte offset in a report of the first counter's low 32 bits
 * @high_at: for 40-bit counters, the byte offset in a report of the first one's bits 39:32,
 *	which are read from the register after that of the low bits; 0 for 32-bit counters
 */
struct intel_counter_run {
	u32 offset;
	u8 stride;
	u8 count;
	u8 low_at;
	u8 high_at;
};

/**
 * struct intel_oa - the OA unit of one generation
 * @regs: the offsets of its registers
 * @control: the value of the control register that runs the unit, without any timer fields
 * @debug_on: bits to set in the debug register
 * @debug_off: bits to clear in the debug register
 * @no_triggers: the bit of the debug register that keeps GPU commands from triggering reports,
 *	or 0 if they cannot. Any process could do so at any rate, so the bit is set by default
 * @tlb_invalidate: the register that makes the unit forget the buffer's GGTT entries, or 0
 * @noa_switch: the register that turns NOA on, or 0
 * @noa_on: the bit of @noa_switch that does so
 * @periodic: the bit of a report's first word that is set if the timer caused the report; 0
 *	if all reports are the timer's
 * @timestamp_at: the byte offset of the timestamp in a report
 * @unwritten: the number of bytes at the end of a report that the hardware does not write
 * @per_context: the timer and the flex registers are reloaded at each context switch
 * @counters: the counters' registers, if the CPU can read them; otherwise NULL
 */
struct intel_oa {
	const struct intel_oa_regs *regs;
	u32 control;
	u32 debug_on;
	u32 debug_off;
	u32 no_triggers;
	u32 tlb_invalidate;
	u32 noa_switch;
	u32 noa_on;
	u32 periodic;
	u32 timestamp_at;
	u32 unwritten;
	bool per_context;
	const struct intel_counter_run *counters;
};

/**
 * struct intel_ggtt - the layout of the GGTT
 * @offset: where the table starts in BAR0. It can extend to the end of the BAR
 * @entry_size: 4 or 8 bytes
 * @entry_bits: the flags of an entry that maps cached system memory
 * @dma_bits: the width of the bus address in an entry
 * @size_field: the bits of SNB_GMCH_CTRL, in PCI configuration space, that give the table's
 *	size
 * @needs_flush: new entries take effect only after a write to GFX_FLSH_CNTL_GEN6
 * @needs_pacing: Wa_22019338487: a long run of writes to the table must be interrupted by
 *	register writes
 * @needs_invalidate: the OA unit has no register to invalidate its own TLB, so all of the
 *	GT's TLBs must be invalidated after entries change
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
 * struct intel_power - how to keep the OA unit and its counters awake
 * @domains: for each power domain, the forcewake request and acknowledge registers. The
 *	second domain is all 0 if there is only one
 * @is_the_leases: the module only checks that the lease keeps @domains awake. Several units
 *	share those domains, and requests of the module's own could not be counted
 * @has_thread_status: after the acknowledgment, GEN6_GT_THREAD_STATUS_REG must also show
 *	that the GT is awake
 * @has_write_fifo: register writes queue in a FIFO, which drops those that do not fit
 */
struct intel_power {
	struct intel_domain {
		u32 request;
		u32 ack;
	} domains[2];
	bool is_the_leases;
	bool has_thread_status;
	bool has_write_fifo;
};

/**
 * struct intel_steering - how a copy of a replicated register is chosen; see steering.c
 * @selector: the register that chooses
 * @semaphore: the register that gives the right to change @selector, or 0 if there is none
 */
struct intel_steering {
	u32 selector;
	u32 semaphore;
};

/**
 * struct intel_field - a field of a register that gives a frequency
 * @offset: the register, or 0 if this GPU has none
 * @mask: the bits of the field
 */
struct intel_field {
	u32 offset;
	u32 mask;
};

/**
 * struct intel_clocks - how to learn a GPU's clock rates
 * @read_timestamp_hz: returns the rate of the timestamp register, or 0 if the registers
 *	that give it hold an unknown value
 * @gt_base: added to the offset of RPM_CONFIG0; 0 for the main GT
 * @engine_base: of the engine whose timestamp register is read; 0 for the render engine
 * @oa_ignores_shift: Wa_18013179988: the reports' timestamps run at the rate of the
 *	crystal, and not at the divided rate of the timestamp register
 * @min: the lowest core frequency
 * @max: the highest core frequency
 * @limit_thirds: the unit of @min and @max, as a multiple of 50/3 MHz
 * @actual: the current core frequency, in units of 50/3 MHz. Needed only where the CPU
 *	makes the reports
 */
struct intel_clocks {
	u64 (*read_timestamp_hz)(const struct intel_gpu *gpu);
	u32 gt_base;
	u32 engine_base;
	bool oa_ignores_shift;
	struct intel_field min;
	struct intel_field max;
	unsigned int limit_thirds;
	struct intel_field actual;
};

/**
 * struct intel_fuses - how to learn which slices, subslices and EUs are enabled
 * @read: fills in the masks and the number of EUs in the claim's topology. Returns the
 *	offset of the register to name in the refusal if no EU was found. NULL for a media unit
 * @max_slices: the most slices that such a chip can have
 * @max_subslices: the most subslices in each slice
 */
struct intel_fuses {
	u32 (*read)(struct intel_gpu *gpu);
	unsigned int max_slices;
	unsigned int max_subslices;
};

#define INTEL_DRIVER_I915	BIT(0)
#define INTEL_DRIVER_XE		BIT(1)

/**
 * struct intel_platform - a group of chips that the module treats alike
 * @oa: the OA unit
 * @allowed: the allow-lists, ending with NULL. The first range that contains a register
 *	decides
 * @ggtt: the layout of the GGTT
 * @power: how forcewake works
 * @steering: how replicated registers are reached; NULL if they read like any other
 * @clocks: how to learn the clock rates
 * @fuses: how to learn the topology
 * @preparation: settings that the counters need, or NULL. The DRM driver makes them when it
 *	opens a lease; in owner mode, the module does
 * @media: the chips' media units, each described as a chip of its own; or NULL
 * @drivers: INTEL_DRIVER_* of the drivers that can provide a lease
 * @needs_buffer_of_lease: the unit can neither be polled nor used in owner mode
 * @hangs_when_shared: the machine can lock up if two CPUs access registers in the same
 *	cache line at once
 * @ggtt_only_beside_xe: the module touches the GGTT only if xe is bound. Otherwise it cannot
 *	use the OA buffer, and the CPU reads the counters' registers instead
 * @pads_reads: Wa_15015404425: each register read must be preceded by dummy writes
 */
struct intel_platform {
	const struct intel_oa *oa;
	const struct intel_allowed *allowed[5];
	const struct intel_ggtt *ggtt;
	const struct intel_power *power;
	const struct intel_steering *steering;
	const struct intel_clocks *clocks;
	struct intel_fuses fuses;
	const struct intel_setting *preparation;
	const struct intel_chip *media;
	unsigned int drivers;
	bool needs_buffer_of_lease;
	bool hangs_when_shared;
	bool ggtt_only_beside_xe;
	bool pads_reads;
};

/* An initializer for a struct gputally_unit. */
#define INTEL_UNIT(unit_name, report_format, size, counter_count, shortest, longest) \
	{									\
		.name = unit_name,						\
		.config_type = GPUTALLY_CONFIG_INTEL_OA,			\
		.format = GPUTALLY_FORMAT_##report_format,			\
		.report_size = size,						\
		.counters = counter_count,					\
		.instances = 1,							\
		.min_period_ns = shortest,					\
		.max_period_ns = longest,					\
	}

#define INTEL_MIN_NS	(5 * NSEC_PER_USEC)
/* Well inside the time in which a 32-bit count of GPU clocks wraps. */
#define INTEL_MAX_NS	NSEC_PER_SEC

/**
 * struct intel_chip - the module's part of a row of intel_chip_table.h
 * @base: what the core knows of the chip
 * @threads_per_core: threads in each EU, which no fuse tells
 * @subslices_per_slice: where the drivers report only one slice; otherwise 0
 * @media_units: how many of @platform's media units it has
 * @unit: its OA unit, as GET_UNITS describes it
 * @platform: how it is programmed
 */
struct intel_chip {
	struct tally_chip base;
	unsigned int threads_per_core;
	unsigned int subslices_per_slice;
	unsigned int media_units;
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
	flex_allowed[], mtl_oam_allowed[], sag_allowed[], oam0_allowed[], oam1_allowed[];

/* oa_rows.c */
extern const struct intel_oa gen7_oa, gen8_oa, gen9_oa, gen11_oa, gen12_oa, xehp_oa, xe2_oa,
	mtl_oam_oa, sag_oa, oam0_oa, oam1_oa;

/* clocks.c */
extern const struct intel_clocks hsw_clocks, chv_clocks, skl_clocks, bxt_clocks, gen11_clocks,
	dg2_clocks, mtl_clocks, xe2_clocks, mtl_media_clocks, xe2_media_clocks;

/* fuses.c */
u32 hsw_read_fuses(struct intel_gpu *gpu);
u32 bdw_read_fuses(struct intel_gpu *gpu);
u32 chv_read_fuses(struct intel_gpu *gpu);
u32 gen9_read_fuses(struct intel_gpu *gpu);
u32 gen11_read_fuses(struct intel_gpu *gpu);
u32 gen12_read_fuses(struct intel_gpu *gpu);
u32 xehp_read_fuses(struct intel_gpu *gpu);
u32 xe2_read_fuses(struct intel_gpu *gpu);
u32 xe3_read_fuses(struct intel_gpu *gpu);
u32 xe3p_read_fuses(struct intel_gpu *gpu);

/* media.c */
extern const struct intel_chip mtl_media[], xe2_media[], xe2_padded_media[];

/* chips.c */
extern const struct intel_ggtt dg2_ggtt, xe2_ggtt;
extern const struct pci_device_id intel_pci_ids[];

#endif
