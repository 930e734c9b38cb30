/* SPDX-License-Identifier: MIT */
#pragma once

/* On a function's definition: protects it, and all that it calls. */
#define ZEBRAFIX __attribute__((annotate("zebrafix")))

/* In a function's body: the same. The pass removes the call, so no other linker accepts it. */
#ifdef __ZEBRAFIX__
void zebrafix_protect_caller(void) __asm__("zebrafix_protect_caller");
#else
#define zebrafix_protect_caller() ((void)0)
#endif
