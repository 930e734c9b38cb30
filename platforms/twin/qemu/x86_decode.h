/* SPDX-License-Identifier: GPL-2.0-only */
/* Picks out the 64-bit instructions that QEMU ignores, or answers without the model. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LINUX_USER_CS 0x33

enum x86_operation {
	X86_OTHER,
	X86_CLFLUSH, /* and clflushopt */
	X86_CLWB,
	X86_PREFETCH_L1,
	X86_PREFETCH_L2,
	X86_PREFETCH_WRITE,
	X86_WBINVD,
	X86_UNCACHED_STORE,
	X86_RDTSC, /* and rdtscp */
	X86_CPUID,
	X86_RDMSR,
	X86_WRMSR,
	X86_WRITE_CR3,
	X86_INVLPG,
	X86_REMAP, /* any other that can change a translation */
	X86_PAUSE,
	X86_HYPERCALL,
	X86_VMRUN,
	X86_AFTER_VMRUN, /* whatever it is; the decoder cannot tell */
};

/* The general registers have the numbers of their encoding. */
enum x86_register {
	X86_RAX,
	X86_RCX,
	X86_RDX,
	X86_RBX,
	X86_RSP,
	X86_RBP,
	X86_RSI,
	X86_RDI,
	X86_RIP = 16,
	X86_FS_BASE,
	X86_GS_BASE,
	X86_CS,
	X86_CR3,
	X86_NO_REGISTER,
};

struct x86_operand {
	int32_t displacement;
	uint8_t base, index, segment; /* enum x86_register */
	uint8_t scale : 2;	      /* as a shift */
	uint8_t narrow : 1;	      /* the address has 32 bits */
	uint8_t : 5;
};

/* @operand is filled in for flushes, prefetches and invlpg. */
enum x86_operation x86_decode(const uint8_t *bytes, size_t length, struct x86_operand *operand);
