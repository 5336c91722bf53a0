/* SPDX-License-Identifier: MIT */
/*
 * The supported AMD chips, their GC versions and their PCI ids, for the module and the library
 * alike. Define one of CHIP(), GC() and ID(), then include this file inside an initializer.
 */

#ifdef CHIP
#define GFXOFF		.has_gfxoff = true
#define L2_MISREPORTED	.l2_misreported = true
#define IOV_IN_BIF	.iov_register = BIF_IOV_FUNC_IDENTIFIER
#define IOV_IN_RCC	.iov_register = RCC_IOV_FUNC_IDENTIFIER

/*
 * amdgpu's name for the die, then the fields of struct amd_chip: name, generation, engines,
 * arrays in an engine, compute units and render backends in an array, L2 slices, L2 arbiters.
 */
CHIP(topaz, "gfx802", amd_gfx8, 1, 1, 6, 2, 2, 2),
CHIP(tonga, "gfx802", amd_gfx8, 4, 1, 8, 2, 8, 2, IOV_IN_BIF),
CHIP(fiji, "gfx803", amd_gfx8, 4, 1, 16, 4, 16, 2, IOV_IN_BIF),
CHIP(carrizo, "gfx801", amd_gfx8, 1, 1, 8, 2, 2, 2),
CHIP(stoney, "gfx810", amd_gfx8, 1, 1, 3, 1, 2, 2, GFXOFF, .gates_power = true),
CHIP(polaris10, "gfx803", amd_gfx8, 4, 1, 9, 2, 8, 2),
CHIP(polaris11, "gfx803", amd_gfx8, 2, 1, 8, 2, 4, 2),
CHIP(polaris12, "gfx803", amd_gfx8, 2, 1, 5, 2, 4, 2),
CHIP(vegam, "gfx803", amd_gfx8, 4, 1, 6, 4, 16, 2),
CHIP(vega10, "gfx900", amd_gfx9, 4, 1, 16, 4, 16, 2, IOV_IN_RCC),
CHIP(vega12, "gfx904", amd_gfx9, 4, 1, 5, 2, 8, 2, GFXOFF),
CHIP(vega20, "gfx906", amd_gfx9, 4, 1, 16, 4, 16, 2, IOV_IN_RCC, L2_MISREPORTED),
CHIP(raven, "gfx902", amd_gfx9, 1, 1, 11, 2, 4, 2, GFXOFF),
CHIP(renoir, "gfx90c", amd_gfx9, 1, 1, 8, 2, 4, 2, GFXOFF),
CHIP(arcturus, "gfx908", amd_gfx9, 8, 1, 16, 0, 32, 2, IOV_IN_RCC, L2_MISREPORTED),
CHIP(aldebaran, "gfx90a", amd_gfx9, 8, 1, 14, 0, 32, 2, IOV_IN_RCC, L2_MISREPORTED),
/* The module reaches only one die, so these two have no PCI ids, and get no node. */
CHIP(aqua_vanjaram, "gfx942", amd_gfx9_4, 4, 1, 10, 0, 16, 2),
CHIP(mi350, "gfx950", amd_gfx9_5, 4, 1, 10, 0, 16, 2),
CHIP(navi10, "gfx1010", amd_gfx10_1, 2, 2, 10, 4, 16, 4, GFXOFF),
CHIP(navi12, "gfx1011", amd_gfx10_1, 2, 2, 10, 4, 16, 4, GFXOFF, IOV_IN_RCC),
CHIP(navi14, "gfx1012", amd_gfx10_1, 1, 2, 12, 4, 8, 2, GFXOFF),
CHIP(sienna_cichlid, "gfx1030", amd_gfx10_3, 4, 2, 10, 2, 16, 4, GFXOFF, IOV_IN_RCC),
CHIP(navy_flounder, "gfx1031", amd_gfx10_3, 2, 2, 10, 2, 12, 2, GFXOFF),
CHIP(dimgrey_cavefish, "gfx1032", amd_gfx10_3, 2, 2, 8, 2, 8, 2, GFXOFF),
CHIP(beige_goby, "gfx1034", amd_gfx10_3, 1, 2, 8, 2, 8, 2, GFXOFF),
CHIP(vangogh, "gfx1033", amd_gfx10_3, 1, 1, 8, 2, 4, 4, GFXOFF),
CHIP(yellow_carp, "gfx1035", amd_gfx10_3, 1, 2, 6, 2, 4, 4, GFXOFF),
CHIP(raphael, "gfx1036", amd_gfx10_3, 1, 1, 2, 1, 2, 2, GFXOFF),
CHIP(navi31, "gfx1100", amd_gfx11, 6, 2, 8, 2, 24, 4, GFXOFF, IOV_IN_RCC),
CHIP(navi32, "gfx1101", amd_gfx11, 3, 2, 10, 2, 16, 2, GFXOFF, IOV_IN_RCC),
CHIP(navi33, "gfx1102", amd_gfx11, 2, 2, 8, 2, 8, 2, GFXOFF, IOV_IN_RCC),
CHIP(phoenix, "gfx1103", amd_gfx11, 1, 2, 6, 2, 4, 4, GFXOFF),
CHIP(strix, "gfx1150", amd_gfx11_5, 1, 2, 8, 2, 4, 4, GFXOFF),
CHIP(strix_halo, "gfx1151", amd_gfx11_5, 2, 2, 10, 2, 8, 4, GFXOFF),
/* No source gives the shapes of the next three. Each has its larger sibling's, as a limit. */
CHIP(krackan, "gfx1152", amd_gfx11_5, 1, 2, 8, 2, 4, 4, GFXOFF),
CHIP(krackan2, "gfx1153", amd_gfx11_5, 1, 2, 8, 2, 4, 4, GFXOFF),
CHIP(navi44, "gfx1200", amd_gfx12, 4, 2, 8, 2, 32, 4, GFXOFF, IOV_IN_RCC),
CHIP(navi48, "gfx1201", amd_gfx12, 4, 2, 8, 2, 32, 4, GFXOFF, IOV_IN_RCC),
#endif

#ifdef GC
/*
 * The version of the graphics core (GC), as major, minor and revision, for the chips that have it
 * in their discovery table. It tells a chip whose PCI id is newer than this file.
 */
GC(9, 3, 0, renoir), GC(9, 4, 2, aldebaran),
GC(9, 4, 3, aqua_vanjaram), GC(9, 4, 4, aqua_vanjaram), GC(9, 5, 0, mi350),
GC(10, 1, 10, navi10), GC(10, 1, 2, navi12), GC(10, 1, 1, navi14),
GC(10, 3, 0, sienna_cichlid), GC(10, 3, 2, navy_flounder), GC(10, 3, 4, dimgrey_cavefish),
GC(10, 3, 5, beige_goby), GC(10, 3, 1, vangogh), GC(10, 3, 3, yellow_carp),
GC(10, 3, 6, raphael), GC(10, 3, 7, raphael),
GC(11, 0, 0, navi31), GC(11, 0, 3, navi32), GC(11, 0, 2, navi33),
GC(11, 0, 1, phoenix), GC(11, 0, 4, phoenix),
GC(11, 5, 0, strix), GC(11, 5, 1, strix_halo), GC(11, 5, 2, krackan), GC(11, 5, 3, krackan2),
GC(12, 0, 0, navi44), GC(12, 0, 1, navi48),
#endif

#ifdef ID
ID(0x6900, topaz), ID(0x6901, topaz), ID(0x6902, topaz), ID(0x6903, topaz),
ID(0x6907, topaz),
ID(0x6920, tonga), ID(0x6921, tonga), ID(0x6928, tonga), ID(0x6929, tonga),
ID(0x692b, tonga), ID(0x692f, tonga), ID(0x6930, tonga), ID(0x6938, tonga),
ID(0x6939, tonga), ID(0x693b, tonga),
ID(0x7300, fiji), ID(0x730f, fiji),
ID(0x9870, carrizo), ID(0x9874, carrizo), ID(0x9875, carrizo), ID(0x9876, carrizo),
ID(0x9877, carrizo),
ID(0x98e4, stoney),
ID(0x67c0, polaris10), ID(0x67c1, polaris10), ID(0x67c2, polaris10), ID(0x67c4, polaris10),
ID(0x67c7, polaris10), ID(0x67c8, polaris10), ID(0x67c9, polaris10), ID(0x67ca, polaris10),
ID(0x67cc, polaris10), ID(0x67cf, polaris10), ID(0x67d0, polaris10), ID(0x67d4, polaris10),
ID(0x67df, polaris10), ID(0x6fdf, polaris10),
ID(0x67e0, polaris11), ID(0x67e1, polaris11), ID(0x67e3, polaris11), ID(0x67e7, polaris11),
ID(0x67e8, polaris11), ID(0x67e9, polaris11), ID(0x67eb, polaris11), ID(0x67ef, polaris11),
ID(0x67ff, polaris11),
ID(0x6980, polaris12), ID(0x6981, polaris12), ID(0x6985, polaris12), ID(0x6986, polaris12),
ID(0x6987, polaris12), ID(0x698f, polaris12), ID(0x6995, polaris12), ID(0x6997, polaris12),
ID(0x699f, polaris12),
ID(0x694c, vegam), ID(0x694e, vegam), ID(0x694f, vegam),
ID(0x6860, vega10), ID(0x6861, vega10), ID(0x6862, vega10), ID(0x6863, vega10),
ID(0x6864, vega10), ID(0x6867, vega10), ID(0x6868, vega10), ID(0x6869, vega10),
ID(0x686a, vega10), ID(0x686b, vega10), ID(0x686c, vega10), ID(0x686d, vega10),
ID(0x686e, vega10), ID(0x686f, vega10), ID(0x687f, vega10),
ID(0x69a0, vega12), ID(0x69a1, vega12), ID(0x69a2, vega12), ID(0x69a3, vega12),
ID(0x69af, vega12),
ID(0x66a0, vega20), ID(0x66a1, vega20), ID(0x66a2, vega20), ID(0x66a3, vega20),
ID(0x66a4, vega20), ID(0x66a7, vega20), ID(0x66af, vega20),
ID(0x15d8, raven), ID(0x15dd, raven),
ID(0x15e7, renoir), ID(0x1636, renoir), ID(0x1638, renoir), ID(0x164c, renoir),
ID(0x7388, arcturus), ID(0x738c, arcturus), ID(0x738e, arcturus), ID(0x7390, arcturus),
ID(0x7408, aldebaran), ID(0x740c, aldebaran), ID(0x740f, aldebaran), ID(0x7410, aldebaran),
ID(0x7310, navi10), ID(0x7312, navi10), ID(0x7318, navi10), ID(0x7319, navi10),
ID(0x731a, navi10), ID(0x731b, navi10), ID(0x731e, navi10), ID(0x731f, navi10),
ID(0x7360, navi12), ID(0x7362, navi12),
ID(0x7340, navi14), ID(0x7341, navi14), ID(0x7347, navi14), ID(0x734f, navi14),
ID(0x73a0, sienna_cichlid), ID(0x73a1, sienna_cichlid), ID(0x73a2, sienna_cichlid),
ID(0x73a3, sienna_cichlid), ID(0x73a5, sienna_cichlid), ID(0x73a8, sienna_cichlid),
ID(0x73a9, sienna_cichlid), ID(0x73ab, sienna_cichlid), ID(0x73ac, sienna_cichlid),
ID(0x73ad, sienna_cichlid), ID(0x73ae, sienna_cichlid), ID(0x73af, sienna_cichlid),
ID(0x73bf, sienna_cichlid),
ID(0x73c0, navy_flounder), ID(0x73c1, navy_flounder), ID(0x73c3, navy_flounder),
ID(0x73da, navy_flounder), ID(0x73db, navy_flounder), ID(0x73dc, navy_flounder),
ID(0x73dd, navy_flounder), ID(0x73de, navy_flounder), ID(0x73df, navy_flounder),
ID(0x73e0, dimgrey_cavefish), ID(0x73e1, dimgrey_cavefish), ID(0x73e2, dimgrey_cavefish),
ID(0x73e3, dimgrey_cavefish), ID(0x73e8, dimgrey_cavefish), ID(0x73e9, dimgrey_cavefish),
ID(0x73ea, dimgrey_cavefish), ID(0x73eb, dimgrey_cavefish), ID(0x73ec, dimgrey_cavefish),
ID(0x73ed, dimgrey_cavefish), ID(0x73ef, dimgrey_cavefish), ID(0x73ff, dimgrey_cavefish),
ID(0x7420, beige_goby), ID(0x7421, beige_goby), ID(0x7422, beige_goby),
ID(0x7423, beige_goby), ID(0x7424, beige_goby), ID(0x743f, beige_goby),
ID(0x164d, yellow_carp), ID(0x1681, yellow_carp),
/* amdgpu binds the other chips by class alone, so their ids are from the PCI ID Repository. */
ID(0x1435, vangogh), ID(0x163f, vangogh),
ID(0x13c0, raphael), ID(0x1506, raphael), ID(0x164e, raphael),
ID(0x7448, navi31), ID(0x7449, navi31), ID(0x744a, navi31), ID(0x744b, navi31),
ID(0x744c, navi31), ID(0x745e, navi31),
ID(0x7460, navi32), ID(0x7461, navi32), ID(0x7470, navi32), ID(0x747e, navi32),
ID(0x73f0, navi33), ID(0x7480, navi33), ID(0x7481, navi33), ID(0x7483, navi33),
ID(0x7487, navi33), ID(0x7489, navi33), ID(0x748b, navi33), ID(0x7499, navi33),
ID(0x749f, navi33),
ID(0x15bf, phoenix), ID(0x15c8, phoenix), ID(0x164f, phoenix), ID(0x1900, phoenix),
ID(0x1901, phoenix),
ID(0x150e, strix), ID(0x1586, strix_halo), ID(0x1114, krackan), ID(0x1902, krackan2),
ID(0x7590, navi44), ID(0x7550, navi48), ID(0x7551, navi48),
#endif
