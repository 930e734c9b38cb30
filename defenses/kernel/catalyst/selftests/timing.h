/* SPDX-License-Identifier: MIT */
/* Whether lines are in the LLC, by the time of a load. */
#pragma once

#include "selftest.h"

/* An interrupt can make a hit look like a miss, but not of the same line every time. */
#define ATTEMPTS 3
#define ALL_SUSPECT { [0 ... QUOTA - 1] = UINT64_MAX }

/* Also moves this process to CPU 0. */
void calibrate(void);
int last_cpu(void);
size_t sweep_bytes(void);
void sweep_from_another_core(void);
bool stays_cached(const char *pages, size_t count, int attempts);

/* These make no system call, so a guest can run them. */
void sweep(volatile char *buffer, size_t bytes);
void flush_page(const char *page);
bool any_still_miss(const char *pages, size_t count, uint64_t *suspects);
