// SPDX-License-Identifier: GPL-2.0
/* The graphics core: its index, and the fuses that amdgpu reads on each generation. */
#include <drm/amdgpu_drm.h>
#include <linux/bitfield.h>

#include "standin.h"

#define GRBM_GFX_INDEX			0xc200
#define   SH_INDEX			GENMASK(15, 8)
#define   SE_INDEX			GENMASK(23, 16)
#define   INSTANCE_BROADCAST_WRITES	BIT(30)
#define   ALL_BROADCAST_WRITES		GENMASK(31, 29)

/* A fuse register, the twin in which software turns off more, and their field. */
struct fuse {
	u32 offset, user_offset, field;
};

static const struct fuse gfx8_cus = { 0x226f, 0x2270, GENMASK(31, 16) };
static const struct fuse gfx8_backends = { 0x263d, 0x26df, GENMASK(23, 16) };
static const struct fuse gfx10_arrays = { 0x2249, 0x224a, GENMASK(15, 8) };
static const struct fuse gfx10_slices = { 0xf006, 0xf007, GENMASK(31, 8) };
static const struct fuse gfx11_cus = { 0x226f, 0xfb90, GENMASK(31, 16) };
static const struct fuse gfx11_backends = { 0x263d, 0xfb94, GENMASK(31, 4) };
static const struct fuse gfx11_arrays = { 0x2249, 0xfb92, GENMASK(23, 8) };
static const struct fuse gfx11_slices = { 0xf006, 0xfb96, GENMASK(31, 8) };

void gfx_select_array(struct standin *gpu, u32 se, u32 sh)
{
	mutex_lock(&gpu->index_lock);
	writel(INSTANCE_BROADCAST_WRITES | FIELD_PREP(SE_INDEX, se) | FIELD_PREP(SH_INDEX, sh),
	       gpu->registers + GRBM_GFX_INDEX);
}

void gfx_release_array(struct standin *gpu)
{
	writel(ALL_BROADCAST_WRITES, gpu->registers + GRBM_GFX_INDEX);
	mutex_unlock(&gpu->index_lock);
}

static u32 read_fuse(struct standin *gpu, const struct fuse *fuse)
{
	u32 off = readl(gpu->registers + fuse->offset) | readl(gpu->registers + fuse->user_offset);

	return (off & fuse->field) >> __ffs(fuse->field);
}

static bool is_gfx11(const struct standin *gpu)
{
	return gpu->asic->family >= AMDGPU_FAMILY_GC_11_0_0;
}

/* From gfx10 on, a bit of the fuse stands for a WGP, which is two CUs. */
static u32 read_active_cus(struct standin *gpu)
{
	u32 off = read_fuse(gpu, is_gfx11(gpu) ? &gfx11_cus : &gfx8_cus), active = 0;
	u32 cus_per_bit = gpu->asic->family >= AMDGPU_FAMILY_NV ? 2 : 1;

	for (u32 cu = 0; cu < gpu->asic->cus_per_array; cu++)
		if (!(off & BIT(cu / cus_per_bit)))
			active |= BIT(cu);
	return active;
}

static void read_array(struct standin *gpu, u32 array)
{
	const struct asic *asic = gpu->asic;
	u32 se = array / asic->arrays_per_engine, sh = array % asic->arrays_per_engine;
	u32 backends = asic->backends_per_engine / asic->arrays_per_engine, off;

	gfx_select_array(gpu, se, sh);
	gpu->harvest.active_cus[se][sh] = read_active_cus(gpu);
	/* gfx11 has one register for the whole chip. */
	off = is_gfx11(gpu) ? read_fuse(gpu, &gfx11_backends) >> array * backends :
			      read_fuse(gpu, &gfx8_backends);
	gfx_release_array(gpu);
	gpu->harvest.active_backends |= (~off & (BIT(backends) - 1)) << array * backends;
}

void gfx_read_fuses(struct standin *gpu)
{
	const struct asic *asic = gpu->asic;
	u32 arrays_off = 0;

	/* Older chips have a fuse for the L2 too, but amdgpu does not read it. */
	if (asic->family >= AMDGPU_FAMILY_NV) {
		u32 slices = read_fuse(gpu, is_gfx11(gpu) ? &gfx11_slices : &gfx10_slices);

		/* Slices 16 to 23 lie below the others. */
		gpu->harvest.disabled_slices = slices >> 8 | (slices & 0xff) << 16;
		arrays_off = read_fuse(gpu, is_gfx11(gpu) ? &gfx11_arrays : &gfx10_arrays);
	}
	for (u32 array = 0; array < asic->engines * asic->arrays_per_engine; array++)
		if (!(arrays_off & BIT(array)))
			read_array(gpu, array);
}
