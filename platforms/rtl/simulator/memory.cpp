// SPDX-License-Identifier: MIT
/* System calls that change a process's memory. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "numbers.h"
#include "process.h"

namespace
{
/* Every process gets the same frames for a memory file, whose own bytes are never used. */
uint64_t frames_of(int own, uint64_t offset, uint64_t bytes)
{
	static std::map<ino_t, std::pair<uint64_t, uint64_t>> known;
	struct stat file;

	if (fcntl(own, F_GET_SEALS) < 0 || fstat(own, &file) || file.st_nlink)
		lacking("mmap of a shared file, other than one from memfd_create");

	uint64_t size = whole_pages(file.st_size);

	if (!known.contains(file.st_ino))
		known[file.st_ino] = { new_frames(size), size };
	if (offset + bytes > known[file.st_ino].second)
		lacking("mmap past the size that a memory file first had");
	return known[file.st_ino].first + offset;
}

uint64_t map(Process &process, const uint64_t *args)
{
	uint64_t bytes = whole_pages(args[1]), flags = args[3], shared = 0;
	uint64_t address = flags & MAP_FIXED ? args[0] : process.space.reserve(bytes);
	int own = flags & MAP_ANONYMOUS ? -1 : own_file(process, args[4]);

	if (!bytes || flags & MAP_HUGETLB)
		throw Failure{ EINVAL };
	if (flags & MAP_SHARED)
		shared = own < 0 ? new_frames(bytes) : frames_of(own, args[5], bytes);
	process.space.map(address, bytes, args[2], shared);
	if (own >= 0 && !shared) {
		std::string contents(bytes, 0);

		checked(pread(own, contents.data(), bytes, args[5]));
		process.space.write(address, contents);
	}
	return address;
}

uint64_t move_heap_end(Space &space, uint64_t end)
{
	uint64_t had = whole_pages(space.heap_end), needs = whole_pages(end);

	if (end < space.heap_start)
		return space.heap_end;
	if (needs > had)
		space.map(had, needs - had, PROT_READ | PROT_WRITE);
	else
		space.unmap(needs, had - needs);
	return space.heap_end = end;
}
} // namespace

std::optional<reply> memory_call(Process &process, const call &call)
{
	const uint64_t *args = call.args;

	switch (call.number) {
	case NR_brk:
		return returning(move_heap_end(process.space, args[0]), REMAP);
	case NR_mmap:
		return returning(map(process, args), REMAP);
	case NR_munmap:
		process.space.unmap(args[0], args[1]);
		return returning(0, REMAP);
	case NR_mprotect:
		process.space.protect(args[0], args[1], args[2]);
		return returning(0, REMAP);
	default:
		return std::nullopt;
	}
}
