/* SPDX-License-Identifier: MIT */
/* Follows the program's calls: into the counted functions, and wherever the CPU decides. */
#pragma once

#include "process.h"

/* Unless `everything`, only the call trees of the functions marked ENTRY count. */
void follow_open(const struct process *process, bool everything);
void follow_instruction(uc_engine *engine, uint64_t pc);
/* libc asks what the CPU has before it sets the thread pointer, and the program after. */
void follow_thread_pointer_set(void);

bool follow_counts(void);
/* The start of the outermost running function that a resolver chose, or 0. */
uint64_t follow_chosen(void);

/*
 * Prints `asked PLACE` for each instruction that asked what the CPU has, and
 * `choice RESOLVER FUNCTION COUNTED` for each IFUNC.
 */
void follow_print(void);
