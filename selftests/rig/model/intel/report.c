// SPDX-License-Identifier: MIT
/* The reports: one format for each generation. */
#include <string.h>

#include "model.h"

#define REASON_TIMER	BIT(19)
#define REASON_SWITCH	BIT(22)
#define REASON_TRIGGER	BIT(25)
#define SOURCE_SHIFT	26

/* Why a report is written, and what it then says of the context */
struct cause {
	uint32_t reason, context;
	enum report_source source;
};

union report {
	uint8_t u8[MAX_REPORT_SIZE];
	uint32_t u32[MAX_REPORT_SIZE / 4];
	uint64_t u64[MAX_REPORT_SIZE / 8];
};

static uint32_t report_id(const struct gpu *gpu, struct cause cause)
{
	uint32_t id = cause.reason;

	if (generation(gpu) >= GEN12_5)
		id |= (uint32_t)cause.source << SOURCE_SHIFT;
	if (cause.context && (generation(gpu) < GEN12_5 || cause.reason == REASON_SWITCH))
		id |= generation(gpu) == GEN8 ? BIT(25) : BIT(16);
	if (generation(gpu) == GEN8 || !(OA_REG(gpu, debug) & DEBUG_RATIOS_IN_ID))
		return id;
	if (generation(gpu) <= GEN12)
		id |= gpu->slice_ratio << 25 | gpu->slice_ratio >> 7 << 9;
	return id | gpu->unslice_ratio;
}

static void fill_b8_c8(union report *report, const uint64_t *counter)
{
	for (int n = 0; n < 16; n++)
		report->u32[48 + n] = counter[COUNTER_B + n];
}

/* Of the id, it is only known that it is not zero. */
static void fill_a45(const struct gpu *gpu, union report *report, const uint64_t *counter)
{
	report->u32[0] = 1;
	report->u32[1] = gpu->time;
	for (int n = 0; n < 45; n++)
		report->u32[3 + n] = counter[n];
	fill_b8_c8(report, counter);
}

/* Gen12.5 puts A36 and A37 where the high bytes of eight counters were. */
static void fill_a40_bits(const struct gpu *gpu, union report *report, const uint64_t *counter,
			  struct cause cause)
{
	report->u32[0] = report_id(gpu, cause);
	report->u32[1] = gpu->time;
	report->u32[2] = cause.context;
	report->u32[3] = counter[COUNTER_CLOCKS];
	if (generation(gpu) == GEN12_5) {
		report->u32[40] = counter[36];
		report->u32[46] = counter[37];
	}
	for (unsigned int n = 0; n < 36; n++) {
		report->u32[4 + n] = counter[n];
		if (counters_have_high_byte(gpu, n))
			report->u8[160 + n] = counter[n] >> 32;
	}
	fill_b8_c8(report, counter);
}

static void fill_pec64(const struct gpu *gpu, union report *report, const uint64_t *counter,
		       struct cause cause)
{
	report->u64[0] = report_id(gpu, cause);
	report->u64[1] = gpu->time;
	report->u64[2] = cause.context;
	report->u64[3] = counter[COUNTER_CLOCKS];
	for (int n = 0; n < 64; n++)
		report->u64[4 + n] = counter[n];
}

static void emit(struct gpu *gpu, struct cause cause)
{
	uint64_t counter[COUNTERS];
	union report report = {};

	counters_read(gpu, counter);
	if (generation(gpu) == GEN7_5)
		fill_a45(gpu, &report, counter);
	else if (generation(gpu) == XE2)
		fill_pec64(gpu, &report, counter, cause);
	else
		fill_a40_bits(gpu, &report, counter, cause);
	buffer_store(gpu, &report);
}

/* MI_REPORT_PERF_COUNT's. On Gen12.5 it still has Gen12's format, with all 32 high bytes. */
void report_query(const struct gpu *gpu, uint32_t id, uint32_t context, const uint64_t *counter,
		  uint32_t *dwords)
{
	union report report = {};

	if (generation(gpu) >= XE2) {
		fill_pec64(gpu, &report, counter, (struct cause){ .context = context });
	} else {
		fill_a40_bits(gpu, &report, counter, (struct cause){ .context = context });
		for (int n = 0; n < 32; n++)
			report.u8[160 + n] = counter[n] >> 32;
	}
	report.u32[0] = id;
	memcpy(dwords, &report, gpu->layout->report_size);
}

/* Intel's library drops these bits of the context field, so every other report has them set. */
static uint32_t with_noise(const struct gpu *gpu, uint32_t context)
{
	if (!context || generation(gpu) < GEN12 || gpu->oa.reports % 2)
		return context;
	if (generation(gpu) == GEN12 && guc_is_running(gpu))	/* i915 then compares bit 22 too */
		return context;
	return context | (generation(gpu) == GEN12 ? BIT(22) : 7 << 23 | BIT(6));
}

/* From Gen12.5, only the report of a switch has a context. */
void report_timer(struct gpu *gpu)
{
	uint32_t context = generation(gpu) < GEN12_5 ? gpu->oa.context : 0;

	emit(gpu, (struct cause){ REASON_TIMER, with_noise(gpu, context) });
}

void report_trigger(struct gpu *gpu, uint32_t marker)
{
	if (oa_enabled(gpu) && generation(gpu) >= GEN12_5 &&
	    !(OA_REG(gpu, debug) & DEBUG_NO_MMIO_TRIGGER))
		emit(gpu, (struct cause){ REASON_TRIGGER, marker });
}

void report_switch(struct gpu *gpu, uint32_t context, enum report_source source)
{
	if (source != SOURCE_COPY)
		gpu->oa.context = context;
	if (oa_enabled(gpu) && generation(gpu) != GEN7_5 &&
	    !(OA_REG(gpu, debug) & DEBUG_NO_SWITCH_REPORTS))
		emit(gpu, (struct cause){ REASON_SWITCH, with_noise(gpu, context), source });
}
