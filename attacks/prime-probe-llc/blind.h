/* SPDX-License-Identifier: MIT */
#pragma once

#include "method.h"

/* Maps the memory, and sets `miss_threshold`. */
void blind_open(void);
/* Finds a set that the victim uses as `method` expects, and prints the search's notes. */
struct watch blind_search(const struct method *method, struct service *service,
			  void (*run_victim)(void));
