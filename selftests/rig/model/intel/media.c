// SPDX-License-Identifier: MIT
/* The OA units of the media GT, and the rules for using them. */
#include <string.h>

#include "model.h"

/* From a unit's base */
#define CONTROL		0x194
#define   RUNNING	(2 << 1 | 1)	/* with reports of 128 bytes */
#define DEBUG		0x198
#define   NO_START_TRIGGER	(BIT(7) | BIT(8) | BIT(13))
#define   SIZE_TIMES_8		BIT(12)
#define STATUS		0x19c
#define   REPORT_LOST	BIT(0)
#define   OVERFLOW	BIT(1)
#define HEAD		0x1a0
#define TAIL		0x1a4
#define BUFFER		0x1a8
#define TIMER		0x1bc
#define   RESUME	BIT(0)
#define SELECTORS	0x200
#define UNIT_END	0x240

#define GT_AWAKE	(MEDIA_GT_BASE + 0xdfc)
#define VIDEO_AWAKE	(MEDIA_GT_BASE + 0xd50)
#define TLB_INVALIDATE	(MEDIA_GT_BASE + 0xceec)
#define ENGINES_START	0x1c0000
#define ENGINES_END	0x1f0000
#define VIDEO_TIMESTAMP	(ENGINES_START + 0x358)

#define REPORT_SIZE	128
#define REASON_TIMER	BIT(19)
#define CLOCKS_PER_TICK	50

static const uint32_t bases[MEDIA_UNITS] = { 0x393000, 0x394000, 0x394800 };

#define UNIT_REG(gpu, unit, offset)	REG(gpu, bases[unit] + (offset))

static int unit_count(const struct gpu *gpu)
{
	if (!has_quirk(gpu, HAS_MEDIA_GT))
		return 0;
	return generation(gpu) < XE2 ? 1 : has_quirk(gpu, IS_DISCRETE) ? 3 : 2;
}

/* Returns -1 if @offset is in no unit. */
static int unit_at(const struct gpu *gpu, uint32_t offset)
{
	for (int unit = 0; unit < unit_count(gpu); unit++)
		if (offset - bases[unit] < UNIT_END)
			return unit;
	return -1;
}

static bool is_timestamp(uint32_t offset)
{
	return (offset & ~4U) == VIDEO_TIMESTAMP;
}

bool media_owns(const struct gpu *gpu, uint32_t offset)
{
	return unit_at(gpu, offset) >= 0 ||
	       (unit_count(gpu) && (is_timestamp(offset) || offset == TLB_INVALIDATE));
}

/* The module takes no forcewake there, so its bit says nothing of who writes to the media GT. */
bool media_is_drivers(const struct gpu *gpu, uint32_t offset)
{
	return (REG(gpu, GT_AWAKE) & DRIVER_BIT) &&
	       (offset >= MEDIA_GT_BASE || (offset >= ENGINES_START && offset < ENGINES_END));
}

static bool is_enabled(const struct gpu *gpu, int unit)
{
	return UNIT_REG(gpu, unit, CONTROL) & 1;
}

static struct oa_buffer buffer_of(const struct gpu *gpu, int unit)
{
	uint32_t value = UNIT_REG(gpu, unit, BUFFER);

	return (struct oa_buffer){
		value & ~0xfffU,
		0x20000U << ((value >> 3 & 7) + 3 * !!(UNIT_REG(gpu, unit, DEBUG) & SIZE_TIMES_8)),
	};
}

uint32_t media_read(struct gpu *gpu, uint32_t offset)
{
	if (!REG(gpu, is_timestamp(offset) ? VIDEO_AWAKE : GT_AWAKE))
		violation(gpu, "read of %#x without the media GT's forcewake", offset);
	return is_timestamp(offset) ? clock_timestamp(gpu) >> (offset & 4) * 8 : REG(gpu, offset);
}

static void check_enable(struct gpu *gpu, int unit, uint32_t control)
{
	struct oa_buffer buffer = buffer_of(gpu, unit);

	if (gpu->media[unit].setup_step != 3 || !(UNIT_REG(gpu, unit, BUFFER) & 1) ||
	    UNIT_REG(gpu, unit, HEAD) != buffer.base || UNIT_REG(gpu, unit, TAIL) != buffer.base)
		violation(gpu, "media unit %d lacks head, buffer and tail in order", unit);
	if (control != RUNNING)
		violation(gpu, "media control %#x selects a format that is not modelled", control);
}

static void write_unit(struct gpu *gpu, int unit, uint32_t offset, uint32_t value)
{
	unsigned int *step = &gpu->media[unit].setup_step;

	if (is_enabled(gpu, unit) && offset != CONTROL && offset != HEAD && offset != STATUS)
		violation(gpu, "write to %#x while the unit is running", bases[unit] + offset);
	if (offset == CONTROL && (value & 1))
		check_enable(gpu, unit, value);
	if (offset == HEAD && !is_enabled(gpu, unit))
		*step = 1;
	else if (offset == BUFFER || offset == TAIL)
		*step = *step == (offset == BUFFER ? 1U : 2U) ? *step + 1 : 0;
	else if (offset == CONTROL)
		*step = 0;
	else if (offset == DEBUG)
		value = masked_write(UNIT_REG(gpu, unit, DEBUG), value);
	UNIT_REG(gpu, unit, offset) = value;
}

void media_write(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	int unit = unit_at(gpu, offset);
	/* As xe binds, it turns each unit and its trigger off without taking forcewake. */
	bool is_binding = unit >= 0 && ((offset == bases[unit] + CONTROL && !value) ||
					(offset == bases[unit] + DEBUG &&
					 value == DEBUG_NO_MMIO_TRIGGER * 0x10001));

	if (!REG(gpu, GT_AWAKE) && !is_binding)
		violation(gpu, "write to %#x without the media GT's forcewake", offset);
	if (unit >= 0)
		write_unit(gpu, unit, offset - bases[unit], value);
}

/* What @selector chooses in @unit. From Xe2, each media slice and the controller have their own. */
static enum signal signal_of(const struct gpu *gpu, int unit, uint32_t selector)
{
	static const uint32_t events[MEDIA_SIGNALS] = { 1, 2, 0x200, 0x400, 0x2200, 0x2400 };
	int slice = generation(gpu) < XE2 ? 0 : unit - 1;

	if (generation(gpu) >= XE2 && (~UNIT_REG(gpu, unit, DEBUG) & NO_START_TRIGGER))
		return SIGNAL_NONE;
	if (selector == 3 && !unit)
		return SIGNAL_SECURITY;
	for (int i = 0; i < MEDIA_SIGNALS && slice >= 0; i++)
		if (events[i] == selector)
			return SIGNAL_MEDIA + slice * MEDIA_SIGNALS + i;
	return SIGNAL_NONE;
}

static void write_report(struct gpu *gpu, int unit, uint64_t time)
{
	struct media_unit *state = &gpu->media[unit];
	uint64_t report[REPORT_SIZE / 8] = { REASON_TIMER, time, 0, state->clocks };
	struct oa_buffer buffer = buffer_of(gpu, unit);
	uint32_t *tail = &UNIT_REG(gpu, unit, TAIL);

	if (state->drop) {
		state->drop--;
		UNIT_REG(gpu, unit, STATUS) |= REPORT_LOST;
		return;
	}
	memcpy(report + 4, state->counters, sizeof(state->counters));
	for (size_t at = 0; at < REPORT_SIZE; at += LINE_SIZE) {
		memcpy(ggtt_dma(gpu, *tail + at, LINE_SIZE), (char *)report + at, LINE_SIZE);
		__atomic_thread_fence(__ATOMIC_RELEASE);
	}
	*tail = buffer.base + (*tail - buffer.base + REPORT_SIZE) % buffer.size;
	if (*tail == UNIT_REG(gpu, unit, HEAD))
		UNIT_REG(gpu, unit, STATUS) |= OVERFLOW;
}

static void run_unit(struct gpu *gpu, int unit, uint64_t ticks, const uint64_t *work)
{
	uint32_t timer = UNIT_REG(gpu, unit, TIMER);
	uint64_t period = 2ULL << (timer >> 2 & 31), start = gpu->time, end = start + ticks;
	struct media_unit *state = &gpu->media[unit];

	for (uint64_t now = start, next; now < end; now = next) {
		uint64_t tick = (now / period + 1) * period;
		bool fires = (timer & TIMER_ON) && tick <= end;

		next = fires ? tick : end;
		for (int n = 0; n < 8 && (timer & RESUME); n++) {
			uint64_t amount =
				work[signal_of(gpu, unit, UNIT_REG(gpu, unit, SELECTORS + 8 * n))];

			state->counters[n] += clock_share(amount, next - start, ticks) -
					      clock_share(amount, now - start, ticks);
		}
		state->clocks += (next - now) * CLOCKS_PER_TICK;
		if (fires)
			write_report(gpu, unit, next);
	}
}

/* The next @ticks from the present, which the caller then moves on. */
void media_run(struct gpu *gpu, uint64_t ticks, const uint64_t *work)
{
	for (int unit = 0; unit < unit_count(gpu); unit++)
		if (is_enabled(gpu, unit))
			run_unit(gpu, unit, ticks, work);
}

void media_check_forcewake(struct gpu *gpu)
{
	for (int unit = 0; unit < unit_count(gpu); unit++)
		if (is_enabled(gpu, unit) && !REG(gpu, GT_AWAKE))
			violation(gpu, "forcewake released while media unit %d is running", unit);
}

void media_check_ggtt_write(struct gpu *gpu, uint32_t ggtt_address)
{
	for (int unit = 0; unit < unit_count(gpu); unit++)
		if (is_enabled(gpu, unit) &&
		    ggtt_address - buffer_of(gpu, unit).base < buffer_of(gpu, unit).size)
			violation(gpu, "GGTT entry for %#x changed while media unit %d can use it",
				  ggtt_address, unit);
}

void media_reset(struct gpu *gpu)
{
	for (int unit = 0; unit < unit_count(gpu); unit++)
		memset(&UNIT_REG(gpu, unit, 0), 0, UNIT_END);
	memset(gpu->media, 0, sizeof(gpu->media));
}
