// SPDX-License-Identifier: GPL-2.0
/*
 * Register writes by the render engine, which is how xe loads a configuration.
 * xe hands a batch to the GuC. The model has none, so these go in a ring, and
 * through the execlist port. The context holds only what the model reads.
 */
#include <linux/iopoll.h>

#include "regs.h"
#include "standin.h"

#define MI_LOAD_REGISTER_IMM(count)	(0x22 << 23 | (2 * (count) - 1))
#define WRITES_PER_COMMAND		126
#define DESCRIPTOR_VALID		BIT(0)

struct context {
	u32 status_page[SZ_4K / sizeof(u32)];
	struct {
		u32 unused[4];
		/* Each value follows its register's offset, as in a load command. */
		struct register_write head, tail, start, control;
	} __aligned(SZ_4K) image;
	struct {
		u32 command;
		struct register_write writes[WRITES_PER_COMMAND];
	} __aligned(SZ_4K) ring;
};

int engine_init(struct standin *xe)
{
	return buffer_create(xe, &xe->engine, ENGINE_ADDRESS, sizeof(struct context));
}

static int run_command(struct standin *xe, const struct register_write *writes, u32 count)
{
	struct context *context = xe->engine.cpu;
	u32 tail = sizeof(context->ring.command) + count * sizeof(*writes), head;

	context->ring.command = MI_LOAD_REGISTER_IMM(count);
	memcpy(context->ring.writes, writes, count * sizeof(*writes));
	context->image.start.value = ENGINE_ADDRESS + offsetof(struct context, ring);
	context->image.head.value = 0;
	context->image.tail.value = tail;

	reg_write(xe, RING_HWS_PGA, ENGINE_ADDRESS);
	reg_write(xe, RING_EXECLIST_SQ_CONTENTS, ENGINE_ADDRESS | DESCRIPTOR_VALID);
	reg_write(xe, RING_EXECLIST_CONTROL, EL_CTRL_LOAD);
	return read_poll_timeout(READ_ONCE, head, head == tail, 10, USEC_PER_SEC, false,
				 context->image.head.value);
}

int engine_load_registers(struct standin *xe, const struct register_write *writes, u32 count)
{
	int ret = 0;
	u32 done;

	lockdep_assert_held(&xe->oa_lock);
	for (done = 0; done < count && !ret; done += WRITES_PER_COMMAND)
		ret = run_command(xe, writes + done, min_t(u32, count - done, WRITES_PER_COMMAND));
	return ret;
}
