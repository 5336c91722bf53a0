// SPDX-License-Identifier: MIT
/* Registers in which a driver asks for something and waits. Everything is done at once. */
#include "model.h"

#define STEERING_SEMAPHORE	0xfd0

/* These hold the same after any write. */
static const struct register_value constants[] = {
	{ 0x138124 }, { 0x138128, 1 },	/* the pcode mailbox: done, no error, and its answer */
	{ 0xc6008 },			/* the chipset's sideband */
	{ 0x941c }, { 0x38941c },	/* reset */
	/* The engines' TLB invalidation */
	{ 0x4260 }, { 0x4264 }, { 0x4268 }, { 0x426c }, { 0x4270 },
	{ 0xced8 }, { 0xcedc }, { 0xcee0 }, { 0xcee4 }, { 0xcf04 },
	/* Causes of interrupts that the model never raises */
	{ 0x44008 }, { 0x44040 }, { 0x44328 }, { 0x44408 }, { 0x44418 }, { 0x44428 }, { 0x44448 },
	{ 0x44468 }, { 0x444e8 }, { 0x444f8 }, { 0x64838 }, { 0xc4008 }, { 0xc4040 },
};

/* In these, all of the display's, each bit of @answers follows a request bit. */
static const struct {
	uint32_t offset, answers;
	int distance;	/* from the request up to the answer */
	bool inverted;
} followers[] = {
	{ 0x45404, 0x55555555, -1 },				/* power wells */
	{ 0x45008, BIT(30), -1 }, { 0x44fe8, BIT(30), -1 },	/* buffer power */
	{ 0x46070, BIT(30), -1 },				/* PLL lock */
	{ 0x130040, BIT(30), -1, true },			/* Haswell's PLL lock */
	{ 0x130040, BIT(19), -2 },				/* and its other clock */
	{ 0xc2004, BIT(13), 1 },				/* reset of the FDI link */
};

/* What a register holds once @value has been written to it. */
uint32_t handshakes_answer(const struct gpu *gpu, uint32_t offset, uint32_t value)
{
	/* From Meteor Lake on, each GT has one. It is always free. */
	if (offset % MEDIA_GT_BASE == STEERING_SEMAPHORE && has_quirk(gpu, HAS_MEDIA_GT))
		return 1;

	for (size_t i = 0; i < ARRAY_SIZE(constants); i++)
		if (constants[i].offset == offset)
			return constants[i].value;

	for (size_t i = 0; i < ARRAY_SIZE(followers); i++) {
		uint32_t requests = followers[i].inverted ? ~value : value;
		uint32_t answers = followers[i].answers;
		int distance = followers[i].distance;

		requests = distance < 0 ? requests >> -distance : requests << distance;
		if (followers[i].offset == offset)
			value = (value & ~answers) | (requests & answers);
	}
	return value;
}
