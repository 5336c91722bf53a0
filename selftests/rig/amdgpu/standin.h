/* SPDX-License-Identifier: GPL-2.0 */
/* A stand-in for amdgpu, which needs firmware that the device model cannot run. */
#ifndef STANDIN_H
#define STANDIN_H

#include <drm/drm_device.h>
#include <linux/io.h>
#include <linux/mutex.h>

#define MAX_ENGINES	8
#define MAX_ARRAYS	2

/* What amdgpu learns from its own tables, the video BIOS or IP discovery. */
struct asic {
	u32 family;		/* AMDGPU_FAMILY_UNKNOWN: its registers are never touched */
	u32 engines, arrays_per_engine, cus_per_array, backends_per_engine, l2_slices;
	u32 min_mhz, max_mhz, reference_khz;
};

/* What it learns from the fuses. */
struct harvest {
	u32 active_cus[MAX_ENGINES][MAX_ARRAYS];
	u32 active_backends, disabled_slices;
};

struct standin {
	struct drm_device drm;
	const struct asic *asic;
	u32 __iomem *registers;
	struct harvest harvest;
	struct mutex index_lock;	/* GRBM_GFX_INDEX, from selecting until broadcast again */
};

static inline struct standin *to_standin(struct drm_device *drm)
{
	return container_of(drm, struct standin, drm);
}

/* device.c */
void power_get(struct standin *gpu);
void power_put(struct standin *gpu);

/* gfx.c */
void gfx_select_array(struct standin *gpu, u32 se, u32 sh);
void gfx_release_array(struct standin *gpu);
void gfx_read_fuses(struct standin *gpu);

/* info.c */
int info_ioctl(struct drm_device *drm, void *argument, struct drm_file *file);

/* rival.c */
int rival_start(struct standin *gpu);

#endif
