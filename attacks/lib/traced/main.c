// SPDX-License-Identifier: MIT
/* A victim as a program for an emulator, which records what it does between the two calls. */
#include <unistd.h>

#include "secret.h"
#include "traced.h"

int main(void)
{
	static _Alignas(PAGE_BYTES) char shared[SHARED_BYTES];
	size_t bytes = secret_bytes();

	victim_setup(shared);
	for (;;) {
		long secret = syscall(PROCESS_CALL, TRACED_READY, secret_buffer(shared), bytes);

		syscall(PROCESS_CALL, TRACED_RESULT, victim_run(shared, secret));
	}
}
