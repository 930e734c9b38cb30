// SPDX-License-Identifier: MIT
/*
 * The LLC attack's methods on a perfect channel, with no cache in it. Takes the bytes of keys. For
 * each it prints the matches of a scan, the matches needed, and the bytes of the guess.
 */
#include <stdio.h>
#include <stdlib.h>

#include "../../../attacks/prime-probe-llc/method.h"
#include "protect.h"
#include "victim.h"

static struct service service;
static bool squared;

void protect_region(const void *start, size_t length)
{
	(void)start;
	(void)length;
}

void protect_enter(void)
{
}

void protect_leave(void)
{
}

void prime_set(const struct eviction_set *set)
{
	(void)set;
}

bool set_was_used(const struct eviction_set *set)
{
	(void)set;
	return squared;
}

static void run_victim(void)
{
	squared = !victim_run(&service, 0);
}

int main(int argc, char **argv)
{
	const struct method *method;

	victim_setup(&service);
	method = service.algorithm == SLIDING_WINDOW ? &window_method : &exponent_method;
	for (int first = 1; first < argc; first += KEY_BYTES) {
		struct watch watch = { 0 };
		bool active[SCAN_SLOTS];
		uint8_t key[KEY_BYTES];

		for (int byte = 0; byte < KEY_BYTES; byte++)
			key[byte] = strtoul(argv[first + byte], NULL, 10);
		victim_plant_key(key);
		for (int slot = 0; slot < SCAN_SLOTS; slot++) {
			method->request(&service, slot);
			run_victim();
			active[slot] = squared;
		}
		printf("%u\n%u\n", method->matches(active), method->enough_matches);
		method->guess(&service, &watch, run_victim, key);
		for (int byte = 0; byte < KEY_BYTES; byte++)
			printf("%u\n", key[byte]);
	}
	return EXIT_SUCCESS;
}
