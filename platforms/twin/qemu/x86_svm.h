/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows a vCPU into and out of the virtual machines that it runs, by AMD's extension. */
#pragma once
#include "guest.h"
#include "x86_decode.h"

/* At translation: a VMRUN ends at @next, which is where its machine's exits resume. */
void svm_note_run(uint64_t next);
bool svm_resumes_at(uint64_t address);

/* Before the VMRUN, and before the instruction that follows it. */
void svm_enter(struct model *model, unsigned cpu);
void svm_leave(struct model *model, unsigned cpu);

bool svm_inside(void);
/* Whether the instruction that is about to run will exit to the host instead. */
bool svm_intercepts(unsigned cpu, enum x86_operation operation);
/* What the running machine's counter is ahead of the host's; 0 outside one. */
uint64_t svm_counter_offset(void);
/* For amendments. An exit may come between an instruction and its amendment, and takes RAX along.
 */
uint64_t svm_rax(unsigned cpu);
void svm_set_rax(unsigned cpu, uint64_t value);
/* The root of the nested tables, or 0. Notes @cr3 as the machine's own root. */
uint64_t svm_switch(uint64_t cr3);
