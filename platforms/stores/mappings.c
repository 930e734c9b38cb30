// SPDX-License-Identifier: MIT
#include "mappings.h"

#include <elf.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "code.h"
#include "stores.h"

static const struct process *process;
static const char *libraries;
static GHashTable *paths; /* by descriptor */
static bool executable[PROCESS_BYTES / PAGE];

void mappings_open(const struct process *given, const char *folder)
{
	process = given;
	libraries = folder;
	paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

/* The file to give the loader, or NULL. This system's own libraries are not the program's. */
static char *library_for(const char *path)
{
	static char *refused;
	const char *name = basename(path);
	char *ours = g_build_filename(libraries, name, NULL);

	if (access(ours, F_OK) == 0)
		return ours;
	g_free(ours);
	if (path[0] != '/')
		return g_strdup(path);
	/* The loader tries one folder after another. */
	if (!g_str_has_prefix(path, "/etc/") && g_strcmp0(name, refused) != 0) {
		g_free(refused);
		refused = g_strdup(name);
		warnx("dlopen() of %s fails here; link the program with it, or open it as ./%s",
		      name, name);
	}
	return NULL;
}

long mappings_open_file(uc_engine *engine, int folder, const char *path, uint64_t flags)
{
	uint64_t pc = process_pc(engine);
	bool by_loader = libraries && pc >= process->code_start && pc < process->code_end;
	char *real;
	int file;

	if (flags & O_ACCMODE)
		return -EROFS;
	real = by_loader && strstr(basename(path), ".so") ? library_for(path) : g_strdup(path);
	if (!real)
		return -ENOENT;
	file = openat(folder, real, O_RDONLY);
	if (file < 0)
		file = -errno;
	g_hash_table_insert(paths, GINT_TO_POINTER(file), real);
	return file;
}

/* Stores to pages that may execute are many times slower, so only code gets to. */
static void protect(uc_engine *engine, uint64_t start, uint64_t bytes, bool execute)
{
	if (!memchr(&executable[start / PAGE], !execute, bytes / PAGE))
		return;
	memset(&executable[start / PAGE], execute, bytes / PAGE);
	stores_check(uc_mem_protect(engine, start, bytes,
				    execute ? UC_PROT_ALL : UC_PROT_READ | UC_PROT_WRITE),
		     "map a library");
}

static void add_code(int file, uint64_t start, uint64_t bytes, uint64_t offset)
{
	const char *path = g_hash_table_lookup(paths, GINT_TO_POINTER(file));
	Elf64_Ehdr header;
	Elf64_Phdr segment;

	if (!path || pread(file, &header, sizeof(header), 0) != sizeof(header))
		return;
	for (int i = 0; i < header.e_phnum; i++) {
		if (pread(file, &segment, sizeof(segment), header.e_phoff + i * sizeof(segment)) !=
		    sizeof(segment))
			return;
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    segment.p_offset / PAGE * PAGE == offset)
			code_add(path, start, MIN(bytes, segment.p_offset % PAGE + segment.p_memsz),
				 start - segment.p_vaddr / PAGE * PAGE);
	}
}

/* A mapping is a copy, which serves because no file can be written. */
long mappings_mmap(uc_engine *engine, const uint64_t *a)
{
	uint64_t bytes = (a[1] + PAGE - 1) / PAGE * PAGE, flags = a[3], offset = a[5];
	bool from_file = !(flags & MAP_ANONYMOUS), execute = from_file && a[2] & PROT_EXEC;
	long start = a[0];

	if (!bytes || (flags & MAP_FIXED && start % PAGE))
		return -EINVAL;
	if (!(flags & MAP_FIXED))
		start = process_reserve(bytes);
	if (start < PAGE || bytes > PROCESS_BYTES || start + bytes > PROCESS_BYTES ||
	    ((uint64_t)start < process->heap && start + bytes > process->code_start))
		return -ENOMEM;
	if (flags & MAP_FIXED)
		memset(process->memory + start, 0, bytes);
	if (from_file && pread(a[4], process->memory + start, bytes, offset) < 0)
		return -errno;
	protect(engine, start, bytes, execute);
	if (execute)
		add_code(a[4], start, bytes, offset);
	return start;
}
