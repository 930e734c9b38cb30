// SPDX-License-Identifier: MIT
/*
 * What the pass links into a protected program. It is built for every target without that
 * target's headers, so it declares what it takes from the C library.
 */
#include <stddef.h>
#include <stdint.h>

void abort(void) __attribute__((noreturn));
void *calloc(size_t count, size_t bytes);
void explicit_bzero(void *start, size_t bytes);
void free(void *start);
void *malloc(size_t bytes);
size_t malloc_usable_size(void *start);
void *memalign(size_t alignment, size_t bytes);
void *mmap(void *start, size_t bytes, int access, int flags, int file, long offset);
int munmap(void *start, size_t bytes);
int pthread_atfork(void (*before)(void), void (*parent)(void), void (*child)(void));
void *realloc(void *start, size_t bytes);

#define WORD 8
#define BLOCK 16
#define TAG ((uintptr_t)1 << 63)
#ifdef __aarch64__
#define MUTEX_BYTES 48
#else
#define MUTEX_BYTES 40
#endif
#define READ_AND_WRITE 0x3
#define PRIVATE_AND_ANONYMOUS 0x22

/* Loaded into vector registers while protected code runs. pass/target.cpp knows the offsets. */
_Thread_local struct {
	_Alignas(BLOCK) uint64_t counter[2];
	uint8_t dmp_order[BLOCK];
} zebrafix_thread = { .dmp_order = { 8, 9, 10, 11, 0, 1, 6, 2, 12, 13, 14, 15, 3, 4, 7, 5 } };

/* The pass adds the seeding at its end. */
__attribute__((noinline)) void zebrafix_forked(void)
{
	zebrafix_thread.counter[0] = 0;
}

void zebrafix_watch_forks(void)
{
	if (pthread_atfork(NULL, NULL, zebrafix_forked))
		abort();
}

/* One byte more, since no mapping can be empty. */
void *zebrafix_map(size_t bytes)
{
	void *pages = mmap(NULL, bytes + 1, READ_AND_WRITE, PRIVATE_AND_ANONYMOUS, -1, 0);

	if (pages == (void *)-1)
		abort();
	return pages;
}

void zebrafix_unmap(void *pages, size_t bytes)
{
	munmap(pages, bytes + 1);
}

static void *logical(void *storage)
{
	return storage ? (void *)((uintptr_t)storage >> 1 | TAG) : NULL;
}

static void *storage_of(void *start)
{
	return (void *)((uintptr_t)start << 1);
}

static size_t doubled(size_t bytes)
{
	return bytes > SIZE_MAX / 4 ? SIZE_MAX / 2 + 1 : (bytes + WORD - 1) / WORD * BLOCK;
}

/*
 * The C library needs a mutex in one piece. At its first use after protected code has written it,
 * it moves to the start of its own storage, and a mark in its last block says so.
 */
void *zebrafix_mutex(void *mutex, int dmp, int unset)
{
	if (!((uintptr_t)mutex & TAG))
		return mutex;

	uint32_t *halves = storage_of(mutex);
	uint64_t *mark = (uint64_t *)((char *)halves + 2 * MUTEX_BYTES - BLOCK);
	uint64_t moved = ~(uintptr_t)halves, moving = moved - 1, seen;

	if (unset)
		*mark = moved;
	while ((seen = __atomic_load_n(mark, __ATOMIC_ACQUIRE)) != moved) {
		if (seen == moving || !__sync_bool_compare_and_swap(mark, seen, moving))
			continue;
		/* Every initialiser leaves the last word zero. */
		for (unsigned int i = 0; i < (MUTEX_BYTES - WORD) / 4; i++)
			((volatile uint32_t *)halves)[i] = halves[dmp ? 2 * i : i + (i | 1) + 1];
		explicit_bzero((char *)halves + MUTEX_BYTES - WORD, MUTEX_BYTES - WORD);
		__atomic_store_n(mark, moved, __ATOMIC_RELEASE);
	}
	return halves;
}

void *zebrafix_aligned_alloc(size_t alignment, size_t bytes)
{
	return logical(memalign(2 * (alignment < BLOCK ? BLOCK : alignment), doubled(bytes)));
}

void *zebrafix_malloc(size_t bytes)
{
	return zebrafix_aligned_alloc(BLOCK, bytes);
}

void *zebrafix_calloc(size_t count, size_t bytes)
{
	void *start = __builtin_mul_overflow(count, bytes, &bytes) ? NULL : zebrafix_malloc(bytes);

	if (start)
		explicit_bzero(storage_of(start), doubled(bytes));
	return start;
}

void zebrafix_free(void *start)
{
	if ((uintptr_t)start & TAG) {
		start = storage_of(start);
		/* Or the allocator would write over a counter and leave the data beside it. */
		explicit_bzero(start, malloc_usable_size(start));
	}
	free(start);
}

/* Memory stays in the layout that it has. */
void *zebrafix_resize(void *start, size_t bytes)
{
	typedef uint8_t block __attribute__((vector_size(BLOCK)));

	if (!((uintptr_t)start & TAG))
		return realloc(start, bytes);

	void *moved = zebrafix_malloc(bytes);
	size_t held = malloc_usable_size(storage_of(start));

	if (!moved)
		return NULL;
	for (size_t i = 0; i < held / BLOCK && i < doubled(bytes) / BLOCK; i++)
		((volatile block *)storage_of(moved))[i] = ((block *)storage_of(start))[i];
	zebrafix_free(start);
	return moved;
}

void *zebrafix_realloc(void *start, size_t bytes)
{
	return start ? zebrafix_resize(start, bytes) : zebrafix_malloc(bytes);
}

/* Stands for every protected object that the functions below are given. */
char zebrafix_any;

/* The rest is inlined or copied, and is then translated like any other code. */

#define ACCESSES(bits)                                                             \
	typedef uint##bits##_t __attribute__((aligned(1), may_alias)) piece##bits; \
	uint##bits##_t zebrafix_inline_load##bits(const piece##bits *from)         \
	{                                                                          \
		return *from;                                                      \
	}                                                                          \
	void zebrafix_inline_store##bits(piece##bits *to, uint64_t value)          \
	{                                                                          \
		*to = value;                                                       \
	}

ACCESSES(8)
ACCESSES(16)
ACCESSES(32)
ACCESSES(64)

typedef uint64_t __attribute__((aligned(1), may_alias)) word;

static size_t head(const void *start, size_t bytes)
{
	size_t gap = -(uintptr_t)start % WORD;

	return gap < bytes ? gap : bytes;
}

void *zebrafix_inline_memcpy(void *to, const void *from, size_t bytes)
{
	size_t first = head(to, bytes), words = (bytes - first) / WORD;
	word *aligned = __builtin_align_up(to, WORD);

	for (size_t i = 0; i < first; i++)
		((char *)to)[i] = ((const char *)from)[i];
	for (size_t i = 0; i < words; i++)
		aligned[i] = ((const word *)((const char *)from + first))[i];
	for (size_t i = first + words * WORD; i < bytes; i++)
		((char *)to)[i] = ((const char *)from)[i];
	return to;
}

void *zebrafix_inline_memmove(void *to, const void *from, size_t bytes)
{
	if ((uintptr_t)to - (uintptr_t)from >= bytes) [[clang::always_inline]]
		return zebrafix_inline_memcpy(to, from, bytes);
	for (; bytes >= WORD; bytes -= WORD)
		*(word *)((char *)to + bytes - WORD) = *(word *)((char *)from + bytes - WORD);
	while (bytes--)
		((char *)to)[bytes] = ((const char *)from)[bytes];
	return to;
}

/* Volatile, so that it serves for explicit_bzero() too. */
void *zebrafix_inline_memset(void *to, int byte, size_t bytes)
{
	size_t first = head(to, bytes), words = (bytes - first) / WORD;
	volatile word *aligned = __builtin_align_up(to, WORD);

	for (size_t i = 0; i < first; i++)
		((volatile char *)to)[i] = (char)byte;
	for (size_t i = 0; i < words; i++)
		aligned[i] = (uint8_t)byte * 0x0101010101010101ull;
	for (size_t i = first + words * WORD; i < bytes; i++)
		((volatile char *)to)[i] = (char)byte;
	return to;
}

int zebrafix_inline_memcmp(const unsigned char *a, const unsigned char *b, size_t bytes)
{
	for (size_t i = 0; i < bytes; i++)
		if (a[i] != b[i])
			return a[i] - b[i];
	return 0;
}

int zebrafix_inline_strcmp(const unsigned char *a, const unsigned char *b)
{
	size_t i = 0;

	while (a[i] && a[i] == b[i])
		i++;
	return a[i] - b[i];
}

size_t zebrafix_inline_strlen(const char *text)
{
	size_t length = 0;

	while (text[length])
		length++;
	return length;
}
