/* SPDX-License-Identifier: MIT */
#pragma once
#include <cpuid.h>
#include <err.h>

#include "control.h"
#include "models.h"

#define MSR_INTEL_MISC_FEATURE_CONTROL 0x1a4
#define MSR_AMD_PREFETCH_CONTROL 0xc0000108
#define AMD_HAS_PREFETCH_CONTROL (1u << 13)
#define INTEL_HYBRID (1u << 15)

static struct control find_control(void)
{
	struct control msr = { .path = "/dev/cpu/%d/msr", .driver = "the msr module" };
	unsigned int signature = 0, eax = 0, edx = 0, unused;
	int family, model;

	__get_cpuid(1, &signature, &unused, &unused, &unused);
	family = (int)((signature >> 8 & 0xf) + (signature >> 20 & 0xff));
	model = (int)((signature >> 4 & 0xf) | (signature >> 12 & 0xf0));

	/* Not every Zen 3 has the register. */
	if (__builtin_cpu_is("amd") && __get_cpuid(0x80000021, &eax, &unused, &unused, &unused) &&
	    (eax & AMD_HAS_PREFETCH_CONTROL)) {
		msr.offset = MSR_AMD_PREFETCH_CONTROL;
		msr.mask = mask_of(AMD, family, model);
	}
	if (__builtin_cpu_is("intel")) {
		__get_cpuid_count(7, 0, &unused, &unused, &unused, &edx);
		if (edx & INTEL_HYBRID)
			errx(UNSUPPORTED, "the efficiency cores of a hybrid part have other bits");
		msr.offset = MSR_INTEL_MISC_FEATURE_CONTROL;
		msr.mask = mask_of(INTEL, family, model);
	}
	if (!msr.mask)
		errx(UNSUPPORTED, "no known prefetch control for family %#x model %#x", family,
		     model);
	return msr;
}
