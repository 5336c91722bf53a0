// SPDX-License-Identifier: MIT
/* The global OA unit: its registers, the rules for using them, its timer and its buffer. */
#include <string.h>

#include "model.h"

#define NOA_ENABLE	0xd04
#define TIMER		0x2b28
#define SQCNT1		0x8718
#define MUX_SELECT	0x9884
#define MUX_PORT	0x9888
#define TLB_INVALIDATE	0xceec
#define CONTROL		0xdaf4
#define DEBUG		0xdaf8
#define STATUS		0xdafc
#define HEAD		0xdb00
#define TAIL		0xdb04
#define BUFFER		0xdb08

#define REPORT_LOST	BIT(0)
#define OVERFLOW	BIT(1)
#define REASON_TIMER	BIT(19)
#define REASON_SWITCH	BIT(22)

static const struct {
	uint32_t first, last;
	bool in_config;	/* part of a metric set, which i915 loads only from a batch */
} owned[] = {
	{ NOA_ENABLE, NOA_ENABLE },
	{ 0xd0c, 0xd2c, true },
	{ TIMER, TIMER },
	{ 0x2b2c, 0x2b2c, true },
	{ SQCNT1, SQCNT1 },
	{ 0x9840, 0x9840, true },
	{ MUX_SELECT, MUX_PORT, true },
	{ TLB_INVALIDATE, TLB_INVALIDATE },
	{ 0xd900, 0xd97c, true },
	{ CONTROL, BUFFER },
	{ 0xdc00, 0xdc44, true },
	{ 0xe458, 0xe45c, true },
	{ 0xe558, 0xe55c, true },
	{ 0xe658, 0xe65c, true },
	{ 0xe758, 0xe758, true },
};

static int find_owned(uint32_t offset)
{
	for (size_t i = 0; i < ARRAY_SIZE(owned); i++)
		if (offset >= owned[i].first && offset <= owned[i].last)
			return (int)i;
	return -1;
}

bool oa_owns(uint32_t offset)
{
	return find_owned(offset) >= 0;
}

static bool enabled(const struct gpu *gpu)
{
	return REG(gpu, CONTROL) & 1;
}

static uint32_t buffer_base(uint32_t buffer)
{
	return buffer & ~0xfffU;
}

static uint32_t buffer_size(uint32_t buffer)
{
	return 0x20000U << (buffer >> 3 & 7);
}

/* Bytes from the pointer @from on to the pointer @to. */
static uint32_t distance(const struct gpu *gpu, uint32_t from, uint32_t to)
{
	return (to - from) % buffer_size(REG(gpu, BUFFER));
}

static uint32_t advance(const struct gpu *gpu, uint32_t pointer, uint32_t bytes)
{
	uint32_t base = buffer_base(REG(gpu, BUFFER));

	return base + distance(gpu, base, pointer + bytes);
}

uint32_t oa_hash_mux(uint32_t hash, uint32_t offset, uint32_t value)
{
	if (offset != MUX_SELECT && offset != MUX_PORT)
		return hash;
	return ((hash + offset) * 16777619 + value) * 16777619;
}

uint32_t oa_read(struct gpu *gpu, uint32_t offset)
{
	if (offset == MUX_PORT)
		violation(gpu, "read of the write-only mux port");
	if (offset == TAIL && gpu->oa.tail_shortfall)
		return advance(gpu, REG(gpu, TAIL), -gpu->oa.tail_shortfall);
	return REG(gpu, offset);
}

static void enable(struct gpu *gpu, uint32_t control)
{
	uint32_t buffer = REG(gpu, BUFFER), base = buffer_base(buffer);

	if (gpu->oa.setup_step != 3)
		violation(gpu, "enabled without writing head, buffer and tail in that order");
	if (!(buffer & 1) || base % buffer_size(buffer) || REG(gpu, HEAD) != base ||
	    REG(gpu, TAIL) != base || REG(gpu, STATUS))
		violation(gpu, "enabled with a bad buffer %#x, pointers or status", buffer);
	if (control != (5 << 2 | 1))
		violation(gpu, "control %#x selects a format that is not modelled", control);
	gpu->oa.setup_step = 0;
	gpu->oa.forcewake_at_enable = gt_forcewake(gpu);
	gpu->oa.buffer_in_tlb = buffer;
}

static void check_while_enabled(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	uint32_t head = REG(gpu, HEAD);

	if (offset != HEAD && offset != STATUS && offset != CONTROL)
		violation(gpu, "write to %#x while the unit is running", offset);
	if (offset == HEAD && (advance(gpu, value, 0) != value || value % REPORT_SIZE))
		violation(gpu, "head %#x is not at a report of the buffer", value);
	if (offset == HEAD && !(REG(gpu, STATUS) & OVERFLOW) &&
	    distance(gpu, head, value) > distance(gpu, head, oa_read(gpu, TAIL)))
		violation(gpu, "head %#x has passed the tail", value);
}

void oa_write(struct gpu *gpu, uint32_t offset, uint32_t value, bool from_cpu)
{
	struct oa_unit *oa = &gpu->oa;

	if (from_cpu && owned[find_owned(offset)].in_config && !(gt_forcewake(gpu) & BIT(1)))
		violation(gpu, "CPU write to %#x without the module's own forcewake", offset);
	if (from_cpu && enabled(gpu))
		check_while_enabled(gpu, offset, value);

	switch (offset) {
	case CONTROL:
		oa->forcewake_at_enable = 0;
		oa->held_count = 0;	/* the worst case: they never land */
		if (value & 1)
			enable(gpu, value);
		break;
	case DEBUG:
		value = (REG(gpu, DEBUG) & ~(value >> 16)) | (value & (value >> 16));
		break;
	case HEAD:
		oa->setup_step = !enabled(gpu);
		break;
	case BUFFER:
		oa->setup_step = oa->setup_step == 1 ? 2 : 0;
		break;
	case TAIL:
		oa->setup_step = oa->setup_step == 2 ? 3 : 0;
		break;
	case TLB_INVALIDATE:
		oa->buffer_in_tlb = 0;
		return;
	case NOA_ENABLE:
		oa->mux_hash = 0;
		oa->mux_writes = 0;
		break;
	case MUX_PORT:
		if (!(REG(gpu, NOA_ENABLE) & BIT(9)))
			violation(gpu, "mux write while NOA is off");
		oa->mux_writes++;
		oa->mux_hash = oa_hash_mux(oa->mux_hash, offset, value);
		return;
	}
	oa->mux_hash = oa_hash_mux(oa->mux_hash, offset, value);
	REG(gpu, offset) = value;
}

/* i915 lets go of forcewake as it frees a lease's buffer, so this catches that too. */
void oa_check_forcewake(struct gpu *gpu)
{
	if (enabled(gpu) && (gpu->oa.forcewake_at_enable & ~gt_forcewake(gpu)))
		violation(gpu, "forcewake released while the unit is running");
}

void oa_check_ggtt_write(struct gpu *gpu, uint32_t ggtt_address)
{
	uint32_t buffer = gpu->oa.buffer_in_tlb;

	if (buffer && ggtt_address - buffer_base(buffer) < buffer_size(buffer))
		violation(gpu, "GGTT entry for %#x changed while the unit can use it",
			  ggtt_address);
}

static void store_report(struct gpu *gpu, const uint32_t *report)
{
	struct oa_unit *oa = &gpu->oa;
	uint32_t tail = REG(gpu, TAIL), landed = REPORT_SIZE;

	if (oa->holding && oa->held_count < ARRAY_SIZE(oa->held)) {
		landed = oa->held_count ? 0 : oa->hold_after_bytes;
		oa->held[oa->held_count].address = tail;
		memcpy(oa->held[oa->held_count++].bytes, report, REPORT_SIZE);
	}
	memcpy(gt_dma(gpu, tail, REPORT_SIZE), report, landed);
	REG(gpu, TAIL) = advance(gpu, tail, REPORT_SIZE);
	if (REG(gpu, TAIL) == REG(gpu, HEAD))
		REG(gpu, STATUS) |= OVERFLOW;
}

/* In 64-byte lines, in order, because the guest may be watching. */
void oa_land(struct gpu *gpu)
{
	struct oa_unit *oa = &gpu->oa;

	for (uint32_t i = 0; i < oa->held_count; i++) {
		for (uint32_t line = 0; line < REPORT_SIZE; line += 64) {
			memcpy(gt_dma(gpu, oa->held[i].address + line, 64),
			       oa->held[i].bytes + line / 4, 64);
			__atomic_thread_fence(__ATOMIC_RELEASE);
		}
	}
	oa->held_count = 0;
	oa->holding = false;
}

static void emit_report(struct gpu *gpu, uint32_t reason)
{
	uint32_t report[REPORT_SIZE / 4] = { reason, gpu->time, gpu->oa.context };
	uint64_t counter[COUNTERS];

	gpu->oa.reports++;
	if (gpu->oa.drop) {
		gpu->oa.drop--;
		REG(gpu, STATUS) |= REPORT_LOST;
		return;
	}

	if (gpu->oa.context)
		report[0] |= BIT(16);
	if (REG(gpu, DEBUG) & BIT(6))
		report[0] |= 72U << 25 | 72;	/* slice and unslice clocks, in 50/3 MHz */
	counters_read(gpu, counter);
	report[3] = counter[COUNTERS - 1];
	for (int i = 0; i < 36; i++)
		report[4 + i] = counter[i];
	for (int i = 0; i < 32; i++)
		((uint8_t *)report)[160 + i] = counter[i] >> 32;
	for (int i = 0; i < 16; i++)
		report[48 + i] = counter[36 + i];
	store_report(gpu, report);
}

void oa_switch_context(struct gpu *gpu, uint32_t context)
{
	gpu->oa.context = context;
	if (enabled(gpu) && !(REG(gpu, DEBUG) & BIT(1)))
		emit_report(gpu, REASON_SWITCH);
}

static uint64_t share(uint64_t amount, uint64_t part, uint64_t whole)
{
	return amount ? (__uint128_t)amount * part / whole : 0;
}

/* Lets @ticks pass, with each signal's @work spread evenly. Only a running unit counts. */
void oa_run(struct gpu *gpu, uint64_t ticks, const uint64_t *work)
{
	uint64_t period = 2ULL << (REG(gpu, TIMER) >> 2 & 31);
	uint64_t start = gpu->time, end = start + ticks, before[SIGNALS];

	memcpy(before, gpu->oa.signal, sizeof(before));
	while (enabled(gpu) && gpu->time < end) {
		uint64_t tick = (gpu->time / period + 1) * period;
		bool fires = (REG(gpu, TIMER) & BIT(1)) && tick <= end;

		gpu->time = fires ? tick : end;
		for (int i = 0; i < SIGNALS; i++)
			gpu->oa.signal[i] = before[i] + share(work[i], gpu->time - start, ticks);
		if (fires)
			emit_report(gpu, REASON_TIMER);
	}
	gpu->time = end;
}

void oa_reset(struct gpu *gpu)
{
	for (size_t i = 0; i < ARRAY_SIZE(owned); i++)
		memset(&REG(gpu, owned[i].first), 0, owned[i].last - owned[i].first + 4);
	gpu->oa = (struct oa_unit){ .reports = gpu->oa.reports, .wired_hash = gpu->oa.wired_hash };
}

/* Everything but the buffer's place, and how far it has been filled. */
void oa_print_state(struct gpu *gpu, FILE *out)
{
	fprintf(out, " mux=%u:%x", gpu->oa.mux_writes, gpu->oa.mux_hash);
	for (size_t i = 0; i < ARRAY_SIZE(owned); i++) {
		for (uint32_t at = owned[i].first; at <= owned[i].last; at += 4) {
			uint32_t value = REG(gpu, at) & (at == BUFFER ? 0xfff : UINT32_MAX);

			if (value && at != HEAD && at != TAIL)
				fprintf(out, " %x=%x", at, value);
		}
	}
}
