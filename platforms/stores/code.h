/* SPDX-License-Identifier: MIT */
/* Which file each instruction comes from, and what is known about it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum mark {
	/* These four are given. */
	ENTRY = 1,     /* starts a function that is to be counted */
	RESOLVER = 2,  /* starts an IFUNC's resolver */
	GETAUXVAL = 4, /* starts getauxval() */
	FEATURES = 8,  /* starts a function that tells the CPU's features */
	CHOSEN = 16,   /* starts a function that a resolver has returned */
};

/* A file's executable segment. */
struct code {
	char *path;
	uint64_t start, bytes;
	uint64_t base; /* what was added to the file's addresses */
	bool counted;  /* some of it ran while stores were counted */
	/* These two are by offset from `start`. */
	uint8_t *marks;
	struct tally **tallies;
};

/* Reads lines of MARK ADDRESS PATH, for files that are added later. */
void code_read_marks(const char *listing);
void code_add(const char *path, uint64_t start, uint64_t bytes, uint64_t base);

/* NULL if no file has code there. */
struct code *code_at(uint64_t address);

/* Prints a space and SEGMENT:ADDRESS, with the address as the file has it; or a space and "-". */
void code_print_place(uint64_t address);
/* Prints a line of `code COUNTED PATH` for each segment, in the order of their numbers. */
void code_print_segments(void);
