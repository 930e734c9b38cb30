/* SPDX-License-Identifier: MIT */
/*
 * Large groups of our own lines, and which of them an intruder pushes out of the LLC. A group is a
 * bitmap, since a list would itself take ways of every set.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GROUPS 8

/* Maps `bytes` in small pages, and sets `miss_threshold`. NULL if timing shows nothing. */
const char *groups_open(size_t bytes);
/* Empties every group but `all`, which gets `count` lines that are `stride` apart. */
void groups_span(int all, const char *first, uint32_t stride, uint32_t count);
/* Empties every group but `kept`. That makes rounds as cheap as it is small. */
void groups_narrow(int kept);
void group_clear(int group);
/* Up to `most` offsets from the first line of the span. Returns how many. */
uint32_t group_list(int group, uint32_t *offsets, uint32_t most);

void fetch_line(const char *line);
void group_fetch(int group);
void group_flush(int group);
/* Flushes the lines of `from`, and moves those that had already gone. Returns how many had. */
uint32_t group_sift(int from, int to);
/* Moves the lines of each set that `from` just fills and `intruder` uses. True if any moved. */
bool group_collect(int from, int to, void (*intruder)(void));
