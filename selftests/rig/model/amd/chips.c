// SPDX-License-Identifier: MIT
/* The chips. Each has holes in its middle, so that counting units is not enough to find them. */
#include "chip.h"

static const struct chip chips[] = {
	{	/* Fiji */
		0x7300, &volcanic_islands, GFX8, HAS_SRIOV,
		.engines = 4, .arrays = 1, .cores = 16, .backends = 4, .slices = 16, .arbiters = 2,
		.cores_off = { BIT(3) | BIT(15), BIT(0) | BIT(7), BIT(5) | BIT(6),
			       BIT(9) | BIT(14) },
		.backends_off = BIT(6) | BIT(9), .slices_off = BIT(5),
	}, {	/* Polaris11 */
		0x67ef, &volcanic_islands, GFX8,
		.engines = 2, .arrays = 1, .cores = 8, .backends = 2, .slices = 4, .arbiters = 2,
		.cores_off = { BIT(2), BIT(5) },
		.backends_off = BIT(2),
	}, {	/* Vega10 */
		0x687f, &vega10, GFX9_0, HAS_SRIOV,
		.engines = 4, .arrays = 1, .cores = 16, .backends = 4, .slices = 16, .arbiters = 2,
		.cores_off = { BIT(1) | BIT(8), BIT(4) | BIT(15), BIT(0) | BIT(11),
			       BIT(6) | BIT(7) },
		.backends_off = BIT(5) | BIT(14),
	}, {	/* Vega20 */
		0x66af, &vega20, GFX9_0, HAS_SRIOV,
		.engines = 4, .arrays = 1, .cores = 16, .backends = 4, .slices = 16, .arbiters = 2,
		.slices_in_vbios = 2,
		.cores_off = { BIT(7), BIT(0), BIT(12), BIT(15) },
		.backends_off = BIT(10), .slices_off = BIT(6) | BIT(9),
	}, {	/* MI100 */
		0x738c, &arcturus, GFX9_0, HAS_SRIOV | COMPUTE_ONLY,
		.engines = 8, .arrays = 1, .cores = 16, .backends = 4, .slices = 32, .arbiters = 2,
		.cores_off = { BIT(2), BIT(15), BIT(9), BIT(0), BIT(5), BIT(12), BIT(7), BIT(10) },
		.backends_off = BIT(5) | BIT(26),
	}, {	/* MI200 */
		0x740f, &aldebaran, GFX9_0, HAS_SRIOV | COMPUTE_ONLY,
		.engines = 8, .arrays = 1, .cores = 14, .backends = 4, .slices = 32, .arbiters = 2,
		.cores_off = { BIT(4), BIT(13), BIT(0), BIT(7), BIT(10), BIT(1), BIT(8), BIT(3) },
		.backends_off = BIT(2) | BIT(21),
	}, {	/* MI300X */
		0x74a1, &mi300, GFX9_4, HAS_SRIOV | COMPUTE_ONLY, .dies = 8,
		.engines = 4, .arrays = 1, .cores = 10, .backends = 4, .slices = 16, .arbiters = 2,
		.cores_off = { BIT(0), 0, BIT(7), 0 },
	}, {	/* MI350X, with fewer dies than a real one */
		0x75a0, &mi350, GFX9_4, HAS_SRIOV | COMPUTE_ONLY, .dies = 6,
		.engines = 4, .arrays = 1, .cores = 9, .backends = 4, .slices = 16, .arbiters = 2,
		.cores_off = { BIT(3), BIT(8), BIT(0), BIT(5) }, .dies_off = BIT(2) | BIT(3),
	}, {	/* Raven */
		0x15dd, &raven, GFX9_0, HAS_GFXOFF,
		.engines = 1, .arrays = 1, .cores = 11, .backends = 2, .slices = 4, .arbiters = 2,
		.cores_off = { BIT(2) | BIT(5) | BIT(10) },
		.backends_off = BIT(0),
	}, {	/* Navi10 */
		0x731f, &navi10, GFX10_1, HAS_GFXOFF,
		.engines = 2, .arrays = 2, .cores = 5, .backends = 4, .slices = 16, .arbiters = 4,
		.cores_off = { BIT(1), 0, 0, BIT(3) },
		.backends_off = BIT(6), .slices_off = BIT(4) | BIT(9),
	}, {	/* Van Gogh, of the Steam Deck */
		0x163f, &vangogh, GFX10_3, HAS_GFXOFF,
		.engines = 1, .arrays = 1, .cores = 4, .backends = 2, .slices = 4, .arbiters = 4,
	}, {	/* Navi21 */
		0x73bf, &sienna_cichlid, GFX10_3, HAS_GFXOFF | HAS_SRIOV,
		.engines = 4, .arrays = 2, .cores = 5, .backends = 2, .slices = 16, .arbiters = 4,
		.cores_off = { BIT(2), 0, BIT(0), BIT(3), 0, 0, BIT(4), BIT(1) },
		.backends_off = BIT(3) | BIT(12), .slices_off = BIT(5) | BIT(10),
		.arrays_off = BIT(5),
	}, {	/* Navi31 */
		0x744c, &navi31, GFX11, HAS_GFXOFF | HAS_SRIOV | WATCHES_INDEX,
		.engines = 6, .arrays = 2, .cores = 4, .backends = 2, .slices = 24, .arbiters = 4,
		.cores_off = { BIT(1), 0, 0, BIT(2), BIT(0), 0, 0, BIT(3), 0, BIT(1), BIT(2), 0 },
		.backends_off = BIT(5) | BIT(18), .slices_off = BIT(6) | BIT(7) | BIT(18) | BIT(19),
	}, {	/* Strix Point */
		0x150e, &strix, GFX11, HAS_GFXOFF,
		.engines = 1, .arrays = 2, .cores = 4, .backends = 2, .slices = 4, .arbiters = 4,
		.cores_off = { BIT(2), BIT(1) },
	}, {	/* Navi48 */
		0x7550, &navi48, GFX12, HAS_GFXOFF | HAS_SRIOV | WATCHES_INDEX,
		.engines = 4, .arrays = 2, .cores = 4, .backends = 2, .slices = 32, .arbiters = 4,
		.cores_off = { BIT(1), 0, 0, BIT(2), BIT(0), 0, 0, BIT(3) },
	}, {	/* Any other id. amdgpu binds it all the same, by its discovery table. */
		0, &navi31, GFX11, HAS_GFXOFF,
		.engines = 2, .arrays = 2, .cores = 4, .backends = 2, .slices = 8, .arbiters = 2,
	},
};

const struct chip *chip_find(uint16_t device_id)
{
	const struct chip *chip = chips;

	while (chip->id && chip->id != device_id)
		chip++;
	return chip;
}
