/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stand-in for the xe driver of Linux 6.12, for the device model only. It
 * shares no header with gputally, so that one wrong definition cannot pass on
 * both sides.
 */
#ifndef STANDIN_H
#define STANDIN_H

#include <drm/drm_device.h>
#include <linux/hrtimer.h>
#include <linux/idr.h>
#include <linux/io.h>
#include <linux/scatterlist.h>
#include <linux/sizes.h>
#include <xe_drm.h>

/* Graphics versions, times 100 */
#define XE_LP		1200
#define XE_HPG		1255
#define XE_LPG		1270
#define XE2		2000

#define OA_BUFFER_SIZE	SZ_16M

/* Places in the GGTT. xe aligns the OA buffer to a page only, so nobody may count on more. */
#define ENGINE_ADDRESS	0x0800000
#define OA_ADDRESS	0x1235000

struct platform {
	unsigned int generation;	/* XE_LP to XE2 */
	bool discrete;
	u8 dma_bits;
	u8 pat_index;			/* of write-back memory, in a GGTT entry */
};

/* What the fuses said at probe. The masks have the sizes in which xe reports them. */
struct gt_info {
	u32 gmd_id;
	u32 reference_hz, oa_hz;
	u32 rp0_mhz, rpn_mhz;
	u64 geometry_dss[2], compute_dss[2];
	u64 l3_banks, eus;
};

/* System memory, pinned and bound in the GGTT. */
struct buffer {
	u32 address;
	unsigned int page_count;
	struct page **pages;
	struct sg_table table;
	void *cpu;
};

struct standin {
	struct drm_device drm;
	const struct platform *platform;
	void __iomem *bar;
	struct gt_info gt;
	dma_addr_t scratch;
	struct buffer engine;
	struct kobject *tile_folder, *gt_folder;

	struct mutex forcewake_lock;	/* for forcewake_users */
	unsigned int forcewake_users;

	struct mutex oa_lock;		/* for configs, stream and the use of engine */
	struct idr configs;
	struct stream *stream;
};

struct register_write {
	u32 offset, value;
};

struct config {
	char uuid[sizeof_field(struct drm_xe_oa_config, uuid)];
	u32 count;
	struct register_write writes[];
};

struct stream_request {
	u32 config_id;
	int exponent;			/* negative for no timer */
	bool disabled;
};

struct stream {
	struct standin *xe;
	struct buffer buffer;
	u32 report_size, ring_size;
	bool periodic;

	struct mutex lock;		/* for enabled and status; one read() at a time */
	bool enabled;
	u32 status;			/* the register, as the last read() found it */

	spinlock_t pointer_lock;	/* for head and tail, which are offsets in buffer */
	u32 head, tail;
	struct hrtimer timer;
	wait_queue_head_t readers;
	bool readable;
};

static inline bool is_at_least(const struct standin *xe, unsigned int generation)
{
	return xe->platform->generation >= generation;
}

/* From Meteor Lake on, video has a GT and an OA unit of its own. */
static inline unsigned int gt_count(const struct standin *xe)
{
	return is_at_least(xe, XE_LPG) ? 2 : 1;
}

static inline u32 reg_read(struct standin *xe, u32 offset)
{
	int i;

	/* Wa_15015404425, on Lunar Lake */
	for (i = 0; i < 4 && xe->platform->generation == XE2 && !xe->platform->discrete; i++)
		writel(0, xe->bar + 0x130030);
	return readl(xe->bar + offset);
}

static inline void reg_write(struct standin *xe, u32 offset, u32 value)
{
	writel(value, xe->bar + offset);
}

/* Returns the old value. */
static inline u32 reg_change(struct standin *xe, u32 offset, u32 clear, u32 set)
{
	u32 old = reg_read(xe, offset);

	reg_write(xe, offset, (old & ~clear) | set);
	return old;
}

/* device.c */
void power_get(struct standin *xe);
void power_put(struct standin *xe);

/* gt.c */
int reg_wait(struct standin *xe, u32 offset, u32 mask, u32 wanted);
int forcewake_get(struct standin *xe);
void forcewake_put(struct standin *xe);
int gt_init(struct standin *xe);

/* memory.c */
int buffer_create(struct standin *xe, struct buffer *buffer, u32 address, size_t size);
void buffer_destroy(struct standin *xe, struct buffer *buffer);

/* engine.c */
int engine_init(struct standin *xe);
int engine_load_registers(struct standin *xe, const struct register_write *writes, u32 count);

/* query.c */
int query_answer(struct standin *xe, struct drm_xe_device_query *query);

/* config.c */
int config_add(struct standin *xe, const void __user *argument);
int config_remove(struct standin *xe, const u64 __user *argument);
void config_remove_all(struct standin *xe);

/* open.c */
int open_stream(struct standin *xe, u64 first_extension);

/* stream.c */
int stream_create(struct standin *xe, const struct stream_request *request);

/* reports.c */
void reports_init(struct stream *stream);
void reports_rewind(struct stream *stream);
void reports_start(struct stream *stream);
void reports_stop(struct stream *stream);
ssize_t reports_read(struct file *file, char __user *to, size_t size, loff_t *position);
__poll_t reports_poll(struct file *file, struct poll_table_struct *table);

#endif
