/* SPDX-License-Identifier: MIT */
/* The bytes that a victim with victim_use() works on. */
#pragma once

#include "victim.h"

#pragma weak victim_secret_bytes
#pragma weak victim_use

/* 0 for a victim that takes a class. Exits if the victim takes neither. */
size_t secret_bytes(void);

static inline uint8_t *secret_buffer(void *shared)
{
	return (uint8_t *)shared + SHARED_BYTES - MAX_SECRET_BYTES;
}
