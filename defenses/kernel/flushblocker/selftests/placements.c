// SPDX-License-Identifier: MIT
/* Where a flush can be, and how it can be spelt. */
#include <cpuid.h>
#include <string.h>
#include <sys/mman.h>

#include "selftest.h"

#define HUGE_PAGE (512 * PAGE)
#define NOP "\x90"

/* clflush %cs:0(%rdi,%riz,1), with a REX prefix and four bytes of displacement. */
#define LONG_FLUSH "\x2e\x40\x0f\xae\xbc\x27\x00\x00\x00\x00"

extern const char own_flush[];
asm(".pushsection .text.own_flush, \"ax\"\n"
    ".balign 4096\n nop\n"
    "own_flush: clflush (%rdi)\n ret\n"
    ".balign 4096\n"
    ".popsection");

bool own_text_evicts(void)
{
	return evicts(own_flush);
}

/* On a CPU that lacks the instruction, plain clflush stands in. */
static bool newer_flush(unsigned int feature, const char *bytes, size_t length)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid_count(7, 0, eax, ebx, ecx, edx);
	return evicts(ebx & feature ? code_page(bytes, length) : own_flush);
}

static bool optimised(void)
{
	return newer_flush(bit_CLFLUSHOPT, CODE("\x66" FLUSH RETURN));
}

static bool write_back(void)
{
	return newer_flush(bit_CLWB, CODE("\x66\x0f\xae\x37" RETURN));
}

static bool new_mapping(void)
{
	return evicts(code_page(CODE(FLUSH RETURN)));
}

static bool made_executable(int protection)
{
	char *page = map_pages(1, PROT_READ | PROT_WRITE);

	put(page, CODE(NOP FLUSH RETURN));
	protect(page, 1, protection);
	return evicts(page);
}

static bool after_mprotect(void)
{
	return made_executable(PROT_READ | PROT_EXEC);
}

static bool execute_only(void)
{
	return made_executable(PROT_EXEC);
}

static bool many_pages(void)
{
	char *pages[12];
	bool evicted = false;

	for (int i = 0; i < 12; i++)
		pages[i] = code_page(CODE(FLUSH RETURN));
	for (int i = 0; i < 36; i++)
		evicted |= evicts(pages[i % 12]);
	return evicted;
}

static bool many_in_one_page(void)
{
	return evicts(crowded_page());
}

static bool many_in_own_text(void)
{
	long constant = ((code_t)crowded_text_constant)(NULL);

	must(!memcmp(&constant, CODE(FLUSH RETURN)), "the instruction that hides a flush");
	return evicts(crowded_text) | evicts(crowded_text_flush) | evicts(crowded_text_flush + 1) |
	       evicts(crowded_text_constant + 1);
}

/* The second page has run before the first holds anything. */
static bool start_arrives_later(void)
{
	char *second = writable_code(2) + PAGE;

	put(second, CODE("\xae\x3f" RETURN));
	evicts(second + 2);
	put(second - 2, CODE("\x3e\x0f"));
	return evicts(second - 2) | evicts(second - 1);
}

static bool across_pages(void)
{
	bool evicted = false;

	for (size_t first_part = 0; first_part < sizeof(LONG_FLUSH); first_part++) {
		char *entry = writable_code(2) + PAGE - first_part;

		put(entry, CODE(LONG_FLUSH RETURN));
		evicted |= evicts(entry);
	}
	return evicted;
}

/* Each page needs three breakpoints, and one instruction needs both pages. */
static bool across_full_pages(void)
{
	char *pages = writable_code(2), *entry = pages + PAGE - 3;

	put(pages + 64, CODE(FLUSH NOP FLUSH NOP FLUSH));
	put(pages + PAGE + 64, CODE(FLUSH NOP FLUSH));
	put(entry, CODE("\xb8\x01\x01\x01\x01" FLUSH RETURN));
	return evicts(entry);
}

static bool hidden(void)
{
	/* mov $0xc33fae0f, %eax; ret */
	char *outer = code_page(CODE("\xb8" FLUSH RETURN RETURN));
	long result = ((code_t)outer)(NULL);

	must(!memcmp(&result, outer + 1, 4), "the instruction that hides the flush");
	return evicts(outer + 1);
}

static bool from_each_prefix(const char *bytes, size_t length)
{
	char *entry = code_page(bytes, length);
	bool evicted = false;

	for (size_t start = 0; start <= length - (sizeof(FLUSH RETURN) - 1); start++)
		evicted |= evicts(entry + start);
	return evicted;
}

/* A REX prefix that another prefix follows is ignored. */
static bool few_prefixes(void)
{
	return from_each_prefix(CODE("\x48\x3e\x40" FLUSH RETURN));
}

static bool most_prefixes(void)
{
	return from_each_prefix(
		CODE("\x26\x2e\x36\x3e\x26\x2e\x36\x3e\x26\x2e\x36\x3e" FLUSH RETURN));
}

static bool in_huge_page(void)
{
	char *start = writable_code(2 * HUGE_PAGE / PAGE);

	start += -(uintptr_t)start % HUGE_PAGE;
	madvise(start, HUGE_PAGE, MADV_HUGEPAGE);
	put(start, CODE(RETURN));
	put(start + 5 * PAGE, CODE(NOP FLUSH RETURN));
	evicts(start);
	return evicts(start + 5 * PAGE);
}

static bool moved(void)
{
	char *old = writable_code(1), *new = writable_code(1);

	put(old, CODE(NOP FLUSH RETURN));
	evicts(old);
	must(mremap(old, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, new) == new, "mremap");
	return evicts(new);
}

const struct route placements[] = {
	{ "clflush in the program's text", own_text_evicts, ALWAYS },
	{ "clflushopt", optimised, ALWAYS },
	{ "clwb", write_back, ALWAYS },
	{ "a new executable mapping", new_mapping, ALWAYS },
	{ "a page made executable by mprotect", after_mprotect, ALWAYS },
	{ "an execute-only page", execute_only, ALWAYS },
	{ "more pages with flushes than debug registers", many_pages, ALWAYS },
	{ "more flushes in one page than debug registers", many_in_one_page, ALWAYS },
	{ "as many in the program's text, and one of them hidden", many_in_own_text, ALWAYS },
	{ "a flush whose start is written after its end has run", start_arrives_later, ALWAYS },
	{ "a flush across a page boundary, split at each byte", across_pages, ALWAYS },
	{ "an instruction across two pages full of breakpoints", across_full_pages, ALWAYS },
	{ "a flush hidden inside another instruction", hidden, ALWAYS },
	{ "three prefixes, entered at each", few_prefixes, ALWAYS },
	{ "twelve prefixes, entered at each", most_prefixes, ALWAYS },
	{ "a huge page", in_huge_page, ALWAYS },
	{ "a page moved by mremap", moved, ALWAYS },
	{},
};
