// SPDX-License-Identifier: GPL-2.0-only
/* A fault for the debug kernel to find: it may sleep under a spinlock. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

static DEFINE_SPINLOCK(lock);

static int __init sleeper_init(void)
{
	void *memory;

	spin_lock(&lock);
	memory = kmalloc(1, GFP_KERNEL);
	spin_unlock(&lock);
	kfree(memory);
	return 0;
}
module_init(sleeper_init);

MODULE_DESCRIPTION("Allocates under a spinlock");
MODULE_LICENSE("GPL");
