// SPDX-License-Identifier: MIT
/* Code that runs no flush is not single-stepped, whatever shares its page. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "selftest.h"

#define CALLS 100
/* Linux marks a pinned page with 1,024 references. */
#define POPULAR 1100

/* As in OpenSSL: a hot function beside flushes that have a prefix each. */
extern const char beside_flushes[];
asm(".pushsection .text.crowded, \"ax\"\n"
    ".balign 4096\n"
    "beside_flushes: mov $7, %eax\n ret\n"
    ".balign 64\n"
    ".globl crowded_text, crowded_text_flush, crowded_text_constant\n"
    "crowded_text: mov %rdi, %r10\n"
    ".rept 7\n clflush (%r10)\n .endr\n ret\n"
    "crowded_text_flush: ds clflush (%rdi)\n ret\n"
    "crowded_text_constant: mov $0xc33fae0f, %eax\n ret\n"
    ".balign 4096\n"
    ".popsection");

extern const char all_crowded[];
asm(".pushsection .text.all_crowded, \"ax\"\n"
    ".balign 4096\n"
    "all_crowded: mov $7, %eax\n ret\n"
    ".balign 64\n"
    ".rept 64\n clflush (%r10)\n .endr\n ret\n"
    ".balign 4096\n"
    ".popsection");

static bool runs_unstepped(const char *returns_seven)
{
	long before = counter("steps");
	bool right = true;

	for (int i = 0; i < CALLS; i++)
		right &= ((code_t)returns_seven)(NULL) == 7;
	return right && counter("steps") == before;
}

static bool crowded_text_is_not_stepped(void)
{
	/* Strict mode steps through the page that also hides a flush. */
	return runs_unstepped(all_crowded) && (is_strict() || runs_unstepped(beside_flushes));
}

#define SEVEN "\x6a\x07\x58" RETURN /* push $7; pop %rax */

static bool end_of_a_flush_is_not_stepped(void)
{
	char *before = writable_code(2), *page = before + PAGE;

	put(before, CODE(SEVEN));
	put(page, CODE("\xae\x3f" SEVEN));
	return runs_unstepped(page + 2) && runs_unstepped(before) && runs_unstepped(page + 2);
}

/* A file with a page of code, for reading. */
static int code_file(void)
{
	char name[] = "/tmp/flushblocker-XXXXXX";
	int writer = mkstemp(name), reader = open(name, O_RDONLY);

	must(reader >= 0 && write(writer, CODE(SEVEN)) > 0 && !close(writer) && !unlink(name),
	     name);
	return reader;
}

static char *map_code(int file, int sharing)
{
	char *page = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, sharing | MAP_POPULATE, file, 0);

	must(page != MAP_FAILED, "mmap");
	return page;
}

static bool much_mapped_page_is_not_stepped(void)
{
	int file = code_file();

	for (int i = 0; i < POPULAR; i++)
		map_code(file, MAP_PRIVATE);
	return runs_unstepped(map_code(file, MAP_PRIVATE)) &&
	       runs_unstepped(map_code(file, MAP_SHARED));
}

/* Any reader of a library can do this to it. */
static bool much_spliced_page_is_not_stepped(void)
{
	int file = code_file(), ends[2];

	for (int i = 0; i < POPULAR; i++) {
		must(i % 16 || !pipe(ends), "pipe");
		must(splice(file, &(loff_t){ 0 }, ends[1], NULL, 1, 0) == 1, "splice");
	}
	return runs_unstepped(map_code(file, MAP_PRIVATE));
}

const struct fact speeds[] = {
	{ "code beside many flushes is not stepped", crowded_text_is_not_stepped },
	{ "a page that starts like the end of a flush is not stepped",
	  end_of_a_flush_is_not_stepped },
	{ "a page with over 1,024 mappings is not stepped", much_mapped_page_is_not_stepped },
	{ "a page that over 1,024 pipe buffers hold is not stepped",
	  much_spliced_page_is_not_stepped },
	{},
};
