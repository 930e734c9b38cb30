/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "../lib/catalyst.h"

#define PAGE ((size_t)4096)
#define QUOTA 8
#define FIRST_USER 2000

/* The status with which a test ends if the kernel lacks what it needs. */
#define SKIPPED 4

/* Each runs in a process of its own. A list ends with an empty entry. */
struct test {
	const char *name;
	bool (*passes)(void);
};

extern const struct test mappings[], lifetimes[], pinning[], guests[];

/* Each of these ends the process if it fails. */
void must(bool succeeded, const char *what);
char *new_pages(size_t count, char filler);
char *secure_pages(size_t count, char filler);
uint64_t frame_of(const void *address);
long statistic(const char *name);
void become(uid_t user); /* frame_of() keeps working */
void pin_to(int cpu);

bool holds_only(const char *start, size_t length, char filler);
bool child_passed(pid_t child);
/* Waits until the kernel has taken all pages back. False if it never does. */
bool pool_fills_up(void);
