/* SPDX-License-Identifier: MIT */
/*
 * The processors whose prefetch control is known, by Linux's names for them. The planner reads
 * this file too (lab/checks_prefetch.py), so keep each row on one line.
 *
 * A mask of 0 stands for controls that only PreFence's own table has: several registers, or
 * prefetchers that cores share.
 */
#pragma once
#include <stddef.h>
#include <stdint.h>

#define ANY_MODEL (-1)

enum vendor {
	INTEL,
	AMD,
	ARM
};
/* PreFence's patches and the cpuactlr module check the model again. A test keeps them in step. */
enum defenses {
	PREFETCH_OFF = 1,
	PREFENCE = 2,
	BOTH = PREFETCH_OFF | PREFENCE
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is for readers. */
static const struct model {
	enum vendor vendor;
	int family;
	int model; /* on Arm, the part number */
	uint64_t mask;
	enum defenses defenses;
	const char *name;
} models[] = {
	{ INTEL, 6, 0x1e, 0xf, BOTH, "NEHALEM" },
	{ INTEL, 6, 0x1f, 0xf, BOTH, "NEHALEM_G" },
	{ INTEL, 6, 0x1a, 0xf, BOTH, "NEHALEM_EP" },
	{ INTEL, 6, 0x2e, 0xf, BOTH, "NEHALEM_EX" },
	{ INTEL, 6, 0x25, 0xf, BOTH, "WESTMERE" },
	{ INTEL, 6, 0x2c, 0xf, BOTH, "WESTMERE_EP" },
	{ INTEL, 6, 0x2f, 0xf, BOTH, "WESTMERE_EX" },
	{ INTEL, 6, 0x2a, 0xf, BOTH, "SANDYBRIDGE" },
	{ INTEL, 6, 0x2d, 0xf, BOTH, "SANDYBRIDGE_X" },
	{ INTEL, 6, 0x3a, 0xf, BOTH, "IVYBRIDGE" },
	{ INTEL, 6, 0x3e, 0xf, BOTH, "IVYBRIDGE_X" },
	{ INTEL, 6, 0x3c, 0xf, BOTH, "HASWELL" },
	{ INTEL, 6, 0x3f, 0xf, BOTH, "HASWELL_X" },
	{ INTEL, 6, 0x45, 0xf, BOTH, "HASWELL_L" },
	{ INTEL, 6, 0x46, 0xf, BOTH, "HASWELL_G" },
	{ INTEL, 6, 0x3d, 0xf, BOTH, "BROADWELL" },
	{ INTEL, 6, 0x47, 0xf, BOTH, "BROADWELL_G" },
	{ INTEL, 6, 0x4f, 0xf, BOTH, "BROADWELL_X" },
	{ INTEL, 6, 0x56, 0xf, BOTH, "BROADWELL_D" },
	{ INTEL, 6, 0x4e, 0xf, BOTH, "SKYLAKE_L" },
	{ INTEL, 6, 0x5e, 0xf, BOTH, "SKYLAKE" },
	{ INTEL, 6, 0x55, 0xf, BOTH, "SKYLAKE_X" },
	{ INTEL, 6, 0x8e, 0xf, BOTH, "KABYLAKE_L" },
	{ INTEL, 6, 0x9e, 0xf, BOTH, "KABYLAKE" },
	{ INTEL, 6, 0xa5, 0xf, BOTH, "COMETLAKE" },
	{ INTEL, 6, 0xa6, 0xf, BOTH, "COMETLAKE_L" },
	{ INTEL, 6, 0x66, 0xf, BOTH, "CANNONLAKE_L" },
	{ INTEL, 6, 0x6a, 0xf, BOTH, "ICELAKE_X" },
	{ INTEL, 6, 0x6c, 0xf, BOTH, "ICELAKE_D" },
	{ INTEL, 6, 0x7d, 0xf, BOTH, "ICELAKE" },
	{ INTEL, 6, 0x7e, 0xf, BOTH, "ICELAKE_L" },
	{ INTEL, 6, 0x8c, 0xf, BOTH, "TIGERLAKE_L" },
	{ INTEL, 6, 0x8d, 0xf, BOTH, "TIGERLAKE" },
	{ INTEL, 6, 0xa7, 0xf, BOTH, "ROCKETLAKE" },
	{ INTEL, 6, 0x97, 0x2f, BOTH, "ALDERLAKE" },
	{ INTEL, 6, 0xb7, 0x2f, BOTH, "RAPTORLAKE" },
	{ INTEL, 6, 0xbf, 0x2f, BOTH, "RAPTORLAKE_S" },
	{ INTEL, 6, 0x0f, 0, PREFENCE, "CORE2_MEROM" },
	{ INTEL, 6, 0x16, 0, PREFENCE, "CORE2_MEROM_L" },
	{ INTEL, 6, 0x17, 0, PREFENCE, "CORE2_PENRYN" },
	{ INTEL, 6, 0x1d, 0, PREFENCE, "CORE2_DUNNINGTON" },
	{ INTEL, 6, 0x9a, 0, PREFENCE, "ALDERLAKE_L" },
	{ INTEL, 6, 0xba, 0, PREFENCE, "RAPTORLAKE_P" },
	{ INTEL, 6, 0xac, 0, PREFENCE, "METEORLAKE" },
	{ INTEL, 6, 0xaa, 0, PREFENCE, "METEORLAKE_L" },
	{ INTEL, 6, 0x37, 0, PREFENCE, "ATOM_SILVERMONT" },
	{ INTEL, 6, 0x4d, 0, PREFENCE, "ATOM_SILVERMONT_D" },
	{ INTEL, 6, 0x4c, 0, PREFENCE, "ATOM_AIRMONT" },
	{ INTEL, 6, 0x5c, 0, PREFENCE, "ATOM_GOLDMONT" },
	{ INTEL, 6, 0x5f, 0, PREFENCE, "ATOM_GOLDMONT_D" },
	{ INTEL, 6, 0x7a, 0, PREFENCE, "ATOM_GOLDMONT_PLUS" },
	{ INTEL, 6, 0x96, 0, PREFENCE, "ATOM_TREMONT" },
	{ INTEL, 6, 0x86, 0, PREFENCE, "ATOM_TREMONT_D" },
	{ INTEL, 6, 0x9c, 0, PREFENCE, "ATOM_TREMONT_L" },
	{ INTEL, 6, 0xbe, 0, PREFENCE, "ATOM_GRACEMONT" },
	{ INTEL, 6, 0x57, 0, PREFENCE, "XEON_PHI_KNL" },
	{ INTEL, 6, 0x85, 0, PREFENCE, "XEON_PHI_KNM" },
	{ INTEL, 15, ANY_MODEL, 0, PREFENCE, "NETBURST" },
	{ AMD, 0x10, ANY_MODEL, 0, PREFENCE, "FAMILY_10H" },
	{ AMD, 0x11, ANY_MODEL, 0, PREFENCE, "FAMILY_11H" },
	{ AMD, 0x12, ANY_MODEL, 0, PREFENCE, "FAMILY_12H" },
	{ AMD, 0x14, ANY_MODEL, 0, PREFENCE, "FAMILY_14H" },
	{ AMD, 0x15, ANY_MODEL, 0, PREFENCE, "FAMILY_15H" },
	{ AMD, 0x16, ANY_MODEL, 0, PREFENCE, "FAMILY_16H" },
	{ AMD, 0x19, ANY_MODEL, 0x2f, BOTH, "ZEN_3_AND_4" },
	{ ARM, 0, 0xd03, 0, PREFENCE, "CORTEX_A53" },
	{ ARM, 0, 0xd07, 0x0100000100200000, PREFENCE, "CORTEX_A57" },
	{ ARM, 0, 0xd08, 0x0100040100200000, BOTH, "CORTEX_A72" },
	{ ARM, 0, 0xd0b, 0, PREFENCE, "CORTEX_A76" },
	{ ARM, 0, 0xd0e, 0, PREFENCE, "CORTEX_A76AE" },
	{ ARM, 0, 0xd0d, 0, PREFENCE, "CORTEX_A77" },
	{ ARM, 0, 0xd0c, 0, PREFENCE, "NEOVERSE_N1" },
};

/* No bits for a processor that prefetch-off cannot drive. */
static uint64_t mask_of(enum vendor vendor, int family, int model)
{
	for (size_t i = 0; i < sizeof(models) / sizeof(*models); i++) {
		const struct model *row = &models[i];

		if (row->vendor == vendor && row->family == family &&
		    (row->model == model || row->model == ANY_MODEL) &&
		    (row->defenses & PREFETCH_OFF))
			return row->mask;
	}
	return 0;
}
