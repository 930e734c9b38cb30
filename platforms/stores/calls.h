/* SPDX-License-Identifier: MIT */
/* The system calls that loaders and libraries need, beyond those of process_run(). */
#pragma once

#include "process.h"

void calls_intercept(struct process *process);
