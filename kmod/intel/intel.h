/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GPUTALLY_INTEL_H
#define GPUTALLY_INTEL_H

#include <linux/io.h>
#include <linux/sizes.h>

#include "backend.h"
#include "regs.h"

#define OA_BUFFER_SIZE		SZ_16M	/* the only size that i915 allocates */
#define OA_BUFFER_PAGES		(OA_BUFFER_SIZE / SZ_4K)
#define OA_STAGE_REPORTS	512

struct intel_gpu;

/**
 * struct intel_allowed - registers that a configuration may write
 * @list: enum gputally_oa_list
 * @first: offset of the first
 * @last: offset of the last; 0 ends a table
 * @forbidden_bits: must be 0 in the value
 */
struct intel_allowed {
	u32 list;
	u32 first;
	u32 last;
	u32 forbidden_bits;
};

struct intel_domain {
	u32 request;
	u32 ack;
};

struct intel_oa_regs {
	u32 control;
	u32 timer;
	u32 debug;
	u32 status;
	u32 buffer;
	u32 head;
	u32 tail;
};

/**
 * struct intel_generation - what differs between generations
 * @oa: where the OA unit is
 * @format_select: the hardware's number for the report format
 * @domains: the forcewake domains that hold the unit and its counters
 * @allowed: the allow-lists
 * @dma_bits: width of the addresses in the GGTT
 * @read_topology: fills in clocks and fuses, on an awake GPU
 */
struct intel_generation {
	struct intel_oa_regs oa;
	u32 format_select;
	struct intel_domain domains[2];
	const struct intel_allowed *allowed;
	unsigned int dma_bits;
	int (*read_topology)(struct intel_gpu *gpu, struct gputally_call *call);
};

struct intel_chip {
	struct tally_chip base;
	const struct intel_generation *gen;
};

/**
 * struct intel_provider - a way to come by power and a report buffer
 * @claim: takes the GPU, maps the registers and reads the topology
 * @prepare: before each start, for a buffer that @claim could not map; optional
 * @release: undoes both, also after a failed @claim
 */
struct intel_provider {
	int (*claim)(struct intel_gpu *gpu, struct file *lease, struct gputally_call *call);
	int (*prepare)(struct intel_gpu *gpu, struct gputally_call *call);
	void (*release)(struct intel_gpu *gpu);
};

struct intel_saved_reg {
	u32 offset;
	u32 value;
};

/**
 * struct intel_drain - the reading side of the OA buffer
 * @stage: reports are copied here, and sent on only if no overflow spoiled the copy
 * @head: offset of the next report
 * @report_time: GPU time of the newest report, or of the start
 * @timer_time: GPU time up to which periodic reports are delivered or counted as lost
 * @in_phase: @timer_time is that of a real timer tick
 * @restart_cause: GPUTALLY_LOST_* of the restart that the next gap belongs to, or 0
 * @flagged_at: GPU time by which the last loss that the hardware flagged had happened, or 0
 * @unexplained: no LOST record has been sent since
 * @hole_since: when the slot at @head was first seen empty before a full one, or 0
 */
struct intel_drain {
	void *stage;
	u32 head;
	u64 report_time;
	u64 timer_time;
	bool in_phase;
	u16 restart_cause;
	u64 flagged_at;
	bool unexplained;
	ktime_t hole_since;
};

/**
 * struct intel_gpu - a claimed GPU
 * @claim: the core's side
 * @gen: its generation
 * @provider: lease or owner
 * @provider_state: the provider's own
 * @regs: the registers
 * @report_size: bytes in a report
 * @buffer: the OA buffer, as the CPU sees it
 * @buffer_address: the OA buffer, in the GGTT
 * @exponent: of the timer's period
 * @clock: the last GPU time that was read
 * @saved: what start overwrote, in order
 * @saved_count: its length
 * @flex_witness: a flex register and what it read back as, if that is not 0
 * @would_not_stop: the unit may still be running
 * @drain: the reading side
 */
struct intel_gpu {
	struct tally_claim *claim;
	const struct intel_generation *gen;
	const struct intel_provider *provider;
	void *provider_state;
	void __iomem *regs;
	u32 report_size;
	void *buffer;
	u32 buffer_address;
	u32 exponent;
	u64 clock;
	struct intel_saved_reg *saved;
	u32 saved_count;
	struct intel_saved_reg flex_witness;
	bool would_not_stop;
	struct intel_drain drain;
};

static inline const struct intel_generation *intel_generation(const struct tally_chip *chip)
{
	return container_of(chip, struct intel_chip, base)->gen;
}

static inline u32 intel_read(const struct intel_gpu *gpu, u32 offset)
{
	return readl(gpu->regs + offset);
}

static inline void intel_write(const struct intel_gpu *gpu, u32 offset, u32 value)
{
	writel(value, gpu->regs + offset);
}

static inline u64 intel_period_ticks(u32 exponent)
{
	return 2ULL << exponent;
}

/* chips.c */
extern const struct pci_device_id intel_pci_ids[];

/* allow.c */
int intel_check_config(const struct tally_chip *chip, struct tally_config *config,
		       struct gputally_call *call);

/* mmio.c */
int intel_map_registers(struct intel_gpu *gpu);
u64 __iomem *intel_map_ggtt_entries(struct intel_gpu *gpu);
int intel_wait(const struct intel_gpu *gpu, u32 offset, u32 mask, u32 value);
int intel_forcewake_get(const struct intel_gpu *gpu, struct gputally_call *call);
void intel_forcewake_put(const struct intel_gpu *gpu);
bool intel_driver_holds_forcewake(const struct intel_gpu *gpu);

/* fuses.c */
int gen12_read_topology(struct intel_gpu *gpu, struct gputally_call *call);

/* lease.c, owner.c */
extern const struct intel_provider intel_lease_provider;
extern const struct intel_provider intel_owner_provider;

/* oa_unit.c */
u64 intel_oa_clock(struct intel_gpu *gpu);
int intel_oa_program(struct intel_gpu *gpu, const struct tally_config *config);
void intel_oa_restore(struct intel_gpu *gpu);
void intel_oa_enable(struct intel_gpu *gpu);
int intel_oa_disable(struct intel_gpu *gpu);
enum gputally_end_reason intel_oa_verify(struct intel_gpu *gpu);

/* oa_drain.c */
void intel_drain_start(struct intel_gpu *gpu);
int intel_drain_poll(struct intel_gpu *gpu, bool flush);
void intel_drain_finish(struct intel_gpu *gpu, u64 time);

#endif
