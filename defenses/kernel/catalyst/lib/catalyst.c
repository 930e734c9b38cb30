// SPDX-License-Identifier: MIT
#include "catalyst.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* As in <linux/catalyst.h>, which only a patched kernel's headers have. */
struct range {
	uint64_t start, length;
};

#define MAP _IOW(0xCA, 0x70, struct range)
#define UNMAP _IOW(0xCA, 0x71, struct range)

static int device(void)
{
	static atomic_int kept = -1;
	int opened, none = -1;

	if (kept >= 0)
		return kept;
	opened = open("/dev/catalyst", O_RDONLY | O_CLOEXEC);
	if (opened < 0) {
		errno = errno == ENOENT ? ENOSYS : errno;
		return -1;
	}
	if (!atomic_compare_exchange_strong(&kept, &none, opened))
		close(opened);
	return kept;
}

static int ask(unsigned long request, const void *start, size_t length)
{
	struct range range = { (uintptr_t)start, length };
	int file = device();

	return file < 0 ? -1 : ioctl(file, request, &range);
}

int map_sp(const void *start, size_t length)
{
	return ask(MAP, start, length);
}

int unmap_sp(const void *start, size_t length)
{
	return ask(UNMAP, start, length);
}

const char *catalyst_strerror(int error)
{
	switch (error) {
	case ENOSYS:
		return "this kernel has no CATalyst; boot one with CONFIG_X86_CATALYST and "
		       "catalyst=on";
	case ENODEV:
		return "CATalyst is off; /sys/class/misc/catalyst/status says why";
	case EINVAL:
		return "the range is empty or not aligned to pages";
	case EFAULT:
		return "part of the range is not mapped";
	case EACCES:
		return "part of the range is shared memory, which cannot be on secure pages";
	case EEXIST:
		return "part of the range is on secure pages already";
	case ENOENT:
		return "part of the range is not on secure pages";
	case EBUSY:
		return "part of the range is pinned for I/O";
	case EDQUOT:
		return "more secure pages than the quota; map fewer, or raise catalyst.quota";
	case ENOSPC:
		return "all secure pages are taken; try later, or raise catalyst.ways, or in a "
		       "guest catalyst.pages";
	case EXDEV:
		return "a thread may run on another socket; confine the process to that of CPU 0";
	case EIO:
		return "the secure pages do not stay in this CPU's cache";
	default:
		return strerror(error);
	}
}
