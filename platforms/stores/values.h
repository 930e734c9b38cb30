/* SPDX-License-Identifier: MIT */
/* The values that each block has had. */
#pragma once

#include "stores.h"

/* Whether the store gives its block a value that it has had. From now on it has. */
bool values_repeat(const struct store *store);
