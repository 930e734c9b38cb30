/* SPDX-License-Identifier: MIT */
/* Takes lines out of the cache, by the flush instruction or, with `--reset evict`, by loads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Takes `--reset flush|evict|evict-llc` from the arguments. */
void reset_choose(int *argc, char **argv);
void reset_lines(const char *start, size_t bytes);
/* For many lines: eviction, at a thousand loads a line, then goes no further than L1. */
void reset_near(const char *start, size_t bytes);
/* For a load that should take long: with `evict-llc`, this alone goes past the private caches. */
void reset_far(const char *line);
/* Notes whether reset_far() does go further. An index that ignores the page offset defeats it. */
void reset_check_far(void);
/* The time of a load from `line` after making it a hit or a miss that way. */
uint32_t reset_reference(const char *line, bool hit);
