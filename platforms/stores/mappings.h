/* SPDX-License-Identifier: MIT */
/* Opening and mapping files, which is how the dynamic loader brings in the libraries. */
#pragma once

#include "process.h"

/* The program's libraries are all in the folder `libraries`, which is NULL for a static one. */
void mappings_open(const struct process *process, const char *libraries);

/* These two return what the system calls do. */
long mappings_open_file(uc_engine *engine, int folder, const char *path, uint64_t flags);
long mappings_mmap(uc_engine *engine, const uint64_t *arguments);
