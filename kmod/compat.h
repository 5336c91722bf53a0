/* SPDX-License-Identifier: GPL-2.0 */
/* Every test of the kernel's version is in this file. */
#ifndef GPUTALLY_COMPAT_H
#define GPUTALLY_COMPAT_H

#include <linux/mm.h>
#include <linux/pm_runtime.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
static inline void tally_vm_flags_clear(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags &= ~flags;
}
#else
#define tally_vm_flags_clear vm_flags_clear
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 9, 0)
static inline int tally_pm_runtime_get_if_active(struct device *dev)
{
	return pm_runtime_get_if_active(dev, true);
}
#else
#define tally_pm_runtime_get_if_active pm_runtime_get_if_active
#endif

#endif
