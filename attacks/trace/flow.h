/* SPDX-License-Identifier: MIT */
/* The instructions that traces have shown, and how control passes between them in a function. */
#pragma once

#include <stdbool.h>

#include "record.h"

enum kind {
	ADDRESS,
	BRANCH,
	KINDS
};
/* The coarsest observer that can tell two traces apart. */
enum grain {
	UNSEEN,
	BYTE,
	LINE,
	PAGE,
	GRAINS
};

#define MAX_CALLERS 12

struct site {
	enum grain grain; /* UNSEEN until two secrets differ here */
	bool noisy;	  /* two calls with one secret differ here */
	uint32_t *hashes; /* of all that it did, for each secret */
};

struct instruction {
	uint32_t pc;
	struct site sites[KINDS];
	uint32_t *callers; /* MAX_CALLERS, innermost first, where it first differed */

	struct edge *edges;
	struct instruction *earlier; /* in the list of all */
	struct instruction *merge, *parent;
	size_t merge_edges, visit, place;
};

/* Every trace is shown here first. `secret` numbers it among `secrets`, or is negative. */
void flow_learn(const struct trace *trace, long secret, size_t secrets);
struct instruction *flow_at(uint32_t pc);
struct instruction *flow_newest(void);
/* The first address that every way on from `branch` passes; 0 if only the return joins them. */
uint32_t flow_merge(struct instruction *branch);

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash + value + 1) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 29;
}
