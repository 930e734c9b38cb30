// SPDX-License-Identifier: GPL-2.0-only
#include "cpuid.h"

#define DESCRIPTORS_IN_LEAF_4 0xff01
#define CACHE_DATA 1
#define CACHE_CODE 2
#define CACHE_UNIFIED 3
#define CACHE_SELF_INITIALISING (1u << 8)
#define CACHE_CORE_COUNT 0xfc000000
#define CACHE_INCLUSIVE (1u << 1)
#define CACHE_HASHED (1u << 2)
#define HAS_FLUSH_CMD (1u << 28)
#define HAS_ARCH_CAPABILITIES (1u << 29)
#define HAS_INVARIANT_TSC (1u << 8)
#define WAYS_IN_LEAF_4 7
#define HAS_SVM (1u << 2)
#define HAS_TOPOLOGY (1u << 22)
#define HAS_ALLOCATION (1u << 15)
#define ALLOCATES_L3 (1u << 1)

static void describe(const struct cache_config *cache, unsigned level, unsigned type,
		     uint64_t sharers, struct cpuid *answer)
{
	uint32_t ids = 1;

	while (ids < sharers)
		ids *= 2;
	answer->eax = (answer->eax & CACHE_CORE_COUNT) | (ids - 1) << 14 | CACHE_SELF_INITIALISING |
		      level << 5 | type;
	answer->ebx = (cache->ways - 1) << 22 | (LINE_BYTES - 1);
	answer->ecx = config_sets(cache) - 1;
	answer->edx = 0;
}

static void amend_cache(const struct config *config, uint32_t subleaf, struct cpuid *answer)
{
	if (subleaf == 0) {
		describe(&config->l1d, 1, CACHE_DATA, config->threads_per_core, answer);
	} else if (subleaf == 1 && config->l1i.ways) {
		describe(&config->l1i, 1, CACHE_CODE, config->threads_per_core, answer);
	} else if (subleaf == 2) {
		describe(&config->l2, 2, CACHE_UNIFIED, config->threads_per_core, answer);
	} else if (subleaf == 3) {
		describe(&config->llc, 3, CACHE_UNIFIED, config->cpus, answer);
		answer->edx =
			config->llc_inclusive * CACHE_INCLUSIVE | config->llc_hashed * CACHE_HASHED;
	}
}

void cpuid_amend(const struct config *config, uint32_t leaf, uint32_t subleaf, struct cpuid *answer)
{
	switch (leaf) {
	case 2:
		*answer = (struct cpuid){ .eax = DESCRIPTORS_IN_LEAF_4 };
		break;
	case 4:
	case 0x8000001d:
		amend_cache(config, subleaf, answer);
		break;
	case 7:
		if (subleaf == 0)
			answer->edx |= HAS_FLUSH_CMD | HAS_ARCH_CAPABILITIES;
		if (subleaf == 0 && config->cpu.cat_classes)
			answer->ebx |= HAS_ALLOCATION;
		break;
	case 0x10:
		if (subleaf == 0 && config->cpu.cat_classes)
			*answer = (struct cpuid){ .ebx = ALLOCATES_L3 };
		if (subleaf == 1 && config->cpu.cat_classes)
			*answer = (struct cpuid){ .eax = config->llc.ways - 1,
						  .edx = config->cpu.cat_classes - 1 };
		break;
	case 0x15:
		/* A crystal as fast as the core: the TSC and the APIC timer both count cycles. */
		*answer = (struct cpuid){ .eax = 1, .ebx = 1 };
		/* Where its hertz do not fit, Linux takes them from the next leaf. */
		if (config->cpu.mhz <= UINT32_MAX / 1000000)
			answer->ecx = config->cpu.mhz * 1000000;
		break;
	case 0x16:
		*answer = (struct cpuid){ .eax = config->cpu.mhz, .ebx = config->cpu.mhz };
		break;
	case 0x80000001:
		/* Only with this does Linux ask an AMD CPU for more of its caches than their size.
		 */
		if (answer->ecx & HAS_SVM)
			answer->ecx |= HAS_TOPOLOGY;
		break;
	case 0x80000006:
		answer->ecx = config->l2.size_kib << 16 | WAYS_IN_LEAF_4 << 12 | LINE_BYTES;
		break;
	case 0x80000007:
		answer->edx |= HAS_INVARIANT_TSC;
		break;
	default:
		break;
	}
}
