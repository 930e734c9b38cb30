/* SPDX-License-Identifier: MIT */
/* Eviction sets for an LLC that is indexed by the address's low bits, found in huge pages. */
#pragma once

#include "sets.h"

/* A slice of Intel's inclusive LLCs has at most 2,048 sets, so lines this far apart share an index.
 */
#define INDEX_SPAN ((size_t)128 << 10)
#define MAX_SLICES 32

/* Maps the memory, and sets `miss_threshold`. */
void eviction_open(uint64_t seed);
/* One set for each slice, for the lines at `index` bytes into INDEX_SPAN. Returns how many. */
unsigned int eviction_sets_at(uint32_t index, struct eviction_set *sets);
/* Lines that would evict each other, if the index were what this search takes it for. */
struct eviction_set eviction_guess(void);
