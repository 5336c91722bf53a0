// SPDX-License-Identifier: GPL-2.0
/*
 * The list of GPUs, and the events that take one away.
 *
 * This is not a PCI driver, because the DRM driver stays bound. Notifiers run
 * before that driver acts, and return only once the capture has let go.
 */
#include <linux/module.h>
#include <linux/reboot.h>
#include <linux/suspend.h>

#include "core.h"

static const struct tally_backend *const backends[] = {
	&tally_intel_backend,
	&tally_amd_backend,
};

static DEFINE_MUTEX(gpus_lock);
static LIST_HEAD(gpus);
static bool system_going_down;

static struct tally_gpu *find_gpu(struct pci_dev *pdev)
{
	struct tally_gpu *gpu;

	lockdep_assert_held(&gpus_lock);
	list_for_each_entry(gpu, &gpus, link)
		if (gpu->pdev == pdev)
			return gpu;
	return NULL;
}

static void add_gpu(struct pci_dev *pdev)
{
	const struct pci_device_id *id;
	struct tally_gpu *gpu;
	unsigned int i;

	/* A virtual function has its parent's id, but not its registers. */
	if (pdev->is_virtfn || find_gpu(pdev))
		return;

	for (i = 0; i < ARRAY_SIZE(backends); i++) {
		id = pci_match_id(backends[i]->ids, pdev);
		if (!id)
			continue;
		gpu = tally_gpu_create(pdev, backends[i], (const void *)id->driver_data,
				       system_going_down);
		if (IS_ERR(gpu))
			pci_err(pdev, "gputally: cannot create a node: %pe\n", gpu);
		else
			list_add_tail(&gpu->link, &gpus);
	}
}

static void follow_device(struct tally_gpu *gpu, unsigned long event)
{
	mutex_lock(&gpu->lock);
	switch (event) {
	case BUS_NOTIFY_BIND_DRIVER:
		gpu->rebinding = true;
		tally_capture_end(gpu, GPUTALLY_END_BIND);
		break;
	case BUS_NOTIFY_UNBIND_DRIVER:
		gpu->rebinding = true;
		tally_capture_end(gpu, GPUTALLY_END_UNBIND);
		tally_holds_wait(gpu);
		break;
	case BUS_NOTIFY_BOUND_DRIVER:
		gpu->rebinding = false;
		strscpy_pad(gpu->driver, gpu->pdev->dev.driver->name, sizeof(gpu->driver));
		break;
	case BUS_NOTIFY_DRIVER_NOT_BOUND:
	case BUS_NOTIFY_UNBOUND_DRIVER:
		gpu->rebinding = false;
		memset(gpu->driver, 0, sizeof(gpu->driver));
		break;
	case BUS_NOTIFY_DEL_DEVICE:
		gpu->removed = true;
		tally_capture_end(gpu, GPUTALLY_END_REMOVED);
		break;
	}
	mutex_unlock(&gpu->lock);
}

static int bus_event(struct notifier_block *block, unsigned long event, void *dev)
{
	struct pci_dev *pdev = to_pci_dev((struct device *)dev);
	struct tally_gpu *gpu;

	mutex_lock(&gpus_lock);
	if (event == BUS_NOTIFY_ADD_DEVICE)
		add_gpu(pdev);
	gpu = find_gpu(pdev);
	if (gpu)
		follow_device(gpu, event);
	if (gpu && event == BUS_NOTIFY_DEL_DEVICE) {
		list_del(&gpu->link);
		tally_gpu_destroy(gpu);
	}
	mutex_unlock(&gpus_lock);
	return NOTIFY_DONE;
}

/*
 * i915 waits for every lease to close, so return whether none can be left.
 * GPUTALLY_END_NONE means that the system is back.
 */
static bool follow_system(enum gputally_end_reason reason)
{
	struct tally_gpu *gpu;
	bool clear = true;

	mutex_lock(&gpus_lock);
	system_going_down = reason != GPUTALLY_END_NONE;
	list_for_each_entry(gpu, &gpus, link) {
		mutex_lock(&gpu->lock);
		gpu->going_down = system_going_down;
		if (system_going_down) {
			tally_capture_end(gpu, reason);
			clear &= tally_holds_wait(gpu);
		}
		mutex_unlock(&gpu->lock);
	}
	mutex_unlock(&gpus_lock);
	return clear;
}

static int sleep_event(struct notifier_block *block, unsigned long event, void *unused)
{
	bool going_down = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
			  event == PM_RESTORE_PREPARE;

	if (going_down && follow_system(GPUTALLY_END_SUSPEND))
		return NOTIFY_DONE;

	/* A notifier that says no is not told that the attempt is over. */
	follow_system(GPUTALLY_END_NONE);
	return going_down ? notifier_from_errno(-EBUSY) : NOTIFY_DONE;
}

static int reboot_event(struct notifier_block *block, unsigned long event, void *unused)
{
	follow_system(GPUTALLY_END_SHUTDOWN);
	return NOTIFY_DONE;
}

static struct notifier_block bus_notifier = { .notifier_call = bus_event };
static struct notifier_block sleep_notifier = { .notifier_call = sleep_event };
static struct notifier_block reboot_notifier = { .notifier_call = reboot_event };

static void __init add_present_gpus(void)
{
	struct pci_dev *pdev = NULL;

	pci_lock_rescan_remove();
	for_each_pci_dev(pdev) {
		if (pdev->class >> 16 != PCI_BASE_CLASS_DISPLAY)
			continue;
		/* Waits out a bind or unbind whose start the notifier has missed. */
		device_lock(&pdev->dev);
		mutex_lock(&gpus_lock);
		add_gpu(pdev);
		mutex_unlock(&gpus_lock);
		device_unlock(&pdev->dev);
	}
	pci_unlock_rescan_remove();
}

static int __init gputally_init(void)
{
	int ret = register_pm_notifier(&sleep_notifier);

	if (ret)
		return ret;
	ret = register_reboot_notifier(&reboot_notifier);
	if (ret)
		goto err_sleep;
	ret = bus_register_notifier(&pci_bus_type, &bus_notifier);
	if (ret)
		goto err_reboot;
	add_present_gpus();
	return 0;

err_reboot:
	unregister_reboot_notifier(&reboot_notifier);
err_sleep:
	unregister_pm_notifier(&sleep_notifier);
	return ret;
}
module_init(gputally_init);

static void __exit gputally_exit(void)
{
	struct tally_gpu *gpu, *next;

	bus_unregister_notifier(&pci_bus_type, &bus_notifier);
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&sleep_notifier);
	list_for_each_entry_safe(gpu, next, &gpus, link)
		tally_gpu_destroy(gpu);
}
module_exit(gputally_exit);

MODULE_DESCRIPTION("GPU hardware performance counters");
MODULE_LICENSE("GPL");
