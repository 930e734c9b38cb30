/* SPDX-License-Identifier: MIT */
/* The victim, as a process or in ours. If it dies or stalls, the attacker exits with a message. */
#pragma once

#include <signal.h>

/* Set it whenever the victim answers; the watchdog clears it. */
extern volatile sig_atomic_t child_answered;
/* Set it while a victim in this process runs. */
extern volatile sig_atomic_t child_inside;

void child_watch_own_victim(unsigned int timeout);
/* Runs `command` on `cpu` with `input` as standard input. It may be silent for `timeout` s. */
void child_start(char **command, int cpu, int input, unsigned int timeout);
/* From here on, an exit with status 0 is no failure. */
void child_expect_exit(void);
void child_wait(void);
