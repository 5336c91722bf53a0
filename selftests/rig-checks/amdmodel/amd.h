/* SPDX-License-Identifier: MIT */
/* The GPUs in the guests of this suite and of the suite amdgpu. */
#ifndef AMD_H
#define AMD_H

#include <fcntl.h>
#include <kselftest_harness.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/guest.h"

enum gpu { FIJI, POLARIS11, VEGA10, VEGA20, MI100, MI200, RAVEN, NAVI21, NAVI31 };

static inline const char *sysfs(enum gpu gpu, const char *file)
{
	static char path[128];

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/0000:00:%02x.0/%s", gpu + 2, file);
	return path;
}

static inline uint64_t gpu_get(enum gpu gpu, const char *name)
{
	return strtoull(model("@%d get %s", gpu, name), NULL, 10);
}

#endif
