/* SPDX-License-Identifier: MIT */
/*
 * Carries one bit out of transient execution: the sender loads one of two flushed lines, and the
 * faster one to reload names the bit. Comparing the two needs no threshold, so there is no
 * calibration for a defense to break.
 */
#pragma once

#include "attack.h"

/* The line for 1 is two pages after the line for 0, where no prefetcher follows. */
#define BIT_SHIFT 13

/* The line for 0. */
const char *bit_channel_open(void);
/* Flushes or evicts one line, as `--reset` says, and waits for it. */
void bit_channel_flush(const char *line);

/* These three are hooks of `struct attack`. The probe gives two observations. */
uint32_t bit_channel_reference(bool hit);
void bit_channel_reset(void);
void bit_channel_probe(uint32_t *times);

/* Guesses every bit of a key by majority, where `send` transiently sends the bit of that number. */
void bit_channel_read_key(void (*run_victim)(void), void (*send)(unsigned int bit), uint8_t *key);
