/* SPDX-License-Identifier: MIT */
/* Just enough of Linux for Unicorn to run a static program with one thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <unicorn/unicorn.h>

/* The emulated addresses, from 0. */
#define PROCESS_BYTES (2ull << 30)
#define STACK_BYTES (64ull << 20)

struct process {
	uc_arch arch;
	char *memory;
	uint64_t entry, stack, heap;
	uint64_t base; /* what was added to the file's addresses */
	uint64_t code_start, code_end;

	const char *name;  /* for messages */
	uint64_t *entropy; /* optional: the state that getrandom() draws from */
	/* Optional. It gets the system call of PROCESS_CALL, and gives its result. */
	long (*on_call)(const uint64_t *arguments);
};

/* Loads argv[0], and lays out its arguments. */
struct process process_load(char **argv);

/* Returns the program's exit status. */
int process_run(uc_engine *engine, const struct process *process);

uint64_t process_stack_pointer(uc_engine *engine);
/* Right after a call, where it will return. */
uint64_t process_return_address(uc_engine *engine);
