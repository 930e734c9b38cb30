/* SPDX-License-Identifier: GPL-2.0-only */
/* Works round QEMU's injection of interrupts into a virtual machine. @block is its control block.
 */
#pragma once
#include <stdint.h>

/* Before a VMRUN, and before the host's first instruction after it. */
void injection_before_run(uint64_t block);
void injection_after_exit(uint64_t block);
