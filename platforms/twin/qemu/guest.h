/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The seam between the adapter, which alone knows QEMU's plugin API, and the code for one guest
 * architecture, which alone knows its instructions. A plugin is built with one architecture.
 */
#pragma once
#include <stddef.h>

#include "../model/model.h"

#define MAX_INSTRUCTION_BYTES 16

struct instruction {
	uint8_t bytes[MAX_INSTRUCTION_BYTES];
	size_t length;
	/* QEMU reuses a block for every mapping of its page: at run time only the offsets hold. */
	uint64_t address, block_address;
};

/* What to do when an instruction runs. Those with the same bytes in here are stored once. */
struct hook {
	void (*before)(struct model *model, unsigned cpu, const struct hook *hook);
	uint64_t detail[4]; /* the architecture's own */
};

struct treatment {
	struct hook hook;
	bool only_measuring;   /* the hook is idle until the model starts */
	bool may_amend;	       /* the hook may call guest_amend() */
	bool writes_registers; /* the hook itself does */
	bool jumps;	       /* it may do that, and call guest_jump() */
	bool remaps;	       /* the instruction can change address translation */
	bool switches;	       /* and may do so by changing the root of the page table */
	bool spins;	       /* it marks a loop that waits for another CPU */
	bool uncached_store;
};

struct speculator {
	/* Called before the first instruction of the right path. */
	void (*run_wrong_path)(struct model *model, unsigned cpu, const struct wrong_path *path);
	/* Called for any exception in user code, before the first instruction of its handler. */
	void (*run_past_fault)(struct model *model, unsigned cpu);
};

static inline bool is_kernel(uint64_t address)
{
	return address >> 63;
}

/* From the architecture. */

extern const char arch_name[];
/* The registers that it uses, by QEMU's names and ending in NULL. Indexes below refer to this. */
extern const char *const arch_registers[];
/* Of those, the one with the root of the page table, and its bits that name the frame. */
extern const unsigned arch_root_register;
extern const uint64_t arch_root_bits;
/* NULL if its transient windows are not modelled. */
extern const struct speculator *const arch_speculator;

struct treatment arch_treat(const struct instruction *instruction);
/* These two are called only on a machine with a core or speculation. */
struct step arch_describe(const struct instruction *instruction);
struct page_tables arch_page_tables(unsigned cpu);

/* From the adapter, for use inside hooks. */

typedef void (*amendment)(struct model *model, unsigned cpu);

_Noreturn void guest_fail(const char *what, const char *detail);

uint64_t guest_register(unsigned cpu, unsigned index);
/* For amendments, and hooks that have asked to. */
void guest_set_register(unsigned cpu, unsigned index, uint64_t value);
/* Goes on at @address, in place of the hook's instruction, which must be the last of its block. */
_Noreturn void guest_jump(uint64_t address);
/* False if the instruction at @pc has no page at @address. */
bool guest_translate(uint64_t pc, uint64_t address, uint64_t *physical);
/* On this thread, in place of QEMU's walk, which knows no nested tables. NULL ends that. */
void guest_translate_by(bool (*walk)(uint64_t address, uint64_t *physical));
/* Address translation has changed on every CPU. */
void guest_remap_everywhere(void);

/* Runs @amend once the instruction at @address is done, unless it faults. */
void guest_amend(unsigned cpu, uint64_t address, amendment amend);

/* The cycle counter, given what the emulator's own just read. */
uint64_t guest_counter(unsigned cpu, uint64_t emulated, bool user);
/* A count of this CPU's own cycles, from an arbitrary start, likewise. */
uint64_t guest_cycles(unsigned cpu, uint64_t emulated);

void guest_hypercall(uint64_t request, uint64_t address, uint64_t length);
