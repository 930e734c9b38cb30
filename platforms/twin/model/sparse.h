/* SPDX-License-Identifier: GPL-2.0-only */
/* A zeroed byte for every line or page of the guest. Only the parts in use take memory. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

static inline void *sparse_new(size_t bytes)
{
	void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	return start == MAP_FAILED ? NULL : start;
}

static inline void sparse_free(void *start, size_t bytes)
{
	if (start)
		munmap(start, bytes);
}
