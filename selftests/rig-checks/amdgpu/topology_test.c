// SPDX-License-Identifier: MIT
/* What amdgpu makes of each chip's fuses, and that the model has just those units. */
#include <amdgpu_drm.h>
#include <glob.h>

#include "../amdmodel/amd.h"

FIXTURE(chip) {
	int node;
	struct drm_amdgpu_info_device info;
};

FIXTURE_VARIANT(chip) {
	enum gpu gpu;
	uint32_t family, cus, backends, slices_off, slices, reported_slices;
};

FIXTURE_VARIANT_ADD(chip, fiji) { FIJI, 130, 56, 0xfdbf, 0, 15, 16 };
FIXTURE_VARIANT_ADD(chip, polaris11) { POLARIS11, 130, 14, 0xb, 0, 4, 4 };
FIXTURE_VARIANT_ADD(chip, vega10) { VEGA10, 141, 56, 0xbfdf, 0, 16, 16 };
FIXTURE_VARIANT_ADD(chip, vega20) { VEGA20, 141, 60, 0xfbff, 0, 14, 2 };
/* amdgpu looks for render backends only on a chip that has a graphics queue. */
FIXTURE_VARIANT_ADD(chip, mi100) { MI100, 141, 120, 0, 0, 32, 16 };
FIXTURE_VARIANT_ADD(chip, mi200) { MI200, 141, 104, 0, 0, 32, 32 };
FIXTURE_VARIANT_ADD(chip, raven) { RAVEN, 142, 8, 0x2, 0, 4, 4 };
FIXTURE_VARIANT_ADD(chip, navi21) { NAVI21, 143, 60, 0xe3f7, 0x420, 14, 16 };
FIXTURE_VARIANT_ADD(chip, navi31) { NAVI31, 145, 84, 0xfbffdf, 0xc00c0, 20, 24 };

static int ask(int node, uint32_t query, void *answer, uint32_t size)
{
	struct drm_amdgpu_info request = { (uintptr_t)answer, size, query };

	return call(node, DRM_IOCTL_AMDGPU_INFO, &request);
}

FIXTURE_SETUP(chip)
{
	char path[64];
	glob_t found;

	ASSERT_EQ(0, glob(sysfs(variant->gpu, "drm/renderD*"), 0, NULL, &found));
	snprintf(path, sizeof(path), "/dev/dri%s", strrchr(found.gl_pathv[0], '/'));
	self->node = open(path, O_RDWR);
	ASSERT_EQ(0, ask(self->node, AMDGPU_INFO_DEV_INFO, &self->info, sizeof(self->info)));
}

FIXTURE_TEARDOWN(chip)
{
	close(self->node);
}

/* In the words of "instances", the CUs or the RBs that @info lists. */
static const char *listed(const struct drm_amdgpu_info_device *info, bool cus)
{
	unsigned int arrays = info->num_shader_arrays_per_engine;
	unsigned int total = info->num_shader_engines * arrays;
	unsigned int width = cus ? info->num_cu_per_sh : info->num_rb_pipes / total;
	static char text[2048];
	char *end = text;

	for (unsigned int n = 0; n < total * width; n++) {
		unsigned int se = n / width / arrays, sh = n / width % arrays, i = n % width;
		bool in_pairs = cus && info->family >= AMDGPU_FAMILY_NV;

		if (cus ? info->cu_bitmap[se % 4][se / 4 * arrays + sh] >> i & 1 :
			  info->enabled_rb_pipes_mask >> n & 1)
			end += sprintf(end, " %u.%u.%u", se, sh, in_pairs ? i / 2 * 4 + i % 2 : i);
	}
	return text + 1;
}

TEST_F(chip, driver_and_model_agree)
{
	const char *l2 = variant->family >= AMDGPU_FAMILY_NV ? "GL2C" : "TCC";
	uint32_t slices = 1;

	EXPECT_EQ(variant->family, self->info.family);
	EXPECT_EQ(variant->cus, self->info.cu_active_number);
	EXPECT_EQ(variant->backends, self->info.enabled_rb_pipes_mask);
	EXPECT_EQ(variant->slices_off, self->info.tcc_disabled_mask);
	EXPECT_STREQ(listed(&self->info, true), model("@%d instances TA", variant->gpu));
	if (variant->backends)
		EXPECT_STREQ(listed(&self->info, false), model("@%d instances CB", variant->gpu));
	for (const char *at = model("@%d instances %s", variant->gpu, l2); *at; at++)
		slices += *at == ' ';
	EXPECT_EQ(variant->slices, slices);
	EXPECT_EQ(variant->reported_slices, self->info.num_tcc_blocks);
}

TEST_HARNESS_MAIN
