// SPDX-License-Identifier: MIT
/* The global OA unit: its registers, and the rules for using them. */
#include "model.h"

#define GEN12_TLB_INVALIDATE	0xceec
#define HASWELL_TIMER_FIELDS	0xfe0	/* of the control register */
#define CONTROL_SPARE_BIT	BIT(30)	/* stands for the bits that xe leaves as it finds them */
#define NOA_LIST_IS_OPEN	BIT(5)	/* some mux lists set it first, and clear it later */
#define DEBUG_NO_REPORTS	(DEBUG_NO_SWITCH_REPORTS | BIT(2) | BIT(5))

/* The range after @range, or the first if that is NULL. @list keeps the place. */
static const struct register_range *next_range(const struct gpu *gpu, size_t *list,
					       const struct register_range *range)
{
	if (range && range[1].first)
		return range + 1;
	return *list < ARRAY_SIZE(gpu->layout->ranges) ? gpu->layout->ranges[(*list)++] : NULL;
}

static const struct register_range *find_range(const struct gpu *gpu, uint32_t offset)
{
	const struct register_range *range = NULL;
	size_t list = 0;

	while ((range = next_range(gpu, &list, range)))
		if (offset >= range->first && offset <= range->last)
			break;
	return range;
}

bool oa_owns(const struct gpu *gpu, uint32_t offset)
{
	return find_range(gpu, offset);
}

bool oa_enabled(const struct gpu *gpu)
{
	return OA_REG(gpu, control) & 1;
}

/* In the layout of the timer register, which Haswell lacks. */
uint32_t oa_timer(const struct gpu *gpu)
{
	if (!gpu->layout->timer)
		return (OA_REG(gpu, control) & HASWELL_TIMER_FIELDS) >> 4;
	return OA_REG(gpu, timer);
}

uint32_t oa_hash_mux(const struct gpu *gpu, uint32_t hash, uint32_t offset, uint32_t value)
{
	const struct register_range *range = find_range(gpu, offset);

	if (!range || (range->kind != MUX && range->kind != MUX_PORT))
		return hash;
	return ((hash + offset) * 16777619 + value) * 16777619;
}

uint32_t oa_read(struct gpu *gpu, uint32_t offset)
{
	if (find_range(gpu, offset)->kind == MUX_PORT)
		violation(gpu, "read of the write-only mux port");
	return offset == gpu->layout->tail ? buffer_read_tail(gpu) : REG(gpu, offset);
}

/* Only to count, for someone who reads the counters' registers. */
static bool is_silent(const struct gpu *gpu)
{
	uint32_t off = DEBUG_NO_REPORTS | (generation(gpu) == GEN12_5 ? DEBUG_NO_MMIO_TRIGGER : 0);

	return (generation(gpu) == GEN12 || generation(gpu) == GEN12_5) &&
	       !(oa_timer(gpu) & TIMER_ON) && (OA_REG(gpu, debug) & off) == off;
}

static void enable(struct gpu *gpu, uint32_t control)
{
	struct oa_buffer buffer = buffer_get(gpu);
	struct oa_unit *oa = &gpu->oa;

	if (oa->setup_step != 3)
		violation(gpu, "enabled without writing head, buffer and tail in that order");
	if (!buffer_is_ready(gpu))
		violation(gpu, "enabled with a bad buffer %#x, pointers or status",
			  OA_REG(gpu, buffer));
	if (!buffer.base && !is_silent(gpu) && !ggtt_translate(gpu, 0, LINE_SIZE))
		violation(gpu, "enabled without a buffer, but with a source of reports");
	if (!ggtt_is_flushed(gpu, buffer))
		violation(gpu, "enabled before the buffer's GGTT entries were flushed");
	if ((control & ~CONTROL_SPARE_BIT & ~(gpu->layout->timer ? 0 : HASWELL_TIMER_FIELDS)) !=
	    gpu->layout->running)
		violation(gpu, "control %#x selects a format that is not modelled", control);
	selectors_check(gpu);

	oa->setup_step = 0;
	oa->forcewake_at_enable = forcewake_holders(gpu);
	if (buffer.base || !is_silent(gpu))
		oa->in_tlb = buffer;
}

/* The module must invalidate the unit's TLB on Meteor Lake, but xe does not from version 12.71. */
static bool forgets_when_stopped(const struct gpu *gpu)
{
	return !gpu->layout->tlb_invalidate ||
	       (has_quirk(gpu, GGTT_HANGS) && forcewake_holders(gpu) == DRIVER_BIT);
}

static void write_control(struct gpu *gpu, uint32_t value)
{
	gpu->oa.forcewake_at_enable = 0;
	gpu->oa.held_count = 0;	/* the worst case: they never land */
	if (value & 1)
		enable(gpu, value);
	else if (forgets_when_stopped(gpu))
		gpu->oa.in_tlb.size = 0;
}

static void write_noa_enable(struct gpu *gpu, uint32_t value)
{
	if (generation(gpu) <= GEN9 && (OA_REG(gpu, noa_enable) & NOA_LIST_IS_OPEN) &&
	    value == gpu->layout->noa_enable_bit)
		return;
	gpu->oa.mux_hash = 0;
	gpu->oa.mux_writes = 0;
}

static void write_mux(struct gpu *gpu, uint32_t offset, uint32_t value, enum register_kind kind)
{
	if (OA_REG(gpu, noa_enable) & gpu->layout->noa_enable_bit) {
		gpu->oa.mux_writes += kind == MUX_PORT || generation(gpu) == GEN7_5;
		gpu->oa.mux_hash = oa_hash_mux(gpu, gpu->oa.mux_hash, offset, value);
	} else if (kind == MUX_PORT) {
		violation(gpu, "mux write while NOA is off");
	}
	if (kind != MUX_PORT)
		REG(gpu, offset) = value;
}

static void write_unit(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	const struct oa_layout *layout = gpu->layout;
	struct oa_unit *oa = &gpu->oa;

	if (offset == layout->control) {
		write_control(gpu, value);
	} else if (offset == layout->debug) {
		value = masked_write(REG(gpu, offset), value);
	} else if (offset == layout->head) {
		if (oa_enabled(gpu))
			buffer_move_head(gpu, value);
		oa->setup_step = !oa_enabled(gpu);
	} else if (offset == layout->buffer) {
		oa->setup_step = oa->setup_step == 1 ? 2 : 0;
	} else if (offset == layout->tail) {
		oa->setup_step = oa->setup_step == 2 ? 3 : 0;
	} else if (offset == layout->status && oa_enabled(gpu)) {
		value = buffer_write_status(gpu, value);
	} else if (offset == layout->noa_enable) {
		write_noa_enable(gpu, value);
	} else if (offset == GEN12_TLB_INVALIDATE) {
		if (!layout->tlb_invalidate)
			violation(gpu, "write to %#x, which this GPU lacks", offset);
		if (!oa_enabled(gpu))	/* a running unit looks its buffer up again */
			oa->in_tlb.size = 0;
		value = 0;
	}
	REG(gpu, offset) = value;
}

static void check_cpu_write(struct gpu *gpu, uint32_t offset, enum register_kind kind)
{
	const struct oa_layout *layout = gpu->layout;
	bool in_config = kind == CONFIG || kind == MUX || kind == MUX_PORT;
	bool is_live = offset == layout->control || offset == layout->head ||
		       (offset == layout->status && offset != layout->tail);

	/* Wa_2207587034: i915 invalidates the unit's TLB along with the engines', at any time. */
	if (offset == layout->tlb_invalidate && gpu->driver_invalidates_tlbs) {
		gpu->driver_invalidates_tlbs = false;
		return;
	}
	if (in_config && !(forcewake_holders(gpu) & MODULE_BIT))
		violation(gpu, "CPU write to %#x without the module's own forcewake", offset);
	if (oa_enabled(gpu) && !is_live)
		violation(gpu, "write to %#x while the unit is running", offset);
}

void oa_write(struct gpu *gpu, uint32_t offset, uint32_t value, bool from_cpu)
{
	enum register_kind kind = find_range(gpu, offset)->kind;

	if (from_cpu)
		check_cpu_write(gpu, offset, kind);

	switch (kind) {
	case UNIT:
		write_unit(gpu, offset, value);
		break;
	case CONFIG:
		counters_reselect(gpu, offset, value);
		break;
	case MUX:
	case MUX_PORT:
		write_mux(gpu, offset, value, kind);
		break;
	case SHARED:
		REG(gpu, offset) = value;
		break;
	case SHARED_MASKED:
		REG(gpu, offset) = masked_write(REG(gpu, offset), value);
		break;
	}
}

/* i915 lets go of forcewake as it frees a lease's buffer, so this catches that too. */
void oa_check_forcewake(struct gpu *gpu)
{
	if (oa_enabled(gpu) && (gpu->oa.forcewake_at_enable & ~forcewake_holders(gpu)))
		violation(gpu, "forcewake released while the unit is running");
}

void oa_check_ggtt_write(struct gpu *gpu, uint32_t ggtt_address)
{
	if (ggtt_address - gpu->oa.in_tlb.base < gpu->oa.in_tlb.size)
		violation(gpu, "GGTT entry for %#x changed while the unit can use it",
			  ggtt_address);
}

void oa_reset(struct gpu *gpu)
{
	const struct register_range *range = NULL;
	size_t list = 0;

	while ((range = next_range(gpu, &list, range)))
		for (uint32_t at = range->first; at <= range->last; at += 4)
			REG(gpu, at) = variant_power_on_value(gpu->variant, at);
	gpu->oa = (struct oa_unit){ .reports = gpu->oa.reports, .wired_hash = gpu->oa.wired_hash };
}

void oa_print_state(struct gpu *gpu, FILE *out)
{
	const struct register_range *range = NULL;
	size_t list = 0;

	fprintf(out, " mux=%u:%x", gpu->oa.mux_writes, gpu->oa.mux_hash);
	while ((range = next_range(gpu, &list, range)))
		for (uint32_t at = range->first; at <= range->last; at += 4)
			if (buffer_settings(gpu, at))
				fprintf(out, " %x=%x", at, buffer_settings(gpu, at));
}
