/* SPDX-License-Identifier: MIT */
/* leakbench's marks on secure pages. A victim that cannot be protected does not run. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

void protect_region(const void *start, size_t length);
void protect_enter(void);
void protect_leave(void);

#ifdef __cplusplus
}
#endif
