/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdbool.h>

#include "../lib/prefence.h"

/* TAP */
void check(bool passed, const char *name);
void skip(const char *name, const char *why);

/* The CPUs, as the kernel shows them. Each of these ends the program if it fails. */
extern int cpu_count;
void open_cpus(void);
void pin(int cpu);
int sibling_of(int cpu);	       /* -1 if none */
bool set_online(int cpu, bool online); /* false if the kernel refuses */
void set_flag(bool flag);
int get_flag(void);
bool prefetchers_off(void); /* read from the register of the caller's CPU */
long register_accesses(void);
int cpus_with_prefetchers_off(void);

void test_first_use(void);
void test_interface(void);
void test_cores(void);
void test_stress(long events);
