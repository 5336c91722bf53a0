// SPDX-License-Identifier: GPL-2.0
/* The character device /dev/gputallyN, its ioctls and its sysfs attributes. */
#include <linux/idr.h>
#include <linux/module.h>

#include "core.h"

static DEFINE_IDA(gpu_indices);

static struct tally_gpu *node_to_gpu(struct miscdevice *node)
{
	return container_of(node, struct tally_gpu, node);
}

/* misc_deregister() waits for an open() in progress, so the GPU cannot be freed meanwhile. */
static int node_open(struct inode *inode, struct file *file)
{
	kref_get(&node_to_gpu(file->private_data)->ref);
	return nonseekable_open(inode, file);
}

static int node_release(struct inode *inode, struct file *file)
{
	tally_gpu_put(node_to_gpu(file->private_data));
	return 0;
}

static const struct tally_command node_commands[] = {
	TALLY_COMMAND(GET_INFO, struct gputally_info, out_topology, .run = tally_get_info,
		      .flags = GPUTALLY_INFO_UNIT(TALLY_MAX_UNITS - 1)),
	TALLY_COMMAND(GET_UNITS, struct gputally_get_units, pad, .run = tally_get_units),
	TALLY_COMMAND(STREAM_OPEN, struct gputally_stream_open, out_mode, .open = tally_stream_open,
		      .flags = GPUTALLY_OPEN_LEASE | GPUTALLY_OPEN_ATTACH | GPUTALLY_OPEN_FORCE |
			       GPUTALLY_OPEN_RESERVE | GPUTALLY_OPEN_BACKGROUND |
			       GPUTALLY_OPEN_NO_WAKE | GPUTALLY_OPEN_TRIGGERS),
	TALLY_COMMAND(HOLD, struct gputally_call, out_detail, .open = tally_hold_open,
		      .flags = GPUTALLY_HOLD_BACKGROUND | GPUTALLY_HOLD_NO_WAKE),
	{}
};

static long node_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct tally_ioctl ioctl = { .gpu = node_to_gpu(file->private_data) };

	return tally_ioctl_dispatch(node_commands, &ioctl, cmd, (void __user *)arg);
}

static const struct file_operations node_fops = {
	.owner = THIS_MODULE,
	.open = node_open,
	.release = node_release,
	.unlocked_ioctl = node_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

/* Only root can open the node. These attributes let any user list the GPUs and their metrics. */
static ssize_t chip_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", node_to_gpu(dev_get_drvdata(dev))->chip->name);
}
static DEVICE_ATTR_RO(chip);

static ssize_t family_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", node_to_gpu(dev_get_drvdata(dev))->chip->family);
}
static DEVICE_ATTR_RO(family);

static struct attribute *node_attrs[] = {
	&dev_attr_chip.attr,
	&dev_attr_family.attr,
	NULL
};
ATTRIBUTE_GROUPS(node);

/* Gives @gpu the lowest free N, and creates /dev/gputallyN. */
int tally_node_register(struct tally_gpu *gpu)
{
	int ret = ida_alloc(&gpu_indices, GFP_KERNEL);

	if (ret < 0)
		return ret;
	gpu->index = ret;
	snprintf(gpu->name, sizeof(gpu->name), "gputally%d", gpu->index);

	gpu->node = (struct miscdevice) {
		.minor = MISC_DYNAMIC_MINOR,
		.name = gpu->name,
		.fops = &node_fops,
		.parent = &gpu->pdev->dev,
		.groups = node_groups,
		.mode = 0600,
	};
	ret = misc_register(&gpu->node);
	if (ret)
		ida_free(&gpu_indices, gpu->index);
	return ret;
}

void tally_node_unregister(struct tally_gpu *gpu)
{
	misc_deregister(&gpu->node);
	ida_free(&gpu_indices, gpu->index);
}
