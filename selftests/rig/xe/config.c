// SPDX-License-Identifier: GPL-2.0
/* Configurations: lists of register writes, each with a UUID and an id. */
#include <linux/capability.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/uuid.h>

#include "standin.h"

static const struct {
	u32 first, last;
	unsigned int oldest, newest;
} allowed[] = {
	/* Flexible EU counters */
	{ 0xe458, 0xe458, XE_LP, XE2 },
	{ 0xe45c, 0xe45c, XE_LP, XE2 },
	{ 0xe558, 0xe558, XE_LP, XE2 },
	{ 0xe55c, 0xe55c, XE_LP, XE2 },
	{ 0xe658, 0xe658, XE_LP, XE2 },
	{ 0xe65c, 0xe65c, XE_LP, XE2 },
	{ 0xe758, 0xe758, XE_LP, XE2 },
	/* Boolean counters. xe takes those of DG2 and Meteor Lake on any part. */
	{ 0x2b2c, 0x2b2c, XE_LP, XE2 },
	{ 0xd900, 0xd97c, XE_LP, XE2 },
	{ 0xdc00, 0xdc48, XE_LP, XE2 },
	{ 0xdd00, 0xdd48, XE_LP, XE2 },
	{ 0x393000, 0x39307c, XE_LP, XE2 },
	{ 0x393200, 0x39323c, XE_LP, XE2 },
	{ 0x394200, 0x39423c, XE2, XE2 },
	{ 0x394a00, 0x394a3c, XE2, XE2 },
	/* The mux */
	{ 0xd00, 0xd04, XE_LP, XE_LPG },
	{ 0xd0c, 0xd2c, XE_LP, XE_LPG },
	{ 0x20cc, 0x20cc, XE_LP, XE_HPG },
	{ 0x9840, 0x9840, XE_LP, XE_LPG },
	{ 0x9884, 0x9888, XE_LP, XE_LPG },
	{ 0x38d100, 0x38d114, XE_LPG, XE_LPG },
	{ 0x5194, 0x5194, XE2, XE2 },
	{ 0x8704, 0x8704, XE2, XE2 },
	{ 0xb1bc, 0xb1bc, XE2, XE2 },
	{ 0xd0e0, 0xd0f4, XE2, XE2 },
	{ 0xe18c, 0xe18c, XE2, XE2 },
	{ 0xe590, 0xe590, XE2, XE2 },
	{ 0x13000, 0x137fc, XE2, XE2 },
};

static bool is_allowed(struct standin *xe, u32 offset)
{
	unsigned int generation = xe->platform->generation, i;

	for (i = 0; i < ARRAY_SIZE(allowed); i++)
		if (offset >= allowed[i].first && offset <= allowed[i].last &&
		    generation >= allowed[i].oldest && generation <= allowed[i].newest)
			return true;
	return false;
}

static int copy_writes(struct standin *xe, struct config *config,
		       const struct register_write __user *from)
{
	u32 i;

	for (i = 0; i < config->count; i++) {
		if (copy_from_user(&config->writes[i], from + i, sizeof(*from)))
			return -EFAULT;
		if (!is_allowed(xe, config->writes[i].offset))
			return -EINVAL;
	}
	return 0;
}

static bool is_taken(struct standin *xe, const char *uuid)
{
	struct config *config;
	int id;

	idr_for_each_entry(&xe->configs, config, id)
		if (!memcmp(config->uuid, uuid, sizeof(config->uuid)))
			return true;
	return false;
}

static int give_id(struct standin *xe, struct config *config)
{
	int id = -EADDRINUSE;

	mutex_lock(&xe->oa_lock);
	if (!is_taken(xe, config->uuid))
		id = idr_alloc(&xe->configs, config, 1, 0, GFP_KERNEL);
	mutex_unlock(&xe->oa_lock);
	return id;
}

/* Returns the id. A configuration belongs to the GPU, and outlives the file that added it. */
int config_add(struct standin *xe, const void __user *argument)
{
	struct drm_xe_oa_config request;
	struct config *config;
	int ret;

	if (!perfmon_capable())
		return -EACCES;
	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	if (request.extensions || !request.regs_ptr || !request.n_regs ||
	    !uuid_is_valid(request.uuid))
		return -EINVAL;

	config = kmalloc(struct_size(config, writes, request.n_regs), GFP_KERNEL | __GFP_NOWARN);
	if (!config)
		return -ENOMEM;
	memcpy(config->uuid, request.uuid, sizeof(config->uuid));
	config->count = request.n_regs;

	ret = copy_writes(xe, config, u64_to_user_ptr(request.regs_ptr)) ?: give_id(xe, config);
	if (ret < 0)
		kfree(config);
	return ret;
}

/* A stream needs its configuration only while it is being opened. */
int config_remove(struct standin *xe, const u64 __user *argument)
{
	struct config *config;
	u64 id;

	if (!perfmon_capable())
		return -EACCES;
	if (copy_from_user(&id, argument, sizeof(id)))
		return -EFAULT;

	mutex_lock(&xe->oa_lock);
	config = idr_remove(&xe->configs, id);
	mutex_unlock(&xe->oa_lock);
	if (!config)
		return -ENOENT;
	kfree(config);
	return 0;
}

void config_remove_all(struct standin *xe)
{
	struct config *config;
	int id;

	idr_for_each_entry(&xe->configs, config, id)
		kfree(config);
	idr_destroy(&xe->configs);
}
