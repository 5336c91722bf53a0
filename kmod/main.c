// SPDX-License-Identifier: GPL-2.0
/*
 * The list of GPUs, and the events that take a GPU away: unbind, removal, suspend,
 * shutdown.
 *
 * The DRM driver stays bound to the GPU, so this module is not a PCI driver and gets none
 * of a driver's callbacks. It uses notifiers instead. Each runs before the DRM driver acts
 * on the event, and returns only once the capture has put the registers back and closed its
 * lease.
 */
#include <linux/module.h>
#include <linux/reboot.h>
#include <linux/suspend.h>

#include "core.h"

static const struct tally_backend *const backends[] = {
	&tally_intel_backend,
	&tally_amd_backend,
};

/*
 * Guards the list and system_going_down. Every event of every PCI device takes this lock,
 * so it is never held while waiting for user space.
 */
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

static int create_gpu(struct pci_dev *pdev, const struct tally_backend *backend,
		      const struct tally_chip *chip)
{
	struct tally_gpu *gpu = tally_gpu_alloc(pdev, backend, chip);
	int ret;

	if (!gpu)
		return -ENOMEM;
	gpu->going_down = system_going_down;
	ret = tally_node_register(gpu);
	if (ret) {
		tally_gpu_put(gpu);
		return ret;
	}
	list_add_tail(&gpu->link, &gpus);
	tally_dbg(pdev, "/dev/%s is a %s\n", gpu->name, chip->name);
	return 0;
}

static void destroy_gpu(struct tally_gpu *gpu)
{
	list_del(&gpu->link);
	tally_node_unregister(gpu);
	tally_gpu_put(gpu);
}

/* Does nothing unless a backend supports @pdev. */
static void add_gpu(struct pci_dev *pdev)
{
	const struct pci_device_id *id;
	unsigned int i;
	int ret;

	/* An SR-IOV virtual function has its parent's PCI id, but not its parent's registers. */
	if (pdev->is_virtfn || find_gpu(pdev))
		return;

	for (i = 0; i < ARRAY_SIZE(backends); i++) {
		id = pci_match_id(backends[i]->ids, pdev);
		ret = id ? create_gpu(pdev, backends[i], (const void *)id->driver_data) : 0;
		if (ret)
			pci_err(pdev, "gputally: cannot create a node: %pe\n", ERR_PTR(ret));
	}
}

/*
 * Ends the captures for an event after which a driver initializes the GPU afresh. Counters
 * that run after such an event are someone else's, whatever an earlier capture left behind.
 */
static void give_up_gpu(struct tally_gpu *gpu, enum gputally_end_reason reason)
{
	unsigned int unit;

	for (unit = 0; unit < gpu->unit_count; unit++)
		tally_capture_end(gpu, unit, reason);
	gpu->left_running = (struct tally_leftover){};
}

static void follow_device(struct tally_gpu *gpu, unsigned long event)
{
	mutex_lock(&gpu->lock);
	switch (event) {
	case BUS_NOTIFY_BIND_DRIVER:
		gpu->rebinding = true;
		give_up_gpu(gpu, GPUTALLY_END_BIND);
		break;
	case BUS_NOTIFY_UNBIND_DRIVER:
		gpu->rebinding = true;
		give_up_gpu(gpu, GPUTALLY_END_UNBIND);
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
		give_up_gpu(gpu, GPUTALLY_END_REMOVED);
		break;
	}
	mutex_unlock(&gpu->lock);

	/* An unbind cannot be vetoed, so it goes ahead even if the wait runs out. */
	if (event == BUS_NOTIFY_UNBIND_DRIVER)
		tally_holds_wait(gpu, TALLY_HOLD_PATIENCE);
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
		kref_get(&gpu->ref);
	mutex_unlock(&gpus_lock);
	if (!gpu)
		return NOTIFY_DONE;

	follow_device(gpu, event);
	if (event == BUS_NOTIFY_DEL_DEVICE) {
		mutex_lock(&gpus_lock);
		destroy_gpu(gpu);
		mutex_unlock(&gpus_lock);
	}
	tally_gpu_put(gpu);
	return NOTIFY_DONE;
}

/* While the system is going down, no GPU gives out a new stream or hold. */
static void set_going_down(bool going_down)
{
	struct tally_gpu *gpu;

	mutex_lock(&gpus_lock);
	system_going_down = going_down;
	list_for_each_entry(gpu, &gpus, link) {
		mutex_lock(&gpu->lock);
		gpu->going_down = going_down;
		mutex_unlock(&gpu->lock);
	}
	mutex_unlock(&gpus_lock);
}

/* Returns a reference to some GPU that has an open hold, or NULL if none has. */
static struct tally_gpu *get_held_gpu(void)
{
	struct tally_gpu *gpu, *held = NULL;

	mutex_lock(&gpus_lock);
	list_for_each_entry(gpu, &gpus, link)
		if (tally_gpu_is_held(gpu))
			held = gpu;
	if (held)
		kref_get(&held->ref);
	mutex_unlock(&gpus_lock);
	return held;
}

/* Waits for the holds of all GPUs, within one time limit. Returns whether all were closed. */
static bool wait_for_all_holds(void)
{
	long jiffies_left = TALLY_HOLD_PATIENCE;
	struct tally_gpu *gpu;

	while (jiffies_left && (gpu = get_held_gpu())) {
		jiffies_left = tally_holds_wait(gpu, jiffies_left);
		tally_gpu_put(gpu);
	}
	return jiffies_left;
}

static void end_all_captures(enum gputally_end_reason reason)
{
	struct tally_gpu *gpu;

	mutex_lock(&gpus_lock);
	list_for_each_entry(gpu, &gpus, link) {
		mutex_lock(&gpu->lock);
		give_up_gpu(gpu, reason);
		mutex_unlock(&gpu->lock);
	}
	mutex_unlock(&gpus_lock);
}

static int sleep_event(struct notifier_block *block, unsigned long event, void *unused)
{
	bool going_down = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
			  event == PM_RESTORE_PREPARE;

	set_going_down(going_down);
	if (!going_down)
		return NOTIFY_DONE;

	/*
	 * A process with a hold may have a lease open, and i915 would wait for ever for the
	 * frozen process to close it. So veto the suspend, before it has cost any capture. A
	 * notifier that vetoes gets no PM_POST_* event, and must clean up at once.
	 */
	if (!wait_for_all_holds()) {
		set_going_down(false);
		return notifier_from_errno(-EBUSY);
	}
	end_all_captures(GPUTALLY_END_SUSPEND);
	return NOTIFY_DONE;
}

static int reboot_event(struct notifier_block *block, unsigned long event, void *unused)
{
	set_going_down(true);
	end_all_captures(GPUTALLY_END_SHUTDOWN);
	wait_for_all_holds();
	return NOTIFY_DONE;
}

static struct notifier_block bus_notifier = { .notifier_call = bus_event };
static struct notifier_block reboot_notifier = { .notifier_call = reboot_event };

/*
 * xe and amdgpu have sleep notifiers of their own, with the default priority of 0, and xe's
 * already begins to evict buffers. A higher priority puts this one before them.
 */
static struct notifier_block sleep_notifier = { .notifier_call = sleep_event, .priority = 1 };

static void __init add_present_gpus(void)
{
	struct pci_dev *pdev = NULL;

	pci_lock_rescan_remove();
	for_each_pci_dev(pdev) {
		if (pdev->class >> 16 != PCI_BASE_CLASS_DISPLAY)
			continue;
		/*
		 * A bind or unbind may have begun before our notifier was registered. The
		 * device's lock makes us wait until it is over, so that we see its result.
		 */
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
		destroy_gpu(gpu);
}
module_exit(gputally_exit);

MODULE_DESCRIPTION("GPU hardware performance counters");
MODULE_LICENSE("GPL");
