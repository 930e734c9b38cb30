/* SPDX-License-Identifier: MIT */
/* What a victim implements. The same object runs inside the attacker and as its own process. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define LINE_BYTES ((size_t)64)
#define PAGE_BYTES ((size_t)4096)
#define SHARED_BYTES (64 * PAGE_BYTES)
#define KEY_BYTES 16
#define MAX_SECRET_BYTES PAGE_BYTES

#ifdef __cplusplus
extern "C" {
#endif

/* Where in the shared memory the victim put the table that its secret indexes. */
struct table {
	size_t offset;
	size_t bytes;
};

/*
 * Optional, and called once. `shared` is SHARED_BYTES of zeroed, page-aligned memory that the
 * attacker maps too, as it would a shared library's constants.
 */
struct table victim_setup(void *shared);

/*
 * One operation on `victim_secret_bytes` of secret: all zeros in half of the trials, and fresh
 * random bytes in the others. Return something that was computed from them. That keeps the
 * compiler from dropping the work, and shows that the secret was used.
 */
extern const size_t victim_secret_bytes;
uint64_t victim_use(const uint8_t *secret);

/*
 * In place of those two: the same on a secret of class `secret`. Turn the class into an input
 * without a branch or a lookup, or the test will find that instead.
 */
uint64_t victim_run(void *shared, unsigned int secret);

/* Only for a victim whose key an attack recovers: from now on, class 0 works with this key. */
void victim_plant_key(const uint8_t *key);

#ifdef __cplusplus
}
#endif
