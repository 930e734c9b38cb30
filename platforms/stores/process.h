/* SPDX-License-Identifier: MIT */
/* Just enough of Linux for Unicorn to run a static program with one thread. */
#pragma once

#include "stores.h"

/* The emulated addresses, from 0. */
#define PROCESS_BYTES (2ull << 30)
#define STACK_BYTES (64ull << 20)

struct process {
	uc_arch arch;
	char *memory;
	uint64_t entry, stack, heap;
	uint64_t base; /* what was added to the file's addresses */
	uint64_t code_start, code_end;
};

/* Loads argv[0], and lays out its arguments. */
struct process process_load(char **argv);

/* Returns the program's exit status. */
int process_run(uc_engine *engine, const struct process *process);
