// SPDX-License-Identifier: GPL-2.0-only
/* Makes each new guest look as if it had a device that does not snoop, so KVM heeds its wbinvd. */
#include <linux/kprobes.h>
#include <linux/kvm_host.h>
#include <linux/module.h>

static unsigned long guests;
module_param(guests, ulong, 0400);

static int mark(struct kprobe *probe, struct pt_regs *regs)
{
	struct kvm *kvm = (struct kvm *)regs_get_kernel_argument(regs, 0);

	atomic_inc(&kvm->arch.noncoherent_dma_count);
	guests++;
	return 0;
}

static struct kprobe probe = { .symbol_name = "kvm_arch_post_init_vm", .pre_handler = mark };

static int __init start(void)
{
	return register_kprobe(&probe);
}
module_init(start);

MODULE_DESCRIPTION("Gives guests a device that does not snoop");
MODULE_LICENSE("GPL");
