// SPDX-License-Identifier: MIT
#include "flow.h"

#include <err.h>
#include <stdlib.h>

#define CHUNK_SHIFT 12

struct edge {
	struct instruction *to;
	struct edge *next;
};

static struct instruction **chunks[RETURNED >> CHUNK_SHIFT], *newest;
/* Where every return leads. */
static struct instruction way_out;
static size_t instructions, edges, visits;

static void *zeroed(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		err(EXIT_FAILURE, "cannot hold the victim's control flow");
	return memory;
}

struct instruction *flow_at(uint32_t pc)
{
	struct instruction ***chunk = &chunks[pc >> CHUNK_SHIFT], **slot;

	if (!*chunk)
		*chunk = zeroed(1 << CHUNK_SHIFT, sizeof(void *));
	slot = &(*chunk)[pc % (1 << CHUNK_SHIFT)];
	if (!*slot) {
		*slot = zeroed(1, sizeof(**slot));
		**slot = (struct instruction){ .pc = pc, .earlier = newest };
		newest = *slot;
		instructions++;
	}
	return *slot;
}

struct instruction *flow_newest(void)
{
	return newest;
}

static void connect(struct instruction *from, struct instruction *to)
{
	struct edge *edge = from->edges;

	while (edge && edge->to != to)
		edge = edge->next;
	if (edge)
		return;
	edge = zeroed(1, sizeof(*edge));
	*edge = (struct edge){ to, from->edges };
	from->edges = edge;
	edges++;
}

static void note(struct site *site, uint32_t value, long secret, size_t secrets)
{
	if (secret < 0)
		return;
	if (!site->hashes)
		site->hashes = zeroed(secrets, sizeof(*site->hashes));
	site->hashes[secret] = mix(site->hashes[secret], value) >> 16;
}

void flow_learn(const struct trace *trace, long secret, size_t secrets)
{
	static struct instruction *callers[MAX_DEPTH];
	struct instruction *last = flow_at(PC(trace->steps[0]));
	size_t depth = 0;

	for (size_t at = 1; at < trace->count; at++) {
		uint32_t step = trace->steps[at];
		struct instruction *now;

		if (step & ACCESS) {
			note(&last->sites[ADDRESS], step, secret, secrets);
			continue;
		}
		now = flow_at(PC(step));
		note(&last->sites[BRANCH], step, secret, secrets);
		if (step & ENTERED) {
			callers[depth++] = last;
		} else if (step & RETURNED) {
			connect(last, &way_out);
			connect(callers[--depth], now);
		} else {
			connect(last, now);
		}
		last = now;
	}
	connect(last, &way_out);
}

/*
 * Spreads from `start` over what this visit has not reached, and returns the furthest place on the
 * path that it meets.
 */
static size_t spread(struct instruction *start, struct instruction **queue)
{
	size_t count = 0, furthest = 0;

	queue[count++] = start;
	for (size_t at = 0; at < count; at++) {
		for (struct edge *edge = queue[at]->edges; edge; edge = edge->next) {
			struct instruction *to = edge->to;

			if (to->visit != visits) {
				to->visit = visits;
				to->parent = queue[at];
				to->place = 0;
				queue[count++] = to;
			} else if (to->place > furthest) {
				furthest = to->place;
			}
		}
	}
	return furthest;
}

/* Along any one path to the return, the first instruction that no detour gets past. */
static struct instruction *post_dominator(struct instruction *branch, struct instruction **queue,
					  struct instruction **path)
{
	size_t length = 0, furthest = 0;

	branch->visit = ++visits;
	spread(branch, queue);
	if (way_out.visit != visits)
		return &way_out;
	for (struct instruction *on = &way_out; on != branch; on = on->parent)
		length++;
	visits++;
	path[length] = &way_out;
	for (size_t place = length + 1; place--;) {
		path[place]->visit = visits;
		path[place]->place = place;
		if (place)
			path[place - 1] = path[place]->parent;
	}
	for (size_t place = 0; !place || place < furthest; place++) {
		size_t reach = spread(path[place], queue);

		furthest = reach > furthest ? reach : furthest;
	}
	return path[furthest];
}

uint32_t flow_merge(struct instruction *branch)
{
	if (branch->merge_edges != edges) {
		struct instruction **room = zeroed(2 * (instructions + 2), sizeof(void *));

		branch->merge = post_dominator(branch, room, room + instructions + 2);
		branch->merge_edges = edges;
		free(room);
	}
	return branch->merge->pc;
}
