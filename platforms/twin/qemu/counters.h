/* SPDX-License-Identifier: GPL-2.0-only */
#pragma once
#include <qemu-plugin.h>

#include "guest.h"

/* Translated code counts into @instructions. */
void counters_start(struct model *model, qemu_plugin_u64 instructions);
void counters_subscribe(qemu_plugin_id_t id);
void counters_watch(struct qemu_plugin_tb *block);
void counters_spin_in_kernel(unsigned cpu);
uint64_t counters_now(unsigned cpu);
