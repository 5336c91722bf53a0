/* SPDX-License-Identifier: MIT */
/* What the tests of the stand-in share. They use xe's uapi, and nothing of gputally. */
#ifndef STANDIN_XE_H
#define STANDIN_XE_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <kselftest_harness.h>
#include <xe_drm.h>

#include "support/guest.h"

/* In the order of the file "guest". */
enum gpu { TGL, DG2, MTL, LNL, BMG };

static inline const char *gpu_name(enum gpu gpu)
{
	static char name[16];

	snprintf(name, sizeof(name), "0000:00:%02x.0", gpu + 2);
	return name;
}

static inline int open_gpu_file(enum gpu gpu, const char *file)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/%s", gpu_name(gpu), file);
	return open(path, O_RDONLY);
}

static inline int open_node(enum gpu gpu)
{
	char path[128];
	glob_t nodes;

	snprintf(path, sizeof(path), "/sys/bus/pci/drivers/xe/%s/drm/renderD*", gpu_name(gpu));
	if (glob(path, 0, NULL, &nodes))
		errx(1, "nothing is at %s", path);
	snprintf(path, sizeof(path), "/dev/dri/%s", basename(nodes.gl_pathv[0]));
	globfree(&nodes);
	return open(path, O_RDWR);
}

static inline uint64_t gpu_get(enum gpu gpu, const char *name)
{
	return strtoull(model("@%d get %s", gpu, name), NULL, 10);
}

#endif
