/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdbool.h>

#include "board.h"

#define SP 2
#define A0 10
#define A7 17

/* entry.S knows the first two fields. */
struct process {
	_Alignas(64) uint64_t x[32]; /* with the pc in the place of x0 */
	uint64_t f[33];		     /* with fcsr */
	uint64_t satp, scf;
	bool alive;
};

#define read_csr(name)                                         \
	({                                                     \
		uint64_t value;                                \
		asm volatile("csrr %0, " #name : "=r"(value)); \
		value;                                         \
	})
#define write_csr(name, value) asm volatile("csrw " #name ", %0" : : "r"(value) : "memory")

/* In entry.S. */
void save_floats(struct process *process);
void restore_floats(struct process *process);
uint8_t user_byte(uint64_t address);
void set_user_word(uint64_t address, uint64_t value);

/* For entry.S: each gives the process that is to run. */
struct process *boot(void);
struct process *trap(void);

/* A module's entry point, on_write(). */
typedef long module_write(const uint8_t *request, uint64_t bytes, void (*mark)(bool critical));
