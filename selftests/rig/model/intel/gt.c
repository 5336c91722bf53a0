// SPDX-License-Identifier: MIT
/* BAR0: hands each access to its owner. A register that has none is plain memory. */
#include "model.h"

#define PADDING			0x130030
#define RATIO_1200_MHZ		72

/* With these a driver invalidates the engines' TLBs, as it frees memory in the background. */
static const uint32_t tlb_registers[] = { 0x4260, 0xced8, 0xcedc, 0xcee0, 0xcee4, 0xcf04 };

/* With these xe keeps the GT from sleeping, just before it resets it. */
static const uint32_t sleep_registers[] = { 0xa090, 0xa094, 0xa210 };

static bool is_among(uint32_t offset, const uint32_t *offsets, size_t count)
{
	while (count--)
		if (offsets[count] == offset)
			return true;
	return false;
}

void gt_init(struct gpu *gpu)
{
	const struct variant *variant = gpu->variant;

	for (size_t i = 0; i < ARRAY_SIZE(variant->at_power_on); i++)
		REG(gpu, variant->at_power_on[i].offset) = variant->at_power_on[i].value;
	for (size_t i = 0; i < ARRAY_SIZE(variant->also_at_power_on); i++)
		for (const struct register_value *next = variant->also_at_power_on[i];
		     next && next->offset; next++)
			REG(gpu, next->offset) = next->value;
	clock_set_ratios(gpu, RATIO_1200_MHZ, RATIO_1200_MHZ);
	ggtt_init(gpu);
	engine_init(gpu);
}

uint32_t gt_bar_size(const struct gpu *gpu)
{
	return generation(gpu) == GEN7_5 ? 4U << 20 : 16U << 20;
}

static uint32_t read_register(struct gpu *gpu, uint32_t offset)
{
	forcewake_note_read(gpu, offset);
	ggtt_note_read(gpu, offset);
	if (gpu->oa.step_offset && offset == gpu->oa.step_offset) {
		counters_add(gpu, gpu->oa.step_work);
		gpu->oa.step_offset = 0;
	}
	if (gpu->stuck_offset && offset == gpu->stuck_offset)
		return gpu->stuck_value;
	steering_note_read(gpu, offset);
	if (!forcewake_check(gpu, offset) || steering_misses(gpu, offset))
		return 0;
	if (media_owns(gpu, offset))
		return media_read(gpu, offset);
	if (oa_owns(gpu, offset))
		return oa_read(gpu, offset);
	if (counters_own(gpu, offset))
		return counters_read_register(gpu, offset);
	if ((offset & ~4U) == TIMESTAMP)
		return clock_timestamp(gpu) >> (offset & 4) * 8;
	if ((offset & 0xfff) == 0x09c)
		return REG(gpu, offset) | BIT(9);	/* an engine is always idle */
	return REG(gpu, offset);
}

/* Counted, not ordered, because two CPUs may be at it. */
static void check_padding(struct gpu *gpu, uint32_t offset)
{
	if (gpu->padding_writes >= 4)
		gpu->padding_writes -= 4;
	else if (has_quirk(gpu, PADS_READS))
		violation(gpu, "read of %#x without four writes to %#x", offset, PADDING);
}

uint64_t gt_read(struct gpu *gpu, uint32_t offset, unsigned int size)
{
	uint32_t ggtt_start = gt_bar_size(gpu) / 2, low;

	if (offset >= ggtt_start)
		return ggtt_read(gpu, offset - ggtt_start);
	clock_follow_host(gpu);
	check_padding(gpu, offset);
	low = read_register(gpu, offset & ~3U);
	if (size == 8)
		return low | (uint64_t)read_register(gpu, offset + 4) << 32;
	return low >> offset % 4 * 8;
}

/*
 * The bus does not say who writes. But the module writes only while it holds its forcewake bit,
 * and by then the driver has used every register that it needs, except those of the two lists.
 */
static void check_writer(struct gpu *gpu, uint32_t offset)
{
	bool is_tlb = is_among(offset, tlb_registers, ARRAY_SIZE(tlb_registers));
	bool is_sleep = is_among(offset, sleep_registers, ARRAY_SIZE(sleep_registers));
	uint32_t holders = forcewake_holders(gpu);

	if (!(holders & MODULE_BIT) || media_is_drivers(gpu, offset) ||
	    ((holders & DRIVER_BIT) && (is_tlb || is_sleep)))
		gpu->written_by_driver[offset / 4] = true;
	else if (!gpu->written_by_driver[offset / 4])
		violation(gpu, "write to %#x, which is not the module's", offset);
	gpu->driver_invalidates_tlbs |= is_tlb && (holders & DRIVER_BIT);
}

static void write_other(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	gpu->other_writes++;
	check_writer(gpu, offset);
	REG(gpu, offset) = handshakes_answer(gpu, offset, value);
	engine_write(gpu, offset, value);
	guc_write(gpu, offset, value);
	interrupts_write(gpu, offset, value);
}

/* As xe binds, it turns the unit and its trigger off without taking forcewake. */
static bool is_xe_binding(const struct gpu *gpu, uint32_t offset, uint32_t value)
{
	return guc_is_running(gpu) && !forcewake_holders(gpu) &&
	       ((offset == gpu->layout->control && !value) ||
		(offset == gpu->layout->debug &&
		 value == (DEBUG_NO_MMIO_TRIGGER << 16 | DEBUG_NO_MMIO_TRIGGER)));
}

void gt_write(struct gpu *gpu, uint32_t offset, unsigned int size, uint64_t value)
{
	uint32_t ggtt_start = gt_bar_size(gpu) / 2;

	clock_follow_host(gpu);
	if (offset >= ggtt_start) {
		ggtt_write(gpu, offset - ggtt_start, size, value);
	} else if (size != 4 || offset % 4) {
		violation(gpu, "write of %u bytes to %#x", size, offset);
	} else if (media_owns(gpu, offset)) {
		gpu->perf_writes++;
		media_write(gpu, offset, value);
	} else if (oa_owns(gpu, offset)) {
		gpu->perf_writes++;
		forcewake_check_fifo(gpu, offset);
		steering_check_write(gpu, offset);
		if (is_xe_binding(gpu, offset, value) || forcewake_check(gpu, offset))
			oa_write(gpu, offset, value, true);
	} else if (offset == PADDING && generation(gpu) == XE2) {
		gpu->padding_writes++;
	} else if (!forcewake_write(gpu, offset, value) && !steering_write(gpu, offset) &&
		   !ggtt_write_register(gpu, offset, value)) {
		write_other(gpu, offset, value);
	}
}
