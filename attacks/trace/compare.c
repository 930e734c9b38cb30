// SPDX-License-Identifier: MIT
/*
 * Two traces are walked side by side. After a branch has parted them, each is followed to where
 * the ways meet again (as in Weiser et al., DATA, 2018), so that the branch alone is blamed and not
 * all that comes after it.
 */
#include "compare.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

static const unsigned int shifts[GRAINS] = { [BYTE] = 0, [LINE] = 6, [PAGE] = 12 };

static uint32_t callers[MAX_DEPTH];
static size_t depth;
static bool noise;

uint64_t view(const uint32_t *steps, size_t count, enum grain grain)
{
	uint64_t hash = 0;
	uint32_t fetched = 0;

	for (size_t at = 0; at < count; at++) {
		bool access = steps[at] & ACCESS;
		uint32_t unit = (access ? steps[at] : PC(steps[at])) >> shifts[grain];

		/* Instructions that follow each other in one line or page are one fetch. */
		if (access || grain == BYTE || unit != fetched)
			hash = mix(hash, unit);
		fetched = access ? fetched : unit;
	}
	return hash;
}

static void mark(struct instruction *instruction, enum kind kind, const uint32_t *left,
		 size_t left_count, const uint32_t *right, size_t right_count)
{
	struct site *site = &instruction->sites[kind];

	if (noise) {
		site->noisy = true;
	} else {
		site->grain = site->grain ?: BYTE;
		while (site->grain < PAGE && view(left, left_count, site->grain + 1) !=
						     view(right, right_count, site->grain + 1))
			site->grain++;
	}
	if (instruction->callers)
		return;
	instruction->callers = calloc(MAX_CALLERS, sizeof(*callers));
	if (!instruction->callers)
		err(EXIT_FAILURE, "cannot hold the sites");
	for (size_t up = 0; up < MAX_CALLERS && up < depth; up++)
		instruction->callers[up] = callers[depth - 1 - up];
}

/* The step at which this function reaches `merge`, or returns. */
static size_t skip(const struct trace *trace, size_t at, uint32_t merge)
{
	for (long deeper = 0; at < trace->count; at++) {
		uint32_t step = trace->steps[at];

		if (step & ACCESS)
			continue;
		deeper += !!(step & ENTERED) - !!(step & RETURNED);
		if (deeper < 0 || (!deeper && PC(step) == merge))
			break;
	}
	return at;
}

static size_t after_accesses(const struct trace *trace, size_t at)
{
	while (at < trace->count && trace->steps[at] & ACCESS)
		at++;
	return at;
}

/* Whether the function returns at that step, and not just one that it called on the way. */
static bool returns(const struct trace *trace, size_t at, uint32_t merge)
{
	return trace->steps[at] & RETURNED && PC(trace->steps[at]) != merge;
}

bool compare(const struct trace *left, const struct trace *right, bool same_secret)
{
	const uint32_t *a = left->steps, *b = right->steps;
	size_t i = 0, j = 0;

	if (left->count == right->count && !memcmp(a, b, left->count * sizeof(*a)))
		return false;
	noise = same_secret;
	depth = 0;
	/* At the top of the loop, both are at the same instruction. */
	for (;;) {
		size_t next_i = after_accesses(left, i + 1), next_j = after_accesses(right, j + 1);
		uint32_t pc = PC(a[i]);
		bool back;

		if (next_i - i != next_j - j ||
		    memcmp(&a[i + 1], &b[j + 1], (next_i - i - 1) * sizeof(*a)) != 0)
			mark(flow_at(pc), ADDRESS, &a[i], next_i - i, &b[j], next_j - j);
		if (next_i == left->count || next_j == right->count)
			return true;
		if (a[next_i] == b[next_j]) {
			if (a[next_i] & ENTERED)
				callers[depth++] = pc;
			back = a[next_i] & RETURNED;
		} else {
			uint32_t merge = flow_merge(flow_at(pc));

			next_i = skip(left, next_i, merge);
			next_j = skip(right, next_j, merge);
			mark(flow_at(pc), BRANCH, &a[i], next_i - i + (next_i < left->count), &b[j],
			     next_j - j + (next_j < right->count));
			/* They never meet, as after a longjmp() or an exception. */
			if (next_i == left->count || next_j == right->count ||
			    PC(a[next_i]) != PC(b[next_j]))
				return true;
			back = returns(left, next_i, merge);
		}
		depth -= back && depth;
		i = next_i;
		j = next_j;
	}
}
