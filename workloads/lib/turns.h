/* SPDX-License-Identifier: MIT */
/*
 * Times a workload in turns of about 0.1 ms. Where leakbench can keep the baseline's build alive
 * beside the defense's, the two take turns, so whatever slows the machine slows both.
 */
#pragma once

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "clock.h"

#define TURNS_SOCKET "LEAKBENCH_TURNS"
#define TURN_NANOSECONDS 1e5
#define TURNS_MOST 100
#define TURNS_LEAST 5
#define TURNS_NANOSECONDS 1e9 /* slow work gets fewer turns */

/* Whether there is another turn after `taken`, the first of which began at `start`. */
static inline int turns_go_on(int taken, double start)
{
	return taken < TURNS_LEAST ||
	       (taken < TURNS_MOST && nanoseconds() - start < TURNS_NANOSECONDS);
}

static inline int turns_wait(int referee)
{
	char go = 0;

	if (write(referee, &go, 1) != 1 || read(referee, &go, 1) != 1)
		errx(EXIT_FAILURE,
		     "lost its turn; start it directly, and from one process at a time");
	return go;
}

static inline double turns_time(void (*work)(void), unsigned long calls)
{
	double start = nanoseconds();

	while (calls--)
		work();
	return nanoseconds() - start;
}

static inline int turns_ascending(const void *a, const void *b)
{
	double first = *(const double *)a, second = *(const double *)b;

	return (first > second) - (first < second);
}

/* Calls `work` again and again, and prints the time of one call as the metric `name`. */
static inline void time_in_turns(const char *name, void (*work)(void))
{
	const char *referee = getenv(TURNS_SOCKET);
	double times[TURNS_MOST], start;
	unsigned long calls = 1;
	int taken = 0;

	work();
	/* Twice, so that one interruption does not leave the turns too short. */
	for (int long_enough = 0; long_enough < 2 && calls < 1UL << 30;) {
		long_enough = turns_time(work, calls) < TURN_NANOSECONDS ? 0 : long_enough + 1;
		if (!long_enough)
			calls += calls / 2 + 1;
	}

	start = nanoseconds();
	while (referee ? turns_wait(atoi(referee)) : turns_go_on(taken, start)) {
		/* The other build has had the caches and the branch predictor. */
		turns_time(work, calls / 4 + 1);
		times[taken++] = turns_time(work, calls) / calls;
	}
	if (referee) {
		printf("turns %s", name);
		for (int turn = 0; turn < taken; turn++)
			printf(" %.6g", times[turn]);
		printf("\n");
	}
	qsort(times, taken, sizeof(*times), turns_ascending);
	printf("metric %s %.6g ns\n", name, times[taken / 2]);
}
