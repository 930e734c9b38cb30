/* SPDX-License-Identifier: MIT */
/*
 * A KVM guest for this process, which runs our own functions in ring 0. It has this program's code
 * and static data, and the memory below, all at our own addresses.
 */
#pragma once

#include "selftest.h"

/* Linux starts our heap anywhere in the GiB after our data. */
#define GUEST_RAM ((char *)(2048ul << 20))
#define GUEST_RAM_BYTES ((size_t)512 << 20)
/* One page each, of kinds that cannot be secure. */
#define GUEST_SHARED ((char *)(2600ul << 20))
#define GUEST_ROM ((char *)(2602ul << 20))

void guest_create(void);
void guest_destroy(void);
long guest_call(const void *function, uintptr_t first, uintptr_t second, uintptr_t third);
#define IN_GUEST(function, first, second, third) \
	guest_call(function, (uintptr_t)(first), (uintptr_t)(second), (uintptr_t)(third))

long guest_hypercall(unsigned long number, unsigned long first, unsigned long second);
