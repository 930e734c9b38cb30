/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdint.h>

enum scope {
	SAME_PROCESS,
	CROSS_PROCESS,
	SMT_SIBLING,
	CROSS_CORE,
	CROSS_VM,
};

struct options {
	uint64_t trials;
	uint64_t seed;
	unsigned int keys; /* 0: as many as the attack proposes */
	enum scope scope;
	int cpu;	      /* negative: the last one allowed */
	uint32_t threshold;   /* 0: none given */
	unsigned int timeout; /* seconds that the victim may stay silent */
	char **victim_command;
};

/* Exits with EXIT_USAGE and one line on anything that it does not understand. */
struct options parse_options(int argc, char **argv);
/*
 * For a parameter of one attack: removes `name VALUE` from the arguments, and returns the value's
 * place in `values`, which ends with NULL. Without the option that is 0.
 */
unsigned int take_choice(int *argc, char **argv, const char *name, const char *const *values);
const char *scope_name(enum scope scope);
