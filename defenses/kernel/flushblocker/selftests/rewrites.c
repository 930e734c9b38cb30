// SPDX-License-Identifier: MIT
/* Code that is scanned while it is clean, and gets its flush afterwards. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "selftest.h"

#define CLEAN "\x90\x90\x90\x90" RETURN
#define DIRTY "\x90" FLUSH RETURN

static char *run_clean(char *page)
{
	must(page != MAP_FAILED, "mmap");
	((code_t)page)(NULL);
	return page;
}

static char *scanned_page(int protection)
{
	char *page = writable_code(1);

	put(page, CODE(CLEAN));
	protect(page, 1, protection);
	return run_clean(page);
}

static bool evicts_now(const char *page)
{
	must(!memcmp(page, CODE(DIRTY)), "seeing the new code");
	return evicts(page);
}

static bool by_store(void)
{
	char *page = scanned_page(PROT_READ | PROT_WRITE | PROT_EXEC);

	put(page, CODE(DIRTY));
	return evicts_now(page);
}

static bool by_mprotect(void)
{
	char *page = scanned_page(PROT_READ | PROT_EXEC);

	protect(page, 1, PROT_READ | PROT_WRITE);
	put(page, CODE(DIRTY));
	protect(page, 1, PROT_READ | PROT_EXEC);
	return evicts_now(page);
}

static bool by_read(void)
{
	char *page = scanned_page(PROT_READ | PROT_WRITE | PROT_EXEC);
	int ends[2];

	must(!pipe(ends) && write(ends[1], CODE(DIRTY)) > 0 && read(ends[0], page, PAGE) > 0,
	     "a pipe");
	return evicts_now(page);
}

static bool by_proc_mem(void)
{
	char *page = scanned_page(PROT_READ | PROT_EXEC);
	int memory = open("/proc/self/mem", O_RDWR);

	must(memory >= 0, "/proc/self/mem");
	/* A kernel may leave such writes to debuggers. */
	needs(pwrite(memory, CODE(DIRTY), (off_t)page) > 0);
	return evicts_now(page);
}

static bool by_itself(void)
{
	/* movb $0xae, 3(%rip); jmp to the next instruction, which was nopl (%rdi) */
	return evicts(code_page(CODE("\xc6\x05\x03\x00\x00\x00\xae\xeb\x00\x0f\x1f\x3f" RETURN)));
}

static bool by_second_mapping(void)
{
	int file = memfd_create("code", 0);

	must(file >= 0 && write(file, CODE(CLEAN)) > 0, "memfd");

	char *code = run_clean(mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0));
	char *data = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

	must(data != MAP_FAILED, "mmap");
	put(data, CODE(DIRTY));
	return evicts_now(code);
}

static bool by_file(bool close_first)
{
	char name[] = "/tmp/flushblocker-XXXXXX";
	int writer = mkstemp(name), reader = open(name, O_RDONLY);

	must(reader >= 0 && write(writer, CODE(CLEAN)) > 0 && !close(writer), name);

	char *page = run_clean(mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, reader, 0));

	writer = open(name, O_WRONLY);
	must(writer >= 0 && !unlink(name) && write(writer, CODE(DIRTY)) > 0, name);
	if (close_first)
		close(writer);
	return evicts_now(page);
}

static bool by_closed_file(void)
{
	return by_file(true);
}

static bool by_open_file(void)
{
	return by_file(false);
}

const struct route rewrites[] = {
	{ "code rewritten by a store", by_store, ALWAYS },
	{ "code rewritten between calls of mprotect", by_mprotect, ALWAYS },
	{ "code rewritten by read()", by_read, ALWAYS },
	{ "code rewritten through /proc/self/mem", by_proc_mem, ALWAYS },
	{ "code rewritten in its file, which was remembered as clean", by_closed_file, ALWAYS },
	{ "code rewritten in its file, which stays open", by_open_file, REFUSED },
	{ "code rewritten through a second mapping", by_second_mapping, REFUSED },
	{ "code that rewrites its next instruction", by_itself, REFUSED },
	{},
};
