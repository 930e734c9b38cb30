/* SPDX-License-Identifier: MIT */
/* Records one call of the victim, under Unicorn. Every call starts from the same state. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A step is an instruction's address, or with ACCESS the address of a load or store of the last. */
#define ACCESS (1u << 31)
/* On the first instruction after a call, and after a return. */
#define ENTERED (1u << 30)
#define RETURNED (1u << 29)
#define PC(step) ((step) & (RETURNED - 1))

#define MAX_STEPS (1u << 26)
#define MAX_DEPTH 4096

struct trace {
	uint64_t result;
	size_t count;
	uint32_t steps[MAX_STEPS];
};

struct call {
	unsigned int class;
	const uint8_t *bytes; /* MAX_SECRET_BYTES, for a victim that takes some */
	uint64_t entropy;     /* seeds what getrandom() gives it */
	unsigned int earlier; /* calls like it that come first, and are not recorded */
};

/* Sets the victim up, and calls `study` with the bytes that it takes, or 0. */
_Noreturn void record_open(char **command, void (*study)(size_t secret_bytes));
struct trace *record_allocate(void);
void record(const struct call *call, struct trace *into);
