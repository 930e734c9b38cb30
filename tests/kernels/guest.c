// SPDX-License-Identifier: MIT
/* Runs a KVM guest that exits EXITS times. */
#include <err.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#define PAGE 4096
/* KVM answers CPUID itself, so only the HLT returns to us. */
#define GUEST "\x0f\xa2\x4e\x75\xfb\xf4" /* 1: cpuid; dec %si; jnz 1b; hlt */

static int must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return (int)result;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: guest EXITS");

	int kvm = must(open("/dev/kvm", O_RDWR), "/dev/kvm");
	int machine = must(ioctl(kvm, KVM_CREATE_VM, 0), "a machine");
	int cpu = must(ioctl(machine, KVM_CREATE_VCPU, 0), "a CPU");
	char *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct kvm_userspace_memory_region memory = { .memory_size = PAGE,
						      .userspace_addr = (uintptr_t)code };
	struct kvm_regs registers = { .rsi = strtoul(argv[1], NULL, 10), .rflags = 2 };
	struct kvm_sregs segments;

	memcpy(code, GUEST, sizeof(GUEST));
	must(ioctl(machine, KVM_SET_USER_MEMORY_REGION, &memory), "memory");
	must(ioctl(cpu, KVM_GET_SREGS, &segments), "segments");
	segments.cs.base = segments.cs.selector = 0;
	must(ioctl(cpu, KVM_SET_SREGS, &segments), "segments");
	must(ioctl(cpu, KVM_SET_REGS, &registers), "registers");
	must(ioctl(cpu, KVM_RUN, 0), "running");
	must(ioctl(cpu, KVM_GET_REGS, &registers), "registers");
	if (registers.rsi)
		errx(1, "the guest stopped early");
	return 0;
}
