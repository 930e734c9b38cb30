/* SPDX-License-Identifier: MIT */
/* The table of a victim that tells the attacker when its turn began and ended. */
#pragma once

#include <stdint.h>

struct stamps {
	volatile uint64_t began, ended;
};
