// SPDX-License-Identifier: GPL-2.0
/* The life of a struct tally_gpu, and the states in which a GPU refuses requests. */
#include <linux/slab.h>

#include "compat.h"
#include "core.h"

static void find_units(struct tally_gpu *gpu)
{
	const struct tally_chip *unit = gpu->chip;

	while (unit && gpu->unit_count < TALLY_MAX_UNITS) {
		gpu->units[gpu->unit_count++].chip = unit;
		unit = gpu->backend->other_unit ?
		       gpu->backend->other_unit(gpu->chip, gpu->unit_count) : NULL;
	}
}

/* Returns NULL if memory is short. The caller keeps the device's driver from changing. */
struct tally_gpu *tally_gpu_alloc(struct pci_dev *pdev, const struct tally_backend *backend,
				  const struct tally_chip *chip)
{
	struct tally_gpu *gpu = kzalloc(sizeof(*gpu), GFP_KERNEL);

	if (!gpu)
		return NULL;

	kref_init(&gpu->ref);
	mutex_init(&gpu->lock);
	init_waitqueue_head(&gpu->holds_gone);
	gpu->pdev = pci_dev_get(pdev);
	gpu->backend = backend;
	gpu->chip = chip;
	find_units(gpu);
	if (pdev->dev.driver)
		strscpy(gpu->driver, pdev->dev.driver->name, sizeof(gpu->driver));
	return gpu;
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

/* Refuses a new stream or hold while the GPU or its driver is coming or going. */
int tally_gpu_check_settled(struct tally_gpu *gpu, struct gputally_call *call)
{
	lockdep_assert_held(&gpu->lock);
	if (gpu->removed)
		return -ENODEV;
	if (gpu->rebinding || gpu->going_down)
		return tally_refuse(call, GPUTALLY_REFUSED_TRANSITION, 0);
	return 0;
}

/*
 * Refuses a GPU that is runtime-suspended, or on its way there. Otherwise keeps the GPU awake,
 * until the caller calls pm_runtime_put().
 */
int tally_gpu_keep_awake(struct tally_gpu *gpu, struct gputally_call *call)
{
	int ret = tally_pm_runtime_get_if_active(&gpu->pdev->dev);

	if (!ret)
		return tally_refuse(call, GPUTALLY_REFUSED_ASLEEP, 0);
	/* Runtime PM is disabled, so the GPU is awake. Take a reference for the caller's put. */
	if (ret < 0)
		pm_runtime_get_noresume(&gpu->pdev->dev);
	return 0;
}
