// SPDX-License-Identifier: MIT
/*
 * Two processes take turns, and each reads OWN KiB of its own, as in lat_ctx. Both then write the
 * same SHARED KiB, as a larger kernel would on the way. Prints the nanoseconds of one turn.
 */
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KIB 1024
#define MOST_KIB 64
#define LINE_BYTES 64
#define ROUNDS 30

static volatile char own[MOST_KIB * KIB], *shared;
static size_t own_bytes, shared_bytes;

static double take_turns(void)
{
	struct timespec now;

	for (int round = 0; round < ROUNDS; round++) {
		for (size_t at = 0; at < own_bytes; at += LINE_BYTES)
			(void)own[at];
		for (size_t at = 0; at < shared_bytes; at += LINE_BYTES)
			shared[at]++;
		sched_yield();
	}
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

int main(int argc, char **argv)
{
	int file = memfd_create("shared", 0);

	if (argc != 3)
		errx(2, "takes OWN SHARED");
	own_bytes = strtoul(argv[1], NULL, 10) * KIB;
	shared_bytes = strtoul(argv[2], NULL, 10) * KIB;
	if (own_bytes > sizeof(own) || shared_bytes > sizeof(own))
		errx(2, "each size is at most %d", MOST_KIB);
	if (ftruncate(file, sizeof(own)))
		err(EXIT_FAILURE, "ftruncate");
	shared = mmap(NULL, sizeof(own), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

	pid_t child = fork();

	if (shared == MAP_FAILED || child < 0)
		err(EXIT_FAILURE, "cannot start the second process");
	/* After the fork, so that each has frames of its own. */
	memset((char *)own, 1, own_bytes);

	double warm = take_turns(), timed = take_turns();

	take_turns();
	if (child && wait(NULL) == child)
		printf("%f\n", (timed - warm) / (2 * ROUNDS));
	return EXIT_SUCCESS;
}
