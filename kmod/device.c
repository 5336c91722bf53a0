// SPDX-License-Identifier: GPL-2.0
/* /dev/gputallyN, and what can be told about a GPU without touching it. */
#include <linux/idr.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core.h"

static DEFINE_IDA(gpu_indices);

static struct tally_gpu *node_to_gpu(struct miscdevice *node)
{
	return container_of(node, struct tally_gpu, node);
}

int tally_gpu_check_settled(struct tally_gpu *gpu, struct gputally_call *call)
{
	lockdep_assert_held(&gpu->lock);
	if (gpu->removed)
		return -ENODEV;
	if (gpu->rebinding || gpu->going_down)
		return tally_refuse(call, GPUTALLY_REFUSED_TRANSITION, 0);
	return 0;
}

int tally_gpu_get_info(struct tally_gpu *gpu, struct gputally_info *info)
{
	struct tally_capture *capture;
	enum gputally_refusal ignored;

	*info = (struct gputally_info) {
		.size = info->size,
		.out_abi_version = GPUTALLY_ABI_VERSION,
		.out_known_size = sizeof(*info),
		.out_vendor_id = gpu->pdev->vendor,
		.out_device_id = gpu->pdev->device,
		.out_revision = gpu->pdev->revision,
		.out_max_entries = TALLY_MAX_ENTRIES,
		.out_max_readers = TALLY_MAX_READERS,
		.out_min_ring_size = TALLY_RING_MIN_SIZE,
		.out_max_ring_size = TALLY_RING_MAX_SIZE,
	};
	strscpy(info->out_pci_address, pci_name(gpu->pdev), GPUTALLY_NAME_SIZE);
	strscpy(info->out_chip, gpu->chip->name, GPUTALLY_NAME_SIZE);
	strscpy(info->out_family, gpu->chip->family, GPUTALLY_NAME_SIZE);

	mutex_lock(&gpu->lock);
	memcpy(info->out_driver, gpu->driver, GPUTALLY_NAME_SIZE);
	info->out_modes = gpu->removed ? 0 : gpu->backend->modes(gpu->chip, gpu->driver, &ignored);
	info->out_topology = gpu->facts.topology;
	info->out_l3_bank_mask = gpu->facts.l3_bank_mask;
	info->out_amd_topology = gpu->facts.amd_topology;
	capture = tally_capture_current(gpu);
	if (capture) {
		mutex_lock(&capture->lock);
		info->out_readers = capture->readers;
		info->out_owner_pid = tally_capture_owner(capture);
		info->out_mode = capture->claim.mode;
		info->out_period_ns = capture->config.period_ns;
		memcpy(info->out_label, capture->config.label, GPUTALLY_LABEL_SIZE);
		mutex_unlock(&capture->lock);
	}
	mutex_unlock(&gpu->lock);
	return 0;
}

int tally_gpu_get_units(struct tally_gpu *gpu, struct gputally_get_units *request)
{
	u32 known = min_t(u32, request->unit_size, sizeof(struct gputally_unit));
	void __user *to = u64_to_user_ptr(request->units);
	struct gputally_unit unit;
	u32 i;

	if (request->pad)
		return tally_refuse_field(request, pad);
	if (request->unit_size < offsetofend(struct gputally_unit, max_period_ns) ||
	    request->unit_size > PAGE_SIZE)
		return tally_refuse_field(request, unit_size);

	for (i = 0; gpu->backend->get_unit(gpu->chip, i, &unit); i++, to += request->unit_size)
		if (i < request->capacity && (copy_to_user(to, &unit, known) ||
					      clear_user(to + known, request->unit_size - known)))
			return -EFAULT;
	request->out_count = i;
	return 0;
}

static void gpu_free(struct kref *ref)
{
	struct tally_gpu *gpu = container_of(ref, struct tally_gpu, ref);

	pci_dev_put(gpu->pdev);
	mutex_destroy(&gpu->lock);
	kfree(gpu);
}

void tally_gpu_put(struct tally_gpu *gpu)
{
	kref_put(&gpu->ref, gpu_free);
}

/* misc_deregister() waits for this, so the GPU cannot be freed under it. */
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

static long node_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	return tally_ioctl(node_to_gpu(file->private_data), NULL, cmd, (void __user *)arg);
}

static const struct file_operations node_fops = {
	.owner = THIS_MODULE,
	.open = node_open,
	.release = node_release,
	.unlocked_ioctl = node_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

/* The node is root's alone; these let anyone list GPUs and their metrics. */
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

/* The caller keeps the device's driver from changing. */
struct tally_gpu *tally_gpu_create(struct pci_dev *pdev, const struct tally_backend *backend,
				   const struct tally_chip *chip, bool going_down)
{
	struct tally_gpu *gpu = kzalloc(sizeof(*gpu), GFP_KERNEL);
	int ret;

	if (!gpu)
		return ERR_PTR(-ENOMEM);

	kref_init(&gpu->ref);
	mutex_init(&gpu->lock);
	init_waitqueue_head(&gpu->holds_gone);
	gpu->pdev = pci_dev_get(pdev);
	gpu->backend = backend;
	gpu->chip = chip;
	gpu->going_down = going_down;
	if (pdev->dev.driver)
		strscpy(gpu->driver, pdev->dev.driver->name, sizeof(gpu->driver));

	ret = ida_alloc(&gpu_indices, GFP_KERNEL);
	if (ret < 0)
		goto err_put;
	gpu->index = ret;
	snprintf(gpu->name, sizeof(gpu->name), "gputally%d", gpu->index);

	gpu->node = (struct miscdevice) {
		.minor = MISC_DYNAMIC_MINOR,
		.name = gpu->name,
		.fops = &node_fops,
		.parent = &pdev->dev,
		.groups = node_groups,
		.mode = 0600,
	};
	ret = misc_register(&gpu->node);
	if (ret)
		goto err_index;
	return gpu;

err_index:
	ida_free(&gpu_indices, gpu->index);
err_put:
	tally_gpu_put(gpu);
	return ERR_PTR(ret);
}

void tally_gpu_destroy(struct tally_gpu *gpu)
{
	misc_deregister(&gpu->node);
	ida_free(&gpu_indices, gpu->index);
	tally_gpu_put(gpu);
}
