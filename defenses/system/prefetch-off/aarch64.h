/* SPDX-License-Identifier: MIT */
#pragma once

#include "control.h"
#include "models.h"

#define CORTEX_A72 0xd08

/* The module loads only on a Cortex-A72, so its file proves the model. */
static struct control find_control(void)
{
	return (struct control){
		.path = "/sys/devices/system/cpu/cpu%d/cpuactlr",
		.driver = "the cpuactlr module, on a Cortex-A72",
		.mask = mask_of(ARM, 0, CORTEX_A72),
	};
}
