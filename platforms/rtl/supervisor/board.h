/* SPDX-License-Identifier: MIT */
/* What the supervisor on the core and the simulator around it agree on. */
#pragma once

#include <stdint.h>

#define RAM_BASE 0x80000000ul
#define RAM_BYTES 0x10000000ul
#define MODULE_BASE 0x80100000ul
#define FRAMES_BASE 0x80200000ul
/* A store of a message's address ends once the simulator has put its reply there. */
#define DOORBELL 0x10000000ul
#define MHZ 100
#define PROCESSES 2

/* Calls that are none of Linux's. */
enum {
	CALL_BOOT = 0x10000,
	CALL_FAULT, /* with mcause, mepc, mtval, and whether the supervisor was running */
	CALL_STUCK, /* the only process waits for another */
};

enum action {
	RETURN, /* `result` to the process */
	REMAP,	/* the same, and its page table has changed */
	LOADED, /* the same, and writes to that file go to the module at `pc` */
	START,	/* the process anew, with `satp`, `pc` and `sp` */
	FORK,	/* the other process is a copy, in `satp` */
	RETRY,	/* after the other process has run */
	END,	/* only the other process is left */
};

/* The first three are the modes of scflush. */
enum flush {
	NAIVE,
	LLSF,
	CLSF,
	NO_FLUSH
};

struct call {
	uint64_t number, process, args[6];
};

struct reply {
	uint64_t action, result, satp, pc, sp;
	/* Only to CALL_BOOT. */
	uint64_t flush, at_entry, misses;
};

/* One cache line, as the proxy kernel has. */
union message {
	struct call call;
	struct reply reply;
};
