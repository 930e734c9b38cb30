// SPDX-License-Identifier: MIT
/* Static RISC-V programs, and the stack that Linux starts them with. */
#include "loader.h"

#include <cerrno>
#include <cstring>
#include <elf.h>
#include <fstream>
#include <sstream>
#include <sys/mman.h>

#include "chip.h"

std::mt19937_64 chance;

namespace
{
const uint64_t STACK_BYTES = 1 << 20;
const uint64_t RV64GC = 0x112d;

struct Elf {
	std::string bytes;
	Elf64_Ehdr header{};
	std::vector<Elf64_Phdr> segments;

	explicit Elf(const std::string &path)
	{
		std::ifstream file(path);
		std::ostringstream text;

		if (!file)
			throw Failure{ ENOENT };
		text << file.rdbuf();
		bytes = text.str();
		/* The line that has the shell start this simulator. */
		if (bytes.starts_with("#!"))
			bytes.erase(0, bytes.find('\n') + 1);
		bytes.copy(reinterpret_cast<char *>(&header), sizeof(header));
		if (!bytes.starts_with(ELFMAG) || header.e_machine != EM_RISCV)
			throw Stop{ UNSUPPORTED,
				    "the core cannot run " + path + ", only RISC-V code" };
		for (int index = 0; index < header.e_phnum; index++) {
			Elf64_Phdr segment{};

			bytes.copy(reinterpret_cast<char *>(&segment), sizeof(segment),
				   header.e_phoff + index * sizeof(segment));
			if (segment.p_type == PT_INTERP || header.e_type != ET_EXEC)
				throw Stop{ UNSUPPORTED,
					    "the supervisor runs static programs, and not " +
						    path };
			if (segment.p_type == PT_LOAD)
				segments.push_back(segment);
		}
	}

	std::string contents(const Elf64_Phdr &segment) const
	{
		return bytes.substr(segment.p_offset, segment.p_filesz);
	}
};

uint64_t push(Program &program, const std::string &bytes)
{
	program.sp -= bytes.size();
	program.space.write(program.sp, bytes);
	return program.sp;
}

void fill_stack(Program &program, const Elf &elf, const Words &args, const Words &environment)
{
	const Elf64_Phdr &first = elf.segments.at(0);
	std::vector<uint64_t> words = { args.size() };

	for (const Words *list : { &args, &environment }) {
		for (const std::string &word : *list)
			words.push_back(push(program, word + '\0'));
		words.push_back(0);
	}
	words.insert(words.end(),
		     { AT_PHDR, first.p_vaddr - first.p_offset + elf.header.e_phoff, AT_PHNUM,
		       elf.header.e_phnum, AT_PHENT, sizeof(first), AT_PAGESZ, PAGE_BYTES, AT_HWCAP,
		       RV64GC, AT_RANDOM, push(program, random_bytes(16)), AT_NULL, 0 });
	/* As under Linux, the stack's cache sets differ from run to run. */
	program.sp = (program.sp - chance() % PAGE_BYTES) & -16ul;
	words.resize((words.size() + 1) & -2ul);
	push(program, std::string(reinterpret_cast<char *>(words.data()), 8 * words.size()));
}
} // namespace

std::string random_bytes(uint64_t count)
{
	std::string bytes;

	while (bytes.size() < count)
		bytes += static_cast<char>(chance());
	return bytes;
}

uint64_t load_physical(const std::string &path)
{
	Elf elf(path);

	for (const Elf64_Phdr &segment : elf.segments) {
		std::string bytes = elf.contents(segment);

		bytes.resize(segment.p_memsz);
		write_memory(segment.p_vaddr, bytes.data(), bytes.size());
	}
	return elf.header.e_entry;
}

Program load_program(const std::string &path, const Words &args, const Words &environment)
{
	Elf elf(path);
	Program program{ .pc = elf.header.e_entry };
	Space &space = program.space;

	for (const Elf64_Phdr &segment : elf.segments) {
		uint64_t start = segment.p_vaddr & -PAGE_BYTES;
		int protection = PROT_READ | (segment.p_flags & PF_W ? PROT_WRITE : 0) |
				 (segment.p_flags & PF_X ? PROT_EXEC : 0);

		space.heap_start = space.heap_end = whole_pages(segment.p_vaddr + segment.p_memsz);
		space.map(start, space.heap_start - start, protection);
		space.write(segment.p_vaddr, elf.contents(segment));
	}
	program.sp = space.reserve(STACK_BYTES) + STACK_BYTES;
	space.map(program.sp - STACK_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE);
	space.reserve(STACK_BYTES);
	fill_stack(program, elf, args, environment);
	return program;
}
