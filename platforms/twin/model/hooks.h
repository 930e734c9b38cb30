/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The hooks of a part, as X(socket, result, name, parameters, the body if a part has none).
 * docs/extending.md says when each is called.
 */
#pragma once
#include "lines.h"

#define SELF_BY void *self, const struct requester *by

/* clang-format off */
#define HOOKS(X, socket) \
	X(socket, void *, start, (const struct place *place), return NULL) \
	X(socket, bool, read, (SELF_BY, uint32_t number, uint64_t *value), return false) \
	X(socket, bool, write, (SELF_BY, uint32_t number, uint64_t value), return false) \
	/* Replacement. */ \
	X(socket, void, hit, (SELF_BY, struct slot *set, unsigned way), return) \
	X(socket, void, fill, (SELF_BY, struct slot *set, unsigned way), return) \
	X(socket, void, drop, (void *self, struct slot *slot), return) \
	X(socket, unsigned, victim, (SELF_BY, struct slot *set, uint64_t ways), LACKS(socket, victim)) \
	/* Index. */ \
	X(socket, uint32_t, set, (SELF_BY, uint32_t line, unsigned way), LACKS(socket, set)) \
	X(socket, bool, is_plain, (void), return false) \
	X(socket, unsigned, visit, (SELF_BY), return 0) \
	/* Inclusion. */ \
	X(socket, bool, recalls, (void *self, const struct slot *evicted), return true) \
	/* Prefetchers. */ \
	X(socket, void, load, (SELF_BY, uint64_t pc, uint64_t address), return) \
	X(socket, void, request, (SELF_BY, uint32_t line, enum level found), return) \
	X(socket, void, store, (SELF_BY, uint32_t line), return) \
	X(socket, unsigned, switch, (void), return ~0u) \
	/* Controls. */ \
	X(socket, void, touch, (SELF_BY, uint32_t slot), return) \
	X(socket, uint64_t, ways, (SELF_BY), return ALL_WAYS) \
	X(socket, bool, instruction, (SELF_BY, uint32_t word, bool privileged), return false)
/* clang-format on */

#define DECLARE_HOOK(socket, result, name, parameters, otherwise) result socket##_##name parameters;
