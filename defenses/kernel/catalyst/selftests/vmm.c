// SPDX-License-Identifier: MIT
#include "vmm.h"

#include <cpuid.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define ENTRIES 512
#define GIBS 3
#define MOST_LEAVES 256
#define PRESENT_WRITABLE 0x3
#define HUGE 0x80
#define UPPER_HALF 0xffff800000000000
#define CR0_PAGING 0x80000033
#define CR4_PAE_SSE 0x620
#define EFER_LONG_MODE 0x500
#define CPUID_SVM 0x4

extern char program_start[] asm("__executable_start"), program_end[] asm("_end");

static _Alignas(PAGE) uint64_t tables[2 + GIBS][ENTRIES], stack[ENTRIES];
static int vm, vcpu;
static struct kvm_run *run;

static void add_slot(char *start, size_t bytes, unsigned int flags)
{
	static unsigned int slots;
	struct kvm_userspace_memory_region slot = { slots++, flags, (uintptr_t)start,
						    bytes + -bytes % PAGE, (uintptr_t)start };

	must(!ioctl(vm, KVM_SET_USER_MEMORY_REGION, &slot), "giving the guest memory");
}

static void add_memory(char *start, size_t bytes, int sharing, unsigned int flags)
{
	must(mmap(start, bytes, PROT_READ | PROT_WRITE,
		  sharing | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | MAP_NORESERVE, -1, 0) == start,
	     "mmap");
	add_slot(start, bytes, flags);
}

static void copy_cpuid(int kvm)
{
	static union {
		struct kvm_cpuid2 head;
		struct kvm_cpuid_entry2 room[1 + MOST_LEAVES];
	} cpuid = { .head.nent = MOST_LEAVES };

	must(!ioctl(kvm, KVM_GET_SUPPORTED_CPUID, &cpuid) && !ioctl(vcpu, KVM_SET_CPUID2, &cpuid),
	     "giving the guest our CPUID");
}

/* The first GiBs are mapped to themselves, and again where a kernel's code runs. */
static void enter_long_mode(void)
{
	struct kvm_segment data = {
		.limit = -1, .selector = 16, .type = 3, .present = 1, .s = 1, .g = 1
	};
	struct kvm_sregs state;

	tables[0][0] = tables[0][ENTRIES / 2] = (uintptr_t)tables[1] | PRESENT_WRITABLE;
	for (int gib = 0; gib < GIBS; gib++)
		tables[1][gib] = (uintptr_t)tables[2 + gib] | PRESENT_WRITABLE;
	for (uint64_t entry = 0; entry < GIBS * ENTRIES; entry++)
		tables[2 + entry / ENTRIES][entry % ENTRIES] =
			entry * ENTRIES * PAGE | HUGE | PRESENT_WRITABLE;
	must(!ioctl(vcpu, KVM_GET_SREGS, &state), "KVM_GET_SREGS");
	state.cs = state.ds = state.es = state.ss = data;
	state.cs.selector = 8;
	state.cs.type = 11;
	state.cs.l = 1;
	state.cr0 = CR0_PAGING;
	state.cr3 = (uintptr_t)tables;
	state.cr4 = CR4_PAE_SSE;
	state.efer = EFER_LONG_MODE;
	must(!ioctl(vcpu, KVM_SET_SREGS, &state), "KVM_SET_SREGS");
}

void guest_create(void)
{
	int kvm = open("/dev/kvm", O_RDWR);

	must(kvm >= 0 && (vm = ioctl(kvm, KVM_CREATE_VM, 0)) >= 0, "making a guest");
	add_slot(program_start, program_end - program_start, 0);
	add_memory(GUEST_RAM, GUEST_RAM_BYTES, MAP_PRIVATE, 0);
	add_memory(GUEST_SHARED, PAGE, MAP_SHARED, 0);
	add_memory(GUEST_ROM, PAGE, MAP_PRIVATE, KVM_MEM_READONLY);
	/* As QEMU does. */
	madvise(GUEST_RAM, GUEST_RAM_BYTES, MADV_HUGEPAGE);
	vcpu = ioctl(vm, KVM_CREATE_VCPU, 0);
	run = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, vcpu, 0);
	must(run != MAP_FAILED, "making a vCPU");
	copy_cpuid(kvm);
	close(kvm);
	enter_long_mode();
}

void guest_destroy(void)
{
	must(!munmap(run, PAGE) && !close(vcpu) && !close(vm), "ending the guest");
}

__attribute__((naked)) static void halt(void)
{
	asm("hlt");
}

long guest_call(const void *function, uintptr_t first, uintptr_t second, uintptr_t third)
{
	struct kvm_regs registers = { .rip = UPPER_HALF + (uintptr_t)function,
				      .rsp = (uintptr_t)&stack[ENTRIES - 1],
				      .rdi = first,
				      .rsi = second,
				      .rdx = third,
				      .rflags = 2 };

	stack[ENTRIES - 1] = (uintptr_t)halt;
	must(!ioctl(vcpu, KVM_SET_REGS, &registers), "KVM_SET_REGS");
	while (ioctl(vcpu, KVM_RUN, 0))
		must(errno == EINTR, "KVM_RUN");
	must(run->exit_reason == KVM_EXIT_HLT, "the guest has crashed");
	must(!ioctl(vcpu, KVM_GET_REGS, &registers), "KVM_GET_REGS");
	return registers.rax;
}

static long vmcall(long number, long first, long second)
{
	asm volatile("vmcall" : "+a"(number) : "b"(first), "c"(second) : "memory");
	return number;
}

static long vmmcall(long number, long first, long second)
{
	asm volatile("vmmcall" : "+a"(number) : "b"(first), "c"(second) : "memory");
	return number;
}

long guest_hypercall(unsigned long number, unsigned long first, unsigned long second)
{
	unsigned int unused, features;

	__cpuid(0x80000001, unused, unused, features, unused);
	return guest_call(features & CPUID_SVM ? vmmcall : vmcall, number, first, second);
}
