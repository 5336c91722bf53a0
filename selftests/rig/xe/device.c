// SPDX-License-Identifier: GPL-2.0
/* The PCI and DRM driver: binding, power, sysfs, and the way in for ioctls. */
#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_gem.h>
#include <drm/drm_ioctl.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/pm_runtime.h>

#include "standin.h"

#define AUTOSUSPEND_MS	1000

static struct standin *to_standin(struct drm_device *drm)
{
	return container_of(drm, struct standin, drm);
}

void power_get(struct standin *xe)
{
	pm_runtime_get_sync(xe->drm.dev);
}

void power_put(struct standin *xe)
{
	pm_runtime_mark_last_busy(xe->drm.dev);
	pm_runtime_put_autosuspend(xe->drm.dev);
}

static int observe(struct standin *xe, const struct drm_xe_observation_param *request)
{
	if (request->extensions || request->observation_type != DRM_XE_OBSERVATION_TYPE_OA)
		return -EINVAL;

	switch (request->observation_op) {
	case DRM_XE_OBSERVATION_OP_STREAM_OPEN:
		return open_stream(xe, request->param);
	case DRM_XE_OBSERVATION_OP_ADD_CONFIG:
		return config_add(xe, u64_to_user_ptr(request->param));
	case DRM_XE_OBSERVATION_OP_REMOVE_CONFIG:
		return config_remove(xe, u64_to_user_ptr(request->param));
	default:
		return -EINVAL;
	}
}

/* Every ioctl wakes the GPU, as in xe, and holds off an unbind. */
static int run_ioctl(struct drm_device *drm, unsigned int number, void *argument)
{
	struct standin *xe = to_standin(drm);
	int section, ret;

	if (!drm_dev_enter(drm, &section))
		return -ENODEV;
	power_get(xe);
	ret = number == DRM_XE_DEVICE_QUERY ? query_answer(xe, argument) : observe(xe, argument);
	power_put(xe);
	drm_dev_exit(section);
	return ret;
}

static int query_ioctl(struct drm_device *drm, void *argument, struct drm_file *file)
{
	return run_ioctl(drm, DRM_XE_DEVICE_QUERY, argument);
}

static int observation_ioctl(struct drm_device *drm, void *argument, struct drm_file *file)
{
	return run_ioctl(drm, DRM_XE_OBSERVATION, argument);
}

/* Not at unbind, so that a stream left open gives a warning and no crash. */
static void release_device(struct drm_device *drm)
{
	struct standin *xe = to_standin(drm);

	config_remove_all(xe);
	if (xe->bar)
		iounmap(xe->bar);
}

static const struct drm_ioctl_desc ioctls[] = {
	DRM_IOCTL_DEF_DRV(XE_DEVICE_QUERY, query_ioctl, DRM_RENDER_ALLOW),
	DRM_IOCTL_DEF_DRV(XE_OBSERVATION, observation_ioctl, DRM_RENDER_ALLOW),
};

DEFINE_DRM_GEM_FOPS(node_operations);

static const struct drm_driver drm_driver = {
	.driver_features = DRIVER_GEM | DRIVER_RENDER,
	.release = release_device,
	.ioctls = ioctls,
	.num_ioctls = ARRAY_SIZE(ioctls),
	.fops = &node_operations,
	.name = "xe",
	.desc = "gputally's stand-in for xe",
	.date = "0",
	.major = 1,
	.minor = 1,
};

static const struct gt_info *folder_to_gt(struct kobject *gt_folder)
{
	struct standin *xe = dev_get_drvdata(kobj_to_dev(gt_folder->parent->parent));

	return &xe->gt;
}

static ssize_t show_highest(struct kobject *folder, struct kobj_attribute *file, char *text)
{
	return sysfs_emit(text, "%u\n", folder_to_gt(folder)->rp0_mhz);
}

static ssize_t show_lowest(struct kobject *folder, struct kobj_attribute *file, char *text)
{
	return sysfs_emit(text, "%u\n", folder_to_gt(folder)->rpn_mhz);
}

static struct kobj_attribute rp0_freq = __ATTR(rp0_freq, 0444, show_highest, NULL);
static struct kobj_attribute max_freq = __ATTR(max_freq, 0444, show_highest, NULL);
static struct kobj_attribute rpn_freq = __ATTR(rpn_freq, 0444, show_lowest, NULL);
static struct kobj_attribute min_freq = __ATTR(min_freq, 0444, show_lowest, NULL);

static struct attribute *frequency_files[] = {
	&rp0_freq.attr, &max_freq.attr, &rpn_freq.attr, &min_freq.attr, NULL
};

static const struct attribute_group frequency_folder = {
	.name = "freq0",
	.attrs = frequency_files,
};

static int add_folders(struct standin *xe)
{
	xe->tile_folder = kobject_create_and_add("tile0", &xe->drm.dev->kobj);
	if (xe->tile_folder)
		xe->gt_folder = kobject_create_and_add("gt0", xe->tile_folder);
	return xe->gt_folder ? sysfs_create_group(xe->gt_folder, &frequency_folder) : -ENOMEM;
}

static void remove_folders(struct standin *xe)
{
	kobject_put(xe->gt_folder);
	kobject_put(xe->tile_folder);
}

static int enable_device(struct standin *xe, struct pci_dev *pdev)
{
	int ret = pcim_enable_device(pdev) ?:
		  dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(xe->platform->dma_bits));

	if (ret)
		return ret;
	dma_set_max_seg_size(&pdev->dev, UINT_MAX);
	pci_set_master(pdev);

	/* Like xe, without reserving the BAR. */
	xe->bar = pci_ioremap_bar(pdev, 0);
	if (!xe->bar || !dmam_alloc_coherent(&pdev->dev, PAGE_SIZE, &xe->scratch, GFP_KERNEL))
		return -ENOMEM;
	return 0;
}

static int probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct standin *xe = devm_drm_dev_alloc(&pdev->dev, &drm_driver, struct standin, drm);
	int ret;

	if (IS_ERR(xe))
		return PTR_ERR(xe);
	xe->platform = (const struct platform *)id->driver_data;
	mutex_init(&xe->forcewake_lock);
	mutex_init(&xe->oa_lock);
	idr_init_base(&xe->configs, 1);
	pci_set_drvdata(pdev, xe);

	ret = enable_device(xe, pdev) ?: gt_init(xe) ?: engine_init(xe);
	if (ret)
		return ret;
	ret = add_folders(xe) ?: drm_dev_register(&xe->drm, 0);
	if (ret) {
		remove_folders(xe);
		buffer_destroy(xe, &xe->engine);
		return ret;
	}

	pm_runtime_set_autosuspend_delay(&pdev->dev, AUTOSUSPEND_MS);
	pm_runtime_use_autosuspend(&pdev->dev);
	pm_runtime_allow(&pdev->dev);
	power_put(xe);	/* the PCI core's reference, which remove() gives back */
	return 0;
}

static void remove(struct pci_dev *pdev)
{
	struct standin *xe = pci_get_drvdata(pdev);

	drm_dev_unplug(&xe->drm);
	/* xe does not wait for a stream either, and goes on to unmap what it uses. */
	drm_WARN(&xe->drm, READ_ONCE(xe->stream), "unbound while an OA stream is open\n");

	power_get(xe);
	pm_runtime_forbid(&pdev->dev);
	pm_runtime_dont_use_autosuspend(&pdev->dev);
	remove_folders(xe);
	buffer_destroy(xe, &xe->engine);
}

static const struct platform tiger_lake = { XE_LP, .dma_bits = 39 };
static const struct platform dg2 = { XE_HPG, .discrete = true, .dma_bits = 46 };
static const struct platform meteor_lake = { XE_LPG, .dma_bits = 46, .pat_index = 3 };
static const struct platform lunar_lake = { XE2, .dma_bits = 46, .pat_index = 2 };
static const struct platform battlemage = { XE2, .discrete = true, .dma_bits = 46, .pat_index = 2 };

/* No MODULE_DEVICE_TABLE: nothing must ever load this for a real GPU. */
static const struct pci_device_id ids[] = {
	{ PCI_VDEVICE(INTEL, 0x9a49), (kernel_ulong_t)&tiger_lake },
	{ PCI_VDEVICE(INTEL, 0x56a0), (kernel_ulong_t)&dg2 },
	{ PCI_VDEVICE(INTEL, 0x7d55), (kernel_ulong_t)&meteor_lake },
	{ PCI_VDEVICE(INTEL, 0x64a0), (kernel_ulong_t)&lunar_lake },
	{ PCI_VDEVICE(INTEL, 0xe20b), (kernel_ulong_t)&battlemage },
	{}
};

/* The model keeps its state in D3, so the PCI core does all there is to do, if this exists. */
static const struct dev_pm_ops power_operations = {};

static struct pci_driver pci_driver = {
	.name = "xe",
	.id_table = ids,
	.probe = probe,
	.remove = remove,
	.driver.pm = &power_operations,
};
module_pci_driver(pci_driver);

MODULE_DESCRIPTION("A stand-in for the xe driver, for gputally's device model");
MODULE_LICENSE("GPL");
