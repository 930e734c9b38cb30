/* SPDX-License-Identifier: MIT */
/* Just enough of Linux for Unicorn to run a program with one thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <unicorn/unicorn.h>

/* The emulated addresses, from 0. */
#define PROCESS_BYTES (2ull << 30)
#define STACK_BYTES (64ull << 20)
#define PAGE 4096

struct process {
	uc_arch arch;
	char *memory;
	uint64_t entry, stack, heap;
	uint64_t base; /* what was added to the file's addresses */
	uint64_t code_start, code_end;
	uint64_t random; /* where the 16 bytes of AT_RANDOM are */

	const char *name;  /* for messages */
	uint64_t *entropy; /* optional: the state that getrandom() draws from */
	/* Optional. It gets the system call of PROCESS_CALL, and gives its result. */
	long (*on_call)(const uint64_t *arguments);
	/* Optional. It sees every system call first, and gives true if it has set the result. */
	bool (*intercept)(uc_engine *engine, long number, const uint64_t *arguments, long *result);
};

/* Loads argv[0], and lays out its arguments. */
struct process process_load(char **argv);
/* The same for a dynamic loader, which then maps the program that argv[1] names. */
struct process process_load_loader(char **argv);

/* Returns the program's exit status. */
int process_run(uc_engine *engine, const struct process *process);

/* The address of new pages that hold zeros, or -ENOMEM. */
long process_reserve(uint64_t bytes);
/* Where the program's bytes are in this process. Exits if they lie outside its memory. */
void *process_buffer(uint64_t address, uint64_t bytes);

uint64_t process_pc(uc_engine *engine);
uint64_t process_stack_pointer(uc_engine *engine);
/* Right after a call, where it will return. */
uint64_t process_return_address(uc_engine *engine);
