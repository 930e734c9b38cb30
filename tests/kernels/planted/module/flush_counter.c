// SPDX-License-Identifier: GPL-2.0-only
/* Counts flush_naive's flushes around a guest. KVM turns breakpoints off there. */
#include <linux/kprobes.h>
#include <linux/module.h>

static unsigned long flushes;
module_param(flushes, ulong, 0400);

static int count(struct kprobe *probe, struct pt_regs *regs)
{
	if (current->flags & PF_VCPU)
		flushes++;
	return 0;
}

static struct kprobe probe = { .symbol_name = "flush_naive_now", .pre_handler = count };

static int __init start(void)
{
	return register_kprobe(&probe);
}
module_init(start);

MODULE_DESCRIPTION("Counts the flushes around a guest");
MODULE_LICENSE("GPL");
