/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GPUTALLY_INTEL_H
#define GPUTALLY_INTEL_H

#include <linux/io.h>
#include <linux/sizes.h>

#include "platform.h"

#define OA_BUFFER_SIZE		SZ_16M	/* the only size that the drivers allocate */
#define OA_BUFFER_PAGES		(OA_BUFFER_SIZE / SZ_4K)
#define OA_STAGE_REPORTS	512
#define OA_FLEX_REGISTERS	7

/* A sweep of the counters takes some 0.1 ms, and a late one must not let a counter wrap. */
#define POLLED_MIN_NS		NSEC_PER_MSEC
#define POLLED_MAX_NS		(25 * NSEC_PER_MSEC)

/**
 * struct intel_provider - a way to come by power and a report buffer
 * @claim: takes the GPU, maps the registers and reads the topology
 * @prepare: before each start, for a buffer that @claim could not map; optional
 * @buffer_is_lost: the buffer's bus addresses no longer lead to it; optional
 * @release: undoes @claim and @prepare, also after a failed @claim
 */
struct intel_provider {
	int (*claim)(struct intel_gpu *gpu, struct file *lease, struct gputally_call *call);
	int (*prepare)(struct intel_gpu *gpu, struct gputally_call *call);
	bool (*buffer_is_lost)(const struct intel_gpu *gpu);
	void (*release)(struct intel_gpu *gpu);
};

/**
 * struct intel_sampler - a way to get reports from a programmed unit
 * @start: enables the unit
 * @poll: as &tally_backend.poll
 * @finish: after the unit was stopped, just after @time; optional
 */
struct intel_sampler {
	void (*start)(struct intel_gpu *gpu);
	int (*poll)(struct intel_gpu *gpu, bool flush);
	void (*finish)(struct intel_gpu *gpu, u64 time);
};

struct intel_saved_reg {
	u32 offset;
	u32 value;
};

/**
 * struct intel_drain - the reading side of the OA buffer
 * @size: bytes of the buffer that are used, which hold whole reports
 * @head: offset of the next report
 * @report_time: GPU time of the newest report, or of the start
 * @timer_time: GPU time up to which periodic reports are delivered or counted as lost
 * @in_phase: @timer_time is that of a real timer tick
 * @restart_cause: GPUTALLY_LOST_* of the restart that the next gap belongs to, or 0
 * @flagged_at: GPU time by which the last loss that the hardware flagged had happened, or 0
 * @unexplained: no LOST record has been sent since
 * @loss_latched: the hardware's flag has been seen, and cannot be cleared
 * @hole_since: when the slot at @head was first seen empty before a full one, or 0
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
 * @claim: the core's side
 * @platform: its row
 * @oa: that row's unit
 * @sampler: through the buffer, or polled
 * @provider: lease or owner
 * @provider_state: the provider's own
 * @prepared: the provider has found its buffer
 * @regs: the registers
 * @report_size: bytes in a report
 * @stage: reports wait here until they are known to be good
 * @buffer: the OA buffer, as the CPU sees it; NULL when polling
 * @buffer_address: the OA buffer, in the GGTT
 * @exponent: of the timer's period
 * @leased: what a lease has put into the contexts, where that matters
 * @clock: the timestamp register, as last read
 * @clock_shift: from that up to the reports' timestamps
 * @saved: what start overwrote, in order
 * @saved_count: its length
 * @flex_witness: a flex register and what it read back as, if that is not 0
 * @fifo_stuck: a write may have been dropped since the last start began
 * @would_not_stop: the unit may still be running
 * @drain: the reading side
 */
struct intel_gpu {
	struct tally_claim *claim;
	const struct intel_platform *platform;
	const struct intel_oa *oa;
	const struct intel_sampler *sampler;
	const struct intel_provider *provider;
	void *provider_state;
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
	unsigned int clock_shift;
	struct intel_saved_reg *saved;
	u32 saved_count;
	struct intel_saved_reg flex_witness;
	bool fifo_stuck;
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
void intel_write(struct intel_gpu *gpu, u32 offset, u32 value);
int intel_wait(const struct intel_gpu *gpu, u32 offset, u32 mask, u32 value);
int intel_forcewake_get(struct intel_gpu *gpu, struct gputally_call *call);
void intel_forcewake_put(struct intel_gpu *gpu);
bool intel_driver_holds_forcewake(const struct intel_gpu *gpu);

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
void intel_oa_restore(struct intel_gpu *gpu);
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
