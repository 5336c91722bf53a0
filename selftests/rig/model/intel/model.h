/* SPDX-License-Identifier: MIT */
/* A register-level model of Intel GPUs from Haswell to Xe3. */
#ifndef MODEL_H
#define MODEL_H

#include "variant.h"

#define MAX_REGISTER_BYTES	(8U << 20)
#define MAX_GGTT_ENTRIES	(1U << 20)
#define MAX_REPORT_SIZE		576
#define LINE_SIZE		64
#define STATISTICS		11
#define MEDIA_SIGNALS		6
#define MEDIA_UNITS		3
#define MAX_DRAWS		256
#define GUC_CONTEXTS		65536
#define BAR2_SIZE		(64U << 20)	/* small, so that twelve GPUs fit below 4 GiB */
#define MEDIA_GT_BASE		0x380000

#define TIMESTAMP		0x2358
#define COUNTER_RESUME		BIT(0)	/* of the timer register */
#define TIMER_ON		BIT(1)
#define DEBUG_NO_SWITCH_REPORTS	BIT(1)
#define DEBUG_RATIOS_IN_ID	BIT(6)
#define DEBUG_NO_MMIO_TRIGGER	BIT(14)

/* Requesters of forcewake */
#define DRIVER_BIT	BIT(0)
#define MODULE_BIT	BIT(1)

/* What a workload does. */
enum signal {
	SIGNAL_NONE,
	/* In the order of A0-6 and A21-37, which count them from Gen8 to Gen12.5 */
	SIGNAL_BUSY, SIGNAL_VS, SIGNAL_HS, SIGNAL_DS, SIGNAL_CS, SIGNAL_GS, SIGNAL_PS,
	SIGNAL_RASTERIZED, SIGNAL_HIZ_FAILED, SIGNAL_EARLY_FAILED, SIGNAL_KILLED,
	SIGNAL_LATE_FAILED, SIGNAL_WRITTEN, SIGNAL_BLENDED, SIGNAL_TEXELS, SIGNAL_TEXEL_MISSES,
	SIGNAL_SLM_READS, SIGNAL_SLM_WRITES, SIGNAL_MEMORY_ACCESSES, SIGNAL_A33, SIGNAL_ATOMICS,
	SIGNAL_BARRIERS, SIGNAL_MEMORY_READS, SIGNAL_MEMORY_WRITES,

	SIGNAL_EU_ACTIVE, SIGNAL_EU_STALLED, SIGNAL_EU_OCCUPANCY,
	SIGNAL_THREAD_GROUPS, SIGNAL_VERTICES, SIGNAL_PRIMITIVES,
	SIGNAL_PERFCNT,
	SIGNAL_STATISTIC = SIGNAL_PERFCNT + 2,	/* which only draws add to */
	SIGNAL_LANE = SIGNAL_STATISTIC + STATISTICS,	/* clocks for which each NOA lane is high */
	SIGNAL_C = SIGNAL_LANE + 16,
	SIGNAL_MEDIA = SIGNAL_C + 8,	/* MEDIA_SIGNALS of each of two media slices */
	SIGNAL_SECURITY = SIGNAL_MEDIA + 2 * MEDIA_SIGNALS,
	SIGNAL_CLOCKS,
	SIGNALS
};

enum counter {
	COUNTER_A,	/* PEC on Xe2 */
	COUNTER_B = COUNTER_A + 64,
	COUNTER_C = COUNTER_B + 8,
	COUNTER_CLOCKS = COUNTER_C + 8,
	COUNTERS
};

struct ggtt {
	uint64_t entry[MAX_GGTT_ENTRIES];
	uint32_t flush_due[MAX_GGTT_ENTRIES];	/* the flush that makes the entry visible */
	uint32_t flushes;
	uint32_t unpaced_writes;
	uint64_t accesses, reads;

	/* Faults */
	uint64_t clear_bits, set_bits;
};

enum engine_id {
	RENDER, COPY, PAGING_COPY, VIDEO, VIDEO2, ENHANCE, COMPUTE, COMPUTE2, COMPUTE3, COMPUTE4,
	ENGINES
};

/* From Meteor Lake on, the video engines are a GT of their own, with its own GuC. */
enum gt { MAIN_GT, MEDIA_GT, GTS };

#define INTERRUPT_SOURCES	(ENGINES + GTS)	/* the engines, then the GuCs */

/* From Gen12.5, the id of a report says which kind of engine caused it. */
enum report_source { SOURCE_NONE, SOURCE_RENDER = 8, SOURCE_COMPUTE, SOURCE_COPY };

struct engine {
	uint32_t queue[4];	/* two context descriptors */
	uint32_t port_writes;
	uint32_t status_index;
	bool is_held;		/* the first context has been switched to, but has yet to run */
};

struct guc_ring {
	uint32_t start, descriptor, bytes;
};

struct guc_context {
	uint32_t address;	/* 0 unless it is registered */
	uint8_t engine;
	bool is_enabled, has_work;
};

struct guc {
	bool rings_are_on;
	struct guc_ring from_driver, to_driver;
	uint8_t min_ratio, max_ratio;	/* frequencies, in 50/3 MHz */
	struct guc_context contexts[GUC_CONTEXTS];
};

struct oa_buffer {
	uint32_t base, size;	/* in the GGTT */
};

struct oa_unit {
	unsigned int setup_step;	/* how much of head, buffer, tail has come in order */
	uint32_t forcewake_at_enable;
	struct oa_buffer in_tlb;	/* whose pages the unit may still use */
	uint32_t context;
	uint32_t mux_hash, mux_writes;
	uint32_t wired_hash;		/* the mux list that routes the workload to NOA */
	uint64_t signal[SIGNALS];
	uint64_t preset[COUNTERS];
	uint64_t reports;		/* due, whether written or not */

	/* Faults */
	uint64_t drop;
	uint32_t tail_shortfall;
	bool holding;
	uint32_t hold_after_bytes, held_count;
	struct {
		uint32_t address;
		uint8_t bytes[MAX_REPORT_SIZE];
	} held[64];
	uint32_t step_offset;
	uint64_t step_work[SIGNALS];
};

struct media_unit {
	unsigned int setup_step;	/* as in struct oa_unit */
	uint32_t counters[8];
	uint64_t clocks;
	uint64_t drop;
};

struct cost {
	uint64_t ticks;
	uint64_t work[SIGNALS];
};

/* What MI_NOOP stands for in a user's batch, by its identification number */
struct draw {
	struct cost own;
	struct cost rival;	/* of another context, which comes halfway */
	enum rival_place { ON_SAME, ON_OTHER, ON_COPY } rival_place;	/* its engine */
};

struct gpu {
	struct device device;
	const struct variant *variant;
	const struct oa_layout *layout;
	uint32_t regs[MAX_REGISTER_BYTES / 4];
	bool written_by_driver[MAX_REGISTER_BYTES / 4];
	unsigned int fifo_looks;	/* not yet followed by a write */
	struct ggtt ggtt;
	struct engine engine[ENGINES];
	struct guc guc[GTS];
	bool holds_jobs;		/* the GuCs do */
	uint8_t *memory;		/* a discrete GPU's own, behind BAR2 */
	uint32_t events[INTERRUPT_SOURCES];	/* interrupts not yet acknowledged */
	bool has_new_events;
	bool driver_invalidates_tlbs;	/* it has done the engines', and the OA unit's may follow */
	struct draw draws[MAX_DRAWS];
	bool reports_switches;		/* the engines do */
	uint64_t reloads;		/* of the OA timer and flex registers, from a context */
	uint32_t user_power_state;	/* R_PWR_CLK_STATE of the last user batch's context */
	struct oa_unit oa;
	struct media_unit media[MEDIA_UNITS];
	uint32_t slice_ratio, unslice_ratio;	/* in 50/3 MHz */

	uint64_t time;		/* in ticks of the reports' timestamp */
	bool free_running;
	uint64_t host_time;	/* the host's clock in ticks, when time last followed it */

	uint64_t perf_writes, other_writes;
	unsigned int steering_holders;	/* of the semaphore */
	uint64_t padding_writes;	/* that no read has used up */

	/* Faults */
	uint32_t stuck_offset, stuck_value;
};

#define REG(gpu, offset)	((gpu)->regs[(offset) / 4])
#define OA_REG(gpu, name)	REG(gpu, (*(gpu)->layout).name)

static inline enum generation generation(const struct gpu *gpu)
{
	return gpu->variant->generation;
}

static inline bool has_quirk(const struct gpu *gpu, enum quirk quirk)
{
	return gpu->variant->quirks & quirk;
}

/* The upper half of @value says which bits of the lower half to take. */
static inline uint32_t masked_write(uint32_t old, uint32_t value)
{
	return (old & ~(value >> 16)) | (value & (value >> 16));
}

/* vendor.c */
void *device_memory(struct gpu *gpu, uint64_t address, size_t size);

/* gt.c */
void gt_init(struct gpu *gpu);
uint32_t gt_bar_size(const struct gpu *gpu);
uint64_t gt_read(struct gpu *gpu, uint32_t offset, unsigned int size);
void gt_write(struct gpu *gpu, uint32_t offset, unsigned int size, uint64_t value);

/* steering.c */
bool steering_misses(const struct gpu *gpu, uint32_t offset);
void steering_note_read(struct gpu *gpu, uint32_t offset);
bool steering_write(struct gpu *gpu, uint32_t offset);
void steering_check_write(struct gpu *gpu, uint32_t offset);
void steering_reset_cores(struct gpu *gpu);

/* handshakes.c */
uint32_t handshakes_answer(const struct gpu *gpu, uint32_t offset, uint32_t value);

/* forcewake.c */
uint32_t forcewake_holders(const struct gpu *gpu);
bool forcewake_write(struct gpu *gpu, uint32_t offset, uint32_t value);
bool forcewake_check(struct gpu *gpu, uint32_t offset);
void forcewake_note_read(struct gpu *gpu, uint32_t offset);
void forcewake_check_fifo(struct gpu *gpu, uint32_t offset);

/* ggtt.c */
void ggtt_init(struct gpu *gpu);
uint64_t ggtt_read(struct gpu *gpu, uint32_t offset);
void ggtt_write(struct gpu *gpu, uint32_t offset, unsigned int size, uint64_t value);
void ggtt_set_entry(struct gpu *gpu, uint32_t index, uint64_t value);
void ggtt_note_read(struct gpu *gpu, uint32_t offset);
bool ggtt_write_register(struct gpu *gpu, uint32_t offset, uint32_t value);
bool ggtt_is_flushed(const struct gpu *gpu, struct oa_buffer buffer);
void *ggtt_translate(struct gpu *gpu, uint32_t address, size_t size);
void *ggtt_dma(struct gpu *gpu, uint32_t address, size_t size);
uint64_t ggtt_hash(const struct gpu *gpu);

/* clock.c */
void clock_set_ratios(struct gpu *gpu, uint32_t slice, uint32_t unslice);
uint64_t clock_share(uint64_t amount, uint64_t part, uint64_t whole);
uint64_t clock_time(const struct gpu *gpu);
uint64_t clock_timestamp(const struct gpu *gpu);
void clock_run(struct gpu *gpu, uint64_t ticks, uint64_t *work);
void clock_set_free_running(struct gpu *gpu, bool on);
void clock_follow_host(struct gpu *gpu);

/* engine.c */
void engine_init(struct gpu *gpu);
void engine_write(struct gpu *gpu, uint32_t offset, uint32_t value);

/* guc.c */
bool guc_is_running(const struct gpu *gpu);
void guc_write(struct gpu *gpu, uint32_t offset, uint32_t value);

/* guc_scheduler.c */
void guc_hold_jobs(struct gpu *gpu, bool hold);

/* interrupts.c */
void interrupts_write(struct gpu *gpu, uint32_t offset, uint32_t value);

/* oa.c */
bool oa_owns(const struct gpu *gpu, uint32_t offset);
bool oa_enabled(const struct gpu *gpu);
uint32_t oa_timer(const struct gpu *gpu);
uint32_t oa_read(struct gpu *gpu, uint32_t offset);
void oa_write(struct gpu *gpu, uint32_t offset, uint32_t value, bool from_cpu);
void oa_check_forcewake(struct gpu *gpu);
void oa_check_ggtt_write(struct gpu *gpu, uint32_t ggtt_address);
void oa_reset(struct gpu *gpu);
uint32_t oa_hash_mux(const struct gpu *gpu, uint32_t hash, uint32_t offset, uint32_t value);
void oa_print_state(struct gpu *gpu, FILE *out);

/* media.c */
bool media_owns(const struct gpu *gpu, uint32_t offset);
bool media_is_drivers(const struct gpu *gpu, uint32_t offset);
uint32_t media_read(struct gpu *gpu, uint32_t offset);
void media_write(struct gpu *gpu, uint32_t offset, uint32_t value);
void media_run(struct gpu *gpu, uint64_t ticks, const uint64_t *work);
void media_check_forcewake(struct gpu *gpu);
void media_check_ggtt_write(struct gpu *gpu, uint32_t ggtt_address);
void media_reset(struct gpu *gpu);

/* buffer.c */
struct oa_buffer buffer_get(const struct gpu *gpu);
bool buffer_is_ready(const struct gpu *gpu);
uint32_t buffer_read_tail(const struct gpu *gpu);
void buffer_move_head(struct gpu *gpu, uint32_t value);
uint32_t buffer_write_status(struct gpu *gpu, uint32_t value);
uint32_t buffer_settings(const struct gpu *gpu, uint32_t offset);
void buffer_store(struct gpu *gpu, const void *report);
void buffer_land(struct gpu *gpu);

/* report.c */
void report_timer(struct gpu *gpu);
void report_switch(struct gpu *gpu, uint32_t context, enum report_source source);
void report_trigger(struct gpu *gpu, uint32_t marker);
void report_query(const struct gpu *gpu, uint32_t id, uint32_t context, const uint64_t *counter,
		  uint32_t *dwords);

/* counters.c */
int counters_find_signal(const char *name);
void counters_add(struct gpu *gpu, const uint64_t *work);
void counters_read(const struct gpu *gpu, uint64_t *counter);
void counters_set(struct gpu *gpu, const uint64_t *counter);
void counters_reselect(struct gpu *gpu, uint32_t offset, uint32_t value);
bool counters_have_high_byte(const struct gpu *gpu, unsigned int n);
bool counters_own(const struct gpu *gpu, uint32_t offset);
uint32_t counters_read_register(const struct gpu *gpu, uint32_t offset);

/* selectors.c */
extern const uint32_t flex_registers[7];
uint64_t selectors_count(const struct gpu *gpu, int n);
uint64_t selectors_count_a(const struct gpu *gpu, const uint64_t *signal, const uint32_t *flex,
			   int n);
uint64_t selectors_count_own(const struct gpu *gpu, const uint64_t *signal, const uint32_t *flex,
			     int n);
void selectors_check(struct gpu *gpu);

/* noa.c */
void noa_read(const struct gpu *gpu, uint64_t *counter);

/* control.c */
void intel_command(struct device *device, const char *command, struct words *words, FILE *out);

#endif
