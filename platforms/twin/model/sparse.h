/* SPDX-License-Identifier: GPL-2.0-only */
/* Zeroed tables, such as a byte for every line of the guest. Only the parts in use take memory. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

static inline void *sparse_new(size_t bytes)
{
	void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (start == MAP_FAILED)
		return NULL;
	/* Lookups are scattered, and would miss in the host's TLB. */
	madvise(start, bytes, MADV_HUGEPAGE);
	return start;
}

static inline void sparse_free(void *start, size_t bytes)
{
	if (start)
		munmap(start, bytes);
}
