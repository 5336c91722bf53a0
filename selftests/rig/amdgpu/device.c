// SPDX-License-Identifier: GPL-2.0
/* The PCI and DRM driver: binding and power. */
#include <drm/amdgpu_drm.h>
#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_gem.h>
#include <drm/drm_ioctl.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/pm_runtime.h>
#include <linux/version.h>

#include "standin.h"

#define REGISTER_BAR	5
#define AUTOSUSPEND_MS	200

void power_get(struct standin *gpu)
{
	pm_runtime_get_sync(gpu->drm.dev);
}

void power_put(struct standin *gpu)
{
	pm_runtime_mark_last_busy(gpu->drm.dev);
	pm_runtime_put_autosuspend(gpu->drm.dev);
}

static const struct drm_ioctl_desc ioctls[] = {
	DRM_IOCTL_DEF_DRV(AMDGPU_INFO, info_ioctl, DRM_AUTH | DRM_RENDER_ALLOW),
};

DEFINE_DRM_GEM_FOPS(node_operations);

static const struct drm_driver drm_driver = {
	.driver_features = DRIVER_GEM | DRIVER_RENDER,
	.ioctls = ioctls,
	.num_ioctls = ARRAY_SIZE(ioctls),
	.fops = &node_operations,
	.name = "amdgpu",
	.desc = "gputally's stand-in for amdgpu",
	.date = "0",
	.major = 3,
	.minor = LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0) ? 61 : 49,
};

static int enable_device(struct standin *gpu, struct pci_dev *pdev)
{
	int ret = pcim_enable_device(pdev);

	if (ret)
		return ret;
	pci_set_master(pdev);

	/* Like amdgpu, without reserving the BAR. */
	gpu->registers = devm_ioremap(&pdev->dev, pci_resource_start(pdev, REGISTER_BAR),
				      pci_resource_len(pdev, REGISTER_BAR));
	return gpu->registers ? 0 : -ENOMEM;
}

static int probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct standin *gpu = devm_drm_dev_alloc(&pdev->dev, &drm_driver, struct standin, drm);
	int ret;

	if (IS_ERR(gpu))
		return PTR_ERR(gpu);
	gpu->asic = (const struct asic *)id->driver_data;
	mutex_init(&gpu->index_lock);
	pci_set_drvdata(pdev, gpu);

	ret = enable_device(gpu, pdev);
	if (!ret && gpu->asic->family != AMDGPU_FAMILY_UNKNOWN) {
		gfx_read_fuses(gpu);
		ret = rival_start(gpu);
	}
	ret = ret ?: drm_dev_register(&gpu->drm, 0);
	if (ret)
		return ret;

	pm_runtime_set_autosuspend_delay(&pdev->dev, AUTOSUSPEND_MS);
	pm_runtime_use_autosuspend(&pdev->dev);
	pm_runtime_allow(&pdev->dev);
	power_put(gpu);	/* the PCI core's reference, which remove() gives back */
	return 0;
}

static void remove(struct pci_dev *pdev)
{
	struct standin *gpu = pci_get_drvdata(pdev);

	drm_dev_unplug(&gpu->drm);
	power_get(gpu);
	pm_runtime_forbid(&pdev->dev);
	pm_runtime_dont_use_autosuspend(&pdev->dev);
}

static const struct asic fiji = { AMDGPU_FAMILY_VI, 4, 1, 16, 4, 16, 300, 1000, 27000 };
static const struct asic polaris11 = { AMDGPU_FAMILY_VI, 2, 1, 8, 2, 4, 214, 1200, 25000 };
static const struct asic vega10 = { AMDGPU_FAMILY_AI, 4, 1, 16, 4, 16, 852, 1590, 27000 };
static const struct asic vega20 = { AMDGPU_FAMILY_AI, 4, 1, 16, 4, 16, 700, 1800, 25000 };
static const struct asic mi100 = { AMDGPU_FAMILY_AI, 8, 1, 16, 4, 32, 300, 1502, 25000 };
static const struct asic mi200 = { AMDGPU_FAMILY_AI, 8, 1, 14, 4, 32, 500, 1700, 25000 };
static const struct asic raven = { AMDGPU_FAMILY_RV, 1, 1, 11, 2, 4, 200, 1100, 25000 };
static const struct asic navi21 = { AMDGPU_FAMILY_NV, 4, 2, 10, 4, 16, 500, 2475, 100000 };
static const struct asic navi31 = { AMDGPU_FAMILY_GC_11_0_0, 6, 2, 8, 4, 24, 500, 2400, 100000 };
static const struct asic unknown = { AMDGPU_FAMILY_UNKNOWN };

/* No MODULE_DEVICE_TABLE: nothing must ever load this for a real GPU. */
static const struct pci_device_id ids[] = {
	{ PCI_VDEVICE(ATI, 0x7300), (kernel_ulong_t)&fiji },
	{ PCI_VDEVICE(ATI, 0x67ef), (kernel_ulong_t)&polaris11 },
	{ PCI_VDEVICE(ATI, 0x687f), (kernel_ulong_t)&vega10 },
	{ PCI_VDEVICE(ATI, 0x66af), (kernel_ulong_t)&vega20 },
	{ PCI_VDEVICE(ATI, 0x738c), (kernel_ulong_t)&mi100 },
	{ PCI_VDEVICE(ATI, 0x740f), (kernel_ulong_t)&mi200 },
	{ PCI_VDEVICE(ATI, 0x15dd), (kernel_ulong_t)&raven },
	{ PCI_VDEVICE(ATI, 0x73bf), (kernel_ulong_t)&navi21 },
	{ PCI_VDEVICE(ATI, 0x744c), (kernel_ulong_t)&navi31 },
	/* amdgpu too binds chips that are newer than gputally. */
	{ PCI_VDEVICE(ATI, PCI_ANY_ID), (kernel_ulong_t)&unknown },
	{}
};

/* The model keeps its state in D3, so the PCI core does all there is to do, if this exists. */
static const struct dev_pm_ops power_operations = {};

static struct pci_driver pci_driver = {
	.name = "amdgpu",
	.id_table = ids,
	.probe = probe,
	.remove = remove,
	.driver.pm = &power_operations,
};
module_pci_driver(pci_driver);

MODULE_DESCRIPTION("A stand-in for the amdgpu driver, for gputally's device model");
MODULE_LICENSE("GPL");
