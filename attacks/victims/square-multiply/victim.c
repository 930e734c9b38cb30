// SPDX-License-Identifier: MIT
/*
 * Each run is one time slot of an exponentiation: one square or one multiply. The planted key is
 * the exponent, at first zero. So class 0 gets what follows a bit of 0, the next square, and class
 * 1 what follows a bit of 1, a multiply.
 */
#include <protect.h>
#include <stdlib.h>

#include "service.h"
#include "steps.h"
#include "victim.h"

#define LIMBS 8

static const uint64_t BASE[LIMBS] = { 3 };
static uint64_t exponent[KEY_BYTES / sizeof(uint64_t)];

/* The key's first byte is the exponent's most significant. */
void victim_plant_key(const uint8_t *key)
{
	for (int byte = 0; byte < KEY_BYTES; byte++) {
		uint64_t *limb = &exponent[(KEY_BYTES - 1 - byte) / sizeof(*limb)];

		*limb = *limb << 8 | key[byte];
	}
	modexp_start(BASE, exponent, 8 * sizeof(exponent));
}

struct table victim_setup(void *shared)
{
	/* The prime 2^512 - 569. */
	static const uint64_t modulus[LIMBS] = { -569, -1, -1, -1, -1, -1, -1, -1 };
	struct service *service = shared;

	service->algorithm = SQUARE_MULTIPLY;
	service->offsets[0] = (uintptr_t)modexp_square_code() % PAGE_BYTES;
	modexp_set_modulus(modulus, LIMBS);
	modexp_mark_pages();
	/* One section for good, or a defense could shake off the attacker just by moving pages. */
	protect_enter();
	atexit(protect_leave);
	modexp_start(BASE, exponent, 8 * sizeof(exponent));
	return (struct table){ .offset = 0, .bytes = sizeof(*service) };
}

uint64_t victim_run(void *shared, unsigned int secret)
{
	const struct service *service = shared;

	if (service->restart)
		modexp_start(BASE, exponent, 8 * sizeof(exponent));
	return modexp_step(secret & 1);
}
