/* SPDX-License-Identifier: MIT */
/* Takes lines out of the cache, by the flush instruction or, with `--reset evict`, by loads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Takes `--reset flush|evict` from the arguments, and returns true for eviction. */
bool reset_choose(int *argc, char **argv);
void reset_lines(const char *start, size_t bytes);
/* The time of a load from `line` after making it a hit or a miss that way. */
uint32_t reset_reference(const char *line, bool hit);
