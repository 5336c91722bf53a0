// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "crc32c.h"
#include "gpu/format.h"

#define POLYNOMIAL	0x82f63b78	/* with its bits reversed */
#define WORD		sizeof(uint64_t)

static void fill_tables(struct crc32c *crc)
{
	for (uint32_t byte = 0; byte < 256; byte++) {
		uint32_t state = byte;

		for (int bit = 0; bit < 8; bit++)
			state = state >> 1 ^ (state & 1 ? POLYNOMIAL : 0);
		crc->tables[0][byte] = state;
	}
	for (size_t zeros = 1; zeros < WORD; zeros++) {
		for (size_t byte = 0; byte < 256; byte++) {
			uint32_t state = crc->tables[zeros - 1][byte];

			crc->tables[zeros][byte] = state >> 8 ^ crc->tables[0][state & 0xff];
		}
	}
}

static uint32_t by_tables(const struct crc32c *crc, const uint8_t *bytes, size_t size)
{
	uint32_t state = UINT32_MAX;

	for (; size >= WORD; size -= WORD, bytes += WORD) {
		uint64_t word = tally_load64(bytes) ^ state;

		state = 0;
#pragma GCC unroll 8
		for (size_t i = 0; i < WORD; i++)
			state ^= crc->tables[WORD - 1 - i][word >> 8 * i & 0xff];
	}
	while (size--)
		state = state >> 8 ^ crc->tables[0][(state ^ *bytes++) & 0xff];
	return ~state;
}

#ifdef __x86_64__
#include <cpuid.h>
#include <nmmintrin.h>

/*
 * The instruction takes three cycles, but CPUs start one, two or three of them in each cycle.
 * So several pieces are summed side by side, each in a register of its own.
 */
#define STREAMS	8

static inline __attribute__((always_inline, target("sse4.2")))
void side_by_side(const uint8_t *pieces, size_t size, size_t streams, uint32_t *checks)
{
	uint64_t states[STREAMS];
	size_t at;

#pragma GCC unroll 8
	for (size_t i = 0; i < streams; i++)
		states[i] = UINT32_MAX;
	for (at = 0; at + WORD <= size; at += WORD) {
#pragma GCC unroll 8
		for (size_t i = 0; i < streams; i++)
			states[i] = _mm_crc32_u64(states[i], tally_load64(pieces + i * size + at));
	}
	for (; at < size; at++) {
#pragma GCC unroll 8
		for (size_t i = 0; i < streams; i++)
			states[i] = _mm_crc32_u8(states[i], pieces[i * size + at]);
	}
#pragma GCC unroll 8
	for (size_t i = 0; i < streams; i++)
		checks[i] = ~states[i];
}

static __attribute__((target("sse4.2")))
void by_instruction(const uint8_t *pieces, size_t size, size_t count, uint32_t *checks)
{
	size_t done = 0;

	for (; done + STREAMS <= count; done += STREAMS)
		side_by_side(pieces + done * size, size, STREAMS, checks + done);
	for (; done < count; done++)
		side_by_side(pieces + done * size, size, 1, checks + done);
}

/* GPUTALLY_SIMD=scalar rules out special instructions here as it does in the calc. */
static bool may_use_instruction(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(1, eax, ebx, ecx, edx);
	return (ecx & bit_SSE4_2) && strcmp(secure_getenv("GPUTALLY_SIMD") ?: "", "scalar") != 0;
}
#else
static void by_instruction(const uint8_t *pieces, size_t size, size_t count, uint32_t *checks)
{
}

static bool may_use_instruction(void)
{
	return false;
}
#endif

void tally_crc32c_init(struct crc32c *crc)
{
	crc->has_instruction = may_use_instruction();
	if (!crc->has_instruction)
		fill_tables(crc);
}

/* Stores a checksum in @checks for each of @count @pieces of @size bytes, which lie end to end. */
void tally_crc32c_each(const struct crc32c *crc, const void *pieces, size_t size, size_t count,
		       uint32_t *checks)
{
	if (crc->has_instruction)
		return by_instruction(pieces, size, count, checks);
	for (size_t i = 0; i < count; i++)
		checks[i] = by_tables(crc, (const uint8_t *)pieces + i * size, size);
}

uint32_t tally_crc32c(const struct crc32c *crc, const void *bytes, size_t size)
{
	uint32_t check = 0;

	tally_crc32c_each(crc, bytes, size, 1, &check);
	return check;
}
