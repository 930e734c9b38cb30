/* SPDX-License-Identifier: MIT */
/* Where two traces part. */
#pragma once

#include "flow.h"

/* Marks the sites. With `same_secret` it marks them as noisy. Returns whether there are any. */
bool compare(const struct trace *left, const struct trace *right, bool same_secret);

/* What an observer at that grain sees of some steps. */
uint64_t view(const uint32_t *steps, size_t count, enum grain grain);
