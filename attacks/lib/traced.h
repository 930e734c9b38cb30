/* SPDX-License-Identifier: MIT */
/*
 * How a victim's program talks to the emulator that traces it, through a system call that Linux
 * does not have.
 */
#pragma once

#define PROCESS_CALL 4242

enum traced_call {
	TRACED_READY,  /* with the secret's buffer and its size, or 0; returns the next class */
	TRACED_RESULT, /* with what the victim returned */
};
