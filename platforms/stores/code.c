// SPDX-License-Identifier: MIT
#include "code.h"

#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SEGMENTS 1024

static struct code segments[MAX_SEGMENTS];
static unsigned int count;
static char **marks;

void code_read_marks(const char *listing)
{
	char *text;

	if (!g_file_get_contents(listing, &text, NULL, NULL))
		errx(EXIT_FAILURE, "cannot read %s", listing);
	marks = g_strsplit(text, "\n", 0);
	g_free(text);
}

void code_add(const char *path, uint64_t start, uint64_t bytes, uint64_t base)
{
	struct code *code = &segments[count];

	if (count++ == MAX_SEGMENTS)
		errx(EXIT_FAILURE, "the program loads more than %d libraries", MAX_SEGMENTS);
	*code = (struct code){
		.path = g_strdup(path), .start = start, .bytes = bytes, .base = base
	};
	code->marks = g_malloc0(bytes);
	code->tallies = g_new0(struct tally *, bytes);
	for (char **line = marks; *line && **line; line++) {
		char *rest;
		unsigned long mark = strtoul(*line, &rest, 16);
		uint64_t offset = strtoull(rest, &rest, 16) + base - start;

		if (offset < bytes && strcmp(rest + 1, path) == 0)
			code->marks[offset] |= mark;
	}
}

struct code *code_at(uint64_t address)
{
	static struct code *last = segments;

	if (address - last->start < last->bytes)
		return last;
	for (struct code *code = segments; code < &segments[count]; code++)
		if (address - code->start < code->bytes)
			return last = code;
	return NULL;
}

void code_print_place(uint64_t address)
{
	const struct code *code = code_at(address);

	if (code)
		printf(" %td:%lx", code - segments, address - code->base);
	else
		printf(" -");
}

void code_print_segments(void)
{
	for (unsigned int i = 0; i < count; i++)
		printf("code %d %s\n", segments[i].counted, segments[i].path);
}
