/* SPDX-License-Identifier: GPL-2.0-only */
#pragma once
#include <qemu-plugin.h>

#include "guest.h"

/* QEMU's callback for a new vCPU. */
void guest_find_registers(unsigned cpu, void *unused);
/* At physical addresses. */
bool guest_read(uint64_t address, void *bytes, size_t length);
bool guest_write(uint64_t address, const void *bytes, size_t length);
