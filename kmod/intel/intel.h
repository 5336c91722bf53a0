/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The Intel backend. Its words:
 *
 * OA unit	holds the counters. On a timer and on some events, it writes all of them as one
 *		"report" into the OA buffer, a ring in system memory with a head and a tail register
 * NOA		the network of multiplexers ("the mux") that routes signals to the OA unit
 * EU		execution unit, one of the GPU's shader cores
 * flex		the registers that choose which of the EUs' events are counted
 * GT		the part of the GPU that holds the engines and the OA unit
 * media unit	one of the further OA units that count for the video engines; see media.c
 * GGTT		the GPU's global page table, through which the OA unit reaches its buffer
 * forcewake	a request that keeps a power domain of the GT awake, so that its registers work
 * context	the saved register state of one client of the GPU
 * Wa_NUMBER	a hardware workaround, under the number that i915 and xe use for it
 */
#ifndef GPUTALLY_INTEL_H
#define GPUTALLY_INTEL_H

#include <linux/io.h>
#include <linux/sizes.h>

#include "platform.h"

/*
 * The size of the OA buffer that the module uses. i915 always allocates this much, and so
 * does xe by default. Of a 128 MiB buffer of xe's, the module uses the start; other sizes
 * are refused.
 */
#define OA_BUFFER_SIZE		SZ_16M
#define OA_BUFFER_PAGES		(OA_BUFFER_SIZE / SZ_4K)
#define OA_STAGE_REPORTS	512
#define OA_FLEX_REGISTERS	7

/*
 * The limits of the period when the CPU reads the counters. Reading all of them takes about
 * 0.1 ms. The upper limit leaves a margin, so that no counter wraps even if a reading is
 * late.
 */
#define POLLED_MIN_NS		NSEC_PER_MSEC
#define POLLED_MAX_NS		(25 * NSEC_PER_MSEC)

/**
 * struct intel_provider - where power and the OA buffer come from: a lease, or owner mode
 * @claim: takes the GPU, maps the registers and reads the topology
 * @prepare: optional; called before each start, to find or to check the buffer
 * @buffer_is_lost: optional; returns true if the GPU's DMA no longer reaches the buffer
 * @release: undoes @claim and @prepare. Also called after a failed @claim
 */
struct intel_provider {
	int (*claim)(struct intel_gpu *gpu, struct file *lease, struct gputally_call *call);
	int (*prepare)(struct intel_gpu *gpu, struct gputally_call *call);
	bool (*buffer_is_lost)(const struct intel_gpu *gpu);
	void (*release)(struct intel_gpu *gpu);
};

/**
 * struct intel_sampler - how reports are obtained: from the OA buffer, or by reading
 * registers
 * @start: enables the OA unit, which has been programmed. Returns false if it does not count
 * @poll: as &tally_backend.poll
 * @finish: optional; delivers the last reports after the unit was stopped. @time is the
 *	GPU's time just before the stop
 */
struct intel_sampler {
	bool (*start)(struct intel_gpu *gpu);
	int (*poll)(struct intel_gpu *gpu, bool flush);
	void (*finish)(struct intel_gpu *gpu, u64 time);
};

/* A register, and the value to write back to it or to expect in it. */
struct intel_saved_reg {
	u32 offset;
	u32 value;
};

/**
 * struct intel_drain - the state of reading the OA buffer; see oa_drain.c
 * @size: how many bytes of the buffer the hardware uses: a whole number of reports
 * @head: the offset of the next report to read
 * @report_time: GPU time of the newest report or, before the first, of the start
 * @timer_time: every periodic report up to this GPU time has been delivered or counted as
 *	lost
 * @in_phase: @timer_time is a time at which the timer fired, and not merely that of the
 *	start
 * @restart_cause: if the unit was restarted after a loss, the GPUTALLY_LOST_* to give for
 *	the periodic reports that were missed during the restart; otherwise 0
 * @flagged_at: GPU time at which we last saw the hardware's "report lost" flag, or 0
 * @unexplained: no LOST record has been sent since that flag was seen
 * @loss_latched: that flag has been seen on a GPU where it cannot be cleared while running
 * @hole_since: when the slot at @head was first seen empty although a later one was full,
 *	or 0
 */
struct intel_drain {
	u32 size;
	u32 head;
	u64 report_time;
	u64 timer_time;
	bool in_phase;
	u16 restart_cause;
	u64 flagged_at;
	bool unexplained;
	bool loss_latched;
	ktime_t hole_since;
};

/**
 * struct intel_gpu - a claimed GPU
 * @claim: what the backend shares with the core
 * @platform: the description of this kind of chip
 * @oa: short for @platform->oa
 * @sampler: how reports are obtained
 * @provider: where power and the buffer come from
 * @provider_state: the lease's file, or owner.c's struct owner
 * @takes_triggers: the caller gave GPUTALLY_OPEN_TRIGGERS
 * @prepared: the lease has been verified, and its buffer found
 * @regs: our mapping of the registers
 * @report_size: bytes in a report
 * @stage: room for OA_STAGE_REPORTS reports, which wait here until they are known to be
 *	good
 * @buffer: the CPU's mapping of the OA buffer; NULL if the CPU reads the counters'
 *	registers
 * @buffer_address: the OA buffer's address in the GGTT
 * @exponent: the timer fires every 2^(@exponent + 1) ticks of the timestamp
 * @leased: on Gen8 to Gen11, the timer and flex values that the lease has; see oa_context.c
 * @clock: the timestamp register as last read, extended to 64 bits
 * @clock_read_at: when @clock was read, or 0 if it has not been yet
 * @clock_shift: shifting @clock left by this gives the ticks of the reports' timestamps
 * @saved: the registers that starting has overwritten, in that order, with their old values
 * @saved_count: the length of @saved
 * @saved_for_reports: this many entries at the start of @saved are for the registers that
 *	decide when and where the unit writes reports
 * @witness: a register in the shader cores and the value that it read back as, by which a
 *	reset of the render engine is noticed. Unused if the value is 0
 * @witness_selector: if @witness is replicated, the steering under which it was read
 * @stuck_at: 0, or the register that held a write up for too long: Haswell's write FIFO, or
 *	the semaphore for steering. That write may not have had its effect
 * @would_not_stop: the unit did not confirm the last stop, and may still be running
 * @drain: the state of reading the OA buffer
 */
struct intel_gpu {
	struct tally_claim *claim;
	const struct intel_platform *platform;
	const struct intel_oa *oa;
	const struct intel_sampler *sampler;
	const struct intel_provider *provider;
	void *provider_state;
	bool takes_triggers;
	bool prepared;
	void __iomem *regs;
	u32 report_size;
	void *stage;
	void *buffer;
	u32 buffer_address;
	u32 exponent;
	struct {
		u32 timer;
		u32 flex[OA_FLEX_REGISTERS];
	} leased;
	u64 clock;
	ktime_t clock_read_at;
	unsigned int clock_shift;
	struct intel_saved_reg *saved;
	u32 saved_count;
	u32 saved_for_reports;
	struct intel_saved_reg witness;
	u32 witness_selector;
	u32 stuck_at;
	bool would_not_stop;
	struct intel_drain drain;
};

static inline u64 intel_period_ticks(u32 exponent)
{
	return 2ULL << exponent;
}

/* allow.c */
const struct intel_allowed *intel_find_allowed(const struct intel_platform *platform,
					       const struct gputally_oa_write *write);
int intel_check_config(const struct tally_chip *chip, struct tally_config *config,
		       struct gputally_call *call);

/* mmio.c */
int intel_map_registers(struct intel_gpu *gpu);
u32 intel_read(const struct intel_gpu *gpu, u32 offset);
void intel_write_unlogged(struct intel_gpu *gpu, u32 offset, u32 value);
void intel_write(struct intel_gpu *gpu, u32 offset, u32 value);
int intel_wait(const struct intel_gpu *gpu, u32 offset, u32 mask, u32 value);
int intel_forcewake_get(struct intel_gpu *gpu, struct gputally_call *call);
void intel_forcewake_put(struct intel_gpu *gpu);
bool intel_driver_holds_forcewake(const struct intel_gpu *gpu);

/* steering.c */
bool intel_is_replicated(const struct intel_gpu *gpu, u32 offset);
void intel_write_replicated(struct intel_gpu *gpu, u32 offset, u32 value);
bool intel_read_selected(const struct intel_gpu *gpu, u32 offset, u32 *selector, u32 *value);
bool intel_read_copy(struct intel_gpu *gpu, u32 offset, u32 selector, u32 *value);

/* dma.c */
phys_addr_t intel_dma_to_phys(const struct intel_gpu *gpu, u64 address);
int intel_dma_check(const struct intel_gpu *gpu, struct gputally_call *call);

/* ggtt.c */
u32 intel_ggtt_middle(const struct intel_gpu *gpu);
void __iomem *intel_ggtt_map(const struct intel_gpu *gpu, struct gputally_call *call);
u64 intel_ggtt_read(const struct intel_gpu *gpu, void __iomem *entries, unsigned int page);
void intel_ggtt_write(struct intel_gpu *gpu, void __iomem *entries, const u64 *values);
u64 intel_ggtt_encode(const struct intel_ggtt *ggtt, u64 address);
u64 intel_ggtt_decode(const struct intel_ggtt *ggtt, u64 entry);

/* clocks.c */
u32 intel_read_field(const struct intel_gpu *gpu, const struct intel_field *field);
int intel_read_rates(struct intel_gpu *gpu, struct gputally_call *call);
u64 intel_read_time(struct intel_gpu *gpu);

/* fuses.c */
int intel_read_topology(struct intel_gpu *gpu, struct gputally_call *call);

/* lease.c, owner.c */
extern const struct intel_provider intel_lease_provider;
extern const struct intel_provider intel_owner_provider;

/* oa_unit.c */
u32 intel_timer_value(u32 exponent);
int intel_oa_program(struct intel_gpu *gpu, const struct tally_config *config);
void intel_oa_restore(struct intel_gpu *gpu, bool unit_is_off);
void intel_oa_set_head(struct intel_gpu *gpu, u32 offset);
void intel_oa_enable(struct intel_gpu *gpu);
int intel_oa_disable(struct intel_gpu *gpu);
void intel_oa_silence(struct intel_gpu *gpu);
enum gputally_end_reason intel_oa_verify(struct intel_gpu *gpu);

/* oa_context.c */
bool intel_contexts_decide(const struct intel_gpu *gpu);
void intel_contexts_read(struct intel_gpu *gpu);
int intel_contexts_check(const struct intel_gpu *gpu, const struct tally_config *config,
			 u32 exponent, struct gputally_call *call);

/* oa_drain.c, oa_poll.c */
extern const struct intel_sampler intel_buffer_sampler;
extern const struct intel_sampler intel_polled_sampler;

#endif
