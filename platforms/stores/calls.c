// SPDX-License-Identifier: MIT
#include "calls.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "follow.h"
#include "mappings.h"

#define ARCH_SET_FS 0x1002
#define NONE (-1)

enum call {
	OPEN,
	OPENAT,
	MMAP,
	PREAD,
	READV,
	WRITEV,
	STAT,
	FSTAT,
	FSTATAT,
	ACCESS,
	FACCESSAT,
	GETCWD,
	FCNTL,
	IOCTL,
	POLL,
	PPOLL,
	UNAME,
	SYSINFO,
	PRLIMIT,
	GETAFFINITY,
	GETTIMEOFDAY,
	TIME,
	ARCH_PRCTL,
	THREAD_ID,
	SUCCEED,
	OTHER,
};

/* rseq is not among them: libc does without it. */
static const struct {
	enum call call;
	int x86, arm;
} numbers[] = {
	{ OPEN, 2, NONE },	{ OPENAT, 257, 56 },	   { MMAP, 9, 222 },
	{ PREAD, 17, 67 },	{ READV, 19, 65 },	   { WRITEV, 20, 66 },
	{ STAT, 4, NONE },	{ FSTAT, 5, 80 },	   { FSTATAT, 262, 79 },
	{ ACCESS, 21, NONE },	{ FACCESSAT, 269, 48 },	   { GETCWD, 79, 17 },
	{ FCNTL, 72, 25 },	{ IOCTL, 16, 29 },	   { POLL, 7, NONE },
	{ PPOLL, 271, 73 },	{ UNAME, 63, 160 },	   { SYSINFO, 99, 179 },
	{ PRLIMIT, 302, 261 },	{ GETAFFINITY, 204, 123 }, { GETTIMEOFDAY, 96, 169 },
	{ TIME, 201, NONE },	{ ARCH_PRCTL, 158, NONE }, { THREAD_ID, 186, 178 }, /* gettid */
	{ THREAD_ID, 218, 96 }, /* set_tid_address */
	{ SUCCEED, 13, 134 },	/* rt_sigaction */
	{ SUCCEED, 14, 135 },	/* rt_sigprocmask */
	{ SUCCEED, 28, 233 },	/* madvise */
	{ SUCCEED, 102, 174 },	/* getuid */
	{ SUCCEED, 104, 176 },	/* getgid */
	{ SUCCEED, 107, 175 },	/* geteuid */
	{ SUCCEED, 108, 177 },	/* getegid */
	{ SUCCEED, 149, 228 },	/* mlock */
	{ SUCCEED, 150, 229 },	/* munlock */
	{ SUCCEED, 273, 99 },	/* set_robust_list */
};

static bool x86;

static long or_errno(long result)
{
	return result < 0 ? -errno : result;
}

static const char *string(uint64_t address)
{
	return process_buffer(address, 1);
}

static long give(uint64_t address, const void *data, size_t bytes)
{
	if (address)
		memcpy(process_buffer(address, bytes), data, bytes);
	return 0;
}

/* The architectures lay out the middle of `struct stat` differently. Times are left at 0. */
static long give_status(int folder, const char *path, int flags, uint64_t address)
{
	uint64_t words[18] = { 0 };
	struct stat status;

	if (fstatat(folder, path, &status, flags))
		return -errno;
	words[0] = status.st_dev;
	words[1] = status.st_ino;
	words[2] = x86 ? status.st_nlink : status.st_mode | (uint64_t)status.st_nlink << 32;
	words[3] = x86 ? status.st_mode : 0;
	words[x86 ? 5 : 4] = status.st_rdev;
	words[6] = status.st_size;
	words[7] = status.st_blksize;
	words[8] = status.st_blocks;
	return give(address, words, (x86 ? 18 : 16) * sizeof(*words));
}

static long transfer(enum call call, int file, uint64_t address, uint32_t count)
{
	const uint64_t(*given)[2] = process_buffer(address, count * sizeof(*given));
	struct iovec pieces[UIO_MAXIOV];

	if (count > UIO_MAXIOV)
		return -EINVAL;
	for (uint32_t i = 0; i < count; i++)
		pieces[i] = (struct iovec){ process_buffer(given[i][0], given[i][1]), given[i][1] };
	/* Standard output is for the findings. */
	return or_errno(call == READV ? readv(file, pieces, count)
				      : writev(STDERR_FILENO, pieces, count));
}

static long carry_out(uc_engine *engine, enum call call, const uint64_t *a)
{
	struct utsname names = { .sysname = "Linux", .release = "6.1.0" };
	struct timeval now;

	switch (call) {
	case OPEN:
		return mappings_open_file(engine, AT_FDCWD, string(a[0]), a[1]);
	case OPENAT:
		return mappings_open_file(engine, a[0], string(a[1]), a[2]);
	case MMAP:
		return mappings_mmap(engine, a);
	case PREAD:
		return or_errno(pread(a[0], process_buffer(a[1], a[2]), a[2], a[3]));
	case READV:
	case WRITEV:
		return transfer(call, a[0], a[1], a[2]);
	case STAT:
		return give_status(AT_FDCWD, string(a[0]), 0, a[1]);
	case FSTAT:
		return give_status(a[0], "", AT_EMPTY_PATH, a[1]);
	case FSTATAT:
		return give_status(a[0], string(a[1]), a[3], a[2]);
	case ACCESS:
		return or_errno(access(string(a[0]), a[1]));
	case FACCESSAT:
		return or_errno(faccessat(a[0], string(a[1]), a[2], 0));
	case GETCWD:
		return getcwd(process_buffer(a[0], a[1]), a[1]) ? (long)strlen(string(a[0])) + 1
								: -errno;
	case FCNTL:
		if (a[1] == F_GETFD || a[1] == F_GETFL)
			return or_errno(fcntl(a[0], a[1]));
		return a[1] == F_SETFD || a[1] == F_SETFL ? 0 : -EINVAL;
	case IOCTL:
		return -ENOTTY;
	case POLL:
	case PPOLL: {
		struct pollfd *files = process_buffer(a[0], (uint32_t)a[1] * sizeof(*files));

		if (call == POLL)
			return or_errno(poll(files, (uint32_t)a[1], a[2]));
		return or_errno(ppoll(files, (uint32_t)a[1],
				      a[2] ? process_buffer(a[2], sizeof(struct timespec)) : NULL,
				      NULL));
	}
	case UNAME:
		memcpy(names.machine, x86 ? "x86_64\0" : "aarch64", sizeof("aarch64"));
		return give(a[0], &names, sizeof(names));
	case SYSINFO:
		return give(a[0],
			    &(struct sysinfo){ .totalram = PROCESS_BYTES,
					       .freeram = PROCESS_BYTES,
					       .mem_unit = 1 },
			    sizeof(struct sysinfo));
	case PRLIMIT: {
		struct rlimit limit = { STACK_BYTES, STACK_BYTES };

		if (a[1] != RLIMIT_STACK && getrlimit(a[1], &limit))
			return -errno;
		return give(a[3], &limit, sizeof(limit));
	}
	case GETAFFINITY:
		give(a[2], &(uint64_t){ 1 }, sizeof(uint64_t));
		return sizeof(uint64_t);
	case GETTIMEOFDAY:
		gettimeofday(&now, NULL);
		return give(a[0], &now, sizeof(now));
	case TIME:
		gettimeofday(&now, NULL);
		give(a[0], &now.tv_sec, sizeof(now.tv_sec));
		return now.tv_sec;
	case THREAD_ID:
		return 1;
	default:
		return 0;
	}
}

static bool intercept(uc_engine *engine, long number, const uint64_t *arguments, long *result)
{
	enum call call = OTHER;

	for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++)
		if (number != NONE && number == (x86 ? numbers[i].x86 : numbers[i].arm))
			call = numbers[i].call;
	if (call == ARCH_PRCTL && arguments[0] == ARCH_SET_FS)
		follow_thread_pointer_set();
	if (call == ARCH_PRCTL || call == OTHER)
		return false;
	*result = carry_out(engine, call, arguments);
	return true;
}

void calls_intercept(struct process *process)
{
	x86 = process->arch == UC_ARCH_X86;
	process->intercept = intercept;
}
