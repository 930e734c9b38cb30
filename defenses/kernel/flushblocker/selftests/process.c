// SPDX-License-Identifier: MIT
/* Pages of code, children, and the files in /proc/flushblocker. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftest.h"

#define CROWD 64
#define BROKEN 2

void must(bool succeeded, const char *what)
{
	if (!succeeded)
		err(BROKEN, "%s", what);
}

void needs(bool present)
{
	if (!present)
		_exit(SKIPPED);
}

char *map_pages(size_t pages, int protection)
{
	char *start = mmap(NULL, pages * PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(start != MAP_FAILED, "mmap");
	return start;
}

char *writable_code(size_t pages)
{
	return map_pages(pages, PROT_READ | PROT_WRITE | PROT_EXEC);
}

void protect(void *pages, size_t count, int protection)
{
	must(!mprotect(pages, count * PAGE, protection), "mprotect");
}

char *put(char *at, const char *bytes, size_t length)
{
	return mempcpy(at, bytes, length);
}

/* Away from the page's start, where a flush could have prefixes in the page before. */
char *code_page(const char *bytes, size_t length)
{
	char *entry = writable_code(1) + PAGE / 2;

	put(entry, bytes, length);
	return entry;
}

char *crowded_page(void)
{
	char *entry = code_page("", 0), *at = entry;

	for (int i = 0; i < CROWD; i++)
		at = put(at, CODE(FLUSH));
	put(at, CODE(RETURN));
	return entry;
}

bool child_said_yes(pid_t child)
{
	int status;

	must(waitpid(child, &status, 0) == child, "waitpid");
	must(WIFEXITED(status) && WEXITSTATUS(status) < BROKEN, "a child");
	return WEXITSTATUS(status);
}

bool is_strict(void)
{
	FILE *strict = fopen("/proc/flushblocker/strict", "r");
	bool on = strict && fgetc(strict) == '1';

	if (strict)
		fclose(strict);
	return on;
}

long counter(const char *name)
{
	FILE *stats = fopen("/proc/flushblocker/stats", "r");
	char found[32], value[32];

	must(stats, "opening the counters");
	do
		must(fscanf(stats, "%31s %31s", found, value) == 2, name);
	while (strcmp(found, name) != 0);
	fclose(stats);
	return strtol(value, NULL, 10);
}

int set_policy(const char *name, const char *text)
{
	char path[64];
	int file, error = 0;

	snprintf(path, sizeof(path), "/proc/flushblocker/%s", name);
	file = open(path, O_WRONLY);
	if (file < 0)
		return errno;
	if (write(file, text, strlen(text)) < 0)
		error = errno;
	close(file);
	return error;
}
