/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define PAGE ((size_t)4096)
#define NOBODY 65534

/* Machine code is written as strings, which keeps it out of this program's own text. */
#define FLUSH "\x0f\xae\x3f" /* clflush (%rdi) */
#define RETURN "\xc3"
#define CODE(string) string, sizeof(string) - 1

/* Code is called with the address of a cached line. */
typedef long (*code_t)(void *line);

void calibrate(void);
/* Runs the code at @entry, and tells from the time of a load whether the line left the cache. */
bool evicts(const void *entry);

/* Each of these ends the process if it fails. */
char *map_pages(size_t pages, int protection);
char *writable_code(size_t pages);
void protect(void *pages, size_t count, int protection);
char *put(char *at, const char *bytes, size_t length);
char *code_page(const char *bytes, size_t length);
char *crowded_page(void); /* more flushes than debug registers, then a return */
void must(bool succeeded, const char *what);
bool child_said_yes(pid_t child);

#define SKIPPED 77
/* Ends the process, and the test is skipped, if the kernel lacks something. */
void needs(bool present);

bool is_strict(void);
long counter(const char *name);
int set_policy(const char *name, const char *text); /* 0, or the error number */

enum reach {
	ALWAYS,	     /* FlushBlocker skips it */
	REFUSED,     /* the same, but strict mode ends the program instead */
	ONLY_STRICT, /* breakpoints miss it */
};

/* A way to run a flush. It returns whether the line was evicted. */
struct route {
	const char *name;
	bool (*evicted)(void);
	enum reach reach;
};

/* Something that must be true. Both kinds of list end with an empty entry. */
struct fact {
	const char *name;
	bool (*holds)(void);
};

extern const struct route placements[], rewrites[], contexts[];
extern const struct fact behaviours[], policies[], speeds[];
/* In a page of this program that has many flushes. The last hides one in the number it returns. */
extern const char crowded_text[], crowded_text_flush[], crowded_text_constant[];
bool own_text_evicts(void);
