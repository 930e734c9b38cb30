/* SPDX-License-Identifier: MIT */
/* What the attack does differently for each of its victims' algorithms. */
#pragma once

#include "service.h"
#include "sets.h"

#define SCAN_SLOTS 128
/* Lines to try in a routine or table: the kernel may keep the set of one busy all the time. */
#define SCAN_LINES 3

/* A line of the victim's, and our eviction set for it. */
struct watch {
	struct eviction_set set;
	unsigned int line; /* counted from the start of its routine or table */
	unsigned int matches;
	bool found;   /* false: the set is only the best of the candidates */
	bool guessed; /* there was no candidate */
};

struct method {
	const char *class_names[2];
	const char *pattern; /* in words, for the report */
	uint8_t key_mask;
	unsigned int watches; /* one for each of the service's first offsets */
	unsigned int first_line;

	/* Makes the request for one time slot of a scan. */
	void (*request)(struct service *service, unsigned int slot);
	/* How often the pattern occurs in SCAN_SLOTS of a set's activity. */
	unsigned int (*matches)(const bool *active);
	unsigned int enough_matches; /* to identify the victim's set */
	/* Leaves the request under which only class 0 uses the first watched line. */
	void (*request_trials)(struct service *service, const struct watch *watches);
	void (*guess)(struct service *service, const struct watch *watches,
		      void (*run_victim)(void), uint8_t *key);
};

extern const struct method exponent_method, window_method, nibbles_method;
