/* SPDX-License-Identifier: MIT */
/* The flushes of the Linux series flush-naive and fase, at the same points. */
#pragma once

#include "supervisor.h"

static enum flush mode;
static bool at_entry;

static inline void flush(void)
{
	if (mode == NAIVE)
		asm volatile(".4byte 0x0000000b" : : : "memory");
	else if (mode == LLSF)
		asm volatile(".4byte 0x0010000b" : : : "memory");
	else if (mode == CLSF)
		asm volatile(".4byte 0x0020000b" : : : "memory");
}

static inline void mark(bool critical)
{
	if (mode == CLSF)
		write_csr(0x8c0, critical);
}

/* The CSR belongs to the process, and the supervisor runs with it clear. */
static inline void flush_on_entry(struct process *process)
{
	if (mode == CLSF) {
		uint64_t scf = read_csr(0x8c0);

		mark(false);
		process->scf = scf;
	}
	if (at_entry)
		flush();
}

static inline void flush_on_exit(const struct process *process)
{
	if (at_entry)
		flush();
	mark(process->scf);
}

static inline void flush_on_switch(void)
{
	if (!at_entry)
		flush();
}
