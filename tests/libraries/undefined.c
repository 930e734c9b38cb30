// SPDX-License-Identifier: MIT
/* Runs a victim on secrets that memcheck takes for undefined, so that it reports their uses. */
#include <stdlib.h>
#include <valgrind/memcheck.h>

#include "victim.h"

#define SECRETS 8

int main(void)
{
	static uint8_t secret[MAX_SECRET_BYTES];

	for (int turn = 0; turn < SECRETS; turn++) {
		for (size_t byte = 0; byte < victim_secret_bytes; byte++)
			secret[byte] = turn ? random() : 0;
		VALGRIND_MAKE_MEM_UNDEFINED(secret, victim_secret_bytes);
		victim_use(secret);
	}
	return EXIT_SUCCESS;
}
