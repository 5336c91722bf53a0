// SPDX-License-Identifier: MIT
/* The OA buffer: its pointers and status, and reports on their way into it. */
#include <string.h>

#include "model.h"

#define IN_GGTT		BIT(0)
#define SIZE_FIELD	0x38
#define SIZE_TIMES_8	BIT(12)	/* of the debug register, from Gen12 */
#define LOW_BITS	0x3fU	/* of a pointer: flags on Haswell, and otherwise zero */

#define REPORT_LOST	BIT(0)
#define OVERFLOW	BIT(1)
#define HEAD_WRAPPED	BIT(16)
#define TAIL_WRAPPED	BIT(17)

/* Haswell spreads over head and tail what the others have in the buffer and status registers. */
static bool has_flags_in_pointers(const struct gpu *gpu)
{
	return generation(gpu) == GEN7_5;
}

static uint32_t wrap_bits(const struct gpu *gpu)
{
	if (generation(gpu) < GEN8 || generation(gpu) > GEN11)
		return 0;
	return HEAD_WRAPPED | TAIL_WRAPPED;
}

struct oa_buffer buffer_get(const struct gpu *gpu)
{
	uint32_t sized = has_flags_in_pointers(gpu) ? OA_REG(gpu, tail) : OA_REG(gpu, buffer);
	uint32_t size = 0x20000U << (sized >> 3 & 7);

	if (generation(gpu) >= GEN12 && (OA_REG(gpu, debug) & SIZE_TIMES_8))
		size *= 8;
	return (struct oa_buffer){ OA_REG(gpu, buffer) & ~0xfffU, size };
}

bool buffer_is_ready(const struct gpu *gpu)
{
	struct oa_buffer buffer = buffer_get(gpu);

	if (generation(gpu) < GEN12 && buffer.base % buffer.size)
		return false;
	if (has_flags_in_pointers(gpu))
		return OA_REG(gpu, buffer) == buffer.base &&
		       OA_REG(gpu, head) == (buffer.base | IN_GGTT) &&
		       (OA_REG(gpu, tail) & ~SIZE_FIELD) == buffer.base;
	if (gpu->layout->buffer_high && OA_REG(gpu, buffer_high))
		return false;
	return (OA_REG(gpu, buffer) & ~SIZE_FIELD) == (buffer.base | IN_GGTT) &&
	       OA_REG(gpu, head) == buffer.base && OA_REG(gpu, tail) == buffer.base &&
	       !OA_REG(gpu, status);
}

/* No report is split, so the end of the buffer may go unused. */
static uint32_t ring_length(const struct gpu *gpu)
{
	uint32_t size = buffer_get(gpu).size;

	return size - size % gpu->layout->report_size;
}

static uint32_t position(const struct gpu *gpu, uint32_t pointer)
{
	return (pointer & ~LOW_BITS) - buffer_get(gpu).base;
}

/* Bytes from the pointer @from on to the pointer @to. */
static uint32_t distance(const struct gpu *gpu, uint32_t from, uint32_t to)
{
	return (position(gpu, to) + ring_length(gpu) - position(gpu, from)) % ring_length(gpu);
}

static uint32_t advance(const struct gpu *gpu, uint32_t pointer, uint32_t bytes)
{
	return (buffer_get(gpu).base + (position(gpu, pointer) + bytes) % ring_length(gpu)) |
	       (pointer & LOW_BITS);
}

uint32_t buffer_read_tail(const struct gpu *gpu)
{
	uint32_t shortfall = gpu->oa.tail_shortfall % ring_length(gpu);

	if (!shortfall)
		return OA_REG(gpu, tail);
	return advance(gpu, OA_REG(gpu, tail), ring_length(gpu) - shortfall);
}

/* While the unit is running. */
void buffer_move_head(struct gpu *gpu, uint32_t value)
{
	uint32_t head = OA_REG(gpu, head), flags = has_flags_in_pointers(gpu) ? IN_GGTT : 0;

	if (position(gpu, value) >= ring_length(gpu) || (value & LOW_BITS) != flags ||
	    position(gpu, value) % gpu->layout->report_size)
		violation(gpu, "head %#x is not at a report of the buffer", value);
	if (!(OA_REG(gpu, status) & OVERFLOW) &&
	    distance(gpu, head, value) > distance(gpu, head, buffer_read_tail(gpu)))
		violation(gpu, "head %#x has passed the tail", value);
	if (value < head)
		OA_REG(gpu, status) |= wrap_bits(gpu) & HEAD_WRAPPED;
}

/* While the unit is running. Returns what the register then holds. */
uint32_t buffer_write_status(struct gpu *gpu, uint32_t value)
{
	uint32_t wraps = wrap_bits(gpu);

	/* The hardware can answer a zero there by moving the tail back. */
	if ((value & wraps) != wraps)
		violation(gpu, "status %#x written without both wrap bits", value);
	return (value & ~wraps) | (OA_REG(gpu, status) & wraps);
}

/* A register, less what tells of the buffer's place and how far it has been filled. */
uint32_t buffer_settings(const struct gpu *gpu, uint32_t offset)
{
	const struct oa_layout *layout = gpu->layout;

	if (offset == layout->head || offset == layout->tail)
		return REG(gpu, offset) & LOW_BITS;
	if (offset == layout->buffer)
		return REG(gpu, offset) & 0xfff;
	if (offset == layout->status)
		return REG(gpu, offset) & ~wrap_bits(gpu);
	return REG(gpu, offset);
}

/* In lines, in order, because the guest may be watching, and the next page is elsewhere. */
static void write_memory(struct gpu *gpu, uint32_t address, const uint8_t *report, uint32_t bytes)
{
	uint32_t used = gpu->layout->report_size - gpu->layout->report_padding;

	if (bytes > used)
		bytes = used;
	for (uint32_t at = 0; at < bytes; at += LINE_SIZE) {
		uint32_t size = bytes - at < LINE_SIZE ? bytes - at : LINE_SIZE;

		memcpy(ggtt_dma(gpu, address + at, size), report + at, size);
		__atomic_thread_fence(__ATOMIC_RELEASE);
	}
}

void buffer_store(struct gpu *gpu, const void *report)
{
	uint32_t size = gpu->layout->report_size, tail = OA_REG(gpu, tail), landed = size;
	struct oa_unit *oa = &gpu->oa;

	oa->reports++;
	if (oa->drop) {
		oa->drop--;
		OA_REG(gpu, status) |= REPORT_LOST;
		return;
	}

	if (oa->holding && oa->held_count < ARRAY_SIZE(oa->held)) {
		landed = oa->held_count ? 0 : oa->hold_after_bytes;
		oa->held[oa->held_count].address = tail & ~LOW_BITS;
		memcpy(oa->held[oa->held_count++].bytes, report, size);
	}
	write_memory(gpu, tail & ~LOW_BITS, report, landed);
	OA_REG(gpu, tail) = advance(gpu, tail, size);
	if (OA_REG(gpu, tail) < tail)
		OA_REG(gpu, status) |= wrap_bits(gpu) & TAIL_WRAPPED;
	if (!distance(gpu, OA_REG(gpu, head), OA_REG(gpu, tail)))
		OA_REG(gpu, status) |= OVERFLOW;
}

void buffer_land(struct gpu *gpu)
{
	struct oa_unit *oa = &gpu->oa;

	for (uint32_t i = 0; i < oa->held_count; i++)
		write_memory(gpu, oa->held[i].address, oa->held[i].bytes, MAX_REPORT_SIZE);
	oa->held_count = 0;
	oa->holding = false;
}
