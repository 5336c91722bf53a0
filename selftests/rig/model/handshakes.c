// SPDX-License-Identifier: MIT
/* Registers in which i915 asks for something and waits. Everything is done at once. */
#include "model.h"

#define PCODE_MAILBOX	0x138124
#define PCODE_DATA	0x138128

/* After a write, the register holds (value & keep) | (value & request) >> 1 | set. */
static const struct {
	uint32_t offset, keep, request, set;
} handshakes[] = {
	{ PCODE_MAILBOX },				/* done, no error */
	{ PCODE_DATA, .set = 1 },			/* its answer */
	{ 0x941c },					/* reset */
	{ 0xced8 }, { 0xcee4 },				/* the engines' TLB invalidation */
	{ 0x4260 }, { 0x4264 }, { 0x4268 }, { 0x426c }, { 0x4270 },
	{ 0x444e8 }, { 0x444f8 }, { 0x44328 },		/* interrupt causes: cleared */
	{ 0x44408 }, { 0x44418 }, { 0x44428 }, { 0x44448 }, { 0x44468 },
	{ 0x44008 }, { 0xc4008 }, { 0x64838 },
	{ 0x45404, 0xaaaaaaaa, 0xaaaaaaaa },		/* display power wells */
	{ 0x45008, ~BIT(30), BIT(31) },			/* display buffer power */
	{ 0x44fe8, ~BIT(30), BIT(31) },
	{ 0x46070, ~BIT(30), BIT(31) },			/* display PLL lock */
};

/* What a register holds once @value has been written to it. */
uint32_t handshakes_answer(uint32_t offset, uint32_t value)
{
	for (size_t i = 0; i < ARRAY_SIZE(handshakes); i++)
		if (handshakes[i].offset == offset)
			return (value & handshakes[i].keep) | (value & handshakes[i].request) >> 1 |
			       handshakes[i].set;
	return value;
}
