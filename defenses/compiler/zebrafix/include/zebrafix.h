/* SPDX-License-Identifier: MIT */
#pragma once

/* On a function, or on a prototype that its file includes: protects it, and all that it calls. */
#define ZEBRAFIX __attribute__((annotate("zebrafix")))

/* The same way: leaves it unprotected, with all that only it calls. */
#define ZEBRAFIX_SKIP __attribute__((annotate("zebrafix-skip")))

/* ZEBRAFIX, in a function's body. The pass removes the call, so no other linker accepts it. */
#ifdef __ZEBRAFIX__
void zebrafix_protect_caller(void) __asm__("zebrafix_protect_caller");
#else
#define zebrafix_protect_caller() ((void)0)
#endif
