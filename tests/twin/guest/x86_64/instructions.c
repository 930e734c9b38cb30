// SPDX-License-Identifier: GPL-2.0-only
/* Where a line is after each instruction that the twin decodes for itself. */
#include <setjmp.h>
#include <signal.h>

#include "../probe.h"

#define MSR_FLUSH_CMD 0x10b

static _Alignas(PAGE) __attribute__((used)) char global[PAGE];
static __thread _Alignas(LINE) char local[LINE];
static sigjmp_buf recovery;

/* The line is cached, then @code runs with RDI pointing at it. */
#define FORM(name, address, code)                                                                 \
	PROBE(name, address, {                                                                    \
		load(address);                                                                    \
		asm volatile(code : : "D"(address) : "rax", "rcx", "r9", "r12", "r13", "memory"); \
	})

#define FORMS(op)                                                                                 \
	FORM(op ".base", line, op " (%%rdi)");                                                    \
	FORM(op ".disp8", line, "lea 128(%%rdi), %%rax; " op " -128(%%rax)");                     \
	FORM(op ".disp32", line, "lea 70000(%%rdi), %%rax; " op " -70000(%%rax)");                \
	FORM(op ".index", line,                                                                   \
	     "mov $100, %%ecx; lea -864(%%rdi), %%rax; " op " 64(%%rax,%%rcx,8)");                \
	FORM(op ".no-base", line, "lea -256(%%rdi), %%rcx; shr $2, %%rcx; " op " 256(,%%rcx,4)"); \
	FORM(op ".rex-base", line, "xor %%ecx, %%ecx; mov %%rdi, %%r9; " op " (%%r9)");           \
	FORM(op ".r12", line, "mov %%rdi, %%r12; " op " (%%r12)");                                \
	FORM(op ".r13-r12", line,                                                                 \
	     "mov $64, %%r12; lea -128(%%rdi), %%r13; " op " (%%r13,%%r12,2)");                   \
	FORM(op ".rsp", line, "mov %%rdi, %%rax; sub %%rsp, %%rax; " op " (%%rsp,%%rax)");        \
	FORM(op ".rip", global, op " global(%%rip)");                                             \
	FORM(op ".absolute", global, op " global");                                               \
	FORM(op ".fs", local, "mov %%rdi, %%rax; sub %%fs:0, %%rax; " op " %%fs:(%%rax)");        \
	FORM(op ".gs", line, "lea -512(%%rdi), %%rax; wrgsbase %%rax; " op " %%gs:512");          \
	FORM(op ".addr32", line, "mov %%rdi, %%rax; bts $40, %%rax; " op " (%%eax)");             \
	FORM(op ".idle-rex", line, "mov $4096, %%r13; rex.B " op " (,%%edi,1)");                  \
	FORM(op ".eip", global, op " global(%%eip)");                                             \
	FORM(op ".last-byte", line, op " 63(%%rdi)");                                             \
	FORM("neighbour." op, line, op " 64(%%rdi)")

#define PREFETCH(op)                                               \
	PROBE(op, line, {                                          \
		flush(line);                                       \
		asm volatile(op " (%0)" : : "r"(line) : "memory"); \
	})

static void recover(int signal)
{
	siglongjmp(recovery, 1);
}

static __attribute__((noinline)) void try_wbinvd(void)
{
	if (!sigsetjmp(recovery, 0))
		asm volatile("wbinvd");
}

/* RAX must come back from a faulting rdmsr as it went in. */
static void show_rax(int signal, siginfo_t *info, void *context)
{
	printf("faulted-rdmsr %lld\n", ((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX]);
	siglongjmp(recovery, 1);
}

/* One page of code at two addresses, which QEMU translates once. Each flushes the page after it. */
static void aliased_code(void)
{
	static const unsigned char code[] = { 0x0f, 0xae, 0x3d, 0xf9, 0x0f, 0, 0, 0xc3 };
	char path[] = "/tmp/codeXXXXXX", *pages = new_pages(4);
	int file = mkstemp(path);

	need(file >= 0 && write(file, code, sizeof(code)) == sizeof(code), "write code");
	for (int copy = 0; copy < 2; copy++) {
		char *at = pages + 2 * copy * PAGE;

		need(mmap(at, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED, file, 0) == at,
		     "map");
		PROBE(copy ? "clflush.second-mapping" : "clflush.first-mapping", at + PAGE,
		      load(at + PAGE), ((void (*)(void))at)());
	}
}

/* The same virtual page, now over another frame: the flushed old frame must be forgotten. */
static void remapped_page(void)
{
	char path[] = "/tmp/dataXXXXXX", *view = new_pages(1);
	int file = mkstemp(path);

	need(file >= 0 && !ftruncate(file, 2 * PAGE), "size file");

	char *both = mmap(NULL, 2 * PAGE, PROT_READ, MAP_SHARED | MAP_POPULATE, file, 0);

	need(both != MAP_FAILED, "map");
	PROBE("remapped", both + PAGE, {
		for (int page = 0; page < 2; page++) {
			need(mmap(view, PAGE, PROT_READ, MAP_SHARED | MAP_FIXED | MAP_POPULATE,
				  file, page * PAGE) == view,
			     "remap");
			flush(both + PAGE);
			load(view);
		}
	});
}

int main(void)
{
	char *line = new_pages(1) + 1024;
	int msrs = open_msrs(0);
	uint64_t one = 1, zero = 0;

	write_msr(0, MSR_PREFETCH_CONTROL, ALL_PREFETCHERS);
	global[0] = 1;
	PROBE("hit", line, load(line));
	FORMS("clflush");
	FORMS("clflushopt");
	FORMS("clwb");
	aliased_code();
	remapped_page();

	PREFETCH("prefetcht0");
	PREFETCH("prefetcht1");
	PREFETCH("prefetcht2");
	PREFETCH("prefetchnta");
	PREFETCH("prefetchw");

	FORM("mov", line, "mov %%rax, (%%rdi)");
	FORM("movnti", line, "movnti %%rax, (%%rdi)");
	FORM("movntdq", line, "movntdq %%xmm0, (%%rdi)");
	FORM("movntps", line, "movntps %%xmm0, (%%rdi)");
	FORM("vmovntdq", line, "vmovntdq %%ymm0, (%%rdi)");
	FORM("vmovntps", line, "mov %%rdi, %%r9; vmovntps %%ymm0, (%%r9)");
	FORM("sfence", line, "mov %%rdi, %%rax; sfence; mfence");
	FORM("split-load", line, "clflush (%%rdi); mov -4(%%rdi), %%rax");
	FORM("unsplit-load", line, "clflush (%%rdi); mov -8(%%rdi), %%rax");

	PROBE("l1d-flush", line, load(line),
	      need(pwrite(msrs, &one, 8, MSR_FLUSH_CMD) == 8, "msr"));
	PROBE("l1d-no-flush", line, load(line),
	      need(pwrite(msrs, &zero, 8, MSR_FLUSH_CMD) == 8, "msr"));

	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = recover, .sa_flags = SA_NODEFER },
		  NULL);
	PROBE("user-wbinvd", line, load(line), try_wbinvd());
	sigaction(SIGSEGV,
		  &(struct sigaction){ .sa_sigaction = show_rax,
				       .sa_flags = SA_NODEFER | SA_SIGINFO },
		  NULL);
	if (!sigsetjmp(recovery, 0))
		asm volatile("mov $77, %%eax; rdmsr" : : "c"(MSR_PREFETCH_CONTROL) : "rax", "rdx");
	write_msr(0, MSR_PREFETCH_CONTROL, 0);
	return 0;
}
