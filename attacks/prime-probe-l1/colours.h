/* SPDX-License-Identifier: MIT */
/*
 * Where a way of the L1D is as large as a page, the page offset alone picks the set. The
 * Cortex-A72's way spans four pages, so physical address bits that we cannot see pick among four
 * sets, or colours. Pages as the kernel deals them often leave one colour unfilled.
 */
#pragma once

#include "cpu.h"

/*
 * `pages` holds as many bytes as the cache. Swaps some for new ones, until they fill every set.
 * It overwrites them, and needs the timer.
 */
void balance_colours(struct geometry l1d, void *pages[]);
