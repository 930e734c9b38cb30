// SPDX-License-Identifier: GPL-2.0-only
#include "msr.h"

#define FLUSH_CMD_L1D 1
#define PREFETCH_CONTROL_BITS 0xf

_Static_assert(PREFETCH_STREAM == 1 && PREFETCH_ADJACENT == 2 && PREFETCH_NEXT_LINE == 4 &&
		       PREFETCH_STRIDE == 8,
	       "enum prefetcher has the layout of MSR 0x1A4");

bool msr_read(struct model *model, unsigned cpu, uint32_t number, uint64_t *value)
{
	if (number == MSR_PREFETCH_CONTROL)
		*value = model_disabled(model, cpu);
	else if (number == MSR_ARCH_CAPABILITIES)
		*value = model_config(model)->cpu.arch_capabilities;
	else if (!model_part_read(model, cpu, number, value))
		return false;
	model_stall(model, cpu, model_config(model)->cost.register_access);
	return true;
}

void msr_write(struct model *model, unsigned cpu, uint32_t number, uint64_t value)
{
	if (number == MSR_PREFETCH_CONTROL)
		model_disable(model, cpu, value & PREFETCH_CONTROL_BITS);
	else if (number == MSR_FLUSH_CMD && value & FLUSH_CMD_L1D)
		model_flush_l1(model, cpu);
	else if (!model_part_write(model, cpu, number, value))
		return;
	model_stall(model, cpu, model_config(model)->cost.register_access);
}
