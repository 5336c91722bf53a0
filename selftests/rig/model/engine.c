// SPDX-License-Identifier: MIT
/*
 * The render and copy engines, as far as i915's own requests need them:
 * execlists, ring commands, GGTT batches and interrupts. Work takes no time.
 */
#include "model.h"

#define MASTER_IRQ	0x190010
#define BANK0_PENDING	0x190018
#define BANK0_IDENTITY	0x190060
#define BANK0_SELECTOR	0x190070
#define USER_INTERRUPT	BIT(0)
#define CONTEXT_SWITCH	BIT(8)

/* From an engine's base */
#define STATUS_PAGE	0x080
#define RESET_CONTROL	0x0d0
#define STATUS_POINTER	0x3a0
#define SUBMIT_QUEUE	0x510
#define SUBMIT_CONTROL	0x550

#define STATUS_ENTRIES	12
#define NO_CONTEXT	0x7ff
#define MAX_COMMANDS	100000

static const struct {
	uint32_t base, interrupt_bit, class;
} engines[ENGINES] = { { 0x2000, BIT(0), 0 }, { 0x22000, BIT(15), 3 } };

static uint32_t *dword(struct gpu *gpu, uint32_t address)
{
	return ggtt_dma(gpu, address, sizeof(uint32_t));
}

static uint32_t command_dwords(uint32_t header)
{
	uint32_t opcode = header >> 23;

	if (opcode < 0x10 || header >> 27 == 0x0d)
		return 1;
	return (header & (opcode == 0x26 ? 0x3f : 0xff)) + 2;
}

/* Executes the command at @at. Returns the address of a batch to jump to, or 0. */
static uint32_t execute(struct gpu *gpu, struct engine *engine, uint32_t at)
{
	uint32_t header = *dword(gpu, at), length = command_dwords(header), word[256 + 2] = {};

	for (uint32_t i = 1; i < length; i++)
		word[i] = *dword(gpu, at + 4 * i);

	switch (header >> 23) {
	case 0x02:	/* MI_USER_INTERRUPT */
		engine->events |= USER_INTERRUPT;
		break;
	case 0x20:	/* MI_STORE_DATA_IMM */
		if (header & BIT(22))
			*dword(gpu, word[1]) = word[3];
		break;
	case 0x22:	/* MI_LOAD_REGISTER_IMM */
		for (uint32_t i = 1; i < length; i += 2)
			if (oa_owns(gpu, word[i]))
				oa_write(gpu, word[i], word[i + 1], false);
		break;
	case 0x26:	/* MI_FLUSH_DW, with a store that is not to the context's scratch space */
		if ((header & (BIT(14) | BIT(21))) == BIT(14))
			*dword(gpu, word[1] & ~7U) = word[3];
		break;
	case 0x31:	/* MI_BATCH_BUFFER_START; a predicated one is i915's delay loop */
		if (header & BIT(8))
			violation(gpu, "a batch outside the GGTT, which is not modelled");
		return header & (BIT(8) | BIT(15)) ? 0 : word[1];
	case 0xf4:	/* PIPE_CONTROL, likewise */
		if ((word[1] & (BIT(14) | BIT(21))) == BIT(14))
			*dword(gpu, word[2]) = word[4];
		break;
	}
	return 0;
}

static void run_batch(struct gpu *gpu, struct engine *engine, uint32_t at)
{
	for (int count = 0; count < MAX_COMMANDS; count++) {
		uint32_t header = *dword(gpu, at);

		if (header >> 23 == 0x0a)	/* MI_BATCH_BUFFER_END */
			return;
		at = execute(gpu, engine, at) ?: at + 4 * command_dwords(header);
	}
	violation(gpu, "a batch that does not end");
}

static void run_context(struct gpu *gpu, struct engine *engine, uint32_t descriptor)
{
	uint32_t *image = ggtt_dma(gpu, (descriptor & ~0xfffU) + 0x1000, 12 * sizeof(uint32_t));
	uint32_t size = (image[11] & 0x1ff000) + 0x1000, start = image[9];
	uint32_t head = image[5] & (size - 4), tail = image[7] & (size - 4);

	for (int count = 0; head != tail && count < MAX_COMMANDS; count++) {
		uint32_t batch = execute(gpu, engine, start + head);

		if (batch)
			run_batch(gpu, engine, batch);
		head = (head + 4 * command_dwords(*dword(gpu, start + head))) % size;
	}
	image[5] = head;
}

static void post_status(struct gpu *gpu, int index, uint32_t incoming, uint32_t outgoing)
{
	uint32_t page = REG(gpu, engines[index].base + STATUS_PAGE);
	struct engine *engine = &gpu->engine[index];

	engine->status_index = (engine->status_index + 1) % STATUS_ENTRIES;
	*dword(gpu, page + 0x40 + 8 * engine->status_index) = incoming << 15 |
							      (outgoing == NO_CONTEXT);
	*dword(gpu, page + 0x44 + 8 * engine->status_index) = outgoing << 15;
	__atomic_store_n(dword(gpu, page + 4 * 0x2f), engine->status_index, __ATOMIC_RELEASE);
	engine->events |= CONTEXT_SWITCH;
}

static void submit(struct gpu *gpu, int index)
{
	const uint32_t *queue = &REG(gpu, engines[index].base + SUBMIT_QUEUE);
	uint32_t previous = NO_CONTEXT;

	for (int port = 0; port < 2 && queue[0]; port++, queue += 2) {
		uint32_t id = queue[1] >> 5 & NO_CONTEXT;

		post_status(gpu, index, id, previous);
		run_context(gpu, &gpu->engine[index], queue[0]);
		previous = id;
	}
	post_status(gpu, index, NO_CONTEXT, previous);
}

static void refresh_interrupts(struct gpu *gpu, bool may_raise)
{
	uint32_t pending = 0;

	for (int i = 0; i < ENGINES; i++)
		if (gpu->engine[i].events)
			pending |= engines[i].interrupt_bit;
	REG(gpu, BANK0_PENDING) = pending;
	REG(gpu, MASTER_IRQ) = (REG(gpu, MASTER_IRQ) & BIT(31)) | !!pending;
	if (may_raise && pending && (REG(gpu, MASTER_IRQ) & BIT(31)))
		pci_interrupt(gpu);
}

void engine_write(struct gpu *gpu, uint32_t offset, uint32_t value)
{
	bool may_raise = offset == MASTER_IRQ;

	for (int i = 0; i < ENGINES; i++) {
		struct engine *engine = &gpu->engine[i];

		if (offset == engines[i].base + SUBMIT_CONTROL) {
			submit(gpu, i);
			may_raise = true;
		} else if (offset == engines[i].base + STATUS_POINTER) {
			engine->status_index = STATUS_ENTRIES - 1;
		} else if (offset == engines[i].base + RESET_CONTROL) {
			REG(gpu, offset) = value & 1 ? 3 : 0;
		} else if (offset == BANK0_SELECTOR && value == engines[i].interrupt_bit) {
			REG(gpu, BANK0_IDENTITY) = BIT(31) | engines[i].class << 16 |
						   engine->events;
			engine->events = 0;
		}
	}
	refresh_interrupts(gpu, may_raise);
}
