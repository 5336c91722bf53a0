// SPDX-License-Identifier: GPL-2.0
/* The request to open a stream: its chain of properties, checked in xe's order. */
#include <linux/bitfield.h>
#include <linux/capability.h>
#include <linux/uaccess.h>

#include "standin.h"

#define LONGEST_CHAIN		16
#define LARGEST_EXPONENT	31
#define LAST_PROPERTY		DRM_XE_OA_PROPERTY_SYNCS
#define PROPERTY(name)		DRM_XE_OA_PROPERTY_##name

struct properties {
	u64 value[LAST_PROPERTY + 1];
	unsigned long given;
};

/* The model writes one format on each part: 256 bytes, or PEC64u64. xe ignores the upper half. */
static bool is_modelled_format(struct standin *xe, u32 format)
{
	bool pec = is_at_least(xe, XE2);
	u32 type = pec ? DRM_XE_OA_FMT_TYPE_PEC : DRM_XE_OA_FMT_TYPE_OAG;

	return format == (FIELD_PREP(DRM_XE_OA_FORMAT_MASK_FMT_TYPE, type) |
			  FIELD_PREP(DRM_XE_OA_FORMAT_MASK_COUNTER_SEL, pec ? 1 : 5) |
			  FIELD_PREP(DRM_XE_OA_FORMAT_MASK_COUNTER_SIZE, pec ? 1 : 0));
}

static bool is_valid(struct standin *xe, const struct drm_xe_ext_set_property *link)
{
	if (link->base.name != DRM_XE_OA_EXTENSION_SET_PROPERTY || link->base.pad || link->pad)
		return false;

	switch (link->property) {
	case PROPERTY(OA_UNIT_ID):
		return link->value < gt_count(xe);
	case PROPERTY(OA_FORMAT):
		return is_modelled_format(xe, link->value);
	case PROPERTY(OA_PERIOD_EXPONENT):
		return link->value <= LARGEST_EXPONENT;
	default:
		return link->property && link->property <= LAST_PROPERTY;
	}
}

static int read_chain(struct standin *xe, u64 next, struct properties *properties)
{
	struct drm_xe_ext_set_property link;
	unsigned int length;

	for (length = 0; length < LONGEST_CHAIN; length++) {
		if (copy_from_user(&link, u64_to_user_ptr(next), sizeof(link)))
			return -EFAULT;
		if (!is_valid(xe, &link))
			return -EINVAL;
		properties->value[link.property] = link.value;
		properties->given |= BIT(link.property);

		next = link.base.next_extension;
		if (!next)
			return 0;
	}
	return -E2BIG;
}

static int check_properties(const struct properties *properties)
{
	const u64 *value = properties->value;

	/* There are no exec queues, and preemption can be turned off only for one. */
	if ((int)value[PROPERTY(EXEC_QUEUE_ID)] > 0)
		return -ENOENT;
	if (value[PROPERTY(NO_PREEMPT)])
		return -EINVAL;
	if (!perfmon_capable())
		return -EACCES;
	/* Any unit but the first has no engine. */
	if (!value[PROPERTY(SAMPLE_OA)] || value[PROPERTY(OA_UNIT_ID)] ||
	    !value[PROPERTY(OA_FORMAT)])
		return -EINVAL;
	if (value[PROPERTY(NUM_SYNCS)])
		return value[PROPERTY(SYNCS)] ? -EOPNOTSUPP : -EINVAL;
	return 0;
}

int open_stream(struct standin *xe, u64 first_extension)
{
	struct stream_request request = { .exponent = -1 };
	struct properties properties = {};
	int ret = read_chain(xe, first_extension, &properties) ?: check_properties(&properties);

	if (ret)
		return ret;
	request.config_id = properties.value[PROPERTY(OA_METRIC_SET)];
	request.disabled = properties.value[PROPERTY(OA_DISABLED)];
	if (properties.given & BIT(PROPERTY(OA_PERIOD_EXPONENT)))
		request.exponent = properties.value[PROPERTY(OA_PERIOD_EXPONENT)];

	mutex_lock(&xe->oa_lock);
	ret = stream_create(xe, &request);
	mutex_unlock(&xe->oa_lock);
	return ret;
}
