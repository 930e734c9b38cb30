// SPDX-License-Identifier: MIT
/*
 * Takes a count of limbs, the exponent's bits, and the limbs of a modulus, a base and an exponent.
 * Prints the start and length of each marked range, and then the limbs of the power.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "modexp.h"
#include "protect.h"

void protect_region(const void *start, size_t length)
{
	printf("%" PRIuPTR "\n%zu\n", (uintptr_t)start, length);
}

void protect_enter(void)
{
}

void protect_leave(void)
{
}

int main(int argc, char **argv)
{
	uint64_t numbers[3][MODEXP_MAX_LIMBS] = { 0 }, power[MODEXP_MAX_LIMBS];
	size_t limbs = strtoul(argv[1], NULL, 10);

	for (int at = 3; at < argc; at++)
		numbers[(at - 3) / limbs][(at - 3) % limbs] = strtoull(argv[at], NULL, 10);
	modexp_set_modulus(numbers[0], limbs);
	modexp_mark_pages();
	modexp(power, numbers[1], numbers[2], strtoul(argv[2], NULL, 10));
	for (size_t limb = 0; limb < limbs; limb++)
		printf("%" PRIu64 "\n", power[limb]);
	return EXIT_SUCCESS;
}
