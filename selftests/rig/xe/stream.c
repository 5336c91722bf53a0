// SPDX-License-Identifier: GPL-2.0
/* A stream's life, and what each step of it does to the OA unit. */
#include <drm/drm_drv.h>
#include <linux/anon_inodes.h>
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "regs.h"
#include "standin.h"

#define NOA_SETTLE_US	500

/* Wa_1508761755: on DG2, the EUs' signals are wrong while their clocks are gated. */
static void hold_eu_clocks(struct standin *xe, bool hold)
{
	if (xe->platform->generation != XE_HPG)
		return;
	reg_write(xe, ROW_CHICKEN,
		  MASKED(STALL_DOP_GATING_DISABLE, hold ? STALL_DOP_GATING_DISABLE : 0));
	reg_write(xe, ROW_CHICKEN2, MASKED(DISABLE_DOP_GATING, hold ? DISABLE_DOP_GATING : 0));
}

static u32 sqcnt1_bits(struct standin *xe)
{
	return SQCNT1_PMON_ENABLE | (is_at_least(xe, XE_HPG) ? SQCNT1_OABPC : 0);
}

static int program_unit(struct standin *xe, const struct config *config, int exponent)
{
	u32 debug = DISABLE_CLK_RATIO_REPORTS | INCLUDE_CLK_RATIO, timer = 0;
	int ret;

	if (is_at_least(xe, XE2))
		debug |= START_TRIGGER_SCOPE_CONTROL | DISABLE_START_TRG_COUNT_QUAL;
	if (exponent >= 0)
		timer = FIELD_PREP(TIMER_PERIOD, exponent) | TIMER_ENABLE | COUNTER_RESUME;

	hold_eu_clocks(xe, true);
	reg_write(xe, OAG_OA_DEBUG,
		  MASKED(debug | DISABLE_CTX_SWITCH_REPORTS | DISABLE_MMIO_TRG, debug));
	reg_write(xe, OAG_OAGLBCTXCTRL, timer);
	reg_change(xe, SQCNT1, 0, sqcnt1_bits(xe));
	ret = engine_load_registers(xe, config->writes, config->count);
	fsleep(NOA_SETTLE_US);
	return ret;
}

/* The timer, the other debug bits and the configuration stay as they are. */
static void unprogram_unit(struct standin *xe)
{
	hold_eu_clocks(xe, false);
	reg_write(xe, OAG_OA_DEBUG, MASKED(DISABLE_MMIO_TRG, DISABLE_MMIO_TRG));
	reg_change(xe, RPM_CONFIG1, GT_NOA_ENABLE, 0);
	reg_change(xe, SQCNT1, sqcnt1_bits(xe), 0);
}

static void enable(struct stream *stream)
{
	u32 format = FIELD_PREP(OA_COUNTER_SEL, 5);

	if (stream->enabled)
		return;
	if (is_at_least(stream->xe, XE2))
		format = FIELD_PREP(OA_COUNTER_SEL, 1) | OA_COUNTER_SIZE | OA_PES_DISAG_EN;

	reports_rewind(stream);
	reg_write(stream->xe, OAG_OACONTROL, format | OA_COUNTER_ENABLE);
	reports_start(stream);
	stream->enabled = true;
}

/* Leaves the unit alone unless this stream enabled it, whoever else has. */
static void disable(struct stream *stream)
{
	struct standin *xe = stream->xe;

	if (!stream->enabled)
		return;
	reg_write(xe, OAG_OACONTROL, 0);
	reg_wait(xe, OAG_OACONTROL, OA_COUNTER_ENABLE, 0);
	/* xe skips this on a Meteor Lake newer than 12.70, but the model asks for it on all. */
	if (!is_at_least(xe, XE2)) {
		reg_write(xe, OA_TLB_INV_CR, 1);
		reg_wait(xe, OA_TLB_INV_CR, 1, 0);
	}
	reports_stop(stream);
	stream->enabled = false;
}

static int tell_status(struct stream *stream, void __user *to)
{
	u32 bits = stream->status;
	struct drm_xe_oa_stream_status status = {
		.oa_status =
		(bits & OASTATUS_REPORT_LOST ? DRM_XE_OASTATUS_REPORT_LOST : 0) |
		(bits & OASTATUS_BUFFER_OVERFLOW ? DRM_XE_OASTATUS_BUFFER_OVERFLOW : 0) |
		(bits & OASTATUS_COUNTER_OVERFLOW ? DRM_XE_OASTATUS_COUNTER_OVERFLOW : 0) |
		(bits & OASTATUS_MMIO_TRG_Q_FULL ? DRM_XE_OASTATUS_MMIO_TRG_Q_FULL : 0),
	};

	return copy_to_user(to, &status, sizeof(status)) ? -EFAULT : 0;
}

static int tell_info(void __user *to)
{
	struct drm_xe_oa_stream_info info = { .oa_buf_size = OA_BUFFER_SIZE };

	return copy_to_user(to, &info, sizeof(info)) ? -EFAULT : 0;
}

static long stream_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct stream *stream = file->private_data;
	int ret = 0;

	mutex_lock(&stream->lock);
	switch (command) {
	case DRM_XE_OBSERVATION_IOCTL_ENABLE:
		enable(stream);
		break;
	case DRM_XE_OBSERVATION_IOCTL_DISABLE:
		disable(stream);
		break;
	case DRM_XE_OBSERVATION_IOCTL_STATUS:
		ret = tell_status(stream, (void __user *)argument);
		break;
	case DRM_XE_OBSERVATION_IOCTL_INFO:
		ret = tell_info((void __user *)argument);
		break;
	default:
		ret = -EINVAL;
	}
	mutex_unlock(&stream->lock);
	return ret;
}

static void stream_destroy(struct stream *stream)
{
	struct standin *xe = stream->xe;

	disable(stream);
	unprogram_unit(xe);
	buffer_destroy(xe, &stream->buffer);
	forcewake_put(xe);
	power_put(xe);
	kfree(stream);
}

static int stream_release(struct inode *inode, struct file *file)
{
	struct stream *stream = file->private_data;
	struct standin *xe = stream->xe;

	mutex_lock(&xe->oa_lock);
	stream_destroy(stream);
	WRITE_ONCE(xe->stream, NULL);
	mutex_unlock(&xe->oa_lock);
	drm_dev_put(&xe->drm);
	return 0;
}

static const struct file_operations stream_operations = {
	.owner = THIS_MODULE,
	.release = stream_release,
	.read = reports_read,
	.poll = reports_poll,
	.unlocked_ioctl = stream_ioctl,
};

/* Returns a stream that holds power, forcewake and a buffer. */
static struct stream *stream_allocate(struct standin *xe)
{
	struct stream *stream = kzalloc(sizeof(*stream), GFP_KERNEL);
	int ret;

	if (!stream)
		return ERR_PTR(-ENOMEM);
	stream->xe = xe;
	mutex_init(&stream->lock);
	reports_init(stream);

	power_get(xe);
	ret = forcewake_get(xe) ?: buffer_create(xe, &stream->buffer, OA_ADDRESS, OA_BUFFER_SIZE);
	if (ret) {
		forcewake_put(xe);
		power_put(xe);
		kfree(stream);
		return ERR_PTR(ret);
	}
	return stream;
}

/* Returns a descriptor, which is not close-on-exec: xe has no flag for that. */
int stream_create(struct standin *xe, const struct stream_request *request)
{
	const struct config *config = idr_find(&xe->configs, request->config_id);
	struct stream *stream;
	int ret;

	lockdep_assert_held(&xe->oa_lock);
	if (xe->stream)
		return -EBUSY;
	if (!config)
		return -EINVAL;
	stream = stream_allocate(xe);
	if (IS_ERR(stream))
		return PTR_ERR(stream);
	stream->periodic = request->exponent >= 0;

	ret = program_unit(xe, config, request->exponent);
	if (!ret && !request->disabled)
		enable(stream);
	if (!ret)
		ret = anon_inode_getfd("[xe_oa]", &stream_operations, stream, 0);
	if (ret < 0) {
		stream_destroy(stream);
		return ret;
	}
	WRITE_ONCE(xe->stream, stream);
	drm_dev_get(&xe->drm);
	return ret;
}
