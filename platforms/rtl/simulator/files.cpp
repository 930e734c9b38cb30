// SPDX-License-Identifier: MIT
/* System calls on files, made again in the simulator's own sandbox. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "numbers.h"
#include "process.h"

namespace
{
const uint64_t LONGEST_READ = 1 << 24;
/* These two differ between architectures. */
const int RISCV_DIRECTORY = 0200000, RISCV_NOFOLLOW = 0400000;
const int COMMON_FLAGS = O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC | O_APPEND | O_NONBLOCK |
			 O_CLOEXEC | (O_TMPFILE & ~O_DIRECTORY);

struct RiscvStat {
	uint64_t device, inode;
	uint32_t mode, links, user, group;
	uint64_t special, padding;
	int64_t size, block_bytes, blocks, times[7];
};

int adopt(Process &process, int own, int number = 0)
{
	while (process.files.contains(number))
		number++;
	process.files[number] = own;
	return number;
}

int folder(const Process &process, int number)
{
	return number == AT_FDCWD ? number : own_file(process, number);
}

reply open_file(Process &process, const uint64_t *args)
{
	std::string path = process.space.read_text(args[1]);
	int flags = (args[2] & COMMON_FLAGS) | (args[2] & RISCV_DIRECTORY ? O_DIRECTORY : 0) |
		    (args[2] & RISCV_NOFOLLOW ? O_NOFOLLOW : 0);
	int own = checked(openat(folder(process, args[0]), path.c_str(), flags, args[3]));
	reply opened = returning(adopt(process, own));

	/* That is where the host's insmod puts a module. */
	if (path.starts_with("/proc/leakbench_")) {
		opened.action = LOADED;
		opened.pc = load_physical(path);
	}
	return opened;
}

long read_file(Process &process, const uint64_t *args)
{
	std::string bytes(std::min(args[2], LONGEST_READ), 0);

	bytes.resize(checked(read(own_file(process, args[0]), bytes.data(), bytes.size())));
	process.space.write(args[1], bytes);
	return bytes.size();
}

long write_file(Process &process, int number, const std::string &bytes)
{
	return checked(write(own_file(process, number), bytes.data(), bytes.size()));
}

std::string gathered(const Space &space, uint64_t vector, uint64_t count)
{
	std::string bytes;

	for (; count--; vector += 16)
		bytes += space.read(space.get<uint64_t>(vector), space.get<uint64_t>(vector + 8));
	return bytes;
}

/* Without the times, the inode and the file system's block size, so that runs repeat. */
long describe(Process &process, int number, const std::string &path, uint64_t to, int flags)
{
	struct stat own;

	checked(fstatat(folder(process, number), path.c_str(), &own, flags));
	process.space.put(to, RiscvStat{ .mode = own.st_mode,
					 .links = 1,
					 .size = own.st_size,
					 .block_bytes = PAGE_BYTES });
	return 0;
}

long close_file(Process &process, int number)
{
	close(own_file(process, number));
	process.files.erase(number);
	return 0;
}

long duplicate(Process &process, int number, int onto, int flags)
{
	int own = checked(fcntl(own_file(process, number), flags ? F_DUPFD_CLOEXEC : F_DUPFD, 0));

	if (process.files.contains(onto))
		close_file(process, onto);
	return adopt(process, own, onto);
}

long control(Process &process, const uint64_t *args)
{
	if (args[1] != F_GETFD && args[1] != F_SETFD && args[1] != F_GETFL)
		lacking("fcntl with command " + std::to_string(args[1]));
	return checked(fcntl(own_file(process, args[0]), args[1], args[2]));
}
} // namespace

int own_file(const Process &process, int number)
{
	if (!process.files.contains(number))
		throw Failure{ EBADF };
	return process.files.at(number);
}

std::optional<reply> file_call(Process &process, const call &call)
{
	const uint64_t *args = call.args;
	const Space &space = process.space;

	switch (call.number) {
	case NR_openat:
		return open_file(process, args);
	case NR_memfd_create:
		return returning(adopt(process, checked(memfd_create("rtl", args[1]))));
	case NR_close:
		return returning(close_file(process, args[0]));
	case NR_read:
		return returning(read_file(process, args));
	case NR_write:
		return returning(write_file(process, args[0], space.read(args[1], args[2])));
	case NR_writev:
		return returning(write_file(process, args[0], gathered(space, args[1], args[2])));
	case NR_lseek:
		return returning(checked(lseek(own_file(process, args[0]), args[1], args[2])));
	case NR_ftruncate:
		return returning(checked(ftruncate(own_file(process, args[0]), args[1])));
	case NR_fstat:
		return returning(describe(process, args[0], "", args[1], AT_EMPTY_PATH));
	case NR_newfstatat:
		return returning(
			describe(process, args[0], space.read_text(args[1]), args[2], args[3]));
	case NR_unlinkat:
		return returning(checked(unlinkat(folder(process, args[0]),
						  space.read_text(args[1]).c_str(), args[2])));
	case NR_dup3:
		return returning(duplicate(process, args[0], args[1], args[2]));
	case NR_fcntl:
		return returning(control(process, args));
	case NR_ioctl:
		throw Failure{ ENOTTY };
	default:
		return std::nullopt;
	}
}
