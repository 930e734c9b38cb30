// SPDX-License-Identifier: GPL-2.0-only
#include "part.h"

#define MSR_PQR_ASSOC 0xc8f
#define MSR_L3_MASK 0xc90 /* of class 0; the others follow */
#define CLASS_SHIFT 32
#define MAX_CLASSES 16
#define MAX_MASK_BITS 32

/* Static, because all cores share the masks. */
static struct cat {
	uint64_t classes, min_ways, all_ways;
	uint64_t masks[MAX_CLASSES], associations[MAX_CPUS];
} cat;

/* As after a reset: every CPU is in class 0, and every class has every way. */
void *part_start(const struct place *place)
{
	cat = (struct cat){ .classes = twin_number(place, "classes"),
			    .min_ways = twin_number(place, "min_ways") };
	if (place->llc_ways < cat.min_ways || place->llc_ways > MAX_MASK_BITS)
		twin_refuse(place, "needs an LLC with from min_ways to 32 ways");
	cat.all_ways = (1ull << place->llc_ways) - 1;
	for (unsigned i = 0; i < MAX_CLASSES; i++)
		cat.masks[i] = cat.all_ways;
	return NULL;
}

uint64_t part_ways(void *self, const struct requester *by)
{
	return cat.masks[cat.associations[by->cpu] >> CLASS_SHIFT];
}

static bool is_mask(uint32_t number)
{
	return number - MSR_L3_MASK < cat.classes;
}

static bool mask_is_valid(uint64_t mask)
{
	/* Adding the lowest bit clears a whole run of ones, and leaves any second run. */
	bool contiguous = !((mask + (mask & -mask)) & mask);

	return contiguous && !(mask & ~cat.all_ways) &&
	       (uint64_t)__builtin_popcountll(mask) >= cat.min_ways;
}

bool part_read(void *self, const struct requester *by, uint32_t number, uint64_t *value)
{
	if (number == MSR_PQR_ASSOC)
		*value = cat.associations[by->cpu];
	else if (is_mask(number))
		*value = cat.masks[number - MSR_L3_MASK];
	else
		return false;
	return true;
}

/* A value for which hardware would fault is dropped. */
bool part_write(void *self, const struct requester *by, uint32_t number, uint64_t value)
{
	if (number == MSR_PQR_ASSOC && value >> CLASS_SHIFT < cat.classes)
		cat.associations[by->cpu] = value;
	else if (is_mask(number) && mask_is_valid(value))
		cat.masks[number - MSR_L3_MASK] = value;
	return number == MSR_PQR_ASSOC || is_mask(number);
}
