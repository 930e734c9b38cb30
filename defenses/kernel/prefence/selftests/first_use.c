// SPDX-License-Identifier: MIT
/* The first call after a boot patches the kernel's code. Calls beside it must wait for that. */
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#include "selftest.h"

#define MAX_THREADS 16
/* So that some call comes while the first is under way. */
#define SPINS_APART 3000

static atomic_int waiting, exposed;

static void *call_with_the_others(void *argument)
{
	int cpu = (int)(intptr_t)argument;

	pin(cpu);
	prefetchers_off(); /* opens its file */
	for (waiting--; waiting;)
		;
	for (volatile int spin = 0; spin < cpu * SPINS_APART; spin++)
		;
	set_flag(true);
	exposed += !prefetchers_off();
	return NULL;
}

void test_first_use(void)
{
	int count = cpu_count < MAX_THREADS ? cpu_count : MAX_THREADS;
	pthread_t threads[MAX_THREADS];

	waiting = count;
	for (intptr_t cpu = 0; cpu < count; cpu++)
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		if (pthread_create(&threads[cpu], NULL, call_with_the_others, (void *)cpu))
			errx(1, "cannot start a thread");
	for (int cpu = 0; cpu < count; cpu++)
		pthread_join(threads[cpu], NULL);
	check(!exposed, "threads that make their first calls together are all protected");
}
