// SPDX-License-Identifier: MIT
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "process.h"

#define RELOCATED_TO 0x400000
/* Above any program that has fixed addresses. */
#define LOADER_AT (PROCESS_BYTES / 4)
/* As on a Raspberry Pi 4, which has no instructions for AES or SHA. */
#define ARM_FP_AND_SIMD 3
/* With its caches of freed blocks, malloc() would give other addresses at each call. */
#define STEADY_HEAP "GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0"
/* Or the first call of each import would bring the loader's stores with it. */
#define BIND_NOW "LD_BIND_NOW=1"

static void read_at(int file, void *into, size_t bytes, off_t offset)
{
	if (pread(file, into, bytes, offset) != (ssize_t)bytes)
		errx(EXIT_FAILURE, "the program is cut short");
}

static uint64_t push(struct process *process, const void *data, size_t bytes)
{
	process->stack -= bytes;
	memcpy(process->memory + process->stack, data, bytes);
	return process->stack;
}

static void lay_out_stack(struct process *process, char **argv, const Elf64_Ehdr *header,
			  uint64_t headers, bool dynamic)
{
	uint64_t count = 0, entropy[2] = { 0 };

	while (argv[count])
		count++;
	getrandom(entropy, sizeof(entropy), GRND_INSECURE);
	process->random = push(process, entropy, sizeof(entropy));
	/* The count, the arguments and their end, and the environment and its end. */
	uint64_t words[count + 4 + dynamic];
	const uint64_t auxiliary[][2] = {
		{ AT_PHDR, headers },
		{ AT_PHENT, header->e_phentsize },
		{ AT_PHNUM, header->e_phnum },
		{ AT_PAGESZ, PAGE },
		{ AT_HWCAP, process->arch == UC_ARCH_ARM64 ? ARM_FP_AND_SIMD : 0 },
		{ AT_ENTRY, process->entry },
		{ AT_RANDOM, process->random },
		{ AT_NULL, 0 },
	};

	words[0] = count;
	for (uint64_t i = 0; i < count; i++)
		words[i + 1] = push(process, argv[i], strlen(argv[i]) + 1);
	words[count + 1] = words[count + 3 + dynamic] = 0;
	words[count + 2] = push(process, STEADY_HEAP, sizeof(STEADY_HEAP));
	if (dynamic)
		words[count + 3] = push(process, BIND_NOW, sizeof(BIND_NOW));
	process->stack -= (process->stack - sizeof(words)) % 16;
	push(process, auxiliary, sizeof(auxiliary));
	push(process, words, sizeof(words));
}

static struct process load(char **argv, bool dynamic)
{
	struct process process = { .stack = PROCESS_BYTES, .code_start = PROCESS_BYTES };
	int file = open(argv[0], O_RDONLY);
	uint64_t headers = 0;
	Elf64_Ehdr header;

	process.memory = mmap(NULL, PROCESS_BYTES, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (file < 0 || process.memory == MAP_FAILED)
		err(EXIT_FAILURE, "cannot load the program");
	read_at(file, &header, sizeof(header), 0);
	process.name = "the program";
	process.arch = header.e_machine == EM_AARCH64 ? UC_ARCH_ARM64
		       : header.e_machine == EM_RISCV ? UC_ARCH_RISCV
						      : UC_ARCH_X86;
	process.base = header.e_type != ET_DYN ? 0 : dynamic ? LOADER_AT : RELOCATED_TO;
	process.entry = process.base + header.e_entry;
	for (int i = 0; i < header.e_phnum; i++) {
		Elf64_Phdr segment;

		read_at(file, &segment, sizeof(segment), header.e_phoff + i * sizeof(segment));
		if (segment.p_type != PT_LOAD)
			continue;
		if ((segment.p_vaddr | segment.p_memsz) >= PROCESS_BYTES / 4 ||
		    segment.p_filesz > segment.p_memsz)
			errx(EXIT_FAILURE, "the program has a segment beyond 512 MiB");

		uint64_t start = process.base + segment.p_vaddr;
		uint64_t end = (start + segment.p_memsz + PAGE - 1) / PAGE * PAGE;

		read_at(file, process.memory + start, segment.p_filesz, segment.p_offset);
		if (!segment.p_offset)
			headers = start + header.e_phoff;
		if (segment.p_flags & PF_X) {
			if (start < process.code_start)
				process.code_start = start / PAGE * PAGE;
			process.code_end = end;
		}
		process.heap = end;
	}
	close(file);
	lay_out_stack(&process, argv, &header, headers, dynamic);
	return process;
}

struct process process_load(char **argv)
{
	return load(argv, false);
}

struct process process_load_loader(char **argv)
{
	return load(argv, true);
}
